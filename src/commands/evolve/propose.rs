//! Asks the model about each group that has enough evidence, and keeps the drafts that pass as proposals.

use std::path::PathBuf;

use super::groups::{
    Group, {self},
};
use super::prompt::{
    Choice, Draft, {self},
};
use super::state::{Proposal, State, Status};
use super::{Evolver, admit, edit};
use crate::agents::Library;
use crate::agents::known::shared_root;
use crate::base::hash::Fingerprint;
use crate::base::{Error, Result, Text, files};
use crate::review::model::{Failure, Model};
use crate::rules::Pipeline;
use crate::skills::SkillId;
use crate::skills::bundle::{Bundle, Packer};
use crate::store::usage::Evidence;
use crate::store::usage::turn::Turn;
use crate::text::{escape, words};

/// Less than a day, so that tomorrow's run is not counted with today's.
const NIGHT_SECONDS: i64 = 20 * 60 * 60;
/// After this many rejections, only new evidence earns another try.
const MOST_RETRIES: usize = 2;
const MOST_REJECTED_SHOWN: usize = 5;
const SKILL_BYTES: usize = 40_000;

pub struct Attempt {
    /// The skill's name, or a request.
    pub about: String,
    pub outcome: Outcome,
}

pub enum Outcome {
    Proposed(Box<Proposal>),
    /// The model was not asked, or chose to skip.
    Skipped(Text),
    /// Its draft broke a rule.
    Refused(Text),
    Failed(Error),
}

struct Session<'a> {
    evolver: &'a Evolver<'a>,
    library: &'a Library,
    evidence: &'a Evidence,
    model: Model<'a>,
    pipeline: Pipeline<'a>,
    /// The operator named the skills, so the model is asked even about evidence that it has seen.
    insists: bool,
}

/// A draft as bytes.
struct Change {
    skill: String,
    dir: PathBuf,
    candidate: Bundle,
}

impl Evolver<'_> {
    /// `only` limits it to these skills.
    pub fn propose(
        &self,
        library: &Library,
        evidence: &Evidence,
        only: &[SkillId],
    ) -> Result<Vec<Attempt>> {
        let model = Model::configured(self.host, self.settings).ok_or_else(|| {
            Error::usage(text!(
                "proposing needs a model. Add [model] to rules.toml; `skill-guardian usage` needs none.",
                "提出改进需要模型。请在 rules.toml 中添加 [model]；`skill-guardian usage` 不需要模型。"
            ))
        })?;
        let pipeline = Pipeline::new(self.host, self.settings)?;
        let session = Session {
            evolver: self,
            library,
            evidence,
            model,
            pipeline,
            insists: !only.is_empty(),
        };
        let _working = self.store.working()?;
        self.catch_up()?;
        let is_wanted = |group: &&Group| match group.skill {
            Some(skill) => only.contains(&skill) || (only.is_empty() && !group.cases.is_empty()),
            None => {
                only.is_empty() && group.conversations() >= self.settings.evolve.min_conversations
            }
        };
        let mut attempts = Vec::new();
        for group in groups::all(self.settings, library, evidence)?
            .iter()
            .filter(is_wanted)
        {
            let outcome = session.attempt(group).unwrap_or_else(Outcome::Failed);
            let is_broken = matches!(outcome, Outcome::Failed(_));
            attempts.push(Attempt {
                about: group.label.clone(),
                outcome,
            });
            if is_broken {
                break;
            }
        }
        Ok(attempts)
    }
}

