//! Runs the pipeline on a skill as if it were installed.

use std::path::{Path, PathBuf};

use super::scope::Scope;
use crate::agents::Library;
use crate::agents::inventory::Inventory;
use crate::agents::root::{Entry, Root, RootKind};
use crate::base::{Error, Host, Result, Text, files};
use crate::rules::finding::Topic;
use crate::rules::verdict::Level;
use crate::rules::{Pipeline, Wanted};
use crate::settings::Settings;
use crate::settings::rules::Severity;
use crate::skills::SkillId;
use crate::skills::walk::Found;
use crate::store::cache::Cache;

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
    /// It says that something was not checked.
    pub leaves_a_gap: bool,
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
    let found = scope
        .walker(host, settings)?
        .leaving_nothing_out()
        .skill_in(&dir)
        .map_err(|error| Error::reading(&dir, error))?;
    let found = found.ok_or_else(|| {
        let dir = dir.display();
        Error::usage(text!(
            "{dir} has no SKILL.md, so no agent will load it. Name the skill's own folder.",
            "{dir} 中没有 SKILL.md，智能体不会加载它。请指定 Skill 自己的文件夹。"
        ))
    })?;
    let mut discovery = scope.discover(host, settings)?;
    let strongest_root = discovery
        .agents()
        .next()
        .and_then(|agent| agent.roots.first().copied());
    let inventory = &mut discovery.inventory;
    let places: Vec<PathBuf> = inventory
        .roots
        .iter()
        .filter_map(|root| root.dir.join(installed_as).canonicalize().ok())
        .collect();
    let is_update = !places.is_empty();
    inventory.retain(|other| other.real_dir != found.real_dir && !places.contains(&other.real_dir));
    let id = place(inventory, strongest_root, found, installed_as);
    let registry = scope.locations(host, settings)?.registry;
    let cache = Cache::open(host).and_then(|cache| cache.of_scans(settings, &registry));
    let (memos, library) = rayon::join(
        || cache.map(|cache| cache.load_memos()),
        || Library::read(discovery, settings),
    );
    let mut library = library?;
    rename(&mut library, id, installed_as);
    if let Some(memos) = memos {
        memos.hand_out(&mut library.skills);
    }

    let focus: Vec<bool> = library.ids().map(|skill| skill == id).collect();
    let assessment = pipeline.run(&library, &focus, &[Wanted::Findings, Wanted::Pairs]);
    let skill = &library.skills[id];
    // A namesake is an earlier version, unless this is a second copy that arrives under a new folder name.
    let is_itself = |other: SkillId| {
        library.skills[other].name == skill.name
            && (is_update || skill.name == installed_as || library.is_shipped(other))
    };
    let mut overlaps: Vec<Overlap> = Vec::new();
    for pair in assessment
        .pairs
        .into_iter()
        .filter(|pair| pair.level == Level::High && pair.has(id))
    {
        let other = if pair.a == id { pair.b } else { pair.a };
        let name = &library.skills[other].name;
        if !is_itself(other)
            && !library.is_dormant(other)
            && overlaps.iter().all(|known| known.other != *name)
        {
            overlaps.push(Overlap {
                other: name.clone(),
                shared: pair.shared,
            });
        }
    }
    let findings = assessment.findings.into_iter();
    let findings = findings
        .filter(|finding| finding.topic != Topic::Overlap && !finding.other.is_some_and(is_itself));
    let findings = findings.map(|finding| Flaw {
        rule: finding.rule,
        severity: finding.severity,
        message: finding.message,
        file: finding
            .file
            .unwrap_or_else(|| files::file_name(&skill.path).into()),
        line: finding.line,
        leaves_a_gap: matches!(finding.topic, Topic::Unread | Topic::Overflow),
    });
    Ok(Vetted {
        findings: findings.collect(),
        overlaps,
        failures: library.errors().chain(assessment.failures).collect(),
    })
}

/// Puts the skill in the default agent's strongest root, so that this agent's limits apply to it.
fn place(
    inventory: &mut Inventory,
    root: Option<usize>,
    found: Found,
    installed_as: &str,
) -> SkillId {
    let root = root.unwrap_or_else(|| {
        inventory.roots.push(Root {
            dir: found.real_dir.clone(),
            kind: RootKind::FOLDER,
            entries: Vec::new(),
        });
        inventory.roots.len() - 1
    });
    let path = inventory.roots[root]
        .dir
        .join(installed_as)
        .join(files::file_name(&found.path));
    let skill = inventory.add_found(found);
    inventory.roots[root].entries.push(Entry {
        skill,
        path,
        passed_over: None,
    });
    skill
}

/// The files stay where they are, but rules and overrides must not see a staging folder's name.
fn rename(library: &mut Library, id: SkillId, installed_as: &str) {
    let skill = &mut library.skills[id];
    installed_as.clone_into(&mut skill.dirname);
    if skill.front.text("name").is_none() {
        installed_as.clone_into(&mut skill.name);
        library.names.retain(|_, copies| {
            copies.retain(|&copy| copy != id);
            !copies.is_empty()
        });
        library
            .names
            .entry(installed_as.to_owned())
            .or_default()
            .push(id);
    }
}
