//! Every setting in force, with the files that made it so.

use serde::Serialize;
use toml::Value;
use toml_edit::{Document, Item};

use super::layer::Layer;
use super::{Settings, overlay};
use crate::base::{Result, Text, files};
use crate::text::words;

pub struct Setting {
    /// An entry of a list such as `[[rule]]` goes by its id: `rule`, `no-sudo`, `severity`.
    pub key: Vec<String>,
    pub value: Value,
    /// The weakest first. Only a list that grows has several, and a default has none.
    pub sources: Vec<Source>,
    /// Of a list, the items that no file wrote.
    pub built_in: Vec<Value>,
    /// It belongs to an entry, such as a `[[job]]`, that no file mentions.
    pub is_of_untouched_entry: bool,
}

#[derive(Serialize)]
pub struct Source {
    /// A path, or `pack:NAME`.
    pub file: String,
    pub line: Option<usize>,
}

/// What one file says at some key. `item` has the position, and `value` the absolute paths.
#[derive(Clone, Copy)]
struct Written<'a> {
    layer: &'a Layer,
    value: &'a Value,
    item: &'a Item,
}

impl<'a> Written<'a> {
    fn field(self, key: &str) -> Option<Self> {
        Some(Self {
            value: self.value.get(key)?,
            item: self.item.get(key)?,
            ..self
        })
    }

    fn entry(self, wanted: &Value) -> Option<Self> {
        let entries = self.value.as_array()?;
        let at = entries.iter().position(|entry| match wanted.get("id") {
            Some(id) => entry.get("id") == Some(id),
            None => entry == wanted,
        })?;
        Some(Self {
            value: &entries[at],
            item: self.item.get(at)?,
            ..self
        })
    }

    fn has(self, item: &Value) -> bool {
        self.value
            .as_array()
            .is_some_and(|list| list.contains(item))
    }

    fn source(&self) -> Source {
        let span = self.item.span();
        Source {
            file: self.layer.name.clone(),
            line: span.map(|span| words::line_at(&self.layer.text, span.start)),
        }
    }
}

impl Settings {
    /// Entries that are turned off are included, so that one can see who did it. No secret is masked.
    pub fn in_force(&self) -> Result<Vec<Setting>> {
        let layers = self.origin.layers();
        let mut parsed = Vec::new();
        for layer in layers {
            let document = Document::parse(layer.text.as_str())
                .map_err(|error| layer.error_at(None, Text::same(error.message())))?;
            parsed.push((layer, Value::Table(layer.table.clone()), document));
        }
        let written: Vec<Written> = parsed
            .iter()
            .map(|(layer, value, document)| Written {
                layer,
                value,
                item: document.as_item(),
            })
            .collect();
        let (merged, _) = Self::merge(layers)?;
        Ok(flatten(&[], &Value::Table(merged), &written))
    }
}

fn flatten(key: &[String], value: &Value, written: &[Written]) -> Vec<Setting> {
    let below = |name: &str| [key, &[name.to_owned()]].concat();
    let mut settings = Vec::new();
    match value {
        Value::Table(table) => {
            for (name, value) in table {
                let written: Vec<_> = written.iter().filter_map(|it| it.field(name)).collect();
                settings.extend(flatten(&below(name), value, &written));
            }
        }
        Value::Array(entries)
            if entries.iter().any(Value::is_table) && !overlay::is_replaced(key) =>
        {
            for (number, entry) in (1..).zip(entries) {
                let written: Vec<_> = written.iter().filter_map(|it| it.entry(entry)).collect();
                let name = entry_name(key, entry).unwrap_or_else(|| format!("{number}"));
                let mut fields = flatten(&below(&name), entry, &written);
                if fields.len() > 1 {
                    fields.retain(|field| field.key[key.len() + 1..] != ["id"]);
                }
                for field in &mut fields {
                    field.is_of_untouched_entry |= written.is_empty();
                }
                settings.extend(fields);
            }
        }
        _ => settings.push(leaf(key, value, written)),
    }
    settings
}

fn entry_name(key: &[String], entry: &Value) -> Option<String> {
    let id = entry.get("id")?.as_str()?;
    Some(if key == ["plugin"] {
        // An address may end in a token.
        files::file_name(id.split(['?', '#']).next()?.as_ref())
    } else {
        id.to_owned()
    })
}

fn leaf(key: &[String], value: &Value, written: &[Written]) -> Setting {
    let grows = value.is_array() && !overlay::is_replaced(key);
    let overruled = if grows {
        0
    } else {
        written.len().saturating_sub(1)
    };
    let written = &written[overruled..];
    let items = value.as_array().into_iter().flatten();
    Setting {
        key: key.to_vec(),
        value: value.clone(),
        sources: written.iter().map(Written::source).collect(),
        built_in: items
            .filter(|item| !written.iter().any(|it| it.has(item)))
            .cloned()
            .collect(),
        is_of_untouched_entry: false,
    }
}
