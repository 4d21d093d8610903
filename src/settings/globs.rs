//! The operator's patterns for names and paths.

use std::path::Path;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::Origin;
use crate::base::{Host, Result, paths};

/// A glob without `/` matches a name; one with `/` matches the end of a path.
pub struct Globs {
    names: GlobSet,
    paths: GlobSet,
}

impl Globs {
    pub fn new(globs: &[String], origin: &Origin) -> Result<Self> {
        let mut names = GlobSetBuilder::new();
        let mut paths = GlobSetBuilder::new();
        let invalid = |written: &str, error: globset::Error| {
            origin.error(
                written,
                text!(
                    "{error}. Correct the glob.",
                    "{error}。请修正这个通配模式。"
                ),
            )
        };
        for written in globs {
            let glob = paths::slashed(Path::new(written));
            let glob = glob.trim_end_matches('/');
            let (set, glob) = match glob.contains('/') {
                true if !glob.starts_with('/') => {
                    (&mut paths, format!("**/{}", glob.trim_start_matches("./")))
                }
                true => (&mut paths, glob.to_owned()),
                false => (&mut names, glob.to_owned()),
            };
            set.add(
                GlobBuilder::new(&glob)
                    .literal_separator(true)
                    .build()
                    .map_err(|error| invalid(written, error))?,
            );
        }
        let build = |set: GlobSetBuilder| set.build().map_err(|error| invalid("[scan]", error));
        Ok(Self {
            names: build(names)?,
            paths: build(paths)?,
        })
    }

    /// Globs for places on this machine, which may start with `~/`, `./` or `../`.
    pub fn of_places(globs: &[String], host: &Host, origin: &Origin) -> Result<Self> {
        let anchored = |glob: &String| {
            let steps = glob
                .split(std::path::is_separator)
                .take_while(|step| ["~", ".", ".."].contains(step));
            let start = steps.collect::<Vec<_>>().join("/");
            if start.is_empty() {
                return glob.clone();
            }
            let dir = origin.resolve(host, &start);
            globset::escape(paths::slashed(&dir).trim_end_matches('/')) + &glob[start.len()..]
        };
        Self::new(&globs.iter().map(anchored).collect::<Vec<_>>(), origin)
    }

    /// Whether a word that may be a plain name is a glob.
    pub fn is_glob(word: &str) -> bool {
        word.contains(['*', '?', '[', '{', '/']) && globset::Glob::new(word).is_ok()
    }

    pub fn matches(&self, path: &Path) -> bool {
        self.names.is_match(path.file_name().unwrap_or_default()) || self.matches_by_path(path)
    }

    /// Leaves out the globs that have no `/`.
    pub fn matches_by_path(&self, path: &Path) -> bool {
        !self.paths.is_empty() && self.paths.is_match(path)
    }
}
