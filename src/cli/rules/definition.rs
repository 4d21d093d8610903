//! What `rules explain` shows of a rule's entry in the settings.

use serde::Serialize;

use crate::base::Text;
use crate::settings::rules::{RuleEntry, StepsEntry};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Definition<'a> {
    scope: Vec<&'a str>,
    files: &'a [String],
    phrases: &'a [String],
    regex: Option<&'a str>,
    steps: Option<&'a StepsEntry>,
    unless: Option<&'a str>,
    made_up: Option<&'a str>,
    soften: bool,
    max_lines: Option<usize>,
    allow_hosts: Option<&'a [String]>,
    required: bool,
    secret: bool,
    replace: Option<&'a str>,
    agents: &'a [String],
    paths: &'a [String],
    skip: &'a [String],
}

impl<'a> Definition<'a> {
    pub fn of(entry: &'a RuleEntry) -> Self {
        Self {
            scope: if entry.has_pattern() {
                entry.scope_names()
            } else {
                Vec::new()
            },
            files: &entry.files,
            phrases: &entry.phrases,
            regex: entry.regex.as_deref(),
            steps: entry.steps.as_ref(),
            unless: entry.unless.as_deref(),
            made_up: entry.made_up.as_deref(),
            soften: entry.soften,
            max_lines: entry.max_lines,
            allow_hosts: entry.allow_hosts.as_deref(),
            required: entry.required,
            secret: entry.secret,
            replace: entry.replace.as_deref(),
            agents: &entry.agents,
            paths: &entry.paths,
            skip: &entry.skip,
        }
    }

    /// A line for each key that is set.
    pub fn lines(&self) -> Vec<Text> {
        let list = |words: &[String]| (!words.is_empty()).then(|| words.join(", "));
        let verb = if self.required {
            text!("Requires", "必须包含")
        } else {
            text!("Forbids", "禁止")
        };
        let hosts = self
            .allow_hosts
            .map(|hosts| list(hosts).unwrap_or("[]".to_owned()));
        let rows = [
            (
                text!("Scope", "范围"),
                (!self.scope.is_empty()).then(|| self.scope.join(", ")),
            ),
            (text!("Only these files", "仅限这些文件"), list(self.files)),
            (
                text!("Only for these agents", "仅限这些智能体"),
                list(self.agents),
            ),
            (
                text!("Only at these paths", "仅限这些路径"),
                list(self.paths),
            ),
            (text!("Skips", "跳过"), list(self.skip)),
            (verb.clone(), list(self.phrases)),
            (verb, self.regex.map(str::to_owned)),
            (
                text!("First step", "第一步"),
                self.steps.map(|steps| steps.first.clone()),
            ),
            (
                text!("Second step", "第二步"),
                self.steps.map(|steps| steps.then.clone()),
            ),
            (
                text!("Made up if it has", "含有以下内容则视为虚构"),
                self.made_up.map(str::to_owned),
            ),
            (
                text!("Most lines", "行数上限"),
                self.max_lines.map(|most| most.to_string()),
            ),
            (text!("Allowed hosts", "允许的主机"), hosts),
            (text!("Unless", "例外"), self.unless.map(str::to_owned)),
            (
                text!("Replaces with", "替换为"),
                self.replace.map(|text| format!("{text:?}")),
            ),
        ];
        let mut lines = Vec::new();
        for (label, value) in rows {
            lines.extend(
                value.map(|value| text!("{label}: {value}\n", "{label}：{value}\n"; label)),
            );
        }
        if self.soften {
            lines.push(text!(
                "In a test file, or shown as something to reject, a match is at most a warning.\n",
                "位于测试文件中或作为应拒绝的示例出现时，最多只是警告。\n"
            ));
        }
        if self.secret {
            lines.push(text!(
                "What matches is masked as a secret.\n",
                "匹配的内容会作为密钥遮盖。\n"
            ));
        }
        lines
    }
}
