//! `[visibility]` and `[[category]]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Wording;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    /// Everyday conversation is enough to use it.
    #[default]
    User,
    /// For developers, administrators or other skills.
    Internal,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct VisibilityRule {}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Category {
    pub id: String,
    /// Its heading in the README; the id by default.
    pub title: Option<Wording>,
    /// Shown in the guides of skills that have none of their own.
    pub emoji: Option<String>,
    pub enabled: Option<bool>,
}
