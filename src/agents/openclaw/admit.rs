//! Which folders of a root OpenClaw looks into, in which order, and where it stops.

use std::collections::{HashMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::agents::openclaw::config::Config;
use crate::agents::openclaw::refusal::Refusal;
use crate::agents::openclaw::source::Source;
use crate::base::{files, paths};
use crate::skills::walk::SKILL_FILE;
use crate::text::collate;

const DEPTH: usize = 6;
/// Below an extra folder that is not called `skills`.
const SHALLOW_DEPTH: usize = 2;

pub struct Candidate {
    pub dir: PathBuf,
    pub real: PathBuf,
}

#[derive(Default)]
pub struct Admission {
    /// In loading order.
    pub candidates: Vec<Candidate>,
    /// Folders that were not entered.
    stops: HashMap<PathBuf, Refusal>,
}

impl Admission {
    pub fn why_not(&self, skill_file: &Path) -> Refusal {
        match skill_file.ancestors().find_map(|dir| self.stops.get(dir)) {
            _ if files::file_name(skill_file) != SKILL_FILE => Refusal::FileName,
            Some(refusal) => refusal.clone(),
            None => Refusal::HiddenFolder,
        }
    }

    fn stop(&mut self, path: PathBuf, refusal: Refusal) {
        self.stops.insert(path, refusal);
    }

    /// By the path below `base`.
    fn sort(&mut self, base: &Path) {
        let mut named = Vec::new();
        for candidate in self.candidates.drain(..) {
            let path = candidate.dir.as_os_str().as_encoded_bytes();
            let below = path.get(base.as_os_str().len()..).unwrap_or_default();
            named.push((String::from_utf8_lossy(below).into_owned(), candidate));
        }
        named.par_sort_by(|a, b| collate::compare(&a.0, &b.0));
        self.candidates = named.into_iter().map(|(_, candidate)| candidate).collect();
    }

    fn take(&mut self, dir: PathBuf, real: PathBuf) {
        let file = dir.join(SKILL_FILE);
        if file.is_symlink()
            && paths::canonical(&file).is_ok_and(|target| !target.starts_with(&real))
        {
            self.stop(file, Refusal::FileLinkEscapes);
        } else {
            self.candidates.push(Candidate { dir, real });
        }
    }
}

pub fn follows_any_link(source: Source) -> bool {
    matches!(source, Source::Managed | Source::Personal)
}

/// `is_plain_skill` knows some folders, by their real path, to hold a `SKILL.md` that is no link. That saves looking again.
pub fn admit(
    root: &Path,
    source: Source,
    config: &Config,
    is_plain_skill: impl Fn(&Path) -> bool,
) -> Admission {
    let mut admission = Admission::default();
    let Ok(real_root) = paths::canonical(root) else {
        return admission;
    };
    let most = config.limits.candidates_per_root;
    let may_be_skill = source != Source::Workshop;
    let base = if may_be_skill && is_wrapper(root, most) {
        root.join("skills")
    } else {
        root.to_owned()
    };
    let real_base = paths::real(&base);
    if escapes(source, config, &real_base, &real_root) {
        admission.stop(base, Refusal::FolderLinkEscapes { target: real_base });
        return admission;
    }
    if let Some((dir, real)) = [(root, &real_root), (&base, &real_base)]
        .into_iter()
        .find(|(dir, _)| may_be_skill && has_skill_file(dir))
    {
        admission.take(dir.to_owned(), real.clone());
        admission.stop(
            dir.to_owned(),
            Refusal::RootIsSkill {
                file: dir.join(SKILL_FILE),
            },
        );
        return admission;
    }

    let search = Search {
        source,
        config,
        base: &base,
        real_base: &real_base,
    };
    search.run(&mut admission, is_plain_skill);
    admission.sort(&base);
    admission
}

/// The search below a root's base, one level after the other.
struct Search<'a> {
    source: Source,
    config: &'a Config,
    base: &'a Path,
    real_base: &'a Path,
}

