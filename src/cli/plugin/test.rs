//! `plugin test`

use std::path::PathBuf;

use serde::Serialize;

use crate::base::error::Status;
use crate::base::{Result, Text, json};
use crate::cli::Context;
use crate::commands::plugin::fixture::{self, Case};
use crate::commands::plugin::test;
use crate::settings::{Origin, Settings};

/// Run a plugin on its fixtures, and compare its findings with what they expect
///
/// Each folder in fixtures/ is a case: a skill, or several, and expected.txt with one `rule-id` or `rule-id:LINE` a line.
/// A settings.toml there holds the plugin's settings for that case.
#[derive(clap::Args)]
#[command(after_help = examples![
    "plugin test   # The project in this folder",
    "plugin test house_style.wasm --fixtures cases",
])]
pub struct Arguments {
    /// A project that has been built, or a .wasm file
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
    cases: Vec<CaseView<'a>>,
    stale: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CaseView<'a> {
    name: &'a str,
    passed: bool,
    missed: &'a [String],
    false_alarms: Vec<AlarmView<'a>>,
    log: &'a [String],
}

#[derive(Serialize)]
struct AlarmView<'a> {
    rule: &'a str,
    path: &'a str,
    line: usize,
    message: String,
}

impl<'a> CaseView<'a> {
    fn new(context: &Context, case: &'a Case) -> Self {
        let alarms = case.false_alarms.iter().map(|alarm| AlarmView {
            rule: &alarm.rule,
            path: &alarm.path,
            line: alarm.line,
            message: context.say(&alarm.message),
        });
        Self {
            name: &case.name,
            passed: case.passed,
            missed: &case.missed,
            false_alarms: alarms.collect(),
            log: &case.log,
        }
    }
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        // A test must not depend on the settings of whoever runs it, unless they are named.
        let defaults = Settings::from_origin(Origin::default())?;
        let settings = if context.global.rules.is_some() {
            context.settings()?
        } else {
            &defaults
        };
        let plugin_settings = self.settings.unwrap_or_default();
        let test::Tested {
            name,
            file,
            cases,
            stale,
        } = test::run(
            &context.host,
            settings,
            &self.plugin,
            self.fixtures.as_deref(),
            &plugin_settings,
        )?;
        let passed = cases.iter().filter(|case| case.passed).count();
        context.emit(
            &View {
                plugin: &name,
                path: json::path(&file),
                cases: cases
                    .iter()
                    .map(|case| CaseView::new(context, case))
                    .collect(),
                stale: stale.is_some(),
            },
            || {
                let failed = cases.len() - passed;
                let total = text!(
                    "{passed} passed, {failed} failed",
                    "{passed} 个通过，{failed} 个失败"
                );
                cases
                    .iter()
                    .flat_map(describe)
                    .chain([total])
                    .map(|line| context.prose(&line) + "\n")
                    .collect()
            },
        )?;
        if let Some(test::Stale { source, command }) = stale {
            let source = context.shown_path(&source);
            context.note(&context.say(&text!(
                "warning: the build is stale: {source} has changed since, so these results are the old code's. Run: {command}",
                "警告：构建已过期：{source} 在构建之后有改动，以上是旧代码的结果。请运行：{command}"
            )));
        }
        let status = if passed == cases.len() {
            Status::Done
        } else {
            Status::Findings
        };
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
    lines.extend(
        case.missed
            .iter()
            .map(|expected| text!("  missed: {expected}", "  漏报：{expected}")),
    );
    lines.extend(case.false_alarms.iter().map(|alarm| {
        let fixture::Alarm { rule, line, path, message } = alarm;
        text!("  false alarm: {rule}:{line} in {path}: {message}", "  误报：{rule}:{line}，位于 {path}：{message}"; message)
    }));
    lines.extend(
        case.log
            .iter()
            .map(|line| Text::same(format!("  log: {line}"))),
    );
    lines
}
