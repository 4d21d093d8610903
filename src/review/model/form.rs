//! The optional parameters of a request, and what to try when a server rejects them.

use serde_json::{Value, json};

use super::prompt::Prompt;
use crate::settings::model;

/// The parameter that limits the reply's length.
#[derive(Clone, Copy, PartialEq)]
enum Cap {
    MaxTokens,
    MaxCompletionTokens,
    None,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Form {
    schema: bool,
    temperature: bool,
    cap: Cap,
}

impl Form {
    pub const FULL: Self = Self {
        schema: true,
        temperature: true,
        cap: Cap::MaxTokens,
    };
    pub const PLAIN: Self = Self {
        schema: false,
        temperature: false,
        cap: Cap::None,
    };

    pub fn body(self, config: &model::Model, prompt: &Prompt) -> Value {
        let mut body = json!({"model": config.name, "messages": prompt.as_messages()});
        if self.schema {
            let schema = json!({"name": "answer", "strict": true, "schema": prompt.schema});
            body["response_format"] = json!({"type": "json_schema", "json_schema": schema});
        }
        if self.temperature {
            body["temperature"] = json!(0);
        }
        let has_own_cap = ["max_tokens", "max_completion_tokens"]
            .iter()
            .any(|key| config.extra_body.contains_key(*key));
        match self.cap {
            _ if has_own_cap => {}
            Cap::MaxTokens => body["max_tokens"] = json!(config.max_tokens),
            Cap::MaxCompletionTokens => body["max_completion_tokens"] = json!(config.max_tokens),
            Cap::None => {}
        }
        for (key, value) in &config.extra_body {
            body[key] = value.clone();
        }
        body
    }

    /// This form without the parameters that the error names, if it names any.
    pub fn without_named(self, error: &str) -> Option<Self> {
        let error = error.to_lowercase();
        let mut next = self;
        next.schema &= !error.contains("response_format") && !error.contains("schema");
        next.temperature &= !error.contains("temperature");
        next.cap = match self.cap {
            Cap::MaxTokens if error.contains("max_tokens") => Cap::MaxCompletionTokens,
            Cap::MaxCompletionTokens if error.contains("max_completion_tokens") => Cap::None,
            cap => cap,
        };
        (next != self).then_some(next)
    }

    /// The next guess when the error names nothing. The cap goes last, since it limits the cost.
    pub fn simpler(self) -> Self {
        if self.schema {
            Self {
                schema: false,
                ..self
            }
        } else if self.cap == Cap::MaxTokens {
            Self {
                cap: Cap::MaxCompletionTokens,
                ..Self::PLAIN
            }
        } else if self.temperature {
            Self {
                temperature: false,
                ..self
            }
        } else {
            Self::PLAIN
        }
    }
}
