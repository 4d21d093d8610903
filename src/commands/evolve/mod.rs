//! Improves skills from real use, and ships only what wins. See `docs/evolve.md`.
//!
//! Evidence is put in `groups`; `propose` has the model draft a change to each, which `edit` and `admit` hold to
//! the rules; `validate` runs old and new on approved `tasks`, each a `trial`, and `score` adds them up; `deploy`
//! installs the result, or takes it back. `offer` makes the tasks, with their `copies` and `checks`, and a `decision`
//! lets one yes do all the rest. `steps` puts these in a row, and tells them in a `report`.

mod admit;
mod answer;
mod candidate;
mod checks;
mod copies;
pub mod decision;
mod deploy;
mod drift;
mod edit;
mod evolver;
mod groups;
mod hosts;
mod material;
mod neighbours;
mod offer;
mod outputs;
mod own_edit;
mod own_runner;
mod prompt;
mod propose;
pub mod report;
mod runner;
pub mod score;
mod sharing;
#[cfg(test)]
mod simulation;
pub mod state;
pub mod steps;
pub mod task;
pub mod tasks;
pub mod trial;
pub mod validate;

pub use evolver::Evolver;
