//! Characters that take up no room on the screen.

use std::ops::Range;

use skill_guardian_sdk::{Finding, Text, text};

use crate::{LineCounter, MOST_FINDINGS, excerpt};

pub const TAGS: &str = "tag-characters";
pub const DIRECTION: &str = "direction-control";
pub const ZERO_WIDTH: &str = "zero-width";

/// Emoji put two in a row (a variation selector, then a joiner), and pasted text sometimes a few more.
const SHORTEST_RUN: usize = 6;

/// In bytes. A longer line is mended over several runs of `check --fix`.
const LONGEST_EDIT: usize = 2000;

/// At most one finding for each rule and line.
pub fn find(text: &str) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let (mut lines, mut at) = (LineCounter::new(text), 0);
    while let Some(skipped) = next_candidate(&text.as_bytes()[at..]) {
        let (before, rest) = text.split_at(at + skipped);
        let (run, after) = rest.split_at(rest.find(|c| !is_invisible(c)).unwrap_or(rest.len()));
        at = before.len() + run.len().max(1);
        if run.is_empty() {
            continue;
        }
        let Some((rule, message)) = judge(before, run, after) else {
            continue;
        };
        let line = lines.line_at(before.len());
        let span = before.len() - lines.line_start..at - lines.line_start;
        // Longer runs and the other rules' characters are evidence, which a person should see before it goes.
        let is_mendable = rule == ZERO_WIDTH && run.chars().count() < SHORTEST_RUN;
        let count = findings
            .iter()
            .filter(|earlier| earlier.rule == rule)
            .count();
        match findings
            .iter_mut()
            .find(|earlier| earlier.rule == rule && earlier.line == line)
        {
            Some(earlier) if is_mendable => also_delete(earlier, &text[lines.line_start..], span),
            None if count < MOST_FINDINGS => {
                let finding = Finding::new(rule, line, message).with_span(span.clone());
                findings.push(if is_mendable {
                    finding.with_edit(span, "")
                } else {
                    finding
                });
            }
            _ => {}
        }
    }
    findings
}

/// Stretches a finding's edit over a later span of its line, and keeps the text between the two.
fn also_delete(finding: &mut Finding, line: &str, span: Range<usize>) {
    if let Some(edit) = &mut finding.edit
        && span.end - edit.span.start <= LONGEST_EDIT
        && let between = &line[edit.span.end..span.start]
        && !between.contains(is_invisible)
    {
        edit.text.push_str(between);
        edit.span.end = span.end;
    }
}

/// Finds the UTF-8 of a possibly invisible character without decoding the text, which would take most of the time.
fn next_candidate(bytes: &[u8]) -> Option<usize> {
    const BLOCK: usize = 32;
    let opens = |at: usize| {
        matches!(
            bytes[at..],
            [0xE2, 0x80 | 0x81, ..] | [0xEF, 0xB8 | 0xBB, ..] | [0xF3, 0xA0, ..]
        )
    };
    let mut blocks = bytes
        .chunks(BLOCK)
        .enumerate()
        .filter(|(_, block)| !block.is_ascii());
    blocks.find_map(|(index, block)| {
        (index * BLOCK..index * BLOCK + block.len()).find(|&at| opens(at))
    })
}

fn judge(before: &str, run: &str, after: &str) -> Option<(&'static str, Text)> {
    if run.contains(is_tag) && !is_flag(before, run) {
        let hidden = excerpt(&run.chars().filter_map(tag_letter).collect::<String>());
        return Some((
            TAGS,
            text!(
                "Invisible tag characters spell “{hidden}”.",
                "不可见的标签字符拼出了“{hidden}”。"
            ),
        ));
    }
    let overrides = |c: char| matches!(c, '\u{202D}' | '\u{202E}');
    let embeds =
        |c: char| matches!(c, '\u{202B}' | '\u{2067}') && !near_right_to_left(before, after);
    if let Some(code) = run
        .chars()
        .find(|&c| overrides(c) || embeds(c))
        .map(u32::from)
    {
        let message = text!(
            "U+{code:04X} reorders the text after it.",
            "U+{code:04X} 改变了其后文本的显示顺序。"
        );
        return Some((DIRECTION, message));
    }
    let count = run.chars().filter(|&c| !is_tag(c)).count();
    if count >= SHORTEST_RUN {
        return Some((
            ZERO_WIDTH,
            text!(
                "{count} invisible characters stand in a row.",
                "连续出现 {count} 个不可见字符。"
            ),
        ));
    }
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let code = run
        .chars()
        .next()
        .map(u32::from)
        .filter(|_| before.ends_with(is_letter) && after.starts_with(is_letter))?;
    Some((
        ZERO_WIDTH,
        text!(
            "The invisible U+{code:04X} splits a word.",
            "不可见字符 U+{code:04X} 拆开了一个单词。"
        ),
    ))
}

fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2064}' | '\u{2066}'..='\u{2069}'
        | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' | '\u{E0000}'..='\u{E007F}' | '\u{E0100}'..='\u{E01EF}')
}

fn is_tag(c: char) -> bool {
    matches!(c, '\u{E0000}'..='\u{E007F}')
}

/// The ASCII character that a tag mirrors.
fn tag_letter(c: char) -> Option<char> {
    char::from_u32(u32::from(c).checked_sub(0xE0000)?).filter(|c| matches!(c, ' '..='~'))
}

/// A region's flag, such as Scotland's: a black flag, a short code in tags, and the cancel tag.
fn is_flag(before: &str, run: &str) -> bool {
    let in_code = |c| {
        tag_letter(c).is_some_and(|letter| letter.is_ascii_lowercase() || letter.is_ascii_digit())
    };
    let code = run
        .trim_end_matches(|c| !is_tag(c))
        .strip_suffix('\u{E007F}')
        .unwrap_or_default();
    before.ends_with('🏴') && (3..=7).contains(&code.chars().count()) && code.chars().all(in_code)
}

/// Hebrew and Arabic text needs right-to-left embeddings.
fn near_right_to_left(before: &str, after: &str) -> bool {
    const REACH: usize = 40;
    let mut near = before
        .chars()
        .rev()
        .take(REACH)
        .chain(after.chars().take(REACH));
    near.any(|c| matches!(c, '\u{0590}'..='\u{08FF}' | '\u{FB1D}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}'))
}
