//! Findings as SARIF 2.1.0, for code-scanning services and editors.

use std::ops::Range;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use crate::agents::Library;
use crate::base::{Error, Language, paths};
use crate::commands::check::Located;
use crate::rules::About;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub struct Log<'a> {
    pub library: &'a Library,
    pub rules: &'a [About],
    /// Paths below it are given relative to it, as code-scanning services need.
    pub base: &'a Path,
    pub language: Language,
}

impl Log<'_> {
    pub fn render(&self, findings: &[Located], errors: &[Error]) -> Value {
        let notification = |error: &Error| json!({"level": "error", "message": message(error.message.get(self.language))});
        json!({
            "$schema": SCHEMA,
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {
                    "name": env!("CARGO_PKG_NAME"),
                    "version": env!("CARGO_PKG_VERSION"),
                    "rules": self.rules.iter().map(|about| self.rule(about)).collect::<Value>(),
                }},
                "invocations": [{
                    "executionSuccessful": errors.is_empty(),
                    "toolExecutionNotifications": errors.iter().map(notification).collect::<Value>(),
                }],
                "originalUriBaseIds": {"SRCROOT": {"uri": folder_uri(self.base)}},
                "columnKind": "unicodeCodePoints",
                "results": findings.iter().map(|located| self.result(located)).collect::<Value>(),
            }],
        })
    }

    fn rule(&self, about: &About) -> Value {
        json!({
            "id": about.id,
            "shortDescription": message(about.summary.get(self.language)),
            "fullDescription": message(about.consequence.get(self.language)),
            "help": message(about.help.get(self.language)),
            "defaultConfiguration": {"level": about.severity.label()},
        })
    }

    fn location(&self, path: &Path, line: usize, columns: Option<Range<usize>>) -> Value {
        let mut region = json!({"startLine": line.max(1)});
        if let Some(columns) = columns {
            region["startColumn"] = columns.start.into();
            region["endColumn"] = columns.end.into();
        }
        let file = match path.strip_prefix(self.base) {
            Ok(relative) => json!({"uri": uri(relative), "uriBaseId": "SRCROOT"}),
            Err(_) => json!({"uri": file_uri(path)}),
        };
        json!({"physicalLocation": {"artifactLocation": file, "region": region}})
    }

    fn result(&self, located: &Located) -> Value {
        let finding = &located.finding;
        let known = &located.known_as;
        // Either of two skills may be the one that a change brought in.
        let other = finding.other.map(|other| &self.library.skills[other]);
        let related = other.map(|skill| self.location(&skill.path, skill.line_of("name"), None));
        let text = [&finding.message, &finding.consequence, &finding.help]
            .map(|text| text.get(self.language))
            .join("\n");
        json!({
            "ruleId": finding.rule,
            "level": finding.severity.label(),
            "message": message(&text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")),
            "locations": [self.location(&finding.path(self.library), finding.line, located.columns())],
            "relatedLocations": Vec::from_iter(related),
            "partialFingerprints": {
                "skillGuardian/v1": known.fingerprint,
                // GitHub matches alerts by this key alone.
                "primaryLocationLineHash": known.fingerprint,
            },
        })
    }
}

/// SARIF reads braces as placeholders.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

fn folder_uri(dir: &Path) -> String {
    let uri = file_uri(dir);
    if uri.ends_with('/') { uri } else { uri + "/" }
}

fn file_uri(path: &Path) -> String {
    let uri = uri(path);
    if uri.starts_with('/') {
        format!("file://{uri}")
    } else {
        // It starts with a drive.
        format!("file:///{}", uri.replacen("%3A", ":", 1))
    }
}

fn uri(path: &Path) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'-')
        .remove(b'_')
        .remove(b'.');
    percent_encode(
        paths::portable(path).as_os_str().as_encoded_bytes(),
        ESCAPED,
    )
    .to_string()
}
