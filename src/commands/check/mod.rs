//! What `check` does with findings: compares them with a baseline, shows them, and repairs the safe ones.

pub mod baseline;
pub mod fix;

use crate::agents::Library;
use crate::base::{files, limits};
use crate::rules::finding::Finding;
use crate::text::secrets::Secrets;

/// The source line of each finding, with secrets masked. Findings of one file should be adjacent.
pub fn source_lines(findings: &[Finding], library: &Library, secrets: &Secrets) -> Vec<String> {
    let mut lines = Vec::with_capacity(findings.len());
    for group in findings.chunk_by(|a, b| (a.skill, &a.file) == (b.skill, &b.file)) {
        let skill = &library.skills[group[0].skill];
        // A secret may span lines, so the whole file is masked before one is picked.
        let masked = match &group[0].file {
            None => secrets.mask(&skill.text),
            Some(file) if skill.supporting.files.iter().any(|known| known.path == *file && known.link.is_none()) => {
                secrets.mask(
                    &files::read_text(&skill.dir().join(file), limits::TEXT_FILE_BYTES)
                        .ok()
                        .flatten()
                        .unwrap_or_default(),
                )
            }
            Some(_) => String::new(),
        };
        lines.extend(
            group
                .iter()
                .map(|finding| masked.lines().nth(finding.line.saturating_sub(1)).unwrap_or_default().to_owned()),
        );
    }
    lines
}
