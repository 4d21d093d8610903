//! `[scan]`: where to look, what to leave out, and where to write.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Scan {
    /// The agents that `scan` covers: `openclaw`, or ids of `[[agent]]`. By default OpenClaw if it is installed, else all.
    pub agents: Vec<String>,
    /// Project folders whose own skills `scan` covers, for agents that have such skills.
    pub projects: Vec<String>,
    /// More folders to search, beside the agents' own.
    pub roots: Vec<String>,
    /// Globs for files and folders that are neither skills nor part of one. A glob without `/` matches a name anywhere.
    pub ignore: Vec<String>,
    /// Globs for what changes by itself inside a skill's folder, and does not count as part of the skill.
    pub volatile: Vec<String>,
    /// The only dot-folders that are searched for skills.
    pub hidden_folders: Vec<String>,
    /// Where guides are written, instead of the usual place.
    pub out: Option<String>,
    /// Report a removed skill even when nothing else happened.
    pub report_removals: bool,
}
