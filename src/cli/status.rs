//! `status`

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Context, Where, table};
use crate::base::Result;
use crate::base::error::Status;
use crate::commands::glance::{self, Agent, Budget};
use crate::commands::status::{self, Action, Overview};
use crate::text::escape;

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
    agents: Vec<Agent>,
    actions: Vec<ActionView<'a>>,
    awaiting: Option<String>,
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
            let parts = [agents(context, &view.agents), to_do(context, &actions)];
            let parts: Vec<String> = parts.into_iter().chain(awaiting).collect();
            parts.join("\n").trim_start().to_owned()
        })?;
        Ok(context.complain(errors))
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
            agent.id.clone(),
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

fn to_do(context: &Context, actions: &[Action]) -> String {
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
    let leading = glance::leading(actions);
    for (number, action) in (1..).zip(leading) {
        let message = context.say(&action.message);
        out += &wrap(&format!("{number}. [{}] {message}", action.rule), "");
        out += &wrap(&context.say(&action.names()), "   ");
        out += &format!("   $ {}\n", context.with_hints(&action.command));
    }
    let more = actions.len() - leading.len();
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
