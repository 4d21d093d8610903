//! `setup`

mod dialogue;
mod flags;
mod view;

use std::io::{self, IsTerminal};

use dialogue::Dialogue;
use flags::Flags;

use super::terminal::Terminal;
use super::{Context, Format, Global, Where};
use crate::base::error::Status;
use crate::base::{Error, Language, Result};
use crate::commands::scope::Scope;
use crate::commands::setup::Plan;
use crate::commands::setup::answers::Answers;
use crate::commands::setup::machine::Machine;

/// Go from nothing to a daily job, in one dialogue or by flags
#[derive(clap::Args)]
#[command(after_help = examples![
    "setup             # Ask, show each change, and ask once more",
    "setup --dry-run --gate",
    "setup --yes --at 07:30 --review openclaw --gate",
    "setup --yes --notify feishu --webhook-file feishu-url",
])]
pub struct Arguments {
    /// Ask nothing: add the daily job, the chat skill, and what the flags name
    #[arg(long, short)]
    yes: bool,
    /// Show the changes, and make none
    #[arg(long)]
    dry_run: bool,
    /// The same as --format json
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    place: Where,
}

/// What is known once the questions are over.
struct Session<'a> {
    context: Context,
    scope: Scope,
    machine: Machine,
    terminal: Option<Terminal<'a>>,
}

impl Arguments {
    pub fn run(mut self, context: &Context) -> Result<Status> {
        let wants_json = self.json || context.wants_json();
        let has_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
        let asks = has_terminal && !self.yes && !wants_json;
        if !asks && !self.yes && !self.dry_run {
            return Err(Error::usage(text!(
                "`setup` asks its questions only at a terminal, and not with JSON. Give the answers as flags:\n  skill-guardian setup --dry-run   # Show what it would change\n  skill-guardian setup --yes       # Add the daily job and the chat skill\n  skill-guardian setup --help      # The flags for review, notices and the gate",
                "`setup` 只在终端中提问，输出 JSON 时也不提问。请用参数作答：\n  skill-guardian setup --dry-run   # 查看将做哪些改动\n  skill-guardian setup --yes       # 添加定时任务和对话 Skill\n  skill-guardian setup --help      # 模型评审、通知和安装把关的参数"
            )));
        }
        let scope = context.scope(std::mem::take(&mut self.place));
        let machine = Machine::survey(&context.host, &scope)?;
        let mut answers = self.flags.answers(&context.host, &machine)?;
        answers.language = context.global.language;
        let mut language = answers
            .language
            .or(machine.language)
            .unwrap_or(context.language());

        let (mut input, mut output) = (io::stdin().lock(), io::stdout());
        let mut terminal = asks.then(|| Terminal::new(&mut input, &mut output, language));
        if let Some(terminal) = &mut terminal {
            let mut dialogue = Dialogue {
                terminal,
                host: &context.host,
                machine: &machine,
            };
            let asked = dialogue.complete(&self.flags, &mut answers);
            language = terminal.language;
            if let Err(error) = asked {
                return Ok(context.complain_in(language, [error]));
            }
        }
        let mut session = Session {
            context: speaking(context, language, wants_json),
            scope,
            machine,
            terminal,
        };
        let finished = session.finish(answers, self.dry_run);
        Ok(finished.unwrap_or_else(|error| session.context.complain([error])))
    }
}

/// The rest of the run is in the language that was chosen.
fn speaking(context: &Context, language: Language, wants_json: bool) -> Context {
    let global = Global {
        rules: context.global.rules.clone(),
        language: Some(language),
        format: if wants_json {
            Format::Json
        } else {
            Format::Text
        },
        ..context.global
    };
    Context::new(context.host.clone(), global)
}

impl Session<'_> {
    fn finish(&mut self, answers: Answers, dry_run: bool) -> Result<Status> {
        let context = &self.context;
        let closing = view::Closing::new(&self.machine, &answers, self.terminal.is_some());
        let scope = self.scope.clone();
        let mut plan = Plan::new(&context.host, scope, answers, context.language())?;
        if !context.wants_json() {
            context.print(&view::preview(context, &plan, &closing))?;
        }
        let mut errors = Vec::new();
        if !dry_run && !plan.changes.is_empty() {
            if let Some(terminal) = &mut self.terminal {
                let question = text!("Make these changes?", "要做这些改动吗？");
                if !terminal.confirm(&question, true)? {
                    terminal.say(&text!("Nothing was changed.", "未做任何改动。"))?;
                    return Ok(Status::Done);
                }
            }
            errors = plan.apply();
        }
        view::result(context, &plan, &closing, dry_run)?;
        Ok(context.complain(errors))
    }
}
