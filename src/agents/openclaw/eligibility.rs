//! OpenClaw's gates: whether a loaded skill may be used on this machine, and by this agent.

use std::collections::BTreeSet;

use super::reading::flag;
use super::{Installation, reading};
use crate::agents::openclaw::config::AgentConfig;
use crate::agents::openclaw::source::Source;
use crate::agents::root::RootKind;
use crate::agents::status::{BlockKind, Status};
use crate::base::Text;
use crate::settings::agents::Node;
use crate::skills::Skill;
use crate::skills::manifest::{Manifest, Needs};

/// This machine, as Node.js names it.
const PLATFORM: &str = if cfg!(target_os = "macos") {
    "darwin"
} else if cfg!(windows) {
    "win32"
} else {
    std::env::consts::OS
};

/// How to supply what is missing. `key` is the skill's under `skills.entries`.
fn remedy(key: &str, missing: &Needs, install: &[String]) -> Text {
    let mut parts = Vec::new();
    if !missing.os.is_empty() {
        parts.push(text!(
            "Use it on that system; a paired Mac can be declared as a [[node]] in rules.toml.",
            "请在该系统上使用；已配对的 Mac 可在 rules.toml 中声明为 [[node]]。"
        ));
    } else if !missing.bins.is_empty() || !missing.any_bins.is_empty() {
        if install.is_empty() {
            parts.push(text!(
                "Install the program on OpenClaw's PATH.",
                "请把程序安装到 OpenClaw 的 PATH 中。"
            ));
        } else {
            let hints = Text::list(install, 3);
            parts.push(text!(
                "Its author suggests (check before you run it): {hints}.",
                "作者给出的安装方式（运行前请先核实）：{hints}。";
                hints
            ));
        }
    }
    if !missing.env.is_empty() {
        parts.push(text!(
            "Set the variable in OpenClaw's .env, or under skills.entries.{key}.env.",
            "请在 OpenClaw 的 .env 或 skills.entries.{key}.env 中设置该变量。"
        ));
    }
    if !missing.config.is_empty() {
        parts.push(text!(
            "Turn the setting on in openclaw.json.",
            "请在 openclaw.json 中开启该配置项。"
        ));
    }
    Text::join(&parts, [" ", ""])
}

pub struct Gates<'a> {
    install: &'a Installation,
    agent: &'a AgentConfig,
    nodes: &'a [Node],
}

impl<'a> Gates<'a> {
    pub fn new(install: &'a Installation, agent: &'a AgentConfig, nodes: &'a [Node]) -> Self {
        Self {
            install,
            agent,
            nodes,
        }
    }

    pub fn judge(&self, skill: &Skill, name: &str, root: RootKind) -> Status {
        let front = skill.front_for_agents();
        let manifest = reading::manifest(front);
        let key = self.install.skill_key(skill, &manifest, name);
        let mut missing = self.missing_here(&manifest, &key);
        let nodes = self.borrow(&mut missing);
        let is_hidden = flag(front, "disable-model-invocation") == Some(true);
        let mut status = Status {
            hidden_from_model: is_hidden.then_some("disable-model-invocation"),
            hidden_from_users: flag(front, "user-invocable") == Some(false),
            ..Status::default()
        };
        self.apply_switches(&mut status, &key, name, root);
        if missing.is_empty() {
            status.nodes = nodes;
        } else {
            let needs = missing.in_words();
            let cause = text!("it needs {needs}", "还需要{needs}"; needs);
            status.block(
                BlockKind::Needs,
                cause,
                remedy(&key, &missing, &manifest.install),
            );
        }
        self.apply_allowlist(&mut status, name);
        if missing.os.is_empty() && self.is_misspelt(&manifest.needs.os) {
            status.block(
                BlockKind::Unlisted,
                text!(
                    "its `os` is not spelt exactly, so OpenClaw lists it as eligible and yet leaves it out of the prompt",
                    "它的 `os` 写法不标准，OpenClaw 虽列为可用，却不会把它放进提示词"
                ),
                text!("Write linux, darwin or win32, in lower case.", "请写成小写的 linux、darwin 或 win32。"),
            );
        }
        Status {
            missing,
            install: manifest.install,
            ..status
        }
    }

