//! One case of `plugin test`: a folder of skills, and the findings that it expects.

use std::path::{Path, PathBuf};

use crate::base::{Error, Host, Result, Text, files, json, limits};
use crate::commands::scope::Scope;
use crate::rules::finding::Finding;
use crate::rules::plugin::Plugin;
use crate::rules::{Input, Output, Rule};
use crate::settings::Settings;
use crate::store::answers::Answers;

const EXPECTED: &str = "expected.txt";
pub const SETTINGS: &str = "settings.toml";

pub struct Case {
    pub name: String,
    pub passed: bool,
    /// Lines of `expected.txt` that no finding answers.
    pub missed: Vec<String>,
    pub false_alarms: Vec<Alarm>,
    pub log: Vec<String>,

    pub failures: Vec<Error>,
}

pub struct Alarm {
    /// As `expected.txt` would name it.
    pub rule: String,
    pub path: String,
    pub line: usize,
    pub message: Text,
}

struct Expected {
    rule: String,
    line: Option<usize>,
}

pub fn folders(fixtures: &Path) -> Result<Vec<PathBuf>> {
    let names = files::names_in(fixtures)
        .into_iter()
        .filter(|name| !name.starts_with('.'));
    let folders: Vec<PathBuf> = names
        .map(|name| fixtures.join(name))
        .filter(|path| path.is_dir())
        .collect();
    if folders.is_empty() {
        let fixtures = fixtures.display();
        return Err(Error::usage(text!(
            "there are no cases in {fixtures}. Add a folder with a SKILL.md and an {EXPECTED}, or name another place with --fixtures.",
            "{fixtures} 中没有用例。请添加一个含 SKILL.md 和 {EXPECTED} 的文件夹，或用 --fixtures 指定其他位置。"
        )));
    }
    Ok(folders)
}

/// The plugin's settings for the case in `dir`, if it has its own.
pub fn settings(dir: &Path) -> Result<Option<toml::Table>> {
    let path = dir.join(SETTINGS);
    let text = files::read_text(&path, limits::CONFIG_BYTES)?;
    text.map(|text| text.parse())
        .transpose()
        .map_err(|error: toml::de::Error| {
            let path = path.display();
            let cause = error.message();
            Error::usage(text!(
                "{path} is not TOML: {cause}. Write it like `limit = 3`.",
                "{path} 不是 TOML：{cause}。请写成 `limit = 3` 这样的形式。"
            ))
        })
}

impl Case {
    pub fn run(host: &Host, settings: &Settings, plugin: &Plugin, dir: &Path) -> Result<Self> {
        let expected = expectations(&dir.join(EXPECTED))?;
        let mut library = Scope {
            roots: vec![dir.to_owned()],
            ..Scope::default()
        }
        .library(host, settings)?;
        if library.skills.is_empty() {
            let dir = dir.display();
            return Err(Error::usage(text!(
                "the case {dir} holds no skill. Add a SKILL.md.",
                "用例 {dir} 中没有 Skill。请添加 SKILL.md。"
            )));
        }
        for skill in library.skills.iter_mut().filter(|skill| skill.dir() == dir) {
            skill.supporting.files.retain(|file| {
                ![EXPECTED, SETTINGS]
                    .map(Path::new)
                    .contains(&file.path.as_ref())
            });
        }
        let focus = &vec![true; library.skills.len()];
        let input = Input {
            library: &library,
            settings,
            answers: &Answers::default(),
            focus,
            pair_focus: focus,
            newcomers: focus,
        };
        let output = plugin.run(&input).unwrap_or_else(|error| Output {
            failures: vec![error],
            ..Output::default()
        });
        let failures: Vec<Error> = library.errors().chain(output.failures).collect();
        let (missed, unexpected) = compare(&expected, output.findings);
        let alarm = |finding: Finding| {
            let skill = &library.skills[finding.skill];
            let path = finding
                .file
                .as_ref()
                .map_or_else(|| skill.path.clone(), |file| skill.dir().join(file));
            let rule = short(&finding.rule).to_owned();
            let message = finding.message;
            Alarm {
                rule,
                path: json::path(&path),
                line: finding.line,
                message,
            }
        };
        Ok(Self {
            name: files::file_name(dir),
            passed: missed.is_empty() && unexpected.is_empty() && failures.is_empty(),
            missed,
            false_alarms: unexpected.into_iter().map(alarm).collect(),
            log: plugin.take_log(),
            failures,
        })
    }
}

/// A rule's id without its plugin's name.
fn short(id: &str) -> &str {
    id.rsplit('/').next().unwrap_or(id)
}

fn expectations(path: &Path) -> Result<Vec<Expected>> {
    let text = files::read_text(path, limits::CONFIG_BYTES)?.unwrap_or_default();
    let lines = text
        .lines()
        .map(|line| line.split('#').next().unwrap_or_default().trim());
    let parse = |(written, number): (&str, usize)| {
        let (rule, line) = written
            .split_once(':')
            .map_or((written, None), |(rule, line)| (rule, Some(line)));
        let line = line.map(|line| line.trim().parse()).transpose().map_err(|_| {
            let path = path.display();
            Error::usage(text!(
                "{path}:{number}: `{written}` has no line number after the colon. Write `rule-id` or `rule-id:LINE`.",
                "{path}:{number}：`{written}` 的冒号后不是行号。请写成 `规则id` 或 `规则id:行号`。"
            ))
        })?;
        Ok(Expected {
            rule: short(rule.trim()).to_owned(),
            line,
        })
    };
    lines
        .zip(1..)
        .filter(|(line, _)| !line.is_empty())
        .map(parse)
        .collect()
}

/// Returns the misses and the false alarms. Each expectation needs a finding of its own; one with no line allows more.
fn compare(expected: &[Expected], mut findings: Vec<Finding>) -> (Vec<String>, Vec<Finding>) {
    let (exact, loose): (Vec<&Expected>, Vec<&Expected>) =
        expected.iter().partition(|wanted| wanted.line.is_some());
    let mut missed = Vec::new();
    for Expected { rule, line } in exact.iter().chain(&loose) {
        let answers = |finding: &Finding| {
            short(&finding.rule) == rule && line.is_none_or(|line| line == finding.line)
        };
        match findings.iter().position(answers) {
            Some(at) => drop(findings.remove(at)),
            None => missed.push(line.map_or_else(|| rule.clone(), |line| format!("{rule}:{line}"))),
        }
    }
    findings.retain(|finding| {
        !loose
            .iter()
            .any(|wanted| wanted.rule == short(&finding.rule))
    });
    findings.sort_by(|a, b| (a.skill, &a.file, a.line).cmp(&(b.skill, &b.file, b.line)));
    (missed, findings)
}
