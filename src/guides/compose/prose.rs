//! Small cuts and tests on a line of text, which need no word list of their own.

use std::ops::Range;

use crate::text::phrases::Phrases;
use crate::text::words::{is_han, is_spaced_word};

/// What stands between a label and its explanation.
const DASHES: [&str; 11] = [
    " - ", " -- ", "—", " – ", ": ", "：", " · ", " | ", "｜", "→", " -> ",
];

/// As much of a description as is read. Some of the work on one grows with the square of its length.
pub fn opening(text: &str) -> &str {
    &text[..text.floor_char_boundary(4096)]
}

pub fn has_han(text: &str) -> bool {
    text.chars().any(is_han)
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

/// Whether `text` holds markup, a flag, a path, a file name, an identifier or a gap to fill.
pub fn has_code(text: &str) -> bool {
    let file_name = |word: &str| {
        word.trim_end_matches(['.', ',', '?'])
            .rsplit_once('.')
            .is_some_and(|(_, extension)| {
                (2..=4).contains(&extension.len())
                    && extension.bytes().all(|byte| byte.is_ascii_lowercase())
            })
    };
    let price =
        |word: &str| word.starts_with('$') && word[1..].starts_with(|c: char| c.is_ascii_digit());
    text.contains([
        '`', '{', '}', '<', '>', '[', ']', '|', '=', '_', '\\', '*', '~', '…', '→', '【',
    ]) || text.contains("...")
        || text.contains("://")
        || text.split(|c: char| c == ' ' || !c.is_ascii()).any(|word| {
            (word.len() > 1 && word.starts_with(['-', '/', '$']) && !price(word)) || file_name(word)
        })
}

/// Whether `text` holds a name such as `mail-merge`, which in Chinese prose is another skill's.
pub fn names_a_skill(text: &str) -> bool {
    let is_slug = |word: &str| word.trim_matches('-').contains('-') && word.len() > 6;
    has_han(text)
        && text
            .split(|c: char| !c.is_ascii_lowercase() && c != '-')
            .any(is_slug)
}

pub fn last_word(text: &str) -> &str {
    text.rsplit(' ').next().unwrap_or(text)
}

pub fn first_word(text: &str) -> &str {
    text.split(' ').next().unwrap_or(text)
}

pub fn plural(noun: &str) -> String {
    match noun
        .strip_suffix('y')
        .filter(|root| !root.ends_with(['a', 'e', 'o']))
    {
        Some(root) => format!("{root}ies"),
        None if noun.ends_with('s') => format!("{noun}es"),
        None => format!("{noun}s"),
    }
}

pub fn is_plural(word: &str) -> bool {
    word.ends_with('s')
        && !["ss", "us", "is", "'s"]
            .iter()
            .any(|ending| word.ends_with(ending))
}

/// Without the emoji, numbering and punctuation around it.
pub fn bare(text: &str) -> &str {
    let text =
        text.trim_start_matches(|c: char| !c.is_alphanumeric() && !"`\"“「[<{(（《$".contains(c));
    let unnumbered = text
        .trim_start_matches(|c: char| c.is_ascii_digit() || "一二三四五六七八九十.".contains(c));
    let numbered = text[..text.len() - unnumbered.len()].contains('.')
        && unnumbered.starts_with(' ')
        || unnumbered.starts_with(['、', ')', '）', '\u{FE0F}']);
    let text = if numbered {
        unnumbered.trim_start_matches(|c: char| !c.is_alphanumeric())
    } else {
        text
    };
    text.trim_end_matches(|c: char| !c.is_alphanumeric() && !"`\"”」]>})）》%+".contains(c))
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

/// The parts of `text` between colons and dashes.
pub fn parts(text: &str) -> impl Iterator<Item = &str> {
    let next = |&(_, rest): &(&str, &'_ str)| !rest.is_empty();
    std::iter::successors(Some(split_label(text)), move |last| {
        next(last).then(|| split_label(last.1))
    })
    .map(|pair| pair.0)
}

/// `text` up to the first of these phrases.
pub fn before<'t>(phrases: &Phrases, text: &'t str) -> &'t str {
    text[..phrases
        .find(text)
        .map(|found| found.start)
        .min()
        .unwrap_or(text.len())]
        .trim_end()
}

/// Where these phrases are, in order, taking the longest of any that overlap.
pub fn matches(phrases: &Phrases, text: &str) -> Vec<Range<usize>> {
    let hyphenated =
        |at: &Range<usize>| text[..at.start].ends_with('-') || text[at.end..].starts_with('-');
    let mut found: Vec<_> = phrases.find(text).filter(|at| !hyphenated(at)).collect();
    found.sort_by_key(|at| (at.start, usize::MAX - at.end));
    found.dedup_by(|later, earlier| later.start < earlier.end);
    found
}

pub fn uncapitalise(text: &str) -> String {
    let mut chars = text.chars();
    let is_name = text
        .split(' ')
        .next()
        .is_some_and(|word| word.chars().skip(1).any(char::is_uppercase));
    match chars.next() {
        Some(first) if !is_name => first.to_lowercase().chain(chars).collect(),
        _ => text.to_owned(),
    }
}

/// With the full stop of its language.
pub fn sentence(text: &str) -> String {
    let text = text.trim_end_matches([' ', '.', ',', ';', ':', '。', '，', '；', '：', '、']);
    let stop = match text.chars().next_back() {
        Some('!' | '?' | '！' | '？' | '…') => "",
        _ if crate::text::language::language_of(text) == crate::base::Language::Zh => "。",
        _ => ".",
    };
    format!("{text}{stop}")
}
