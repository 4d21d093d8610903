//! Which group of the README a skill belongs in.

use super::verdict::Verdict;
use crate::base::Result;
use crate::read::Skill;
use crate::settings::Settings;

pub fn judge(_settings: &Settings, _skills: &[Skill]) -> Result<Vec<Verdict<String>>> {
    Ok(Vec::new())
}
