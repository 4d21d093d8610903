//! `review`

mod accept;
mod ask;
mod pending;

use serde::Serialize;

use super::{Context, Where};
use crate::base::error::Status;
use crate::base::{Result, Text};
use crate::review::model::Preset;
use crate::review::task::{Kind, Task};

/// Have a model write the guides and judge the overlaps; its answers are checked and kept
///
/// The skills' text goes to the model, with secrets masked. The model gets no tools.
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, after_help = examples![
    "review --with openclaw   # Ask the model that OpenClaw uses",
    "review weather           # Ask the model under [model], about one skill",
    "review pending --format json",
])]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// Only these skills
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Ask the model of an agent on this machine [default: the one under [model]]
    #[arg(long, value_enum, value_name = "PRESET")]
    with: Option<Preset>,
    /// Say how many calls it would take, and send nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    place: Where,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the open questions, for a batch API or any other model; --format json has their prompts
    #[command(after_help = examples!["review pending --limit 20 --format json"])]
    Pending {
        /// At most so many
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        #[command(flatten)]
        place: Where,
    },
    /// Check and keep the answers on stdin: {"answers": [{"id": …, "answer": …}]}
    #[command(after_help = examples!["review accept   # With the answers on stdin"])]
    Accept {
        /// Check them, and keep none
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        place: Where,
    },
}

#[derive(Serialize)]
struct Refusal {
    id: String,
    reason: String,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        match self.action {
            Some(Action::Pending { limit, place }) => {
                pending::run(context, &context.job(place)?, limit)
            }
            Some(Action::Accept { dry_run, place }) => {
                accept::run(context, &context.job(place)?, dry_run)
            }
            None => ask::run(
                context,
                &context.job(self.place)?,
                &self.names,
                self.with,
                self.dry_run,
            ),
        }
    }
}

fn counts(tasks: &[Task]) -> Text {
    let guides = tasks.iter().filter(|task| task.kind == Kind::Guide).count();
    let overlaps = tasks.len() - guides;
    text!(
        "guides: {guides}, overlaps: {overlaps}",
        "指南 {guides} 个，重叠 {overlaps} 个"
    )
}

fn status_of(refused: &[Refusal]) -> Status {
    if refused.is_empty() {
        Status::Done
    } else {
        Status::Findings
    }
}
