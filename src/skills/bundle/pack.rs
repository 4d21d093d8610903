//! Makes bundles of skills on disk, and accounts for every file that it does not take.

use std::collections::{BTreeSet, HashSet};
use std::io::ErrorKind;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::left_out::{LeftOut, Reason};
use super::private::{Privacy, holds_private_key};
use super::{Bundle, File, is_safe_path};
use crate::base::write::TEMPORARY_PREFIX;
use crate::base::{Error, Result, files, limits, paths};
use crate::settings::{Globs, Settings};
use crate::skills::Skill;
use crate::skills::fault::FaultKind;
use crate::skills::walk::{OUTPUT_MARKER, Walker};

/// Volatile names that authors also give to folders of their own.
const AMBIGUOUS_FOLDERS: [&str; 2] = ["cache", "logs"];
/// No skill writes to these as it runs.
const AUTHORED_FOLDERS: [&str; 6] = [
    "references",
    "reference",
    "assets",
    "docs",
    "templates",
    "examples",
];
const SOURCE_EXTENSIONS: [&str; 22] = [
    "py", "js", "mjs", "cjs", "jsx", "ts", "tsx", "sh", "bash", "zsh", "ps1", "bat", "rb", "pl",
    "php", "lua", "go", "rs", "java", "swift", "sql", "md",
];

pub struct Packer {
    privacy: Privacy,
    ignored: Globs,
    volatile: Globs,
}

#[derive(Default)]
pub struct Packed {
    pub bundle: Bundle,
    /// Everything else in the folder, but for our own output.
    pub left_out: Vec<LeftOut>,
}

impl Packed {
    /// What is left out though the skill needs it.
    pub fn losses(&self) -> Vec<&LeftOut> {
        self.left_out
            .iter()
            .filter(|it| it.reason.is_loss())
            .collect()
    }

    fn leave(&mut self, path: String, reason: Reason) {
        self.left_out.push(LeftOut { path, reason });
    }
}

