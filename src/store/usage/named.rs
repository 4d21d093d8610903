//! The files that a tool call takes in or makes, for replaying its turn elsewhere.
//!
//! Every call of every transcript passes through [`files_of`], so it goes by the words alone. The disk is asked only
//! about the few turns that are looked at again, by [`on_disk`].

use std::path::{Path, PathBuf};

use super::attribute::Attributor;
use super::shell;
use crate::agents::transcript::Action;
use crate::base::{files, paths};

/// Of one call, and of a pattern's matches.
const MOST_NAMES: usize = 200;
/// Their arguments are files, even without an extension.
const READERS: [&str; 8] = [
    "cat", "head", "tail", "less", "wc", "sort", "diff", "source",
];
/// The word after one of these is made, not read.
const BEFORE_OUTPUT: [&str; 6] = [">", "tee", "touch", "-o", "--out", "--output"];

/// Relative to the turn's folder, and in no skill.
pub enum Named {
    /// It may be a pattern, or only look like a file.
    Read(String),
    Written(String),
}

/// In the order of the call, since a file that it has just written is no input.
///
/// `redacted` is a shell command without its secrets. A name that it lacks is left out, because apart from its label,
/// as in `password=a.b`, a secret would no longer be recognised.
pub fn files_of(
    action: &Action,
    redacted: &str,
    cwd: &Path,
    attributor: &Attributor,
) -> Vec<Named> {
    let mut found = Found {
        redacted: matches!(action, Action::Run { .. }).then_some(redacted),
        cwd,
        dir: cwd.to_owned(),
        attributor,
        named: Vec::new(),
    };
    match action {
        Action::Read { path } => found.add(path, Named::Read),
        Action::Other {
            writes: Some(path), ..
        } => found.add(path, Named::Written),
        Action::Run { command, dir } => {
            if let Some(dir) = dir {
                found.dir = attributor.resolve(dir, cwd);
            }
            for words in shell::whole_commands(command) {
                found.add_command(&words);
            }
        }
        Action::Load { .. } | Action::Other { .. } => {}
    }
    found.named
}

/// The files below `cwd` that these names and patterns stand for today.
pub fn on_disk(names: &[String], cwd: &Path) -> Vec<String> {
    let mut found = Vec::new();
    for path in names.iter().flat_map(|name| matches(Path::new(name), cwd)) {
        let name = paths::slashed(&path);
        if !found.contains(&name) && cwd.join(path).is_file() {
            found.push(name);
        }
    }
    found
}

struct Found<'a> {
    redacted: Option<&'a str>,
    cwd: &'a Path,
    /// Where the command is, after any `cd`.
    dir: PathBuf,
    attributor: &'a Attributor<'a>,
    named: Vec<Named>,
}

impl Found<'_> {
    fn add(&mut self, written: &str, kind: fn(String) -> Named) {
        if self.named.len() == MOST_NAMES {
            return;
        }
        let path = self.attributor.resolve(written, &self.dir);
        let relative = path.strip_prefix(self.cwd).ok().map(paths::portable);
        if let Some(relative) = relative.as_deref().and_then(Path::to_str)
            && !relative.is_empty()
            && relative.split('/').all(|name| self.is_no_secret(name))
            && !self.attributor.is_in_a_skill(&path)
        {
            self.named.push(kind(relative.to_owned()));
        }
    }

    fn is_no_secret(&self, name: &str) -> bool {
        self.redacted.is_none_or(|text| text.contains(name))
            || self.dir.iter().any(|folder| folder == name)
    }

    fn add_command(&mut self, words: &[String]) {
        let program = words.first().map_or("", String::as_str);
        let mut previous = "";
        for (at, word) in words.iter().enumerate() {
            let is_copy = matches!(program, "cp" | "mv") && at + 1 == words.len();
            let is_read = at > 0 && READERS.contains(&program) && !word.starts_with(['-', '>']);
            if matches!(previous, "cd" | "pushd") {
                self.dir = self.attributor.resolve(word, &self.dir);
            } else if is_copy || BEFORE_OUTPUT.contains(&previous) {
                self.add(word, Named::Written);
            } else if is_read {
                self.add(word, Named::Read);
            } else {
                self.add_within(word);
            }
            previous = word;
        }
    }

    /// A name, `--input=FILE`, or code in quotes.
    fn add_within(&mut self, word: &str) {
        let is_url = word.starts_with("http") && word.contains("://");
        if is_url || !word.contains(['.', '/']) {
            return;
        }
        let parts = word.split(['=', '@', ',', ':', ';', '(', ')', '"', '\'', '\n']);
        for part in parts.filter(|part| looks_like_a_file(part)) {
            self.add(part, Named::Read);
            // It is a name with spaces, or a command of its own, as after `bash -c`.
            if part.contains(' ') {
                for inner in part.split(' ').filter(|inner| looks_like_a_file(inner)) {
                    self.add(inner, Named::Read);
                }
            }
        }
    }
}

fn looks_like_a_file(word: &str) -> bool {
    word.contains(['.', '/'])
        && word.contains(char::is_alphabetic)
        && !word.starts_with('-')
        && !word.contains(['%', '[', ']', '{', '}', '\\'])
}

/// Expands one `*` in the last part. Like the shell's, it passes over hidden files.
fn matches(pattern: &Path, cwd: &Path) -> Vec<PathBuf> {
    let name = files::file_name(pattern);
    let Some((start, end)) = name.split_once('*') else {
        return vec![pattern.to_owned()];
    };
    files::names_in(files::parent(&cwd.join(pattern)))
        .into_iter()
        .filter(|name| !name.starts_with('.') && name.starts_with(start) && name.ends_with(end))
        .take(MOST_NAMES)
        .map(|name| pattern.with_file_name(name))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_disk_tells_which_names_are_files() {
        let dir = tempfile::tempdir().unwrap();
        std::fs::create_dir(dir.path().join("logs")).unwrap();
        for name in ["logs/a.log", "logs/.b.log", "logs/c.txt", "notes"] {
            std::fs::write(dir.path().join(name), "").unwrap();
        }
        let names = ["json.load", "logs", "logs/*.log", "notes", "logs/a.log"].map(String::from);
        assert_eq!(on_disk(&names, dir.path()), ["logs/a.log", "notes"]);
    }
}
