//! The lines that a first report opens with, which say what `status` says.

use serde::Serialize;

use crate::agents::view::AgentView;
use crate::base::{Language, Text};
use crate::commands::glance::{self, Action, Agent};
use crate::text::{escape, words};

pub fn offer_line(agent: &AgentView) -> Text {
    let Agent {
        id,
        offered,
        described,
        shortened,
        dropped,
        budget,
    } = Agent::of(agent);
    let mut parts = vec![text!("{offered} offered", "已提供 {offered} 个")];
    parts.extend(described.map(|count| text!("{count} described", "描述完整 {count} 个")));
    if shortened > 0 {
        parts.push(text!(
            "{shortened} with the description cut",
            "描述被截短 {shortened} 个"
        ));
    }
    if dropped > 0 {
        parts.push(text!("{dropped} dropped", "放不下 {dropped} 个"));
    }
    if let Some(budget) = budget {
        let bar = budget.bar();
        parts.push(text!("budget needed {bar}", "所需预算 {bar}"));
    }
    let id = escape::line(&id);
    let parts = Text::join(&parts, [", ", "，"]);
    text!("{id}: {parts}", "{id}：{parts}"; parts)
}

/// One of the things most worth doing, as a template gets it.
#[derive(Serialize)]
pub struct Step {
    number: usize,
    rule: String,
    message: String,
    names: String,
    command: String,
}

impl Step {
    pub fn in_one_line(&self) -> String {
        let Self {
            number,
            rule,
            message,
            names,
            command,
        } = self;
        format!("{number}. [{rule}] {message} ({names}) → {command}")
    }
}

pub fn steps(actions: &[Action], language: Language) -> Vec<Step> {
    (1..)
        .zip(glance::leading(actions))
        .map(|(number, action)| Step {
            number,
            rule: action.rule.clone(),
            message: words::clip(action.message.get(language), 160),
            names: action.names().get(language).to_owned(),
            command: action.command.clone(),
        })
        .collect()
}
