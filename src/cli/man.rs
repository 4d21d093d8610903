//! `man`

use std::path::{Path, PathBuf};

use clap::{Command, CommandFactory};
use clap_mangen::Man;
use serde::Serialize;

use super::{Cli, Context};
use crate::base::error::Status;
use crate::base::write::Batch;
use crate::base::{Error, Result, json};

/// Print the main man page, or write one for every command
#[derive(clap::Args)]
#[command(after_help = examples!["man", "man --out ~/.local/share/man/man1"])]
pub struct Arguments {
    /// Write all the pages into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Serialize)]
struct View {
    pages: Vec<String>,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let mut cli = Cli::command().disable_help_subcommand(true);
        cli.build();
        let Some(out) = self.out.map(|out| context.host.absolute(out)) else {
            context.print_raw(&Page::of(&cli)?.roff)?;
            return Ok(Status::Done);
        };
        let mut batch = Batch::default();
        let mut pages = Vec::new();
        let mut pending = vec![&cli];
        while let Some(command) = pending.pop() {
            let page = Page::of(command)?;
            let path = out.join(page.file_name);
            batch.add(&path, page.roff.as_bytes())?;
            pages.push(json::path(&path));
            pending.extend(
                command
                    .get_subcommands()
                    .filter(|below| !below.is_hide_set()),
            );
        }
        batch.commit()?;
        pages.sort();
        let count = pages.len();
        let out = context.host.shorten(&out);
        let done = text!(
            "Wrote {count} man pages to {out}.",
            "已将 {count} 个手册页写入 {out}。"
        );
        context.emit(&View { pages }, || context.prose(&done))?;
        Ok(Status::Done)
    }
}

struct Page {
    file_name: String,
    roff: String,
}

impl Page {
    fn of(command: &Command) -> Result<Self> {
        let man = Man::new(command.clone()).source(concat!(
            env!("CARGO_PKG_NAME"),
            " ",
            env!("CARGO_PKG_VERSION")
        ));
        let file_name = man.get_filename();
        let mut roff = Vec::new();
        man.render(&mut roff)
            .map_err(|error| Error::writing(Path::new(&file_name), error))?;
        // clap_mangen has one fixed heading for the end of the help, which here is always the examples.
        let roff =
            String::from_utf8_lossy(&roff).replace(".SH EXTRA\nExamples:\n", ".SH EXAMPLES\n");
        Ok(Self { file_name, roff })
    }
}
