//! One module for each capability. Each returns a typed result and prints nothing.

pub mod change;
pub mod check;
pub mod compare;
pub mod distinct;
pub mod evolve;
pub mod failing;
pub mod faults;
pub mod find;
pub mod gate;
pub mod glance;
pub mod guide;
pub mod history;
pub mod init;
pub mod install_skill;
mod job;
pub mod list;
pub mod overlap;
pub mod plugin;
pub mod review;
pub mod scan;
pub mod schedule;
pub mod scope;
pub mod setup;
pub mod show_settings;
pub mod status;
pub mod sync;
pub mod test_rules;
pub mod tidy;
pub mod usage;
pub mod vet;
pub mod watch;
pub mod why;

pub use job::{Assessed, Job};
