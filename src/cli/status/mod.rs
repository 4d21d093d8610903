//! `status`

mod page;
mod variables;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Context, Where, table};
use crate::base::error::Status;
use crate::base::{Error, Result, json};
use crate::commands::Job;
use crate::commands::failing::Failing;
use crate::commands::glance::{self, Agent, Budget};
use crate::commands::status::{self, Action, Overview};
use crate::text::escape;

const MOST_FAILING: usize = 3;

/// Show what each agent is offered, and the things most worth doing
#[derive(clap::Args)]
#[command(after_help = examples!["status", "status --root ./skills", "status --html status.html"])]
pub struct Arguments {
    #[command(flatten)]
    place: Where,
    /// Write the operator's web page to this file, or with no file to stdout
    #[arg(long, value_name = "FILE")]
    html: Option<Option<PathBuf>>,
}

#[derive(Serialize)]
struct View<'a> {
    agents: Vec<Agent>,
    actions: Vec<ActionView<'a>>,
    failing: Vec<Failing>,
    awaiting: Option<String>,
}

#[derive(Serialize)]
struct ActionView<'a> {
    rule: &'a str,
    skills: &'a BTreeSet<String>,
    message: String,
    command: String,
}

#[derive(Serialize)]
struct Written {
    path: String,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let job = context.job(self.place)?;
        if let Some(file) = self.html {
            return write_page(context, &job, file.as_deref());
        }
        let Overview {
            library,
            actions,
            failing,
            awaiting,
            errors,
            ..
        } = overview(context, &job)?;
        let view = View {
            failing,
            agents: library.agents.iter().map(Agent::of).collect(),
            actions: actions
                .iter()
                .map(|action| ActionView::of(context, action))
                .collect(),
            awaiting: awaiting.map(|text| context.say(&text)),
        };
        context.emit(&view, || {
            let awaiting = view.awaiting.iter().map(|text| wrap(context, text, ""));
            let mut parts = vec![agents(context, &view.agents)];
            if !actions.is_empty() || view.failing.is_empty() {
                parts.push(to_do(context, &actions));
            }
            if !view.failing.is_empty() {
                parts.push(failing_most(context, &view.failing));
            }
            parts.extend(awaiting);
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

fn write_page(context: &Context, job: &Job, file: Option<&Path>) -> Result<Status> {
    let file = file.filter(|file| *file != Path::new("-"));
    if file.is_none() && context.wants_json() {
        return Err(Error::usage(text!(
            "the page and the JSON cannot both go to stdout. Name a file after --html, or leave --format out.",
            "页面和 JSON 不能同时写到标准输出。请在 --html 后指定文件，或去掉 --format。"
        )));
    }
    let overview = overview(context, job)?;
    let html = page::render(context, job, &overview)?;
    match file {
        None => context.print_raw(&html)?,
        Some(file) => {
            let file = context.host.absolute(file);
            // Written in place, as a shell's `>` would, since it may be a pipe or a device.
            std::fs::write(&file, html).map_err(|error| Error::writing(&file, error))?;
            let shown = context.shown_path(&file);
            let written = Written {
                path: json::path(&file),
            };
            context.emit(&written, || {
                context.say(&text!("Wrote {shown}", "已写入 {shown}"))
            })?;
        }
    }
    Ok(context.complain(overview.errors))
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
    context.table(rows)
}

fn to_do(context: &Context, actions: &[Action]) -> String {
    if actions.is_empty() {
        return wrap(
            context,
            &context.say(&text!("Nothing needs doing.", "没有需要处理的问题。")),
            "",
        );
    }
    let mut out = wrap(
        context,
        &context.say(&text!("Most worth doing:", "最值得先做的事：")),
        "",
    );
    let leading = glance::leading(actions);
    for (number, action) in (1..).zip(leading) {
        let message = context.say(&action.message);
        out += &wrap(
            context,
            &format!("{number}. [{}] {message}", action.rule),
            "",
        );
        out += &wrap(context, &context.say(&action.names()), "   ");
        out += &format!("   $ {}\n", context.with_hints(&action.command));
    }
    let more = actions.len() - leading.len();
    if more > 0 {
        let rest = text!(
            "Lesser causes ({more}): skill-guardian check",
            "其余较次要的原因（{more} 类）：skill-guardian check"
        );
        out += &wrap(context, &context.say(&rest), "");
    }
    out
}

/// The commands for failing skills get the flags that this run was given.
fn overview(context: &Context, job: &Job) -> Result<Overview> {
    let mut overview = status::run(job)?;
    for failing in &mut overview.failing {
        failing.command = context.with_hints(&failing.command);
    }
    Ok(overview)
}

fn failing_most(context: &Context, failing: &[Failing]) -> String {
    let heading = text!("Skills that fail most:", "最常出错的 Skill：");
    let mut out = wrap(context, &context.say(&heading), "");
    for (number, failing) in (1..).zip(failing.iter().take(MOST_FAILING)) {
        let name = &failing.skill;
        let count = failing.conversations;
        let line = text!(
            "{number}. {name}: conversations with a failure or a correction: {count}",
            "{number}. {name}：{count} 次对话中失败或被纠正"
        );
        out += &wrap(context, &context.say(&line), "");
        out += &format!("   $ {}\n", escape::line(&failing.command));
    }
    out
}

fn wrap(context: &Context, text: &str, indent: &str) -> String {
    context.wrap(&format!("{indent}{}\n", escape::line(text)))
}
