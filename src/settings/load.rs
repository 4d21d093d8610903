//! Lays the operator's files over the defaults, and checks the result.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Deserialize;
use toml::de::{DeTable, DeValue, Deserializer};
use toml::{Spanned, Table, Value};

use super::layer::Layer;
use super::origin::Origin;
use super::{GuideChoice, Settings, mistake, overlay};
use crate::base::error::suggestion;
use crate::base::{Error, Host, Result, files, limits};
use crate::text::escape;

const SCAN_DEFAULTS: &str = include_str!("../../rules/scan.toml");
const DEFAULTS: &[&str] = &[
    SCAN_DEFAULTS,
    include_str!("../../rules/agents.toml"),
    include_str!("../../rules/checks.toml"),
    include_str!("../../rules/dangers.toml"),
    include_str!("../../rules/overlap.toml"),
    include_str!("../../rules/lexicon-jobs.toml"),
    include_str!("../../rules/lexicon-services.toml"),
    include_str!("../../rules/lexicon-actions.toml"),
    include_str!("../../rules/visibility.toml"),
    include_str!("../../rules/categories.toml"),
    include_str!("../../rules/guides.toml"),
    include_str!("../../rules/evolve.toml"),
];

pub fn default_path(host: &Host) -> Result<PathBuf> {
    Ok(host.config_dir()?.join("rules.toml"))
}

impl Settings {
    /// Loads `named`, which must exist, or else the usual file, which need not.
    pub fn load(host: &Host, named: Option<&Path>) -> Result<Self> {
        let path = named
            .map(|path| host.absolute(path))
            .or_else(|| default_path(host).ok());
        let text = match &path {
            Some(path) => {
                files::read_text(path, limits::CONFIG_BYTES).map_err(Error::into_usage)?
            }
            None => None,
        };
        path.iter()
            .filter(|_| text.is_none())
            .try_for_each(|path| files::refuse_misnamed(path))?;
        if let (Some(named), None) = (named, &text) {
            let shown = named.display();
            let quoted = escape::shell(&named.to_string_lossy());
            return Err(Error::usage(text!(
                "the rules file {shown} does not exist. Check the path, or create it with `skill-guardian init --rules {quoted}`.",
                "规则文件 {shown} 不存在。请检查路径，或用 `skill-guardian init --rules {quoted}` 创建。"
            )));
        }
        let home = host.home().ok();
        Self::from_origin(Origin::read(
            home.as_deref(),
            path,
            text.unwrap_or_default(),
        )?)
    }

    /// The globs in `[scan] ignore` that are not there by default.
    pub fn own_ignores(&self) -> Result<Vec<String>> {
        let defaults: Self = built_in(SCAN_DEFAULTS)?;
        let mut own = self.scan.ignore.clone();
        own.retain(|glob| !defaults.scan.ignore.contains(glob));
        Ok(own)
    }

    pub fn from_origin(origin: Origin) -> Result<Self> {
        let (mut merged, alone) = Self::merge(origin.layers())?;
        // A rule that is off is still listed and explained.
        overlay::drop_disabled(&mut merged, &["rule", "plugin"]);
        // These ids were ours, to merge by.
        let plugins = merged.get_mut("plugin").and_then(Value::as_array_mut);
        for entry in plugins
            .into_iter()
            .flatten()
            .filter_map(Value::as_table_mut)
        {
            entry.remove("id");
        }
        let merged: Self = merged.try_into().map_err(|error: toml::de::Error| {
            let problem = mistake::describe(error.message());
            Layer::file(origin.path.clone(), String::new()).error_at(None, problem)
        })?;
        let settings = Self {
            origin,
            written: alone,
            ..merged
        };
        settings.validate()?;
        for file in &settings.written {
            settings.refuse_unknown_jobs(file)?;
        }
        Ok(settings)
    }

    /// The layers over the defaults, and what each says alone.
    pub(super) fn merge(layers: &[Layer]) -> Result<(Table, Vec<Self>)> {
        let mut merged = Table::new();
        let defaults = DEFAULTS.par_iter().map(|text| built_in(text));
        for table in defaults.collect::<Result<Vec<Table>>>()? {
            overlay::merge(&mut merged, table);
        }
        super::classes::lend_words_of_parts(&mut merged);
        let mut alone = Vec::new();
        for (at, layer) in layers.iter().enumerate() {
            let file = parse_alone(layer, &layers[..at])?;
            refuse_repeated_ids(layer)?;
            super::agents::drop_redescribed(&mut merged, &file.agents);
            alone.push(file);
        }
        for layer in layers {
            overlay::merge(&mut merged, layer.table.clone());
        }
        Ok((merged, alone))
    }

    #[cfg(test)]
    pub fn with(text: &str) -> Self {
        Self::try_with(text).unwrap()
    }

    #[cfg(test)]
    pub fn try_with(text: &str) -> Result<Self> {
        Self::from_origin(Origin::read(None, None, text.to_owned())?)
    }

    /// Only the operator's services are checked: a built-in one may name a job that was turned off.
    fn refuse_unknown_jobs(&self, own: &Self) -> Result<()> {
        let jobs = || self.jobs.iter().map(|job| job.id.as_str());
        let mut named = own
            .services
            .iter()
            .filter_map(|service| service.job.as_deref());
        let Some(id) = named.find(|id| !jobs().any(|known| known == *id)) else {
            return Ok(());
        };
        let hint = suggestion(id, jobs());
        let problem = text!("no [[job]] has the id `{id}`. Add one, or name another.{hint}", "没有 id 为 `{id}` 的 [[job]]。请添加，或改用其他 id。{hint}"; hint);
        Err(self.origin.error(id, problem))
    }

