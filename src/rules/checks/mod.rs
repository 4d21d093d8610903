//! One file for each built-in rule: its explanation, its messages and its logic.

pub mod classes;
pub mod command_renamed;
pub mod count_limit;
pub mod description_cut;
pub mod dropped_from_prompt;
pub mod duplicate_name;
pub mod encoding;
pub mod file_name;
pub mod frontmatter;
pub mod invalid_yaml;
pub mod missing_file;
pub mod name_folder;
pub mod needs;
pub mod no_description;
pub mod not_loaded;
pub mod overlap;
pub mod prompt_budget;
pub mod requirements_lost;
pub mod shadowed;
pub mod shared_trigger;
pub mod spec;
pub mod too_long;
pub mod unreadable;

/// What nearly every rule's file needs.
mod prelude {
    pub use crate::base::{Result, Text};
    pub use crate::rules::builtin::{Builtin, FINDINGS, Words};
    pub use crate::rules::finding::Finding;
    pub use crate::rules::{Input, Output, Wanted};
    pub use crate::settings::rules::Severity;
    pub use crate::skills::fault::FaultKind;

    pub const NOT_LOADED: Words = ["The agent does not load this skill.", "智能体不会加载这个 Skill。"];

    /// A skill's own words, short enough for a message.
    pub fn excerpt(text: &str) -> String {
        crate::text::words::clip(&crate::text::escape::line(text), 80)
    }
}

/// One rule's findings about one skill; more would only bury the others.
pub const MOST_PER_SKILL: usize = 10;
