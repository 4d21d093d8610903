//! `[[plugin]]`: the WASM plugins to load, and what each may use.

use std::num::{NonZeroU32, NonZeroU64};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Origin;
use crate::base::{Host, Result, Text, http};

/// In the data folder.
const DOWNLOADS_DIR: &str = "plugins";

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PluginEntry {
    /// The `.wasm` file, relative to this file.
    pub path: Option<String>,
    /// In place of `path`: where `plugin fetch` downloads the file. It needs `sha256`.
    pub url: Option<String>,
    /// The file's SHA-256. A file that differs is not run.
    pub sha256: Option<String>,
    /// `false` turns the plugin off, and its file is then not opened.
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
    /// Roughly, WASM instructions. The default is 1,000,000,000. Each MiB of input adds the same again.
    pub fuel: Option<NonZeroU64>,
    /// Time on the clock. The default is 10. Each MiB of input adds 1.
    pub seconds: Option<NonZeroU32>,
    /// The size of all its memories together, of which it may have four. The default is 64. Each MiB of input adds 4.
    pub memory_mib: Option<NonZeroU32>,
    /// The size of all its tables together. The default is 100,000.
    pub table_entries: Option<NonZeroU32>,
    /// The core modules that a component may instantiate, and likewise its tables. The default is 64.
    pub instances: Option<NonZeroU32>,
    /// The size of its answer. The default is 1,024. Each MiB of input adds the same again.
    pub output_kib: Option<NonZeroU32>,
    /// Findings about one skill. The default is 500.
    pub findings: Option<NonZeroU32>,
}

impl PluginEntry {
    pub fn is_enabled(&self) -> bool {
        self.enabled != Some(false)
    }

    /// Its `path` or its `url`.
    pub fn written(&self) -> &str {
        self.path
            .as_deref()
            .or(self.url.as_deref())
            .unwrap_or_default()
    }

    /// Where its file is, or will be once it is fetched. Downloads are named by their hash.
    pub fn file(&self, host: &Host, origin: &Origin) -> Result<PathBuf> {
        match (&self.url, &self.sha256) {
            (Some(_), Some(sha256)) => {
                let name = format!("{}.wasm", sha256.to_ascii_lowercase());
                Ok(host.data_dir()?.join(DOWNLOADS_DIR).join(name))
            }
            _ => Ok(origin.resolve(host, self.written())),
        }
    }

    /// Whether a plugin that cannot be asked is probably called `name`, as `house_style-1.2.wasm` is `house-style`.
    pub fn is_likely_named(&self, name: &str) -> bool {
        let stem = self.file_stem();
        let Some(rest) = stem.strip_prefix(name) else {
            return false;
        };
        let is_number = |part: &str| part.trim_start_matches('v').parse::<u32>().is_ok();
        rest.is_empty()
            || rest
                .strip_prefix(['-', '.'])
                .is_some_and(|version| version.split(['-', '.']).all(is_number))
    }

    /// The name of its file, spelt as a plugin's name is.
    pub fn file_stem(&self) -> String {
        let place = match &self.url {
            Some(url) => http::shown(url),
            None => self.written().to_owned(),
        };
        let stem = std::path::Path::new(&place).file_stem().unwrap_or_default();
        stem.to_string_lossy().replace('_', "-")
    }

    pub(super) fn validate(&self, origin: &Origin) -> Result<()> {
        let Some(problem) = self.problem() else {
            return Ok(());
        };
        let written = Some(self.written()).filter(|written| !written.is_empty());
        Err(origin.error(written.unwrap_or("[[plugin]]"), problem))
    }

    fn problem(&self) -> Option<Text> {
        match (&self.path, &self.url) {
            (Some(_), None) => None,
            (None, None) | (Some(_), Some(_)) => Some(text!(
                "a [[plugin]] takes either `path` or `url`. Write exactly one of them.",
                "[[plugin]] 需要 `path` 或 `url`。请只写其中一个。"
            )),
            (None, Some(url)) if !http::is_address(url) => Some(text!(
                "a plugin's `url` must be an https or http address. For a file, write `path`.",
                "插件的 `url` 必须是 https 或 http 地址。本地文件请写 `path`。"
            )),
            (None, Some(_)) if !self.sha256.as_deref().is_some_and(is_sha256) => Some(text!(
                "a [[plugin]] with a `url` needs `sha256`, the file's hash in 64 hexadecimal digits. Get it from the plugin's author.",
                "带 `url` 的 [[plugin]] 需要 `sha256`，即文件的哈希值（64 位十六进制数字）。请向插件作者索取。"
            )),
            (None, Some(_)) => None,
        }
    }

    pub fn settings_as_json(&self) -> String {
        object(&self.settings).to_string()
    }
}

pub fn is_sha256(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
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
