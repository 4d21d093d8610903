//! Makes a proposal of the model's draft, or says why it cannot be one.

use std::path::PathBuf;

use super::answer::{Choice, Draft};
use super::evolver::Evolver;
use super::groups::Group;
use super::material::{Material, Subject, Unused};
use super::state::{Proposal, State, Status};
use super::{admit, edit};
use crate::agents::Library;
use crate::agents::known::shared_root;
use crate::base::hash::Fingerprint;
use crate::base::{Error, Result, Text, files};
use crate::rules::{Pipeline, overlap};
use crate::skills::bundle::{Bundle, Packer};
use crate::store::usage::redact::Redactor;
use crate::store::usage::turn::Turn;
use crate::text::{escape, words};

/// Holds the drafts about one group to the rules.
pub struct Examiner<'a> {
    pub evolver: &'a Evolver<'a>,
    pub library: &'a Library,
    pub redactor: &'a Redactor,
    pub pipeline: &'a Pipeline<'a>,
    pub state: &'a State,
    pub group: &'a Group,
    pub material: &'a Material<'a>,
}

pub enum Ruling {
    Proposed(Box<Proposal>),
    Skipped(Text),
    Refused(Refusal),
}

pub struct Refusal {
    pub cause: Text,
    /// `None` if the reply was no draft at all.
    pub draft: Option<Draft>,
}

/// What stops a draft.
enum Stop {
    /// The draft's own fault.
    Fault(Text),
    Error(Error),
}

