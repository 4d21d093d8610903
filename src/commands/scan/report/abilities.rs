//! The report's lines about what agents can do, grouped so that hundreds of changes take a few lines.

use std::collections::BTreeMap;

use crate::base::Text;
use crate::commands::scan::access::{AccessChange, Direction, Part};
use crate::commands::scan::reach::Reach;
use crate::text::{escape, words};

const MOST_LINES: usize = 10;
const MOST_NAMES: usize = 5;
/// Past this many causes of one kind, the report gives only the kind.
const MOST_CAUSES: usize = 3;

/// Losses come first.
pub fn access_lines(changes: &[AccessChange], scope: &str) -> Vec<Text> {
    let mut kinds: BTreeMap<_, Vec<&AccessChange>> = BTreeMap::new();
    for change in changes {
        kinds
            .entry((change.direction, change.part, &change.general_cause.en))
            .or_default()
            .push(change);
    }
    let mut lines = Vec::new();
    for kind in kinds.values() {
        let mut causes: BTreeMap<&str, Vec<&AccessChange>> = BTreeMap::new();
        for change in kind {
            causes.entry(&change.cause.en).or_default().push(change);
        }
        if causes.len() > MOST_CAUSES {
            lines.extend(lines_of_cause(kind, &kind[0].general_cause));
        } else {
            lines.extend(
                causes
                    .values()
                    .flat_map(|alike| lines_of_cause(alike, &alike[0].cause)),
            );
        }
    }
    shorten(lines, &format!("skill-guardian list{scope}"))
}

/// One line for each set of agents.
fn lines_of_cause(changes: &[&AccessChange], cause: &Text) -> Vec<Text> {
    let mut agents_of: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for change in changes {
        agents_of
            .entry(&change.skill)
            .or_default()
            .push(&change.agent);
    }
    let mut skills_of: BTreeMap<Vec<&str>, Vec<&str>> = BTreeMap::new();
    for (skill, agents) in agents_of {
        skills_of.entry(agents).or_default().push(skill);
    }
    let cause = Text::each(|language| words::clip(cause.get(language), 160));
    let verb = match (changes[0].direction, changes[0].part) {
        (Direction::Lost, Part::Skill) => text!("lost", "失去了"),
        (Direction::Gained, Part::Skill) => text!("gained", "获得了"),
        (Direction::Lost, Part::Description) => {
            text!("lost description text of", "失去了部分或全部描述：")
        }
        (Direction::Gained, Part::Description) => {
            text!("gained description text of", "获得了更完整的描述：")
        }
    };
    let mut lines = Vec::new();
    for (agents, skills) in skills_of {
        let agents = few(agents);
        let skills = few(skills);
        lines.push(text!("{agents} {verb} {skills}: {cause}", "{agents} {verb} {skills}（{cause}）"; agents, verb, skills, cause));
    }
    lines
}

/// Skills that reach the same things share a line.
pub fn reach_lines(reach: &BTreeMap<String, Reach>, scope: &str) -> Vec<Text> {
    let mut alike: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for (name, reach) in reach {
        alike
            .entry([&reach.hosts, &reach.variables, &reach.programs])
            .or_default()
            .push(name);
    }
    let labels = [
        text!("hosts", "主机"),
        text!("variables", "环境变量"),
        text!("programs", "程序"),
    ];
    let mut lines = Vec::new();
    // Those with a new host come first.
    for (lists, skills) in alike.into_iter().rev() {
        let mut parts = Vec::new();
        for (label, list) in labels
            .iter()
            .zip(lists)
            .filter(|(_, list)| !list.is_empty())
        {
            let names = few(list.iter().map(String::as_str));
            parts.push(text!("{label} {names}", "{label} {names}"; label, names));
        }
        let parts = Text::join(&parts, ["; ", "；"]);
        let command = diff_command(skills[0], scope);
        let skills = few(skills);
        lines.push(text!("{skills}: {parts}. See: {command}", "{skills}：{parts}。查看：{command}"; skills, parts));
    }
    shorten(lines, &diff_command("NAME", scope))
}

pub fn diff_command(skill: &str, scope: &str) -> String {
    format!("skill-guardian diff {}{scope}", escape::shell(skill))
}

fn few<'a>(names: impl IntoIterator<Item = &'a str>) -> Text {
    let names: Vec<String> = names
        .into_iter()
        .map(|name| words::clip(name, 64))
        .collect();
    Text::list(&names, MOST_NAMES)
}

fn shorten(mut lines: Vec<Text>, command: &str) -> Vec<Text> {
    if lines.len() > MOST_LINES + 1 {
        let more = lines.split_off(MOST_LINES).len();
        lines.push(text!(
            "… and {more} more: {command}",
            "……另有 {more} 项：{command}"
        ));
    }
    lines
}
