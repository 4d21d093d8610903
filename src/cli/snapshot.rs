//! `snapshot`

use serde::Serialize;

use super::{Context, Where};
use crate::agents::openclaw::catalog::{
    Catalog, Descriptions, {self},
};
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
        let library = context.scope(Where::default()).library(&context.host, context.settings()?)?;
        let agent = library.agent(self.agent.as_deref())?;
        let id = &agent.id;
        let catalog = agent.catalog.as_ref().ok_or_else(|| {
            Error::usage(text!(
                "only OpenClaw's prompt is known exactly. For {id}, `list --agent {id}` shows which skills it finds.",
                "只有 OpenClaw 的提示词能准确还原。{id} 能找到哪些 Skill，请用 `list --agent {id}` 查看。"
            ))
        })?;
        let names = |positions: &[usize]| positions.iter().map(|&at| agent.loaded[at].name.as_str()).collect();
        let commands = agent.commands.iter().map(|command| CommandView {
            command: &command.name,
            skill: &agent.loaded[command.loaded].name,
            tool: command.tool.as_deref(),
        });
        let view = View {
            agent: id,
            version: Fingerprint::of([&catalog.text]).short(),
            catalog: &catalog.text,
            commands: commands.collect(),
            dropped: names(&catalog.dropped),
            shortened: names(&catalog.shortened),
            skills: catalog.included.len(),
            max_skills: catalog.most_skills,
            chars: catalog.chars,
            max_chars: catalog.most_chars,
            chars_wanted: catalog.chars_wanted,
            advice: catalog.remedy().map(|remedy| context.say(&remedy)),
        };
        context.emit(&view, || {
            let lines: String =
                summary(&view, agent, catalog).iter().map(|line| format!("\n{}", context.say(line))).collect();
            format!("{}\n{lines}", catalog.text).trim_start().to_owned()
        })?;
        Ok(context.complain(library.errors()))
    }
}

fn summary(view: &View, agent: &AgentView, catalog: &Catalog) -> Vec<Text> {
    let View { agent: id, version, skills, max_skills, chars, max_chars, .. } = view;
    let mut lines = vec![text!(
        "Agent {id}, version {version}: {skills} of at most {max_skills} skills, {chars} of at most {max_chars} characters.",
        "智能体 {id}，版本 {version}：{skills} 个 Skill（上限 {max_skills}），{chars} 个字符（上限 {max_chars}）。"
    )];
    let (dropped, shortened) = (Text::list(&view.dropped, 20), Text::list(&view.shortened, 20));
    lines.extend((!view.dropped.is_empty()).then(|| text!("Dropped: {dropped}", "被舍弃：{dropped}"; dropped)));
    lines.extend(view.shortened.first().map(|_| match catalog.descriptions {
        Descriptions::CutTo(cap) => text!("Descriptions cut to {cap} characters: {shortened}", "描述被截至 {cap} 个字符：{shortened}"; shortened),
        _ => text!("Every description is left out.", "所有描述都被省略了。"),
    }));
    let offered = || catalog.included.iter().chain(&catalog.dropped).map(|&at| &agent.loaded[at]);
    if let Some(remedy) = catalog.remedy() {
        let mut longest: Vec<_> = offered().map(|loaded| (catalog::units(&loaded.description), &loaded.name)).collect();
        longest.sort_by(|a, b| b.cmp(a));
        let longest = Text::list(
            &longest.iter().take(5).map(|(length, name)| format!("{name} ({length})")).collect::<Vec<_>>(),
            5,
        );
        lines.extend([remedy, text!("The longest descriptions: {longest}", "最长的描述：{longest}"; longest)]);
    }
    let commands = Text::list(&view.commands.iter().map(|row| format!("/{}", row.command)).collect::<Vec<_>>(), 40);
    lines.extend(view.commands.first().map(|_| text!("Commands: {commands}", "命令：{commands}"; commands)));
    if offered().any(|loaded| !loaded.status.nodes.is_empty()) {
        lines.push(text!(
            "This holds while the nodes in rules.toml are connected; OpenClaw then also adds a note about them if there is room.",
            "以上以 rules.toml 中的节点在线为前提；此时若有空间，OpenClaw 还会加一句关于节点的说明。"
        ));
    }
    lines.push(text!(
        "For a model with a small context, OpenClaw may cut descriptions further.",
        "若模型的上下文较小，OpenClaw 还可能进一步截短描述。"
    ));
    lines
}
