//! A skill's other files: their hash, and their text for the rules that ask.

use std::fs::File;
use std::io::{
    Read, {self},
};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::listing::{SupportingFile, Unread};
use super::walk::Found;
use crate::base::hash::Fingerprint;
use crate::base::{decode, files, limits};

#[derive(Default)]
pub struct Supporting {
    dir: PathBuf,
    /// Those in which a change is news, sorted by path.
    pub files: Vec<SupportingFile>,
    /// See [`Found::untracked`].
    pub untracked: Vec<SupportingFile>,
    /// See [`Found::unread`].
    pub unlisted: Vec<Unread>,
    hash: OnceLock<String>,
}

impl Supporting {
    pub fn new(dir: &Path, found: &Found) -> Self {
        Self {
            dir: dir.to_owned(),
            files: found.files.clone(),
            untracked: found.untracked.clone(),
            unlisted: found.unread.clone(),
            ..Self::default()
        }
    }

    /// Every file but `SKILL.md`, the tracked ones first.
    pub fn all(&self) -> impl Iterator<Item = &SupportingFile> {
        self.files.iter().chain(&self.untracked)
    }

    /// SHA-256 over each file's path, executable bit and content; empty if there are no files.
    pub fn hash(&self) -> &str {
        if self.files.is_empty() {
            ""
        } else {
            self.hash.get_or_init(|| self.digest())
        }
    }

    /// Past a limit, the hash goes by size and time.
    pub fn is_hashed_whole(&self) -> bool {
        self.files
            .iter()
            .try_fold(limits::HASHED_BYTES_PER_SKILL, |left, file| {
                left.checked_sub(file.stamp.size)
            })
            .is_some()
    }

    fn digest(&self) -> String {
        let mut all = Fingerprint::default();
        let mut budget = limits::HASHED_BYTES_PER_SKILL;
        for file in &self.files {
            let path = self.dir.join(&file.path);
            all.add(file.path.as_os_str().as_encoded_bytes());
            all.add([u8::from(file.stamp.executable)]);
            if let Some(target) = &file.link {
                all.add(target.as_os_str().as_encoded_bytes());
            }
            if !file.regular {
                continue;
            }
            match budget.checked_sub(file.stamp.size) {
                Some(left) if add_content(&mut all, &path, file.stamp.size).is_ok() => {
                    budget = left
                }
                _ => all.add(format!("{} {}", file.stamp.size, file.stamp.modified)),
            }
        }
        all.finish()
    }

    /// The files that are text. Links are left out, since one could lead to any file of the user's.
    pub fn texts(&self) -> impl Iterator<Item = (&Path, String)> {
        self.files
            .iter()
            .filter(|file| file.regular && file.link.is_none())
            .filter_map(|file| {
                let text = decode::decode(
                    &files::read(&self.dir.join(&file.path), limits::TEXT_FILE_BYTES).ok()?,
                )
                .0;
                (!text.contains('\0')).then_some((file.path.as_path(), text))
            })
    }
}

fn add_content(all: &mut Fingerprint, path: &Path, size: u64) -> io::Result<()> {
    let mut file = File::open(path)?.take(size);
    let mut chunk = Vec::with_capacity(size.min(limits::MIB) as usize);
    while (&mut file).take(limits::MIB).read_to_end(&mut chunk)? > 0 {
        all.add(&chunk);
        chunk.clear();
    }
    Ok(())
}
