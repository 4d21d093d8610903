//! `evolve list` and `evolve show`, and how a proposal is put in a line.

use jiff::Timestamp;
use serde::Serialize;

use super::evidence::{self, Case};
use super::results::{self, Tried};
use crate::base::error::Status as Exit;
use crate::base::{Result, Text, json};
use crate::cli::{Context, table};
use crate::commands::evolve::Evolver;
use crate::commands::evolve::score::Score;
use crate::commands::evolve::state::{Proposal, Status};
use crate::settings::Settings;
use crate::text::{escape, words};

#[derive(Serialize)]
pub struct Summary {
    pub id: String,
    skill: String,
    dir: String,
    action: &'static str,
    status: Status,
    made: Timestamp,
    edit: String,
    reason: String,
    score: Score,
}

impl Summary {
    pub fn new(proposal: &Proposal, settings: &Settings) -> Self {
        Self {
            id: proposal.id.clone(),
            skill: proposal.skill.clone(),
            dir: json::path(&proposal.dir),
            action: if proposal.base.is_some() {
                "refine"
            } else {
                "create"
            },
            status: proposal.status,
            made: proposal.made,
            edit: proposal.edit.clone(),
            reason: proposal.reason.clone(),
            score: Score::of(proposal, settings.evolve.significance),
        }
    }
}

/// Where a proposal stands, and what to do next.
pub fn headline(proposal: &Proposal, settings: &Settings) -> Text {
    let id = &proposal.id;
    let name = escape::line(&proposal.skill);
    let status = proposal.status.label();
    let edit = words::clip(&proposal.edit, 120);
    let score = Score::of(proposal, settings.evolve.significance).describe();
    let score = if proposal.trials.is_empty() {
        Text::default()
    } else {
        text!(" ({score})", "（{score}）"; score)
    };
    let next = match proposal.status {
        Status::Unvalidated | Status::Inconclusive if settings.evolve.runner.is_none() => {
            text!(
                "\n  To test it, set `runner` under [evolve] in rules.toml.",
                "\n  要验证它，请在 rules.toml 的 [evolve] 中设置 `runner`。"
            )
        }
        Status::Unvalidated => text!(
            "\n  To read and test it: skill-guardian evolve decide {id}",
            "\n  查看并验证：skill-guardian evolve decide {id}"
        ),
        Status::Inconclusive => text!(
            "\n  To test it on more tasks, once it has them: skill-guardian evolve decide {id}",
            "\n  有了更多任务后继续验证：skill-guardian evolve decide {id}"
        ),
        Status::Accepted => text!(
            "\n  To deploy it: skill-guardian evolve approve {id}",
            "\n  部署：skill-guardian evolve approve {id}"
        ),
        Status::Deployed | Status::DeployedUnvalidated => {
            text!(
                "\n  To take it back: skill-guardian evolve rollback {id}",
                "\n  回滚：skill-guardian evolve rollback {id}"
            )
        }
        Status::Stale => text!(
            "\n  The skill changed after this was proposed.",
            "\n  该 Skill 在提案之后有过改动。"
        ),
        Status::Rejected | Status::RolledBack => Text::default(),
    };
    text!("{name}: proposal {id} is {status}{score}\n  {edit}{next}", "{name}：提案 {id} {status}{score}\n  {edit}{next}"; status, score, next)
}

pub fn list(context: &Context, evolver: &Evolver) -> Result<Exit> {
    #[derive(Serialize)]
    struct View {
        proposals: Vec<Summary>,
    }
    let state = evolver.store.load()?;
    let settings = context.settings()?;
    let view = View {
        proposals: state
            .proposals
            .iter()
            .rev()
            .map(|proposal| Summary::new(proposal, settings))
            .collect(),
    };
    context.emit(&view, || {
        if view.proposals.is_empty() {
            return context.prose(&text!(
                "No proposals. `skill-guardian evolve propose` makes them.",
                "还没有提案。可用 `skill-guardian evolve propose` 提出。"
            ));
        }
        let heading = table::heading(
            context
                .language()
                .pick("ID|SKILL|STATUS|EDIT", "ID|SKILL|状态|改动"),
        );
        let cells = |it: &Summary| {
            vec![
                it.id.clone(),
                it.skill.clone(),
                context.say(&it.status.label()),
                words::clip(&it.edit, 70),
            ]
        };
        context.table(
            [heading]
                .into_iter()
                .chain(view.proposals.iter().map(cells)),
        )
    })?;
    Ok(Exit::Done)
}

pub fn one(context: &Context, evolver: &Evolver, wanted: &str) -> Result<Exit> {
    #[derive(Serialize)]
    struct View<'a> {
        #[serde(flatten)]
        summary: Summary,
        diff: String,
        evidence: Vec<Case<'a>>,
        results: Vec<Tried<'a>>,
    }
    let state = evolver.store.load()?;
    let settings = context.settings()?;
    let proposal = state.find(wanted)?;
    let [base, candidate] = evolver.store.bundles(proposal)?;
    let secrets = settings.masker()?;
    let view = View {
        summary: Summary::new(proposal, settings),
        diff: base.diff(&candidate, |text| secrets.mask(text)),
        evidence: proposal.cited.iter().map(Case::new).collect(),
        results: proposal
            .trials
            .iter()
            .map(|trial| Tried::new(context, trial))
            .collect(),
    };
    context.emit(&view, || {
        let mut parts = vec![context.prose(&headline(proposal, settings)) + "\n"];
        parts.extend(evidence::reason(context, proposal).map(|reason| reason + "\n"));
        parts.push(view.diff.clone());
        parts.extend(evidence::table(context, &view.evidence));
        if !proposal.trials.is_empty() {
            parts.push(results::table(context, &proposal.trials));
        }
        parts.join("\n")
    })?;
    Ok(Exit::Done)
}
