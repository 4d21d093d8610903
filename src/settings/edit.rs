//! Changes the operator's `rules.toml` and keeps their comments and layout.

use std::path::{Path, PathBuf};

use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike};

use super::{Origin, Settings, default_path};
use crate::base::{Error, Host, Result, decode, files, limits, write};

/// A change that is valid and not yet written.
pub struct Edit {
    pub path: PathBuf,
    /// The settings as they will be.
    pub settings: Settings,
    pub changed: bool,
    crlf: bool,
}

impl Edit {
    /// Applies `change` to the named file or the usual one, which need not exist. The file must be valid before and after.
    pub fn prepare<T>(
        host: &Host,
        named: Option<&Path>,
        change: impl FnOnce(&mut DocumentMut, &Settings) -> Result<T>,
    ) -> Result<(Self, T)> {
        let path = named.map_or_else(|| default_path(host), |file| Ok(host.absolute(file)))?;
        let bytes = files::read_optional(&path, limits::CONFIG_BYTES)
            .map_err(Error::into_usage)?
            .unwrap_or_default();
        let load = |text: String| {
            Settings::from_origin(Origin {
                path: Some(path.clone()),
                text,
            })
        };
        let before = load(decode::decode(&bytes).0)?;
        let parsed = before.origin.text.parse::<DocumentMut>();
        let mut document =
            parsed.map_err(|error| Error::reading(&path, error.message()).into_usage())?;
        let outcome = change(&mut document, &before)?;
        let settings = load(document.to_string())?;
        let changed = settings.origin.text != before.origin.text;
        let crlf = bytes.windows(2).any(|pair| pair == b"\r\n");
        Ok((
            Self {
                path,
                settings,
                changed,
                crlf,
            },
            outcome,
        ))
    }

    pub fn save(&self) -> Result<()> {
        if !self.changed {
            return Ok(());
        }
        let text = self
            .settings
            .origin
            .text
            .replace('\n', if self.crlf { "\r\n" } else { "\n" });
        write::atomically(&self.path, text.as_bytes())
    }
}

/// An entry of the list `key`, whether that is written as `[[key]]` or inline.
pub fn entry<'a>(
    document: &'a mut DocumentMut,
    key: &str,
    at: usize,
) -> Option<&'a mut dyn TableLike> {
    document.get_mut(key)?.get_mut(at)?.as_table_like_mut()
}

/// Adds an entry to the list `key`.
pub fn append(document: &mut DocumentMut, key: &str, mut entry: Table) {
    if let Some(inline) = document.get_mut(key).and_then(Item::as_array_mut) {
        return inline.push(entry.into_inline_table());
    }
    // Comments after the last key belong to no table, and would end up below the new one.
    let above = document
        .trailing()
        .as_str()
        .unwrap_or_default()
        .trim_end()
        .to_owned();
    document.set_trailing("");
    entry
        .decor_mut()
        .set_prefix(match (above.is_empty(), document.is_empty()) {
            (true, true) => String::new(),
            (true, false) => "\n".to_owned(),
            (false, _) => above + "\n\n",
        });
    entry.set_position(Some(isize::MAX));
    let list = document
        .entry(key)
        .or_insert_with(|| ArrayOfTables::new().into());
    if let Some(list) = list.as_array_of_tables_mut() {
        list.push(entry);
    }
}

/// Sets a key, and keeps the comments around it.
pub fn set(table: &mut dyn TableLike, key: &str, value: impl Into<toml_edit::Value>) {
    let mut value = value.into();
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, value.into())),
    }
}
