//! Whether everyday conversation is enough to use a skill.

use super::verdict::Verdict;
use crate::base::Result;
use crate::read::Skill;
use crate::settings::Settings;
use crate::settings::classes::Visibility;

pub fn judge(_settings: &Settings, _skills: &[Skill]) -> Result<Vec<Verdict<Visibility>>> {
    Ok(Vec::new())
}
