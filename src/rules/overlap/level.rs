//! Decides what, if anything, to claim about two skills.

use super::kit::Ties;
use super::score::{Comparison, Likeness, Services, Side};
use crate::rules::verdict::Level;
use crate::settings::overlap::Overlap;

/// The least score of an alert, where the operator has set none.
const SIMILAR: f32 = 0.55;
/// The likeness of wording that backs up a score.
const SHARED_WORDING: f32 = 0.15;

#[derive(Clone, Copy)]
pub struct Claim {
    pub level: Level,
    /// The rules know that one can replace the other, which a score alone does not show.
    pub is_duplicate: bool,
}

/// No pair below this score is listed.
pub fn least_score(thresholds: &Overlap) -> f32 {
    thresholds.partial.unwrap_or(SIMILAR.min(thresholds.high()))
}

/// For a pair that reaches [`least_score`].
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
    let level = if is_duplicate || is_set_high { Level::High } else { Level::Partial };
    Some(Claim { level, is_duplicate })
}

/// One word of the lexicon can lift a score, so an alert needs two signs.
fn is_backed_up(comparison: &Comparison) -> bool {
    let is_anchored = comparison.same_service || comparison.triggers > 0.0;
    let second_sign = is_anchored
        || comparison.same_job()
        || comparison.same_action()
        || comparison.services == Services::Different
        || !comparison.is_specialised();
    comparison.likeness != Likeness::Independent
        || (comparison.wording >= SHARED_WORDING && second_sign)
        || (comparison.same_job() && (comparison.same_action() || is_anchored && !comparison.is_specialised()))
}

/// The same job, on the same named service or with colliding triggers.
fn does_the_same(sides: [Side; 2], comparison: &Comparison, ties: &Ties) -> bool {
    let both_name_actions = sides.iter().all(|side| side.features.actions.length() > 0.0);
    let acts_otherwise = both_name_actions && !comparison.shares_an_action() && !ties.same_name;
    (comparison.same_service || comparison.triggers > 0.0)
        && comparison.same_job()
        && !comparison.is_specialised()
        && !acts_otherwise
        && !ties.each_names_other
}
