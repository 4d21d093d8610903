//! Which settings hold paths, and making them independent of the file that they stand in.

use std::path::Path;

use toml::{Table, Value};

use crate::base::host::expand;
use crate::base::paths::slashed;

#[derive(Clone, Copy)]
enum Kind {
    Path,
    /// A program and its arguments. The program is a path only if it has a `/`.
    Command,
    /// It is tied to a folder only if it starts with `./`, `../` or `~/`.
    Glob,
}

/// In the operator's own file these stay as written, and are resolved where they are used.
const OF_SHARED_FILES: &[(&str, Kind)] = &[
    ("scan.projects", Kind::Path),
    ("scan.roots", Kind::Path),
    ("scan.out", Kind::Path),
    ("scan.ignore", Kind::Glob),
    ("agent.home", Kind::Path),
    ("agent.roots", Kind::Path),
    ("agent.shipped_roots", Kind::Path),
    ("agent.off_switch.file", Kind::Path),
    ("agent.off_switch.other_files", Kind::Path),
    ("agent.more_roots.files", Kind::Path),
    ("agent.more_roots.relative_to", Kind::Path),
    ("agent.extensions.folder", Kind::Path),
    ("rule.paths", Kind::Glob),
    ("rule.skip", Kind::Glob),
    ("plugin.path", Kind::Path),
    ("model.command", Kind::Command),
    ("model.key.file", Kind::Path),
    ("notify.command", Kind::Command),
    ("notify.url.file", Kind::Path),
    ("notify.key.file", Kind::Path),
    ("evolve.runner", Kind::Command),
    ("sync.store", Kind::Path),
    ("sync.access_key.file", Kind::Path),
    ("sync.secret_key.file", Kind::Path),
];

/// What the paths of one file start from.
pub struct Anchor<'a> {
    pub dir: &'a Path,
    pub home: Option<&'a Path>,
}

impl Anchor<'_> {
    /// Returns each path that it changed, with its old spelling.
    pub fn make_absolute(&self, document: &mut Table) -> Vec<(String, String)> {
        let mut changed = Vec::new();
        for &(key, kind) in OF_SHARED_FILES {
            for (position, written) in strings_at(document, key) {
                if let Some(made) = self.absolute(written, kind, position) {
                    changed.push((made.clone(), std::mem::replace(written, made)));
                }
            }
        }
        changed
    }

    /// A `[[plugin]]` has no `id` to be merged by, so its file or address serves as one.
    pub fn identify_plugins(&self, document: &mut Table) {
        let plugins = document.get_mut("plugin").and_then(Value::as_array_mut);
        for entry in plugins
            .into_iter()
            .flatten()
            .filter_map(Value::as_table_mut)
        {
            let text = |key: &str| entry.get(key).and_then(Value::as_str);
            let file = text("path").map(|path| self.expand(path));
            if let Some(id) = file.or_else(|| text("url").map(str::to_owned)) {
                entry.insert("id".to_owned(), id.into());
            }
        }
    }

    /// `None` for what does not depend on the file's place. `position` is the string's place in its list.
    fn absolute(&self, written: &str, kind: Kind, position: usize) -> Option<String> {
        if let Some(removed) = written.strip_prefix('!') {
            let made = self
                .absolute(removed, kind, position)
                .filter(|_| removed != "*");
            return made.map(|made| format!("!{made}"));
        }
        if written.contains("://") || written.starts_with('{') {
            return None;
        }
        match kind {
            Kind::Path => Some(self.expand(written)),
            Kind::Command => (position == 0 && written.contains(std::path::is_separator))
                .then(|| self.expand(written)),
            Kind::Glob => self.glob(written),
        }
    }

    fn glob(&self, written: &str) -> Option<String> {
        let parts = written.split_inclusive('/');
        let start: String = parts
            .take_while(|part| ["./", "../", "~/"].contains(part))
            .collect();
        let rest = written.strip_prefix(&start).filter(|_| !start.is_empty())?;
        let folder = globset::escape(&slashed(&expand(&start, self.home, self.dir)));
        Some(format!("{}/{rest}", folder.trim_end_matches('/')))
    }

    fn expand(&self, written: &str) -> String {
        let path = expand(written, self.home, self.dir);
        path.to_string_lossy().into_owned()
    }
}

/// The strings under a dotted key, through any lists on the way, each with its place in its own list.
fn strings_at<'a>(table: &'a mut Table, key: &str) -> Vec<(usize, &'a mut String)> {
    let (first, rest) = key.split_once('.').unwrap_or((key, ""));
    let values = match table.get_mut(first) {
        Some(Value::Array(values)) => values.as_mut_slice(),
        Some(value) => std::slice::from_mut(value),
        None => return Vec::new(),
    };
    let mut found = Vec::new();
    for (position, value) in values.iter_mut().enumerate() {
        match value {
            Value::String(text) if rest.is_empty() => found.push((position, text)),
            Value::Table(inner) => found.extend(strings_at(inner, rest)),
            _ => {}
        }
    }
    found
}
