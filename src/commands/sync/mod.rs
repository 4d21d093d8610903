//! Shares skills and evidence between machines, through a folder or a bucket. See `docs/sync.md`.

pub mod actions;
mod bucket;
mod failure;
mod fetch;
mod links;
mod provider;
mod pull;
mod push;
mod revisions;
mod s3;
mod sharing;
mod store;
mod transfer;

pub use bucket::Access;
pub use links::stores_of;
pub use store::{SharedStore, address};
pub use transfer::{Outcome, Transfer};
