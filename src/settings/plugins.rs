//! `[[plugin]]`: the WASM plugins to load, and what each may use.

use std::num::{NonZeroU32, NonZeroU64};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PluginEntry {
    /// The `.wasm` file, relative to this file.
    pub path: String,
    /// The file's SHA-256. A file that differs is not run.
    pub sha256: Option<String>,
    pub enabled: Option<bool>,
    /// The plugin's own settings, which it validates.
    #[serde(default)]
    #[schemars(with = "Map<String, Value>")]
    pub settings: toml::Table,
    #[serde(default)]
    pub limits: Limits,
}

/// What one call into a plugin may use. Fuel, time, memory and output grow with the text that it is given.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    /// Roughly, WASM instructions. The default is 1,000,000,000.
    pub fuel: Option<NonZeroU64>,
    /// Time on the clock. The default is 10.
    pub seconds: Option<NonZeroU32>,
    /// All its memories together. The default is 64.
    pub memory_mib: Option<NonZeroU32>,
    /// All its tables together. The default is 100,000.
    pub table_entries: Option<NonZeroU32>,
    /// The core modules that a component may instantiate. The default is 64.
    pub instances: Option<NonZeroU32>,
    /// The size of its answer. The default is 1,024.
    pub output_kib: Option<NonZeroU32>,
    /// Findings about one skill. The default is 500.
    pub findings: Option<NonZeroU32>,
}

impl PluginEntry {
    pub fn is_enabled(&self) -> bool {
        self.enabled != Some(false)
    }

    pub fn settings_as_json(&self) -> String {
        object(&self.settings).to_string()
    }
}

fn object(table: &toml::Table) -> Value {
    table
        .iter()
        .map(|(key, value)| (key.clone(), json(value)))
        .collect()
}

/// By hand, because serde would write a date as an object with a private key.
fn json(value: &toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.as_str().into(),
        toml::Value::Integer(number) => (*number).into(),
        toml::Value::Float(number) => (*number).into(),
        toml::Value::Boolean(flag) => (*flag).into(),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => items.iter().map(json).collect(),
        toml::Value::Table(table) => object(table),
    }
}

#[cfg(test)]
mod tests {
    use crate::settings::Settings;

    #[test]
    fn settings_reach_a_plugin_as_plain_json() {
        let settings = Settings::with(
            "[[plugin]]\npath = 'a.wasm'\nsettings = { a = ['!x', 1], b.c = 2026-01-31 }",
        );
        assert_eq!(
            settings.plugins[0].settings_as_json(),
            r#"{"a":["!x",1],"b":{"c":"2026-01-31"}}"#
        );
    }
}