    fn apply_switches(&self, status: &mut Status, key: &str, name: &str, root: RootKind) {
        let config = &self.install.config;
        if config.is_disabled(key) {
            status.block(
                BlockKind::TurnedOff,
                text!(
                    "it is disabled in openclaw.json",
                    "它在 openclaw.json 中被停用"
                ),
                text!(
                    "Remove skills.entries.{key}.enabled, or set it to true.",
                    "删去 skills.entries.{key}.enabled，或设为 true。"
                ),
            );
        }
        let is_bundled = root == Source::Bundled.kind() || root == Source::Custodian.kind();
        let allowed = &config.allow_bundled;
        if is_bundled
            && !allowed.is_empty()
            && !allowed.iter().any(|entry| entry == key || entry == name)
        {
            status.block(
                BlockKind::ShippedNotAllowed,
                text!(
                    "skills.allowBundled leaves it out",
                    "skills.allowBundled 没有包含它"
                ),
                text!("Add `{key}` to that list.", "把 `{key}` 加入该列表。"),
            );
        }
    }

    fn apply_allowlist(&self, status: &mut Status, name: &str) {
        let id = &self.agent.id;
        if self
            .agent
            .allowlist
            .as_ref()
            .is_some_and(|names| !names.iter().any(|entry| entry == name))
        {
            status.block(
                BlockKind::NotForThisAgent,
                text!("this agent's allowlist leaves it out", "该智能体的白名单没有包含它"),
                text!(
                    "Add `{name}` to the `skills` list of the agent {id}, or of agents.defaults if it has none.",
                    "把 `{name}` 加入智能体 {id} 的 `skills` 列表；若没有该列表，则加入 agents.defaults.skills。"
                ),
            );
        }
    }

    /// Whether systems are named, and none exactly as this machine or a node is: `Linux` matches only loosely.
    fn is_misspelt(&self, systems: &[String]) -> bool {
        let is_exact = |os: &String| {
            os == PLATFORM || self.nodes.iter().any(|node| node.platform.label() == os)
        };
        !systems.is_empty() && !systems.iter().any(is_exact)
    }

    fn missing_here(&self, manifest: &Manifest, key: &str) -> Needs {
        let install = self.install;
        let needs = &manifest.needs;
        let os = unless(
            &needs.os,
            needs.os.iter().any(|os| platform(os) == PLATFORM),
        );
        if manifest.always {
            return Needs {
                os,
                ..Needs::default()
            };
        }
        let has_var = |name: &String| {
            let by_api_key =
                manifest.primary_env.as_ref() == Some(name) && install.config.gives_api_key(key);
            by_api_key || install.has_var(name) || install.config.gives_var(key, name)
        };
        Needs {
            bins: needs
                .bins
                .iter()
                .filter(|name| !self.install.has_program(name))
                .cloned()
                .collect(),
            any_bins: unless(
                &needs.any_bins,
                needs
                    .any_bins
                    .iter()
                    .any(|name| self.install.has_program(name)),
            ),
            env: needs
                .env
                .iter()
                .filter(|name| !has_var(name))
                .cloned()
                .collect(),
            config: needs
                .config
                .iter()
                .filter(|path| !install.config.is_truthy(path))
                .cloned()
                .collect(),
            os,
        }
    }

    /// Takes what nodes can lend out of `missing`, and returns those that lent.
    fn borrow(&self, missing: &mut Needs) -> BTreeSet<String> {
        let mut lenders = BTreeSet::new();
        let mut lends = |has: &dyn Fn(&Node) -> bool| {
            // A node that already lends something is asked first.
            let able = self
                .nodes
                .iter()
                .filter(|node| has(node))
                .min_by_key(|node| !lenders.contains(&node.id));
            able.map(|node| lenders.insert(node.id.clone())).is_some()
        };
        missing
            .bins
            .retain(|name| !lends(&|node| node.bins.contains(name)));
        if lends(&|node| missing.any_bins.iter().any(|name| node.bins.contains(name))) {
            missing.any_bins.clear();
        }
        if lends(&|node| {
            missing
                .os
                .iter()
                .any(|os| platform(os) == node.platform.label())
        }) {
            missing.os.clear();
        }
        lenders
    }
}

/// A choice that is not met is missing as a whole.
fn unless(choices: &[String], met: bool) -> Vec<String> {
    if met { Vec::new() } else { choices.to_vec() }
}

fn platform(written: &str) -> String {
    let lower = written.trim().to_lowercase();
    if lower == "macos" {
        "darwin".to_owned()
    } else {
        lower
    }
}
