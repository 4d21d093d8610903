//! gray_matter's YAML engine behind a guard: left alone, it aborts the process on alias bombs and deep nesting.

use std::collections::HashMap;

use gray_matter::Pod;
use gray_matter::engine::{Engine, YAML};
use serde_json::Value;
use yaml_rust2::parser::{Event, Parser};

use crate::base::limits;

#[derive(Debug, PartialEq, Eq)]
pub enum YamlError {
    TooComplex,
    /// `line` counts from 1 in the text that was parsed.
    Invalid {
        cause: String,
        line: usize,
    },
}

pub fn parse(text: &str) -> Result<Value, YamlError> {
    // Every level of nesting takes one of these characters, and every alias a `*`.
    let openers = text
        .bytes()
        .filter(|byte| matches!(byte, b'[' | b'{' | b'-' | b'?' | b':'))
        .count();
    if openers > limits::NESTING || text.contains('*') || text.contains("\n...") {
        measure(text)?;
    }
    YAML::parse(text).map(to_json).map_err(|error| {
        // The engine reports a position only inside its message, so the parser is asked for it.
        measure(text).err().unwrap_or_else(|| {
            let said = error.to_string();
            YamlError::Invalid {
                cause: match (said.contains("duplicated key"), said.split('"').nth(1)) {
                    (true, Some(key)) => format!("the key `{key}` is repeated"),
                    (true, None) => "a key is repeated".into(),
                    (false, _) => said,
                },
                line: 1,
            }
        })
    })
}

/// Walks the parser's events, which takes no recursion, adding up what loading would build.
fn measure(text: &str) -> Result<(), YamlError> {
    const NODE_BYTES: usize = 32;
    struct Open {
        anchor: usize,
        size_before: usize,
        deepest: usize,
    }
    let mut parser = Parser::new_from_str(text);
    let mut anchors: HashMap<usize, (usize, usize)> = HashMap::new();
    let mut open = Vec::<Open>::new();
    let mut size = 0;
    loop {
        let (event, mark) = parser.next_token().map_err(|error| YamlError::Invalid {
            cause: error.info().to_owned(),
            line: error.marker().line(),
        })?;
        let mut height = 0;
        match event {
            Event::StreamEnd => return Ok(()),
            // The engine would drop the second document without a word.
            Event::DocumentStart if size > 0 => {
                return Err(YamlError::Invalid {
                    cause: "it goes on after a `...` line".into(),
                    line: mark.line(),
                });
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push(Open {
                    anchor,
                    size_before: size,
                    deepest: 0,
                });
                size += NODE_BYTES;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                if let Some(node) = open.pop() {
                    height = node.deepest + 1;
                    anchors.insert(node.anchor, (size - node.size_before, height));
                }
            }
            Event::Scalar(value, _, anchor, _) => {
                anchors.insert(anchor, (value.len() + NODE_BYTES, 0));
                size += value.len() + NODE_BYTES;
            }
            Event::Alias(anchor) => {
                let (aliased_size, aliased_height) =
                    anchors.get(&anchor).copied().unwrap_or_default();
                (size, height) = (size + aliased_size, aliased_height);
            }
            _ => {}
        }
        if let Some(parent) = open.last_mut() {
            parent.deepest = parent.deepest.max(height);
        }
        if open.len() + height > limits::NESTING || size > limits::YAML_EXPANDED_BYTES {
            return Err(YamlError::TooComplex);
        }
    }
}

fn to_json(pod: Pod) -> Value {
    match pod {
        Pod::Null => Value::Null,
        Pod::String(text) => text.into(),
        Pod::Integer(number) => number.into(),
        Pod::Float(number) if number.fract() == 0.0 && number.abs() < 1e15 => {
            (number as i64).into()
        }
        Pod::Float(number) => number.into(),
        Pod::Boolean(flag) => flag.into(),
        Pod::Array(items) => items.into_iter().map(to_json).collect(),
        Pod::Hash(map) => {
            // The engine forgets the order of keys; sorting makes every run see the same one.
            let mut entries: Vec<(String, Pod)> = map.into_iter().collect();
            entries.sort_by(|a, b| a.0.cmp(&b.0));
            Value::Object(
                entries
                    .into_iter()
                    .map(|(key, value)| (key, to_json(value)))
                    .collect(),
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bombs_are_refused_and_modest_aliases_are_not() {
        let mut bomb = String::from("a0: &a0 [x, x, x, x, x, x, x, x]\n");
        for level in 1..12 {
            bomb += &format!(
                "a{level}: &a{level} [{}]\n",
                format!("*a{}, ", level - 1).repeat(8)
            );
        }
        assert_eq!(parse(&bomb), Err(YamlError::TooComplex));
        assert_eq!(
            parse(&format!("a:\n  {}x", "- ".repeat(50_000))),
            Err(YamlError::TooComplex)
        );
        assert_eq!(parse("a: &x [1]\nb: *x").unwrap()["b"][0], 1);
    }
}
