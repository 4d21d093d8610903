//! Our one task in Windows's Task Scheduler, through `schtasks`.

use std::time::Duration;

use quick_xml::escape::escape;
use serde::Deserialize;

use super::{Entry, Job, triggers};
use crate::base::hash::Fingerprint;
use crate::base::{Error, Host, Result, Text, json, process, write};

/// Starts the task's description, where the cron expression is kept, since triggers cannot be read back into one.
const MARK: &str = "skill-guardian schedule: ";

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Task {
    registration_info: RegistrationInfo,
    #[serde(default)]
    settings: Settings,
    actions: Actions,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct RegistrationInfo {
    #[serde(default)]
    description: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Settings {
    enabled: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Actions {
    exec: Exec,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Exec {
    command: String,
    #[serde(default)]
    arguments: String,
}

impl Exec {
    /// A task has no variables of its own, so `schedule run` is told them.
    fn of(job: &Job) -> Self {
        let mut words = job.words.iter().map(|word| quote(word));
        let command = words.next().unwrap_or_default();
        let vars = (job.vars.iter())
            .map(|(name, value)| format!("--env {}", quote(&format!("{name}={value}"))));
        Self {
            command,
            arguments: words.chain(vars).collect::<Vec<_>>().join(" "),
        }
    }

    fn line(&self) -> String {
        format!("{} {}", self.command, self.arguments)
    }
}

pub fn command(job: &Job) -> String {
    Exec::of(job).line()
}

/// The job in one line, if Task Scheduler can hold it.
pub fn preview(job: &Job) -> Result<String> {
    triggers::xml(&job.when, jiff::civil::Date::default())?;
    let is_unfit =
        |word: &&String| word.contains(char::is_control) || word.matches('%').count() > 1;
    // PATH may name variables, and then means their values.
    let vars = job.vars.iter().filter(|(name, _)| *name != "PATH");
    let mut words = job.words.iter().chain(vars.map(|(_, value)| value));
    if let Some(word) = words.find(is_unfit) {
        return Err(Error::usage(text!(
            "Task Scheduler cannot pass on {word:?}: it takes no control character, and reads %NAME% as a variable. Rename it, or use --with openclaw.",
            "任务计划程序无法传递 {word:?}：它不接受控制字符，并会把 %NAME% 当作变量。请改名，或改用 --with openclaw。"
        )));
    }
    Ok(format!("{} {}", job.when.as_str(), command(job)))
}

pub fn install(host: &Host, job: &Job) -> Result<()> {
    let definition = format!("\u{FEFF}{}", definition(host, job)?);
    // `schtasks` reads only UTF-16 reliably.
    let bytes: Vec<u8> = definition
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let dir = write::scratch()?;
    let file = dir.path().join("task.xml");
    std::fs::write(&file, bytes).map_err(|error| Error::writing(&file, error))?;
    let name = name(host)?;
    call(
        host,
        &["/Create", "/TN", &name, "/XML", &json::path(&file), "/F"],
    )
    .map(drop)
}

pub fn find(host: &Host) -> Result<Option<Entry>> {
    let name = name(host)?;
    // Asked for a task that it lacks, `schtasks` fails as for any other cause, in the system's language.
    let all = call(host, &["/Query", "/FO", "CSV", "/NH"])?;
    if !all.contains(&format!("\"\\{name}\"")) {
        return Ok(None);
    }
    let xml = call(host, &["/Query", "/TN", &name, "/XML"])?;
    let task: Task =
        quick_xml::de::from_str(&xml).map_err(|error| failure(Text::same(error.to_string())))?;
    let description = task.registration_info.description;
    Ok(Some(Entry {
        cron: description.trim_start_matches(MARK).to_owned(),
        command: task.actions.exec.line(),
        enabled: task.settings.enabled.unwrap_or(true),
    }))
}

pub fn remove(host: &Host) -> Result<()> {
    if find(host)?.is_some() {
        call(host, &["/Delete", "/TN", &name(host)?, "/F"])?;
    }
    Ok(())
}

/// All users' tasks share one list.
fn name(host: &Host) -> Result<String> {
    let user = Fingerprint::of([json::path(&host.home()?).to_lowercase()]).short();
    Ok(format!("skill-guardian-{user}"))
}

/// It runs as the user, while they are logged on, which takes neither a password nor an administrator.
fn definition(host: &Host, job: &Job) -> Result<String> {
    let cron = job.when.as_str();
    let triggers = triggers::xml(&job.when, host.now().date())?;
    let exec = Exec::of(job);
    let command = escape(&exec.command);
    let arguments = escape(&exec.arguments);
    let home = escape(json::path(&host.home()?));
    Ok(format!(
        r#"<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo>
    <Description>{MARK}{cron}</Description>
  </RegistrationInfo>
  <Triggers>{triggers}</Triggers>
  <Principals>
    <Principal id="Author">
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
    <Enabled>true</Enabled>
  </Settings>
  <Actions Context="Author">
    <Exec>
      <Command>{command}</Command>
      <Arguments>{arguments}</Arguments>
      <WorkingDirectory>{home}</WorkingDirectory>
    </Exec>
  </Actions>
</Task>
"#
    ))
}

/// One word of a Windows command line. Backslashes are doubled only before a quotation mark.
fn quote(word: &str) -> String {
    if !word.is_empty() && !word.contains([' ', '\t', '"']) {
        return word.to_owned();
    }
    let with_end_doubled = |part: &str| {
        let backslashes = &part[part.trim_end_matches('\\').len()..];
        format!("{part}{backslashes}")
    };
    let parts: Vec<String> = word.split('"').map(with_end_doubled).collect();
    format!("\"{}\"", parts.join("\\\""))
}

fn call(host: &Host, arguments: &[&str]) -> Result<String> {
    let mut command = process::command(host, &["schtasks"]);
    command.args(arguments);
    process::run(command, &[], Duration::from_secs(120))
        .and_then(process::Finished::into_stdout)
        .map_err(failure)
}

fn failure(cause: Text) -> Error {
    Error::incomplete(text!(
        "cannot use Task Scheduler: {cause}. Check that `schtasks /Query` works, or use --with openclaw.",
        "无法使用任务计划程序：{cause}。请确认 `schtasks /Query` 可用，或改用 --with openclaw。";
        cause
    ))
}

#[cfg(test)]
mod tests {
    use super::quote;

    #[test]
    fn a_word_survives_a_windows_command_line() {
        assert_eq!(quote(r"C:\skills\"), r"C:\skills\");
        assert_eq!(quote(r"C:\my skills\"), r#""C:\my skills\\""#);
        assert_eq!(quote(r#"a\"b"#), r#""a\\\"b""#);
        assert_eq!(quote(""), r#""""#);
    }
}
