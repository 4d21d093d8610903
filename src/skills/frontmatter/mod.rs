//! Finds and parses the frontmatter, saving every key that can be saved.

use std::ops::Range;

use serde_json::{Map, Value};

use super::fault::{Fault, FaultKind};
use super::yaml::{self, YamlError};
use crate::base::{json, limits};
use crate::text::words;

#[derive(Default)]
pub struct Frontmatter {
    /// Frontmatter has no fixed shape, so it stays a tree; what we use of it is in a `Manifest`.
    pub values: Map<String, Value>,
    pub fields: Vec<Field>,
    pub body_start: usize,
}

/// Where a top-level key is written.
pub struct Field {
    pub key: String,
    pub line: usize,
    /// What follows the colon on that line.
    pub inline: String,
    /// The whole entry, in the file's text.
    pub range: Range<usize>,
}

impl Frontmatter {
    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.key == key)
    }

    /// A value as trimmed text, the way agents take it: a list or map is JSON, unless its first
    /// line holds a colon, when that line is all they keep. Blank is `None`.
    pub fn text(&self, key: &str) -> Option<String> {
        let inline = self.field(key).map_or("", |field| unquote(&field.inline));
        let text = match self.values.get(key)? {
            Value::String(text) => text.trim().to_owned(),
            Value::Null => inline.to_owned(),
            Value::Array(_) | Value::Object(_) if inline.contains(':') => inline.to_owned(),
            other => other.to_string(),
        };
        (!text.is_empty()).then_some(text)
    }

    pub fn list(&self, key: &str) -> Vec<String> {
        strings(self.values.get(key))
    }
}

/// A list, or a comma-separated string, as trimmed strings.
pub fn strings(value: Option<&Value>) -> Vec<String> {
    let items: Vec<String> = match value {
        Some(Value::String(text)) => text.split(',').map(str::to_owned).collect(),
        Some(Value::Array(items)) => items
            .iter()
            .map(|item| {
                item.as_str()
                    .map_or_else(|| item.to_string(), str::to_owned)
            })
            .collect(),
        _ => Vec::new(),
    };
    items
        .iter()
        .map(|item| item.trim().to_owned())
        .filter(|item| !item.is_empty())
        .collect()
}

pub fn unquote(text: &str) -> &str {
    ['"', '\'']
        .iter()
        .find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(text)
}

pub fn parse(text: &str) -> (Frontmatter, Vec<Fault>) {
    let (front, faults) = parse_as_written(text);
    let is_broken = |fault: &Fault| {
        matches!(
            fault.kind,
            FaultKind::InvalidYaml { .. } | FaultKind::NoDescription
        )
    };
    if !faults.iter().any(is_broken) {
        return (front, faults);
    }
    let (narrowed, mut colons) = narrow_colons(&text[..front.body_start]);
    if colons.is_empty() {
        return (front, faults);
    }
    let (front, others) = parse_as_written(&(narrowed + &text[front.body_start..]));
    colons.extend(others);
    (front, colons)
}

