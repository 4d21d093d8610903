//! The model client, its questions, and the validation of its answers. See `docs/review.md`.
//!
//! A `task` becomes a prompt in `questions`. However its answer arrives, it passes `validate` before the `reviewer` stores it.

pub mod model;
pub mod questions;
pub mod reviewer;
pub mod task;
pub mod upgrade;
mod validate;
