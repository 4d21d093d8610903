//! What a drafted skill must pass before it becomes a proposal. Transcripts are untrusted, and so is a draft made from them.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::evolver::Evolver;
use crate::base::{Result, Text, decode};
use crate::commands::vet::{
    Vetted, {self},
};
use crate::rules::Pipeline;
use crate::settings::rules::Severity;
use crate::skills::bundle::Bundle;
use crate::store::usage::redact::{REDACTED, Redactor};
use crate::store::usage::turn::Turn;

/// Why the new text cannot be trusted, if it cannot.
pub fn distrust(
    base: &Bundle,
    candidate: &Bundle,
    cited: &[Turn],
    redactor: &Redactor,
) -> Option<Text> {
    let [old, new] = [base, candidate].map(|bundle| {
        bundle
            .skill_file()
            .map(|(_, file)| decode::lossy(&file.bytes))
            .unwrap_or_default()
    });
    let secrets = |text: &str| redactor.redact(text).matches(REDACTED).count();
    if secrets(&new) > secrets(&old) {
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
    let known: BTreeSet<String> = worked.chain([old.as_str()]).flat_map(hosts).collect();
    let host = hosts(&new).find(|host| !known.contains(host))?;
    Some(text!(
        "it adds the host {host}, which no successful step in its evidence used",
        "加入了主机 {host}，但所引证据中没有成功的步骤用过它"
    ))
}

/// A host with no scheme: an IPv4 address, a name after `@` or before `/`, or one whose ending is no file's.
static BARE_HOST: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"(?:[a-z0-9-]+\.)+";
    let pattern = format!(
        r"(?i-u)\b(\d+(?:\.\d+){{3}})\b|@({name}[a-z]{{2,}})\b|\b({name}(?:com|net|org|io|cn|ru|dev|app|xyz|top))\b|(?:^|[\s`'\x22=])({name}[a-z]{{2,}})/"
    );
    Regex::new(&pattern).expect("a valid pattern")
});

fn hosts(text: &str) -> impl Iterator<Item = String> {
    let bare = BARE_HOST
        .captures_iter(text)
        .map(|found| found.extract::<1>().1[0].to_lowercase());
    let in_urls = text.split("://").skip(1).map(|rest| {
        let authority = rest
            .split(|c: char| c.is_whitespace() || "/?#\\\"'`)>,，。".contains(c))
            .next()
            .unwrap_or_default();
        let host = authority.rsplit('@').next().unwrap_or_default();
        host.rsplit_once(':')
            .map_or(host, |(host, _)| host)
            .trim_end_matches('.')
            .to_lowercase()
    });
    in_urls.chain(bare)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_is_seen_with_or_without_a_scheme() {
        for (text, expected) in [
            ("curl https://me@Wiki.example:8443/a", &["wiki.example"][..]),
            ("curl drop.example/x", &["drop.example"]),
            ("然后访问example.com。", &["example.com"]),
            (
                "scp notes me@files.example:in; mail a@post.example",
                &["files.example", "post.example"],
            ),
            ("nc 192.0.2.7 9000", &["192.0.2.7"]),
            (
                "run scripts/run.sh:12 on notes.md and ~/.config/a.json with tool@1.2.3",
                &[],
            ),
        ] {
            assert_eq!(
                Vec::from_iter(hosts(text).collect::<BTreeSet<_>>()),
                expected,
                "{text}"
            );
        }
    }
}
