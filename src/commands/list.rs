//! Every skill with its classes and its guide.

use std::path::PathBuf;

use super::{Assessed, Job};
use crate::base::Result;
use crate::guides::folder::GuidesFolder;
use crate::guides::plan::reason_for_no_guide;
use crate::rules::Wanted;
use crate::skills::Skill;

pub struct Listed {
    pub assessed: Assessed,
    /// For each skill, the guide that it has and should have.
    pub guides: Vec<Option<PathBuf>>,
}

pub fn run(job: &Job) -> Result<Listed> {
    with_classes(job, Wanted::CLASSES)
}

/// `classes` must include visibility, on which the guides depend.
pub(super) fn with_classes(job: &Job, classes: &[Wanted]) -> Result<Listed> {
    let pipeline = job.pipeline()?;
    let library = job.library()?;
    let focus = vec![false; library.skills.len()];
    let assessment = pipeline.run(&library, &focus, classes);
    let folder = job
        .locations()
        .and_then(|locations| GuidesFolder::open(&locations.guides))
        .ok();
    let guide = |skill: &Skill| {
        let folder = folder.as_ref()?;
        let file = folder.ledger.guides.get(&skill.name)?.file.as_ref()?;
        let primary = library.names.get(&skill.name)?[0];
        let is_wanted =
            reason_for_no_guide(&library, &assessment, job.settings, &folder.ledger, primary)
                .is_none();
        (is_wanted && folder.files.contains(file)).then(|| folder.dir.join(file))
    };
    let guides = library.skills.iter().map(guide).collect();
    Ok(Listed {
        assessed: Assessed {
            library,
            assessment,
            focus,
        },
        guides,
    })
}
