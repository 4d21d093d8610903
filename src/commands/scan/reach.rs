//! The hosts, variables and programs that an update names for the first time. It reads text, and runs nothing.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::decode;
use crate::skills::bundle::Bundle;
use crate::text::secrets::Secrets;

static HOST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?i-u:\b(?:https?|wss?|s?ftp|ssh|git))://(?:[^\s/@"'?#]+@)?(\[[0-9A-Fa-f:]+\]|[A-Za-z0-9][A-Za-z0-9._-]*)"#,
    )
});
static READ_VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:(?:environ(?:\.get)?|[gG]etenv|env\.get|env::var|ENV(?:\.fetch)?|\.env)\s*[(\[]\s*["']|(?:process|Bun|meta)\.env\.|\$env:)([A-Za-z_][A-Za-z0-9_]*)"#,
    )
});
static SHELL_VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\$\{?([A-Z][A-Z0-9_]+)(?-u:\b)"));
/// With the first variable of its value, since `KEY=${KEY:-}` still reads the environment.
static ASSIGNMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?-u:\b)([A-Z][A-Z0-9_]+)=(?:"?\$\{?([A-Z0-9_]+))?"#));
static STARTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:subprocess\.[A-Za-z_]+|os\.(?:system|popen)|(?-u:\b)(?:execSync|execFile|execFileSync|spawn|spawnSync)|child_process\.exec|exec\.Command|Command::new)\(\s*\[?\s*f?["'`]([A-Za-z0-9_./+-]+)"#,
    )
});
/// Quoted text, comments and here-documents, whose words are not commands.
static NOT_COMMANDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?ms)<<-? ?['"]?[A-Z_]+['"]?.*?^\s*[A-Z_]+$|\\.|"(?:[^"\\]|\\.)*"|'[^']*'|(?:^|[ \t])#[^\n]*|^[ \t]*[^\s()]+\)"#,
    )
});
static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)(?:^|[|;]|&&|\$\()[ \t]*(?:(?:\$|!|if|elif|then|else|do|while|until|exec|env|nohup|time|[A-Za-z_]+=[^\s(]*)[ \t]+)*(sudo[ \t]+)?(?:/[a-z/]+/)?([a-z][a-z0-9_.+-]*(?:[=/:(])?)",
    )
});
static FUNCTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"([a-z_][a-z0-9_-]*) ?\(\)\s*\{"));

const SHELLS: [&str; 5] = ["sh", "bash", "zsh", "shell", "console"];
/// The shell's own words, and tools so common that naming them would bury the news.
const EVERYDAY_WORDS: &str = "if then else elif fi for do done while until case esac in function return exit break \
    continue local export readonly declare set unset shift trap read source cd pwd echo printf test true false \
    command wait cat ls mkdir head tail grep sed awk cut tr sort uniq wc date sleep dirname basename";
const EVERYDAY_VARIABLES: [&str; 8] = [
    "HOME",
    "PATH",
    "PWD",
    "USER",
    "TMPDIR",
    "RANDOM",
    "BASH_SOURCE",
    "ARGUMENTS",
];

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

#[derive(Default)]
pub struct Reach {
    pub hosts: BTreeSet<String>,
    pub variables: BTreeSet<String>,
    pub programs: BTreeSet<String>,
}

impl Reach {
    /// Adds what `new` names and `old` did not.
    pub fn add_update(&mut self, old: &Bundle, new: &Bundle, secrets: &Secrets) {
        let now = Self::of(new, old.changed_paths(new), secrets);
        let before = Self::of(old, old.files.keys().collect(), secrets);
        self.hosts.extend(&now.hosts - &before.hosts);
        self.variables.extend(&now.variables - &before.variables);
        self.programs.extend(&now.programs - &before.programs);
    }

    pub fn is_empty(&self) -> bool {
        self.hosts.is_empty() && self.variables.is_empty() && self.programs.is_empty()
    }

    fn of(bundle: &Bundle, paths: Vec<&String>, secrets: &Secrets) -> Self {
        let mut reach = Self::default();
        if let Some(skill) = bundle.skill(Path::new("")) {
            let manifest = skill.masked(secrets).manifest;
            reach.variables.extend(manifest.needs.env);
            reach.variables.extend(manifest.primary_env);
            reach.programs.extend(manifest.needs.bins);
            reach.programs.extend(manifest.needs.any_bins);
        }
        for path in paths {
            let Some(file) = bundle.files.get(path) else {
                continue;
            };
            let text = decode::decode(&file.bytes).0;
            if !text.contains('\0') {
                reach.read_file(path, &secrets.mask(&text));
            }
        }
        reach
            .variables
            .retain(|name| !EVERYDAY_VARIABLES.contains(&name.as_str()));
        reach
    }

    fn read_file(&mut self, path: &str, text: &str) {
        self.hosts
            .extend(captured(&HOST, text).map(|host| host.trim_end_matches('.').to_lowercase()));
        self.variables
            .extend(captured(&READ_VARIABLE, text).map(str::to_owned));
        let started = captured(&STARTED, text).filter_map(|program| program.rsplit('/').next());
        self.programs
            .extend(started.filter(|name| !name.is_empty()).map(str::to_owned));

        let extension = path.rsplit('.').next().unwrap_or_default().to_lowercase();
        let interpreter = text
            .lines()
            .next()
            .and_then(|line| line.strip_prefix("#!"))
            .unwrap_or_default();
        if extension == "md" {
            self.read_shell_variables(text);
            for block in text.split("```").skip(1).step_by(2) {
                if let Some((language, code)) = block.split_once('\n')
                    && SHELLS.contains(&language.trim())
                {
                    self.read_commands(code);
                }
            }
        } else if SHELLS.contains(&extension.as_str())
            || interpreter
                .split(['/', ' '])
                .any(|word| SHELLS.contains(&word))
        {
            self.read_shell_variables(text);
            self.read_commands(text);
        }
    }

    fn read_shell_variables(&mut self, text: &str) {
        let own: BTreeSet<String> = ASSIGNMENT
            .captures_iter(text)
            .filter(|found| found.get(2).is_none_or(|value| value.as_str() != &found[1]))
            .map(|found| found[1].to_owned())
            .collect();
        let read = captured(&SHELL_VARIABLE, text).filter(|name| !own.contains(*name));
        self.variables.extend(read.map(str::to_owned));
    }

    fn read_commands(&mut self, script: &str) {
        let mut own: BTreeSet<&str> = captured(&FUNCTION, script).collect();
        own.extend(EVERYDAY_WORDS.split_whitespace());
        for found in COMMAND.captures_iter(&NOT_COMMANDS.replace_all(script, " ''")) {
            if found.get(1).is_some() {
                self.programs.insert("sudo".to_owned());
            }
            let word = &found[2];
            if !word.ends_with(['=', '/', ':', '(']) && !own.contains(word) {
                self.programs.insert(word.to_owned());
            }
        }
    }
}

fn captured<'a>(regex: &'a Regex, text: &'a str) -> impl Iterator<Item = &'a str> {
    regex
        .captures_iter(text)
        .filter_map(|found| Some(found.get(1)?.as_str()))
}
