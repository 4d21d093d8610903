//! `schedule`

use std::path::PathBuf;

use serde::Serialize;

use super::{Context, Where};
use crate::agents::openclaw::cron::Chat;
use crate::base::error::Status;
use crate::base::{Result, Text, host, json};
use crate::commands::schedule::record::{Ending, Record, Run};
use crate::commands::schedule::run::OwnCommand;
use crate::commands::schedule::{Entry, Expression, Scheduler, actions};
use crate::notify;
use crate::store::registry::Registry;

/// Scan every day, from your crontab, Task Scheduler or OpenClaw's cron
#[derive(clap::Args)]
#[command(after_help = examples![
    "schedule install",
    "schedule install --with openclaw --channel telegram --to 12345",
    "schedule",
])]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// The scheduler [default: the one last installed with, or else crontab; on Windows, schtasks]
    #[arg(long, global = true, value_enum)]
    with: Option<Scheduler>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add the job, or replace it
    #[command(after_help = examples![
        "schedule install   # Every day at 06:00",
        "schedule install --cron '30 7 * * 1-5'",
        "schedule install --with openclaw --channel telegram --to 12345",
    ])]
    Install(Install),
    /// Show the job, and how its last run ended (the default)
    #[command(after_help = examples!["schedule show"])]
    Show,
    /// Remove the job
    #[command(after_help = examples!["schedule remove"])]
    Remove {
        /// Show what would be removed
        #[arg(long)]
        dry_run: bool,
    },
    /// What the job runs. Installed jobs call this, so it keeps its flags.
    #[command(hide = true)]
    Run {
        #[command(flatten)]
        place: Where,
        #[arg(long)]
        evolve: bool,
        /// A variable of the job, from a scheduler that cannot set one
        #[arg(long, value_name = "NAME=VALUE", value_parser = variable)]
        env: Vec<(String, String)>,
    },
}

#[derive(clap::Args)]
struct Install {
    /// When to run: minute, hour, day, month and weekday
    #[arg(long, value_name = "EXPR", default_value = "0 6 * * *")]
    cron: String,
    /// With OpenClaw, post reports on this channel
    #[arg(long, requires = "to")]
    channel: Option<String>,
    /// The chat or person on that channel
    #[arg(
        long,
        value_name = "TARGET",
        requires = "channel",
        allow_negative_numbers = true
    )]
    to: Option<String>,
    #[command(flatten)]
    place: Where,
    /// Before each scan, run the whole of `evolve run`
    #[arg(long, conflicts_with_all = ["roots", "out"])]
    evolve: bool,
    /// Show the job, and install nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Change {
    with: Scheduler,
    /// The job that was installed or removed.
    job: Option<String>,
    dry_run: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Shown {
    with: Scheduler,
    job: Option<Entry>,
    last_run: Option<Run>,
    last_scan: Option<String>,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let chosen = || {
            Record::open(&context.host)
                .map(|record| (self.with.or(record.with).unwrap_or_default(), record))
        };
        match self.action.unwrap_or(Action::Show) {
            Action::Install(install) => install.run(context, chosen()?.0),
            Action::Show => chosen().and_then(|(with, record)| show(context, with, record)),
            Action::Remove { dry_run } => remove(context, chosen()?.0, dry_run),
            Action::Run { place, evolve, env } => {
                let mut host = context.host.clone();
                host.vars.extend(env);
                let context = Context::new(host, context.global.clone());
                run_job(&context, self.with.unwrap_or_default(), place, evolve)
            }
        }
    }
}

impl Install {
    fn run(self, context: &Context, with: Scheduler) -> Result<Status> {
        let Self {
            cron,
            channel,
            to,
            place,
            evolve,
            dry_run,
        } = self;
        let job = context.job(place)?;
        let plan = actions::Plan {
            with,
            when: Expression::parse(&cron)?,
            chat: channel.zip(to).map(|(channel, to)| Chat { channel, to }),
            evolve,
            language: context.global.language,
        };
        let actions::Installed {
            preview,
            warnings,
            copied,
            left_behind,
            ..
        } = actions::install(&job, plan, dry_run)?;
        let name = with.name();
        let head = if dry_run {
            text!("Would install with {name}:", "将通过 {name} 安装：")
        } else {
            text!("Installed with {name}:", "已通过 {name} 安装：")
        };
        let view = Change {
            with,
            job: Some(preview.clone()),
            dry_run,
        };
        context.emit(&view, || format!("{}\n{preview}", context.prose(&head)))?;
        for warning in copied.iter().chain(&warnings) {
            context.note(&context.say(warning));
        }
        Ok(context.complain(left_behind))
    }
}

