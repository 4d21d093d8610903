//! Remarks on the settings and on what could not be checked. None is about one skill.

use crate::agents::Library;
use crate::agents::reading::Reading;
use crate::base::Text;
use crate::base::error::suggestion;
use crate::commands::Job;
use crate::rules::{audience, pattern};
use crate::settings::Settings;

pub fn all(job: &Job, library: &Library) -> Vec<Text> {
    let mut notes = Vec::new();
    if job.scope.roots.is_empty() {
        notes.extend(misspelt_names(job.settings, library));
    }
    notes.extend(unmodelled(job.settings, library));
    notes.extend(audience::notes(job.settings, library));
    notes.extend(pattern::notes(job.settings));
    notes
}

/// Only near misses, since one file may serve machines with different skills.
fn misspelt_names(settings: &Settings, library: &Library) -> Vec<Text> {
    let known = || {
        library
            .skills
            .iter()
            .flat_map(|skill| [skill.name.as_str(), &skill.dirname])
    };
    let mut notes = Vec::new();
    for name in settings
        .skill_names()
        .filter(|name| !known().any(|known| known == *name))
    {
        let hint = suggestion(name, known());
        if !hint.is_empty() {
            let remark = text!("there is no skill `{name}` here.{hint}", "这里没有 Skill `{name}`。{hint}"; hint);
            notes.push(settings.origin.error(name, remark).message);
        }
    }
    notes
}

/// A note for each product that was asked about and cannot answer.
fn unmodelled(settings: &Settings, library: &Library) -> Vec<Text> {
    let Some(first) = library.ids().next().filter(|_| !library.asked.is_empty()) else {
        return Vec::new();
    };
    library
        .readings(settings, first, &library.skills[first])
        .into_iter()
        .filter(|(_, reading)| *reading == Reading::NotModelled)
        .map(|(id, _)| {
            text!(
                "how {id} reads frontmatter is not modelled, so nothing was checked for it.",
                "{id} 读取 frontmatter 的方式尚未建模，因此没有针对它做检查。"
            )
        })
        .collect()
}
