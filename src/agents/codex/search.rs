//! How Codex searches one root.

use std::collections::{HashSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use crate::agents::not_loaded::{NotLoaded, Obstacle};
use crate::base::{files, paths};
use crate::skills::walk::SKILL_FILE;

const DEPTH: usize = 6;
const FOLDERS: usize = 2_000;

pub struct Search {
    /// The files that Codex opens.
    pub opened: Vec<PathBuf>,
    is_cut_short: bool,
}

impl Search {
    /// What cannot be read is left to the inventory's own walk, which reports it.
    pub fn of(root: &Path) -> Self {
        let mut search = Self {
            opened: Vec::new(),
            is_cut_short: false,
        };
        let Ok(real_root) = paths::canonical(root) else {
            return search;
        };
        let mut seen = HashSet::from([real_root.clone()]);
        let mut queue = VecDeque::from([(root.to_owned(), real_root, 0)]);
        while let Some((dir, real_dir, depth)) = queue.pop_front() {
            let mut entries: Vec<_> = fs::read_dir(&dir).into_iter().flatten().flatten().collect();
            entries.sort_by_cached_key(fs::DirEntry::file_name);
            for entry in entries {
                let name = entry.file_name();
                let Ok(kind) = entry.file_type() else {
                    continue;
                };
                if kind.is_file() && name == SKILL_FILE {
                    search.opened.push(entry.path());
                }
                if depth == DEPTH || name.as_encoded_bytes().starts_with(b".") {
                    continue;
                }
                let real = if kind.is_symlink() {
                    paths::canonical(entry.path())
                        .ok()
                        .filter(|real| real.is_dir())
                } else {
                    kind.is_dir().then(|| real_dir.join(&name))
                };
                let Some(real) = real.filter(|real| !seen.contains(real)) else {
                    continue;
                };
                if seen.len() == FOLDERS {
                    search.is_cut_short = true;
                } else {
                    seen.insert(real.clone());
                    queue.push_back((entry.path(), real, depth + 1));
                }
            }
        }
        search
    }

    /// Why it did not come to a skill's file in this root.
    pub fn why_not(&self, root: &Path, file: &Path) -> NotLoaded {
        let dir = files::parent(file);
        let below = dir.strip_prefix(root).unwrap_or(dir);
        let root = root.display();
        let is_hidden = |name: &&std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
        if files::file_name(file) != SKILL_FILE {
            NotLoaded::file_name()
        } else if let Some(hidden) = below.iter().find(is_hidden) {
            let hidden = hidden.display();
            NotLoaded::new(
                Obstacle::Place,
                text!(
                    "Codex does not search the hidden folder {hidden}",
                    "Codex 不搜索隐藏文件夹 {hidden}"
                ),
                text!(
                    "Move the skill's folder directly into {root}.",
                    "请把该 Skill 的文件夹直接移到 {root} 下。"
                ),
            )
        } else if file.is_symlink() {
            let dir = dir.display();
            NotLoaded::new(
                Obstacle::Place,
                text!(
                    "its SKILL.md is a link, which Codex ignores",
                    "它的 SKILL.md 是链接，Codex 会忽略"
                ),
                text!(
                    "Make the folder {dir} the link instead, or copy the file into it.",
                    "请改为把文件夹 {dir} 做成链接，或把文件复制进去。"
                ),
            )
        } else if self.is_cut_short && below.iter().count() <= DEPTH {
            NotLoaded::new(
                Obstacle::CountLimit,
                text!(
                    "Codex stops searching {root} after {FOLDERS} folders",
                    "Codex 在 {root} 中搜索 {FOLDERS} 个文件夹后即停止"
                ),
                text!(
                    "Move the folders that you do not need out of {root}.",
                    "请把不需要的文件夹移出 {root}。"
                ),
            )
        } else {
            let mut reason = NotLoaded::too_deep(DEPTH);
            reason.why.fix = text!(
                "Move the skill's folder directly into {root}.",
                "请把该 Skill 的文件夹直接移到 {root} 下。"
            );
            reason
        }
    }
}
