//! `notify`

use serde::Serialize;

use super::{Context, Where};
use crate::base::error::Status;
use crate::base::{Error, Result};
use crate::notify::{self, Message};

/// Try the channels that reports are sent to
#[derive(clap::Args)]
#[command(after_help = examples!["notify test"])]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Send a test notice to every channel in the settings, after any notices that are waiting
    #[command(after_help = examples!["notify test"])]
    Test,
}

#[derive(Serialize)]
struct Tested<'a> {
    channels: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    delivered: bool,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let Action::Test = self.action;
        let host = &context.host;
        let settings = context.settings()?;
        if settings.channels.is_empty() {
            return Err(Error::usage(text!(
                "there is no channel to try. Add a [[notify]] entry to rules.toml.",
                "没有可测试的渠道。请在 rules.toml 中添加 [[notify]]。"
            )));
        }
        let text = context.say(&text!(
            "🔔 Skill scan reports from skill-guardian will arrive here. This is a test.",
            "🔔 skill-guardian 的 Skill 扫描报告将发送到这里。这是一条测试通知。"
        ));
        let registry = context
            .scope(Where::default())
            .locations(host, settings)?
            .registry;
        let message = Message {
            text: &text,
            language: context.language(),
            retry: false,
        };
        let (reached, errors) = notify::send(host, settings, &registry, &message)?;
        let rows = settings.channels.iter().map(|it| Row {
            id: &it.id,
            delivered: reached.contains(&it.id),
        });
        let line = |id: &String| context.say(&text!("Delivered to {id}.\n", "已送达 {id}。\n"));
        context.emit(
            &Tested {
                channels: rows.collect(),
            },
            || reached.iter().map(line).collect(),
        )?;
        Ok(context.complain(errors))
    }
}
