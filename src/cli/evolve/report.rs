//! What the steps of the loop did, for a person, a script and the channels.

use serde::Serialize;

use super::show::{self, Summary};
use crate::base::error::Status;
use crate::base::{Result, Text};
use crate::cli::{Context, sync};
use crate::commands::Job;
use crate::commands::evolve::report::{Event, Report};
use crate::notify::{self, Message};
use crate::settings::Settings;
use crate::text::escape;

#[derive(Default, Serialize)]
struct View {
    proposals: Vec<Summary>,
    skipped: Vec<Passed>,
    refused: Vec<Passed>,
    sync: Vec<sync::Row>,
}

/// A group of evidence that led to no proposal.
#[derive(Serialize)]
struct Passed {
    about: String,
    reason: String,
}

pub fn print(context: &Context, job: &Job, report: Report) -> Result<Status> {
    context.emit(&view(context, job.settings, &report), || {
        lines(context, job, &report.events)
    })?;
    Ok(context.complain(report.errors))
}

pub fn lines(context: &Context, job: &Job, events: &[Event]) -> String {
    events
        .iter()
        .map(|event| context.say(&line(event, job.settings)) + "\n")
        .collect()
}

/// Prints it as a night's report, in which skips are no news, and sends it wherever a scan's goes.
pub fn publish(context: &Context, job: &Job, mut report: Report) -> Result<Status> {
    let news = report
        .events
        .iter()
        .filter(|event| !matches!(event, Event::Skipped { .. }));
    let mut text: String = news
        .map(|event| format!("- {}\n", context.say(&line(event, job.settings))))
        .collect();
    if !text.is_empty() {
        let date = context.host.now().date();
        let head = context.say(&text!(
            "🧬 Skill evolution report ({date})",
            "🧬 Skill 进化报告（{date}）"
        ));
        text = format!("{head}\n\n{text}");
        let message = Message {
            text: &text,
            language: context.language(),
            retry: true,
        };
        match job.locations().and_then(|locations| {
            notify::send(job.host, job.settings, &locations.registry, &message)
        }) {
            Ok((_, errors)) => report.errors.extend(errors),
            Err(error) => report.errors.push(error.into_incomplete()),
        }
    }
    context.emit(&view(context, job.settings, &report), || text)?;
    Ok(context.complain(report.errors))
}

fn view(context: &Context, settings: &Settings, report: &Report) -> View {
    let passed = |about: &String, reason: &Text| Passed {
        about: about.clone(),
        reason: context.say(reason),
    };
    let mut view = View::default();
    for event in &report.events {
        match event {
            Event::Proposal(proposal) => view.proposals.push(Summary::new(proposal, settings)),
            Event::Skipped { about, reason } => view.skipped.push(passed(about, reason)),
            Event::Refused { about, reason } => view.refused.push(passed(about, reason)),
            Event::Transfer(transfer) => view.sync.push(sync::Row::new(context, transfer)),
            Event::Remark(_) => {}
        }
    }
    view
}

fn line(event: &Event, settings: &Settings) -> Text {
    match event {
        Event::Proposal(proposal) => show::headline(proposal, settings),
        Event::Skipped { about, reason } => {
            let about = escape::line(about);
            text!("{about}: skipped; {reason}", "{about}：已跳过，{reason}"; reason)
        }
        Event::Refused { about, reason } => {
            let about = escape::line(about);
            text!("{about}: the model's edit was refused; {reason}", "{about}：模型的改动未被采纳，{reason}"; reason)
        }
        Event::Transfer(transfer) => sync::describe(transfer),
        Event::Remark(remark) => remark.clone(),
    }
}
