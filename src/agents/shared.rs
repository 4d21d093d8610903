//! Where a skill goes that every agent should get.

use std::path::PathBuf;

use super::openclaw::Paths;
use crate::base::{Error, Host, Result};
use crate::settings::Settings;
use crate::settings::agents::OtherAgent;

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
