//! Finds the relative links that lead to no file, or to no heading in it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use walkdir::{DirEntry, WalkDir};

const NOT_OURS: [&str; 4] = [".git", "fixtures", "node_modules", "target"];

/// The pages in `docs/`, and every README.
pub fn pages(repository: &Path) -> Vec<PathBuf> {
    let is_ours = |entry: &DirEntry| !NOT_OURS.iter().any(|name| entry.file_name() == *name);
    let mut pages = Vec::new();
    for entry in WalkDir::new(repository).into_iter().filter_entry(is_ours) {
        let entry = entry.unwrap();
        let name = entry.file_name().to_string_lossy();
        let is_in_docs = entry.path().starts_with(repository.join("docs"));
        if name.ends_with(".md") && (is_in_docs || name.starts_with("README")) {
            pages.push(entry.path().to_owned());
        }
    }
    pages
}

/// Each as `PAGE:LINE: LINK`.
pub fn broken(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let mut broken = Vec::new();
    for (event, span) in Parser::new_ext(&text, Options::ENABLE_TABLES).into_offset_iter() {
        if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            && !dest_url.contains(':')
            && !resolves(page, &dest_url)
        {
            let line = text[..span.start].matches('\n').count() + 1;
            broken.push(format!("{}:{line}: {dest_url}", page.display()));
        }
    }
    broken
}

fn resolves(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = match file {
        "" => page.to_owned(),
        _ => page.with_file_name(file),
    };
    if anchor.is_empty() {
        return target.exists();
    }
    fs::read_to_string(target).is_ok_and(|text| anchors(&text).contains(anchor))
}

/// As GitHub makes them from the headings.
fn anchors(text: &str) -> BTreeSet<String> {
    let mut anchors = BTreeSet::new();
    let mut heading = String::new();
    for event in Parser::new(text) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(words) | Event::Code(words) => heading.push_str(&words),
            Event::End(TagEnd::Heading(_)) => {
                let mut plain = heading.to_lowercase().replace(' ', "-");
                plain.retain(|it| it.is_alphanumeric() || it == '-' || it == '_');
                let mut anchor = plain.clone();
                let mut repeats = 0;
                while !anchors.insert(anchor) {
                    repeats += 1;
                    anchor = format!("{plain}-{repeats}");
                }
            }
            _ => {}
        }
    }
    anchors
}

#[test]
fn a_missing_file_and_a_missing_heading_are_found() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("a.md");
    let lines = [
        "# 1. The `[[rule]]` table",
        "## 安装",
        "## 安装",
        "[a](#1-the-rule-table) [b](a.md#安装-1) [c](https://example.com) `[d](code.md)`",
        "[e](b.md)",
        "[f](a.md#安装-2)",
    ];
    fs::write(&page, lines.join("\n")).unwrap();
    let wanted = ["5: b.md", "6: a.md#安装-2"].map(|end| format!("{}:{end}", page.display()));
    assert_eq!(broken(&page), wanted);
}
