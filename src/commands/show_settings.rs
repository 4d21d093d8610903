//! The settings in force, fit to be shown: secrets masked, and the bulk of the defaults left out.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use toml::Value;

use crate::base::error::suggestion;
use crate::base::{Error, Host, Result};
use crate::settings::Settings;
use crate::settings::in_force::{Setting, Source};
use crate::store::usage::redact::Redactor;
use crate::text::secrets::Secrets;

/// A list with more built-in items than this is shown without them.
const MOST_BUILT_IN: usize = 6;
/// Under these keys an operator writes what another program reads, which may be a secret.
const FREE_FORM: [&str; 7] = [
    "settings",
    "extra_body",
    "command",
    "runner",
    "url",
    "store",
    "endpoint",
];
const HIDDEN: &str = "***";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Shown {
    /// The weakest first.
    pub files: Vec<String>,
    pub settings: Vec<Row>,
    /// How many built-in entries of each list, such as `job`, are left out.
    pub omitted_entries: BTreeMap<String, usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub key: String,
    pub value: Value,
    pub sources: Vec<Source>,
    /// How many built-in items of this list are left out.
    pub omitted: usize,
    /// It is a default, or a list with some of the default's items.
    pub has_built_in: bool,
}

/// With a `key`, shows all that is under it. With `all`, leaves nothing out.
pub fn run(host: &Host, settings: &Settings, key: Option<&str>, all: bool) -> Result<Shown> {
    let mut in_force = settings.in_force()?;
    if let Some(key) = key {
        in_force = only_under(key, in_force)?;
    }
    let is_whole = all || key.is_some();
    let masker = Masker {
        secrets: settings.masker()?,
        redactor: Redactor::knowing(host, settings, Vec::new())?,
        secret_names: &settings.transcripts.secret_names,
    };
    let mut rows = Vec::new();
    let mut left_out = BTreeSet::new();
    for mut setting in in_force {
        if setting.is_of_untouched_entry && !is_whole {
            left_out.insert(setting.key.into_iter().take(2).collect::<Vec<_>>());
            continue;
        }
        let mut omitted = 0;
        if let Value::Array(items) = &mut setting.value
            && setting.built_in.len() > MOST_BUILT_IN
            && !is_whole
        {
            items.retain(|item| !setting.built_in.contains(item));
            omitted = setting.built_in.len();
        }
        masker.mask(&mut setting);
        rows.push(Row {
            key: setting.key.join("."),
            has_built_in: setting.sources.is_empty() || !setting.built_in.is_empty(),
            value: setting.value,
            sources: setting.sources,
            omitted,
        });
    }
    let mut omitted_entries = BTreeMap::new();
    for list in left_out.iter().filter_map(|key| key.first()) {
        *omitted_entries.entry(list.clone()).or_default() += 1;
    }
    let layers = settings.origin.layers().iter();
    let present = layers
        .filter(|layer| !layer.text.is_empty() || layer.path.iter().any(|path| path.exists()));
    Ok(Shown {
        files: present.map(|layer| layer.name.clone()).collect(),
        settings: rows,
        omitted_entries,
    })
}

fn only_under(key: &str, all: Vec<Setting>) -> Result<Vec<Setting>> {
    let with_parents = |setting: &Setting| -> Vec<String> {
        let lengths = 1..=setting.key.len();
        lengths
            .map(|length| setting.key[..length].join("."))
            .collect()
    };
    let (under, others): (Vec<_>, Vec<_>) = all
        .into_iter()
        .partition(|setting| with_parents(setting).iter().any(|known| known == key));
    if !under.is_empty() {
        return Ok(under);
    }
    let known: BTreeSet<String> = others.iter().flat_map(with_parents).collect();
    let hint = suggestion(key, known.iter().map(String::as_str));
    Err(Error::usage(text!(
        "nothing is set under `{key}`.{hint} docs/reference/settings.md lists every key with its default.",
        "`{key}` 下没有任何设置。{hint}所有键及其默认值见 docs/reference/settings.md。";
        hint
    )))
}

struct Masker<'a> {
    secrets: Secrets,
    redactor: Redactor,
    secret_names: &'a [String],
}

impl Masker<'_> {
    fn mask(&self, setting: &mut Setting) {
        let mut parts = setting.key.iter().skip(1);
        let is_free_form = parts.any(|part| FREE_FORM.contains(&part.as_str()));
        let is_named_secret = is_free_form && parts.any(|part| self.names_a_secret(part));
        self.mask_value(&mut setting.value, is_free_form, is_named_secret);
    }

    fn mask_value(&self, value: &mut Value, is_free_form: bool, is_secret: bool) {
        match value {
            Value::String(text) if is_secret => *text = HIDDEN.to_owned(),
            Value::String(text) if is_free_form => *text = self.redactor.redact(text),
            Value::String(text) => *text = self.secrets.mask(text),
            Value::Array(items) => {
                let mut follows_flag = false;
                for item in items {
                    let is_flag = |word: &str| {
                        word.starts_with('-') && !word.contains('=') && self.names_a_secret(word)
                    };
                    let is_secret_flag = is_free_form && item.as_str().is_some_and(is_flag);
                    self.mask_value(item, is_free_form, is_secret || follows_flag);
                    follows_flag = is_secret_flag;
                }
            }
            Value::Table(table) => {
                for (name, value) in table {
                    self.mask_value(value, is_free_form, is_secret || self.names_a_secret(name));
                }
            }
            // JSON has no dates.
            Value::Datetime(date) => *value = date.to_string().into(),
            _ => {}
        }
    }

    fn names_a_secret(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.secret_names
            .iter()
            .any(|part| name.contains(&part.to_lowercase()))
    }
}
