//! Every skill that was found and read, with what each agent makes of it.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;

use super::inventory::{BlindSpot, Inventory};
use super::known;
use super::not_loaded::Obstacle;
use super::reading::Reading;
use super::view::AgentView;
use crate::agents::discovery::Discovery;
use crate::agents::product::Install;
use crate::agents::root::{Root, RootKind};
use crate::base::error::suggestion;
use crate::base::progress::Progress;
use crate::base::{Error, Host, Result, files, limits, paths};
use crate::settings::Settings;
use crate::skills::known_hashes::KnownHashes;
use crate::skills::stray::Stray;
use crate::skills::{Skill, SkillId, room, with_ids};

pub struct Library {
    pub skills: Vec<Skill>,
    /// For each skill, the kind of the strongest root that it is in.
    root_kinds: Vec<RootKind>,
    /// The default agent comes first.
    pub agents: Vec<AgentView>,
    /// The copies of each name, starting with the one that the default agent gets.
    pub names: BTreeMap<String, Vec<SkillId>>,
    pub inventory: Inventory,
    pub installs: Vec<Box<dyn Install>>,
    /// The products for which files are judged in place of the installed ones.
    pub asked: Vec<String>,
}

impl Library {
    pub fn read(discovery: Discovery, settings: &Settings) -> Result<Self> {
        Self::read_knowing(discovery, settings, &KnownHashes::default())
    }

    pub fn read_knowing(
        discovery: Discovery,
        settings: &Settings,
        hashes: &KnownHashes,
    ) -> Result<Self> {
        let secrets = settings.masker()?;
        let Discovery {
            mut inventory,
            installs,
        } = discovery;
        let progress = Progress::new("reading", inventory.found.len());
        let sizes = inventory.found.iter().map(|found| found.stamp.size);
        let sizes = sizes.filter(|size| *size <= limits::SKILL_FILE_BYTES);
        let share = room::fair_share(sizes.collect(), limits::LIBRARY_TEXT_BYTES);
        let skills: Vec<Skill> = inventory
            .found
            .par_iter()
            .map(|found| room::cut_to(Skill::read_knowing(found, hashes), share).masked(&secrets))
            .inspect(|_| progress.step())
            .collect();

        let mut agents = Vec::new();
        for installed in &installs {
            for agent in &installed.agents {
                let roots: Vec<&Root> = agent
                    .roots
                    .iter()
                    .map(|&root| &inventory.roots[root])
                    .collect();
                let mut view = installed.install.view(agent, &roots, &skills, settings);
                view.own_roots = own_roots(&roots);
                agents.push(view);
            }
        }

        let mut root_kinds = vec![RootKind::FOLDER; skills.len()];
        for root in inventory.roots.iter().rev() {
            for entry in &root.entries {
                root_kinds[entry.skill] = root.kind;
            }
        }

        let mut names: BTreeMap<String, Vec<SkillId>> = BTreeMap::new();
        for (id, skill) in with_ids(&skills) {
            match skill.read_error() {
                Some(cause) => {
                    let error = Error::reading(&skill.path, cause);
                    inventory.blind.push(BlindSpot {
                        path: skill.path.clone(),
                        error,
                    });
                }
                // Names stand for folders, which are tracked, shared and restored.
                None if skill.is_command => {}
                None => names.entry(skill.name.clone()).or_default().push(id),
            }
        }
        for copies in names.values_mut() {
            copies.sort_by_key(|&id| {
                let first_agent = agents.iter().position(|agent| agent.get(id).is_some());
                (
                    first_agent.unwrap_or(usize::MAX),
                    skills[id].dirname != skills[id].name,
                )
            });
        }
        let installs = installs
            .into_iter()
            .map(|installed| installed.install)
            .collect();
        Ok(Self {
            skills,
            root_kinds,
            agents,
            names,
            inventory,
            installs,
            asked: Vec::new(),
        })
    }

    /// The ids of the products for which this skill's file is judged.
    pub fn products_for(&self, skill: SkillId) -> Vec<&str> {
        if !self.asked.is_empty() {
            return self.asked.iter().map(String::as_str).collect();
        }
        let reaching = self.agents.iter().filter(|agent| agent.reaches(skill));
        let mut products: Vec<&str> = reaching.map(|agent| agent.product.as_str()).collect();
        products.dedup();
        products
    }

