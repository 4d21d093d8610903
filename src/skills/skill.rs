//! Turns a skill's files into a [`Skill`]. Reading is tolerant, and remembers each [`Fault`] for the rules.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::fault::{Fault, FaultKind};
use super::frontmatter::Frontmatter;
use super::known_hashes::KnownHashes;
use super::manifest::Manifest;
use super::masking::mask_frontmatter;
use super::memo::Memo;
use super::outline::{BlockKind, Outline};
use super::supporting::Supporting;
use super::walk::{Found, SKILL_FILE};
use crate::base::decode::{self, Encoding};
use crate::base::{files, hash, limits};
use crate::settings::{Settings, SkillEntry};
use crate::skills::{frontmatter, outline};
use crate::text::secrets::Secrets;
use crate::text::words;

/// Headings under which skills without frontmatter keep their description.
const DESCRIPTION_HEADINGS: [&str; 8] = [
    "description",
    "overview",
    "summary",
    "描述",
    "技能描述",
    "功能描述",
    "简介",
    "概述",
];

pub struct Skill {
    /// Its `SKILL.md`, by the path under which it was found.
    pub path: PathBuf,
    pub dirname: String,
    pub name: String,
    pub description: String,
    /// The whole file, decoded, with `\n` line endings. Every offset is into this.
    pub text: String,
    /// The file as read by an agent that assumes UTF-8, where it is not.
    text_as_utf8: Option<String>,
    /// It is a lone command file: [`Self::dir`] is not its own, and nothing there is part of it.
    pub is_command: bool,
    /// MD5 of the file's bytes.
    pub hash: String,
    pub size: u64,
    pub front: Frontmatter,
    /// The frontmatter as read by an agent that assumes UTF-8, where the file is not.
    front_as_utf8: Option<Box<Frontmatter>>,
    /// What the author meant `metadata` to say, however it is spelt.
    pub manifest: Manifest,
    pub faults: Vec<Fault>,
    pub supporting: Supporting,
    /// See [`Found::dot_entries`].
    pub dot_entries: Vec<OsString>,
    /// What earlier scans worked out from these same files.
    pub memo: Memo,
    /// See [`Self::as_written`].
    unmasked: Option<Box<Self>>,
    code: OnceLock<Vec<Range<usize>>>,
    looked_up: Mutex<Vec<(PathBuf, bool)>>,
}

impl Skill {
    /// A file that cannot be read is a skill all the same, with a fault and no text.
    pub fn read(found: &Found) -> Self {
        Self::read_knowing(found, &KnownHashes::default())
    }

    pub fn read_knowing(found: &Found, hashes: &KnownHashes) -> Self {
        let mut skill = match files::read(&found.path, limits::SKILL_FILE_BYTES) {
            Ok(bytes) => match hashes.of(&found.path) {
                Some(hash) => Self::from_hashed(&found.path, &bytes, hash),
                None => Self::from_bytes(&found.path, &bytes),
            },
            Err(error) => {
                let kind = match error.kind() {
                    ErrorKind::FileTooLarge => FaultKind::TooLarge,
                    ErrorKind::InvalidInput => FaultKind::NotAFile,
                    kind if found.path.is_symlink() && kind != ErrorKind::PermissionDenied => {
                        FaultKind::NotAFile
                    }
                    _ => FaultKind::Unreadable {
                        cause: error.to_string(),
                    },
                };
                Self {
                    faults: vec![Fault { kind, line: 1 }],
                    size: found.stamp.size,
                    ..Self::from_bytes(&found.path, b"")
                }
            }
        };
        log::info!(
            "read {}: {} bytes, {} other files",
            found.path.display(),
            skill.size,
            found.files.len()
        );
        if found.truncated {
            skill.faults.push(Fault {
                kind: FaultKind::TooManyFiles,
                line: 1,
            });
        }
        if let Some(name) = &found.command {
            skill.is_command = true;
            skill.name.clone_from(name);
            skill.dirname.clone_from(name);
            skill
                .faults
                .retain(|fault| fault.kind != FaultKind::FileName);
        }
        skill.dot_entries.clone_from(&found.dot_entries);
        skill.supporting = Supporting::new(skill.dir(), found);
        skill
    }

    pub fn from_bytes(path: &Path, bytes: &[u8]) -> Self {
        Self::from_hashed(path, bytes, hash::md5(bytes))
    }

    fn from_hashed(path: &Path, bytes: &[u8], hash: String) -> Self {
        let (text, encoding) = decode::decode(bytes);
        let (front, mut faults) = frontmatter::parse(&text);
        if encoding != Encoding::Utf8 {
            faults.insert(
                0,
                Fault {
                    kind: FaultKind::Encoding(encoding),
                    line: 1,
                },
            );
        }
        if files::file_name(path) != SKILL_FILE {
            faults.insert(
                0,
                Fault {
                    kind: FaultKind::FileName,
                    line: 1,
                },
            );
        }
        let dirname = files::file_name(files::parent(path));
        let name = front
            .text("name")
            .filter(|name| name.chars().count() <= limits::NAME_CHARS);
        let mut skill = Self {
            path: path.to_owned(),
            name: name.unwrap_or_else(|| dirname.trim().to_owned()),
            description: front.text("description").unwrap_or_default(),
            dirname,
            hash,
            size: bytes.len() as u64,
            front_as_utf8: matches!(encoding, Encoding::Legacy(_))
                .then(|| Box::new(frontmatter::parse(&decode::lossy(bytes)).0)),
            text_as_utf8: (encoding != Encoding::Utf8 && str::from_utf8(bytes).is_err())
                .then(|| decode::lossy(bytes)),
            is_command: false,
            manifest: Manifest::as_meant(&front),
            front,
            text,
            faults,
            supporting: Supporting::default(),
            dot_entries: Vec::new(),
            memo: Memo::default(),
            unmasked: None,
            code: OnceLock::new(),
            looked_up: Mutex::default(),
        };
        if skill.description.is_empty() {
            skill.description = skill.description_from_body().unwrap_or_default();
        }
        skill
    }

