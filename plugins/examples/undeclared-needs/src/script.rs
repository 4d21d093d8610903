//! What a skill's shell blocks use, and what they define for themselves.

use std::collections::{BTreeMap, BTreeSet};

use skill_guardian_sdk::{LineKind, Skill};

use crate::shell::{Lexer, Token};

/// Names, each with the line of its first use.
pub type Use<'a> = BTreeMap<&'a str, u32>;

#[derive(Default)]
pub struct Script<'a> {
    pub commands: Use<'a>,
    pub variables: Use<'a>,
    /// Variables, functions and aliases.
    pub defined: BTreeSet<&'a str>,
}

/// What the next word is.
#[derive(Clone, Copy, Default)]
enum Expect<'a> {
    #[default]
    Command,
    /// The first argument of this command.
    FirstArgument(&'a str),
    /// A name being defined, as after `export` or `read`.
    Definition,
    Argument,
}

impl<'a> Script<'a> {
    pub fn of(skill: &'a Skill, shells: &[&str], prefixes: &[&str]) -> Self {
        let mut script = Self::default();
        let (mut lexer, mut expect) = (Lexer::default(), Expect::default());
        for line in skill.body_lines() {
            let LineKind::Code(language) = line.kind else {
                (lexer, expect) = Default::default();
                continue;
            };
            let text = line.text.trim_ascii_start();
            let prompted = text.strip_prefix("$ ");
            // In a transcript, the lines without a prompt are output.
            if !shells.contains(&language)
                || (language == "console" && prompted.is_none())
                || text.starts_with('#')
            {
                continue;
            }
            script.read_variables(text, line.number);
            lexer.tokens(prompted.unwrap_or(text), |token| {
                expect = match token {
                    Token::Separator => Expect::Command,
                    Token::Close => Expect::Argument,
                    Token::Word(word) => script.take(word, expect, line.number, prefixes),
                };
            });
        }
        script
    }

    fn take(
        &mut self,
        word: &'a str,
        expect: Expect<'a>,
        line: u32,
        prefixes: &[&str],
    ) -> Expect<'a> {
        match expect {
            Expect::Argument => Expect::Argument,
            Expect::Definition => {
                self.defined
                    .insert(word.split(['=', '(']).next().unwrap_or(word));
                Expect::Definition
            }
            Expect::FirstArgument(command) => {
                // `name = value` is a line of a settings file. A word alone is as often output or a label.
                if !word.starts_with(['=', '(']) {
                    self.commands.entry(command).or_insert(line);
                }
                Expect::Argument
            }
            Expect::Command => match word.split_once(['=', '(']) {
                Some((name, _)) => {
                    self.defined.insert(name);
                    let is_assignment = !word.contains('(') && !word.contains('<');
                    if is_assignment {
                        Expect::Command
                    } else {
                        Expect::Argument
                    }
                }
                None if prefixes.contains(&word) => Expect::Command,
                None if matches!(
                    word,
                    "export" | "local" | "read" | "for" | "alias" | "function"
                ) =>
                {
                    Expect::Definition
                }
                None if word != "case" && is_program(word) => Expect::FirstArgument(word),
                None => Expect::Argument,
            },
        }
    }

    /// Quotes are ignored: in a sample, `'$API_KEY'` still means that the reader needs the key.
    fn read_variables(&mut self, text: &'a str, line: u32) {
        for rest in text.split('$').skip(1) {
            let rest = rest.strip_prefix('{').unwrap_or(rest);
            let length = rest
                .bytes()
                .take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
                .count();
            let (name, after) = rest.split_at(length);
            if after.starts_with(":-") || after.starts_with(":=") {
                self.defined.insert(name);
            } else {
                self.variables.entry(name).or_insert(line);
            }
        }
    }
}

/// Paths, scripts, prose and placeholders are not looked up in `PATH`, and `get_page` is nearly always a tool call.
fn is_program(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_lowercase())
        && word
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
}
