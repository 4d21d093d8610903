//! JSON5 from strangers, and our own versioned JSON records.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Error, Result, Text, files, limits, write};

/// Parses JSON5. The parser recurses without a limit, so nesting is measured first.
pub fn parse_json5(text: &str) -> std::result::Result<Value, String> {
    if nesting(text) > limits::NESTING {
        return Err(format!(
            "it nests more than {} levels deep",
            limits::NESTING
        ));
    }
    serde_json::from_str(text).or_else(|_| json5::from_str(text).map_err(|error| error.to_string()))
}

fn nesting(text: &str) -> usize {
    let mut depth = 0_usize;
    let mut deepest = 0;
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
                while chars
                    .next()
                    .is_some_and(|c| c != '*' || chars.next_if_eq(&'/').is_none())
                {}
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

impl<T: Default> Record<T> {
    /// For a record that cannot be rebuilt, and so is never replaced unasked.
    pub fn or_empty(self, path: &Path) -> Result<T> {
        let path = path.display();
        match self {
            Self::Missing => Ok(T::default()),
            Self::Found(found) => Ok(found),
            Self::Damaged(cause) => Err(Error::incomplete(text!(
                "{path} is damaged ({cause}). Mend it, or move it away to start a new one.",
                "{path} 已损坏（{cause}）。请修复，或把它移走以重新开始。"
            ))),
        }
    }
}

/// Opens one of our records, refusing one whose `version` is above `known`.
pub fn open<T: DeserializeOwned>(path: &Path, known: u64) -> Result<Record<T>> {
    let Some(text) = files::read_text(path, limits::RECORD_BYTES)? else {
        return Ok(Record::Missing);
    };
    if let Some(found) = version_of(text.as_bytes()).filter(|&found| found > known) {
        return Err(Error::newer_format(path, found, known));
    }
    Ok(serde_json::from_str(&text)
        .map_or_else(|error| Record::Damaged(error.to_string()), Record::Found))
}

/// The same for a record that is not a file of ours.
pub fn parse_versioned<T: DeserializeOwned>(
    bytes: &[u8],
    known: u64,
) -> std::result::Result<T, Text> {
    if let Some(found) = version_of(bytes).filter(|&found| found > known) {
        return Err(text!(
            "it has format version {found}, which needs a later skill-guardian",
            "其格式版本为 {found}，需要更新的 skill-guardian"
        ));
    }
    serde_json::from_slice(bytes).map_err(|_| text!("it is damaged", "内容已损坏"))
}

fn version_of(bytes: &[u8]) -> Option<u64> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    serde_json::from_slice::<Versioned>(bytes)
        .ok()
        .map(|record| record.version)
}

/// Indented JSON with a final newline. It fails on a path that is not UTF-8.
pub fn pretty(value: &impl Serialize) -> Result<String> {
    match serde_json::to_string_pretty(value) {
        Ok(json) => Ok(json + "\n"),
        Err(cause) => Err(Error::incomplete(text!(
            "cannot write JSON: {cause}. Give the file or folder a name in UTF-8, and run again.",
            "无法写出 JSON：{cause}。请把相关文件或文件夹改为 UTF-8 名称，然后重试。"
        ))),
    }
}

/// Replaces one of our records. One that JSON cannot hold leaves the file as it was.
pub fn save(path: &Path, record: &impl Serialize) -> Result<()> {
    stage(path, record)?.commit()
}

/// The same, but the file is replaced only once the batch is committed.
pub fn stage(path: &Path, record: &impl Serialize) -> Result<write::Batch> {
    let json = pretty(record).map_err(|error| {
        let path = path.display();
        let cause = error.message;
        Error::incomplete(text!("{path} is unchanged: {cause}", "{path} 未作改动：{cause}"; cause))
    })?;
    let mut batch = write::Batch::default();
    batch.add(path, json.as_bytes())?;
    Ok(batch)
}

/// A path to show in JSON, with U+FFFD for bytes that are not UTF-8. One that must be opened again stays a `Path`.
pub fn path(path: &Path) -> String {
    if path.is_absolute() {
        super::paths::native(path).to_string_lossy().into_owned()
    } else {
        super::paths::slashed(path)
    }
}

/// The first object in `text` that is a `T`, whatever stands around it. The error is that of the first `{`.
pub fn first_object<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    // Each try may read to the end, so their number is bounded.
    const MOST_TRIES: usize = 200;
    let parse =
        |start: usize| T::deserialize(&mut serde_json::Deserializer::from_str(&text[start..]));
    let mut starts = text
        .match_indices('{')
        .map(|(start, _)| start)
        .take(MOST_TRIES);
    parse(starts.next().unwrap_or(0))
        .or_else(|error| starts.find_map(|start| parse(start).ok()).ok_or(error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(unix)]
    #[test]
    fn a_path_that_is_not_utf8_is_an_error_and_the_record_stays() {
        use std::os::unix::ffi::OsStrExt;
        let dir = tempfile::tempdir().unwrap();
        let record = dir.path().join("record.json");
        save(&record, &["kept"]).unwrap();
        let odd = Path::new(std::ffi::OsStr::from_bytes(b"\xCC\xEC"));
        let error = save(&record, &[odd]).unwrap_err();
        assert!(error.message.en.contains("record.json"));
        assert!(std::fs::read_to_string(record).unwrap().contains("kept"));
    }

    #[test]
    fn deep_nesting_is_refused_but_brackets_in_strings_and_comments_are_not() {
        assert!(
            parse_json5(&format!("/* ' */{}", "[".repeat(100_000)))
                .unwrap_err()
                .contains("nests")
        );
        let brackets = "[".repeat(100);
        assert_eq!(
            parse_json5(&format!("// {brackets}\n{{a: '\\'{brackets}',}}")).unwrap()["a"],
            format!("'{brackets}")
        );
    }
}
