//! The answers that the command line gives.

use std::path::PathBuf;

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::agents::openclaw::cron::Chat;
use crate::base::{Error, Host, Result};
use crate::commands::schedule::{Expression, Scheduler};
use crate::commands::setup::answers::{
    Address, Answers, Daily, Notices, Review, Webhook, is_web_address,
};
use crate::commands::setup::machine::{Machine, Offer};
use crate::settings::model::Preset;
use crate::settings::notify::ChannelKind;

pub const WEBHOOKS: [ChannelKind; 5] = [
    ChannelKind::Slack,
    ChannelKind::Feishu,
    ChannelKind::WeCom,
    ChannelKind::DingTalk,
    ChannelKind::Json,
];

#[derive(clap::Args, Default)]
pub struct Flags {
    /// The model that reviews skills: none, openclaw, or an OpenAI-compatible URL
    #[arg(long, value_name = "MODEL")]
    review: Option<String>,
    /// The model's name at that URL
    #[arg(long, value_name = "NAME", requires = "review")]
    model: Option<String>,
    /// A file that holds the key for that URL
    #[arg(long, value_name = "FILE", requires = "model")]
    model_key_file: Option<PathBuf>,
    /// The scheduler [default: the one that has the job, or else crontab; on Windows, schtasks]
    #[arg(long, value_enum)]
    with: Option<Scheduler>,
    /// The time of the daily scan [default: 06:00]
    #[arg(long, value_name = "HH:MM")]
    at: Option<String>,
    /// Instead of --at: minute, hour, day, month and weekday
    #[arg(long, value_name = "EXPR", conflicts_with = "at")]
    cron: Option<String>,
    /// Add no daily job
    #[arg(long, conflicts_with_all = ["with", "at", "cron"])]
    no_schedule: bool,
    /// Where reports go
    #[arg(long, value_name = "KIND", value_parser = destination_parser())]
    notify: Option<ChannelKind>,
    /// A file that holds the webhook's address
    #[arg(long, value_name = "FILE", requires = "notify")]
    webhook_file: Option<PathBuf>,
    /// A file that holds the signing key of a Feishu or DingTalk bot
    #[arg(long, value_name = "FILE", requires = "webhook_file")]
    webhook_key_file: Option<PathBuf>,
    /// The keyword that the bot demands
    #[arg(long, value_name = "WORD", requires = "webhook_file")]
    keyword: Option<String>,
    /// With --notify openclaw, the channel, such as telegram
    #[arg(long, requires_all = ["notify", "to"], conflicts_with = "webhook_file")]
    channel: Option<String>,
    /// The chat or person on that channel
    #[arg(
        long,
        value_name = "TARGET",
        requires = "channel",
        allow_negative_numbers = true
    )]
    to: Option<String>,
    /// Do not install the skill that lets people ask in chat
    #[arg(long)]
    pub no_chat_skill: bool,
    /// Have OpenClaw vet each skill before it installs it
    #[arg(long)]
    gate: bool,
}

impl Flags {
    /// Where no flag speaks, the answer is the one that the dialogue would suggest.
    pub fn answers(&self, host: &Host, machine: &Machine) -> Result<Answers> {
        let answers = Answers {
            language: None,
            review: self.review(host)?,
            notices: self.notices(host)?,
            daily: self.daily(machine)?,
            chat_skill: !self.no_chat_skill && machine.chat_skill == Offer::Open,
            gate: self.gate,
        };
        answers.ensure_possible_on(machine)?;
        Ok(answers)
    }

    pub fn settles_the_schedule(&self) -> bool {
        self.no_schedule || self.with.is_some() || self.at.is_some() || self.cron.is_some()
    }

    fn review(&self, host: &Host) -> Result<Option<Review>> {
        let Some(written) = &self.review else {
            return Ok(None);
        };
        let review = match (&self.model, Preset::from_str(written, true)) {
            (None, _) if written == "none" => Review::Off,
            (None, Ok(preset)) => Review::Preset(preset),
            (Some(name), _) if is_web_address(written) => Review::Api {
                url: written.clone(),
                name: name.clone(),
                key_file: self.model_key_file.as_ref().map(|it| host.absolute(it)),
            },
            _ => {
                return Err(Error::usage(text!(
                    "--review takes `none`, `openclaw`, or a URL together with --model NAME.",
                    "--review 可以是 `none`、`openclaw`，或者 URL 加上 --model 名称。"
                )));
            }
        };
        Ok(Some(review))
    }

    fn notices(&self, host: &Host) -> Result<Option<Notices>> {
        let Some(kind) = self.notify else {
            return Ok(None);
        };
        if kind == ChannelKind::OpenClaw {
            let (channel, to) = self.channel.clone().zip(self.to.clone()).ok_or_else(|| {
                Error::usage(text!(
                    "--notify openclaw needs --channel and --to.",
                    "--notify openclaw 需要 --channel 和 --to。"
                ))
            })?;
            return Ok(Some(Notices::Chat(Chat { channel, to })));
        }
        let file = self.webhook_file.as_ref().ok_or_else(|| {
            let kind = kind.name();
            Error::usage(text!(
                "--notify {kind} needs --webhook-file, a file that holds the address.",
                "--notify {kind} 需要 --webhook-file，即存有地址的文件。"
            ))
        })?;
        Ok(Some(Notices::Webhook(Webhook {
            kind,
            address: Address::InFile(host.absolute(file)),
            key_file: self.webhook_key_file.as_ref().map(|it| host.absolute(it)),
            keyword: self.keyword.clone(),
        })))
    }

    fn daily(&self, machine: &Machine) -> Result<Option<Daily>> {
        let is_wanted = self.settles_the_schedule() || machine.schedule == Offer::Open;
        if self.no_schedule || !is_wanted {
            return Ok(None);
        }
        let when = match (&self.at, &self.cron) {
            (Some(time), _) => Some(Expression::daily_at(time)?),
            (None, Some(cron)) => Some(Expression::parse(cron)?),
            (None, None) => None,
        };
        Daily::new(machine, self.with, when).map(Some)
    }
}

fn destination_parser() -> impl TypedValueParser<Value = ChannelKind> {
    let kinds = || WEBHOOKS.into_iter().chain([ChannelKind::OpenClaw]);
    PossibleValuesParser::new(kinds().map(ChannelKind::name)).try_map(move |name| {
        let kind = kinds().find(|kind| kind.name() == name);
        kind.ok_or("no such kind of channel")
    })
}
