//! The environment variables that decide where a scan looks and which language it speaks, for the
//! callers that start us without the user's environment. None holds a secret.

use super::known;
use super::product::Variable;
use crate::settings::Settings;

const HOMES: [&str; 2] = ["HOME", "USERPROFILE"];
const OTHERS: [&str; 7] = [
    "PATH",
    "LANG",
    "LC_ALL",
    "LC_MESSAGES",
    // These count only if they are absolute.
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_CACHE_HOME",
];

/// Without these, programs are not found there, and neither the network nor a temporary folder can be used.
const ON_WINDOWS: [&str; 5] = [
    "PATHEXT",
    "SYSTEMROOT",
    "TEMP",
    "PROGRAMDATA",
    "PROGRAMFILES",
];

pub fn all(settings: &Settings) -> Vec<Variable> {
    let mut variables = Vec::from(HOMES.map(Variable::path));
    variables.extend(OTHERS.map(Variable::plain));
    if cfg!(windows) {
        variables.extend(ON_WINDOWS.map(Variable::plain));
    }
    for product in known::products(settings) {
        variables.extend(product.variables());
    }
    variables.sort_by(|a, b| a.name.cmp(&b.name));
    variables.dedup_by(|a, b| a.name == b.name);
    variables
}
