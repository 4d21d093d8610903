//! What a scan needs from the environment, which a scheduler does not supply.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::agents::product::Variable;
use crate::agents::variables;
use crate::base::{Host, json};
use crate::settings::{Secret, Settings};

/// Beyond finding the skills, a scan dates its report and sends it.
const FOR_THE_REPORT: [&str; 6] = [
    "TZ",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    crate::agents::openclaw::cli::PORT_VARIABLE,
    "NO_PROXY",
    "no_proxy",
];
const PROXIES: [&str; 6] = [
    "ALL_PROXY",
    "all_proxy",
    "HTTPS_PROXY",
    "https_proxy",
    "HTTP_PROXY",
    "http_proxy",
];

/// The variables that the job is given. Others can read a job's command, so none holds a secret.
pub fn carried(host: &Host, settings: &Settings) -> BTreeMap<String, String> {
    let is_name = |variable: &Variable| {
        variable
            .name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let proxies = PROXIES
        .into_iter()
        .filter(|name| !holds_a_login(host, name));
    let mut vars = BTreeMap::new();
    let for_the_report = FOR_THE_REPORT
        .into_iter()
        .chain(proxies)
        .map(Variable::plain);
    for Variable { name, is_path } in variables::all(settings)
        .into_iter()
        .filter(is_name)
        .chain(for_the_report)
    {
        let Some(value) = host.var(&name) else {
            continue;
        };
        // The job will not have this working directory.
        let is_place = is_path && !value.starts_with('~');
        vars.insert(
            name,
            if is_place {
                json::path(&host.absolute(value))
            } else {
                value.to_owned()
            },
        );
    }
    // A crontab line is short of room.
    let mut seen = HashSet::new();
    let dirs = host
        .search_path()
        .into_iter()
        .filter(|dir| seen.insert(dir.clone()));
    let path = std::env::join_paths(dirs)
        .ok()
        .filter(|path| !path.is_empty());
    vars.extend(path.map(|path| ("PATH".to_owned(), path.to_string_lossy().into_owned())));
    vars
}

/// The proxy variables that the job is not given.
pub fn secret_proxies(host: &Host) -> impl Iterator<Item = &'static str> {
    PROXIES.into_iter().filter(|name| holds_a_login(host, name))
}

fn holds_a_login(host: &Host, proxy: &str) -> bool {
    host.var(proxy).is_some_and(|address| address.contains('@'))
}

/// The variables that the settings name as secrets, with `{ env = "NAME" }`.
pub fn secrets(settings: &Settings) -> BTreeSet<&String> {
    settings
        .secrets()
        .filter_map(|secret| {
            if let Secret::Env { env } = secret {
                Some(env)
            } else {
                None
            }
        })
        .collect()
}
