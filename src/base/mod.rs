//! What every stage needs and none owns: messages, errors, the host, files and text handling.

#[macro_use]
pub mod language;

pub mod collate;
pub mod database;
pub mod decode;
pub mod diff;
pub mod dotenv;
pub mod error;
pub mod escape;
pub mod files;
pub mod hash;
pub mod host;
pub mod http;
pub mod json;
pub mod limits;
pub mod memo;
pub mod phrases;
pub mod process;
pub mod progress;
pub mod threads;
pub mod words;
pub mod write;

pub use error::{Error, Result};
pub use host::Host;
pub use language::{Language, Text};
