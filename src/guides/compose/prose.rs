//! Small cuts and tests on a line of text, which need no word list.

use crate::base::Language;
use crate::skills::Skill;
use crate::text::language::language_of;
use crate::text::words::{capitalise, is_han, is_spaced_word};

/// What stands between a label and its explanation.
const DASHES: [&str; 9] = [" - ", " -- ", "—", " – ", ": ", "：", " · ", " | ", "｜"];
/// As much of a description as is read.
const MOST_BYTES: usize = 4096;

/// The skill's descriptions, the one declared for this language first.
pub fn descriptions(skill: &Skill, language: Language) -> Vec<String> {
    let keys = language.pick(
        ["description_en", "description-en"],
        ["description_zh", "description_cn"],
    );
    let mut all: Vec<String> = keys
        .iter()
        .filter_map(|key| skill.front.text(key))
        .collect();
    // A translation is mostly shorter than an original in the same language.
    let is_readable = language_of(&skill.description) == language;
    all.insert(
        if is_readable { 0 } else { all.len() },
        skill.description.clone(),
    );
    for text in &mut all {
        text.truncate(text.floor_char_boundary(MOST_BYTES));
    }
    all
}

pub fn has_han(text: &str) -> bool {
    text.chars().any(is_han)
}

/// Whether a reader of this language can read `text`. Chinese often holds English names.
pub fn is_in(language: Language, text: &str) -> bool {
    has_han(text) == (language == Language::Zh)
}

/// Length in words, where two Han characters count as one.
pub fn length(text: &str) -> usize {
    let spaced = text
        .split(|c: char| c == ' ' || is_han(c))
        .filter(|word| word.contains(is_spaced_word))
        .count();
    spaced + text.chars().filter(|&c| is_han(c)).count().div_ceil(2)
}

pub fn is_emoji(text: &str) -> bool {
    (1..=8).contains(&text.chars().count()) && !text.chars().any(|c| c.is_ascii() || is_han(c))
}

/// The letters and digits alone, for comparing two wordings.
pub fn letters(text: &str) -> String {
    text.to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "")
}

/// Whether each bracket and double quotation mark has its partner.
pub fn is_balanced(text: &str) -> bool {
    text.matches(['(', '（', '“', '「', '《']).count()
        == text.matches([')', '）', '”', '」', '》']).count()
        && text.matches('"').count().is_multiple_of(2)
}

/// Without the emoji, numbering and punctuation around it.
pub fn bare(text: &str) -> &str {
    let text =
        text.trim_start_matches(|c: char| !c.is_alphanumeric() && !"`\"“「[<{(（《【$".contains(c));
    let rest = text
        .trim_start_matches(|c: char| c.is_ascii_digit() || "一二三四五六七八九十.".contains(c));
    let is_numbered = text[..text.len() - rest.len()].contains('.') && rest.starts_with(' ')
        || rest.starts_with(['、', ')', '）', '\u{FE0F}']);
    let text = if is_numbered {
        rest.trim_start_matches(|c: char| !c.is_alphanumeric())
    } else {
        text
    };
    text.trim_end_matches(|c: char| !c.is_alphanumeric() && !"`\"”」]>})）》】%+".contains(c))
}

/// Without the bracketed asides for which `unwanted` holds.
pub fn without_asides(text: &str, unwanted: impl Fn(&str) -> bool) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut opened = Vec::new();
    for c in text.chars() {
        if matches!(c, '(' | '（') {
            opened.push(kept.len());
        }
        kept.push(c);
        if matches!(c, ')' | '）')
            && let Some(start) = opened.pop()
            && opened.is_empty()
            // The brackets in "401(k)" are part of the word.
            && !(kept.len() - start == 3 && kept[..start].ends_with(is_spaced_word))
            && unwanted(&kept[start..])
        {
            kept.truncate(kept[..start].trim_end().len());
        }
    }
    kept.truncate(opened.first().copied().unwrap_or(kept.len()));
    kept.trim().to_owned()
}

/// A label and its explanation, which is empty if there is none.
pub fn split_label(text: &str) -> (&str, &str) {
    let first = DASHES
        .iter()
        .filter_map(|dash| Some((text.find(dash)?, dash.len())))
        .min();
    first.map_or((text, ""), |(at, length)| {
        (
            text[..at].trim(),
            text[at + length..].trim_start_matches(['—', ' ']),
        )
    })
}

/// With a capital, unless it opens with a name such as "iPhone".
pub fn with_capital(text: &str) -> String {
    let first_word = text.split(' ').next().unwrap_or(text);
    if first_word.contains(char::is_uppercase) || has_han(text) {
        text.to_owned()
    } else {
        capitalise(text)
    }
}

/// With a capital and the full stop of its language.
pub fn sentence(text: &str) -> String {
    let stop = if language_of(text) == Language::Zh {
        "。"
    } else {
        "."
    };
    with_capital(text) + stop
}
