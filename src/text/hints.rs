//! Makes a command that a message advises act on the same skills and settings as the one that was run.
//!
//! Messages are worded far from the command line, so they name the bare command, and its flags are added here.

use std::collections::HashMap;
use std::fmt;

use super::escape;
use crate::base::Text;

const PROGRAM: &str = "skill-guardian ";

#[derive(Clone)]
pub struct Flag {
    pub name: &'static str,
    pub value: String,
}

impl fmt::Display for Flag {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, " --{} {}", self.name, escape::shell(&self.value))
    }
}

/// For each command, such as `plugin add`, those of this run's flags that it takes.
#[derive(Clone, Default)]
pub struct Hints(pub HashMap<String, Vec<Flag>>);

impl Hints {
    pub fn in_text(&self, text: &Text) -> Text {
        Text::each(|language| self.complete(text.get(language)))
    }

    pub fn complete(&self, message: &str) -> String {
        if self.0.is_empty() {
            return message.to_owned();
        }
        let mut result = String::new();
        for part in message.split_inclusive(['`', '\n']) {
            let mut pieces = part.split(PROGRAM);
            let first = pieces.next().unwrap_or_default();
            // In backticks the program's name may be left out, but one word alone may be a skill's name.
            let is_command = result.ends_with('`')
                && first.contains(' ')
                && self.command_at(first).is_some_and(|command| {
                    command.contains(' ') || first[command.len()..].starts_with(" --")
                });
            result += &if is_command {
                self.with_flags(first)
            } else {
                first.to_owned()
            };
            for call in pieces {
                result += PROGRAM;
                result += &self.with_flags(call);
            }
        }
        result
    }

    /// The longest command that `call` starts with.
    fn command_at(&self, call: &str) -> Option<&String> {
        let goes_on = |c: char| c.is_ascii_alphanumeric() || c == '-';
        let starts = |command: &&String| {
            call.strip_prefix(command.as_str())
                .is_some_and(|rest| !rest.starts_with(goes_on))
        };
        self.0
            .keys()
            .filter(starts)
            .max_by_key(|command| command.len())
    }

    fn with_flags(&self, call: &str) -> String {
        let Some(command) = self.command_at(call) else {
            return call.to_owned();
        };
        let arguments = &call[command.len()..];
        let flags: String = self.0[command]
            .iter()
            .filter(|flag| !arguments.contains(&format!(" --{} ", flag.name)))
            .map(Flag::to_string)
            .collect();
        format!("{command}{flags}{arguments}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_get_the_flags_once_and_prose_gets_none() {
        let flags = vec![Flag {
            name: "rules",
            value: "our team.toml".into(),
        }];
        let commands = ["list", "check", "plugin add"];
        let hints = Hints(
            commands
                .map(|command| (command.to_owned(), flags.clone()))
                .into(),
        );
        for expected in [
            "Pin it with `skill-guardian plugin add@ a.wasm`, or see skill-guardian list@.",
            "可用 `check@ --fix` 代劳：skill-guardian list@",
            "The skill `list` is no skill-guardian plugin; skill-guardian lists `check this`.",
        ] {
            let completed = hints.complete(&expected.replace('@', ""));
            assert_eq!(completed, expected.replace('@', " --rules 'our team.toml'"));
            assert_eq!(hints.complete(&completed), completed);
        }
    }
}
