//! Decides what, if anything, to claim about two skills.

use super::kit::Ties;
use super::score::{Comparison, Services, Side};
use crate::rules::verdict::{Level, Likeness};
use crate::settings::overlap::Overlap;

/// Below this score, only two skills with plainly the same job are alike enough.
const SIMILAR: f32 = 0.55;
/// The likeness of wording that backs up a score.
const SHARED_WORDING: f32 = 0.15;

#[derive(Clone, Copy)]
pub struct Claim {
    pub level: Level,
    /// The rules know that one can replace the other, which a score alone does not show.
    pub is_duplicate: bool,
}

/// For a pair that reaches the `partial` threshold.
pub fn claim(thresholds: &Overlap, sides: [Side; 2], comparison: &Comparison) -> Option<Claim> {
    let reaches_high = comparison.score() >= thresholds.high();
    let is_set_high = reaches_high && thresholds.high.is_some();
    if !is_set_high && thresholds.partial.is_none() && !is_backed_up(comparison) {
        return None;
    }
    let mut is_duplicate = comparison.likeness != Likeness::Independent;
    if !is_duplicate {
        let ties = Ties::between(sides);
        let is_kit = ties.make_a_kit(comparison);
        if is_kit && !is_set_high {
            return None;
        }
        is_duplicate = !is_kit && does_the_same(sides, comparison, &ties);
    }
    let is_duplicate = is_duplicate && reaches_high;
    let level = if is_duplicate || is_set_high {
        Level::High
    } else {
        Level::Partial
    };
    Some(Claim {
        level,
        is_duplicate,
    })
}

/// One word of the lexicon can lift a score, so an alert needs two signs.
fn is_backed_up(comparison: &Comparison) -> bool {
    if comparison.likeness != Likeness::Independent {
        return true;
    }
    let at_two_providers = comparison.services == Services::Different;
    let same_work = comparison.same_job() && comparison.same_action();
    if comparison.score() < SIMILAR && !same_work && !(comparison.same_job() && at_two_providers) {
        return false;
    }
    let is_general = !comparison.is_specialised();
    if comparison.wording >= SHARED_WORDING {
        is_general
            || at_two_providers
            || comparison.same_job()
            || comparison.same_action()
            || comparison.shares_service_or_trigger()
    } else {
        // Two languages share no wording, so there the job is all that can agree.
        let has_second_sign = comparison.shares_service_or_trigger() || comparison.is_translated();
        same_work || (comparison.same_job() && is_general && has_second_sign)
    }
}

/// The same job, on the same named service or with colliding triggers.
fn does_the_same(sides: [Side; 2], comparison: &Comparison, ties: &Ties) -> bool {
    let both_name_actions = sides
        .iter()
        .all(|side| side.features.actions.length() > 0.0);
    let acts_otherwise = both_name_actions && !comparison.shares_an_action() && !ties.same_name;
    comparison.shares_service_or_trigger()
        && comparison.same_job()
        && !comparison.is_specialised()
        && !acts_otherwise
        && !ties.each_names_other
}
