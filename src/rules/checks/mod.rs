//! One file for each built-in rule: its explanation, its messages, its logic and its fix.

mod classes;
mod command_renamed;
mod count_limit;
mod description_cut;
mod dropped_from_prompt;
mod duplicate_name;
mod encoding;
mod file_name;
mod frontmatter;
mod invalid_yaml;
mod missing_file;
mod name_folder;
mod needs;
mod no_description;
mod not_loaded;
pub mod overlap;
mod prelude;
mod prompt_budget;
mod requirements_lost;
mod shadowed;
mod shared_trigger;
pub mod spec;
mod too_long;
mod unreadable;

/// In their default order.
pub const ALL: &[prelude::Builtin] = &[
    overlap::RULE,
    classes::VISIBILITY,
    classes::CATEGORY,
    unreadable::RULE,
    file_name::RULE,
    encoding::RULE,
    frontmatter::RULE,
    invalid_yaml::RULE,
    no_description::RULE,
    description_cut::RULE,
    too_long::RULE,
    name_folder::RULE,
    duplicate_name::RULE,
    shared_trigger::RULE,
    missing_file::RULE,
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
