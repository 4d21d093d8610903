//! `status`

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Context, Where, table};
use crate::agents::listing::{Shown, Unit};
use crate::agents::view::AgentView;
use crate::base::error::Status;
use crate::base::{Result, Text};
use crate::commands::status::{self, Action, Overview};
use crate::text::escape;

const MOST_ACTIONS: usize = 5;
const BAR_CELLS: usize = 10;
const COLUMNS: usize = 80;

/// Show what each agent is offered, and the things most worth doing
#[derive(clap::Args)]
#[command(after_help = examples!["status", "status --root ./skills"])]
pub struct Arguments {
    #[command(flatten)]
    place: Where,
}

#[derive(Serialize)]
struct View<'a> {
    agents: Vec<Agent<'a>>,
    actions: Vec<ActionView<'a>>,
    awaiting: Option<String>,
}

#[derive(Serialize)]
struct Agent<'a> {
    id: &'a str,
    offered: usize,
    /// `None` where its listing is not known.
    described: Option<usize>,
    shortened: usize,
    dropped: usize,
    budget: Option<Budget>,
}

#[derive(Serialize)]
struct Budget {
    amount: usize,
    wanted: usize,
    unit: Unit,
}

#[derive(Serialize)]
struct ActionView<'a> {
    rule: &'a str,
    skills: &'a BTreeSet<String>,
    message: String,
    command: String,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let Overview {
            library,
            actions,
            awaiting,
            errors,
        } = status::run(&context.job(self.place)?)?;
        let view = View {
            agents: library.agents.iter().map(Agent::of).collect(),
            actions: actions
                .iter()
                .map(|action| ActionView::of(context, action))
                .collect(),
            awaiting: awaiting.map(|text| context.say(&text)),
        };
        context.emit(&view, || {
            let awaiting = view.awaiting.iter().map(|text| wrap(text, ""));
            let parts = [agents(context, &view.agents), to_do(context, &view.actions)];
            let parts: Vec<String> = parts.into_iter().chain(awaiting).collect();
            parts.join("\n").trim_start().to_owned()
        })?;
        Ok(context.complain(errors))
    }
}

impl<'a> Agent<'a> {
    fn of(agent: &'a AgentView) -> Self {
        let is_offered = |loaded: &&crate::agents::view::Loaded| {
            loaded.status.is_for_the_model() && loaded.shown != Shown::Dropped
        };
        let listing = agent.listing.as_ref();
        let whole = agent
            .listed()
            .filter(|loaded| matches!(loaded.shown, Shown::Whole | Shown::Capped(_)));
        Self {
            id: &agent.id,
            offered: agent.loaded.iter().filter(is_offered).count(),
            described: listing.is_some().then(|| whole.count()),
            shortened: agent.shortened().count(),
            dropped: agent.dropped().count(),
            budget: listing.and_then(|listing| {
                let budget = listing.budget.as_ref()?;
                Some(Budget {
                    amount: budget.amount,
                    wanted: listing.size_wanted,
                    unit: budget.unit,
                })
            }),
        }
    }
}

impl<'a> ActionView<'a> {
    fn of(context: &Context, action: &'a Action) -> Self {
        Self {
            rule: &action.rule,
            skills: &action.skills,
            message: context.say(&action.message),
            command: context.with_hints(&action.command),
        }
    }
}

impl Budget {
    fn bar(&self) -> String {
        let percent = (self.wanted * 100).div_ceil(self.amount.max(1));
        let full = (percent * BAR_CELLS).div_ceil(100).min(BAR_CELLS);
        format!(
            "[{}{}] {percent}%",
            "#".repeat(full),
            ".".repeat(BAR_CELLS - full)
        )
    }
}

fn agents(context: &Context, agents: &[Agent]) -> String {
    if agents.is_empty() {
        return String::new();
    }
    let titles = text!(
        "AGENT|OFFERED|DESCRIBED|DROPPED|BUDGET NEEDED",
        "智能体|已提供|描述完整|放不下|所需预算"
    );
    let mut rows = vec![table::heading(&context.say(&titles))];
    for agent in agents {
        rows.push(vec![
            agent.id.to_owned(),
            agent.offered.to_string(),
            agent
                .described
                .map_or("?".to_owned(), |count| count.to_string()),
            agent.dropped.to_string(),
            agent.budget.as_ref().map_or("-".to_owned(), Budget::bar),
        ]);
    }
    table::render(rows)
}

fn to_do(context: &Context, actions: &[ActionView]) -> String {
    if actions.is_empty() {
        return wrap(
            &context.say(&text!("Nothing needs doing.", "没有需要处理的问题。")),
            "",
        );
    }
    let mut out = wrap(
        &context.say(&text!("Most worth doing:", "最值得先做的事：")),
        "",
    );
    for (number, action) in (1..).zip(actions.iter().take(MOST_ACTIONS)) {
        let names = Text::list(&action.skills.iter().collect::<Vec<_>>(), 4);
        out += &wrap(
            &format!("{number}. [{}] {}", action.rule, action.message),
            "",
        );
        out += &wrap(&context.say(&names), "   ");
        out += &format!("   $ {}\n", action.command);
    }
    let more = actions.len().saturating_sub(MOST_ACTIONS);
    if more > 0 {
        let rest = text!(
            "Lesser causes ({more}): skill-guardian check",
            "其余较次要的原因（{more} 类）：skill-guardian check"
        );
        out += &wrap(&context.say(&rest), "");
    }
    out
}

fn wrap(text: &str, indent: &str) -> String {
    let options = textwrap::Options::new(COLUMNS)
        .initial_indent(indent)
        .subsequent_indent("   ")
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&escape::line(text), options) + "\n"
}
