//! Drives the binary as its users do. One test binary, because each one links all of wasmtime.

mod guest;
mod server;
mod status;
mod support;
mod tidy;
mod transcript;

#[path = "../live/mod.rs"]
mod live;

mod agents;
mod caches;
mod changes;
mod check;
mod claude_code;
mod codex;
mod declared;
mod discovery;
mod evolve;
mod faults;
mod find;
mod formats;
mod fuzzed;
mod gate;
mod guides;
mod help;
mod history;
mod history_identity;
mod layout;
mod limits;
mod meant;
mod messages;
mod model;
mod model_servers;
mod news;
mod notices;
mod outside;
mod overlap;
mod plugin_examples;
mod plugins;
mod properties;
mod review;
mod rules;
mod saved;
mod scan;
mod schedule;
mod secrets;
mod settings;
mod several_agents;
mod shell;
mod snapshots;
mod sync;
mod unread;
mod usage;
mod usage_agents;
mod watch;
