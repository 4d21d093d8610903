//! The daily scan.

pub mod access;
mod guides;
mod next_registry;
mod old_overlaps;
mod other_agents;
mod past;
mod quiet;
pub mod reach;
mod renames;
pub mod report;
mod review;
mod save;
mod stages;
mod strays;

pub use report::News;
pub use review::{failure_notice, review_command};
pub use stages::{EVERYTHING, Judged, Options, Scan};

use super::Job;
use crate::base::write::Lock;
use crate::base::{Error, Language, Result};
use crate::guides::plan::Request;
use crate::notify::Outbox;

pub struct Scanned<'a> {
    /// `None` when nothing had changed, so that no skill was read.
    pub news: Option<News>,
    /// `None` when there is nothing to tell.
    pub report: Option<String>,
    pub total: usize,
    pub language: Language,
    /// What made the run incomplete.
    pub errors: Vec<Error>,
    /// What is to be delivered, this report included, and the lock to do it under. `None` if nothing was saved.
    pub outbox: Option<(Outbox<'a>, Lock)>,
}

pub fn run<'a>(job: &'a Job<'a>, options: Options) -> Result<Scanned<'a>> {
    let mut scan = Scan::prepare(job, options)?;
    let (discovery, lock) = scan.discover()?;
    let (strays, inputs) = rayon::join(
        || strays::find(&scan, &discovery.inventory),
        || quiet::inputs(&scan, &discovery),
    );
    let strays = strays?;
    let inputs = inputs.map(|inputs| quiet::with_strays(&inputs, &strays));
    if let Some(last) = quiet::last_scan_if_unchanged(&scan, &discovery, inputs.as_deref()) {
        return quiet::finish(&scan, &discovery, last, lock);
    }
    let (library, stored) = scan.read(discovery)?;
    let compared = scan.compare(library, stored);
    let judged = scan.apply_rules(compared, EVERYTHING);
    let (judged, asked) = scan.review(judged, EVERYTHING, None)?;
    let rendered = options
        .with_guides
        .then(|| scan.render(&judged, &Request::All))
        .transpose()?;
    // The report is worded before anything is saved, so that a broken template does not use up the news.
    let concluded = scan.conclude(judged, &asked, rendered, strays)?;
    scan.save(concluded, inputs, lock)
}
