//! Codex's switches: `[[skills.config]]` and `skills.max_context_tokens`.

use std::path::Path;

use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike, Value};

use super::budget::MOST_CONFIGURED;
use super::{ID, Installation};
use crate::agents::editing::{
    Edit, Original, Outcome, Request, Switches, Turn, misshapen, uneditable,
};
use crate::agents::status::BlockKind;
use crate::base::paths::real;
use crate::base::{Result, Text};

impl Switches for Installation {
    fn product(&self) -> &str {
        ID
    }

    fn plan(&self, requests: &[Request], outcome: &mut Outcome) -> Result<()> {
        if let Some(error) = &self.setup.config_error {
            return Err(error.clone().into_usage());
        }
        let mut file = ConfigFile::open(&self.setup.config_file)?;
        for request in requests {
            for turn in &request.turns {
                if turn.on == turn.loaded.status.has(BlockKind::TurnedOff) {
                    self.turn(&mut file, request, turn)?;
                }
            }
            let Some(size) = request.larger_size() else {
                continue;
            };
            let granted = size.min(MOST_CONFIGURED);
            if Some(granted) > request.budget() {
                put(
                    file.skills()?,
                    "max_context_tokens",
                    (granted as i64).into(),
                );
            }
            if granted < size {
                outcome.refusals.push(text!(
                    "Codex's skills need {size} tokens, and its setting gives at most {MOST_CONFIGURED}. Turn some off with `skill-guardian disable NAME --agent codex`.",
                    "Codex 的 Skill 需要 {size} 个 token，而它的设置最多只能给 {MOST_CONFIGURED} 个。请用 `skill-guardian disable NAME --agent codex` 关闭一部分。"
                ));
            }
        }
        outcome.edits.files.extend(file.into_edit());
        Ok(())
    }
}

impl Installation {
    fn turn(&self, file: &mut ConfigFile, request: &Request, turn: &Turn) -> Result<()> {
        let config = &self.setup.config;
        let name = &turn.loaded.name;
        let path = real(&turn.loaded.path);
        // An entry that goes by name applies to every copy of that name.
        let is_only_copy = || {
            request
                .view
                .loaded
                .iter()
                .filter(|other| other.name == *name)
                .count()
                == 1
        };
        let position = config
            .switch_for(name, &path)
            .filter(|entry| entry.path.is_some() || is_only_copy())
            .and_then(|entry| config.skills.config.element_offset(entry));
        if let Some(position) = position {
            return file.set_entry(position, turn.on);
        }
        // The path of a plugin's skill changes with each version.
        if turn.loaded.root.is_shipped && is_only_copy() {
            file.add_entry("name", name, turn.on)
        } else {
            file.add_entry("path", &path.to_string_lossy(), turn.on)
        }
    }
}

struct ConfigFile {
    original: Original,
    document: DocumentMut,
    is_edited: bool,
}

impl ConfigFile {
    fn open(path: &Path) -> Result<Self> {
        let original = Original::read(path)?;
        let document = original
            .text()
            .parse()
            .map_err(|error: toml_edit::TomlError| {
                uneditable(path, Text::same(error.message().to_owned()))
            })?;
        Ok(Self {
            original,
            document,
            is_edited: false,
        })
    }

    fn skills(&mut self) -> Result<&mut dyn TableLike> {
        self.is_edited = true;
        let mut table = Table::new();
        table.set_implicit(true);
        let skills = self.document.entry("skills").or_insert(Item::Table(table));
        skills
            .as_table_like_mut()
            .ok_or_else(|| misshapen(&self.original.path, "skills"))
    }

    fn set_entry(&mut self, position: usize, on: bool) -> Result<()> {
        let error = misshapen(&self.original.path, "skills.config");
        let entry = self
            .skills()?
            .get_mut("config")
            .and_then(|list| list.get_mut(position));
        put(
            entry.and_then(Item::as_table_like_mut).ok_or(error)?,
            "enabled",
            on.into(),
        );
        Ok(())
    }

    fn add_entry(&mut self, key: &str, value: &str, on: bool) -> Result<()> {
        let mut entry = Table::new();
        put(&mut entry, key, value.into());
        put(&mut entry, "enabled", on.into());
        let empty = match self.document.get("skills") {
            Some(Item::Value(_)) => toml_edit::value(toml_edit::Array::new()),
            _ => Item::ArrayOfTables(ArrayOfTables::new()),
        };
        match self.skills()?.entry("config").or_insert(empty) {
            Item::ArrayOfTables(entries) => entries.push(entry),
            Item::Value(Value::Array(entries)) => entries.push(entry.into_inline_table()),
            _ => return Err(misshapen(&self.original.path, "skills.config")),
        }
        Ok(())
    }

    fn into_edit(self) -> Option<Edit> {
        let mut text = self.document.to_string();
        // The editor ends every line in the Unix way.
        if self.original.text().contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        self.is_edited.then(|| self.original.replaced_by(&text))
    }
}

/// Keeps the comments around a value that is there.
fn put(table: &mut dyn TableLike, key: &str, mut value: Value) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => {
            table.insert(key, Item::Value(value));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::config::Config;
    use super::*;

    fn edited(text: &str, change: impl Fn(&mut ConfigFile) -> Result<()>) -> String {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("config.toml");
        std::fs::write(&path, text).unwrap();
        let mut file = ConfigFile::open(&path).unwrap();
        change(&mut file).unwrap();
        String::from_utf8(file.into_edit().unwrap().after).unwrap()
    }

    #[test]
    fn an_entry_is_changed_in_place() {
        for text in [
            "# Ours.\r\n[[skills.config]]\r\nname = 'tides'\r\nenabled = false # why\r\n",
            "skills.config = [{ name = 'tides', enabled = false }]\n",
        ] {
            assert_eq!(
                edited(text, |file| file.set_entry(0, true)),
                text.replace("false", "true")
            );
        }
    }

    #[test]
    fn a_new_entry_comes_last_however_the_table_is_written() {
        for text in [
            "",
            "skills = { max_context_tokens = 5 }\n",
            "skills.max_context_tokens = 5\n",
            "[skills]\nconfig = [{ name = 'tides', enabled = true }]\n",
            "[[skills.config]]\nname = 'tides'\nenabled = true\n[features]\nplugins = true\n",
        ] {
            let after = edited(text, |file| file.add_entry("name", "tides", false));
            let config: Config = toml::from_str(&after).unwrap();
            assert!(
                !config.switch_for("tides", Path::new("")).unwrap().enabled,
                "{after}"
            );
        }
    }
}
