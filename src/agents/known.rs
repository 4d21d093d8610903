//! The list of products. To add one that needs code, write its folder and name it here.

use std::path::PathBuf;

use super::claude_code::{self, ClaudeCode};
use super::codex::{self, Codex};
use super::declared::Declared;
use super::openclaw::{self, OpenClaw};
use super::preset::Preset;
use super::product::{Product, ScanPlaces};
use crate::base::{Error, Host, Result};
use crate::settings::Settings;
use crate::settings::evolve::ReadyRunner;
use crate::skills::fault::Fault;

/// Makes a product from its `[[agent]]` entry, which gives it its home and the operator's further roots.
type WithCode = for<'a> fn(Declared<'a>) -> Box<dyn Product + 'a>;

/// These replace the declared product of their id, unless the operator's entry describes another way of loading.
const WITH_CODE: &[(&str, WithCode)] = &[
    (claude_code::ID, |entry| Box::new(ClaudeCode::new(entry))),
    (codex::ID, |entry| Box::new(Codex::new(entry))),
];

/// Where several are installed, the first provides the default agent.
pub fn products(settings: &Settings) -> Vec<Box<dyn Product + '_>> {
    let mut products: Vec<Box<dyn Product>> = vec![Box::new(OpenClaw)];
    let mut agents: Vec<_> = settings.agents.iter().collect();
    agents.sort_by_key(|agent| !agent.is_scanned_by_default());
    for agent in agents {
        let declared = Declared::new(agent, settings);
        let code = WITH_CODE.iter().find(|(id, _)| *id == agent.id);
        products.push(match code {
            Some((_, with_code)) if agent.added_roots().is_some() => with_code(declared),
            _ => Box::new(declared),
        });
    }
    products
}

pub fn preset(runner: &ReadyRunner, host: &Host, settings: &Settings) -> Box<dyn Preset> {
    let home = |id: &str| {
        let entry = settings.agents.iter().find(|agent| agent.id == id)?;
        Declared::new(entry, settings).home(host)
    };
    match runner {
        ReadyRunner::OpenClaw => Box::new(openclaw::run::Exec),
        ReadyRunner::ClaudeCode => Box::new(claude_code::run::Print {
            home: home(claude_code::ID),
        }),
        ReadyRunner::Codex => Box::new(codex::run::Exec {
            home: home(codex::ID),
        }),
    }
}

/// Where a skill goes that every agent should get.
pub fn shared_root(host: &Host, settings: &Settings) -> Result<PathBuf> {
    for product in products(settings) {
        if let Some(root) = product.shared_root(host)? {
            return Ok(root);
        }
    }
    Err(Error::usage(text!(
        "no agent was found on this machine, so there is nowhere to put a skill. Start the agent once, or describe it under [[agent]] in rules.toml.",
        "这台机器上没有找到智能体，无处安装 Skill。请先运行一次智能体，或在 rules.toml 的 [[agent]] 中描述它。"
    )))
}

pub fn places_for_scans(host: &Host, settings: &Settings) -> Result<Option<ScanPlaces>> {
    for product in products(settings) {
        if let Some(places) = product.places_for_scans(host)? {
            return Ok(Some(places));
        }
    }
    Ok(None)
}

/// Whether a fault keeps a skill from loading, where there is no installed agent to ask.
pub fn is_fatal(fault: &Fault) -> bool {
    openclaw::reading::rejects(fault)
}

pub fn none_found(host: &Host) -> Error {
    let lead = openclaw::paths::moved_by(host)
        .map(|(name, path)| {
            text!(
                " {name} is {path}; check that.",
                "{name} 为 {path}，请核对。"
            )
        })
        .unwrap_or_default();
    Error::usage(text!(
        "no agent was found on this machine.{lead} To look after any folder of skills, name it:\n  skill-guardian scan --root path/to/skills\n  skill-guardian check path/to/skills",
        "这台机器上没有找到智能体。{lead}可以直接指定 Skill 所在的文件夹：\n  skill-guardian scan --root path/to/skills\n  skill-guardian check path/to/skills";
        lead
    ))
}
