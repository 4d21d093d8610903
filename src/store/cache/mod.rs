//! Every cache.

pub mod memos;
