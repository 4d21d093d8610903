//! The commands that a skill documents, each with the words that explain it.

use super::lexicon::{Form, Lexicon, Verb};
use super::prose;
use super::sections::Section;
use crate::skills::outline::{BlockKind, plain};
use crate::text::escape;

pub struct Command {
    /// Its comment, or the text beside it in a list or table.
    pub label: Option<String>,
    pub line: String,
}

fn is_command(line: &str) -> bool {
    let line = line.trim_start_matches("$ ");
    let program = line.split(' ').next().unwrap_or_default();
    program.starts_with(|c: char| c.is_ascii_lowercase() || "./{~$".contains(c))
        && program.len() > 1
        && !program.ends_with(':')
}

pub fn of(lexicon: &Lexicon, section: &Section) -> Vec<Command> {
    let mut commands = Vec::new();
    for (at, &(kind, source)) in section.blocks.iter().enumerate() {
        match (kind, section.blocks.get(at + 1)) {
            (BlockKind::Code { shell: true }, _) => commands.extend(in_script(source)),
            (BlockKind::Code { shell: false }, _) => {
                commands.extend(source.lines().filter_map(|line| in_call(lexicon, line)))
            }
            (
                BlockKind::Item {
                    numbered: false, ..
                },
                _,
            ) if source.contains('`') => {
                let item = plain(source);
                let (left, right) = prose::split_label(&item);
                commands.extend(side_by_side(left, right));
            }
            (
                BlockKind::Cell {
                    column: 0,
                    header: false,
                },
                Some(&(BlockKind::Cell { column: 1, .. }, right)),
            ) if source.starts_with('`') || right.starts_with('`') => {
                commands.extend(side_by_side(&plain(source), &plain(right)));
            }
            _ => {}
        }
    }
    commands
}

fn in_script(script: &str) -> Vec<Command> {
    let mut commands = Vec::new();
    let mut above = None;
    for line in script.replace("\\\n", " ").lines() {
        if let Some(comment) = line.strip_prefix("# ") {
            above = above.or_else(|| Some(escape::line(comment)));
        } else if is_command(line) {
            let (line, beside) = line
                .split_once(" # ")
                .map_or((line, None), |(line, comment)| (line, Some(comment)));
            commands.push(Command {
                label: beside.map(escape::line).or(above.take()),
                line: line.to_owned(),
            });
        } else {
            above = None;
        }
    }
    commands
}

/// A call in another language, such as `query="tide times"`, as the command that it stands for.
fn in_call(lexicon: &Lexicon, line: &str) -> Option<Command> {
    let (key, value) = line.split_once(": \"").or_else(|| line.split_once("=\""))?;
    let key = key
        .trim_end_matches('"')
        .rsplit(|c: char| !c.is_ascii_alphabetic())
        .next()?;
    // A title or a text there is as likely to come from a reply.
    let is_input = lexicon.words.subject_flags.is_all_of(key) && !matches!(key, "title" | "text");
    is_input.then(|| Command {
        label: None,
        line: format!("call --{key} \"{value}"),
    })
}

/// A command in backticks and its explanation, in either order.
fn side_by_side(left: &str, right: &str) -> Option<Command> {
    let (code, label) = if left.starts_with('`') {
        (left, right)
    } else {
        (right, left)
    };
    let line = code
        .strip_prefix('`')?
        .split('`')
        .next()
        .filter(|line| is_command(line))?;
    Some(Command {
        label: Some(label.to_owned()),
        line: line.to_owned(),
    })
}

/// A word as it is, and `search` for `scripts/search.py`. Other paths say nothing.
fn script_name(word: &str) -> Option<&str> {
    match word.rsplit_once('.') {
        Some((path, "py" | "sh" | "js" | "mjs" | "ts")) => path.rsplit('/').next(),
        _ => (!word.contains(['/', '.'])).then_some(word),
    }
}

