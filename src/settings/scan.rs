//! `[scan]` and `[history]`: where to look, what to leave out, where to write and what to keep.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Scan {
    /// The agents that `scan` covers: `openclaw`, or ids of `[[agent]]`. By default OpenClaw if it is installed, else those with `scan_by_default`.
    pub agents: Vec<String>,
    /// Project folders whose own skills `scan` covers, for agents that have such skills.
    pub projects: Vec<String>,
    /// More folders to search, beside the agents' own.
    pub roots: Vec<String>,
    /// Globs for files and folders that are neither searched nor tracked. Those that you add are not checked either. A glob
    /// without `/` matches a name anywhere.
    pub ignore: Vec<String>,
    /// Globs for what changes by itself inside a skill's folder, such as logs and caches. It does not count as part of the
    /// skill.
    pub volatile: Vec<String>,
    /// Globs for files and folders that hold secrets. They are never kept in history, and never shared.
    pub private: Vec<String>,
    /// Exceptions to `private`.
    pub not_private: Vec<String>,
    /// The only dot-folders that are searched for skills.
    pub hidden_folders: Vec<String>,
    /// The folder that guides are written to, when `--root` is not used.
    pub out: Option<String>,
    /// Report a removed skill even when nothing else happened.
    pub report_removals: bool,
    /// Report at once when a skill is removed, or an agent loses a skill or its description.
    pub report_losses: bool,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct History {
    /// Whether scans keep the versions that they see.
    pub enabled: bool,
    /// The most versions that are kept of one skill.
    pub keep_versions: u32,
    /// How long a version is kept once a newer one has replaced it.
    pub keep_days: u32,
    /// The most compressed content to keep. Near this size the oldest replaced versions go. If that is not enough, the scan
    /// says so and exits with 3.
    pub max_mib: u32,
}
