//! OpenClaw's own plugins, as far as they bring skills.

use std::path::{Path, PathBuf};

use super::Installation;
use super::config::{PluginPolicy, strings};
use super::document::read_json;
use crate::base::{files, host, paths};

const MANIFEST: &str = "openclaw.plugin.json";

pub struct Plugin {
    pub id: String,
    pub bundled: bool,
    pub enabled: bool,
    pub skill_dirs: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Installed,
    Workspace,
    Bundled,
}

/// The first plugin with an id hides later ones. Bundled plugins that are off are left out.
pub fn find(install: &Installation, workspace: &Path) -> Vec<Plugin> {
    let policy = &install.config.plugins;
    let named = policy.paths.iter().flat_map(|path| match path.is_file() {
        true => vec![files::parent(path).to_owned()],
        false if path.join(MANIFEST).exists() => vec![path.clone()],
        false => children(path),
    });
    let bundled = match install.vars.get("OPENCLAW_BUNDLED_PLUGINS_DIR") {
        _ if install.has_var("OPENCLAW_DISABLE_BUNDLED_PLUGINS") => None,
        Some(dir) => Some(install.paths.resolve(dir)),
        None => install
            .package
            .as_ref()
            .map(|package| package.dir.join("dist/extensions")),
    };
    let projects = children(&install.paths.state.join("npm/projects"));
    let packages = projects
        .iter()
        .flat_map(|project| children(&project.join("node_modules")));
    let packages = packages.flat_map(|dir| {
        if files::file_name(&dir).starts_with('@') {
            children(&dir)
        } else {
            vec![dir]
        }
    });

    let with = |origin: Origin| move |dir: PathBuf| (dir, origin);
    let folders = named
        .map(with(Origin::Installed))
        .chain(
            children(&workspace.join(".openclaw/extensions"))
                .into_iter()
                .map(with(Origin::Workspace)),
        )
        .chain(packages.map(with(Origin::Installed)))
        .chain(
            bundled
                .iter()
                .flat_map(|dir| children(dir))
                .map(with(Origin::Bundled)),
        )
        .chain(
            children(&install.paths.managed_base.join("extensions"))
                .into_iter()
                .map(with(Origin::Installed)),
        );
    let mut plugins: Vec<Plugin> = Vec::new();
    for plugin in folders.filter_map(|(dir, origin)| read(&dir, origin, policy)) {
        if !plugins.iter().any(|known| known.id == plugin.id) {
            plugins.push(plugin);
        }
    }
    plugins.retain(|plugin| plugin.enabled || !plugin.bundled);
    plugins
}

fn read(dir: &Path, origin: Origin, policy: &PluginPolicy) -> Option<Plugin> {
    let manifest = read_json(&dir.join(MANIFEST))?;
    let id = manifest["id"].as_str()?.trim().to_lowercase();
    let switch = policy.switches.get(&id).copied();
    let allowed = policy.allow.contains(&id);
    let permitted =
        policy.enabled && !policy.deny.contains(&id) && (allowed || policy.allow.is_empty());
    let by_default = match origin {
        Origin::Installed => true,
        Origin::Workspace => allowed,
        Origin::Bundled => manifest["enabledByDefault"] == true,
    };
    let real = paths::canonical(dir).ok()?;
    let skill_dirs = strings(&manifest["skills"])
        .into_iter()
        .map(|relative| host::normalise(&dir.join(relative)));
    Some(Plugin {
        enabled: permitted && switch.unwrap_or(by_default),
        bundled: origin == Origin::Bundled,
        skill_dirs: skill_dirs
            .filter(|dir| paths::canonical(dir).is_ok_and(|dir| dir.starts_with(&real)))
            .collect(),
        id,
    })
}

fn children(dir: &Path) -> Vec<PathBuf> {
    files::names_in(dir)
        .iter()
        .filter(|name| !name.starts_with('.'))
        .map(|name| dir.join(name))
        .collect()
}
