//! Reads what the author meant from frontmatter that does not parse as it is written.

use std::ops::Range;

use serde_json::Value;

use super::{Field, Frontmatter, parse_mapping, unquote, yaml_fault};
use crate::base::json;
use crate::skills::fault::{Fault, FaultKind};
use crate::skills::yaml::YamlError;

/// Puts `:` for the full-width colon after each key, padded to the same bytes so that every offset holds.
pub fn narrow_colons(head: &str) -> (String, Vec<Fault>) {
    let mut narrowed = String::new();
    let mut faults = Vec::new();
    // Under other keys, an indented line is likelier to be prose.
    let mut is_in_metadata = false;
    for (at, line) in head.split_inclusive('\n').enumerate() {
        if !line.starts_with(char::is_whitespace) {
            is_in_metadata = line.starts_with("metadata");
        }
        let is_key = |before: &str| {
            let key = if is_in_metadata {
                before.trim()
            } else {
                before.trim_end()
            };
            !key.is_empty()
                && key
                    .chars()
                    .all(|c| c.is_ascii_alphabetic() || "-_".contains(c))
        };
        if line
            .split_once('：')
            .is_some_and(|(before, _)| is_key(before))
        {
            narrowed += &line.replacen('：', ":  ", 1);
            faults.push(Fault {
                kind: FaultKind::FullWidthColon,
                line: at + 1,
            });
        } else {
            narrowed += line;
        }
    }
    (narrowed, faults)
}

/// Rewrites valid YAML that our parser refuses and agents accept: an outermost closing bracket in
/// the first column, and a tab after a key.
pub fn relax(source: &str) -> Option<String> {
    let closes = |line: &str| line.starts_with(['}', ']']);
    let lines: Vec<&str> = source.lines().collect();
    let indent = |(at, line): (usize, &&str)| {
        if closes(line) && !lines.get(at + 1).is_some_and(|next| closes(next)) {
            format!(" {line}")
        } else {
            line.replacen(":\t", ": ", 1)
        }
    };
    Some(
        lines
            .iter()
            .enumerate()
            .map(indent)
            .collect::<Vec<_>>()
            .join("\n"),
    )
    .filter(|relaxed| relaxed != source)
}

/// Quotes each line of free text that is invalid as it stands, and returns the block with those repairs.
pub fn quote_free_text(
    text: &str,
    block: Range<usize>,
    fields: &[Field],
    faults: &mut Vec<Fault>,
) -> String {
    let mut repaired = String::new();
    let mut done = block.start;
    for field in fields {
        let source = text[field.range.clone()].trim_end();
        let inline = field.inline.as_str();
        let one_line = source
            .lines()
            .skip(1)
            .all(|line| line.trim().is_empty() || line.starts_with('#'));
        let Some((key, _)) = source
            .split_once(':')
            .filter(|(_, value)| one_line && value.starts_with([' ', '\t']))
        else {
            continue;
        };
        let is_text = field.key == "description" || !inline.starts_with('{');
        let Err(YamlError::Invalid { cause, .. }) = parse_mapping(source) else {
            continue;
        };
        // An alias is invalid on its own, since its anchor is in another entry.
        let is_alias = field.key != "description"
            && (inline.starts_with('*') || cause.contains("unknown anchor"));
        if !is_text || is_alias {
            continue;
        }
        let kind = FaultKind::Unquoted {
            key: field.key.clone(),
            value: inline.to_owned(),
            spaced_key: key.ends_with(' '),
            is_last_key: field.range.end == block.end,
        };
        faults.push(Fault {
            kind,
            line: field.line,
        });
        repaired += &format!(
            "{}{key}: {}\n",
            &text[done..field.range.start],
            Value::from(unquote(inline))
        );
        done = field.range.end;
    }
    repaired + &text[done..block.end]
}

/// Parses entry by entry, so that one broken key costs no other.
pub fn salvage(text: &str, front: &mut Frontmatter, faults: &mut Vec<Fault>) {
    for field in &front.fields {
        let source = text[field.range.clone()].trim_end();
        if front.values.contains_key(&field.key) {
            let error = YamlError::Invalid {
                cause: "this key is repeated".into(),
                line: 1,
            };
            faults.push(yaml_fault(error, Some(field), field.line));
            continue;
        }
        let error = match parse_mapping(source) {
            Ok(mut values) => {
                front.values.insert(
                    field.key.clone(),
                    values.remove(&field.key).unwrap_or_default(),
                );
                continue;
            }
            Err(error) => error,
        };
        let written = source.split_once(':').map_or("", |(_, value)| value.trim());
        let value = match error {
            YamlError::TooComplex => Value::Null,
            YamlError::Invalid { .. } => {
                let structured = json::parse_json5(written)
                    .ok()
                    .filter(|value| value.is_object() || value.is_array());
                structured.unwrap_or_else(|| {
                    unquote(&written.lines().map(str::trim).collect::<Vec<_>>().join(" ")).into()
                })
            }
        };
        front.values.insert(field.key.clone(), value);
        if !faults.iter().any(|fault| fault.line == field.line) {
            faults.push(yaml_fault(error, Some(field), field.line));
        }
    }
}
