//! Pins a plugin in the settings, from a file or an address.

use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, Table};

use super::download::{self, Download};
use super::pinned::Pinned;
use super::profile::Profile;
use crate::base::{Error, Host, Result, files, http, limits, paths};
use crate::rules::Pipeline;
use crate::rules::plugin::{LoadError, Plugin};
use crate::settings::edit::{self, Edit};
use crate::settings::plugins::{PluginEntry, is_sha256};
use crate::settings::{Origin, Settings};

/// A plugin that is known to run, and is not pinned until this is saved.
pub struct Addition {
    pub edit: Edit,
    pub profile: Profile,
    pub file: PathBuf,
    /// Without its login and query.
    pub url: Option<String>,
    /// The address or file of the release whose entry it takes over.
    pub replaces: Option<String>,
    download: Option<Download>,
}

/// The plugin that is being added.
struct Newcomer {
    /// Its `url` or `path`, and nothing else that an entry holds.
    source: PluginEntry,
    file: PathBuf,
    download: Option<Download>,
}

impl Addition {
    pub fn prepare(
        host: &Host,
        rules: Option<&Path>,
        source: &Path,
        sha256: Option<&str>,
    ) -> Result<Self> {
        if sha256.is_some_and(|sha256| !is_sha256(sha256)) {
            return Err(Error::usage(text!(
                "--sha256 takes 64 hexadecimal digits, as `sha256sum` prints them.",
                "--sha256 需要 64 位十六进制数字，即 `sha256sum` 输出的值。"
            )));
        }
        let (edit, (newcomer, plugin, replaces)) =
            Edit::prepare(host, rules, |document, before| {
                let newcomer = match source.to_str().filter(|source| source.contains("://")) {
                    Some(url) => Newcomer::at_url(host, &before.origin, url, sha256)?,
                    None => Newcomer::in_file(host, &before.origin, source, sha256)?,
                };
                let (plugin, replaces) = pin(host, &newcomer, document, before)?;
                Ok((newcomer, plugin, replaces))
            })?;
        // Its name may be taken.
        let profile = Profile::new(
            plugin,
            &edit.settings,
            &Pipeline::new(host, &edit.settings)?,
        );
        Ok(Self {
            edit,
            profile,
            file: newcomer.file,
            url: newcomer.source.url.as_deref().map(http::shown),
            replaces,
            download: newcomer.download,
        })
    }

    pub fn save(&mut self) -> Result<()> {
        self.edit.save()?;
        if let Some(download) = self.download.take() {
            download.keep();
        }
        Ok(())
    }
}

impl Newcomer {
    fn at_url(host: &Host, origin: &Origin, url: &str, sha256: Option<&str>) -> Result<Self> {
        if !http::is_address(url) {
            return Err(Error::usage(text!(
                "that is not an https or http address. Give one, or the path of a .wasm file.",
                "这不是 https 或 http 地址。请给出这样的地址，或 .wasm 文件的路径。"
            )));
        }
        let Some(sha256) = sha256 else {
            return Err(Error::usage(text!(
                "a plugin from a URL needs --sha256, so that only the file you mean is run. Get the hash from the plugin's author.",
                "从 URL 添加插件需要 --sha256，以确保运行的正是你要的文件。请向插件作者索取哈希值。"
            )));
        };
        let source = PluginEntry {
            url: Some(url.to_owned()),
            sha256: Some(sha256.to_owned()),
            ..PluginEntry::default()
        };
        let file = source.file(host, origin)?;
        // Even if the file is here already: other machines will depend on this address.
        let download = Some(Download::get(host, &source, &file)?);
        Ok(Self {
            source,
            file,
            download,
        })
    }

    fn in_file(host: &Host, origin: &Origin, file: &Path, sha256: Option<&str>) -> Result<Self> {
        let file = host.absolute(file);
        let shown = file.display();
        if let Some(sha256) = sha256 {
            let bytes = files::read(&file, limits::PLUGIN_BYTES)
                .map_err(|error| Error::reading(&file, error))?;
            download::verify(&shown.to_string(), &bytes, sha256)?;
        }
        // A relative path lets the folder of settings move as a whole.
        let beside = origin
            .dir()
            .and_then(|dir| file.strip_prefix(dir).ok())
            .filter(|path| !path.starts_with("~"));
        let Some(path) = beside.unwrap_or(&file).to_str() else {
            return Err(Error::usage(text!(
                "the path {shown} is not UTF-8, so rules.toml cannot hold it. Rename it.",
                "路径 {shown} 不是 UTF-8，无法写入 rules.toml。请改名。"
            )));
        };
        let source = PluginEntry {
            path: Some(path.to_owned()),
            sha256: sha256.map(str::to_owned),
            ..PluginEntry::default()
        };
        Ok(Self {
            source,
            file,
            download: None,
        })
    }

