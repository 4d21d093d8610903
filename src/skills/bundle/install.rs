//! Puts a bundle in a skill's folder. The new folder is built beside the old one and swapped in, so
//! that neither an agent nor a killed run ever meets half of each.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Bundle, is_safe_path, modes};
use crate::base::write::{TEMPORARY_PREFIX, rename};
use crate::base::{Error, Result, files, hash, paths};
use crate::skills::walk::is_skill_file;

/// Whether a new skill must stay out of this place: a link leads elsewhere, and a `SKILL.md` would hide those below it.
pub fn is_taken(dir: &Path) -> bool {
    let is_skill = |entry: walkdir::DirEntry| is_skill_file(entry.file_name());
    let holds_skill = || {
        WalkDir::new(dir)
            .follow_links(true)
            .into_iter()
            .flatten()
            .any(is_skill)
    };
    dir.symlink_metadata()
        .is_ok_and(|metadata| !metadata.is_dir() || holds_skill())
}

impl Bundle {
    /// Replaces the files of `replaced`, which the caller has saved or verified, and keeps every other
    /// file in `dir`: `.env`, `.git`, logs. Callers hold a lock.
    pub fn install(&self, dir: &Path, replaced: &Self) -> Result<()> {
        let [dir, staged, aside] = &places(dir);
        self.refuse_obstacles(dir, replaced)?;
        let attempt = || {
            recover(dir, staged, aside)?;
            self.write_to(staged)?;
            if !dir.exists() {
                return rename(staged, dir);
            }
            carry_over(dir, staged, replaced)?;
            swap(staged, dir, aside)
        };
        let outcome = attempt().map_err(|error| Error::writing(dir, error));
        // It holds only the old files, or an attempt that failed, and the next install removes it too.
        let _ = modes::remove_tree(staged);
        if self.files.is_empty() {
            // It stays if it still holds files that were never ours.
            let _ = fs::remove_dir(dir);
        }
        outcome
    }

    /// No link is written through or replaced, and no file of which there is no copy.
    fn refuse_obstacles(&self, dir: &Path, replaced: &Self) -> Result<()> {
        for name in replaced.changed_paths(self) {
            for part in Path::new(name)
                .ancestors()
                .filter(|part| !part.as_os_str().is_empty())
            {
                let path = dir.join(part);
                let Ok(metadata) = path.symlink_metadata() else {
                    continue;
                };
                let path = path.display();
                // A disk that ignores case finds `skill.md` under `SKILL.md`. On others, `carry_over` tells them apart.
                let lower = paths::slashed(part).to_lowercase();
                let is_ours = replaced.files.keys().any(|it| it.to_lowercase() == lower);
                if metadata.is_symlink() {
                    return Err(Error::incomplete(text!(
                        "{path} is a link, and nothing outside a skill's folder is changed. Replace it with a copy, or link the whole folder; then run again.",
                        "{path} 是链接，而 Skill 文件夹之外的内容不会被改动。请把它换成副本，或改为链接整个文件夹，然后重试。"
                    )));
                }
                if !metadata.is_dir() && !is_ours {
                    return Err(Error::incomplete(text!(
                        "{path} would be overwritten, and no copy of it is kept. Move it away, and run again.",
                        "{path} 会被覆盖，且没有它的副本。请先移走它，然后重试。"
                    )));
                }
            }
        }
        Ok(())
    }

    /// Writes the files into a folder that holds none of them yet.
    pub fn write_to(&self, dir: &Path) -> io::Result<()> {
        fs::create_dir_all(dir)?;
        for (name, file) in &self.files {
            if !is_safe_path(name) {
                return Err(io::Error::other(format!(
                    "{name:?} is not a path inside the skill, or not one that this system allows"
                )));
            }
            let path = dir.join(name);
            fs::create_dir_all(files::parent(&path))?;
            let mut options = fs::File::options();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(
                &mut options,
                match (file.executable, file.private) {
                    (true, false) => 0o777,
                    (true, true) => 0o700,
                    (false, false) => 0o666,
                    (false, true) => 0o600,
                },
            );
            let opened = options.write(true).create_new(true).open(path);
            let mut written = opened.map_err(|error| match error.kind() {
                io::ErrorKind::AlreadyExists => io::Error::other(format!(
                    "this disk takes {name:?} for another file of the skill; rename one of them"
                )),
                _ => error,
            })?;
            written.write_all(&file.bytes)?;
            written.sync_all()?;
        }
        Ok(())
    }
}

