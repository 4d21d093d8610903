//! Earlier versions of skills.

mod store;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
pub use store::Version;
use store::{Prepared, Store};

use super::registry::SeenCopy;
use crate::agents::Library;
use crate::base::write::Lock;
use crate::base::{Error, Host, Result, Text, hash, limits};
use crate::settings::Settings;
use crate::skills::Skill;
use crate::skills::bundle::{Bundle, Packer};
use crate::skills::walk::{Walker, is_skill_file};
use crate::text::words;

pub struct History<'a> {
    host: &'a Host,
    settings: &'a Settings,
    packer: Packer,
    store: Store,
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

fn stamp(copy: &SeenCopy) -> String {
    format!("{}{}", copy.hash, copy.files_hash)
}

impl<'a> History<'a> {
    pub fn open(host: &'a Host, settings: &'a Settings) -> Result<Self> {
        let store = Store::open(&path(host)?)?;
        Ok(Self {
            host,
            settings,
            packer: Packer::new(settings)?,
            versions: store.versions()?,
            store,
        })
    }

    /// `None` if there is no history yet.
    pub fn existing(host: &'a Host, settings: &'a Settings) -> Result<Option<Self>> {
        path(host)?
            .exists()
            .then(|| Self::open(host, settings))
            .transpose()
    }

    pub fn bundle(&self, version: &Version) -> Result<Bundle> {
        self.store.bundle(version)
    }

    /// Keeps each skill that differs from the last version in its folder. `copies` are the library's.
    pub fn record(&self, library: &Library, copies: &[SeenCopy]) -> Result<()> {
        let last: HashMap<&Path, &str> = self
            .versions
            .iter()
            .map(|version| (version.dir.as_path(), version.stamp.as_str()))
            .collect();
        let is_new = |(skill, copy): &(&Skill, &SeenCopy)| {
            !skill.text.is_empty() && last.get(skill.dir()) != Some(&stamp(copy).as_str())
        };
        let new: Vec<(&Skill, &SeenCopy)> =
            library.skills.iter().zip(copies).filter(is_new).collect();
        if new.is_empty() {
            return Ok(());
        }
        let packer = &self.packer;
        let prepare = |&(skill, copy): &(&Skill, &SeenCopy)| {
            let bundle = packer.pack(skill).ok()?.bundle;
            // A skill that was edited in mid-scan is left to the next one.
            let as_read = bundle
                .files
                .get(&crate::base::files::file_name(&skill.path))
                .is_some_and(|file| {
                    file.bytes == skill.text.as_bytes() || hash::md5(&file.bytes) == skill.hash
                });
            as_read.then(|| Prepared::new(&skill.name, skill.dir(), stamp(copy), &bundle))?
        };
        // A few at a time, so that memory does not grow with the library.
        let prepared = new
            .chunks(32)
            .flat_map(|chunk| chunk.par_iter().filter_map(prepare).collect::<Vec<_>>());
        let retention = &self.settings.history;
        let now = self.host.now().timestamp();
        let fitted = self
            .store
            .add(prepared, now, u64::from(retention.max_mib) * limits::MIB)?;
        self.store.prune(retention, now)?;
        let most = retention.max_mib;
        fitted.then_some(()).ok_or_else(|| {
            Error::incomplete(text!(
                "the history is full, so some versions were not kept. Raise `max_mib` under [history], which is {most}.",
                "历史记录已满，部分版本未能保存。请调高 [history] 的 `max_mib`（当前为 {most}）。"
            ))
        })
    }

    /// What changed since the registry's copy, in a few words, if that version is still here.
    pub fn changes_since(&self, before: &SeenCopy, skill: &Skill) -> Option<Vec<Text>> {
        let wanted = stamp(before);
        let old = self
            .bundle(
                self.versions
                    .iter()
                    .rfind(|version| version.stamp == wanted)?,
            )
            .ok()?;
        Some(summary(&old, &self.packer.pack(skill).ok()?.bundle)).filter(|parts| !parts.is_empty())
    }

    pub fn current(&self, dir: &Path, walker: &Walker) -> Result<Option<(Skill, Bundle)>> {
        self.packer.pack_folder(dir, walker)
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
        let _lock = installing(self.host)?;
        let current = self.current(dir, walker)?;
        check(current.as_ref().map(|(_, bundle)| bundle))?;
        let Some((skill, replaced)) = current else {
            // Files may outlive their SKILL.md, and those that are as they should be are no loss.
            let mut present = bundle.clone();
            present.files.retain(|path, file| {
                crate::base::files::read(&dir.join(path), limits::BUNDLE_FILE_BYTES)
                    .is_ok_and(|bytes| bytes == file.bytes)
            });
            return bundle.install(dir, &present);
        };
        if self
            .store
            .versions()?
            .iter()
            .rfind(|version| version.dir == dir)
            .is_none_or(|last| last.hash != replaced.hash())
        {
            let stamp = format!("{}{}", skill.hash, skill.supporting.hash());
            let prepared = Prepared::new(&skill.name, dir, stamp, &replaced)
                .ok_or_else(|| Error::writing(dir, "its path is not UTF-8"))?;
            self.store.add(
                std::iter::once(prepared),
                self.host.now().timestamp(),
                u64::MAX,
            )?;
        }
        bundle.install(dir, &replaced)
    }
}

/// What differs between two versions: the description, the requirements, the instructions, which files.
pub fn summary(old: &Bundle, new: &Bundle) -> Vec<Text> {
    let (own, supporting): (Vec<&String>, Vec<&String>) = old
        .changed_paths(new)
        .into_iter()
        .partition(|path| is_skill_file(path));
    let mut parts = Vec::new();
    if let Some((old, new)) = own
        .first()
        .and_then(|_| old.skill(Path::new("")).zip(new.skill(Path::new(""))))
    {
        parts.extend(
            (old.description != new.description)
                .then(|| text!("description changed", "描述有改动")),
        );
        parts.extend(
            (old.manifest.needs != new.manifest.needs)
                .then(|| text!("requirements changed", "依赖有改动")),
        );
        parts.extend(
            (old.body().trim() != new.body().trim())
                .then(|| text!("instructions changed", "说明有改动")),
        );
        if parts.is_empty() {
            parts.push(text!("SKILL.md changed", "SKILL.md 有改动"));
        }
    }
    let (kept, rest): (Vec<&String>, Vec<&String>) = supporting
        .into_iter()
        .partition(|path| old.files.contains_key(*path) && new.files.contains_key(*path));
    let (added, removed): (Vec<&String>, Vec<&String>) = rest
        .into_iter()
        .partition(|path| new.files.contains_key(*path));
    let list = |paths: Vec<&String>| {
        paths.first().map(|_| {
            Text::list(
                &paths
                    .iter()
                    .map(|path| words::clip(path, 48))
                    .collect::<Vec<_>>(),
                2,
            )
        })
    };
    parts.extend(list(kept).map(|paths| text!("{paths} changed", "{paths} 有改动"; paths)));
    parts.extend(list(added).map(|paths| text!("{paths} added", "新增 {paths}"; paths)));
    parts.extend(list(removed).map(|paths| text!("{paths} removed", "删除 {paths}"; paths)));
    parts
}
