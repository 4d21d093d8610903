//! The part of `openclaw.json` that turns the gate on.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::base::{Error, Host, Language, Result, json};
use crate::settings::Settings;

/// Every variable that finding the settings, the agents and their skills reads. OpenClaw passes no other.
pub fn variables(settings: &Settings) -> BTreeSet<&str> {
    const FIXED: &[&str] = &[
        "HOME",
        "USERPROFILE",
        "PATH",
        "LANG",
        "LC_ALL",
        "LC_MESSAGES",
        "XDG_CONFIG_HOME",
        "XDG_DATA_HOME",
        "XDG_CACHE_HOME",
        "OPENCLAW_HOME",
        "OPENCLAW_STATE_DIR",
        "OPENCLAW_CONFIG_PATH",
        "OPENCLAW_PROFILE",
        "OPENCLAW_WORKSPACE_DIR",
        "OPENCLAW_INCLUDE_ROOTS",
        "OPENCLAW_BUNDLED_SKILLS_DIR",
        "OPENCLAW_BUNDLED_PLUGINS_DIR",
        // OpenClaw widens its PATH with these, which decides what skills are usable.
        "MISE_DATA_DIR",
        "PNPM_HOME",
        "NPM_CONFIG_PREFIX",
        "XDG_BIN_HOME",
    ];
    FIXED.iter().copied().chain(settings.agents.iter().filter_map(|agent| agent.home_variable.as_deref())).collect()
}

/// How another program calls us as we were called: our path with links resolved, and the global flags.
pub struct Invocation {
    pub program: String,
    pub flags: Vec<String>,
}

impl Invocation {
    pub fn current(host: &Host, rules: Option<&Path>, language: Option<Language>) -> Result<Self> {
        let program = std::env::current_exe().and_then(|program| program.canonicalize());
        let program = program.map_err(|error| Error::reading(Path::new("skill-guardian"), error))?;
        let rules = rules.map(|file| ["--rules".to_owned(), json::path(&host.absolute(file))]);
        let language = language.map(|language| ["--language".to_owned(), language.code().to_owned()]);
        Ok(Self { program: json::path(&program), flags: rules.into_iter().chain(language).flatten().collect() })
    }
}

pub fn snippet(invocation: &Invocation, settings: &Settings) -> Value {
    let arguments: Vec<&str> = ["gate"].into_iter().chain(invocation.flags.iter().map(String::as_str)).collect();
    let exec =
        json!({"source": "exec", "command": invocation.program, "args": arguments, "passEnv": variables(settings)});
    json!({"security": {"installPolicy": {"enabled": true, "targets": ["skill"], "exec": exec}}})
}
