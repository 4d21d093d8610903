//! `tidy`

use serde::Serialize;

use super::{Context, Where, table};
use crate::base::error::Status;
use crate::base::{Result, Text, json};
use crate::commands::tidy::{Action, ENOUGH_CONVERSATIONS, Fit, Options, Step, Tidy};
use crate::text::escape;

/// Plan the way to a library that fits each agent's prompt, and take it
#[derive(clap::Args)]
#[command(after_help = examples![
    "tidy",
    "tidy --apply --keep weather",
])]
pub struct Arguments {
    /// Carry the plan out, as one change that `undo` takes back
    #[arg(long)]
    apply: bool,
    /// Neither retire this skill nor turn it off (repeatable)
    #[arg(long, value_name = "NAME or PATH")]
    keep: Vec<String>,
    /// Turn a skill off only once it has gone unused in this many conversations
    #[arg(long, value_name = "N", default_value_t = ENOUGH_CONVERSATIONS, value_parser = clap::value_parser!(u32).range(1..))]
    min_conversations: u32,
    /// Only show the plan, even with --apply
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize)]
struct View<'a> {
    steps: Vec<StepView<'a>>,
    agents: Vec<AgentView<'a>>,
    /// The settings files that change.
    files: Vec<String>,
    notes: Vec<&'a str>,
    applied: bool,
}

#[derive(Serialize)]
struct StepView<'a> {
    action: Action,
    skill: Option<&'a str>,
    path: Option<String>,
    agents: &'a [String],
    reason: &'a str,
}

#[derive(Serialize)]
struct AgentView<'a> {
    id: &'a str,
    before: &'a Fit,
    after: &'a Fit,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let job = context.job(Where::default())?;
        let options = Options {
            keep: self.keep,
            min_conversations: self.min_conversations,
        };
        let mut tidy = Tidy::plan(&job, &options)?;
        if self.apply && !self.dry_run {
            tidy.apply(&job)?;
        }
        context.emit_change(!self.apply || self.dry_run, &view(context, &tidy), || {
            report(context, &tidy, &options)
        })?;
        Ok(context.complain(tidy.errors))
    }
}

fn view<'a>(context: &Context, tidy: &'a Tidy) -> View<'a> {
    let language = context.language();
    let steps = tidy.steps.iter().map(|step| {
        let skill = step.skill.map(|id| &tidy.library.skills[id]);
        StepView {
            action: step.action,
            skill: skill.map(|skill| skill.name.as_str()),
            path: skill.map(|skill| json::path(&skill.path)),
            agents: &step.agents,
            reason: step.reason.get(language),
        }
    });
    let agents = tidy.agents.iter().map(|outcome| AgentView {
        id: &outcome.agent,
        before: &outcome.before,
        after: &outcome.after,
    });
    let files = tidy.change.edits.files.iter();
    View {
        steps: steps.collect(),
        agents: agents.collect(),
        files: files.map(|edit| json::path(&edit.path)).collect(),
        notes: tidy.notes.iter().map(|note| note.get(language)).collect(),
        applied: tidy.is_applied,
    }
}

fn report(context: &Context, tidy: &Tidy, options: &Options) -> String {
    let mut lines = Vec::new();
    for step in &tidy.steps {
        lines.push(paragraph(context, &heading(context, tidy, step), ""));
        lines.push(paragraph(context, &step.reason, "  "));
    }
    for edit in &tidy.change.edits.files {
        let file = context.host.shorten(&edit.path);
        let line = text!("Edit {file}", "修改 {file}");
        lines.push(paragraph(context, &line, ""));
    }
    let mut blocks = vec![lines.join("\n"), before_and_after(context, tidy)];
    blocks.extend(tidy.notes.iter().map(|note| paragraph(context, note, "")));
    let flags = flags(options);
    let ending = if tidy.steps.is_empty() {
        text!(
            "There is nothing for tidy to change.",
            "tidy 没有可改动的内容。"
        )
    } else if tidy.is_applied {
        text!(
            "Done. `skill-guardian undo` takes it all back.",
            "已完成。`skill-guardian undo` 可全部撤销。"
        )
    } else {
        text!(
            "Nothing has changed yet. Run `skill-guardian tidy --apply{flags}`.",
            "尚未做任何改动。请运行 `skill-guardian tidy --apply{flags}`。"
        )
    };
    blocks.push(context.prose(&ending));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n")
}

/// What makes `--apply` take this same plan.
fn flags(options: &Options) -> String {
    let mut flags = String::new();
    for name in &options.keep {
        flags += &format!(" --keep {}", escape::shell(name));
    }
    if options.min_conversations != ENOUGH_CONVERSATIONS {
        flags += &format!(" --min-conversations {}", options.min_conversations);
    }
    flags
}

fn heading(context: &Context, tidy: &Tidy, step: &Step) -> Text {
    let skill = step.skill.map(|id| &tidy.library.skills[id]);
    let name = skill.map_or("", |skill| &skill.name);
    let agents = Text::list(&step.agents, usize::MAX);
    match step.action {
        Action::Retire => {
            let dir = skill.map(|skill| context.host.shorten(skill.dir()));
            let dir = dir.unwrap_or_default();
            text!("Retire {name} ({dir})", "移出 {name}（{dir}）")
        }
        Action::Disable => text!("Turn off {name} for {agents}", "为 {agents} 停用 {name}"; agents),
        Action::RaiseLimit => text!("Raise the limit of {agents}", "提高 {agents} 的上限"; agents),
    }
}

fn before_and_after(context: &Context, tidy: &Tidy) -> String {
    let titles = context.say(&text!(
        "AGENT|OFFERED|SHORTENED|DROPPED|TOKENS A TURN",
        "智能体|提供|描述被截短|未列入|每轮 token"
    ));
    let figure = |count: Option<usize>| count.map_or("?".to_owned(), |count| count.to_string());
    let change = |before, after| format!("{} → {}", figure(before), figure(after));
    let mut rows = vec![table::heading(&titles)];
    for outcome in &tidy.agents {
        let before = &outcome.before;
        let after = &outcome.after;
        rows.push(vec![
            outcome.agent.clone(),
            change(Some(before.offered), Some(after.offered)),
            change(before.shortened, after.shortened),
            change(before.dropped, after.dropped),
            change(before.tokens, after.tokens),
        ]);
    }
    context.table(rows).trim_end().to_owned()
}

fn paragraph(context: &Context, text: &Text, indent: &str) -> String {
    context.wrap(&format!("{indent}{}", escape::line(&context.say(text))))
}
