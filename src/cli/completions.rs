//! `completions`

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Context};
use crate::base::Result;
use crate::base::error::Status;

/// Print the script that completes commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = examples!["completions bash", "completions zsh"])]
pub struct Arguments {
    /// The shell that will read it
    #[arg(value_enum, ignore_case = true)]
    shell: Shell,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        // Given stdout itself, the generator would panic on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut Cli::command(),
            env!("CARGO_PKG_NAME"),
            &mut script,
        );
        // For bash it spells the hyphen in our name in two ways, and then nothing after a command completes.
        context.print_raw(
            &String::from_utf8_lossy(&script).replace("skill__subcmd__guardian", "skill__guardian"),
        )?;
        Ok(Status::Done)
    }
}
