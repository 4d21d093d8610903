//! All that the rules say about one skill, for every agent or for one.

use super::{Assessed, Job};
use crate::base::Result;
use crate::rules::Wanted;

/// With an agent, the library holds no other, so no finding or overlap speaks of one.
pub fn run(job: &Job, name: String, agent: Option<&str>) -> Result<Assessed> {
    let wanted = [Wanted::Classes, Wanted::Pairs, Wanted::Findings];
    let Some(agent) = agent else {
        return job.assess(&[name], &wanted);
    };
    let pipeline = job.pipeline()?;
    let (mut library, mut focus) = job.scope.library_about(job.host, job.settings, &[name])?;
    let id = library.agent(Some(agent))?.id.clone();
    library.agents.retain(|agent| agent.id == id);
    let agent = library.agent(Some(&id))?;
    // If it has no copy at all, the others' copies are what there is to explain.
    if library.ids().any(|id| focus[id] && agent.reaches(id)) {
        for id in library.ids() {
            focus[id] = focus[id] && agent.reaches(id);
        }
    }
    let mut assessment = pipeline.run(&library, &focus, &wanted);
    let matters = |id| focus[id] || agent.can_use(id);
    assessment
        .pairs
        .retain(|pair| matters(pair.a) && matters(pair.b));
    job.scope.complete_hints(&mut assessment);
    Ok(Assessed {
        library,
        assessment,
        focus,
    })
}
