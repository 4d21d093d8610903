//! Every skill that was found and read, with what each agent makes of it.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;

use super::inventory::{BlindSpot, Inventory};
use super::openclaw;
use super::root::Source;
use super::view::AgentView;
use crate::base::error::suggestion;
use crate::base::progress::Progress;
use crate::base::{Error, Host, Result, files};
use crate::settings::Settings;
use crate::skills::Skill;

pub struct Library {
    /// Everything else refers to a skill by its position here, which is also its position in `inventory.found`.
    pub skills: Vec<Skill>,
    /// The strongest root that each skill is in.
    pub sources: Vec<Source>,
    /// The default agent comes first.
    pub agents: Vec<AgentView>,
    /// The copies of each name, starting with the one that the default agent gets.
    pub names: BTreeMap<String, Vec<usize>>,
    pub inventory: Inventory,
}

impl Library {
    pub fn read(mut inventory: Inventory, settings: &Settings) -> Self {
        let progress = Progress::new("reading", inventory.found.len());
        let skills: Vec<Skill> = inventory.found.par_iter().map(Skill::read).inspect(|_| progress.step()).collect();
        let agents = AgentView::all(&inventory, &skills, settings);
        let mut sources = vec![Source::Folder; skills.len()];
        for root in inventory.roots.iter().rev() {
            root.entries.iter().for_each(|entry| sources[entry.skill] = root.source);
        }
        let mut names: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (at, skill) in skills.iter().enumerate() {
            match skill.read_error() {
                Some(cause) => inventory
                    .blind
                    .push(BlindSpot { path: skill.path.clone(), error: Error::reading(&skill.path, cause) }),
                None => names.entry(skill.name.clone()).or_default().push(at),
            }
        }
        for copies in names.values_mut() {
            copies.sort_by_key(|&at| {
                let first_agent = agents.iter().position(|agent| agent.get(at).is_some());
                (first_agent.unwrap_or(usize::MAX), skills[at].dirname != skills[at].name)
            });
        }
        Self { skills, sources, agents, names, inventory }
    }

    /// The skill that stands for each name.
    pub fn primaries(&self) -> impl Iterator<Item = usize> {
        self.names.values().map(|copies| copies[0])
    }

    /// The skills meant by a name, a folder's name or a path.
    pub fn find(&self, host: &Host, wanted: &str) -> Result<Vec<usize>> {
        let matching = |test: &dyn Fn(usize) -> bool| (0..self.skills.len()).filter(|&at| test(at)).collect::<Vec<_>>();
        let mut found = self.names.get(wanted).cloned().unwrap_or_default();
        if found.is_empty() {
            found = matching(&|at| self.skills[at].dirname == wanted);
        }
        if found.is_empty() {
            found = self.at_path(&host.absolute(wanted)).into_iter().collect();
        }
        if found.is_empty() {
            let hint = suggestion(wanted, self.names.keys().map(String::as_str));
            return Err(Error::usage(text!(
                "there is no skill `{wanted}`.{hint} `skill-guardian list` shows them all.",
                "找不到 Skill `{wanted}`。{hint}可用 `skill-guardian list` 查看全部。";
                hint
            )));
        }
        Ok(found)
    }

    /// The skill with this folder or `SKILL.md`.
    pub fn at_path(&self, path: &Path) -> Option<usize> {
        let real = if path.is_file() { files::parent(path) } else { path }.canonicalize().ok()?;
        self.inventory.found.iter().position(|found| found.real_dir == real)
    }

    /// The agent of this id, or else the default one.
    pub fn agent(&self, id: Option<&str>) -> Result<&AgentView> {
        let is_meant = |agent: &&AgentView| id.is_none_or(|id| agent.id == id || agent.id == openclaw::agent_id(id));
        self.agents.iter().find(is_meant).ok_or_else(|| {
            let (id, known) = (id.unwrap_or_default(), self.agents.iter().map(|agent| agent.id.as_str()));
            let (hint, known) = (suggestion(id, known.clone()), known.collect::<Vec<_>>().join(", "));
            Error::usage(match self.agents.is_empty() {
                true => text!("this needs an installed agent, and --root names none. Leave --root out.", "此操作需要已安装的智能体，而 --root 不涉及智能体。请去掉 --root。"),
                false => text!("there is no agent `{id}`; there are {known}.{hint}", "没有智能体 `{id}`，现有：{known}。{hint}"; hint),
            })
        })
    }

    /// The ids of the agents that load this skill.
    pub fn loaders(&self, skill: usize) -> Vec<&str> {
        self.agents.iter().filter(|agent| agent.get(skill).is_some()).map(|agent| agent.id.as_str()).collect()
    }

    /// The agents that can use both skills.
    pub fn common_users(&self, a: usize, b: usize) -> Vec<&str> {
        let both = self.agents.iter().filter(|agent| agent.can_use(a) && agent.can_use(b));
        both.map(|agent| agent.id.as_str()).collect()
    }

    pub fn common_loaders(&self, a: usize, b: usize) -> Vec<&str> {
        let both = self.agents.iter().filter(|agent| agent.get(a).is_some() && agent.get(b).is_some());
        both.map(|agent| agent.id.as_str()).collect()
    }

    /// Whether each of the two is loaded, and none by the other's agents.
    pub fn serve_apart(&self, a: usize, b: usize) -> bool {
        self.common_loaders(a, b).is_empty() && !self.loaders(a).is_empty() && !self.loaders(b).is_empty()
    }

    /// A skill that came with an agent, and that no agent can use, is nobody's concern.
    pub fn is_dormant(&self, skill: usize) -> bool {
        self.sources[skill].is_shipped() && !self.agents.iter().any(|agent| agent.can_use(skill))
    }

    pub fn errors(&self) -> impl Iterator<Item = Error> {
        self.inventory.blind.iter().map(|spot| spot.error.clone())
    }
}
