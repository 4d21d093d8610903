//! What a guide may draw from a skill's body: its introduction, and the phrases under each heading.

use super::lexicon::Lexicon;
use super::{cues, prose};
use crate::skills::Skill;
use crate::skills::outline::{BlockKind, plain};
use crate::text::escape;
use crate::text::words::{quotations, sentences};

/// The level of a short line that stands over a list as a heading would.
const LABEL_LEVEL: u8 = 7;
/// A longer line is neither a label nor a request.
const MOST_LINE_BYTES: usize = 600;

#[derive(Clone, Default)]
pub struct Section {
    pub heading: String,
    /// Whether it, or a section that it is part of, holds examples.
    pub has_examples: bool,
    /// The lines that are set out as speech, without their quotation marks.
    pub phrases: Vec<String>,
    level: u8,
    is_skipped: bool,
}

/// The sections that hold phrases.
pub fn of(lexicon: &Lexicon, skill: &Skill) -> Vec<Section> {
    let mut sections = vec![Section::default()];
    let mut open: Vec<usize> = Vec::new();
    for block in &skill.outline().blocks {
        let source = &skill.text[block.range.clone()];
        let level = match block.kind {
            BlockKind::Heading(1) if sections.len() == 1 => continue,
            BlockKind::Heading(level) => level,
            BlockKind::Paragraph if is_label(source) => LABEL_LEVEL,
            BlockKind::Cell { column: 1.., .. } | BlockKind::Item { depth: 2.., .. } => continue,
            _ => {
                if let Some(section) = sections.last_mut().filter(|section| !section.is_skipped) {
                    section.phrases.extend(source.lines().flat_map(phrases));
                }
                continue;
            }
        };
        open.retain(|&above| sections[above].level < level);
        let parent = &sections[open.last().copied().unwrap_or(0)];
        let heading = prose::bare(&prose::without_asides(&plain(source), |_| true)).to_owned();
        let section = Section {
            has_examples: parent.has_examples || lexicon.example_headings.any_in(&heading),
            is_skipped: parent.is_skipped
                || lexicon.skipped_headings.any_in(&heading)
                || cues::EXCLUSION.is_match(&heading)
                || source.contains('❌'),
            phrases: Vec::new(),
            heading,
            level,
        };
        open.push(sections.len());
        sections.push(section);
    }
    sections.retain(|section| !section.phrases.is_empty());
    sections
}

fn is_label(source: &str) -> bool {
    source.len() < 80
        && !source.contains(['\n', '"', '“', '「'])
        && source.ends_with([':', '：', '*'])
}

/// The quotations that a line opens with, or what follows "User:".
fn phrases(line: &str) -> Vec<String> {
    let is_candidate = line.contains(['"', '“', '「', ':', '：']);
    if !is_candidate || line.len() > MOST_LINE_BYTES || line.contains('❌') {
        return Vec::new();
    }
    let line = line.trim_start_matches(['>', '-', ' ']);
    if has_another_label(line) {
        return Vec::new();
    }
    let line = plain(line);
    let said = cues::SPEAKER.replace(&line, "");
    if said.starts_with(['"', '“', '「']) {
        // After an arrow comes the answer.
        let asked = said.split(['→', '—']).next().unwrap_or(&said);
        let asked = asked.split("->").next().unwrap_or(asked);
        quotations(asked).into_iter().map(str::to_owned).collect()
    } else if said.len() < line.len() {
        vec![said.into_owned()]
    } else {
        Vec::new()
    }
}

/// Whether it plainly opens with a label that is no speaker, as `**Note:**` is. Such lines are too many to parse.
fn has_another_label(line: &str) -> bool {
    let label = line.split_inclusive([':', '：']).next().unwrap_or(line);
    !label.contains(['"', '“', '「', '<', '[', '&'])
        && !cues::SPEAKER.is_match(&escape::line(&label.replace(['*', '_', '\\'], "")))
}

/// The first sentence under the skill's title, and under a heading such as "Overview".
pub fn introductions(skill: &Skill) -> Vec<String> {
    let mut found = Vec::new();
    let mut is_due = true;
    for (at, block) in skill.outline().blocks.iter().enumerate() {
        let source = &skill.text[block.range.clone()];
        is_due = match block.kind {
            BlockKind::Heading(1) if at == 0 => true,
            BlockKind::Heading(_) => cues::INTRODUCTION.is_match(prose::bare(source)),
            BlockKind::Paragraph | BlockKind::Quote
                if is_due && source.len() <= 2 * MOST_LINE_BYTES =>
            {
                found.extend(
                    sentences(&plain(source))
                        .first()
                        .map(|&first| first.to_owned()),
                );
                false
            }
            _ => false,
        };
    }
    found
}
