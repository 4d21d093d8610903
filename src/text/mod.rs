//! Words, phrases and escaping in English and Chinese, and the masking of secrets.

pub mod collate;
pub mod diff;
pub mod escape;
pub mod hints;
pub mod language;
pub mod matcher;
pub mod patterns;
pub mod phrases;
mod screen;
pub mod secrets;
pub mod steps;
pub mod traditional;
pub mod vocabulary;
pub mod words;
pub mod wrapped;
