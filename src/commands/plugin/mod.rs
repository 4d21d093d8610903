//! Making, testing and shipping WASM plugins.

pub mod add;
mod build;
mod download;
pub mod fetch;
pub mod fixture;
pub mod list;
pub mod new;
mod pinned;
pub mod profile;
pub mod remove;
pub mod test;
