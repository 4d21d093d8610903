//! Walks a root, reads a skill and its faults, and holds a skill's files as a value. It knows no agent.

pub mod bundle;
pub mod fault;
pub mod frontmatter;
pub mod known_hashes;
pub mod listing;
pub mod manifest;
mod masking;
pub mod memo;
pub mod outline;
pub mod room;
pub mod skill;
pub mod spelling;
pub mod stray;
pub mod supporting;
pub mod walk;
pub mod windows;
pub mod yaml;

mod id;

pub use id::{SkillId, with_ids};
pub use skill::Skill;
