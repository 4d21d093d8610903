//! The reference of rules: what `rules explain` says, and the comment at the top of a rule's own file.

use std::cmp::Reverse;
use std::fs;
use std::path::Path;

use super::markdown::{prose, sentence, table};
use crate::base::{Host, Language};
use crate::rules::{About, Kind, Pipeline};
use crate::settings::Settings;

const HEADINGS: [&str; 4] = ["Rule", "Severity", "What it finds", "What to do"];

/// `checks` is the folder of the built-in rules' sources.
pub fn blocks(checks: &Path) -> Vec<String> {
    let built_in = rows(&Settings::with(""), checks);
    let mut pack = rows(&Settings::with("extends = ['pack:authors']"), checks);
    pack.retain(|row| !built_in.contains(row));
    vec![
        "## Built-in rules".to_owned(),
        table(HEADINGS, &built_in),
        "## The pack for authors".to_owned(),
        "These rules run when your settings have `extends = [\"pack:authors\"]`.".to_owned(),
        table(HEADINGS, &pack),
    ]
}

fn rows(settings: &Settings, checks: &Path) -> Vec<[String; 4]> {
    let host = Host::current();
    let mut catalogue = Pipeline::new(&host, settings).unwrap().catalogue();
    catalogue.sort_by_key(|(about, _)| Reverse(about.severity));
    let mut rows = Vec::new();
    for (about, is_on) in catalogue {
        let id = &about.id;
        let words = [&about.summary, &about.consequence, &about.help];
        let words = words.map(|text| text.get(Language::En));
        assert!(
            words.iter().all(|text| !text.trim().is_empty()),
            "the rule `{id}` needs a summary, a consequence and help"
        );
        let [summary, consequence, help] = words;
        // A TOML rule's summary is its message, with `…` for the text that matched.
        let mut finds = vec![
            sentence(summary.trim_end_matches(": …")),
            prose(consequence),
        ];
        finds.extend(details(&about, settings, checks));
        let state = if is_on { "" } else { ", off by default" };
        rows.push([
            format!("`{id}`"),
            format!("{}{state}", about.severity.label()),
            finds.join(" "),
            prose(help),
        ]);
    }
    rows
}

fn details(about: &About, settings: &Settings, checks: &Path) -> Option<String> {
    if about.kind == Kind::Toml {
        let entry = settings.rules.iter().find(|entry| entry.id == about.id)?;
        return Some(format!("The limit is {} lines.", entry.max_lines?));
    }
    // Rules that share a file have no comment of their own.
    let file = checks.join(about.id.replace('-', "_") + ".rs");
    let source = file.exists().then(|| fs::read_to_string(&file).unwrap())?;
    let lines = source.lines().map_while(|line| line.strip_prefix("//!"));
    let comment: String = lines.collect();
    (!comment.is_empty()).then(|| prose(&comment))
}
