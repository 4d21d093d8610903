//! The other installed skills, which a run gets too: a task may need one, or be drawn away by one.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;
use walkdir::WalkDir;

use super::state::Proposal;
use super::tasks::EVALS;
use crate::agents::Library;
use crate::base::{Error, Result, files, write};
use crate::skills::SkillId;
use crate::skills::bundle::Packer;

pub struct Neighbours {
    /// Packed once, so that every run gets the same files.
    copies: TempDir,
    /// The `SKILL.md` of each installed skill that has the name of one in the workspace.
    pub originals: Vec<PathBuf>,
}

impl Neighbours {
    /// `product` is the runner's, if it is known.
    pub fn of(
        proposal: &Proposal,
        product: Option<&str>,
        library: &Library,
        packer: &Packer,
    ) -> Result<Self> {
        let copies = write::scratch()?;
        let mut names = HashSet::from([&proposal.skill]);
        let mut folders = HashSet::from([files::file_name(&proposal.dir)]);
        for id in installed_beside(proposal, product, library) {
            let skill = &library.skills[id];
            let holds_the_skill = proposal.dir.starts_with(skill.dir());
            let is_copied = !library.is_shipped(id) && !skill.is_command && !holds_the_skill;
            if !is_copied || !names.insert(&skill.name) {
                continue;
            }
            // Folders in different roots may have one name.
            let mut folder = skill.dirname.clone();
            while !folders.insert(folder.clone()) {
                folder.push('_');
            }
            let mut bundle = packer.pack(skill)?.bundle;
            bundle.files.remove(EVALS);
            let dir = copies.path().join(folder);
            bundle
                .write_to(&dir)
                .map_err(|error| Error::writing(&dir, error))?;
        }
        let originals = library
            .skills
            .iter()
            .filter(|skill| names.contains(&skill.name))
            .map(|skill| skill.path.clone())
            .collect();
        Ok(Self { copies, originals })
    }

    /// Copies and not links, so that what one run changes no other sees.
    pub fn copy_to(&self, dir: &Path) -> io::Result<()> {
        fs::create_dir_all(dir)?;
        for entry in WalkDir::new(self.copies.path()).min_depth(1) {
            let entry = entry?;
            let place = dir.join(entry.relative_path());
            if entry.file_type().is_dir() {
                fs::create_dir_all(place)?;
            } else {
                fs::copy(entry.path(), place)?;
            }
        }
        Ok(())
    }
}

/// What is offered to an agent that has the skill, the runner's own if it has. With no agent, every skill.
fn installed_beside(proposal: &Proposal, product: Option<&str>, library: &Library) -> Vec<SkillId> {
    let skill = library.at_path(&proposal.dir);
    let closest = library.agents.iter().min_by_key(|agent| {
        let has_skill = skill.is_some_and(|skill| agent.can_use(skill));
        (!has_skill, product != Some(agent.product.as_str()))
    });
    let Some(agent) = closest else {
        return library.primaries().collect();
    };
    let offered = agent.loaded.iter().filter(|it| it.status.is_offered());
    offered.map(|loaded| loaded.skill).collect()
}
