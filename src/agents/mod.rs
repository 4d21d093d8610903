//! The agents on this machine, and what each makes of the skills in its roots.
//!
//! [`product`] is the interface, and [`known`] lists what implements it. [`Library`] joins skills and agents.

mod claude_code;
mod codex;
mod declared;
pub mod discovery;
pub mod editing;
pub mod inventory;
mod json_file;
pub mod known;
mod library;
pub mod listing;
pub mod not_loaded;
pub mod openclaw;
pub mod preset;
pub mod product;
pub mod reading;
pub mod root;
pub mod status;
pub mod switch;
pub mod trace;
pub mod transcript;
pub mod variables;
pub mod view;

pub use library::Library;

pub mod strays;
