//! Makes a proposal of an edit that a person wrote.

use std::path::Path;

use super::edit;
use super::evolver::Evolver;
use super::state::{Proposal, Status};
use crate::agents::Library;
use crate::base::hash::Fingerprint;
use crate::base::{Error, Result};
use crate::skills::Skill;
use crate::skills::bundle::{Bundle, Packer};
use crate::text::escape;

impl Proposal {
    /// A model's draft always cites evidence.
    pub fn is_own_edit(&self) -> bool {
        self.cited.is_empty()
    }
}

impl Evolver<'_> {
    /// Returns the proposal's id. The same edit again is the same proposal, with the results that it has.
    pub(super) fn propose_own(&self, library: &Library, name: &str, from: &Path) -> Result<String> {
        let [id] = library.find(self.host, name)?[..] else {
            return Err(Error::usage(text!(
                "several skills are named `{name}`. Give the path of the one to change.",
                "有多个 Skill 名为 `{name}`。请给出要修改的那个的路径。"
            )));
        };
        let skill = &library.skills[id];
        let packer = Packer::new(self.settings)?;
        let base = packer.pack(skill)?.bundle;
        let candidate = self.edited_copy(&packer, skill, &base, from)?;
        self.keep_own(skill, &base, &candidate)
    }

    fn edited_copy(
        &self,
        packer: &Packer,
        skill: &Skill,
        base: &Bundle,
        from: &Path,
    ) -> Result<Bundle> {
        let walker = self.scope.walker(self.host, self.settings)?;
        let name = &skill.name;
        let shown = from.display();
        let Some((_, candidate)) = packer.pack_folder(&self.host.cwd.join(from), &walker)? else {
            return Err(Error::usage(text!(
                "{shown} has no SKILL.md. Give --from the folder of your edited copy of `{name}`.",
                "{shown} 中没有 SKILL.md。请用 --from 指定你修改过的 `{name}` 副本所在的文件夹。"
            )));
        };
        if candidate == *base {
            return Err(Error::usage(text!(
                "{shown} does not differ from `{name}`. Edit a copy, and leave the installed skill as it is.",
                "{shown} 与 `{name}` 没有差别。请修改副本，已安装的 Skill 保持不动。"
            )));
        }
        if candidate
            .skill(skill.dir())
            .is_none_or(|edited| edited.name != *name)
        {
            return Err(Error::usage(text!(
                "the skill in {shown} is not named `{name}`. Keep the name in your copy.",
                "{shown} 中的 Skill 不叫 `{name}`。请在副本中保留原名。"
            )));
        }
        Ok(candidate)
    }

    fn keep_own(&self, skill: &Skill, base: &Bundle, candidate: &Bundle) -> Result<String> {
        let changed = base.changed_paths(candidate);
        let edits_scripts = edit::touches_scripts(base, candidate);
        let changed: Vec<String> = changed.into_iter().map(|path| escape::line(path)).collect();
        let base = Some(self.store.keep(base)?);
        let candidate = self.store.keep(candidate)?;
        self.store.update(|state| {
            let is_same = |known: &&Proposal| {
                known.status.is_open() && known.dir == skill.dir() && known.candidate == candidate
            };
            if let Some(known) = state.proposals.iter().find(is_same) {
                return Ok(known.id.clone());
            }
            let id = Fingerprint::of([&candidate, &state.proposals.len().to_string()]).short()[..8]
                .to_owned();
            state.proposals.push(Proposal {
                id: id.clone(),
                skill: skill.name.clone(),
                dir: skill.dir().to_owned(),
                group: skill.dir().to_string_lossy().into_owned(),
                made: self.host.now().timestamp(),
                status: Status::Unvalidated,
                base,
                candidate,
                edit: changed.join(", "),
                reason: String::new(),
                cited: Vec::new(),
                requests: Vec::new(),
                seen: Vec::new(),
                trials: Vec::new(),
                edits_scripts,
            });
            Ok(id)
        })
    }
}
