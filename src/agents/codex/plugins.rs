//! Codex's cache of plugins, and the manifests that give skills a prefix.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;

use super::config::Config;
use crate::agents::not_loaded::{NotLoaded, Obstacle};
use crate::base::{files, limits};

pub const CACHE: &str = "plugins/cache";
const MANIFESTS: [&str; 3] = [
    ".codex-plugin/plugin.json",
    ".claude-plugin/plugin.json",
    ".cursor-plugin/plugin.json",
];
/// This version beats all others.
const LOCAL: &str = "local";

/// The one cached version of a plugin that counts.
#[derive(Hash)]
pub struct Plugin {
    pub dir: PathBuf,
    pub prefix: String,
    pub roots: Vec<PathBuf>,
    pub off: Option<NotLoaded>,
}

#[derive(Deserialize)]
struct Manifest {
    #[serde(default)]
    name: String,
    skills: Option<Paths>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Paths {
    One(String),
    Several(Vec<String>),
    Other(serde::de::IgnoredAny),
}

impl Manifest {
    fn in_dir(dir: &Path) -> Option<Self> {
        let mut places = MANIFESTS.iter().map(|file| dir.join(file));
        let file = places.find(|file| file.is_file())?;
        serde_json::from_slice(&files::read(&file, limits::CONFIG_BYTES).ok()?).ok()
    }

    fn prefix(&self, dir: &Path) -> String {
        match self.name.trim() {
            "" => files::file_name(dir),
            name => name.to_owned(),
        }
    }

    /// A path counts only if it starts with `./` and stays inside the plugin.
    fn roots(&self, dir: &Path) -> Vec<PathBuf> {
        let written = match &self.skills {
            Some(Paths::One(path)) => std::slice::from_ref(path),
            Some(Paths::Several(paths)) => paths,
            Some(Paths::Other(_)) | None => &[],
        };
        let is_inside = |path: &&str| {
            let mut parts = Path::new(path).components();
            !path.is_empty() && parts.all(|part| matches!(part, Component::Normal(_)))
        };
        let mut roots: Vec<PathBuf> = written
            .iter()
            .filter_map(|path| path.strip_prefix("./").filter(is_inside))
            .map(|path| dir.join(path.trim_end_matches('/')))
            .collect();
        if roots.is_empty() {
            roots.push(dir.join("skills"));
        }
        roots.sort();
        roots
    }
}

/// Every cached plugin, on or off, in the order of their ids.
pub fn cached(home: &Path, config: &Config, config_file: &Path) -> Vec<Plugin> {
    let mut plugins = Vec::new();
    for market in folders(&home.join(CACHE)) {
        for versions in folders(&market) {
            let id = format!(
                "{}@{}",
                files::file_name(&versions),
                files::file_name(&market)
            );
            let newest = folders(&versions)
                .into_iter()
                .max_by(|a, b| compare_versions(&files::file_name(a), &files::file_name(b)));
            if let Some(dir) = newest {
                let off = turned_off(&id, config, config_file);
                plugins.push((id, Plugin::read(dir, off)));
            }
        }
    }
    plugins.sort_by(|a, b| a.0.cmp(&b.0));
    plugins.into_iter().map(|(_, plugin)| plugin).collect()
}

impl Plugin {
    fn read(dir: PathBuf, off: Option<NotLoaded>) -> Self {
        if let Some(manifest) = Manifest::in_dir(&dir) {
            return Self {
                prefix: manifest.prefix(&dir),
                roots: manifest.roots(&dir),
                dir,
                off,
            };
        }
        let file = dir.join(MANIFESTS[0]);
        let file = file.display();
        let no_manifest = NotLoaded::new(
            Obstacle::TurnedOff,
            text!(
                "its plugin has no valid manifest",
                "所属插件没有有效的清单文件"
            ),
            text!(
                "Install the plugin again, or write {file}.",
                "请重新安装插件，或编写 {file}。"
            ),
        );
        Self {
            prefix: String::new(),
            roots: vec![dir.join("skills")],
            off: off.or(Some(no_manifest)),
            dir,
        }
    }
}

fn turned_off(id: &str, config: &Config, file: &Path) -> Option<NotLoaded> {
    let file = file.display();
    let (setting, table) = if config.features.plugins == Some(false) {
        ("`plugins = true`", "[features]".to_owned())
    } else if config.plugins.get(id).is_some_and(|switch| switch.is_on()) {
        return None;
    } else {
        ("`enabled = true`", format!("[plugins.{id:?}]"))
    };
    Some(NotLoaded::new(
        Obstacle::TurnedOff,
        text!("its plugin {id} is not turned on", "所属插件 {id} 未启用"),
        text!(
            "Set {setting} under {table} in {file}.",
            "请在 {file} 的 {table} 下设置 {setting}。"
        ),
    ))
}

fn folders(dir: &Path) -> Vec<PathBuf> {
    let paths = files::names_in(dir).into_iter().map(|name| dir.join(name));
    paths.filter(|path| path.is_dir()).collect()
}

fn compare_versions(a: &str, b: &str) -> Ordering {
    let by_number = match (semver::Version::parse(a), semver::Version::parse(b)) {
        (Ok(a), Ok(b)) => a.cmp(&b),
        _ => a.cmp(b),
    };
    (a == LOCAL).cmp(&(b == LOCAL)).then(by_number)
}

/// Finds the nearest manifest in or above a skill's real folder.
#[derive(Default)]
pub struct Prefixes(HashMap<PathBuf, Option<String>>);

impl Prefixes {
    pub fn of(&mut self, dir: &Path) -> Option<String> {
        if let Some(known) = self.0.get(dir) {
            return known.clone();
        }
        let own = Manifest::in_dir(dir).map(|manifest| manifest.prefix(dir));
        let prefix = own.or_else(|| self.of(dir.parent()?));
        self.0.insert(dir.to_owned(), prefix.clone());
        prefix
    }
}
