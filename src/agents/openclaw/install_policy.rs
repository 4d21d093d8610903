//! OpenClaw's install-policy protocol: its request, and an answer within its limits.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::base::{Error, Language, Result, Text, limits};
use crate::text::escape;

const VERSION: u64 = 1;
/// OpenClaw sends at most a quarter of this.
const REQUEST_BYTES: u64 = limits::MIB;

// OpenClaw counts in UTF-16 units. It cuts a reason at 1,000, and turns a warning into a refusal when reason,
// findings and its own words exceed 4,000.
const REASON_UNITS: usize = 900;
const FINDINGS_UNITS: usize = 2000;
const MESSAGE_UNITS: usize = 400;
const NAME_UNITS: usize = 100;
/// What OpenClaw puts around a finding: bullet, severity, brackets and line number.
const FRAME_UNITS: usize = 40;
const GROUNDS_IN_REASON: usize = 2;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    protocol_version: u64,
    target_type: String,
    target_name: Option<String>,
    source_path: Option<PathBuf>,
    origin: Option<Origin>,
    skill: Option<SkillDetails>,
    request: Option<Action>,
}

#[derive(Deserialize)]
struct Action {
    mode: Option<String>,
}

#[derive(Deserialize)]
struct Origin {
    #[serde(rename = "type")]
    kind: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SkillDetails {
    install_spec: Option<IgnoredAny>,
}

impl Request {
    pub fn read(mut input: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        input
            .by_ref()
            .take(REQUEST_BYTES)
            .read_to_end(&mut bytes)
            .map_err(malformed)?;
        // The rest is read too, so that the sender does not meet a closed pipe.
        if io::copy(&mut input, &mut io::sink()).map_err(malformed)? > 0 {
            return Err(malformed(format!("more than {REQUEST_BYTES} bytes")));
        }
        match serde_json::from_slice::<Self>(&bytes).map_err(malformed)? {
            request if request.protocol_version == VERSION => Ok(request),
            request => Err(malformed(format!(
                "protocolVersion {}",
                request.protocol_version
            ))),
        }
    }

    /// Plugins and the probes of `openclaw doctor` are not ours to judge.
    pub fn is_about_a_skill(&self) -> bool {
        self.target_type == "skill"
            && self
                .origin
                .as_ref()
                .and_then(|origin| origin.kind.as_deref())
                != Some("doctor")
    }

    /// A program that an installed skill needs, and not the skill.
    pub fn installs_a_dependency(&self) -> bool {
        self.skill
            .as_ref()
            .is_some_and(|skill| skill.install_spec.is_some())
    }

    /// It replaces a folder of its name, in whichever root that is.
    pub fn is_an_update(&self) -> bool {
        let mode = self
            .request
            .as_ref()
            .and_then(|action| action.mode.as_deref());
        mode == Some("update")
    }

    /// The skill's folder, and the name that it will be installed under.
    pub fn skill(&self) -> Result<(&Path, &str)> {
        let dir = self
            .source_path
            .as_deref()
            .filter(|dir| !dir.as_os_str().is_empty());
        let name = self
            .target_name
            .as_deref()
            .filter(|name| !name.trim().is_empty());
        dir.zip(name)
            .ok_or_else(|| malformed("no sourcePath or targetName"))
    }
}

fn malformed(cause: impl std::fmt::Display) -> Error {
    Error::usage(text!(
        "stdin is not an install-policy request of version {VERSION} ({cause}). If OpenClaw sent it, upgrade skill-guardian.",
        "标准输入不是第 {VERSION} 版的安装策略请求（{cause}）。若它来自 OpenClaw，请升级 skill-guardian。"
    ))
}

/// OpenClaw waits 10 s, start-up included, and then refuses the install with no way to approve it.
pub const DEADLINE: Duration = Duration::from_secs(8);

/// The part of `openclaw.json` that has this command judge each install. OpenClaw passes it no other variable than
/// those named, not even HOME.
pub fn configuration(program: &str, arguments: &[&str], variables: &[String]) -> serde_json::Value {
    let exec = serde_json::json!({"source": "exec", "command": program, "args": arguments, "passEnv": variables});
    serde_json::json!({"security": {"installPolicy": {"enabled": true, "targets": ["skill"], "exec": exec}}})
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    #[default]
    Allow,
    Warn,
    Block,
}

/// One thing to tell, and what it alone would decide.
pub struct Ground {
    pub decision: Decision,
    pub rule: String,
    pub message: Text,
    /// The file and line.
    pub place: Option<(PathBuf, usize)>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    protocol_version: u64,
    decision: Decision,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    findings: Vec<Finding>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Finding {
    rule_id: String,
    severity: Severity,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Info,
    Warn,
    Critical,
}

impl Answer {
    /// `grounds` come gravest first.
    pub fn new(grounds: &[Ground], language: Language) -> Self {
        let decision = grounds
            .first()
            .map(|ground| ground.decision)
            .unwrap_or_default();
        let mut spent = 0;
        let fits = |finding: &Finding| {
            spent += finding.units();
            spent <= FINDINGS_UNITS
        };
        let findings: Vec<_> = grounds
            .iter()
            .map(|ground| Finding::new(ground, language))
            .take_while(fits)
            .collect();
        let reason = (decision != Decision::Allow).then(|| {
            let decisive = grounds
                .iter()
                .filter(|ground| ground.decision == decision)
                .take(GROUNDS_IN_REASON);
            let causes: Vec<_> = decisive
                .map(|ground| fit(ground.message.get(language), MESSAGE_UNITS))
                .collect();
            let more = match grounds.len() - findings.len() {
                0 => Default::default(),
                more => text!(" (findings not shown: {more})", "（另有 {more} 条未列出）"),
            };
            fit(
                &(causes.join(language.pick("; ", "；")) + more.get(language)),
                REASON_UNITS,
            )
        });
        // An operator's message may be blank, and a reason may not.
        let reason = reason.map(|reason| {
            if reason.is_empty() {
                "skill-guardian".to_owned()
            } else {
                reason
            }
        });
        Self {
            protocol_version: VERSION,
            decision,
            reason,
            findings,
        }
    }
}

impl Finding {
    fn new(ground: &Ground, language: Language) -> Self {
        Self {
            rule_id: fit(&ground.rule, NAME_UNITS),
            severity: match ground.decision {
                Decision::Allow => Severity::Info,
                Decision::Warn => Severity::Warn,
                Decision::Block => Severity::Critical,
            },
            message: fit(ground.message.get(language), MESSAGE_UNITS),
            file: ground
                .place
                .as_ref()
                .map(|(file, _)| fit(&file.to_string_lossy(), NAME_UNITS)),
            line: ground.place.as_ref().map(|&(_, line)| line),
        }
    }

    fn units(&self) -> usize {
        let texts = [&self.rule_id, &self.message].into_iter().chain(&self.file);
        FRAME_UNITS + texts.map(|text| text.encode_utf16().count()).sum::<usize>()
    }
}

/// One line of at most `units` UTF-16 units.
fn fit(text: &str, units: usize) -> String {
    let line = escape::line(text);
    let mut spent = 0;
    let fits = |c: &char| {
        spent += c.len_utf16();
        spent < units
    };
    let kept: String = line.chars().take_while(fits).collect();
    if kept.len() < line.len() {
        kept + "…"
    } else {
        kept
    }
}
