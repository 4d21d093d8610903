//! Builds the next registry, and with it decides what has not been said before.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::agents::Library;
use crate::base::Text;
use crate::guides::plan::{Outcome, Plan};
use crate::rules::Assessment;
use crate::rules::finding::{Finding, Topic};
use crate::rules::verdict::Pair;
use crate::settings::classes::Visibility;
use crate::skills::SkillId;
use crate::store::registry::access::{Standings, Untold};
use crate::store::registry::compare::Changes;
use crate::store::registry::{self, Entry, Registry};

const AWAITING_LINK: &str = "awaiting-link";

pub struct NextRegistry<'a> {
    library: &'a Library,
    changes: &'a Changes,
    old: &'a Registry,
    entries: BTreeMap<String, Entry>,
    /// How many findings with each fingerprint a name has had in this scan.
    alike: HashMap<(&'a str, String), usize>,
    /// A skill came or changed, which may have pushed another out of a prompt.
    is_any_touched: bool,
}

impl<'a> NextRegistry<'a> {
    pub fn new(
        library: &'a Library,
        assessment: &Assessment,
        changes: &'a Changes,
        old: &'a Registry,
    ) -> Self {
        let mut entries = BTreeMap::new();
        for (name, copies) in &library.names {
            let skill = &library.skills[copies[0]];
            let own = changes.copies[copies[0]].clone();
            let before = old.skills.get(name);
            // What a failed rule said last time may still hold, and must not be news when it works again.
            let kept = |mark: &&String| *mark == AWAITING_LINK || !assessment.failures.is_empty();
            let entry = Entry {
                path: own.path,
                dirname: skill.dirname.clone(),
                description: skill.description.clone(),
                hash: own.hash,
                files_hash: Some(own.files_hash),
                copies: copies[1..]
                    .iter()
                    .map(|&id| changes.copies[id].clone())
                    .collect(),
                adopted: before.is_some_and(|entry| entry.adopted || entry.is_predecessors()),
                internal: assessment.visibility[copies[0]].value == Visibility::Internal,
                reported: before
                    .iter()
                    .flat_map(|entry| &entry.reported)
                    .filter(kept)
                    .cloned()
                    .collect(),
                mark_scheme: registry::MARK_SCHEME,
                former_names: before
                    .map(|entry| entry.former_names.clone())
                    .unwrap_or_default(),
                others: before.map(|entry| entry.others.clone()).unwrap_or_default(),
            };
            entries.insert(name.clone(), entry);
        }
        entries.extend(
            changes
                .frozen
                .iter()
                .filter_map(|name| Some((name.clone(), old.skills.get(name)?.clone()))),
        );
        Self {
            library,
            changes,
            old,
            entries,
            alike: HashMap::default(),
            is_any_touched: changes.touched.contains(&true),
        }
    }

    /// Marks something about `name` as told, and says whether it had not been.
    fn tell(&mut self, name: &str, mark: String) -> bool {
        let untold = self
            .old
            .skills
            .get(name)
            .is_none_or(|entry| !entry.reported.contains(&mark));
        if let Some(entry) = self
            .entries
            .get_mut(name)
            .filter(|entry| !entry.reported.contains(&mark))
        {
            entry.reported.push(mark);
            entry.reported.sort();
        }
        untold
    }

    /// Marks a finding as told. It is news if its skill is new or changed, or a new rule or neighbour brought it.
    pub fn is_news(&mut self, finding: &Finding) -> bool {
        let arrived = &self.changes.arrived;
        // What came with the agent is not the operator's to mend.
        if self.library.is_shipped(finding.skill) && finding.topic != Topic::Prompt {
            return false;
        }
        if finding.topic == Topic::Overlap {
            return arrived[finding.skill] || finding.other.is_some_and(|other| arrived[other]);
        }
        let name = self.library.skills[finding.skill].name.as_str();
        let fingerprint = finding.fingerprint(self.library);
        let count = self.alike.entry((name, fingerprint.clone())).or_default();
        *count += 1;
        let mark = format!("{fingerprint}-{count}");
        let is_untold = self.tell(name, mark);
        self.changes.touched[finding.skill] || (is_untold && !self.predates_upgrade(finding))
    }

    /// On the first scan after the marks changed, what no change to a skill explains counts as told.
    fn predates_upgrade(&self, finding: &Finding) -> bool {
        let entry = self
            .old
            .skills
            .get(&self.library.skills[finding.skill].name);
        let is_explained = finding
            .other
            .is_some_and(|other| self.changes.touched[other])
            || (finding.topic == Topic::Prompt && self.is_any_touched);
        entry.is_some_and(Entry::has_outdated_marks) && !is_explained
    }

