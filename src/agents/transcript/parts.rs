//! Any part of a line may be of a shape that we do not expect, so each is parsed on its own, and only if it is needed.

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

pub type Part<'a> = Option<&'a RawValue>;

#[derive(Deserialize)]
struct Block {
    text: Option<String>,
}

pub fn get<'a, T: Deserialize<'a>>(part: Part<'a>) -> Option<T> {
    serde_json::from_str(part?.get()).ok()
}

pub fn or_default<T: DeserializeOwned + Default>(part: Part) -> T {
    get(part).unwrap_or_default()
}

/// For a part that is often no string. Looking is far quicker than failing to parse.
pub fn string(part: Part) -> Option<String> {
    get(part.filter(|part| part.get().starts_with('"')))
}

/// Those items of a list that have the expected shape.
pub fn items<'a, T: Deserialize<'a>>(list: Part<'a>) -> Vec<T> {
    let list = list.filter(|list| list.get().starts_with('['));
    // Nearly always they all do, and one pass is enough.
    get(list).unwrap_or_else(|| {
        let items: Vec<&RawValue> = get(list).unwrap_or_default();
        items
            .into_iter()
            .filter_map(|item| get(Some(item)))
            .collect()
    })
}

pub fn time(part: Part) -> Option<Timestamp> {
    get(part).or_else(|| Timestamp::from_millisecond(get(part)?).ok())
}

/// A message's content is one string, or a list of blocks of which some have a `text`.
pub fn texts(content: Part) -> Vec<String> {
    match string(content) {
        Some(text) => vec![text],
        None => items::<Block>(content)
            .into_iter()
            .filter_map(|block| block.text)
            .collect(),
    }
}

/// Arguments without JSON's escapes, behind which a secret would not be recognised.
pub fn plain(value: &Value) -> String {
    let lines: Vec<String> = match value {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().map(plain).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, value)| labelled(key, value))
            .collect(),
        _ => vec![value.to_string()],
    };
    lines.join("\n")
}

/// The quotes show where a value with spaces ends.
fn labelled(key: &str, value: &Value) -> String {
    if value.is_string() {
        format!("{key}: \"{}\"", plain(value))
    } else {
        format!("{key}: {}", plain(value))
    }
}

/// What a text holds between `<tag>` and `</tag>`.
pub fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.split_once(&format!("</{tag}>"))?.0)
}
