//! The form of the model's answer.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Draft {
    #[serde(flatten)]
    pub choice: Choice,
    #[serde(default)]
    pub reason: String,
    /// Ids of records, which count from 1.
    #[serde(default)]
    pub evidence: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "lowercase")]
pub enum Choice {
    Refine {
        edits: Vec<Edit>,
    },
    Create {
        name: String,
        description: String,
        body: String,
    },
    /// A better description for a skill that went unused.
    Describe {
        name: String,
        description: String,
    },
    Skip {},
}

#[derive(Serialize, Deserialize)]
pub struct Edit {
    /// Without one, it is `SKILL.md` if that has the text, or else the one script that has.
    pub file: Option<String>,
    pub find: String,
    pub replace: String,
}

impl Choice {
    /// The change in a few words, as later prompts quote it.
    pub fn summary(&self) -> String {
        match self {
            Self::Refine { edits } => edits
                .iter()
                .map(|edit| format!("{} → {}", edit.find, edit.replace))
                .collect::<Vec<_>>()
                .join("; "),
            Self::Create { name, body, .. } => format!("{name}: {body}"),
            Self::Describe { name, description } => format!("{name}: {description}"),
            Self::Skip {} => String::new(),
        }
    }
}
