//! The changes that the answers call for: first to be shown, and then to be made.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::answers::{Answers, Daily};
use super::gate;
use super::rules::{self, SecretFile};
use crate::agents::editing::Edit as AgentEdit;
use crate::base::{Error, Host, Language, Result, Text, files, limits};
use crate::commands::schedule::actions;
use crate::commands::scope::Scope;
use crate::commands::{Job, change, init, install_skill};
use crate::settings::edit::Edit;
use crate::store::program::{PendingCopy, Program};
use crate::store::usage::redact::Redactor;
use crate::text::diff;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Part {
    Program,
    Webhook,
    Settings,
    ChatSkill,
    Gate,
    Schedule,
}

pub struct Change {
    pub part: Part,
    /// `None` for the job.
    pub path: Option<PathBuf>,
    pub is_new: bool,
    /// Without secrets. For a new `rules.toml`, what differs from the starter.
    pub diff: String,
    pub is_done: bool,
}

pub struct Plan<'a> {
    pub changes: Vec<Change>,
    pub warnings: Vec<Text>,
    host: &'a Host,
    scope: Scope,
    copy: Option<PendingCopy>,
    rules: Edit,
    /// What `rules.toml` held when the plan was made.
    rules_before: Option<String>,
    secret: Option<SecretFile>,
    gate: Vec<AgentEdit>,
    daily: Option<Daily>,
}

impl<'a> Plan<'a> {
    /// Nothing is written. `language` is that of the comments in a new `rules.toml`.
    pub fn new(host: &'a Host, scope: Scope, answers: Answers, language: Language) -> Result<Self> {
        let starter = init::starter(language);
        let (rules, secret) = rules::prepare(host, scope.rules.as_deref(), starter, &answers)?;
        let rules_before = files::read_text(&rules.path, limits::CONFIG_BYTES)?;
        let job = Job {
            host,
            settings: &rules.settings,
            scope: scope.clone(),
        };
        // A diff shows the lines around a change, and those may hold keys.
        let redactor = Redactor::new(host, job.settings, &job.library()?)?;
        let redacted = |change: Change| Change {
            diff: redactor.redact(&change.diff),
            ..change
        };

        let mut changes = Vec::new();
        let names_program = answers.chat_skill || answers.gate || answers.daily.is_some();
        // A copy that is there may be in use, so it is renewed whatever the answers.
        let copy = Program::lasting(host)?.pending;
        let copy = copy.filter(|copy| names_program || copy.to.exists());
        if let Some(copy) = &copy {
            changes.push(Change {
                is_new: !copy.to.exists(),
                ..Change::of_file(host, Part::Program, &copy.to, None, "")
            });
        }
        if let Some(secret) = &secret {
            changes.push(Change::of_file(host, Part::Webhook, &secret.path, None, ""));
        }
        if rules.changed {
            let before = rules_before.as_deref().unwrap_or(starter);
            let before = before.replace("\r\n", "\n");
            let after = rules.settings.origin.text.replace("\r\n", "\n");
            changes.push(redacted(Change {
                is_new: rules_before.is_none(),
                ..Change::of_file(host, Part::Settings, &rules.path, Some(&before), &after)
            }));
        }
        if answers.chat_skill {
            changes.extend(chat_skill(&job)?);
        }
        let mut gate = Vec::new();
        if answers.gate {
            gate = gate::edits(&job)?;
        }
        for edit in &gate {
            changes.push(redacted(Change::of_edit(host, Part::Gate, edit)));
        }
        let mut warnings = Vec::new();
        if let Some(daily) = &answers.daily {
            let installed = actions::install(&job, daily.plan(), true)?;
            changes.extend(Change::of_job(host, daily, &installed)?);
            warnings = installed.warnings;
        }
        Ok(Self {
            changes,
            warnings,
            host,
            scope,
            copy,
            rules,
            rules_before,
            secret,
            gate,
            daily: answers.daily,
        })
    }

