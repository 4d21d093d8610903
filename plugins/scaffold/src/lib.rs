//! A skill-guardian plugin. The sample rule finds unfinished text; put your own in its place.

use serde::Deserialize;
use skill_guardian_sdk::{Finding, Manifest, Plugin, Report, Result, Rule, Severity, Skill, text};

/// What operators may put under `settings` in rules.toml.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    markers: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            markers: vec!["TODO".into(), "FIXME".into()],
        }
    }
}

struct Checks {
    settings: Settings,
}

impl Plugin for Checks {
    type Settings = Settings;

    fn manifest() -> Manifest {
        let mut manifest = Manifest::new(
            env!("CARGO_PKG_NAME"),
            env!("CARGO_PKG_VERSION"),
            "Our own checks.",
        );
        manifest.rules.push(Rule {
            id: "unfinished",
            severity: Severity::Warning,
            summary: "The instructions hold a marker such as TODO.".into(),
            consequence: "The agent follows instructions that their author had not finished."
                .into(),
            help: "Finish the text, and remove the marker.".into(),
        });
        manifest
    }

    fn new(settings: Settings) -> Result<Self> {
        if settings.markers.iter().any(String::is_empty) {
            return Err("`markers` holds an empty string, which would match every line".into());
        }
        Ok(Self { settings })
    }

    fn check(&self, skill: &Skill) -> Result<Report> {
        let mut report = Report::default();
        for line in skill.body_lines().filter(|line| line.is_prose()) {
            if let Some(marker) = self
                .settings
                .markers
                .iter()
                .find(|marker| line.text.contains(*marker))
            {
                let message = text!("The text is marked {marker}.", "文中留有 {marker} 标记。");
                report.add(Finding::new("unfinished", line.number, message));
            }
        }
        Ok(report)
    }
}

skill_guardian_sdk::export!(Checks);

#[cfg(test)]
mod tests {
    use skill_guardian_sdk::{configure, json};

    use super::*;

    #[test]
    fn a_marker_counts_in_prose_but_not_in_code() {
        let plugin: Checks = configure(json!({})).unwrap();
        let skill = Skill::sample(
            "notes",
            "# Notes\nTODO: the steps\n```sh\ngrep TODO notes.md\n```\n",
        );
        assert_eq!(plugin.check(&skill).unwrap().places(), ["unfinished:2"]);
    }

    #[test]
    fn bad_settings_are_refused() {
        assert!(configure::<Checks>(json!({ "markers": [""] })).is_err());
        assert!(configure::<Checks>(json!({ "marker": ["XXX"] })).is_err());
    }
}
