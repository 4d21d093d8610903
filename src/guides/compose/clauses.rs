//! Splits a sentence that lists several jobs into one phrase for each.

use super::lexicon::{Form, Lexicon};
use super::prose::{
    first_word, has_han, is_plural, last_word, length, {self},
};
use crate::text::words::is_han;

/// A job takes no further objects beyond this length, since nobody asks for them all at once.
const MOST_WORDS: usize = 11;

/// From the first verb that starts a job: at the start, or after "wants to", "for", "when" or "that".
pub fn from_first_verb<'t>(lexicon: &Lexicon, text: &'t str) -> Option<&'t str> {
    let text = lexicon.after_leads(text);
    if lexicon
        .verb(text.split([',', '/']).next().unwrap_or(text))
        .is_some()
    {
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
    let start = if chinese {
        Some(lexicon.after_leads(text))
    } else {
        from_first_verb(lexicon, text)
    };
    let (text, has_verb) = (start.unwrap_or(text), start.is_some());
    if lexicon.late_verb(text).is_some() {
        return vec![text.to_owned()];
    }
    let job = |verb: &str, object: &str| {
        [verb, object].join(if object.starts_with(is_han) { "" } else { " " })
    };
    let mut jobs: Vec<String> = Vec::new();
    // Verbs that wait for the object which they share.
    let mut waiting: Vec<&str> = Vec::new();
    let mut form = None;
    // The verb and first object of the last job, while it may take further objects.
    let mut open = None;
    // In "move/copy, create folders", the first two verbs keep to themselves.
    let mut slashed = false;
    // The first of the jobs that share the open object.
    let mut sharing = 0;
    // The object of the job before the waiting verbs.
    let mut earlier_object = None;
    for (joint, item) in items(lexicon, text) {
        slashed |= joint == "/";
        let item = lexicon.after_leads(item);
        // "reports" is a noun after "Create", and a verb after "Creates".
        let verb = lexicon
            .verb(item)
            .filter(|_| has_verb)
            .filter(|(verb, _)| *form.get_or_insert(verb.form) == verb.form);
        match (verb, open) {
            (Some((verb, "")), _) if jobs.is_empty() || !chinese => {
                waiting.push(&verb.plain);
                earlier_object = open.take().map(|(_, object)| object).or(earlier_object);
            }
            (Some((_, "")), _) => open = None,
            (Some((verb, object)), _) => {
                // "Add events, and move or delete them".
                let before = open
                    .map(|(_, object)| object)
                    .or(earlier_object)
                    .map(last_word);
                let object = before
                    .filter(|noun| object == "them" && is_plural(noun))
                    .unwrap_or(object);
                // In "list chats, watch, and send photos", "watch" keeps to itself.
                if earlier_object.take().is_some() && joint.contains(',') {
                    waiting.clear();
                }
                let transitive = !lexicon.words.prepositions.is_all_of(first_word(object))
                    && (!slashed || joint == "/");
                // In "find and add films to a list", only the last verb takes "to a list".
                let shared = [" to ", " into ", " between "]
                    .iter()
                    .find_map(|to| object.split_once(to))
                    .map_or(object, |cut| cut.0);
                sharing = jobs.len()
                    + if shared == object {
                        0
                    } else {
                        waiting.len() * usize::from(transitive)
                    };
                jobs.extend(
                    waiting
                        .drain(..)
                        .filter(|_| transitive)
                        .map(|earlier| job(earlier, shared)),
                );
                jobs.push(if chinese {
                    item.to_owned()
                } else {
                    job(&verb.plain, object)
                });
                open = Some((verb.plain.as_str(), object));
            }
            (None, Some((verb, object))) => {
                match (sequel(lexicon, object, joint, item), jobs.last_mut()) {
                    (Sequel::Object, _) => {
                        sharing = jobs.len();
                        jobs.push(job(verb, item));
                    }
                    (Sequel::Rest, Some(last)) if length(last) + length(item) <= MOST_WORDS => {
                        jobs.iter_mut()
                            .skip(sharing)
                            .for_each(|job| job.extend([joint, item]));
                    }
                    _ => {
                        if !chinese {
                            let cut: Vec<String> = jobs.drain(sharing.min(jobs.len())..).collect();
                            jobs.extend(cut.into_iter().filter_map(|job| whole_part(lexicon, job)));
                        }
                        open = None;
                        jobs.extend(
                            (!chinese && lexicon.verb(item).is_none()).then(|| item.to_owned()),
                        );
                    }
                }
            }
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
    jobs.into_iter()
        .filter_map(|job| {
            if chinese {
                Some(job)
            } else {
                closed(lexicon, job)
            }
        })
        .collect()
}

/// Half of an object says something else than the whole, so "Write reports for senior" loses its last two words.
fn whole_part(lexicon: &Lexicon, job: String) -> Option<String> {
    let is_whole = |text: &str| {
        let last = last_word(text);
        lexicon.is_noun(last)
            || length(text) > 2 && (last.ends_with("ing") || last.starts_with(char::is_uppercase))
    };
    if is_whole(&job) {
        return Some(job);
    }
    let head = job[..prose::matches(&lexicon.words.prepositions, &job)
        .pop()?
        .start]
        .trim_end();
    (length(head) > 1 && is_whole(head)).then(|| head.to_owned())
}

/// Ends a list that was cut short: "Get cast, ratings" gains its "and", and "Write short, friendly" has no sense left.
fn closed(lexicon: &Lexicon, job: String) -> Option<String> {
    match job.rsplit_once(", ") {
        Some((head, last)) if !lexicon.words.conjunctions.any_in(last) && length(last) == 1 => {
            (lexicon.is_noun(last) || last.starts_with(char::is_uppercase))
                .then(|| format!("{head} and {last}"))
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
        let is_noun = |text: &str| (2..=5).contains(&length(text)) && !text.contains(['的', '等']);
        let is_job = lexicon.words.prepositions.prefix_of(item).is_some()
            || !item.contains('等')
                && item
                    .char_indices()
                    .any(|(at, _)| lexicon.verb(&item[at..]).is_some());
        return match (is_job, is_noun(object) && is_noun(item)) {
            (true, _) => Sequel::Unrelated,
            (false, true) => Sequel::Object,
            (false, false) if item.contains(['的', '等']) || length(object) <= 2 => Sequel::Rest,
            (false, false) => Sequel::Unrelated,
        };
    }
    let is_noun = |text: &str| {
        length(text) <= 4
            && lexicon.is_noun(last_word(text))
            && (length(text) == 1 || !is_plural(first_word(text)))
            && !lexicon.words.prepositions.any_in(text)
    };
    if first_word(item).ends_with("ing") && length(item) > 1
        || length(item) > 6
        || lexicon.words.tails.any_in(item)
    {
        Sequel::Unrelated
    } else if is_noun(object)
        && is_noun(item)
        && (joint.contains(',') || is_plural(object) && length(item) > 1)
    {
        Sequel::Object
    } else if joint.contains(',')
        && (lexicon.is_noun(last_word(object)) || length(object) > 3 || length(item) > 4)
    {
        Sequel::Unrelated
    } else {
        Sequel::Rest
    }
}

/// The items of a list, each with the comma or conjunction before it.
fn items<'t>(lexicon: &Lexicon, text: &'t str) -> Vec<(&'t str, &'t str)> {
    let mut cuts = prose::matches(&lexicon.words.conjunctions, text);
    cuts.retain(|at| &text[at.clone()] != "&" || text[..at.start].ends_with(' '));
    // 和 and 并 are also parts of words, so they divide only before a verb.
    cuts.retain(|at| {
        text[at.clone()].is_ascii() || lexicon.verb(text[at.end..].trim_start()).is_some()
    });
    cuts.extend(
        text.match_indices([',', '、', '/'])
            .map(|(at, mark)| at..at + mark.len()),
    );
    // A slash divides verbs, as in "add/edit notes", and not names, as in "UI/UX".
    let is_verb = |word: &str| lexicon.verb(word.trim()).is_some();
    cuts.retain(|at| {
        &text[at.clone()] != "/"
            || has_han(text)
            || text[..at.start]
                .rsplit([' ', '/'])
                .next()
                .is_some_and(is_verb)
    });
    cuts.sort_by_key(|at| at.start);
    cuts.push(text.len()..text.len());
    let (mut items, mut last_end, mut start) = (Vec::new(), 0, 0);
    for cut in cuts {
        let Some(between) = text.get(start..cut.start) else {
            continue;
        };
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

/// "Trim clips or stills from films" asks for two things, and so does 生成日程表和预算表.
pub fn halves(lexicon: &Lexicon, request: &str) -> Option<[String; 2]> {
    let job = request.strip_prefix("帮我").unwrap_or(request);
    let (verb, object) = lexicon.verb(job)?;
    let lead = &request[..request.len() - object.len()];
    if has_han(&verb.plain) {
        let (first, second) = object
            .split_once("以及")
            .or_else(|| object.split_once(['和', '及', '与', '、']))?;
        let is_thing = |text: &str| text.chars().count() >= 3 && lexicon.verb(text).is_none();
        let is_pair = is_thing(first) && is_thing(second) && !second.contains('的');
        return is_pair.then(|| [first, second].map(|thing| format!("{lead}{thing}")));
    }
    let things = prose::before(&lexicon.words.prepositions, object);
    let (first, second) = [", ", " and ", " or "]
        .iter()
        .find_map(|joint| things.split_once(joint))?;
    let second = lexicon.after_leads(second);
    let is_thing = |text: &str| {
        let is_job = lexicon
            .verb(text)
            .is_some_and(|(verb, rest)| verb.form == Form::Plain && !rest.is_empty());
        lexicon.is_noun(last_word(text)) && !text.contains(':') && !is_job
    };
    // In "budget and sales reports", the first noun only qualifies the last.
    let stands_alone = is_plural(first)
        || length(second) == 1
        || lexicon.words.uncountable.is_all_of(last_word(first));
    let is_pair = is_thing(first) && is_thing(second) && stands_alone;
    is_pair
        .then(|| [first, second].map(|thing| format!("{lead}{thing}{}", &object[things.len()..])))
}
