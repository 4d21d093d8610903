//! `check`

pub mod sarif;
pub mod text;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::views::FindingView;
use super::{Context, Format, Where};
use crate::agents::Library;
use crate::base::error::{Status, suggestion};
use crate::base::{Error, Result, Text, files, json};
use crate::commands::check::baseline::{Baseline, Known};
use crate::commands::check::fix::{
    Repair, {self},
};
use crate::commands::check::{self};
use crate::commands::scope::Scope;
use crate::rules::finding::Finding;
use crate::rules::{Pipeline, Wanted};
use crate::settings::rules::Severity;
use crate::skills::walk::is_skill_file;
use crate::text::diff;

/// Run the rules and show what they find; it writes nothing unless told to
#[derive(clap::Args)]
#[command(after_help = examples![
    "check                 # Everything installed",
    "check skills/ --fix   # Make the safe repairs first",
    "check . --format sarif --baseline known.json",
])]
pub struct Arguments {
    /// Skills, folders of skills, or files in a skill [default: the installed agents' skills]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Exit with status 1 on a finding at least this grave
    #[arg(long, value_enum, default_value_t = FailOn::Error)]
    fail_on: FailOn,
    /// Also hold skills to the Agent Skills specification
    #[arg(long)]
    strict: bool,
    /// Leave out the findings recorded in this file
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Record the present findings as accepted
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "dry_run"])]
    write_baseline: Option<PathBuf>,
    /// Quote free text, drop a BOM or leading blank lines, and rename skill.md
    #[arg(long)]
    fix: bool,
    /// With --fix, show a diff and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    place: Where,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FailOn {
    Note,
    Warning,
    Error,
    Never,
}

impl FailOn {
    fn fails(self, severity: Severity) -> bool {
        match self {
            Self::Note => true,
            Self::Warning => severity >= Severity::Warning,
            Self::Error => severity == Severity::Error,
            Self::Never => false,
        }
    }
}

#[derive(Serialize)]
struct View<'a> {
    findings: Vec<FindingView<'a>>,
    checked: usize,
    /// Findings that the baseline hid.
    baselined: usize,
    fixes: &'a [Fix],
}

#[derive(Serialize)]
struct Fix {
    path: String,
    applied: bool,
    diff: String,
}

struct Checked {
    library: Library,
    count: usize,
    findings: Vec<Finding>,
    errors: Vec<Error>,
}

impl Arguments {
    pub fn run(mut self, context: &Context) -> Result<Status> {
        let host = &context.host;
        let baseline = self.baseline.as_ref().map(|path| Baseline::open(&host.absolute(path))).transpose()?;
        let pipeline = context.pipeline()?;
        let pipeline = if self.strict { pipeline.strict() } else { pipeline };
        let mut scope = context.scope(std::mem::take(&mut self.place));
        for path in &self.paths {
            scope.roots.push(folder_of(&host.absolute(path))?);
        }
        let mut checked = check(context, &scope, &pipeline)?;
        if scope.roots.is_empty() {
            note_misspelt_names(context, &checked.library)?;
        }
        let mut fixes = Vec::new();
        if self.fix {
            let errors = self.repair(context, &checked, &pipeline, &mut fixes);
            if !self.dry_run && !fixes.is_empty() {
                checked = check(context, &scope, &pipeline)?;
            }
            checked.errors.extend(errors);
        }

        let Checked { library, findings, .. } = &checked;
        let lines = check::source_lines(findings, library, &pipeline.secrets);
        let known: Vec<Known> =
            findings.iter().zip(&lines).map(|(finding, line)| Known::new(finding, line, library)).collect();
        let are_new = match (&self.write_baseline, &baseline) {
            (Some(path), _) => {
                Baseline::save(&host.absolute(path), known.clone()).map(|()| vec![false; known.len()])?
            }
            (None, Some(baseline)) => baseline.are_new(&known),
            (None, None) => vec![true; known.len()],
        };
        let shown: Vec<usize> = (0..findings.len()).filter(|&at| are_new[at]).collect();
        let language = context.language();
        let view = View {
            findings: shown.iter().map(|&at| FindingView::new(&findings[at], library, language)).collect(),
            checked: checked.count,
            baselined: findings.len() - shown.len(),
            fixes: &fixes,
        };
        match context.global.format {
            Format::Json => context.emit(&view, String::new)?,
            Format::Sarif => {
                let rules: Vec<_> =
                    pipeline.catalogue().into_iter().filter(|(_, on)| *on).map(|(about, _)| about).collect();
                let log = sarif::Log { library, rules: &rules, base: &host.cwd, language };
                context.print_raw(&json::pretty(
                    &log.render(shown.iter().map(|&at| (&findings[at], &known[at])), &checked.errors),
                ))?;
            }
            Format::Text => {
                let colour = context.wants_colour();
                let render = |&at: &usize| {
                    text::render(
                        &findings[at],
                        &context.shown_path(&findings[at].path(library)),
                        &lines[at],
                        language,
                        colour,
                    )
                };
                context.print_raw(&shown.iter().map(render).collect::<String>())?;
                context.print(
                    &(fixes
                        .iter()
                        .map(|fix| fix.diff.replace("\r\n", "\n").replace('\u{FEFF}', "<BOM>"))
                        .collect::<String>()
                        + &context.say(&self.summary(&view))),
                )?;
            }
        }
        let failed = view.findings.iter().any(|finding| self.fail_on.fails(finding.severity));
        Ok(context.complain(checked.errors.iter().cloned()).max(if failed { Status::Findings } else { Status::Done }))
    }

