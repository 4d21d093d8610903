//! `[guides]`: the words by which guides are drawn from skills.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Wording;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Guides {
    pub headings: Headings,
    pub words: Words,
    /// English nouns for an action, each with its verb: `generation = "generate"`.
    pub nouns: BTreeMap<String, String>,
    /// Kinds of request. Their verbs are the only ones that guides know.
    #[serde(rename = "action")]
    pub actions: Vec<Action>,
    /// Ways to make a request of a phrase that has no verb.
    #[serde(rename = "frame")]
    pub frames: Vec<Frame>,
    /// Tips that follow from what a skill says, most important first.
    #[serde(rename = "caveat")]
    pub caveats: Vec<Caveat>,
}

/// Words in a heading that tell what its section holds.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Headings {
    /// Things that people say to the skill.
    pub speech: Vec<String>,
    /// Lists of what the skill can do.
    pub abilities: Vec<String>,
    /// Caveats.
    pub notes: Vec<String>,
    /// Nothing for a guide, here or in any subsection.
    pub skipped: Vec<String>,
    /// Headings that are too general to name an operation.
    pub general: Vec<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Words {
    /// Left out of titles.
    pub title_noise: Vec<String>,
    /// Text with one of these is not for a non-technical reader.
    pub jargon: Vec<String>,
    /// Names for a program, which a summary calls a tool.
    pub programs: Vec<String>,
    /// Start the part of a sentence that says how a thing is done.
    pub means: Vec<String>,
    /// Mark a sentence that says when the skill applies.
    pub triggers: Vec<String>,
    /// Mark a sentence that says what the skill is not for.
    pub exclusions: Vec<String>,
    /// Dropped from the start of a clause.
    pub leads: Vec<String>,
    /// End a clause; what follows is dropped.
    pub tails: Vec<String>,
    /// Join the items of a list.
    pub conjunctions: Vec<String>,
    /// Words that carry no subject. No request ends in one.
    pub function_words: Vec<String>,
    /// Start like a verb, and are not one.
    pub not_verbs: Vec<String>,
    /// Verbs that say too little to make a good example.
    pub vague_verbs: Vec<String>,
    /// Nouns that take "a" or "an".
    pub countable: Vec<String>,
    /// Label a person's line in a sample dialogue.
    pub speakers: Vec<String>,
    /// Start a question or a wish in English, or stand anywhere in a Chinese one.
    pub asking: Vec<String>,
    /// Mark a line as the agent's, an error message, or an instruction to the agent.
    pub not_speech: Vec<String>,
    /// Stand in for a real value.
    pub placeholders: Vec<String>,
    /// End a sample value that only names what belongs there, as in "Note title".
    pub gaps: Vec<String>,
    /// Start a phrase that qualifies a job. In Chinese it comes before the verb.
    pub prepositions: Vec<String>,
    /// Make a phrase of the author's depend on its surroundings.
    pub pronouns: Vec<String>,
    /// Flags whose value is what a command is about.
    pub subject_flags: Vec<String>,
    /// Nouns for a thing to be done, as in "a reminder to buy milk".
    pub errands: Vec<String>,
    /// As often nouns or adjectives. They count as verbs before an article or a countable noun.
    pub doubtful_verbs: Vec<String>,
    /// Nouns that take no article.
    pub uncountable: Vec<String>,
    /// After an unknown first word, these show that it is a verb, as in "Dim the lights".
    pub determiners: Vec<String>,
    /// Mark a note as a limit that a user should know.
    pub limits: Vec<String>,
    /// Cancel a caveat's sign in the same clause.
    pub negations: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Action {
    pub id: String,
    /// The heading over such requests, where the skill has none for them; the id by default.
    pub title: Option<Wording>,
    /// English verbs are given in their plain form.
    #[serde(default)]
    pub verbs: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Frame {
    pub id: String,
    /// The last words of the phrases that it fits.
    #[serde(default)]
    pub endings: Vec<String>,
    /// The first words of further phrases that it fits, if they end in a plural.
    #[serde(default)]
    pub beginnings: Vec<String>,
    /// If there are any, the description must hold one of these words.
    #[serde(default)]
    pub needs: Vec<String>,
    /// The request, with `{}` for the phrase.
    pub request: Option<Wording>,
    /// The id of the action that such a request belongs to.
    pub action: Option<String>,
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
