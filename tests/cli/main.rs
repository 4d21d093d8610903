//! Drives the binary as its users do. One test binary, because each one links all of wasmtime.

mod support;

mod discovery;
mod guides;
mod scan;
mod settings;
