//! `why`

use serde::Serialize;

use super::views::{FindingView, PairView};
use super::{Context, Where, overlap, table};
use crate::agents::trace::{Stage, Step};
use crate::base::error::Status;
use crate::base::{Language, Result, json};
use crate::commands::Assessed;
use crate::commands::Job;
use crate::commands::why::{self, Trace};
use crate::settings::classes::Visibility;
use crate::skills::SkillId;
use crate::text::escape;

const MOST_OVERLAPS: usize = 5;

/// Explain why an agent does or does not get a skill, and the evidence for each verdict
#[derive(clap::Args)]
#[command(after_help = examples!["why weather", "why weather --agent team"])]
pub struct Arguments {
    /// A skill's name, its folder's name or its path
    name: String,
    /// Only this agent [default: every agent that has the skill in a root]
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    #[command(flatten)]
    place: Where,
}

#[derive(Serialize)]
struct View<'a> {
    skills: Vec<SkillView<'a>>,
}

#[derive(Serialize)]
struct SkillView<'a> {
    #[serde(skip)]
    skill: SkillId,
    name: &'a str,
    path: String,
    traces: Vec<TraceView<'a>>,
    visibility: Judged<'a, Visibility>,
    category: Judged<'a, &'a str>,
    pairs: Vec<PairView<'a>>,
    findings: Vec<FindingView<'a>>,
}

#[derive(Serialize)]
struct TraceView<'a> {
    agents: Vec<&'a str>,
    steps: Vec<StepView>,
}

#[derive(Serialize)]
struct StepView {
    step: Stage,
    ok: bool,
    /// Only given where it is false, and `ok` then claims nothing.
    #[serde(skip_serializing_if = "Clone::clone")]
    modelled: bool,
    detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<String>,
}

#[derive(Serialize)]
struct Judged<'a, T> {
    value: T,
    evidence: &'a str,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let job = context.job(self.place)?;
        let assessed = why::run(&job, self.name, self.agent.as_deref())?;
        let view = View {
            skills: why::copies(&assessed)
                .into_iter()
                .map(|skill| SkillView::new(&assessed, &job, skill, context.language()))
                .collect(),
        };
        context.emit(&view, || {
            view.skills
                .iter()
                .map(|copy| describe(context, &assessed, copy) + "\n")
                .collect()
        })?;
        Ok(context.complain(assessed.errors()))
    }
}

impl<'a> SkillView<'a> {
    fn new(assessed: &'a Assessed, job: &Job, skill: SkillId, language: Language) -> Self {
        let library = &assessed.library;
        let assessment = &assessed.assessment;
        let visibility = &assessment.visibility[skill];
        let category = &assessment.category[skill];
        Self {
            skill,
            name: &library.skills[skill].name,
            path: json::path(&library.skills[skill].path),
            traces: why::traces(assessed, job.settings, skill)
                .into_iter()
                .map(|trace| TraceView::new(trace, language))
                .collect(),
            visibility: Judged {
                value: visibility.value,
                evidence: visibility.reason.get(language),
            },
            category: Judged {
                value: category.value.as_str(),
                evidence: category.reason.get(language),
            },
            pairs: assessment
                .pairs
                .iter()
                .filter(|pair| pair.has(skill))
                .map(|pair| PairView::new(pair, library, &job.scope.hints, language))
                .collect(),
            findings: why::findings(assessed, skill)
                .map(|finding| FindingView::new(finding, library, language))
                .collect(),
        }
    }

    fn is_told_by_a_step(&self, finding: &FindingView) -> bool {
        let mut steps = self.traces.iter().flat_map(|trace| &trace.steps);
        steps.any(|step| !step.ok && finding.message.contains(&step.detail))
    }
}

impl<'a> TraceView<'a> {
    fn new(trace: Trace<'a>, language: Language) -> Self {
        let step = |step: &Step| StepView {
            step: step.stage,
            ok: step.fix.is_none(),
            modelled: step.is_modelled,
            detail: step.detail.get(language).to_owned(),
            fix: step.fix.as_ref().map(|fix| fix.get(language).to_owned()),
        };
        Self {
            agents: trace.agents,
            steps: trace.steps.iter().map(step).collect(),
        }
    }
}

fn describe(context: &Context, assessed: &Assessed, copy: &SkillView) -> String {
    let name = escape::line(copy.name);
    let path = escape::line(&context.host.shorten(copy.path.as_ref()));
    let mut text = context.wrap(&format!("{name}  {path}\n"));
    for trace in &copy.traces {
        text += &describe_trace(context, trace);
    }
    text += "\n";
    text += &describe_verdicts(context, copy);
    text + &describe_overlaps(context, assessed, copy)
}

fn describe_trace(context: &Context, trace: &TraceView) -> String {
    let language = context.language();
    let mut rows = Vec::new();
    for step in &trace.steps {
        let mark = match (step.modelled, step.ok) {
            (false, _) => "?",
            (true, true) => "✓",
            (true, false) => "✗",
        };
        rows.push(row([mark, label(step.step, language), &step.detail]));
        if let Some(fix) = &step.fix {
            rows.push(row(["", language.pick("fix", "修复"), fix]));
        }
    }
    let agents = language.list(&trace.agents);
    let mut text = context.prose(&text!("\nAgent: {agents}\n", "\n智能体：{agents}\n"));
    let indented_columns = context.columns().map(|columns| columns.saturating_sub(2));
    for line in table::fit(rows, indented_columns).lines() {
        text += &format!("  {line}\n");
    }
    text
}

fn describe_verdicts(context: &Context, copy: &SkillView) -> String {
    let language = context.language();
    let mut rows = vec![
        row([
            language.pick("visibility", "可见性"),
            copy.visibility.value.label(language),
            copy.visibility.evidence,
        ]),
        row([
            language.pick("category", "分类"),
            copy.category.value,
            copy.category.evidence,
        ]),
    ];
    for finding in &copy.findings {
        if !copy.is_told_by_a_step(finding) {
            rows.push(row([
                finding.severity.label(),
                finding.rule,
                finding.message,
            ]));
        }
    }
    context.table(rows)
}

fn describe_overlaps(context: &Context, assessed: &Assessed, copy: &SkillView) -> String {
    let mut text = String::new();
    let pairs = assessed.assessment.pairs.iter();
    for pair in pairs
        .filter(|pair| pair.has(copy.skill))
        .take(MOST_OVERLAPS)
    {
        let described = overlap::describe(context, &assessed.library, pair);
        text += &format!("\n{}\n", context.prose(&described));
    }
    let name = escape::shell(copy.name);
    let more = match copy.pairs.len() {
        0 => text!("No overlap found.\n", "未发现功能重叠。\n"),
        count if count > MOST_OVERLAPS => text!(
            "\nAll {count} overlaps: skill-guardian overlap {name}\n",
            "\n全部 {count} 处重叠：skill-guardian overlap {name}\n"
        ),
        _ => return text,
    };
    text + &context.prose(&more)
}

fn row(cells: [&str; 3]) -> Vec<String> {
    cells.map(str::to_owned).to_vec()
}

fn label(stage: Stage, language: Language) -> &'static str {
    match stage {
        Stage::Found => language.pick("found", "发现"),
        Stage::Parsed => language.pick("parsed", "解析"),
        Stage::Shadowed => language.pick("precedence", "优先级"),
        Stage::Gated => language.pick("gates", "依赖"),
        Stage::Allowed => language.pick("allowed", "白名单"),
        Stage::Prompt => language.pick("prompt", "提示词"),
        Stage::Command => language.pick("command", "命令"),
    }
}
