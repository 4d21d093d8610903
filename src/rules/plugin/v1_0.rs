//! The records in which `plugins/wit/1.0.0/plugin.wit` differs from the present contract.

use wasmtime::component::{ComponentType, Lift, Lower};

use super::contract::wit;

/// It borrows, since a library's text may be hundreds of megabytes.
#[derive(ComponentType, Lower)]
#[component(record)]
pub struct Skill<'a> {
    name: &'a str,
    folder: &'a str,
    description: &'a str,
    frontmatter: &'a str,
    source: &'a str,
    #[component(name = "body-line")]
    body_line: u32,
    files: &'a [wit::File],
}

#[derive(ComponentType, Lift)]
#[component(record)]
pub struct Finding {
    rule: String,
    message: wit::Text,
    help: Option<wit::Text>,
    file: Option<String>,
    line: u32,
}

#[derive(ComponentType, Lift)]
#[component(record)]
pub struct Report {
    findings: Vec<Finding>,
    visibility: Option<wit::Visibility>,
    category: Option<String>,
    evidence: Option<wit::Text>,
}

impl<'a> From<&'a wit::Skill> for Skill<'a> {
    fn from(skill: &'a wit::Skill) -> Self {
        Self {
            name: &skill.name,
            folder: &skill.folder,
            description: &skill.description,
            frontmatter: &skill.frontmatter,
            source: &skill.source,
            body_line: skill.body_line,
            files: &skill.files,
        }
    }
}

impl From<Finding> for wit::Finding {
    fn from(finding: Finding) -> Self {
        Self {
            rule: finding.rule,
            message: finding.message,
            help: finding.help,
            file: finding.file,
            line: finding.line,
            span: None,
            edit: None,
        }
    }
}

impl From<Report> for wit::Report {
    fn from(report: Report) -> Self {
        Self {
            findings: report.findings.into_iter().map(Into::into).collect(),
            visibility: report.visibility,
            category: report.category,
            evidence: report.evidence,
        }
    }
}
