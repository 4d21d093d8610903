//! Draws the content of a user guide from a skill.

use serde::{Deserialize, Serialize};

use crate::base::{Language, Result, escape, words};
use crate::read::Skill;
use crate::settings::Settings;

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
    pub examples: Vec<String>,
}

pub struct Composer;

impl Composer {
    pub fn new(_settings: &Settings) -> Result<Self> {
        Ok(Self)
    }

    pub fn title(&self, skill: &Skill, _language: Language) -> String {
        escape::line(&skill.name)
    }

    pub fn summary(&self, skill: &Skill, _language: Language) -> String {
        escape::line(words::sentences(&skill.description).first().unwrap_or(&""))
    }

    pub fn compose(&self, skill: &Skill, language: Language) -> Guide {
        let (title, summary) = (self.title(skill, language), self.summary(skill, language));
        Guide { title, summary, emoji: skill.manifest.emoji.clone(), operations: Vec::new(), tips: Vec::new() }
    }
}
