//! `[openclaw]`, `[[node]]` and `[[agent]]`.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::{Table, Value};

use super::agent_parts::{Capability, Extensions, MoreRoots, OffSwitch, Parsing, Search};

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
    /// A name for the machine.
    pub id: String,
    /// OpenClaw borrows only from macOS nodes, so this is `darwin`.
    #[serde(default)]
    pub platform: NodePlatform,
    /// The programs that it has.
    #[serde(default)]
    pub bins: Vec<String>,
    /// `false` turns the entry off.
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
    /// The agent's name, as `--agent` and `[scan] agents` take it.
    pub id: String,
    /// Its own folder. The agent counts as installed when this exists, or always if there is none.
    pub home: Option<String>,
    /// An environment variable that moves `home`.
    pub home_variable: Option<String>,
    /// Where `home` is below the folder that the variable names, if it is not that folder itself.
    pub home_below_variable: Option<String>,
    /// Whether `scan` covers it where OpenClaw is not installed and `[scan] agents` is empty; true by default.
    pub scan_by_default: Option<bool>,
    /// Which folders `{project}` stands for; `repository` by default.
    #[serde(default)]
    pub projects: Projects,
    /// Its skill folders, the strongest first. `{home}` is the above, and `{project}` each project's folder.
    #[serde(default)]
    pub roots: Vec<String>,
    /// Folders of skills that come with it.
    #[serde(default)]
    pub shipped_roots: Vec<String>,
    /// How many folders below a root a skill may be; any by default.
    pub depth: Option<usize>,
    /// Which of the skills of one name it uses; `first` by default.
    #[serde(default)]
    pub same_name: SameName,
    /// What it takes as a skill's name; `name` by default.
    #[serde(default)]
    pub named_by: NamedBy,
    /// Whether it drops a skill without valid frontmatter and a description; true by default.
    pub needs_frontmatter: Option<bool>,
    pub search: Option<Search>,
    pub frontmatter: Option<Parsing>,
    pub off_switch: Option<OffSwitch>,
    pub more_roots: Option<MoreRoots>,
    pub extensions: Option<Extensions>,
    /// The frontmatter key that lists the systems on which a skill is offered.
    pub platforms_key: Option<String>,
    /// Something that the agent has, such as tools, and that a skill can make a condition of being offered.
    #[serde(default, rename = "capability")]
    pub capabilities: Vec<Capability>,
    /// `false` turns the entry off.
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

/// Makes way for an operator's own description of an agent, which may be older than ours: an entry with roots
/// replaces a built-in one that scans leave out, and inherits nothing from it.
pub(super) fn drop_redescribed(defaults: &mut Table, own: &[OtherAgent]) {
    let is_redescribed = |entry: &Value| {
        let id = entry.get("id").and_then(Value::as_str);
        let mut described = own
            .iter()
            .filter(|agent| !agent.roots.is_empty() || !agent.shipped_roots.is_empty());
        entry.get("scan_by_default") == Some(&Value::Boolean(false))
            && described.any(|agent| Some(agent.id.as_str()) == id)
    };
    if let Some(Value::Array(entries)) = defaults.get_mut("agent") {
        entries.retain(|entry| !is_redescribed(entry));
    }
}

impl OtherAgent {
    pub fn is_scanned_by_default(&self) -> bool {
        self.scan_by_default != Some(false)
    }

    /// The roots after those of the built-in entry. `None` if it differs from that in more than these and its home.
    pub fn added_roots(&self) -> Option<&[String]> {
        let built_in = &BUILT_IN.as_ref()?.agent;
        let built_in = built_in.iter().find(|agent| agent.id == self.id)?;
        let rest = Self {
            home: built_in.home.clone(),
            home_variable: built_in.home_variable.clone(),
            home_below_variable: built_in.home_below_variable.clone(),
            scan_by_default: built_in.scan_by_default,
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
    /// One of them, and not always the same one.
    Any,
    /// That of the strongest root that offers one; but in the first root, one in each category folder.
    #[serde(rename = "per-category")]
    PerCategory,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Projects {
    /// The working directory and its parents up to the top of its repository; without one, it alone.
    #[default]
    Repository,
    WorkingDirectory,
    /// As `repository`; without one, all its parents.
    Upwards,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum NamedBy {
    /// The frontmatter's `name`.
    #[default]
    Name,
    Folder,
}
