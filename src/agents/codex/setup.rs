//! Codex as it is set up on this machine: its configuration, its plugins and the roots that follow from them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::config::{self, Config};
use super::plugins::{self, Plugin};
use crate::agents::declared::Place;
use crate::agents::not_loaded::{NotLoaded, Obstacle};
use crate::agents::root::RootKind;
use crate::base::{Error, Host, paths};

pub const BUNDLED: RootKind = RootKind {
    name: "codex-bundled",
    ..RootKind::SHIPPED
};
const ADMIN: RootKind = own("codex-admin");
const PROJECT: RootKind = own("codex-project");
const USER: RootKind = own("codex-user");
const PLUGIN: RootKind = RootKind {
    name: "codex-plugin",
    label: "plugin",
    is_shipped: true,
};
const GIT: &str = ".git";

const fn own(name: &'static str) -> RootKind {
    RootKind {
        name,
        ..RootKind::OWN
    }
}

/// Where the skills of such a root come in the listing.
pub fn rank(kind: RootKind) -> usize {
    let first = [BUNDLED, ADMIN, PROJECT];
    first
        .iter()
        .position(|&known| known == kind)
        .unwrap_or(first.len())
}

pub struct Setup {
    pub home: PathBuf,
    pub config: Config,
    pub config_file: PathBuf,
    /// Why the configuration could not be read. It must not keep other agents' skills from being looked after.
    pub config_error: Option<Error>,
    pub plugins: Vec<Plugin>,
    user_home: Option<PathBuf>,
    system_dir: PathBuf,
    cwd: PathBuf,
    added_roots: Vec<Place>,
}

pub fn system_dir(host: &Host) -> PathBuf {
    host.windows_dir("ProgramData", "OpenAI/Codex")
        .unwrap_or_else(|| host.etc().join("codex"))
}

impl Setup {
    pub fn read(host: &Host, home: PathBuf, added_roots: Vec<Place>) -> Self {
        let system_dir = system_dir(host);
        let config_file = home.join(config::FILE);
        let read = Config::read(&system_dir.join(config::FILE), &config_file);
        let config_error = read.as_ref().err().cloned();
        let mut config = read.unwrap_or_default();
        let switches = config.skills.config.iter_mut();
        for path in switches.filter_map(|entry| entry.path.as_mut()) {
            let full = host.expand(&path.to_string_lossy(), &home);
            *path = paths::real(&full);
        }
        Self {
            plugins: plugins::cached(&home, &config, &config_file),
            user_home: host.home().ok(),
            cwd: host.cwd.clone(),
            home,
            config,
            config_file,
            config_error,
            system_dir,
            added_roots,
        }
    }

    pub fn bundled_dir(&self) -> PathBuf {
        self.home.join("skills/.system")
    }

    /// In the order in which Codex searches them.
    pub fn roots(&self, projects: &[PathBuf]) -> Vec<(PathBuf, RootKind)> {
        let projects = self.projects(projects);
        let mut roots = Vec::new();
        for dir in projects.iter().map(|project| project.join(".codex")) {
            if dir != self.home {
                roots.push((dir.join("skills"), PROJECT));
            }
        }
        roots.push((self.home.join("skills"), USER));
        roots.extend(
            self.user_home
                .iter()
                .map(|home| (home.join(".agents/skills"), USER)),
        );
        roots.push((self.bundled_dir(), BUNDLED));
        roots.push((self.system_dir.join("skills"), ADMIN));
        for plugin in &self.plugins {
            roots.extend(plugin.roots.iter().map(|dir| (dir.clone(), PLUGIN)));
        }
        for project in projects.iter().rev() {
            roots.push((project.join(".agents/skills"), PROJECT));
        }
        for place in &self.added_roots {
            roots.extend(place.dirs(&projects).into_iter().map(|dir| (dir, USER)));
        }
        let mut seen = HashSet::new();
        roots.retain(|(dir, _)| seen.insert(dir.clone()));
        roots
    }

    /// `given` may start with the folders from here to the repository's top, which Codex can mark otherwise.
    fn projects(&self, given: &[PathBuf]) -> Vec<PathBuf> {
        let by_git = up_to_top(&self.cwd, &[GIT]);
        match (
            given.strip_prefix(by_git.as_slice()),
            &self.config.project_root_markers,
        ) {
            (Some(others), Some(markers)) => [&up_to_top(&self.cwd, markers), others].concat(),
            _ => given.to_vec(),
        }
    }

    pub fn plugin_with(&self, root: &Path) -> Option<&Plugin> {
        let mut plugins = self.plugins.iter();
        plugins.find(|plugin| plugin.roots.iter().any(|dir| dir == root))
    }

    /// Why Codex does not search this root at all.
    pub fn turned_off(&self, root: &Path, kind: RootKind) -> Option<NotLoaded> {
        if kind != BUNDLED || self.config.skills.bundled.is_on() {
            return self.plugin_with(root)?.off.clone();
        }
        let file = self.config_file.display();
        Some(NotLoaded::new(
            Obstacle::TurnedOff,
            text!(
                "Codex's bundled skills are turned off",
                "Codex 自带的 Skill 已关闭"
            ),
            text!(
                "Set `enabled = true` under [skills.bundled] in {file}.",
                "请在 {file} 的 [skills.bundled] 下设置 `enabled = true`。"
            ),
        ))
    }
}

/// A folder and its parents up to the nearest with a marker, or the folder alone.
fn up_to_top(dir: &Path, markers: &[impl AsRef<Path>]) -> Vec<PathBuf> {
    let is_top = |dir: &Path| markers.iter().any(|marker| dir.join(marker).exists());
    let depth = dir.ancestors().position(is_top).unwrap_or(0);
    dir.ancestors()
        .take(depth + 1)
        .map(Path::to_owned)
        .collect()
}
