//! `scan`

use std::cell::Cell;
use std::io::IsTerminal;

use super::{Context, Where};
use crate::base::Result;
use crate::base::error::Status;
use crate::commands::scan::Scanned;
use crate::notify::Stdout;
use crate::text::escape;

/// Report new, changed and overlapping skills, and bring the guides up to date
///
/// With no news it prints nothing, so it suits cron.
#[derive(clap::Args)]
#[command(after_help = examples!["scan", "scan --root ./skills --out ./user-guides --language zh"])]
pub struct Arguments {
    #[command(flatten)]
    place: Where,
    /// Leave the guides and their README as they are this once
    #[arg(long)]
    no_guides: bool,
    /// Show the report, and write and send nothing
    #[arg(long)]
    dry_run: bool,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let scope = context.scope(self.place);
        let scanned = context.job(&scope, self.dry_run)?.scan(!self.no_guides)?;
        tell(context, scanned)
    }
}

/// Prints a scan's report, and delivers it and all that earlier scans left undelivered.
pub(super) fn tell(context: &Context, scanned: Scanned) -> Result<Status> {
    let Scanned { report, json, total, language, mut errors, outbox } = scanned;
    let (json, printed) = (json.unwrap_or_default(), Cell::new(false));
    let print_json = || context.offer(&json);
    let print_text = |report: &str| {
        let gap = if printed.replace(true) { "\n" } else { "" };
        context.offer(&format!("{gap}{}\n", escape::terminal(report.trim_end())))
    };
    let stdout = if context.wants_json() { Stdout::Json(&print_json) } else { Stdout::Text(&print_text) };
    match (outbox, report) {
        (Some((outbox, _lock)), _) => errors.extend(outbox.deliver(&stdout, language)),
        (None, _) if context.wants_json() => context.print_raw(&json)?,
        (None, Some(report)) => {
            print_text(&report)?;
        }
        (None, None) => {}
    }
    if !printed.get() && !context.wants_json() && std::io::stderr().is_terminal() {
        context.note(text!("No news. Skills tracked: {total}.", "没有新情况，共追踪 {total} 个 Skill。").get(language));
    }
    Ok(context.complain_in(language, errors))
}