impl Search<'_> {
    fn run(&self, admission: &mut Admission, is_plain_skill: impl Fn(&Path) -> bool) {
        let most = self.config.limits.candidates_per_root;
        let nested = self.base.join("skills");
        let is_shallow = is_extra(self.source) && !self.base.ends_with("skills");
        let mut listings_left = most.saturating_mul(DEPTH);
        let mut queue = VecDeque::from([(self.base.to_owned(), self.real_base.to_owned(), 0)]);
        while let Some((dir, real, depth)) = queue.pop_front() {
            let deepest = if is_shallow && !dir.starts_with(&nested) {
                SHALLOW_DEPTH
            } else {
                DEPTH
            };
            if escapes(self.source, self.config, &real, self.real_base) {
                admission.stop(dir, Refusal::FolderLinkEscapes { target: real });
            } else if dir != self.base && is_plain_skill(&real) {
                admission.candidates.push(Candidate { dir, real });
            } else if dir != self.base && has_skill_file(&dir) {
                admission.take(dir, real);
            } else if depth >= deepest {
                admission.stop(dir, Refusal::TooDeep { most: deepest });
            } else if listings_left == 0 {
                admission.stop(dir, Refusal::CandidateLimit { most });
            } else {
                listings_left -= 1;
                for (position, (name, is_link)) in subfolders(&dir).into_iter().enumerate() {
                    let child = dir.join(&name);
                    // A `skills` folder at the top is always entered, and is no level of its own.
                    let depth = depth + usize::from(child != nested);
                    if position >= most && child != nested {
                        admission.stop(child, Refusal::CandidateLimit { most });
                    } else if !is_link {
                        queue.push_back((child, real.join(name), depth));
                    } else if let Ok(target) = paths::canonical(&child) {
                        queue.push_back((child, target, depth));
                    }
                }
            }
        }
    }
}

fn is_extra(source: Source) -> bool {
    matches!(source, Source::Extra | Source::Plugin { .. })
}

/// Whether a link has led out of `inside`, to where this source may not follow it.
fn escapes(source: Source, config: &Config, real: &Path, inside: &Path) -> bool {
    let trusts_targets = is_extra(source) || matches!(source, Source::Workspace | Source::Project);
    let mut targets = config.link_targets.iter();
    let is_trusted = trusts_targets && targets.any(|target| real.starts_with(target));
    !(follows_any_link(source) || is_trusted || real.starts_with(inside))
}

fn has_skill_file(dir: &Path) -> bool {
    fs::symlink_metadata(dir.join(SKILL_FILE)).is_ok()
}

/// Names, with whether each is a link, in JavaScript's default order.
fn subfolders(dir: &Path) -> Vec<(String, bool)> {
    let folder = |entry: fs::DirEntry| {
        let name = entry
            .file_name()
            .into_string()
            .ok()
            .filter(|name| !name.starts_with('.') && name != "node_modules")?;
        let kind = entry.file_type().ok()?;
        (kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()))
            .then_some((name, kind.is_symlink()))
    };
    let mut folders: Vec<_> = fs::read_dir(dir)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(folder)
        .collect();
    folders.par_sort_by(|a, b| a.0.encode_utf16().cmp(b.0.encode_utf16()));
    folders
}

/// Whether all of a root's skills are in its `skills` folder, which then becomes the root.
fn is_wrapper(root: &Path, most: usize) -> bool {
    let nested = root.join("skills");
    let beside = || {
        let others = subfolders(root)
            .into_iter()
            .filter(|(name, _)| name != "skills");
        others
            .take(most)
            .any(|(name, linked)| linked || holds_skill(&root.join(name), DEPTH - 1, most))
    };
    nested.is_dir() && (has_skill_file(root) || !beside()) && holds_skill(&nested, DEPTH, most)
}

fn holds_skill(dir: &Path, depth: usize, most: usize) -> bool {
    let below =
        |(name, linked): (String, bool)| !linked && holds_skill(&dir.join(name), depth - 1, most);
    has_skill_file(dir) || (depth > 0 && subfolders(dir).into_iter().take(most).any(below))
}
