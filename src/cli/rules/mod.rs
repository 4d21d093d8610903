//! `rules`

mod definition;
mod show;

use definition::Definition;
use serde::Serialize;

use super::{Context, table};
use crate::base::error::{Status, suggestion};
use crate::base::{Error, Language, Result, Text, json};
use crate::rules::{About, Kind};
use crate::settings::Settings;
use crate::settings::rules::{Examples, RuleEntry, Severity};

/// List, explain and test the rules
#[derive(clap::Args)]
#[command(after_help = examples!["rules list", "rules explain missing-file", "rules test --rules team.toml"])]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List every rule in the order in which they run, plugins' included
    #[command(after_help = examples!["rules list"])]
    List,
    /// Say what a rule finds, why it matters and how to mend it
    #[command(after_help = examples!["rules explain missing-file"])]
    Explain { id: String },
    /// Try the rules written in TOML on their examples
    #[command(after_help = examples!["rules test", "rules test no-sudo --rules team.toml"])]
    Test {
        /// Only these rules
        #[arg(value_name = "ID")]
        ids: Vec<String>,
    },
    /// Print the settings in force, and where each came from
    #[command(after_help = examples!["rules show", "rules show scan.ignore", "rules show --all --format json"])]
    Show(show::Arguments),
    /// Print the JSON Schema of rules.toml, for editors
    #[command(after_help = examples!["rules schema"])]
    Schema,
}

#[derive(Serialize)]
struct Rules<T> {
    rules: Vec<T>,
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    kind: Kind,
    severity: Severity,
    enabled: bool,
    summary: &'a str,
    consequence: &'a str,
    help: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    examples: Option<&'a Examples>,
    /// Only in `explain`.
    #[serde(skip_serializing_if = "Option::is_none")]
    definition: Option<Definition<'a>>,
}

use crate::commands::test_rules::{self, Tested};

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        if let Action::Show(show) = &self.action {
            return show.run(context);
        }
        if let Action::Schema = self.action {
            return context
                .print_raw(&json::pretty(&schemars::schema_for!(Settings))?)
                .map(|()| Status::Done);
        }
        let settings = context.settings()?;
        let pipeline = context.pipeline()?;
        let catalogue = pipeline.catalogue();
        let language = context.language();
        let mut rules: Vec<Row> = catalogue
            .iter()
            .map(|(about, on)| Row::new(about, *on, settings, language))
            .collect();
        match &self.action {
            Action::Explain { id } => {
                if pipeline.absent.failures.is_empty() {
                    refuse_unknown(std::slice::from_ref(id), &rules)?;
                }
                rules.retain(|row| row.id == id);
                let entry = settings.rules.iter().find(|entry| entry.id == *id);
                for row in &mut rules {
                    row.definition = entry.map(Definition::of);
                }
                let view = Rules { rules };
                context.emit(&view, || {
                    view.rules
                        .iter()
                        .map(|row| context.wrap(&explain(row, settings, language)))
                        .collect()
                })?;
            }
            Action::Test { ids } => {
                return refuse_unknown(ids, &rules).and_then(|()| test(context, settings, ids));
            }
            Action::List | Action::Show(_) | Action::Schema => {
                let view = Rules { rules };
                context.emit(&view, || list(context, &view.rules))?;
            }
        }
        Ok(context.complain(pipeline.absent.failures))
    }
}

impl<'a> Row<'a> {
    fn new(about: &'a About, enabled: bool, settings: &'a Settings, language: Language) -> Self {
        let [summary, consequence, help] =
            [&about.summary, &about.consequence, &about.help].map(|text| text.get(language));
        let examples = pattern_of(settings, &about.id).map(|entry| &entry.examples);
        Self {
            id: &about.id,
            kind: about.kind,
            severity: about.severity,
            enabled,
            summary,
            consequence,
            help,
            examples,
            definition: None,
        }
    }

    fn state(&self, language: Language) -> &'static str {
        if self.enabled {
            self.severity.label()
        } else {
            language.pick("off", "已关闭")
        }
    }

    fn kind(&self, language: Language) -> &'static str {
        match self.kind {
            Kind::BuiltIn => language.pick("built-in", "内置"),
            Kind::Toml => "TOML",
            Kind::Plugin => language.pick("plugin", "插件"),
        }
    }
}

