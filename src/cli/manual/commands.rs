//! The reference of commands, from the words of `--help`.

use clap::{Arg, Args, Command, CommandFactory};

use super::markdown::{prose, sentence, table};
use crate::base::Language;
use crate::cli::help::page::{describe, is_listed};
use crate::cli::help::wording::Wording;
use crate::cli::{Cli, Where};

struct Page {
    blocks: Vec<String>,
    wording: Wording,
    /// `--root` and `--out`, which are described once.
    folders: Command,
}

pub fn blocks() -> Vec<String> {
    let mut program = Cli::command();
    program.build();
    let mut folders = Where::augment_args(Command::new("folders"));
    folders.build();
    let mut page = Page {
        blocks: Vec::new(),
        wording: Wording::new(Language::En),
        folders: folders.clone(),
    };
    let groups = grouped(&program);

    let mut index = Vec::new();
    for (title, commands) in &groups {
        let names = commands.iter().map(|command| command.get_name());
        let links: Vec<String> = names.map(|name| format!("[`{name}`](#{name})")).collect();
        index.push([title.clone(), links.join(", ")]);
    }
    page.blocks.push(table(["Purpose", "Commands"], &index));

    page.blocks.push("## Global options".to_owned());
    page.blocks.push("Every command takes these.".to_owned());
    page.add_arguments(shown(&program).filter(|argument| argument.is_global_set()));
    page.blocks.push("## Folder options".to_owned());
    page.blocks
        .push("The commands that take these say so below.".to_owned());
    page.add_arguments(shown(&folders));

    for (title, commands) in groups {
        page.blocks.push(format!("## {title}"));
        for command in commands {
            page.add_command(command, &program, &[command.get_name()]);
        }
    }
    page.blocks
}

/// The commands under the headings of `--help`.
fn grouped(program: &Command) -> Vec<(String, Vec<&Command>)> {
    let mut left: Vec<&Command> = listed(program).collect();
    let mut groups = Vec::new();
    for group in Wording::new(Language::En).groups {
        let members = left.extract_if(.., |it| group.commands.contains_key(it.get_name()));
        groups.push((group.title.get(Language::En).to_owned(), members.collect()));
    }
    assert!(left.is_empty(), "a command is in no group of help/zh.toml");
    groups
}

fn listed(command: &Command) -> impl Iterator<Item = &Command> {
    command.get_subcommands().filter(|below| is_listed(below))
}

fn shown(command: &Command) -> impl Iterator<Item = &Arg> {
    let arguments = command.get_arguments();
    arguments.filter(|it| !it.is_hide_set() && it.get_long() != Some("help"))
}

fn has(command: &Command, argument: &Arg) -> bool {
    shown(command)
        .any(|it| it.get_id() == argument.get_id() && it.get_help() == argument.get_help())
}

impl Page {
    fn add_command(&mut self, command: &Command, parent: &Command, path: &[&str]) {
        let level = "#".repeat(path.len() + 2);
        self.blocks.push(format!("{level} `{}`", path.join(" ")));

        let about = self.wording.about(path, command);
        let mut sentences: Vec<String> = about.split("\n\n").map(sentence).collect();
        let usage = command.clone().render_usage().to_string();
        let usage = usage.trim_start_matches("Usage:").replace(" [OPTIONS]", "");
        let forms = usage.lines().map(|form| format!("`{}`", form.trim()));
        let forms = forms.collect::<Vec<_>>().join(" or ");
        if forms.contains(['<', '[']) {
            sentences.push(format!("Usage: {forms}."));
        }

        let mut examples = None;
        let end = command.get_after_help().map(ToString::to_string);
        for paragraph in end.iter().flat_map(|end| end.split("\n\n")) {
            match paragraph.strip_prefix("Examples:\n") {
                Some(lines) => examples = Some(shell_block(lines)),
                None => sentences.push(sentence(paragraph)),
            }
        }

        let mut own: Vec<&Arg> = shown(command).collect();
        own.retain(|argument| !(argument.is_global_set() && has(parent, argument)));
        if shown(&self.folders).all(|argument| has(command, argument)) {
            own.retain(|argument| !has(&self.folders, argument));
            sentences.push("It takes the [folder options](#folder-options).".to_owned());
        }

        self.blocks.push(sentences.join(" "));
        self.blocks.extend(examples);
        self.add_arguments(own.into_iter());
        for below in listed(command) {
            self.add_command(below, command, &[path, &[below.get_name()]].concat());
        }
    }

    /// An argument with no help is explained by its command's.
    fn add_arguments<'a>(&mut self, arguments: impl Iterator<Item = &'a Arg>) {
        let mut rows = Vec::new();
        for argument in arguments {
            let name = match argument.get_short() {
                Some(short) => format!("`-{short}`, `{argument}`"),
                None => format!("`{argument}`"),
            };
            let meaning = describe(argument, &[], &mut self.wording);
            if !meaning.is_empty() {
                rows.push([name, prose(&meaning)]);
            }
        }
        if !rows.is_empty() {
            self.blocks.push(table(["Argument", "Meaning"], &rows));
        }
    }
}

fn shell_block(lines: &str) -> String {
    let lines: Vec<&str> = lines.lines().map(str::trim).collect();
    format!("```sh\n{}\n```", lines.join("\n"))
}
