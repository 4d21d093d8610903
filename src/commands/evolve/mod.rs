//! Improves skills from real use, and ships only what wins. See `docs/evolve.md`.
//!
//! Evidence is put in `groups`; `propose` has the model draft a change to each, which `edit` and `admit` hold to
//! the rules; `validate` runs old and new on approved `tasks`, each a `trial`, and `score` adds them up; `deploy`
//! installs the result, or takes it back.

mod admit;
mod answer;
mod candidate;
mod deploy;
mod drift;
mod edit;
mod evolver;
mod groups;
mod hosts;
mod material;
mod neighbours;
mod own_runner;
mod prompt;
mod propose;
mod runner;
pub mod score;
#[cfg(test)]
mod simulation;
pub mod state;
pub mod steps;
pub mod task;
pub mod tasks;
pub mod trial;
pub mod validate;

pub use evolver::Evolver;
