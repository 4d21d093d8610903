//! Which folders to watch, and which changes in them matter. Each folder is watched singly and by
//! its real path, so that `node_modules` costs no watches and a linked skill is covered.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::agents::discovery::{Discovery, Reach};
use crate::agents::known;
use crate::base::{Host, Result, files, limits, paths};
use crate::commands::scope::Scope;
use crate::settings::{self, Settings};
use crate::skills::walk::{OUTPUT_MARKER, Walker, is_skill_file};

#[derive(Default)]
pub struct Plan {
    folders: BTreeMap<PathBuf, Role>,
    /// Single files and folders that matter, whether or not they exist.
    named: BTreeSet<PathBuf>,
    /// Where a scan writes.
    ours: Vec<PathBuf>,
    hidden_folders: Vec<String>,
    /// `None` while the settings are broken.
    walker: Option<Walker>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// Watched only for something named in it.
    Parent,
    /// A skill may appear in it.
    Searched,
    /// Its files are a skill's, or templates.
    Content,
}

impl Plan {
    pub fn new(host: &Host, scope: &Scope) -> Self {
        let mut plan = Self::default();
        let rules = scope.rules.as_ref().map(|file| host.absolute(file));
        if let Some(own) = rules.or_else(|| settings::default_path(host).ok()) {
            plan.name(&own);
            for shared in settings::Origin::files_under(host, &own) {
                plan.name(&shared);
            }
        }

        // The scan reports a broken configuration, and until that is mended nothing else matters.
        let _ = plan.add_skills(host, scope);
        plan
    }

    pub fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.folders.keys()
    }

    /// The folders that are in no other.
    pub fn outermost(&self) -> impl Iterator<Item = &PathBuf> {
        self.folders()
            .filter(|folder| !folder.ancestors().skip(1).any(|above| self.watches(above)))
    }

    /// The folders that are in no tree of skills or templates.
    pub fn outside_trees(&self) -> impl Iterator<Item = &PathBuf> {
        self.folders()
            .filter(|folder| !folder.ancestors().skip(1).any(|above| self.is_tree(above)))
    }

    /// Whether what is below this folder matters too.
    pub fn is_tree(&self, folder: &Path) -> bool {
        let role = self.folders.get(folder);
        role.is_some_and(|&role| role != Role::Parent)
    }

    pub fn watches(&self, folder: &Path) -> bool {
        self.folders.contains_key(folder)
    }

    pub fn matters(&self, path: &Path) -> bool {
        self.named.contains(path)
            || self.watches(path)
            || self
                .folders
                .get(files::parent(path))
                .is_some_and(|&role| self.counts(path, role))
    }

    /// Whether a scan would look at this entry of a folder.
    fn counts(&self, path: &Path, role: Role) -> bool {
        let Some(walker) = &self.walker else {
            return false;
        };
        let name = files::file_name(path);
        let is_hidden = name.starts_with('.') && !self.hidden_folders.contains(&name);
        let is_read = match role {
            Role::Parent => false,
            Role::Searched => {
                is_skill_file(&name) || (!is_hidden && !walker.ignores(path) && path.is_dir())
            }
            Role::Content => walker.is_part_of_a_skill(path),
        };
        is_read && !self.ours.iter().any(|ours| ours == path)
    }

    /// Watches for a path from its nearest existing parent, and so for every link on the way and its target.
    fn name(&mut self, path: &Path) {
        let links = path.ancestors().filter(|step| step.is_symlink());
        let targets = links
            .clone()
            .filter_map(|link| Some(files::parent(link).join(fs::read_link(link).ok()?)));
        for path in [path.to_owned(), real(path)]
            .into_iter()
            .chain(links.map(Path::to_owned))
            .chain(targets)
        {
            let step = path
                .ancestors()
                .find(|step| step.parent().is_some_and(Path::is_dir));
            let Some((step, name)) = step.and_then(|step| Some((step, step.file_name()?))) else {
                continue;
            };
            let parent = real(files::parent(step));
            self.named.insert(parent.join(name));
            self.folders.entry(parent).or_insert(Role::Parent);
        }
    }

    fn add_skills(&mut self, host: &Host, scope: &Scope) -> Result<()> {
        let settings = Settings::load(host, scope.rules.as_deref())?;
        if scope.roots.is_empty() {
            for product in known::products(&settings) {
                for path in product.configuration_paths(host) {
                    self.name(&path);
                }
            }
        }
        let locations = scope.locations(host, &settings)?;
        let ours = [
            Ok(locations.guides),
            Ok(locations.registry),
            host.data_dir(),
            host.cache_dir(),
        ];
        self.ours = ours.iter().flatten().map(|path| real(path)).collect();
        self.hidden_folders
            .clone_from(&settings.scan.hidden_folders);
        let walker = scope.walker(host, &settings)?;
        let mut roots: Vec<PathBuf> = scope.roots.iter().map(|root| host.absolute(root)).collect();
        if roots.is_empty() {
            let discovery = Discovery::of_machine(host, &settings, Reach::Tracked, &walker)?;
            roots.extend(discovery.inventory.roots.into_iter().map(|root| root.dir));
        }
        self.walker = Some(walker);
        for plugin in &settings.plugins {
            self.name(&plugin.file(host, &settings.origin)?);
        }
        roots
            .iter()
            .for_each(|root| self.add_tree(root, Role::Searched));
        settings
            .templates_dirs()
            .for_each(|dir| self.add_tree(&dir, Role::Content));
        Ok(())
    }

    fn add_tree(&mut self, top: &Path, role: Role) {
        self.name(top);
        let top = real(top);
        let mut pending = vec![(top.clone(), role, 0)];
        let mut budget = limits::FOLDERS_PER_LINK;
        while let Some((dir, role, depth)) = pending.pop() {
            let names = files::names_in(&dir);
            let role = if names.iter().any(is_skill_file) {
                Role::Content
            } else {
                role
            };
            let is_output = dir != top && names.iter().any(|name| name == OUTPUT_MARKER);
            if is_output
                || !dir.is_dir()
                || self.folders.get(&dir).is_some_and(|&known| known >= role)
            {
                continue;
            }
            self.folders.insert(dir.clone(), role);
            for path in names.iter().map(|name| dir.join(name)) {
                let counts = self.counts(&path, role);
                let linked = path.is_symlink();
                if linked && (counts || !path.exists()) {
                    self.name(&path);
                }
                // As in a scan, a link to a folder leads to skills, but not to more of one skill, nor above the root.
                if counts
                    && path.is_dir()
                    && !(linked && role == Role::Content)
                    && depth < limits::FOLDER_DEPTH
                {
                    let target = real(&path);
                    if budget > 0 && !top.starts_with(&target) {
                        budget -= 1;
                        pending.push((target, role, depth + 1));
                    }
                }
            }
        }
    }
}

/// A path with the links resolved in as much of it as exists.
fn real(path: &Path) -> PathBuf {
    let resolved = |known: &Path| {
        let real = paths::canonical(known).ok()?;
        let rest = path.strip_prefix(known).ok()?;
        Some(real.components().chain(rest.components()).collect())
    };
    path.ancestors()
        .find_map(resolved)
        .unwrap_or_else(|| path.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_of_any_size_is_one_outermost_folder() {
        let folders = ["/a", "/a/b/c", "/a/d", "/ab", "/e/f"];
        let plan = Plan {
            folders: folders.map(|folder| (folder.into(), Role::Searched)).into(),
            ..Plan::default()
        };
        assert_eq!(
            plan.outermost().collect::<Vec<_>>(),
            ["/a", "/ab", "/e/f"].map(Path::new)
        );
    }
}
