//! One module for each capability. Each returns a typed result and prints nothing.

pub mod check;
pub mod evolve;
pub mod gate;
pub mod scan;
pub mod schedule;
pub mod scope;
pub mod sync;
pub mod vet;
pub mod watch;
