//! A cache's file: records in postcard's format. It is not synced to disk, so each record has a checksum.

use std::io;
use std::io::{BufWriter, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;

use crate::base::{files, write};
use crate::skills::memo::key_of;

pub fn write_record(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(value).map_err(io::Error::other)?;
    postcard::to_io(&(key_of(bytes.as_slice()), Bytes::new(&bytes)), out)
        .map_err(io::Error::other)?;
    Ok(())
}

/// Takes one record off the front of `rest`. `None` if it is damaged.
pub fn read_record<'a, T: Deserialize<'a>>(rest: &mut &'a [u8]) -> Option<T> {
    let ((checksum, bytes), after): ((u64, &[u8]), _) = postcard::take_from_bytes(rest).ok()?;
    *rest = after;
    (key_of(bytes) == checksum).then(|| postcard::from_bytes(bytes).ok())?
}

/// Writes a file that only this user can read. A failure only slows the next run.
pub fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
    let attempt = || -> io::Result<()> {
        let dir = files::parent(path);
        write::private_dir(dir).map_err(|error| io::Error::other(error.message.en))?;
        let file = tempfile::Builder::new()
            .prefix(write::TEMPORARY_PREFIX)
            .tempfile_in(dir)?;
        let mut out = BufWriter::with_capacity(1 << 18, file);
        fill(&mut out)?;
        out.into_inner()?.persist(path)?;
        Ok(())
    };
    match attempt() {
        Ok(()) => log::info!("cache written: {}", path.display()),
        Err(error) => log::info!("cache not written: {}: {error}", path.display()),
    }
}
