//! Drives the binary as its users do. One test binary, because each one links all of wasmtime.

#![expect(clippy::disallowed_methods, reason = "these tests run only on Unix")]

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
mod dangers;
mod declared;
mod discovery;
mod evolve;
mod evolve_asking;
mod evolve_decide;
mod evolve_runs;
mod faults;
mod find;
mod formats;
mod fuzzed;
mod gate;
mod guides;
mod help;
mod history;
mod history_identity;
mod lasting;
mod layers;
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
mod plugin_contract;
mod plugin_examples;
mod plugin_failures;
mod plugin_shipping;
mod plugins;
mod policies;
mod properties;
mod pull_request;
mod review;
mod rules;
mod saved;
mod scan;
mod schedule;
mod secrets;
mod settings;
mod setup;
mod several_agents;
mod shell;
mod shown_output;
mod snapshots;
mod sync;
mod terminal;
mod unread;
mod usage;
mod usage_agents;
mod usage_evidence;
mod watch;
