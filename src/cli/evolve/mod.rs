//! `evolve`

mod night;
mod show;

use super::{Context, Where};
use crate::base::error::Status;
use crate::base::{Result, escape};
use crate::evolve::Workshop;
use crate::evolve::tasks::Check;
use night::Night;

/// Propose fixes to skills from their failures, test them by real runs, and deploy what wins
#[derive(clap::Args)]
#[command(after_help = concat!(
    examples![
        "evolve propose       # Ask the model about skills that keep failing",
        "evolve tasks inbox   # What could it be tested on?",
        "evolve tasks inbox --approve 5d41402abc4b2a76 --contains '4 messages'",
        "evolve validate inbox",
        "evolve approve inbox",
    ],
    "\n\nA PROPOSAL is its id, or a skill's name for its latest. Tasks run with your rights: the runner is no sandbox."
))]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// The whole loop: pull, propose, validate, deploy if `auto_deploy` is on, and report. With no news it prints nothing
    #[command(after_help = examples!["evolve run"])]
    Run,
    /// Ask the model about each skill, or task without one, that has enough evidence
    #[command(after_help = examples!["evolve propose", "evolve propose inbox"])]
    Propose {
        /// Only these skills
        #[arg(value_name = "NAME")]
        names: Vec<String>,
    },
    /// List the proposals (the default)
    #[command(after_help = examples!["evolve list"])]
    List,
    /// Show a proposal's diff, evidence and results
    #[command(after_help = examples!["evolve show inbox"])]
    Show { proposal: String },
    /// Show the exact tasks that a proposal can be tested on, and approve them
    #[command(after_help = examples![
        "evolve tasks inbox",
        "evolve tasks inbox --approve 5d41402abc4b2a76 --contains '4 messages'",
    ])]
    Tasks(Tasks),
    /// Run old and new on the approved tasks
    #[command(after_help = examples!["evolve validate inbox"])]
    Validate {
        /// [default: all that are open]
        proposal: Option<String>,
    },
    /// Deploy a proposal that was accepted
    #[command(after_help = examples!["evolve approve inbox"])]
    Approve {
        proposal: String,
        /// Deploy it although it has not passed validation
        #[arg(long)]
        unvalidated: bool,
    },
    /// Turn a proposal down; the same edit is not proposed again
    #[command(after_help = examples!["evolve reject inbox"])]
    Reject { proposal: String },
    /// Take a deployed proposal back, here and in the stores that it was pushed to
    #[command(after_help = examples!["evolve rollback inbox"])]
    Rollback { proposal: String },
}

#[derive(clap::Args)]
struct Tasks {
    proposal: String,
    /// Allow these tasks to run, for this and later proposals of the skill
    #[arg(long, value_name = "TASK", num_args = 1..)]
    approve: Vec<String>,
    /// Add a check to them: the answer holds this text
    #[arg(long, value_name = "TEXT", requires = "approve")]
    contains: Vec<String>,
    /// The answer does not hold this text
    #[arg(long, value_name = "TEXT", requires = "approve")]
    lacks: Vec<String>,
    /// The answer matches this regular expression
    #[arg(long, value_name = "REGEX", requires = "approve")]
    matches: Vec<String>,
    /// The task leaves this file in its workspace
    #[arg(long, value_name = "PATH", requires = "approve")]
    file_exists: Vec<String>,
    /// Stop these tasks from running
    #[arg(long, value_name = "TASK", num_args = 1..)]
    revoke: Vec<String>,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let scope = context.scope(Where::default());
        let workshop = Workshop::new(&context.host, context.settings()?, &scope)?;
        let mut night = Night::new(context, &scope, &workshop)?;
        match self.action.unwrap_or(Action::List) {
            Action::List => return show::list(context, &workshop),
            Action::Show { proposal } => return show::one(context, &workshop, &proposal),
            Action::Tasks(tasks) => return tasks.run(context, &workshop),
            Action::Run => return night.run(),
            Action::Propose { names } => night.propose_by_hand(&names)?,
            Action::Validate { proposal } => night.validate_by_hand(proposal.as_deref())?,
            Action::Approve { proposal, unvalidated } => night.tell(&workshop.deploy(&proposal, unvalidated)?),
            Action::Reject { proposal } => night.tell(&workshop.reject(&proposal)?),
            Action::Rollback { proposal } => night.roll_back(&proposal)?,
        }
        night.finish()
    }
}

impl Tasks {
    fn run(self, context: &Context, workshop: &Workshop) -> Result<Status> {
        let kinds: [(_, fn(String) -> Check); 4] = [
            (self.contains, Check::Contains),
            (self.lacks, Check::Lacks),
            (self.matches, Check::Matches),
            (self.file_exists, Check::FileExists),
        ];
        let checks: Vec<Check> = kinds.into_iter().flat_map(|(values, kind)| values.into_iter().map(kind)).collect();
        if !self.approve.is_empty() || !self.revoke.is_empty() {
            workshop.decide_tasks(&self.proposal, &self.approve, &checks, &self.revoke)?;
        }
        show::tasks(context, workshop, &self.proposal, &escape::shell(&self.proposal))
    }
}
