//! `[transcripts]`, `[evolve]` and `[sync]`: learning from use, and sharing the result.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Origin, Secret};
use crate::base::Result;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Transcripts {
    /// How long the words of a conversation are kept as evidence. Its counts stay.
    pub keep_days: u32,
    /// Programs that handle a skill's files without using the skill.
    pub not_uses: Vec<String>,
    /// Parts of the names of variables and configuration keys whose values are secrets.
    pub secret_names: Vec<String>,
    /// Regular expressions for secrets. Their groups are removed, or else the whole match.
    pub redact: Vec<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Evolve {
    /// How many conversations must have failed with a skill, or have done one task without any, before the model is asked.
    pub min_conversations: usize,
    /// The most groups of conversations that the model is asked about in any 20 hours.
    pub max_calls: usize,
    /// The size of the turns that the model is shown. Scripts, or unused skills, may take half as much again. Lower it for
    /// a model with a small context.
    pub max_evidence_bytes: usize,
    /// The most characters that one edit may take out, and the most that it may put in.
    pub max_edit_chars: usize,
    /// The most characters that a new skill may have.
    pub max_new_skill_chars: usize,
    /// What carries out a task: `"openclaw"`, `"claude-code"`, `"codex"`, or a program and its arguments. It is not sandboxed.
    pub runner: Option<Runner>,
    /// How often each version does a task, from 1 to 10. A difference counts only if it shows every time.
    pub runs: usize,
    /// How long one run of a task may take.
    pub timeout_seconds: u64,
    /// The chance that an edit which changes nothing is accepted. With 0.05 an edit needs five wins, and with 0.25 two.
    pub significance: f64,
    /// Let `evolve run` deploy an accepted proposal without asking.
    pub auto_deploy: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected \"openclaw\", \"claude-code\", \"codex\", or a list of a program and its arguments"
)]
pub enum Runner {
    Ready(ReadyRunner),
    Command(Vec<String>),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ReadyRunner {
    OpenClaw,
    #[serde(rename = "claude-code")]
    ClaudeCode,
    Codex,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SyncSettings {
    /// A folder, `s3://BUCKET/PREFIX`, or `https://HOST/BUCKET/PREFIX`. It is the default for `--store`, and what `evolve
    /// run` pulls from.
    pub store: Option<String>,
    /// The address of an `s3://` store that is not Amazon's. By default `AWS_ENDPOINT_URL`.
    pub endpoint: Option<String>,
    /// The bucket's region. By default `AWS_REGION`, or else `us-east-1`.
    pub region: Option<String>,
    /// Put the bucket's name in the host, and not in the path. By default only for Alibaba OSS and Tencent COS.
    pub virtual_hosted: Option<bool>,
    /// Where the bucket's access key is. By default `AWS_ACCESS_KEY_ID`. A scheduled job needs the `file` form.
    pub access_key: Option<Secret>,
    /// Where its secret key is. By default `AWS_SECRET_ACCESS_KEY`, with `AWS_SESSION_TOKEN`. No profile or metadata
    /// service is ever asked.
    pub secret_key: Option<Secret>,
    /// Upload this machine's newest 2,000 redacted turns. They are people's requests, and all who can read the store can
    /// read them. Turning it off deletes nothing from the store.
    pub share_evidence: bool,
    /// Let `evolve run` push the validated edits that were deployed here, unless the store has had that version before.
    pub push_deployed: bool,
    /// Skills that this machine does not pull.
    pub skip: Vec<String>,
}

impl Evolve {
    pub(super) fn validate(&self, origin: &Origin) -> Result<()> {
        let (key, problem) = if !(0.000_001..=0.5).contains(&self.significance) {
            (
                "significance",
                text!(
                    "`significance` must be from 0.000001 to 0.5.",
                    "`significance` 须在 0.000001 到 0.5 之间。"
                ),
            )
        } else if !(1..=10).contains(&self.runs) {
            (
                "runs",
                text!("`runs` must be from 1 to 10.", "`runs` 须在 1 到 10 之间。"),
            )
        } else if self.min_conversations < 2 {
            (
                "min_conversations",
                text!(
                    "`min_conversations` must be 2 or more, since one is kept from the model.",
                    "`min_conversations` 至少为 2，因为要留出一个不给模型看。"
                ),
            )
        } else if matches!(&self.runner, Some(Runner::Command(words)) if words.is_empty()) {
            (
                "runner",
                text!(
                    "`runner` needs a program. Name one, or remove the key.",
                    "`runner` 需要一个程序。请填写，或删除该项。"
                ),
            )
        } else {
            return Ok(());
        };
        Err(origin.error(key, problem))
    }
}
