//! `scan`

use std::cell::Cell;
use std::io::IsTerminal;

use super::{Context, Where, views};
use crate::base::Result;
use crate::base::error::Status;
use crate::commands::scan;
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
        let options = scan::Options {
            language: context.global.language,
            dry_run: self.dry_run,
            with_guides: !self.no_guides,
        };
        tell(context, scan::run(&context.job(self.place)?, options)?)
    }
}

/// Prints a scan's report, and delivers it and all that earlier scans left undelivered.
pub(super) fn tell(context: &Context, scanned: Scanned) -> Result<Status> {
    let Scanned {
        news,
        report,
        total,
        language,
        mut errors,
        outbox,
    } = scanned;
    // Each scan is a process of its own, and freeing a large library takes a tenth of its time.
    let news = std::mem::ManuallyDrop::new(news);
    let json = match &*news {
        _ if !context.wants_json() => String::new(),
        Some(news) => views::document(&views::ScanView::new(news, &context.hints(), language))?,
        None => views::document(&views::ScanView::quiet(total))?,
    };
    let printed = Cell::new(false);
    let print_json = || context.offer(&json);
    let print_text = |report: &str| {
        let gap = if printed.replace(true) { "\n" } else { "" };
        context.offer(&format!("{gap}{}\n", escape::terminal(report.trim_end())))
    };
    let stdout = if context.wants_json() {
        Stdout::Json(&print_json)
    } else {
        Stdout::Text(&print_text)
    };
    match (outbox, report) {
        (Some((outbox, _lock)), _) => errors.extend(outbox.deliver(&stdout, language)),
        (None, _) if context.wants_json() => context.print_raw(&json)?,
        (None, Some(report)) => {
            print_text(&report)?;
        }
        (None, None) => {}
    }
    if !printed.get() && !context.wants_json() && std::io::stderr().is_terminal() {
        context.note(
            text!(
                "No news. Skills tracked: {total}.",
                "没有新情况，共追踪 {total} 个 Skill。"
            )
            .get(language),
        );
    }
    Ok(context.complain_in(language, errors))
}
