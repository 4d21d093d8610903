//! Turns the names given to `disable` and `enable` into edits of the agents' settings.

use std::collections::BTreeSet;

use crate::agents::Library;
use crate::agents::switch::{Edits, Wish, can_switch};
use crate::base::{Error, Host, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    On,
    Off,
}

/// For `agent`, or else for every agent that has the skills. It writes nothing.
pub fn plan(
    host: &Host,
    library: &Library,
    wanted: &[String],
    agent: Option<&str>,
    position: Position,
) -> Result<Edits> {
    let named = library.agent(agent)?;
    let mut agents: Vec<_> = library.agents.iter().collect();
    agents.retain(|view| agent.is_none() || view.id == named.id);

    let mut wishes = Vec::new();
    let mut without_switch = BTreeSet::new();
    for word in wanted {
        let mut is_had = false;
        for skill in library.find(host, word)? {
            for view in &agents {
                // A switch may go by name, and so turn off the copy that hides this one.
                let has_it = match position {
                    Position::Off => view.get(skill).is_some(),
                    Position::On => view.reaches(skill),
                };
                is_had |= has_it;
                if !has_it {
                    continue;
                }
                let agent = view.id.clone();
                if !can_switch(library, &agent) {
                    without_switch.insert(agent);
                    continue;
                }
                wishes.push(match position {
                    Position::Off => Wish::Off { agent, skill },
                    Position::On => Wish::On { agent, skill },
                });
            }
        }
        if !is_had {
            let ids: Vec<&str> = agents.iter().map(|view| view.id.as_str()).collect();
            let ids = ids.join(", ");
            return Err(Error::usage(text!(
                "`{word}` is not loaded by {ids}, so there is nothing to switch. `skill-guardian why` gives the cause.",
                "{ids} 没有加载 `{word}`，因此无可切换。可用 `skill-guardian why` 查看原因。"
            )));
        }
    }

    let ids = Vec::from_iter(without_switch).join(", ");
    let unswitched = text!(
        "No switch is known for {ids}, so nothing changes there. `skill-guardian retire` takes a skill from every agent.",
        "{ids} 没有已知的开关，因此不受影响。`skill-guardian retire` 可从所有智能体中移除 Skill。"
    );
    if wishes.is_empty() {
        return Err(Error::usage(unswitched));
    }
    let mut edits = crate::agents::switch::plan(host, library, &wishes)?;
    if !ids.is_empty() {
        edits.notes.push(unswitched);
    }
    Ok(edits)
}
