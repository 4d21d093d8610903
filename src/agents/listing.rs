//! The list of skills that an agent's model gets.

use crate::base::Text;

pub struct Listing {
    /// Exactly as the model gets it, without the agent's own sentences around it.
    pub text: String,
    pub descriptions: Descriptions,
    /// What it takes of the budget.
    pub size: usize,
    /// What it would take to hold every skill whole.
    pub size_wanted: usize,
    pub budget: usize,
    pub most_skills: usize,
    /// Which settings would let every skill in whole; `None` if they all are.
    pub remedy: Option<Text>,
    /// What may make the real one differ.
    pub caveats: Vec<Text>,
}

/// What the budget does to descriptions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Descriptions {
    Whole,
    CutTo(usize),
    Omitted,
}

/// How much the model is told of one skill.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Shown {
    /// It is not meant for the model, or the agent's listing is not known.
    #[default]
    No,
    /// There is no room for it.
    Dropped,
    NameOnly,
    Shortened(String),
    Whole,
}

impl Shown {
    pub fn is_listed(&self) -> bool {
        !matches!(self, Self::No | Self::Dropped)
    }

    pub fn loses_description(&self) -> bool {
        matches!(self, Self::NameOnly | Self::Shortened(_))
    }
}
