//! `plugin test`

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::fixture::{
    Case, {self},
};
use crate::base::error::Status;
use crate::base::{Error, Host, Result, Text, files, json, limits};
use crate::cli::Context;
use crate::rules::plugin::{LoadError, Plugin};
use crate::settings::plugins::PluginEntry;
use crate::settings::{Origin, Settings};
use crate::text::escape;

const TARGET: &str = "wasm32-unknown-unknown";

/// Run a plugin on its fixtures, and compare its findings with what they expect
///
/// Each folder in fixtures/ is a case: a skill, or several, and expected.txt with one `rule-id` or `rule-id:LINE` a line.
#[derive(clap::Args)]
#[command(after_help = examples![
    "plugin test   # The project in this folder",
    "plugin test house_style.wasm --fixtures cases",
])]
pub struct Arguments {
    /// A Rust project that has been built, or a .wasm file
    #[arg(default_value = ".")]
    plugin: PathBuf,
    /// The folder of cases [default: the project's fixtures; for a file, ./fixtures]
    #[arg(long, value_name = "DIR")]
    fixtures: Option<PathBuf>,
    /// The plugin's settings, such as 'limit = 3'
    #[arg(long, value_name = "TOML")]
    settings: Option<String>,
}

#[derive(Serialize)]
struct View<'a> {
    plugin: &'a str,
    path: String,
    cases: &'a [Case],
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let (host, named) = (&context.host, context.host.absolute(&self.plugin));
        let (file, project) = if named.is_dir() { (built(host, &named)?, &named) } else { (named.clone(), &host.cwd) };
        let fixtures = self.fixtures.map_or_else(|| project.join("fixtures"), |dir| host.absolute(dir));
        let settings = self.settings.unwrap_or_default().parse().map_err(|error: toml::de::Error| {
            let cause = error.message();
            Error::usage(text!(
                "--settings is not TOML: {cause}. Write it like 'limit = 3'.",
                "--settings 不是 TOML：{cause}。请写成 'limit = 3' 这样的形式。"
            ))
        })?;
        let entry = PluginEntry { settings, ..PluginEntry::default() };
        let plugin = Plugin::load(host, &file, &entry).map_err(|error| match error {
            LoadError::Broken(error) => error,
            LoadError::Rejects(reason) => Error::usage(
                text!("{reason} Give others with --settings.", "{reason}请用 --settings 另行指定。"; reason),
            ),
        })?;
        // A test must not depend on the settings of whoever runs it, unless they are named.
        let defaults = Settings::from_origin(Origin::default())?;
        let settings = if context.global.rules.is_some() { context.settings()? } else { &defaults };
        let run = |dir: &PathBuf| Case::run(context, settings, &plugin, dir);
        let cases = fixture::folders(&fixtures)?.iter().map(run).collect::<Result<Vec<_>>>()?;
        let passed = cases.iter().filter(|case| case.passed).count();
        context.emit(&View { plugin: &plugin.manifest.name, path: json::path(&file), cases: &cases }, || {
            let failed = cases.len() - passed;
            let total = text!("{passed} passed, {failed} failed", "{passed} 个通过，{failed} 个失败");
            cases.iter().flat_map(describe).chain([total]).map(|line| context.say(&line) + "\n").collect()
        })?;
        let status = if passed == cases.len() { Status::Done } else { Status::Findings };
        Ok(status.max(context.complain(cases.into_iter().flat_map(|case| case.failures))))
    }
}

fn describe(case: &Case) -> Vec<Text> {
    let name = &case.name;
    let mut lines = vec![if case.passed {
        text!("ok      {name}", "通过  {name}")
    } else {
        text!("FAILED  {name}", "失败  {name}")
    }];
    lines.extend(case.missed.iter().map(|expected| text!("  missed: {expected}", "  漏报：{expected}")));
    lines.extend(case.false_alarms.iter().map(|alarm| {
        let fixture::Alarm { rule, line, path, message } = alarm;
        text!("  false alarm: {rule}:{line} in {path}: {message}", "  误报：{rule}:{line}，位于 {path}：{message}")
    }));
    lines.extend(case.log.iter().map(|line| Text::same(format!("  log: {line}"))));
    lines
}

/// Where cargo put the project's plugin.
fn built(host: &Host, project: &Path) -> Result<PathBuf> {
    let (manifest, shown) = (project.join("Cargo.toml"), project.display());
    let cargo = files::read_text(&manifest, limits::CONFIG_BYTES)?.and_then(|text| text.parse::<toml::Table>().ok());
    let name = ["lib", "package"].iter().find_map(|table| cargo.as_ref()?.get(*table)?.get("name")?.as_str());
    let Some(name) = name else {
        return Err(Error::usage(text!(
            "{shown} has no Cargo.toml that names a package. Name a plugin's project folder, or its .wasm file.",
            "{shown} 中没有写明包名的 Cargo.toml。请指定插件的项目文件夹或 .wasm 文件。"
        )));
    };
    let targets: Vec<PathBuf> = match host.var("CARGO_TARGET_DIR") {
        Some(dir) => vec![project.join(dir), host.absolute(dir)],
        // A member of a workspace is built into the workspace's folder.
        None => {
            project.ancestors().filter(|dir| dir.join("Cargo.toml").is_file()).map(|dir| dir.join("target")).collect()
        }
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
