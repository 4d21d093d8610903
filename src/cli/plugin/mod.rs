//! `plugin`

mod add;
mod fetch;
mod list;
mod new;
mod profile;
mod remove;
mod test;

use clap::Subcommand;

use super::Context;
use crate::base::Result;
use crate::base::error::Status;

/// Make, test, add and remove WASM plugins
#[derive(clap::Args)]
#[command(after_help = examples!["plugin new house-style", "plugin test house-style", "plugin add house_style.wasm", "plugin list"])]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    New(new::Arguments),
    Test(test::Arguments),
    Add(add::Arguments),
    List(list::Arguments),
    Remove(remove::Arguments),
    Fetch(fetch::Arguments),
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        match self.command {
            Command::New(arguments) => arguments.run(context),
            Command::Test(arguments) => arguments.run(context),
            Command::List(arguments) => arguments.run(context),
            Command::Remove(arguments) => arguments.run(context),
            Command::Fetch(arguments) => arguments.run(context),
            Command::Add(arguments) => arguments.run(context),
        }
    }
}
