//! The model client, its questions, and the validation of its answers.

pub mod author;
pub mod model;
