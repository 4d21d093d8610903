//! `scan`

use std::io::IsTerminal;

use super::{Context, Where};
use crate::base::Result;
use crate::base::error::Status;

/// Report new, changed and overlapping skills, and bring the guides up to date
///
/// With no news it prints nothing, so it suits cron.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  skill-guardian scan\n  skill-guardian scan --root ./skills --out ./user-guides --language zh"
)]
pub struct Arguments {
    #[command(flatten)]
    place: Where,
    /// Leave the guides and their README as they are this once
    #[arg(long)]
    no_guides: bool,
    /// Show the report, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let scope = context.scope(self.place);
        let scanned = context.job(&scope, self.dry_run)?.scan(!self.no_guides)?;
        let total = scanned.total;
        match &scanned.report {
            _ if context.wants_json() => context.print_raw(&scanned.json)?,
            Some(report) => context.print(report)?,
            None if std::io::stderr().is_terminal() => {
                context.note(
                    text!("No news. Skills tracked: {total}.", "没有新情况，共追踪 {total} 个 Skill。")
                        .get(scanned.language),
                );
            }
            None => {}
        }
        Ok(context.complain_in(scanned.language, scanned.errors))
    }
}
