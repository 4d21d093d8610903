//! Changes to agents' settings and roots, each of which `undo` can take back.

mod journal;
mod moving;
pub mod retire;
pub mod switch;

use std::fs;
use std::path::{Path, PathBuf};

use journal::{Journal, Rewritten, Step};

use crate::agents::Library;
use crate::agents::editing::Edit;
use crate::agents::switch::Edits;
use crate::base::write::Batch;
use crate::base::{Error, Host, Result, files, hash, limits};
use crate::commands::Job;
use crate::skills::SkillId;
use crate::store::history::History;

#[derive(Default)]
pub struct Change {
    pub edits: Edits,
    pub retired: Vec<SkillId>,
}

/// What `undo` put back.
pub struct Undone {
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
}

/// Makes the whole change or none of it, as one step for `undo`.
pub fn apply(job: &Job, library: &Library, change: &Change) -> Result<()> {
    let host = job.host;
    let folders = retire::places(host, library, &change.retired)?;
    let mut edits: Vec<_> = change.edits.files.iter().collect();
    edits.retain(|edit| edit.before.as_ref() != Some(&edit.after));
    if edits.is_empty() && folders.is_empty() {
        return Ok(());
    }
    if !folders.is_empty() && job.settings.history.enabled {
        // Files that the history has no room for are not lost, since the folder is kept whole.
        History::open(host, job.settings)?.record(library)?;
    }
    commit(host, &edits, folders)
}

/// Writes the edits and moves the folders aside, as one step for `undo`.
pub fn commit(host: &Host, edits: &[&Edit], folders: Vec<PathBuf>) -> Result<()> {
    let journal = Journal::open(host)?;
    let mut batch = Batch::default();
    let mut rewritten = Vec::new();
    for edit in edits {
        if read(&edit.path)? != edit.before {
            let path = host.shorten(&edit.path);
            return Err(Error::incomplete(text!(
                "{path} changed just now, so nothing was written. Run again.",
                "{path} 刚刚被修改，因此未写入任何内容。请重试。"
            )));
        }
        batch.add(&edit.path, &edit.after)?;
        let before = edit.before.as_deref();
        rewritten.push(Rewritten::new(&edit.path, before, &edit.after));
    }
    // The record comes first, so that `undo` also takes back a run that was killed halfway.
    let step = journal.add(rewritten, folders)?;
    let made = step
        .moves()
        .try_for_each(|(place, kept)| moving::relocate(place, &kept))
        .and_then(|()| batch.commit());
    if made.is_err() && take_back(host, &step, false).is_ok() {
        journal.forget(&step)?;
    }
    made
}

/// Takes back the latest change that still stands.
pub fn undo(host: &Host, dry_run: bool) -> Result<Undone> {
    let nothing = || Error::usage(text!("there is no change to undo.", "没有可撤销的改动。"));
    let journal = Journal::existing(host)?.ok_or_else(nothing)?;
    let step = journal.last()?.ok_or_else(nothing)?;
    let undone = take_back(host, &step, dry_run)?;
    if !dry_run {
        journal.forget(&step)?;
    }
    Ok(undone)
}

/// Checks everything before it touches anything, and passes over what is already as it was.
fn take_back(host: &Host, step: &Step, dry_run: bool) -> Result<Undone> {
    let record = host.shorten(&step.dir);
    let mut rewritten = Vec::new();
    for file in step.files() {
        let now = read(&file.path)?;
        if now.as_deref() == file.before() {
            continue;
        }
        if now.is_none_or(|now| hash::md5(&now) != file.after) {
            let path = host.shorten(&file.path);
            return Err(Error::usage(text!(
                "{path} was edited after the last change, so nothing was undone. Take that edit out, or move {record} elsewhere to leave the change as it is.",
                "{path} 在上次改动之后又被编辑过，因此未撤销任何内容。请先还原那次编辑；若要保留该改动，请把 {record} 移到别处。"
            )));
        }
        rewritten.push(file);
    }
    let mut moves = Vec::new();
    for (place, kept) in step.moves() {
        let is_taken = place.symlink_metadata().is_ok();
        match kept.symlink_metadata() {
            Ok(_) if is_taken => {
                let place = host.shorten(place);
                return Err(Error::usage(text!(
                    "something else is now at {place}, so nothing was undone. Move it away, and run again.",
                    "{place} 已被其他内容占用，因此未撤销任何内容。请先把它移走，然后重试。"
                )));
            }
            Ok(_) => moves.push((place, kept)),
            Err(_) if is_taken => {}
            Err(error) => return Err(Error::reading(&kept, error)),
        }
    }

    if !dry_run {
        for (place, kept) in &moves {
            moving::relocate(kept, place)?;
        }
        for file in &rewritten {
            match file.before() {
                Some(before) => crate::base::write::atomically(&file.path, before)?,
                None => fs::remove_file(&file.path)
                    .map_err(|error| Error::writing(&file.path, error))?,
            }
        }
    }
    Ok(Undone {
        files: rewritten.iter().map(|file| file.path.clone()).collect(),
        folders: moves
            .into_iter()
            .map(|(place, _)| place.to_owned())
            .collect(),
    })
}

fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    files::read_optional(path, limits::RECORD_BYTES)
}
