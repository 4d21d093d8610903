//! Writing that survives being killed: a file is either as it was, or whole.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tempfile::TempPath;

use super::files::{names_in, parent};
use super::{Error, Result, paths};

pub const TEMPORARY_PREFIX: &str = ".skill-guardian-tmp-";

/// Files that are all written and synced before the first one takes its place.
#[derive(Default)]
pub struct Batch {
    staged: Vec<(TempPath, PathBuf)>,
    dirs: BTreeSet<PathBuf>,
}

impl Batch {
    pub fn add(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.stage(path, bytes)
            .map_err(|error| Error::writing(path, error))
    }

    fn stage(&mut self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        // People link their files into dotfile repositories: replace the target, not the link.
        let existing = fs::symlink_metadata(path).ok();
        let linked = existing.as_ref().is_some_and(fs::Metadata::is_symlink);
        let path = if linked {
            paths::canonical(path)?
        } else {
            path.to_owned()
        };
        let dir = parent(&path);
        if self.dirs.insert(dir.to_owned()) {
            fs::create_dir_all(dir)?;
        }
        let mut file = tempfile::Builder::new()
            .prefix(TEMPORARY_PREFIX)
            .make_in(dir, |path| File::create_new(path))?;
        if existing.is_some() {
            file.as_file()
                .set_permissions(fs::metadata(&path)?.permissions())?;
        }
        file.as_file_mut().write_all(bytes)?;
        // Windows syncs only a file that is open for writing.
        #[cfg(not(unix))]
        file.as_file().sync_all()?;
        self.staged.push((file.into_temp_path(), path));
        Ok(())
    }

    /// Puts the files in place, in the order in which they were added.
    pub fn commit(self) -> Result<()> {
        #[cfg(unix)]
        if let Some((_, first)) = self.staged.first() {
            self.sync().map_err(|error| Error::writing(first, error))?;
        }
        for (temporary, path) in self.staged {
            put_in_place(temporary, &path).map_err(|error| Error::writing(&path, error))?;
        }
        for dir in &self.dirs {
            // Not every platform can sync a folder, and the files themselves are already safe.
            let _ = File::open(dir).and_then(|dir| dir.sync_all());
        }
        Ok(())
    }

    #[cfg(unix)]
    fn sync(&self) -> io::Result<()> {
        // One flush of the file system beats thousands of single ones, but also waits for other programs' writes.
        #[cfg(target_os = "linux")]
        if self.staged.len() > 32 {
            return self
                .dirs
                .iter()
                .try_for_each(|dir| Ok(rustix::fs::syncfs(File::open(dir)?)?));
        }
        let Some(((last, _), others)) = self.staged.split_last() else {
            return Ok(());
        };
        for (temporary, _) in others {
            rustix::fs::fsync(File::open(temporary)?)?;
        }
        // On macOS this also empties the drive's own cache, which is slow, and serves for all the files.
        File::open(last)?.sync_all()
    }
}

/// Renames a temporary file, which is removed if that fails.
fn put_in_place(mut temporary: TempPath, path: &Path) -> io::Result<()> {
    rename(&temporary, path)?;
    temporary.disable_cleanup(true);
    Ok(())
}

/// Windows refuses while another program has the file open, or one in the folder. Virus scanners and
/// indexers open whatever is new for a moment, so there it is tried for two seconds.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let is_in_use = |error: &io::Error| {
        cfg!(windows)
            && matches!(
                error.raw_os_error(),
                Some(ACCESS_DENIED | SHARING_VIOLATION)
            )
    };
    let started = Instant::now();
    loop {
        match fs::rename(from, to) {
            Err(error) if is_in_use(&error) && started.elapsed() < Duration::from_secs(2) => {
                std::thread::sleep(Duration::from_millis(50));
            }
            outcome => return outcome,
        }
    }
}

pub fn atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut batch = Batch::default();
    batch.add(path, bytes)?;
    batch.commit()
}

/// Removes what a killed run left in `dir`. Call it only under the lock that guards `dir`.
pub fn sweep(dir: &Path) {
    for name in names_in(dir)
        .iter()
        .filter(|name| name.starts_with(TEMPORARY_PREFIX))
    {
        let _ = fs::remove_file(dir.join(name));
    }
}

/// `path` with `suffix` added, and a number if that name is taken.
pub fn unused_name(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    let mut candidate = PathBuf::from(&name);
    let mut number = 1;
    while fs::symlink_metadata(&candidate).is_ok() {
        number += 1;
        let mut numbered = name.clone();
        numbered.push(format!("-{number}"));
        candidate = numbered.into();
    }
    candidate
}

/// Where a damaged record will be kept.
pub fn aside(path: &Path) -> PathBuf {
    unused_name(path, ".damaged")
}

/// A copy, so that a run killed before it replaces the original still finds the damage and reports it.
pub fn copy_aside(path: &Path) -> Result<()> {
    let aside = aside(path);
    fs::copy(path, &aside)
        .map(drop)
        .map_err(|error| Error::writing(&aside, error))
}

/// Held until dropped, or until the process ends in any way.
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Locks a folder. It waits for another run to finish, so that two at once end as one after the other.
    pub fn take(path: &Path) -> Result<Self> {
        const PATIENCE: Duration = Duration::from_secs(120);
        fs::create_dir_all(path).map_err(|error| Error::writing(path, error))?;
        // Locking the folder itself leaves no file behind, but Windows and NFS cannot.
        let lockable = |dir: &File| !matches!(dir.try_lock(), Err(TryLockError::Error(_)));
        let lock_file = || {
            File::options()
                .create(true)
                .write(true)
                .truncate(false)
                .open(path.join(".skill-guardian.lock"))
        };
        let file = File::open(path)
            .ok()
            .filter(lockable)
            .map_or_else(lock_file, Ok);
        let file = file.map_err(|error| Error::writing(path, error))?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self { _file: file }),
                Err(TryLockError::Error(error)) => return Err(Error::writing(path, error)),
                Err(TryLockError::WouldBlock) if started.elapsed() < PATIENCE => {
                    std::thread::sleep(Duration::from_millis(50));
                }
                Err(TryLockError::WouldBlock) => {
                    let path = path.display();
                    return Err(Error::incomplete(text!(
                        "another skill-guardian has held {path} for two minutes. Run again when it has finished.",
                        "另一个 skill-guardian 已占用 {path} 两分钟。请等它结束后重试。"
                    )));
                }
            }
        }
    }
}

/// A private folder that is removed when it is dropped.
pub fn scratch() -> Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder
        .prefix("skill-guardian-")
        .tempdir()
        .map_err(|error| Error::writing(&std::env::temp_dir(), error))
}

/// Makes a folder that only this user may enter.
pub fn private_dir(path: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
        .recursive(true)
        .create(path)
        .map_err(|error| Error::writing(path, error))
}