impl Session<'_> {
    fn attempt(&self, group: &Group) -> Result<Outcome> {
        let Evolver {
            host,
            settings,
            store,
            ..
        } = self.evolver;
        let state = store.load()?;
        let earlier = || {
            state
                .proposals
                .iter()
                .filter(|proposal| proposal.group == group.key)
        };
        let turned_down = earlier()
            .filter(|proposal| matches!(proposal.status, Status::Rejected | Status::RolledBack));
        let rejected: Vec<&String> = state
            .refused
            .get(&group.key)
            .into_iter()
            .flatten()
            .chain(turned_down.map(|it| &it.edit))
            .collect();
        let fingerprint = group.fingerprint(rejected.len().min(MOST_RETRIES));
        if let Some(reason) = self.reason_not_to_ask(group, &state, &fingerprint) {
            return Ok(Outcome::Skipped(reason));
        }
        let skill = group.skill.map(|id| &self.library.skills[id]);
        let base = skill
            .map(|skill| Packer::new(settings)?.pack(skill))
            .transpose()?
            .map(|packed| packed.bundle)
            .unwrap_or_default();
        let [cases, successes] = group.shown();
        let shown = [cases.as_slice(), &successes].concat();
        let text = skill.map(|skill| {
            self.evidence
                .redactor
                .excerpt(&skill.as_written().text, SKILL_BYTES)
        });
        let prompt = prompt::about(
            text.as_deref(),
            &shown,
            &rejected[rejected.len().saturating_sub(MOST_REJECTED_SHOWN)..],
        );

        let now = host.now().timestamp();
        store.update(|state| {
            state
                .calls
                .retain(|call| now.as_second() - call.as_second() < NIGHT_SECONDS);
            state.calls.push(now);
            Ok(())
        })?;
        let (outcome, refused_edit) = match self.model.ask::<Draft>(&prompt) {
            Ok(draft) => self.judge(group, &base, draft, (&shown, cases.len()), &state)?,
            Err(Failure::BadReply(cause)) => (Outcome::Refused(cause), None),
            Err(failure @ Failure::CallsUsed) => return Ok(Outcome::Skipped(failure.describe())),
            Err(Failure::Unreachable(cause)) => {
                return Err(Error::incomplete(
                    text!("the model failed: {cause}. Check [model] in rules.toml.", "模型调用失败：{cause}。请检查 rules.toml 的 [model]。"; cause),
                ));
            }
        };
        store.update(|state| {
            state.asked.insert(group.key.clone(), fingerprint);
            if let Some(edit) = refused_edit.filter(|edit| !rejected.contains(&edit)) {
                state
                    .refused
                    .entry(group.key.clone())
                    .or_default()
                    .push(edit);
            }
            if let Outcome::Proposed(proposal) = &outcome {
                state.proposals.push(Proposal::clone(proposal));
            }
            Ok(())
        })?;
        Ok(outcome)
    }

    fn reason_not_to_ask(&self, group: &Group, state: &State, fingerprint: &str) -> Option<Text> {
        let limits = &self.evolver.settings.evolve;
        let now = self.evolver.host.now().timestamp();
        let have = group.conversations();
        let need = limits.min_conversations;
        let is_pending = |proposal: &&Proposal| {
            proposal.status.is_open() || (group.skill.is_none() && proposal.status.is_deployed())
        };
        let pending = state
            .proposals
            .iter()
            .filter(|proposal| proposal.group == group.key)
            .find(is_pending);
        let tonight = state
            .calls
            .iter()
            .filter(|call| now.as_second() - call.as_second() < NIGHT_SECONDS)
            .count();
        if have < need {
            Some(text!(
                "too little evidence: this version failed in {have} of the {need} conversations needed",
                "证据不足：当前版本在 {have} 次对话中失败，至少需要 {need} 次"
            ))
        } else if let Some(Proposal { id, .. }) = pending {
            Some(text!("it already has the proposal {id}", "已有提案 {id}"))
        } else if !self.insists
            && state
                .asked
                .get(&group.key)
                .is_some_and(|asked| asked == fingerprint)
        {
            Some(text!(
                "the model has seen this evidence; `evolve propose NAME` asks it again",
                "模型已看过这些证据；可用 `evolve propose 名称` 再问一次"
            ))
        } else {
            (tonight >= limits.max_calls).then(|| {
                text!(
                    "tonight's `max_calls` are used up",
                    "今晚的 `max_calls` 已用完"
                )
            })
        }
    }

    /// `shown` is what the model saw, and how many of those are cases. Also returns a refused edit, to be remembered.
    fn judge(
        &self,
        group: &Group,
        base: &Bundle,
        draft: Draft,
        (shown, cases): (&[&Turn], usize),
        state: &State,
    ) -> Result<(Outcome, Option<String>)> {
        let Evolver { host, store, .. } = self.evolver;
        let redactor = &self.evidence.redactor;
        let reason = words::clip(&escape::line(&redactor.redact(&draft.reason)), 300);
        let edit = match &draft.choice {
            Choice::Skip {} => {
                return Ok((
                    Outcome::Skipped(text!(
                        "the model chose to skip: {reason}",
                        "模型选择跳过：{reason}"
                    )),
                    None,
                ));
            }
            Choice::Refine { edits } => edits
                .iter()
                .map(|edit| format!("{} → {}", edit.find, edit.replace))
                .collect::<Vec<_>>()
                .join("; "),
            Choice::Create { name, body, .. } => format!("{name}: {body}"),
        };
        let edit = redactor.excerpt(&escape::line(&edit), 600);
        let refused = |cause: Text| {
            Ok((
                Outcome::Refused(Text::each(|language| redactor.redact(cause.get(language)))),
                Some(edit.clone()),
            ))
        };
        let is_cited = |id: &usize| draft.evidence.contains(id);
        if !(1..=cases).any(|id| is_cited(&id)) {
            return refused(text!(
                "it cites none of the evidence for it",
                "没有引用相关证据"
            ));
        }
        let cited: Vec<Turn> = (1..)
            .zip(shown)
            .filter(|(id, _)| is_cited(id))
            .map(|(_, turn)| Turn::clone(turn))
            .collect();
        let Change {
            skill,
            dir,
            candidate,
        } = match self.apply(group, base, &draft.choice)? {
            Ok(change) => change,
            Err(cause) => return refused(cause),
        };
        let is_same = |earlier: &Proposal| {
            earlier.dir == dir && (earlier.candidate == candidate.hash() || earlier.edit == edit)
        };
        if state.proposals.iter().any(|earlier| {
            is_same(earlier) && matches!(earlier.status, Status::Rejected | Status::RolledBack)
        }) {
            return refused(text!(
                "the same edit was rejected before",
                "同样的改动此前已被否决"
            ));
        }
        if let Some(cause) = admit::distrust(base, &candidate, &cited, redactor) {
            return refused(cause);
        }
        if let Some(cause) =
            self.evolver
                .new_flaw(&self.pipeline, &files::file_name(&dir), base, &candidate)?
        {
            return refused(cause);
        }
        let base = group.skill.map(|_| store.keep(base)).transpose()?;
        let candidate = store.keep(&candidate)?;
        let proposal = Proposal {
            id: Fingerprint::of([&candidate, &state.proposals.len().to_string()]).short()[..8]
                .to_owned(),
            skill,
            dir,
            group: group.key.clone(),
            made: host.now().timestamp(),
            status: Status::Unvalidated,
            base,
            candidate,
            edit,
            reason,
            cited,
            requests: group.requests(),
            seen: shown.iter().map(|turn| turn.request.clone()).collect(),
            trials: Vec::new(),
        };
        Ok((Outcome::Proposed(Box::new(proposal)), None))
    }

    /// The inner error is the draft's fault.
    fn apply(
        &self,
        group: &Group,
        base: &Bundle,
        choice: &Choice,
    ) -> Result<std::result::Result<Change, Text>> {
        let Evolver { host, settings, .. } = self.evolver;
        Ok(
            match (choice, group.skill.map(|id| &self.library.skills[id])) {
                (Choice::Refine { edits }, Some(skill)) => {
                    edit::refine(base, edits, &settings.evolve).map(|candidate| Change {
                        skill: skill.name.clone(),
                        dir: skill.dir().to_owned(),
                        candidate,
                    })
                }
                (
                    Choice::Create {
                        name,
                        description,
                        body,
                    },
                    None,
                ) => {
                    let dir = shared_root(host, settings)?.join(name);
                    edit::create(name, description, body, &settings.evolve).and_then(|candidate| {
                        if self.library.names.contains_key(name) || dir.symlink_metadata().is_ok() {
                            Err(text!(
                                "there already is a skill `{name}`",
                                "已有名为 `{name}` 的 Skill"
                            ))
                        } else {
                            Ok(Change {
                                skill: name.clone(),
                                dir,
                                candidate,
                            })
                        }
                    })
                }
                _ => Err(text!(
                    "it chose an action that was not offered",
                    "选择了未提供的操作"
                )),
            },
        )
    }
}
