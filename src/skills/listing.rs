//! Lists every file of one skill, and what stood in the way.
//!
//! A change to a *tracked* file is news. The others, such as logs and `node_modules`, are only checked.

use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::base::files::Stamp;
use crate::base::{limits, paths};

/// Our ledger marks a folder as our output, wherever it is.
pub const OUTPUT_MARKER: &str = ".skill-guardian-guides.json";

#[derive(Clone, Debug, Hash)]
pub struct SupportingFile {
    /// Relative to the skill's folder.
    pub path: PathBuf,
    pub stamp: Stamp,
    /// Its target, if it is a link.
    pub link: Option<PathBuf>,
    /// A regular file, or a link to one.
    pub regular: bool,
}

/// A part of a skill that was not read.
#[derive(Clone, Debug, Hash)]
pub struct Unread {
    /// Relative to the skill's folder.
    pub path: PathBuf,
    pub cause: Cause,
    pub is_tracked: bool,
}

#[derive(Clone, Debug, Hash)]
pub enum Cause {
    /// The system refused, in these words.
    Refused(String),
    /// A link out of the skill is not followed, since it could lead to any file of the user's.
    LeadsOutside,
    /// A pipe, a socket or a device.
    Special,
    /// The listing of untracked files stopped here.
    TooMany,
    /// It does not fit in what rules read of one skill.
    TooLarge,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Tracked,
    Untracked,
    /// Not the skill's at all, such as our own output.
    Foreign,
}

/// Each list is sorted by path.
#[derive(Default)]
pub struct Listing {
    pub tracked: Vec<SupportingFile>,
    pub untracked: Vec<SupportingFile>,
    pub unread: Vec<Unread>,
    /// It has more tracked files than we list.
    pub truncated: bool,
}

impl Listing {
    /// Lists `entries`, which are in the skill's folder `dir`, and all below them.
    pub fn of(
        dir: &Path,
        real_dir: &Path,
        entries: Vec<DirEntry>,
        part_of: impl Fn(&Path) -> Part,
    ) -> Self {
        let mut listing = Self::default();
        let mut pending: Vec<_> = entries.into_iter().map(|entry| (entry, true)).collect();
        let mut tracked_count = 0;
        let mut untracked_count = 0;
        while let Some((entry, in_tracked_folder)) = pending.pop() {
            let part = part_of(&entry.path);
            if part == Part::Foreign {
                continue;
            }
            let is_tracked = in_tracked_folder && part == Part::Tracked;
            let path = entry.path.strip_prefix(dir).unwrap_or(&entry.path);
            let unread = |cause| Unread {
                path: paths::portable(path),
                cause,
                is_tracked,
            };
            if is_tracked {
                tracked_count += 1;
                if tracked_count > limits::FILES_PER_SKILL {
                    listing.truncated = true;
                    break;
                }
            } else {
                untracked_count += 1;
                if untracked_count == limits::UNTRACKED_FILES_PER_SKILL + 1 {
                    listing.unread.push(unread(Cause::TooMany));
                }
                if untracked_count > limits::UNTRACKED_FILES_PER_SKILL {
                    continue;
                }
            }
            if !entry.kind.is_dir() {
                let (file, obstacle) = examine(&entry, path, real_dir);
                listing.unread.extend(obstacle.map(unread));
                if is_tracked {
                    listing.tracked.push(file);
                } else {
                    listing.untracked.push(file);
                }
                continue;
            }
            match list(&entry.path) {
                Ok(inside) => {
                    let is_output = inside.iter().any(|entry| entry.name == OUTPUT_MARKER);
                    let is_tracked = is_tracked && !is_output;
                    pending.extend(inside.into_iter().map(|entry| (entry, is_tracked)));
                }
                Err(error) => listing.unread.extend(refusal(&error).map(unread)),
            }
        }
        listing.tracked.sort_by(|a, b| a.path.cmp(&b.path));
        listing.untracked.sort_by(|a, b| a.path.cmp(&b.path));
        listing.unread.sort_by(|a, b| a.path.cmp(&b.path));
        listing
    }
}

/// Describes what is not a folder, and says why it cannot be read, if that shows already.
fn examine(entry: &DirEntry, path: &Path, real_dir: &Path) -> (SupportingFile, Option<Cause>) {
    let mut file = SupportingFile {
        path: paths::portable(path),
        stamp: Stamp::default(),
        link: None,
        regular: false,
    };
    if entry.kind.is_symlink() {
        match fs::read_link(&entry.path) {
            Ok(target) => file.link = Some(target),
            Err(error) => return (file, refusal(&error)),
        }
    }
    let metadata = match fs::metadata(&entry.path) {
        Ok(metadata) => metadata,
        // A dead or looping link has nothing behind it.
        Err(error) if file.link.is_some() && error.kind() != ErrorKind::PermissionDenied => {
            return (file, None);
        }
        Err(error) => return (file, refusal(&error)),
    };
    if metadata.is_file() {
        file.regular = true;
        file.stamp = Stamp::of(&metadata);
    }
    let obstacle = if file.link.is_some() {
        let stays_inside =
            paths::canonical(&entry.path).is_ok_and(|real| real.starts_with(real_dir));
        (!stays_inside).then_some(Cause::LeadsOutside)
    } else {
        (!file.regular).then_some(Cause::Special)
    };
    (file, obstacle)
}

/// `None` for what has gone since it was listed.
pub fn refusal(error: &io::Error) -> Option<Cause> {
    (error.kind() != ErrorKind::NotFound).then(|| Cause::Refused(error.to_string()))
}

/// Unlike the standard library's, it does not hold its folder open.
pub struct DirEntry {
    pub path: PathBuf,
    pub name: OsString,
    /// That of a link itself, not of its target.
    pub kind: FileType,
}

/// A folder's entries, sorted by name.
pub fn list(dir: &Path) -> io::Result<Vec<DirEntry>> {
    let listed = fs::read_dir(dir).map_err(|error| match error.kind() {
        ErrorKind::NotADirectory => io::Error::new(error.kind(), "it is not a folder"),
        _ => error,
    })?;
    let mut entries = Vec::new();
    for entry in listed {
        let entry = entry?;
        entries.push(DirEntry {
            path: entry.path(),
            name: entry.file_name(),
            kind: entry.file_type()?,
        });
    }
    entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    Ok(entries)
}
