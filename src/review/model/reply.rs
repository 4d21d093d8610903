//! Finds the answer in a reply. Models wrap it in thinking, fences and remarks, even when told not to.

use serde::de::DeserializeOwned;
use serde_json::{Deserializer, Value};

use crate::base::Text;
use crate::text::{escape, words};

/// The first object after the thinking that is an answer of this schema.
pub fn answer<T: DeserializeOwned>(reply: &str, schema: &Value) -> Result<T, Text> {
    let mut rest = without_thinking(reply);
    let mut first_error = None;
    while let Some(brace) = rest.find('{') {
        rest = &rest[brace..];
        let mut values = Deserializer::from_str(rest).into_iter::<Value>();
        let mut length = 1;
        match values.next() {
            Some(Ok(object)) => {
                length = values.byte_offset();
                if shares_a_key(&object, schema) {
                    match serde_json::from_value(object) {
                        Ok(answer) => return Ok(answer),
                        Err(error) => first_error = first_error.or(Some(error)),
                    }
                }
            }
            Some(Err(error)) => first_error = first_error.or(Some(error)),
            None => {}
        }
        rest = &rest[length..];
    }
    let Some(error) = first_error else {
        return Err(text!(
            "the reply is not the JSON that was asked for",
            "回复不是所要求的 JSON"
        ));
    };
    let cause = words::clip(&escape::line(&error.to_string()), 120);
    Err(text!(
        "the reply is not the JSON that was asked for ({cause})",
        "回复不是所要求的 JSON（{cause}）"
    ))
}

/// Thinking may hold whole drafts, so thinking that never ends leaves nothing.
fn without_thinking(reply: &str) -> &str {
    let rest = reply
        .rsplit_once("</think>")
        .map_or(reply, |(_, rest)| rest);
    if rest.trim_start().starts_with("<think>") {
        ""
    } else {
        rest
    }
}

/// Keeps an object in a remark, or one inside a broken answer, from passing as the answer.
fn shares_a_key(object: &Value, schema: &Value) -> bool {
    let properties = schema["properties"].as_object();
    properties.is_none_or(|properties| properties.keys().any(|key| object.get(key).is_some()))
}
