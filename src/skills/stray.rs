//! What was plainly meant to be a skill, and is none: no walk finds it, and no agent loads it.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::Skill;
use super::fault::{Fault, FaultKind, StrayKind};
use super::frontmatter::{self, Frontmatter};
use super::walk::{OUTPUT_MARKER, is_skill_file};
use crate::base::{Error, Text, decode, files, limits};
use crate::text::escape;

/// Deeper down are projects' own files, which only look like skills.
const DEPTH: usize = 3;
/// What editors and browsers add. Others, such as `.bak` and `.disabled`, are put there on purpose.
const TEXT_ENDINGS: [&str; 5] = ["md", "txt", "markdown", "mdx", "text"];
const ARCHIVE_BYTES: u64 = 16 * limits::MIB;

pub struct Stray {
    pub path: PathBuf,
    /// What the skill would be called.
    pub name: String,
    pub kind: StrayKind,
}

impl Stray {
    /// A stand-in for findings to be about. It has the file's text, where there is any to show or to rename.
    pub fn into_skill(self) -> Skill {
        let bytes = match self.kind {
            StrayKind::DeadLink { .. } | StrayKind::Archive => Vec::new(),
            // The finding is about the name, and holds whether or not the file can be read.
            _ => files::read(&self.path, limits::SKILL_FILE_BYTES).unwrap_or_default(),
        };
        let mut skill = Skill::from_bytes(&self.path, &bytes);
        skill.dirname.clone_from(&self.name);
        skill.name = self.name;
        skill.faults = vec![Fault {
            kind: FaultKind::Stray(self.kind),
            line: 1,
        }];
        skill
    }

    /// For someone who asks for the skill by name.
    pub fn to_error(&self) -> Error {
        let path = self.path.display();
        let cause = self.kind.cause(&self.path);
        let remedy = self.kind.remedy(&self.name);
        Error::usage(
            text!("{path} is not a skill: {cause}. {remedy}", "{path} 不是 Skill：{cause}。{remedy}"; cause, remedy),
        )
    }
}

pub struct Search<'a> {
    pub root: &'a Path,
    /// An agent's root holds nothing but skills. Any other folder may be a whole repository.
    pub is_for_skills_only: bool,
    /// The folders of the skills that were found.
    pub skills: &'a HashSet<&'a Path>,
    /// Every folder above those.
    pub holders: &'a HashSet<&'a Path>,
    pub ignores: &'a dyn Fn(&Path) -> bool,
}

impl Search<'_> {
    pub fn run(&self) -> Vec<Stray> {
        let mut strays = Vec::new();
        self.look(self.root, 0, &mut strays);
        strays
    }

    /// The walk has reported any folder that cannot be read.
    fn look(&self, dir: &Path, depth: usize, strays: &mut Vec<Stray>) {
        if self.skills.contains(dir) {
            return;
        }
        let names = files::names_in(dir);
        let is_output = depth > 0 && names.iter().any(|name| name == OUTPUT_MARKER);
        if is_output || names.iter().any(is_skill_file) {
            return;
        }
        let mut plain_files = Vec::new();
        let mut folders = Vec::new();
        for name in names.iter().filter(|name| !name.starts_with('.')) {
            let path = dir.join(name);
            if self.skills.contains(&*path) || (self.ignores)(&path) {
                continue;
            }
            if path.is_file() {
                plain_files.push(path);
            } else if path.is_dir() {
                folders.push(path);
            } else if depth == 0 || self.holders.contains(dir) {
                strays.extend(dead_link(path));
            }
        }
        let is_a_skills_place =
            !self.holders.contains(dir) && (depth > 0 || !self.is_for_skills_only);
        if is_a_skills_place && let Some(stray) = self.misnamed(dir, depth, &plain_files) {
            strays.push(stray);
            return;
        }
        if depth == 0 {
            strays.extend(plain_files.into_iter().filter_map(|file| self.loose(file)));
        }
        for folder in folders {
            if depth == 0 || (depth < DEPTH && !folder.is_symlink()) {
                self.look(&folder, depth + 1, strays);
            }
        }
    }

    fn misnamed(&self, dir: &Path, depth: usize, candidates: &[PathBuf]) -> Option<Stray> {
        let name = files::file_name(dir);
        let slips: Vec<&PathBuf> = candidates.iter().filter(|file| is_slip(file)).collect();
        let is_meant = |file: &&PathBuf| {
            let called = front(file).and_then(|front| front.text("name"));
            called.is_some_and(|called| called == name || (self.is_for_skills_only && depth == 1))
        };
        let (path, kind) = match slips[..] {
            [only] => (only, StrayKind::Misspelt),
            [first, ..] => (first, StrayKind::Misnamed),
            [] => (candidates.iter().find(is_meant)?, StrayKind::Misnamed),
        };
        Some(Stray {
            path: path.clone(),
            name,
            kind,
        })
    }

    fn loose(&self, path: PathBuf) -> Option<Stray> {
        let stem = path.file_stem()?.to_string_lossy().into_owned();
        if path
            .extension()
            .is_some_and(|ending| ending == "zip" || ending == "skill")
        {
            let is_unpacked = self.root.join(&stem).is_dir();
            let is_meant = self.is_for_skills_only && !is_unpacked && lists_a_skill(&path);
            return is_meant.then_some(Stray {
                path,
                name: stem,
                kind: StrayKind::Archive,
            });
        }
        let name = match front(&path)?.text("name") {
            Some(name) if name.chars().count() <= limits::NAME_CHARS => name,
            _ if self.is_for_skills_only && !stem.eq_ignore_ascii_case("readme") => stem,
            _ => return None,
        };
        Some(Stray {
            path,
            name,
            kind: StrayKind::Loose,
        })
    }
}

