//! What every stage needs and none owns: messages, errors, the host, files and text handling.

#[macro_use]
pub mod language;

pub mod database;
pub mod decode;
pub mod dotenv;
pub mod error;
pub mod files;
pub mod hash;
pub mod host;
pub mod http;
pub mod interrupt;
pub mod json;
pub mod limits;
pub mod paths;
pub mod process;
pub mod progress;
mod shim;
pub mod threads;
pub mod write;

pub use error::{Error, Result};
pub use host::Host;
pub use language::{Language, Text};
