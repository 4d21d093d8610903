//! Where OpenClaw keeps its files.

use std::path::{Path, PathBuf};

use crate::base::{Host, Result, files, host, paths};

pub struct Paths {
    pub state: PathBuf,
    /// `None` is a valid installation.
    pub config_file: Option<PathBuf>,
    /// The parent of `skills/`, `plugin-skills/` and `extensions/`.
    pub managed_base: PathBuf,
    pub default_workspace: PathBuf,
    /// `~/.agents/skills`, which only the default state folder reads.
    pub personal: Option<PathBuf>,
    /// The user's home, as given and with links resolved, which prompts write as `~`.
    pub user_homes: Vec<PathBuf>,
    home: PathBuf,
    cwd: PathBuf,
}

impl Paths {
    pub fn find(host: &Host) -> Result<Option<Self>> {
        let os_home = host.home()?;
        let home = host
            .var("OPENCLAW_HOME")
            .map_or_else(|| os_home.clone(), |home| host.expand(home, &host.cwd));
        let from_var = |name: &str| {
            host.var(name)
                .map(|written| host::expand(written, Some(&home), &host.cwd))
        };
        let usual = home.join(".openclaw");
        let legacy = home.join(".clawdbot");
        let named_state = from_var("OPENCLAW_STATE_DIR");
        let named_config = from_var("OPENCLAW_CONFIG_PATH");
        let state = match &named_state {
            Some(state) => state.clone(),
            None if !usual.exists() && legacy.exists() => legacy.clone(),
            None => usual.clone(),
        };
        if !state.exists() && !named_config.as_deref().is_some_and(Path::exists) {
            return Ok(None);
        }
        let folders = [Some(state.clone()), named_state.is_none().then_some(legacy)];
        let mut usual_configs = folders
            .into_iter()
            .flatten()
            .flat_map(|dir| ["openclaw.json", "clawdbot.json"].map(|name| dir.join(name)));
        let profile = host
            .var("OPENCLAW_PROFILE")
            .filter(|profile| !profile.eq_ignore_ascii_case("default"));
        let workspace_base = match (&named_state, profile) {
            (Some(state), _) => state.clone(),
            (None, Some(profile)) => home.join(format!(".openclaw-{profile}")),
            (None, None) => usual.clone(),
        };
        Ok(Some(Self {
            config_file: named_config
                .clone()
                .or_else(|| usual_configs.find(|file| file.exists())),
            personal: named_state
                .as_ref()
                .is_none_or(|state| *state == usual)
                .then(|| os_home.join(".agents/skills")),
            managed_base: named_state
                .or(named_config.map(|file| files::parent(&file).to_owned()))
                .unwrap_or(usual),
            default_workspace: workspace_base.join("workspace"),
            user_homes: paths::canonical(&os_home)
                .into_iter()
                .chain([os_home])
                .collect(),
            state,
            home,
            cwd: host.cwd.clone(),
        }))
    }

    /// A path in OpenClaw's configuration, which is relative to the working directory.
    pub fn resolve(&self, written: &str) -> PathBuf {
        host::expand(written, Some(&self.home), &self.cwd)
    }
}

/// The variable that moves OpenClaw's files, with its value, if one is set.
pub fn moved_by(host: &Host) -> Option<(&'static str, &str)> {
    let names = [
        "OPENCLAW_STATE_DIR",
        "OPENCLAW_CONFIG_PATH",
        "OPENCLAW_HOME",
    ];
    names
        .into_iter()
        .find_map(|name| Some((name, host.var(name)?)))
}
