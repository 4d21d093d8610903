//! The architecture, as `docs/architecture.md` draws it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

/// Each uses only those before it.
const LAYERS: [&str; 12] = [
    "base", "text", "settings", "skills", "agents", "store", "rules", "guides", "review", "notify",
    "commands", "cli",
];

/// Each source file's text, by its path below `src/`.
fn sources() -> BTreeMap<String, String> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&top)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    let name = |path: &Path| {
        path.strip_prefix(&top)
            .unwrap()
            .to_string_lossy()
            .replace('\\', "/")
    };
    files
        .map(|file| {
            (
                name(file.path()),
                std::fs::read_to_string(file.path()).unwrap(),
            )
        })
        .collect()
}

/// The first segment of each path that starts with `prefix::`, braces included.
fn named_after(prefix: &str, text: &str) -> BTreeSet<String> {
    let pattern = Regex::new(&format!(r"\b{prefix}::(?:(\w+)|\{{([^}}]*))")).unwrap();
    let lists = pattern
        .captures_iter(text)
        .map(|found| found.extract::<1>().1[0]);
    lists
        .flat_map(|list| list.split(','))
        .filter_map(|path| Some(path.trim().split("::").next()?.to_owned()))
        .collect()
}

#[test]
fn each_folder_uses_only_those_above_it() {
    for (file, text) in sources() {
        let Some((folder, _)) = file.split_once('/') else {
            continue;
        };
        let layer = LAYERS
            .iter()
            .position(|layer| *layer == folder)
            .unwrap_or_else(|| panic!("{folder} is no layer"));
        for used in named_after("crate", &text) {
            assert!(
                LAYERS[..=layer].contains(&used.as_str()),
                "src/{file} uses {used}, which is below {folder}"
            );
        }
    }
}

#[test]
fn no_two_files_of_a_folder_import_each_other() {
    let sources = sources();
    for (file, text) in &sources {
        let Some((folder, name)) = file.trim_end_matches(".rs").rsplit_once('/') else {
            continue;
        };
        for used in named_after("super", text)
            .iter()
            .filter(|used| *used != name)
        {
            let other = sources.get(&format!("{folder}/{used}.rs"));
            let is_mutual = other.is_some_and(|other| named_after("super", other).contains(name));
            assert!(
                !is_mutual,
                "src/{file} and its sibling {used} import each other"
            );
        }
    }
}

#[test]
fn only_the_rules_know_a_rule_by_its_id() {
    let ids = crate::support::column(
        &crate::support::Home::new().json("rules list")["rules"],
        "id",
    );
    let comparison = Regex::new(&format!(
        r#"[=!]= "({0})"|"({0})" (=>|\|)|: &str = "({0})""#,
        ids.join("|")
    ))
    .unwrap();
    for (file, text) in sources()
        .iter()
        .filter(|(file, _)| !file.starts_with("rules/"))
    {
        assert_eq!(
            comparison.find(text).map(|found| found.as_str()),
            None,
            "src/{file}"
        );
    }
}
