//! Finds one skill's past, and compares and restores its versions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::base::{Error, Host, Result, Text, files};
use crate::commands::Job;
use crate::skills::Skill;
use crate::skills::bundle::Bundle;
use crate::skills::walk::{SKILL_FILE, Walker};
use crate::store::history::{
    History, Version, {self},
};
use crate::text::escape;
use crate::text::secrets::Secrets;

pub struct Timeline<'a> {
    history: History<'a>,
    walker: Walker,
    secrets: Secrets,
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
        let library = job.library().ok();
        let mut copies: Vec<&Skill> = Vec::new();
        if let Some(library) = &library {
            copies.extend(
                library
                    .find(host, wanted)
                    .into_iter()
                    .flatten()
                    .map(|id| &library.skills[id]),
            );
        }
        // A removed skill is known only to the history, which other roots share.
        let in_scope = |version: &Version| {
            library.as_ref().is_none_or(|library| {
                library
                    .inventory
                    .roots
                    .iter()
                    .any(|root| version.dir.starts_with(&root.dir))
            })
        };
        let path = host.absolute(wanted);
        let folder = if path.ends_with(SKILL_FILE) {
            files::parent(&path)
        } else {
            &path
        };
        let is_meant = |version: &&Version| {
            let has_the_name = version.name == wanted || files::file_name(&version.dir) == wanted;
            version.dir == folder || (has_the_name && in_scope(version))
        };
        let (name, dir) = match (copies.first(), history.versions.iter().rfind(is_meant)) {
            (Some(skill), _) => (skill.name.clone(), skill.dir().to_owned()),
            (None, Some(version)) => (version.name.clone(), version.dir.clone()),
            (None, None) => return Err(none()),
        };

        // A skill that moved brings its past along.
        let is_its = |version: &&Version| {
            version.dir == dir
                || (version.name == name && in_scope(version) && !version.dir.exists())
        };
        let mut versions: Vec<Version> = history.versions.iter().filter(is_its).cloned().collect();
        versions.dedup_by(|later, earlier| later.hash == earlier.hash);
        versions.first().ok_or_else(none)?;

        let mut others: BTreeSet<&Path> = copies.iter().map(|skill| skill.dir()).collect();
        if copies.is_empty() {
            others.extend(
                history
                    .versions
                    .iter()
                    .filter(is_meant)
                    .map(|version| version.dir.as_path())
                    .filter(|dir| dir.exists()),
            );
        }
        others.remove(dir.as_path());
        let ambiguity = (!others.is_empty()).then(|| ambiguity(host, wanted, &dir, &others));
        let walker = job.walker()?;
        let current = history.current(&dir, &walker)?.map(|(_, bundle)| bundle);
        Ok(Self {
            secrets: job.settings.masker()?,
            history,
            walker,
            name,
            dir,
            versions,
            current,
            ambiguity,
        })
    }

    /// The newest first.
    pub fn describe(&self) -> Result<Vec<Described<'_>>> {
        let on_disk = self.current.as_ref().map(Bundle::hash);
        let mut before: Option<Bundle> = None;
        let mut described = Vec::new();
        for version in &self.versions {
            let bundle = self.history.bundle(version)?;
            let changes = before
                .map(|before| history::summary(&before, &bundle))
                .unwrap_or_default();
            described.push(Described {
                version,
                is_on_disk: on_disk.as_ref() == Some(&version.hash),
                changes,
            });
            before = Some(bundle);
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
    ) -> Result<Difference<'_>> {
        if let Some(ambiguity) = &self.ambiguity {
            return Err(Error::usage(ambiguity.clone()));
        }
        let version = self
            .named_or_previous(wanted)?
            .ok_or_else(|| Error::usage(self.unchanged()))?;
        let bundle = self.history.bundle(version)?;
        let diff = self
            .current
            .clone()
            .unwrap_or_default()
            .diff(&bundle, |text| self.secrets.mask(text));
        if !dry_run && self.current.as_ref() != Some(&bundle) {
            self.history
                .replace(&self.dir, &bundle, &self.walker, |_| Ok(()))?;
        } else if !dry_run {
            history::tidy(host, &self.dir)?;
        }
        Ok(Difference { version, diff })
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
        matching.next().filter(|first| matching.all(|other| other.hash == first.hash)).ok_or_else(|| {
            let name = escape::shell(&self.name);
            Error::usage(text!(
                "`{wanted}` names no single version. `skill-guardian history {name}` lists them.",
                "`{wanted}` 无法唯一确定一个版本。可用 `skill-guardian history {name}` 查看。"
            ))
        })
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

fn ambiguity(host: &Host, name: &str, own: &Path, others: &BTreeSet<&Path>) -> Text {
    let own = host.shorten(own);
    let others = Text::list(
        &others
            .iter()
            .map(|dir| host.shorten(dir))
            .collect::<Vec<_>>(),
        5,
    );
    text!(
        "`{name}` is in {own}, and also in {others}. Give a folder's path to choose.",
        "`{name}` 既在 {own}，也在 {others}。请用文件夹路径指定其中一个。";
        others
    )
}
