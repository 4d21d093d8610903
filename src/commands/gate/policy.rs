//! Decides which findings block an install, which ask a person, and which only inform.

use std::cmp::Reverse;

use crate::agents::openclaw::install_policy::{Decision, Ground};
use crate::base::{Error, Language, Text};
use crate::commands::gate::Answer;
use crate::commands::vet::Vetted;
use crate::rules::{About, Kind, Pipeline};
use crate::settings::Settings;
use crate::settings::rules::Severity;
use crate::text::words;

/// Stands for a rule's id where the fault is our own.
const FAULT: &str = "skill-guardian";

#[derive(Default)]
pub struct Judgement {
    /// The gravest first.
    pub grounds: Vec<Ground>,
}

impl Judgement {
    pub fn fault(cause: Text) -> Self {
        Self {
            grounds: vec![fault(&cause)],
        }
    }

    pub fn answer(&self, language: Language) -> Answer {
        Answer::new(&self.grounds, language)
    }

    pub fn decision(&self) -> Decision {
        self.grounds
            .first()
            .map(|ground| ground.decision)
            .unwrap_or_default()
    }
}

fn fault(cause: &Text) -> Ground {
    let message = text!("not fully checked: {cause}", "未能完整检查：{cause}"; cause);
    Ground {
        decision: Decision::Warn,
        rule: FAULT.to_owned(),
        message,
        place: None,
    }
}

pub struct Policy<'a> {
    /// `[gate] block`: any finding of these blocks.
    named: &'a [String],
    /// The operator's rules and plugins: their errors block.
    own: Vec<String>,
    overlap_rule: About,
    /// Unknown ids in `named`.
    mistakes: Vec<Error>,
}

impl<'a> Policy<'a> {
    pub fn new(settings: &'a Settings, pipeline: &Pipeline) -> Self {
        let rules: Vec<_> = pipeline
            .catalogue()
            .into_iter()
            .map(|(about, _)| about)
            .collect();
        let written = settings.written.iter().flat_map(|file| &file.rules);
        let written =
            written.filter(|entry| entry.has_pattern() || entry.severity == Some(Severity::Error));
        let plugins = rules
            .iter()
            .filter(|about| about.kind == Kind::Plugin)
            .map(|about| about.id.clone());

        Self {
            named: &settings.gate.block,
            own: written
                .map(|entry| entry.id.clone())
                .chain(plugins)
                .collect(),
            overlap_rule: pipeline.overlap_rule(),
            mistakes: pipeline.unknown_in_gate(),
        }
    }

    pub fn decide(&self, rule: &str, severity: Severity) -> Decision {
        let is_among = |ids: &[String]| ids.iter().any(|id| covers(id, rule));
        match severity {
            _ if is_among(self.named) => Decision::Block,
            Severity::Error if is_among(&self.own) => Decision::Block,
            Severity::Error => Decision::Warn,
            Severity::Warning | Severity::Note => Decision::Allow,
        }
    }

    pub fn judge(&self, vetted: &Vetted) -> Judgement {
        let mut grounds: Vec<Ground> = self
            .mistakes
            .iter()
            .chain(&vetted.failures)
            .map(|error| fault(&error.message))
            .collect();
        grounds.extend(vetted.overlaps.iter().map(|overlap| {
            let other = words::clip(&overlap.other, 80);
            let shared = &overlap.shared;
            Ground {
                decision: self.decide(&self.overlap_rule.id, self.overlap_rule.severity).max(Decision::Warn),
                rule: self.overlap_rule.id.clone(),
                message: text!("does the same job as the installed skill `{other}`: {shared}", "与已安装的 `{other}` 高度重复：{shared}"; shared),
                place: None,
            }
        }));
        for loss in &vetted.losses {
            let severity = if loss.is_slight {
                Severity::Warning
            } else {
                Severity::Error
            };
            grounds.push(Ground {
                decision: self.decide(loss.rule, severity),
                rule: loss.rule.to_owned(),
                message: loss.message.clone(),
                place: None,
            });
        }
        for flaw in &vetted.findings {
            let mut decision = self.decide(&flaw.rule, flaw.severity);
            if flaw.is_conditional {
                decision = decision.min(Decision::Warn);
            }
            if flaw.leaves_a_gap {
                decision = decision.max(Decision::Warn);
            }
            if decision != Decision::Allow || flaw.severity != Severity::Note {
                let place = Some((flaw.file.clone(), flaw.line));
                grounds.push(Ground {
                    decision,
                    rule: flaw.rule.clone(),
                    message: flaw.message.clone(),
                    place,
                });
            }
        }
        grounds.sort_by_key(|ground| Reverse(ground.decision));
        Judgement { grounds }
    }
}

/// Whether `id` is this rule's, or the name of the plugin that it belongs to.
fn covers(id: &str, rule: &str) -> bool {
    rule.strip_prefix(id)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
