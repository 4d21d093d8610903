//! Installing, removing and showing the job.

use super::record::Record;
use super::run::{OwnCommand, as_text};
use super::{Entry, Expression, Scheduler, environment};
use crate::agents::openclaw::cron::Chat;
use crate::base::{Error, Host, Language, Result, Text, json};
use crate::commands::Job;
use crate::commands::evolve::steps::refuse_if_idle;
use crate::store::program::{self, Program};

pub struct Plan {
    pub with: Scheduler,
    pub when: Expression,
    pub chat: Option<Chat>,
    pub evolve: bool,
    /// `--language`.
    pub language: Option<Language>,
}

pub struct Installed {
    /// The crontab line, or the command that adds the job.
    pub preview: String,
    /// The job as its scheduler will list it.
    pub entry: Entry,
    /// The other scheduler, if that had the job.
    pub moved_from: Option<Scheduler>,
    pub warnings: Vec<Text>,
    /// Says that the program was copied to where it lasts.
    pub copied: Option<Text>,
    /// Why the job could not be taken out of the scheduler that had it before.
    pub left_behind: Option<Error>,
}

pub fn install(job: &Job, plan: Plan, dry_run: bool) -> Result<Installed> {
    let Job {
        host,
        settings,
        scope,
    } = job;
    let with = plan.with;
    if plan.chat.is_some() && with != Scheduler::Openclaw {
        return Err(Error::usage(text!(
            "--channel and --to need --with openclaw. From another scheduler, send reports with [[notify]] in rules.toml.",
            "--channel 和 --to 需要配合 --with openclaw。使用其他调度器时，请用 rules.toml 的 [[notify]] 发送报告。"
        )));
    }
    // A mistyped folder should fail now, and not at six tomorrow.
    if let Some(root) = scope
        .roots
        .iter()
        .map(|root| host.absolute(root))
        .find(|root| !root.is_dir())
    {
        return Err(Error::reading(&root, "no such folder").into_usage());
    }
    scope.discover(host, settings)?;
    if plan.evolve {
        refuse_if_idle(host, settings)?;
    }
    let registry = json::path(&job.locations()?.registry);
    let flags = OwnCommand::new(host, scope, plan.language)?.flags;
    let program = Program::lasting(host)?;
    let called = as_text(&program::link_or(host, &program.path))?;
    let mut words = [&called, "schedule", "run", "--with", with.name()]
        .map(str::to_owned)
        .to_vec();
    words.extend(flags);
    words.extend(plan.evolve.then(|| "--evolve".to_owned()));
    let warnings = warnings(job, with, plan.chat.is_some());
    let scheduled = super::Job {
        when: plan.when,
        vars: environment::carried(host, settings),
        words,
        chat: plan.chat,
    };
    let preview = with.preview(&scheduled)?;
    let moved_from = Record::open(host)?.with.filter(|&old| old != with);
    let copied = program.keep(host, dry_run)?;
    let mut left_behind = None;
    if !dry_run {
        with.install(host, &scheduled)?;
        Record::update(host, |record| {
            record.with = Some(with);
            record.registry = Some(registry);
        })?;
        left_behind = moved_from.and_then(|old| old.remove(host).err());
    }
    Ok(Installed {
        preview,
        entry: with.entry(&scheduled),
        moved_from,
        warnings,
        copied,
        left_behind,
    })
}

/// Returns the job that there was.
pub fn remove(host: &Host, with: Scheduler, dry_run: bool) -> Result<Option<String>> {
    let job = with
        .find(host)?
        .map(|job| format!("{} {}", job.cron, job.command));
    if job.is_some() && !dry_run {
        with.remove(host)?;
        Record::update(host, |record| {
            record.with = record.with.filter(|&known| known != with)
        })?;
    }
    Ok(job)
}

fn warnings(job: &Job, with: Scheduler, has_chat: bool) -> Vec<Text> {
    let mut warnings = Vec::new();
    for secret in environment::secrets(job.settings) {
        warnings.push(text!(
            "warning: the settings take a secret from the variable {secret}, which the job is not given. Keep it in a file, and write {{ file = \"PATH\" }} instead.",
            "警告：配置从环境变量 {secret} 读取密钥，但定时任务不会得到它。请把密钥存入文件，并改写为 {{ file = \"PATH\" }}。"
        ));
    }
    for proxy in environment::secret_proxies(job.host) {
        warnings.push(text!(
            "warning: {proxy} holds a login, so the job is not given it. If notices need it, set it in the scheduler's own environment.",
            "警告：{proxy} 含有登录信息，因此不会传给定时任务。如果发送通知需要它，请在调度器自身的环境中设置。"
        ));
    }
    if !has_chat && job.settings.channels.is_empty() {
        warnings.push(match with {
            Scheduler::Crontab => text!(
                "Reports will go only to cron's mail, which many machines discard. To hear of them, add [[notify]] to rules.toml.",
                "报告只会进入 cron 的邮件，而许多机器会直接丢弃。如需接收，请在 rules.toml 中添加 [[notify]]。"
            ),
            Scheduler::Schtasks => text!(
                "Task Scheduler discards reports. To hear of them, add [[notify]] to rules.toml.",
                "任务计划程序会丢弃报告。如需接收，请在 rules.toml 中添加 [[notify]]。"
            ),
            Scheduler::Openclaw => text!(
                "Reports will go only to OpenClaw's run history. To hear of them, give --channel and --to, or add [[notify]] to rules.toml.",
                "报告只会进入 OpenClaw 的运行记录。如需接收，请指定 --channel 和 --to，或在 rules.toml 中添加 [[notify]]。"
            ),
        });
    }
    warnings
}
