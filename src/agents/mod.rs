//! The agents on this machine, and what each makes of the skills in its roots.

pub mod declared;
pub mod inventory;
pub mod library;
pub mod openclaw;
pub mod root;
pub mod shared;
pub mod trace;
pub mod transcript;
pub mod variables;
pub mod view;

pub use library::Library;
