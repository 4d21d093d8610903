//! The reference of settings: words and types from the schema, and defaults from `rules/`.

use serde_json::Value;

use super::markdown::{prose, table};
use crate::settings::Settings;
use crate::settings::in_force::Setting;

/// A longer list is left to `rules show`.
const MOST_ITEMS: usize = 6;

struct Reference {
    schema: Value,
    defaults: Vec<Setting>,
}

pub fn blocks() -> Vec<String> {
    let reference = Reference {
        schema: schemars::schema_for!(Settings).to_value(),
        defaults: Settings::with("").in_force().unwrap(),
    };
    let mut blocks = vec!["## Top-level keys".to_owned()];
    blocks.extend(reference.section(&reference.schema, &[]));
    blocks
}

impl Reference {
    /// The keys of one table of `rules.toml`, and then the tables inside it.
    fn section(&self, schema: &Value, path: &[&str]) -> Vec<String> {
        let mut rows = Vec::new();
        let mut inner = Vec::new();
        for (key, field) in schema["properties"].as_object().unwrap() {
            let path = [path, &[key.as_str()]].concat();
            let content = self.resolve(field.get("items").unwrap_or(field));
            if content.get("properties").is_some() {
                inner.extend(self.opening(field, &path));
                inner.extend(self.section(content, &path));
                continue;
            }
            let is_required = items(&schema["required"]).any(|name| name == key);
            let default = if is_required {
                "required".to_owned()
            } else {
                self.default_of(field, &path)
            };
            rows.push([
                format!("`{key}`"),
                self.kinds(field).join(" or "),
                default,
                self.meaning(field, &path),
            ]);
        }
        let mut blocks = vec![table(["Key", "Type", "Default", "Meaning"], &rows)];
        blocks.extend(inner);
        blocks
    }

    fn opening(&self, field: &Value, path: &[&str]) -> [String; 2] {
        let level = "#".repeat(path.len() + 1);
        let name = path.join(".");
        let mut meaning = self.meaning(field, path);
        if field.get("items").is_none() {
            return [format!("{level} `[{name}]`"), meaning];
        }
        let mut keys = self.defaults.iter().map(|setting| setting.key.join("."));
        if keys.any(|key| key.starts_with(&format!("{name}."))) {
            meaning += &format!(" `rules show {name}` prints the built-in entries.");
        }
        [format!("{level} `[[{name}]]`"), meaning]
    }

    /// The type behind a reference or an `Option`.
    fn resolve<'a>(&'a self, schema: &'a Value) -> &'a Value {
        if let Some(reference) = schema["$ref"].as_str() {
            return self.schema.pointer(&reference[1..]).unwrap();
        }
        match schema["anyOf"].as_array().map(Vec::as_slice) {
            Some([some, none]) if none["type"] == "null" => self.resolve(some),
            _ => schema,
        }
    }

    /// The doc comment of the field, or else of its type, and those of its values.
    fn meaning(&self, field: &Value, path: &[&str]) -> String {
        let named = self.resolve(field);
        let Some(comment) = description(field).or(description(named)) else {
            panic!("the setting `{}` needs a doc comment", path.join("."));
        };
        let mut meaning = prose(comment);
        for value in items(&named["oneOf"]) {
            if let (Some(name), Some(text)) = (value["const"].as_str(), description(value)) {
                meaning += &format!("<br>`{name}`: {}", prose(text));
            }
        }
        meaning
    }

    /// The forms that a value may take.
    fn kinds(&self, schema: &Value) -> Vec<String> {
        let schema = self.resolve(schema);
        if let Some(choices) = schema.get("anyOf").or(schema.get("oneOf")) {
            return items(choices).flat_map(|it| self.kinds(it)).collect();
        }
        let words = items(&schema["enum"]).chain(schema.get("const"));
        let words: Vec<String> = words.map(|word| format!("`{word}`")).collect();
        if !words.is_empty() {
            return words;
        }
        if let Some(properties) = schema["properties"].as_object() {
            let keys: Vec<String> = properties.keys().map(|key| format!("{key} = …")).collect();
            return vec![format!("`{{ {} }}`", keys.join(", "))];
        }
        // An optional value has the types `[T, "null"]`.
        let kind = schema["type"].get(0).unwrap_or(&schema["type"]);
        let kind = match kind.as_str().unwrap() {
            "array" => "list",
            "object" => "table",
            other => other,
        };
        vec![kind.to_owned()]
    }

    /// The files in `rules/` are laid over the defaults of Rust's types, which are all that the schema knows.
    fn default_of(&self, field: &Value, path: &[&str]) -> String {
        let value = match self.defaults.iter().find(|setting| setting.key == path) {
            Some(setting) => serde_json::to_value(&setting.value).unwrap(),
            None => field["default"].clone(),
        };
        match &value {
            Value::Null | Value::Object(_) => String::new(),
            Value::String(text) if text.is_empty() => String::new(),
            Value::Array(list) if list.len() > MOST_ITEMS => "a built-in list".to_owned(),
            Value::Array(list) => {
                let shown: Vec<String> = list.iter().map(|item| format!("`{item}`")).collect();
                shown.join(", ")
            }
            _ => format!("`{value}`"),
        }
    }
}

fn description(schema: &Value) -> Option<&str> {
    schema["description"].as_str()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
