//! A skill, as a plugin sees it.

use std::cell::OnceCell;

use crate::Value;
use crate::lines::{Line, lines_from};

/// A `SKILL.md` and the files beside it.
#[derive(Clone, Debug)]
pub struct Skill {
    /// Its name.
    pub name: String,
    /// The name of its folder.
    pub folder: String,
    /// What the agent is told about it.
    pub description: String,
    /// All of `SKILL.md`, decoded, with `\n` line endings.
    pub source: String,
    /// The line of `source`, from 1, on which the body starts.
    pub body_line: u32,
    /// Its supporting files.
    pub files: Vec<File>,
    /// The agents that load it. Empty for a folder that is checked by its path.
    pub agents: Vec<Agent>,
    pub(crate) frontmatter_json: String,
    pub(crate) frontmatter: OnceCell<Value>,
}

/// An agent that loads a skill.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Agent {
    /// As `--agent` takes it, such as `main`.
    pub id: String,
    /// Such as `openclaw`, `claude-code` or `codex`.
    pub product: String,
    /// False if the skill is turned off, off the agent's allowlist, or short of something that it needs.
    pub usable: bool,
}

/// A supporting file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct File {
    /// Relative to the skill's folder, with `/`.
    pub path: String,
    /// Whether it may be run.
    pub executable: bool,
    /// `None` without [`Manifest::reads_files`](crate::Manifest::reads_files()), and for links, binary files and
    /// files past the size limits.
    pub text: Option<String>,
}

impl Skill {
    /// The frontmatter. Indexing it with a missing key gives null: `skill.frontmatter()["metadata"]["owner"]`.
    pub fn frontmatter(&self) -> &Value {
        self.frontmatter
            .get_or_init(|| serde_json::from_str(&self.frontmatter_json).unwrap_or_default())
    }

    /// The line on which a frontmatter key is first written, at any depth; 1 if it is not found.
    pub fn line_of_key(&self, key: &str) -> u32 {
        let opens = |line: &str| {
            let rest = line.trim_start_matches([' ', '"', '\'']).strip_prefix(key);
            rest.is_some_and(|rest| rest.trim_start_matches([' ', '"', '\'']).starts_with(':'))
        };
        (1..self.body_line)
            .zip(self.source.lines())
            .find(|(_, line)| opens(line))
            .map_or(1, |(number, _)| number)
    }

    /// The Markdown after the frontmatter.
    pub fn body(&self) -> &str {
        let before = self
            .source
            .split_inclusive('\n')
            .zip(1..self.body_line)
            .map(|(line, _)| line.len())
            .sum();
        &self.source[before..]
    }

    /// The body's lines, numbered as in the file, with prose told from code.
    pub fn body_lines(&self) -> impl Iterator<Item = Line<'_>> {
        lines_from(self.body(), self.body_line)
    }
}

/// Skills for tests.
impl Skill {
    /// A skill whose source is only this body, so that its first line is line 1.
    pub fn sample(name: &str, body: &str) -> Self {
        Self {
            name: name.to_owned(),
            folder: name.to_owned(),
            description: String::new(),
            source: body.to_owned(),
            body_line: 1,
            files: Vec::new(),
            agents: Vec::new(),
            frontmatter_json: crate::json!({ "name": name }).to_string(),
            frontmatter: OnceCell::new(),
        }
    }

    /// Replaces the frontmatter, and takes the description from it. The source stays as it is.
    pub fn with_frontmatter(self, frontmatter: Value) -> Self {
        let description = frontmatter["description"]
            .as_str()
            .unwrap_or_default()
            .to_owned();
        Self {
            description,
            frontmatter: frontmatter.into(),
            ..self
        }
    }

    /// Adds an agent that can use it.
    pub fn with_agent(mut self, id: &str, product: &str) -> Self {
        self.agents.push(Agent {
            id: id.to_owned(),
            product: product.to_owned(),
            usable: true,
        });
        self
    }

    /// Adds a supporting file.
    pub fn with_file(mut self, path: &str, text: &str) -> Self {
        self.files.push(File {
            path: path.to_owned(),
            executable: false,
            text: Some(text.to_owned()),
        });
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_body_keeps_the_line_numbers_of_the_file() {
        let mut skill = Skill::sample(
            "天气",
            "---\nname: 天气\nmetadata:\n  \"owner\": me\n---\nlicense: none\n",
        );
        skill.body_line = 6;
        assert_eq!(skill.body(), "license: none\n");
        assert_eq!(
            skill
                .body_lines()
                .map(|line| line.number)
                .collect::<Vec<_>>(),
            [6]
        );
        assert_eq!(
            ["name", "owner", "meta", "license"].map(|key| skill.line_of_key(key)),
            [2, 4, 1, 1]
        );
        assert_eq!(skill.frontmatter()["name"], "天气");
        skill.body_line = 99;
        assert_eq!(skill.body(), "");
    }
}
