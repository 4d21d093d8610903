//! `overlap`

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::views::PairView;
use super::{Context, Where, wrap};
use crate::agents::Library;
use crate::base::error::Status;
use crate::base::{Result, Text};
use crate::commands::overlap::{Group, Grouped, Overlaps, Request};
use crate::commands::scan::report::overlaps;
use crate::rules::verdict::{Basis, Level, Pair};
use crate::skills::SkillId;
use crate::text::escape;

/// Show skills that do the same job
#[derive(clap::Args)]
#[command(after_help = examples![
    "overlap",
    "overlap --agent main --level high",
    "overlap weather",
    "overlap ~/Downloads/new-skill",
])]
pub struct Arguments {
    /// Only the pairs of these skills; a path need not be installed
    #[arg(value_name = "NAME or PATH")]
    skills: Vec<String>,
    /// Only the pairs of which this agent gets both skills
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// Only the pairs of this level
    #[arg(long)]
    level: Option<LevelName>,
    /// Also show the pairs of which no one agent gets both skills
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    place: Where,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LevelName {
    High,
    Partial,
}

#[derive(Serialize)]
struct View<'a> {
    pairs: Vec<PairView<'a>>,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let request = Request {
            skills: &self.skills,
            agent: self.agent.as_deref(),
            level: self.level.map(|name| match name {
                LevelName::High => Level::High,
                LevelName::Partial => Level::Partial,
            }),
            all: self.all,
        };
        let job = context.job(self.place)?;
        let found = Overlaps::find(&job, &request)?;
        let library = found.library();
        let pairs = found
            .pairs()
            .iter()
            .map(|pair| PairView::new(pair, library, &job.scope.hints, context.language()));
        let view = View {
            pairs: pairs.collect(),
        };
        let is_filtered = request.agent.is_some() || request.level.is_some();
        context.emit(&view, || match found.pairs() {
            [] if is_filtered => context.say(&text!(
                "No overlap of that kind found.",
                "未发现符合条件的功能重叠。"
            )),
            [] => context.say(&text!("No overlap found.", "未发现功能重叠。")),
            _ => report(context, library, &found.grouped()),
        })?;
        Ok(context.complain(found.assessed.errors()))
    }
}

fn report(context: &Context, library: &Library, grouped: &Grouped) -> String {
    let mut blocks = Vec::new();
    for groups in grouped
        .groups
        .chunk_by(|a, b| a.first.level == b.first.level)
    {
        blocks.push(context.say(&level_name(groups[0].first.level)));
        blocks.extend(groups.iter().map(|group| entry(context, library, group)));
    }
    let count = |level| -> usize {
        let groups = grouped
            .groups
            .iter()
            .filter(|group| group.first.level == level);
        groups.map(|group| group.pairs).sum()
    };
    let high = count(Level::High);
    let partial = count(Level::Partial);
    let folded = grouped.folded;
    let mut ending = Vec::new();
    if !grouped.groups.is_empty() {
        ending.push(text!(
            "{high} high, {partial} partial.",
            "高度重复 {high} 对，部分重叠 {partial} 对。"
        ));
    }
    if folded > 0 {
        ending.push(text!(
            "Pairs of which no one agent gets both: {folded}. Add --all to show them.",
            "有 {folded} 对不会被同一个智能体同时用到，已折叠。加 --all 可显示。"
        ));
    }
    let ending: Vec<String> = ending.iter().map(|line| context.prose(line)).collect();
    blocks.push(ending.join("\n"));
    blocks.join("\n\n")
}

fn entry(context: &Context, library: &Library, group: &Group) -> String {
    let pair = group.first;
    let count = group.skills.len();
    let mut lines = Vec::new();
    if group.is_family && count > 2 {
        lines.push(context.say(&text!(
            "{count} copies of one skill",
            "同一个 Skill 的 {count} 份副本"
        )));
        lines.extend(group.skills.iter().map(|&id| listed(context, library, id)));
        lines.push(detail(context, &advice(library, pair)));
        return lines.join("\n");
    }
    lines.push(heading(context, library, pair));
    lines.extend(
        details(library, pair)
            .iter()
            .map(|text| detail(context, text)),
    );
    if count > 2 {
        lines.push(detail(
            context,
            &text!("The same goes for their copies:", "它们的副本也是如此："),
        ));
        let copies = group.skills.iter().filter(|&&id| !pair.has(id));
        lines.extend(copies.map(|&id| listed(context, library, id)));
    }
    lines.join("\n")
}

/// One pair with its level, for other commands.
pub fn describe(context: &Context, library: &Library, pair: &Pair) -> Text {
    let a = name(context, library, pair.a);
    let b = name(context, library, pair.b);
    let level = level_name(pair.level);
    let score = pair.score;
    let mut lines =
        vec![text!("{level} ({score:.2})  {a} ↔ {b}", "{level}（{score:.2}）  {a} ↔ {b}"; level)];
    lines.extend(details(library, pair));
    Text::each(|language| {
        let lines: Vec<&str> = lines.iter().map(|line| line.get(language)).collect();
        lines.join("\n  ")
    })
}

/// Names and paths are never broken, so that they can be copied.
fn heading(context: &Context, library: &Library, pair: &Pair) -> String {
    let a = name(context, library, pair.a);
    let b = name(context, library, pair.b);
    // The score is the rules', and says nothing about a model's verdict.
    let score = match pair.basis {
        Basis::Model => String::new(),
        Basis::Copy | Basis::Rules => format!("  ({:.2})", pair.score),
    };
    let line = format!("{a} ↔ {b}{score}");
    if context
        .columns()
        .is_none_or(|columns| line.width() <= columns)
    {
        line
    } else {
        context.wrap(&format!("{a}\n↔ {b}{score}"))
    }
}

fn details(library: &Library, pair: &Pair) -> Vec<Text> {
    let shared = &pair.shared;
    let differences = pair.differences_in_words(&library.skills);
    let mut lines = vec![
        text!("Shared: {shared}", "重叠点：{shared}"; shared),
        text!("Differences: {differences}", "差异点：{differences}"; differences),
    ];
    if let Some(ids) = overlaps::seen_by(library, pair) {
        lines.push(text!("Both seen by: {ids}", "同时可见：{ids}"; ids));
    }
    lines.push(advice(library, pair));
    if pair.basis == Basis::Model {
        lines.push(text!("A model decided this.", "此结论由模型判定。"));
    }
    lines
}

fn advice(library: &Library, pair: &Pair) -> Text {
    let advice = pair.advice_in_words(&library.skills);
    text!("Advice: {advice}", "建议：{advice}"; advice)
}

fn detail(context: &Context, text: &Text) -> String {
    wrap::hang(&format!("  {}", context.say(text)), 4, context.columns())
}

fn level_name(level: Level) -> Text {
    match level {
        Level::High => text!("🔴 high", "🔴 高度重复"),
        Level::Partial => text!("🟡 partial", "🟡 部分重叠"),
    }
}

fn listed(context: &Context, library: &Library, id: SkillId) -> String {
    context.wrap(&format!("  - {}", name(context, library, id)))
}

/// With its folder, if other skills have that name.
fn name(context: &Context, library: &Library, id: SkillId) -> String {
    let skill = &library.skills[id];
    let copies = library.names.get(&skill.name).map_or(0, Vec::len);
    if copies > 1 {
        escape::line(&format!(
            "{} ({})",
            skill.name,
            context.host.shorten(skill.dir())
        ))
    } else {
        escape::line(&skill.name)
    }
}
