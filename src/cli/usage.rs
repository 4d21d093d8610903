//! `usage`

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::Serialize;

use super::{Context, Where, table};
use crate::agents::Library;
use crate::base::error::Status;
use crate::base::{Result, Text};
use crate::store::usage::store::Coverage;
use crate::store::usage::{
    Evidence, {self},
};

const MOST_SHOWN: usize = 10;

/// Count each skill's uses and failures in the agents' transcripts
#[derive(clap::Args)]
#[command(after_help = examples!["usage", "usage --days 30 --format json"])]
pub struct Arguments {
    /// Count only the last so many days
    #[arg(long, value_name = "N")]
    days: Option<u32>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct View {
    conversations: u32,
    since: Option<Timestamp>,
    until: Option<Timestamp>,
    /// In this run.
    events_read: usize,
    lines_skipped: usize,
    skills: Vec<Row>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    name: String,
    state: State,
    installed: bool,
    uses: u32,
    failures: u32,
    last_used: Option<Timestamp>,
    /// The most that it takes of any agent's prompt.
    prompt_chars: usize,
    repeated_errors: Vec<Repeated>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
enum State {
    Used,
    Unused,
    /// Some agent that has it left no transcript, or no agent has it.
    NoData,
}

#[derive(Serialize)]
struct Repeated {
    error: String,
    conversations: u32,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let (host, settings) = (&context.host, context.settings()?);
        let library = context.scope(Where::default()).library(host, settings)?;
        let evidence = Evidence::collect(host, settings, &library)?;
        let since = self.days.map_or(Timestamp::MIN, |days| usage::days_ago(host, days));
        let view = View::new(&library, &evidence, since)?;
        context.emit(&view, || view.text(context))?;
        Ok(context.complain(evidence.errors.into_iter().chain(library.errors())))
    }
}

impl View {
    fn new(library: &Library, evidence: &Evidence, since: Timestamp) -> Result<Self> {
        let (counts, coverage) = (evidence.store.counts(since)?, evidence.store.coverage(since)?);
        let (errors, costs) = (evidence.store.repeated_errors(since)?, prompt_costs(library));
        let live = library.names.iter().filter(|(_, copies)| !library.is_dormant(copies[0])).map(|(name, _)| name);
        let row = |name: &String| {
            let count = counts.get(name).cloned().unwrap_or_default();
            let repeated = errors.iter().filter(|error| error.skill == *name);
            Row {
                name: name.clone(),
                state: match count.uses {
                    0 if is_covered(library, &coverage, name) => State::Unused,
                    0 => State::NoData,
                    _ => State::Used,
                },
                installed: library.names.contains_key(name),
                uses: count.uses,
                failures: count.failures,
                last_used: count.last_used,
                prompt_chars: costs.get(name.as_str()).copied().unwrap_or(0),
                repeated_errors: repeated
                    .map(|it| Repeated { error: it.line.clone(), conversations: it.conversations })
                    .collect(),
            }
        };
        let mut skills: Vec<Row> = live.chain(counts.keys()).collect::<BTreeSet<_>>().into_iter().map(row).collect();
        skills.sort_by_key(|row| Reverse((row.uses, row.failures, row.prompt_chars)));
        Ok(Self {
            conversations: coverage.iter().map(|agent| agent.conversations).sum(),
            since: coverage.iter().map(|agent| agent.first).min(),
            until: coverage.iter().map(|agent| agent.last).max(),
            events_read: evidence.events_read,
            lines_skipped: evidence.lines_skipped,
            skills,
        })
    }

    fn text(&self, context: &Context) -> String {
        let zone = context.host.now().time_zone().clone();
        let day =
            |time: Option<Timestamp>| time.map(|time| zone.to_datetime(time).date().to_string()).unwrap_or_default();
        if self.conversations == 0 {
            return context.say(&text!(
                "No data: no OpenClaw conversation was found for this period, so nothing is known about use.",
                "没有数据：这段时间内没有找到 OpenClaw 的对话记录，使用情况未知。"
            ));
        }
        let (count, since, until) = (self.conversations, day(self.since), day(self.until));
        let mut parts = vec![context.say(&text!(
            "Conversations from {since} to {until}: {count}.\n",
            "{since} 至 {until} 共 {count} 次对话。\n"
        ))];
        let having = |state: State| self.skills.iter().filter(move |row| row.state == state);
        if having(State::Used).next().is_some() {
            let heading =
                table::heading(context.language().pick("SKILL|USES|FAILURES|LAST USED", "SKILL|使用|失败|最近使用"));
            let cells =
                |row: &Row| vec![row.name.clone(), row.uses.to_string(), row.failures.to_string(), day(row.last_used)];
            parts.push(table::render([heading].into_iter().chain(having(State::Used).map(cells))));
        }
        let mut errors: Vec<_> =
            self.skills.iter().flat_map(|row| row.repeated_errors.iter().map(|it| (&row.name, it))).collect();
        errors.sort_by_key(|(_, repeated)| Reverse(repeated.conversations));
        if !errors.is_empty() {
            let heading =
                table::heading(context.language().pick("SKILL|TIMES|REPEATED ERROR", "SKILL|次数|反复出现的错误"));
            let rows = errors
                .iter()
                .take(MOST_SHOWN)
                .map(|(name, it)| vec![name.to_string(), it.conversations.to_string(), it.error.clone()]);
            parts.push(table::render([heading].into_iter().chain(rows)));
        }
        let idle: Vec<&Row> = having(State::Unused).filter(|row| row.prompt_chars > 0).collect();
        if !idle.is_empty() {
            let (chars, names) = (idle.iter().map(|row| row.prompt_chars).sum::<usize>(), names(idle.into_iter()));
            parts.push(context.say(&text!(
                "Not used in these conversations, yet taking {chars} characters of the prompt: {names}.\n",
                "在这些对话中未被使用，却占用提示词 {chars} 个字符：{names}。\n";
                names
            )));
        }
        let unknown = names(having(State::NoData));
        if !unknown.is_empty() {
            parts.push(context.say(&text!("No data on: {unknown}.\n", "没有数据：{unknown}。\n"; unknown)));
        }
        if let skipped @ 1.. = self.lines_skipped {
            parts.push(context.say(&text!(
                "Lines skipped as damaged or over 16 MiB: {skipped}.\n",
                "已跳过 {skipped} 行（损坏或超过 16 MiB）。\n"
            )));
        }
        parts.join("\n")
    }
}

fn names<'a>(rows: impl Iterator<Item = &'a Row>) -> Text {
    Text::list(&rows.map(|row| crate::text::escape::line(&row.name)).collect::<Vec<_>>(), MOST_SHOWN)
}

/// Whether every agent that can use the skill has left transcripts.
fn is_covered(library: &Library, coverage: &[Coverage], name: &str) -> bool {
    let copies = library.names.get(name).map_or(&[][..], Vec::as_slice);
    let mut users = library.agents.iter().filter(|agent| copies.iter().any(|&copy| agent.can_use(copy))).peekable();
    users.peek().is_some() && users.all(|agent| coverage.iter().any(|known| known.agent == agent.id))
}

fn prompt_costs(library: &Library) -> BTreeMap<&str, usize> {
    let mut costs = BTreeMap::new();
    for agent in &library.agents {
        for (&at, &cost) in agent.catalog.iter().flat_map(|catalog| catalog.included.iter().zip(&catalog.costs)) {
            let known = costs.entry(library.skills[agent.loaded[at].skill].name.as_str()).or_default();
            *known = cost.max(*known);
        }
    }
    costs
}
