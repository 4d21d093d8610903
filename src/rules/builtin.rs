//! The list of built-in rules, in their default order.

use super::finding::Finding;
use super::verdict::Level;
use super::{About, Input, Output, Rule, Wanted, category, overlap, visibility};
use crate::base::Result;
use crate::settings::rules::Severity;

pub const ALL: &[Builtin] = &[
    Builtin { id: "overlap", severity: Severity::Warning, gives: &[Wanted::Pairs, Wanted::Findings], run: overlaps },
    Builtin { id: "visibility", severity: Severity::Note, gives: &[Wanted::Classes], run: visibilities },
    Builtin { id: "category", severity: Severity::Note, gives: &[Wanted::Classes], run: categories },
];

#[derive(Clone, Copy)]
pub struct Builtin {
    pub id: &'static str,
    pub severity: Severity,
    pub gives: &'static [Wanted],
    pub run: fn(&Input) -> Result<Output>,
}

impl Rule for Builtin {
    fn id(&self) -> &str {
        self.id
    }

    fn about(&self) -> Vec<About> {
        vec![About { id: self.id.to_owned(), severity: self.severity }]
    }

    fn gives(&self, what: Wanted) -> bool {
        self.gives.contains(&what)
    }

    fn run(&self, input: &Input) -> Result<Output> {
        let mut output = (self.run)(input)?;
        output.findings.iter_mut().for_each(|finding| finding.rule = self.id.to_owned());
        Ok(output)
    }
}

fn overlaps(input: &Input) -> Result<Output> {
    let skills = &input.library.skills;
    let pairs = overlap::pairs(input.settings, skills, input.focus)?;
    let high = pairs.iter().filter(|pair| pair.level == Level::High && skills[pair.a].name != skills[pair.b].name);
    let finding = |pair: &super::verdict::Pair| {
        let (here, other) = if input.focus[pair.b] { (pair.b, pair.a) } else { (pair.a, pair.b) };
        let (other, shared) = (&skills[other].name, &pair.shared);
        let message = text!("does the same job as `{other}`: {shared}", "与 `{other}` 高度重复：{shared}"; shared);
        Finding::new(here, skills[here].line_of("description"), Severity::Warning, message)
            .so(text!(
                "The agent may pick either one for the same request.",
                "同一个请求，智能体可能随意选用其中一个。"
            ))
            .help(pair.advice.clone())
    };
    Ok(Output { findings: high.map(finding).collect(), pairs, ..Output::default() })
}

fn visibilities(input: &Input) -> Result<Output> {
    let verdicts = visibility::judge(input.settings, &input.library.skills)?;
    Ok(Output { visibility: verdicts.into_iter().enumerate().collect(), ..Output::default() })
}

fn categories(input: &Input) -> Result<Output> {
    let verdicts = category::judge(input.settings, &input.library.skills)?;
    Ok(Output { category: verdicts.into_iter().enumerate().collect(), ..Output::default() })
}
