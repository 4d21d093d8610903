//! What a drafted skill must pass before it becomes a proposal. Transcripts are untrusted, and so is a draft made from them.

use std::collections::BTreeSet;

use super::evolver::Evolver;
use super::hosts;
use crate::base::{Result, Text, decode};
use crate::commands::vet::{self, Vetted};
use crate::rules::Pipeline;
use crate::settings::rules::Severity;
use crate::skills::bundle::Bundle;
use crate::skills::walk::is_skill_file;
use crate::store::usage::redact::{REDACTED, Redactor};
use crate::store::usage::turn::Turn;

/// Why the new text cannot be trusted, if it cannot.
pub fn distrust(
    base: &Bundle,
    candidate: &Bundle,
    cited: &[Turn],
    redactor: &Redactor,
) -> Option<Text> {
    let changed = base.changed_paths(candidate);
    let [old, new] = [base, candidate].map(|bundle| {
        let files = bundle
            .files
            .iter()
            .filter(|(path, _)| is_skill_file(path) || changed.contains(path));
        files
            .map(|(_, file)| decode::lossy(&file.bytes))
            .collect::<Vec<_>>()
            .join("\n\n")
    });
    let [had, has] = [&old, &new].map(|text| redactor.secrets_in(text));
    let adds_secret = has.len() > had.len() || has.iter().any(|secret| !had.contains(secret));
    if adds_secret || new.matches(REDACTED).count() > old.matches(REDACTED).count() {
        return Some(text!(
            "it adds a secret, or the mark of a redacted one",
            "加入了密钥或脱敏标记"
        ));
    }
    // Anyone can put an address in a tool's output; only one that the agent itself used with success counts.
    let worked = cited
        .iter()
        .flat_map(|turn| &turn.steps)
        .filter(|step| !step.failed)
        .map(|step| step.input.as_str());
    let known: BTreeSet<String> = worked
        .chain([old.as_str()])
        .flat_map(hosts::named_in)
        .collect();
    let host = hosts::named_in(&new).find(|host| !known.contains(host))?;
    Some(text!(
        "it adds the host {host}, which no successful step in its evidence used",
        "加入了主机 {host}，但所引证据中没有成功的步骤用过它"
    ))
}

impl Evolver<'_> {
    /// The first thing that the pipeline holds against the candidate and not against its base.
    pub(super) fn new_flaw(
        &self,
        pipeline: &Pipeline,
        folder: &str,
        base: &Bundle,
        candidate: &Bundle,
    ) -> Result<Option<Text>> {
        let flaws = |bundle: &Bundle| {
            if bundle.files.is_empty() {
                return Ok(Vec::new());
            }
            let staged = bundle.stage()?;
            let Vetted {
                findings,
                overlaps,
                failures,
                ..
            } = vet::vet(
                self.host,
                self.settings,
                self.scope,
                pipeline,
                staged.path(),
                folder,
                vet::Arrival::Revision,
            )?;
            let findings = findings
                .into_iter()
                .filter(|flaw| flaw.severity > Severity::Note)
                .map(|flaw| (flaw.rule, flaw.message));
            let overlaps = overlaps.into_iter().map(|overlap| {
                let other = overlap.other;
                (
                    format!("{} {other}", pipeline.overlap_rule().id),
                    text!("it does the same job as `{other}`", "与 `{other}` 高度重复"),
                )
            });
            failures
                .into_iter()
                .next()
                .map_or_else(|| Ok(findings.chain(overlaps).collect()), Err)
        };
        let (before, after): (Vec<(String, Text)>, _) = (flaws(base)?, flaws(candidate)?);
        let times = |flaws: &[(String, Text)], rule: &str| {
            flaws.iter().filter(|(known, _)| known == rule).count()
        };
        let new = after
            .iter()
            .rfind(|(rule, _)| times(&after, rule) > times(&before, rule));
        Ok(new.map(|(rule, message)| text!("{message} [{rule}]", "{message} [{rule}]"; message)))
    }
}
