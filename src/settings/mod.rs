//! `rules.toml`: the embedded defaults with the operator's file, and those that it extends, laid over them.

pub mod agent_parts;
pub mod agents;
pub mod classes;
pub mod claude_code;
pub mod codex;
pub mod edit;
pub mod evolve;
mod extends;
pub mod gate;
mod globs;
pub mod guides;
pub mod in_force;
mod layer;
mod load;
mod mistake;
pub mod model;
pub mod notify;
mod origin;
pub mod overlap;
mod overlay;
mod paths;
pub mod plugins;
pub mod rules;
pub mod scan;
mod secret;

use std::path::PathBuf;
use std::sync::OnceLock;

pub use globs::Globs;
pub use load::default_path;
pub use origin::Origin;
use schemars::JsonSchema;
pub use secret::Secret;
use serde::Deserialize;

use crate::base::{Language, Result, Text};
use crate::text::secrets::Secrets;

/// Beside `rules.toml`.
pub const TEMPLATES_DIR: &str = "templates";

/// The settings of skill-guardian. Every key is optional, and is laid over the defaults.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Files to lay under this one, the weakest first, relative to it; or built-in packs, such as `pack:authors`.
    #[serde(rename = "extends")]
    _extends: Vec<String>,
    /// The language of guides and reports.
    pub language: Option<Language>,
    /// Rule ids and plugin names to run first, in this order; the others follow. For a verdict, a `[[skill]]` override
    /// wins, and then the first rule that gives one.
    pub pipeline: Vec<String>,
    /// Where skills are looked for, which files count as part of one, and what a scan reports.
    pub scan: scan::Scan,
    /// How many earlier versions of each skill are kept.
    pub history: scan::History,
    /// What skill-guardian assumes about OpenClaw.
    pub openclaw: agents::OpenClaw,
    /// What Codex's budget for its list of skills is worked out from.
    pub codex: codex::Codex,
    pub claude_code: claude_code::ClaudeCode,
    /// Machines that are paired with OpenClaw's gateway. Skills can use their platform and programs while they are
    /// connected.
    #[serde(rename = "node")]
    pub nodes: Vec<agents::Node>,
    /// Describes an agent other than OpenClaw. In its tables, a `key` is a path through a document, such as
    /// `skills.disabled`.
    #[serde(rename = "agent")]
    pub agents: Vec<agents::OtherAgent>,
    /// The languages of the guides, and the words by which a guide is drawn from a skill.
    pub guides: guides::Guides,
    /// An optional language model, for `review`, `evolve` and scans. Give one of `url`, `command` and `with`.
    pub model: Option<model::Model>,
    /// Where reports go, beside stdout.
    #[serde(rename = "notify")]
    pub channels: Vec<notify::Channel>,
    /// When two skills count as doing the same job.
    pub overlap: overlap::Overlap,
    /// What stops an install.
    pub gate: gate::Gate,
    /// How the agents' transcripts are read, and what is kept of them.
    pub transcripts: evolve::Transcripts,
    /// How `evolve` proposes, tests and deploys edits to skills.
    pub evolve: evolve::Evolve,
    /// The store through which machines share skills and evidence.
    pub sync: evolve::SyncSettings,
    pub evidence: classes::Reading,
    pub visibility: classes::VisibilityRule,
    /// An entry with `phrases`, `regex`, `steps`, `max_lines` or `allow_hosts` is a rule of your own. Any other changes the
    /// rule that has its id.
    #[serde(rename = "rule")]
    pub rules: Vec<rules::RuleEntry>,
    /// WASM plugins.
    #[serde(rename = "plugin")]
    pub plugins: Vec<plugins::PluginEntry>,
    /// The groups in the guides' README, in order.
    #[serde(rename = "category")]
    pub categories: Vec<classes::Category>,
    /// Skills that differ on purpose, and never count as overlapping.
    pub distinct: Vec<overlap::Distinct>,
    /// What skills do, and the words for it, by which overlaps are found.
    #[serde(rename = "job")]
    pub jobs: Vec<overlap::Job>,
    /// The products, vendors and markets that a job is done on.
    #[serde(rename = "service")]
    pub services: Vec<overlap::Service>,
    /// The verbs that tell two skills with one subject apart.
    #[serde(rename = "action")]
    pub actions: Vec<overlap::Action>,
    /// Overrides for single skills.
    #[serde(rename = "skill")]
    pub skills: Vec<SkillEntry>,
    #[serde(skip)]
    pub origin: Origin,
    /// What each file says alone, the operator's own last. The merged settings no longer say who wrote what.
    #[serde(skip)]
    pub written: Vec<Self>,
    #[serde(skip)]
    masker: OnceLock<Result<Secrets>>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SkillEntry {
    /// The skill's name, or its folder's.
    pub id: String,
    /// Whom the skill is for, whatever the rules decide.
    pub visibility: Option<classes::Visibility>,
    /// The id of a category.
    pub category: Option<String>,
    /// The title of its guide.
    pub title: Option<PerLanguage>,
    /// The one sentence under that title, and in the README.
    pub summary: Option<PerLanguage>,
    /// The file name of an existing guide that is this skill's, `true` to always write one, or `false` to write none. It
    /// outranks the `guide` command.
    pub guide: Option<GuideChoice>,
    /// Rules and plugins that stay silent about this skill.
    #[serde(default)]
    pub suppress: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a guide's file name, true or false")]
pub enum GuideChoice {
    Wanted(bool),
    File(String),
}

/// Words of the operator's: one string for both languages, or `{ en = "…", zh = "…" }`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a string, or a table with `en` and `zh`"
)]
pub enum Wording {
    Same(String),
    Both(Text),
}

