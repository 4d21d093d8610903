//! Whether any overlap stands from before. A scan compares only newcomers, so this is looked into only when the
//! report would otherwise say that there is none.

use crate::agents::Library;
use crate::rules::verdict::{Level, Pair};
use crate::rules::{Pipeline, Wanted};
use crate::skills::SkillId;

/// Comparing every pair of a large library is slow, and a few of its skills nearly always give the answer.
const SAMPLE: usize = 100;

pub fn any_overlap(pipeline: &Pipeline, library: &Library) -> bool {
    any_pair(pipeline, library, |_| true)
}

/// Whether one of the operator's skills does the same job as a skill of another name.
pub fn any_duplicate(pipeline: &Pipeline, library: &Library) -> bool {
    let is_a_concern = |own, other| !library.is_shipped(own) && !library.is_dormant(other);
    any_pair(pipeline, library, |pair| {
        pair.level == Level::High
            && library.skills[pair.a].name != library.skills[pair.b].name
            && (is_a_concern(pair.a, pair.b) || is_a_concern(pair.b, pair.a))
    })
}

/// If the search fails, there may be one.
fn any_pair(pipeline: &Pipeline, library: &Library, counts: impl Fn(&Pair) -> bool) -> bool {
    let among_first = |count: usize| {
        let focus: Vec<bool> = library.ids().map(|id| id < SkillId::new(count)).collect();
        let found = pipeline.run(library, &focus, &[Wanted::Pairs]);
        !found.failures.is_empty() || found.pairs.iter().any(&counts)
    };
    let all = library.skills.len();
    among_first(SAMPLE) || (all > SAMPLE && among_first(all))
}
