//! Edits a list of names in YAML line by line, which keeps comments and layout.
//!
//! The edit knows only the usual ways of writing a list. It counts only if the result parses to the old document plus the change.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::Value;

use super::document;
use crate::skills::yaml;

#[derive(Default)]
pub struct ListChange {
    pub add: BTreeSet<String>,
    pub remove: BTreeSet<String>,
}

impl ListChange {
    fn removes(&self, item: &Value) -> bool {
        document::text(item).is_some_and(|name| self.remove.contains(&name))
    }
}

/// `None` if the result cannot be shown to be right.
pub fn edit(text: &str, key: &str, change: &ListChange) -> Option<String> {
    let keys: Vec<&str> = key.split('.').collect();
    let mut expected = yaml::parse(text).ok()?;
    let items = change_document(&mut expected, &keys, change)?;
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    change_lines(&mut lines, &keys, change, &items);
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let edited = lines.join(newline) + newline;
    (yaml::parse(&edited).ok()? == expected).then_some(edited)
}

/// The lines of a new list below `keys`.
pub fn block(keys: &[&str], names: &BTreeSet<String>, indent: usize) -> Vec<String> {
    let mut margin = " ".repeat(indent);
    let mut lines = Vec::new();
    for key in keys {
        lines.push(format!("{margin}{key}:"));
        margin += "  ";
    }
    lines.extend(
        names
            .iter()
            .map(|name| format!("{margin}- {}", scalar(name))),
    );
    lines
}

/// Returns the list as it is afterwards.
fn change_document(document: &mut Value, keys: &[&str], change: &ListChange) -> Option<Vec<Value>> {
    let mut place = document;
    for key in keys {
        if !place.is_object() && !place.is_null() {
            return None;
        }
        place = &mut place[*key];
    }
    let mut items = match place.take() {
        Value::Null => Vec::new(),
        Value::Array(items) => items,
        Value::Object(_) => return None,
        only => vec![only],
    };
    items.retain(|item| !change.removes(item));
    items.extend(change.add.iter().map(|name| Value::from(name.as_str())));
    *place = items.clone().into();
    Some(items)
}

fn change_lines(lines: &mut Vec<String>, keys: &[&str], change: &ListChange, items: &[Value]) {
    let mut inside = 0..lines.len();
    let mut indent = 0;
    for (depth, key) in keys.iter().enumerate() {
        let first = lines[inside.clone()].iter().find(|line| has_content(line));
        indent = first.map_or(indent, |line| indentation(line));
        let head = format!("{}{key}:", " ".repeat(indent));
        let Some(at) = inside.clone().find(|&at| lines[at].starts_with(&head)) else {
            lines.splice(
                inside.end..inside.end,
                block(&keys[depth..], &change.add, indent),
            );
            return;
        };
        inside = below(lines, at);
        let rest = lines[at][head.len()..].to_owned();
        let (value, comment) = split_comment(&rest);
        if depth + 1 < keys.len() {
            if matches!(value, "{}" | "null" | "~") {
                lines[at] = format!("{head}{comment}");
            }
            indent += 2;
        } else if value.is_empty() {
            change_items(lines, inside.clone(), indent + 2, change);
            if items.is_empty() {
                lines[at] = format!("{head} []{comment}");
            }
        } else {
            let written: Vec<String> = items
                .iter()
                .map(|item| item.as_str().map_or_else(|| item.to_string(), scalar))
                .collect();
            lines[at] = format!("{head} [{}]{comment}", written.join(", "));
        }
    }
}

/// Changes a list that has one item a line. `indent` is for one that has none yet.
fn change_items(lines: &mut Vec<String>, inside: Range<usize>, indent: usize, change: &ListChange) {
    let mut list = lines[inside.clone()].to_vec();
    let first = list.iter().find(|line| has_content(line));
    let indent = first.map_or(indent, |line| indentation(line));
    list.retain(|line| !yaml::parse(line).is_ok_and(|parsed| change.removes(&parsed[0])));
    list.extend(block(&[], &change.add, indent));
    lines.splice(inside, list);
}

