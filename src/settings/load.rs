//! Reads the settings, and says where in the operator's file a mistake is.

use std::path::{Path, PathBuf};
use std::process::Command;

use toml::Table;

use super::{GuideChoice, Settings, mistake, overlay};
use crate::base::error::suggestion;
use crate::base::{Error, Host, Result, Text, files, limits, process};
use crate::text::{escape, words};

const SCAN_DEFAULTS: &str = include_str!("../../rules/scan.toml");
const DEFAULTS: &[&str] = &[
    SCAN_DEFAULTS,
    include_str!("../../rules/agents.toml"),
    include_str!("../../rules/checks.toml"),
    include_str!("../../rules/overlap.toml"),
    include_str!("../../rules/lexicon-jobs.toml"),
    include_str!("../../rules/lexicon-services.toml"),
    include_str!("../../rules/lexicon-actions.toml"),
    include_str!("../../rules/visibility.toml"),
    include_str!("../../rules/categories.toml"),
    include_str!("../../rules/guides.toml"),
    include_str!("../../rules/evolve.toml"),
];

/// The operator's file, kept so that later stages can point into it.
#[derive(Debug, Default)]
pub struct Origin {
    /// Where the file is or would be; `None` with no home.
    pub path: Option<PathBuf>,
    pub text: String,
}

impl Origin {
    pub fn dir(&self) -> Option<&Path> {
        self.path.as_deref().map(files::parent)
    }

    /// A path written in the file, which is relative to it.
    pub fn resolve(&self, host: &Host, written: &str) -> PathBuf {
        host.expand(written, self.dir().unwrap_or(&host.cwd))
    }

    /// A command written in the file. Its program is looked up on PATH, unless it is a path.
    pub fn command(&self, host: &Host, words: &[String]) -> Command {
        let mut words = words.to_vec();
        if let Some(program) = words.first_mut().filter(|program| program.contains('/')) {
            *program = self.resolve(host, program).to_string_lossy().into_owned();
        }
        process::command(host, &words)
    }

    /// Whether the operator wrote this string, which the built-in settings may hold too.
    pub fn has_string(&self, value: &str) -> bool {
        let quoted = [format!("\"{value}\""), format!("'{value}'")];
        let mut in_force = self
            .text
            .lines()
            .filter(|line| !line.trim_start().starts_with('#'));
        in_force.any(|line| quoted.iter().any(|spelling| line.contains(spelling)))
    }

    /// An error at the last line that sets `value`.
    pub fn error(&self, value: &str, problem: Text) -> Error {
        let in_force = |at: &usize| {
            let line_start = self.text[..*at]
                .rfind('\n')
                .map_or(0, |newline| newline + 1);
            !self.text[line_start..*at].trim_start().starts_with('#')
        };
        let spellings = [
            format!("\"{value}\""),
            format!("'{value}'"),
            value.to_owned(),
        ];
        let last_of = |spelling: &String| {
            self.text
                .rmatch_indices(spelling.as_str())
                .map(|(at, _)| at)
                .find(in_force)
        };
        self.error_at(spellings.iter().find_map(last_of), problem)
    }

    fn error_at(&self, offset: Option<usize>, problem: Text) -> Error {
        let path = self
            .path
            .as_deref()
            .unwrap_or(Path::new("rules.toml"))
            .display();
        let Some(line) = offset.map(|offset| words::line_at(&self.text, offset)) else {
            return Error::usage(text!("{path}: {problem}", "{path}：{problem}"; problem));
        };
        // The mistake may be a secret written in place of its name, so only the key of such a line is shown.
        let source = self.text.lines().nth(line - 1).unwrap_or_default();
        let is_private = |key: &str| {
            source.contains("://")
                || ["key", "secret", "token", "url"]
                    .iter()
                    .any(|word| key.contains(word))
        };
        let source = source
            .split_once('=')
            .filter(|(key, _)| is_private(key))
            .map_or(source.to_owned(), |(key, _)| format!("{key}= …"));
        let source = words::clip(
            &escape::line(source.split("://").next().unwrap_or_default()),
            100,
        );
        Error::usage(
            text!("{path}:{line}: {problem}\n{line:>5} | {source}", "{path}:{line}：{problem}\n{line:>5} | {source}"; problem),
        )
    }

    fn parse_error(&self, error: &toml::de::Error) -> Error {
        self.error_at(
            error.span().map(|span| span.start),
            mistake::describe(error.message()),
        )
    }
}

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
        Self::from_origin(Origin {
            path,
            text: text.unwrap_or_default(),
        })
    }

    /// The globs in `[scan] ignore` that are not there by default.
    pub fn own_ignores(&self) -> Result<Vec<String>> {
        let defaults = toml::from_str::<Self>(SCAN_DEFAULTS)
            .map_err(|error| Origin::default().parse_error(&error))?;
        let mut own = self.scan.ignore.clone();
        own.retain(|glob| !defaults.scan.ignore.contains(glob));
        Ok(own)
    }

    pub fn from_origin(origin: Origin) -> Result<Self> {
        // Parsed alone first, because only then does an error have a position.
        let alone =
            toml::from_str::<Self>(&origin.text).map_err(|error| origin.parse_error(&error))?;
        let own: Table = origin
            .text
            .parse()
            .map_err(|error| origin.parse_error(&error))?;
        refuse_repeated_ids(&own, &origin)?;
        let mut merged = Table::new();
        for defaults in DEFAULTS {
            overlay::merge(
                &mut merged,
                defaults
                    .parse()
                    .map_err(|error| Origin::default().parse_error(&error))?,
            );
        }
        super::classes::lend_words_of_parts(&mut merged);
        super::agents::drop_redescribed(&mut merged, &alone.agents);
        overlay::merge(&mut merged, own);
        // A rule that is off is still listed and explained.
        overlay::drop_disabled(&mut merged, &["rule", "plugin"]);
        let settings: Self = merged
            .try_into()
            .map_err(|error| origin.parse_error(&error))?;
        let settings = Self { origin, ..settings };
        settings.validate()?;
        settings.refuse_unknown_jobs(&alone)?;
        Ok(settings)
    }

    #[cfg(test)]
    pub fn with(text: &str) -> Self {
        Self::from_origin(Origin {
            path: None,
            text: text.to_owned(),
        })
        .unwrap()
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
            return Err(self.origin.error(id, text!("there is no agent `{id}`; there are {known}.{hint}", "没有智能体 `{id}`，现有：{known}。{hint}"; hint)));
        }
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

fn refuse_repeated_ids(own: &Table, origin: &Origin) -> Result<()> {
    for (key, entries) in own {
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
            return Err(origin.error(id, problem));
        }
    }
    Ok(())
}
