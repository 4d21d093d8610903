//! Decides which skills can go. Each that does has a twin that stays, or transcripts against it.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use super::idle::Idle;
use super::merit::Merit;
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

    /// Retires the copies that no agent loads, since each has a working one of that name.
    pub fn retire_hidden_copies(&mut self) {
        let library = self.library;
        for skill in library.ids() {
            let reaching = library.agents.iter().filter(|agent| agent.reaches(skill));
            let hiders: Option<Vec<SkillId>> = reaching
                .map(|agent| hider(agent, skill).filter(|&by| agent.can_use(by)))
                .collect();
            let hiders = hiders.unwrap_or_default();
            if hiders.is_empty()
                || hiders.iter().any(|by| self.in_projects.contains(by))
                || !self.can_retire(skill)
                || self.plan.retired.contains(&skill)
            {
                continue;
            }
            if self.is_hidden_by_its_copy(skill, hiders[0]) {
                self.retire_the_copy(skill, hiders[0]);
                continue;
            }
            if self.must_stay(skill, Some(hiders[0])) {
                continue;
            }
            let by = self.job.host.shorten(library.skills[hiders[0]].dir());
            let reason = if self.are_identical(skill, hiders[0]) {
                text!(
                    "No agent loads it: the identical {by} hides it.",
                    "没有智能体加载它：完全相同的 {by} 遮蔽了它。"
                )
            } else {
                text!(
                    "No agent loads it: {by} has the same name and hides it. Their files differ.",
                    "没有智能体加载它：同名的 {by} 遮蔽了它。两者的文件不同。"
                )
            };
            self.plan.retire(skill, reason);
        }
    }

    /// Whether `x-copy` hides `x` beside it, and nothing there of that name differs from them.
    fn is_hidden_by_its_copy(&self, original: SkillId, copy: SkillId) -> bool {
        let skills = &self.library.skills;
        let name = &skills[original].name;
        let root = files::parent(skills[original].dir());
        let is_beside = |other: SkillId| files::parent(skills[other].dir()) == root;
        let mut namesakes = self.library.names.get(name).into_iter().flatten();
        skills[original].dirname == *name
            && is_beside(copy)
            && namesakes.all(|&other| !is_beside(other) || self.are_identical(original, other))
            && self.can_retire(copy)
            && !self.kept.contains(&copy)
    }

    fn retire_the_copy(&mut self, original: SkillId, copy: SkillId) {
        let dir = self.job.host.shorten(self.library.skills[original].dir());
        let reason = text!(
            "It is a copy of {dir}, and hides it.",
            "它是 {dir} 的副本，并且遮蔽了原件。"
        );
        self.plan.retire(copy, reason);
    }

    /// Goes from the best skill to the worst, so that a skill gives way only to one that stays.
    pub fn settle_duplicates(&mut self) {
        let mut ranked: Vec<SkillId> = self.twins.keys().copied().collect();
        ranked.retain(|it| !self.in_projects.contains(it) && !self.plan.retired.contains(it));
        ranked.sort_by_cached_key(|&skill| (Reverse(self.merit(skill)), skill));
        let ranks: HashMap<SkillId, usize> = ranked.iter().copied().zip(0..).collect();
        for (rank, &skill) in ranked.iter().enumerate() {
            let mut better = self.twins[&skill].clone();
            better.retain(|(twin, _)| ranks.get(twin).is_some_and(|&other| other < rank));
            better.sort_by_key(|(twin, _)| ranks[twin]);
            let replacement = better
                .iter()
                .find(|(twin, _)| self.replaces_everywhere(*twin, skill));
            if let Some(&(twin, basis)) = replacement.filter(|_| self.can_retire(skill)) {
                if !self.must_stay(skill, Some(twin)) {
                    let reason = self.give_way(skill, twin, basis);
                    self.plan.retire(skill, reason);
                }
                continue;
            }
            for (twin, basis) in better {
                self.turn_off_beside(skill, twin, basis);
            }
        }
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

    /// Turns a skill off for the agents that also have its better twin.
    fn turn_off_beside(&mut self, skill: SkillId, twin: SkillId, basis: Basis) {
        let library = self.library;
        // A switch may go by name, and would then take both.
        if library.skills[skill].name == library.skills[twin].name {
            return;
        }
        let agents: Vec<String> = library
            .agents
            .iter()
            .filter(|agent| agent.can_use(skill) && !self.plan.takes(&agent.id, skill))
            .filter(|agent| self.replaces(agent, twin, skill))
            .filter(|agent| switch::can_switch(library, &agent.id))
            .map(|agent| agent.id.clone())
            .collect();
        if !agents.is_empty() && !self.must_stay(skill, None) {
            let reason = self.give_way(skill, twin, basis);
            self.plan.turn_off(skill, agents, reason);
        }
    }

    /// Whether the agent goes on offering `twin`, to its model and its users, wherever it offers `skill`.
    fn replaces(&self, agent: &AgentView, twin: SkillId, skill: SkillId) -> bool {
        let Some(stays) = agent.get(twin).map(|loaded| &loaded.status) else {
            return false;
        };
        let is_as_visible = agent.get(skill).is_none_or(|goes| {
            (stays.is_for_the_model() || !goes.status.is_for_the_model())
                && (!stays.hidden_from_users || goes.status.hidden_from_users)
        });
        stays.is_offered() && is_as_visible && !self.plan.takes(&agent.id, twin)
    }

    fn replaces_everywhere(&self, twin: SkillId, skill: SkillId) -> bool {
        let library = self.library;
        let namesakes = library.names.get(&library.skills[skill].name);
        let is_covered = |agent: &AgentView| {
            // Retiring a skill brings out those that it hides.
            let mut uncovered = namesakes.into_iter().flatten().copied().filter(|&other| {
                hider(agent, other) == Some(skill) && !self.plan.retired.contains(&other)
            });
            match uncovered.next() {
                None => self.replaces(agent, twin, skill),
                Some(only) => {
                    only == twin && uncovered.next().is_none() && self.are_identical(twin, skill)
                }
            }
        };
        let mut reaching = library.agents.iter().filter(|agent| agent.reaches(skill));
        !self.plan.retired.contains(&twin) && reaching.all(is_covered)
    }

    fn are_identical(&self, a: SkillId, b: SkillId) -> bool {
        let a = &self.library.skills[a];
        let b = &self.library.skills[b];
        a.hash == b.hash && a.supporting.hash() == b.supporting.hash()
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
            && !files.any(|file| file.path.ends_with(crate::skills::walk::SKILL_FILE))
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

    fn merit(&self, id: SkillId) -> Merit {
        let library = self.library;
        let skill = &library.skills[id];
        let agents = library.agents.iter().filter(|it| it.can_use(id)).count();
        Merit {
            is_kept: self.kept.contains(&id),
            loads: !library.loaders(id).is_empty(),
            works: agents > 0,
            uses: self.uses.get(skill.name.as_str()).copied().unwrap_or(0),
            is_named: self.named_by(id).next().is_some(),
            agents,
            is_shipped: library.is_shipped(id),
            files: skill.supporting.files.len(),
            brevity: Reverse(skill.dirname.len()),
        }
    }

    /// Notes that `twin` takes over from `skill`, and says why.
    fn give_way(&mut self, skill: SkillId, twin: SkillId, basis: Basis) -> Text {
        let goes = self.merit(skill);
        if goes.uses > 0 {
            self.heirs.insert(twin);
        }
        let why = self.merit(twin).advantage_over(&goes);
        let skills = &self.library.skills;
        let is_edited = skills[skill].body() != skills[twin].body();
        let twin = self.job.host.shorten(skills[twin].dir());
        match basis {
            Basis::Model => text!(
                "A model found that it does the same job as {twin}, which stays: {why}.",
                "模型判定它与 {twin} 做同一件事。保留后者：{why}。";
                why
            ),
            Basis::Copy | Basis::Rules if is_edited => text!(
                "It is an edited copy of {twin}, which stays: {why}. `skill-guardian diff --against` shows the edits.",
                "它是 {twin} 经过修改的副本。保留后者：{why}。`skill-guardian diff --against` 可查看修改之处。";
                why
            ),
            Basis::Copy | Basis::Rules => text!(
                "It is a copy of {twin}, which stays: {why}.",
                "它是 {twin} 的副本。保留后者：{why}。";
                why
            ),
        }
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
