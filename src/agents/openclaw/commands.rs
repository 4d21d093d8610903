//! The slash commands that OpenClaw gives to skills.

use std::collections::HashMap;

use crate::agents::view::Loaded;
use crate::skills::Skill;

const MOST_CHARS: usize = 32;

pub struct Command {
    /// Without the slash.
    pub name: String,
    /// Its skill's position among those loaded.
    pub loaded: usize,
    /// The tool that it calls directly, without the model.
    pub tool: Option<String>,
    pub clash: Option<Clash>,
}

/// Why a command is not simply its skill's name.
pub enum Clash {
    /// Nothing is left of the name, as with a Chinese one.
    NoLetters,
    Reserved {
        wanted: String,
    },
    Taken {
        wanted: String,
        by: usize,
    },
}

/// In the order of `loaded`, which decides who keeps a contested name.
pub fn assign(loaded: &[Loaded], skills: &[Skill], reserved: &[String]) -> Vec<Command> {
    let mut holders: HashMap<String, Option<usize>> = reserved.iter().map(|name| (name.to_lowercase(), None)).collect();
    let mut commands = Vec::new();
    for (at, entry) in
        loaded.iter().enumerate().filter(|(_, entry)| entry.status.is_offered() && !entry.status.hidden_from_users)
    {
        let cleaned = clean(&entry.name);
        let wanted = if cleaned.is_empty() { "skill" } else { &cleaned };
        let with_suffix =
            |suffix: String| format!("{}{suffix}", &wanted[..wanted.len().min(MOST_CHARS - suffix.len())]);
        let mut names =
            std::iter::once(wanted.to_owned()).chain((2..1000).map(|number| with_suffix(format!("_{number}"))));
        let name = names.find(|name| !holders.contains_key(name)).unwrap_or_else(|| with_suffix("_x".to_owned()));
        let clash = holders.get(wanted).map(|holder| match *holder {
            _ if cleaned.is_empty() => Clash::NoLetters,
            None => Clash::Reserved { wanted: cleaned.clone() },
            Some(by) => Clash::Taken { wanted: cleaned.clone(), by },
        });
        holders.insert(name.clone(), Some(at));
        commands.push(Command { name, loaded: at, tool: tool(&skills[entry.skill]), clash });
    }
    commands
}

fn clean(name: &str) -> String {
    let lower = name.to_lowercase();
    let words: Vec<&str> = lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("_").chars().take(MOST_CHARS).collect()
}

fn tool(skill: &Skill) -> Option<String> {
    let front = skill.front_for_agents();
    let value = |key: &str| front.text(&format!("command-{key}")).or_else(|| front.text(&format!("command_{key}")));
    value("dispatch").filter(|kind| kind.eq_ignore_ascii_case("tool")).and_then(|_| value("tool"))
}
