//! `plugin`

mod add;

mod new;
mod test;

use clap::Subcommand;

use super::Context;
use crate::base::Result;
use crate::base::error::Status;

/// Make, test and add WASM plugins
#[derive(clap::Args)]
#[command(after_help = examples!["plugin new house-style", "plugin test house-style", "plugin add house_style.wasm"])]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    New(new::Arguments),
    Test(test::Arguments),
    Add(add::Arguments),
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        match self.command {
            Command::New(arguments) => arguments.run(context),
            Command::Test(arguments) => arguments.run(context),
            Command::Add(arguments) => arguments.run(context),
        }
    }
}
