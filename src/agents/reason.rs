//! Why an agent does not load a skill.

use std::path::PathBuf;

use crate::discover::Refusal;
use crate::read::fault::Fault;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NotLoaded {
    /// It never opens the file.
    Place(Refusal),
    TooLarge {
        most: usize,
    },
    /// It opens the file and rejects it.
    Invalid(Fault),
    LoadLimit {
        most: usize,
    },
    Shadowed {
        by: usize,
        path: PathBuf,
    },
}
