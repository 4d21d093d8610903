//! The environment variables that decide where a scan looks and which language it speaks, for the
//! callers that start us without the user's environment. None holds a secret.

use std::collections::BTreeSet;

use crate::settings::Settings;

/// These name one file or folder, which may be relative to the working directory.
pub const PLACES: &[&str] = &[
    "HOME",
    "USERPROFILE",
    "OPENCLAW_HOME",
    "OPENCLAW_STATE_DIR",
    "OPENCLAW_CONFIG_PATH",
    "OPENCLAW_WORKSPACE_DIR",
    "OPENCLAW_BUNDLED_SKILLS_DIR",
    "OPENCLAW_BUNDLED_PLUGINS_DIR",
    // OpenClaw widens its PATH with these, which decides what skills are usable.
    "MISE_DATA_DIR",
    "PNPM_HOME",
    "NPM_CONFIG_PREFIX",
    "XDG_BIN_HOME",
];

const OTHERS: &[&str] = &[
    "PATH",
    "LANG",
    "LC_ALL",
    "LC_MESSAGES",
    // These count only if they are absolute.
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_CACHE_HOME",
    "OPENCLAW_PROFILE",
    "OPENCLAW_INCLUDE_ROOTS",
    "OPENCLAW_DISABLE_BUNDLED_PLUGINS",
];

pub fn names(settings: &Settings) -> BTreeSet<&str> {
    let homes = settings.agents.iter().filter_map(|agent| agent.home_variable.as_deref());
    PLACES.iter().chain(OTHERS).copied().chain(homes).collect()
}
