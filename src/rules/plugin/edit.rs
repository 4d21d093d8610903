//! Decides whether `check --fix` may make a plugin's edit. The finding stands either way.

use std::ops::Range;

use crate::agents::known;
use crate::base::Text;
use crate::base::decode::Encoding;
use crate::rules::finding::Finding;
use crate::rules::fix::{self, Fix};
use crate::skills::fault::{Fault, FaultKind};
use crate::skills::{Skill, frontmatter};
use crate::text::escape;

const MOST_KIB: usize = 4;

/// Gives the finding the edit as its fix, or says in its help why not. `span` is known to lie in the finding's line.
pub fn offer(finding: Finding, skill: &Skill, span: Range<usize>, text: &str) -> Finding {
    let fix = Fix::Replace {
        line: finding.line,
        span,
        text: text.to_owned(),
    };
    let Some(reason) = objection(&finding, skill, text, &fix) else {
        return finding.fixed_by(fix);
    };
    let help = finding.help.clone();
    finding.help(text!(
        "{help} --fix leaves out the plugin's edit, because {reason}.",
        "{help} --fix 不会采用插件的修改，因为{reason}。";
        help, reason
    ))
}

fn objection(finding: &Finding, skill: &Skill, text: &str, fix: &Fix) -> Option<Text> {
    let reason = if finding.file.is_some() {
        text!("it changes only SKILL.md", "它只修改 SKILL.md")
    } else if text.len() > MOST_KIB * 1024 {
        text!(
            "the new text is over {MOST_KIB} KiB",
            "新文本超过了 {MOST_KIB} KiB"
        )
    } else if escape::terminal(text) != text {
        text!(
            "the new text has control codes or invisible characters",
            "新文本含有控制码或不可见字符"
        )
    } else if !is_read_as_saved(skill) {
        text!("the file is not plain UTF-8", "该文件不是普通的 UTF-8")
    } else if has_key(skill, finding.line) {
        // What an edit left of a key would no longer be masked, in the diff or anywhere else.
        text!("the line holds a key", "这一行含有密钥")
    } else if breaks_frontmatter(skill, fix) {
        text!("it would break the frontmatter", "这会破坏 frontmatter")
    } else {
        return None;
    };
    Some(reason)
}

/// Whether positions in the lines that the plugin saw are positions in the file's lines.
fn is_read_as_saved(skill: &Skill) -> bool {
    let is_recoded = |fault: &Fault| matches!(fault.kind, FaultKind::Encoding(encoding) if encoding != Encoding::Utf8Bom);
    !skill.faults.iter().any(is_recoded)
        && !skill.text.starts_with('\u{FEFF}')
        && !skill.text.contains('\0')
}

fn has_key(skill: &Skill, line: usize) -> bool {
    let written = &skill.as_written().text;
    *written != skill.text && written.lines().nth(line - 1) != skill.text.lines().nth(line - 1)
}

fn breaks_frontmatter(skill: &Skill, fix: &Fix) -> bool {
    let before = &skill.as_written().text[..skill.front.body_start];
    // There is no result for an edit to the body.
    let Some(after) = fix::apply(before.as_bytes(), &[fix]) else {
        return false;
    };
    let grave_faults = |text: &str| {
        let (_, faults) = frontmatter::parse(text);
        faults.iter().filter(|fault| known::is_fatal(fault)).count()
    };
    grave_faults(&String::from_utf8_lossy(&after)) > grave_faults(before)
}
