//! `overlap`

use serde::Serialize;

use super::views::PairView;
use super::{Context, Where};
use crate::agents::Library;
use crate::base::error::Status;
use crate::base::{Result, Text};
use crate::commands::Assessed;
use crate::commands::scan::report::overlaps;
use crate::rules::Wanted;
use crate::rules::verdict::{Level, Pair};
use crate::text::escape;

/// Show skills that do the same job
#[derive(clap::Args)]
#[command(after_help = examples!["overlap", "overlap weather", "overlap ~/Downloads/new-skill"])]
pub struct Arguments {
    /// Only the pairs of these skills; a path need not be installed
    #[arg(value_name = "NAME or PATH")]
    skills: Vec<String>,
    #[command(flatten)]
    place: Where,
}

#[derive(Serialize)]
struct View<'a> {
    pairs: Vec<PairView<'a>>,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let assessed = context
            .job(self.place)?
            .assess(&self.skills, &[Wanted::Pairs])?;
        let Assessed {
            library,
            assessment,
            ..
        } = &assessed;
        let pairs = assessment
            .pairs
            .iter()
            .map(|pair| PairView::new(pair, library, context.language()));
        context.emit(
            &View {
                pairs: pairs.collect(),
            },
            || {
                let high = assessment
                    .pairs
                    .iter()
                    .filter(|pair| pair.level == Level::High)
                    .count();
                let total = match assessment.pairs.len() - high {
                    0 if high == 0 => text!("No overlap found.", "未发现功能重叠。"),
                    partial => text!(
                        "{high} high, {partial} partial.",
                        "高度重复 {high} 对，部分重叠 {partial} 对。"
                    ),
                };
                let described = assessment
                    .pairs
                    .iter()
                    .map(|pair| describe(context, library, pair));
                described
                    .chain([total])
                    .map(|text| context.say(&text) + "\n\n")
                    .collect()
            },
        )?;
        Ok(context.complain(assessed.errors()))
    }
}

pub fn describe(context: &Context, library: &Library, pair: &Pair) -> Text {
    let [a, b] = [pair.a, pair.b].map(|id| {
        let skill = &library.skills[id];
        let ambiguous = library
            .names
            .get(&skill.name)
            .is_some_and(|copies| copies.len() > 1);
        escape::line(&if ambiguous {
            format!("{} ({})", skill.name, context.host.shorten(skill.dir()))
        } else {
            skill.name.clone()
        })
    });
    let level = match pair.level {
        Level::High => text!("🔴 high", "🔴 高度重复"),
        Level::Partial => text!("🟡 partial", "🟡 部分重叠"),
    };
    let Pair {
        score,
        shared,
        differences,
        ..
    } = pair;
    let advice = pair.advice.text();
    let agents = overlaps::seen_by(library, pair)
        .map(|ids| text!("\n  Both seen by: {ids}", "\n  同时可见：{ids}"; ids))
        .unwrap_or_default();
    text!(
        "{level} ({score:.2})  {a} ↔ {b}\n  Shared: {shared}\n  Differences: {differences}{agents}\n  Advice: {advice}",
        "{level}（{score:.2}）  {a} ↔ {b}\n  重叠点：{shared}\n  差异点：{differences}{agents}\n  建议：{advice}";
        level, shared, differences, agents, advice
    )
}
