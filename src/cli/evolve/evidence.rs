//! Why a proposal was made: the model's reason, and the turns that it cited.

use jiff::Timestamp;
use serde::Serialize;

use crate::cli::{Context, table};
use crate::commands::evolve::state::Proposal;
use crate::store::usage::turn::Turn;
use crate::text::words;

#[derive(Serialize)]
pub struct Case<'a> {
    at: Timestamp,
    request: &'a str,
    errors: Vec<&'a String>,
    correction: Option<&'a str>,
}

impl<'a> Case<'a> {
    pub fn new(turn: &'a Turn) -> Self {
        Self {
            at: turn.at,
            request: &turn.request,
            errors: turn.skills.iter().flat_map(|used| &used.errors).collect(),
            correction: turn.correction.as_deref(),
        }
    }

    fn cells(&self, context: &Context) -> Vec<String> {
        let day = context.local_time(self.at).date();
        let error = self.errors.first().map(|line| line.as_str());
        let fault = self.correction.or(error).unwrap_or_default();
        vec![
            day.to_string(),
            words::clip(self.request, 50),
            words::clip(fault, 80),
        ]
    }
}

/// A person's own edit has none.
pub fn reason(context: &Context, proposal: &Proposal) -> Option<String> {
    let reason = &proposal.reason;
    (!reason.is_empty()).then(|| {
        context.prose(&text!(
            "The model's reason: {reason}",
            "模型的理由：{reason}"
        ))
    })
}

pub fn table(context: &Context, cases: &[Case]) -> Option<String> {
    let heading = table::heading(context.language().pick(
        "EVIDENCE|REQUEST|ERROR OR CORRECTION",
        "证据|请求|错误或纠正",
    ));
    let rows = cases.iter().map(|case| case.cells(context));
    (!cases.is_empty()).then(|| context.table([heading].into_iter().chain(rows)))
}
