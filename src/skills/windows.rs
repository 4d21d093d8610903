//! Reads a file of any size and content as text, a window at a time.

use std::fs::File;
use std::io::{self, Read, Take};
use std::path::Path;

use crate::base::decode::{self, Encoding};
use crate::base::limits::{WINDOW_BYTES, WINDOW_OVERLAP_BYTES};

pub struct Window {
    /// Without NULs, which a shell drops too.
    pub text: String,
    /// The line of the file on which it starts.
    pub first_line: usize,
    /// It is mostly not text, as in an image.
    pub is_binary: bool,
}

impl Window {
    /// What the bytes most likely say.
    pub fn of(bytes: &[u8]) -> Self {
        Self::decoded(decode::decode(bytes).0, 1)
    }

    fn decoded(mut text: String, first_line: usize) -> Self {
        let has_nul = text.contains('\0');
        // An installer may be a short script with an archive after it.
        let is_binary = has_nul && !text.starts_with("#!") && {
            let is_noise = |c: &char| *c == '\u{FFFD}' || (c.is_control() && !c.is_whitespace());
            text.chars().filter(is_noise).count() * 10 > text.chars().count()
        };
        if has_nul {
            text = text.replace('\0', "");
        }
        Self {
            text,
            first_line,
            is_binary,
        }
    }
}

/// Windows overlap, so that what straddles the end of one is whole in the next.
pub struct Windows {
    file: Option<Take<File>>,
    buffer: Vec<u8>,
    line: usize,
    second_reading: Option<Window>,
}

impl Windows {
    /// Reads no more than `size` bytes, even if the file grows.
    pub fn open(path: &Path, size: u64) -> io::Result<Self> {
        Ok(Self {
            file: Some(File::open(path)?.take(size)),
            buffer: Vec::with_capacity(size.min(WINDOW_BYTES as u64) as usize + 1),
            line: 1,
            second_reading: None,
        })
    }

    fn read(&mut self, mut file: Take<File>) -> io::Result<Window> {
        let room = (WINDOW_BYTES - self.buffer.len()) as u64;
        (&mut file).take(room).read_to_end(&mut self.buffer)?;
        let is_last = file.limit() == 0 || self.buffer.len() < WINDOW_BYTES;
        let end = if is_last {
            self.buffer.len()
        } else {
            self.line_start_before(WINDOW_BYTES)
        };
        let bytes = &self.buffer[..end];
        let (text, encoding) = decode::decode(bytes);
        if encoding == Encoding::Utf16 {
            // Two bytes make a file look like UTF-16, and a shell runs the rest all the same.
            self.second_reading = Some(Window::decoded(decode::lossy(bytes), self.line));
        }
        let window = Window::decoded(text, self.line);
        if !is_last {
            let next = self.line_start_before(end - WINDOW_OVERLAP_BYTES);
            self.line += memchr::memchr_iter(b'\n', &self.buffer[..next]).count();
            self.buffer.drain(..next);
            self.file = Some(file);
        }
        Ok(window)
    }

    /// `offset` itself, if the line is a very long one.
    fn line_start_before(&self, offset: usize) -> usize {
        let from = offset - WINDOW_BYTES / 4;
        memchr::memrchr(b'\n', &self.buffer[from..offset]).map_or(offset, |at| from + at + 1)
    }
}

impl Iterator for Windows {
    type Item = io::Result<Window>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(window) = self.second_reading.take() {
            return Some(Ok(window));
        }
        let file = self.file.take()?;
        Some(self.read(file))
    }
}
