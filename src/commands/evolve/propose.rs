//! Asks the model about each group that has enough evidence, and keeps the drafts that pass as proposals.

use super::Evolver;
use super::answer::Draft;
use super::candidate::{Examiner, Refusal, Ruling};
use super::groups::{self, Group};
use super::material::Material;
use super::prompt::{self, Retry};
use super::state::{Proposal, State, Status};
use crate::agents::Library;
use crate::base::{Error, Result, Text};
use crate::review::model::{Failure, Model};
use crate::rules::Pipeline;
use crate::skills::SkillId;
use crate::store::usage::Evidence;

/// Less than a day, so that tomorrow's run is not counted with today's.
const NIGHT_SECONDS: i64 = 20 * 60 * 60;
/// After this many rejections, only new evidence earns another try.
const MOST_RETRIES: usize = 2;
const MOST_REJECTED_SHOWN: usize = 5;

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
        let redactor = &self.evidence.redactor;
        let material = Material::gather(settings, self.library, redactor, group)?;
        let examiner = Examiner {
            evolver: self.evolver,
            library: self.library,
            redactor,
            pipeline: &self.pipeline,
            state: &state,
            group,
            material: &material,
        };

        let now = host.now().timestamp();
        store.update(|state| {
            state
                .calls
                .retain(|call| now.as_second() - call.as_second() < NIGHT_SECONDS);
            state.calls.push(now);
            Ok(())
        })?;
        let latest_rejected = &rejected[rejected.len().saturating_sub(MOST_REJECTED_SHOWN)..];
        let (outcome, refused_edit) = match self.ask_with_retry(&examiner, latest_rejected)? {
            None => return Ok(Outcome::Skipped(Failure::CallsUsed.describe())),
            Some(Ruling::Proposed(proposal)) => (Outcome::Proposed(proposal), None),
            Some(Ruling::Skipped(reason)) => (Outcome::Skipped(reason), None),
            Some(Ruling::Refused(Refusal { cause, draft })) => (
                Outcome::Refused(cause),
                draft.map(|draft| examiner.quote(&draft)),
            ),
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

    /// A refused draft gets one more try, with the cause. If the model then gives up, the refusal stands.
    fn ask_with_retry(&self, examiner: &Examiner, rejected: &[&String]) -> Result<Option<Ruling>> {
        let first = self.ask(examiner, rejected, None)?;
        let Some(Ruling::Refused(refusal)) = &first else {
            return Ok(first);
        };
        let retry = Retry {
            answer: refusal.draft.as_ref(),
            cause: &refusal.cause.en,
        };
        Ok(match self.ask(examiner, rejected, Some(retry))? {
            None | Some(Ruling::Skipped(_) | Ruling::Refused(Refusal { draft: None, .. })) => first,
            second => second,
        })
    }

    /// `None` if the model's calls are used up.
    fn ask(
        &self,
        examiner: &Examiner,
        rejected: &[&String],
        retry: Option<Retry>,
    ) -> Result<Option<Ruling>> {
        let prompt = prompt::about(
            examiner.material,
            &self.evolver.settings.evolve,
            rejected,
            retry,
        );
        match self.model.ask::<Draft>(&prompt) {
            Ok(draft) => examiner.examine(draft).map(Some),
            Err(Failure::BadReply(cause)) => {
                Ok(Some(Ruling::Refused(Refusal { cause, draft: None })))
            }
            Err(Failure::CallsUsed) => Ok(None),
            Err(Failure::Unreachable(cause)) => Err(Error::incomplete(
                text!("the model failed: {cause}. Check [model] in rules.toml.", "模型调用失败：{cause}。请检查 rules.toml 的 [model]。"; cause),
            )),
        }
    }
}
