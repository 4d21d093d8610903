//! `[[notify]]`: where reports go, beside stdout.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Origin, Secret};
use crate::base::Result;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Channel {
    /// Names the channel in messages. Undelivered notices are kept under it.
    pub id: String,
    /// `false` turns the entry off.
    #[serde(rename = "enabled")]
    _enabled: Option<bool>,
    /// How the report is sent: to a program, through OpenClaw, or to a webhook of this kind.
    pub kind: ChannelKind,
    /// A webhook's address.
    pub url: Option<Secret>,
    /// The signing key of a Feishu or DingTalk bot.
    pub key: Option<Secret>,
    /// For a webhook: a word that begins every message, as a bot with keyword security demands.
    pub keyword: Option<String>,
    /// For `command`: a program and its arguments. The report goes to its stdin.
    #[serde(default)]
    pub command: Vec<String>,
    /// For `openclaw`: the chat channel, such as `telegram`.
    pub channel: Option<String>,
    /// For `openclaw`: the recipient.
    pub target: Option<String>,
    /// How long one message may take, from 1 to 600. By default 10 for a webhook and 60 for a program.
    #[schemars(range(min = 1, max = 600))]
    pub timeout_seconds: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChannelKind {
    Command,
    OpenClaw,
    Json,
    Slack,
    Feishu,
    WeCom,
    DingTalk,
}

impl ChannelKind {
    /// As `rules.toml` writes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::OpenClaw => "openclaw",
            Self::Json => "json",
            Self::Slack => "slack",
            Self::Feishu => "feishu",
            Self::WeCom => "wecom",
            Self::DingTalk => "dingtalk",
        }
    }
}

impl Channel {
    pub(super) fn validate(&self, origin: &Origin) -> Result<()> {
        let (needed, optional): (&[&str], &[&str]) = match self.kind {
            ChannelKind::Command => (&["command"], &[]),
            ChannelKind::OpenClaw => (&["channel", "target"], &[]),
            ChannelKind::Json | ChannelKind::Slack | ChannelKind::WeCom => (&["url"], &["keyword"]),
            ChannelKind::Feishu | ChannelKind::DingTalk => (&["url"], &["key", "keyword"]),
        };
        let keys = [
            ("url", self.url.is_some()),
            ("key", self.key.is_some()),
            ("keyword", self.keyword.is_some()),
            ("command", !self.command.is_empty()),
            ("channel", self.channel.is_some()),
            ("target", self.target.is_some()),
        ];
        let missing = keys
            .iter()
            .find(|(key, given)| !given && needed.contains(key));
        let stray = keys
            .iter()
            .find(|(key, given)| *given && !needed.contains(key) && !optional.contains(key));
        // The name of a secret is shown when it cannot be read.
        let is_address = |(Secret::Env { env: name } | Secret::File { file: name }): &Secret| {
            name.contains("://")
        };
        let id = &self.id;
        let problem = if let Some((key, _)) = missing {
            text!(
                "the [[notify]] entry `{id}` needs `{key}`. Add it.",
                "[[notify]] `{id}` 缺少 `{key}`。请补上。"
            )
        } else if let Some((key, _)) = stray {
            text!(
                "`{key}` means nothing to the kind of the [[notify]] entry `{id}`. Remove it, or change `kind`.",
                "`{key}` 不适用于 [[notify]] `{id}` 的类型。请删除它，或修改 `kind`。"
            )
        } else if self.url.iter().chain(&self.key).any(is_address) {
            text!(
                "the [[notify]] entry `{id}` holds an address. Put it in a variable or a file, and name that.",
                "[[notify]] `{id}` 中直接写了地址。请把它放进环境变量或文件，再在此写其名称。"
            )
        } else if self
            .keyword
            .as_ref()
            .is_some_and(|word| word.trim().is_empty() || word.chars().count() > 50)
        {
            text!(
                "`keyword` of the [[notify]] entry `{id}` must have 1 to 50 characters.",
                "[[notify]] `{id}` 的 `keyword` 须为 1 到 50 个字符。"
            )
        } else if self
            .timeout_seconds
            .is_some_and(|seconds| !(1..=600).contains(&seconds))
        {
            text!(
                "`timeout_seconds` of the [[notify]] entry `{id}` must be from 1 to 600.",
                "[[notify]] `{id}` 的 `timeout_seconds` 须在 1 到 600 之间。"
            )
        } else {
            return Ok(());
        };
        Err(origin.error(id, problem))
    }
}
