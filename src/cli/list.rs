//! `list`

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::{Context, Where, table};
use crate::agents::listing::Shown;
use crate::agents::not_loaded::Obstacle;
use crate::agents::status::BlockKind;
use crate::agents::view::{AgentView, Loaded};
use crate::agents::{Library, trace};
use crate::base::error::Status;
use crate::base::{Language, Result, files, json};
use crate::commands::Assessed;
use crate::settings::classes::Visibility;
use crate::skills::SkillId;
use crate::skills::manifest::Needs;
use crate::text::words;

/// List every skill file found, and which agents get it
#[derive(clap::Args)]
#[command(after_help = examples!["list", "list --agent main --format json"])]
pub struct Arguments {
    /// Show what this agent makes of each skill
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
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
    visibility: Visibility,
    category: &'a str,
    guide: Option<String>,
    /// Those that load this copy.
    agents: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    loaded: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    /// With `--agent`: the text that the model gets, or null.
    #[serde(rename = "shownDescription", skip_serializing_if = "Option::is_none")]
    shown_description: Option<Option<&'a str>>,
    #[serde(flatten)]
    gates: Option<Gates<'a>>,
}

/// Named as `openclaw skills list` names them.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Gates<'a> {
    source: &'a str,
    eligible: bool,
    missing: &'a Needs,
    install: &'a [String],
    nodes: Vec<&'a String>,
    disabled: bool,
    blocked_by_allowlist: bool,
    blocked_by_agent_filter: bool,
    model_visible: bool,
    user_invocable: bool,
    command_visible: bool,
}

impl<'a> Gates<'a> {
    fn new(agent: &AgentView, loaded: &'a Loaded) -> Self {
        let Loaded { status, root, .. } = loaded;
        let is_left_out = loaded.shown == Shown::Dropped || status.has(BlockKind::Unlisted);
        Self {
            source: root.label,
            eligible: status.is_eligible(),
            missing: &status.missing,
            install: &status.install,
            nodes: status.nodes.iter().collect(),
            disabled: status.has(BlockKind::TurnedOff),
            blocked_by_allowlist: status.has(BlockKind::ShippedNotAllowed),
            blocked_by_agent_filter: status.has(BlockKind::NotForThisAgent),
            model_visible: status.is_available()
                && status.hidden_from_model.is_none()
                && (agent.calls_dropped_visible || !is_left_out),
            user_invocable: !status.hidden_from_users,
            command_visible: status.is_available() && !status.hidden_from_users,
        }
    }
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let crate::commands::list::Listed { assessed, guides } =
            crate::commands::list::run(&context.job(self.place)?)?;
        let Assessed {
            library,
            assessment,
            ..
        } = &assessed;
        let agent = self
            .agent
            .as_deref()
            .map(|id| library.agent(Some(id)))
            .transpose()?;
        let row = |id: SkillId, loaded| {
            let (skill, loaded): (_, Option<&Loaded>) = (&library.skills[id], loaded);
            Row {
                skill: id,
                name: loaded.map_or(&skill.name, |loaded| &loaded.name),
                description: loaded.map_or(&skill.description, |loaded| &loaded.description),
                path: json::path(loaded.map_or(&skill.path, |loaded| &loaded.path)),
                visibility: assessment.visibility[id].value,
                category: &assessment.category[id].value,
                guide: guides[id].as_deref().map(json::path),
                agents: library.loaders(id),
                loaded: agent.map(|_| loaded.is_some()),
                reason: agent
                    .and_then(|agent| trace::why_not_loaded(agent, id))
                    .map(|why| context.say(&why.cause)),
                shown_description: agent.map(|_| loaded.and_then(Loaded::shown_description)),
                gates: agent
                    .zip(loaded)
                    .map(|(agent, loaded)| Gates::new(agent, loaded)),
            }
        };
        let loaded = agent
            .iter()
            .flat_map(|agent| &agent.loaded)
            .map(|loaded| row(loaded.skill, Some(loaded)));
        let others = library
            .names
            .values()
            .flatten()
            .filter(|&&id| agent.is_none_or(|agent| agent.get(id).is_none()));
        let mut view = View {
            skills: loaded.chain(others.map(|&id| row(id, None))).collect(),
        };
        view.skills.sort_by_key(|row| row.name);
        context.emit(&view, || match agent {
            Some(agent) => for_one_agent(context, agent, &view.skills),
            None => against_agents(context, library, &view.skills),
        })?;
        Ok(context.complain(assessed.errors()))
    }
}

