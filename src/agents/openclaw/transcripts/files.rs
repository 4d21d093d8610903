//! `sessions/*.jsonl`, with the files that a reset or a deletion renamed.

use std::fs::{
    File, {self},
};
use std::io::{
    ErrorKind, Read, Seek, SeekFrom, {self},
};
use std::path::PathBuf;

use super::lines;
use crate::agents::transcript::{Position, Reader, Sink, Transcript};
use crate::base::files::{
    Stamp, {self},
};
use crate::base::hash::Fingerprint;
use crate::base::{Error, Result};

pub struct Files {
    pub agent: String,
    pub dir: PathBuf,
}

impl Reader for Files {
    fn agent(&self) -> &str {
        &self.agent
    }

    fn transcripts(&self) -> Result<Vec<Transcript>> {
        if let Err(error) = fs::read_dir(&self.dir)
            && !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
        {
            return Err(Error::reading(&self.dir, error));
        }
        let transcript = |name: String| {
            let stamp = Stamp::of(
                &fs::metadata(self.dir.join(&name))
                    .ok()
                    .filter(fs::Metadata::is_file)?,
            );
            let conversation = session_of(&name)?.to_owned();
            Some(Transcript {
                key: name,
                conversation,
                stamp: format!("{} {}", stamp.size, stamp.modified),
            })
        };
        Ok(files::names_in(&self.dir)
            .into_iter()
            .filter_map(transcript)
            .collect())
    }

    fn read(&self, transcript: &Transcript, from: &Position, sink: &mut Sink) -> Result<Position> {
        let path = self.dir.join(&transcript.key);
        let failed = |error: io::Error| Error::reading(&path, error);
        let mut file = File::open(&path).map_err(failed)?;
        if transcript.key.ends_with(".zst") {
            return lines::read_archive(&path, file, true, sink).map(|()| Position::default());
        }
        let start = if check(&mut file, from.offset).map_err(failed)? == from.check {
            from.offset
        } else {
            0
        };
        file.seek(SeekFrom::Start(start)).map_err(failed)?;
        let offset = start + lines::read(&path, &file, sink)?;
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

/// The session in a transcript's file name. Locks, trajectories and checkpoints have other names.
fn session_of(name: &str) -> Option<&str> {
    let (stem, rest) = name.split_once(".jsonl").or_else(|| {
        name.find(".reset.")
            .or(name.find(".deleted."))
            .map(|at| name.split_at(at))
    })?;
    let is_transcript =
        matches!(rest, "" | ".zst") || rest.starts_with(".reset.") || rest.starts_with(".deleted.");
    (is_transcript && !stem.contains(".trajectory") && !stem.contains(".checkpoint"))
        .then(|| stem.split("-topic-").next())?
}