    /// Whether this product's demands apply to the skill. With no agent to go by, every product's do.
    pub fn concerns(&self, product: &str, skill: SkillId) -> bool {
        (self.agents.is_empty() && self.asked.is_empty())
            || self.products_for(skill).contains(&product)
    }

    /// What each of [`Self::products_for`] would make of `file` in this skill's place.
    pub fn readings(
        &self,
        settings: &Settings,
        skill: SkillId,
        file: &Skill,
    ) -> Vec<(String, Reading)> {
        let wanted = self.products_for(skill);
        let mut readings = Vec::new();
        for product in known::products(settings)
            .iter()
            .filter(|product| wanted.contains(&product.id()))
        {
            let reading = match product.read_alone(file) {
                Reading::NotModelled => self.refusal(product.id(), skill),
                reading => reading,
            };
            readings.push((product.id().to_owned(), reading));
        }
        readings
    }

    /// A product that reads no file alone may still have been seen to reject this one.
    fn refusal(&self, product: &str, skill: SkillId) -> Reading {
        self.agents
            .iter()
            .filter(|agent| agent.product == product)
            .filter_map(|agent| agent.refused.get(&skill))
            .find(|reason| reason.obstacle == Obstacle::Invalid)
            .map_or(Reading::NotModelled, |reason| {
                Reading::Refused(reason.why.clone())
            })
    }

    /// Adds, after the skills, what was meant to be one, so that findings can be about it. It gets no name and no agent.
    pub fn add_strays(&mut self, strays: Vec<Stray>) {
        for stray in strays {
            self.skills.push(stray.into_skill());
            self.root_kinds.push(RootKind::FOLDER);
        }
    }

