//! `replace`: turns a rule's matches in `SKILL.md` into edits for `check --fix`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::scope::Passage;
use crate::base::Text;
use crate::rules::fix::{self, Edit, Fix, Position};
use crate::skills::{Skill, frontmatter};
use crate::text::matcher::Matcher;

/// Why this replacement would do harm.
pub fn objection(template: &str, matcher: &Matcher) -> Option<Text> {
    if let Some(group) = matcher.unknown_group(template) {
        return Some(text!(
            "its regex has no group `{group}`. In `replace`, write `${{1}}` for a group and `$$` for a dollar sign.",
            "它的正则表达式没有分组 `{group}`。在 `replace` 中，分组写成 `${{1}}`，美元符号写成 `$$`。"
        ));
    }
    (!template.contains('$') && is_found_again(template, matcher)).then(|| {
        text!(
            "it would find its own replacement, and each `--fix` would add another. Excuse the replacement with `unless`.",
            "替换后的文字仍会被它匹配，每次 `--fix` 都会再替换一遍。请用 `unless` 排除替换后的文字。"
        )
    })
}

fn is_found_again(replacement: &str, matcher: &Matcher) -> bool {
    matcher.find(replacement).any(|found| !found.is_empty())
}

/// The fix for each line of the passage on which a finding may be.
pub fn fixes(
    template: &str,
    matcher: &Matcher,
    skill: &Skill,
    passage: &Passage,
) -> BTreeMap<usize, Fix> {
    let skill = skill.as_written();
    let Some(place) = place_in_file(skill, passage) else {
        return BTreeMap::new();
    };
    let text = &skill.text[place.clone()];
    let mut matches: Vec<Range<usize>> = matcher.find(text).collect();
    matches.sort_by_key(|found| (found.start, Reverse(found.end)));
    if matches.is_empty() {
        return BTreeMap::new();
    }

    let newlines: Vec<usize> = memchr::memchr_iter(b'\n', skill.text.as_bytes()).collect();
    let position = |offset: usize| {
        let before = newlines.partition_point(|&newline| newline < offset);
        let line_start = before.checked_sub(1).map_or(0, |last| newlines[last] + 1);
        Position {
            line: before + 1,
            byte: offset - line_start,
        }
    };
    let mut edits: BTreeMap<usize, Vec<Edit>> = BTreeMap::new();
    let mut replaced_until = 0;
    for found in matches {
        let replacement = matcher.expand(template, text, &found);
        if found.start < replaced_until || is_found_again(&replacement, matcher) {
            continue;
        }
        replaced_until = found.end;
        let edit = Edit {
            range: position(place.start + found.start)..position(place.start + found.end),
            text: replacement,
        };
        let line = passage.line.unwrap_or(edit.range.start.line);
        edits.entry(line).or_default().push(edit);
    }
    let body = position(skill.front.body_start).line;
    edits
        .into_iter()
        .map(|(line, edits)| (line, Fix::Edits(edits)))
        .filter(|(line, fix)| *line >= body || keeps_frontmatter(skill, fix))
        .collect()
}

/// Where the passage is written. A parsed value is looked for under its key.
fn place_in_file(skill: &Skill, passage: &Passage) -> Option<Range<usize>> {
    if passage.file.is_some() {
        return None;
    }
    let Some(line) = passage.line else {
        return Some(passage.range.clone());
    };
    let fields = &skill.front.fields;
    let field = fields.iter().find(|field| field.line == line)?;
    let front = &skill.text[..skill.front.body_start];
    let start_of = |line: usize| -> usize {
        front
            .split_inclusive('\n')
            .take(line - 1)
            .map(str::len)
            .sum()
    };
    let end = match fields.iter().find(|next| next.line > line) {
        Some(next) => start_of(next.line),
        None => front.trim_end().rfind('\n')?,
    };
    let key_start = start_of(line);
    let start = key_start + front.get(key_start..end)?.find(':')? + 1;
    let written = &front[start..end];
    let mut verbatim = written.match_indices(passage.text.as_ref());
    if let (Some((at, value)), None) = (verbatim.next(), verbatim.next()) {
        return Some(start + at..start + at + value.len());
    }
    // A folded text or a list has the whole field to itself, which a nested value has not.
    let is_nested = skill.front.values.get(&field.key)?.is_object();
    (!is_nested).then_some(start..end)
}

/// A colon or a quotation mark in the replacement may break the YAML.
fn keeps_frontmatter(skill: &Skill, fix: &Fix) -> bool {
    let faults_in = |text: &str| frontmatter::parse(text).1.len();
    fix::apply(skill.text.as_bytes(), &[fix])
        .is_some_and(|fixed| faults_in(&String::from_utf8_lossy(&fixed)) <= faults_in(&skill.text))
}