/// The name that an address asks about: Oslo in `tides.test/Oslo?days=2`.
fn name_in_address(address: &str) -> Option<String> {
    let (host, path) = address.trim_start_matches("https://").split_once('/')?;
    let name = path.split(['?', '.']).next()?.replace('+', " ");
    let is_word = |word: &str| {
        word.len() > 2
            && word.starts_with(char::is_uppercase)
            && word.chars().skip(1).all(char::is_lowercase)
    };
    (host.contains('.') && name.split(' ').all(is_word)).then_some(name)
}

impl Command {
    /// Its first few words after the program and before any flag or value.
    fn words(&self, lexicon: &Lexicon) -> Vec<&str> {
        let lead = self
            .line
            .split(['"', '\'', '|', '<', '['])
            .next()
            .and_then(|lead| lead.split(" -").next());
        let words = lead
            .unwrap_or_default()
            .split(' ')
            .skip(1)
            .filter_map(script_name);
        let is_telling =
            |word: &&str| !word.is_empty() && !lexicon.words.vague_verbs.is_all_of(word);
        words
            .flat_map(|word| word.split(['-', '_']))
            .filter(is_telling)
            .take(4)
            .collect()
    }

    /// What a command with no verb shows: "list boards" for `kb boards`, "board history" for `kb board history`.
    pub fn topic(&self, lexicon: &Lexicon) -> Option<String> {
        match self.words(lexicon)[..] {
            [things] if prose::is_plural(things) && lexicon.countable(things).is_some() => {
                Some(format!("list {things}"))
            }
            [first, second]
                if first.len() > 3 && first.bytes().all(|byte| byte.is_ascii_lowercase()) =>
            {
                Some(format!("{first} {second}"))
            }
            _ => None,
        }
    }

    /// The verb among its subcommands, and the noun beside that if there is one: `list` and `card` in `kb card list`.
    pub fn subcommand<'a>(&'a self, lexicon: &'a Lexicon) -> Option<(&'a Verb, Option<&'a str>)> {
        let words = self.words(lexicon);
        let verb = |word: &str| {
            lexicon
                .verb(word)
                .map(|(verb, _)| verb)
                .filter(|verb| verb.form == Form::Plain)
        };
        let (at, verb) = words
            .iter()
            .enumerate()
            .rev()
            .find_map(|(at, word)| Some((at, verb(word)?)))?;
        let mut beside = [at.checked_sub(1), Some(at + 1)]
            .into_iter()
            .flatten()
            .filter_map(|at| words.get(at));
        Some((verb, beside.find_map(|word| lexicon.countable(word))))
    }

    /// Its one quoted argument, if that is something a person might really mean.
    pub fn sample(&self, lexicon: &Lexicon) -> Option<String> {
        let mut pieces = self
            .line
            .split(if self.line.contains('"') { '"' } else { '\'' });
        let (lead, value) = (pieces.next()?, pieces.next()?);
        pieces.next()?;
        if let Some(name) = name_in_address(value) {
            return Some(name);
        }
        let flag = lead
            .split_whitespace()
            .next_back()
            .filter(|word| word.starts_with('-'));
        let is_subject = flag.is_none_or(|flag| {
            lexicon
                .words
                .subject_flags
                .is_all_of(flag.trim_start_matches('-'))
        });
        let is_words = value
            .chars()
            .all(|c| c.is_alphanumeric() || " ,.'?!-，？".contains(c))
            && value.contains(char::is_alphabetic);
        // "Note title" and "prompt" name a gap; they do not fill it.
        let names_gap = prose::length(value) <= 3
            && value.rsplit(' ').next().is_some_and(|last| {
                lexicon.countable(last).is_some()
                    || lexicon.words.gaps.is_all_of(last)
                    || value.ends_with(['词', '名'])
                    || lead.contains(&last.to_lowercase())
            });
        let is_real = !names_gap
            && !value.contains(" Name")
            && !lexicon.is_technical(value)
            && !lexicon.words.placeholders.any_in(value)
            && !lexicon.words.not_speech.any_in(value)
            && (value.contains(' ')
                || !value
                    .chars()
                    .skip(1)
                    .any(|c| c.is_ascii() && !c.is_ascii_lowercase()));
        (lead.ends_with(' ') && is_subject && is_words && is_real && prose::length(value) <= 14)
            .then(|| escape::line(value))
    }
}
