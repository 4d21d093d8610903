//! The library at a glance: what each agent is offered, and what is most worth doing.

use super::failing::{self, Failing};
pub use super::glance::Action;
use super::scan::{self, Scan};
use super::{Assessed, Job, check, glance};
use crate::agents::Library;
use crate::base::{Error, Result, Text, threads};
use crate::rules::Wanted;
use crate::rules::finding::Finding;

pub struct Overview {
    pub library: Library,
    /// The most harmful first.
    pub actions: Vec<Action>,
    pub findings: Vec<Finding>,
    pub failing: Vec<Failing>,
    /// How much awaits a model.
    pub awaiting: Option<Text>,
    pub errors: Vec<Error>,
}

pub fn run(job: &Job) -> Result<Overview> {
    let options = scan::Options {
        language: None,
        dry_run: true,
        with_guides: true,
    };
    let prepare = || -> Result<_> {
        let scan = Scan::prepare(job, options)?;
        let tracked = scan.tracked_dirs();
        Ok((scan, tracked))
    };
    let (prepared, library) = threads::meanwhile(prepare, || job.library());
    let (scan, tracked) = prepared?;
    let wanted = [Wanted::Findings, Wanted::Visibility];
    let assessed = check::assess(job, &scan.pipeline, library?, |_| true, &wanted)?;
    let mut errors = assessed.errors();
    let Assessed {
        library,
        assessment,
        ..
    } = assessed;
    let failing = failing::find(job, &library).unwrap_or_else(|error| {
        errors.push(error);
        Vec::new()
    });
    Ok(Overview {
        failing,
        actions: glance::actions(&scan.pipeline, &library, &assessment.findings),
        awaiting: scan.awaiting_among(&library, &assessment, &tracked?)?,
        library,
        findings: assessment.findings,
        errors,
    })
}
