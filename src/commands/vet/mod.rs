//! Runs the pipeline on a skill as if it were installed.

mod before;

use std::path::{Path, PathBuf};

use before::Before;

use super::scope::Scope;
use crate::agents::Library;
use crate::agents::discovery::Discovery;
use crate::agents::inventory::Inventory;
use crate::agents::not_loaded::Obstacle;
use crate::agents::root::{Entry, Root, RootKind};
use crate::agents::status::BlockKind;
use crate::agents::view::AgentView;
use crate::base::{Error, Host, Result, Text, files, paths};
use crate::rules::finding::{Finding, Topic};
use crate::rules::losses::{self, Loss};
use crate::rules::verdict::Level;
use crate::rules::{About, Pipeline, Wanted};
use crate::settings::Settings;
use crate::settings::rules::Severity;
use crate::skills::SkillId;
use crate::skills::walk::Found;
use crate::store::cache::Cache;

/// How a skill comes, which decides where it lands and what it replaces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    /// Into the default agent's strongest root. Folders of its name in other roots stay.
    Install,
    /// In place of the folder of its name.
    Update,
    /// A new text for every folder of its name, with no question of what it costs other skills.
    Revision,
}

pub struct Vetted {
    /// All but those of the overlap rule.
    pub findings: Vec<Flaw>,
    /// The high ones, the strongest first, one for each name.
    pub overlaps: Vec<Overlap>,
    /// What it would cost other skills, the worst first.
    pub losses: Vec<Loss>,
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
    /// It holds only if the skill goes to another agent than the default one.
    pub is_conditional: bool,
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
    arrival: Arrival,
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
    let registry = scope.locations(host, settings)?.registry;
    let cache = Cache::open(host).and_then(|cache| cache.of_scans(settings, &registry));
    let (discovery, memos) = rayon::join(
        || scope.discover(host, settings),
        || cache.map(|cache| cache.load_memos()),
    );
    let mut discovery = discovery?;
    let before = (arrival != Arrival::Revision).then(|| Before::of(&discovery));
    let root = destination(&discovery, installed_as, arrival);
    let inventory = &mut discovery.inventory;
    let places = replaced(inventory, root, installed_as, arrival);
    let is_update = !places.is_empty();
    inventory.retain(|other| other.real_dir != found.real_dir && !places.contains(&other.real_dir));
    let id = place(inventory, root, found, installed_as);
    let mut library = match &memos {
        Some(memos) => Library::read_knowing(discovery, settings, &memos.hashes)?,
        None => Library::read(discovery, settings)?,
    };
    rename(&mut library, id, installed_as);
    if let Some(memos) = memos {
        memos.hand_out(&mut library.skills);
    }

    let losses = before.map_or_else(Vec::new, |before| {
        let before = before.views(&mut library, id, settings);
        losses::of(host, pipeline, &library, &before, id)
    });

    let focus: Vec<bool> = library.ids().map(|skill| skill == id).collect();
    let assessment = pipeline.run(&library, &focus, &[Wanted::Findings, Wanted::Pairs]);
    let skill = &library.skills[id];
    // A namesake is an earlier version, unless this is a second copy that arrives under a new folder name.
    let is_itself = |other: SkillId| {
        library.skills[other].name == skill.name
            && (is_update || skill.name == installed_as || library.is_shipped(other))
    };
    let is_no_rival = |other: SkillId| is_itself(other) || is_turned_off(&library, other);
    let mut overlaps: Vec<Overlap> = Vec::new();
    for pair in assessment
        .pairs
        .into_iter()
        .filter(|pair| pair.level == Level::High && pair.has(id))
    {
        let other = if pair.a == id { pair.b } else { pair.a };
        let name = &library.skills[other].name;
        if !is_no_rival(other)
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
    let findings = findings.filter(|finding| {
        finding.topic != Topic::Overlap && !finding.other.is_some_and(is_no_rival)
    });
    let rules = pipeline.catalogue();
    let findings = findings.map(|finding| Flaw {
        severity: unsoftened(&finding, &rules),
        rule: finding.rule,
        message: finding.message,
        file: finding
            .file
            .unwrap_or_else(|| files::file_name(&skill.path).into()),
        line: finding.line,
        is_conditional: finding.topic == Topic::Conditional,
        leaves_a_gap: matches!(finding.topic, Topic::Unread | Topic::Overflow),
    });
    let vetted = Vetted {
        findings: findings.collect(),
        overlaps,
        losses,
        failures: library.errors().chain(assessment.failures).collect(),
    };
    // Freeing a large library is slow, and the answer need not wait for it.
    rayon::spawn(move || drop(library));
    Ok(vetted)
}

/// A stranger can call anything an example, so that earns a newcomer nothing.
fn unsoftened(finding: &Finding, rules: &[(About, bool)]) -> Severity {
    match rules.iter().find(|(rule, _)| rule.id == finding.rule) {
        Some((rule, _)) if finding.topic == Topic::Example => rule.severity,
        _ => finding.severity,
    }
}

/// One of the default agent's roots, so that this agent's limits apply to the skill.
fn destination(discovery: &Discovery, installed_as: &str, arrival: Arrival) -> Option<usize> {
    let roots = &discovery.agents().next()?.roots;
    let is_updated = |&&root: &&usize| {
        let root = &discovery.inventory.roots[root];
        arrival == Arrival::Update && !root.kind.is_shipped && root.dir.join(installed_as).exists()
    };
    roots.iter().find(is_updated).or(roots.first()).copied()
}

/// The folders that the skill takes the place of, with links resolved.
fn replaced(
    inventory: &Inventory,
    destination: Option<usize>,
    installed_as: &str,
    arrival: Arrival,
) -> Vec<PathBuf> {
    let roots = match destination {
        Some(root) if arrival != Arrival::Revision => &inventory.roots[root..=root],
        _ => &inventory.roots,
    };
    roots
        .iter()
        .filter_map(|root| paths::canonical(root.dir.join(installed_as)).ok())
        .collect()
}

/// Whether the settings keep it from every agent that has it in a root.
fn is_turned_off(library: &Library, skill: SkillId) -> bool {
    let mut reaching = library
        .agents
        .iter()
        .filter(|agent| agent.reaches(skill))
        .peekable();
    reaching.peek().is_some() && reaching.all(|agent| is_off_for(agent, skill))
}

fn is_off_for(agent: &AgentView, skill: SkillId) -> bool {
    let name_holder = match agent.refused.get(&skill).map(|reason| reason.obstacle) {
        Some(Obstacle::TurnedOff) => return true,
        Some(Obstacle::Shadowed { by }) => by,
        _ => skill,
    };
    let switches = [
        BlockKind::TurnedOff,
        BlockKind::ShippedNotAllowed,
        BlockKind::NotForThisAgent,
    ];
    agent
        .get(name_holder)
        .is_some_and(|loaded| switches.iter().any(|&kind| loaded.status.has(kind)))
}

/// Puts the skill in the root.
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
    // Its turn among its neighbours decides who keeps a name, and who is past a count limit.
    let entries = &mut inventory.roots[root].entries;
    let turn = entries.iter().position(|entry| entry.path > path);
    entries.insert(
        turn.unwrap_or(entries.len()),
        Entry {
            skill,
            path,
            passed_over: None,
        },
    );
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
