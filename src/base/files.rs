//! Reading files that may be huge, special or missing.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use super::{Error, Result, decode};

/// Reads a regular file of at most `limit` bytes. Opening a FIFO would block, so the kind is checked first.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = || {
        io::Error::new(
            ErrorKind::FileTooLarge,
            format!("it is larger than {limit} bytes"),
        )
    };
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::new(
            ErrorKind::InvalidInput,
            "it is not a regular file",
        ));
    }
    if metadata.len() > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        Err(too_large())
    } else {
        Ok(bytes)
    }
}

pub fn read_optional(path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    match read(path, limit) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(Error::reading(path, error)),
    }
}

/// A file that a person may have saved, in any encoding; `None` if there is none.
pub fn read_text(path: &Path, limit: u64) -> Result<Option<String>> {
    Ok(read_optional(path, limit)?.map(|bytes| decode::decode(&bytes).0))
}

/// For a settings file that is not there: an error if it was saved as `Rules.toml` or `rules.toml.txt`.
pub fn refuse_misnamed(missing: &Path) -> Result<()> {
    let dir = parent(missing);
    let right = file_name(missing);
    let is_meant = |name: &&String| {
        **name != right
            && name.to_lowercase().trim_end().trim_end_matches(".txt") == right.to_lowercase()
    };
    let Some(found) = names_in(dir)
        .iter()
        .find(is_meant)
        .map(|name| dir.join(name))
    else {
        return Ok(());
    };
    let found = found.display();
    Err(Error::usage(text!(
        "{found} is not read under that name. Rename it to {right}, or move it away.",
        "{found} 的文件名不对，不会被读取。请改名为 {right}，或把它移走。"
    )))
}

/// The sorted names in a folder; none if it cannot be listed.
pub fn names_in(dir: &Path) -> Vec<String> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    names.sort();
    names
}

pub fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

pub fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

pub fn is_program(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.is_file() && is_executable(path, &metadata))
}

/// Windows has no executable bit, so there a `#!` line stands for it, as in Git's shell.
pub fn is_executable(file: &Path, metadata: &Metadata) -> bool {
    if cfg!(unix) {
        return Stamp::of(metadata).executable;
    }
    let mut start = [0; 2];
    let read = File::open(file).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == *b"#!"
}

/// What the file system says of a file. On Unix any write moves `changed`, even one that keeps size and mtime.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stamp {
    pub size: u64,
    /// Nanoseconds since 1970, like `changed`.
    pub modified: i128,
    pub changed: i128,
    pub inode: u64,
    pub links: u64,
    pub executable: bool,
}

impl Stamp {
    pub fn at(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().map(|metadata| Self::of(&metadata))
    }

    /// Whether any write after `time` is sure to move it. A file system's clock ticks, on some only every 2 s.
    pub fn is_settled_by(&self, time: jiff::Timestamp) -> bool {
        const SECOND: i128 = 1_000_000_000;
        let tick = if self.changed % SECOND == 0 {
            2 * SECOND
        } else {
            SECOND / 50
        };
        cfg!(unix) && self.changed < time.as_nanosecond() - tick
    }

    #[cfg(unix)]
    pub fn of(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let nanoseconds =
            |seconds: i64, nanos: i64| i128::from(seconds) * 1_000_000_000 + i128::from(nanos);
        Self {
            size: metadata.len(),
            modified: nanoseconds(metadata.mtime(), metadata.mtime_nsec()),
            changed: nanoseconds(metadata.ctime(), metadata.ctime_nsec()),
            inode: metadata.ino(),
            links: metadata.nlink(),
            executable: metadata.mode() & 0o111 != 0,
        }
    }

    /// There is no change time. A copy keeps the time of its original, but is created anew.
    #[cfg(not(unix))]
    pub fn of(metadata: &Metadata) -> Self {
        let nanoseconds = |time: io::Result<std::time::SystemTime>| {
            let time = time.ok().and_then(|it| jiff::Timestamp::try_from(it).ok());
            time.map_or(0, |time| time.as_nanosecond())
        };
        let modified = nanoseconds(metadata.modified());
        Self {
            size: metadata.len(),
            modified,
            changed: modified.max(nanoseconds(metadata.created())),
            inode: 0,
            links: 1,
            executable: false,
        }
    }
}
