//! What stands between a loaded skill and its use.

use std::collections::BTreeSet;

use super::not_loaded::Explanation;
use crate::base::Text;
use crate::skills::manifest::Needs;

/// By default, nothing stands in the skill's way.
#[derive(Clone, Debug, Default)]
pub struct Status {
    /// In the order in which the agent applies them.
    pub blocks: Vec<Block>,
    pub missing: Needs,
    /// The author's hints for installing what is missing.
    pub install: Vec<String>,
    /// The other machines that lend what this one lacks.
    pub nodes: BTreeSet<String>,
    /// The setting by which the author or the operator keeps it from the model on purpose.
    pub hidden_from_model: Option<&'static str>,
    pub hidden_from_users: bool,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: BlockKind,
    pub why: Explanation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BlockKind {
    TurnedOff,
    /// It came with the agent, and the list of allowed ones leaves it out.
    ShippedNotAllowed,
    Needs,
    /// Other agents of the same product may have it.
    NotForThisAgent,
    /// The agent calls it usable, and yet gives it no entry in the prompt and no command.
    Unlisted,
}

impl Status {
    pub fn block(&mut self, kind: BlockKind, cause: Text, fix: Text) {
        self.blocks.push(Block {
            kind,
            why: Explanation { cause, fix },
        });
    }

    pub fn blocked_by(&self, kind: BlockKind) -> Option<&Explanation> {
        self.blocks
            .iter()
            .find(|block| block.kind == kind)
            .map(|block| &block.why)
    }

    pub fn has(&self, kind: BlockKind) -> bool {
        self.blocked_by(kind).is_some()
    }

    /// Whether any agent on this machine could use it.
    pub fn is_eligible(&self) -> bool {
        self.blocks
            .iter()
            .all(|block| block.kind >= BlockKind::NotForThisAgent)
    }

    pub fn is_available(&self) -> bool {
        self.blocks
            .iter()
            .all(|block| block.kind == BlockKind::Unlisted)
    }

    /// Available in fact, and not only by the agent's own account.
    pub fn is_offered(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn is_for_the_model(&self) -> bool {
        self.is_offered() && self.hidden_from_model.is_none()
    }
}
