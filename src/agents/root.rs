//! A folder of skills, and what its agent makes of the places in it.

use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Workspace,
    Project,
    Personal,
    Managed,
    Workshop,
    Bundled,
    Custodian,
    Plugin {
        bundled: bool,
    },
    /// `plugin-skills/`, which OpenClaw fills with links to its plugins' skills.
    PluginLinks,
    Extra,
    /// A root of an agent other than OpenClaw.
    Other {
        shipped: bool,
    },
    /// Named by `--root` or by the settings, and no agent's.
    Folder,
}

impl Source {
    /// OpenClaw's own name for it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Workspace => "openclaw-workspace",
            Self::Project => "agents-skills-project",
            Self::Personal => "agents-skills-personal",
            Self::Managed => "openclaw-managed",
            Self::Workshop => "openclaw-workshop",
            Self::Bundled => "openclaw-bundled",
            Self::Custodian => "openclaw-custodian",
            Self::Plugin { .. } | Self::PluginLinks | Self::Extra => "openclaw-extra",
            Self::Other { shipped: false } => "agent-root",
            Self::Other { shipped: true } => "agent-bundled",
            Self::Folder => "folder",
        }
    }

    /// Whether it came with the agent, and is not the operator's to edit.
    pub fn is_shipped(self) -> bool {
        matches!(self, Self::Bundled | Self::Custodian | Self::Plugin { bundled: true } | Self::Other { shipped: true })
    }
}

#[derive(Hash)]
pub struct Root {
    pub dir: PathBuf,
    pub source: Source,
    /// In the order in which the agent loads them.
    pub entries: Vec<Entry>,
}

#[derive(Hash)]
pub struct Entry {
    /// A position in [`super::inventory::Inventory::found`].
    pub skill: usize,
    /// The path by which the agent knows it.
    pub path: PathBuf,
    pub refusal: Option<Refusal>,
}

/// Why an agent never opens a skill that is in one of its roots.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Refusal {
    FileName,
    HiddenFolder,
    TooDeep {
        most: usize,
    },
    /// A `SKILL.md` in the root makes the root one skill.
    RootIsSkill {
        file: PathBuf,
    },
    FolderLinkEscapes {
        target: PathBuf,
    },
    FileLinkEscapes,
    HardLinked,
    CandidateLimit {
        most: usize,
    },
    PluginOff {
        id: String,
    },
    NotAPluginLink,
}
