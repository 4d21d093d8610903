//! What a skill says about itself: one sentence, and what else it can do.

use unicode_width::UnicodeWidthStr;

use super::lexicon::Lexicon;
use super::{cues, prose, sections};
use crate::base::Language;
use crate::skills::Skill;
use crate::text::escape;
use crate::text::language::language_of;
use crate::text::words::sentences;

/// A longer sentence loses its asides and its elaboration.
const GOOD_COLUMNS: usize = 190;
/// A longer one is left out, since none is ever cut in the middle.
const MOST_COLUMNS: usize = 330;
const MOST_ABILITIES: usize = 4;
/// Fewer words than this only name the skill again.
const LABEL_WORDS: usize = 4;
/// What stands before one of these is a whole sentence.
const ELABORATIONS: [&str; 13] = [
    "；",
    "; ",
    " — ",
    "——",
    " - ",
    " – ",
    ": ",
    "：",
    " including ",
    ", covering ",
    "，支持",
    "，包括",
    "，覆盖",
];

pub struct Statements {
    pub summary: String,
    pub abilities: Vec<String>,
}

/// A sentence that is fit for a guide.
struct Line {
    text: String,
    /// Whether it makes sense with nothing before it, as "Also supports …" does not.
    can_lead: bool,
}

/// From the first text that says more than the title in the reader's language, or else from the best of the rest.
pub fn of(lexicon: &Lexicon, skill: &Skill, title: &str, language: Language) -> Option<Statements> {
    let descriptions = prose::descriptions(skill, language);
    let introductions = std::iter::once_with(|| sections::introductions(skill)).flatten();
    let mut others = Vec::new();
    for text in descriptions.into_iter().chain(introductions) {
        let lines = read(lexicon, &text, title).into_iter();
        let (readable, foreign): (Vec<Line>, Vec<Line>) = lines.partition(|line| {
            prose::is_in(language, &line.text) && language_of(&line.text) == language
        });
        match arrange(lexicon, readable, title) {
            Some(found) if !is_label(lexicon, &found.summary, title) => return Some(found),
            found => others.extend(found),
        }
        others.extend(arrange(lexicon, foreign, title));
    }
    others.into_iter().min_by_key(|found| {
        let is_foreign = !prose::is_in(language, &found.summary);
        (is_foreign, is_label(lexicon, &found.summary, title))
    })
}

/// Whether `text` does little more than name the skill again.
fn is_label(lexicon: &Lexicon, text: &str, title: &str) -> bool {
    let most = if prose::has_han(text) {
        2 + LABEL_WORDS
    } else {
        LABEL_WORDS
    };
    prose::letters(text) == prose::letters(title)
        || prose::length(text) < most && !lexicon.opens_with_verb(text)
}

fn arrange(lexicon: &Lexicon, mut lines: Vec<Line>, title: &str) -> Option<Statements> {
    // With nothing to lead them, abilities follow the title.
    if !lines.iter().any(|line| line.can_lead) {
        lines.retain(|line| is_ability(lexicon, &line.text));
        lines.first()?;
        let text = title.to_owned();
        lines.insert(
            0,
            Line {
                text,
                can_lead: true,
            },
        );
    }
    let mut lines = lines
        .into_iter()
        .skip_while(|line| !line.can_lead)
        .peekable();
    let mut summary = lines.next()?.text;
    if is_label(lexicon, &summary, title) {
        if let Some(next) = lines.next_if(|next| next.can_lead && !prose::has_han(&next.text)) {
            summary = next.text;
        } else if let Some(next) =
            lines.next_if(|next| prose::has_han(&next.text) && is_ability(lexicon, &next.text))
        {
            summary = format!("{summary}，{}", next.text);
        }
    }
    let abilities = lines.filter(|line| is_ability(lexicon, &line.text));
    Some(Statements {
        summary: prose::sentence(&summary),
        abilities: abilities
            .take(MOST_ABILITIES)
            .map(|line| prose::sentence(&line.text))
            .collect(),
    })
}

fn is_ability(lexicon: &Lexicon, text: &str) -> bool {
    (lexicon.opens_with_verb(text) || cues::ABILITY.is_match(text))
        && prose::length(text) >= LABEL_WORDS
        && !text.contains(['"', '；', '→'])
        && !lexicon.jargon.any_in(text)
        && !names_a_skill(text)
}

