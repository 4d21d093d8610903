//! The README's block, and its place among what people wrote around it.

use rayon::prelude::*;
use serde::Serialize;

use super::frontmatter;
use super::ledger::{GuideRecord, number_of};
use super::plan::{Materials, Outcome, Plan};
use super::templates::Template;
use crate::base::decode::{self, Encoding};
use crate::base::{Result, Text};
use crate::skills::SkillId;
use crate::text::{escape, words};

const BEGIN: &str =
    "<!-- skill-guardian:begin (rewritten by each scan; write outside this block) -->";
pub const BEGIN_PREFIX: &[u8] = b"<!-- skill-guardian:begin";
pub const END: &str = "<!-- skill-guardian:end -->";

/// The variables of `readme.md.hbs`.
#[derive(Serialize)]
struct Variables<'a> {
    total: usize,
    categories: &'a [Group],
    usable: &'a [Group],
    unusable: &'a [Row],
    internal: &'a [Row],
    removed: &'a [Row],
}

pub struct Contents {
    /// How many rows the categories have together.
    pub total: usize,
    /// Every guide. A template that knows neither of the next two still lists them all.
    pub categories: Vec<Group>,
    /// The categories again, without the skills that no agent can use.
    usable: Vec<Group>,
    unusable: Vec<Row>,
    pub internal: Vec<Row>,
    removed: Vec<Row>,
}

#[derive(Serialize)]
pub struct Group {
    pub id: String,
    pub title: String,
    pub emoji: String,
    pub rows: Vec<Row>,
}

#[derive(Serialize)]
pub struct Row {
    number: usize,
    pub name: String,
    pub title: String,
    pub summary: String,
    /// Percent-encoded; empty where there is no guide.
    pub link: String,
    frontmatter: frontmatter::Fields,
}

impl Row {
    fn new(materials: &Materials, name: &str, record: &GuideRecord) -> Self {
        let skill = || Some(materials.library.names.get(name)?[0]);
        Self {
            frontmatter: frontmatter::of(materials, skill),
            number: 0,
            name: name.to_owned(),
            title: if record.title.is_empty() {
                name.to_owned()
            } else {
                record.title.clone()
            },
            summary: record.summary.clone(),
            link: record
                .file
                .as_deref()
                .map(escape::link_target)
                .unwrap_or_default(),
        }
    }
}

pub fn render(materials: &Materials, contents: &Contents) -> Result<Vec<u8>> {
    let templates = materials.templates;
    let variables = Variables {
        total: contents.total,
        // A template gets a copy of every row that it is given, and ours does not read these.
        categories: if templates.is_replaced(Template::Readme) {
            &contents.categories
        } else {
            &[]
        },
        usable: &contents.usable,
        unusable: &contents.unusable,
        internal: &contents.internal,
        removed: &contents.removed,
    };
    let block = templates.render(Template::Readme, materials.language, &variables)?;
    let heading = materials
        .language
        .pick("# Skill guides\n", "# Skill 使用指南\n");
    Ok(splice(
        materials
            .folder
            .readme
            .as_deref()
            .unwrap_or(heading.as_bytes()),
        &block,
    ))
}

/// Where one of our markers was deleted, the old block stays as a person's text, and a new one follows it.
pub fn lost_marker_note(materials: &Materials) -> Option<Text> {
    let readme = materials.folder.readme.as_deref()?;
    let name = &materials.folder.readme_name;
    let has = |marker: &[u8]| memchr::memmem::find(readme, marker).is_some();
    (has(BEGIN_PREFIX) != has(END.as_bytes())).then(|| {
        text!(
            "{name} lost one of its two skill-guardian markers, so a new list was added at its end. Delete the old list.",
            "{name} 中的两个 skill-guardian 标记少了一个，因此在末尾另加了一份列表。请删去旧列表。"
        )
    })
}

