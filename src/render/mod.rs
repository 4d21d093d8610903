//! Works out what the guides folder should hold. It reads that folder, and writes nothing.

mod adopt;
mod guides;
mod page;
mod readme;
pub mod templates;
mod tips;

use std::collections::{BTreeMap, BTreeSet};

use crate::base::{Language, Result};
use crate::guide::Composer;
use crate::library::Library;
use crate::registry::Registry;
use crate::registry::ledger::Ledger;
use crate::registry::shelf::Shelf;
use crate::rules::Assessment;
use crate::rules::secrets::Secrets;
use crate::settings::classes::Visibility;
use crate::settings::{GuideChoice, Settings};
use templates::Templates;

/// Everything that rendering draws on.
pub struct Scene<'a> {
    pub library: &'a Library,
    pub assessment: &'a Assessment,
    pub registry: &'a Registry,
    /// Names whose skills cannot be read today.
    pub frozen: &'a BTreeSet<String>,
    pub shelf: &'a Shelf,
    pub settings: &'a Settings,
    pub composer: &'a Composer,
    pub templates: &'a Templates,
    pub secrets: &'a Secrets,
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
    pub outcomes: BTreeMap<String, Outcome>,
    /// Guides that are no skill's, as far as we can tell.
    pub unclaimed: Vec<String>,
}

pub fn plan(scene: &Scene, request: &Request) -> Result<Plan> {
    let mut plan = guides::plan(scene, request)?;
    let readme = readme::render(scene, &plan)?;
    if scene.shelf.readme.as_ref() != Some(&readme) {
        plan.files.push((scene.shelf.readme_name.clone(), readme));
    }
    Ok(plan)
}

/// Why a skill gets no guide, if it gets none. The settings outrank the `guide` command, which outranks the rules.
pub fn reason_for_no_guide(
    library: &Library,
    assessment: &Assessment,
    settings: &Settings,
    ledger: &Ledger,
    skill: usize,
) -> Option<Outcome> {
    let setting = settings.for_skill(&library.skills[skill]).and_then(|entry| entry.guide.as_ref());
    let told = || ledger.guides.get(&library.skills[skill].name)?.wanted;
    match setting.map(|choice| *choice != GuideChoice::Wanted(false)).or_else(told) {
        Some(true) => None,
        Some(false) => Some(Outcome::Declined),
        None if library.is_dormant(skill) => Some(Outcome::Dormant),
        None => (assessment.visibility[skill].value == Visibility::Internal).then_some(Outcome::Internal),
    }
}

impl Scene<'_> {
    fn title(&self, skill: usize) -> String {
        let skill = &self.library.skills[skill];
        let chosen = self.settings.for_skill(skill).and_then(|entry| entry.title.clone());
        chosen.unwrap_or_else(|| self.composer.title(skill, self.language))
    }

    fn summary(&self, skill: usize) -> String {
        self.secrets.mask(&self.composer.summary(&self.library.skills[skill], self.language))
    }

    /// Each name that can be read today, with the skill that stands for it.
    fn names(&self) -> impl Iterator<Item = (&String, usize)> {
        self.library
            .names
            .iter()
            .filter(|(name, _)| !self.frozen.contains(*name))
            .map(|(name, copies)| (name, copies[0]))
    }
}
