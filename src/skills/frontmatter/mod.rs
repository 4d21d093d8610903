//! Finds and parses the frontmatter, saving every key that can be saved.

mod layout;
mod recovery;

use std::ops::Range;

use layout::{fields, locate};
pub use recovery::relax;
use recovery::{narrow_colons, quote_free_text, salvage};
use serde_json::{Map, Value};

use super::fault::{Fault, FaultKind};
use super::yaml::{self, YamlError};
use crate::base::limits;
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
        let inline = || self.field(key).map_or("", |field| unquote(&field.inline));
        let text = match self.values.get(key)? {
            Value::String(text) => text.trim().to_owned(),
            Value::Null => inline().to_owned(),
            Value::Array(_) | Value::Object(_) if inline().contains(':') => inline().to_owned(),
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
