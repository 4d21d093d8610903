//! Runs the rules, repairs what they can, and compares what is left with a baseline.

pub mod baseline;
mod changed;
mod choice;
mod located;
mod notes;
pub mod repair;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use baseline::Baseline;
use changed::Changed;
pub use located::{Located, locate};
use repair::Repair;

use super::Job;
use crate::agents::{Library, strays};
use crate::base::{Error, Result, Text, threads};
use crate::commands::Assessed;
use crate::rules::finding::{MOST_SHOWN, Topic};
use crate::rules::{About, Kind, Pipeline, Wanted};
use crate::settings::rules::Severity;
use crate::skills::Skill;
use crate::skills::walk::holds_skill;
use crate::text::secrets::Secrets;

pub struct Options<'a> {
    pub strict: bool,
    /// The products for which files are judged; none means the installed ones.
    pub for_agents: &'a [String],
    /// Only the findings of these rules count; none means all.
    pub rules: &'a [String],
    /// Only findings at least this grave count.
    pub severity: Option<Severity>,
    /// Only the findings of these skills count; none means all.
    pub skills: &'a [String],
    /// Only the skills that differ from this git reference count.
    pub changed_since: Option<&'a str>,
    pub fix: bool,
    pub dry_run: bool,
    pub baseline: Option<&'a Path>,
    pub write_baseline: Option<&'a Path>,
}

pub struct Checked {
    pub library: Library,
    /// How many skills were checked.
    pub count: usize,
    /// Those that the baseline does not hold.
    pub findings: Vec<Located>,
    /// More of the same, which count but are not shown.
    pub omitted: Vec<Located>,
    /// How many the baseline hid.
    pub baselined: usize,
    pub repairs: Vec<Repair>,
    /// The rules that are on.
    pub rules: Vec<About>,
    pub secrets: Secrets,
    /// Names in the settings that look misspelt, and a baseline that needs writing again.
    pub notes: Vec<Text>,
    pub errors: Vec<Error>,
}

pub fn run(job: &Job, options: &Options) -> Result<Checked> {
    let baseline = options
        .baseline
        .map(|path| Baseline::open(&job.host.absolute(path)))
        .transpose()?;
    choice::ensure_known_products(job.settings, options.for_agents)?;
    let pipeline = job.pipeline()?;
    let pipeline = if options.strict {
        pipeline.strict()
    } else {
        pipeline
    };

    choice::ensure_known_rules(&pipeline, options.rules)?;
    let changed = options
        .changed_since
        .map(|reference| Changed::since(job, reference))
        .transpose()?;
    let assess_chosen = || -> Result<Assessed> {
        let mut library = job.library()?;
        library.asked = options.for_agents.to_vec();
        let is_wanted = |skill: &Skill| changed.as_ref().is_none_or(|it| it.touches(skill));
        let mut assessed = assess(job, &pipeline, library, is_wanted, &[Wanted::Findings])?;
        choice::narrow(job, &mut assessed, options)?;
        Ok(assessed)
    };
    let mut assessed = assess_chosen()?;
    let (repairs, repair_errors) = if options.fix {
        repair::all(&assessed, options.dry_run)
    } else {
        Default::default()
    };
    if !options.dry_run && !repairs.is_empty() {
        assessed = assess_chosen()?;
    }
    let errors = [assessed.errors(), repair_errors].concat();
    let Assessed {
        library,
        assessment,
        focus,
    } = assessed;

    let mut findings = locate(assessment.findings, &library, &pipeline.secrets);
    let found = findings.len();
    let mut notes = notes::all(job, &library);
    let can_be_accepted = |located: &Located| located.finding.topic != Topic::Overflow;
    if let Some(path) = options.write_baseline {
        let accepted = findings.extract_if(.., |located| can_be_accepted(located));
        Baseline::save(
            &job.host.absolute(path),
            accepted.map(|located| located.known_as).collect(),
        )?;
    } else if let Some(mut baseline) = baseline.map(Baseline::into_allowance) {
        findings.retain(|located| !(can_be_accepted(located) && baseline.take(&located.known_as)));
        let presumed = baseline.presumed;
        notes.extend((presumed > 0).then(|| text!(
            "the baseline comes from a release that recorded only ten findings of a rule about a skill, so those after the tenth ({presumed}) pass unseen. Review them, and write it again with --write-baseline.",
            "这份基线来自旧版本，每条规则对每个 Skill 只记录十条，因此第十条之后的 {presumed} 条未经核对即被放行。请检查后用 --write-baseline 重新生成。"
        )));
    }
    let baselined = found - findings.len();
    let rules: Vec<About> = pipeline
        .catalogue()
        .into_iter()
        .filter(|(_, is_on)| *is_on)
        .map(|(about, _)| about)
        .collect();
    let omitted = take_surplus(&mut findings, &rules);
    Ok(Checked {
        count: focus.iter().filter(|&&is_checked| is_checked).count(),
        baselined,
        findings,
        omitted,
        repairs,
        rules,
        secrets: pipeline.secrets,
        notes,
        errors,
        library,
    })
}

/// Takes out what is past [`MOST_SHOWN`] for its severity. A plugin decides for itself how much to say.
fn take_surplus(findings: &mut Vec<Located>, rules: &[About]) -> Vec<Located> {
    let is_a_plugins = |id: &str| {
        rules
            .iter()
            .any(|about| about.id == id && about.kind == Kind::Plugin)
    };
    let mut counts = BTreeMap::new();
    let is_surplus = |Located { finding, .. }: &mut Located| {
        let count = counts
            .entry((finding.skill, finding.rule.clone(), finding.severity))
            .or_insert(0);
        *count += 1;
        *count > MOST_SHOWN && finding.topic != Topic::Overflow && !is_a_plugins(&finding.rule)
    };
    findings.extract_if(.., is_surplus).collect()
}

/// Judges the skills that are wanted against the whole library.
pub(super) fn assess(
    job: &Job,
    pipeline: &Pipeline,
    mut library: Library,
    is_wanted: impl Fn(&Skill) -> bool,
    wanted: &[Wanted],
) -> Result<Assessed> {
    // What came with the agent is not the operator's to mend.
    let is_judged = |id| !library.is_shipped(id) && is_wanted(&library.skills[id]);
    let focus: Vec<bool> = library.ids().map(is_judged).collect();
    let walker = job.walker()?;
    let (mut assessment, strays) = threads::meanwhile(
        || pipeline.run(&library, &focus, wanted),
        || strays::find(&library.inventory.roots, &|path| walker.ignores(path)),
    );
    library.add_strays(strays);
    if library.skills.len() > focus.len() {
        let all: Vec<bool> = library.skills.iter().map(is_wanted).collect();
        let of_strays = pipeline.run(&library, &all, &[Wanted::Strays]);
        assessment.findings.extend(of_strays.findings);
    }
    job.scope.complete_hints(&mut assessment);
    Ok(Assessed {
        library,
        assessment,
        focus,
    })
}

/// A file stands for the skill that it is in, so a pre-commit hook can pass whatever changed.
pub fn folder_of(path: &Path) -> Result<PathBuf> {
    let folder = if path.is_dir() {
        Some(path)
    } else {
        path.symlink_metadata()
            .ok()
            .and_then(|_| path.ancestors().skip(1).find(|dir| holds_skill(dir)))
    };
    folder.map(Path::to_owned).ok_or_else(|| {
        let path = path.display();
        Error::usage(text!(
            "{path} is neither a folder nor a file of a skill. Check the path.",
            "{path} 既不是文件夹，也不是某个 Skill 的文件。请检查路径。"
        ))
    })
}
