use std::collections::HashSet;
use std::path::Path;

use percent_encoding::percent_decode_str;

use super::prelude::*;
use crate::rules::finding::bounded;

pub const RULE: Builtin = Builtin {
    id: "missing-file",
    severity: Severity::Warning,
    gives: FINDINGS,
    summary: [
        "A link, or a `{baseDir}/` path, leads to a file that is not there.",
        "链接或 `{baseDir}/` 路径指向的文件不存在。",
    ],
    consequence: [
        "The agent fails when it follows the instruction.",
        "智能体照做时会失败。",
    ],
    help: [
        "Add the file, or correct the path.",
        "补上该文件，或修正路径。",
    ],
    run,
};

const BASE_DIR: &str = "{baseDir}/";
const MOST_TARGETS: usize = 500;

fn run(input: &Input) -> Result<Output> {
    Ok(input.each_skill(|id, skill| {
        let targets: Vec<(usize, String)> = skill.memo.get_or(RULE.id, || targets(skill));
        let missing = targets
            .into_iter()
            .filter(|(_, target)| !skill.has_file(Path::new(target)));
        let finding = |(line, target): (usize, String)| {
            let target = excerpt(&target);
            let message = text!(
                "it refers to `{target}`, which does not exist",
                "引用的 `{target}` 不存在"
            );
            Finding::new(id, line, RULE.severity, message)
        };
        bounded(missing.map(finding))
    }))
}

/// Each file that the skill refers to, with the line that first does.
fn targets(skill: &Skill) -> Vec<(usize, String)> {
    // Parsing is slow, and most skills link only to addresses.
    let body = skill.body();
    let may_be_local = |at: usize| {
        let target = body[at + 1..]
            .strip_prefix(['(', ':'])
            .map(|target| target.trim_start());
        target.is_some_and(|target| {
            !["http://", "https://", "#"]
                .iter()
                .any(|start| target.starts_with(start))
        })
    };
    let links = memchr::memchr_iter(b']', body.as_bytes())
        .any(may_be_local)
        .then(|| skill.outline().links);
    let links = links
        .into_iter()
        .flatten()
        .filter_map(|link| Some((link.offset, local_target(&link.target)?)));
    let has_paths = skill.text.contains(BASE_DIR);
    let paths = has_paths
        .then(|| skill.text.match_indices(BASE_DIR))
        .into_iter()
        .flatten();
    let paths = paths
        .filter_map(|(offset, _)| Some((offset, script(&skill.text[offset + BASE_DIR.len()..])?)));
    let mut seen = HashSet::new();
    let distinct = links
        .chain(paths)
        .filter(|(_, target)| seen.insert(target.clone()))
        .take(MOST_TARGETS);
    distinct
        .map(|(offset, target)| (skill.line_at(offset), target))
        .collect()
}

/// A link's file, unless it is an address, an anchor or a stand-in such as `url` or `{path}`.
fn local_target(target: &str) -> Option<String> {
    let path = percent_decode_str(
        target
            .trim_start_matches(BASE_DIR)
            .split(['#', '?'])
            .next()?,
    )
    .decode_utf8()
    .ok()?;
    let extension = Path::new(&*path).extension()?.to_str()?;
    let elsewhere = path.starts_with(['/', '~'])
        || path.starts_with("www.")
        || path.starts_with("path/to")
        || path.contains([':', '@']);
    let stand_in = path.contains(['{', '<', '$', '*', '[', '…']) || path.contains("...");
    let named_file = extension.starts_with(char::is_alphabetic)
        && !matches!(extension, "com" | "org" | "net" | "io" | "cn");
    (named_file && !elsewhere && !stand_in).then(|| path.trim_start_matches("./").to_owned())
}

/// Only programs and documents count, since a skill may well create its own data files.
fn script(after: &str) -> Option<String> {
    let end = after
        .find(|c: char| !(c.is_alphanumeric() || "/._-".contains(c)))
        .unwrap_or(after.len());
    let path = after[..end].trim_end_matches('.');
    matches!(
        Path::new(path).extension()?.to_str()?,
        "sh" | "py" | "js" | "mjs" | "cjs" | "ts" | "rb" | "ps1"
    )
    .then(|| path.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_links_to_local_files_count() {
        assert_eq!(local_target("./refs/a%20b.md#part").unwrap(), "refs/a b.md");
        for target in [
            "https://a.example/b.md",
            "#part",
            "url",
            "{out}.png",
            "mailto:a@b.example",
            "/etc/x.conf",
            "example.com",
            "v1.2",
        ] {
            assert_eq!(local_target(target), None, "{target}");
        }
    }
}
