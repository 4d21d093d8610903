//! From a skill to the content of its user guide, with no model. A guide quotes; it never invents speech.
//!
//! The `title`, what the skill says about itself (`statements`) and what people say to it (`requests`) are all
//! the author's words. Whatever is not plainly one of these is left out.

mod cues;
mod lexicon;
mod prose;
mod requests;
mod sections;
mod statements;
#[cfg(test)]
mod tests;
mod title;

use lexicon::Lexicon;
use serde::{Deserialize, Serialize};

use crate::base::{Language, Result};
use crate::settings::Settings;
use crate::skills::Skill;
use crate::text::escape;

/// Every string is one line of plain text.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Guide {
    pub title: String,
    pub summary: String,
    pub emoji: Option<String>,
    pub operations: Vec<Operation>,
    pub tips: Vec<String>,
    /// What it can do, in its description's words. Only a card has these.
    #[serde(default)]
    pub abilities: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Operation {
    pub name: String,
    /// Things that a person would say, without quotation marks.
    pub examples: Vec<String>,
}

pub struct Composer {
    lexicon: Lexicon,
}

impl Composer {
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(Self {
            lexicon: Lexicon::new(&settings.guides)?,
        })
    }

    pub fn title(&self, skill: &Skill, language: Language) -> String {
        title::of(&self.lexicon, skill, language)
    }

    /// One sentence, if the skill has one that is fit for a guide.
    pub fn summary(&self, skill: &Skill, language: Language) -> Option<String> {
        let title = self.title(skill, language);
        statements::of(&self.lexicon, skill, &title, language).map(|said| said.summary)
    }

    /// A full guide where the author put user phrases under operations, and otherwise a card.
    pub fn compose(&self, skill: &Skill, language: Language) -> Guide {
        let lexicon = &self.lexicon;
        let title = self.title(skill, language);
        let emoji = skill.manifest.emoji.as_deref().map(escape::line);
        let sections = sections::of(lexicon, skill);
        let mut guide = Guide {
            summary: title.clone(),
            emoji: emoji.filter(|emoji| prose::is_emoji(emoji)),
            operations: requests::by_operation(lexicon, &sections),
            tips: lexicon.caveats_of(&skill.text, language),
            abilities: Vec::new(),
            title,
        };
        let is_card = guide.operations.is_empty();
        if let Some(said) = statements::of(lexicon, skill, &guide.title, language) {
            guide.summary = said.summary;
            if is_card {
                guide.abilities = said.abilities;
            }
        }
        if is_card {
            guide
                .operations
                .extend(requests::together(lexicon, skill, &sections, language));
        }
        guide
    }
}
