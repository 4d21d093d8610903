//! Tries the rules that are written in TOML on their examples.

use serde::Serialize;

use crate::base::Result;
use crate::rules::pattern::Pattern;
use crate::settings::Settings;
use crate::settings::rules::Examples;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tested<'a> {
    pub id: &'a str,
    pub examples: usize,
    pub misses: Vec<&'a String>,
    pub false_alarms: Vec<&'a String>,
}

impl Tested<'_> {
    pub fn passes(&self) -> bool {
        self.misses.is_empty() && self.false_alarms.is_empty()
    }
}

/// These rules, or all if `ids` is empty.
pub fn run<'a>(settings: &'a Settings, ids: &[String]) -> Result<Vec<Tested<'a>>> {
    let mut results = Vec::new();
    for entry in &settings.rules {
        if !entry.has_pattern() || !(ids.is_empty() || ids.contains(&entry.id)) {
            continue;
        }
        let pattern = Pattern::new(entry, &settings.origin)?;
        let matches = |text: &&String| pattern.matches(text);
        let Examples {
            matching,
            not_matching,
        } = &entry.examples;
        results.push(Tested {
            id: &entry.id,
            examples: matching.len() + not_matching.len(),
            misses: matching.iter().filter(|text| !matches(text)).collect(),
            false_alarms: not_matching.iter().filter(matches).collect(),
        });
    }
    Ok(results)
}