    /// A file is checked for overlap when it arrives, against the skills of other names.
    pub fn is_new_pair(&self, pair: &Pair) -> bool {
        let library = self.library;
        let sides = [pair.a, pair.b];
        sides.iter().any(|&id| self.changes.arrived[id])
            && library.skills[pair.a].name != library.skills[pair.b].name
            && !sides.iter().any(|&id| library.is_dormant(id))
            && !sides.iter().all(|&id| library.is_shipped(id))
    }

    /// The guides are now filed under today's names.
    pub fn forget_former_names(&mut self) {
        for entry in self.entries.values_mut() {
            entry.former_names.clear();
        }
    }

    pub fn guide_notices(&mut self, plan: &Plan, scope: &str) -> Vec<Text> {
        self.link_notice(plan, scope)
            .into_iter()
            .chain(self.broken_link_notices(plan))
            .chain(plan.notes.clone())
            .collect()
    }

    fn broken_link_notices(&mut self, plan: &Plan) -> Vec<Text> {
        let untold = plan
            .broken_links
            .iter()
            .filter(|(name, [file, _])| self.tell(name, format!("no-guide {file}")));
        let notice = |(name, [file, rival]): (&String, &[String; 2])| {
            text!(
                "rules.toml links {name} to the guide {file}, which is not there. Did you mean {rival}?",
                "rules.toml 把 {name} 关联到指南 {file}，但该文件不存在。是不是 {rival}？"
            )
        };
        untold.map(notice).collect()
    }

    /// That the model has no answer about a skill is told once for each version.
    pub fn is_new_model_failure(&mut self, id: SkillId) -> bool {
        self.tell(&self.library.skills[id].name, "offline-guide".into()) || self.changes.touched[id]
    }

    fn link_notice(&mut self, plan: &Plan, scope: &str) -> Option<Text> {
        let awaiting = plan
            .outcomes
            .iter()
            .filter(|(_, outcome)| **outcome == Outcome::AwaitingLink);
        let names: Vec<&String> = awaiting
            .map(|(name, _)| name)
            .filter(|name| self.tell(name, AWAITING_LINK.into()))
            .collect();
        names.first()?;
        let names = Text::list(&names, 40);
        let guides = Text::list(&plan.unclaimed, 10);
        Some(text!(
            "No guide was written for {names}, because one of these may be theirs: {guides}. Link each in rules.toml (a [[skill]] with its name as `id` and the file as `guide`), or write a new one: skill-guardian guide NAME{scope}",
            "未给 {names} 生成指南，因为这些已有指南可能就是它们的：{guides}。请在 rules.toml 中逐个关联（添加 [[skill]]，`id` 填名称，`guide` 填文件名），或另写一份：skill-guardian guide 名称{scope}";
            names, guides
        ))
    }

    /// Its time, language, strays, access and last report are still to be filled in.
    pub fn finish(self) -> Registry {
        Registry {
            version: registry::VERSION,
            last_scan: None,
            last_report: None,
            language: None,
            mentioned_agents: self.old.mentioned_agents.clone(),
            skills: self.entries,
            strays: Vec::new(),
            access: Standings::new(),
            untold: Untold::default(),
            others: self.old.others.clone(),
        }
    }
}

/// Takes back the marks that this scan gave a name, so that its problems are news again.
pub fn put_off(name: &str, old: &Registry, next: &mut Registry) {
    if let (Some(before), Some(entry)) = (old.skills.get(name), next.skills.get_mut(name)) {
        entry.reported.retain(|mark| before.reported.contains(mark));
    }
}

/// Says so when skills that were there before lost their place in a prompt to newcomers.
pub fn crowding_notice(
    library: &Library,
    changes: &Changes,
    unreported: &[Finding],
) -> Option<Text> {
    let pushed = unreported
        .iter()
        .filter(|finding| finding.topic == Topic::Prompt && !changes.touched[finding.skill]);
    let pushed: Vec<&String> = pushed
        .map(|finding| &library.skills[finding.skill].name)
        .collect();
    let full = library
        .agents
        .iter()
        .filter(|agent| agent.dropped().next().is_some());
    let included = full.flat_map(|agent| agent.listed());
    let newcomers: BTreeSet<&String> = included
        .filter(|loaded| changes.arrived[loaded.skill])
        .map(|loaded| &loaded.name)
        .collect();
    if pushed.is_empty() || newcomers.is_empty() {
        return None;
    }
    let newcomers = Text::list(&Vec::from_iter(newcomers), 5);
    let pushed = Text::list(&pushed, 10);
    Some(text!(
        "Adding {newcomers} pushed {pushed} out of the prompt. `skill-guardian snapshot` says what to trim or raise.",
        "新增的 {newcomers} 把 {pushed} 挤出了提示词。`skill-guardian snapshot` 会说明该精简什么或调高哪项设置。";
        newcomers, pushed
    ))
}
