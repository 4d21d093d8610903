//! Moves a folder or a link whole, also to another disk.

use std::path::Path;
use std::{fs, io};

use crate::base::write::{TEMPORARY_PREFIX, rename};
use crate::base::{Error, Result, files};

pub fn relocate(from: &Path, to: &Path) -> Result<()> {
    let parent = files::parent(to);
    fs::create_dir_all(parent).map_err(|error| Error::writing(parent, error))?;
    let moved = match rename(from, to) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => across_disks(from, to),
        renamed => renamed,
    };
    moved.map_err(|error| {
        let from = from.display();
        let to = to.display();
        Error::incomplete(text!(
            "cannot move {from} to {to}: {error}. Check the permissions and the free space, then run again.",
            "无法把 {from} 移到 {to}：{error}。请检查权限和剩余空间后重试。"
        ))
    })
}

/// Each side appears or goes in one rename, so that neither is ever half a skill.
fn across_disks(from: &Path, to: &Path) -> io::Result<()> {
    let beside = |path| {
        tempfile::Builder::new()
            .prefix(TEMPORARY_PREFIX)
            .tempdir_in(files::parent(path))
    };
    let leaving = beside(from)?;
    let arriving = beside(to)?;
    let copied = arriving.path().join("copy");
    copy(from, &copied)?;
    rename(&copied, to)?;
    rename(from, &leaving.path().join("original")).inspect_err(|_| {
        // The original stays, so the copy goes with its temporary folder.
        let _ = rename(to, &copied);
    })
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let metadata = from.symlink_metadata()?;
    #[cfg(unix)]
    if metadata.is_symlink() {
        return std::os::unix::fs::symlink(fs::read_link(from)?, to);
    }
    if metadata.is_file() {
        fs::copy(from, to)?;
        #[cfg(unix)]
        fs::File::open(to)?.sync_all()?;
        return Ok(());
    }
    if !metadata.is_dir() {
        let cause = format!("{} is not a file or a folder", from.display());
        return Err(io::Error::other(cause));
    }
    fs::create_dir(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        copy(&entry.path(), &to.join(entry.file_name()))?;
    }
    fs::set_permissions(to, metadata.permissions())
}