    /// Masks the keys in its name, description, frontmatter and text, so that no output has to. Offsets still hold.
    pub fn masked(mut self, secrets: &Secrets) -> Self {
        let parts = [&self.name, &self.description, &self.text];
        if parts.iter().all(|part| secrets.find(part).next().is_none()) {
            return self;
        }
        self.unmasked = Some(Box::new(Self {
            name: self.name.clone(),
            ..Self::from_bytes(&self.path, self.text.as_bytes())
        }));
        self.name = secrets.mask(&self.name);
        self.description = secrets.mask(&self.description);
        self.text = secrets.mask(&self.text);
        self.text_as_utf8 = self.text_as_utf8.map(|text| secrets.mask(&text));
        mask_frontmatter(&mut self.front, secrets);
        if let Some(front) = &mut self.front_as_utf8 {
            mask_frontmatter(front, secrets);
        }
        self.manifest = Manifest::as_meant(&self.front);
        self
    }

    /// Its name, description, frontmatter and text with their keys, for what must find them or redacts them itself.
    pub fn as_written(&self) -> &Self {
        self.unmasked.as_deref().unwrap_or(self)
    }

    #[cfg(test)]
    pub fn sample(dirname: &str, text: &str) -> Self {
        Self::from_bytes(
            &Path::new("/skills").join(dirname).join(SKILL_FILE),
            text.as_bytes(),
        )
    }

    /// Whether `SKILL.md` and every supporting file are the same.
    pub fn is_identical_to(&self, other: &Self) -> bool {
        self.hash == other.hash && self.supporting.hash() == other.supporting.hash()
    }

    pub fn dir(&self) -> &Path {
        files::parent(&self.path)
    }

    pub fn text_for_agents(&self) -> &str {
        self.text_as_utf8.as_deref().unwrap_or(&self.text)
    }

    pub fn front_for_agents(&self) -> &Frontmatter {
        self.front_as_utf8.as_deref().unwrap_or(&self.front)
    }

    /// Why the system refused to read it, which says nothing about the skill itself.
    pub fn read_error(&self) -> Option<&str> {
        match &self.faults.first()?.kind {
            FaultKind::Unreadable { cause } => Some(cause),
            _ => None,
        }
    }

    pub fn body(&self) -> &str {
        &self.text[self.front.body_start..]
    }

    /// The body's Markdown structure. It is not kept, since for a large library it is a tenth of the memory.
    pub fn outline(&self) -> Outline {
        Outline::parse(&self.text, self.front.body_start)
    }

    /// Where its code blocks are, found on first use.
    pub fn code(&self) -> &[Range<usize>] {
        self.code.get_or_init(|| self.outline().code().collect())
    }

    /// Its `[[skill]]` entry, by its name or else its folder's.
    pub fn overrides<'a>(&self, settings: &'a Settings) -> Option<&'a SkillEntry> {
        let by_id = |id: &str| settings.skills.iter().find(|entry| entry.id == id);
        by_id(&self.as_written().name).or_else(|| by_id(&self.dirname))
    }

    /// Whether a path, relative to the skill's folder, leads anywhere.
    pub fn has_file(&self, relative: &Path) -> bool {
        if self
            .supporting
            .files
            .iter()
            .any(|file| file.regular && file.path == relative)
        {
            return true;
        }
        let path = self.dir().join(relative);
        let exists = path.exists();
        self.looked_up
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push((path, exists));
        exists
    }

    /// What [`Self::has_file`] asked about beyond the skill's listed files, and the answers.
    pub fn looked_up(&self) -> Vec<(PathBuf, bool)> {
        self.looked_up
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    pub fn line_at(&self, offset: usize) -> usize {
        words::line_at(&self.text, offset)
    }

    /// The line of a frontmatter key, or 1.
    pub fn line_of(&self, key: &str) -> usize {
        self.front.field(key).map_or(1, |field| field.line)
    }

    fn description_from_body(&self) -> Option<String> {
        let blocks = &self.outline().blocks;
        let plain = |block: &outline::Block| outline::plain(&self.text[block.range.clone()]);
        let section = blocks.iter().position(|block| {
            matches!(block.kind, BlockKind::Heading(_))
                && DESCRIPTION_HEADINGS.contains(
                    &plain(block)
                        .to_lowercase()
                        .trim_matches(|c: char| !c.is_alphanumeric()),
                )
        });
        let first_from = |start: usize| {
            let paragraphs = blocks[start..]
                .iter()
                .filter(|block| matches!(block.kind, BlockKind::Paragraph | BlockKind::Quote));
            paragraphs
                .map(plain)
                .find(|text| text.chars().any(char::is_alphanumeric))
        };
        section.and_then(first_from).or_else(|| first_from(0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_frontmatter_the_folder_and_the_body_stand_in() {
        let skill = Skill::sample(
            "菜谱",
            "# 家常菜\n\n作者：厨房\n\n## 描述\n\n推荐**家常菜**，\n并给出做法。\n",
        );
        assert_eq!(
            (skill.name.as_str(), skill.description.as_str()),
            ("菜谱", "推荐家常菜，并给出做法。")
        );
        assert_eq!(
            Skill::sample("a", "# A\n\n![logo](x.png)\n\nCounts\njars.").description,
            "Counts jars."
        );
    }
}
