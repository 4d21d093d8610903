//! `usage`

use std::cmp::Reverse;

use jiff::Timestamp;

use super::{Context, Where, table};
use crate::base::error::Status;
use crate::base::{Result, Text};
use crate::commands::usage::{Row, State, Usage};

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
        let (usage, errors) = crate::commands::usage::run(
            &context.job(Where::default())?,
            self.days,
            self.agent.as_deref(),
        )?;
        context.emit(&usage, || usage.text(context))?;
        Ok(context.complain(errors))
    }
}

impl Usage {
    fn text(&self, context: &Context) -> String {
        let zone = context.host.now().time_zone().clone();
        let day = |time: Option<Timestamp>| {
            time.map(|time| zone.to_datetime(time).date().to_string())
                .unwrap_or_default()
        };
        if self.conversations == 0 {
            return context.prose(&text!(
                "No data: no conversation was found for this period, so nothing is known about use. The transcripts of OpenClaw, Claude Code and Codex are read.",
                "没有数据：这段时间内没有找到对话记录，使用情况未知。可读取 OpenClaw、Claude Code 和 Codex 的对话记录。"
            ));
        }
        let count = self.conversations;
        let since = day(self.since);
        let until = day(self.until);
        let mut parts = vec![context.prose(&text!(
            "Conversations from {since} to {until}: {count}.\n",
            "{since} 至 {until} 共 {count} 次对话。\n"
        ))];
        let having = |state: State| self.skills.iter().filter(move |row| row.state == state);
        if having(State::Used).next().is_some() {
            let heading = table::heading(context.language().pick(
                "SKILL|USES|FAILURES|CORRECTIONS|LAST USED",
                "SKILL|使用|失败|被纠正|最近使用",
            ));
            let cells = |row: &Row| {
                vec![
                    row.name.clone(),
                    row.uses.to_string(),
                    row.failures.to_string(),
                    row.corrections.to_string(),
                    day(row.last_used),
                ]
            };
            parts.push(context.table([heading].into_iter().chain(having(State::Used).map(cells))));
        }
        let mut errors: Vec<_> = self
            .skills
            .iter()
            .flat_map(|row| row.repeated_errors.iter().map(|it| (&row.name, it)))
            .collect();
        errors.sort_by_key(|(_, repeated)| Reverse(repeated.conversations));
        if !errors.is_empty() {
            let heading = table::heading(
                context
                    .language()
                    .pick("SKILL|TIMES|REPEATED ERROR", "SKILL|次数|反复出现的错误"),
            );
            let rows = errors.iter().take(MOST_SHOWN).map(|(name, it)| {
                vec![
                    name.to_string(),
                    it.conversations.to_string(),
                    it.error.clone(),
                ]
            });
            parts.push(context.table([heading].into_iter().chain(rows)));
        }
        let idle: Vec<&Row> = having(State::Unused)
            .filter(|row| row.prompt_chars > 0)
            .collect();
        if !idle.is_empty() {
            let chars = idle.iter().map(|row| row.prompt_chars).sum::<usize>();
            let names = names(idle.into_iter());
            parts.push(context.prose(&text!(
                "Not used in these conversations, yet taking {chars} characters of the prompt: {names}.\n",
                "在这些对话中未被使用，却占用提示词 {chars} 个字符：{names}。\n";
                names
            )));
        }
        let unshown = names(having(State::NeverShown));
        if !unshown.is_empty() {
            parts.push(context.prose(&text!(
                "Never shown to the model in these conversations: {unshown}. `skill-guardian why NAME` tells whether a skill is shown now.\n",
                "在这些对话中从未展示给模型：{unshown}。可用 `skill-guardian why NAME` 查看现在是否展示。\n";
                unshown
            )));
        }
        if !self.silent_agents.is_empty() {
            let ids: Vec<_> = self
                .silent_agents
                .iter()
                .map(|id| crate::text::escape::line(id))
                .collect();
            let silent = Text::list(&ids, MOST_SHOWN);
            parts.push(context.prose(&text!(
                "No conversation is known of these agents, so their use is not counted: {silent}.\n",
                "没有这些智能体的对话记录，其使用情况未计入：{silent}。\n";
                silent
            )));
        }
        let unknown = names(having(State::NoData));
        if !unknown.is_empty() {
            parts.push(
                context
                    .prose(&text!("No data on: {unknown}.\n", "没有数据：{unknown}。\n"; unknown)),
            );
        }
        if let skipped @ 1.. = self.lines_skipped {
            parts.push(context.prose(&text!(
                "Lines skipped as damaged or over 16 MiB: {skipped}.\n",
                "已跳过 {skipped} 行（损坏或超过 16 MiB）。\n"
            )));
        }
        parts.join("\n")
    }
}

fn names<'a>(rows: impl Iterator<Item = &'a Row>) -> Text {
    Text::list(
        &rows
            .map(|row| crate::text::escape::line(&row.name))
            .collect::<Vec<_>>(),
        MOST_SHOWN,
    )
}
