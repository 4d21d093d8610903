//! Copies of the person's files that recorded turns read, so that a task can be done again somewhere else.

use std::path::Path;

use super::outputs;
use crate::base::{decode, limits, paths};
use crate::skills::bundle::{Bundle, File, Packer, is_safe_path};
use crate::store::usage::redact::Redactor;
use crate::store::usage::turn::Turn;

const FILE_BYTES: u64 = limits::MIB;
const TASK_BYTES: usize = 8 << 20;
const MOST_FILES: usize = 100;

pub struct Copier<'a> {
    pub packer: Packer,
    pub redactor: &'a Redactor,
}

impl Copier<'_> {
    /// What any of these turns read. An agent that recovers from an error may open other files than it did that day.
    pub fn read_by<'t>(&self, turns: impl IntoIterator<Item = &'t Turn>) -> Bundle {
        let mut copies = Bundle::default();
        for turn in turns {
            let Some(workspace) = &turn.cwd else { continue };
            for path in &turn.reads {
                if copies.files.contains_key(path) || outputs::is_made_by(turn, path) {
                    continue;
                }
                if let Some(file) = self.copy(Path::new(workspace), path) {
                    add(&mut copies, path, file);
                }
            }
        }
        copies
    }

    /// The turn's own files first, then as many of its group's as fit. Never what it made, which is the answer.
    pub fn for_task(&self, turn: &Turn, of_group: &Bundle) -> Bundle {
        let mut copies = self.read_by([turn]);
        for (path, file) in &of_group.files {
            if !outputs::is_made_by(turn, path) {
                add(&mut copies, path, file.clone());
            }
        }
        copies
    }

    /// `None` for a file that is gone, or must not be copied.
    fn copy(&self, workspace: &Path, path: &str) -> Option<File> {
        // A run's skills go in `skills`, and hidden folders hold the settings of its agent.
        let is_reserved = path.starts_with('.') || Path::new(path).starts_with("skills");
        if is_reserved || !is_safe_path(path) || !workspace.is_absolute() {
            return None;
        }
        let source = paths::canonical(workspace).ok()?.join(path);
        let has_link = paths::canonical(&source).ok()? != source;
        if has_link {
            return None;
        }
        let file = File::read(&source, FILE_BYTES).ok()?;
        let text = decode::decode(&file.bytes).0;
        let has_secret = !self.redactor.secrets_in(&text).is_empty();
        (!has_secret && !self.packer.is_private(path, &file)).then_some(file)
    }
}

/// The files that the turn read and that are still there, but were not copied.
pub fn withheld(turn: &Turn, copies: &Bundle) -> Vec<String> {
    let Some(workspace) = &turn.cwd else {
        return Vec::new();
    };
    let mut paths = turn.reads.clone();
    paths.retain(|path| {
        let is_missed = !copies.files.contains_key(path) && !outputs::is_made_by(turn, path);
        is_missed && Path::new(workspace).join(path).is_file()
    });
    paths.sort();
    paths
}

fn add(copies: &mut Bundle, path: &str, file: File) {
    let bytes: usize = copies.files.values().map(|file| file.bytes.len()).sum();
    let has_room = copies.files.len() < MOST_FILES && bytes + file.bytes.len() <= TASK_BYTES;
    // A file in one workspace may be a folder in another.
    let clashes =
        |known: &String| Path::new(known).starts_with(path) || Path::new(path).starts_with(known);
    if has_room && !copies.files.keys().any(clashes) {
        copies.files.insert(path.to_owned(), file);
    }
}
