//! The part of `openclaw.json` that turns the gate on.

use std::path::Path;

use serde_json::Value;

use crate::agents::variables;
use crate::base::{Host, Language, Result, json};
use crate::settings::Settings;
use crate::store::program::Program;

/// How another program calls us as we were called: a program that lasts, and the global flags.
pub struct Invocation {
    pub program: Program,
    pub flags: Vec<String>,
}

impl Invocation {
    pub fn current(host: &Host, rules: Option<&Path>, language: Option<Language>) -> Result<Self> {
        let rules = rules.map(|file| ["--rules".to_owned(), json::path(&host.absolute(file))]);
        let language =
            language.map(|language| ["--language".to_owned(), language.code().to_owned()]);
        Ok(Self {
            program: Program::lasting(host)?,
            flags: rules.into_iter().chain(language).flatten().collect(),
        })
    }

    /// Why OpenClaw would not run this program as its install policy.
    pub fn objections(&self) -> Result<Vec<crate::base::Text>> {
        crate::agents::openclaw::command_path::objections(&self.program.path)
    }
}

pub fn snippet(invocation: &Invocation, settings: &Settings) -> Value {
    let arguments: Vec<&str> = ["gate"]
        .into_iter()
        .chain(invocation.flags.iter().map(String::as_str))
        .collect();
    let variables: Vec<String> = variables::all(settings)
        .into_iter()
        .map(|variable| variable.name)
        .collect();
    crate::agents::openclaw::install_policy::configuration(
        &json::path(&invocation.program.path),
        &arguments,
        &variables,
    )
}