/// The lines that belong to the key on line `at`, without the comments that follow them.
fn below(lines: &[String], at: usize) -> Range<usize> {
    let indent = indentation(&lines[at]);
    let mut end = at + 1;
    for (position, line) in lines.iter().enumerate().skip(at + 1) {
        if !has_content(line) {
            continue;
        }
        // A list may stand level with its key.
        let is_item = indentation(line) == indent && line.trim_start().starts_with("- ");
        if indentation(line) <= indent && !is_item {
            break;
        }
        end = position + 1;
    }
    at + 1..end
}

/// The value, and the comment with the spaces before it. A `#` within quotes starts none.
fn split_comment(rest: &str) -> (&str, &str) {
    let mut starts = rest.match_indices(" #").map(|(start, _)| start);
    let start = starts.find(|&start| yaml::parse(&rest[..start]).is_ok());
    let value = rest[..start.unwrap_or(rest.len())].trim_end();
    (value.trim_start(), &rest[value.len()..])
}

/// Quoted unless every version of YAML reads it as text.
fn scalar(name: &str) -> String {
    const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let is_plain = name.starts_with(char::is_alphabetic)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_".contains(c))
        && !KEYWORDS.contains(&name.to_lowercase().as_str());
    if is_plain {
        name.to_owned()
    } else {
        Value::from(name).to_string()
    }
}

fn has_content(line: &str) -> bool {
    let line = line.trim();
    !line.is_empty() && !line.starts_with('#') && line != "---"
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

#[cfg(test)]
mod tests {
    use super::{ListChange, edit};

    fn changed(text: &str, add: &[&str], remove: &[&str]) -> Option<String> {
        let change = ListChange {
            add: add.iter().map(|&name| name.to_owned()).collect(),
            remove: remove.iter().map(|&name| name.to_owned()).collect(),
        };
        edit(text, "skills.disabled", &change)
    }

    #[test]
    fn a_name_joins_each_usual_form_of_list() {
        for (before, after) in [
            ("", "skills:\n  disabled:\n    - x\n"),
            ("# Mine.", "# Mine.\nskills:\n  disabled:\n    - x\n"),
            ("a: 1\r\n", "a: 1\r\nskills:\r\n  disabled:\r\n    - x\r\n"),
            ("skills: {} # c\n", "skills: # c\n  disabled:\n    - x\n"),
            (
                "skills:\n    b: 1\n\n# Next.\nc: 2\n",
                "skills:\n    b: 1\n    disabled:\n      - x\n\n# Next.\nc: 2\n",
            ),
            (
                "skills:\n  disabled:\n  - a # c\n  b: 1\n",
                "skills:\n  disabled:\n  - a # c\n  - x\n  b: 1\n",
            ),
            (
                "skills:\n  disabled: [\"a #b\"]  # c\n",
                "skills:\n  disabled: [\"a #b\", x]  # c\n",
            ),
            ("skills:\n  disabled: a\n", "skills:\n  disabled: [a, x]\n"),
        ] {
            assert_eq!(changed(before, &["x"], &[]).as_deref(), Some(after));
        }
    }

    #[test]
    fn names_stay_text_and_an_emptied_list_stays_a_list() {
        assert_eq!(
            changed("skills:\n  disabled: []\n", &["1", "a: b", "no"], &[]).unwrap(),
            "skills:\n  disabled: [\"1\", \"a: b\", \"no\"]\n"
        );
        assert_eq!(
            changed("skills:\n  disabled: # c\n    - 'x'\n", &[], &["x"]).unwrap(),
            "skills:\n  disabled: [] # c\n"
        );
    }

    #[test]
    fn what_cannot_be_proved_is_refused() {
        for text in [
            "skills: {disabled: [a]}\n",
            "skills:\n  disabled: [\n    a]\n",
            "skills: &shared\n  disabled: [a]\nother: *shared\n",
            "skills: 3\n",
            "skills: [\n",
        ] {
            assert_eq!(changed(text, &["x"], &[]), None, "{text}");
        }
    }
}
