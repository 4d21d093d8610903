//! The variables of `status.html.hbs`.

use serde::Serialize;

use crate::commands::failing::Failing;
use crate::commands::glance::{Agent, Budget};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Variables<'a> {
    pub style: &'static str,
    pub date: String,
    pub total: usize,
    pub errors: Vec<String>,
    pub agents: Vec<AgentCard>,
    pub actions: Vec<ToDo<'a>>,
    pub failing: &'a [Failing],
    pub awaiting: Option<String>,
    pub keys: Vec<KeyHolder>,
    pub overlaps: OverlapList,
    pub fault_count: usize,
    pub faults: Vec<RuleFaults<'a>>,
}

#[derive(Serialize)]
pub struct AgentCard {
    #[serde(flatten)]
    pub counts: Agent,
    pub bar: Option<Bar>,
    pub assumption: Option<String>,
}

/// A budget drawn to the scale of itself or of what is wanted, whichever is larger.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Bar {
    pub percent: usize,
    pub is_over: bool,
    /// Percent of the bar's width.
    pub within: usize,
    pub beyond: usize,
}

#[derive(Serialize)]
pub struct ToDo<'a> {
    pub rule: &'a str,
    pub message: String,
    pub skills: String,
    pub command: String,
}

#[derive(Serialize)]
pub struct KeyHolder {
    pub name: String,
    pub places: Vec<String>,
}

#[derive(Serialize)]
pub struct OverlapList {
    pub count: usize,
    pub folded: usize,
    pub levels: Vec<LevelOverlaps>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LevelOverlaps {
    pub is_high: bool,
    pub is_open: bool,
    #[serde(flatten)]
    pub list: List<Overlap>,
}

#[derive(Serialize)]
pub struct Overlap {
    pub skills: String,
    pub agents: String,
    pub shared: String,
    pub advice: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RuleFaults<'a> {
    pub rule: &'a str,
    pub is_error: bool,
    #[serde(flatten)]
    pub list: List<Fault>,
}

#[derive(Serialize)]
pub struct Fault {
    pub name: String,
    pub message: String,
    pub place: String,
}

#[derive(Serialize)]
pub struct List<T> {
    pub count: usize,
    pub items: Vec<T>,
    pub more: usize,
    pub command: String,
}

impl Bar {
    pub fn of(budget: &Budget) -> Self {
        let percent = budget.percent();
        let is_over = percent > 100;
        let within = if is_over {
            (100 * 100 / percent).max(1)
        } else {
            percent
        };
        Self {
            percent,
            is_over,
            within,
            beyond: if is_over { 100 - within } else { 0 },
        }
    }
}
