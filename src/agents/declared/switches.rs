//! The skills that an agent's own settings turn off.

use std::path::PathBuf;

use serde_json::Value;

use super::document;
use crate::agents::inventory::BlindSpot;
use crate::agents::status::{BlockKind, Status};
use crate::settings::agent_parts::OffSwitch;

/// The entries of an off switch in all its files, the weakest first.
#[derive(Debug, Default)]
pub struct Switches {
    entries: Vec<Switch>,
}

#[derive(Debug)]
struct Switch {
    /// A name, or in a table a pattern.
    written: String,
    is_off: bool,
    file: PathBuf,
}

impl Switches {
    pub fn read(declared: &OffSwitch, files: &[PathBuf], blind: &mut Vec<BlindSpot>) -> Self {
        let mut entries = Vec::new();
        for file in files {
            let Some(settings) = document::read(file, declared.format, blind) else {
                continue;
            };
            let mut add = |written: &str, is_off| {
                entries.push(Switch {
                    written: written.to_owned(),
                    is_off,
                    file: file.clone(),
                });
            };
            match (&declared.value, document::at(&settings, &declared.key)) {
                (None, names) => {
                    for name in document::items(names) {
                        add(&name, true);
                    }
                }
                (Some(off), Some(Value::Object(patterns))) => {
                    for (pattern, value) in patterns {
                        add(pattern, document::text(value).as_ref() == Some(off));
                    }
                }
                (Some(off), Some(all)) => add("*", document::text(all).as_ref() == Some(off)),
                (Some(_), None) => {}
            }
        }
        if declared.any_case {
            for entry in &mut entries {
                entry.written = entry.written.to_lowercase();
            }
        }
        Self { entries }
    }

    pub fn apply(&self, declared: &OffSwitch, name: &str, folder: &str, status: &mut Status) {
        let name = if declared.any_case {
            name.to_lowercase()
        } else {
            name.to_owned()
        };
        let is_meant = |entry: &Switch, name: &str| match declared.value {
            Some(_) => document::fits(&entry.written, name),
            None => entry.written == name,
        };
        let deciding = self.entries.iter().rfind(|entry| {
            is_meant(entry, &name) || (declared.by_folder && is_meant(entry, folder))
        });
        let Some(entry) = deciding.filter(|entry| entry.is_off) else {
            return;
        };
        let key = &declared.key;
        let written = &entry.written;
        let file = entry.file.display();
        status.block(
            BlockKind::TurnedOff,
            text!(
                "it is turned off by `{written}` under {key} in {file}",
                "已被 {file} 中 {key} 下的 `{written}` 关闭"
            ),
            text!(
                "Remove `{written}` from {key} in {file}.",
                "从 {file} 的 {key} 中删除 `{written}`。"
            ),
        );
    }
}