    /// Returns what failed. The other parts need the program and the settings, and not each other.
    pub fn apply(&mut self) -> Vec<Error> {
        let mut parts: Vec<Part> = self.changes.iter().map(|change| change.part).collect();
        parts.dedup();
        let mut errors = Vec::new();
        for part in parts {
            let made = self.make(part, &mut errors);
            for change in self.changes.iter_mut().filter(|it| it.part == part) {
                change.is_done = made.is_ok();
            }
            if let Err(error) = made {
                errors.push(error.into_incomplete());
                if matches!(part, Part::Program | Part::Webhook | Part::Settings) {
                    break;
                }
            }
        }
        errors
    }

    fn make(&self, part: Part, lesser_errors: &mut Vec<Error>) -> Result<()> {
        let job = Job {
            host: self.host,
            settings: &self.rules.settings,
            scope: self.scope.clone(),
        };
        match part {
            Part::Program => self.copy.iter().try_for_each(PendingCopy::make),
            Part::Webhook => self.secret.iter().try_for_each(SecretFile::save),
            Part::Settings => self.save_rules(),
            Part::ChatSkill => install_skill::run(&job, false, false).map(drop),
            Part::Gate => change::commit(self.host, &Vec::from_iter(&self.gate), Vec::new()),
            Part::Schedule => {
                if let Some(daily) = &self.daily {
                    lesser_errors.extend(actions::install(&job, daily.plan(), false)?.left_behind);
                }
                Ok(())
            }
        }
    }

    /// A person may take long over the last question, and edit the file meanwhile.
    fn save_rules(&self) -> Result<()> {
        if files::read_text(&self.rules.path, limits::CONFIG_BYTES)? != self.rules_before {
            let path = self.host.shorten(&self.rules.path);
            return Err(Error::incomplete(text!(
                "{path} changed just now, so it was left as it is. Run again.",
                "{path} 刚刚被修改，因此保持原样。请重试。"
            )));
        }
        self.rules.save()
    }
}

fn chat_skill(job: &Job) -> Result<Option<Change>> {
    let edit = install_skill::run(job, false, true)?.edit;
    let differs = edit.before.as_ref() != Some(&edit.after);
    Ok(differs.then(|| Change::of_edit(job.host, Part::ChatSkill, &edit)))
}

impl Daily {
    fn plan(&self) -> actions::Plan {
        actions::Plan {
            with: self.with,
            when: self.when.clone(),
            chat: None,
            evolve: false,
            language: None,
        }
    }
}

impl Change {
    fn of_file(host: &Host, part: Part, path: &Path, before: Option<&str>, after: &str) -> Self {
        let name = host.shorten(path);
        Self {
            part,
            path: Some(path.to_owned()),
            is_new: before.is_none(),
            diff: diff::unified(&name, before.unwrap_or_default(), &name, after),
            is_done: false,
        }
    }

    fn of_edit(host: &Host, part: Part, edit: &AgentEdit) -> Self {
        let before = edit.before.as_deref().map(String::from_utf8_lossy);
        let after = String::from_utf8_lossy(&edit.after);
        Self::of_file(host, part, &edit.path, before.as_deref(), &after)
    }

    /// `None` if the scheduler has just this job.
    fn of_job(host: &Host, daily: &Daily, installed: &actions::Installed) -> Result<Option<Self>> {
        let present = daily.with.find(host)?;
        if present.as_ref() == Some(&installed.entry) {
            return Ok(None);
        }
        let mut replaced = Vec::from_iter(present);
        if let Some(other) = installed.moved_from {
            // If it cannot be asked, making the change says that the job was left there.
            replaced.extend(other.find(host).ok().flatten());
        }
        let mut diff = String::new();
        for entry in &replaced {
            diff += &format!("-{} {}\n", entry.cron, entry.command);
        }
        diff += &format!("+{}\n", installed.preview);
        Ok(Some(Self {
            part: Part::Schedule,
            path: None,
            is_new: replaced.is_empty(),
            diff,
            is_done: false,
        }))
    }
}
