//! What Claude Code makes of one file, wherever that lies.

use super::reading::{self, Front, MOST_DESCRIPTION_CHARS};
use crate::agents::reading::{Described, Hiding, Offer, Reading};
use crate::skills::Skill;
use crate::skills::fault::{Fault, FaultKind};

pub fn read(skill: &Skill) -> Reading {
    if let Some(refusal) = reading::refusal(skill) {
        return Reading::Refused(refusal.why);
    }
    let front = Front::read(skill);
    let hiding = if !front.is_for_the_model {
        Hiding::Hidden
    } else if asks_to_hide(skill) {
        Hiding::Lost
    } else {
        Hiding::None
    };
    Reading::Offered(Offer {
        name: skill.dirname.clone(),
        description: front.entry("Skill"),
        described: described(skill, &front),
        hiding,
    })
}

fn described(skill: &Skill, front: &Front) -> Described {
    let Some(description) = &front.description else {
        return Described::FromBody;
    };
    let is_comment = |fault: &Fault| matches!(fault.kind, FaultKind::CutByComment { .. });
    let is_cut_at_dashes = skill.description.contains("---") && !description.contains("---");
    if is_cut_at_dashes || skill.faults.iter().any(is_comment) {
        Described::Cut
    } else if description.encode_utf16().count() > MOST_DESCRIPTION_CHARS {
        Described::Capped
    } else {
        Described::AsWritten
    }
}

/// By the lines after the opening fence, since the frontmatter may be too broken to parse.
fn asks_to_hide(skill: &Skill) -> bool {
    let mut lines = skill.text.trim_start().lines().map(str::trim_end);
    lines.next() == Some("---")
        && lines
            .take_while(|line| *line != "---")
            .filter_map(|line| line.strip_prefix("disable-model-invocation:"))
            .filter_map(|value| value.split_whitespace().next())
            .any(|value| reading::is_yes(value.trim_matches(['"', '\''])))
}
