//! `usage`

use std::cmp::Reverse;

use jiff::Timestamp;

use super::{Context, Where, table};
use crate::base::error::Status;
use crate::base::{Result, Text};
use crate::commands::usage::{self, Row, State, Usage};
use crate::text::escape;

const MOST_SHOWN: usize = 10;

/// Count each skill's uses and failures in the agents' transcripts
#[derive(clap::Args)]
#[command(after_help = examples!["usage", "usage --agent claude-code", "usage --days 30 --format json"])]
pub struct Arguments {
    /// Count only the last so many days
    #[arg(long, value_name = "N")]
    days: Option<u32>,
    /// Count only this agent's conversations and skills
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let (usage, errors) = usage::run(
            &context.job(Where::default())?,
            self.days,
            self.agent.as_deref(),
        )?;
        context.emit(&usage, || describe(context, &usage))?;
        Ok(context.complain(errors))
    }
}

fn describe(context: &Context, usage: &Usage) -> String {
    if usage.conversations == 0 {
        return context.prose(&text!(
            "No data: no conversation was found for this period, so nothing is known about use. The transcripts of OpenClaw, Claude Code and Codex are read.",
            "没有数据：这段时间内没有找到对话记录，使用情况未知。可读取 OpenClaw、Claude Code 和 Codex 的对话记录。"
        ));
    }
    let count = usage.conversations;
    let since = day(context, usage.since);
    let until = day(context, usage.until);
    let mut parts = vec![context.prose(&text!(
        "Conversations from {since} to {until}: {count}.\n",
        "{since} 至 {until} 共 {count} 次对话。\n"
    ))];
    parts.extend(uses(context, usage));
    parts.extend(repeated_errors(context, usage));
    parts.extend(remarks(usage).iter().map(|remark| context.prose(remark)));
    parts.join("\n")
}

fn uses(context: &Context, usage: &Usage) -> Option<String> {
    let used = rows_in(usage, State::Used);
    if used.is_empty() {
        return None;
    }
    let mut rows = vec![table::heading(context.language().pick(
        "SKILL|USES|FAILURES|CORRECTIONS|LAST USED",
        "SKILL|使用|失败|被纠正|最近使用",
    ))];
    for row in used {
        rows.push(vec![
            row.name.clone(),
            row.uses.to_string(),
            row.failures.to_string(),
            row.corrections.to_string(),
            day(context, row.last_used),
        ]);
    }
    Some(context.table(rows))
}

fn repeated_errors(context: &Context, usage: &Usage) -> Option<String> {
    let mut errors: Vec<_> = usage
        .skills
        .iter()
        .flat_map(|row| row.repeated_errors.iter().map(|it| (&row.name, it)))
        .collect();
    if errors.is_empty() {
        return None;
    }
    errors.sort_by_key(|(_, repeated)| Reverse(repeated.conversations));
    let titles = text!("SKILL|TIMES|REPEATED ERROR", "SKILL|次数|反复出现的错误");
    let mut rows = vec![table::heading(&context.say(&titles))];
    for (name, repeated) in errors.into_iter().take(MOST_SHOWN) {
        rows.push(vec![
            name.clone(),
            repeated.conversations.to_string(),
            repeated.error.clone(),
        ]);
    }
    Some(context.table(rows))
}

/// About the skills that were not used, and about what could not be counted.
fn remarks(usage: &Usage) -> Vec<Text> {
    let mut remarks = Vec::new();
    let mut idle = rows_in(usage, State::Unused);
    idle.retain(|row| row.prompt_chars > 0);
    if !idle.is_empty() {
        let chars: usize = idle.iter().map(|row| row.prompt_chars).sum();
        let names = names(&idle);
        remarks.push(text!(
            "Not used in these conversations, yet taking {chars} characters of the prompt: {names}.\n",
            "在这些对话中未被使用，却占用提示词 {chars} 个字符：{names}。\n";
            names
        ));
    }
    let unshown = names(&rows_in(usage, State::NeverShown));
    if !unshown.is_empty() {
        remarks.push(text!(
            "Never shown to the model in these conversations: {unshown}. `skill-guardian why NAME` tells whether a skill is shown now.\n",
            "在这些对话中从未展示给模型：{unshown}。可用 `skill-guardian why NAME` 查看现在是否展示。\n";
            unshown
        ));
    }
    if !usage.silent_agents.is_empty() {
        let ids: Vec<String> = usage
            .silent_agents
            .iter()
            .map(|id| escape::line(id))
            .collect();
        let silent = Text::list(&ids, MOST_SHOWN);
        remarks.push(text!(
            "No conversation is known of these agents, so their use is not counted: {silent}.\n",
            "没有这些智能体的对话记录，其使用情况未计入：{silent}。\n";
            silent
        ));
    }
    let unknown = names(&rows_in(usage, State::NoData));
    if !unknown.is_empty() {
        remarks.push(text!("No data on: {unknown}.\n", "没有数据：{unknown}。\n"; unknown));
    }
    if let skipped @ 1.. = usage.lines_skipped {
        remarks.push(text!(
            "Lines skipped as damaged or over 16 MiB: {skipped}.\n",
            "已跳过 {skipped} 行（损坏或超过 16 MiB）。\n"
        ));
    }
    remarks
}

fn rows_in(usage: &Usage, state: State) -> Vec<&Row> {
    usage
        .skills
        .iter()
        .filter(|row| row.state == state)
        .collect()
}

fn names(rows: &[&Row]) -> Text {
    let names: Vec<String> = rows.iter().map(|row| escape::line(&row.name)).collect();
    Text::list(&names, MOST_SHOWN)
}

fn day(context: &Context, time: Option<Timestamp>) -> String {
    time.map(|time| context.local_time(time).date().to_string())
        .unwrap_or_default()
}
