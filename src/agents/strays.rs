//! Looks through every root for what was meant to be a skill.

use std::path::Path;

use foldhash::HashSet;

use super::root::{Root, RootKind};
use crate::base::{files, paths};
use crate::skills::stray::{Search, Stray};

/// Each once, however many roots lead to it. What came with an agent is left out.
pub fn find(roots: &[Root], ignores: &dyn Fn(&Path) -> bool) -> Vec<Stray> {
    let entries = roots.iter().flat_map(|root| &root.entries);
    let skills: HashSet<&Path> = entries.map(|entry| files::parent(&entry.path)).collect();
    let parents: HashSet<&Path> = skills.iter().filter_map(|dir| dir.parent()).collect();
    let holders: HashSet<&Path> = parents.iter().flat_map(|dir| dir.ancestors()).collect();
    let mut strays = Vec::new();
    for root in roots.iter().filter(|root| !root.kind.is_shipped) {
        let search = Search {
            root: &root.dir,
            is_for_skills_only: root.kind != RootKind::FOLDER,
            skills: &skills,
            holders: &holders,
            ignores,
        };
        strays.extend(search.run());
    }
    let mut seen = HashSet::default();
    strays.retain(|stray| {
        let dir = files::parent(&stray.path);
        let real = paths::real(dir);
        seen.insert(real.join(files::file_name(&stray.path)))
    });
    strays
}
