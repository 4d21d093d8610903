//! Which files Claude Code opens in one root, and what it calls them.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::roots::{Holds, Source};
use crate::agents::inventory::Inventory;
use crate::agents::not_loaded::{NotLoaded, Obstacle};
use crate::base::{files, limits};
use crate::skills::walk::{SKILL_FILE, Walker, is_skill_file};
use crate::text::collate;

/// Returns the root's position in the inventory.
pub fn add(source: &Source, inventory: &mut Inventory, walker: &Walker) -> usize {
    let dir = &source.dir;
    match source.holds {
        Holds::Skills => {
            let opened = skill_files(source, walker);
            inventory.add_searched_root(dir, source.kind(), walker, opened, |file| {
                why_not(dir, file)
            })
        }
        Holds::Commands => {
            let named = command_files(dir)
                .into_iter()
                .map(|file| (name_of(source, &file), file));
            inventory.add_command_root(dir, source.kind(), named.collect())
        }
    }
}

/// The name under which the model gets the skill or command in this file.
pub fn name_of(source: &Source, file: &Path) -> String {
    let name = match source.holds {
        Holds::Skills => files::file_name(files::parent(file)),
        Holds::Commands => command_name(&source.dir, file),
    };
    match (&source.plugin, source.holds) {
        (None, _) => name,
        (Some(plugin), Holds::Commands) => format!("{plugin}:{name}"),
        (Some(plugin), Holds::Skills) => in_plugin(plugin, &name),
    }
}

pub fn in_plugin(plugin: &str, name: &str) -> String {
    let is_unfit = |c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-';
    format!("{plugin}:{}", name.replace(is_unfit, "-"))
}

fn command_name(root: &Path, file: &Path) -> String {
    let named = if is_skill_file(files::file_name(file)) {
        files::parent(file).to_owned()
    } else {
        file.with_extension("")
    };
    match named.strip_prefix(root) {
        Ok(below) if !below.as_os_str().is_empty() => {
            let parts: Vec<_> = below.iter().map(|part| part.to_string_lossy()).collect();
            parts.join(":")
        }
        _ => files::file_name(&named),
    }
}

fn skill_files(source: &Source, walker: &Walker) -> Vec<PathBuf> {
    let own = source.dir.join(SKILL_FILE);
    if source.plugin.is_some() && own.is_file() {
        return vec![own];
    }
    let mut names = files::names_in(&source.dir);
    names.sort_by(|a, b| collate::compare(a, b));
    names
        .iter()
        .map(|name| source.dir.join(name))
        .filter(|dir| !walker.ignores(dir))
        .map(|dir| dir.join(SKILL_FILE))
        .filter(|file| file.is_file())
        .collect()
}

/// Every Markdown file, except that a `SKILL.md` stands for the others in its folder.
fn command_files(root: &Path) -> Vec<PathBuf> {
    let walk = WalkDir::new(root)
        .follow_links(true)
        .max_depth(limits::FOLDER_DEPTH);
    // Claude Code passes over loops and dead links too.
    let mut found: Vec<PathBuf> = walk
        .into_iter()
        .take(limits::FOLDERS_PER_LINK)
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
        .filter(|file| file.extension().is_some_and(|ending| ending == "md"))
        .filter(|file| file.ends_with(SKILL_FILE) || !file.with_file_name(SKILL_FILE).is_file())
        .collect();
    found.sort_by(|a, b| (a.parent(), a).cmp(&(b.parent(), b)));
    found
}

fn why_not(root: &Path, file: &Path) -> NotLoaded {
    let dir = files::parent(file);
    let place = root.join(files::file_name(dir));
    let is_in_place = dir == place;
    let (place, root_shown) = (place.display(), root.display());
    if is_in_place && !file.ends_with(SKILL_FILE) {
        NotLoaded::file_name()
    } else if is_in_place {
        NotLoaded::new(
            Obstacle::Invalid,
            text!("the file cannot be read", "文件无法读取"),
            text!(
                "Put a readable SKILL.md in {place}.",
                "在 {place} 中放一个可读的 SKILL.md。"
            ),
        )
    } else if dir == root {
        NotLoaded::new(
            Obstacle::Place,
            text!(
                "it lies in the root itself, in no folder of its own",
                "它直接位于根目录中，没有自己的文件夹"
            ),
            text!(
                "Move it into a new folder in {root_shown}.",
                "把它移到 {root_shown} 下的一个新文件夹中。"
            ),
        )
    } else {
        NotLoaded::new(
            Obstacle::Place,
            text!(
                "it is nested too deep: Claude Code looks only one folder below {root_shown}",
                "嵌套太深：Claude Code 只查看 {root_shown} 的下一层"
            ),
            text!(
                "Move or link its folder to {place}.",
                "把它的文件夹移动或链接到 {place}。"
            ),
        )
    }
}
