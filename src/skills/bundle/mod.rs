//! A skill's files as one value, to be kept, compared, shared and put back. Secrets are never part of it.

mod install;
mod stored;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub use install::{is_taken, tidy};

use super::Skill;
use super::walk::{Walker, is_skill_file};
use crate::base::hash::Fingerprint;
use crate::base::{Error, Result, decode, files, limits, write};
use crate::settings::{Globs, Settings};
use crate::text::diff;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Bundle {
    /// By path below the skill's folder, with `/`.
    pub files: BTreeMap<String, File>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct File {
    pub bytes: Vec<u8>,
    pub executable: bool,
}

/// Makes bundles of skills on disk.
pub struct Packer {
    private: Globs,
    public: Globs,
}

pub struct Packed {
    pub bundle: Bundle,
    /// Links, and files past the size limits. Private files are not named here.
    pub left_out: Vec<String>,
}

impl Packer {
    pub fn new(settings: &Settings) -> Result<Self> {
        let globs = |list: &[String]| {
            Globs::new(
                &list
                    .iter()
                    .map(|glob| glob.to_lowercase())
                    .collect::<Vec<_>>(),
                &settings.origin,
            )
        };
        Ok(Self {
            private: globs(&settings.scan.private)?,
            public: globs(&settings.scan.not_private)?,
        })
    }

    /// A file that holds secrets, by its name or the name of a folder above it.
    pub fn is_private(&self, relative: &str) -> bool {
        let lower = relative.to_lowercase();
        Path::new(&lower)
            .ancestors()
            .any(|part| self.private.matches(part) && !self.public.matches(part))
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
        let bytes = files::read(&skill.path, limits::SKILL_FILE_BYTES)
            .map_err(|error| Error::reading(&skill.path, error))?;
        let mut packed = Packed {
            bundle: Bundle::default(),
            left_out: Vec::new(),
        };
        packed.bundle.files.insert(
            files::file_name(&skill.path),
            File {
                bytes,
                executable: false,
            },
        );
        let mut room = limits::BUNDLE_BYTES;
        for file in &skill.supporting.files {
            let name = file
                .path
                .to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/");
            if self.is_private(&name) {
                continue;
            }
            let portable =
                file.link.is_none() && file.path.to_str().is_some() && is_safe_path(&name);
            match portable.then(|| {
                files::read(
                    &skill.dir().join(&file.path),
                    room.min(limits::BUNDLE_FILE_BYTES),
                )
            }) {
                Some(Ok(bytes)) if holds_private_key(&bytes) => {}
                Some(Ok(bytes)) => {
                    room -= bytes.len() as u64;
                    packed.bundle.files.insert(
                        name,
                        File {
                            bytes,
                            executable: file.stamp.executable,
                        },
                    );
                }
                _ => packed.left_out.push(name),
            }
        }
        Ok(packed)
    }
}

/// A key file under any name: PEM, or a service account's JSON.
fn holds_private_key(bytes: &[u8]) -> bool {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]);
    head.trim_start().starts_with(['-', '{'])
        && head.contains("-----BEGIN")
        && head.contains("PRIVATE KEY-----")
}

/// Whether a path stays below the folder that it is joined to, on any system.
pub fn is_safe_path(path: &str) -> bool {
    let is_safe = |part: &str| {
        !matches!(part, "" | "." | "..") && part.len() <= 255 && !part.eq_ignore_ascii_case(".git")
    };
    path.split('/').all(is_safe)
        && !path.contains(|c: char| c == '\\' || c.is_control() || (cfg!(windows) && c == ':'))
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
    fn secrets_are_known_by_name_in_any_case_and_templates_are_not_secrets() {
        let packer = Packer::new(&Settings::with("")).unwrap();
        for path in [
            ".env",
            "conf/.ENV.local",
            "prod.env",
            "certs/Server.KEY",
            ".ssh/config",
            "id_ed25519",
            "credentials.json",
        ] {
            assert!(packer.is_private(path), "{path}");
        }
        for path in [".env.example", "scripts/keys.py", "docs/environment.md"] {
            assert!(!packer.is_private(path), "{path}");
        }
    }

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
