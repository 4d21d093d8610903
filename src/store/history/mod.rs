//! Earlier versions of skills. SQLite makes each scan's additions all or nothing, in one file.

mod adding;
mod census;
mod damage;
mod format;
mod identity;
mod record;
mod retention;
mod rows;
mod summary;

use std::path::{Path, PathBuf};

use adding::{Adder, Prepared};
pub use census::{Census, Rename, covers};
pub use identity::{Known, SkillKey};
use record::Recorder;
pub use rows::Version;
pub use summary::summary;

use super::registry::SeenCopy;
use crate::agents::Library;
use crate::base::database::Database;
use crate::base::write::Lock;
use crate::base::{Error, Host, Result, files, limits};
use crate::settings::Settings;
use crate::skills::Skill;
use crate::skills::bundle::{Bundle, LeftOut, Packed, Packer};
use crate::skills::walk::Walker;

pub struct History<'a> {
    host: &'a Host,
    settings: &'a Settings,
    packer: Packer,
    database: Database,
    /// The oldest first, as they were when it was opened.
    pub versions: Vec<Version>,
}

pub fn path(host: &Host) -> Result<PathBuf> {
    Ok(host.data_dir()?.join("history.sqlite"))
}

fn installing(host: &Host) -> Result<Lock> {
    Lock::take(&host.data_dir()?.join("installing"))
}

/// For a folder that already has the right files: a run that was killed may have left the old ones beside it.
pub fn tidy(host: &Host, dir: &Path) -> Result<()> {
    let _lock = installing(host)?;
    crate::skills::bundle::tidy(dir)
}

/// Whether what is in a known skill's folder is still that skill.
pub fn is_still(known: &Known, skill: &Skill) -> bool {
    identity::recognise(&[known], &[census::marks(skill)])[0].is_some()
}

impl<'a> History<'a> {
    pub fn open(host: &'a Host, settings: &'a Settings) -> Result<Self> {
        let database = format::open(&path(host)?)?;
        Ok(Self {
            host,
            settings,
            packer: Packer::new(settings)?,
            versions: database.with(rows::versions)?,
            database,
        })
    }

    /// `None` if there is no history yet.
    pub fn existing(host: &'a Host, settings: &'a Settings) -> Result<Option<Self>> {
        path(host)?
            .exists()
            .then(|| Self::open(host, settings))
            .transpose()
    }

    /// Every skill that has versions, as it was last seen.
    pub fn skills(&self) -> Result<Vec<Known>> {
        self.database.with(rows::skills)
    }

    /// Which skill each of the library's is. It changes nothing.
    pub fn census(&self, library: &Library) -> Result<Census> {
        Ok(Census::take(&self.skills()?, library))
    }

    /// Notes the renames, moves and removals that a census found.
    pub fn follow(&self, census: &Census) -> Result<()> {
        self.database.change(|db| record::follow(db, census))
    }

    /// `None` if its files are damaged.
    pub fn whole_bundle(&self, version: &Version) -> Result<Option<Bundle>> {
        self.database.with(|db| rows::bundle(db, version))
    }

    pub fn bundle(&self, version: &Version) -> Result<Bundle> {
        let file = self.host.shorten(&path(self.host)?);
        let short = version.short_hash();
        self.whole_bundle(version)?.ok_or_else(|| {
            Error::incomplete(text!(
                "version {short} is damaged in {file}. Choose another one, or put the file back from a backup.",
                "{file} 中的版本 {short} 已损坏。请选择其他版本，或从备份还原该文件。"
            ))
        })
    }

    /// A version's files, and those of `current` that an earlier release would not have kept in it.
    pub fn bundle_over(&self, version: &Version, current: Option<&Bundle>) -> Result<Bundle> {
        let mut bundle = self.bundle(version)?;
        if let Some(current) = current.filter(|_| version.is_partial) {
            for (path, file) in &current.files {
                if self.packer.is_in_volatile_folder(path) {
                    bundle
                        .files
                        .entry(path.clone())
                        .or_insert_with(|| file.clone());
                }
            }
        }
        Ok(bundle)
    }

    /// The paths that were in the skill's folder and are not in this version.
    pub fn left_out(&self, version: &Version) -> Result<Vec<LeftOut>> {
        self.database.with(|db| rows::left_out(db, version))
    }

