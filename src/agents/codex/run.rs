//! One task with `codex exec`, in a `CODEX_HOME` of its own that has the operator's settings and login.

use std::path::{Path, PathBuf};
use std::process::Command;

use toml::{Table, Value};

use super::{ID, config, transcripts};
use crate::agents::preset::{Preset, Reply, Stage};
use crate::agents::transcript::effort::Effort;
use crate::base::paths::real;
use crate::base::{Error, Host, Result, files, json, limits, process, write};

/// Linked and not copied, so that a login which Codex renews stays good for the operator.
const SHARED: [&str; 5] = ["auth.json", ".env", "AGENTS.md", "rules", "plugins"];

pub struct Exec {
    /// `~/.codex`, or what replaces it.
    pub home: Option<PathBuf>,
}

impl Preset for Exec {
    fn product(&self) -> Option<&'static str> {
        Some(ID)
    }

    fn skills_dir(&self) -> &'static str {
        ".agents/skills"
    }

    fn command(&self, host: &Host, stage: &Stage) -> Result<Command> {
        write::private_dir(stage.state)?;
        let mut settings = Table::new();
        if let Some(home) = &self.home {
            settings = read_settings(&home.join(config::FILE))?;
            for name in SHARED.iter().filter(|name| home.join(name).exists()) {
                let place = stage.state.join(name);
                link(&home.join(name), &place).map_err(|error| Error::writing(&place, error))?;
            }
        }
        // By default `codex exec` may write nothing.
        if !settings.contains_key("default_permissions") {
            settings
                .entry("sandbox_mode")
                .or_insert("workspace-write".into());
        }
        turn_off(&mut settings, stage.originals);
        write::atomically(
            &stage.state.join(config::FILE),
            settings.to_string().as_bytes(),
        )?;
        let mut command = process::command(host, &["codex", "exec", "--skip-git-repo-check", "-"]);
        command.env("CODEX_HOME", stage.state);
        Ok(command)
    }

    fn reply(&self, stage: &Stage, stdout: String) -> Result<Reply> {
        Ok(Reply {
            answer: stdout,
            effort: Effort::read(&transcripts::readers(stage.state))?,
        })
    }
}

fn read_settings(file: &Path) -> Result<Table> {
    let text = files::read_text(file, limits::CONFIG_BYTES)?.unwrap_or_default();
    // The error's own display quotes the line, which may hold a key.
    toml::from_str(&text).map_err(|error: toml::de::Error| Error::reading(file, error.message()))
}

/// Codex lists every copy of a name, so it could pick the installed one.
fn turn_off(settings: &mut Table, skill_files: &[PathBuf]) {
    let skills = settings.entry("skills").or_insert(Table::new().into());
    // Codex itself refuses any other shape.
    let Value::Table(skills) = skills else { return };
    let Value::Array(switches) = skills.entry("config").or_insert(Value::Array(Vec::new())) else {
        return;
    };
    for file in skill_files {
        let mut switch = Table::new();
        switch.insert("path".into(), json::path(&real(file)).into());
        switch.insert("enabled".into(), false.into());
        switches.push(switch.into());
    }
}

#[cfg(unix)]
fn link(original: &Path, place: &Path) -> std::io::Result<()> {
    std::os::unix::fs::symlink(original, place)
}

#[cfg(windows)]
fn link(original: &Path, place: &Path) -> std::io::Result<()> {
    if original.is_dir() {
        std::os::windows::fs::symlink_dir(original, place)
    } else {
        std::fs::hard_link(original, place)
    }
}
