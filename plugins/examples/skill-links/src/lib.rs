//! Finds references to skills that the library does not hold. It sees all skills at once.

mod references;

use std::collections::BTreeSet;

use serde::Deserialize;
use skill_guardian_sdk::{Finding, Manifest, Plugin, Report, Result, Rule, Severity, Skill, text};

use references::Reader;

const MISSING: &str = "missing-skill";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// Skills that agents get from somewhere that is not checked.
    present: Vec<String>,
}

struct SkillLinks {
    present: Vec<String>,
    reader: Reader,
}

impl Plugin for SkillLinks {
    type Settings = Settings;

    fn manifest() -> Manifest {
        let summary = text!(
            "Checks the references between skills.",
            "检查 Skill 之间的引用。"
        );
        Manifest::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"), summary).library().rule(Rule {
            id: MISSING,
            severity: Severity::Warning,
            summary: text!("A skill refers to another that is not in the library.", "Skill 引用了库中不存在的另一个 Skill。"),
            consequence: text!(
                "The agent looks for instructions that it cannot find, and then stops or guesses.",
                "智能体找不到被引用的说明，只能中止或靠猜测继续。"
            ),
            help: text!(
                "Install that skill or correct the name. If agents get it elsewhere, add it to the plugin's `present` setting.",
                "安装该 Skill 或改正名称。如果智能体从别处获得它，请加入插件的 `present` 设置。"
            ),
        })
    }

    fn new(settings: Settings) -> Result<Self> {
        Ok(Self {
            present: settings.present,
            reader: Reader::new(),
        })
    }

    fn check_library(&self, skills: &[Skill]) -> Result<Vec<Report>> {
        let names = skills
            .iter()
            .flat_map(names)
            .chain(self.present.iter().map(String::as_str));
        let known: BTreeSet<String> = names.map(key).collect();
        Ok(skills
            .iter()
            .map(|skill| self.missing(skill, &known))
            .collect())
    }
}

impl SkillLinks {
    /// One finding for each missing skill, where it is first named.
    fn missing(&self, skill: &Skill, known: &BTreeSet<String>) -> Report {
        const MOST_FINDINGS: usize = 20;
        let mut reported = BTreeSet::new();
        let references = self.reader.references(skill).into_iter();
        let missing = references
            .filter(|(_, name)| !known.contains(&key(name)) && reported.insert(key(name)));
        let finding = |(line, name)| {
            let message = text!(
                "It refers to the skill `{name}`, which is missing.",
                "引用的 Skill `{name}` 不存在。"
            );
            Finding::new(MISSING, line, message)
        };
        missing.take(MOST_FINDINGS).map(finding).collect()
    }
}

/// What a skill answers to, with the skills nested in its folder.
fn names(skill: &Skill) -> impl Iterator<Item = &str> {
    let nested = skill
        .files
        .iter()
        .filter_map(|file| file.path.strip_suffix("/SKILL.md")?.rsplit('/').next());
    [skill.name.as_str(), &skill.folder]
        .into_iter()
        .chain(nested)
}

/// People and agents take `PDF_Tools` for `pdf-tools`.
fn key(name: &str) -> String {
    name.to_ascii_lowercase().replace(['_', ' '], "-")
}

skill_guardian_sdk::export!(SkillLinks);

#[cfg(test)]
mod tests;