    /// Keeps each skill that differs from its last version, and returns what stood in the way of some.
    pub fn record(&self, library: &Library) -> Result<Vec<Error>> {
        let recorder = Recorder {
            packer: &self.packer,
            retention: &self.settings.history,
            now: self.host.now().timestamp(),
        };
        let shortfall = self.database.change(|db| recorder.record(db, library))?;
        let file = self.host.shorten(&path(self.host)?);
        Ok(shortfall.into_errors(&file, &self.settings.history))
    }

    /// The files of the registry's copy and those of today, if that version is still here.
    /// Whatever makes this fail is reported by [`Self::record`].
    pub fn then_and_now(&self, before: &SeenCopy, skill: &Skill) -> Option<(Bundle, Bundle)> {
        let stamp = format!("{}{}", before.hash, before.files_hash);
        let version = self
            .versions
            .iter()
            .rfind(|version| version.stamp == stamp)?;
        let old = self.bundle(version).ok()?;
        let new = self.packer.pack(skill).ok()?.bundle;
        Some((old, new))
    }

    /// What is in a folder now; `None` if no skill is.
    pub fn current(&self, dir: &Path, walker: &Walker) -> Result<Option<(Skill, Packed)>> {
        if !dir.exists() {
            return Ok(None);
        }
        let found = walker
            .skill_in(dir)
            .map_err(|error| Error::reading(dir, error))?;
        let Some(found) = found else { return Ok(None) };
        let skill = Skill::read(&found);
        let packed = self.packer.pack(&skill)?;
        Ok(Some((skill, packed)))
    }

    /// Puts `bundle` in `dir` (an empty one removes the skill), having first kept what is there, whatever the size cap says.
    /// `check` sees what is there, under the lock, and may refuse.
    pub fn replace(
        &self,
        dir: &Path,
        bundle: &Bundle,
        walker: &Walker,
        check: impl FnOnce(Option<&Bundle>) -> Result<()>,
    ) -> Result<()> {
        self.replace_skill(None, dir, bundle, walker, check)
    }

    /// The same, for a caller that may know which skill it is.
    pub fn replace_skill(
        &self,
        mut key: Option<SkillKey>,
        dir: &Path,
        bundle: &Bundle,
        walker: &Walker,
        check: impl FnOnce(Option<&Bundle>) -> Result<()>,
    ) -> Result<()> {
        let _lock = installing(self.host)?;
        let current = self.current(dir, walker)?;
        check(current.as_ref().map(|(_, packed)| &packed.bundle))?;
        if let Some((skill, replaced)) = &current {
            key = Some(self.keep_promised(key, skill, replaced)?);
            bundle.install(dir, &replaced.bundle)?;
        } else {
            // Files may outlive their SKILL.md, and those that are as they should be are no loss.
            let mut present = bundle.clone();
            present.files.retain(|path, file| {
                files::read(&dir.join(path), limits::BUNDLE_FILE_BYTES)
                    .is_ok_and(|bytes| bytes == file.bytes)
            });
            bundle.install(dir, &present)?;
        }
        // It is the same skill, however little the next scan would find it like the last.
        let Some(key) = key else { return Ok(()) };
        let installed = self.current(dir, walker)?;
        self.database.change(|db| match &installed {
            Some((skill, _)) => rows::save_skill(db, Some(key), &census::marks(skill)).map(drop),
            None => rows::mark_gone(db, key),
        })
    }

    fn keep_promised(
        &self,
        key: Option<SkillKey>,
        skill: &Skill,
        packed: &Packed,
    ) -> Result<SkillKey> {
        let prepared = Prepared::new(census::marks(skill), packed)?;
        self.database.change(|db| {
            let known = rows::skills(db)?;
            let here: Vec<&Known> = known
                .iter()
                .filter(|known| known.marks.dir == skill.dir())
                .collect();
            let key =
                key.or_else(|| Some(identity::recognise(&here, &[census::marks(skill)])[0]?.key));
            let versions = rows::versions(db)?;
            let last = versions.iter().rfind(|version| Some(version.skill) == key);
            let added = Adder::new(db, self.host.now().timestamp())?.add(&prepared, last)?;
            db.execute(
                "UPDATE versions SET promised = 1 WHERE id = ?",
                [added.version],
            )?;
            Ok(added.key)
        })
    }
}
