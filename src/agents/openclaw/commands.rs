//! The slash commands that OpenClaw gives to skills.

use std::collections::HashMap;

use crate::agents::view::{Clash, Command, Loaded};
use crate::skills::Skill;

const MOST_CHARS: usize = 32;

/// Goes in the order of `loaded`, which decides who keeps a contested name.
pub fn assign(loaded: &mut [Loaded], skills: &[Skill], reserved: &[String]) {
    // The name of the skill that has each command; `None` for one of OpenClaw's own.
    let mut holders: HashMap<String, Option<String>> = reserved
        .iter()
        .map(|name| (name.to_lowercase(), None))
        .collect();
    for entry in loaded {
        if !entry.status.is_offered() || entry.status.hidden_from_users {
            continue;
        }
        let cleaned = clean(&entry.name);
        let wanted = if cleaned.is_empty() {
            "skill"
        } else {
            &cleaned
        };
        let clash = holders
            .get(wanted)
            .map(|holder| clash(&cleaned, holder.as_deref()));
        let name = free_name(wanted, |name| holders.contains_key(name));
        holders.insert(name.clone(), Some(entry.name.clone()));
        entry.command = Some(Command {
            name,
            tool: tool(&skills[entry.skill]),
            clash,
        });
    }
}

fn free_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let with_suffix = |suffix: &str| {
        format!(
            "{}{suffix}",
            &wanted[..wanted.len().min(MOST_CHARS - suffix.len())]
        )
    };
    let numbered = (2..1000).map(|number| with_suffix(&format!("_{number}")));
    let mut names = std::iter::once(wanted.to_owned()).chain(numbered);
    names
        .find(|name| !is_taken(name))
        .unwrap_or_else(|| with_suffix("_x"))
}

fn clash(wanted: &str, holder: Option<&str>) -> Clash {
    let because = match holder {
        _ if wanted.is_empty() => {
            text!(
                ", because its name has no Latin letter or digit",
                "，因为它的名字里没有英文字母或数字"
            )
        }
        None => text!(
            ", because /{wanted} is OpenClaw's own",
            "，因为 /{wanted} 是 OpenClaw 的内置命令"
        ),
        Some(by) => text!(
            ", because `{by}` has /{wanted}",
            "，因为 /{wanted} 已归 `{by}` 所有"
        ),
    };
    Clash {
        because,
        is_unavoidable: wanted.is_empty(),
    }
}

fn clean(name: &str) -> String {
    let lower = name.to_lowercase();
    let words: Vec<&str> = lower
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    words.join("_").chars().take(MOST_CHARS).collect()
}

fn tool(skill: &Skill) -> Option<String> {
    let front = skill.front_for_agents();
    let value = |key: &str| {
        front
            .text(&format!("command-{key}"))
            .or_else(|| front.text(&format!("command_{key}")))
    };
    value("dispatch")
        .filter(|kind| kind.eq_ignore_ascii_case("tool"))
        .and_then(|_| value("tool"))
}
