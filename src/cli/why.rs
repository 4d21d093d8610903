//! `why`

use serde::Serialize;

use super::views::{FindingView, PairView};
use super::{Context, Where, overlap, table};
use crate::agents::Library;
use crate::agents::reading::Reading;
use crate::agents::trace::{self, Stage, Step};
use crate::agents::view::AgentView;
use crate::base::error::Status;
use crate::base::{Language, Result, json};
use crate::commands::Assessed;
use crate::rules::Assessment;
use crate::rules::finding::Topic;
use crate::settings::Settings;
use crate::settings::classes::Visibility;
use crate::settings::rules::Severity;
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
    traces: Vec<Trace<'a>>,
    visibility: Judged<'a, Visibility>,
    category: Judged<'a, &'a str>,
    pairs: Vec<PairView<'a>>,
    findings: Vec<FindingView<'a>>,
}

/// The steps that these agents have in common.
#[derive(Serialize)]
struct Trace<'a> {
    agents: Vec<&'a str>,
    steps: Vec<StepView>,
}

#[derive(PartialEq, Serialize)]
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
        let assessed = crate::commands::why::run(&job, self.name, self.agent.as_deref())?;
        let Assessed {
            library,
            assessment,
            focus,
        } = &assessed;
        let language = context.language();
        let only = self
            .agent
            .as_deref()
            .map(|id| library.agent(Some(id)))
            .transpose()?
            .map(|agent| agent.id.as_str());
        let copy = |skill_id: SkillId| {
            let visibility = &assessment.visibility[skill_id];
            let category = &assessment.category[skill_id];
            let findings = assessment
                .findings
                .iter()
                .filter(|finding| finding.skill == skill_id && finding.topic != Topic::Overlap);
            let findings: Vec<_> = findings
                .map(|finding| FindingView::new(finding, library, language))
                .collect();
            SkillView {
                skill: skill_id,
                name: &library.skills[skill_id].name,
                path: json::path(&library.skills[skill_id].path),
                traces: traces(library, job.settings, skill_id, only, &findings, language),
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
                    .filter(|pair| pair.has(skill_id))
                    .map(|pair| PairView::new(pair, library, language))
                    .collect(),
                findings,
            }
        };
        let mut view = View {
            skills: library
                .ids()
                .filter(|&skill_id| focus[skill_id])
                .map(copy)
                .collect(),
        };
        view.skills
            .sort_by_key(|copy| library.loaders(copy.skill).is_empty());
        context.emit(&view, || {
            view.skills
                .iter()
                .map(|copy| describe(context, library, assessment, copy) + "\n")
                .collect()
        })?;
        Ok(context.complain(assessed.errors()))
    }
}

fn traces<'a>(
    library: &'a Library,
    settings: &Settings,
    skill: SkillId,
    only: Option<&str>,
    findings: &[FindingView],
    language: Language,
) -> Vec<Trace<'a>> {
    let step = |step: Step| {
        // The rule that found the fault says more about it than the loader does.
        let fault = findings
            .iter()
            .find(|finding| finding.topic == Topic::Reading && finding.severity == Severity::Error);
        let (detail, fix) =
            match fault.filter(|_| step.stage == Stage::Parsed && step.fix.is_some()) {
                Some(finding) => (finding.message, Some(finding.help)),
                None => (
                    step.detail.get(language),
                    step.fix.as_ref().map(|fix| fix.get(language)),
                ),
            };
        StepView {
            step: step.stage,
            ok: fix.is_none(),
            modelled: step.is_modelled,
            detail: detail.to_owned(),
            fix: fix.map(str::to_owned),
        }
    };
    let in_no_root = !library.agents.iter().any(|agent| agent.reaches(skill));
    let readings = library.readings(settings, skill, &library.skills[skill]);
    let mut traces: Vec<Trace> = Vec::new();
    for agent in library
        .agents
        .iter()
        .filter(|agent| only.map_or(in_no_root || agent.reaches(skill), |id| agent.id == id))
    {
        let steps: Vec<StepView> = steps_as_read(agent, skill, &readings)
            .into_iter()
            .map(step)
            .collect();
        match traces.iter_mut().find(|known| known.steps == steps) {
            Some(known) => known.agents.push(&agent.id),
            None => traces.push(Trace {
                agents: vec![&agent.id],
                steps,
            }),
        }
    }
    traces
}

/// The agent's steps, with what it makes of a file that it accepts.
fn steps_as_read(agent: &AgentView, skill: SkillId, readings: &[(String, Reading)]) -> Vec<Step> {
    let mut steps = trace::trace(agent, skill);
    let parsed = steps
        .iter_mut()
        .find(|step| step.stage == Stage::Parsed && step.fix.is_none());
    let reading = readings
        .iter()
        .find(|(product, _)| *product == agent.product);
    if let Some((step, (_, reading))) = parsed.zip(reading) {
        match (reading, reading.harm()) {
            (Reading::NotModelled, _) => *step = Step::not_modelled(Stage::Parsed),
            (Reading::Offered(_), Some(harm)) => {
                step.detail =
                    text!("it accepts the file, but {harm}", "文件可被接受，但{harm}"; harm);
            }
            _ => {}
        }
    }
    steps
}

fn describe(
    context: &Context,
    library: &Library,
    assessment: &Assessment,
    copy: &SkillView,
) -> String {
    let language = context.language();
    let indent = |text: &str| {
        text.lines()
            .map(|line| format!("  {line}\n"))
            .collect::<String>()
    };
    let mut text = context.wrap(&format!(
        "{}  {}\n",
        escape::line(copy.name),
        escape::line(&context.host.shorten(copy.path.as_ref()))
    ));
    let indented_columns = context.columns().map(|columns| columns.saturating_sub(2));
    for trace in &copy.traces {
        let rows = trace.steps.iter().flat_map(|step| {
            let row = vec![
                match (step.modelled, step.ok) {
                    (false, _) => "?",
                    (true, true) => "✓",
                    (true, false) => "✗",
                }
                .to_owned(),
                label(step.step, language).to_owned(),
                step.detail.clone(),
            ];
            [
                Some(row),
                step.fix
                    .clone()
                    .map(|fix| vec![String::new(), language.pick("fix", "修复").to_owned(), fix]),
            ]
        });
        let agents = language.list(&trace.agents);
        text += &context.prose(&text!("\nAgent: {agents}\n", "\n智能体：{agents}\n"));
        text += &indent(&table::fit(rows.flatten(), indented_columns));
    }
    let visibility = copy.visibility.value.label(language);
    let verdicts = [
        [
            language.pick("visibility", "可见性"),
            visibility,
            copy.visibility.evidence,
        ],
        [
            language.pick("category", "分类"),
            copy.category.value,
            copy.category.evidence,
        ],
    ];
    let told = |finding: &&FindingView| {
        !copy
            .traces
            .iter()
            .flat_map(|trace| &trace.steps)
            .any(|step| !step.ok && finding.message.contains(&step.detail))
    };
    let findings = copy
        .findings
        .iter()
        .filter(told)
        .map(|finding| [finding.severity.label(), finding.rule, finding.message]);
    text += &format!(
        "\n{}",
        context.table(
            verdicts
                .into_iter()
                .chain(findings)
                .map(|row| row.map(str::to_owned).to_vec())
        )
    );
    for pair in assessment
        .pairs
        .iter()
        .filter(|pair| pair.has(copy.skill))
        .take(MOST_OVERLAPS)
    {
        text += &format!(
            "\n{}\n",
            context.prose(&overlap::describe(context, library, pair))
        );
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
