//! What the model is shown about a group, redacted and within `max_evidence_bytes`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::groups::Group;
use crate::agents::Library;
use crate::base::Result;
use crate::rules::overlap;
use crate::settings::Settings;
use crate::skills::bundle::{Bundle, File, Packer};
use crate::skills::{Skill, SkillId};
use crate::store::usage::redact::{CUT, Redactor};
use crate::store::usage::turn::Turn;

const SKILL_BYTES: usize = 40_000;
const MOST_UNUSED: usize = 20;
/// For an unused skill's description, and for the start of its instructions.
const OPENING_BYTES: usize = 800;
const SCRIPT_ENDINGS: [&str; 13] = [
    "py", "sh", "bash", "zsh", "js", "mjs", "cjs", "ts", "rb", "pl", "php", "ps1", "lua",
];

pub struct Material<'a> {
    /// The cases, the replies to their corrections, and then the successes. They get the ids 1, 2 and so on.
    pub turns: Vec<&'a Turn>,
    /// How many of the turns are cases.
    pub cases: usize,
    pub subject: Subject,
}

pub enum Subject {
    Skill {
        id: SkillId,
        base: Bundle,
        text: String,
        /// By path. No other script may be edited.
        scripts: BTreeMap<String, String>,
    },
    /// A task that was done with no skill.
    Task { unused: Vec<Unused> },
}

#[derive(Serialize)]
pub struct Unused {
    #[serde(skip)]
    pub id: SkillId,
    pub name: String,
    pub description: String,
    pub instructions: String,
    /// What came with the agent is replaced by its next upgrade.
    pub editable: bool,
}

