//! `check`

mod counts;
mod github;
pub mod sarif;
pub mod text;
use std::path::PathBuf;

use serde::Serialize;

use super::views::FindingView;
use super::{Context, Format, Where};
use crate::base::error::Status;
use crate::base::{Result, Text, json};
use crate::commands::check;
use crate::commands::check::repair::Repair;
use crate::settings::rules::Severity;
use crate::text::secrets::Secrets;
use crate::text::{diff, escape};

/// Run the rules and show what they find; it writes nothing unless told to
#[derive(clap::Args)]
#[command(after_help = examples![
    "check                 # Everything installed",
    "check skills/ --fix   # Make the safe repairs first",
    "check --severity error --skill weather",
    "check skills --changed-since origin/main --format github",
    "check . --format sarif --baseline known.json",
])]
pub struct Arguments {
    /// Skills, folders of skills, or files in a skill [default: the installed agents' skills]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Exit with status 1 on a finding at least this grave
    #[arg(long, value_enum, default_value_t = FailOn::Error)]
    fail_on: FailOn,
    /// Judge the frontmatter for these agents, installed or not
    #[arg(long = "for", value_name = "AGENT,...", value_delimiter = ',')]
    for_agents: Vec<String>,
    /// Report and fix only what this rule finds (repeatable)
    #[arg(long = "rule", value_name = "ID", conflicts_with = "write_baseline")]
    only_rules: Vec<String>,
    /// Report and fix only what is at least this grave
    #[arg(long, value_enum, conflicts_with = "write_baseline")]
    severity: Option<Severity>,
    /// Report and fix only this skill (repeatable)
    #[arg(long = "skill", value_name = "NAME", conflicts_with = "write_baseline")]
    only_skills: Vec<String>,
    /// Report and fix only the skills that differ from this git commit or branch
    #[arg(long, value_name = "REF", conflicts_with = "write_baseline")]
    changed_since: Option<String>,
    /// Also hold skills to the Agent Skills specification
    #[arg(long)]
    strict: bool,
    /// Leave out the findings recorded in this file
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Record the present findings as accepted
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "dry_run"])]
    write_baseline: Option<PathBuf>,
    /// Add missing frontmatter, quote free text, and make the other safe repairs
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
    /// Findings past the tenth of one rule about one skill.
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted: Option<usize>,
    fixes: &'a [Fix],
}

#[derive(Serialize)]
struct Fix {
    path: String,
    applied: bool,
    diff: String,
}

impl Arguments {
    pub fn run(mut self, context: &Context) -> Result<Status> {
        for path in &self.paths {
            self.place
                .roots
                .push(check::folder_of(&context.host.absolute(path))?);
        }
        let job = context.job(std::mem::take(&mut self.place))?;
        let options = check::Options {
            strict: self.strict,
            for_agents: &self.for_agents,
            rules: &self.only_rules,
            severity: self.severity,
            skills: &self.only_skills,
            changed_since: self.changed_since.as_deref(),
            fix: self.fix,
            dry_run: self.dry_run,
            baseline: self.baseline.as_deref(),
            write_baseline: self.write_baseline.as_deref(),
        };
        let checked = check::run(&job, &options)?;
        for note in &checked.notes {
            context.note(&context.say(note));
        }
        self.print(context, &checked)?;
        let fails = checked
            .findings
            .iter()
            .any(|located| self.fail_on.fails(located.finding.severity));
        Ok(context.complain(checked.errors).max(if fails {
            Status::Findings
        } else {
            Status::Done
        }))
    }

