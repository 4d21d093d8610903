//! Which folders of a root OpenClaw looks into, in which order, and where it stops.

use std::collections::{HashMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use crate::agents::openclaw::config::Config;
use crate::agents::openclaw::refusal::Refusal;
use crate::agents::openclaw::source::Source;
use crate::base::files;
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

    fn take(&mut self, dir: PathBuf, real: PathBuf) {
        let file = dir.join(SKILL_FILE);
        if file.is_symlink()
            && file
                .canonicalize()
                .is_ok_and(|target| !target.starts_with(&real))
        {
            self.stops.insert(file, Refusal::FileLinkEscapes);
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
    let Ok(real_root) = root.canonicalize() else {
        return admission;
    };
    let most = config.limits.candidates_per_root;
    let may_be_skill = source != Source::Workshop;
    let base = if may_be_skill && is_wrapper(root, most) {
        root.join("skills")
    } else {
        root.to_owned()
    };
    let real_base = base.canonicalize().unwrap_or_else(|_| base.clone());
    let extra = matches!(source, Source::Extra | Source::Plugin { .. });
    let trusts_targets = extra || matches!(source, Source::Workspace | Source::Project);
    let escapes = |real: &Path, from: &Path| {
        let trusted = trusts_targets
            && config
                .link_targets
                .iter()
                .any(|target| real.starts_with(target));
        !(follows_any_link(source) || trusted || real.starts_with(from))
    };
    if escapes(&real_base, &real_root) {
        admission
            .stops
            .insert(base, Refusal::FolderLinkEscapes { target: real_base });
        return admission;
    }
    if let Some((dir, real)) = [(root, &real_root), (&base, &real_base)]
        .into_iter()
        .find(|(dir, _)| may_be_skill && has_skill_file(dir))
    {
        admission.take(dir.to_owned(), real.clone());
        admission.stops.insert(
            dir.to_owned(),
            Refusal::RootIsSkill {
                file: dir.join(SKILL_FILE),
            },
        );
        return admission;
    }

    let nested = base.join("skills");
    let mut listings_left = most.saturating_mul(DEPTH);
    let mut queue = VecDeque::from([(base.clone(), real_base.clone(), 0)]);
    while let Some((dir, real, depth)) = queue.pop_front() {
        let deepest = if extra && !base.ends_with("skills") && !dir.starts_with(&nested) {
            SHALLOW_DEPTH
        } else {
            DEPTH
        };
        if escapes(&real, &real_base) {
            admission
                .stops
                .insert(dir, Refusal::FolderLinkEscapes { target: real });
        } else if dir != base && is_plain_skill(&real) {
            admission.candidates.push(Candidate { dir, real });
        } else if dir != base && has_skill_file(&dir) {
            admission.take(dir, real);
        } else if depth >= deepest {
            admission
                .stops
                .insert(dir, Refusal::TooDeep { most: deepest });
        } else if listings_left == 0 {
            admission
                .stops
                .insert(dir, Refusal::CandidateLimit { most });
        } else {
            listings_left -= 1;
            for (at, (name, linked)) in subfolders(&dir).into_iter().enumerate() {
                let child = dir.join(&name);
                // A `skills` folder at the top is always entered, and is no level of its own.
                if at >= most && child != nested {
                    admission
                        .stops
                        .insert(child, Refusal::CandidateLimit { most });
                } else if let Ok(real) = if linked {
                    child.canonicalize()
                } else {
                    Ok(real.join(name))
                } {
                    let depth = depth + usize::from(child != nested);
                    queue.push_back((child, real, depth));
                }
            }
        }
    }
    let relative =
        |candidate: &Candidate| candidate.dir.as_os_str().len().min(base.as_os_str().len());
    let name = |candidate: &Candidate| {
        String::from_utf8_lossy(
            &candidate.dir.as_os_str().as_encoded_bytes()[relative(candidate)..],
        )
        .into_owned()
    };
    let mut named: Vec<_> = admission
        .candidates
        .drain(..)
        .map(|candidate| (name(&candidate), candidate))
        .collect();
    named.sort_by(|a, b| collate::compare(&a.0, &b.0));
    admission.candidates = named.into_iter().map(|(_, candidate)| candidate).collect();
    admission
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
    folders.sort_by(|a, b| a.0.encode_utf16().cmp(b.0.encode_utf16()));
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
