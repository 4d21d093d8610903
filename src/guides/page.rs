//! One guide's text: its content, fitted to the page and put through the template.

use serde::{Deserialize, Serialize};

use super::compose::{Guide, Operation};
use super::plan::Materials;
use super::templates::Template;
use super::{frontmatter, tips};
use crate::base::Result;
use crate::skills::SkillId;

const MOST_LINES: usize = 30;
const MOST_TIPS: usize = 4;

#[derive(Serialize, Deserialize)]
pub struct Page {
    pub guide: Guide,
    pub text: String,
}

/// The variables of `guide.md.hbs`.
#[derive(Serialize)]
struct Variables<'a> {
    name: &'a str,
    title: &'a str,
    summary: &'a str,
    description: &'a str,
    emoji: &'a str,
    category: &'a str,
    abilities: &'a [String],
    operations: &'a [Operation],
    tips: &'a [String],
    frontmatter: frontmatter::Fields,
}

pub fn render(materials: &Materials, id: SkillId) -> Result<Page> {
    let memo = &materials.library.skills[id].memo;
    let tips = tips::complete(materials.library, id, Vec::new(), materials.language);
    let authored = materials
        .authored
        .get(&id)
        .map(crate::base::json::pretty)
        .transpose()?;
    let category = &materials.assessment.category[id].value;
    let key = (
        "page",
        materials.language.code(),
        &materials.templates.fingerprint,
        category,
        &tips,
        &authored,
    );
    memo.get(key).map_or_else(
        || write(materials, id).inspect(|page| memo.set(key, page)),
        Ok,
    )
}

fn write(materials: &Materials, id: SkillId) -> Result<Page> {
    let skill = &materials.library.skills[id];
    let mut guide = match materials.authored.get(&id) {
        Some(authored) if !authored.operations.is_empty() => authored.clone(),
        _ => materials.composer.compose(skill, materials.language),
    };
    if let Some(title) = materials.chosen(id, |entry| &entry.title) {
        guide.title = title;
    }
    if let Some(summary) = materials.chosen(id, |entry| &entry.summary) {
        guide.summary = summary;
    }
    guide.tips = tips::complete(materials.library, id, guide.tips, materials.language);
    fit(&mut guide);
    for operation in &mut guide.operations {
        for request in &mut operation.examples {
            *request = with_inner_quotes(request);
        }
    }
    // The skill comes masked, but taking Markdown away can join a key again, and a model wrote some of this.
    let examples = guide
        .operations
        .iter_mut()
        .flat_map(|operation| &mut operation.examples);
    examples
        .chain(&mut guide.abilities)
        .chain(&mut guide.tips)
        .chain([&mut guide.summary])
        .for_each(|text| *text = materials.secrets.mask(text));
    let category = &materials.assessment.category[id].value;
    let category_emoji = materials
        .settings
        .categories
        .iter()
        .find(|known| known.id == *category)
        .and_then(|known| known.emoji.as_deref());
    let is_emoji = |text: &&str| {
        (1..=8).contains(&text.chars().count())
            && !text.contains(|c: char| c.is_ascii() || c.is_whitespace())
    };
    let variables = Variables {
        name: &skill.name,
        title: &guide.title,
        summary: if guide.summary.is_empty() {
            &guide.title
        } else {
            &guide.summary
        },
        description: &skill.description,
        emoji: guide
            .emoji
            .as_deref()
            .filter(is_emoji)
            .or(category_emoji)
            .unwrap_or("🧩"),
        category,
        abilities: &guide.abilities,
        operations: &guide.operations,
        tips: &guide.tips,
        frontmatter: frontmatter::of(materials, || Some(id)),
    };
    let text = materials
        .templates
        .render(Template::Guide, materials.language, &variables)?;
    Ok(Page { guide, text })
}

/// A request is shown in double quotation marks, so those inside it become single. A lone `"` is an inch mark.
fn with_inner_quotes(request: &str) -> String {
    let mut request = request.replace('“', "‘").replace('”', "’");
    while request.matches('"').count() >= 2 {
        request = request.replacen('"', "‘", 1).replacen('"', "’", 1);
    }
    request
}

/// Gives up third examples, then the last operation, until the built-in layout fits.
fn fit(guide: &mut Guide) {
    guide.tips.truncate(MOST_TIPS);
    let lines = |guide: &Guide| {
        6 + guide.tips.len()
            + guide
                .operations
                .iter()
                .map(|operation| 3 + operation.examples.len())
                .sum::<usize>()
    };
    while lines(guide) > MOST_LINES {
        match guide
            .operations
            .iter_mut()
            .rev()
            .find(|operation| operation.examples.len() > 2)
        {
            Some(operation) => drop(operation.examples.pop()),
            None => drop(guide.operations.pop()),
        }
    }
}
