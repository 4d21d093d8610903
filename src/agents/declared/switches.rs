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
pub struct Switch {
    /// A name, or in a table a pattern.
    pub written: String,
    /// The same, in lower case if case does not matter.
    compared: String,
    pub is_off: bool,
    pub file: PathBuf,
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
                    compared: compared(declared, written),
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
        Self { entries }
    }

    /// The entries that speak of a skill, the deciding one first.
    pub fn about<'a>(
        &'a self,
        declared: &'a OffSwitch,
        name: &str,
        folder: &str,
    ) -> impl Iterator<Item = &'a Switch> + use<'a> {
        let names = names(declared, name, folder);
        self.entries.iter().rev().filter(move |entry| {
            names.iter().any(|name| match declared.value {
                Some(_) => document::fits(&entry.compared, name),
                None => entry.compared == *name,
            })
        })
    }

    pub fn apply(&self, declared: &OffSwitch, name: &str, folder: &str, status: &mut Status) {
        let deciding = self.about(declared, name, folder).next();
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

/// What an entry may call a skill, in the form in which it is compared.
pub fn names(declared: &OffSwitch, name: &str, folder: &str) -> Vec<String> {
    let mut names = vec![compared(declared, name)];
    if declared.by_folder {
        names.push(compared(declared, folder));
    }
    names
}

pub fn compared(declared: &OffSwitch, name: &str) -> String {
    if declared.any_case {
        name.to_lowercase()
    } else {
        name.to_owned()
    }
}
