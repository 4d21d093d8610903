//! Splits a sentence that lists several jobs into one phrase for each.

use super::lexicon::{Form, Lexicon};
use super::prose::{self, first_word, has_han, is_plural, last_word, length};
use crate::base::words::is_han;

/// A job takes no further objects beyond this length, since nobody asks for them all at once.
const MOST_WORDS: usize = 11;

/// From the first verb that starts a job: at the start, or after "wants to", "for", "when" or "that".
pub fn from_first_verb<'t>(lexicon: &Lexicon, text: &'t str) -> Option<&'t str> {
    let text = lexicon.after_leads(text);
    if lexicon.verb(text.split([',', '/']).next().unwrap_or(text)).is_some() {
        return Some(text);
    }
    text.match_indices(' ').find_map(|(at, _)| {
        let rest = &text[at + 1..];
        let (verb, _) = lexicon.verb(rest.split([',', '/']).next().unwrap_or(rest))?;
        let expected = match text[..at].rsplit(' ').next()? {
            "to" => Form::Plain,
            "for" | "when" | "users" => Form::Gerund,
            "that" => Form::ThirdPerson,
            _ => return None,
        };
        (verb.form == expected).then_some(rest)
    })
}

/// "Find, add or delete notes, and export folders" is four jobs.
pub fn jobs(lexicon: &Lexicon, text: &str) -> Vec<String> {
    let chinese = has_han(text);
    let start = if chinese { Some(lexicon.after_leads(text)) } else { from_first_verb(lexicon, text) };
    let (text, has_verb) = (start.unwrap_or(text), start.is_some());
    if lexicon.late_verb(text).is_some() {
        return vec![text.to_owned()];
    }
    let job = |verb: &str, object: &str| [verb, object].join(if object.starts_with(is_han) { "" } else { " " });
    let mut jobs: Vec<String> = Vec::new();
    // Verbs that wait for the object which they share.
    let mut waiting: Vec<&str> = Vec::new();
    let mut form = None;
    // The verb and first object of the last job, while it may take further objects.
    let mut open = None;
    // In "move/copy, create folders", the first two verbs keep to themselves.
    let mut slashed = false;
    for (joint, item) in items(lexicon, text) {
        slashed |= joint == "/";
        let item = lexicon.after_leads(item);
        // "reports" is a noun after "Create", and a verb after "Creates".
        let verb =
            lexicon.verb(item).filter(|_| has_verb).filter(|(verb, _)| *form.get_or_insert(verb.form) == verb.form);
        match (verb, open) {
            (Some((verb, "")), _) if jobs.is_empty() || !chinese && open.is_none() => waiting.push(&verb.plain),
            (Some((_, "")), _) => open = None,
            (Some((verb, object)), _) => {
                let transitive = !lexicon.prepositions.is_all_of(first_word(object)) && (!slashed || joint == "/");
                jobs.extend(waiting.drain(..).filter(|_| transitive).map(|earlier| job(earlier, object)));
                jobs.push(if chinese { item.to_owned() } else { job(&verb.plain, object) });
                open = Some((verb.plain.as_str(), object));
            }
            (None, Some((verb, object))) => match (sequel(lexicon, object, joint, item), jobs.last_mut()) {
                (Sequel::Object, _) => jobs.push(job(verb, item)),
                (Sequel::Rest, Some(last)) if length(last) + length(item) <= MOST_WORDS => last.extend([joint, item]),
                (sequel, _) => {
                    // Half of an object says something else than the whole.
                    let is_cut = matches!(sequel, Sequel::Rest) || length(object) == 2 && object.starts_with("a ");
                    if is_cut && !chinese && !lexicon.is_noun(last_word(object)) {
                        jobs.pop();
                    }
                    open = None;
                    jobs.extend((!chinese && lexicon.verb(item).is_none()).then(|| item.to_owned()));
                }
            },
            (None, None) => {
                waiting.clear();
                let noun = item
                    .rsplit(if chinese { "进行" } else { " for " })
                    .next()
                    .filter(|noun| lexicon.verb(noun).is_none());
                jobs.extend(noun.map(str::to_owned));
            }
        }
    }
    jobs.into_iter().filter_map(|job| if chinese { Some(job) } else { closed(lexicon, job) }).collect()
}

/// Ends a list that was cut short: "Get cast, ratings" gains its "and", and "Write short, friendly" has no sense left.
fn closed(lexicon: &Lexicon, job: String) -> Option<String> {
    match job.rsplit_once(", ") {
        Some((head, last)) if !lexicon.conjunctions.any_in(last) && length(last) == 1 => {
            lexicon.is_noun(last).then(|| format!("{head} and {last}"))
        }
        _ => Some(job),
    }
}

/// What an item with no verb is to the job before it.
enum Sequel {
    /// Another object for the same verb: "Track ideas, habits".
    Object,
    /// More of the same object: "Write short, friendly letters".
    Rest,
    Unrelated,
}

fn sequel(lexicon: &Lexicon, object: &str, joint: &str, item: &str) -> Sequel {
    if has_han(item) {
        let is_noun = |text: &str| (2..=3).contains(&length(text)) && !text.contains(['的', '等']);
        let is_job = lexicon.prepositions.prefix_of(item).is_some()
            || !item.contains('等') && item.char_indices().any(|(at, _)| lexicon.verb(&item[at..]).is_some());
        return match (is_job, is_noun(object) && is_noun(item)) {
            (true, _) => Sequel::Unrelated,
            (false, true) => Sequel::Object,
            (false, false) if item.contains(['的', '等']) || length(object) <= 2 => Sequel::Rest,
            (false, false) => Sequel::Unrelated,
        };
    }
    let is_noun = |text: &str| length(text) <= 3 && is_plural(last_word(text)) && !lexicon.prepositions.any_in(text);
    if first_word(item).ends_with("ing") && length(item) > 1 || length(item) > 6 || lexicon.tails.any_in(item) {
        Sequel::Unrelated
    } else if is_noun(object) && is_noun(item) && joint.contains(',') {
        Sequel::Object
    } else if joint.contains(',') && (lexicon.is_noun(last_word(object)) || length(object) > 3 || length(item) > 4) {
        Sequel::Unrelated
    } else {
        Sequel::Rest
    }
}

/// The items of a list, each with the comma or conjunction before it.
fn items<'t>(lexicon: &Lexicon, text: &'t str) -> Vec<(&'t str, &'t str)> {
    let mut cuts = prose::matches(&lexicon.conjunctions, text);
    // 和 and 并 are also parts of words, so they divide only before a verb.
    cuts.retain(|at| text[at.clone()].is_ascii() || lexicon.verb(text[at.end..].trim_start()).is_some());
    cuts.extend(text.match_indices([',', '、', '/']).map(|(at, mark)| at..at + mark.len()));
    // A slash divides verbs, as in "add/edit notes", and not names, as in "UI/UX".
    let is_verb = |word: &str| lexicon.verb(word.trim()).is_some();
    cuts.retain(|at| {
        &text[at.clone()] != "/" || has_han(text) || text[..at.start].rsplit([' ', '/']).next().is_some_and(is_verb)
    });
    cuts.sort_by_key(|at| at.start);
    cuts.push(text.len()..text.len());
    let (mut items, mut last_end, mut start) = (Vec::new(), 0, 0);
    for cut in cuts {
        let Some(between) = text.get(start..cut.start) else { continue };
        let item = between.trim();
        if !item.is_empty() {
            let item_start = cut.start - between.trim_start().len();
            items.push((&text[last_end..item_start], item));
            last_end = item_start + item.len();
        }
        start = cut.end;
    }
    items
}
