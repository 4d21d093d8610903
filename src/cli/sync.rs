//! `sync`

use serde::Serialize;

use super::{Context, Where};
use crate::base::error::Status;
use crate::base::{Error, Result, Text};
use crate::commands::sync::{self, Outcome, Transfer};
use crate::skills::bundle::LeftOut;
use crate::text::escape;

/// Share skills with other machines, through a folder or an S3-compatible bucket
#[derive(clap::Args)]
#[command(after_help = examples!["sync push weather --store /mnt/team/skills", "sync pull --store s3://team/skills"])]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
    /// A folder, s3://BUCKET/PREFIX or https://HOST/BUCKET/PREFIX [default: `store` under [sync]]
    #[arg(long, global = true)]
    store: Option<String>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make these skills, as they are here, the store's current versions
    #[command(after_help = examples!["sync push weather --store /mnt/team/skills"])]
    Push {
        /// A skill's name, its folder's name or its path
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
        /// Look for the skills in this folder instead of the installed agents (repeatable)
        #[arg(long = "root", value_name = "DIR")]
        roots: Vec<std::path::PathBuf>,
        /// Supersede a version that someone else pushed; it stays in the store
        #[arg(long)]
        force: bool,
        /// Say what would be pushed
        #[arg(long)]
        dry_run: bool,
    },
    /// Install and update the store's skills, leaving local ones and local edits alone
    #[command(after_help = examples!["sync pull --store s3://team/skills", "sync pull weather --dry-run"])]
    Pull {
        /// [default: all]
        #[arg(value_name = "NAME")]
        names: Vec<String>,
        /// Say what would be pulled
        #[arg(long)]
        dry_run: bool,
    },
    /// Make a skill's previous version the current one, for everyone
    #[command(after_help = examples!["sync rollback weather --store /mnt/team/skills"])]
    Rollback { name: String },
    /// Take in the other machines' evidence, and upload this one's if `share_evidence` is on
    #[command(after_help = examples!["sync evidence --store /mnt/team/skills"])]
    Evidence,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Row {
    name: String,
    outcome: Outcome,
    revision: u64,
    validated: bool,
    remark: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<LeftOut>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct View {
    dry_run: bool,
    skills: Vec<Row>,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let host = &context.host;
        let settings = context.settings()?;
        let address = sync::address(host, settings, self.store.as_deref()).ok_or_else(|| {
            Error::usage(text!(
                "name a store with --store, or with `store` under [sync] in rules.toml.",
                "请用 --store 或 rules.toml 中 [sync] 的 `store` 指定存储。"
            ))
        })?;
        let roots = if let Action::Push { roots, .. } = &self.action {
            roots.clone()
        } else {
            Vec::new()
        };
        let job = context.job(Where { roots, out: None })?;
        match self.action {
            Action::Push {
                names,
                force,
                dry_run,
                ..
            } => report(
                context,
                sync::actions::push(&job, &address, &names, force, dry_run)?,
                dry_run,
            ),
            Action::Pull { names, dry_run } => report(
                context,
                sync::actions::pull(&job, &address, &names, dry_run)?,
                dry_run,
            ),
            Action::Rollback { name } => report(
                context,
                sync::actions::roll_back(&job, &address, name)?,
                false,
            ),
            Action::Evidence => {
                let exchange = sync::actions::exchange_evidence(&job, &address)?;
                let up = exchange.uploaded;
                let down = exchange.downloaded;
                let line = text!(
                    "Turns uploaded: {up}. From other machines: {down}.",
                    "已上传 {up} 条记录，取得其他机器的 {down} 条。"
                );
                context.emit(&exchange, || context.prose(&line))?;
                Ok(context.complain(exchange.errors))
            }
        }
    }
}

