//! Asks the configured language model for JSON. The model gets no tools, and its reply is only ever data.

use std::cell::Cell;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::base::{Host, Text, http, process};
use crate::settings::{Settings, model};
use crate::text::{escape, words};

const ATTEMPTS: u32 = 3;
/// A longer `Retry-After` is left to the next run.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

pub struct Prompt {
    pub instructions: String,
    /// A question and its answer; small models need one.
    pub example: (String, String),
    pub question: String,
    /// The JSON Schema of the answer.
    pub schema: Value,
}

pub enum Failure {
    /// This run has made all the calls that it may.
    CallsUsed,
    /// It may work another time.
    Unreachable(Text),
    /// It answered, and the answer is no use.
    BadReply(Text),
}

impl Failure {
    pub fn describe(&self) -> Text {
        match self {
            Self::CallsUsed => {
                text!(
                    "this run reached `max_calls`; later runs go on",
                    "本次运行已达到 `max_calls`，之后的运行会继续"
                )
            }
            Self::Unreachable(cause) | Self::BadReply(cause) => cause.clone(),
        }
    }
}

pub struct Model<'a> {
    host: &'a Host,
    settings: &'a Settings,
    pub config: &'a model::Model,
    calls: Cell<usize>,
}

impl<'a> Model<'a> {
    pub fn configured(host: &'a Host, settings: &'a Settings) -> Option<Self> {
        let config = settings.model.as_ref().filter(|config| config.enabled)?;
        Some(Self {
            host,
            settings,
            config,
            calls: Cell::new(0),
        })
    }

    pub fn ask<T: DeserializeOwned>(&self, prompt: &Prompt) -> Result<T, Failure> {
        let reply = match &self.config.url {
            Some(url) => self.post(url, prompt)?,
            None => self.run(prompt)?,
        };
        // Models wrap JSON in fences and remarks, even when told not to.
        let from_brace = &reply[reply.find('{').unwrap_or(0)..];
        T::deserialize(&mut serde_json::Deserializer::from_str(from_brace)).map_err(|error| {
            let cause = words::clip(&escape::line(&error.to_string()), 120);
            Failure::BadReply(text!(
                "the reply is not the JSON that was asked for ({cause})",
                "回复不是所要求的 JSON（{cause}）"
            ))
        })
    }

    fn count_call(&self) -> Result<Duration, Failure> {
        let made = self.calls.replace(self.calls.get() + 1);
        if made < self.config.max_calls {
            Ok(Duration::from_secs(self.config.timeout_seconds))
        } else {
            Err(Failure::CallsUsed)
        }
    }

    fn post(&self, base: &str, prompt: &Prompt) -> Result<String, Failure> {
        let url = format!(
            "{}/chat/completions",
            base.trim_end_matches('/')
                .trim_end_matches("/chat/completions")
        );
        let key = self
            .config
            .key
            .as_ref()
            .map(|key| key.reveal(self.host, &self.settings.origin))
            .transpose();
        let bearer = key
            .map_err(Failure::Unreachable)?
            .map(|key| format!("Bearer {key}"));
        let headers: Vec<(&str, &str)> = bearer
            .iter()
            .map(|bearer| ("Authorization", bearer.as_str()))
            .collect();
        let turns = [
            ("system", &prompt.instructions),
            ("user", &prompt.example.0),
            ("assistant", &prompt.example.1),
            ("user", &prompt.question),
        ];
        let messages = turns.map(|(role, content)| json!({"role": role, "content": content}));
        let mut body = json!({
            "model": self.config.name,
            "messages": messages,
            "temperature": 0,
            "max_tokens": self.config.max_tokens,
            "response_format": {"type": "json_schema", "json_schema": {"name": "answer", "strict": true, "schema": prompt.schema}},
        });
        let mut attempt = 1;
        loop {
            let response = http::post_json(
                self.host,
                &url,
                &headers,
                &body.to_string(),
                self.count_call()?,
            )
            .map_err(Failure::Unreachable)?;
            let wait = response
                .retry_after
                .unwrap_or(Duration::from_secs(attempt.into()));
            match response.status {
                200..=299 => return completion(&response.body),
                429 | 500..=599 if attempt < ATTEMPTS && wait <= LONGEST_WAIT => {
                    std::thread::sleep(wait)
                }
                // Some servers know no schemas, and newer models take neither a temperature nor `max_tokens`.
                400 | 422 if attempt == 1 => {
                    body = json!({"model": self.config.name, "messages": messages})
                }
                // The body is left out, because servers quote the key in it.
                status => {
                    return Err(Failure::Unreachable(text!(
                        "the server answered HTTP {status}",
                        "服务器返回 HTTP {status}"
                    )));
                }
            }
            attempt += 1;
        }
    }

    fn run(&self, prompt: &Prompt) -> Result<String, Failure> {
        let Prompt {
            instructions,
            example: (asked, answered),
            question,
            schema,
        } = prompt;
        let text = format!("{instructions}\nAnswer with JSON of this schema: {schema}\n\nExample:\n{asked}\n\nAnswer:\n{answered}\n\nNow this:\n{question}\n\nAnswer:").replace('\0', "");
        let words: Vec<String> = self
            .config
            .command
            .iter()
            .map(|word| word.replace("{prompt}", &text))
            .collect();
        let input = if words == self.config.command {
            text.as_bytes()
        } else {
            &[]
        };
        let finished = process::run(
            self.settings.origin.command(self.host, &words),
            input,
            self.count_call()?,
        );
        let output = finished
            .and_then(process::Finished::into_stdout)
            .map_err(Failure::Unreachable)?;
        Ok(crate::agents::openclaw::cli::inference_reply(&output).unwrap_or(output))
    }
}

fn completion(body: &str) -> Result<String, Failure> {
    let reply: Value = serde_json::from_str(body).unwrap_or_default();
    let choice = &reply["choices"][0];
    match choice["message"]["content"].as_str() {
        _ if choice["finish_reason"] == "length" => Err(Failure::BadReply(text!(
            "the reply was cut off; raise `max_tokens`",
            "回复被截断，请调高 `max_tokens`"
        ))),
        Some(content) => Ok(content.to_owned()),
        None => Err(Failure::Unreachable(text!(
            "the server's answer is not a chat completion",
            "服务器返回的不是对话补全结果"
        ))),
    }
}
