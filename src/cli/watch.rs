//! `watch`

use std::io::IsTerminal;

use super::{Context, Where};
use crate::base::error::Status;
use crate::base::{Error, Result};
use crate::commands::schedule::run::OwnCommand;
use crate::commands::watch::Watch;

/// Scan now, and again whenever a skill or the configuration changes
///
/// Ctrl-C or SIGTERM stops it, once a scan that is under way has finished.
#[derive(clap::Args)]
#[command(after_help = examples!["watch", "watch --root ./skills --out ./user-guides"])]
pub struct Arguments {
    #[command(flatten)]
    place: Where,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        if context.wants_json() {
            return Err(Error::usage(text!(
                "`watch` prints reports as text. For JSON, use `scan --format json`.",
                "`watch` 只输出文本报告。需要 JSON 请用 `scan --format json`。"
            )));
        }
        let host = &context.host;
        let scope = context.scope(self.place);
        let own_command = OwnCommand::new(host, &scope, context.global.language)?;
        let mut watch = Watch::new(host, &scope);
        if std::io::stderr().is_terminal() {
            context.note(&context.say(&text!(
                "Watching for changes. Ctrl-C stops.",
                "正在监视变化，按 Ctrl-C 停止。"
            )));
        }
        let mut last_trouble = String::new();
        while watch.next_scan_is_due()? {
            context.complain(watch.take_new_trouble());
            let outcome = own_command.run(host, &["scan"], context.language());
            context.print(&outcome.stdout)?;
            if !outcome.stderr.is_empty() && outcome.stderr != last_trouble {
                context.note(outcome.stderr.trim_end());
            }
            watch.scan_ended(outcome.status == Status::Incomplete);
            last_trouble = outcome.stderr;
        }
        Ok(Status::Done)
    }
}