pub fn contents(materials: &Materials, plan: &Plan) -> Contents {
    let unwritten = |skill: SkillId| GuideRecord {
        title: materials.title(skill),
        summary: materials.summary(skill),
        category: materials.assessment.category[skill].value.clone(),
        ..GuideRecord::default()
    };
    let mut listed = Vec::new();
    let mut internal = Vec::new();
    let mut removed = Vec::new();
    for (name, skill) in materials.names() {
        match (plan.outcomes.get(name), plan.ledger.guides.get(name)) {
            (Some(Outcome::Internal), _) => internal.push((name, skill)),
            (Some(Outcome::Declined | Outcome::Dormant), _) => {}
            (Some(Outcome::AwaitingLink), _) => listed.push((name, unwritten(skill))),
            (_, Some(record)) if record.file.is_some() => listed.push((name, record.clone())),
            _ => {}
        }
    }
    let mut internal: Vec<Row> = internal
        .into_par_iter()
        .map(|(name, skill)| Row::new(materials, name, &unwritten(skill)))
        .collect();
    let is_internal = |name: &String| {
        materials
            .registry
            .skills
            .get(name)
            .filter(|entry| entry.internal)
    };
    for (name, entry) in materials
        .frozen
        .iter()
        .filter_map(|name| Some((name, is_internal(name)?)))
    {
        let summary = words::sentences(&entry.description)
            .first()
            .map(|first| words::clip(first, 120));
        internal.push(Row::new(
            materials,
            name,
            &GuideRecord {
                summary: summary.unwrap_or_default(),
                ..GuideRecord::default()
            },
        ));
    }
    for (name, record) in &plan.ledger.guides {
        let is_present = record
            .file
            .as_ref()
            .is_some_and(|file| materials.folder.files.contains(file));
        match (is_present, materials.frozen.contains(name)) {
            (true, true) if is_internal(name).is_none() => listed.push((name, record.clone())),
            (true, false) if !materials.library.names.contains_key(name) => {
                removed.push(Row::new(materials, name, record))
            }
            _ => {}
        }
    }
    internal.sort_by(|a, b| a.name.cmp(&b.name));
    listed.sort_by_cached_key(|(name, record)| {
        (
            record
                .file
                .as_deref()
                .and_then(number_of)
                .unwrap_or(u64::MAX),
            *name,
        )
    });
    let (unusable, usable): (Vec<_>, Vec<_>) = listed
        .par_iter()
        .partition(|(name, _)| materials.users(name).is_some_and(|users| users.is_empty()));
    let (categories, usable) =
        rayon::join(|| groups(materials, &listed), || groups(materials, usable));
    Contents {
        total: listed.len(),
        categories,
        usable,
        unusable: unusable
            .iter()
            .map(|(name, record)| Row::new(materials, name, record))
            .collect(),
        internal,
        removed,
    }
}

fn groups<'a>(
    materials: &Materials,
    listed: impl IntoIterator<Item = &'a (&'a String, GuideRecord)>,
) -> Vec<Group> {
    let group = |category: &crate::settings::classes::Category| Group {
        id: category.id.clone(),
        title: category.title.as_ref().map_or_else(
            || category.id.clone(),
            |title| title.text().get(materials.language).to_owned(),
        ),
        emoji: category.emoji.clone().unwrap_or_default(),
        rows: Vec::new(),
    };
    let mut groups: Vec<Group> = materials.settings.categories.iter().map(group).collect();
    for (name, record) in listed {
        let at = groups
            .iter()
            .position(|group| group.id == record.category)
            .unwrap_or(groups.len() - 1);
        groups[at].rows.push(Row::new(materials, name, record));
    }
    groups.retain(|group| !group.rows.is_empty());
    groups
        .iter_mut()
        .flat_map(|group| &mut group.rows)
        .zip(1..)
        .for_each(|(row, number)| row.number = number);
    groups
}

/// Replaces our block or appends it, and keeps every other byte. One in another encoding is converted to UTF-8.
fn splice(readme: &[u8], block: &str) -> Vec<u8> {
    let (text, encoding) = decode::decode(readme);
    let readme = if matches!(encoding, Encoding::Utf16 | Encoding::Legacy(_)) {
        text.as_bytes()
    } else {
        readme
    };
    let last = memchr::memmem::rfind;
    let newline = if last(readme, b"\r\n").is_some() {
        "\r\n"
    } else {
        "\n"
    };
    let block = format!("{BEGIN}\n\n{}\n\n{END}", block.trim()).replace('\n', newline);
    // The innermost pair, so that a marker that lost its partner never swallows a person's text.
    let end = last(readme, END.as_bytes());
    let begin = end.and_then(|end| last(&readme[..end], BEGIN_PREFIX));
    let end = begin.and_then(|begin| memchr::memmem::find(&readme[begin..], END.as_bytes()));
    match begin.zip(end) {
        Some((begin, length)) => [
            &readme[..begin],
            block.as_bytes(),
            &readme[begin + length + END.len()..],
        ]
        .concat(),
        None => {
            let gap = newline.repeat(if readme.ends_with(b"\n") { 1 } else { 2 });
            [readme, gap.as_bytes(), block.as_bytes(), newline.as_bytes()].concat()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_people_wrote_survives_even_a_deleted_marker() {
        let first =
            String::from_utf8(splice(b"\xEF\xBB\xBFtop\r\n", "old")).unwrap() + "bottom\r\n";
        let second = String::from_utf8(splice(first.as_bytes(), "new")).unwrap();
        assert_eq!(second, first.replace("old", "new"));

        let broken = first.replace(END, "");
        let twice = String::from_utf8(splice(&splice(broken.as_bytes(), "a"), "b")).unwrap();
        assert!(
            twice.starts_with(&broken)
                && twice.contains("\r\nb\r\n")
                && !twice.contains("\r\na\r\n")
        );
    }
}
