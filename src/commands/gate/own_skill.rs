//! Our own `SKILL.md`.

use super::config::Invocation;
use crate::base::{hash, paths};
use crate::text::escape;

pub const NAME: &str = "skill-guardian";
const TEXT: &str = include_str!("../../../skill/skill-guardian/SKILL.md");
/// The last line holds a digest of the rest, so that any release can tell whether a person edited the file.
const CHECKSUM_MARK: &str = "<!-- skill-guardian ";

/// The skill, calling us by our full path, since a gateway's PATH is seldom the operator's.
pub fn text(invocation: &Invocation) -> String {
    // Every shell on Windows reads `/`, and not all of them `\`.
    let program = paths::slashed(&invocation.program.path);
    let words: Vec<String> = [&program]
        .into_iter()
        .chain(&invocation.flags)
        .map(|word| escape::shell(word))
        .collect();
    with_checksum(
        &(TEXT.replacen(
            &format!("\n{NAME}\n"),
            &format!("\n{}\n", words.join(" ")),
            1,
        ) + "\n"),
    )
}

fn with_checksum(body: &str) -> String {
    format!("{body}{CHECKSUM_MARK}{} -->\n", hash::md5(body.as_bytes()))
}

/// Whether this is a file as some release of ours wrote or shipped it.
pub fn is_untouched(bytes: &[u8]) -> bool {
    let is_ours = |text: &str| {
        text == TEXT
            || text
                .rsplit_once(CHECKSUM_MARK)
                .is_some_and(|(body, _)| with_checksum(body) == text)
    };
    str::from_utf8(bytes).is_ok_and(is_ours)
}