fn remove(context: &Context, with: Scheduler, dry_run: bool) -> Result<Status> {
    let job = actions::remove(&context.host, with, dry_run)?;
    let name = with.name();
    let said = match &job {
        None => text!("There is no job in {name}.", "{name} 中没有定时任务。"),
        Some(job) if dry_run => text!(
            "Would remove from {name}:\n{job}",
            "将从 {name} 移除：\n{job}"
        ),
        Some(job) => text!("Removed from {name}:\n{job}", "已从 {name} 移除：\n{job}"),
    };
    context.emit(&Change { with, job, dry_run }, || context.prose(&said))?;
    Ok(Status::Done)
}

fn show(context: &Context, with: Scheduler, record: Record) -> Result<Status> {
    let name = with.name();
    let found = with.find(&context.host);
    let job = match &found {
        Ok(Some(Entry {
            cron,
            command,
            enabled: true,
        })) => {
            text!(
                "{cron}, with {name}\n  {command}",
                "{cron}，由 {name} 运行\n  {command}"
            )
        }
        Ok(Some(Entry { cron, .. })) => text!(
            "{cron}, disabled in {name}. Installing it again turns it on.",
            "{cron}，已在 {name} 中停用。重新安装即可启用。"
        ),
        Ok(None) => text!(
            "none in {name}. Add it with `skill-guardian schedule install`.",
            "{name} 中没有。可用 `skill-guardian schedule install` 添加。"
        ),
        Err(_) => text!("unknown", "未知"),
    };
    let never = || text!("never", "从未运行");
    let last_scan = last_scan(context, &record);
    let run = record.last_run.as_ref().map_or_else(never, describe);
    let scan = match &last_scan {
        Ok(time) => time.as_ref().map_or_else(never, Text::same),
        Err(_) => text!("unknown", "未知"),
    };
    let said = text!(
        "Job: {job}\nLast scheduled run: {run}\nLast scan: {scan}",
        "定时任务：{job}\n上次定时运行：{run}\n上次扫描：{scan}";
        job, run, scan
    );
    let errors = [
        found.as_ref().err().cloned(),
        last_scan.as_ref().err().cloned(),
    ];
    let view = Shown {
        with,
        job: found.ok().flatten(),
        last_run: record.last_run,
        last_scan: last_scan.ok().flatten(),
    };
    context.emit(&view, || context.prose(&said))?;
    Ok(context.complain(errors.into_iter().flatten()))
}

fn last_scan(context: &Context, record: &Record) -> Result<Option<String>> {
    let registry = match &record.registry {
        Some(path) => PathBuf::from(path),
        None => {
            context
                .scope(Where::default())
                .locations(&context.host, context.settings()?)?
                .registry
        }
    };
    Ok(match Registry::open(&registry)? {
        json::Record::Found(registry) => registry.last_scan,
        json::Record::Missing | json::Record::Damaged(_) => None,
    })
}

fn describe(Run { started, ended }: &Run) -> Text {
    match ended {
        None => text!(
            "{started}, still running or killed",
            "{started}，仍在运行或已被终止"
        ),
        Some(Ending {
            status,
            error: Some(error),
            ..
        }) => {
            text!(
                "{started}, ended with status {status}\n  {error}",
                "{started}，退出状态为 {status}\n  {error}"
            )
        }
        Some(Ending { news: true, .. }) => text!(
            "{started}, done, with a report",
            "{started}，已完成，有报告"
        ),
        Some(_) => text!("{started}, done, no news", "{started}，已完成，没有新情况"),
    }
}

fn variable(setting: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = setting.split_once('=').ok_or("it has no `=`")?;
    Ok((host::variable_key(name), value.to_owned()))
}

fn run_job(context: &Context, with: Scheduler, place: Where, evolve: bool) -> Result<Status> {
    let own_command = OwnCommand::new(
        &context.host,
        &context.scope(place),
        context.global.language,
    )?;
    let (outcome, recorded) = own_command.run_job(&context.host, evolve, context.language());
    // OpenClaw posts both streams to a chat, and obeys the directives in them.
    let [report, problems] = [outcome.stdout, outcome.stderr].map(|text| match with {
        Scheduler::Crontab | Scheduler::Schtasks => text,
        Scheduler::Openclaw => notify::defuse(&text),
    });
    context.print(&report)?;
    if !problems.trim().is_empty() {
        context.note(problems.trim_end());
    }
    let status = outcome.status.max(context.complain(recorded.err()));
    match (with, status) {
        (Scheduler::Openclaw, Status::Done)
            if report.trim().is_empty() && problems.trim().is_empty() =>
        {
            context
                .print(crate::agents::openclaw::cron::SILENCE)
                .map(|()| status)
        }
        // OpenClaw disables a job after ten failures in a row, and one dead webhook must not end the scans.
        (Scheduler::Openclaw, Status::Incomplete) => Ok(Status::Done),
        _ => Ok(status),
    }
}
