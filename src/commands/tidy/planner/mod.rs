//! Decides which skills can go. Each that does has a twin that stays, or transcripts against it.

mod duplicates;
mod hidden;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use super::idle::Idle;
use super::needed;
use super::plan::Plan;
use crate::agents::not_loaded::Obstacle;
use crate::agents::view::AgentView;
use crate::agents::{Library, switch};
use crate::base::{Result, Text, files};
use crate::commands::Job;
use crate::commands::usage::Usage;
use crate::rules::verdict::{Basis, Level, Pair};
use crate::skills::SkillId;
use crate::skills::walk::SKILL_FILE;

pub struct Planner<'a> {
    job: &'a Job<'a>,
    library: &'a Library,
    usage: &'a Usage,
    uses: HashMap<&'a str, u32>,
    /// Each skill's confirmed duplicates.
    twins: HashMap<SkillId, Vec<(SkillId, Basis)>>,
    namers: HashMap<&'a str, BTreeSet<SkillId>>,
    kept: HashSet<SkillId>,
    /// An agent has these in one project only, so they neither go nor replace another.
    in_projects: HashSet<SkillId>,
    /// Those that take over from a skill that was used.
    heirs: HashSet<SkillId>,
    /// Those that would have gone if no other skill named them.
    spared: BTreeSet<&'a str>,
    plan: Plan,
}

impl<'a> Planner<'a> {
    pub fn new(
        job: &'a Job<'a>,
        library: &'a Library,
        pairs: &[Pair],
        usage: &'a Usage,
        keep: &[String],
    ) -> Result<Self> {
        let mut kept = HashSet::new();
        for wanted in keep {
            kept.extend(library.find(job.host, wanted)?);
        }
        let mut twins: HashMap<_, Vec<_>> = HashMap::new();
        for pair in pairs {
            if pair.level == Level::High && pair.basis != Basis::Rules {
                twins.entry(pair.a).or_default().push((pair.b, pair.basis));
                twins.entry(pair.b).or_default().push((pair.a, pair.basis));
            }
        }
        let uses = usage.skills.iter().map(|row| (row.name.as_str(), row.uses));
        Ok(Self {
            job,
            library,
            usage,
            uses: uses.collect(),
            twins,
            namers: needed::namers(library)?,
            kept,
            in_projects: in_projects(job, library),
            heirs: HashSet::new(),
            spared: BTreeSet::new(),
            plan: Plan::default(),
        })
    }

    pub fn turn_off_idle(&mut self, found: Vec<Idle>, min_conversations: u32) {
        let mut unproved = BTreeSet::new();
        for idle in found {
            let skill = idle.skill;
            if idle.conversations < min_conversations {
                unproved.insert(idle.agent);
                continue;
            }
            if self.plan.takes(&idle.agent, skill)
                || self.heirs.contains(&skill)
                || self.in_projects.contains(&skill)
                || !switch::can_switch(self.library, &idle.agent)
                || self.must_stay(skill, None)
            {
                continue;
            }
            let count = idle.conversations;
            let reason = text!(
                "It was offered and never used. Conversations read: {count}.",
                "提供过，但从未用到。已读取 {count} 个对话。"
            );
            self.plan.turn_off(skill, vec![idle.agent], reason);
        }
        if !unproved.is_empty() {
            let agents = Text::list(&Vec::from_iter(unproved), 10);
            self.plan.notes.push(text!(
                "Some unused skills of {agents} stay on, because fewer than {min_conversations} conversations are known since they arrived. `--min-conversations` changes that number.",
                "{agents} 有一些未用过的 Skill 保持启用，因为它们加入之后已知的对话不足 {min_conversations} 个。可用 `--min-conversations` 调整这个数字。";
                agents
            ));
        }
    }

