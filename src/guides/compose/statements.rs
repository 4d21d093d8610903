//! What a skill says about itself: one sentence, and what else it can do.

use unicode_width::UnicodeWidthStr;

use super::lexicon::Lexicon;
use super::{cues, prose, sections};
use crate::base::Language;
use crate::skills::Skill;
use crate::text::escape;
use crate::text::language::language_of;
use crate::text::words::{is_han, sentences};

/// A longer sentence loses its asides and its elaboration.
const GOOD_COLUMNS: usize = 190;
/// A longer one is left out, since none is ever cut in the middle.
const MOST_COLUMNS: usize = 330;
const MOST_ABILITIES: usize = 4;
/// Fewer words than this only name the skill again.
const LABEL_WORDS: usize = 4;
/// What stands before one of these is a whole sentence.
const ELABORATIONS: [&str; 12] = [
    "；", "; ", "—", " - ", " – ", ": ", "：", " including ", ", covering ", "，支持", "，包括", "，覆盖",
];

pub struct Statements {
    pub summary: String,
    pub abilities: Vec<String>,
}

/// From the first text that has something to say in the reader's language, or else in any.
pub fn of(lexicon: &Lexicon, skill: &Skill, title: &str, language: Language) -> Option<Statements> {
    let descriptions = prose::descriptions(skill, language);
    let described = descriptions.iter().map(|text| read(lexicon, text, title));
    let introduced = std::iter::once_with(|| sections::introductions(skill))
        .flatten()
        // A line that ends in a colon only leads up to something.
        .filter(|text| !text.ends_with([':', '：']))
        .map(|text| read(lexicon, &text, title).into_iter().take(1).collect());
    let mut foreign = None;
    for lines in described.chain(introduced) {
        let (readable, others): (Vec<String>, Vec<String>) =
            lines.into_iter().partition(|line| is_readable(language, line));
        if let Some(found) = arrange(lexicon, readable) {
            return Some(found);
        }
        foreign = foreign.or_else(|| arrange(lexicon, others));
    }
    foreign
}

fn is_readable(language: Language, line: &str) -> bool {
    language_of(line) == language
}

fn arrange(lexicon: &Lexicon, lines: Vec<String>) -> Option<Statements> {
    let is_ability = |line: &String| lexicon.opens_with_verb(line) || cues::ABILITY.is_match(line);
    let mut lines = lines.into_iter().peekable();
    let mut summary = lines.next()?;
    if prose::length(&summary) < LABEL_WORDS && !is_ability(&summary) {
        summary = lines.next_if(|next| lexicon.opens_with_verb(next)).unwrap_or(summary);
    }
    let abilities = lines
        .filter(|line| is_ability(line) && prose::length(line) >= LABEL_WORDS)
        .filter(|line| !lexicon.jargon.any_in(line) && !names_a_skill(line))
        .take(MOST_ABILITIES);
    Some(Statements {
        summary: prose::sentence(&summary),
        abilities: abilities.map(|line| prose::sentence(&line)).collect(),
    })
}

/// The sentences of a text that tell a person what the skill does.
fn read(lexicon: &Lexicon, text: &str, title: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let mut is_past_triggers = false;
    for sentence in sentences(text) {
        let sentence = unmarked(sentence);
        let sentence = without_label(prose::bare(&sentence), title);
        let exclusion = cues::EXCLUSION.find(sentence).map(|found| found.start());
        let trigger = cues::TRIGGER.find(sentence).map(|found| found.start());
        let cue = exclusion.into_iter().chain(trigger).min();
        let wanted = match cue {
            Some(0) => job(lexicon, sentence),
            Some(at) => before_cue(&sentence[..at]),
            // What follows the triggers is mostly more of them.
            None if is_past_triggers && !lexicon.opens_with_verb(sentence) && !cues::ABILITY.is_match(sentence) => None,
            None => Some(sentence.to_owned()),
        };
        lines.extend(wanted.and_then(|text| statement(&text)));
        is_past_triggers |= cue.is_some();
        if exclusion.is_some() {
            break;
        }
    }
    lines
}

/// One line without emphasis, code marks or asides meant for the agent.
fn unmarked(sentence: &str) -> String {
    let line = escape::line(&sentence.replace("**", ""));
    let line = prose::without_asides(&line, |aside| {
        [&cues::CODE, &cues::TRIGGER, &cues::EXCLUSION, &cues::FOR_THE_AGENT]
            .iter()
            .any(|cue| cue.is_match(aside))
    });
    let line = line.replace('`', "").replace("， ", "，").replace("、 ", "、");
    // "上传账单 → 输出月报" is a sentence in a note's spelling.
    match line.split_once(" → ") {
        Some((given, result)) if result.starts_with(is_han) && !result.contains('→') => format!("{given}，{result}"),
        _ => line,
    }
}

/// Without the skill's own name in front: "Tides - tells the tides".
fn without_label<'t>(sentence: &'t str, title: &str) -> &'t str {
    let (label, rest) = prose::split_label(sentence);
    let is_title = prose::letters(&cues::TITLE_NOISE.replace(label, "")) == prose::letters(title);
    if is_title && prose::length(rest) >= LABEL_WORDS { rest } else { sentence }
}

/// The words before a cue, if they end where a clause does.
fn before_cue(head: &str) -> Option<String> {
    let is_whole = head.trim_end().ends_with(['，', '；', ';', ',', '-', '—', '.']);
    (is_whole && prose::length(head) >= LABEL_WORDS).then(|| head.to_owned())
}

/// "Use when the user wants to plan a trip" says "Plan a trip".
fn job(lexicon: &Lexicon, sentence: &str) -> Option<String> {
    let groups = cues::OCCASION.captures(sentence)?;
    let job = groups.iter().skip(1).flatten().next()?.as_str();
    let job = [", or when ", " or when ", ", when "]
        .iter()
        .fold(job, |job, mark| job.split(mark).next().unwrap_or(job));
    if job.contains(['"', '“', '「']) || job.contains(" '") || job.contains(" their ") {
        None
    } else if groups.get(2).is_some() {
        Some(format!("For {job}"))
    } else if prose::has_han(job) {
        Some(format!("适用于{job}"))
    } else {
        lexicon.is_order(job).then(|| job.to_owned())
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
        .filter(|head| head.width() <= GOOD_COLUMNS && prose::length(head) >= LABEL_WORDS);
    let shorter = heads.filter(|head| is_fit(head)).max_by_key(|head| head.len());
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
        || words.any(|word| word == "skill" || prose::has_han(text) && word.trim_matches('-').contains('-'))
}
