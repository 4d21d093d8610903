//! Where the settings came from, kept so that later stages can point into it.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::extends::Reader;
use super::layer::Layer;
use crate::base::{Error, Host, Result, Text, files, limits, process};

/// The operator's own file, and what it extends.
#[derive(Debug, Default)]
pub struct Origin {
    /// Where the own file is or would be; `None` with no home.
    pub path: Option<PathBuf>,
    /// Of the own file alone.
    pub text: String,
    layers: Vec<Layer>,
}

impl Origin {
    /// Takes `text` as the file at `path`, and reads what it extends.
    pub fn read(home: Option<&Path>, path: Option<PathBuf>, text: String) -> Result<Self> {
        let mut reader = Reader::new(home);
        reader.add(Layer::file(path.clone(), text.clone()))?;
        Ok(Self {
            path,
            text,
            layers: reader.layers,
        })
    }

    /// The files that the one at `path` extends, up to and including the first that is missing or broken.
    pub fn files_under(host: &Host, path: &Path) -> Vec<PathBuf> {
        let home = host.home().ok();
        let mut reader = Reader::new(home.as_deref());
        if let Ok(Some(text)) = files::read_text(path, limits::CONFIG_BYTES) {
            // Loading the settings reports the mistake.
            let _ = reader.add(Layer::file(Some(path.to_owned()), text));
        }
        reader.named
    }

    /// The weakest first, so the operator's own file is the last.
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    pub fn dir(&self) -> Option<&Path> {
        self.path.as_deref().map(files::parent)
    }

    /// A path from the settings. Those of extended files are absolute already; the rest are relative to the own file.
    pub fn resolve(&self, host: &Host, written: &str) -> PathBuf {
        host.expand(written, self.dir().unwrap_or(&host.cwd))
    }

    /// A command from the settings. Its program is looked up on PATH, unless it is a path.
    pub fn command(&self, host: &Host, words: &[String]) -> Command {
        let mut words = words.to_vec();
        if let Some(program) = words
            .first_mut()
            .filter(|program| program.contains(std::path::is_separator))
        {
            *program = self.resolve(host, program).to_string_lossy().into_owned();
        }
        process::command(host, &words)
    }

    /// Whether a file has this string, which the built-in settings may hold too.
    pub fn has_string(&self, value: &str) -> bool {
        self.layers
            .iter()
            .any(|layer| layer.find_string(value).is_some())
    }

    /// An error at the last line that sets `value`, in the strongest file that has one.
    pub fn error(&self, value: &str, problem: Text) -> Error {
        let strongest_with = |find: fn(&Layer, &str) -> Option<usize>| {
            let mut layers = self.layers.iter().rev();
            layers.find_map(|layer| Some((layer, find(layer, value)?)))
        };
        match strongest_with(Layer::find_string).or_else(|| strongest_with(Layer::find)) {
            Some((layer, at)) => layer.error_at(Some(at), problem),
            None => Layer::file(self.path.clone(), String::new()).error_at(None, problem),
        }
    }
}
