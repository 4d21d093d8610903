//! The skills that a branch touches, as git tells it.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::base::{Error, Host, Result, Text, files, limits, paths, process};
use crate::commands::Job;
use crate::skills::Skill;

const GIT_TIME: Duration = Duration::from_secs(120);

/// Each file that differs, and every folder above one.
pub struct Changed(HashSet<PathBuf>);

impl Changed {
    /// Since the commit at which HEAD left `reference`. Edits that are not committed count too.
    pub fn since(job: &Job, reference: &str) -> Result<Self> {
        let host = job.host;
        let failed = |cause: Text| {
            Error::usage(text!(
                "git cannot compare with `{reference}`: {cause}. Check a folder of a git checkout that has that commit and its history; on GitHub, give the checkout `fetch-depth: 0`.",
                "git 无法与 `{reference}` 比较：{cause}。请在含有该提交及其历史的 git 工作区中检查；在 GitHub 上，请为检出步骤设置 `fetch-depth: 0`。";
                cause
            ))
        };
        let mut paths = HashSet::new();
        for checkout in checkouts(job).map_err(failed)? {
            for file in changed_files(host, &checkout, reference).map_err(failed)? {
                paths.extend(checkout.join(file).ancestors().map(PathBuf::from));
            }
        }
        Ok(Self(paths))
    }

    pub fn touches(&self, skill: &Skill) -> bool {
        let own = if skill.is_command {
            &skill.path
        } else {
            skill.dir()
        };
        // Either a link or its target may be what changed.
        let link = paths::real(files::parent(own)).join(files::file_name(own));
        [link, paths::real(own), paths::real(&skill.path)]
            .iter()
            .any(|path| self.0.contains(path))
    }
}

/// Those that hold the checked folders, or else the working directory.
fn checkouts(job: &Job) -> std::result::Result<BTreeSet<PathBuf>, Text> {
    let host = job.host;
    let mut folders: Vec<PathBuf> = job.scope.roots.iter().map(|it| host.absolute(it)).collect();
    if folders.is_empty() {
        folders.push(host.cwd.clone());
    }
    let mut checkouts = BTreeSet::new();
    for folder in folders {
        let top = git(host, &folder, &["rev-parse", "--show-toplevel"])?;
        checkouts.insert(paths::real(Path::new(top.trim_end_matches(['\r', '\n']))));
    }
    Ok(checkouts)
}

fn changed_files(
    host: &Host,
    checkout: &Path,
    reference: &str,
) -> std::result::Result<Vec<PathBuf>, Text> {
    let fork = ["merge-base", "--end-of-options", reference, "HEAD"];
    let base = git(host, checkout, &fork)?;
    let diff = [
        "diff",
        "--name-only",
        "-z",
        "--no-renames",
        base.trim(),
        "--",
    ];
    let untracked = ["ls-files", "-z", "--others", "--exclude-standard"];
    let names = git(host, checkout, &diff)? + &git(host, checkout, &untracked)?;
    Ok(names.split_terminator('\0').map(PathBuf::from).collect())
}

fn git(host: &Host, dir: &Path, arguments: &[&str]) -> std::result::Result<String, Text> {
    // The monitor is a program that the checkout's own settings may name.
    let mut command = process::command(host, &["git", "-c", "core.fsmonitor=false"]);
    command.args(arguments).current_dir(dir);
    let output = process::run(command, b"", GIT_TIME)?.into_stdout()?;
    if output.len() as u64 >= limits::REPLY_BYTES {
        return Err(text!("too many files differ", "不同的文件太多"));
    }
    Ok(output)
}
