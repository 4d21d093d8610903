//! `snapshot`

use serde::Serialize;

use super::{Context, Where};
use crate::agents::listing::Descriptions;
use crate::agents::view::AgentView;
use crate::base::error::Status;
use crate::base::hash::Fingerprint;
use crate::base::{Error, Result, Text};

/// Show what an OpenClaw agent's model is told about its skills, and what did not fit
#[derive(clap::Args)]
#[command(after_help = examples!["snapshot", "snapshot --agent team --format json"])]
pub struct Arguments {
    /// [default: the default agent]
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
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
    max_skills: usize,
    chars: usize,
    max_chars: usize,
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
                "only OpenClaw's prompt is known exactly. For {id}, `list --agent {id}` shows which skills it finds.",
                "只有 OpenClaw 的提示词能准确还原。{id} 能找到哪些 Skill，请用 `list --agent {id}` 查看。"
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
            max_chars: catalog.budget,
            chars_wanted: catalog.size_wanted,
            advice: catalog.remedy.as_ref().map(|remedy| context.say(remedy)),
        };
        context.emit(&view, || {
            let lines: String = summary(&view, agent, catalog)
                .iter()
                .map(|line| format!("\n{}", context.say(line)))
                .collect();
            format!("{}\n{lines}", catalog.text).trim_start().to_owned()
        })?;
        Ok(context.complain(library.errors()))
    }
}

fn summary(view: &View, agent: &AgentView, catalog: &crate::agents::listing::Listing) -> Vec<Text> {
    let View {
        agent: id,
        version,
        skills,
        max_skills,
        chars,
        max_chars,
        ..
    } = view;
    let mut lines = vec![text!(
        "Agent {id}, version {version}: {skills} of at most {max_skills} skills, {chars} of at most {max_chars} characters.",
        "智能体 {id}，版本 {version}：{skills} 个 Skill（上限 {max_skills}），{chars} 个字符（上限 {max_chars}）。"
    )];
    let dropped = Text::list(&view.dropped, 20);
    let shortened = Text::list(&view.shortened, 20);
    lines.extend(
        (!view.dropped.is_empty())
            .then(|| text!("Dropped: {dropped}", "被舍弃：{dropped}"; dropped)),
    );
    lines.extend(view.shortened.first().map(|_| match catalog.descriptions {
        Descriptions::CutTo(cap) => text!("Descriptions cut to {cap} characters: {shortened}", "描述被截至 {cap} 个字符：{shortened}"; shortened),
        _ => text!("Every description is left out.", "所有描述都被省略了。"),
    }));
    if let Some(remedy) = catalog.remedy.clone() {
        let offered = agent.listed().chain(agent.dropped());
        let mut longest: Vec<_> = offered
            .map(|loaded| (loaded.description.encode_utf16().count(), &loaded.name))
            .collect();
        longest.sort_by(|a, b| b.cmp(a));
        let longest = Text::list(
            &longest
                .iter()
                .take(5)
                .map(|(length, name)| format!("{name} ({length})"))
                .collect::<Vec<_>>(),
            5,
        );
        lines.extend([
            remedy,
            text!("The longest descriptions: {longest}", "最长的描述：{longest}"; longest),
        ]);
    }
    let commands = Text::list(
        &view
            .commands
            .iter()
            .map(|row| format!("/{}", row.command))
            .collect::<Vec<_>>(),
        40,
    );
    lines.extend(
        view.commands
            .first()
            .map(|_| text!("Commands: {commands}", "命令：{commands}"; commands)),
    );
    lines.extend(catalog.caveats.iter().cloned());
    lines
}
