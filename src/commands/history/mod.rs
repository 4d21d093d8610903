//! Finds one skill's past, and compares and restores its versions.

mod choice;
pub mod week;

use std::path::PathBuf;

use choice::{Choice, Chooser};

use crate::base::{Error, Host, Result, Text};
use crate::commands::Job;
use crate::skills::bundle::{Bundle, LeftOut, is_taken};
use crate::skills::walk::Walker;
use crate::store::history::{self, Census, History, Rename, SkillKey, Version};
use crate::text::escape;
use crate::text::secrets::Secrets;

pub struct Timeline<'a> {
    history: History<'a>,
    walker: Walker,
    secrets: Secrets,
    key: SkillKey,
    census: Option<Census>,
    /// Another skill has the folder that this one was removed from.
    is_displaced: bool,
    pub name: String,
    pub dir: PathBuf,
    /// The oldest first; never empty.
    versions: Vec<Version>,
    /// `None` if the skill was removed.
    pub current: Option<Bundle>,
    /// Says which other folders answer to the same name.
    pub ambiguity: Option<Text>,
}

pub struct Described<'a> {
    pub version: &'a Version,
    pub is_on_disk: bool,
    /// What differs from the version before.
    pub changes: Vec<Text>,
    pub is_damaged: bool,
    /// What was in the folder and is not kept.
    pub left_out: Vec<LeftOut>,
}

pub struct Restored<'a> {
    pub difference: Difference<'a>,
    /// What the skill had then, and lacks now because it was not kept.
    pub missing: Vec<LeftOut>,
}

pub struct Difference<'a> {
    /// The version that is compared from, or restored.
    pub version: &'a Version,
    pub diff: String,
}

impl<'a> Timeline<'a> {
    /// `wanted` is a skill's name, its folder's name or its path.
    pub fn find(job: &Job<'a>, wanted: &str) -> Result<Self> {
        let host = job.host;
        let none = || {
            Error::usage(text!(
                "there is no history of `{wanted}`. Each `skill-guardian scan` keeps the versions that it sees.",
                "没有 `{wanted}` 的历史记录。每次 `skill-guardian scan` 都会保存它看到的版本。"
            ))
        };
        let history = History::existing(host, job.settings)?.ok_or_else(none)?;
        // The history alone will do where no agent is found or its settings are broken.
        let library = job.library().ok();
        let census = library
            .as_ref()
            .map(|library| history.census(library))
            .transpose()?;
        let mut chooser = Chooser {
            host,
            library: library.as_ref(),
            skills: history.skills()?,
            versions: &history.versions,
        };
        if let Some(census) = &census {
            chooser.update(census);
        }
        let Choice { skill, doubt } = chooser.choose(wanted).ok_or_else(none)?;
        let mut versions = history.versions.clone();
        versions.retain(|version| version.skill == skill.key);
        versions.dedup_by(|later, earlier| later.hash == earlier.hash);
        versions.first().ok_or_else(none)?;

        let walker = job.walker()?;
        let occupant = history.current(&skill.marks.dir, &walker)?;
        let is_counted = census
            .as_ref()
            .is_some_and(|census| census.keys().contains(&skill.key));
        let is_displaced = occupant.as_ref().is_some_and(|(occupant, _)| {
            (is_counted && skill.is_gone) || !history::is_still(&skill, occupant)
        });
        Ok(Self {
            secrets: job.settings.masker()?,
            history,
            walker,
            key: skill.key,
            census,
            is_displaced,
            name: skill.marks.name,
            dir: skill.marks.dir,
            versions,
            current: occupant
                .filter(|_| !is_displaced)
                .map(|(_, packed)| packed.bundle),
            ambiguity: doubt,
        })
    }

    /// How it was renamed or moved since the last scan.
    pub fn rename(&self) -> Option<Rename> {
        let renames = self.census.as_ref()?.renames();
        renames.into_iter().find(|rename| rename.skill == self.key)
    }

