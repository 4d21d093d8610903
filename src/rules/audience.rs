//! Which skills a rule speaks about: its `agents`, `paths` and `skip`, and a skill's `suppress`.

use std::collections::HashMap;
use std::path::Path;

use crate::agents::status::BlockKind;
use crate::agents::view::AgentView;
use crate::agents::{Library, known};
use crate::base::error::suggestion;
use crate::base::{Host, Result, Text, files};
use crate::settings::rules::RuleEntry;
use crate::settings::{Globs, Settings};
use crate::skills::SkillId;
use crate::skills::walk::SKILL_FILE;

/// The keys of one `[[rule]]` that choose skills.
pub struct Selection<'a> {
    entry: &'a RuleEntry,
    paths: Option<Globs>,
    skipped: Globs,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Inside,
    /// `agents` or `paths` leave it out.
    Outside,
    Skipped,
}

impl<'a> Selection<'a> {
    /// One for each rule that has such keys.
    pub fn all(host: &Host, settings: &'a Settings) -> Result<Vec<Self>> {
        let mut selections = Vec::new();
        for entry in &settings.rules {
            if entry.agents.is_empty() && entry.paths.is_empty() && entry.skip.is_empty() {
                continue;
            }
            let globs = |written: &[String]| Globs::of_places(written, host, &settings.origin);
            let mut skipped = entry.skip.clone();
            skipped.retain(|word| Globs::is_glob(word));
            selections.push(Self {
                entry,
                paths: (!entry.paths.is_empty())
                    .then(|| globs(&entry.paths))
                    .transpose()?,
                skipped: globs(&skipped)?,
            });
        }
        Ok(selections)
    }

    fn standing(&self, library: &Library, id: SkillId, places: &[&Path]) -> Standing {
        let is_named = |name: &String| library.is_meant_by(name, id);
        if self.entry.skip.iter().any(is_named) || places.iter().any(|place| self.skips(place)) {
            Standing::Skipped
        } else if self.is_for_its_agents(library, id)
            && places.iter().any(|place| self.covers(place))
        {
            Standing::Inside
        } else {
            Standing::Outside
        }
    }

    /// A glob goes by the folder alone, since anyone can write a name that fits it.
    fn skips(&self, place: &Path) -> bool {
        self.skipped.matches(files::parent(place)) || self.skipped.matches_by_path(place)
    }

    fn covers(&self, place: &Path) -> bool {
        let paths = self.paths.as_ref();
        paths.is_none_or(|globs| place.ancestors().any(|path| globs.matches(path)))
    }

    /// With no agent to ask, any of them may get the skill.
    fn is_for_its_agents(&self, library: &Library, id: SkillId) -> bool {
        let mut named = library
            .agents
            .iter()
            .filter(|agent| self.names(library, agent));
        self.entry.agents.is_empty()
            || library.agents.is_empty()
            || named.any(|agent| can_get(library, agent, id))
    }

    fn names(&self, library: &Library, agent: &AgentView) -> bool {
        let written = &self.entry.agents;
        written.is_empty() || written.iter().any(|name| answers_to(library, agent, name))
    }

    /// The agents of the default one's product for which the rule would hold, were the skill installed there.
    fn other_homes<'l>(&self, library: &'l Library, id: SkillId) -> Vec<&'l str> {
        let Some((default, others)) = library.agents.split_first() else {
            return Vec::new();
        };
        let file = Path::new(&library.skills[id].dirname).join(SKILL_FILE);
        others
            .iter()
            .filter(|agent| agent.product == default.product && self.names(library, agent))
            .filter(|agent| {
                self.paths.is_none()
                    || agent
                        .own_roots
                        .iter()
                        .any(|root| self.covers(&root.join(&file)))
            })
            .map(|agent| agent.id.as_str())
            .collect()
    }
}

fn answers_to(library: &Library, agent: &AgentView, name: &str) -> bool {
    let mut spellings = library
        .installs
        .iter()
        .map(|install| install.agent_id(name));
    agent.id == name || agent.product == name || spellings.any(|id| id == agent.id)
}

/// A skill that is broken, shadowed or off still counts: it is one step from being loaded.
fn can_get(library: &Library, agent: &AgentView, id: SkillId) -> bool {
    if let Some(loaded) = agent.get(id) {
        return !loaded.status.has(BlockKind::NotForThisAgent);
    }
    let is_stray = id >= SkillId::new(library.inventory.found.len());
    let is_in = |root: &std::path::PathBuf| library.skills[id].path.starts_with(root);
    agent.reaches(id) || (is_stray && agent.own_roots.iter().any(is_in))
}

