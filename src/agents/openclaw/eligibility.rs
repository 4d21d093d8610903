//! OpenClaw's gates: whether a loaded skill may be used on this machine, and by this agent.

use std::collections::BTreeSet;

use super::{AgentConfig, Install};
use crate::agents::root::Source;
use crate::base::{Language, Text};
use crate::settings::agents::Node;
use crate::skills::Skill;
use crate::skills::frontmatter::Frontmatter;
use crate::skills::manifest::{Manifest, Needs};

/// This machine, as Node.js names it.
const PLATFORM: &str = if cfg!(target_os = "macos") {
    "darwin"
} else if cfg!(windows) {
    "win32"
} else {
    std::env::consts::OS
};

/// By default, nothing stands in the skill's way.
#[derive(Clone, Debug, Default)]
pub struct Status {
    /// Its key under `skills.entries`.
    pub key: String,
    pub missing: Needs,
    /// The author's hints for installing what is missing.
    pub install: Vec<String>,
    /// The nodes that lend what this machine lacks.
    pub nodes: BTreeSet<String>,
    pub disabled: bool,
    /// A bundled skill that `skills.allowBundled` leaves out.
    pub blocked_by_allowlist: bool,
    pub blocked_by_agent_filter: bool,
    /// Its `os` matches only loosely, as `Linux` does. It is listed as eligible, but gets no prompt entry or command.
    pub misspelt_os: bool,
    pub hidden_from_model: bool,
    pub hidden_from_users: bool,
}

impl Status {
    pub fn is_eligible(&self) -> bool {
        !self.disabled && !self.blocked_by_allowlist && self.missing.is_empty()
    }

    pub fn is_available(&self) -> bool {
        self.is_eligible() && !self.blocked_by_agent_filter
    }

    /// Available in fact, and not only in OpenClaw's own list.
    pub fn is_offered(&self) -> bool {
        self.is_available() && !self.misspelt_os
    }

    /// What is missing, as a noun phrase. It has names only, never a value.
    pub fn missing_in_words(&self) -> Text {
        let Needs { bins, any_bins, env, config, os } = &self.missing;
        let os: Vec<String> =
            os.iter().map(|os| if platform(os) == "darwin" { "macOS".to_owned() } else { os.clone() }).collect();
        Text::each(|language: Language| {
            let (and, or) = (language.pick(", ", "、"), language.pick(" or ", " 或 "));
            let parts = [
                (&os, language.pick("", "操作系统 "), or),
                (bins, language.pick(if bins.len() > 1 { "the programs " } else { "the program " }, "程序 "), and),
                (any_bins, language.pick("the program ", "程序 "), or),
                (env, language.pick(if env.len() > 1 { "the variables " } else { "the variable " }, "环境变量 "), and),
                (config, language.pick("the setting ", "配置项 "), and),
            ];
            let parts = parts
                .iter()
                .filter(|(names, ..)| !names.is_empty())
                .map(|(names, lead, joint)| format!("{lead}{}", names.join(joint)));
            crate::text::words::clip(&parts.collect::<Vec<_>>().join(language.pick(" and ", "，以及")), 200)
        })
    }

    /// How to supply what is missing.
    pub fn remedy(&self) -> Text {
        let (key, missing) = (&self.key, &self.missing);
        let mut parts = Vec::new();
        if !missing.os.is_empty() {
            parts.push(text!(
                "Use it on that system; a paired Mac can be declared as a [[node]] in rules.toml.",
                "请在该系统上使用；已配对的 Mac 可在 rules.toml 中声明为 [[node]]。"
            ));
        } else if !missing.bins.is_empty() || !missing.any_bins.is_empty() {
            let hints = Text::list(&self.install, 3);
            parts.push(match self.install.is_empty() {
                true => text!("Install the program on OpenClaw's PATH.", "请把程序安装到 OpenClaw 的 PATH 中。"),
                false => text!("Its author suggests (check before you run it): {hints}.", "作者给出的安装方式（运行前请先核实）：{hints}。"; hints),
            });
        }
        if !missing.env.is_empty() {
            parts.push(text!(
                "Set the variable in OpenClaw's .env, or under skills.entries.{key}.env.",
                "请在 OpenClaw 的 .env 或 skills.entries.{key}.env 中设置该变量。"
            ));
        }
        if !missing.config.is_empty() {
            parts.push(text!("Turn the setting on in openclaw.json.", "请在 openclaw.json 中开启该配置项。"));
        }
        Text::each(|language| {
            parts.iter().map(|part| part.get(language)).collect::<Vec<_>>().join(language.pick(" ", ""))
        })
    }
}

