//! The roots of OpenClaw's agents, the strongest first.

use std::collections::HashSet;
use std::path::Path;

use super::install::Installation;
use super::refusal::Refusal;
use super::source::Source;
use super::{admit, plugins};
use crate::agents::inventory::{Agent, BlindSpot, Inventory};
use crate::agents::root::Entry;
use crate::base::{Error, files};
use crate::skills::SkillId;
use crate::skills::walk::{SKILL_FILE, Walker};

pub fn discover(install: &Installation, walker: &Walker, inventory: &mut Inventory) -> Vec<Agent> {
    let paths = &install.paths;
    let config = &install.config;
    let mut agents = Vec::new();
    let links = paths.managed_base.join("plugin-skills");
    for agent in &config.agents {
        inventory.note_if_absent(&agent.workspace);
        let mut plan = vec![
            (agent.workspace.join("skills"), Source::Workspace),
            (agent.workspace.join(".agents/skills"), Source::Project),
        ];
        plan.extend(paths.personal.clone().map(|dir| (dir, Source::Personal)));
        plan.push((paths.managed_base.join("skills"), Source::Managed));
        plan.push((agent.dir.join("workshop-skills"), Source::Workshop));
        if let Some(bundled) = &install.bundled_skills {
            if agent.is_system {
                plan.push((
                    files::parent(bundled).join("custodian-skills"),
                    Source::Custodian,
                ));
            }
            plan.push((bundled.clone(), Source::Bundled));
        }
        let mut search = RootSearch {
            install,
            walker,
            inventory,
        };
        let mut roots: Vec<usize> = plan
            .iter()
            .map(|(dir, source)| search.loaded_root(dir, *source))
            .collect();

        let mut link_names = HashSet::new();
        let mut plugin_roots = Vec::new();
        for plugin in plugins::find(install, &agent.workspace) {
            let source = Source::Plugin {
                bundled: plugin.bundled,
            };
            for dir in &plugin.skill_dirs {
                plugin_roots.push(if plugin.enabled {
                    search.plugin_root(dir, source, &links, &mut link_names)
                } else {
                    search.refused_root(
                        dir,
                        source,
                        &Refusal::PluginOff {
                            id: plugin.id.clone(),
                        },
                    )
                });
            }
        }
        roots.extend(plugin_roots.into_iter().rev());
        for dir in config.extra_dirs.iter().rev() {
            search.inventory.note_if_absent(dir);
            roots.push(search.loaded_root(dir, Source::Extra));
        }
        roots.push(search.refused_root(&links, Source::PluginLinks, &Refusal::NotAPluginLink));
        agents.push(Agent {
            id: agent.id.clone(),
            roots,
        });
    }
    agents
}

struct RootSearch<'a> {
    install: &'a Installation,
    walker: &'a Walker,
    inventory: &'a mut Inventory,
}

impl RootSearch<'_> {
    /// Orders a root's entries as OpenClaw meets them, and says why it misses the others.
    fn loaded_root(&mut self, dir: &Path, source: Source) -> usize {
        let (position, new) = self.inventory.add_root(dir, source.kind(), self.walker);
        if !new {
            return position;
        }
        let is_plain_skill = |real: &Path| {
            self.inventory
                .in_real_dir(real)
                .is_some_and(|id| self.inventory.found[id].is_plain)
        };
        let admission = admit::admit(dir, source, &self.install.config, is_plain_skill);
        let mut entries = Vec::new();
        for candidate in &admission.candidates {
            let Some(skill) = self.skill_at(candidate, dir) else {
                continue;
            };
            let found = &self.inventory.found[skill];
            let refusal = if files::file_name(&found.path) != SKILL_FILE
                && !candidate.dir.join(SKILL_FILE).exists()
            {
                Some(Refusal::FileName)
            } else {
                (found.stamp.links > 1 && !source.kind().is_shipped).then_some(Refusal::HardLinked)
            };
            let reported = if admit::follows_any_link(source) {
                &candidate.real
            } else {
                &candidate.dir
            };
            let passed_over = refusal.map(|refusal| Box::new(refusal.into()));
            entries.push(Entry {
                skill,
                path: reported.join(SKILL_FILE),
                passed_over,
            });
        }
        let admitted: HashSet<SkillId> = entries.iter().map(|entry| entry.skill).collect();
        let root = &mut self.inventory.roots[position];
        for mut missed in std::mem::take(&mut root.entries) {
            if !admitted.contains(&missed.skill) {
                missed.pass_over(admission.why_not(&missed.path));
                entries.push(missed);
            }
        }
        root.entries = entries;
        position
    }

    /// OpenClaw also searches inside a folder whose `skill.md` is misspelt, where our walk stopped.
    fn skill_at(&mut self, candidate: &admit::Candidate, root: &Path) -> Option<SkillId> {
        if let Some(known) = self.inventory.in_real_dir(&candidate.real) {
            return Some(known);
        }
        if candidate
            .dir
            .ancestors()
            .take_while(|dir| *dir != root)
            .any(|dir| self.walker.ignores(dir))
        {
            return None;
        }
        match self.walker.skill_in(&candidate.dir) {
            Ok(found) => Some(self.inventory.add_found(found?)),
            Err(error) => {
                let blind = &mut self.inventory.blind;
                if !blind.iter().any(|known| known.path == candidate.dir) {
                    blind.push(BlindSpot {
                        error: Error::reading(&candidate.dir, error),
                        path: candidate.dir.clone(),
                    });
                }
                None
            }
        }
    }

    /// OpenClaw links a plugin's skills into `plugin-skills/` whenever it runs, and knows them by those links.
    fn plugin_root(
        &mut self,
        dir: &Path,
        source: Source,
        links: &Path,
        taken: &mut HashSet<String>,
    ) -> usize {
        let position = self.loaded_root(dir, source);
        for entry in self.inventory.roots[position]
            .entries
            .iter_mut()
            .filter(|entry| entry.passed_over.is_none())
        {
            let skill_dir = files::parent(&entry.path);
            let name = files::file_name(skill_dir);
            if (skill_dir == dir || files::parent(skill_dir) == dir) && taken.insert(name.clone()) {
                entry.path = links.join(name).join(SKILL_FILE);
            }
        }
        position
    }

    fn refused_root(&mut self, dir: &Path, source: Source, refusal: &Refusal) -> usize {
        let (position, _) = self.inventory.add_root(dir, source.kind(), self.walker);
        for entry in &mut self.inventory.roots[position].entries {
            entry.pass_over(refusal.clone());
        }
        position
    }
}
