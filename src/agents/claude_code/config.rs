//! Claude Code's settings files, laid over one another, and its record of which skills were used.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::base::{Host, Text, files, limits};

pub const MODEL_VARIABLE: &str = "ANTHROPIC_MODEL";
pub const BUDGET_VARIABLE: &str = "SLASH_COMMAND_TOOL_CHAR_BUDGET";
pub const VARIABLES: [&str; 2] = [MODEL_VARIABLE, BUDGET_VARIABLE];

const MILLISECONDS_A_WEEK: f64 = 7.0 * 24.0 * 3600.0 * 1000.0;

pub struct Paths {
    /// `~/.claude`, or where that was moved.
    pub home: PathBuf,
    pub user_home: Option<PathBuf>,
    pub cwd: PathBuf,
    /// The administrator's folders, on Linux and on macOS.
    pub managed: [PathBuf; 2],
    /// `.claude.json`.
    state: PathBuf,
}

impl Paths {
    pub fn new(host: &Host, home: PathBuf) -> Self {
        let user_home = host.home().ok();
        let beside = user_home.as_ref().filter(|dir| dir.join(".claude") == home);
        Self {
            state: beside.unwrap_or(&home).join(".claude.json"),
            managed: [
                host.windows_dir("ProgramFiles", "ClaudeCode")
                    .unwrap_or_else(|| host.etc().join("claude-code")),
                "/Library/Application Support/ClaudeCode".into(),
            ],
            cwd: host.cwd.clone(),
            user_home,
            home,
        }
    }

    pub fn user_settings(&self) -> PathBuf {
        self.home.join("settings.json")
    }

    pub fn installed_plugins(&self) -> PathBuf {
        self.home.join("plugins/installed_plugins.json")
    }

    pub fn marketplaces(&self) -> PathBuf {
        self.home.join("plugins/known_marketplaces.json")
    }

    /// The weakest first.
    pub fn settings_files(&self, project: Option<&Path>) -> Vec<PathBuf> {
        let mut all = vec![self.user_settings()];
        if let Some(project) = project {
            all.push(project.join(".claude/settings.json"));
            all.push(project.join(".claude/settings.local.json"));
        }
        for dir in &self.managed {
            all.push(dir.join("managed-settings.json"));
            let parts = dir.join("managed-settings.d");
            let mut names = files::names_in(&parts);
            names.retain(|name| name.ends_with(".json") && !name.starts_with('.'));
            names.sort();
            all.extend(names.iter().map(|name| parts.join(name)));
        }
        all
    }
}

