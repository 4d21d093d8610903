//! OpenClaw's test of an install policy's command: no other user may be able to replace it.

use std::path::Path;

use crate::base::{Result, Text};

/// What OpenClaw would object to in the program and the folders above it, each with the command that mends it.
#[cfg(unix)]
pub fn objections(program: &Path) -> Result<Vec<Text>> {
    use std::os::unix::fs::MetadataExt;

    const OTHERS_WRITE: u32 = 0o022;
    const STICKY: u32 = 0o1000;
    let user = rustix::process::geteuid().as_raw();
    let mut objections = Vec::new();
    // A copy that is yet to be made will be beyond objection, like the folders that are made for it.
    for step in program.ancestors().skip_while(|step| !step.exists()) {
        let metadata = step
            .metadata()
            .map_err(|error| crate::base::Error::reading(step, error))?;
        let path = crate::text::escape::shell(&step.to_string_lossy());
        let is_sticky = metadata.is_dir() && metadata.mode() & STICKY != 0;
        if metadata.mode() & OTHERS_WRITE != 0 && !is_sticky {
            objections.push(text!(
                "OpenClaw will refuse every install, because other users may write to {path}. Run: chmod go-w {path}",
                "其他用户可以写入 {path}，OpenClaw 会因此拒绝所有安装。请运行：chmod go-w {path}"
            ));
        }
        if ![0, user].contains(&metadata.uid()) {
            objections.push(text!(
                "{path} belongs to another user, so OpenClaw will refuse every install unless it runs as that user. Move skill-guardian elsewhere, or run: sudo chown {user} {path}",
                "{path} 属于其他用户，除非 OpenClaw 以该用户运行，否则会拒绝所有安装。请把 skill-guardian 移到别处，或运行：sudo chown {user} {path}"
            ));
        }
    }
    Ok(objections)
}

#[cfg(not(unix))]
pub fn objections(_: &Path) -> Result<Vec<Text>> {
    Ok(Vec::new())
}
