//! What a product makes of one skill's file, wherever that lies.

use super::not_loaded::Explanation;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reading {
    NotModelled,
    Refused(Explanation),
    Offered(Offer),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Offer {
    pub name: String,
    /// Before any budget. Empty where it reads none.
    pub description: String,
    pub described: Described,
    pub hiding: Hiding,
}

/// How the description that an agent reads compares with the one that the author wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Described {
    AsWritten,
    /// Its end is lost, to the parser or to a fixed limit.
    Cut,
    /// A line of the file stands in for it.
    FromBody,
    Missing,
}

/// What becomes of `disable-model-invocation`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hiding {
    /// The file does not ask for it, or the agent has no such key.
    None,
    Hidden,
    /// The agent would hide the skill, but a fault keeps it from reading the key.
    Lost,
}
