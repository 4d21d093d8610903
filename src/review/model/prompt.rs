//! A question for a model, as chat messages or as one text.

use serde_json::{Value, json};

pub struct Prompt {
    pub instructions: String,
    /// A question and its answer; small models need one.
    pub example: Option<(String, String)>,
    pub question: String,
    /// The JSON Schema of the answer.
    pub schema: Value,
}

impl Prompt {
    /// Everything that a model needs, in one string.
    pub fn as_text(&self) -> String {
        let mut parts = vec![self.system_message()];
        if let Some((asked, answered)) = &self.example {
            parts.push(format!("Example:\n{asked}\n\nAnswer:\n{answered}"));
        }
        parts.push(format!("Now this:\n{}\n\nAnswer:", self.question));
        // No argument of a program can hold a NUL.
        parts.join("\n\n").replace('\0', "")
    }

    pub(super) fn as_messages(&self) -> Vec<Value> {
        let message = |role: &str, content: &str| json!({"role": role, "content": content});
        let mut messages = vec![message("system", &self.system_message())];
        if let Some((asked, answered)) = &self.example {
            messages.push(message("user", asked));
            messages.push(message("assistant", answered));
        }
        messages.push(message("user", &self.question));
        messages
    }

    /// It shows the schema, because some servers ignore `response_format`.
    fn system_message(&self) -> String {
        format!(
            "{}\nAnswer with one JSON object of this schema, and nothing else: {}",
            self.instructions, self.schema
        )
    }
}
