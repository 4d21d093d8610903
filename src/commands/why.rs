//! All that the rules say about one skill, for every agent or for one.

use super::{Assessed, Job};
use crate::agents::reading::Reading;
use crate::agents::trace::{self, Stage, Step};
use crate::agents::view::AgentView;
use crate::base::Result;
use crate::rules::Wanted;
use crate::rules::finding::{Finding, Topic};
use crate::settings::Settings;
use crate::settings::rules::Severity;
use crate::skills::SkillId;

/// The steps that these agents have in common.
pub struct Trace<'a> {
    pub agents: Vec<&'a str>,
    pub steps: Vec<Step>,
}

/// With an agent, the library holds no other, so no finding or overlap speaks of one.
pub fn run(job: &Job, name: String, agent: Option<&str>) -> Result<Assessed> {
    let wanted = [
        Wanted::Visibility,
        Wanted::Category,
        Wanted::Pairs,
        Wanted::Findings,
    ];
    let Some(agent) = agent else {
        return job.assess(&[name], &wanted);
    };
    let pipeline = job.pipeline()?;
    let (mut library, mut focus) = job.scope.library_about(job.host, job.settings, &[name])?;
    let id = library.agent(Some(agent))?.id.clone();
    library.agents.retain(|agent| agent.id == id);
    let agent = library.agent(Some(&id))?;
    // If it has no copy at all, the others' copies are what there is to explain.
    if library.ids().any(|id| focus[id] && agent.reaches(id)) {
        for id in library.ids() {
            focus[id] = focus[id] && agent.reaches(id);
        }
    }
    let mut assessment = pipeline.run(&library, &focus, &wanted);
    let matters = |id| focus[id] || agent.can_use(id);
    assessment
        .pairs
        .retain(|pair| matters(pair.a) && matters(pair.b));
    job.scope.complete_hints(&mut assessment);
    Ok(Assessed {
        library,
        assessment,
        focus,
    })
}

/// The copies that were asked about, those that an agent loads first.
pub fn copies(assessed: &Assessed) -> Vec<SkillId> {
    let library = &assessed.library;
    let mut copies: Vec<SkillId> = library.ids().filter(|&id| assessed.focus[id]).collect();
    copies.sort_by_key(|&id| library.loaders(id).is_empty());
    copies
}

/// Overlaps are left out, since they are told as pairs.
pub fn findings(assessed: &Assessed, skill: SkillId) -> impl Iterator<Item = &Finding> {
    let findings = assessed.assessment.findings.iter();
    findings.filter(move |finding| finding.skill == skill && finding.topic != Topic::Overlap)
}

/// For the agents that have the skill in a root, or for all if none has.
pub fn traces<'a>(assessed: &'a Assessed, settings: &Settings, skill: SkillId) -> Vec<Trace<'a>> {
    let library = &assessed.library;
    let is_in_a_root = library.agents.iter().any(|agent| agent.reaches(skill));
    let readings = library.readings(settings, skill, &library.skills[skill]);
    let fault = findings(assessed, skill)
        .find(|finding| finding.topic == Topic::Reading && finding.severity == Severity::Error);
    let mut traces: Vec<Trace> = Vec::new();
    for agent in &library.agents {
        if is_in_a_root && !agent.reaches(skill) {
            continue;
        }
        let mut steps = steps_as_read(agent, skill, &readings);
        let refusal = steps
            .iter_mut()
            .find(|step| step.stage == Stage::Parsed && step.fix.is_some());
        // The rule that found the fault says more about it than the loader does.
        if let Some((step, fault)) = refusal.zip(fault) {
            step.detail = fault.message.clone();
            step.fix = Some(fault.help.clone());
        }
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
