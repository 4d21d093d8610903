//! `[openclaw]`, `[[node]]` and `[[agent]]`.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct OpenClaw {
    /// Slash commands that are OpenClaw's own.
    pub reserved_commands: Vec<String>,
}

/// A machine paired with OpenClaw's gateway, on which skills can run while it is connected.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Node {
    pub id: String,
    /// OpenClaw borrows only from macOS nodes, so this is `darwin`.
    #[serde(default)]
    pub platform: NodePlatform,
    /// The programs that it has.
    #[serde(default)]
    pub bins: Vec<String>,
    #[serde(rename = "enabled")]
    _enabled: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum NodePlatform {
    #[default]
    #[serde(alias = "macos")]
    Darwin,
}

impl NodePlatform {
    pub fn label(self) -> &'static str {
        match self {
            Self::Darwin => "darwin",
        }
    }
}

/// An agent other than OpenClaw.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OtherAgent {
    pub id: String,
    /// Its own folder. The agent counts as installed when this exists, or always if there is none.
    pub home: Option<String>,
    /// An environment variable that moves `home`.
    pub home_variable: Option<String>,
    /// Its skill folders, the strongest first. `{home}` is the above, and `{project}` each project's folder.
    #[serde(default)]
    pub roots: Vec<String>,
    /// Folders of skills that come with it.
    #[serde(default)]
    pub shipped_roots: Vec<String>,
    /// How many folders below a root a skill may be; any by default.
    pub depth: Option<usize>,
    /// Which of the skills of one name it uses.
    #[serde(default)]
    pub same_name: SameName,
    #[serde(default)]
    pub named_by: NamedBy,
    /// Whether it drops a skill without valid frontmatter and a description; true by default.
    pub needs_frontmatter: Option<bool>,
    #[serde(rename = "enabled")]
    _enabled: Option<bool>,
}

#[derive(Deserialize)]
struct BuiltIn {
    agent: Vec<OtherAgent>,
}

/// `None` only if the embedded file is broken, which loading the settings reports.
static BUILT_IN: LazyLock<Option<BuiltIn>> =
    LazyLock::new(|| toml::from_str(include_str!("../../rules/agents.toml")).ok());

impl OtherAgent {
    /// The roots after those of the built-in entry. `None` if it differs from that in more than these and its home.
    pub fn added_roots(&self) -> Option<&[String]> {
        let built_in = &BUILT_IN.as_ref()?.agent;
        let built_in = built_in.iter().find(|agent| agent.id == self.id)?;
        let rest = Self {
            home: built_in.home.clone(),
            home_variable: built_in.home_variable.clone(),
            roots: built_in.roots.clone(),
            _enabled: None,
            ..self.clone()
        };
        let added = self.roots.strip_prefix(built_in.roots.as_slice());
        added.filter(|_| rest == *built_in)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SameName {
    /// That of the strongest root.
    #[default]
    First,
    All,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum NamedBy {
    /// The frontmatter's `name`.
    #[default]
    Name,
    Folder,
}
