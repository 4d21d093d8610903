//! The tables inside an `[[agent]]`. A `key` is a path through a document, such as `skills.disabled`.

use schemars::JsonSchema;
use serde::Deserialize;

/// How it searches a root: through links, and inside other skills too. Without this, it searches as `scan` does.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    /// Names of folders that it does not enter. `*` stands for any text.
    pub skip: Vec<String>,
    /// Names of folders that it does not enter directly inside a skill.
    pub skip_in_skills: Vec<String>,
    /// It sorts whole paths as text, so that `a.bak/` comes before `a/`.
    pub sorts_whole_paths: bool,
}

/// How it reads frontmatter. This takes the place of `needs_frontmatter`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Parsing {
    /// Keys that must hold text, which may be empty.
    pub required: Vec<String>,
    /// What it does with frontmatter that is not valid YAML; `refuse` by default.
    pub invalid_yaml: InvalidYaml,
    /// When it reads line by line, `Name` is `name`.
    pub any_case: bool,
    /// It sees no frontmatter in a file that is not UTF-8.
    pub needs_utf8: bool,
    /// Characters that it turns into `-` in a name.
    pub dashed_in_names: String,
    /// The most characters of a description that its model gets, with `...` at the end of a cut one.
    pub description_limit: Option<usize>,
}

/// What it does with frontmatter that is not valid YAML.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum InvalidYaml {
    #[default]
    Refuse,
    /// It tries again with each value that holds a colon quoted.
    QuoteColons,
    /// It takes each `key: value` line as text, and does so too if a required key holds no text.
    ReadLines,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Comments are allowed.
    Json,
    Yaml,
    Toml,
}

/// The setting that turns skills off.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OffSwitch {
    /// The user's own settings file.
    pub file: String,
    /// Other files that have the same setting, the weakest first. They may start with `{project}`.
    #[serde(default)]
    pub other_files: Vec<String>,
    /// The format of those files.
    pub format: Format,
    /// The path of the setting. It holds a list of names, unless `value` is given.
    pub key: String,
    /// The value that means off, where the key holds a table of name patterns such as `{"old-*": "deny"}`. The last pattern
    /// that matches decides.
    pub value: Option<String>,
    /// With `value`, the one that means on. `enable` writes it for a skill that a wider pattern turns off.
    pub on_value: Option<String>,
    /// Letter case does not matter in a name.
    #[serde(default)]
    pub any_case: bool,
    /// The name of a skill's folder works too.
    #[serde(default)]
    pub by_folder: bool,
}

/// A setting that lists further roots, which are weaker than `roots`.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MoreRoots {
    /// The settings files, the weakest first. The strongest that has the key decides.
    pub files: Vec<String>,
    /// The format of those files.
    pub format: Format,
    /// The path of the setting.
    pub key: String,
    /// What a relative root starts from: `{home}`, `{project}` or a folder.
    pub relative_to: String,
}

/// Packages with a `skills` folder each, which is weaker than every other root of the user's.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Extensions {
    /// Each folder in this one is an extension.
    pub folder: String,
    /// The JSON file in an extension that gives its `name`.
    pub manifest: String,
    /// A JSON file in `folder` with `NAME.overrides`: patterns of working directories, with `!` before one that is off.
    pub enablement: Option<String>,
}

/// Something that the agent has, such as tools, and that a skill can make a condition of being offered.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Capability {
    /// A name for this kind of capability.
    pub id: String,
    /// The capabilities of this kind that the agent is taken to have.
    #[serde(default)]
    pub present: Vec<String>,
    /// The frontmatter key in which a skill lists those that the agent must have.
    pub required_key: Option<String>,
    /// The frontmatter key in which a skill lists those that the agent must lack.
    pub fallback_key: Option<String>,
}
