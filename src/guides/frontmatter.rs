//! A skill's frontmatter as a variable of templates.

use serde_json::{Map, Value};

use super::plan::Materials;
use crate::skills::SkillId;
use crate::text::secrets::Secrets;

pub type Fields = Map<String, Value>;

/// Empty for a skill that has gone, and where no template asks for it.
pub fn of(materials: &Materials, skill: impl FnOnce() -> Option<SkillId>) -> Fields {
    match materials.templates.use_frontmatter.then(skill).flatten() {
        Some(skill) => masked_fields(
            &materials.library.skills[skill].front.values,
            materials.secrets,
        ),
        None => Fields::new(),
    }
}

/// The skill comes masked, but YAML's escapes can spell a key that its text does not show.
fn masked_fields(fields: &Fields, secrets: &Secrets) -> Fields {
    let mask = |(key, value): (&String, &Value)| (secrets.mask(key), masked(value, secrets));
    fields.iter().map(mask).collect()
}

fn masked(value: &Value, secrets: &Secrets) -> Value {
    match value {
        Value::String(text) => secrets.mask(text).into(),
        Value::Array(items) => items.iter().map(|item| masked(item, secrets)).collect(),
        Value::Object(fields) => masked_fields(fields, secrets).into(),
        other => other.clone(),
    }
}
