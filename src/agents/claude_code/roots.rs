//! The places from which Claude Code takes skills and commands, the strongest first.

use std::path::{Path, PathBuf};

use super::config::{Config, Paths};
use super::plugins::{self, Plugin};
use crate::agents::inventory::Coverage;
use crate::agents::not_loaded::{NotLoaded, Obstacle};
use crate::agents::root::RootKind;
use crate::base::files;

const SKILLS: RootKind = RootKind {
    name: "claude-code-skills",
    ..RootKind::OWN
};
const PLUGIN_SKILLS: RootKind = RootKind {
    name: "claude-code-plugin",
    label: "plugin",
    is_shipped: true,
};
/// The rules are about skill folders, so they leave command files alone, as they do what an agent ships.
const COMMANDS: RootKind = RootKind {
    name: "claude-code-commands",
    label: "command",
    is_shipped: true,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Skills,
    Commands,
}

#[derive(Debug)]
pub struct Source {
    pub dir: PathBuf,
    pub holds: Holds,
    /// The name of the plugin that brings it.
    pub plugin: Option<String>,
    /// Why nothing at or below each of these paths is loaded.
    pub closed: Vec<(PathBuf, NotLoaded)>,
}

impl Source {
    fn new(dir: PathBuf, holds: Holds) -> Self {
        Self {
            dir,
            holds,
            plugin: None,
            closed: Vec::new(),
        }
    }

    fn closed_by(mut self, reason: Option<&NotLoaded>) -> Self {
        self.closed
            .extend(reason.map(|reason| (self.dir.clone(), reason.clone())));
        self
    }

    pub fn kind(&self) -> RootKind {
        match (self.holds, &self.plugin) {
            (Holds::Commands, _) => COMMANDS,
            (Holds::Skills, Some(_)) => PLUGIN_SKILLS,
            (Holds::Skills, None) => SKILLS,
        }
    }
}

pub fn sources(
    paths: &Paths,
    config: &Config,
    projects: &[PathBuf],
    added: Vec<PathBuf>,
    coverage: Coverage,
) -> Vec<Source> {
    let lock = config.choices.plugins_only.as_deref().map(only_plugins);
    let own_plugins = plugins::among_skills(paths, config);
    let mut own_dirs = vec![paths.home.clone()];
    own_dirs.extend(project_dirs(paths, projects, coverage));

    let mut sources = Vec::new();
    for (folder, holds) in [("skills", Holds::Skills), ("commands", Holds::Commands)] {
        for dir in &paths.managed {
            sources.push(Source::new(dir.join(".claude").join(folder), holds));
        }
        for dir in &own_dirs {
            let mut source = Source::new(dir.join(folder), holds).closed_by(lock.as_ref());
            for plugin in &own_plugins {
                source
                    .closed
                    .extend(plugin.off.clone().map(|off| (plugin.dir.clone(), off)));
            }
            sources.push(source);
        }
        if holds == Holds::Skills {
            sources.extend(
                added
                    .iter()
                    .map(|dir| Source::new(dir.clone(), holds).closed_by(lock.as_ref())),
            );
        }
    }
    if coverage != Coverage::DefaultScan {
        let project = (!coverage.is_for_scan()).then_some(paths.cwd.as_path());
        let mut all = plugins::installed(config, project);
        for mut plugin in own_plugins {
            plugin.off = plugin.off.or(lock.clone());
            all.push(plugin);
        }
        for holds in [Holds::Commands, Holds::Skills] {
            sources.extend(all.iter().flat_map(|plugin| of_plugin(plugin, holds)));
        }
    }
    sources.extend(synced(paths, config));
    sources.retain(|source| {
        source.holds == Holds::Skills || (!coverage.is_for_scan() && source.dir.exists())
    });
    sources
}

/// Each project's `.claude`, the nearest first. Outside a repository the search goes on up, as far as the home.
fn project_dirs(paths: &Paths, projects: &[PathBuf], coverage: Coverage) -> Vec<PathBuf> {
    let is_home = |dir: &Path| paths.user_home.as_deref() == Some(dir);
    let mut here = Vec::new();
    if !coverage.is_for_scan() {
        for dir in paths.cwd.ancestors().take_while(|dir| !is_home(dir)) {
            here.push(dir);
            if dir.join(".git").exists() {
                break;
            }
        }
    }
    let others = projects.iter().map(PathBuf::as_path);
    let others = others.filter(|dir| !here.contains(dir) && !is_home(dir));
    here.iter()
        .copied()
        .chain(others)
        .map(|dir| dir.join(".claude"))
        .collect()
}

fn of_plugin(plugin: &Plugin, holds: Holds) -> impl Iterator<Item = Source> {
    let dirs = match holds {
        Holds::Skills => &plugin.skills,
        Holds::Commands => &plugin.commands,
    };
    dirs.iter()
        .filter(|dir| dir.exists())
        .map(move |dir| Source {
            plugin: Some(plugin.name.clone()),
            ..Source::new(dir.clone(), holds).closed_by(plugin.off.as_ref())
        })
}

/// An account's skills lie in `skills/synced/<id>_<id>`.
fn synced(paths: &Paths, config: &Config) -> Vec<Source> {
    let top = paths.home.join("skills/synced");
    let signed_out = (!config.is_signed_in).then(|| {
        NotLoaded::new(
            Obstacle::TurnedOff,
            text!(
                "it was synced from an account, and Claude Code is not signed in to one",
                "它是从账号同步来的，而 Claude Code 没有登录账号"
            ),
            text!(
                "Sign in with `/login`. Leave the folder where it is.",
                "请用 `/login` 登录，不要移动该文件夹。"
            ),
        )
    });
    let mut names = files::names_in(&top);
    names.retain(|name| name.contains('_') && top.join(name).is_dir());
    names.sort();
    names
        .iter()
        .map(|name| Source::new(top.join(name), Holds::Skills).closed_by(signed_out.as_ref()))
        .collect()
}

fn only_plugins(file: &Path) -> NotLoaded {
    let file = file.display();
    NotLoaded::new(
        Obstacle::TurnedOff,
        text!(
            "the administrator allows only managed skills and those of plugins",
            "管理员只允许托管的 Skill 和插件的 Skill"
        ),
        text!(
            "Install it as a plugin, or ask for `strictPluginOnlyCustomization` in {file} to be changed.",
            "把它作为插件安装，或请管理员修改 {file} 中的 `strictPluginOnlyCustomization`。"
        ),
    )
}
