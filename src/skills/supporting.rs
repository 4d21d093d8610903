//! A skill's other files: their hash, and their text for the rules that ask.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::listing::{Cause, SupportingFile, Unread, refusal};
use super::walk::Found;
use super::windows::{Window, Windows};
use crate::base::hash::Fingerprint;
use crate::base::{files, limits, paths};

#[derive(Default)]
pub struct Supporting {
    dir: PathBuf,
    /// Those in which a change is news, sorted by path.
    pub files: Vec<SupportingFile>,
    /// See [`Found::untracked`].
    pub untracked: Vec<SupportingFile>,
    /// See [`Found::unread`].
    pub unlisted: Vec<Unread>,
    /// See [`Found::is_alone`].
    pub is_known_empty: bool,
    hash: OnceLock<String>,
    unread: OnceLock<Vec<Unread>>,
    /// The links to each file.
    links: OnceLock<HashMap<PathBuf, Vec<PathBuf>>>,
}

impl Supporting {
    pub fn new(dir: &Path, found: &Found) -> Self {
        Self {
            dir: dir.to_owned(),
            files: found.files.clone(),
            untracked: found.untracked.clone(),
            unlisted: found.unread.clone(),
            is_known_empty: found.is_alone,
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

    pub fn is_tracked(&self, path: &Path) -> bool {
        self.files
            .binary_search_by(|known| known.path.as_path().cmp(path))
            .is_ok()
    }

    /// The files that have content of their own, each with whether it fits in what rules read.
    fn plain(&self) -> impl Iterator<Item = (&SupportingFile, bool)> {
        let mut room = limits::CHECKED_BYTES_PER_SKILL;
        let plain = self
            .all()
            .filter(|file| file.regular && file.link.is_none());
        plain.map(move |file| {
            let fits = file.stamp.size <= room;
            if fits {
                room -= file.stamp.size;
            }
            (file, fits)
        })
    }

    /// The files that rules read. What a link inside the skill leads to is among them under its own name.
    pub fn checked(&self) -> impl Iterator<Item = &SupportingFile> {
        self.plain().filter_map(|(file, fits)| fits.then_some(file))
    }

    /// The other names that links in the skill give this file.
    pub fn links_to(&self, path: &Path) -> impl Iterator<Item = &PathBuf> {
        let links = self.links.get_or_init(|| {
            let mut links: HashMap<PathBuf, Vec<PathBuf>> = HashMap::new();
            for file in self
                .all()
                .filter(|file| file.regular && file.link.is_some())
            {
                if let Ok(dir) = paths::canonical(&self.dir)
                    && let Ok(real) = paths::canonical(dir.join(&file.path))
                    && let Ok(target) = real.strip_prefix(&dir)
                {
                    links
                        .entry(target.to_owned())
                        .or_default()
                        .push(file.path.clone());
                }
            }
            links
        });
        links.get(path).into_iter().flatten()
    }

    /// All that rules cannot see.
    pub fn unread(&self) -> &[Unread] {
        self.unread.get_or_init(|| {
            let mut unread = self.unlisted.clone();
            for (file, fits) in self.plain() {
                let cause = match File::open(self.dir.join(&file.path)) {
                    Ok(_) => (!fits).then_some(Cause::TooLarge),
                    Err(error) => refusal(&error),
                };
                unread.extend(cause.map(|cause| Unread {
                    path: file.path.clone(),
                    cause,
                    is_tracked: self.is_tracked(&file.path),
                }));
            }
            unread
        })
    }

    /// The text of one of [`Self::checked`]. A file that cannot be opened has none, and is among [`Self::unread`].
    pub fn windows(
        &self,
        file: &SupportingFile,
    ) -> impl Iterator<Item = io::Result<Window>> + use<> {
        Windows::open(&self.dir.join(&file.path), file.stamp.size)
            .into_iter()
            .flatten()
    }

    /// Judged by how it starts.
    pub fn is_text(&self, file: &SupportingFile) -> bool {
        file.regular
            && file.link.is_none()
            && matches!(self.windows(file).next(), Some(Ok(start)) if !start.is_binary)
    }

    /// The whole of each file that is text and that a plugin can be given.
    pub fn texts(&self) -> impl Iterator<Item = (&Path, String)> {
        self.checked().filter_map(|file| {
            let most = limits::PLUGIN_TEXT_PER_SKILL as u64;
            // What is too large or cannot be opened is a finding of its own.
            let whole = Window::of(&files::read(&self.dir.join(&file.path), most).ok()?);
            (!whole.is_binary).then_some((file.path.as_path(), whole.text))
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