/// One string for every language, or `{ en = "…", zh = "…" }` with either left out.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a string, or a table with `en` or `zh`"
)]
pub enum PerLanguage {
    Same(String),
    Each {
        en: Option<String>,
        zh: Option<String>,
    },
}

impl PerLanguage {
    pub fn get(&self, language: Language) -> Option<&str> {
        match self {
            Self::Same(text) => Some(text),
            Self::Each { en, zh } => language.pick(en, zh).as_deref(),
        }
    }
}

impl Wording {
    pub fn text(&self) -> Text {
        match self {
            Self::Same(text) => Text::same(text),
            Self::Both(text) => text.clone(),
        }
    }
}

impl Settings {
    /// Finds and masks the keys in a skill's text. A rule that is turned off or suppressed still masks.
    pub fn masker(&self) -> Result<Secrets> {
        let compile = || {
            let rules = self.rules.iter().filter(|entry| entry.secret);
            let matchers = rules.map(|entry| Ok(entry.matcher(&self.origin)?.less_made_up(None)));
            matchers.collect::<Result<_>>().map(Secrets::new)
        };
        self.masker.get_or_init(compile).clone()
    }

    /// Every secret that the settings name.
    pub fn secrets(&self) -> impl Iterator<Item = &Secret> {
        let channels = self
            .channels
            .iter()
            .flat_map(|channel| [&channel.url, &channel.key]);
        let model = self.model.iter().map(|model| &model.key);
        channels
            .chain(model)
            .chain([&self.sync.access_key, &self.sync.secret_key])
            .flatten()
    }

    /// Every name by which the settings mean a skill.
    pub fn skill_names(&self) -> impl Iterator<Item = &String> {
        let distinct = self.distinct.iter().flat_map(|entry| &entry.skills);
        let skipped = self.rules.iter().flat_map(|entry| &entry.skip);
        self.skills
            .iter()
            .map(|entry| &entry.id)
            .chain(distinct)
            .chain(skipped.filter(|name| !Globs::is_glob(name)))
            .filter(|name| self.origin.has_string(name))
    }

    /// Where templates may be: beside each file of settings, the strongest first.
    pub fn templates_dirs(&self) -> impl Iterator<Item = PathBuf> {
        let layers = self.origin.layers().iter().rev();
        layers.filter_map(|layer| Some(layer.dir()?.join(TEMPLATES_DIR)))
    }
}
