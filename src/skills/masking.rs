//! Masks the keys in a skill's frontmatter, and leaves its shape as it is.

use serde_json::Value;

use super::frontmatter::Frontmatter;
use crate::text::secrets::Secrets;

pub fn mask_frontmatter(front: &mut Frontmatter, secrets: &Secrets) {
    for field in &mut front.fields {
        field.inline = secrets.mask(&field.inline);
    }
    for value in front.values.values_mut() {
        mask_value(value, secrets);
    }
}

fn mask_value(value: &mut Value, secrets: &Secrets) {
    match value {
        Value::String(text) => *text = secrets.mask(text),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_value(item, secrets)),
        Value::Object(map) => map.values_mut().for_each(|item| mask_value(item, secrets)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