    /// The newest first.
    pub fn describe(&self) -> Result<Vec<Described<'_>>> {
        let on_disk = self.current.as_ref().map(Bundle::hash);
        let mut before: Option<Bundle> = None;
        let mut described = Vec::new();
        for version in &self.versions {
            let bundle = self.history.whole_bundle(version)?;
            let changes = match (&before, &bundle) {
                (Some(before), Some(bundle)) => history::summary(before, bundle),
                _ => Vec::new(),
            };
            described.push(Described {
                version,
                is_on_disk: on_disk.as_ref() == Some(&version.hash),
                changes,
                is_damaged: bundle.is_none(),
                left_out: self.history.left_out(version)?,
            });
            before = bundle;
        }
        described.reverse();
        Ok(described)
    }

    /// By default from the version before the last change, to what is on disk. `None` if it has never changed.
    pub fn diff(&self, from: Option<&str>, to: Option<&str>) -> Result<Option<Difference<'_>>> {
        let from = self.named_or_previous(from)?;
        let new = match to {
            Some(wanted) => self.history.bundle(self.named(wanted)?)?,
            None => self.current.clone().unwrap_or_default(),
        };
        let Some(version) = from else { return Ok(None) };
        let diff = self
            .history
            .bundle(version)?
            .diff(&new, |text| self.secrets.mask(text));
        Ok(Some(Difference { version, diff }))
    }

    pub fn restore(
        &self,
        host: &Host,
        wanted: Option<&str>,
        dry_run: bool,
    ) -> Result<Restored<'_>> {
        if let Some(ambiguity) = &self.ambiguity {
            return Err(Error::usage(ambiguity.clone()));
        }
        let name = &self.name;
        let dir = host.shorten(&self.dir);
        if self.is_displaced || (self.current.is_none() && self.dir.is_dir() && is_taken(&self.dir))
        {
            return Err(Error::usage(text!(
                "{dir}, where `{name}` was, now holds another skill. Move that one to another folder, and run again.",
                "`{name}` 原先所在的 {dir} 现在是另一个 Skill。请先把它移到别的文件夹，然后重试。"
            )));
        }
        let version = self
            .named_or_previous(wanted)?
            .ok_or_else(|| Error::usage(self.unchanged()))?;
        let bundle = self.history.bundle_over(version, self.current.as_ref())?;
        let diff = self
            .current
            .clone()
            .unwrap_or_default()
            .diff(&bundle, |text| self.secrets.mask(text));
        if !dry_run && self.current.as_ref() != Some(&bundle) {
            if let Some(census) = &self.census {
                self.history.follow(census)?;
            }
            self.history.replace_skill(
                Some(self.key),
                &self.dir,
                &bundle,
                &self.walker,
                |now| {
                    if now == self.current.as_ref() {
                        return Ok(());
                    }
                    Err(Error::incomplete(text!(
                        "{dir} changed while it was being restored. Run again.",
                        "{dir} 在恢复期间被修改。请重试。"
                    )))
                },
            )?;
        } else if !dry_run {
            history::tidy(host, &self.dir)?;
        }
        let mut missing = self.history.left_out(version)?;
        missing.retain(|left| self.dir.join(&left.path).symlink_metadata().is_err());
        Ok(Restored {
            difference: Difference { version, diff },
            missing,
        })
    }

    pub fn unchanged(&self) -> Text {
        let name = &self.name;
        text!(
            "`{name}` has not changed since it was first seen.",
            "`{name}` 自首次发现以来没有改动。"
        )
    }

    fn named(&self, wanted: &str) -> Result<&Version> {
        let mut matching = self
            .versions
            .iter()
            .rev()
            .filter(|version| wanted.len() >= 4 && version.hash.starts_with(wanted));
        if let Some(first) = matching.next()
            && matching.all(|other| other.hash == first.hash)
        {
            return Ok(first);
        }
        let name = escape::shell(&self.name);
        Err(Error::usage(text!(
            "`{wanted}` names no single version. `skill-guardian history {name}` lists them.",
            "`{wanted}` 无法唯一确定一个版本。可用 `skill-guardian history {name}` 查看。"
        )))
    }

    fn named_or_previous(&self, wanted: Option<&str>) -> Result<Option<&Version>> {
        if let Some(wanted) = wanted {
            return self.named(wanted).map(Some);
        }
        let on_disk = self.current.as_ref().map(Bundle::hash);
        Ok(self
            .versions
            .iter()
            .rfind(|version| Some(&version.hash) != on_disk.as_ref()))
    }
}
