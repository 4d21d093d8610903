//! `gate`

use std::io::{self, IsTerminal};

use clap::CommandFactory;

use super::{Cli, Context, Global};
use crate::agents::openclaw::install_policy::{Answer, DEADLINE};
use crate::base::error::Status;
use crate::base::{Host, Result, Text, json};
use crate::commands::gate;
use crate::commands::gate::config::{self, Invocation};
use crate::commands::gate::policy::Judgement;

/// Judge a skill before OpenClaw installs it; OpenClaw runs this as its install policy
#[derive(clap::Args)]
#[command(after_help = examples![
    "gate --print-config   # What to add to openclaw.json",
])]
pub struct Arguments {
    /// Print the part of openclaw.json that turns the gate on
    #[arg(long)]
    print_config: bool,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let host = context.host.clone();
        let rules = context.global.rules.clone();
        let language = context.global.language;
        if self.print_config {
            // A mistake in the rules should show now, and not at the next install.
            context.pipeline()?;
            let invocation = Invocation::current(&host, rules.as_deref(), language)?;
            let copied = invocation.program.keep(&host, false)?;
            context.print_raw(&json::pretty(&config::snippet(
                &invocation,
                context.settings()?,
            ))?)?;
            for note in copied.into_iter().chain(invocation.objections()?) {
                context.note(&context.say(&note));
            }
            return Ok(Status::Done);
        }
        if io::stdin().is_terminal() {
            context.note(&context.say(&text!(
                "OpenClaw runs `gate` before it installs a skill, with a request on stdin.\n  To turn that on:    skill-guardian gate --print-config\n  To check by hand:   skill-guardian check PATH, and skill-guardian overlap PATH",
                "`gate` 由 OpenClaw 在安装 Skill 前调用，请求来自标准输入。\n  启用：skill-guardian gate --print-config\n  手动检查：skill-guardian check 路径，以及 skill-guardian overlap 路径"
            )));
            let fault = text!("there was no request.", "没有收到请求。");
            let answer = Judgement::fault(fault).answer(context.language());
            return Ok(if io::stdout().is_terminal() {
                Status::Done
            } else {
                reply(context, move || answer)
            });
        }
        Ok(reply(context, move || {
            gate::answer(&host, rules.as_deref(), language, io::stdin())
        }))
    }
}

/// Any other status would stop every install.
fn reply(context: &Context, work: impl FnOnce() -> Answer + Send + 'static) -> Status {
    let answer = gate::guarded(DEADLINE, context.language(), work);
    let printed = json::pretty(&answer).and_then(|json| context.print_raw(&json));
    context.complain(printed.err());
    Status::Done
}

/// Answers a wrong command line in the protocol, if it is OpenClaw's call of `gate`.
pub fn answer_misuse(error: &clap::Error) -> Option<Status> {
    let cli = Cli::command();
    let words = std::env::args_os().skip(1).collect::<Vec<_>>();
    let command = words.iter().find_map(|word| cli.find_subcommand(word))?;
    let by_hand = io::stdin().is_terminal() || words.iter().any(|word| word == "--print-config");
    if command.get_name() != "gate" || by_hand || !error.use_stderr() {
        return None;
    }
    let context = Context::new(Host::current(), Global::default());
    let error = error.to_string();
    let cause = error
        .lines()
        .next()
        .unwrap_or_default()
        .trim_start_matches("error: ");
    let fault: Text = text!(
        "{cause}. Correct `args` of the install policy in openclaw.json.",
        "{cause}。请修正 openclaw.json 中安装策略的 `args`。"
    );
    let answer = Judgement::fault(fault).answer(context.language());
    Some(reply(&context, move || {
        // Read, so that OpenClaw does not meet a closed pipe.
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        answer
    }))
}
