//! `[guides]`: the words by which guides are drawn from skills.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Wording;
use crate::base::Language;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Guides {
    /// Further languages, each with its own set of guides in a subfolder such as `zh/`.
    pub languages: Vec<Language>,
    /// Words in the headings under which a skill lists things that people say to it.
    pub example_headings: Vec<String>,
    /// Words in the headings whose sections, subsections included, are not read for a guide.
    pub skipped_headings: Vec<String>,
    /// Words that make a request or an ability too technical for a guide.
    pub jargon: Vec<String>,
    /// Verbs that open a request. English verbs are given in their plain form.
    pub verbs: Vec<String>,
    /// Further verbs, in named groups.
    #[serde(rename = "action")]
    pub actions: Vec<Action>,
    /// Your own tips, for skills that hold certain words; the most important first. None is built in.
    #[serde(rename = "caveat")]
    pub caveats: Vec<Caveat>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "settings may still give `id` and `title`")]
pub struct Action {
    /// A name for the group.
    pub id: String,
    /// Accepted, and has no effect.
    pub title: Option<Wording>,
    /// Verbs that open a request, as in `[guides] verbs`.
    #[serde(default)]
    pub verbs: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Caveat {
    /// A name for the tip.
    #[expect(dead_code, reason = "it only names the entry, for merging")]
    pub id: String,
    /// Any one of these in the skill gives it the tip.
    #[serde(default)]
    pub signs: Vec<String>,
    /// How often signs must appear; once by default.
    pub mentions: Option<usize>,
    /// Any one of these in the skill withholds it.
    #[serde(default)]
    pub unless: Vec<String>,
    /// The words that the guide shows.
    pub tip: Option<Wording>,
}
