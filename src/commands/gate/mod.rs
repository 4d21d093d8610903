//! Judges a skill before it is installed, and answers as OpenClaw's install policy. See `docs/gate.md`.

pub mod config;
pub mod own_skill;
pub mod policy;

use std::io::Read;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use policy::{Judgement, Policy};

use super::scope::Scope;
use super::vet::{self, Arrival};
use crate::agents::discovery::Reach;
use crate::agents::openclaw::install_policy::{Answer, Decision, Request};
use crate::base::{Host, Language, Result};
use crate::rules::Pipeline;
use crate::settings::Settings;

/// Answers the request in `input`. `language` is the command line's.
pub fn answer(
    host: &Host,
    rules: Option<&Path>,
    language: Option<Language>,
    input: impl Read,
) -> Answer {
    let request = Request::read(input);
    let settings = Settings::load(host, rules);
    let language = language
        .or_else(|| settings.as_ref().ok()?.language)
        .or(host.locale())
        .unwrap_or_default();
    let judged = request.and_then(|request| {
        if request.is_about_a_skill() {
            judge(host, &settings?, &request)
        } else {
            Ok(Judgement::default())
        }
    });
    judged
        .unwrap_or_else(|error| Judgement::fault(error.message))
        .answer(language)
}

fn judge(host: &Host, settings: &Settings, request: &Request) -> Result<Judgement> {
    if host.home().is_err() {
        return Ok(Judgement::fault(text!(
            "HOME is not set, so the installed skills and rules.toml cannot be found. Add HOME to `passEnv`, as `skill-guardian gate --print-config` does.",
            "未设置 HOME，无法找到已安装的 Skill 和 rules.toml。请参照 `skill-guardian gate --print-config`，把 HOME 加入 `passEnv`。"
        )));
    }
    let (dir, name) = request.skill()?;
    let pipeline = Pipeline::for_gate(host, settings)?;
    let scope = Scope {
        reach: Reach::Tracked,
        ..Scope::default()
    };
    let arrival = if request.installs_a_dependency() {
        Arrival::Revision
    } else if request.is_an_update() {
        Arrival::Update
    } else {
        Arrival::Install
    };
    let vetted = vet::vet(host, settings, &scope, &pipeline, dir, name, arrival)?;
    let judgement = Policy::new(settings, &pipeline).judge(&vetted);
    // The skill itself is already installed, so it is too late to warn about it.
    let too_late = request.installs_a_dependency() && judgement.decision() != Decision::Block;
    Ok(if too_late && vetted.failures.is_empty() {
        Judgement::default()
    } else {
        judgement
    })
}

/// The answer of `work`, or a warning if it panics or is late. Late work is left to end with the process.
pub fn guarded(
    deadline: Duration,
    language: Language,
    work: impl FnOnce() -> Answer + Send + 'static,
) -> Answer {
    // As much as a main thread has, since an overflow cannot be caught.
    const STACK_BYTES: usize = 8 << 20;
    let (sender, receiver) = mpsc::channel();
    // A thread that cannot start drops the sender, as one that panics does.
    let _worker = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || sender.send(work()).is_ok());
    let seconds = deadline.as_secs();
    let fault = match receiver.recv_timeout(deadline) {
        Ok(answer) => return answer,
        Err(RecvTimeoutError::Timeout) => text!(
            "the check did not finish in {seconds} s. Run `skill-guardian check` on the skill, which also compiles any plugins, and try again.",
            "检查未能在 {seconds} 秒内完成。请先对该 Skill 运行 `skill-guardian check`（同时会编译插件），然后重试。"
        ),
        Err(RecvTimeoutError::Disconnected) => text!(
            "the check crashed. Run `skill-guardian check` on the skill to see why, and please report it.",
            "检查意外中止。请对该 Skill 运行 `skill-guardian check` 查看原因，并反馈此问题。"
        ),
    };
    Judgement::fault(fault).answer(language)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agents::openclaw::install_policy::DEADLINE;

    #[test]
    fn a_panic_is_a_warning() {
        let answer =
            serde_json::to_value(guarded(DEADLINE, Language::En, || panic!("a bug"))).unwrap();
        assert_eq!(answer["decision"], "warn");
        assert!(answer["reason"].as_str().unwrap().contains("crashed"));
    }
}
