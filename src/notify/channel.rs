//! Sends messages to one channel, within its size and rate limits.

use std::process::Command;
use std::time::Duration;

use super::plain;
use super::webhook::{self, Service};
use crate::base::process::{self, Finished};
use crate::base::{Host, Text};
use crate::settings::notify::{Channel, ChannelKind};
use crate::settings::{Origin, Secret};

/// WeCom and DingTalk take 20 messages a minute, and DingTalk punishes the next with ten minutes' silence.
const MESSAGES_PER_RUN: usize = 20;
use crate::agents::openclaw;

pub struct Sender<'a> {
    host: &'a Host,
    origin: &'a Origin,
    channel: &'a Channel,
    sent: usize,
}

impl<'a> Sender<'a> {
    pub fn new(host: &'a Host, origin: &'a Origin, channel: &'a Channel) -> Self {
        Self {
            host,
            origin,
            channel,
            sent: 0,
        }
    }

    /// Sends as much of `text` as one message holds, and returns the rest.
    pub fn send_part<'t>(&mut self, text: &'t str) -> Result<&'t str, Text> {
        if self.sent == MESSAGES_PER_RUN {
            return Err(text!(
                "one run sends a channel at most {MESSAGES_PER_RUN} messages",
                "每次运行最多向一个渠道发送 {MESSAGES_PER_RUN} 条消息"
            ));
        }
        let rest = match self.channel.kind {
            ChannelKind::Command => self.command(text).map(|()| ""),
            ChannelKind::OpenClaw => self.openclaw(text),
            ChannelKind::Json => self.post(Service::Json, text),
            ChannelKind::Slack => self.post(Service::Slack, text),
            ChannelKind::Feishu => self.post(Service::Feishu, text),
            ChannelKind::WeCom => self.post(Service::WeCom, text),
            ChannelKind::DingTalk => self.post(Service::DingTalk, text),
        }?;
        self.sent += 1;
        Ok(rest)
    }

    fn post<'t>(&self, service: Service, text: &'t str) -> Result<&'t str, Text> {
        let reveal = |secret: &Option<Secret>| {
            secret
                .as_ref()
                .map(|it| it.reveal(self.host, self.origin))
                .transpose()
        };
        let url = reveal(&self.channel.url)?.unwrap_or_default();
        let key = reveal(&self.channel.key)?;
        let heading = self
            .channel
            .keyword
            .as_ref()
            .map_or(String::new(), |word| format!("{word}\n"));
        let (part, rest) = plain::split(text, service.most_bytes() - heading.len(), |part| {
            service.encode(part).len()
        });
        if self.sent > 0 {
            std::thread::sleep(service.pause());
        }
        let hook = webhook::Hook {
            service,
            url: &url,
            key: key.as_deref(),
            heading: &heading,
            timeout: self.timeout(10),
        };
        hook.post(self.host, part).map(|()| rest)
    }

    fn command(&self, text: &str) -> Result<(), Text> {
        let finished = self.run(
            self.origin.command(self.host, &self.channel.command),
            &(plain::defuse(text) + "\n"),
        )?;
        // What it printed may hold an address that only it knows, in any form.
        Finished {
            stdout: String::new(),
            stderr: String::new(),
            ..finished
        }
        .into_stdout()
        .map(drop)
    }

    fn openclaw<'t>(&self, text: &'t str) -> Result<&'t str, Text> {
        let (part, rest) = plain::split(text, openclaw::cli::MESSAGE_BYTES, |part| {
            plain::defuse(part).len()
        });
        let channel = self.channel.channel.as_deref();
        let target = self.channel.target.as_deref();
        let command = openclaw::cli::send_message(self.host, channel, target, &plain::defuse(part));
        let Finished {
            code,
            stdout,
            stderr,
        } = self.run(command, "")?;
        Finished {
            code,
            stdout: without_addresses(&stdout),
            stderr: without_addresses(&stderr),
        }
        .into_stdout()?;
        Ok(rest)
    }

    fn run(&self, command: Command, input: &str) -> Result<Finished, Text> {
        process::run(command, input.as_bytes(), self.timeout(60))
    }

    fn timeout(&self, default_seconds: u64) -> Duration {
        Duration::from_secs(self.channel.timeout_seconds.unwrap_or(default_seconds))
    }
}

fn without_addresses(output: &str) -> String {
    output
        .split_inclusive(char::is_whitespace)
        .map(|word| if word.contains("://") { "… " } else { word })
        .collect()
}
