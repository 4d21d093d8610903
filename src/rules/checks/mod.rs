//! One file for each built-in rule: its explanation, its messages, its logic and its fix.
//! A comment at the top of such a file is added to its row in `docs/reference/rules.md`.

mod classes;
mod command_renamed;
pub(super) mod count_limit;
mod description_cut;
pub(super) mod dropped_from_prompt;
mod duplicate_name;
mod encoding;
mod file_name;
mod frontmatter;
mod ignored_key;
mod invalid_yaml;
mod misread;
mod missing_file;
mod model_verdict;
mod name_folder;
mod needs;
mod no_description;
mod not_a_skill;
mod not_loaded;
pub mod overlap;
mod prelude;
pub(super) mod prompt_budget;
mod requirements_lost;
mod script_cannot_run;
pub(super) mod shadowed;
mod shared_trigger;
pub mod spec;
mod too_long;
pub mod unreadable;

/// In their default order.
pub const ALL: &[prelude::Builtin] = &[
    overlap::RULE,
    model_verdict::RULE,
    classes::VISIBILITY,
    classes::CATEGORY,
    unreadable::RULE,
    file_name::RULE,
    not_a_skill::RULE,
    encoding::RULE,
    frontmatter::RULE,
    invalid_yaml::RULE,
    no_description::RULE,
    misread::RULE,
    ignored_key::RULE,
    description_cut::RULE,
    too_long::RULE,
    name_folder::RULE,
    duplicate_name::RULE,
    shared_trigger::RULE,
    missing_file::RULE,
    script_cannot_run::RULE,
    not_loaded::RULE,
    count_limit::RULE,
    shadowed::RULE,
    requirements_lost::RULE,
    needs::RULE,
    dropped_from_prompt::RULE,
    prompt_budget::RULE,
    command_renamed::RULE,
    spec::RULE,
];

/// The ids that the first release had. An operator may already use any other for a rule or a plugin of their own, and
/// then the built-in rule gives way. Never add to this list.
pub const RESERVED_IDS: [&str; 24] = [
    "overlap",
    "visibility",
    "category",
    "unreadable",
    "file-name",
    "encoding",
    "frontmatter",
    "invalid-yaml",
    "no-description",
    "description-cut",
    "too-long",
    "name-folder",
    "duplicate-name",
    "shared-trigger",
    "missing-file",
    "not-loaded",
    "count-limit",
    "shadowed",
    "requirements-lost",
    "needs",
    "dropped-from-prompt",
    "prompt-budget",
    "command-renamed",
    "spec",
];
