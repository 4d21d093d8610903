//! The permissions of a skill's files, on systems that have them.

use std::fs::{self, Metadata};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::base::files::Stamp;

#[cfg(unix)]
const OTHERS: u32 = 0o077;

#[cfg(unix)]
pub fn is_private(metadata: &Metadata) -> bool {
    metadata.permissions().mode() & OTHERS == 0
}

#[cfg(not(unix))]
pub fn is_private(_: &Metadata) -> bool {
    false
}

/// Gives a new file the permissions of the one that it replaces, but for the executable bit. If either is private, it is.
pub fn inherit(old: &Path, new: &Path) -> io::Result<()> {
    let before = fs::metadata(old)?;
    let now = fs::metadata(new)?;
    let is_same_kind = Stamp::of(&before).executable == Stamp::of(&now).executable;
    let permissions = if is_same_kind { &before } else { &now }.permissions();
    #[cfg(unix)]
    if is_private(&before) || is_private(&now) {
        let private = fs::Permissions::from_mode(permissions.mode() & !OTHERS);
        return fs::set_permissions(new, private);
    }
    fs::set_permissions(new, permissions)
}

/// Removes a folder of ours, even if folders in it are read-only.
pub fn remove_tree(dir: &Path) -> io::Result<()> {
    #[cfg(unix)]
    for entry in walkdir::WalkDir::new(dir)
        .follow_root_links(false)
        .into_iter()
        .flatten()
    {
        if entry.file_type().is_dir() {
            // If this fails and it matters, the removal says so.
            let _ = fs::set_permissions(entry.path(), fs::Permissions::from_mode(0o700));
        }
    }
    fs::remove_dir_all(dir)
}