    fn print(&self, context: &Context, checked: &check::Checked) -> Result<()> {
        let language = context.language();
        let library = &checked.library;
        let fix = |repair: &Repair| Fix {
            path: json::path(&repair.to),
            applied: !self.dry_run,
            diff: describe(context, repair, &checked.secrets),
        };
        let view = View {
            findings: checked
                .findings
                .iter()
                .map(|located| FindingView::located(located, library, language))
                .collect(),
            checked: checked.count,
            baselined: checked.baselined,
            omitted: Some(checked.omitted.len()).filter(|&count| count > 0),
            fixes: &checked.repairs.iter().map(fix).collect::<Vec<_>>(),
        };
        match context.global.format {
            Format::Json => context.emit(&view, String::new),
            Format::Sarif => {
                let log = sarif::Log {
                    library,
                    rules: &checked.rules,
                    base: &context.host.cwd,
                    language,
                };
                let log = log.render(&checked.findings, &checked.errors);
                context.print_raw(&json::pretty(&log)?)
            }
            Format::Github => {
                let cwd = &context.host.cwd;
                let checkout = cwd.ancestors().find(|dir| dir.join(".git").exists());
                let checkout = checkout.unwrap_or(cwd);
                let mut lines = String::new();
                for located in &checked.findings {
                    lines += &github::render(located, library, checkout, language);
                }
                context.print(&(lines + &context.say(&self.summary(&view))))
            }
            Format::Text => self.print_text(context, checked, &view),
        }
    }

    fn print_text(&self, context: &Context, checked: &check::Checked, view: &View) -> Result<()> {
        let diffs: String = view.fixes.iter().map(|fix| fix.diff.as_str()).collect();
        let diffs = diffs.replace("\r\n", "\n").replace('\u{FEFF}', "<BOM>");
        if !diffs.is_empty() {
            context.print_raw(&format!("{}\n", escape::terminal(&diffs)))?;
        }
        let language = context.language();
        let colour = context.wants_colour();
        let columns = context.columns();
        let mut findings = String::new();
        for located in &checked.findings {
            let finding = &located.finding;
            let path = context.shown_path(&finding.path(&checked.library));
            let source_line = &located.source_line;
            findings += &text::render(finding, &path, source_line, language, colour, columns);
        }
        context.print_raw(&findings)?;
        let counts = counts::by_rule(context, &view.findings);
        context.print(&(counts + &context.prose(&self.summary(view))))
    }

    fn summary(&self, view: &View) -> Text {
        let count = |severity| {
            view.findings
                .iter()
                .filter(|finding| finding.severity == severity)
                .count()
        };
        let [errors, warnings, notes] =
            [Severity::Error, Severity::Warning, Severity::Note].map(count);
        let checked = view.checked;
        let hidden = view.baselined;
        let fixed = view.fixes.len();
        let mut parts = vec![text!(
            "Skills checked: {checked}. Errors: {errors}, warnings: {warnings}, notes: {notes}.",
            "已检查 {checked} 个 Skill：错误 {errors}，警告 {warnings}，提示 {notes}。"
        )];
        parts.extend((checked == 0).then(|| {
            text!(
                " A skill is a folder with a file named SKILL.md.",
                "Skill 是含有 SKILL.md 文件的文件夹。"
            )
        }));
        parts.extend(view.omitted.map(|omitted| {
            text!(
                " More of the same, shown as these are mended: {omitted}.",
                "另有 {omitted} 条同类问题，修复以上问题后显示。"
            )
        }));
        parts.extend((hidden > 0).then(|| {
            text!(
                " In the baseline: {hidden}.",
                "另有 {hidden} 条已记入基线。"
            )
        }));
        parts.extend(self.fix.then(|| {
            if self.dry_run {
                text!(
                    " Files that --fix would change: {fixed}.",
                    "--fix 将修改 {fixed} 个文件。"
                )
            } else {
                text!(" Files fixed: {fixed}.", "已修复 {fixed} 个文件。")
            }
        }));
        Text::each(|language| parts.iter().map(|part| part.get(language)).collect())
    }
}

fn describe(context: &Context, repair: &Repair, secrets: &Secrets) -> String {
    let [from, to] = [&repair.from, &repair.to].map(|path| context.shown_path(path));
    let [before, after] =
        [&repair.before, &repair.after].map(|bytes| secrets.mask(&String::from_utf8_lossy(bytes)));
    let renamed = if from == to {
        String::new()
    } else {
        format!("rename from {from}\nrename to {to}\n")
    };
    renamed + &diff::unified(&from, &before, &to, &after)
}
