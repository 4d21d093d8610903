//! Lays one TOML document over another.

use toml::{Table, Value};

/// Lists whose order or completeness is their meaning. Every other list extends.
const REPLACED: [&str; 5] = ["scope", "command", "pipeline", "roots", "shipped_roots"];

pub fn merge(base: &mut Table, over: Table) {
    for (key, value) in over {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(old)), Value::Table(new)) => merge(old, new),
            (Some(Value::Array(old)), Value::Array(new)) if !REPLACED.contains(&key.as_str()) => {
                extend(old, new)
            }
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

/// Entries merge by `id`. In a word list, `"!word"` takes a word out and `"!*"` takes out all before it.
fn extend(list: &mut Vec<Value>, additions: Vec<Value>) {
    for addition in additions {
        let same_id = addition
            .get("id")
            .and_then(|id| list.iter().position(|entry| entry.get("id") == Some(id)));
        match (same_id.and_then(|at| list[at].as_table_mut()), addition) {
            (Some(old), Value::Table(new)) => merge(old, new),
            (_, Value::String(word)) if word == "!*" => list.clear(),
            (_, Value::String(word)) if word.len() > 1 && word.starts_with('!') => {
                list.retain(|old| {
                    old.as_str()
                        .is_none_or(|old| old.to_lowercase() != word[1..].to_lowercase())
                });
            }
            (_, addition) => list.push(addition),
        }
    }
}

/// Drops the entries of these lists that say `enabled = false`.
pub fn drop_disabled(document: &mut Table, keep: &[&str]) {
    for (_, list) in document
        .iter_mut()
        .filter(|(key, _)| !keep.contains(&key.as_str()))
    {
        if let Value::Array(entries) = list {
            entries.retain(|entry| entry.get("enabled") != Some(&Value::Boolean(false)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_merge_by_id_and_word_lists_extend() {
        let mut base: Table = "[[c]]\nid='a'\nn=1\nwords=['x','Y']\nscope=['name']\n[[c]]\nid='b'"
            .parse()
            .unwrap();
        let over = "[[c]]\nid='a'\nwords=['!y','z']\nscope=['code']\n[[c]]\nid='b'\nenabled=false\n[[c]]\nid='c'";
        merge(&mut base, over.parse().unwrap());
        drop_disabled(&mut base, &[]);
        assert_eq!(
            base,
            "[[c]]\nid='a'\nn=1\nwords=['x','z']\nscope=['code']\n[[c]]\nid='c'"
                .parse()
                .unwrap()
        );
    }
}
