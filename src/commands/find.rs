//! The skills that may serve a request.

use super::Job;
use super::list::{self, Listed};
use crate::agents::Library;
use crate::base::{Error, Result};
use crate::rules::Wanted;
use crate::rules::overlap::search::{Candidate, distinct_copies, search};
use crate::skills::SkillId;
use crate::store::answers::Answers;

pub struct Found {
    pub listed: Listed,
    /// The best first.
    pub hits: Vec<Hit>,
}

pub struct Hit {
    pub skill: SkillId,
    pub score: f32,
    pub is_sure: bool,
}

pub fn run(job: &Job, request: &str, agent: Option<&str>, limit: usize) -> Result<Found> {
    if request.trim().is_empty() {
        return Err(Error::usage(text!(
            "the request is empty. Say what you want done, such as \"plan a trip\".",
            "请求为空。请写出想做的事，例如“规划一次旅行”。"
        )));
    }
    let listed = list::with_classes(job, &[Wanted::Visibility])?;
    let library = &listed.assessed.library;
    let answers = Answers::load(job.host)?;
    let searched = searched(library, agent)?;
    let candidates: Vec<Candidate> = searched
        .iter()
        .map(|&id| Candidate::new(&library.skills[id], &answers))
        .collect();
    let hits = search(job.settings, &candidates, request)
        .into_iter()
        .take(limit)
        .map(|found| Hit {
            skill: searched[found.candidate],
            score: found.score,
            is_sure: found.is_sure,
        })
        .collect();
    Ok(Found { listed, hits })
}

/// With an agent, the copies that it loads, and one copy of each name that it reaches and refuses.
fn searched(library: &Library, agent: Option<&str>) -> Result<Vec<SkillId>> {
    if agent.is_none() {
        return Ok(distinct_copies(library));
    }
    let agent = library.agent(agent)?;
    let mut searched = Vec::new();
    for copies in library.names.values() {
        let mut copies = copies.clone();
        if copies.iter().any(|&id| agent.get(id).is_some()) {
            copies.retain(|&id| agent.get(id).is_some());
        } else {
            copies.retain(|&id| agent.reaches(id));
            copies.truncate(1);
        }
        searched.extend(copies);
    }
    Ok(searched)
}
