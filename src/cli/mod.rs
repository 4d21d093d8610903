//! The command line: one file a command, each with its arguments and its output.

/// The end of a command's help. Each line can be pasted into a shell, so a remark follows a `#`.
macro_rules! examples {
    ($($line:literal),+ $(,)?) => {
        concat!("Examples:", $("\n  skill-guardian ", $line),+)
    };
}

mod change;
pub mod check;
mod completions;
mod context;
mod distinct;
mod evolve;
mod find;
mod gate;
mod guide;
mod help;
mod history;
mod init;
mod install_skill;
mod list;
mod man;
#[cfg(test)]
mod manual;
mod notify;
mod overlap;
mod plugin;
mod review;
mod rules;
mod scan;
mod schedule;
mod setup;
mod snapshot;
mod status;
mod sync;
mod table;
mod terminal;
mod tidy;
mod usage;
pub mod views;
mod watch;
mod why;
mod wrap;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand, ValueEnum};
use context::Context;

use crate::base::error::Status;
use crate::base::{Error, Host, Language, Result};
use crate::commands::scope::Scope;
use crate::text::hints::{Flag, Hints};

/// Looks after AI agents' skills: what changed, what overlaps, and how to use them.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

const EXAMPLES: &str = concat!(
    examples![
        "scan                   # Report what is new, and write the guides",
        "scan --root ./skills   # The same for any folder, with no agent installed",
        "overlap weather        # What does the same job as this skill?",
    ],
    "\n\nExit status: 0 done, 1 findings, 2 wrong call or bad configuration, 3 incomplete run."
);

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Global options")]
struct Global {
    /// Settings to use instead of ~/.config/skill-guardian/rules.toml
    #[arg(long, global = true, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// The language of messages, and on a first scan of the guides
    #[arg(long, global = true, value_enum, ignore_case = true)]
    language: Option<Language>,
    /// The form of the output
    #[arg(long, global = true, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Say on stderr what was read, skipped and cached, and why a request failed
    #[arg(long, global = true)]
    verbose: bool,
    /// Neither read nor write any cache
    #[arg(long, global = true)]
    no_cache: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// Only for `check`
    Sarif,
    /// Annotations for a pull request; only for `check`
    Github,
}

