//! Frontmatter as Claude Code parses it: all of it or none, with one attempt at repair.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use crate::skills::frontmatter;

static ENTRY: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"^([a-zA-Z_-]+):\s+(.+)$").ok());

/// The top-level keys. Of a repeated one, the last counts.
pub type Fields = HashMap<String, Field>;

#[derive(Clone)]
pub enum Field {
    Null,
    Text(String),
    /// The scalars in a list or a mapping.
    Several(Vec<String>),
}

/// The text between the fences, and the body. The first `---` closes it, even within a line.
pub fn split(text: &str) -> Option<(&str, &str)> {
    let (opening, rest) = text.strip_prefix("---")?.split_once('\n')?;
    opening.trim().is_empty().then(|| rest.split_once("---"))?
}

/// `None` if it is invalid even when repaired.
pub fn parse(block: &str) -> Option<Fields> {
    let attempt = |source: &str| fields(source).or_else(|| fields(&frontmatter::relax(source)?));
    attempt(block).or_else(|| attempt(&block.lines().map(repair).collect::<Vec<_>>().join("\n")))
}

/// Quotes a value with any of YAML's signs, even one that was right, such as the `>` of a folded text.
fn repair(line: &str) -> String {
    let Some(entry) = ENTRY.as_ref().and_then(|pattern| pattern.captures(line)) else {
        let rest = line.trim_start_matches('\t');
        return "  ".repeat(line.len() - rest.len()) + rest;
    };
    let (_, [key, value]) = entry.extract();
    let is_quoted = ['"', '\'']
        .iter()
        .any(|&quote| value.starts_with(quote) && value.ends_with(quote));
    let has_signs = value.contains(|c| "{}[]*&#!|>%@`".contains(c)) || value.contains(": ");
    let is_list = value.starts_with('[') && value.ends_with(']') && fields(line).is_some();
    if is_quoted || is_list || !has_signs {
        return line.to_owned();
    }
    format!("{key}: {}", serde_json::Value::from(value))
}

/// Goes by the parser's events, so neither nesting nor aliases can cost more than the text's length.
fn fields(source: &str) -> Option<Fields> {
    let mut parser = Parser::new_from_str(source);
    let mut nodes = Vec::new();
    let mut depth = 0;
    loop {
        match parser.next_token().ok()?.0 {
            Event::StreamEnd => break,
            Event::SequenceStart(..) | Event::Scalar(..) if depth == 0 => return None,
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                if depth == 1 {
                    nodes.push(Field::Several(Vec::new()));
                }
                depth += 1;
            }
            Event::SequenceEnd | Event::MappingEnd => depth -= 1,
            Event::Alias(_) if depth == 1 => nodes.push(Field::Null),
            Event::Scalar(text, style, ..) if depth == 1 => {
                let is_null = style == TScalarStyle::Plain
                    && matches!(&*text, "" | "~" | "null" | "Null" | "NULL");
                nodes.push(if is_null {
                    Field::Null
                } else {
                    Field::Text(text)
                });
            }
            Event::Scalar(text, ..) => {
                if let Some(Field::Several(items)) = nodes.last_mut() {
                    items.push(text);
                }
            }
            _ => {}
        }
    }
    let entry = |pair: &[Field]| match pair {
        [Field::Text(key), value] => Some((key.clone(), value.clone())),
        _ => None,
    };
    Some(nodes.chunks(2).filter_map(entry).collect())
}
