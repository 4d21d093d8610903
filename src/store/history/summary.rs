//! What differs between two versions, in a few words.

use std::path::Path;

use crate::base::Text;
use crate::skills::bundle::Bundle;
use crate::skills::walk::is_skill_file;
use crate::text::words;

/// What differs between two versions: the description, the requirements, the instructions, which files.
pub fn summary(old: &Bundle, new: &Bundle) -> Vec<Text> {
    let (own, supporting): (Vec<&String>, Vec<&String>) = old
        .changed_paths(new)
        .into_iter()
        .partition(|path| is_skill_file(path));
    let mut parts = Vec::new();
    if let Some((old, new)) = own
        .first()
        .and_then(|_| old.skill(Path::new("")).zip(new.skill(Path::new(""))))
    {
        parts.extend(
            (old.description != new.description)
                .then(|| text!("description changed", "描述有改动")),
        );
        parts.extend(
            (old.manifest.needs != new.manifest.needs)
                .then(|| text!("requirements changed", "依赖有改动")),
        );
        parts.extend(
            (old.body().trim() != new.body().trim())
                .then(|| text!("instructions changed", "说明有改动")),
        );
        if parts.is_empty() {
            parts.push(text!("SKILL.md changed", "SKILL.md 有改动"));
        }
    }
    let (kept, rest): (Vec<&String>, Vec<&String>) = supporting
        .into_iter()
        .partition(|path| old.files.contains_key(*path) && new.files.contains_key(*path));
    let (added, removed): (Vec<&String>, Vec<&String>) = rest
        .into_iter()
        .partition(|path| new.files.contains_key(*path));
    let list = |paths: Vec<&String>| {
        paths.first().map(|_| {
            Text::list(
                &paths
                    .iter()
                    .map(|path| words::clip(path, 48))
                    .collect::<Vec<_>>(),
                2,
            )
        })
    };
    parts.extend(list(kept).map(|paths| text!("{paths} changed", "{paths} 有改动"; paths)));
    parts.extend(list(added).map(|paths| text!("{paths} added", "新增 {paths}"; paths)));
    parts.extend(list(removed).map(|paths| text!("{paths} removed", "删除 {paths}"; paths)));
    parts
}
