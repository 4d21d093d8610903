//! From a skill to the content of its user guide, with no model.
//!
//! Requests are gathered from the skill's own user phrases (`spoken`), its description (`described`) and its
//! body (`documented`), worded as a person would say them (`wording`), sifted (`vetting`), grouped
//! (`operations`), given headings (`naming`) and finished (`polish`).

mod articles;
mod clauses;
mod commands;
mod described;
mod documented;
mod grammar;
mod lexicon;
mod naming;
mod operations;
mod polish;
mod prose;
mod sections;
mod spoken;
mod summary;
#[cfg(test)]
mod tests;
mod tips;
mod title;
mod vetting;
mod wording;

use lexicon::Lexicon;
use polish::Polisher;
use serde::{Deserialize, Serialize};
use wording::{Source, Writer};

use crate::base::{Language, Result};
use crate::settings::Settings;
use crate::skills::Skill;
use crate::text::escape;
use crate::text::language::language_of;

/// Fewer requests than this may not fill a guide, once repeats are gone.
const FEW: usize = 12;

/// Every string is one line of plain text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Guide {
    pub title: String,
    pub summary: String,
    pub emoji: Option<String>,
    pub operations: Vec<Operation>,
    pub tips: Vec<String>,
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
            lexicon: Lexicon::new(settings)?,
        })
    }

    pub fn title(&self, skill: &Skill, language: Language) -> String {
        title::of(&self.lexicon, skill, language)
    }

    /// One sentence, or the title where the skill says nothing about itself.
    pub fn summary(&self, skill: &Skill, language: Language) -> String {
        summary::of(&self.lexicon, &description(skill, language))
            .unwrap_or_else(|| self.title(skill, language))
    }

    pub fn compose(&self, skill: &Skill, language: Language) -> Guide {
        let lexicon = &self.lexicon;
        let description = description(skill, language);
        let sections = sections::of(lexicon, skill);
        let writer = Writer {
            lexicon,
            description: &description,
        };
        let mut requests = spoken::requests(&writer, skill, &sections);
        let described = described::requests(&writer, &description, Source::Described);
        let main_job = described
            .iter()
            .find(|request| request.source != Source::Keyword);
        requests.extend(documented::requests(&writer, skill, &sections, main_job));
        requests.extend(described);
        // A translated description is mostly a short one, and the original names more.
        let original = prose::opening(&skill.description);
        if original != description {
            requests.extend(described::requests(
                &Writer {
                    lexicon,
                    description: original,
                },
                original,
                Source::Described,
            ));
        }
        let occasions = skill.front.text("when_to_use").unwrap_or_default();
        requests.extend(described::requests(&writer, &occasions, Source::Listed));
        let title = self.title(skill, language);
        requests.extend(writer.request(
            &title,
            if prose::has_han(&title) {
                Source::Listed
            } else {
                Source::Vague
            },
        ));
        if requests.len() < FEW {
            requests.extend(documented::gleanings(&writer, &sections));
        }
        let groups = operations::group(lexicon, vetting::vet(&writer, &title, requests), language);
        let names = naming::names(&writer, &groups);
        let mut polisher = Polisher::new(&writer, &title);
        let operations = names
            .into_iter()
            .zip(groups)
            .map(|(name, group)| Operation {
                name: polish::respelt(lexicon, &name),
                examples: group
                    .requests
                    .into_iter()
                    .map(|request| polisher.text(request))
                    .collect(),
            });
        Guide {
            operations: operations.collect(),
            summary: summary::of(lexicon, &description).unwrap_or_else(|| title.clone()),
            title,
            emoji: skill
                .manifest
                .emoji
                .as_deref()
                .map(escape::line)
                .filter(|emoji| prose::is_emoji(emoji)),
            tips: tips::of(lexicon, skill, &description, &sections, language),
        }
    }
}

/// The description in the reader's language, where the skill has one.
fn description(skill: &Skill, language: Language) -> String {
    let translated = || {
        skill
            .front
            .text(language.pick("description_en", "description_zh"))
    };
    let other_language = language_of(&skill.description) != language;
    prose::opening(
        other_language
            .then(translated)
            .flatten()
            .as_ref()
            .unwrap_or(&skill.description),
    )
    .to_owned()
}
