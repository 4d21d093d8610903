//! Asks an OpenAI-compatible API.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::Value;

use super::calls::Calls;
use super::failure::{Failure, Miss, blames_content};
use super::form::Form;
use super::prompt::Prompt;
use crate::base::{Host, Text, http};
use crate::settings::{Origin, model};

const ATTEMPTS: u64 = 3;
/// A longer `Retry-After` is left to the next run.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

pub struct Server<'a> {
    host: &'a Host,
    origin: &'a Origin,
    config: &'a model::Model,
    url: String,
    /// The form that it last accepted.
    form: Mutex<Form>,
    /// One question has been through the forms, so a bare rejection of another only earns the plain retry.
    is_probed: AtomicBool,
}

impl<'a> Server<'a> {
    pub fn new(host: &'a Host, origin: &'a Origin, config: &'a model::Model, base: &str) -> Self {
        let base = base
            .trim_end_matches('/')
            .trim_end_matches("/chat/completions");
        Self {
            host,
            origin,
            config,
            url: format!("{base}/chat/completions"),
            form: Mutex::new(Form::FULL),
            is_probed: AtomicBool::new(false),
        }
    }

    /// The text of the model's reply.
    pub fn ask(&self, prompt: &Prompt, calls: &Calls) -> Result<String, Miss> {
        let first = *self.form();
        let mut form = first;
        loop {
            let response = self.post(&form.body(self.config, prompt), calls)?;
            match response.status {
                200..=299 => {
                    if form != first {
                        *self.form() = form;
                    }
                    self.is_probed.store(true, Ordering::Relaxed);
                    return completion(&response.body);
                }
                400..=499 if blames_content(&response.body) => return Err(Miss::Filtered),
                413 => return Err(Miss::Refused(answered(413))),
                400 | 422 if form == Form::PLAIN => {
                    self.is_probed.store(true, Ordering::Relaxed);
                    return Err(Miss::Refused(answered(response.status)));
                }
                400 | 422 => form = self.next_form(form, &response.body),
                status => return Err(Failure::Unreachable(answered(status)).into()),
            }
        }
    }

    fn form(&self) -> MutexGuard<'_, Form> {
        self.form.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn next_form(&self, rejected: Form, error: &str) -> Form {
        match rejected.without_named(error) {
            Some(form) => form,
            None if self.is_probed.load(Ordering::Relaxed) => Form::PLAIN,
            None => rejected.simpler(),
        }
    }

    /// Sends it again while the server is busy.
    fn post(&self, body: &Value, calls: &Calls) -> Result<http::Response, Failure> {
        let bearer = match &self.config.key {
            Some(key) => {
                let key = key
                    .reveal(self.host, self.origin)
                    .map_err(Failure::Unreachable)?;
                Some(format!("Bearer {key}"))
            }
            None => None,
        };
        let authorization = bearer.as_deref().map(|bearer| ("Authorization", bearer));
        let body = body.to_string();
        let mut attempt = 1;
        loop {
            let timeout = calls.take()?;
            let response = http::post_json(
                self.host,
                &self.url,
                authorization.as_slice(),
                &body,
                timeout,
            )
            .map_err(Failure::Unreachable)?;
            let is_busy = matches!(response.status, 429 | 500..=599);
            let wait = response.retry_after.unwrap_or(Duration::from_secs(attempt));
            if !is_busy || attempt == ATTEMPTS || wait > LONGEST_WAIT {
                return Ok(response);
            }
            std::thread::sleep(wait);
            attempt += 1;
        }
    }
}

/// The body is left out, because servers quote the key in it.
fn answered(status: u16) -> Text {
    text!(
        "the server answered HTTP {status}",
        "服务器返回 HTTP {status}"
    )
}

fn completion(body: &str) -> Result<String, Miss> {
    let reply: Value = serde_json::from_str(body).unwrap_or_default();
    let choice = &reply["choices"][0];
    let message = &choice["message"];
    let has_refusal = message["refusal"]
        .as_str()
        .is_some_and(|refusal| !refusal.is_empty());
    if has_refusal || choice["finish_reason"] == "content_filter" {
        return Err(Miss::Filtered);
    }
    if choice["finish_reason"] == "length" {
        return Err(Miss::Failed(Failure::BadReply(text!(
            "the reply was cut off; raise `max_tokens`",
            "回复被截断，请调高 `max_tokens`"
        ))));
    }
    match &message["content"] {
        Value::String(content) => Ok(content.clone()),
        Value::Array(parts) => Ok(parts
            .iter()
            .filter(|part| part["type"] == "text")
            .filter_map(|part| part["text"].as_str())
            .collect()),
        _ if message.is_object() => Err(Miss::Refused(text!("the reply is empty", "回复为空"))),
        _ => Err(Miss::Failed(Failure::Unreachable(text!(
            "the server's answer is not a chat completion",
            "服务器返回的不是对话补全结果"
        )))),
    }
}
