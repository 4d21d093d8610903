//! The ways in which one skill names another.

use skill_guardian_sdk::{Skill, Value, word_list};

pub struct Reader {
    nouns: Vec<&'static str>,
    articles: Vec<&'static str>,
    hypothetical: Vec<&'static str>,
}

impl Reader {
    pub fn new() -> Self {
        Self {
            nouns: word_list(include_str!("../words/nouns.txt")).collect(),
            articles: word_list(include_str!("../words/articles.txt")).collect(),
            hypothetical: word_list(include_str!("../words/hypothetical.txt")).collect(),
        }
    }

    /// Lines and names. Code blocks are left out: they show how to install or write other skills.
    pub fn references<'a>(&self, skill: &'a Skill) -> Vec<(u32, &'a str)> {
        let mut found: Vec<_> = required(skill)
            .map(|name| (skill.line_of_key("requires"), name))
            .collect();
        for line in skill.body_lines().filter(|line| line.is_prose()) {
            let names = self.named(line.text);
            if !names.is_empty() && !self.is_hypothetical(line.text) {
                found.extend(names.into_iter().map(|name| (line.number, name)));
            }
        }
        found
    }

    fn named<'a>(&self, line: &'a str) -> Vec<&'a str> {
        let marks = line
            .bytes()
            .enumerate()
            .filter(|(_, byte)| matches!(byte, b'/' | b'`' | b'*'));
        let name = |(at, mark): (usize, u8)| {
            let (before, after) = (&line[..at], &line[at + 1..]);
            if mark == b'/' {
                linked(before, after)
            } else {
                self.mentioned(before, after)
            }
        };
        marks.filter_map(name).collect()
    }

    /// "the `name` skill" or "**name** 技能", split at the last closing mark.
    fn mentioned<'a>(&self, before: &'a str, after: &str) -> Option<&'a str> {
        let after = after.strip_prefix(' ').unwrap_or(after);
        let rest = self.nouns.iter().find_map(|noun| {
            after
                .split_at_checked(noun.len())
                .filter(|(word, _)| word.eq_ignore_ascii_case(noun))
                .map(|(_, rest)| rest)
        })?;
        let (before, name) = split_name(before.trim_end_matches(['`', '*']))?;
        let lead = before
            .strip_suffix(['`', '*'])?
            .trim_end_matches(['`', '*', ' ']);
        let is_a_kind = self
            .articles
            .iter()
            .any(|article| ends_with_word(lead, article));
        // A capital marks emphasis ("**Every** skill"), and more letters another word ("skills", "skill-creator").
        let is_plain = !name.contains(|c: char| c.is_ascii_uppercase())
            && !rest.starts_with(is_name_character);
        (is_plain && !is_a_kind).then_some(name)
    }

    fn is_hypothetical(&self, line: &str) -> bool {
        let line = line.to_ascii_lowercase();
        self.hypothetical.iter().any(|phrase| line.contains(phrase))
    }
}

/// `requires.skills`, at the top of the frontmatter, in `metadata`, or in an agent's part of that.
fn required(skill: &Skill) -> impl Iterator<Item = &str> {
    let (top, metadata) = (skill.frontmatter(), &skill.frontmatter()["metadata"]);
    let holders = [top, metadata].into_iter().chain(
        metadata
            .as_object()
            .into_iter()
            .flat_map(|parts| parts.values()),
    );
    holders
        .filter_map(|holder| holder["requires"]["skills"].as_array())
        .flatten()
        .filter_map(Value::as_str)
}

/// `../name/SKILL.md`, split at the last slash.
fn linked<'a>(before: &'a str, after: &str) -> Option<&'a str> {
    let (path, name) = after
        .starts_with("SKILL.md")
        .then(|| split_name(before))??;
    path.ends_with("../").then_some(name)
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '-' | '_')
}

/// Splits off the name that `text` ends with.
fn split_name(text: &str) -> Option<(&str, &str)> {
    const LONGEST: usize = 64;
    let (before, name) = text.split_at(text.trim_end_matches(is_name_character).len());
    (name.len() <= LONGEST && name.starts_with(|c: char| c.is_ascii_alphanumeric()))
        .then_some((before, name))
}

fn ends_with_word(text: &str, word: &str) -> bool {
    let split = text
        .len()
        .checked_sub(word.len())
        .and_then(|at| text.split_at_checked(at));
    split.is_some_and(|(before, end)| {
        end.eq_ignore_ascii_case(word) && !before.ends_with(is_name_character)
    })
}
