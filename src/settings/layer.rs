//! One file of settings, or a built-in pack, and errors that point into it.

use std::path::{Path, PathBuf};

use toml::Table;

use super::mistake;
use super::paths::Anchor;
use crate::base::{Error, Result, Text, files};
use crate::text::{escape, words};

#[derive(Debug, Default)]
pub struct Layer {
    /// What messages call it: its path, or `pack:NAME`.
    pub name: String,
    /// `None` for a pack, and for the operator's file where there is no home.
    pub path: Option<PathBuf>,
    pub text: String,
    /// What it sets, ready to be merged.
    pub(super) table: Table,
    /// Each path that was made absolute, and how the file spells it.
    anchored: Vec<(String, String)>,
}

impl Layer {
    pub(super) fn file(path: Option<PathBuf>, text: String) -> Self {
        let shown = path.as_deref().unwrap_or(Path::new("rules.toml"));
        Self {
            name: shown.display().to_string(),
            path,
            text,
            ..Self::default()
        }
    }

    pub(super) fn pack(name: &str, text: &str) -> Self {
        Self {
            name: name.to_owned(),
            text: text.to_owned(),
            ..Self::default()
        }
    }

    pub fn dir(&self) -> Option<&Path> {
        self.path.as_deref().map(files::parent)
    }

    /// Fills in `table`. The paths of a shared file become absolute, so that they survive the merge.
    pub(super) fn parse(&mut self, home: Option<&Path>, is_shared: bool) -> Result<()> {
        let parsed = self.text.parse::<Table>();
        let mut table = parsed.map_err(|error| self.parse_error(&error))?;
        table.remove("extends");
        let anchor = Anchor {
            dir: self.dir().unwrap_or(Path::new("")),
            home,
        };
        anchor.identify_plugins(&mut table);
        if is_shared {
            self.anchored = anchor.make_absolute(&mut table);
        }
        self.table = table;
        Ok(())
    }

    /// The entries of the list `key`, such as `[[rule]]`.
    pub(super) fn entries(&self, key: &str) -> &[toml::Value] {
        let list = self.table.get(key).and_then(toml::Value::as_array);
        list.map_or(&[], Vec::as_slice)
    }

    /// Where it last has `value` as a whole string.
    pub(super) fn find_string(&self, value: &str) -> Option<usize> {
        let anchored = self.anchored.iter().find(|(made, _)| made == value);
        let written = anchored.map_or(value, |(_, written)| written);
        self.find(&format!("\"{written}\""))
            .or_else(|| self.find(&format!("'{written}'")))
    }

    /// Where it last has this text outside a comment line.
    pub(super) fn find(&self, text: &str) -> Option<usize> {
        let in_force = |at: &usize| {
            let line = self.text[..*at].rsplit('\n').next().unwrap_or_default();
            !line.trim_start().starts_with('#')
        };
        self.text
            .rmatch_indices(text)
            .map(|(at, _)| at)
            .find(in_force)
    }

    pub(super) fn error_at(&self, offset: Option<usize>, problem: Text) -> Error {
        let path = &self.name;
        let Some(line) = offset.map(|offset| words::line_at(&self.text, offset)) else {
            return Error::usage(text!("{path}: {problem}", "{path}：{problem}"; problem));
        };
        // The mistake may be a secret written in place of its name, so only the key of such a line is shown.
        let source = self.text.lines().nth(line - 1).unwrap_or_default();
        let is_private = |key: &str| {
            source.contains("://")
                || ["key", "secret", "token", "url"]
                    .iter()
                    .any(|word| key.contains(word))
        };
        let source = source
            .split_once('=')
            .filter(|(key, _)| is_private(key))
            .map_or(source.to_owned(), |(key, _)| format!("{key}= …"));
        let source = words::clip(
            &escape::line(source.split("://").next().unwrap_or_default()),
            100,
        );
        Error::usage(
            text!("{path}:{line}: {problem}\n{line:>5} | {source}", "{path}:{line}：{problem}\n{line:>5} | {source}"; problem),
        )
    }

    pub(super) fn parse_error(&self, error: &toml::de::Error) -> Error {
        self.error_at(
            error.span().map(|span| span.start),
            mistake::describe(error.message()),
        )
    }
}