    /// A library that holds nothing else.
    pub fn of_strays(strays: Vec<Stray>, settings: &Settings) -> Result<Self> {
        let mut library = Self::read(Discovery::default(), settings)?;
        library.add_strays(strays);
        Ok(library)
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = SkillId> + Clone + use<> {
        SkillId::all(self.skills.len())
    }

    /// Whether the skill came with an agent, and is not the operator's to edit.
    pub fn is_shipped(&self, skill: SkillId) -> bool {
        self.root_kinds[skill].is_shipped
    }

    /// The skill that stands for each name.
    pub fn primaries(&self) -> impl Iterator<Item = SkillId> {
        self.names.values().map(|copies| copies[0])
    }

    /// The skills meant by a name, a folder's name or a path.
    pub fn find(&self, host: &Host, wanted: &str) -> Result<Vec<SkillId>> {
        let mut found = self.names.get(wanted).cloned().unwrap_or_default();
        if found.is_empty() {
            found = self
                .ids()
                .filter(|&id| self.skills[id].dirname == wanted)
                .collect();
        }
        if found.is_empty() {
            let mut loaded = self.agents.iter().flat_map(|agent| &agent.loaded);
            found.extend(
                loaded
                    .find(|loaded| loaded.name == wanted)
                    .map(|loaded| loaded.skill),
            );
        }
        if found.is_empty() {
            found = self.at_path(&host.absolute(wanted)).into_iter().collect();
        }
        if found.is_empty() {
            let strays = super::strays::find(&self.inventory.roots, &|_| false);
            if let Some(stray) = strays.iter().find(|stray| stray.name == wanted) {
                return Err(stray.to_error());
            }
            let hint = suggestion(wanted, self.names.keys().map(String::as_str));
            return Err(Error::usage(text!(
                "there is no skill `{wanted}`.{hint} `skill-guardian list` shows them all.",
                "找不到 Skill `{wanted}`。{hint}可用 `skill-guardian list` 查看全部。";
                hint
            )));
        }
        Ok(found)
    }

    /// Whether an exemption for `name` is this skill's. Anyone can write a name in frontmatter, so that
    /// counts only while no skill in a folder of another name answers to it.
    pub fn is_meant_by(&self, name: &str, skill: SkillId) -> bool {
        let skill = &self.skills[skill];
        let is_rival = |other: &Skill| {
            (other.name == name || other.dirname == name) && other.dirname != skill.dirname
        };
        skill.dirname == name || (skill.name == name && !self.skills.iter().any(is_rival))
    }

    /// The skill with this folder or `SKILL.md`.
    pub fn at_path(&self, path: &Path) -> Option<SkillId> {
        let command = paths::canonical(path)
            .ok()
            .and_then(|real| self.inventory.in_real_dir(&real));
        if command.is_some() {
            return command;
        }
        let dir = if path.is_file() {
            files::parent(path)
        } else {
            path
        };
        self.inventory.in_real_dir(&paths::canonical(dir).ok()?)
    }

    /// The agent of this id, or else the default one.
    pub fn agent(&self, id: Option<&str>) -> Result<&AgentView> {
        let answers_to = |agent: &AgentView, id: &str| {
            agent.id == id
                || self
                    .installs
                    .iter()
                    .any(|install| agent.id == install.agent_id(id))
        };
        let mut agents = self.agents.iter();
        let found = agents.find(|agent| id.is_none_or(|id| answers_to(agent, id)));
        found.ok_or_else(|| self.no_such_agent(id.unwrap_or_default()))
    }

    fn no_such_agent(&self, id: &str) -> Error {
        if self.agents.is_empty() {
            return Error::usage(text!(
                "this needs an installed agent, and --root names none. Leave --root out.",
                "此操作需要已安装的智能体，而 --root 不涉及智能体。请去掉 --root。"
            ));
        }
        let ids: Vec<&str> = self.agents.iter().map(|agent| agent.id.as_str()).collect();
        let hint = suggestion(id, ids.iter().copied());
        let known = ids.join(", ");
        Error::usage(text!(
            "there is no agent `{id}`; there are {known}.{hint}",
            "没有智能体 `{id}`，现有：{known}。{hint}";
            hint
        ))
    }

    /// The ids of the agents that load this skill.
    pub fn loaders(&self, skill: SkillId) -> Vec<&str> {
        self.agents
            .iter()
            .filter(|agent| agent.get(skill).is_some())
            .map(|agent| agent.id.as_str())
            .collect()
    }

    /// The ids of the agents that can use some skill of this name.
    pub fn users_of(&self, name: &str) -> Vec<&str> {
        let copies = self.names.get(name).map_or(&[][..], Vec::as_slice);
        self.agents
            .iter()
            .filter(|agent| copies.iter().any(|&copy| agent.can_use(copy)))
            .map(|agent| agent.id.as_str())
            .collect()
    }

    /// The agents that can use both skills.
    pub fn common_users(&self, a: SkillId, b: SkillId) -> Vec<&str> {
        let both = self
            .agents
            .iter()
            .filter(|agent| agent.can_use(a) && agent.can_use(b));
        both.map(|agent| agent.id.as_str()).collect()
    }

    pub fn common_loaders(&self, a: SkillId, b: SkillId) -> Vec<&str> {
        let both = self
            .agents
            .iter()
            .filter(|agent| agent.get(a).is_some() && agent.get(b).is_some());
        both.map(|agent| agent.id.as_str()).collect()
    }

    /// Whether each of the two is loaded, and none by the other's agents.
    pub fn serve_apart(&self, a: SkillId, b: SkillId) -> bool {
        self.common_loaders(a, b).is_empty()
            && !self.loaders(a).is_empty()
            && !self.loaders(b).is_empty()
    }

    /// A skill that came with an agent, and that no agent can use, is nobody's concern.
    pub fn is_dormant(&self, skill: SkillId) -> bool {
        self.is_shipped(skill) && !self.agents.iter().any(|agent| agent.can_use(skill))
    }

    pub fn errors(&self) -> impl Iterator<Item = Error> {
        self.inventory.blind.iter().map(|spot| spot.error.clone())
    }
}

/// Those that are there already, or else all that could be made.
fn own_roots(roots: &[&Root]) -> Vec<std::path::PathBuf> {
    let own = roots
        .iter()
        .filter(|root| !root.kind.is_shipped && root.dir.ends_with("skills"));
    let (present, absent): (Vec<_>, Vec<_>) = own
        .map(|root| root.dir.clone())
        .partition(|dir| dir.is_dir());
    if present.is_empty() { absent } else { present }
}