/// A value, and the file that has the last word on it.
#[derive(Debug)]
pub struct Set<T> {
    pub value: T,
    pub file: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Override {
    On,
    NameOnly,
    UserInvocableOnly,
    Off,
}

/// What the settings files and the environment say.
#[derive(Debug, Default)]
pub struct Choices {
    pub overrides: BTreeMap<String, Set<Override>>,
    /// By `name@marketplace`, in the order of first mention, which is that of the listing.
    pub plugins: Vec<(String, Set<bool>)>,
    /// The skills whose call a permission rule refuses.
    pub denied: Vec<Set<String>>,
    /// The managed file that allows only its own and plugins' skills.
    pub plugins_only: Option<PathBuf>,
    pub disables_bundled: bool,
    pub model: Option<String>,
    pub budget_fraction: Option<f64>,
    pub most_description_chars: Option<usize>,
    /// Those of [`VARIABLES`] that are set.
    pub variables: BTreeMap<&'static str, String>,
}

#[derive(Default)]
pub struct Config {
    pub choices: Choices,
    pub user_settings: PathBuf,
    pub is_signed_in: bool,
    /// How much and how lately each skill was used.
    pub scores: BTreeMap<String, f64>,
    /// The files that had to be passed over.
    pub problems: Vec<Text>,
    pub installed: InstalledPlugins,
    pub marketplaces: BTreeMap<String, Marketplace>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SettingsFile {
    skill_overrides: BTreeMap<String, Override>,
    enabled_plugins: Map<String, Value>,
    permissions: Permissions,
    strict_plugin_only_customization: Value,
    disable_bundled_skills: Option<bool>,
    model: Option<String>,
    skill_listing_budget_fraction: Option<f64>,
    skill_listing_max_desc_chars: Option<usize>,
    env: BTreeMap<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Permissions {
    deny: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct State {
    skill_usage: BTreeMap<String, Usage>,
    oauth_account: Option<serde::de::IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Usage {
    usage_count: f64,
    last_used_at: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct InstalledPlugins {
    pub plugins: BTreeMap<String, Copies>,
}

/// The first version of the file had one copy of each plugin.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Copies {
    Several(Vec<InstalledCopy>),
    One(InstalledCopy),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InstalledCopy {
    pub install_path: PathBuf,
    pub project_path: Option<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Marketplace {
    pub source: MarketplaceSource,
    pub install_location: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct MarketplaceSource {
    pub source: String,
}

impl Config {
    pub fn read(host: &Host, paths: &Paths, project: Option<&Path>) -> Self {
        let mut config = Self {
            user_settings: paths.user_settings(),
            ..Self::default()
        };
        for name in VARIABLES {
            if let Some(value) = host.var(name) {
                config.choices.variables.insert(name, value.to_owned());
            }
        }
        for file in paths.settings_files(project) {
            let is_managed = paths.managed.iter().any(|dir| file.starts_with(dir));
            let settings = config.load(&file);
            config.choices.lay_over(settings, &file, is_managed);
        }
        config.installed = config.load(&paths.installed_plugins());
        config.marketplaces = config.load(&paths.marketplaces());
        let state: State = config.load(&paths.state);
        config.is_signed_in = state.oauth_account.is_some();
        let now = host.now().timestamp().as_millisecond() as f64;
        for (name, usage) in state.skill_usage {
            let weeks = (now - usage.last_used_at) / MILLISECONDS_A_WEEK;
            let score = usage.usage_count * 0.5_f64.powf(weeks).max(0.1);
            config.scores.insert(name, score);
        }
        config
    }

    /// Claude Code starts without a file that it cannot read, so that is no error here either.
    fn load<T: DeserializeOwned + Default>(&mut self, file: &Path) -> T {
        read_json(file).unwrap_or_else(|problem| {
            self.problems.push(problem);
            T::default()
        })
    }

    pub fn plugin_switch(&self, id: &str) -> Option<&Set<bool>> {
        let mut plugins = self.choices.plugins.iter();
        plugins.find(|(known, _)| known == id).map(|(_, set)| set)
    }

    /// Scores fall by the minute, and only their order counts.
    pub fn fingerprint(&self) -> String {
        let mut used: Vec<&String> = self.scores.keys().collect();
        used.sort_by(|a, b| self.scores[*b].total_cmp(&self.scores[*a]));
        format!("{:?} {used:?} {:?}", self.choices, self.problems)
    }
}

impl Choices {
    fn lay_over(&mut self, settings: SettingsFile, file: &Path, is_managed: bool) {
        for (name, value) in settings.skill_overrides {
            self.overrides.insert(name, Set::new(value, file));
        }
        for (id, value) in settings.enabled_plugins {
            let set = Set::new(value == true || value.is_array(), file);
            match self.plugins.iter_mut().find(|(known, _)| *known == id) {
                Some((_, earlier)) => *earlier = set,
                None => self.plugins.push((id, set)),
            }
        }
        for rule in &settings.permissions.deny {
            if let Some(name) = rule
                .strip_prefix("Skill(")
                .and_then(|rest| rest.strip_suffix(')'))
            {
                self.denied.push(Set::new(name.to_owned(), file));
            }
        }
        let locks_skills = match &settings.strict_plugin_only_customization {
            Value::Array(parts) => parts.iter().any(|part| part == "skills"),
            all => *all == true,
        };
        if is_managed && locks_skills {
            self.plugins_only = Some(file.to_owned());
        }
        for name in VARIABLES {
            if let Some(value) = settings.env.get(name) {
                let value = value
                    .as_str()
                    .map_or_else(|| value.to_string(), str::to_owned);
                self.variables.insert(name, value);
            }
        }
        self.disables_bundled = settings
            .disable_bundled_skills
            .unwrap_or(self.disables_bundled);
        self.model = settings.model.or(self.model.take());
        self.budget_fraction = settings
            .skill_listing_budget_fraction
            .or(self.budget_fraction);
        self.most_description_chars = settings
            .skill_listing_max_desc_chars
            .or(self.most_description_chars);
    }
}

impl<T> Set<T> {
    fn new(value: T, file: &Path) -> Self {
        Self {
            value,
            file: file.to_owned(),
        }
    }
}

/// Fails on a settings file that Claude Code would pass over.
pub fn check_settings(file: &Path) -> crate::base::Result<()> {
    read_json::<SettingsFile>(file)
        .map(drop)
        .map_err(crate::base::Error::usage)
}

/// A file that is missing or blank has the default value.
pub fn read_json<T: DeserializeOwned + Default>(file: &Path) -> Result<T, Text> {
    let problem = |cause: String| {
        let file = file.display();
        text!(
            "{file} cannot be read ({cause}), so nothing in it counts. Mend that file.",
            "无法读取 {file}（{cause}），其中的内容都不生效。请修正该文件。"
        )
    };
    let text = files::read_text(file, limits::RECORD_BYTES).map_err(|error| error.message)?;
    match text.filter(|text| !text.trim().is_empty()) {
        Some(text) => serde_json::from_str(&text).map_err(|error| problem(error.to_string())),
        None => Ok(T::default()),
    }
}