pub struct Gates<'a> {
    install: &'a Install,
    agent: &'a AgentConfig,
    nodes: &'a [Node],
}

impl<'a> Gates<'a> {
    pub fn new(install: &'a Install, agent: &'a AgentConfig, nodes: &'a [Node]) -> Self {
        Self { install, agent, nodes }
    }

    pub fn judge(&self, skill: &Skill, name: &str, source: Source) -> Status {
        let (config, front) = (&self.install.config, skill.front_for_agents());
        let manifest = Manifest::as_loaded(front);
        let key =
            manifest.skill_key.clone().or_else(|| skill.has_origin.then(|| self.install.install_slug(skill.dir()))?);
        let key = key.unwrap_or_else(|| name.to_owned());
        let allowed =
            config.allow_bundled.is_empty() || config.allow_bundled.iter().any(|entry| *entry == key || entry == name);
        let mut missing = self.missing_here(&manifest, &key);
        let nodes = self.borrow(&mut missing);
        let is_exact = |os: &String| os == PLATFORM || self.nodes.iter().any(|node| node.platform.label() == os);
        Status {
            misspelt_os: missing.os.is_empty()
                && !manifest.needs.os.is_empty()
                && !manifest.needs.os.iter().any(is_exact),
            nodes: if missing.is_empty() { nodes } else { BTreeSet::new() },
            missing,
            install: manifest.install,
            disabled: config.is_disabled(&key),
            blocked_by_allowlist: matches!(source, Source::Bundled | Source::Custodian) && !allowed,
            blocked_by_agent_filter: self
                .agent
                .allowlist
                .as_ref()
                .is_some_and(|names| !names.iter().any(|entry| entry == name)),
            hidden_from_model: flag(front, "disable-model-invocation") == Some(true),
            hidden_from_users: flag(front, "user-invocable") == Some(false),
            key,
        }
    }

    fn missing_here(&self, manifest: &Manifest, key: &str) -> Needs {
        let (install, needs) = (self.install, &manifest.needs);
        let os = unless(&needs.os, needs.os.iter().any(|os| platform(os) == PLATFORM));
        if manifest.always {
            return Needs { os, ..Needs::default() };
        }
        let has_var = |name: &String| {
            let by_api_key = manifest.primary_env.as_ref() == Some(name) && install.config.gives_api_key(key);
            by_api_key || install.has_var(name) || install.config.gives_var(key, name)
        };
        Needs {
            bins: needs.bins.iter().filter(|name| !self.install.has_program(name)).cloned().collect(),
            any_bins: unless(&needs.any_bins, needs.any_bins.iter().any(|name| self.install.has_program(name))),
            env: needs.env.iter().filter(|name| !has_var(name)).cloned().collect(),
            config: needs.config.iter().filter(|path| !install.config.is_truthy(path)).cloned().collect(),
            os,
        }
    }

    /// Takes what nodes can lend out of `missing`, and returns those that lent.
    fn borrow(&self, missing: &mut Needs) -> BTreeSet<String> {
        let mut lenders = BTreeSet::new();
        let mut lends = |has: &dyn Fn(&Node) -> bool| {
            // A node that already lends something is asked first.
            let able = self.nodes.iter().filter(|node| has(node)).min_by_key(|node| !lenders.contains(&node.id));
            able.map(|node| lenders.insert(node.id.clone())).is_some()
        };
        missing.bins.retain(|name| !lends(&|node| node.bins.contains(name)));
        if lends(&|node| missing.any_bins.iter().any(|name| node.bins.contains(name))) {
            missing.any_bins.clear();
        }
        if lends(&|node| missing.os.iter().any(|os| platform(os) == node.platform.label())) {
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
    if lower == "macos" { "darwin".to_owned() } else { lower }
}

fn flag(front: &Frontmatter, key: &str) -> Option<bool> {
    match front.text(key)?.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}
