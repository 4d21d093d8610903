//! The tips that every guide gets, whoever wrote it: what the skill needs, and how to call it.

use std::collections::BTreeSet;

use crate::agents::Library;
use crate::agents::status::Status;
use crate::base::{Language, Text};
use crate::skills::SkillId;
use crate::skills::manifest::Needs;
use crate::text::{escape, words};

const MOST_NAMES: usize = 3;
const LONGEST_NAME: usize = 80;

/// Puts what keeps the skill from working here and what it needs first, and how to call it by name last.
pub fn complete(
    library: &Library,
    skill: SkillId,
    own: Vec<String>,
    language: Language,
) -> Vec<String> {
    let say = |text: Text| text.get(language).to_owned();
    obstacle(library, skill)
        .map(say)
        .into_iter()
        .chain(declared_needs(library, skill).map(say))
        .chain(own)
        .chain([say(by_name(library, skill))])
        .collect()
}

/// What the author declared, unless the obstacle already tells what is missing.
fn declared_needs(library: &Library, skill: SkillId) -> Option<Text> {
    let needs = &library.skills[skill].manifest.needs;
    let is_told = best_status(library, skill)
        .is_some_and(|status| !status.is_available() && !status.missing.is_empty());
    if is_told {
        return None;
    }
    let needs = in_plain_words(needs)?;
    Some(text!(
        "It needs {needs}. If it does not work, ask your administrator.",
        "它需要{needs}；如果用不了，请联系管理员。";
        needs
    ))
}

/// The needs as a noun phrase for someone who is not technical. `None` if they rule nothing out.
fn in_plain_words(needs: &Needs) -> Option<Text> {
    let (paths, keys): (Vec<String>, Vec<String>) = needs
        .config
        .iter()
        .cloned()
        .partition(|name| name.contains(['/', '\\']));
    let settings = [needs.env.clone(), keys].concat();
    let choice = match needs.any_bins.len() {
        1 => ["the program", "程序"],
        _ => ["one of the programs", "以下程序之一："],
    };
    let parts = [
        computer(&needs.os),
        named(
            &needs.bins,
            ["the program", "程序"],
            ["the programs", "程序"],
        ),
        named(&needs.any_bins, choice, choice),
        named(
            &settings,
            ["the setting", "设置项"],
            ["the settings", "设置项"],
        ),
        named(
            &paths,
            ["the file or folder", "文件或文件夹"],
            ["the files or folders", "文件或文件夹"],
        ),
    ];
    let parts: Vec<Text> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| Text::join(&parts, [", and ", "，以及"]))
}

/// A few of the names, each whole, and a count of the rest.
fn named(names: &[String], one: [&str; 2], several: [&str; 2]) -> Option<Text> {
    let kind = Text::from(if names.len() > 1 { several } else { one });
    let names: Vec<String> = names.iter().map(|name| escape::line(name)).collect();
    let shown = names
        .iter()
        .take(MOST_NAMES)
        .take_while(|name| name.len() <= LONGEST_NAME)
        .count();
    names.first()?;
    if shown == 0 {
        return Some(text!("{kind} that its author names", "作者指定的{kind}"; kind));
    }
    let names = Text::list(&names, shown);
    Some(text!("{kind} {names}", "{kind} {names}"; kind, names))
}

/// `None` where any usual computer will do.
fn computer(declared: &[String]) -> Option<Text> {
    let proper_name = |system: &String| match system.trim().to_lowercase().as_str() {
        "darwin" | "macos" | "mac" | "osx" => "macOS".to_owned(),
        "win32" | "win64" | "windows" | "win" => "Windows".to_owned(),
        other => words::capitalise(&words::clip(&escape::line(other), LONGEST_NAME)),
    };
    let systems: BTreeSet<String> = declared.iter().map(proper_name).collect();
    if systems.is_empty()
        || ["Linux", "macOS", "Windows"]
            .iter()
            .all(|usual| systems.contains(*usual))
    {
        return None;
    }
    let systems: Vec<Text> = systems.into_iter().map(Text::same).collect();
    let systems = Text::join(&systems, [" or ", " 或 "]);
    Some(text!("a computer with {systems}", "装有 {systems} 的电脑"; systems))
}

/// Its status with an agent that can use it, or else with any that loads it.
fn best_status(library: &Library, skill: SkillId) -> Option<&Status> {
    library
        .agents
        .iter()
        .filter_map(|agent| Some(&agent.get(skill)?.status))
        .min_by_key(|status| !status.is_available())
}

fn by_name(library: &Library, skill: SkillId) -> Text {
    // A command with a number may get another one tomorrow.
    match library
        .agents
        .iter()
        .find_map(|agent| agent.command(skill))
        .filter(|command| command.clash.is_none())
    {
        Some(command) => {
            let name = &command.name;
            text!(
                "To be sure this skill is used, start your message with /{name}.",
                "想确保用上这个 Skill，可以在消息开头写 /{name}。"
            )
        }
        None => {
            let name = words::clip(&escape::line(&library.skills[skill].name), 64);
            text!(
                "To be sure this skill is used, name it: “Use {name} to …”",
                "想确保用上这个 Skill，可以点名：“用 {name} ……”"
            )
        }
    }
}

fn obstacle(library: &Library, skill: SkillId) -> Option<Text> {
    library.agents.first()?;
    let Some(status) = best_status(library, skill) else {
        return Some(text!(
            "No agent loads this skill at the moment; ask your administrator.",
            "目前没有智能体加载这个 Skill，请联系管理员。"
        ));
    };
    let missing = in_plain_words(&status.missing)
        .unwrap_or_else(|| text!("another kind of computer", "其他类型的电脑"));
    match (status.is_available(), status.nodes.first()) {
        (true, node) => node.map(|node| {
            text!(
                "It works only while the computer {node} is connected.",
                "只有电脑 {node} 在线时才能用。"
            )
        }),
        _ if status.missing.is_empty() => Some(text!(
            "This skill is turned off here; ask your administrator.",
            "这个 Skill 在这里已被关闭，请联系管理员。"
        )),
        _ => Some(
            text!("Not ready here yet: it needs {missing}. Ask your administrator.", "这里暂时还不能用：还需要{missing}，请联系管理员。"; missing),
        ),
    }
}
