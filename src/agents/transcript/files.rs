//! A folder of JSONL transcripts, which grow at their ends or are compressed whole.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::lines::{self, Format};
use super::{Owner, Position, Reader, Sink, Transcript};
use crate::base::files::Stamp;
use crate::base::hash::Fingerprint;
use crate::base::{Error, Result};

pub struct Files {
    pub owner: Owner,
    pub dir: PathBuf,
    /// 1 for the files in `dir` itself.
    pub depth: usize,
    /// The conversation of a path below `dir`, or `None` if that is no transcript.
    pub conversation_of: fn(&Path) -> Option<&str>,
    pub format: &'static Format,
}

impl Files {
    fn transcript(&self, path: &Path) -> Option<Transcript> {
        let below = path.strip_prefix(&self.dir).ok()?;
        let conversation = (self.conversation_of)(below)?.to_owned();
        let stamp = Stamp::of(&path.metadata().ok().filter(|it| it.is_file())?);
        Some(Transcript {
            key: below.to_str()?.to_owned(),
            conversation,
            stamp: format!("{} {}", stamp.size, stamp.modified),
        })
    }
}

impl Reader for Files {
    fn owner(&self) -> &Owner {
        &self.owner
    }

    fn transcripts(&self) -> Vec<Result<Transcript>> {
        let walk = WalkDir::new(&self.dir)
            .max_depth(self.depth)
            .follow_links(true)
            .sort_by_file_name();
        let mut found = Vec::new();
        for entry in walk {
            match entry {
                Ok(entry) => found.extend(self.transcript(entry.path()).map(Ok)),
                Err(error) => {
                    // A loop of links, or what is not there, hides nothing.
                    if let Some(cause) = error.io_error()
                        && !matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
                    {
                        found.push(Err(Error::reading(
                            error.path().unwrap_or(&self.dir),
                            cause,
                        )));
                    }
                }
            }
        }
        found
    }

    fn read(&self, transcript: &Transcript, from: &Position, sink: &mut Sink) -> Result<Position> {
        let path = self.dir.join(&transcript.key);
        let failed = |error: io::Error| Error::reading(&path, error);
        let mut file = File::open(&path).map_err(failed)?;
        if transcript.key.ends_with(".zst") {
            return lines::read_archive(&path, file, true, self.format, sink)
                .map(|()| Position::default());
        }
        let start = if check(&mut file, from.offset).map_err(failed)? == from.check {
            from.offset
        } else {
            0
        };
        file.seek(SeekFrom::Start(start)).map_err(failed)?;
        let offset = start + lines::read(&path, &file, self.format, sink)?;
        Ok(Position {
            offset,
            check: check(&mut file, offset).map_err(failed)?,
        })
    }
}

/// A hash of the bytes just before `offset`.
fn check(file: &mut File, offset: u64) -> io::Result<String> {
    let length = offset.min(1024);
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset - length))?;
    file.take(length).read_to_end(&mut bytes)?;
    Ok(Fingerprint::of([bytes]).short())
}