impl Packer {
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(Self {
            privacy: Privacy::new(settings)?,
            ignored: Globs::new(&settings.scan.ignore, &settings.origin)?,
            volatile: Globs::new(&settings.scan.volatile, &settings.origin)?,
        })
    }

    /// What is in a skill's folder now; `None` if no skill is.
    pub fn pack_folder(&self, dir: &Path, walker: &Walker) -> Result<Option<(Skill, Bundle)>> {
        let found = dir
            .exists()
            .then(|| walker.skill_in(dir))
            .transpose()
            .map_err(|error| Error::reading(dir, error))?;
        let skill = found.flatten().map(|found| Skill::read(&found));
        skill
            .map(|skill| self.pack(&skill).map(|packed| (skill, packed.bundle)))
            .transpose()
    }

    pub fn pack(&self, skill: &Skill) -> Result<Packed> {
        let own = File::read(&skill.path, limits::SKILL_FILE_BYTES)
            .map_err(|error| Error::reading(&skill.path, error))?;
        let mut packed = Packed::default();
        let own = File {
            executable: false,
            ..own
        };
        packed
            .bundle
            .files
            .insert(files::file_name(&skill.path), own);
        if skill.supporting.is_known_empty {
            return Ok(packed);
        }
        let mut room = limits::BUNDLE_BYTES;
        for (name, entry) in self.candidates(skill, &mut packed) {
            match self.read(&name, &entry, room) {
                Ok(file) => {
                    room -= file.bytes.len() as u64;
                    packed.bundle.files.insert(name, file);
                }
                Err(reason) => packed.leave(name, reason),
            }
        }
        packed.left_out.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(packed)
    }

    pub fn is_private(&self, relative: &str, file: &File) -> bool {
        let mut names = Path::new(relative).ancestors();
        names.any(|name| self.privacy.by_name(&name.to_string_lossy()))
            || holds_private_key(&file.bytes)
            || self.privacy.by_content(relative, &file.bytes)
    }

    /// Whether a file lies in a folder such as `cache/`, which earlier releases left out whole.
    pub fn is_in_volatile_folder(&self, relative: &str) -> bool {
        let mut folders = Path::new(relative).ancestors().skip(1);
        folders.any(|folder| is_ambiguous(folder) && self.volatile.matches(folder))
    }

    /// The files that their names do not rule out. The others are noted in `packed`.
    /// The scan's listing will not do: a large `node_modules` can cut it short before a `cache/` of sources.
    fn candidates(&self, skill: &Skill, packed: &mut Packed) -> Vec<(String, DirEntry)> {
        let listed: HashSet<&Path> = skill
            .supporting
            .files
            .iter()
            .map(|file| file.path.as_path())
            .collect();
        let is_listing_cut = skill
            .faults
            .iter()
            .any(|fault| matches!(fault.kind, FaultKind::TooManyFiles));
        let name_of = |path: &Path| paths::slashed(path.strip_prefix(skill.dir()).unwrap_or(path));
        let mut candidates = Vec::new();
        let mut caches = BTreeSet::new();
        let mut entries = WalkDir::new(skill.dir())
            .min_depth(1)
            .sort_by_file_name()
            .into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    packed.leave(
                        error.path().map_or(".".to_owned(), name_of) + "/",
                        Reason::Unreadable,
                    );
                    continue;
                }
            };
            let name = name_of(entry.path());
            let is_folder = entry.file_type().is_dir();
            let is_ours = entry.path() == skill.path || is_our_output(&entry);
            let reason = self.reason_by_name(&name, &entry);
            if is_ours || reason.is_some() {
                if is_folder {
                    entries.skip_current_dir();
                }
                let name = if is_folder { name + "/" } else { name };
                match reason.filter(|_| !is_ours) {
                    Some(Reason::Volatile) => drop(caches.insert(name)),
                    Some(reason) => packed.leave(name, reason),
                    None => {}
                }
            } else if is_folder {
                continue;
            } else if candidates.len() == limits::FILES_PER_SKILL {
                packed.leave(name, Reason::TooMany);
                break;
            } else if self.is_in_volatile_folder(&name) {
                if is_authored(&name, &entry) {
                    candidates.push((name, entry));
                } else {
                    caches.insert(name);
                }
            } else if is_listing_cut || listed.contains(entry.relative_path()) {
                // What the scan did not list is in a folder of ours, or came since.
                candidates.push((name, entry));
            }
        }
        for name in by_folder(caches, &candidates) {
            packed.leave(name, Reason::Volatile);
        }
        candidates
    }

    fn reason_by_name(&self, name: &str, entry: &DirEntry) -> Option<Reason> {
        let path = entry.path();
        let may_hold_source = entry.file_type().is_dir() && is_ambiguous(path);
        if self.ignored.matches(path) {
            Some(Reason::Ignored)
        } else if self.privacy.by_name(name) {
            Some(Reason::Private)
        } else if self.volatile.matches(path) && !may_hold_source {
            Some(Reason::Volatile)
        } else {
            None
        }
    }

    fn read(&self, name: &str, entry: &DirEntry, room: u64) -> std::result::Result<File, Reason> {
        if entry.file_type().is_symlink() {
            return Err(Reason::Link);
        }
        if entry.relative_path().to_str().is_none() || !is_safe_path(name) {
            return Err(Reason::OddName);
        }
        let file =
            File::read(entry.path(), room.min(limits::BUNDLE_FILE_BYTES)).map_err(|error| {
                match error.kind() {
                    ErrorKind::FileTooLarge => Reason::TooLarge,
                    _ => Reason::Unreadable,
                }
            })?;
        if holds_private_key(&file.bytes) {
            Err(if is_source(name) {
                Reason::HoldsKey
            } else {
                Reason::Private
            })
        } else if self.privacy.by_content(name, &file.bytes) {
            Err(Reason::Private)
        } else {
            Ok(file)
        }
    }
}

/// A cache may hold thousands of files, so a folder from which nothing is taken is named once.
fn by_folder(names: BTreeSet<String>, taken: &[(String, DirEntry)]) -> BTreeSet<String> {
    let used: HashSet<&Path> = taken
        .iter()
        .flat_map(|(name, _)| Path::new(name).ancestors())
        .collect();
    let shorten = |name: String| {
        let folders = Path::new(&name).ancestors().skip(1);
        let unused = folders.filter(|folder| is_ambiguous(folder) && !used.contains(folder));
        unused
            .last()
            .map_or_else(|| name.clone(), |folder| format!("{}/", folder.display()))
    };
    names.into_iter().map(shorten).collect()
}

fn is_our_output(entry: &DirEntry) -> bool {
    entry
        .file_name()
        .as_encoded_bytes()
        .starts_with(TEMPORARY_PREFIX.as_bytes())
        || (entry.file_type().is_dir() && entry.path().join(OUTPUT_MARKER).exists())
}

fn is_ambiguous(folder: &Path) -> bool {
    AMBIGUOUS_FOLDERS.iter().any(|name| folder.ends_with(name))
}

fn is_source(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, extension)| SOURCE_EXTENSIONS.contains(&extension))
}

/// Whether a file in a folder such as `cache/` is the author's, and not something that a run left there.
fn is_authored(name: &str, entry: &DirEntry) -> bool {
    // A run names its files by a date or a hash.
    let digits = entry
        .file_name()
        .as_encoded_bytes()
        .iter()
        .filter(|byte| byte.is_ascii_digit());
    let is_generated = digits.count() >= 6;
    let is_script = Path::new(name).extension().is_none() && files::is_program(entry.path());
    let is_material = AUTHORED_FOLDERS
        .iter()
        .any(|folder| Path::new(name).starts_with(folder));
    entry.file_type().is_file()
        && (is_material || (!is_generated && (is_source(name) || is_script)))
}
