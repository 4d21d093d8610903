//! `[guides]`: the words by which guides are drawn from skills.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Wording;
use crate::base::Language;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Guides {
    /// Further languages in which a set of guides is written.
    pub languages: Vec<Language>,
    /// A heading with one of these stands over things that people say to the skill.
    pub example_headings: Vec<String>,
    /// A heading with one of these has nothing for a guide under it, in any subsection either.
    pub skipped_headings: Vec<String>,
    /// Text with one of these is not for a non-technical reader.
    pub jargon: Vec<String>,
    /// A phrase that opens with one of these asks for something. English verbs are given in their plain form.
    pub verbs: Vec<String>,
    /// Further verbs, in named groups.
    #[serde(rename = "action")]
    pub actions: Vec<Action>,
    /// Your own tips, for skills that hold certain words; the most important first.
    #[serde(rename = "caveat")]
    pub caveats: Vec<Caveat>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "settings may still give `id` and `title`")]
pub struct Action {
    pub id: String,
    /// Accepted, and has no effect.
    pub title: Option<Wording>,
    /// English verbs are given in their plain form.
    #[serde(default)]
    pub verbs: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Caveat {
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
    pub tip: Option<Wording>,
}
