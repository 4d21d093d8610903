//! The machine as the program sees it. Nothing else reads the environment or the clock.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use jiff::ZonedDateTime;

use super::{Error, Language, Result, paths};

const APP: &str = "skill-guardian";
/// On Windows, Git's shell and others set a `HOME` that the agents do not go by.
const HOMES: [&str; 2] = if cfg!(windows) {
    ["USERPROFILE", "HOME"]
} else {
    ["HOME", "USERPROFILE"]
};

#[derive(Clone)]
pub struct Host {
    /// By [`variable_key`].
    pub vars: BTreeMap<String, String>,
    pub cwd: PathBuf,
    pub clock: fn() -> ZonedDateTime,
    /// Off under `--no-cache`.
    pub uses_caches: bool,
}

impl Host {
    pub fn current() -> Self {
        let vars = std::env::vars_os()
            .filter_map(|(name, value)| {
                Some((variable_key(name.to_str()?), value.into_string().ok()?))
            })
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
            .get(&variable_key(name))
            .map(|value| value.trim())
            .filter(|value| !value.is_empty())
    }

    pub fn home(&self) -> Result<PathBuf> {
        let home = HOMES.iter().find_map(|name| self.var(name));
        home.map(|home| self.absolute(home)).ok_or_else(|| {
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

    /// A folder below one that Windows names in a variable, such as `ProgramData`. `None` on other systems.
    pub fn windows_dir(&self, variable: &str, below: &str) -> Option<PathBuf> {
        let dir = self.var(variable).filter(|_| cfg!(windows))?;
        Some(self.absolute(Path::new(dir).join(below)))
    }

    pub fn config_dir(&self) -> Result<PathBuf> {
        self.app_dir("XDG_CONFIG_HOME", ".config")
    }

    pub fn data_dir(&self) -> Result<PathBuf> {
        self.app_dir("XDG_DATA_HOME", ".local/share")
    }

    pub fn cache_dir(&self) -> Result<PathBuf> {
        self.app_dir("XDG_CACHE_HOME", ".cache")
    }

    /// The XDG folders serve on every system, as is usual for command-line tools. They follow `vars`, which a
    /// scheduled job may have changed.
    fn app_dir(&self, variable: &str, in_home: &str) -> Result<PathBuf> {
        let base = match self.var(variable).map(Path::new) {
            Some(dir) if dir.is_absolute() => dir.to_owned(),
            _ => self.home()?.join(in_home),
        };
        Ok(self.absolute(base.join(APP)))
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
            Some(rest) => format!("~/{}", paths::slashed(rest)),
            None => paths::native(path).display().to_string(),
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

/// Windows ignores the case of a variable's name, and itself writes `Path`.
pub fn variable_key(name: &str) -> String {
    if cfg!(windows) {
        name.to_ascii_uppercase()
    } else {
        name.to_owned()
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