/// What the settings make of each rule and each skill of one library.
pub struct Audience<'a> {
    library: &'a Library,
    settings: &'a Settings,
    rules: HashMap<&'a str, (&'a Selection<'a>, Vec<Standing>)>,
}

impl<'a> Audience<'a> {
    pub fn new(
        selections: &'a [Selection<'a>],
        settings: &'a Settings,
        library: &'a Library,
    ) -> Self {
        let mut rules = HashMap::new();
        if !selections.is_empty() {
            let places = places(library);
            for selection in selections {
                let standing = |id: SkillId| selection.standing(library, id, &places[id]);
                rules.insert(
                    selection.entry.id.as_str(),
                    (selection, library.ids().map(standing).collect()),
                );
            }
        }
        Self {
            library,
            settings,
            rules,
        }
    }

    fn is(&self, standing: Standing, rule: &str, skill: SkillId) -> bool {
        self.rules
            .get(rule)
            .is_some_and(|(_, standings)| standings[skill] == standing)
    }

    /// By `skip` or `suppress`.
    pub fn is_exempt(&self, rule: &str, skill: SkillId) -> bool {
        let overrides = self.library.skills[skill].overrides(self.settings);
        self.is(Standing::Skipped, rule, skill)
            || overrides.is_some_and(|entry| {
                entry.suppress.iter().any(|id| id == rule)
                    && self.library.is_meant_by(&entry.id, skill)
            })
    }

    /// Whether the rule may speak of these skills together: none is exempt, and one is in its scope.
    pub fn admits(&self, rule: &str, skills: &[SkillId]) -> bool {
        skills.iter().all(|&skill| !self.is_exempt(rule, skill))
            && skills
                .iter()
                .any(|&skill| !self.is(Standing::Outside, rule, skill))
    }

    /// For a skill that is yet to be installed: the other agents with which it would be in the rule's scope.
    pub fn other_homes(&self, rule: &str, skill: SkillId) -> Vec<&'a str> {
        match self.rules.get(rule) {
            Some((selection, _)) if !self.is_exempt(rule, skill) => {
                selection.other_homes(self.library, skill)
            }
            _ => Vec::new(),
        }
    }
}

/// Each skill's paths as agents know them. For one that is being vetted, that is where it will be.
fn places(library: &Library) -> Vec<Vec<&Path>> {
    let mut places: Vec<Vec<&Path>> = vec![Vec::new(); library.skills.len()];
    for entry in library
        .inventory
        .roots
        .iter()
        .flat_map(|root| &root.entries)
    {
        places[entry.skill].push(&entry.path);
    }
    for (known, skill) in places.iter_mut().zip(&library.skills) {
        if known.is_empty() {
            known.push(&skill.path);
        }
    }
    places
}

/// Where `agents` does not do what its author may think. They are no errors, since one policy serves many machines.
pub fn notes(settings: &Settings, library: &Library) -> Vec<Text> {
    let products = known::products(settings);
    let mut known: Vec<&str> = library
        .agents
        .iter()
        .map(|agent| agent.id.as_str())
        .collect();
    known.extend(products.iter().map(|product| product.id()));
    let mut notes = Vec::new();
    for entry in settings
        .rules
        .iter()
        .filter(|entry| entry.enabled != Some(false))
    {
        let id = &entry.id;
        for name in &entry.agents {
            let is_here = library
                .agents
                .iter()
                .any(|agent| answers_to(library, agent, name));
            let remark = if library.agents.is_empty() {
                text!(
                    "the rule `{id}` is for the agent `{name}`. No agent is asked about these folders, so it was applied to every skill.",
                    "规则 `{id}` 针对智能体 `{name}`。这些文件夹不按智能体区分，因此它已用于所有 Skill。"
                )
            } else if is_here || known.contains(&name.as_str()) {
                continue;
            } else {
                let hint = suggestion(name, known.iter().copied());
                text!(
                    "the rule `{id}` is for the agent `{name}`, which is not on this machine, so nothing was checked for it.{hint}",
                    "规则 `{id}` 针对智能体 `{name}`，但这台机器上没有它，因此没有为它做检查。{hint}";
                    hint
                )
            };
            notes.push(settings.origin.error(name, remark).message);
        }
    }
    notes
}
