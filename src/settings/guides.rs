//! `[guides]`: the words by which guides are drawn from skills.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Wording;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Guides {
    /// A heading with one of these stands over things that people say to the skill.
    pub example_headings: Vec<String>,
    /// A heading with one of these has nothing for a guide under it, in any subsection either.
    pub skipped_headings: Vec<String>,
    /// Text with one of these is not for a non-technical reader.
    pub jargon: Vec<String>,
    /// Kinds of request. Their verbs are the only ones that guides know.
    #[serde(rename = "action")]
    pub actions: Vec<Action>,
    /// Tips that follow from what a skill says, most important first.
    #[serde(rename = "caveat")]
    pub caveats: Vec<Caveat>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Action {
    pub id: String,
    /// The heading over such requests, where neither the skill nor their own words give one; the id by default.
    pub title: Option<Wording>,
    /// English verbs are given in their plain form.
    #[serde(default)]
    pub verbs: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Caveat {
    pub id: String,
    /// Any one of these in the skill gives it the tip.
    #[serde(default)]
    pub signs: Vec<String>,
    /// How often signs must appear; once by default.
    pub mentions: Option<usize>,
    /// Any one of these in the skill withholds it.
    #[serde(default)]
    pub unless: Vec<String>,
    pub tip: Option<Wording>,
}
