//! Copies that another of the same name hides.

use super::{Planner, hider};
use crate::base::files;
use crate::skills::SkillId;

impl Planner<'_> {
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
}
