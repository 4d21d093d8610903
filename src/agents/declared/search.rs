//! Searches a root the way that `[agent.search]` describes.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use super::document::fits;
use crate::agents::not_loaded::{NotLoaded, Obstacle};
use crate::base::{files, limits, paths};
use crate::settings::agent_parts::Search;
use crate::skills::walk::SKILL_FILE;

/// The skill files that the agent opens, in its order. A folder counts once, however many links lead to it.
pub fn opened(root: &Path, search: &Search, most_deep: Option<usize>) -> Vec<PathBuf> {
    let Ok(real_root) = paths::canonical(root) else {
        return Vec::new();
    };
    let most_deep = most_deep.unwrap_or(limits::FOLDER_DEPTH);
    let mut opened = Vec::new();
    let mut seen = HashSet::from([real_root.clone()]);
    let mut queue = VecDeque::from([(root.to_owned(), 0)]);
    let mut deep_behind_links = 0;
    while let Some((dir, depth)) = queue.pop_front() {
        let mut names = files::names_in(&dir);
        names.sort();
        let file = dir.join(SKILL_FILE);
        let is_skill = names.iter().any(|name| name == SKILL_FILE) && !file.is_dir();
        if is_skill {
            opened.push(file);
        }
        if depth == most_deep {
            continue;
        }
        for name in names {
            let child = dir.join(&name);
            if skips(search, &name, is_skill) || !child.is_dir() {
                continue;
            }
            // A link to a folder above the root is a loop by way of everything else.
            let real = paths::canonical(&child).ok();
            let Some(real) = real.filter(|real| !real_root.starts_with(real)) else {
                continue;
            };
            // A link may lead to a whole disk.
            if !real.starts_with(&real_root) && !child.join(SKILL_FILE).exists() {
                deep_behind_links += 1;
                if deep_behind_links > limits::FOLDERS_PER_LINK {
                    continue;
                }
            }
            if seen.insert(real) {
                queue.push_back((child, depth + 1));
            }
        }
    }
    if search.sorts_whole_paths {
        opened.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    } else {
        opened.sort();
    }
    opened
}

fn skips(search: &Search, name: &str, is_in_skill: bool) -> bool {
    let in_skills = search.skip_in_skills.iter().filter(|_| is_in_skill);
    let mut patterns = search.skip.iter().chain(in_skills);
    patterns.any(|pattern| fits(pattern, name))
}

/// Why the agent does not open this file.
pub fn why_not(root: &Path, file: &Path, search: &Search, most_deep: Option<usize>) -> NotLoaded {
    let folders: Vec<&Path> = files::parent(file)
        .ancestors()
        .take_while(|dir| *dir != root)
        .collect();
    let skipped = folders.iter().rev().find(|dir| {
        let is_in_skill = dir.with_file_name(SKILL_FILE).exists();
        skips(search, &files::file_name(dir), is_in_skill)
    });
    if let Some(dir) = skipped {
        let dir = dir.display();
        return NotLoaded::new(
            Obstacle::Place,
            text!("the agent does not search {dir}", "智能体不会搜索 {dir}"),
            text!(
                "Move the skill out of that folder, or rename the folder.",
                "把 Skill 移出该文件夹，或给文件夹改名。"
            ),
        );
    }
    if files::file_name(file) != SKILL_FILE {
        return NotLoaded::file_name();
    }
    NotLoaded::too_deep(most_deep.unwrap_or(limits::FOLDER_DEPTH))
}