impl<'a> Material<'a> {
    pub fn gather(
        settings: &Settings,
        library: &Library,
        redactor: &Redactor,
        group: &'a Group,
    ) -> Result<Self> {
        let budget = settings.evolve.max_evidence_bytes;
        let [all_cases, successes] = group.shown();
        let sized = |turn: &&Turn| size(turn);
        // The reply to a correction is where the agent found the right way.
        let others_for = |cases: &[&'a Turn]| -> Vec<&'a Turn> {
            let replies = cases
                .iter()
                .filter_map(|case| group.successes.iter().find(|turn| replies_to(turn, case)));
            replies.chain(successes.iter().copied()).collect()
        };
        let kept_for_others = others_for(&all_cases)
            .iter()
            .map(sized)
            .sum::<usize>()
            .min(budget / 3);
        let mut turns = fitting(all_cases.clone(), budget - kept_for_others, sized);
        if turns.is_empty() {
            turns.extend(all_cases.into_iter().min_by_key(sized));
        }
        let cases = turns.len();
        let used = turns.iter().map(sized).sum();
        let others = fitting(others_for(&turns), budget.saturating_sub(used), sized);
        turns.extend(others);

        let subject = match group.skill {
            Some(id) => {
                let skill = &library.skills[id];
                let base = Packer::new(settings)?.pack(skill)?.bundle;
                Subject::Skill {
                    id,
                    text: redactor.excerpt_of_skill(&skill.as_written().text, SKILL_BYTES),
                    scripts: scripts_run(&base, &turns, redactor, budget / 2),
                    base,
                }
            }
            None => Subject::Task {
                unused: unused(settings, library, redactor, &turns),
            },
        };
        Ok(Self {
            turns,
            cases,
            subject,
        })
    }
}

/// Whether `turn` began with the person's correction of `case`.
pub fn replies_to(turn: &Turn, case: &Turn) -> bool {
    case.correction.as_ref().is_some_and(|correction| {
        // The two may have been cut short at different lengths.
        let start: String = correction.chars().take(40).collect();
        turn.conversation == case.conversation
            && turn.id != case.id
            && turn.at >= case.at
            && turn.request.starts_with(&start)
    })
}

/// In order, each item that there is still room for.
fn fitting<T>(mut items: Vec<T>, mut room: usize, size: impl Fn(&T) -> usize) -> Vec<T> {
    items.retain(|item| {
        let left = room.checked_sub(size(item));
        room = left.unwrap_or(room);
        left.is_some()
    });
    items
}

fn size(turn: &Turn) -> usize {
    let steps: usize = turn
        .steps
        .iter()
        .map(|step| step.tool.len() + step.input.len() + step.output.len())
        .sum();
    turn.request.len() + steps + turn.answer.len() + turn.correction.as_ref().map_or(0, String::len)
}

/// Those that a step names, or that a failed step's output does, as a stack trace names a module.
fn scripts_run(
    base: &Bundle,
    turns: &[&Turn],
    redactor: &Redactor,
    mut room: usize,
) -> BTreeMap<String, String> {
    let mut steps: Vec<_> = turns.iter().flat_map(|turn| &turn.steps).collect();
    steps.sort_by_key(|step| !step.failed);
    let mut named: Vec<_> = base
        .files
        .iter()
        .filter(|(path, file)| is_script(path, file))
        .filter_map(|(path, file)| {
            let first = steps.iter().position(|step| {
                names(&step.input, path) || (step.failed && names(&step.output, path))
            })?;
            Some((first, path, str::from_utf8(&file.bytes).ok()?))
        })
        .collect();
    // Those that failed get the room first.
    named.sort();
    let mut scripts = BTreeMap::new();
    for (_, path, text) in named {
        if room > 0 {
            scripts.insert(path.clone(), redactor.excerpt_of_skill(text, room));
            room = room.saturating_sub(text.len());
        }
    }
    scripts
}

fn is_script(path: &str, file: &File) -> bool {
    match path.rsplit_once('.') {
        _ if file.bytes.starts_with(b"#!") => true,
        Some((_, ending)) => SCRIPT_ENDINGS.contains(&ending),
        None => file.executable,
    }
}

/// By the file's name alone, since a command may first change to its folder.
fn names(text: &str, path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    text.match_indices(name).any(|(at, _)| {
        !text[..at].ends_with(is_in_name) && !text[at + name.len()..].starts_with(is_in_name)
    })
}

/// The skills that an agent could have opened, with those most like the requests first.
fn unused(
    settings: &Settings,
    library: &Library,
    redactor: &Redactor,
    turns: &[&Turn],
) -> Vec<Unused> {
    let usable: Vec<SkillId> = library
        .primaries()
        .filter(|&id| library.agents.iter().any(|agent| agent.can_use(id)))
        .collect();
    let texts: Vec<String> = usable
        .iter()
        .map(|&id| {
            let skill = &library.skills[id];
            let body = instructions(skill);
            let opening = &body[..body.floor_char_boundary(OPENING_BYTES)];
            format!("{}\n{}\n{opening}", skill.name, skill.description)
        })
        .collect();
    let requests: Vec<&str> = turns.iter().map(|turn| turn.request.as_str()).collect();
    let likeness = overlap::likeness(settings, &requests.join("\n"), &texts);
    let mut ranked: Vec<(f32, SkillId)> = likeness.into_iter().zip(usable).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let listed = ranked
        .into_iter()
        .take(MOST_UNUSED)
        .map(|(_, id)| {
            let skill = library.skills[id].as_written();
            let mut opening = redactor.excerpt_of_skill(instructions(skill), SKILL_BYTES);
            if opening.len() > OPENING_BYTES {
                opening.truncate(opening.floor_char_boundary(OPENING_BYTES));
                opening += CUT;
            }
            Unused {
                id,
                name: redactor.redact(&library.skills[id].name),
                description: redactor.excerpt_of_skill(&skill.description, OPENING_BYTES),
                instructions: opening,
                editable: !library.is_shipped(id),
            }
        })
        .collect();
    let room = settings.evolve.max_evidence_bytes / 2;
    fitting(listed, room, |skill: &Unused| {
        skill.description.len() + skill.instructions.len()
    })
}

/// The text below the frontmatter.
fn instructions(skill: &Skill) -> &str {
    let below = skill
        .text
        .strip_prefix("---")
        .and_then(|rest| rest.split_once("\n---"));
    below.map_or(skill.text.as_str(), |(_, body)| body).trim()
}

impl Unused {
    /// What its instructions begin by saying that it does, whatever its description says.
    pub fn purpose(&self) -> &str {
        let mut lines = self.instructions.lines();
        lines
            .find(|line| line.starts_with(char::is_alphabetic))
            .unwrap_or_default()
    }
}
