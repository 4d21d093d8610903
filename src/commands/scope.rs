//! Which skills a command is about: the installed agents', or those in the folders named.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::agents::discovery::{Discovery, Reach};
use crate::agents::{Library, known};
use crate::base::{Host, Result, files};
use crate::rules::Assessment;
use crate::settings::Settings;
use crate::skills::walk::{Walker, is_skill_file};
use crate::store::locations::Locations;
use crate::text::hints::{Flag, Hints};

#[derive(Clone, Default)]
pub struct Scope {
    /// As the user wrote them; none means the installed agents.
    pub roots: Vec<PathBuf>,
    pub out: Option<PathBuf>,
    /// `--rules`.
    pub rules: Option<PathBuf>,
    pub reach: Reach,
    pub hints: Hints,
}

impl Scope {
    pub fn locations(&self, host: &Host, settings: &Settings) -> Result<Locations> {
        Locations::new(host, settings, !self.roots.is_empty(), self.out.as_deref())
    }

    pub fn walker(&self, host: &Host, settings: &Settings) -> Result<Walker> {
        let ours = self
            .locations(host, settings)
            .map(|ours| vec![ours.guides, ours.registry]);
        Walker::new(settings, ours.unwrap_or_default())
    }

    pub fn discover(&self, host: &Host, settings: &Settings) -> Result<Discovery> {
        let discovery = self.look(host, settings)?;
        if discovery.inventory.roots.is_empty() {
            return Err(known::none_found(host));
        }
        Ok(discovery)
    }

    fn look(&self, host: &Host, settings: &Settings) -> Result<Discovery> {
        let walker = self.walker(host, settings)?;
        if self.roots.is_empty() {
            return Discovery::of_machine(host, settings, self.reach, &walker);
        }
        let mut discovery = Discovery::default();
        for root in &self.roots {
            discovery
                .inventory
                .add_folder(&host.absolute(root), &walker);
        }
        Ok(discovery)
    }

    pub fn library(&self, host: &Host, settings: &Settings) -> Result<Library> {
        Library::read(self.discover(host, settings)?, settings)
    }

    /// The library, and which of its skills `wanted` means: all, if it is empty. A path need not be in
    /// the library, or hold just one skill, and with no agent installed the paths are the library.
    pub fn library_about(
        &self,
        host: &Host,
        settings: &Settings,
        wanted: &[String],
    ) -> Result<(Library, Vec<bool>)> {
        let mut discovery = self.look(host, settings)?;
        if discovery.inventory.roots.is_empty() && wanted.is_empty() {
            return Err(known::none_found(host));
        }
        let walker = self.walker(host, settings)?;
        let mut in_folders = Vec::new();
        for word in wanted {
            let folder = as_folder(&host.absolute(word));
            in_folders.push(
                folder
                    .map(|dir| discovery.inventory.add_folder(&dir, &walker))
                    .unwrap_or_default(),
            );
        }
        let library = Library::read(discovery, settings)?;
        let mut focus = vec![wanted.is_empty(); library.skills.len()];
        for (word, in_folder) in wanted.iter().zip(in_folders) {
            let meant = if in_folder.is_empty() {
                library.find(host, word)?
            } else {
                in_folder
            };
            for id in meant {
                focus[id] = true;
            }
        }
        Ok((library, focus))
    }

    /// The flags that give another command the same scope, each after a space.
    pub fn flags(&self) -> String {
        self.each_flag().map(|flag| flag.to_string()).collect()
    }

    pub fn each_flag(&self) -> impl Iterator<Item = Flag> {
        let roots = self.roots.iter().map(|root| ("root", root));
        roots
            .chain(self.out.iter().map(|out| ("out", out)))
            .chain(self.rules.iter().map(|file| ("rules", file)))
            .map(|(name, path)| Flag {
                name,
                value: path.to_string_lossy().into_owned(),
            })
    }

    /// Points the commands that findings advise at the same skills and settings.
    pub fn complete_hints(&self, assessment: &mut Assessment) {
        let findings = assessment.findings.par_iter_mut();
        findings.for_each(|finding| finding.help = self.hints.in_text(&finding.help));
    }
}

/// The folder that a path stands for, if anything is there.
fn as_folder(path: &Path) -> Option<PathBuf> {
    path.symlink_metadata().ok()?;
    let names_the_file = path.file_name().is_some_and(is_skill_file) && !path.is_dir();
    Some(
        if names_the_file {
            files::parent(path)
        } else {
            path
        }
        .to_owned(),
    )
}
