//! What each agent's model had of each skill, and the news that waits for a report.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::agents::listing::Shown;
use crate::agents::status::BlockKind;
use crate::agents::view::AgentView;
use crate::skills::SkillId;

/// By agent, and then by the skill's name.
pub type Standings = BTreeMap<String, BTreeMap<String, Standing>>;

/// How far a skill gets on its way to one agent's model, from the least to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Standing {
    /// It is in none of the agent's roots.
    #[default]
    Absent,
    NotLoaded,
    TurnedOff,
    Needs,
    Hidden,
    Dropped,
    /// It is listed with no description, whatever the room.
    Bare,
    NameOnly,
    Shortened,
    Whole,
}

/// What scans without a report have found.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Untold {
    pub removed: BTreeSet<String>,
    /// The standings as of the last report, where they have changed since.
    pub access: Standings,
}

impl Standing {
    pub fn of(agent: &AgentView, skill: SkillId) -> Self {
        let Some(loaded) = agent.get(skill) else {
            return if agent.reaches(skill) {
                Self::NotLoaded
            } else {
                Self::Absent
            };
        };
        if let Some(block) = loaded.status.blocks.first() {
            return match block.kind {
                BlockKind::Needs => Self::Needs,
                BlockKind::Unlisted => Self::Hidden,
                BlockKind::TurnedOff
                | BlockKind::ShippedNotAllowed
                | BlockKind::NotForThisAgent => Self::TurnedOff,
            };
        }
        match loaded.shown {
            Shown::No if agent.listing.is_none() && loaded.status.is_for_the_model() => Self::Whole,
            Shown::No => Self::Hidden,
            Shown::Dropped => Self::Dropped,
            Shown::Bare => Self::Bare,
            Shown::NameOnly => Self::NameOnly,
            Shown::Shortened(_) => Self::Shortened,
            Shown::Capped(_) | Shown::Whole => Self::Whole,
        }
    }

    pub fn is_offered(self) -> bool {
        self >= Self::Bare
    }

    /// Whether the model can tell the two apart.
    pub fn differs_from(self, other: Self) -> bool {
        let seen = |standing: Self| standing.is_offered().then(|| standing.max(Self::NameOnly));
        seen(self) != seen(other)
    }
}

impl Untold {
    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.access.is_empty()
    }
}
