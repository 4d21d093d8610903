//! Finds every skill below a folder. It is generous: whether an agent would load one is decided elsewhere.

use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use rayon::prelude::*;

use super::listing::{DirEntry, Listing, Part, Unread, list};
pub use super::listing::{OUTPUT_MARKER, SupportingFile};
use crate::base::files::{self, Stamp};
use crate::base::write::TEMPORARY_PREFIX;
use crate::base::{Result, limits, paths};
use crate::settings::{Globs, Settings};

pub const SKILL_FILE: &str = "SKILL.md";

/// In any letter case: a `skill.md` is read too, and reported.
pub fn is_skill_file(name: impl AsRef<std::ffi::OsStr>) -> bool {
    name.as_ref().eq_ignore_ascii_case(SKILL_FILE)
}

pub fn holds_skill(dir: &Path) -> bool {
    files::names_in(dir).iter().any(is_skill_file)
}

/// A skill on disk, not yet read.
#[derive(Clone, Debug, Hash)]
pub struct Found {
    pub path: PathBuf,
    /// The skill's folder with links resolved: what makes two paths the same skill.
    pub real_dir: PathBuf,
    pub stamp: Stamp,
    /// Those in which a change is news.
    pub files: Vec<SupportingFile>,
    /// All its other files: volatile, ignored, or beside a ledger.
    pub untracked: Vec<SupportingFile>,
    /// What the listing could not enter or follow.
    pub unread: Vec<Unread>,
    /// It has more files than we list.
    pub truncated: bool,
    /// Its file is spelt `SKILL.md`, and is no link.
    pub is_plain: bool,
    /// Its folder holds nothing else, not even what is ignored.
    pub is_alone: bool,
    /// The names in its folder that start with a dot, where installers keep their records.
    pub dot_entries: Vec<OsString>,
    /// The name of a command file. It has no folder of its own, so `real_dir` is the file.
    pub command: Option<String>,
}

impl Found {
    /// A lone file that an agent lists among its skills.
    pub fn command(name: String, file: &Path) -> io::Result<Self> {
        Ok(Self {
            path: file.to_owned(),
            real_dir: paths::canonical(file)?,
            stamp: Stamp::of(&fs::metadata(file)?),
            files: Vec::new(),
            untracked: Vec::new(),
            unread: Vec::new(),
            truncated: false,
            is_plain: false,
            is_alone: false,
            dot_entries: Vec::new(),
            command: Some(name),
        })
    }
}

#[derive(Default)]
pub struct Walked {
    pub found: Vec<Found>,
    pub unreadable: Vec<(PathBuf, io::Error)>,
}

pub struct Walker {
    ignored: Globs,
    /// What the operator added to `ignored`. Unlike the rest of it, that is not checked either.
    unchecked: Option<Globs>,
    volatile: Globs,
    hidden_folders: Vec<String>,
    /// Folders that are ours.
    excluded: Vec<PathBuf>,
}

#[derive(Clone)]
struct Folder {
    path: PathBuf,
    real: PathBuf,
    /// The link out of the root through which it was reached.
    behind: Option<PathBuf>,
}

/// Folders to search next, each with whether it is a link.
type Children = Vec<(Folder, bool)>;

impl Walker {
    pub fn new(settings: &Settings, excluded: Vec<PathBuf>) -> Result<Self> {
        Ok(Self {
            ignored: Globs::new(&settings.scan.ignore, &settings.origin)?,
            unchecked: Some(Globs::new(&settings.own_ignores()?, &settings.origin)?),
            volatile: Globs::new(&settings.scan.volatile, &settings.origin)?,
            hidden_folders: settings.scan.hidden_folders.clone(),
            excluded,
        })
    }

    /// For a stranger's skill, which could name a folder after anything that the operator ignores.
    pub fn leaving_nothing_out(self) -> Self {
        Self {
            unchecked: None,
            ..self
        }
    }

    /// With `container`, a `SKILL.md` in `root` itself does not end the search, so what it hides is still found.
    pub fn walk(&self, root: &Path, container: bool) -> Walked {
        let mut walked = Walked::default();
        let real_root = match paths::canonical(root) {
            Ok(real) => real,
            Err(error) => {
                return Walked {
                    found: Vec::new(),
                    unreadable: vec![(root.to_owned(), error)],
                };
            }
        };
        let mut seen = HashSet::from_iter([real_root.clone().into_os_string()]);
        let mut level = vec![Folder {
            path: root.to_owned(),
            real: real_root.clone(),
            behind: None,
        }];
        // Links wait until the real folders are done, so that a skill goes by its own path where it has one.
        let mut links = Vec::new();
        let mut behind_links = 0;
        while !level.is_empty() {
            let visits: Vec<_> = level
                .par_iter()
                .map(|folder| self.visit(folder, container && folder.path == root))
                .collect();
            let mut next = Vec::new();
            for (folder, visit) in level.into_iter().zip(visits) {
                match visit {
                    Ok((found, children)) => {
                        walked.found.extend(found);
                        if !children.is_empty()
                            && folder.path.components().count()
                                < root.components().count() + limits::FOLDER_DEPTH
                        {
                            for (child, linked) in children {
                                if linked {
                                    links.push(child)
                                } else {
                                    next.push(child)
                                }
                            }
                        }
                    }
                    Err(error) if error.kind() == ErrorKind::NotFound && folder.path != root => {}
                    Err(error) => walked.unreadable.push((folder.path, error)),
                }
            }
            if next.is_empty() {
                // A link to a folder above the root is a loop by way of everything else.
                next = links
                    .drain(..)
                    .filter(|link| !real_root.starts_with(&link.real))
                    .collect();
            }
            next.retain(|folder| seen.insert(folder.real.clone().into_os_string()));
            behind_links += next
                .iter()
                .filter(|folder| {
                    folder
                        .behind
                        .as_ref()
                        .is_some_and(|link| *link != folder.path)
                })
                .count();
            if behind_links > limits::FOLDERS_PER_LINK {
                let huge: std::collections::BTreeSet<_> = next
                    .iter()
                    .filter_map(|folder| folder.behind.clone())
                    .collect();
                let cause = format!(
                    "this link leads to more than {} folders",
                    limits::FOLDERS_PER_LINK
                );
                walked.unreadable.extend(
                    huge.into_iter()
                        .map(|link| (link, io::Error::other(cause.clone()))),
                );
                next.retain(|folder| folder.behind.is_none());
            }
            level = next;
        }
        walked
            .found
            .par_sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        walked
    }

