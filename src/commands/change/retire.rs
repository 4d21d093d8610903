//! Which skills `retire` means, and which folders and links leave the roots with them.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use crate::agents::Library;
use crate::base::{Error, Host, Result, Text, files, paths};
use crate::skills::SkillId;

/// One skill for each name or path.
pub fn choose(host: &Host, library: &Library, wanted: &[String]) -> Result<Vec<SkillId>> {
    let mut chosen = Vec::new();
    for word in wanted {
        let mut copies = library.find(host, word)?;
        if copies.iter().any(|&id| !library.is_shipped(id)) {
            copies.retain(|&id| !library.is_shipped(id));
        }
        if copies.len() > 1 {
            let folders: Vec<String> = (copies.iter())
                .map(|&id| host.shorten(library.skills[id].dir()))
                .collect();
            let folders = Text::list(&folders, 10);
            return Err(Error::usage(text!(
                "`{word}` is in several folders: {folders}. Name the one to retire by its path.",
                "`{word}` 存在于多个文件夹：{folders}。请用路径指明要移除哪一个。";
                folders
            )));
        }
        chosen.extend(copies);
    }
    Ok(chosen)
}

/// Every folder and link by which a root holds these skills. It refuses those that cannot be retired.
pub fn places(host: &Host, library: &Library, skills: &[SkillId]) -> Result<Vec<PathBuf>> {
    for &id in skills {
        let name = &library.skills[id].name;
        let path = host.shorten(&library.skills[id].path);
        if library.skills[id].is_command {
            return Err(Error::usage(text!(
                "{path} is a command file, and only a skill's folder can be retired. Move the file yourself.",
                "{path} 是命令文件，而只有 Skill 文件夹可以移除。请自行移走该文件。"
            )));
        }
        if library.is_shipped(id) {
            return Err(Error::usage(text!(
                "`{name}` came with its agent, and is not yours to move. Turn it off with `skill-guardian disable`.",
                "`{name}` 是智能体自带的，不能移走。请用 `skill-guardian disable` 停用它。"
            )));
        }
    }

    let retired: HashSet<SkillId> = skills.iter().copied().collect();
    let mut leaving = BTreeSet::new();
    let mut staying = Vec::new();
    for root in &library.inventory.roots {
        for entry in &root.entries {
            let dir = files::parent(&entry.path);
            if !retired.contains(&entry.skill) {
                staying.push(&entry.path);
            } else if !root.kind.is_shipped {
                leaving.insert(without_links_above(dir)?);
            }
        }
    }
    if leaving.is_empty() {
        return Ok(Vec::new());
    }
    let leaves_with = |path: &Path| path.ancestors().skip(1).any(|dir| leaving.contains(dir));
    for path in staying {
        if leaves_with(path) || paths::canonical(path).is_ok_and(|real| leaves_with(&real)) {
            let path = host.shorten(path);
            return Err(Error::usage(text!(
                "{path} is another skill inside a folder that would be retired. Retire it too, or move it out first.",
                "{path} 是待移除文件夹中的另一个 Skill。请一并移除，或先把它移出来。"
            )));
        }
    }
    let outermost = leaving.iter().filter(|place| !leaves_with(place));
    Ok(outermost.cloned().collect())
}

/// One path for a place, however many linked roots lead to it. A link at the place itself is not followed.
fn without_links_above(place: &Path) -> Result<PathBuf> {
    let above =
        paths::canonical(files::parent(place)).map_err(|error| Error::reading(place, error))?;
    Ok(above.join(place.file_name().unwrap_or_default()))
}
