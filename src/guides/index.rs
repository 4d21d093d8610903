//! `index.html`: every guide on one searchable page for colleagues, which needs nothing else.

use std::collections::HashMap;

use serde::Serialize;

use super::compose::Operation;
use super::plan::{Materials, Plan};
use super::readme::{Contents, Row};
use super::templates::Template;
use crate::base::hash::Fingerprint;
use crate::base::{Error, Language, Result, files, limits};
use crate::rules::overlap::portable::Portable;
use crate::rules::overlap::search::{Candidate, distinct_copies};
use crate::text::escape;

pub const FILE: &str = "index.html";
const CHECKSUM_MARK: &str = "<!-- skill-guardian ";
const SCRIPT: &str = include_str!("../../guides-templates/index.js");
/// Where the script takes its [`Setup`].
const SETUP_PLACE: &str = r#"JSON.parse("SETUP")"#;

/// The variables of `index.html.hbs`.
#[derive(Serialize)]
struct Variables<'a> {
    total: usize,
    categories: Vec<GroupWithRows<'a>>,
    internal: &'a [Row],
    /// The cards, as JSON that is safe inside `<script>`.
    data: String,
    style: &'static str,
    script: String,
}

/// What the script needs besides the cards. It travels inside the script, so that any template passes it on.
#[derive(Serialize)]
struct Setup<'a> {
    categories: &'a [Group<'a>],
    labels: Labels,
    search: Portable,
}

/// The words on what the script adds to a template.
#[derive(Serialize)]
struct Labels {
    agents: &'static str,
    weak: &'static str,
    nothing: &'static str,
    more: &'static str,
    internal: &'static str,
    unusable: &'static str,
    advice: &'static str,
}

impl Labels {
    fn new(language: Language) -> Self {
        Self {
            agents: language.pick("Ask", "可用的智能体"),
            weak: language.pick("closest, may not fit", "较接近，未必合适"),
            nothing: language.pick(
                "No skill matches. Try other words.",
                "没有匹配的 Skill，请换个说法。",
            ),
            more: language.pick("Show more", "显示更多"),
            internal: language.pick("Internal tools", "内部工具"),
            unusable: language.pick("Not available now", "暂时不能用"),
            advice: language.pick(
                "No agent can use these at the moment. If you need one, ask your administrator.",
                "目前没有智能体能使用这些 Skill。如有需要，请联系管理员。",
            ),
        }
    }
}

#[derive(Serialize)]
struct Group<'a> {
    id: &'a str,
    title: &'a str,
    emoji: &'a str,
    count: usize,
}

/// Rows go to the template alone, so the page shows no frontmatter that the template does not ask for.
#[derive(Serialize)]
struct GroupWithRows<'a> {
    #[serde(flatten)]
    group: &'a Group<'a>,
    rows: &'a [Row],
}

/// The page gets published, so a card holds no path and no finding.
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
    /// Those that can use it, or `None` where there is no telling.
    agents: Option<Vec<&'a str>>,
    /// Both are empty, and there for a template with a script of its own that reads them.
    overlaps: [(); 0],
    problems: [(); 0],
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

    let grouped = contents
        .categories
        .iter()
        .flat_map(|group| group.rows.iter().map(|row| (row, Some(group.id.as_str()))));
    let cards: Vec<Card> = grouped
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
                agents: materials.users(&row.name),
                overlaps: [],
                problems: [],
            }
        })
        .collect();
    let groups = contents.categories.iter().map(|group| Group {
        id: &group.id,
        title: &group.title,
        emoji: &group.emoji,
        count: group.rows.len(),
    });
    let categories: Vec<Group> = groups.collect();
    let script = || -> Result<String> {
        let setup = Setup {
            categories: &categories,
            labels: Labels::new(materials.language),
            search: search(materials, &cards),
        };
        Ok(SCRIPT.replacen(SETUP_PLACE, &script_json(materials, &setup)?, 1))
    };
    let (script, data) = rayon::join(script, || script_json(materials, &cards));
    // A template gets a copy of every row that it is given, and ours reads none.
    let is_replaced = materials.templates.is_replaced(Template::Index);
    let variables = Variables {
        total: contents.total,
        categories: categories
            .iter()
            .zip(&contents.categories)
            .map(|(group, listed)| GroupWithRows {
                group,
                rows: if is_replaced { &listed.rows } else { &[] },
            })
            .collect(),
        internal: if is_replaced { &contents.internal } else { &[] },
        data: data?,
        style: include_str!("../../guides-templates/index.css"),
        script: script?,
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

/// Over the same skills as `find`, so that both give a word the same weight.
fn search(materials: &Materials, cards: &[Card]) -> Portable {
    let library = materials.library;
    let candidates: Vec<Candidate> = distinct_copies(library)
        .into_iter()
        .map(|id| Candidate::new(&library.skills[id], materials.answers))
        .collect();
    let places: HashMap<&str, usize> = cards.iter().map(|card| card.name).zip(0..).collect();
    Portable::new(materials.settings, &candidates, |candidate| {
        places.get(candidate.skill.name.as_str()).copied()
    })
}

/// JSON that is safe inside `<script>`.
fn script_json(materials: &Materials, value: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(value)
        .map_err(|error| Error::writing(&materials.folder.dir.join(FILE), error))?;
    Ok(escape::terminal(&json).replace('<', "\\u003c"))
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
