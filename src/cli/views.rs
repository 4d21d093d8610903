//! The JSON that scripts rely on. These types are the contract, so that internal ones stay free to change.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::agents::Library;
use crate::base::{Language, Result, json};
use crate::commands::check::Located;
use crate::commands::scan::access::{Direction, Part};
use crate::commands::scan::report::News;
use crate::commands::scan::report::abilities::diff_command;
use crate::rules::finding::Finding;
use crate::rules::verdict::{Basis, Level, Pair};
use crate::settings::rules::Severity;
use crate::text::escape;
use crate::text::hints::Hints;

#[derive(Serialize)]
pub struct FindingView<'a> {
    pub rule: &'a str,
    pub severity: Severity,
    pub skill: &'a str,
    pub message: &'a str,
    pub consequence: &'a str,
    pub help: &'a str,
    pub path: String,
    pub line: usize,
    #[serde(flatten)]
    columns: Option<Columns>,
    #[serde(skip_serializing_if = "Option::is_none")]
    related: Option<Related<'a>>,
}

/// In characters, from 1. The end is the first one after the finding.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Columns {
    column: usize,
    end_column: usize,
}

/// The other skill, where a finding is about two.
#[derive(Serialize)]
struct Related<'a> {
    skill: &'a str,
    path: String,
    line: usize,
}

impl<'a> FindingView<'a> {
    pub fn new(finding: &'a Finding, library: &'a Library, language: Language) -> Self {
        let skill = &library.skills[finding.skill];
        let other = finding.other.map(|other| &library.skills[other]);
        Self {
            rule: &finding.rule,
            severity: finding.severity,
            skill: &skill.name,
            message: finding.message.get(language),
            consequence: finding.consequence.get(language),
            help: finding.help.get(language),
            path: json::path(&finding.path(library)),
            line: finding.line,
            columns: None,
            related: other.map(|other| Related {
                skill: &other.name,
                path: json::path(&other.path),
                line: other.line_of("name"),
            }),
        }
    }

    pub fn located(located: &'a Located, library: &'a Library, language: Language) -> Self {
        let columns = located.columns().map(|columns| Columns {
            column: columns.start,
            end_column: columns.end,
        });
        Self {
            columns,
            ..Self::new(&located.finding, library, language)
        }
    }
}

#[derive(Serialize)]
pub struct PairView<'a> {
    a: String,
    b: String,
    names: [&'a str; 2],
    /// Those that can use both.
    agents: Vec<&'a str>,
    level: Level,
    basis: Basis,
    score: f64,
    shared: &'a str,
    differences: String,
    advice: String,
}

impl<'a> PairView<'a> {
    pub fn new(pair: &'a Pair, library: &'a Library, hints: &Hints, language: Language) -> Self {
        let differences = pair.differences_in_words(&library.skills);
        let advice = pair.advice_in_words(&library.skills);
        let a = &library.skills[pair.a];
        let b = &library.skills[pair.b];
        Self {
            a: json::path(&a.path),
            b: json::path(&b.path),
            names: [&a.name, &b.name],
            agents: library.common_users(pair.a, pair.b),
            level: pair.level,
            basis: pair.basis,
            score: (f64::from(pair.score) * 1000.0).round() / 1000.0,
            shared: pair.shared.get(language),
            differences: differences.get(language).to_owned(),
            advice: hints.complete(advice.get(language)),
        }
    }
}

#[derive(Default, Serialize)]
pub struct ScanView<'a> {
    new: BTreeSet<&'a String>,
    changed: Vec<&'a String>,
    removed: BTreeSet<&'a String>,
    /// The old name of each new one. Both are also in `new` and `removed`.
    renamed: BTreeMap<String, String>,
    total: usize,
    findings: Vec<FindingView<'a>>,
    pairs: Vec<PairView<'a>>,
    notices: Vec<&'a str>,
    access: Vec<AccessView<'a>>,
    reach: Vec<ReachView<'a>>,
}

#[derive(Serialize)]
struct AccessView<'a> {
    agent: &'a str,
    skill: &'a str,
    change: Direction,
    what: Part,
    cause: &'a str,
    waited: bool,
}

#[derive(Serialize)]
struct ReachView<'a> {
    skill: &'a str,
    hosts: &'a BTreeSet<String>,
    variables: &'a BTreeSet<String>,
    programs: &'a BTreeSet<String>,
    command: String,
}

impl<'a> ScanView<'a> {
    pub fn quiet(total: usize) -> Self {
        Self {
            total,
            ..Self::default()
        }
    }
    pub fn new(news: &'a News, hints: &Hints, language: Language) -> Self {
        let access = news.access.iter().map(|change| AccessView {
            agent: &change.agent,
            skill: &change.skill,
            change: change.direction,
            what: change.part,
            cause: change.cause.get(language),
            waited: change.has_waited,
        });
        let reach = news.updates.reach.iter().map(|(skill, reach)| ReachView {
            skill,
            hosts: &reach.hosts,
            variables: &reach.variables,
            programs: &reach.programs,
            command: diff_command(skill, &news.scope),
        });
        let renamed = &news.changes.renamed;
        let changed = news.changes.changed.keys();
        Self {
            access: access.collect(),
            reach: reach.collect(),
            new: news.changes.new.iter().chain(renamed.keys()).collect(),
            changed: changed
                .filter(|name| !renamed.contains_key(*name))
                .collect(),
            removed: news
                .changes
                .removed
                .iter()
                .chain(renamed.values())
                .collect(),
            renamed: renamed.clone(),
            total: news.total,
            findings: news
                .assessment
                .findings
                .iter()
                .map(|finding| FindingView::new(finding, &news.library, language))
                .collect(),
            pairs: news
                .assessment
                .pairs
                .iter()
                .map(|pair| PairView::new(pair, &news.library, hints, language))
                .collect(),
            notices: news
                .notices
                .iter()
                .map(|notice| notice.get(language))
                .collect(),
        }
    }
}

/// A command's one JSON object.
pub fn document(view: &impl Serialize) -> Result<String> {
    #[derive(Serialize)]
    struct Document<T> {
        schema: u32,
        #[serde(flatten)]
        view: T,
    }
    Ok(escape::json(&json::pretty(&Document { schema: 1, view })?))
}