fn pattern_of<'a>(settings: &'a Settings, id: &str) -> Option<&'a RuleEntry> {
    settings
        .rules
        .iter()
        .find(|entry| entry.id == id && entry.has_pattern())
}

fn refuse_unknown(ids: &[String], rules: &[Row]) -> Result<()> {
    let Some(id) = ids.iter().find(|id| !rules.iter().any(|row| row.id == *id)) else {
        return Ok(());
    };
    let hint = suggestion(id, rules.iter().map(|row| row.id));
    Err(Error::usage(
        text!("there is no rule `{id}`.{hint} `skill-guardian rules list` shows them all.", "没有规则 `{id}`。{hint}可用 `skill-guardian rules list` 查看全部。"; hint),
    ))
}

fn list(context: &Context, rules: &[Row]) -> String {
    let language = context.language();
    let cells = |row: &Row| {
        [row.id, row.state(language), row.kind(language), row.summary]
            .map(str::to_owned)
            .to_vec()
    };
    let heading =
        table::heading(language.pick("RULE|SEVERITY|KIND|FINDS", "规则|级别|类型|检查内容"));
    context.table([heading].into_iter().chain(rules.iter().map(cells)))
}

fn explain(row: &Row, settings: &Settings, language: Language) -> String {
    let Row {
        id,
        summary,
        consequence,
        help,
        ..
    } = row;
    let state = row.state(language);
    let kind = row.kind(language);
    let mut parts = vec![text!(
        "{id} ({kind}, {state})\n\n{summary}\n\nSo: {consequence}\nFix: {help}\n",
        "{id}（{kind}，{state}）\n\n{summary}\n\n影响：{consequence}\n修复：{help}\n"
    )];
    let keys = row
        .definition
        .as_ref()
        .map(Definition::lines)
        .unwrap_or_default();
    if !keys.is_empty() {
        parts.push(Text::same("\n"));
        parts.extend(keys);
    }
    if let Some(entry) = pattern_of(settings, id) {
        parts.extend(
            entry
                .examples
                .matching
                .iter()
                .map(|example| text!("Matches: {example:?}\n", "匹配：{example:?}\n")),
        );
        parts.extend(
            entry
                .examples
                .not_matching
                .iter()
                .map(|example| text!("Does not match: {example:?}\n", "不匹配：{example:?}\n")),
        );
    }
    parts.push(text!(
        "\nTo silence it, in rules.toml:\n  [[rule]]\n  id = {id:?}\n  skip = [\"one-skill\"]   # or: enabled = false\n",
        "\n如需关闭，在 rules.toml 中写：\n  [[rule]]\n  id = {id:?}\n  skip = [\"某个 Skill\"]   # 或：enabled = false\n"
    ));
    parts.iter().map(|part| part.get(language)).collect()
}

fn test(context: &Context, settings: &Settings, ids: &[String]) -> Result<Status> {
    let view = Rules {
        rules: test_rules::run(settings, ids)?,
    };
    context.emit(&view, || {
        let mut lines = Vec::new();
        for tested @ Tested { id, examples, .. } in &view.rules {
            lines.push(match (examples, tested.passes()) {
                (0, _) => text!("none  {id} has no examples", "未测  {id} 没有示例"),
                (_, true) => text!(
                    "ok    {id} (examples: {examples})",
                    "通过  {id}（{examples} 个示例）"
                ),
                (_, false) => text!("FAIL  {id}", "失败  {id}"),
            });
            lines.extend(
                tested
                    .misses
                    .iter()
                    .map(|text| text!("        missed: {text:?}", "        漏报：{text:?}")),
            );
            lines.extend(
                tested
                    .false_alarms
                    .iter()
                    .map(|text| text!("        false alarm: {text:?}", "        误报：{text:?}")),
            );
        }
        lines
            .iter()
            .map(|line| context.prose(line) + "\n")
            .collect()
    })?;
    Ok(if view.rules.iter().all(Tested::passes) {
        Status::Done
    } else {
        Status::Findings
    })
}