#[derive(Args, Default)]
struct Where {
    /// Use this folder instead of the installed agents; it may be one skill or hold many (repeatable)
    #[arg(long = "root", value_name = "DIR")]
    roots: Vec<PathBuf>,
    /// The guides folder [default: the agent's; with --root, ./user-guides]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

// Each needs a line in help/zh.toml, which also puts it in a group of `--help`.
#[derive(Subcommand)]
enum Command {
    Scan(scan::Arguments),
    Status(status::Arguments),
    Guide(guide::Arguments),
    Review(review::Arguments),
    List(list::Arguments),
    Find(find::Arguments),
    Why(why::Arguments),
    Snapshot(snapshot::Arguments),
    Overlap(overlap::Arguments),
    Distinct(distinct::Arguments),
    Check(check::Arguments),
    Schedule(schedule::Arguments),
    Watch(watch::Arguments),
    History(history::List),
    Diff(history::Diff),
    Restore(history::Restore),
    Disable(change::Disable),
    Enable(change::Enable),
    Retire(change::Retire),
    Undo(change::Undo),
    Gate(gate::Arguments),
    InstallSkill(install_skill::Arguments),
    Notify(notify::Arguments),
    Tidy(tidy::Arguments),
    Usage(usage::Arguments),
    Evolve(evolve::Arguments),
    Sync(sync::Arguments),
    Setup(Box<setup::Arguments>),
    Init(init::Arguments),
    Plugin(plugin::Arguments),
    Rules(rules::Arguments),
    Completions(completions::Arguments),
    Man(man::Arguments),
}

impl Command {
    fn run(self, context: &Context) -> Result<Status> {
        let is_for_check = matches!(context.global.format, Format::Sarif | Format::Github);
        if is_for_check && !matches!(self, Self::Check(_) | Self::Gate(_)) {
            return Err(Error::usage(text!(
                "only `check` writes SARIF or GitHub's annotations. Use --format json.",
                "只有 `check` 支持 SARIF 和 GitHub 注解。请改用 --format json。"
            )));
        }
        match self {
            Self::Check(arguments) => arguments.run(context),
            Self::Gate(arguments) => arguments.run(context),
            Self::InstallSkill(arguments) => arguments.run(context),
            Self::Rules(arguments) => arguments.run(context),
            Self::Scan(arguments) => arguments.run(context),
            Self::Status(arguments) => arguments.run(context),
            Self::Guide(arguments) => arguments.run(context),
            Self::Review(arguments) => arguments.run(context),
            Self::History(arguments) => arguments.run(context),
            Self::Diff(arguments) => arguments.run(context),
            Self::Restore(arguments) => arguments.run(context),
            Self::Disable(arguments) => arguments.run(context),
            Self::Enable(arguments) => arguments.run(context),
            Self::Retire(arguments) => arguments.run(context),
            Self::Undo(arguments) => arguments.run(context),
            Self::List(arguments) => arguments.run(context),
            Self::Find(arguments) => arguments.run(context),
            Self::Distinct(arguments) => arguments.run(context),
            Self::Why(arguments) => arguments.run(context),
            Self::Snapshot(arguments) => arguments.run(context),
            Self::Overlap(arguments) => arguments.run(context),
            Self::Schedule(arguments) => arguments.run(context),
            Self::Watch(arguments) => arguments.run(context),
            Self::Notify(arguments) => arguments.run(context),
            Self::Tidy(arguments) => arguments.run(context),
            Self::Usage(arguments) => arguments.run(context),
            Self::Evolve(arguments) => arguments.run(context),
            Self::Sync(arguments) => arguments.run(context),
            Self::Setup(arguments) => arguments.run(context),
            Self::Init(arguments) => arguments.run(context),
            Self::Plugin(arguments) => arguments.run(context),
            Self::Completions(arguments) => arguments.run(context),
            Self::Man(arguments) => arguments.run(context),
        }
    }
}

/// Which of the scope's flags each command takes.
fn hints(scope: &Scope) -> Hints {
    let flags: Vec<Flag> = scope.each_flag().collect();
    let mut hints = Hints::default();
    if flags.is_empty() {
        return hints;
    }
    let mut program = <Cli as clap::CommandFactory>::command();
    // This hands the global options down to each command.
    program.build();
    let mut pending = vec![(String::new(), &program)];
    while let Some((words, command)) = pending.pop() {
        for below in command.get_subcommands() {
            pending.push((format!("{words} {}", below.get_name()), below));
        }
        let takes = |flag: &&Flag| {
            command
                .get_arguments()
                .any(|it| it.get_long() == Some(flag.name))
        };
        if !command.is_subcommand_required_set() {
            hints.0.insert(
                words.trim().to_owned(),
                flags.iter().filter(takes).cloned().collect(),
            );
        }
    }
    hints
}

/// Only our own lines are let through, since a library's could hold an address or a key.
fn log_to_stderr() {
    use std::io::Write;
    env_logger::Builder::new()
        .filter_module(env!("CARGO_CRATE_NAME"), log::LevelFilter::Info)
        .format(|out, record| {
            writeln!(
                out,
                "verbose: {}",
                crate::text::escape::line(&record.args().to_string())
            )
        })
        .init();
}

pub fn run() -> ExitCode {
    let Cli { command, global } = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => {
            return ExitCode::from(
                gate::answer_misuse(&error).unwrap_or_else(|| help::reword(error).exit()) as u8,
            );
        }
    };
    if global.verbose {
        log_to_stderr();
    }
    let context = Context::new(Host::current(), global);
    crate::base::threads::fit_address_space(&context.host);
    // Only a person is told, so that a day without news stays silent.
    let has_reader = std::io::stderr().is_terminal() || matches!(command, Command::Status(_));
    let status = command
        .run(&context)
        .unwrap_or_else(|error| context.complain([error]));
    if has_reader && let Some(warning) = crate::store::program::older_copy(&context.host) {
        context.note(&context.say(&warning));
    }
    ExitCode::from(status as u8)
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::Cli;

    fn check_examples(command: &clap::Command, call: &str) {
        let help = command
            .get_after_help()
            .map(ToString::to_string)
            .unwrap_or_default();
        let lines = help.lines().skip_while(|line| *line != "Examples:").skip(1);
        let examples: Vec<&str> = lines
            .take_while(|line| !line.is_empty())
            .map(str::trim)
            .collect();
        assert!(!examples.is_empty(), "`{call}` has no examples");
        for example in examples {
            assert!(
                example.starts_with(call),
                "`{example}` is no example of `{call}`"
            );
            if let Err(error) = Cli::try_parse_from(shlex::split(example).unwrap()) {
                panic!("{example}\n{error}");
            }
        }
        for below in command
            .get_subcommands()
            .filter(|below| !below.is_hide_set())
        {
            check_examples(below, &format!("{call} {}", below.get_name()));
        }
    }

    #[test]
    fn every_command_has_examples_that_parse() {
        check_examples(&Cli::command(), "skill-guardian");
    }
}
