//! Tests that hold the manual to the code. Those of `docs/reference/` also write it, when asked to.

mod commands;
mod links;
mod markdown;
mod rules;
mod settings;

use std::fs;
use std::path::Path;

use similar::TextDiff;

use crate::base::{Host, json};
use crate::settings::Settings;

const REWRITE: &str = "INSTA_UPDATE=always cargo test --lib manual::";
/// A page's introduction stands above this line, and is written by hand.
const MARK: &str = "<!-- The rest of this page is generated. -->\n";

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn read(file: &str) -> String {
    fs::read_to_string(repository().join(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
}

fn assert_current(file: &str, wanted: &str) {
    let found = read(file);
    if found == wanted {
        return;
    }
    if Host::current().var("INSTA_UPDATE") == Some("always") {
        fs::write(repository().join(file), wanted).unwrap();
        return;
    }
    let diff = TextDiff::from_lines(found.as_str(), wanted);
    panic!("{file} is stale. Run: {REWRITE}\n{}", diff.unified_diff());
}

fn assert_page_current(file: &str, blocks: &[String]) {
    let page = read(file);
    let Some((introduction, _)) = page.split_once(MARK) else {
        panic!("{file} lacks the line {MARK}");
    };
    let generated = blocks.join("\n\n");
    assert_current(file, &format!("{introduction}{MARK}\n{generated}\n"));
}

#[test]
fn the_reference_of_commands_is_current() {
    assert_page_current("docs/reference/commands.md", &commands::blocks());
}

#[test]
fn the_reference_of_settings_is_current() {
    assert_page_current("docs/reference/settings.md", &settings::blocks());
}

#[test]
fn the_reference_of_rules_is_current() {
    let checks = repository().join("src/rules/checks");
    assert_page_current("docs/reference/rules.md", &rules::blocks(&checks));
}

#[test]
fn the_schema_is_current() {
    let schema = json::pretty(&schemars::schema_for!(Settings)).unwrap();
    assert_current("rules/rules.schema.json", &schema);
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let pages = links::pages(repository());
    assert!(pages.contains(&repository().join("docs/check.md")));
    let broken: Vec<String> = pages.iter().flat_map(|page| links::broken(page)).collect();
    assert!(broken.is_empty(), "broken links:\n{}", broken.join("\n"));
}
