//! The repairs that cannot change what an author meant. They touch no other byte.

use std::fs;
use std::path::PathBuf;

use crate::base::decode::BOM;
use crate::base::{Error, Result, files, hash, limits, write};
use crate::rules::finding::Finding;
use crate::skills::Skill;
use crate::skills::fault::FaultKind;
use crate::skills::frontmatter::unquote;
use crate::skills::walk::SKILL_FILE;

pub struct Repair {
    pub from: PathBuf,
    pub to: PathBuf,
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}

/// The repairs for one skill's findings, so that a suppressed rule is not fixed either.
pub fn plan(skill: &Skill, findings: &[Finding]) -> Option<Repair> {
    let before =
        files::read(&skill.path, limits::SKILL_FILE_BYTES).ok().filter(|bytes| hash::md5(bytes) == skill.hash)?;
    let reported = |rule: &str| findings.iter().any(|finding| finding.rule == rule);
    let after = repair(skill, &before, reported).unwrap_or_else(|| before.clone());
    let to = if reported("file-name") { skill.dir().join(SKILL_FILE) } else { skill.path.clone() };
    (after != before || to != skill.path).then(|| Repair { from: skill.path.clone(), to, before, after })
}

/// `None` for a file that is not UTF-8, where a byte may be half of a character.
pub fn repair(skill: &Skill, bytes: &[u8], reported: impl Fn(&str) -> bool) -> Option<Vec<u8>> {
    let plain = bytes.strip_prefix(BOM).unwrap_or(bytes);
    let source =
        std::str::from_utf8(plain).ok().filter(|text| !text.contains('\0') && !text.starts_with('\u{FEFF}'))?;
    let mut lines = lines_with_endings(source);
    let mut trim_start = false;
    for fault in &skill.faults {
        let needs_quotes = match &fault.kind {
            FaultKind::Unquoted { .. } => reported("invalid-yaml"),
            // `# ` is how people write a real comment.
            FaultKind::CutByComment { lost } => reported("description-cut") && !lost.starts_with("# "),
            FaultKind::BlankBeforeFence => {
                trim_start = reported("frontmatter");
                false
            }
            _ => false,
        };
        let field = skill.front.fields.iter().find(|field| field.line == fault.line).filter(|_| needs_quotes);
        if let Some((field, line)) = field.zip(lines.get_mut(fault.line - 1)) {
            let start =
                line.trim_end().len().checked_sub(field.inline.len()).filter(|&start| line.is_char_boundary(start))?;
            let quoted = serde_json::to_string(unquote(&field.inline)).ok()?;
            line.replace_range(start..start + field.inline.len(), &quoted);
        }
    }
    let text = lines.concat();
    let mark = if reported("encoding") { &[] } else { &bytes[..bytes.len() - plain.len()] };
    Some([mark, if trim_start { text.trim_start() } else { &text }.as_bytes()].concat())
}

/// Split where reading counts a new line: at `\n`, `\r\n` and a lone `\r`.
fn lines_with_endings(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for piece in text.split_inclusive(['\n', '\r']) {
        match lines.last_mut().filter(|last| piece == "\n" && last.ends_with('\r')) {
            Some(last) => last.push('\n'),
            None => lines.push(piece.to_owned()),
        }
    }
    lines
}

impl Repair {
    pub fn apply(&self) -> Result<()> {
        if self.after != self.before {
            write::sweep(files::parent(&self.from));
            write::atomically(&self.from, &self.after)?;
        }
        if self.from != self.to {
            if files::names_in(files::parent(&self.to)).iter().any(|name| name == SKILL_FILE) {
                return Err(Error::writing(&self.to, "something of that name is already there"));
            }
            fs::rename(&self.from, &self.to).map_err(|error| Error::writing(&self.to, error))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fixed(text: &str) -> String {
        String::from_utf8(repair(&Skill::sample("a", text), text.as_bytes(), |_| true).unwrap()).unwrap()
    }

    #[test]
    fn only_the_faulty_bytes_change() {
        assert_eq!(
            fixed("\u{FEFF}\r\n---\r\nname: a \ndescription:  Use when: \"x\" \\ y  \r\n---\r\n\r\nb: c: d"),
            "---\r\nname: a \ndescription:  \"Use when: \\\"x\\\" \\\\ y\"  \r\n---\r\n\r\nb: c: d"
        );
    }

    #[test]
    fn a_hashtag_is_quoted_and_a_real_comment_is_left() {
        assert_eq!(fixed("---\ndescription: Post to #food\n---\n"), "---\ndescription: \"Post to #food\"\n---\n");
        let commented = "---\ndescription: Post a poll # shorten this\n---\n";
        assert_eq!(fixed(commented), commented);
    }

    #[test]
    fn a_list_of_aliases_is_not_free_text() {
        let text = "---\ndescription: a: b\nx: &x 1\ny: [*x]\n---\n";
        assert_eq!(fixed(text), text.replace("a: b", "\"a: b\""));
    }

    #[test]
    fn fixing_twice_equals_fixing_once() {
        let pieces = [
            "a", ": ", " #b", "\"", "'", "[", "]", "天", "\\", " ", "@", "*", "\t", "\r\n", "\n", "\nhint: ", "\r",
            "\n  ",
        ];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..3_000 {
            let value: String = (0..random.usize(1..7)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let start = ["", "\u{FEFF}", "\n", "\u{FEFF} \r\n"][random.usize(..4)];
            let text = format!("{start}---\nname: a\ndescription: {value}\n---\nbody\n");
            let once = fixed(&text);
            assert_eq!(fixed(&once), once, "{text:?}");
        }
    }
}