/// Clears up after an install into `dir` that was killed. Callers hold the same lock.
pub fn tidy(dir: &Path) -> Result<()> {
    let [dir, staged, aside] = &places(dir);
    recover(dir, staged, aside).map_err(|error| Error::writing(dir, error))
}

/// The real folder, where its successor is built, and where it may be put aside.
fn places(dir: &Path) -> [PathBuf; 3] {
    let dir = paths::real(dir);
    let id = &hash::sha256(dir.as_os_str().as_encoded_bytes())[..16];
    let [staged, aside] = ["new", "old"]
        .map(|role| files::parent(&dir).join(format!("{TEMPORARY_PREFIX}{role}-{id}")));
    [dir, staged, aside]
}

fn recover(dir: &Path, staged: &Path, aside: &Path) -> io::Result<()> {
    if aside.exists() && !dir.exists() {
        rename(aside, dir)?;
    }
    [staged, aside]
        .into_iter()
        .filter(|leftover| leftover.exists())
        .try_for_each(modes::remove_tree)
}

/// Links what is not ours into the new folder, and gives what stays ours its old permissions.
fn carry_over(old: &Path, new: &Path, replaced: &Bundle) -> io::Result<()> {
    let mut folders = vec![(new.to_owned(), fs::metadata(old)?.permissions())];
    for entry in WalkDir::new(old).min_depth(1) {
        let entry = entry?;
        let from = entry.path();
        let to = new.join(entry.relative_path());
        let name = paths::slashed(entry.relative_path());
        let is_ours = |path: &String| {
            path.strip_prefix(&name)
                .is_some_and(|rest| rest.starts_with('/'))
        };
        if entry.file_type().is_dir() {
            // A folder that only held replaced files goes with them, unless something else turns up in it.
            if !replaced.files.keys().any(is_ours) || to.is_dir() {
                fs::create_dir_all(&to)?;
            }
            folders.push((to, fs::metadata(from)?.permissions()));
        } else if replaced.files.contains_key(&name) && entry.file_type().is_symlink() {
            // Its content stays the same, or it would have been an obstacle.
            fs::remove_file(&to)?;
            fs::hard_link(from, &to)?;
        } else if replaced.files.contains_key(&name) {
            if to.is_file() {
                modes::inherit(from, &to)?;
            }
        } else if to.symlink_metadata().is_ok() {
            return Err(io::Error::other(format!(
                "{name} would be overwritten, and no copy of it is kept; move it away first"
            )));
        } else {
            fs::create_dir_all(files::parent(&to))?;
            // A hard link to a symbolic link is that link again, and is never followed.
            fs::hard_link(from, &to).or_else(|error| {
                if entry.file_type().is_file() {
                    fs::copy(from, &to).map(drop)
                } else {
                    Err(error)
                }
            })?;
        }
    }
    // Last, since nothing can be put in a folder once it is read-only.
    for (folder, permissions) in folders.into_iter().rev() {
        if folder.is_dir() {
            fs::set_permissions(folder, permissions)?;
        }
    }
    Ok(())
}

/// Afterwards `dir` has the new files, and `staged` the old ones.
fn swap(staged: &Path, dir: &Path, aside: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, staged, CWD, dir, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    // Not every file system can exchange. If this is cut short, the next install brings `aside` back.
    rename(dir, aside)?;
    rename(staged, dir).or_else(|error| rename(aside, dir).and(Err(error)))?;
    rename(aside, staged)
}