fn report(context: &Context, results: Vec<Result<Transfer>>, dry_run: bool) -> Result<Status> {
    let mut transfers = Vec::new();
    let mut errors = Vec::new();
    for result in results {
        match result {
            Ok(transfer) => transfers.push(transfer),
            Err(error) => errors.push(error),
        }
    }
    let mut lines: Vec<Text> = transfers
        .iter()
        .filter(|it| it.outcome != Outcome::Unchanged)
        .map(describe)
        .collect();
    let unchanged = transfers.len() - lines.len();
    if unchanged > 0 {
        lines.push(text!(
            "Up to date: {unchanged}.",
            "已是最新：{unchanged} 个。"
        ));
    } else if transfers.is_empty() && errors.is_empty() {
        lines.push(text!(
            "The store has no skills for this machine.",
            "存储中没有可供本机拉取的 Skill。"
        ));
    }
    for transfer in transfers.iter().filter(|it| !it.left_out.is_empty()) {
        let name = escape::line(&transfer.name);
        let paths = LeftOut::list(&transfer.left_out, usize::MAX);
        lines.push(text!("Left out of {name}: {paths}.", "{name} 中未发送：{paths}。"; paths));
    }
    if dry_run {
        lines.push(text!(
            "This was a dry run: nothing was changed.",
            "这是一次试运行，未作任何改动。"
        ));
    }
    let view = View {
        dry_run,
        skills: transfers
            .iter()
            .map(|transfer| Row::new(context, transfer))
            .collect(),
    };
    context.emit(&view, || {
        lines
            .iter()
            .map(|line| context.prose(line) + "\n")
            .collect()
    })?;
    Ok(match context.complain(errors) {
        // Status 2 promises that nothing was written.
        Status::Usage if !transfers.is_empty() => Status::Incomplete,
        _ if transfers
            .iter()
            .any(|transfer| transfer.outcome == Outcome::Refused) =>
        {
            Status::Incomplete
        }
        status => status,
    })
}

impl Row {
    pub(super) fn new(context: &Context, transfer: &Transfer) -> Self {
        let Transfer {
            name,
            outcome,
            revision,
            validated,
            remark,
            left_out,
        } = transfer;
        Self {
            name: name.clone(),
            outcome: *outcome,
            revision: *revision,
            validated: *validated,
            remark: remark.as_ref().map(|remark| context.say(remark)),
            left_out: left_out.clone(),
        }
    }
}

pub(super) fn describe(transfer: &Transfer) -> Text {
    let name = escape::line(&transfer.name);
    let number = transfer.revision;
    let mark = Text::from(if transfer.validated {
        ["validated", "已验证"]
    } else {
        ["unvalidated", "未验证"]
    });
    let what = match transfer.outcome {
        Outcome::Pushed => {
            text!("pushed as revision {number} ({mark})", "已推送为第 {number} 版（{mark}）"; mark)
        }
        Outcome::RolledBack => {
            text!(
                "rolled back in the store, as revision {number}",
                "已在存储中回滚，记为第 {number} 版"
            )
        }
        Outcome::Pulled => {
            text!("pulled revision {number} ({mark})", "已拉取第 {number} 版（{mark}）"; mark)
        }
        Outcome::Withdrawn => text!(
            "withdrawn from the store, and removed here; `restore` brings it back",
            "已从存储撤回并在本机移除，可用 `restore` 找回"
        ),
        Outcome::Unchanged => text!("up to date", "已是最新"),
        Outcome::Kept => text!("revision {number} was not pulled", "未拉取第 {number} 版"),
        Outcome::Refused => text!(
            "revision {number} was refused by the rules",
            "第 {number} 版未通过规则检查"
        ),
    };
    let remark = transfer.remark.as_ref().map(|remark| {
        Text::each(|language| {
            format!(
                "{}{}",
                language.pick(": ", "："),
                escape::line(remark.get(language))
            )
        })
    });
    let remark = remark.unwrap_or_default();
    text!("{name}: {what}{remark}", "{name}：{what}{remark}"; what, remark)
}
