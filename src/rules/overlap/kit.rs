//! Recognises two skills that were written to work together. They read alike, but removing one breaks the other.

use super::profile::head;
use super::score::{Comparison, Side};
use crate::skills::Skill;

/// Words of a name that mark a version or a wrapping, not a part.
const VARIANTS: [&str; 8] = ["skill", "cli", "api", "pro", "test", "old", "new", "copy"];
const ROUTERS: [&str; 5] = ["router", "dispatcher", "orchestrator", "路由", "总控"];
const COMPLEMENTS: [(&str, &str); 16] = [
    ("save", "restore"),
    ("save", "load"),
    ("save", "resume"),
    ("backup", "restore"),
    ("pause", "resume"),
    ("start", "stop"),
    ("start", "end"),
    ("import", "export"),
    ("upload", "download"),
    ("encode", "decode"),
    ("read", "write"),
    ("push", "pull"),
    ("保存", "恢复"),
    ("备份", "恢复"),
    ("导入", "导出"),
    ("上传", "下载"),
];
const BODY_BYTES: usize = 32_000;
/// The likeness of wording from which one skill is more likely a fork of the other than its companion.
const FORK: f32 = 0.6;

/// What their names, and their use of each other's names, say about two skills.
pub struct Ties {
    /// Apart from [`VARIANTS`] and numbers.
    pub same_name: bool,
    same_prefix: bool,
    same_suffix: bool,
    complementary: bool,
    routed: bool,
    one_names_other: bool,
    pub each_names_other: bool,
}

impl Ties {
    pub fn between([a, b]: [Side; 2]) -> Self {
        let (a, b) = (a.skill, b.skill);
        let (a_name, b_name) = (a.name.to_lowercase(), b.name.to_lowercase());
        let (a_words, b_words) = (words_of(&a_name), words_of(&b_name));
        let (a_names_b, b_names_a) = (refers_to(a, b), refers_to(b, a));
        let is_router = |name: &str| ROUTERS.iter().any(|word| name.contains(word));
        Self {
            same_name: a_name == b_name || (!a_words.is_empty() && a_words == b_words),
            same_prefix: !a_words.is_empty() && a_words.first() == b_words.first(),
            same_suffix: a_words.len().min(b_words.len()) > 1 && a_words.last() == b_words.last(),
            complementary: completes(&a_name, &b_name) || completes(&b_name, &a_name),
            routed: (a_names_b && is_router(&a_name) && !is_router(&b_name))
                || (b_names_a && is_router(&b_name) && !is_router(&a_name)),
            one_names_other: a_names_b || b_names_a,
            each_names_other: a_names_b && b_names_a,
        }
    }

    /// Rivals also name each other and share prefixes, so one such tie is enough only where the jobs differ.
    pub fn make_a_kit(&self, comparison: &Comparison) -> bool {
        // A service's name is a prefix that strangers share.
        let is_own_prefix = self.same_prefix && (self.each_names_other || !comparison.same_service);
        let one_family = is_own_prefix && self.one_names_other && !self.same_name;
        if self.complementary || self.routed || one_family {
            return true;
        }
        if comparison.wording >= FORK && !comparison.is_specialised() {
            return false;
        }
        if self.same_name {
            return self.each_names_other;
        }
        if !self.one_names_other {
            return self.same_prefix && !comparison.same_job() && !comparison.same_action();
        }
        let one_series = self.same_suffix && comparison.is_specialised();
        one_series || !comparison.same_job()
    }
}

fn words_of(name: &str) -> Vec<&str> {
    let is_number = |word: &str| {
        word.trim_start_matches('v')
            .bytes()
            .all(|byte| byte.is_ascii_digit())
    };
    name.split(['-', '_', ' ', ':'])
        .filter(|word| !is_number(word) && !VARIANTS.contains(word))
        .collect()
}

/// As `notes-restore` does `notes-save`, and `unfreeze` does `freeze`.
fn completes(name: &str, other: &str) -> bool {
    let turns_into =
        |from: &str, to: &str| other.contains(from) && other.replacen(from, to, 1) == name;
    COMPLEMENTS.iter().any(|(from, to)| turns_into(from, to))
        || words_of(other)
            .iter()
            .any(|word| turns_into(word, &format!("un{word}")))
}

fn refers_to(skill: &Skill, other: &Skill) -> bool {
    skill.name != other.name
        && [skill.description.as_str(), skill.body()]
            .iter()
            .any(|text| holds_name(head(text, BODY_BYTES), &other.name))
}

/// A name of one word may be an ordinary word, so it counts only where it is written as a skill's.
fn holds_name(text: &str, name: &str) -> bool {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    // `contains` is much the faster, and most texts lack the name.
    text.contains(name)
        && text.match_indices(name).any(|(at, _)| {
            let before = &text[..at];
            let after = &text[at + name.len()..];
            if before.ends_with(is_word) || after.starts_with(is_word) {
                return false;
            }
            let is_code = before.ends_with('`') && after.starts_with('`');
            let is_command = before
                .strip_suffix('/')
                .is_some_and(|rest| !rest.ends_with(is_word))
                && !after.starts_with('/');
            let is_called_skill = [" skill", " Skill", " 技能", "技能", "/SKILL.md"]
                .iter()
                .any(|word| after.starts_with(word));
            name.contains(['-', '_']) || is_code || is_command || is_called_skill
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_word_is_a_name_only_where_it_is_written_as_one() {
        for text in [
            "Run /audit first.",
            "See `audit`.",
            "the audit skill",
            "用audit技能",
        ] {
            assert!(holds_name(text, "audit"), "{text}");
        }
        for text in ["An audit of a site.", "docs/audit", "`audit-log`"] {
            assert!(!holds_name(text, "audit"), "{text}");
        }
        assert!(holds_name("Then site-audit runs.", "site-audit"));
    }
}
