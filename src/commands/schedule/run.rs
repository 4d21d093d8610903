//! Runs our own commands as children, so that a crash or a hang in one is seen and outlived.

use std::path::Path;
use std::time::Duration;

use super::record::{Ending, Record, Run};
use crate::base::error::Status;
use crate::base::{Error, Host, Language, Result, json, process};
use crate::commands::scope::Scope;
use crate::store::program;
use crate::text::{escape, words};

/// Long enough for a local model to write a first set of guides, and over before the next day's run.
const PATIENCE: Duration = Duration::from_secs(12 * 60 * 60);

/// Our executable, with flags that mean the same from any working directory.
pub struct OwnCommand {
    program: String,
    pub flags: Vec<String>,
    /// The flags for `usage`, which takes no folders. `None` where the job is about folders, and not agents.
    usage_flags: Option<Vec<String>>,
}

pub struct Outcome {
    pub stdout: String,
    pub stderr: String,
    pub status: Status,
}

impl OwnCommand {
    pub fn new(host: &Host, scope: &Scope, language: Option<Language>) -> Result<Self> {
        let out = scope
            .out
            .clone()
            .or_else(|| (!scope.roots.is_empty()).then(|| "user-guides".into()));
        let named = scope.roots.iter().map(|root| ("--root", root));
        let named = named.chain(out.iter().map(|out| ("--out", out)));
        let mut flags = Vec::new();
        for (flag, path) in named {
            flags.extend([flag.to_owned(), as_text(&host.absolute(path))?]);
        }
        let mut common = Vec::new();
        if let Some(file) = &scope.rules {
            common.extend(["--rules".to_owned(), as_text(&host.absolute(file))?]);
        }
        if let Some(language) = language {
            common.extend(["--language", language.code()].map(str::to_owned));
        }
        flags.extend_from_slice(&common);
        Ok(Self {
            program: as_text(&program::link_or(host, &program::running()?))?,
            flags,
            usage_flags: scope.roots.is_empty().then_some(common),
        })
    }

    pub fn run(&self, host: &Host, step: &[&str], language: Language) -> Outcome {
        self.run_with(host, step, &self.flags, language)
    }

    /// Counts uses before an agent deletes its transcripts. The counts are no news.
    fn keep_counts(&self, host: &Host, language: Language) -> Option<Outcome> {
        let outcome = self.run_with(host, &["usage"], self.usage_flags.as_ref()?, language);
        Some(Outcome {
            stdout: String::new(),
            ..outcome
        })
    }

    fn run_with(
        &self,
        host: &Host,
        step: &[&str],
        flags: &[String],
        language: Language,
    ) -> Outcome {
        let mut command = process::command(host, &[&self.program]);
        command.args(step).args(flags);
        let (stdout, cause) = match process::run(command, &[], PATIENCE) {
            Ok(process::Finished {
                code: Some(code @ 0..=3),
                stdout,
                stderr,
            }) => {
                let known = [Status::Done, Status::Findings, Status::Usage];
                let status = known
                    .into_iter()
                    .find(|&status| status as i32 == code)
                    .unwrap_or(Status::Incomplete);
                return Outcome {
                    stdout,
                    stderr,
                    status,
                };
            }
            Ok(crashed) => (
                crashed.stdout.clone(),
                crashed.into_stdout().err().unwrap_or_default(),
            ),
            Err(cause) => (String::new(), cause),
        };
        let step = step.join(" ");
        let message = text!(
            "error: `{step}` did not finish: {cause}. Run it by hand to see why.\n",
            "错误：`{step}` 未能完成：{cause}。请手动运行以查看原因。\n";
            cause
        );
        Outcome {
            stdout,
            stderr: message.get(language).to_owned(),
            status: Status::Incomplete,
        }
    }

    /// Runs the job's steps, each even if the one before failed, and records the run. A record that cannot be kept
    /// does not stop them.
    pub fn run_job(&self, host: &Host, evolve: bool, language: Language) -> (Outcome, Result<()>) {
        let now = || host.now().strftime("%Y-%m-%dT%H:%M:%S%:z").to_string();
        let started = now();
        let record = |ended| {
            Record::update(host, |it| {
                it.last_run = Some(Run {
                    started: started.clone(),
                    ended,
                })
            })
        };
        let opened = record(None);
        let mut all = Outcome {
            stdout: String::new(),
            stderr: String::new(),
            status: Status::Done,
        };
        // The scan comes after `evolve`, so that the guides follow what was deployed or pulled.
        for step in evolve
            .then_some(&["evolve", "run"][..])
            .into_iter()
            .chain([&["scan"][..]])
        {
            let Outcome {
                stdout,
                stderr,
                status,
            } = self.run(host, step, language);
            all.stdout += &format!(
                "{}{stdout}",
                if all.stdout.is_empty() || stdout.is_empty() {
                    ""
                } else {
                    "\n"
                }
            );
            all.stderr += &stderr;
            all.status = all.status.max(status);
        }
        if let Some(counted) = self.keep_counts(host, language)
            && counted.status != Status::Done
        {
            // What kept the scan from a file or a setting has been told already.
            let told = all.stderr.clone();
            let lines = counted.stderr.split_inclusive('\n');
            all.stderr.extend(lines.filter(|line| !told.contains(line)));
            all.status = all.status.max(counted.status);
        }
        let error = (all.status != Status::Done)
            .then(|| words::clip(&escape::line(&all.stderr), 500).to_string());
        let ending = Ending {
            at: now(),
            status: all.status as u8,
            news: !all.stdout.trim().is_empty(),
            error,
        };
        (all, opened.and(record(Some(ending))))
    }
}

pub(super) fn as_text(path: &Path) -> Result<String> {
    path.to_str().map(str::to_owned).ok_or_else(|| {
        let path = json::path(path);
        Error::usage(text!(
            "the path {path} is not UTF-8, so it cannot be passed on. Rename it, or name a link to it.",
            "路径 {path} 不是 UTF-8 编码，无法传递。请改名，或改用指向它的链接。"
        ))
    })
}
