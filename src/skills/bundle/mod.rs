//! A skill's files as one value, to be kept, compared, shared and put back. Secrets are never part of it.

mod install;
mod left_out;
mod modes;
mod pack;
mod private;
mod stored;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fs, io};

pub use install::{is_taken, tidy};
pub use left_out::{LeftOut, Reason};
pub use pack::{Packed, Packer};

use super::Skill;
use super::walk::is_skill_file;
use crate::base::hash::Fingerprint;
use crate::base::{Error, Result, decode, files, paths, write};
use crate::text::diff;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Bundle {
    /// By path below the skill's folder, with `/`.
    pub files: BTreeMap<String, File>,
}

#[derive(Clone, Default)]
pub struct File {
    pub bytes: Vec<u8>,
    pub executable: bool,
    /// Only its owner may read it. That depends on a machine's umask, so it is no part of a hash or a comparison.
    pub private: bool,
}

impl PartialEq for File {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes && self.executable == other.executable
    }
}

impl Eq for File {}

impl File {
    pub fn read(path: &Path, limit: u64) -> io::Result<Self> {
        let metadata = fs::metadata(path)?;
        Ok(Self {
            bytes: files::read(path, limit)?,
            executable: files::is_executable(path, &metadata),
            private: modes::is_private(&metadata),
        })
    }
}

/// Whether a path stays below the folder that it is joined to, on any system.
pub fn is_safe_path(path: &str) -> bool {
    let is_safe = |part: &str| {
        !matches!(part, "" | "." | "..") && part.len() <= 255 && !part.eq_ignore_ascii_case(".git")
    };
    let is_forbidden = cfg!(windows) && path.split('/').any(paths::is_forbidden_on_windows);
    path.split('/').all(is_safe)
        && !is_forbidden
        && !path.contains(|c: char| c == '\\' || c.is_control())
}

impl Bundle {
    /// SHA-256 over every path, executable bit and content.
    pub fn hash(&self) -> String {
        let mut all = Fingerprint::default();
        for (path, file) in &self.files {
            all.add(path);
            all.add([u8::from(file.executable)]);
            all.add(&file.bytes);
        }
        all.finish()
    }

    /// Its `SKILL.md`, in the letter case that it has.
    pub fn skill_file(&self) -> Option<(&String, &File)> {
        self.files.iter().find(|(name, _)| is_skill_file(name))
    }

    /// The skill that it holds, as if it were in `dir`, without its supporting files.
    pub fn skill(&self, dir: &Path) -> Option<Skill> {
        self.skill_file()
            .map(|(name, file)| Skill::from_bytes(&dir.join(name), &file.bytes))
    }

    /// The files, in a temporary folder.
    pub fn stage(&self) -> Result<tempfile::TempDir> {
        let dir = write::scratch()?;
        self.write_to(dir.path())
            .map_err(|error| Error::writing(dir.path(), error))?;
        Ok(dir)
    }

    /// The paths that were added, changed or removed on the way to `newer`.
    pub fn changed_paths<'a>(&'a self, newer: &'a Self) -> Vec<&'a String> {
        let paths: BTreeSet<&String> = self.files.keys().chain(newer.files.keys()).collect();
        paths
            .into_iter()
            .filter(|path| self.files.get(*path) != newer.files.get(*path))
            .collect()
    }

    /// A unified diff of every file. `mask` sees each whole text first.
    pub fn diff(&self, newer: &Self, mask: impl Fn(&str) -> String) -> String {
        let of_file = |path: &String| {
            let sides = [("a", self.files.get(path)), ("b", newer.files.get(path))];
            let [old_name, new_name] = sides.map(|(side, file)| {
                file.map_or("/dev/null".to_owned(), |_| format!("{side}/{path}"))
            });
            let [old, new] = sides.map(|(_, file)| {
                file.map(|file| decode::decode(&file.bytes).0)
                    .unwrap_or_default()
            });
            let [was, is] = sides.map(|(_, file)| {
                file.map(|file| if file.executable { "100755" } else { "100644" })
            });
            let modes = was
                .zip(is)
                .filter(|(was, is)| was != is)
                .map(|(was, is)| format!("old mode {was}\nnew mode {is}\n"));
            let content = if old.contains('\0') || new.contains('\0') {
                String::new()
            } else {
                diff::unified(&old_name, &mask(&old), &new_name, &mask(&new))
            };
            // Binary files, and changes of encoding, line endings or a masked secret, have no lines to show.
            let unshown = content.is_empty()
                && sides[0].1.map(|file| &file.bytes) != sides[1].1.map(|file| &file.bytes);
            let content = if unshown {
                format!("Files {old_name} and {new_name} differ\n")
            } else {
                content
            };
            format!(
                "diff --git a/{path} b/{path}\n{}{content}",
                modes.unwrap_or_default()
            )
        };
        self.changed_paths(newer).into_iter().map(of_file).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_safe_path_leaves_its_folder() {
        assert!(is_safe_path("scripts/天气 a.sh"));
        for path in [
            "",
            "/etc/x",
            "../x",
            "a/../../x",
            "a//b",
            "a\\..\\b",
            ".GIT/hooks/x",
            "a\nb",
        ] {
            assert!(!is_safe_path(path), "{path}");
        }
    }
}
