//! Reads JSONL in bounded memory.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use super::{Event, Sink};
use crate::base::{Error, Result, limits};

/// How one agent writes its lines.
pub struct Format {
    /// A line that holds none of these has no event, and is not parsed.
    pub marks: &'static [&'static str],
    /// `None` if the line is not a JSON object.
    pub parse: fn(&[u8]) -> Option<Vec<Event>>,
}

impl Format {
    fn events(&self, line: &[u8]) -> Option<Vec<Event>> {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        let looks_whole = line.starts_with(b"{") && line.ends_with(b"}\n");
        let has = |mark: &&str| memchr::memmem::find(line, mark.as_bytes()).is_some();
        if looks_whole && !self.marks.iter().any(has) {
            return Some(Vec::new());
        }
        (self.parse)(line)
    }
}

/// Passes on each line's events, and returns how many bytes are done with. A torn last line is not among them.
pub fn read(path: &Path, source: impl Read, format: &Format, sink: &mut Sink) -> Result<u64> {
    let failed = |error: io::Error| Error::reading(path, error);
    let mut source = BufReader::with_capacity(1 << 16, source);
    let mut line = Vec::new();
    let mut done = 0;
    loop {
        line.clear();
        let mut length = (&mut source)
            .take(limits::TRANSCRIPT_LINE_BYTES)
            .read_until(b'\n', &mut line)
            .map_err(failed)?;
        let is_whole = line.ends_with(b"\n");
        let is_too_long = !is_whole && length as u64 == limits::TRANSCRIPT_LINE_BYTES;
        if is_too_long {
            length += source.skip_until(b'\n').map_err(failed)?;
        }
        match format.events(&line) {
            Some(events) => events.into_iter().try_for_each(&mut *sink)?,
            None if !is_whole && !is_too_long => return Ok(done),
            None if line.trim_ascii().is_empty() => {}
            None => sink(Event::Unreadable)?,
        }
        done += length as u64;
    }
}

/// The same for an archive, which is read whole or not at all.
pub fn read_archive(
    path: &Path,
    source: impl Read,
    is_zstd: bool,
    format: &Format,
    sink: &mut Sink,
) -> Result<()> {
    if is_zstd {
        let unpacked = zstd::Decoder::new(source).map_err(|error| Error::reading(path, error))?;
        read(path, unpacked, format, sink).map(drop)
    } else {
        read(path, source, format, sink).map(drop)
    }
}
