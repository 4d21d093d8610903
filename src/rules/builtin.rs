//! The list of built-in rules, in their default order. To add one, write its file in `checks/` and name it here.

use super::{About, Input, Kind, Output, Rule, Wanted, checks};
use crate::base::{Result, Text};
use crate::settings::rules::Severity;

pub const ALL: &[Builtin] = &[
    checks::overlap::RULE,
    checks::classes::VISIBILITY,
    checks::classes::CATEGORY,
    checks::unreadable::RULE,
    checks::file_name::RULE,
    checks::encoding::RULE,
    checks::frontmatter::RULE,
    checks::invalid_yaml::RULE,
    checks::no_description::RULE,
    checks::description_cut::RULE,
    checks::too_long::RULE,
    checks::name_folder::RULE,
    checks::duplicate_name::RULE,
    checks::shared_trigger::RULE,
    checks::missing_file::RULE,
    checks::not_loaded::RULE,
    checks::count_limit::RULE,
    checks::shadowed::RULE,
    checks::requirements_lost::RULE,
    checks::needs::RULE,
    checks::dropped_from_prompt::RULE,
    checks::prompt_budget::RULE,
    checks::command_renamed::RULE,
    checks::spec::RULE,
];

/// English, then Chinese.
pub type Words = [&'static str; 2];

pub const FINDINGS: &[Wanted] = &[Wanted::Findings];

#[derive(Clone, Copy)]
pub struct Builtin {
    pub id: &'static str,
    /// The gravest that it reports.
    pub severity: Severity,
    pub gives: &'static [Wanted],
    pub summary: Words,
    /// This and `help` stand in where a finding has none of its own.
    pub consequence: Words,
    pub help: Words,
    pub run: fn(&Input) -> Result<Output>,
}

impl Rule for Builtin {
    fn id(&self) -> &str {
        self.id
    }

    fn about(&self) -> Vec<About> {
        let [summary, consequence, help] = [self.summary, self.consequence, self.help].map(Text::from);
        vec![About { id: self.id.to_owned(), severity: self.severity, kind: Kind::BuiltIn, summary, consequence, help }]
    }

    fn gives(&self, what: Wanted) -> bool {
        self.gives.contains(&what)
    }

    fn run(&self, input: &Input) -> Result<Output> {
        let mut output = (self.run)(input)?;
        for finding in &mut output.findings {
            finding.rule = self.id.to_owned();
            for (own, default) in [(&mut finding.consequence, self.consequence), (&mut finding.help, self.help)] {
                if own.is_empty() {
                    *own = default.into();
                }
            }
        }
        Ok(output)
    }
}
