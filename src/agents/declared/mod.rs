//! Agents that `[[agent]]` describes, with no code of their own.

pub mod loading;
pub mod roots;
