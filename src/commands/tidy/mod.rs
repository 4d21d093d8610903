//! Plans the way to a library that fits each agent's prompt, and takes it as one change.

mod fit;
mod idle;
mod merit;
mod needed;
mod plan;
mod planner;

pub use fit::Fit;
pub use idle::ENOUGH_CONVERSATIONS;
use jiff::Timestamp;
pub use plan::{Action, Step};

use self::fit::Forecaster;
use self::planner::Planner;
use crate::agents::{Library, switch};
use crate::base::{Error, Result, Text};
use crate::commands::Job;
use crate::commands::change::{self, Change};
use crate::commands::usage::Usage;
use crate::rules::Wanted;
use crate::store::usage::Evidence;

pub struct Tidy {
    /// As it was before the change.
    pub library: Library,
    pub steps: Vec<Step>,
    pub agents: Vec<Outcome>,
    /// What is left as it is and why, and the side effects of the change.
    pub notes: Vec<Text>,
    pub change: Change,
    pub is_applied: bool,
    pub errors: Vec<Error>,
}

pub struct Options {
    /// Names or paths of skills that stay.
    pub keep: Vec<String>,
    /// In how many conversations a skill must have gone unused before it is turned off.
    pub min_conversations: u32,
}

pub struct Outcome {
    pub agent: String,
    pub before: Fit,
    /// A forecast, until the change is applied.
    pub after: Fit,
}

impl Tidy {
    /// Changes no skill and no agent's settings.
    pub fn plan(job: &Job, options: &Options) -> Result<Self> {
        let discovery = job.scope.discover(job.host, job.settings)?;
        let forecaster = Forecaster::new(&discovery);
        let library = Library::read(discovery, job.settings)?;
        library.agent(None)?;
        let everything = vec![true; library.skills.len()];
        let assessment = job.pipeline()?.run(&library, &everything, &[Wanted::Pairs]);
        let evidence = Evidence::collect(job.host, job.settings, &library)?;
        let usage = Usage::new(&library, &evidence, None, Timestamp::MIN)?;

        let mut planner = Planner::new(job, &library, &assessment.pairs, &usage, &options.keep)?;
        planner.retire_hidden_copies();
        planner.settle_duplicates();
        let idle = idle::find(job, &library, &usage, &evidence.store)?;
        planner.turn_off_idle(idle, options.min_conversations);
        let mut plan = planner.finish();

        let mut agents = Vec::new();
        let thinned = forecaster.views(&library, job.settings, &plan);
        for (agent, thinned) in library.agents.iter().zip(&thinned) {
            agents.push(Outcome {
                agent: agent.id.clone(),
                before: Fit::of(agent),
                after: fit::make_room(&library, agent, thinned, &mut plan),
            });
        }

        let edits = switch::plan(job.host, &library, &plan.wishes)?;
        plan.notes.extend(edits.notes.iter().cloned());
        let mut errors: Vec<Error> = library.errors().collect();
        errors.extend(assessment.failures);
        errors.extend(evidence.errors);
        Ok(Self {
            library,
            steps: plan.steps,
            agents,
            notes: plan.notes,
            change: Change {
                edits,
                retired: plan.retired.into_iter().collect(),
            },
            is_applied: false,
            errors,
        })
    }

    /// Makes the change, and replaces each forecast with what the agent has now.
    pub fn apply(&mut self, job: &Job) -> Result<()> {
        if self.steps.is_empty() {
            return Ok(());
        }
        change::apply(job, &self.library, &self.change)?;
        self.is_applied = true;
        let library = job.library()?;
        for outcome in &mut self.agents {
            outcome.after = Fit::of(library.agent(Some(&outcome.agent))?);
        }
        Ok(())
    }
}
