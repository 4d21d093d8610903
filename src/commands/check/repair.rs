//! Carries out the fixes that the rules offer.

use std::fs;
use std::path::PathBuf;

use crate::base::{Error, Result, files, hash, limits, write};
use crate::rules::finding::Finding;
use crate::rules::fix::{self, Fix};
use crate::skills::Skill;
use crate::skills::walk::SKILL_FILE;

pub struct Repair {
    pub from: PathBuf,
    pub to: PathBuf,
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}

impl Repair {
    /// `None` if the findings offer nothing, or the file has changed since it was checked.
    pub fn plan(skill: &Skill, findings: &[Finding]) -> Result<Option<Self>> {
        let fixes: Vec<&Fix> = findings
            .iter()
            .filter_map(|finding| finding.fix.as_ref())
            .collect();
        if fixes.is_empty() {
            return Ok(None);
        }
        let before = files::read_optional(&skill.path, limits::SKILL_FILE_BYTES)?;
        let Some(before) = before.filter(|bytes| hash::md5(bytes) == skill.hash) else {
            return Ok(None);
        };
        let after = fix::apply(&before, &fixes).unwrap_or_else(|| before.clone());
        let to = if fixes.contains(&&Fix::RenameToSkillFile) {
            skill.dir().join(SKILL_FILE)
        } else {
            skill.path.clone()
        };
        Ok((after != before || to != skill.path).then(|| Self {
            from: skill.path.clone(),
            to,
            before,
            after,
        }))
    }

    pub fn apply(&self) -> Result<()> {
        if self.after != self.before {
            write::sweep(files::parent(&self.from));
            write::atomically(&self.from, &self.after)?;
        }
        if self.from != self.to {
            if files::names_in(files::parent(&self.to))
                .iter()
                .any(|name| name == SKILL_FILE)
            {
                return Err(Error::writing(
                    &self.to,
                    "something of that name is already there",
                ));
            }
            fs::rename(&self.from, &self.to).map_err(|error| Error::writing(&self.to, error))?;
        }
        Ok(())
    }
}
