//! JSON5 from strangers, and our own versioned JSON records.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Error, Result, files, limits};

/// Parses JSON5. The parser recurses without a limit, so nesting is measured first.
pub fn parse_json5(text: &str) -> std::result::Result<Value, String> {
    if nesting(text) > limits::NESTING {
        return Err(format!("it nests more than {} levels deep", limits::NESTING));
    }
    serde_json::from_str(text).or_else(|_| json5::from_str(text).map_err(|error| error.to_string()))
}

fn nesting(text: &str) -> usize {
    let (mut depth, mut deepest) = (0_usize, 0);
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '[' | '{' => depth += 1,
            ']' | '}' => depth = depth.saturating_sub(1),
            '"' | '\'' => {
                while let Some(inner) = chars.next().filter(|&inner| inner != c) {
                    if inner == '\\' {
                        chars.next();
                    }
                }
            }
            '/' if chars.next_if_eq(&'/').is_some() => {
                chars.find(|c| matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}'));
            }
            '/' if chars.next_if_eq(&'*').is_some() => {
                while chars.next().is_some_and(|c| c != '*' || chars.next_if_eq(&'/').is_none()) {}
            }
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

pub enum Record<T> {
    Missing,
    /// Why it cannot be parsed.
    Damaged(String),
    Found(T),
}

/// Opens one of our records, refusing one whose `version` is above `known`.
pub fn open<T: DeserializeOwned>(path: &Path, known: u64) -> Result<Record<T>> {
    #[derive(Deserialize)]
    struct Versioned {
        #[serde(default)]
        version: Value,
    }
    let Some(text) = files::read_text(path, limits::RECORD_BYTES)? else { return Ok(Record::Missing) };
    let version = serde_json::from_str::<Versioned>(&text).ok().and_then(|record| record.version.as_u64());
    if let Some(found) = version.filter(|&found| found > known) {
        return Err(Error::newer_format(path, found, known));
    }
    Ok(serde_json::from_str(&text).map_or_else(|error| Record::Damaged(error.to_string()), Record::Found))
}

/// Indented JSON with a final newline.
pub fn pretty(value: &impl Serialize) -> String {
    // Our types have string keys and no fallible serialisers; paths go through `path`.
    serde_json::to_string_pretty(value).unwrap_or_default() + "\n"
}

/// A path for JSON, which cannot hold bytes that are not UTF-8.
pub fn path(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deep_nesting_is_refused_but_brackets_in_strings_and_comments_are_not() {
        assert!(parse_json5(&format!("/* ' */{}", "[".repeat(100_000))).unwrap_err().contains("nests"));
        let brackets = "[".repeat(100);
        assert_eq!(
            parse_json5(&format!("// {brackets}\n{{a: '\\'{brackets}',}}")).unwrap()["a"],
            format!("'{brackets}")
        );
    }
}
