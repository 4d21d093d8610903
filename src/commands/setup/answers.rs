//! What the operator wants. `None` and `false` leave a part as it is.

use std::path::PathBuf;

use super::machine::Machine;
use crate::agents::openclaw::cron::Chat;
use crate::base::{Error, Language, Result};
use crate::commands::schedule::{Expression, Scheduler};
use crate::settings::model::Preset;
use crate::settings::notify::ChannelKind;

pub const USUAL_TIME: &str = "06:00";

#[derive(Default)]
pub struct Answers {
    pub language: Option<Language>,
    pub review: Option<Review>,
    pub notices: Option<Notices>,
    pub daily: Option<Daily>,
    pub chat_skill: bool,
    pub gate: bool,
}

pub enum Review {
    Off,
    Preset(Preset),
    Api {
        url: String,
        name: String,
        key_file: Option<PathBuf>,
    },
}

pub enum Notices {
    Chat(Chat),
    Webhook(Webhook),
}

pub struct Webhook {
    /// Its name is also the id of the entry in `[[notify]]`.
    pub kind: ChannelKind,
    pub address: Address,
    pub key_file: Option<PathBuf>,
    pub keyword: Option<String>,
}

pub enum Address {
    InFile(PathBuf),
    /// A secret, which gets a file of its own.
    Typed(String),
}

pub struct Daily {
    pub with: Scheduler,
    pub when: Expression,
}

impl Answers {
    pub fn ensure_possible_on(&self, machine: &Machine) -> Result<()> {
        let needs_openclaw = matches!(self.review, Some(Review::Preset(Preset::Openclaw)))
            || matches!(self.notices, Some(Notices::Chat(_)));
        if needs_openclaw && !machine.runs_openclaw {
            return Err(Error::usage(text!(
                "OpenClaw was not found, so its model and its chats cannot be used. Start it once and put `openclaw` on PATH, or choose another.",
                "没有找到 OpenClaw，无法使用它的模型和对话。请先运行一次并把 `openclaw` 加入 PATH，或改选其他方式。"
            )));
        }
        Ok(())
    }
}

impl Daily {
    /// What is left open stays as the present job has it, or else is the usual.
    pub fn new(
        machine: &Machine,
        with: Option<Scheduler>,
        when: Option<Expression>,
    ) -> Result<Self> {
        let when = match (when, &machine.job) {
            (Some(when), _) => when,
            (None, Some((_, entry))) => Expression::parse(&entry.cron)?,
            (None, None) => Expression::daily_at(USUAL_TIME)?,
        };
        let with = with.or(machine.schedulers.first().copied());
        Ok(Self {
            with: with.unwrap_or_default(),
            when,
        })
    }
}

pub fn is_web_address(text: &str) -> bool {
    text.starts_with("https://") || text.starts_with("http://")
}
