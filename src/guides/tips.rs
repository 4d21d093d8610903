//! The tips that every guide gets, whoever wrote it: what the skill needs, and how to call it.

use crate::agents::Library;
use crate::agents::status::Status;
use crate::base::{Language, Text};
use crate::skills::SkillId;
use crate::text::{escape, words};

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
    if needs.is_empty() || is_told {
        return None;
    }
    let needs = Text::each(|language| escape::line(needs.in_words().get(language)));
    Some(text!(
        "It needs {needs}. If it does not work, ask your administrator.",
        "它需要{needs}；如果用不了，请联系管理员。";
        needs
    ))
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
                "想确保用上这个技能，可以在消息开头写 /{name}。"
            )
        }
        None => {
            let name = words::clip(&escape::line(&library.skills[skill].name), 64);
            text!(
                "To be sure this skill is used, name it: “Use {name} to …”",
                "想确保用上这个技能，可以点名：“用 {name} ……”"
            )
        }
    }
}

fn obstacle(library: &Library, skill: SkillId) -> Option<Text> {
    library.agents.first()?;
    let Some(status) = best_status(library, skill) else {
        return Some(text!(
            "No agent loads this skill at the moment; ask your administrator.",
            "目前没有智能体加载这个技能，请联系管理员。"
        ));
    };
    let missing = status.missing.in_words();
    match (status.is_available(), status.nodes.first()) {
        (true, node) => node.map(|node| {
            text!(
                "It works only while the computer {node} is connected.",
                "只有电脑 {node} 在线时才能用。"
            )
        }),
        _ if status.missing.is_empty() => Some(text!(
            "This skill is turned off here; ask your administrator.",
            "这个技能在这里已被关闭，请联系管理员。"
        )),
        _ => Some(
            text!("Not ready here yet: it needs {missing}. Ask your administrator.", "这里暂时还不能用：还需要{missing}，请联系管理员。"; missing),
        ),
    }
}
