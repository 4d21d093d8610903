//! Which skills a command is about: the installed agents', or those in the folders named.

use std::path::PathBuf;

use crate::agents::Library;
use crate::agents::inventory::{Inventory, Reach};
use crate::base::{Error, Host, Result, files};
use crate::settings::Settings;
use crate::skills::walk::{Walker, is_skill_file};
use crate::store::locations::Locations;
use crate::text::escape;

#[derive(Clone, Default)]
pub struct Scope {
    /// As the user wrote them; none means the installed agents.
    pub roots: Vec<PathBuf>,
    pub out: Option<PathBuf>,
    /// `--rules`.
    pub rules: Option<PathBuf>,
    pub reach: Reach,
}

impl Scope {
    pub fn locations(&self, host: &Host, settings: &Settings) -> Result<Locations> {
        Locations::new(host, settings, !self.roots.is_empty(), self.out.as_deref())
    }

    pub fn walker(&self, host: &Host, settings: &Settings) -> Result<Walker> {
        let ours = self.locations(host, settings).map(|ours| vec![ours.guides, ours.registry]);
        Walker::new(settings, ours.unwrap_or_default())
    }

    pub fn discover(&self, host: &Host, settings: &Settings) -> Result<Inventory> {
        Some(self.look(host, settings)?).filter(|inventory| !inventory.roots.is_empty()).ok_or_else(|| no_agent(host))
    }

    fn look(&self, host: &Host, settings: &Settings) -> Result<Inventory> {
        let walker = self.walker(host, settings)?;
        if self.roots.is_empty() {
            return Inventory::of_machine(host, settings, self.reach, &walker);
        }
        let mut inventory = Inventory::default();
        for root in &self.roots {
            inventory.add_folder(&host.absolute(root), &walker);
        }
        Ok(inventory)
    }

    pub fn library(&self, host: &Host, settings: &Settings) -> Result<Library> {
        Ok(Library::read(self.discover(host, settings)?, settings))
    }

    /// The library, and which of its skills `wanted` means: all, if it is empty. A path need not be in
    /// the library, or hold just one skill, and with no agent installed the paths are the library.
    pub fn library_about(&self, host: &Host, settings: &Settings, wanted: &[String]) -> Result<(Library, Vec<bool>)> {
        let as_folder = |word: &String| {
            let path = host.absolute(word);
            let names_the_file = path.file_name().is_some_and(is_skill_file) && !path.is_dir();
            path.symlink_metadata()
                .ok()
                .map(|_| if names_the_file { files::parent(&path).to_owned() } else { path.clone() })
        };
        let folders: Vec<Option<PathBuf>> = wanted.iter().map(as_folder).collect();
        let mut inventory = self.look(host, settings)?;
        if inventory.roots.is_empty() && wanted.is_empty() {
            return Err(no_agent(host));
        }
        let walker = self.walker(host, settings)?;
        let held: Vec<Vec<usize>> = folders
            .iter()
            .map(|folder| folder.as_ref().map(|dir| inventory.add_folder(dir, &walker)).unwrap_or_default())
            .collect();
        let library = Library::read(inventory, settings);
        let mut focus = vec![wanted.is_empty(); library.skills.len()];
        for (word, held) in wanted.iter().zip(held) {
            let meant = if held.is_empty() { library.find(host, word)? } else { held };
            meant.into_iter().for_each(|at| focus[at] = true);
        }
        Ok((library, focus))
    }

    /// The flags that give another command the same scope, each after a space.
    pub fn flags(&self) -> String {
        let named = self.roots.iter().map(|root| ("root", root));
        let named =
            named.chain(self.out.iter().map(|out| ("out", out))).chain(self.rules.iter().map(|file| ("rules", file)));
        named.map(|(flag, path)| format!(" --{flag} {}", escape::shell(&path.to_string_lossy()))).collect()
    }
}

fn no_agent(host: &Host) -> Error {
    let names = ["OPENCLAW_STATE_DIR", "OPENCLAW_CONFIG_PATH", "OPENCLAW_HOME"];
    let set = names.iter().find_map(|name| Some((name, host.var(name)?)));
    let lead = set
        .map(|(name, path)| text!(" {name} is {path}; check that.", "{name} 为 {path}，请核对。"))
        .unwrap_or_default();
    Error::usage(text!(
        "no agent was found on this machine.{lead} To look after any folder of skills, name it:\n  skill-guardian scan --root path/to/skills\n  skill-guardian check path/to/skills",
        "这台机器上没有找到智能体。{lead}可以直接指定 Skill 所在的文件夹：\n  skill-guardian scan --root path/to/skills\n  skill-guardian check path/to/skills";
        lead
    ))
}
