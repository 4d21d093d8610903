//! Lays one TOML document over another.

use toml::{Table, Value};

/// Lists whose order or completeness is their meaning. Every other list extends.
const REPLACED: [&str; 6] = [
    "scope",
    "command",
    "runner",
    "pipeline",
    "roots",
    "shipped_roots",
];
/// Where a model is reached. A file that names one of these takes over from the files under it.
const ROUTES: [&str; 3] = ["url", "command", "with"];

/// Whether the list at this key takes the place of the one under it.
pub fn is_replaced(key: &[String]) -> bool {
    // What another program reads is not a word list of ours.
    let is_foreign = |part: &String| part == "settings" || part == "extra_body";
    let is_whole = key
        .last()
        .is_some_and(|last| REPLACED.contains(&last.as_str()));
    (is_whole && key != ["scan", "roots"]) || key.iter().any(is_foreign)
}

pub fn merge(base: &mut Table, over: Table) {
    merge_at(&[], base, over);
}

fn merge_at(place: &[String], base: &mut Table, over: Table) {
    make_way(place, base, &over);
    for (name, value) in over {
        let key = [place, std::slice::from_ref(&name)].concat();
        match (base.get_mut(&name), value) {
            (Some(Value::Table(old)), Value::Table(new)) => merge_at(&key, old, new),
            (Some(Value::Array(old)), Value::Array(new)) if !is_replaced(&key) => {
                extend(&key, old, new)
            }
            (_, value) => drop(base.insert(name, value)),
        }
    }
}

/// Takes out what cannot stand beside the new values.
fn make_way(place: &[String], base: &mut Table, over: &Table) {
    let changes = |key: &str| over.get(key).is_some_and(|new| base.get(key) != Some(new));
    let place: Vec<&str> = place.iter().map(String::as_str).collect();
    match place.as_slice() {
        // One server's key must not be sent to another.
        ["model"] if ROUTES.into_iter().any(changes) => {
            base.retain(|key, _| !ROUTES.contains(&key) && key != "key");
        }
        ["notify"] if changes("kind") => base.clear(),
        // A secret is in a variable or in a file, never in both.
        ["model", "key"] | ["notify", "url" | "key"] | ["sync", "access_key" | "secret_key"] => {
            base.clear()
        }
        _ => {}
    }
}

/// Entries merge by `id`. In a word list, `"!word"` takes a word out and `"!*"` takes out all before it.
fn extend(key: &[String], list: &mut Vec<Value>, additions: Vec<Value>) {
    for addition in additions {
        let same_id = addition
            .get("id")
            .and_then(|id| list.iter().position(|entry| entry.get("id") == Some(id)));
        match (same_id.and_then(|at| list[at].as_table_mut()), addition) {
            (Some(old), Value::Table(new)) => merge_at(key, old, new),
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
