//! What one agent makes of the skills in its roots: from file to prompt.

use std::collections::HashMap;
use std::path::PathBuf;

use super::listing::{Listing, Shown};
use super::not_loaded::NotLoaded;
use super::root::RootKind;
use super::status::Status;
use crate::base::Text;
use crate::skills::SkillId;

pub struct AgentView {
    pub id: String,
    /// The id of its product.
    pub product: String,
    /// In the agent's order. A skill that it lists twice is here twice.
    pub loaded: Vec<Loaded>,
    /// The other skills in its roots.
    pub refused: HashMap<SkillId, NotLoaded>,
    /// `None` where its prompt is not known.
    pub listing: Option<Listing>,
    /// The slash commands that are the agent's own.
    pub reserved_commands: Vec<String>,
    /// The folders in which the operator can put a skill for it.
    pub own_roots: Vec<PathBuf>,
    pub modelled: Modelled,
    /// The agent's own list of skills calls one visible though its prompt has no room for it.
    pub calls_dropped_visible: bool,
    positions: HashMap<SkillId, usize>,
}

/// Which of an agent's later steps are known. `why` gives no tick for the others.
#[derive(Clone, Copy, Default)]
pub struct Modelled {
    /// The settings that turn a skill off.
    pub switches: bool,
    /// It holds a skill to its declared needs and to allowlists. Most agents have no such steps.
    pub needs: bool,
    pub commands: bool,
}

/// A skill as the agent reads it, which is not always as we do.
pub struct Loaded {
    pub skill: SkillId,
    pub name: String,
    pub description: String,
    pub path: PathBuf,
    pub root: RootKind,
    pub status: Status,
    pub shown: Shown,
    /// What it takes of the listing's budget.
    pub cost: usize,
    pub command: Option<Command>,
}

/// A slash command.
pub struct Command {
    /// Without the slash.
    pub name: String,
    /// The tool that it calls directly, without the model.
    pub tool: Option<String>,
    pub clash: Option<Clash>,
}

/// Why a command is not simply its skill's name.
pub struct Clash {
    /// A clause to follow the command.
    pub because: Text,
    /// The name is in a script that commands cannot use, so there is nothing to mend.
    pub is_unavoidable: bool,
}

impl Loaded {
    pub fn new(
        skill: SkillId,
        name: String,
        description: String,
        path: PathBuf,
        root: RootKind,
    ) -> Self {
        Self {
            skill,
            name,
            description,
            path,
            root,
            status: Status::default(),
            shown: Shown::No,
            cost: 0,
            command: None,
        }
    }

    /// The description as the model gets it.
    pub fn shown_description(&self) -> Option<&str> {
        match &self.shown {
            Shown::No | Shown::Dropped | Shown::NameOnly | Shown::Bare => None,
            Shown::Shortened(text) | Shown::Capped(text) => Some(text),
            Shown::Whole => Some(&self.description),
        }
    }
}

impl Command {
    pub fn describe(&self) -> Text {
        let name = &self.name;
        let because = self
            .clash
            .as_ref()
            .map(|clash| clash.because.clone())
            .unwrap_or_default();
        let tool = match &self.tool {
            Some(tool) => text!(
                "; it calls the tool {tool} directly",
                "；直接调用工具 {tool}"
            ),
            None => Text::default(),
        };
        text!("/{name}{because}{tool}", "/{name}{because}{tool}"; because, tool)
    }
}

impl AgentView {
    pub fn new(
        id: &str,
        product: &str,
        loaded: Vec<Loaded>,
        refused: HashMap<SkillId, NotLoaded>,
    ) -> Self {
        let positions = loaded.iter().map(|loaded| loaded.skill).zip(0..).collect();
        Self {
            id: id.to_owned(),
            product: product.to_owned(),
            loaded,
            refused,
            listing: None,
            reserved_commands: Vec::new(),
            own_roots: Vec::new(),
            modelled: Modelled::default(),
            calls_dropped_visible: false,
            positions,
        }
    }

    pub fn get(&self, skill: SkillId) -> Option<&Loaded> {
        self.positions
            .get(&skill)
            .map(|&position| &self.loaded[position])
    }

    /// Whether the skill is in any of its roots.
    pub fn reaches(&self, skill: SkillId) -> bool {
        self.positions.contains_key(&skill) || self.refused.contains_key(&skill)
    }

    pub fn can_use(&self, skill: SkillId) -> bool {
        self.get(skill)
            .is_some_and(|loaded| loaded.status.is_available())
    }

    /// Whether the prompt has no room for it.
    pub fn drops(&self, skill: SkillId) -> bool {
        self.get(skill)
            .is_some_and(|loaded| loaded.shown == Shown::Dropped)
    }

    pub fn command(&self, skill: SkillId) -> Option<&Command> {
        self.get(skill)?.command.as_ref()
    }

    /// What a skill takes of the listing, with a token counted as four characters.
    pub fn prompt_chars(&self, loaded: &Loaded) -> usize {
        let budget = self
            .listing
            .as_ref()
            .and_then(|listing| listing.budget.as_ref());
        match budget.map(|budget| budget.unit) {
            Some(super::listing::Unit::Tokens) => loaded.cost * 4,
            _ => loaded.cost,
        }
    }

    /// The skills in the model's listing.
    pub fn listed(&self) -> impl Iterator<Item = &Loaded> {
        self.loaded.iter().filter(|loaded| loaded.shown.is_listed())
    }

    pub fn dropped(&self) -> impl Iterator<Item = &Loaded> {
        self.loaded
            .iter()
            .filter(|loaded| loaded.shown == Shown::Dropped)
    }

    /// The listed skills that lose some or all of their description.
    pub fn shortened(&self) -> impl Iterator<Item = &Loaded> {
        self.loaded
            .iter()
            .filter(|loaded| loaded.shown.loses_description())
    }
}
