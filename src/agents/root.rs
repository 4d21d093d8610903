//! A folder of skills, and what its agent makes of the places in it.

use std::path::PathBuf;

use super::not_loaded::NotLoaded;
use crate::skills::SkillId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RootKind {
    /// Tells one product's kinds apart.
    pub name: &'static str,
    /// What `list` and `why` call it.
    pub label: &'static str,
    /// Its skills came with the agent, and are not the operator's to edit.
    pub is_shipped: bool,
}

impl RootKind {
    /// Named by `--root` or by the settings, and no agent's.
    pub const FOLDER: Self = Self::new("folder");
    pub const OWN: Self = Self::new("agent-root");
    pub const SHIPPED: Self = Self {
        is_shipped: true,
        ..Self::new("agent-bundled")
    };

    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            label: name,
            is_shipped: false,
        }
    }
}

#[derive(Clone, Hash)]
pub struct Root {
    pub dir: PathBuf,
    pub kind: RootKind,
    /// In the order in which the agent loads them.
    pub entries: Vec<Entry>,
}

#[derive(Clone, Hash)]
pub struct Entry {
    pub skill: SkillId,
    /// The path by which the agent knows it.
    pub path: PathBuf,
    /// Why the agent never opens it.
    pub passed_over: Option<Box<NotLoaded>>,
}

impl Entry {
    pub fn pass_over(&mut self, reason: impl Into<NotLoaded>) {
        self.passed_over = Some(Box::new(reason.into()));
    }
}
