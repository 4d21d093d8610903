//! Runs a plugin on its fixtures.

use std::path::{Path, PathBuf};

use super::fixture::{
    Case, {self},
};
use crate::base::{Error, Host, Result, files, limits};
use crate::rules::plugin::{LoadError, Plugin};
use crate::settings::Settings;
use crate::settings::plugins::PluginEntry;
use crate::text::escape;

const TARGET: &str = "wasm32-unknown-unknown";

pub struct Tested {
    pub name: String,
    pub file: PathBuf,
    pub cases: Vec<Case>,
}

/// `plugin` is a built project or a `.wasm` file, and `plugin_settings` is TOML.
pub fn run(
    host: &Host,
    settings: &Settings,
    plugin: &Path,
    fixtures: Option<&Path>,
    plugin_settings: &str,
) -> Result<Tested> {
    let named = host.absolute(plugin);
    let (file, project) = if named.is_dir() {
        (built(host, &named)?, &named)
    } else {
        (named.clone(), &host.cwd)
    };
    let fixtures = fixtures.map_or_else(|| project.join("fixtures"), |dir| host.absolute(dir));
    let own_settings = plugin_settings.parse().map_err(|error: toml::de::Error| {
        let cause = error.message();
        Error::usage(text!(
            "--settings is not TOML: {cause}. Write it like 'limit = 3'.",
            "--settings 不是 TOML：{cause}。请写成 'limit = 3' 这样的形式。"
        ))
    })?;
    let entry = PluginEntry {
        settings: own_settings,
        ..PluginEntry::default()
    };
    let plugin = Plugin::load(host, &file, &entry).map_err(|error| match error {
        LoadError::Broken(error) => error,
        LoadError::Rejects(reason) => {
            Error::usage(text!("{reason} Give others with --settings.", "{reason}请用 --settings 另行指定。"; reason))
        }
    })?;
    let mut cases = Vec::new();
    for dir in fixture::folders(&fixtures)? {
        cases.push(Case::run(host, settings, &plugin, &dir)?);
    }
    Ok(Tested {
        name: plugin.manifest.name.clone(),
        file,
        cases,
    })
}

/// Where cargo put the project's plugin.
fn built(host: &Host, project: &Path) -> Result<PathBuf> {
    let manifest = project.join("Cargo.toml");
    let shown = project.display();
    let cargo = files::read_text(&manifest, limits::CONFIG_BYTES)?
        .map(|text| text.parse::<toml::Table>())
        .transpose()
        .map_err(|error| {
            let cause = error.message();
            Error::usage(text!(
                "the Cargo.toml in {shown} is not valid TOML: {cause}. Correct it.",
                "{shown} 中的 Cargo.toml 不是合法的 TOML：{cause}。请修正。"
            ))
        })?;
    let name = ["lib", "package"]
        .iter()
        .find_map(|table| cargo.as_ref()?.get(*table)?.get("name")?.as_str());
    let Some(name) = name else {
        return Err(Error::usage(text!(
            "{shown} has no Cargo.toml that names a package. Name a plugin's project folder, or its .wasm file.",
            "{shown} 中没有写明包名的 Cargo.toml。请指定插件的项目文件夹或 .wasm 文件。"
        )));
    };
    let targets: Vec<PathBuf> = match host.var("CARGO_TARGET_DIR") {
        Some(dir) => vec![project.join(dir), host.absolute(dir)],
        // A member of a workspace is built into the workspace's folder.
        None => project
            .ancestors()
            .filter(|dir| dir.join("Cargo.toml").is_file())
            .map(|dir| dir.join("target"))
            .collect(),
    };
    let file = format!("{}.wasm", name.replace('-', "_"));
    targets.iter().map(|dir| dir.join(TARGET).join("release").join(&file)).find(|path| path.is_file()).ok_or_else(
        || {
            let folder = escape::shell(&project.to_string_lossy());
            Error::usage(text!(
                "{file} has not been built. Run: cd {folder} && cargo build --release --target {TARGET}",
                "{file} 尚未构建。请运行：cd {folder} && cargo build --release --target {TARGET}"
            ))
        },
    )
}
