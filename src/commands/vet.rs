//! Runs the pipeline on a skill as if it were installed.

use std::path::{Path, PathBuf};

use super::scope::Scope;
use crate::agents::Library;
use crate::agents::inventory::Inventory;
use crate::agents::root::{Entry, Root, Source};
use crate::base::{Error, Host, Result, Text, files};
use crate::rules::verdict::Level;
use crate::rules::{Pipeline, Wanted};
use crate::settings::Settings;
use crate::settings::rules::Severity;
use crate::skills::walk::Found;
use crate::store::cache::memos::Cache;

/// The id of the rule whose findings [`Vetted::overlaps`] stands in for.
pub const OVERLAP_RULE: &str = "overlap";

pub struct Vetted {
    /// All but those of the overlap rule.
    pub findings: Vec<Flaw>,
    /// The high ones, the strongest first, one for each name.
    pub overlaps: Vec<Overlap>,
    /// Rules that failed, and places that could not be read.
    pub failures: Vec<Error>,
}

/// A finding that outlives its library.
pub struct Flaw {
    pub rule: String,
    pub severity: Severity,
    pub message: Text,
    /// Relative to the skill's folder.
    pub file: PathBuf,
    pub line: usize,
}

pub struct Overlap {
    /// The installed skill's name.
    pub other: String,
    pub shared: Text,
}

/// Checks the skill in `dir` under the folder name `installed_as`, beside all that it would not replace.
pub fn vet(
    host: &Host,
    settings: &Settings,
    scope: &Scope,
    pipeline: &Pipeline,
    dir: &Path,
    installed_as: &str,
) -> Result<Vetted> {
    let dir = host.absolute(dir);
    let found = scope.walker(host, settings)?.skill_in(&dir).map_err(|error| Error::reading(&dir, error))?;
    let found = found.ok_or_else(|| {
        let dir = dir.display();
        Error::usage(text!(
            "{dir} has no SKILL.md, so no agent will load it. Name the skill's own folder.",
            "{dir} 中没有 SKILL.md，智能体不会加载它。请指定 Skill 自己的文件夹。"
        ))
    })?;
    let mut inventory = scope.discover(host, settings)?;
    let places: Vec<PathBuf> =
        inventory.roots.iter().filter_map(|root| root.dir.join(installed_as).canonicalize().ok()).collect();
    let is_update = !places.is_empty();
    inventory.retain(|other| other.real_dir != found.real_dir && !places.contains(&other.real_dir));
    let at = place(&mut inventory, found, installed_as);
    let cache = Cache::new(host, settings, &scope.locations(host, settings)?.registry);
    let (memos, mut library) = rayon::join(|| cache.as_ref().map(Cache::load), || Library::read(inventory, settings));
    rename(&mut library, at, installed_as);
    if let Some(memos) = memos {
        memos.hand_out(&mut library.skills);
    }

    let focus: Vec<bool> = (0..library.skills.len()).map(|skill| skill == at).collect();
    let assessment = pipeline.run(&library, &focus, &[Wanted::Findings, Wanted::Pairs]);
    let skill = &library.skills[at];
    // A namesake is an earlier version, unless this is a second copy that arrives under a new folder name.
    let is_itself = |other: usize| {
        library.skills[other].name == skill.name
            && (is_update || skill.name == installed_as || library.sources[other].is_shipped())
    };
    let mut overlaps: Vec<Overlap> = Vec::new();
    for pair in assessment.pairs.into_iter().filter(|pair| pair.level == Level::High && pair.has(at)) {
        let other = if pair.a == at { pair.b } else { pair.a };
        let name = &library.skills[other].name;
        if !is_itself(other) && !library.is_dormant(other) && overlaps.iter().all(|known| known.other != *name) {
            overlaps.push(Overlap { other: name.clone(), shared: pair.shared });
        }
    }
    let findings = assessment.findings.into_iter();
    let findings = findings.filter(|finding| finding.rule != OVERLAP_RULE && !finding.other.is_some_and(is_itself));
    let findings = findings.map(|finding| Flaw {
        rule: finding.rule,
        severity: finding.severity,
        message: finding.message,
        file: finding.file.unwrap_or_else(|| files::file_name(&skill.path).into()),
        line: finding.line,
    });
    Ok(Vetted {
        findings: findings.collect(),
        overlaps,
        failures: library.errors().chain(assessment.failures).collect(),
    })
}

/// Puts the skill in the default agent's strongest root, so that this agent's limits apply to it.
fn place(inventory: &mut Inventory, found: Found, installed_as: &str) -> usize {
    let (skill, file) = (inventory.found.len(), files::file_name(&found.path));
    let entry = |root: &Path| Entry { skill, path: root.join(installed_as).join(&file), refusal: None };
    match inventory.agents.first().and_then(|agent| agent.roots.first()) {
        Some(&root) => {
            let root = &mut inventory.roots[root];
            root.entries.push(entry(&root.dir));
        }
        None => {
            let dir = found.real_dir.clone();
            inventory.roots.push(Root { entries: vec![entry(&dir)], dir, source: Source::Folder });
        }
    }
    inventory.found.push(found);
    skill
}

/// The files stay where they are, but rules and overrides must not see a staging folder's name.
fn rename(library: &mut Library, at: usize, installed_as: &str) {
    let skill = &mut library.skills[at];
    installed_as.clone_into(&mut skill.dirname);
    if skill.front.text("name").is_none() {
        installed_as.clone_into(&mut skill.name);
        library.names.retain(|_, copies| {
            copies.retain(|&copy| copy != at);
            !copies.is_empty()
        });
        library.names.entry(installed_as.to_owned()).or_default().push(at);
    }
}
