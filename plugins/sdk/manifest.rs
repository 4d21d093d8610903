//! How a plugin describes itself and its rules.

/// Words for people. A plain string converts to one in English; [`text!`](crate::text) adds Chinese.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    /// English.
    pub en: String,
    /// Chinese. Without it, readers of Chinese get `en`.
    pub zh: Option<String>,
}

impl<S: Into<String>> From<S> for Text {
    fn from(en: S) -> Self {
        Self {
            en: en.into(),
            zh: None,
        }
    }
}

/// A [`Text`] from two format strings: `text!("{count} lines", "{count} 行")`.
#[macro_export]
macro_rules! text {
    ($en:literal, $zh:literal $(,)?) => {
        $crate::Text {
            en: ::std::format!($en),
            zh: ::std::option::Option::Some(::std::format!($zh)),
        }
    };
}

/// How much a finding matters. Operators can change it for any rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// Worth knowing.
    Note,
    /// Probably a mistake.
    Warning,
    /// The agent will not load the skill, or it is dangerous.
    Error,
}

/// One kind of finding, as `rules explain` shows it.
#[derive(Clone, Debug)]
pub struct Rule {
    /// Lower-case letters, digits and hyphens. It is reported as `<plugin>/<id>`.
    pub id: &'static str,
    /// The severity of its findings.
    pub severity: Severity,
    /// What it finds, in a sentence.
    pub summary: Text,
    /// What happens if a finding is left alone.
    pub consequence: Text,
    /// How to mend it.
    pub help: Text,
}

/// A plugin's name, its rules, and what it needs from the host.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Manifest {
    /// Lower-case letters, digits and hyphens.
    pub name: &'static str,
    /// The plugin's own version.
    pub version: &'static str,
    /// What the plugin is for, in a sentence.
    pub summary: Text,
    /// Every rule that its findings may name.
    pub rules: Vec<Rule>,
    /// Set by [`library`](Self::library()).
    pub library: bool,
    /// Set by [`reads_files`](Self::reads_files()).
    pub reads_files: bool,
    /// Set by [`gives_verdicts`](Self::gives_verdicts()).
    pub gives_verdicts: bool,
}

impl Manifest {
    /// A plugin that checks one `SKILL.md` at a time, and has no rules yet.
    pub fn new(name: &'static str, version: &'static str, summary: impl Into<Text>) -> Self {
        let summary = summary.into();
        Self {
            name,
            version,
            summary,
            rules: Vec::new(),
            library: false,
            reads_files: false,
            gives_verdicts: false,
        }
    }

    /// Adds a rule.
    pub fn rule(mut self, rule: Rule) -> Self {
        self.rules.push(rule);
        self
    }

    /// Asks for all skills at once, in [`Plugin::check_library`](crate::Plugin::check_library).
    pub fn library(self) -> Self {
        Self {
            library: true,
            ..self
        }
    }

    /// Asks for the text of supporting files, which costs time. Their paths always come.
    pub fn reads_files(self) -> Self {
        Self {
            reads_files: true,
            ..self
        }
    }

    /// Says that reports may set a visibility or a category, so the plugin runs for `list` too.
    pub fn gives_verdicts(self) -> Self {
        Self {
            gives_verdicts: true,
            ..self
        }
    }
}
