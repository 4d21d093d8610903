//! `index.html`: every guide, overlap and fault on one page that needs nothing else.

use std::collections::HashMap;

use serde::Serialize;

use super::compose::Operation;
use super::plan::{Materials, Plan};
use super::readme::Contents;
use super::templates::Template;
use crate::base::hash::Fingerprint;
use crate::base::{Error, Result, files, limits};
use crate::rules::finding::Topic;
use crate::rules::verdict::Level;
use crate::settings::rules::Severity;
use crate::skills::with_ids;
use crate::text::escape;

pub const FILE: &str = "index.html";
const CHECKSUM_MARK: &str = "<!-- skill-guardian ";
const MOST_OVERLAPS: usize = 5;

/// The variables of `index.html.hbs`.
#[derive(Serialize)]
struct Variables<'a> {
    total: usize,
    categories: Vec<Group<'a>>,
    /// The cards, as JSON that is safe inside `<script>`.
    data: String,
    style: &'static str,
    script: &'static str,
}

#[derive(Serialize)]
struct Group<'a> {
    id: &'a str,
    title: &'a str,
    emoji: &'a str,
    count: usize,
}

/// The page gets published, so a card holds no path and no finding's own words.
#[derive(Serialize)]
struct Card<'a> {
    name: &'a str,
    title: &'a str,
    summary: &'a str,
    /// `None` for an internal tool.
    category: Option<&'a str>,
    link: &'a str,
    abilities: &'a [String],
    operations: &'a [Operation],
    tips: &'a [String],
    /// A guide that a person wrote, as it is.
    text: String,
    overlaps: Vec<Overlap<'a>>,
    problems: Vec<Problem<'a>>,
}

#[derive(Serialize)]
struct Overlap<'a> {
    name: &'a str,
    high: bool,
    shared: &'a str,
}

#[derive(PartialEq, Serialize)]
struct Problem<'a> {
    error: bool,
    summary: &'a str,
}

pub enum Index {
    Due(Vec<u8>),
    Current,
    /// The file is a person's own.
    Foreign,
    /// It was ours, until a person edited it.
    Edited,
}

pub fn render(materials: &Materials, plan: &Plan, contents: &Contents) -> Result<Index> {
    let old_checksum =
        match files::read_optional(&materials.folder.dir.join(FILE), limits::RECORD_BYTES)? {
            Some(old) if !is_ours(&old) => {
                let was_ours = memchr::memmem::rfind(&old, CHECKSUM_MARK.as_bytes()).is_some();
                return Ok(if was_ours {
                    Index::Edited
                } else {
                    Index::Foreign
                });
            }
            old => {
                old.map(|old| old[old.len().saturating_sub(checksum_line(b"").len())..].to_vec())
            }
        };
    let mut overlaps = overlaps(materials);
    let mut problems = problems(materials);
    let grouped = contents
        .categories
        .iter()
        .flat_map(|group| group.rows.iter().map(|row| (row, Some(group.id.as_str()))));
    let cards = grouped
        .chain(contents.internal.iter().map(|row| (row, None)))
        .map(|(row, category)| {
            let guide = plan.contents.get(&row.name);
            let file = plan
                .ledger
                .guides
                .get(&row.name)
                .and_then(|record| record.file.as_ref())
                .filter(|_| guide.is_none() && category.is_some());
            Card {
                name: &row.name,
                title: &row.title,
                summary: &row.summary,
                category,
                link: &row.link,
                abilities: guide.map_or(&[], |guide| &guide.abilities),
                operations: guide.map_or(&[], |guide| &guide.operations),
                tips: guide.map_or(&[], |guide| &guide.tips),
                text: file
                    .map(|file| own_text(materials, file))
                    .unwrap_or_default(),
                overlaps: overlaps.remove(row.name.as_str()).unwrap_or_default(),
                problems: problems.remove(row.name.as_str()).unwrap_or_default(),
            }
        });
    let groups = contents.categories.iter().map(|group| Group {
        id: &group.id,
        title: &group.title,
        emoji: &group.emoji,
        count: group.rows.len(),
    });
    let data = serde_json::to_string(&cards.collect::<Vec<_>>())
        .map_err(|error| Error::writing(&materials.folder.dir.join(FILE), error))?;
    let variables = Variables {
        total: contents.total,
        categories: groups.collect(),
        data: escape::terminal(&data).replace('<', "\\u003c"),
        style: include_str!("../../guides-templates/index.css"),
        script: include_str!("../../guides-templates/index.js"),
    };
    let mut page = materials
        .templates
        .render(Template::Index, materials.language, &variables)?;
    let checksum_line = checksum_line(page.as_bytes());
    page += &checksum_line;
    Ok(
        if old_checksum.as_deref() == Some(checksum_line.as_bytes()) {
            Index::Current
        } else {
            Index::Due(page.into_bytes())
        },
    )
}

/// A guide that a person wrote, or why it is not shown.
fn own_text(materials: &Materials, file: &str) -> String {
    match materials.folder.read(file) {
        Ok(text) => text.unwrap_or_default(),
        Err(_) => text!(
            "The guide {file} could not be read. Ask your administrator.",
            "无法读取指南 {file}，请联系管理员。"
        )
        .get(materials.language)
        .to_owned(),
    }
}

/// The last line is a hash of the rest, which tells our page from one that a person wrote or edited.
fn checksum_line(page: &[u8]) -> String {
    format!("{CHECKSUM_MARK}{} -->\n", Fingerprint::of([page]).short())
}

fn is_ours(page: &[u8]) -> bool {
    let unix: std::borrow::Cow<[u8]> = if page.ends_with(b"\r\n") {
        crate::base::decode::lossy(page).into_bytes().into()
    } else {
        page.into()
    };
    let (body, last_line) = unix.split_at(unix.len().saturating_sub(checksum_line(b"").len()));
    last_line == checksum_line(body).as_bytes()
}

fn overlaps<'a>(materials: &Materials<'a>) -> HashMap<&'a str, Vec<Overlap<'a>>> {
    let library = materials.library;
    let mut all = HashMap::<&str, Vec<Overlap>>::new();
    for (own, neighbours) in
        with_ids(materials.neighbours).filter(|(own, _)| !library.is_dormant(*own))
    {
        let known = all.entry(library.skills[own].name.as_str()).or_default();
        for neighbour in neighbours
            .iter()
            .filter(|neighbour| !library.is_dormant(neighbour.skill))
        {
            let name = library.skills[neighbour.skill].name.as_str();
            if known.len() < MOST_OVERLAPS && !known.iter().any(|overlap| overlap.name == name) {
                known.push(Overlap {
                    name,
                    high: neighbour.level == Level::High,
                    shared: neighbour.shared.get(materials.language),
                });
            }
        }
    }
    all
}

fn problems<'a>(materials: &Materials<'a>) -> HashMap<&'a str, Vec<Problem<'a>>> {
    let mut all = HashMap::<&str, Vec<Problem>>::new();
    for finding in materials
        .assessment
        .findings
        .iter()
        .filter(|finding| finding.severity > Severity::Note && finding.topic != Topic::Overlap)
    {
        let about = materials
            .rules
            .iter()
            .find(|about| about.id == finding.rule);
        let problem = Problem {
            error: finding.severity == Severity::Error,
            summary: about.map_or(&finding.rule, |about| about.summary.get(materials.language)),
        };
        let known = all
            .entry(&materials.library.skills[finding.skill].name)
            .or_default();
        if !known.contains(&problem) {
            known.push(problem);
        }
    }
    all
}
