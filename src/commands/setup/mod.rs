//! From nothing to a daily job: what this machine offers, what the operator wants, and the changes between them.

pub mod answers;
mod gate;
pub mod machine;
mod plan;
mod rules;

pub use plan::{Change, Part, Plan};
