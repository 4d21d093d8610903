//! What the guides are made from, and the plan that comes of it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::compose::{Composer, Guide};
use super::folder::GuidesFolder;
use super::ledger::Ledger;
use super::templates::Templates;
use crate::agents::Library;
use crate::base::{Language, Result, Text};
use crate::rules::Assessment;
use crate::settings::classes::Visibility;
use crate::settings::{GuideChoice, PerLanguage, Settings, SkillEntry};
use crate::skills::SkillId;
use crate::store::answers::Answers;
use crate::store::registry::Registry;
use crate::text::escape;
use crate::text::secrets::Secrets;

/// Everything that rendering draws on.
pub struct Materials<'a> {
    pub library: &'a Library,
    pub assessment: &'a Assessment,

    pub registry: &'a Registry,
    /// Names whose skills cannot be read today.
    pub frozen: &'a BTreeSet<String>,
    pub folder: &'a GuidesFolder,
    pub settings: &'a Settings,
    pub composer: &'a Composer,
    pub templates: &'a Templates,
    pub secrets: &'a Secrets,
    pub answers: &'a Answers,
    /// What a model wrote. For an internal skill, that is only a title and a summary.
    pub authored: &'a HashMap<SkillId, Guide>,
    pub language: Language,
}

pub enum Request {
    /// Bring every guide up to date.
    All,
    /// Write these guides, even an internal skill's; with `force`, even over a person's text.
    Write {
        names: BTreeSet<String>,
        force: bool,
    },
    Decline {
        names: BTreeSet<String>,
    },
}

impl Request {
    pub fn covers(&self, name: &str) -> bool {
        match self {
            Self::All => true,
            Self::Write { names, .. } | Self::Decline { names } => names.contains(name),
        }
    }
}

/// What happens to one name's guide.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Created,
    Updated,
    Current,
    /// A person wrote or edited it, so it stays as it is.
    Kept,
    /// A person's text was set aside.
    Replaced,
    Internal,
    Declined,
    /// One of the unclaimed guides may be its own.
    AwaitingLink,
    Dormant,
}

pub struct Plan {
    pub ledger: Ledger,
    /// File names and contents; a backup comes before the guide that replaces its original.
    pub files: Vec<(String, Vec<u8>)>,
    /// Guides to delete: our own text, for skills that turned out to be internal.
    pub withdrawn: Vec<String>,
    pub outcomes: BTreeMap<String, Outcome>,
    /// What each guide says, where its text is ours.
    pub contents: BTreeMap<String, Guide>,
    /// Guides that are no skill's, as far as we can tell.
    pub unclaimed: Vec<String>,
    /// By skill: a guide that the settings name and that is not there, and the one that has its number.
    pub broken_links: BTreeMap<String, [String; 2]>,
    /// What is amiss with the README or the page.
    pub notes: Vec<Text>,
}

impl Plan {
    pub fn save(&self, folder: &GuidesFolder) -> Result<()> {
        folder.save(&self.ledger, &self.files)?;
        self.withdrawn
            .iter()
            .try_for_each(|file| folder.remove(file))
    }

    /// Tells the authors of these skills what to add, if their guides have no request to show.
    pub fn thin_note<'a>(&self, names: impl Iterator<Item = &'a String>) -> Option<Text> {
        let is_thin = |guide: &Guide| guide.operations.is_empty();
        let thin: Vec<&String> = names
            .filter(|name| self.contents.get(*name).is_some_and(is_thin))
            .collect();
        let names = Text::list(&thin, 5);
        thin.first().map(|_| {
            text!(
                "No sample requests to quote: {names}. The author can add a heading to SKILL.md for each thing it does, with two or three requests in quotation marks.",
                "没有可引用的用户说法：{names}。作者可在 SKILL.md 中为每项功能加一个标题，并列出两三句带引号的用户说法。";
                names
            )
        })
    }
}

/// Why a skill gets no guide, if it gets none. The settings outrank the `guide` command, which outranks the rules.
pub fn reason_for_no_guide(
    library: &Library,
    assessment: &Assessment,
    settings: &Settings,
    ledger: &Ledger,
    skill: SkillId,
) -> Option<Outcome> {
    let setting = library.skills[skill]
        .overrides(settings)
        .and_then(|entry| entry.guide.as_ref());
    let told = || ledger.guides.get(&library.skills[skill].name)?.wanted;
    match setting
        .map(|choice| *choice != GuideChoice::Wanted(false))
        .or_else(told)
    {
        Some(true) => None,
        Some(false) => Some(Outcome::Declined),
        None if library.is_dormant(skill) => Some(Outcome::Dormant),
        None => (assessment.visibility[skill].value == Visibility::Internal)
            .then_some(Outcome::Internal),
    }
}

impl Materials<'_> {
    /// The operator's title, or else a model's, or else our own.
    pub(super) fn title(&self, id: SkillId) -> String {
        let skill = &self.library.skills[id];
        self.chosen(id, |entry| &entry.title)
            .or_else(|| Some(self.authored.get(&id)?.title.clone()))
            .unwrap_or_else(|| {
                skill.memo.get_or(("title", self.language.code()), || {
                    self.composer.title(skill, self.language)
                })
            })
    }

    pub(super) fn summary(&self, id: SkillId) -> String {
        let skill = &self.library.skills[id];
        let composed = || {
            self.secrets.mask(
                &self
                    .composer
                    .summary(skill, self.language)
                    .unwrap_or_else(|| self.composer.title(skill, self.language)),
            )
        };
        self.chosen(id, |entry| &entry.summary)
            .or_else(|| Some(self.authored.get(&id)?.summary.clone()))
            .unwrap_or_else(|| {
                skill
                    .memo
                    .get_or(("summary", self.language.code()), composed)
            })
    }

    /// What the skill's `[[skill]]` entry says in this language.
    pub(super) fn chosen(
        &self,
        id: SkillId,
        part: fn(&SkillEntry) -> &Option<PerLanguage>,
    ) -> Option<String> {
        let entry = self.library.skills[id].overrides(self.settings)?;
        part(entry).as_ref()?.get(self.language).map(escape::line)
    }

    /// The agents that can use a skill of this name. `None` where there is no telling.
    pub(super) fn users(&self, name: &str) -> Option<Vec<&str>> {
        let agents = &self.library.agents;
        let copies = self.library.names.get(name)?;
        if agents.is_empty() || self.frozen.contains(name) {
            return None;
        }
        let users = agents
            .iter()
            .filter(|agent| copies.iter().any(|&copy| agent.can_use(copy)));
        Some(users.map(|agent| agent.id.as_str()).collect())
    }

    /// Each name that can be read today, with the skill that stands for it.
    pub(super) fn names(&self) -> impl Iterator<Item = (&String, SkillId)> {
        self.library
            .names
            .iter()
            .filter(|(name, _)| !self.frozen.contains(*name))
            .map(|(name, copies)| (name, copies[0]))
    }
}
