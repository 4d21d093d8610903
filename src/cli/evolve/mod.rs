//! `evolve`

mod decide;
mod evidence;
mod report;
mod results;
mod show;
mod tasks;

use std::path::PathBuf;

use super::{Context, Where};
use crate::base::Result;
use crate::base::error::Status;
use crate::commands::evolve::Evolver;
use crate::commands::evolve::steps::Steps;

/// Propose fixes to skills from their failures, test them by real runs, and deploy what wins
#[derive(clap::Args)]
#[command(after_help = concat!(
    examples![
        "evolve propose       # Ask the model about skills that keep failing",
        "evolve decide inbox  # Read the fix; one yes tests it, and deploys it if it wins",
        "evolve try inbox --from ./inbox-edited",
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
    /// Show a proposal and its tasks; one yes approves them, validates, and deploys it if accepted
    #[command(after_help = examples!["evolve decide inbox", "evolve decide inbox --yes"])]
    Decide {
        proposal: String,
        #[command(flatten)]
        decide: decide::Arguments,
    },
    /// Test your own edit of a skill as `decide` tests a model's
    #[command(after_help = examples!["evolve try inbox --from ./inbox-edited"])]
    Try {
        name: String,
        /// The folder of your edited copy
        #[arg(long, value_name = "DIR")]
        from: PathBuf,
        #[command(flatten)]
        decide: decide::Arguments,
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
    Tasks(tasks::Arguments),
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

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let job = context.job(Where::default())?;
        let evolver = Evolver::new(job.host, job.settings, &job.scope)?;
        // A night's report tells of the proposals that have gone stale.
        if !matches!(self.action, Some(Action::Run)) {
            evolver.catch_up()?;
        }
        let mut steps = Steps::new(&job, &evolver);
        match self.action.unwrap_or(Action::List) {
            Action::List => return show::list(context, &evolver),
            Action::Show { proposal } => return show::one(context, &evolver, &proposal),
            Action::Tasks(tasks) => return tasks.run(context, &evolver),
            Action::Decide { proposal, decide } => {
                return decide.run(context, &job, &evolver, steps, &proposal);
            }
            Action::Try { name, from, decide } => {
                let proposal = steps.propose_own(&name, &from)?;
                return decide.run(context, &job, &evolver, steps, &proposal);
            }
            Action::Run => {
                steps.run_all()?;
                return report::publish(context, &job, steps.report);
            }
            Action::Propose { names } => steps.propose_by_hand(&names)?,
            Action::Validate { proposal } => steps.validate_by_hand(proposal.as_deref())?,
            Action::Approve {
                proposal,
                unvalidated,
            } => steps.report.tell(&evolver.deploy(&proposal, unvalidated)?),
            Action::Reject { proposal } => steps.report.tell(&evolver.reject(&proposal)?),
            Action::Rollback { proposal } => steps.roll_back(&proposal)?,
        }
        report::print(context, &job, steps.report)
    }
}