/// The sentences of a text that tell a person what the skill does.
fn read(lexicon: &Lexicon, text: &str, title: &str) -> Vec<Line> {
    let mut lines = Vec::new();
    // A question says nothing, and a sentence that ends in a colon only leads up to something.
    let statements = sentences(text)
        .into_iter()
        .filter(|sentence| !sentence.ends_with(['?', '？', ':', '：']));
    for (place, sentence) in statements.enumerate() {
        let sentence = unmarked(sentence);
        let sentence = without_label(prose::bare(&sentence), title);
        let exclusion = cues::EXCLUSION.find(sentence).map(|found| found.start());
        let trigger = cues::TRIGGER.find(sentence).map(|found| found.start());
        let job = job(lexicon, sentence).filter(|job| !cues::EXCLUSION.is_match(job));
        let is_job = job.is_some();
        let wanted = job.or_else(|| match exclusion.into_iter().chain(trigger).min() {
            Some(at) => before_cue(&sentence[..at]),
            None => Some(sentence.to_owned()),
        });
        if let Some(text) = wanted.and_then(|text| statement(&text)) {
            let is_deed = lexicon.opens_with_verb(&text) || text.starts_with("用于");
            let can_lead = !cues::SEQUEL.is_match(&text) && (is_job || is_deed) || place == 0;
            lines.push(Line { text, can_lead });
        }
        if exclusion.is_some() {
            break;
        }
    }
    lines
}

/// One line without emphasis, code marks or asides meant for the agent.
fn unmarked(sentence: &str) -> String {
    let line = escape::line(
        &sentence
            .replace("**", "")
            .replace("-->", "→")
            .replace("->", "→"),
    );
    let line = prose::without_asides(&line, |aside| {
        [
            &cues::CODE,
            &cues::TRIGGER,
            &cues::EXCLUSION,
            &cues::FOR_THE_AGENT,
        ]
        .iter()
        .any(|cue| cue.is_match(aside))
    });
    let line = line
        .replace('`', "")
        .replace("， ", "，")
        .replace("、 ", "、");
    // "上传账单 → 输出月报" is a sentence in a note's spelling.
    match line.split_once(" → ") {
        Some((given, result))
            if cues::ABILITY.is_match(result)
                && prose::has_han(result)
                && !result.contains('→') =>
        {
            format!("{given}，{result}")
        }
        _ => line,
    }
}

/// Without the skill's own name in front: "Tides - tells the tides".
fn without_label<'t>(sentence: &'t str, title: &str) -> &'t str {
    let (label, rest) = prose::split_label(sentence);
    let is_title = prose::letters(&cues::TITLE_NOISE.replace(label, "")) == prose::letters(title);
    if (is_title || cues::GENERAL.is_match(label)) && prose::length(rest) >= LABEL_WORDS {
        rest
    } else {
        sentence
    }
}

/// The words before a cue, if they end where a clause does.
fn before_cue(head: &str) -> Option<String> {
    let is_whole = head
        .trim_end()
        .ends_with(['，', '；', ';', ',', '-', '—', '.']);
    (is_whole && prose::length(head) >= LABEL_WORDS).then(|| head.to_owned())
}

/// "Use when the user wants to plan a trip" says "Plan a trip".
fn job(lexicon: &Lexicon, sentence: &str) -> Option<String> {
    let groups = cues::OCCASION.captures(sentence)?;
    let job = groups.iter().skip(1).flatten().next()?.as_str();
    let job = prose::bare(cues::NEXT_OCCASION.split(job).next()?);
    if job.contains(['"', '“', '「']) || job.contains(" '") || job.starts_with('或') {
        None
    } else if groups.get(2).is_some() {
        Some(format!("For {job}"))
    } else if prose::has_han(job) {
        Some(format!("用于{job}"))
    } else {
        lexicon
            .is_order(job)
            .then(|| job.replace(" their ", " your "))
    }
}

/// The sentence as a guide shows it, if it is fit for one.
fn statement(text: &str) -> Option<String> {
    let text = cues::SUBJECT.replace(prose::bare(text), "");
    if text.width() <= GOOD_COLUMNS && is_fit(&text) {
        return Some(text.into_owned());
    }
    let text = prose::without_asides(&text, |_| true);
    if text.width() <= GOOD_COLUMNS && is_fit(&text) {
        return Some(text);
    }
    let heads = ELABORATIONS
        .iter()
        .flat_map(|mark| text.match_indices(mark))
        .map(|(at, _)| prose::bare(&text[..at]))
        // After a colon, the cut would fall in the middle of a list.
        .filter(|head| !head.contains('：') && !head.contains(": "))
        .filter(|head| head.width() <= GOOD_COLUMNS && prose::length(head) >= LABEL_WORDS);
    let shorter = heads
        .filter(|head| is_fit(head))
        .max_by_key(|head| head.len());
    let whole = (text.width() <= MOST_COLUMNS && is_fit(&text)).then_some(text.as_str());
    shorter.or(whole).map(str::to_owned)
}

fn is_fit(text: &str) -> bool {
    prose::length(text) >= 2
        && prose::is_balanced(text)
        && !text.starts_with(['"', '“', '('])
        && !cues::FOR_THE_AGENT.is_match(text)
        && !cues::CODE.is_match(text)
}

/// Whether `text` points at another skill, by that word or, in Chinese prose, by a name such as `mail-merge`.
fn names_a_skill(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_ascii_lowercase() && c != '-');
    text.starts_with("Use ")
        || words.any(|word| {
            word == "skill" || prose::has_han(text) && word.trim_matches('-').contains('-')
        })
}
