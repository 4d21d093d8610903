//! `[[rule]]`: checks written in TOML, and changes to any rule.

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Origin, Wording};
use crate::base::Result;
use crate::text::matcher::Matcher;
use crate::text::steps::Steps;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing.
    Note,
    /// Probably not what the author meant.
    Warning,
    /// The agent will not load the skill, or it is dangerous.
    Error,
}

impl Severity {
    pub fn label(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// With `phrases`, `regex`, `max_lines` or `allow_hosts` it is a check of its own. Without, it changes the rule that has this id.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RuleEntry {
    /// The rule's name, in letters, digits and hyphens.
    pub id: String,
    /// `false` turns the rule off, and `true` turns on one that is off by default.
    pub enabled: Option<bool>,
    /// How grave its findings are. For a rule of your own, `warning` by default.
    pub severity: Option<Severity>,
    /// Only the skills that these agents can get. A product's id stands for all its agents.
    #[serde(default)]
    pub agents: Vec<String>,
    /// Only the skills whose SKILL.md, or a folder above it, matches one of these globs.
    #[serde(default)]
    pub paths: Vec<String>,
    /// Skills that this rule stays silent about: names, or globs for their folders.
    #[serde(default)]
    pub skip: Vec<String>,
    /// Phrases to find, in any letter case: whole words in Latin text, and substrings in Chinese. One may run over a line
    /// break, but not over a blank line.
    #[serde(default)]
    pub phrases: Vec<String>,
    /// A pattern to find, in the syntax of Rust's `regex` crate; `^` and `$` match at each line.
    pub regex: Option<String>,
    /// Two regexes that must match one after the other, and name the same file or variable.
    pub steps: Option<StepsEntry>,
    /// The most lines that each scope, or each supporting file, may have. `{match}` is the count.
    pub max_lines: Option<usize>,
    /// The hosts that URLs may name: `example.com`, or `*.example.com` for those below it. `{match}` is the host.
    pub allow_hosts: Option<Vec<String>>,
    /// What `check --fix` puts in place of a match in SKILL.md. With `regex`, `${1}` is its first group.
    pub replace: Option<String>,
    /// A regex for exceptions. A match that it overlaps, on the same line, does not count.
    pub unless: Option<String>,
    /// The text to search: any of `all` (SKILL.md, the default), `name`, `description`, `frontmatter.KEY`, `body`, `prose`,
    /// `code` and `files`.
    pub scope: Option<Scopes>,
    /// Globs that limit the `files` scope.
    #[serde(default)]
    pub files: Vec<String>,
    /// Report the skills that do not match, instead of those that do.
    #[serde(default)]
    pub required: bool,
    /// What matches is a secret, and is masked wherever it would be shown.
    #[serde(default)]
    pub secret: bool,
    /// A regex. A secret in which it is found is not reported, but is still masked.
    pub made_up: Option<String>,
    /// An error in a test file, or shown as something to reject, is only a warning. The gate still stops at it.
    #[serde(default)]
    pub soften: bool,
    /// What a finding says. `{match}` stands for the text that matched.
    pub message: Option<Wording>,
    /// What happens if it is left alone.
    pub consequence: Option<Wording>,
    /// How to mend it.
    pub help: Option<Wording>,
    #[serde(default)]
    pub examples: Examples,
}

impl RuleEntry {
    pub fn has_pattern(&self) -> bool {
        !self.phrases.is_empty()
            || self.regex.is_some()
            || self.steps.is_some()
            || self.max_lines.is_some()
            || self.allow_hosts.is_some()
    }

    /// The scopes as written, or else the default one.
    pub fn scope_names(&self) -> Vec<&str> {
        match self.scope.as_ref().map(Scopes::names) {
            Some(names @ [_, ..]) => names.iter().map(String::as_str).collect(),
            _ if self.files.is_empty() => vec!["all"],
            _ => vec!["files"],
        }
    }

    pub fn matcher(&self, origin: &Origin) -> Result<Matcher> {
        let compile = |pattern: &String| self.compile(pattern, origin);
        let regex = self.regex.as_ref().map(compile).transpose()?;
        let unless = self.unless.as_ref().map(compile).transpose()?;
        let made_up = self.made_up.as_ref().map(compile).transpose()?;
        let steps = match &self.steps {
            Some(steps) => Some(Steps {
                first: compile(&steps.first)?,
                then: compile(&steps.then)?,
            }),
            None => None,
        };
        Ok(Matcher::new(&self.phrases, regex, unless)?
            .or_steps(steps)
            // Keys are known by their fixed prefixes.
            .screening(!self.secret)
            .less_made_up(made_up))
    }

    fn compile(&self, pattern: &str, origin: &Origin) -> Result<Regex> {
        let cause = match regex::RegexBuilder::new(pattern).multi_line(true).build() {
            Ok(regex) => return Ok(regex),
            Err(error) => error.to_string(),
        };
        let cause = cause.lines().last().unwrap_or_default();
        let cause = cause.trim_start_matches("error: ");
        let id = &self.id;
        let problem = text!(
            "the rule `{id}` has an invalid regex: {cause}. Write it in 'single quotes', with `\\` before a literal bracket.",
            "规则 `{id}` 的正则表达式有误：{cause}。请用单引号书写，字面的括号前加 `\\`。"
        );
        let place = if origin.has_string(pattern) {
            pattern
        } else {
            id
        };
        Err(origin.error(place, problem))
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a scope, or a list of scopes")]
pub enum Scopes {
    One(String),
    Many(Vec<String>),
}

impl Scopes {
    pub fn names(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Many(names) => names,
        }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StepsEntry {
    /// A regex with a group that captures a name, or a command that holds it.
    pub first: String,
    /// A regex with a group that captures the same name, within the next 600 bytes.
    pub then: String,
}

/// Texts that `rules test` tries the pattern on.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Examples {
    /// Texts that the pattern must match.
    #[serde(rename = "match")]
    pub matching: Vec<String>,
    /// Texts that it must not match.
    #[serde(rename(deserialize = "no_match", serialize = "noMatch"))]
    pub not_matching: Vec<String>,
}
