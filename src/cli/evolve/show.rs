//! `evolve list` and `evolve show`, and how a proposal is put in a line.

use jiff::Timestamp;
use serde::Serialize;

use super::results::{self, Tried};
use crate::base::error::Status as Exit;
use crate::base::{Result, Text, json};
use crate::cli::{Context, table};
use crate::commands::evolve::Evolver;
use crate::commands::evolve::score::Score;
use crate::commands::evolve::state::{Proposal, Status};
use crate::settings::Settings;
use crate::store::usage::turn::Turn;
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

#[derive(Serialize)]
struct Case<'a> {
    at: Timestamp,
    request: &'a str,
    errors: Vec<&'a String>,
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
        Status::Unvalidated | Status::Inconclusive => {
            text!(
                "\n  To approve tasks for it: skill-guardian evolve tasks {id}",
                "\n  为它批准任务：skill-guardian evolve tasks {id}"
            )
        }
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
        evidence: proposal.cited.iter().map(case).collect(),
        results: proposal
            .trials
            .iter()
            .map(|trial| Tried::new(context, trial))
            .collect(),
    };
    context.emit(&view, || {
        let language = context.language();
        let reason = &proposal.reason;
        let mut parts = vec![
            context.prose(&headline(proposal, settings)) + "\n",
            context.prose(&text!(
                "The model's reason: {reason}\n",
                "模型的理由：{reason}\n"
            )),
            view.diff.clone(),
        ];
        let heading = table::heading(language.pick("EVIDENCE|REQUEST|ERROR", "证据|请求|错误"));
        let cells = |case: &Case| {
            vec![
                context
                    .host
                    .now()
                    .time_zone()
                    .to_datetime(case.at)
                    .date()
                    .to_string(),
                words::clip(case.request, 50),
                case.errors
                    .first()
                    .map(|line| words::clip(line, 80))
                    .unwrap_or_default(),
            ]
        };
        parts.push(context.table([heading].into_iter().chain(view.evidence.iter().map(cells))));
        if !proposal.trials.is_empty() {
            parts.push(results::table(context, &proposal.trials));
        }
        parts.join("\n")
    })?;
    Ok(Exit::Done)
}

fn case(turn: &Turn) -> Case<'_> {
    Case {
        at: turn.at,
        request: &turn.request,
        errors: turn.skills.iter().flat_map(|used| &used.errors).collect(),
    }
}
