//! `find`

use std::num::NonZeroUsize;
use std::path::Path;

use serde::Serialize;

use super::context::USUAL_COLUMNS;
use super::{Context, Where};
use crate::agents::listing::Shown;
use crate::agents::view::{AgentView, Loaded};
use crate::base::error::Status;
use crate::base::{Result, Text, json};
use crate::commands::find::{self, Found, Hit};
use crate::skills::SkillId;
use crate::text::{escape, words};

/// Find the skills that can do what a sentence asks for, in English or Chinese
#[derive(clap::Args)]
#[command(after_help = examples![
    "find 'I want to plan a sprint'",
    "find 我想写日记",
    "find 'merge two PDFs' --agent main   # What the agent's model sees of each",
])]
pub struct Arguments {
    /// What you want done, in your own words
    #[arg(required = true)]
    request: Vec<String>,
    /// Search this agent's skills, and show each as its model sees it
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// The most skills to show
    #[arg(long, value_name = "N", default_value = "5")]
    limit: NonZeroUsize,
    #[command(flatten)]
    place: Where,
}

#[derive(Serialize)]
struct View<'a> {
    skills: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(skip)]
    skill: SkillId,
    name: &'a str,
    description: &'a str,
    path: String,
    guide: Option<String>,
    sure: bool,
    score: f32,
    /// Those that can use a skill of this name.
    agents: Vec<&'a str>,
    /// With `--agent`: the text that the model gets, or null.
    #[serde(rename = "shownDescription", skip_serializing_if = "Option::is_none")]
    shown_description: Option<Option<&'a str>>,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let job = context.job(self.place)?;
        let request = self.request.join(" ");
        let found = find::run(&job, &request, self.agent.as_deref(), self.limit.get())?;
        let assessed = &found.listed.assessed;
        let agent = self
            .agent
            .as_deref()
            .map(|id| assessed.library.agent(Some(id)))
            .transpose()?;
        let view = View {
            skills: found
                .hits
                .iter()
                .map(|hit| Row::new(&found, agent, hit))
                .collect(),
        };
        let has_agents = !assessed.library.agents.is_empty();
        context.emit(&view, || {
            context.wrap(&render(context, &view.skills, agent, has_agents))
        })?;
        Ok(context.complain(assessed.errors()))
    }
}

impl<'a> Row<'a> {
    fn new(found: &'a Found, agent: Option<&'a AgentView>, hit: &Hit) -> Self {
        let library = &found.listed.assessed.library;
        let skill = &library.skills[hit.skill];
        Self {
            skill: hit.skill,
            name: &skill.name,
            description: &skill.description,
            path: json::path(&skill.path),
            guide: found.listed.guides[hit.skill].as_deref().map(json::path),
            sure: hit.is_sure,
            score: hit.score,
            agents: library.users_of(&skill.name),
            shown_description: agent
                .map(|agent| agent.get(hit.skill).and_then(Loaded::shown_description)),
        }
    }
}

fn render(context: &Context, rows: &[Row], agent: Option<&AgentView>, has_agents: bool) -> String {
    if rows.is_empty() {
        return context.prose(&text!(
            "No skill matches. Try other words, or see them all with `skill-guardian list`.",
            "没有匹配的 Skill。请换个说法，或用 `skill-guardian list` 查看全部。"
        ));
    }
    let mut blocks = Vec::new();
    for row in rows {
        let mut heading = escape::line(row.name);
        if !row.sure {
            heading += context
                .language()
                .pick(" (closest, may not fit)", "（较接近，未必合适）");
        }
        let mut lines = vec![heading];
        if !row.description.is_empty() {
            lines.push(one_line(context, row.description));
        }
        match agent {
            Some(agent) => lines.extend(as_seen(context, agent, row)),
            None if has_agents => lines.push(context.say(&users(row))),
            None => {}
        }
        lines.push(
            context
                .host
                .shorten(Path::new(row.guide.as_ref().unwrap_or(&row.path))),
        );
        blocks.push(lines.join("\n  "));
    }
    blocks.join("\n\n")
}

/// As much as fits beside its indent.
fn one_line(context: &Context, text: &str) -> String {
    let columns = context.columns().unwrap_or(USUAL_COLUMNS);
    words::clip(&escape::line(text), columns.saturating_sub(2))
}

fn users(row: &Row) -> Text {
    if row.agents.is_empty() {
        return text!("No agent can use it now.", "目前没有智能体能使用它。");
    }
    let agents = row.agents.join(", ");
    text!("Agents: {agents}", "智能体：{agents}")
}

/// What the agent's model has to choose by.
fn as_seen(context: &Context, agent: &AgentView, row: &Row) -> Vec<String> {
    let loaded = agent.get(row.skill).filter(|_| agent.can_use(row.skill));
    let shown = loaded.map(|loaded| &loaded.shown);
    let verdict = match shown {
        Some(Shown::Whole) => text!(
            "The model sees the whole description.",
            "模型能看到完整描述。"
        ),
        Some(Shown::Shortened(_) | Shown::Capped(_)) => {
            text!("The model sees only:", "模型只能看到：")
        }
        Some(Shown::NameOnly | Shown::Bare) => {
            text!("The model sees only the name.", "模型只能看到名称。")
        }
        Some(Shown::Dropped) => text!(
            "The model does not see it: the prompt has no room.",
            "模型看不到它：提示词空间不足。"
        ),
        Some(Shown::No) if agent.listing.is_none() => text!(
            "What this agent shows its model is not known.",
            "尚不清楚该智能体向模型展示什么。"
        ),
        Some(Shown::No) | None => {
            let name = escape::shell(row.name);
            let id = escape::shell(&agent.id);
            text!(
                "The model does not see it. Run `skill-guardian why {name} --agent {id}`.",
                "模型看不到它。请运行 `skill-guardian why {name} --agent {id}`。"
            )
        }
    };
    let mut lines = vec![context.say(&verdict)];
    if let Some(Shown::Shortened(text) | Shown::Capped(text)) = shown {
        lines.push(format!("  {}", escape::line(text)));
    }
    lines
}
