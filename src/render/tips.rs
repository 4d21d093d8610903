//! The tips that depend on this installation, and not on the skill alone.

use crate::base::{Language, Text, escape, words};
use crate::library::Library;

/// Puts what keeps the skill from working here first, and how to call it by name last.
pub fn complete(library: &Library, skill: usize, own: Vec<String>, language: Language) -> Vec<String> {
    let name = words::clip(&escape::line(&library.skills[skill].name), 64);
    let by_name = text!(
        "To be sure this skill is used, name it: “Use {name} to …”",
        "想确保用上这个技能，可以点名：“用 {name} ……”"
    );
    let say = |text: Text| text.get(language).to_owned();
    obstacle(library, skill).map(say).into_iter().chain(own).chain([say(by_name)]).collect()
}

fn obstacle(library: &Library, skill: usize) -> Option<Text> {
    if library.agents.is_empty() || library.agents.iter().any(|agent| agent.can_use(skill)) {
        return None;
    }
    Some(match library.agents.iter().find_map(|agent| agent.get(skill)) {
        None => text!(
            "No agent loads this skill at the moment; ask your administrator.",
            "目前没有智能体加载这个技能，请联系管理员。"
        ),
        Some(_) => text!(
            "This skill is not ready to use here; ask your administrator.",
            "这个技能在这里还不能用，请联系管理员。"
        ),
    })
}
