//! Reads an agent's settings files, and looks values up in them and in frontmatter.

use std::path::Path;

use serde_json::Value;

use crate::agents::inventory::BlindSpot;
use crate::base::{Error, Result, files, json, limits};
use crate::settings::agent_parts::Format;
use crate::skills::yaml::{self, YamlError};

/// `None` if the file is not there, or is broken, which `blind` then tells.
pub fn read(path: &Path, format: Format, blind: &mut Vec<BlindSpot>) -> Option<Value> {
    parse_file(path, format).unwrap_or_else(|error| {
        if !blind.iter().any(|known| known.path == path) {
            let path = path.to_owned();
            blind.push(BlindSpot { path, error });
        }
        None
    })
}

fn parse_file(path: &Path, format: Format) -> Result<Option<Value>> {
    if !files::parent(path).is_dir() {
        return Ok(None);
    }
    let text = files::read_text(path, limits::CONFIG_BYTES)?;
    let Some(text) = text.filter(|text| !text.trim().is_empty()) else {
        return Ok(None);
    };
    let parsed = match format {
        Format::Json => json::parse_json5(&text),
        Format::Toml => toml::from_str(&text).map_err(|error| error.message().to_owned()),
        Format::Yaml => yaml::parse(&text).map_err(|error| match error {
            YamlError::Invalid { cause, line } => format!("line {line}: {cause}"),
            YamlError::TooComplex => "too deeply nested".to_owned(),
        }),
    };
    parsed.map(Some).map_err(|cause| {
        let path = path.display();
        Error::incomplete(text!(
            "{path} cannot be parsed ({cause}), so the skills that it adds or turns off are not known. Correct the file.",
            "无法解析 {path}（{cause}），因此不知道它添加或关闭了哪些 Skill。请修正该文件。"
        ))
    })
}

/// The value at a dotted key.
pub fn at<'a>(document: &'a Value, key: &str) -> Option<&'a Value> {
    key.split('.')
        .try_fold(document, |value, part| value.get(part))
}

/// The items of a list as text. A single value is a list of one.
pub fn items(value: Option<&Value>) -> Vec<String> {
    let mut items: Vec<String> = match value {
        Some(Value::Array(items)) => items.iter().filter_map(text).collect(),
        single => single.and_then(text).into_iter().collect(),
    };
    items.retain(|item| !item.is_empty());
    items
}

pub fn text(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.trim().to_owned()),
        other => Some(other.to_string()),
    }
}

/// Whether all of `text` fits `pattern`, in which `*` is any text and `?` any character.
pub fn fits(pattern: &str, text: &str) -> bool {
    let pattern: Vec<char> = pattern.chars().collect();
    let text: Vec<char> = text.chars().collect();
    let (mut in_pattern, mut in_text) = (0, 0);
    let mut last_star = None;
    while in_text < text.len() {
        match (pattern.get(in_pattern), last_star) {
            (Some('*'), _) => {
                in_pattern += 1;
                last_star = Some((in_pattern, in_text));
            }
            (Some(&wanted), _) if wanted == '?' || wanted == text[in_text] => {
                in_pattern += 1;
                in_text += 1;
            }
            (_, Some((after_star, taken_to))) => {
                in_pattern = after_star;
                in_text = taken_to + 1;
                last_star = Some((after_star, in_text));
            }
            (_, None) => return false,
        }
    }
    pattern[in_pattern..].iter().all(|&rest| rest == '*')
}

#[cfg(test)]
mod tests {
    use super::fits;

    #[test]
    fn only_stars_and_question_marks_are_special() {
        assert!(fits("*", "") && fits("a*b?", "a/b/bc") && fits("[a]{", "[a]{"));
        assert!(!fits("a*b", "abc") && !fits("?", "") && !fits("[a]", "a"));
    }
}
