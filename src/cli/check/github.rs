//! Findings as workflow commands, which GitHub shows beside the lines of a pull request.

use std::path::Path;

use crate::agents::Library;
use crate::base::{Language, paths};
use crate::commands::check::Located;
use crate::settings::rules::Severity;
use crate::text::escape;

/// GitHub finds a file by its path below `checkout`.
pub fn render(located: &Located, library: &Library, checkout: &Path, language: Language) -> String {
    let finding = &located.finding;
    let relative = |path: &Path| paths::slashed(path.strip_prefix(checkout).unwrap_or(path));
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let file = property(&relative(&finding.path(library)));
    let mut place = format!("file={file},line={}", finding.line.max(1));
    if let Some(columns) = located.columns() {
        place += &format!(",col={},endColumn={}", columns.start, columns.end - 1);
    }
    let mut lines = Vec::new();
    for text in [&finding.message, &finding.consequence, &finding.help] {
        lines.push(escape::line(text.get(language)));
    }
    if let Some(other) = finding.other {
        let path = escape::line(&relative(&library.skills[other].path));
        let see = text!("The other skill: {path}", "另一个 Skill：{path}");
        lines.push(see.get(language).to_owned());
    }
    lines.retain(|line| !line.is_empty());
    let title = property(&finding.rule);
    format!(
        "::{level} {place},title={title}::{}\n",
        data(&lines.join("\n"))
    )
}

fn data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
