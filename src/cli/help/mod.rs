//! `--help`: commands grouped by purpose, within 80 columns, in the reader's language.
//!
//! clap still parses the call and prints the page, but it has one heading for all commands and speaks only English.

pub(super) mod page;
pub(super) mod wording;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Command, CommandFactory, ValueEnum};
use wording::Wording;

use super::{Cli, Context, Global};
use crate::base::{Host, Language};

/// If `error` is a page of help, ours in its place.
pub fn reword(error: clap::Error) -> clap::Error {
    if !matches!(
        error.kind(),
        ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
    ) {
        return error;
    }
    let words: Vec<OsString> = std::env::args_os().collect();
    let program = program(&mut Wording::new(language(&words)));
    program.try_get_matches_from(words).err().unwrap_or(error)
}

fn program(wording: &mut Wording) -> Command {
    let mut program = Cli::command();
    // This hands the global options down to each command.
    program.build();
    with_pages(program, &[], wording)
}

fn with_pages(mut command: Command, path: &[&str], wording: &mut Wording) -> Command {
    let page = page::render(&mut command, path, wording);
    command.override_help(page).mut_subcommands(|below| {
        if !page::is_listed(&below) {
            return below;
        }
        let name = below.get_name().to_owned();
        with_pages(below, &[path, &[&name]].concat(), wording)
    })
}

fn language(words: &[OsString]) -> Language {
    let named = value_of("--language", words);
    let global = Global {
        language: named.and_then(|name| Language::from_str(name, true).ok()),
        rules: value_of("--rules", words).map(PathBuf::from),
        ..Global::default()
    };
    let context = Context::new(Host::current(), global);
    // Help must work while the settings are broken, and then goes by the locale.
    let _ = context.settings();
    context.language()
}

/// clap stops at `--help`, so it cannot tell what follows.
fn value_of<'a>(flag: &str, words: &'a [OsString]) -> Option<&'a str> {
    let mut words = words.iter().filter_map(|word| word.to_str());
    while let Some(word) = words.next() {
        match word.split_once('=') {
            Some((name, value)) if name == flag => return Some(value),
            None if word == flag => return words.next(),
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::{Language, Wording, program};

    #[test]
    fn every_command_and_flag_has_a_chinese_line_and_every_line_is_used() {
        let mut wording = Wording::new(Language::Zh);
        program(&mut wording);
        let faults = wording.faults();
        assert!(
            faults.is_empty(),
            "src/cli/help/zh.toml:\n{}",
            faults.join("\n")
        );
    }
}
