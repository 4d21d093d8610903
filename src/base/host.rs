//! The machine as the program sees it. Nothing else reads the environment or the clock.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use etcetera::base_strategy::{BaseStrategy, Xdg};
use jiff::ZonedDateTime;

use super::{Error, Language, Result};

const APP: &str = "skill-guardian";

#[derive(Clone)]
pub struct Host {
    pub vars: BTreeMap<String, String>,
    pub cwd: PathBuf,
    pub clock: fn() -> ZonedDateTime,
    /// Off under `--no-cache`.
    pub uses_caches: bool,
}

impl Host {
    pub fn current() -> Self {
        let vars = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .collect();
        Self {
            vars,
            cwd: std::env::current_dir().unwrap_or_else(|_| "/".into()),
            clock: ZonedDateTime::now,
            uses_caches: true,
        }
    }

    pub fn now(&self) -> ZonedDateTime {
        (self.clock)()
    }

    /// A variable's value; a blank one counts as unset.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.vars
            .get(name)
            .map(|value| value.trim())
            .filter(|value| !value.is_empty())
    }

    pub fn home(&self) -> Result<PathBuf> {
        self.var("HOME").or_else(|| self.var("USERPROFILE")).map(|home| self.absolute(home)).ok_or_else(|| {
            Error::usage(text!(
                "HOME is not set, so the agents and settings cannot be found. Set HOME, or name the folders with --root.",
                "未设置 HOME，无法找到智能体和配置。请设置 HOME，或用 --root 指定文件夹。"
            ))
        })
    }

    /// Where agents keep their system-wide files.
    pub fn etc(&self) -> PathBuf {
        self.absolute(self.var("SKILL_GUARDIAN_ETC").unwrap_or("/etc"))
    }

    pub fn config_dir(&self) -> Result<PathBuf> {
        self.app_dir("XDG_CONFIG_HOME", Xdg::config_dir)
    }

    pub fn data_dir(&self) -> Result<PathBuf> {
        self.app_dir("XDG_DATA_HOME", Xdg::data_dir)
    }

    pub fn cache_dir(&self) -> Result<PathBuf> {
        self.app_dir("XDG_CACHE_HOME", Xdg::cache_dir)
    }

    /// The XDG folders serve on every system, as is usual for command-line tools.
    fn app_dir(&self, variable: &str, base: fn(&Xdg) -> PathBuf) -> Result<PathBuf> {
        // The account's home is not guessed at, since the agents would be looked for in another.
        if self.var(variable).is_none() {
            self.home()?;
        }
        let folders = Xdg::new().map_err(|error| Error::reading(Path::new("HOME"), error))?;
        Ok(self.absolute(base(&folders).join(APP)))
    }

    pub fn absolute(&self, path: impl AsRef<Path>) -> PathBuf {
        normalise(&self.cwd.join(path))
    }

    /// A path as written in a settings file: `~` is the home, and the rest is relative to `base`.
    pub fn expand(&self, written: &str, base: &Path) -> PathBuf {
        expand(written, self.home().ok().as_deref(), base)
    }

    /// A path for people to read, with the home as `~`.
    pub fn shorten(&self, path: &Path) -> String {
        let home = self.home().ok().filter(|home| home.parent().is_some());
        match home.and_then(|home| path.strip_prefix(home).ok()) {
            Some(rest) => format!("~/{}", rest.display()),
            None => path.display().to_string(),
        }
    }

    pub fn search_path(&self) -> Vec<PathBuf> {
        let dirs = std::env::split_paths(self.var("PATH").unwrap_or_default());
        dirs.filter(|dir| !dir.as_os_str().is_empty())
            .map(|dir| self.absolute(dir))
            .collect()
    }

    pub fn which(&self, program: &str) -> Option<PathBuf> {
        super::process::find_in(program, &self.search_path())
    }

    /// The locale's language. `C` and `POSIX` say nothing.
    pub fn locale(&self) -> Option<Language> {
        let locale = ["LC_ALL", "LC_MESSAGES", "LANG"]
            .iter()
            .find_map(|name| self.var(name))?;
        match locale.split(['_', '-', '.', '@']).next()? {
            "C" | "POSIX" => None,
            "zh" => Some(Language::Zh),
            _ => Some(Language::En),
        }
    }
}

pub fn expand(written: &str, home: Option<&Path>, base: &Path) -> PathBuf {
    let written = Path::new(written.trim());
    normalise(&match (written.strip_prefix("~"), home) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => base.join(written),
    })
}

/// Removes `.` and `..` without following links, so that a path stays as the user spelt it.
pub fn normalise(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(result.pop()),
            other => result.push(other),
        }
    }
    result
}