    /// Loads it with the settings and limits of `entry`.
    fn load(&self, host: &Host, entry: &PluginEntry) -> std::result::Result<Plugin, LoadError> {
        let entry = PluginEntry {
            sha256: self.source.sha256.clone(),
            ..entry.clone()
        };
        Plugin::load(host, &self.file, &entry)
    }

    fn has_file_of(&self, known: &Pinned) -> bool {
        paths::real(&known.file) == paths::real(&self.file)
    }

    /// Whether `known` is another release of it. What keeps either from loading is reported when the result is loaded.
    fn succeeds(&self, host: &Host, known: &Pinned) -> bool {
        let name = self
            .load(host, known.entry)
            .or_else(|_| self.load(host, &PluginEntry::default()))
            .ok()
            .map(|plugin| plugin.manifest.name);
        if let Some(old) = known.name(host) {
            return name == Some(old);
        }
        // All that is known of the old one is where it was.
        let is_same_place = match (&known.entry.url, &self.source.url) {
            (Some(old), Some(new)) => {
                less_version(&http::shown(old)) == less_version(&http::shown(new))
            }
            (None, None) => {
                less_version(&known.entry.file_stem()) == less_version(&self.source.file_stem())
            }
            _ => false,
        };
        (is_same_place && !known.file.exists())
            || name.is_some_and(|name| known.entry.is_likely_named(&name))
    }
}

/// `style` for `style-v1.2`.
fn less_version(place: &str) -> String {
    let is_version = |part: &&str| part.trim_start_matches('v').parse::<u32>().is_ok();
    let parts = place.split(['-', '_', '.', '/']);
    parts.filter(|part| !is_version(part)).collect()
}

/// An entry for the same plugin keeps its settings and limits, and gets the new source and hash.
/// Returns the plugin, and the source that it replaces.
fn pin(
    host: &Host,
    newcomer: &Newcomer,
    document: &mut DocumentMut,
    before: &Settings,
) -> Result<(Plugin, Option<String>)> {
    let mut all = Pinned::all(host, before)?;
    // A shared plugin that is off makes room for the operator's own version.
    all.retain(|known| {
        known.shared.is_none() || known.entry.is_enabled() || newcomer.has_file_of(known)
    });
    let same_file = all.iter().find(|known| newcomer.has_file_of(known));
    let known = same_file.or_else(|| all.iter().find(|known| newcomer.succeeds(host, known)));
    if let Some(known) = known
        && let Some(shared) = known.shared
    {
        let off = known.off_switch();
        return Err(Error::usage(text!(
            "{shared}, which your settings extend, already pins this plugin. Change it there. To run another version for yourself, first add this to your rules.toml:\n{off}",
            "你的设置所继承的 {shared} 已固定了这个插件。请在那里修改。如要在本机使用其他版本，请先在你的 rules.toml 中加入：\n{off}"
        )));
    }
    let entry = known.map_or(&newcomer.source, |known| known.entry);
    let plugin = newcomer.load(host, entry).map_err(|error| match error {
        LoadError::Broken(error) => error,
        LoadError::Rejects(reason) => Error::usage(text!(
            "{reason} Write its [[plugin]] in rules.toml with `path` (or `url` and `sha256`) and the right `settings`, then run this again to pin it.",
            "{reason}请先在 rules.toml 中写好它的 [[plugin]]（`path` 或 `url` 加 `sha256`，以及正确的 `settings`），再运行本命令来固定。";
            reason
        )),
    })?;
    let source = &newcomer.source;
    let (key, other_key) = if source.url.is_some() {
        ("url", "path")
    } else {
        ("path", "url")
    };
    let Some(table) = known.and_then(|known| edit::entry(document, "plugin", known.own?)) else {
        let table = Table::from_iter([(key, source.written()), ("sha256", &plugin.sha256)]);
        edit::append(document, "plugin", table);
        return Ok((plugin, None));
    };
    // A file keeps the operator's spelling of its path.
    if same_file.is_none() || source.url.is_some() {
        table.remove(other_key);
        edit::set(table, key, source.written());
    }
    edit::set(table, "sha256", &plugin.sha256);
    let replaced = known.filter(|_| same_file.is_none());
    Ok((plugin, replaced.map(|known| known.source(host))))
}
