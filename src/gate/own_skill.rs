//! Our own `SKILL.md`, and where an agent's shared skills go.

use std::path::PathBuf;

use super::config::Invocation;
use crate::base::{Error, Host, Result, escape, hash};
use crate::discover::openclaw::Paths;
use crate::settings::Settings;
use crate::settings::agents::OtherAgent;

pub const NAME: &str = "skill-guardian";
const TEXT: &str = include_str!("../../skill/skill-guardian/SKILL.md");
/// The last line holds a digest of the rest, so that any release can tell whether a person edited the file.
const SEAL: &str = "<!-- skill-guardian ";

/// OpenClaw's managed `skills/`, or else the first root in the home of another installed agent.
pub fn shared_root(host: &Host, settings: &Settings) -> Result<PathBuf> {
    if let Some(paths) = Paths::find(host)? {
        return Ok(paths.managed_base.join("skills"));
    }
    let home_root = |agent: &OtherAgent| {
        let home = agent.home_variable.as_deref().and_then(|name| host.var(name)).or(agent.home.as_deref())?;
        let home = Some(settings.origin.resolve(host, home)).filter(|home| home.exists())?;
        agent
            .roots
            .iter()
            .find_map(|root| root.strip_prefix("{home}"))
            .map(|rest| home.join(rest.trim_start_matches('/')))
    };
    settings.agents.iter().find_map(home_root).ok_or_else(|| {
        Error::usage(text!(
            "no agent was found on this machine, so there is nowhere to put a skill. Start the agent once, or describe it under [[agent]] in rules.toml.",
            "这台机器上没有找到智能体，无处安装 Skill。请先运行一次智能体，或在 rules.toml 的 [[agent]] 中描述它。"
        ))
    })
}

/// The skill, calling us by our full path, since a gateway's PATH is seldom the operator's.
pub fn text(invocation: &Invocation) -> String {
    let words: Vec<String> =
        [&invocation.program].into_iter().chain(&invocation.flags).map(|word| escape::shell(word)).collect();
    sealed(&(TEXT.replacen(&format!("\n{NAME}\n"), &format!("\n{}\n", words.join(" ")), 1) + "\n"))
}

fn sealed(body: &str) -> String {
    format!("{body}{SEAL}{} -->\n", hash::md5(body.as_bytes()))
}

/// Whether this is a file as some release of ours wrote or shipped it.
pub fn is_untouched(bytes: &[u8]) -> bool {
    let is_ours = |text: &str| text == TEXT || text.rsplit_once(SEAL).is_some_and(|(body, _)| sealed(body) == text);
    str::from_utf8(bytes).is_ok_and(is_ours)
}