    fn repair(&self, context: &Context, checked: &Checked, pipeline: &Pipeline, fixes: &mut Vec<Fix>) -> Vec<Error> {
        let by_skill = checked.findings.chunk_by(|a, b| a.skill == b.skill);
        let mut errors = Vec::new();
        for repair in by_skill.filter_map(|findings| fix::plan(&checked.library.skills[findings[0].skill], findings)) {
            match if self.dry_run { Ok(()) } else { repair.apply() } {
                Ok(()) => fixes.push(Fix {
                    path: json::path(&repair.to),
                    applied: !self.dry_run,
                    diff: describe(context, &repair, pipeline),
                }),
                Err(error) => errors.push(error),
            }
        }
        errors
    }

    fn summary(&self, view: &View) -> Text {
        let count = |severity| view.findings.iter().filter(|finding| finding.severity == severity).count();
        let [errors, warnings, notes] = [Severity::Error, Severity::Warning, Severity::Note].map(count);
        let (checked, hidden, fixed) = (view.checked, view.baselined, view.fixes.len());
        let mut parts = vec![text!(
            "Skills checked: {checked}. Errors: {errors}, warnings: {warnings}, notes: {notes}.",
            "已检查 {checked} 个 Skill：错误 {errors}，警告 {warnings}，提示 {notes}。"
        )];
        parts.extend((checked == 0).then(|| {
            text!(" A skill is a folder with a file named SKILL.md.", "Skill 是含有 SKILL.md 文件的文件夹。")
        }));
        parts.extend((hidden > 0).then(|| text!(" In the baseline: {hidden}.", "另有 {hidden} 条已记入基线。")));
        parts.extend(self.fix.then(|| match self.dry_run {
            true => text!(" Files that --fix would change: {fixed}.", "--fix 将修改 {fixed} 个文件。"),
            false => text!(" Files fixed: {fixed}.", "已修复 {fixed} 个文件。"),
        }));
        Text::each(|language| parts.iter().map(|part| part.get(language)).collect())
    }
}

fn check(context: &Context, scope: &Scope, pipeline: &Pipeline) -> Result<Checked> {
    let library = scope.library(&context.host, context.settings()?)?;
    // What came with the agent is not the operator's to mend.
    let focus: Vec<bool> = library.sources.iter().map(|source| !source.is_shipped()).collect();
    let assessment = pipeline.run(&library, &focus, &[Wanted::Findings]);
    let errors = library.errors().chain(assessment.failures).collect();
    Ok(Checked {
        count: focus.iter().filter(|&&wanted| wanted).count(),
        findings: assessment.findings,
        errors,
        library,
    })
}

/// Only near misses, since one file may serve machines with different skills.
fn note_misspelt_names(context: &Context, library: &Library) -> Result<()> {
    let settings = context.settings()?;
    let known = || library.skills.iter().flat_map(|skill| [skill.name.as_str(), &skill.dirname]);
    for name in settings.skill_names().filter(|name| !known().any(|known| known == *name)) {
        let hint = suggestion(name, known());
        if !hint.is_empty() {
            let remark = text!("there is no skill `{name}` here.{hint}", "这里没有 Skill `{name}`。{hint}"; hint);
            context.note(&context.say(&settings.origin.error(name, remark).message));
        }
    }
    Ok(())
}

/// A file stands for the skill that it is in, so a pre-commit hook can pass whatever changed.
fn folder_of(path: &Path) -> Result<PathBuf> {
    let is_skill = |dir: &&Path| files::names_in(dir).iter().any(is_skill_file);
    let folder = if path.is_dir() {
        Some(path)
    } else {
        path.symlink_metadata().ok().and_then(|_| path.ancestors().skip(1).find(is_skill))
    };
    folder.map(Path::to_owned).ok_or_else(|| {
        let path = path.display();
        Error::usage(text!(
            "{path} is neither a folder nor a file of a skill. Check the path.",
            "{path} 既不是文件夹，也不是某个 Skill 的文件。请检查路径。"
        ))
    })
}

fn describe(context: &Context, repair: &Repair, pipeline: &Pipeline) -> String {
    let [from, to] = [&repair.from, &repair.to].map(|path| context.shown_path(path));
    let [before, after] =
        [&repair.before, &repair.after].map(|bytes| pipeline.secrets.mask(&String::from_utf8_lossy(bytes)));
    let renamed = if from == to { String::new() } else { format!("rename from {from}\nrename to {to}\n") };
    renamed + &diff::unified(&from, &before, &to, &after)
}
