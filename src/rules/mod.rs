//! The rule pipeline. Rules return findings and verdicts, and never print or write.

pub mod audience;
mod category;
mod checks;
mod clues;
pub mod finding;
pub mod fix;
pub mod harm;
pub mod losses;
mod opening;
pub mod overlap;
pub mod pattern;
mod pipeline;
pub mod plugin;
mod readers;
mod rule;
pub mod verdict;
mod visibility;

pub use pipeline::{Assessment, Focus, Pipeline};
pub use rule::{About, Input, Kind, Output, Rule, Wanted};
