//! The words of the help in one language: clap's own for English, and those of `zh.toml` for Chinese.

use std::collections::{BTreeMap, BTreeSet};

use clap::builder::{PossibleValue, StyledStr};
use clap::{Arg, Command};
use serde::Deserialize;

use crate::base::{Language, Text};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Data {
    group: Vec<Group>,
    lines: BTreeMap<String, String>,
    remarks: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    pub title: Text,
    pub commands: BTreeMap<String, String>,
}

pub struct Wording {
    pub language: Language,
    pub groups: Vec<Group>,
    chinese: BTreeMap<String, String>,
    /// Every key that was asked for, so that a test can hold the file to the commands.
    asked: BTreeSet<String>,
}

impl Wording {
    pub fn new(language: Language) -> Self {
        let data: Data = toml::from_str(include_str!("zh.toml")).expect("a test reads zh.toml");
        let mut chinese = data.lines;
        chinese.extend(data.remarks);
        chinese.extend(data.group.iter().flat_map(|group| group.commands.clone()));
        Self {
            language,
            groups: data.group,
            chinese,
            asked: BTreeSet::new(),
        }
    }

    /// All that is said about a command. The first paragraph is its summary.
    pub fn about(&mut self, path: &[&str], command: &Command) -> String {
        let key = match path {
            [] => command.get_name().to_owned(),
            _ => path.join(" "),
        };
        self.choose(
            &[key],
            plain(command.get_long_about().or(command.get_about())),
        )
    }

    pub fn argument(&mut self, path: &[&str], argument: &Arg) -> String {
        let english = match argument.get_long() {
            // clap's line tells of a shorter page for `-h`, and there is only one.
            Some("help") => "Print help".to_owned(),
            _ => plain(argument.get_long_help().or(argument.get_help())),
        };
        self.choose(&keys(path, argument), english)
    }

    /// `None` for a value that speaks for itself.
    pub fn value(
        &mut self,
        path: &[&str],
        argument: &Arg,
        value: &PossibleValue,
    ) -> Option<String> {
        let english = value.get_help()?.to_string();
        let keys: Vec<String> = keys(path, argument)
            .iter()
            .map(|key| format!("{key}={}", value.get_name()))
            .collect();
        Some(self.choose(&keys, english))
    }

    pub fn remark(&mut self, english: &str) -> String {
        self.choose(&[english.to_owned()], english.to_owned())
    }

    /// The first of `keys` that has a line decides. With none, English is better than nothing.
    fn choose(&mut self, keys: &[String], english: String) -> String {
        let known = keys.iter().find(|key| self.chinese.contains_key(*key));
        self.asked.extend(known.or(keys.first()).cloned());
        match (self.language, known) {
            (Language::Zh, Some(key)) => self.chinese[key].clone(),
            _ => english,
        }
    }

    #[cfg(test)]
    pub fn faults(&self) -> Vec<String> {
        let known: BTreeSet<String> = self.chinese.keys().cloned().collect();
        let missing = self.asked.difference(&known);
        let unused = known.difference(&self.asked);
        let mut faults: Vec<String> = missing.map(|key| format!("add {key:?} = \"…\"")).collect();
        faults.extend(unused.map(|key| format!("remove {key:?}, which nothing shows")));
        faults
    }
}

/// Where an argument's line may be, the most specific first.
fn keys(path: &[&str], argument: &Arg) -> Vec<String> {
    let name = match (argument.get_long(), argument.get_value_names()) {
        (Some(long), _) => format!("--{long}"),
        (None, Some([value, ..])) => format!("<{value}>"),
        (None, _) => format!("<{}>", argument.get_id()),
    };
    let mut owners = vec![path];
    if argument.is_global_set() && path.len() > 1 {
        owners.push(&path[..1]);
    }
    owners.push(&[]);
    owners
        .iter()
        .map(|owner| [owner, &[name.as_str()][..]].concat().join(" "))
        .collect()
}

fn plain(text: Option<&StyledStr>) -> String {
    text.map(ToString::to_string).unwrap_or_default()
}
