//! What a product makes of one skill's file, wherever that lies.

use super::not_loaded::Explanation;
use crate::base::Text;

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
    /// Its end is lost to the parser.
    Cut,
    /// It is longer than the agent shows of any description.
    Capped,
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

impl Reading {
    /// How it departs from what the author meant, as a clause to follow the agent's name.
    pub fn harm(&self) -> Option<Text> {
        let offer = match self {
            Self::NotModelled => return None,
            Self::Refused(Explanation { cause, .. }) => {
                let cause = cause.clone();
                return Some(
                    text!("refuses the skill: {cause}", "拒绝加载这个 Skill：{cause}"; cause),
                );
            }
            Self::Offered(offer) => offer,
        };
        let mut harms = Vec::new();
        match offer.described {
            Described::AsWritten => {}
            Described::Cut => harms.push(text!("cuts the description short", "会截断 description")),
            Described::Capped => harms.push(text!(
                "cuts the description to its limit",
                "会按长度上限截断 description"
            )),
            Described::FromBody => harms.push(text!(
                "takes a line of the file for the description",
                "会把文件中的一行当作 description"
            )),
            Described::Missing => harms.push(text!(
                "offers the skill with no description",
                "提供这个 Skill 时不带描述"
            )),
        }
        if offer.hiding == Hiding::Lost {
            harms.push(text!(
                "misses `disable-model-invocation`, so the skill is no longer hidden from the model",
                "读不到 `disable-model-invocation`，这个 Skill 因此不再对模型隐藏"
            ));
        }
        (!harms.is_empty()).then(|| Text::join(&harms, [", and ", "，并且"]))
    }
}
