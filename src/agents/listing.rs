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
    /// `None` where the agent sets no limit.
    pub budget: Option<Budget>,
    pub most_skills: Option<usize>,
    /// Which settings would let every skill in whole; `None` if they all are.
    pub remedy: Option<Text>,
    /// What may make the real one differ.
    pub caveats: Vec<Text>,
}

pub struct Budget {
    pub amount: usize,
    /// The most that the agent's settings can raise it to.
    pub ceiling: Option<usize>,
    /// Also that of the listing's sizes.
    pub unit: Unit,
    /// Where the amount depends on the model: a sentence that says which was assumed, and how to name another.
    pub assumption: Option<Text>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Unit {
    Characters,
    Tokens,
}

/// What becomes of descriptions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Descriptions {
    /// The budget costs them nothing.
    Whole,
    /// The budget cuts them to about this many characters.
    CutTo(usize),
    /// The budget keeps some whole, and drops the others.
    SomeDropped,
    /// The budget leaves room for none.
    Omitted,
    /// The agent sends none, whatever the room. A caveat names the setting.
    OmittedByDefault,
}

/// How much the model is told of one skill.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Shown {
    /// It is not meant for the model, or the agent's listing is not known.
    #[default]
    No,
    /// There is no room for it.
    Dropped,
    /// There is no room for its description.
    NameOnly,
    /// It has no description, or a setting or the agent's default leaves that out.
    Bare,
    /// Cut for lack of room.
    Shortened(String),
    /// Cut to the agent's limit for one description, whatever the room.
    Capped(String),

    Whole,
}

impl Listing {
    /// The remedy, and which model it is for.
    pub fn advice(&self) -> Text {
        Text::join(self.remedy.iter().chain(self.assumption()), [" ", ""])
    }

    /// Which model its budget is for.
    pub fn assumption(&self) -> Option<&Text> {
        self.budget.as_ref()?.assumption.as_ref()
    }
}

impl Budget {
    pub fn characters(amount: usize) -> Self {
        Self {
            amount,
            ceiling: None,
            unit: Unit::Characters,
            assumption: None,
        }
    }
}

impl Shown {
    pub fn is_listed(&self) -> bool {
        !matches!(self, Self::No | Self::Dropped)
    }

    /// Whether the budget costs it some or all of its description.
    pub fn loses_description(&self) -> bool {
        matches!(self, Self::NameOnly | Self::Shortened(_))
    }
}