    pub fn finish(mut self) -> Plan {
        if !self.spared.is_empty() {
            let names = Text::list(&Vec::from_iter(self.spared), 10);
            self.plan.notes.push(text!(
                "These stay because another skill names them: {names}.",
                "以下 Skill 被其他 Skill 提到，因此保留：{names}。";
                names
            ));
        }
        if !self.usage.silent_agents.is_empty() {
            let agents = Text::list(&self.usage.silent_agents, 10);
            self.plan.notes.push(text!(
                "No conversation of {agents} is known, so nothing there counts as unused.",
                "没有 {agents} 的对话记录，因此不会把其中任何 Skill 算作未使用。";
                agents
            ));
        }
        self.plan
    }

    fn are_identical(&self, a: SkillId, b: SkillId) -> bool {
        self.library.skills[a].is_identical_to(&self.library.skills[b])
    }

    /// Whether it is a plain folder of the operator's, in an agent's root, with no other skill inside or around it.
    fn can_retire(&self, id: SkillId) -> bool {
        let library = self.library;
        let skill = &library.skills[id];
        let dir = skill.dir();
        let mut roots = library.agents.iter().flat_map(|agent| &agent.own_roots);
        let mut files = skill.supporting.all();
        let mut above = dir.ancestors().skip(1);
        !library.is_shipped(id)
            && !above.any(|folder| library.at_path(folder).is_some())
            && !skill.is_command
            && !self.in_projects.contains(&id)
            && !dir.is_symlink()
            && roots.any(|root| files::parent(dir).starts_with(root))
            && !files.any(|file| file.path.ends_with(SKILL_FILE))
    }

    /// Whether `--keep` or another skill asks for it. `successor` is what would take its place.
    fn must_stay(&mut self, id: SkillId, successor: Option<SkillId>) -> bool {
        if self.kept.contains(&id) {
            return true;
        }
        let skills = &self.library.skills;
        let skill = &skills[id];
        let lives_on = successor.is_some_and(|other| {
            skills[other].name == skill.name && skills[other].dirname == skill.dirname
        });
        // Where the name lives on, only a neighbour can miss the folder, by a relative path.
        let is_named = self.named_by(id).any(|namer| {
            !lives_on || files::parent(skills[namer].dir()) == files::parent(skill.dir())
        });
        if is_named {
            self.spared.insert(&skill.name);
        }
        is_named
    }

    /// A copy holds its original's name without needing it.
    fn named_by(&self, id: SkillId) -> impl Iterator<Item = SkillId> {
        let skills = &self.library.skills;
        let twins = self.twins.get(&id).map_or(&[][..], Vec::as_slice);
        [&skills[id].name, &skills[id].dirname]
            .into_iter()
            .filter_map(|name| self.namers.get(name.as_str()))
            .flatten()
            .copied()
            .filter(move |&namer| skills[namer].name != skills[id].name)
            .filter(move |&namer| !twins.contains(&(namer, Basis::Copy)))
    }
}

fn hider(agent: &AgentView, skill: SkillId) -> Option<SkillId> {
    match agent.refused.get(&skill)?.obstacle {
        Obstacle::Shadowed { by } => Some(by),
        _ => None,
    }
}

/// The skills in roots such as `<project>/.claude/skills`.
fn in_projects(job: &Job, library: &Library) -> HashSet<SkillId> {
    let origin = &job.settings.origin;
    let named = job.settings.scan.projects.iter();
    let mut projects: Vec<PathBuf> = named.map(|dir| origin.resolve(job.host, dir)).collect();
    projects.extend(job.host.cwd.ancestors().map(PathBuf::from));
    let home = job.host.expand("~", &job.host.cwd);
    let mut skills = HashSet::new();
    for root in &library.inventory.roots {
        let holder = files::parent(&root.dir);
        let project = files::parent(holder);
        if files::file_name(holder).starts_with('.')
            && project != home
            && projects.iter().any(|known| known == project)
        {
            skills.extend(root.entries.iter().map(|entry| entry.skill));
        }
    }
    skills
}
