//! Changes the operator's `rules.toml`, never a file that it extends, and keeps their comments and layout.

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
        Self::prepare_from(host, named, "", change)
    }

    /// As [`Self::prepare`], where a missing file begins as `starter`.
    pub fn prepare_from<T>(
        host: &Host,
        named: Option<&Path>,
        starter: &str,
        change: impl FnOnce(&mut DocumentMut, &Settings) -> Result<T>,
    ) -> Result<(Self, T)> {
        let path = named.map_or_else(|| default_path(host), |file| Ok(host.absolute(file)))?;
        let present =
            files::read_optional(&path, limits::CONFIG_BYTES).map_err(Error::into_usage)?;
        let is_started = present.is_none() && !starter.is_empty();
        if is_started {
            files::refuse_misnamed(&path)?;
        }
        let bytes = present.unwrap_or_else(|| starter.into());
        let home = host.home().ok();
        let load = |text: String| {
            Settings::from_origin(Origin::read(home.as_deref(), Some(path.clone()), text)?)
        };
        let before = load(decode::decode(&bytes).0)?;
        let parsed = before.origin.text.parse::<DocumentMut>();
        let mut document =
            parsed.map_err(|error| Error::reading(&path, error.message()).into_usage())?;
        let outcome = change(&mut document, &before)?;
        let settings = load(document.to_string())?;
        let changed = is_started || !settings.origin.text.lines().eq(before.origin.text.lines());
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

/// Where the entry with this `id` is in the list `key`.
pub fn position(document: &DocumentMut, key: &str, id: &str) -> Option<usize> {
    let list = document.get(key)?;
    (0..)
        .map_while(|at: usize| list.get(at))
        .position(|entry| entry.get("id").and_then(Item::as_str) == Some(id))
}

/// The table `key`, which is added at the end if it is missing.
pub fn table<'a>(document: &'a mut DocumentMut, key: &str) -> Option<&'a mut dyn TableLike> {
    if !document.contains_key(key) {
        let mut table = Table::new();
        place_last(document, &mut table);
        document.insert(key, table.into());
    }
    document.get_mut(key)?.as_table_like_mut()
}

/// Adds an entry to the list `key`.
pub fn append(document: &mut DocumentMut, key: &str, mut entry: Table) {
    if let Some(inline) = document.get_mut(key).and_then(Item::as_array_mut) {
        return inline.push(entry.into_inline_table());
    }
    place_last(document, &mut entry);
    let list = document
        .entry(key)
        .or_insert_with(|| ArrayOfTables::new().into());
    if let Some(list) = list.as_array_of_tables_mut() {
        list.push(entry);
    }
}

/// Takes an entry out of the list `key`. The comments above it stay, since they may be about anything.
pub fn remove(document: &mut DocumentMut, key: &str, at: usize) {
    if let Some(inline) = document.get_mut(key).and_then(Item::as_array_mut) {
        inline.remove(at);
        return;
    }
    let Some(list) = document.get_mut(key).and_then(Item::as_array_of_tables_mut) else {
        return;
    };
    let Some(entry) = list.get(at).cloned() else {
        return;
    };
    list.remove(at);
    let comments = above(&entry).trim_end();
    if comments.is_empty() {
        return;
    }
    match first_after(document.as_table_mut(), entry.position()) {
        Some(next) => {
            let prefix = format!("{comments}\n{}", above(next));
            next.decor_mut().set_prefix(prefix);
        }
        None => {
            let trailing = document.trailing().as_str().unwrap_or_default();
            document.set_trailing(format!("{comments}\n{trailing}"));
        }
    }
}

fn above(table: &Table) -> &str {
    let prefix = table.decor().prefix();
    prefix
        .and_then(|prefix| prefix.as_str())
        .unwrap_or_default()
}

/// The table whose heading is the next in the file after `position`.
fn first_after(parent: &mut Table, position: Option<isize>) -> Option<&mut Table> {
    let children = parent.iter_mut().flat_map(|(_, item)| match item {
        Item::Table(table) => vec![table],
        Item::ArrayOfTables(list) => list.iter_mut().collect(),
        _ => Vec::new(),
    });
    children
        .filter_map(|child| {
            if child.position() > position && !child.is_implicit() {
                Some(child)
            } else {
                first_after(child, position)
            }
        })
        .min_by_key(|table| table.position())
}

fn place_last(document: &mut DocumentMut, entry: &mut Table) {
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
}

/// Sets a key outside every table. A line that has it commented out, as the starter does, is put to use.
pub fn set_at_top(document: &mut DocumentMut, key: &str, value: impl Into<toml_edit::Value>) {
    if !document.contains_key(key) {
        let text = document.to_string();
        let revived = text.replacen(&format!("\n# {key} = "), &format!("\n{key} = "), 1);
        if let Ok(revived) = revived.parse::<DocumentMut>()
            && revived.contains_key(key)
        {
            *document = revived;
        }
    }
    set(document.as_table_mut(), key, value);
}

/// Sets a key, and keeps the comments around it.
pub fn set(table: &mut dyn TableLike, key: &str, value: impl Into<toml_edit::Value>) {
    let mut value = value.into();
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) if old.is_str() && old.as_str() == value.as_str() => {}
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, value.into())),
    }
}