impl From<Text> for Stop {
    fn from(cause: Text) -> Self {
        Self::Fault(cause)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// A draft as bytes.
struct Change {
    skill: String,
    dir: PathBuf,
    /// Empty for a new skill.
    base: Bundle,
    candidate: Bundle,
}

impl Examiner<'_> {
    pub fn examine(&self, draft: Draft) -> Result<Ruling> {
        let reason = words::clip(&escape::line(&self.redactor.redact(&draft.reason)), 300);
        if matches!(draft.choice, Choice::Skip {}) {
            return Ok(Ruling::Skipped(text!(
                "the model chose to skip: {reason}",
                "模型选择跳过：{reason}"
            )));
        }
        match self.admit(&draft, reason) {
            Ok(proposal) => Ok(Ruling::Proposed(Box::new(proposal))),
            Err(Stop::Fault(cause)) => Ok(Ruling::Refused(Refusal {
                cause: Text::each(|language| self.redactor.redact(cause.get(language))),
                draft: Some(draft),
            })),
            Err(Stop::Error(error)) => Err(error),
        }
    }

    /// The draft's change in a line that is safe to store.
    pub fn quote(&self, draft: &Draft) -> String {
        self.redactor
            .excerpt_of_skill(&escape::line(&draft.choice.summary()), 600)
    }

    fn admit(&self, draft: &Draft, reason: String) -> std::result::Result<Proposal, Stop> {
        let Evolver { host, store, .. } = self.evolver;
        let Material { turns, cases, .. } = self.material;
        if !(1..=*cases).any(|id| draft.evidence.contains(&id)) {
            return Err(text!("it cites none of the evidence for it", "没有引用相关证据").into());
        }
        let cited: Vec<Turn> = (1..)
            .zip(turns)
            .filter(|(id, _)| draft.evidence.contains(id))
            .map(|(_, turn)| Turn::clone(turn))
            .collect();
        let Change {
            skill,
            dir,
            base,
            candidate,
        } = self.apply(&draft.choice)?;
        let edit = self.quote(draft);
        let hash = candidate.hash();
        let was_turned_down = self.state.proposals.iter().any(|earlier| {
            matches!(earlier.status, Status::Rejected | Status::RolledBack)
                && earlier.dir == dir
                && (earlier.candidate == hash || earlier.edit == edit)
        });
        if was_turned_down {
            return Err(text!(
                "the same edit was rejected before",
                "同样的改动此前已被否决"
            )
            .into());
        }
        if let Some(cause) = admit::distrust(&base, &candidate, &cited, self.redactor) {
            return Err(cause.into());
        }
        let folder = files::file_name(&dir);
        if let Some(cause) = self
            .evolver
            .new_flaw(self.pipeline, &folder, &base, &candidate)?
        {
            return Err(cause.into());
        }
        let number = self.state.proposals.len().to_string();
        Ok(Proposal {
            id: Fingerprint::of([&hash, &number]).short()[..8].to_owned(),
            skill,
            dir,
            group: self.group.key.clone(),
            made: host.now().timestamp(),
            status: Status::Unvalidated,
            edits_scripts: edit::touches_scripts(&base, &candidate),
            base: (!base.files.is_empty())
                .then(|| store.keep(&base))
                .transpose()?,
            candidate: store.keep(&candidate)?,
            edit,
            reason,
            cited,
            requests: self.group.requests(),
            seen: turns.iter().map(|turn| turn.request.clone()).collect(),
            trials: Vec::new(),
        })
    }

    fn apply(&self, choice: &Choice) -> std::result::Result<Change, Stop> {
        let Evolver { host, settings, .. } = self.evolver;
        match (choice, &self.material.subject) {
            (
                Choice::Refine { edits },
                Subject::Skill {
                    id, base, scripts, ..
                },
            ) => {
                let skill = &self.library.skills[*id];
                let scripts: Vec<&str> = scripts.keys().map(String::as_str).collect();
                Ok(Change {
                    skill: skill.name.clone(),
                    dir: skill.dir().to_owned(),
                    candidate: edit::refine(base, &scripts, edits, &settings.evolve)?,
                    base: base.clone(),
                })
            }
            (Choice::Describe { name, description }, Subject::Task { unused }) => {
                let listed = unused
                    .iter()
                    .find(|skill| skill.editable && skill.name == *name);
                let listed = listed.ok_or_else(|| {
                    let name = words::clip(&escape::line(name), 64);
                    text!(
                        "`{name}` is not one of the unused skills that may be edited",
                        "`{name}` 不在可修改的未使用 Skill 之列"
                    )
                })?;
                let skill = &self.library.skills[listed.id];
                let base = Packer::new(settings)?.pack(skill)?.bundle;
                Ok(Change {
                    skill: skill.name.clone(),
                    dir: skill.dir().to_owned(),
                    candidate: edit::describe(&base, description)?,
                    base,
                })
            }
            (
                Choice::Create {
                    name,
                    description,
                    body,
                },
                Subject::Task { unused },
            ) => {
                let candidate = edit::create(name, description, body, &settings.evolve)?;
                let dir = shared_root(host, settings)?.join(name);
                if self.library.names.contains_key(name) || dir.symlink_metadata().is_ok() {
                    return Err(text!(
                        "there already is a skill `{name}`",
                        "已有名为 `{name}` 的 Skill"
                    )
                    .into());
                }
                if let Some(Unused { name: other, .. }) = self.twin(name, description, unused) {
                    return Err(text!(
                        "by its name or description it does the job of the unused skill `{other}`, which may only need a better description",
                        "从名称或描述看，它与未被使用的 Skill `{other}` 做同一件事，可能只需改进后者的描述"
                    )
                    .into());
                }
                Ok(Change {
                    skill: name.clone(),
                    dir,
                    base: Bundle::default(),
                    candidate,
                })
            }
            _ => Err(text!(
                "it chose an action that was not offered",
                "选择了未提供的操作"
            )
            .into()),
        }
    }

    /// The overlap rule goes by descriptions, so it misses a skill that went unused for having a poor one.
    fn twin<'u>(&self, name: &str, description: &str, unused: &'u [Unused]) -> Option<&'u Unused> {
        let purposes: Vec<&str> = unused.iter().map(Unused::purpose).collect();
        let likeness = overlap::likeness(self.evolver.settings, description, &purposes);
        // One word, such as `report`, names too many jobs.
        let job = name.contains('-').then(|| name.replace('-', " "));
        let says_the_job = |skill: &Unused| {
            job.as_ref()
                .is_some_and(|job| skill.purpose().to_lowercase().contains(job))
        };
        let twins = unused.iter().zip(likeness).filter(|(skill, likeness)| {
            skill.editable && (*likeness >= overlap::SAME_TASK || says_the_job(skill))
        });
        twins
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(skill, _)| skill)
    }
}