    /// The skill in exactly this folder.
    pub fn skill_in(&self, dir: &Path) -> io::Result<Option<Found>> {
        let folder = Folder {
            path: dir.to_owned(),
            real: paths::canonical(dir)?,
            behind: None,
        };
        Ok(self.visit(&folder, false)?.0)
    }

    fn visit(&self, folder: &Folder, container: bool) -> io::Result<(Option<Found>, Children)> {
        let mut entries = list(&folder.path)?;
        // Sorted by bytes, `SKILL.md` comes before its other spellings.
        let skill_file = entries
            .iter()
            .position(|entry| is_skill_file(&entry.name) && !entry.kind.is_dir());
        let Some(skill_file) = skill_file.map(|at| entries.remove(at)) else {
            return Ok((None, self.children(folder, entries)));
        };
        let is_alone = entries.is_empty();
        let dot_entries = entries
            .iter()
            .filter(|entry| entry.name.as_encoded_bytes().starts_with(b"."))
            .map(|entry| entry.name.clone())
            .collect();
        let (searched, own) = entries
            .into_iter()
            .partition(|entry| container && entry.path.is_dir());
        let listing = Listing::of(&folder.path, &folder.real, own, |path| self.part_of(path));
        let found = Found {
            // Reading the file reports why it has no stamp.
            stamp: fs::metadata(&skill_file.path)
                .map(|metadata| Stamp::of(&metadata))
                .unwrap_or_default(),
            is_plain: skill_file.name == SKILL_FILE && !skill_file.kind.is_symlink(),
            is_alone,
            dot_entries,
            path: skill_file.path,
            real_dir: folder.real.clone(),
            files: listing.tracked,
            untracked: listing.untracked,
            unread: listing.unread,
            truncated: listing.truncated,
            command: None,
        };
        Ok((Some(found), self.children(folder, searched)))
    }

    fn children(&self, folder: &Folder, entries: Vec<DirEntry>) -> Children {
        let searched = |entry: &DirEntry| {
            let name = entry.name.to_string_lossy();
            let is_folder = entry.kind.is_dir() || entry.kind.is_symlink();
            let is_hidden =
                name.starts_with('.') && !self.hidden_folders.iter().any(|hidden| *hidden == name);
            if is_folder && (is_hidden || self.ignores(&entry.path)) {
                log::info!(
                    "skipped {}: it is hidden, or under `[scan] ignore`",
                    entry.path.display()
                );
                return false;
            }
            is_folder
        };
        let child = |entry: DirEntry| {
            let linked = entry.kind.is_symlink();
            let real = if linked {
                paths::canonical(&entry.path)
                    .ok()
                    .filter(|real| real.is_dir())?
            } else {
                folder.real.join(&entry.name)
            };
            let behind = folder
                .behind
                .clone()
                .or_else(|| linked.then(|| entry.path.clone()));
            Some((
                Folder {
                    path: entry.path,
                    real,
                    behind,
                },
                linked,
            ))
        };
        entries
            .into_par_iter()
            .filter(searched)
            .filter_map(child)
            .collect()
    }

    pub fn ignores(&self, path: &Path) -> bool {
        self.ignored.matches(path)
    }

    /// Whether a change to this is news.
    pub fn is_part_of_a_skill(&self, path: &Path) -> bool {
        self.part_of(path) == Part::Tracked
    }

    fn part_of(&self, path: &Path) -> Part {
        let name = path.file_name().unwrap_or_default();
        let is_temporary = name
            .as_encoded_bytes()
            .starts_with(TEMPORARY_PREFIX.as_bytes());
        if self
            .unchecked
            .as_ref()
            .is_some_and(|globs| globs.matches(path))
            || self
                .excluded
                .iter()
                .any(|ours| ours.as_os_str() == path.as_os_str())
        {
            Part::Foreign
        } else if is_temporary || self.ignored.matches(path) || self.volatile.matches(path) {
            Part::Untracked
        } else {
            Part::Tracked
        }
    }
}
