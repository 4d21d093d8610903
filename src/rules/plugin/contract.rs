//! The WIT world as Rust types, the check that a component was built for it, and skills in its shape.

use std::collections::HashMap;
use std::path::Path;

use wasmtime::component::Component;

use super::failure::{self, Failed, Failure};
use crate::agents::Library;
use crate::base::{limits, paths};
use crate::skills::SkillId;

wasmtime::component::bindgen!({ path: "plugins/wit/plugin.wit", world: "plugin" });

pub use self::skill_guardian::plugin::{host, types as wit};

const PACKAGE: &str = "skill-guardian:plugin/";
/// Major and minor, as in `plugin.wit`.
const VERSION: (u64, u64) = (1, 1);

/// The versions of the contract that plugins may be built for.
#[derive(Clone, Copy)]
pub enum Version {
    V1_0,
    V1_1,
}

/// The `checker` interface of one component.
pub struct Export {
    pub name: String,
    pub version: Version,
}

/// Goes by the names of exports and imports, so none of the plugin's code runs.
pub fn verify(component: &Component) -> Result<Export, Failed> {
    let engine = component.engine();
    let shape = component.component_type();
    let mut export = None;
    if let Some(version) = shape
        .exports(engine)
        .find_map(|(name, _)| name.strip_prefix(PACKAGE)?.strip_prefix("checker@"))
    {
        export = Some(Export {
            name: format!("{PACKAGE}checker@{version}"),
            version: verify_version(version)?,
        });
    }
    if let Some((import, _)) = shape
        .imports(engine)
        .find(|(name, _)| !name.starts_with(PACKAGE))
    {
        return Err(failure::forbidden_import(import));
    }
    export.ok_or_else(|| {
        Failure::new(
            text!("it does not export `{PACKAGE}checker`", "它没有导出 `{PACKAGE}checker`"),
            text!(
                "Check that this file is a skill-guardian plugin; `skill-guardian plugin new` starts one.",
                "请确认该文件是 skill-guardian 插件；可用 `skill-guardian plugin new` 新建一个。"
            ),
        )
    })
}

fn verify_version(version: &str) -> Result<Version, Failed> {
    let mut numbers = version
        .split('.')
        .map(|number| number.parse::<u64>().unwrap_or_default());
    let theirs = (
        numbers.next().unwrap_or_default(),
        numbers.next().unwrap_or_default(),
    );
    let (major, minor) = VERSION;
    let fix = match theirs {
        VERSION => return Ok(Version::V1_1),
        (1, 0) => return Ok(Version::V1_0),
        _ if theirs > VERSION => text!("Upgrade skill-guardian.", "请升级 skill-guardian。"),
        _ => text!("Get a newer build of the plugin.", "请换用该插件的新版本。"),
    };
    let cause = text!(
        "it was built for contract version {version}, and this release speaks 1.0 to {major}.{minor}",
        "它按 {version} 版接口构建，而当前版本支持的是 1.0 至 {major}.{minor}"
    );
    Err(Failure::new(cause, fix))
}

/// `room` is how many bytes of supporting files may still be read.
pub fn skill(library: &Library, id: SkillId, room: &mut usize) -> wit::Skill {
    let skill = &library.skills[id];
    let mut texts: HashMap<&Path, String> = HashMap::new();
    let mut own_room = limits::PLUGIN_TEXT_PER_SKILL.min(*room);
    let mut unread = skill.supporting.texts();
    while own_room > 0
        && let Some((path, text)) = unread.next()
    {
        own_room = own_room.saturating_sub(text.len());
        *room = room.saturating_sub(text.len());
        texts.insert(path, text);
    }
    let files = skill.supporting.all().map(|file| wit::File {
        path: paths::slashed(&file.path),
        executable: file.stamp.executable,
        text: texts.remove(file.path.as_path()),
    });
    let loaders = library
        .agents
        .iter()
        .filter(|agent| agent.get(id).is_some());
    let agents = loaders.map(|agent| wit::Agent {
        id: agent.id.clone(),
        product: agent.product.clone(),
        usable: agent.can_use(id),
    });
    let written = skill.as_written();
    wit::Skill {
        name: skill.name.clone(),
        folder: skill.dirname.clone(),
        description: written.description.clone(),
        frontmatter: serde_json::to_string(&written.front.values).unwrap_or_default(),
        source: written.text.clone(),
        body_line: skill.line_at(skill.front.body_start) as u32,
        files: files.collect(),
        agents: agents.collect(),
    }
}

/// The size by which budgets grow. Even an empty skill costs a record and earns an answer.
pub fn weight(skill: &wit::Skill) -> u64 {
    let files = skill
        .files
        .iter()
        .map(|file| 64 + file.path.len() + file.text.as_ref().map_or(0, String::len));
    (2048
        + skill.description.len()
        + skill.frontmatter.len()
        + skill.source.len()
        + 128 * skill.agents.len()
        + files.sum::<usize>()) as u64
}