fn dead_link(path: PathBuf) -> Option<Stray> {
    let target = fs::read_link(&path).ok()?;
    let is_to_a_file = path
        .extension()
        .and_then(OsStr::to_str)
        .is_some_and(|ending| ending.len() <= 4 && ending.chars().all(|c| c.is_ascii_alphabetic()));
    let is_forbidden = fs::metadata(&path)
        .is_err_and(|error| error.kind() == std::io::ErrorKind::PermissionDenied);
    (!is_to_a_file && !is_forbidden && !path.exists()).then(|| Stray {
        name: files::file_name(&path),
        path,
        kind: StrayKind::DeadLink { target },
    })
}

/// A file's name in lower case, without the endings of text files.
fn stem(file: &Path) -> String {
    let mut stem = files::file_name(file).to_lowercase();
    while let Some((rest, ending)) = stem.trim_end().rsplit_once(['.', '。'])
        && TEXT_ENDINGS.contains(&ending)
    {
        stem = rest.to_owned();
    }
    stem
}

fn is_slip(file: &Path) -> bool {
    let stem = stem(file);
    if stem.contains('.') {
        return false;
    }
    // Browsers number a second download, as in `SKILL (1).md`.
    let letters: String = stem.chars().filter(|c| c.is_alphabetic()).collect();
    let is_certain = letters == "skill" && files::file_name(file).to_lowercase().contains("md");
    is_certain || (strsim::damerau_levenshtein(&letters, "skill") <= 1 && described(file).is_some())
}

/// The frontmatter of a text file that has a description in it.
fn front(file: &Path) -> Option<Frontmatter> {
    let ending = file.extension()?.to_str()?.to_lowercase();
    TEXT_ENDINGS
        .contains(&ending.as_str())
        .then(|| described(file))?
}

/// A file that cannot be read shows no sign of being a skill.
fn described(file: &Path) -> Option<Frontmatter> {
    let bytes = files::read(file, limits::SKILL_FILE_BYTES).ok()?;
    let (front, _) = frontmatter::parse(&decode::decode(&bytes).0);
    front.text("description").is_some().then_some(front)
}

/// A ZIP file holds its members' names as they are.
fn lists_a_skill(archive: &Path) -> bool {
    files::read(archive, ARCHIVE_BYTES)
        .is_ok_and(|bytes| memchr::memmem::find(&bytes, b"SKILL.md").is_some())
}

impl StrayKind {
    pub fn cause(&self, path: &Path) -> Text {
        let file = escape::line(&files::file_name(path));
        match self {
            Self::DeadLink { target } => {
                let target = escape::line(&target.to_string_lossy());
                text!(
                    "{file} is a dead link: {target} does not exist",
                    "{file} 是失效的链接：{target} 不存在"
                )
            }
            Self::Misspelt | Self::Misnamed => text!(
                "the file is named {file}, not SKILL.md",
                "文件名是 {file}，而不是 SKILL.md"
            ),
            Self::Loose => text!(
                "{file} lies loose in the root, and a skill is a folder with a SKILL.md",
                "{file} 直接放在 Skill 目录下，而 Skill 应是含有 SKILL.md 的文件夹"
            ),
            Self::Archive => text!(
                "{file} is an archive that was never unpacked",
                "{file} 是尚未解压的压缩包"
            ),
        }
    }

    /// `name` is the skill's.
    pub fn remedy(&self, name: &str) -> Text {
        let name = escape::line(name);
        match self {
            Self::DeadLink { .. } => text!(
                "Install the skill again, point the link at where it is now, or remove the link.",
                "请重新安装该 Skill、把链接指向它现在的位置，或删除该链接。"
            ),
            Self::Misspelt => text!(
                "Rename it to SKILL.md; `check --fix` does that.",
                "改名为 SKILL.md；`check --fix` 可以代劳。"
            ),
            Self::Misnamed => text!("Rename it to SKILL.md.", "改名为 SKILL.md。"),
            Self::Loose => text!(
                "Move it into a folder of its own, and rename it: {name}/SKILL.md.",
                "把它移到单独的文件夹并改名：{name}/SKILL.md。"
            ),
            Self::Archive => text!(
                "Unpack it, so that there is a {name}/SKILL.md.",
                "请解压，得到 {name}/SKILL.md。"
            ),
        }
    }
}
