//! Which copy of each name Claude Code loads, and in what order.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::config::{Config, Override};
use super::reading::{self, Front};
use super::roots::{Holds, Source};
use super::{bundled, hiding, search};
use crate::agents::not_loaded::{NotLoaded, Obstacle};
use crate::agents::root::{Entry, Root};
use crate::agents::status::BlockKind;
use crate::agents::view::{Command, Loaded};
use crate::base::paths;
use crate::skills::{Skill, SkillId};
use crate::text::collate;

pub struct Offer {
    pub loaded: Loaded,
    /// A second name, from the frontmatter.
    pub alias: Option<String>,
    /// `skillOverrides` withholds its description.
    pub is_name_only: bool,
    is_own_command: bool,
}

pub fn load(
    sources: &[Source],
    roots: &[&Root],
    skills: &[Skill],
    config: &Config,
) -> (Vec<Offer>, HashMap<SkillId, NotLoaded>) {
    let mut offers: Vec<Offer> = Vec::new();
    let mut refused = HashMap::new();
    let mut by_name: HashMap<String, usize> = HashMap::new();
    let mut by_file: HashMap<PathBuf, usize> = HashMap::new();
    let mut taken = HashSet::new();
    for (source, root) in sources.iter().zip(roots) {
        for entry in &root.entries {
            if taken.contains(&entry.skill) {
                continue;
            }
            if let Some(reason) = &entry.passed_over {
                refused
                    .entry(entry.skill)
                    .or_insert_with(|| NotLoaded::clone(reason));
                continue;
            }
            let skill = &skills[entry.skill];
            let name = search::name_of(source, &entry.path);
            let file = paths::real(&entry.path);
            let closed = source
                .closed
                .iter()
                .find(|(dir, _)| entry.path.starts_with(dir));
            let obstacle = closed
                .map(|(_, reason)| reason.clone())
                .or_else(|| reading::refusal(skill))
                .or_else(|| by_name.get(&name).map(|&at| shadowed(&offers[at].loaded)))
                .or_else(|| by_file.get(&file).map(|&at| same_file(&offers[at].loaded)));
            if let Some(reason) = obstacle {
                refused.insert(entry.skill, reason);
                continue;
            }
            refused.remove(&entry.skill);
            taken.insert(entry.skill);
            by_name.insert(name.clone(), offers.len());
            by_file.insert(file, offers.len());
            offers.push(offer(name, source, entry, skill, config));
        }
    }
    // Skills are sorted root by root, and commands all together.
    for commands in offers.chunk_by_mut(|a, b| a.is_own_command && b.is_own_command) {
        commands.sort_by(|a, b| collate::compare(&a.loaded.name, &b.loaded.name));
    }
    let mut names: HashSet<String> = by_name.into_keys().collect();
    names.extend(bundled::names().map(str::to_owned));
    for offer in &mut offers {
        offer.alias.take_if(|alias| !names.insert(alias.clone()));
    }
    (offers, refused)
}

fn offer(name: String, source: &Source, entry: &Entry, skill: &Skill, config: &Config) -> Offer {
    let front = Front::read(skill);
    let is_command = source.holds == Holds::Commands;
    let text = front.entry(if is_command {
        "Custom command"
    } else {
        "Skill"
    });
    let most = config
        .choices
        .most_description_chars
        .unwrap_or(reading::MOST_DESCRIPTION_CHARS);
    let description = reading::cut(&text, most, "…");
    let mut loaded = Loaded::new(
        entry.skill,
        name,
        description,
        entry.path.clone(),
        source.kind(),
    );
    loaded.status = hiding::status(&loaded.name, &front, source, config);
    if front.is_for_users && !loaded.status.has(BlockKind::TurnedOff) {
        loaded.command = Some(Command {
            name: loaded.name.clone(),
            tool: None,
            clash: None,
        });
    }
    let is_fit =
        |name: &String| !is_command && !name.contains(|c: char| c.is_whitespace() || c == '/');
    Offer {
        alias: front.name.filter(is_fit).map(|name| match &source.plugin {
            Some(plugin) => search::in_plugin(plugin, &name),
            None => name,
        }),
        is_name_only: hiding::override_of(&loaded.name, source, config) == Override::NameOnly,
        is_own_command: is_command && source.plugin.is_none(),
        loaded,
    }
}

fn shadowed(winner: &Loaded) -> NotLoaded {
    let mut reason = NotLoaded::shadowed(winner.skill, &winner.path);
    reason.why.fix = text!(
        "Remove the copy that you do not want, or rename one's folder or command file: Claude Code takes the name from that.",
        "删除不需要的那一份，或给其中一个的文件夹或命令文件改名：Claude Code 以此为名。"
    );
    reason
}

fn same_file(winner: &Loaded) -> NotLoaded {
    let path = winner.path.display();
    NotLoaded::new(
        Obstacle::Shadowed { by: winner.skill },
        text!(
            "it is the same file as {path}, which is loaded already",
            "它与已加载的 {path} 是同一个文件"
        ),
        text!("Remove one of the links.", "删除其中一个链接。"),
    )
}