fn against_agents(context: &Context, library: &Library, rows: &[Row]) -> String {
    let language = context.language();
    let mut heading =
        table::heading(language.pick("SKILL|FOR|CATEGORY|FOLDER", "SKILL|面向|分类|文件夹"));
    heading.splice(3..3, library.agents.iter().map(|agent| agent.id.clone()));
    let cells = |row: &Row| {
        let visibility = row.visibility.label(language);
        let states = library
            .agents
            .iter()
            .map(|agent| state(agent, row.skill, language).to_owned());
        let folder = context.host.shorten(files::parent(row.path.as_ref()));
        [
            words::clip(row.name, 40),
            visibility.to_owned(),
            row.category.to_owned(),
        ]
        .into_iter()
        .chain(states)
        .chain([folder])
        .collect()
    };
    let grid = table::render([heading].into_iter().chain(rows.iter().map(cells)));
    let fits = |columns| grid.lines().all(|line| line.width() <= columns);
    if context.columns().is_none_or(fits) {
        grid
    } else {
        in_few_columns(context, library, rows)
    }
}

/// One column for all the agents, and a folder only where it tells copies apart.
fn in_few_columns(context: &Context, library: &Library, rows: &[Row]) -> String {
    let language = context.language();
    let has_agents = !library.agents.is_empty();
    let mut table = vec![table::heading(if has_agents {
        language.pick("SKILL|FOR|CATEGORY|AGENTS", "SKILL|面向|分类|智能体")
    } else {
        language.pick("SKILL|FOR|CATEGORY|FOLDER", "SKILL|面向|分类|文件夹")
    })];
    for row in rows {
        let folder = context.host.shorten(files::parent(row.path.as_ref()));
        let has_copies = library.names.get(row.name).is_some_and(|ids| ids.len() > 1);
        table.push(vec![
            row.name.to_owned(),
            row.visibility.label(language).to_owned(),
            row.category.to_owned(),
            if has_agents {
                states(library, row.skill, language)
            } else {
                folder.clone()
            },
        ]);
        if has_agents && has_copies {
            table.push(vec![String::new(), String::new(), String::new(), folder]);
        }
    }
    context.table(table)
}

/// Such as `yes: main, team; off: codex`.
fn states(library: &Library, skill: SkillId, language: Language) -> String {
    let mut groups: Vec<(&str, Vec<&str>)> = Vec::new();
    for agent in library.agents.iter().filter(|agent| agent.reaches(skill)) {
        let state = state(agent, skill, language);
        match groups.iter_mut().find(|(known, _)| *known == state) {
            Some((_, ids)) => ids.push(&agent.id),
            None => groups.push((state, vec![&agent.id])),
        }
    }
    if groups.is_empty() {
        return "-".to_owned();
    }
    let parts = groups.iter().map(|(state, ids)| {
        let ids = if ids.len() == library.agents.len() && ids.len() > 1 {
            language.pick("all", "全部").to_owned()
        } else {
            language.list(ids)
        };
        format!("{state}{}{ids}", language.pick(": ", "："))
    });
    parts.collect::<Vec<_>>().join(language.pick("; ", "；"))
}

fn for_one_agent(context: &Context, agent: &AgentView, rows: &[Row]) -> String {
    let language = context.language();
    let cells = |row: &Row| {
        let steps = trace::trace(agent, row.skill);
        let by_node = row
            .gates
            .as_ref()
            .is_some_and(|gates| !gates.nodes.is_empty());
        let telling = steps
            .iter()
            .rfind(|step| step.fix.is_some() || (by_node && step.stage == trace::Stage::Gated));
        let detail = telling
            .or(steps.iter().rfind(|step| step.is_modelled))
            .map(|step| context.say(&step.detail))
            .unwrap_or_default();
        vec![
            words::clip(row.name, 40),
            state(agent, row.skill, language).to_owned(),
            detail,
        ]
    };
    let heading = table::heading(language.pick("SKILL|STATE|DETAIL", "SKILL|状态|说明"));
    context.table([heading].into_iter().chain(rows.iter().map(cells)))
}

/// How far a skill gets with an agent, in a word.
fn state(agent: &AgentView, skill: SkillId, language: Language) -> &'static str {
    let Some(loaded) = agent.get(skill) else {
        return match agent.refused.get(&skill).map(|reason| reason.obstacle) {
            None => "-",
            Some(Obstacle::Shadowed { .. }) => language.pick("shadowed", "被遮蔽"),
            Some(_) => language.pick("not loaded", "未加载"),
        };
    };
    match loaded.status.blocks.first().map(|block| block.kind) {
        Some(BlockKind::TurnedOff | BlockKind::ShippedNotAllowed) => language.pick("off", "已停用"),
        Some(BlockKind::Needs) => language.pick("needs", "缺依赖"),
        Some(BlockKind::NotForThisAgent) => language.pick("not allowed", "未允许"),
        Some(BlockKind::Unlisted) => language.pick("dropped", "被舍弃"),
        None if agent.drops(skill) => language.pick("dropped", "被舍弃"),
        None if !loaded.status.nodes.is_empty() => language.pick("via node", "经节点"),
        None => language.pick("yes", "可用"),
    }
}
