//! `snapshot`

use serde::Serialize;

use super::{Context, Where};
use crate::agents::listing::{Descriptions, Listing, Unit};
use crate::agents::view::AgentView;
use crate::base::error::Status;
use crate::base::hash::Fingerprint;
use crate::base::{Error, Result, Text};

/// Show what an agent's model is told about its skills, and what did not fit
#[derive(clap::Args)]
#[command(after_help = examples!["snapshot", "snapshot --agent team --format json"])]
pub struct Arguments {
    /// [default: the default agent]
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// Print only the text that the model gets
    #[arg(long)]
    catalog: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct View<'a> {
    agent: &'a str,
    /// A hash of the catalogue.
    version: String,
    catalog: &'a str,
    commands: Vec<CommandView<'a>>,
    dropped: Vec<&'a str>,
    shortened: Vec<&'a str>,
    skills: usize,
    max_skills: Option<usize>,
    /// What `chars`, `maxChars` and `charsWanted` count.
    unit: Unit,
    chars: usize,
    max_chars: Option<usize>,
    /// Which model the budget is for.
    assumption: Option<String>,
    chars_wanted: usize,
    advice: Option<String>,
}

#[derive(Serialize)]
struct CommandView<'a> {
    command: &'a str,
    skill: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool: Option<&'a str>,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let library = context.job(Where::default())?.library()?;
        let agent = library.agent(self.agent.as_deref())?;
        let id = &agent.id;
        let catalog = agent.listing.as_ref().ok_or_else(|| {
            Error::usage(text!(
                "the prompt of {id} is not modelled. `list --agent {id}` shows which skills it finds.",
                "{id} 的提示词尚未建模。它能找到哪些 Skill，请用 `list --agent {id}` 查看。"
            ))
        })?;
        let commands = agent.loaded.iter().filter_map(|loaded| {
            let command = loaded.command.as_ref()?;
            Some(CommandView {
                command: &command.name,
                skill: &loaded.name,
                tool: command.tool.as_deref(),
            })
        });
        let budget = catalog.budget.as_ref();
        let view = View {
            agent: id,
            version: Fingerprint::of([&catalog.text]).short(),
            catalog: &catalog.text,
            commands: commands.collect(),
            dropped: agent.dropped().map(|loaded| loaded.name.as_str()).collect(),
            shortened: agent
                .shortened()
                .map(|loaded| loaded.name.as_str())
                .collect(),
            skills: agent.listed().count(),
            max_skills: catalog.most_skills,
            chars: catalog.size,
            unit: budget.map_or(Unit::Characters, |budget| budget.unit),
            max_chars: budget.map(|budget| budget.amount),
            assumption: catalog.assumption().map(|text| context.say(text)),
            chars_wanted: catalog.size_wanted,
            advice: catalog.remedy.as_ref().map(|remedy| context.say(remedy)),
        };
        context.emit(&view, || {
            if self.catalog {
                return catalog.text.clone();
            }
            let lines = summary(&view, agent, catalog);
            let summary = context.prose(&Text::join(&lines, ["\n"; 2]));
            // Scripts cut the catalogue out, so it is never wrapped.
            format!("{summary}\n\n{}", catalog.text.trim_start_matches('\n'))
        })?;
        Ok(context.complain(library.errors()))
    }
}

fn verdict(view: &View) -> Text {
    let dropped = view.dropped.len();
    let shortened = view.shortened.len();
    if dropped + shortened == 0 {
        return text!("Everything fits in the prompt.", "提示词放得下全部 Skill。");
    }
    text!(
        "The prompt is too small. Skills dropped: {dropped}; with a description cut or left out: {shortened}.",
        "提示词空间不足：{dropped} 个 Skill 被舍弃，{shortened} 个的描述被截短或省略。"
    )
}

fn headline(view: &View) -> Text {
    let View {
        agent: id,
        version,
        skills,
        chars,
        ..
    } = view;
    let skills = match view.max_skills {
        Some(most) => text!(
            "{skills} of at most {most} skills",
            "{skills} 个 Skill（上限 {most}）"
        ),
        None if *skills == 1 => text!("1 skill", "1 个 Skill"),
        None => text!("{skills} skills", "{skills} 个 Skill"),
    };
    let size = match (view.max_chars, view.unit) {
        (Some(most), Unit::Characters) => text!(
            "{chars} of at most {most} characters",
            "{chars} 个字符（上限 {most}）"
        ),
        (Some(most), Unit::Tokens) => text!(
            "{chars} of at most {most} tokens",
            "{chars} 个 token（上限 {most}）"
        ),
        (None, _) => text!(
            "{chars} characters, with no budget",
            "{chars} 个字符（没有上限）"
        ),
    };
    text!("Agent {id}, version {version}: {skills}, {size}.", "智能体 {id}，版本 {version}：{skills}，{size}。"; skills, size)
}

fn summary(view: &View, agent: &AgentView, catalog: &Listing) -> Vec<Text> {
    let mut lines = vec![verdict(view), headline(view)];
    lines.extend(catalog.assumption().cloned());
    if !view.dropped.is_empty() {
        let dropped = Text::list(&view.dropped, 20);
        lines.push(text!("Dropped: {dropped}", "被舍弃：{dropped}"; dropped));
    }
    if !view.shortened.is_empty() {
        lines.push(shortening(&view.shortened, catalog));
    }
    if let Some(remedy) = &catalog.remedy {
        lines.push(remedy.clone());
        lines.push(longest_descriptions(agent));
    }
    if !view.commands.is_empty() {
        let rows = view.commands.iter();
        let commands: Vec<String> = rows.map(|row| format!("/{}", row.command)).collect();
        let commands = Text::list(&commands, 40);
        lines.push(text!("Commands: {commands}", "命令：{commands}"; commands));
    }
    lines.extend(catalog.caveats.iter().cloned());
    lines
}

fn shortening(names: &[&str], catalog: &Listing) -> Text {
    let names = Text::list(names, 20);
    match catalog.descriptions {
        Descriptions::CutTo(cap) => text!(
            "Descriptions cut to {cap} characters: {names}",
            "描述被截至 {cap} 个字符：{names}";
            names
        ),
        Descriptions::SomeDropped => text!(
            "Listed without a description: {names}",
            "只列出名字、没有描述：{names}";
            names
        ),
        _ => text!("Every description is left out.", "所有描述都被省略了。"),
    }
}

fn longest_descriptions(agent: &AgentView) -> Text {
    let offered = agent.listed().chain(agent.dropped());
    let mut lengths: Vec<_> = offered
        .map(|loaded| (loaded.description.encode_utf16().count(), &loaded.name))
        .collect();
    lengths.sort_by(|a, b| b.cmp(a));
    let longest: Vec<String> = lengths
        .iter()
        .take(5)
        .map(|(length, name)| format!("{name} ({length})"))
        .collect();
    let longest = Text::list(&longest, 5);
    text!("The longest descriptions: {longest}", "最长的描述：{longest}"; longest)
}
