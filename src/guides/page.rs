//! One guide's text: its content, fitted to the page and put through the template.

use serde::{Deserialize, Serialize};

use super::compose::{Guide, Operation};
use super::plan::Scene;
use super::templates::Template;
use super::tips;
use crate::base::Result;

const MOST_LINES: usize = 30;
const MOST_TIPS: usize = 3;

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
    operations: &'a [Operation],
    tips: &'a [String],
}

pub fn render(scene: &Scene, at: usize) -> Result<Page> {
    let (memo, tips) = (&scene.library.skills[at].memo, tips::complete(scene.library, at, Vec::new(), scene.language));
    let authored = scene.authored.get(&at).map(crate::base::json::pretty);
    let category = &scene.assessment.category[at].value;
    let key = ("page", scene.language.code(), &scene.templates.fingerprint, category, &tips, &authored);
    memo.get(key).map_or_else(|| write(scene, at).inspect(|page| memo.set(key, page)), Ok)
}

fn write(scene: &Scene, at: usize) -> Result<Page> {
    let skill = &scene.library.skills[at];
    let mut guide = scene.authored.get(&at).cloned().unwrap_or_else(|| scene.composer.compose(skill, scene.language));
    if let Some(title) = skill.overrides(scene.settings).and_then(|entry| entry.title.clone()) {
        guide.title = title;
    }
    guide.tips = tips::complete(scene.library, at, guide.tips, scene.language);
    fit(&mut guide);
    // Guides get published, and a skill may have a key in any of its words.
    let examples = guide.operations.iter_mut().flat_map(|operation| &mut operation.examples);
    examples.chain(&mut guide.tips).chain([&mut guide.summary]).for_each(|text| *text = scene.secrets.mask(text));
    let category = &scene.assessment.category[at].value;
    let category_emoji =
        scene.settings.categories.iter().find(|known| known.id == *category).and_then(|known| known.emoji.as_deref());
    let is_emoji = |text: &&str| {
        (1..=8).contains(&text.chars().count()) && !text.contains(|c: char| c.is_ascii() || c.is_whitespace())
    };
    let variables = Variables {
        name: &skill.name,
        title: &guide.title,
        summary: if guide.summary.is_empty() { &guide.title } else { &guide.summary },
        description: &scene.secrets.mask(&skill.description),
        emoji: guide.emoji.as_deref().filter(is_emoji).or(category_emoji).unwrap_or("🧩"),
        category,
        operations: &guide.operations,
        tips: &guide.tips,
    };
    let text = scene.templates.render(Template::Guide, scene.language, &variables)?;
    Ok(Page { guide, text })
}

/// Gives up third examples, then the last operation, until the built-in layout fits.
fn fit(guide: &mut Guide) {
    guide.tips.truncate(MOST_TIPS);
    let lines = |guide: &Guide| {
        6 + guide.tips.len() + guide.operations.iter().map(|operation| 3 + operation.examples.len()).sum::<usize>()
    };
    while lines(guide) > MOST_LINES {
        match guide.operations.iter_mut().rev().find(|operation| operation.examples.len() > 2) {
            Some(operation) => drop(operation.examples.pop()),
            None => drop(guide.operations.pop()),
        }
    }
}
