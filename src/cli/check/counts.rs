//! How many findings each rule has.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::cli::views::FindingView;
use crate::cli::{Context, table};
use crate::settings::rules::Severity;

#[derive(Default)]
struct Count<'a> {
    errors: usize,
    warnings: usize,
    notes: usize,
    skills: BTreeSet<&'a str>,
}

/// The gravest first. Empty where there is no finding.
pub fn by_rule(context: &Context, findings: &[FindingView]) -> String {
    if findings.is_empty() {
        return String::new();
    }
    let mut counts: BTreeMap<&str, Count> = BTreeMap::new();
    for finding in findings {
        let count = counts.entry(finding.rule).or_default();
        match finding.severity {
            Severity::Error => count.errors += 1,
            Severity::Warning => count.warnings += 1,
            Severity::Note => count.notes += 1,
        }
        count.skills.insert(finding.skill);
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| Reverse((count.errors, count.warnings, count.notes)));
    let mut rows = vec![table::heading(context.language().pick(
        "RULE|ERRORS|WARNINGS|NOTES|SKILLS",
        "规则|错误|警告|提示|涉及 Skill",
    ))];
    for (rule, count) in counts {
        let figures = [
            count.errors,
            count.warnings,
            count.notes,
            count.skills.len(),
        ];
        let mut row = vec![rule.to_owned()];
        row.extend(figures.map(|figure| figure.to_string()));
        rows.push(row);
    }
    context.table(rows) + "\n"
}
