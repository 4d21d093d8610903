//! A finding with the line that it is about.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;

use super::baseline::Known;
use crate::agents::Library;
use crate::rules::finding::Finding;
use crate::text::secrets::Secrets;

pub struct Located {
    pub finding: Finding,
    /// With secrets masked.
    pub source_line: String,
    pub known_as: Known,
}

impl Located {
    /// In characters, counted from 1. `None` where the finding is about the whole line.
    pub fn columns(&self) -> Option<Range<usize>> {
        let span = self.finding.span.as_ref()?;
        let line = &self.source_line;
        let column = |offset| line[..line.floor_char_boundary(offset)].chars().count() + 1;
        Some(column(span.start)..column(span.end)).filter(|columns| !columns.is_empty())
    }
}

pub fn locate(findings: Vec<Finding>, library: &Library, secrets: &Secrets) -> Vec<Located> {
    let lines: Vec<String> = findings
        .par_chunk_by(|a, b| (a.skill, &a.file) == (b.skill, &b.file))
        .flat_map_iter(|of_file| source_lines(of_file, library, secrets))
        .collect();
    findings
        .into_par_iter()
        .zip(lines)
        .map(|(finding, source_line)| Located {
            known_as: Known::new(&finding, &source_line, library),
            finding,
            source_line,
        })
        .collect()
}

/// The source line of each of one file's findings, with secrets masked.
fn source_lines(group: &[Finding], library: &Library, secrets: &Secrets) -> Vec<String> {
    let skill = &library.skills[group[0].skill];
    let mut found: BTreeMap<usize, Option<String>> = group
        .iter()
        .map(|finding| (finding.line.max(1), None))
        .collect();
    let mut pick = |text: &str, first_line: usize| {
        let last_line = first_line + memchr::memchr_iter(b'\n', text.as_bytes()).count();
        if found
            .range(first_line..=last_line)
            .all(|(_, line)| line.is_some())
        {
            return;
        }
        // A secret may span lines, so all the text is masked before one is picked.
        for (number, line) in (first_line..).zip(secrets.mask(text).lines()) {
            if let Some(wanted @ None) = found.get_mut(&number) {
                *wanted = Some(line.to_owned());
            }
        }
    };
    match &group[0].file {
        None => pick(&skill.as_written().text, 1),
        Some(path) => {
            let file = skill.supporting.checked().find(|file| file.path == *path);
            // A file that cannot be read has no line to show, and is a finding already.
            for window in file
                .into_iter()
                .flat_map(|file| skill.supporting.windows(file))
                .flatten()
            {
                pick(&window.text, window.first_line);
            }
        }
    }
    group
        .iter()
        .map(|finding| found[&finding.line.max(1)].clone().unwrap_or_default())
        .collect()
}
