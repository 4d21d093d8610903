//! The edit that makes `gate` OpenClaw's install policy.

use crate::agents::editing::Edit;
use crate::agents::openclaw::install::Installation;
use crate::agents::openclaw::policy_setting;
use crate::base::{Error, Result, Text};
use crate::commands::Job;
use crate::commands::gate::config::{self, Invocation};

pub fn edits(job: &Job) -> Result<Vec<Edit>> {
    let install = Installation::find(job.host)?.ok_or_else(|| {
        Error::usage(text!(
            "the gate works only with OpenClaw, which was not found on this machine. Leave out --gate.",
            "安装把关只适用于 OpenClaw，而这台机器上没有找到它。请去掉 --gate。"
        ))
    })?;
    // The language is in rules.toml, which the gate reads.
    let invocation = Invocation::current(job.host, job.scope.rules.as_deref(), None)?;
    let wanted = config::snippet(&invocation, job.settings);
    let edits = policy_setting::plan(job.host, &install, &wanted)?;
    let objections = invocation.objections()?;
    if !objections.is_empty() {
        return Err(Error::usage(Text::join(&objections, ["\n", "\n"])));
    }
    // A mistake in the rules should show now, and not at the next install.
    job.pipeline()?;
    Ok(edits)
}
