//! Findings as a compiler shows them.

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use unicode_width::UnicodeWidthChar;

use crate::base::Language;
use crate::cli::wrap;
use crate::rules::finding::Finding;
use crate::settings::rules::Severity;
use crate::text::escape;

/// Bytes of a long line that are shown on either side of the place.
const CONTEXT: usize = 120;

pub fn render(
    finding: &Finding,
    path: &str,
    source_line: &str,
    language: Language,
    colour: bool,
    columns: Option<usize>,
) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR.with_name(language.pick("error", "错误")),
        Severity::Warning => Level::WARNING.with_name(language.pick("warning", "警告")),
        Severity::Note => Level::NOTE.with_name(language.pick("note", "提示")),
    };
    let [message, consequence, help] = [&finding.message, &finding.consequence, &finding.help]
        .map(|text| escape::line(text.get(language)));
    let title = level.primary_title(message).id(finding.rule.as_str());
    let path = escape::line(path);
    let [before, marked, after] = split(source_line, finding).map(escape::terminal);
    let group = if marked.trim().is_empty() {
        title.element(Origin::path(path).line(finding.line))
    } else {
        // The renderer cuts a long line around its mark, but leaves a long mark whole.
        let length = columns.map_or(marked.len(), |columns| {
            bytes_within(&marked, columns / 4 * 3)
        });
        let mark = AnnotationKind::Primary.span(before.len()..before.len() + length);
        title.element(
            Snippet::source(format!("{before}{marked}{after}"))
                .line_start(finding.line)
                .path(path)
                .annotation(mark),
        )
    };
    let footers = [
        (language.pick("so", "影响"), consequence),
        (language.pick("help", "修复"), help),
    ];
    let footers: Vec<_> = footers
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(name, text)| Level::HELP.with_name(name).message(text))
        .collect();
    let footer_count = footers.len();
    let renderer = if colour {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    let renderer = match columns {
        Some(columns) => renderer.term_width(columns),
        None => renderer,
    };
    let rendered = renderer.render(&[group.elements(footers)]);

    // The place and the source line, between the title and the footers, stay whole.
    let mut lines: Vec<String> = rendered.lines().map(str::to_owned).collect();
    let gutter = finding.line.to_string().len() + " = ".len();
    for footer in lines.iter_mut().rev().take(footer_count) {
        *footer = wrap::hang(footer, gutter, columns);
    }
    if let Some(title) = lines.first_mut() {
        *title = wrap::hang(title, gutter, columns);
    }
    lines.join("\n") + "\n\n"
}

fn bytes_within(text: &str, columns: usize) -> usize {
    let mut used = 0;
    let past = text.char_indices().find(|(_, c)| {
        used += c.width().unwrap_or(0);
        used > columns
    });
    past.map_or(text.len(), |(at, _)| at)
}

fn split<'a>(line: &'a str, finding: &Finding) -> [&'a str; 3] {
    let at = |offset: usize| line.floor_char_boundary(offset);
    let span = finding.span.clone().unwrap_or(0..line.len());
    let start = at(span.start);
    let end = at(span.end.min(span.start + CONTEXT).max(span.start));
    [
        &line[at(start.saturating_sub(CONTEXT))..start],
        &line[start..end],
        &line[end..at(end + CONTEXT)],
    ]
}
