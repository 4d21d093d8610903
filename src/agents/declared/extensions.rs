//! The extensions that bring skills, and whether each is on.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::document;
use crate::agents::inventory::BlindSpot;
use crate::agents::not_loaded::{NotLoaded, Obstacle};
use crate::base::{files, paths};
use crate::settings::agent_parts::{Extensions, Format};

pub struct Extension {
    pub root: PathBuf,
    pub off: Option<NotLoaded>,
}

/// Those in `folder`, for an agent that is started in `start`.
pub fn find(
    declared: &Extensions,
    folder: &Path,
    start: &Path,
    blind: &mut Vec<BlindSpot>,
) -> Vec<Extension> {
    let switches = declared.enablement.as_ref().and_then(|name| {
        let file = folder.join(name);
        Some((document::read(&file, Format::Json, blind)?, file))
    });
    let mut names = files::names_in(folder);
    names.sort();
    let mut extensions = Vec::new();
    for dir in names.iter().map(|name| folder.join(name)) {
        let manifest = document::read(&dir.join(&declared.manifest), Format::Json, blind);
        let Some(name) = manifest.and_then(|manifest| document::text(&manifest["name"])) else {
            continue;
        };
        let off = switches
            .as_ref()
            .filter(|(switches, _)| is_off(&switches[&name], start))
            .map(|(_, file)| turned_off(&name, file));
        let root = dir.join("skills");
        extensions.push(Extension { root, off });
    }
    extensions
}

fn is_off(switch: &Value, start: &Path) -> bool {
    let start = format!("{}/", paths::slashed(start).trim_end_matches('/'));
    let overrides = document::items(switch.get("overrides"));
    let deciding = overrides
        .iter()
        .rfind(|pattern| document::fits(pattern.trim_start_matches('!'), &start));
    deciding.is_some_and(|pattern| pattern.starts_with('!'))
}

fn turned_off(name: &str, file: &Path) -> NotLoaded {
    let file = file.display();
    NotLoaded::new(
        Obstacle::TurnedOff,
        text!(
            "its extension `{name}` is turned off in {file}",
            "它所属的扩展 `{name}` 已在 {file} 中关闭"
        ),
        text!(
            "Enable the extension, or remove its entry from that file.",
            "请启用该扩展，或从该文件中删除它的条目。"
        ),
    )
}