    fn validate(&self) -> Result<()> {
        self.validate_classes()?;
        self.model
            .iter()
            .filter(|model| model.enabled)
            .try_for_each(|model| model.validate(&self.origin))?;
        self.channels
            .iter()
            .try_for_each(|channel| channel.validate(&self.origin))?;
        self.evolve.validate(&self.origin)?;
        self.plugins
            .iter()
            .try_for_each(|plugin| plugin.validate(&self.origin))?;
        self.validate_scanned_agents()?;
        self.validate_thresholds()
    }

    fn validate_classes(&self) -> Result<()> {
        let categories = || self.categories.iter().map(|category| category.id.as_str());
        if self.categories.is_empty() {
            let problem = text!(
                "every category is turned off. Keep or add one.",
                "所有分类都被关闭了。请至少保留或添加一个。"
            );
            return Err(self.origin.error("[[category]]", problem));
        }
        for entry in &self.skills {
            if let Some(id) = entry
                .category
                .as_deref()
                .filter(|id| !categories().any(|known| known == *id))
            {
                let hint = suggestion(id, categories());
                let known = categories().collect::<Vec<_>>().join(", ");
                let problem = text!("there is no category `{id}`; there are {known}.{hint}", "没有分类 `{id}`，现有：{known}。{hint}"; hint);
                return Err(self.origin.error(id, problem));
            }
            if let Some(GuideChoice::File(file)) = &entry.guide
                && (file.contains(['/', '\\']) || !file.ends_with(".md"))
            {
                let problem = text!(
                    "`guide` takes the name of a .md file in the guides folder, without a path.",
                    "`guide` 应是指南文件夹中某个 .md 文件的文件名，不带路径。"
                );
                return Err(self.origin.error(file, problem));
            }
        }
        Ok(())
    }

    fn validate_scanned_agents(&self) -> Result<()> {
        let agents = || {
            self.agents
                .iter()
                .map(|agent| agent.id.as_str())
                .chain(["openclaw"])
        };
        if let Some(id) = self
            .scan
            .agents
            .iter()
            .find(|id| !agents().any(|known| known == *id))
        {
            let hint = suggestion(id, agents());
            let known = agents().collect::<Vec<_>>().join(", ");
            let problem = text!(
                "there is no agent `{id}`; there are {known}.{hint}",
                "没有智能体 `{id}`，现有：{known}。{hint}";
                hint
            );
            return Err(self.origin.error(id, problem));
        }
        Ok(())
    }

    fn validate_thresholds(&self) -> Result<()> {
        let partial = self.overlap.partial();
        let high = self.overlap.high();
        if !(0.0 < partial && partial <= high && high <= 1.0) {
            let problem = text!(
                "the overlap thresholds must keep 0 < partial <= high <= 1, but they are {partial} and {high}.",
                "重叠阈值须满足 0 < partial <= high <= 1，当前为 {partial} 和 {high}。"
            );
            return Err(self.origin.error("[overlap]", problem));
        }
        Ok(())
    }
}

fn built_in<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| Layer::pack("built-in", text).parse_error(&error))
}

/// Each file is parsed alone, because only then does an error have a position.
fn parse_alone(layer: &Layer, below: &[Layer]) -> Result<Settings> {
    let mut document = DeTable::parse(&layer.text).map_err(|error| layer.parse_error(&error))?;
    inherit_kinds(document.get_mut(), below);
    Settings::deserialize(Deserializer::from(document)).map_err(|error| layer.parse_error(&error))
}

/// A `[[notify]]` needs a `kind`, but one that only changes an extended file's entry need not repeat it.
fn inherit_kinds<'a>(document: &mut DeTable<'a>, below: &'a [Layer]) {
    let Some(DeValue::Array(entries)) = document.get_mut("notify").map(Spanned::get_mut) else {
        return;
    };
    for entry in entries.iter_mut() {
        let span = entry.span();
        let DeValue::Table(entry) = entry.get_mut() else {
            continue;
        };
        let id = entry.get("id").and_then(|id| id.get_ref().as_str());
        let kind = below
            .iter()
            .flat_map(|layer| layer.entries("notify"))
            .filter(|old| old.get("id").and_then(Value::as_str) == id)
            .find_map(|old| old.get("kind")?.as_str());
        if let Some(kind) = kind {
            entry
                .entry(Spanned::new(span.clone(), "kind".into()))
                .or_insert(Spanned::new(span, DeValue::String(kind.into())));
        }
    }
}

fn refuse_repeated_ids(layer: &Layer) -> Result<()> {
    // A plugin that is there twice is refused when it is loaded, by its name.
    for (key, entries) in layer.table.iter().filter(|(key, _)| *key != "plugin") {
        let mut seen = std::collections::HashSet::new();
        let mut ids = entries
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|entry| entry.get("id")?.as_str());
        if let Some(id) = ids.find(|id| !seen.insert(*id)) {
            let problem = text!(
                "two [[{key}]] entries have the id `{id}`. Join them, or rename one.",
                "有两个 [[{key}]] 的 id 都是 `{id}`。请合并，或改掉其中一个。"
            );
            return Err(layer.error_at(layer.find_string(id), problem));
        }
    }
    Ok(())
}
