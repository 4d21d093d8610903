//! Which plugins are installed and on, and in which folders they keep skills and commands.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::config::{Config, Copies, InstalledCopy, Paths, read_json};
use crate::agents::not_loaded::{NotLoaded, Obstacle};
use crate::base::host::normalise;
use crate::base::{Text, files};
use crate::skills::walk::SKILL_FILE;

const MANIFEST: &str = ".claude-plugin/plugin.json";

pub struct Plugin {
    /// What stands before the colon in its skills' names.
    pub name: String,
    pub dir: PathBuf,
    /// Folders of skills, or single skills.
    pub skills: Vec<PathBuf>,
    pub commands: Vec<PathBuf>,
    pub off: Option<NotLoaded>,
}

/// A `plugin.json`, or a plugin's entry in its marketplace.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    name: Option<String>,
    source: Value,
    skills: Value,
    commands: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Catalogue {
    plugins: Vec<Manifest>,
}

/// Those from marketplaces, in the order of the listing.
pub fn installed(config: &Config, project: Option<&Path>) -> Vec<Plugin> {
    let mentioned = config.choices.plugins.iter().map(|(id, _)| id);
    let unmentioned = config
        .installed
        .plugins
        .keys()
        .filter(|id| config.plugin_switch(id).is_none());
    mentioned
        .chain(unmentioned)
        .filter_map(|id| from_marketplace(id, config, project))
        .collect()
}

/// The personal skill folders that have a manifest. They are on unless turned off.
pub fn among_skills(paths: &Paths, config: &Config) -> Vec<Plugin> {
    let root = paths.home.join("skills");
    let mut names = files::names_in(&root);
    names.sort();
    let mut plugins = Vec::new();
    for name in names {
        let dir = root.join(&name);
        if !dir.join(MANIFEST).is_file() {
            continue;
        }
        let mut plugin = Plugin::read(dir, &name, &Manifest::default());
        // Its own SKILL.md is a personal skill already.
        plugin.skills.retain(|skills| *skills != plugin.dir);
        let id = format!("{}@skills-dir", plugin.name);
        if let Some(switch) = config.plugin_switch(&id).filter(|switch| !switch.value) {
            plugin.off = Some(turned_off(&id, &switch.file));
        }
        plugins.push(plugin);
    }
    plugins
}

fn from_marketplace(id: &str, config: &Config, project: Option<&Path>) -> Option<Plugin> {
    let (name, market) = id.rsplit_once('@')?;
    let market = config.marketplaces.get(market);
    // The cached copy does not need its marketplace, so a broken one only adds no folders.
    let catalogue: Option<Catalogue> = market.and_then(|market| {
        read_json(
            &market
                .install_location
                .join(".claude-plugin/marketplace.json"),
        )
        .ok()
    });
    let mut entries = catalogue.unwrap_or_default().plugins.into_iter();
    let entry = entries
        .find(|entry| entry.name.as_deref() == Some(name))
        .unwrap_or_default();
    let local = market
        .filter(|market| market.source.source == "directory")
        .zip(entry.source.as_str())
        .map(|(market, source)| normalise(&market.install_location.join(source)));
    let copy = config
        .installed
        .plugins
        .get(id)
        .and_then(|copies| copy_for(copies, project));
    let dir = local.or_else(|| Some(copy?.install_path.clone()))?;
    let mut plugin = Plugin::read(dir, name, &entry);
    match config.plugin_switch(id) {
        Some(switch) if switch.value => {}
        Some(switch) => plugin.off = Some(turned_off(id, &switch.file)),
        None => plugin.off = Some(turned_off(id, &config.user_settings)),
    }
    Some(plugin)
}

/// The project's own copy, or else the one for every project.
fn copy_for<'a>(copies: &'a Copies, project: Option<&Path>) -> Option<&'a InstalledCopy> {
    let copies = match copies {
        Copies::Several(copies) => copies.as_slice(),
        Copies::One(copy) => std::slice::from_ref(copy),
    };
    let is_this_projects = |copy: &&InstalledCopy| {
        let both = project.zip(copy.project_path.as_ref());
        both.is_some_and(|(project, installed_for)| project.starts_with(installed_for))
    };
    let for_all = || copies.iter().find(|copy| copy.project_path.is_none());
    copies.iter().find(is_this_projects).or_else(for_all)
}

impl Plugin {
    fn read(dir: PathBuf, name: &str, entry: &Manifest) -> Self {
        let (manifest, off) = match read_json::<Manifest>(&dir.join(MANIFEST)) {
            Ok(manifest) => (manifest, None),
            Err(problem) => (Manifest::default(), Some(broken(problem))),
        };
        let mut skills = [inside(&dir, &manifest.skills), inside(&dir, &entry.skills)].concat();
        // Plugins that share their marketplace's folder each name their part of it.
        let shares_folder = matches!(entry.source.as_str(), Some("." | "./"));
        if skills.is_empty() && !dir.join("skills").exists() && dir.join(SKILL_FILE).is_file() {
            skills.push(dir.clone());
        } else if skills.is_empty() || !shares_folder {
            skills.insert(0, dir.join("skills"));
        }
        let mut commands = inside(&dir, &manifest.commands);
        if commands.is_empty() {
            commands.push(dir.join("commands"));
        }
        commands.extend(inside(&dir, &entry.commands));
        Self {
            name: manifest.name.unwrap_or_else(|| name.to_owned()),
            dir,
            skills,
            commands,
            off,
        }
    }
}

/// A path or a list of them, without any that leads out of the plugin.
fn inside(dir: &Path, written: &Value) -> Vec<PathBuf> {
    let written = match written {
        Value::Array(paths) => paths.as_slice(),
        one => std::slice::from_ref(one),
    };
    let paths = written.iter().filter_map(Value::as_str);
    paths
        .map(|path| normalise(&dir.join(path)))
        .filter(|path| path.starts_with(dir))
        .collect()
}

fn turned_off(id: &str, file: &Path) -> NotLoaded {
    let file = file.display();
    NotLoaded::new(
        Obstacle::TurnedOff,
        text!(
            "its plugin, {id}, is not turned on",
            "它所属的插件 {id} 未启用"
        ),
        text!(
            "Set `\"{id}\": true` under `enabledPlugins` in {file}.",
            "在 {file} 的 `enabledPlugins` 中设置 `\"{id}\": true`。"
        ),
    )
}

fn broken(problem: Text) -> NotLoaded {
    NotLoaded::new(
        Obstacle::TurnedOff,
        text!(
            "its plugin's manifest is broken",
            "它所属插件的清单文件有误"
        ),
        problem,
    )
}