/// Puts `:` for the full-width colon after each key, padded to the same bytes so that every offset holds.
fn narrow_colons(head: &str) -> (String, Vec<Fault>) {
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

fn parse_as_written(text: &str) -> (Frontmatter, Vec<Fault>) {
    let mut faults = Vec::new();
    let Some((block, body_start)) = locate(text, &mut faults) else {
        return (Frontmatter::default(), faults);
    };
    let first_line = words::line_at(text, block.start);
    let mut front = Frontmatter {
        values: Map::new(),
        fields: fields(text, block.clone(), first_line),
        body_start,
    };
    if block.len() > limits::FRONTMATTER_BYTES || front.fields.len() > limits::FRONTMATTER_KEYS {
        faults.push(Fault {
            kind: FaultKind::TooComplex,
            line: first_line,
        });
        return (
            Frontmatter {
                body_start,
                ..Frontmatter::default()
            },
            faults,
        );
    }
    let parsed = match parse_mapping(text[block.clone()].trim_end_matches('\n')) {
        Err(YamlError::Invalid { .. }) => {
            parse_mapping(&quote_free_text(text, block, &front.fields, &mut faults))
        }
        as_written => as_written,
    };
    match parsed {
        Ok(values) => front.values = values,
        Err(error) => {
            let before = faults.len();
            salvage(text, &mut front, &mut faults);
            // Entry by entry, an alias bomb looks like so many unknown aliases.
            if error == YamlError::TooComplex
                && !faults
                    .iter()
                    .any(|fault| fault.kind == FaultKind::TooComplex)
            {
                faults.truncate(before);
            }
            if faults.len() == before {
                faults.push(yaml_fault(error, None, first_line));
            }
        }
    }
    let hides_keys = |fault: &Fault| {
        matches!(
            fault.kind,
            FaultKind::InvalidYaml { key: None, .. } | FaultKind::TooComplex
        )
    };
    if front.text("description").is_none() && !faults.iter().any(hides_keys) {
        let line = front.field("description").map_or(1, |field| field.line);
        faults.push(Fault {
            kind: FaultKind::NoDescription,
            line,
        });
    }
    faults.extend(comment_cut(&front));
    (front, faults)
}

/// The text between the fences, and where the body starts.
fn locate(text: &str, faults: &mut Vec<Fault>) -> Option<(Range<usize>, usize)> {
    let mut fault = |kind| faults.push(Fault { kind, line: 1 });
    let blank = text.len() - text.trim_start().len();
    let Some(opening) = text[blank..]
        .split_inclusive('\n')
        .next()
        .filter(|line| line.trim_end() == "---")
    else {
        fault(FaultKind::NoFrontmatter);
        return None;
    };
    if blank > 0 {
        fault(FaultKind::BlankBeforeFence);
    }
    let start = blank + opening.len();
    let lines = || lines_from(text, start..text.len());
    if let Some((at, fence)) = lines().find(|(_, line)| line.trim_end() == "---") {
        return Some((start..at, at + fence.len()));
    }
    fault(FaultKind::Unclosed);
    let end = lines().find(|(_, line)| matches!(line.trim(), "" | "...") || line.starts_with('#'));
    let end = end.map_or(text.len(), |(at, _)| at);
    Some((start..end, end))
}

fn lines_from(text: &str, range: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    text[range.clone()]
        .split_inclusive('\n')
        .scan(range.start, |next, line| {
            let at = *next;
            *next += line.len();
            Some((at, line))
        })
}

/// gray_matter knows no positions, so entries are found by their unindented `key:` lines.
fn fields(text: &str, block: Range<usize>, first_line: usize) -> Vec<Field> {
    let mut fields: Vec<Field> = Vec::new();
    for (number, (at, line)) in lines_from(text, block).enumerate() {
        let entry = line
            .split_once(':')
            .map(|(key, inline)| (unquote(key.trim_end()), inline));
        let is_key = |key: &str| {
            key == "<<"
                || (key.starts_with(|c: char| c.is_alphanumeric() || c == '_')
                    && !key.contains(['"', '{', '[']))
        };
        match (entry.filter(|(key, _)| is_key(key)), fields.last_mut()) {
            (Some((key, inline)), _) => fields.push(Field {
                key: key.to_owned(),
                line: first_line + number,
                inline: inline.trim().to_owned(),
                range: at..at + line.len(),
            }),
            (None, Some(last)) => last.range.end = at + line.len(),
            (None, None) => {}
        }
    }
    fields
}

fn parse_mapping(source: &str) -> Result<Map<String, Value>, YamlError> {
    match yaml::parse(source)
        .or_else(|error| relax(source).map_or(Err(error), |relaxed| yaml::parse(&relaxed)))?
    {
        Value::Object(values) => Ok(values),
        Value::Null => Ok(Map::new()),
        _ => Err(YamlError::Invalid {
            cause: "it is not a list of `key: value` lines".into(),
            line: 1,
        }),
    }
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
fn quote_free_text(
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
fn salvage(text: &str, front: &mut Frontmatter, faults: &mut Vec<Fault>) {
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

fn yaml_fault(error: YamlError, field: Option<&Field>, first_line: usize) -> Fault {
    match error {
        YamlError::TooComplex => Fault {
            kind: FaultKind::TooComplex,
            line: first_line,
        },
        YamlError::Invalid { cause, line } => {
            // The parser notices an unclosed bracket only past the entry's end, so the key's line is the surer one.
            let line = field.map_or(first_line + line.saturating_sub(1), |field| field.line);
            Fault {
                kind: FaultKind::InvalidYaml {
                    key: field.map(|field| field.key.clone()),
                    cause,
                },
                line,
            }
        }
    }
}

fn comment_cut(front: &Frontmatter) -> Option<Fault> {
    let field = front
        .field("description")
        .filter(|field| !field.inline.starts_with(['"', '\'', '|', '>']))?;
    let lost = field
        .inline
        .strip_prefix(front.values.get("description")?.as_str()?)?
        .trim_start();
    lost.starts_with('#').then(|| Fault {
        kind: FaultKind::CutByComment {
            lost: lost.to_owned(),
        },
        line: field.line,
    })
}

#[cfg(test)]
mod tests;
