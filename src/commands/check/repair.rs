//! Carries out the fixes that the rules offer.

use std::path::PathBuf;

use crate::base::{Error, Result, files, hash, limits, write};
use crate::commands::Assessed;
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
    fn plan(skill: &Skill, findings: &[Finding]) -> Result<Option<Self>> {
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

    fn apply(&self) -> Result<()> {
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
            write::rename(&self.from, &self.to).map_err(|error| Error::writing(&self.to, error))?;
        }
        Ok(())
    }
}

/// One skill that cannot be repaired does not stop the others.
pub fn all(assessed: &Assessed, dry_run: bool) -> (Vec<Repair>, Vec<Error>) {
    let mut repairs = Vec::new();
    let mut errors = Vec::new();
    for findings in assessed
        .assessment
        .findings
        .chunk_by(|a, b| a.skill == b.skill)
    {
        let repair = match Repair::plan(&assessed.library.skills[findings[0].skill], findings) {
            Ok(Some(repair)) => repair,
            Ok(None) => continue,
            Err(error) => {
                errors.push(error);
                continue;
            }
        };
        match if dry_run { Ok(()) } else { repair.apply() } {
            Ok(()) => repairs.push(repair),
            Err(error) => errors.push(error),
        }
    }
    (repairs, errors)
}
