//! Making, testing and adding WASM plugins.

pub mod add;
pub mod fixture;
pub mod new;
pub mod test;
