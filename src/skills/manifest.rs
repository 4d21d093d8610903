//! What a skill's `metadata` says about it: what it needs, and how to get that.

use serde::Serialize;
use serde_json::Value;

use super::frontmatter::{Frontmatter, strings};
use crate::base::{Text, json};
use crate::text::{escape, words};

/// The namespaces in which authors most often declare what a skill needs.
const USUAL_NAMESPACES: [&str; 2] = ["openclaw", "clawdbot"];

#[derive(Clone, Debug, Default)]
pub struct Manifest {
    pub emoji: Option<String>,
    pub always: bool,
    pub skill_key: Option<String>,
    pub primary_env: Option<String>,
    pub needs: Needs,
    /// Commands and addresses that the author suggests. They are shown, and never run.
    pub install: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Needs {
    pub bins: Vec<String>,
    pub any_bins: Vec<String>,
    pub env: Vec<String>,
    pub config: Vec<String>,
    pub os: Vec<String>,
}

impl Needs {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The needs as a noun phrase. It has names only, never a value.
    pub fn in_words(&self) -> Text {
        let is_macos = |os: &str| matches!(os.trim().to_lowercase().as_str(), "darwin" | "macos");
        let system = |os: &String| {
            if is_macos(os) {
                "macOS".to_owned()
            } else {
                os.clone()
            }
        };
        let systems: Vec<String> = self.os.iter().map(system).collect();
        let programs = if self.bins.len() > 1 {
            "the programs "
        } else {
            "the program "
        };
        let variables = if self.env.len() > 1 {
            "the variables "
        } else {
            "the variable "
        };
        Text::each(|language| {
            let and = language.pick(", ", "、");
            let or = language.pick(" or ", " 或 ");
            let kinds = [
                (&systems, language.pick("", "操作系统 "), or),
                (&self.bins, language.pick(programs, "程序 "), and),
                (&self.any_bins, language.pick("the program ", "程序 "), or),
                (&self.env, language.pick(variables, "环境变量 "), and),
                (&self.config, language.pick("the setting ", "配置项 "), and),
            ];
            let parts: Vec<String> = kinds
                .iter()
                .filter(|(names, ..)| !names.is_empty())
                .map(|(names, lead, joint)| format!("{lead}{}", names.join(joint)))
                .collect();
            words::clip(&parts.join(language.pick(" and ", "，以及")), 200)
        })
    }
}

impl Manifest {
    /// What the author meant: any spelling, any namespace, or none.
    pub fn as_meant(front: &Frontmatter) -> Self {
        let metadata = metadata(front);
        let known = USUAL_NAMESPACES.iter().map(|name| &metadata[name]);
        let others = metadata
            .as_object()
            .into_iter()
            .flat_map(|namespaces| namespaces.values());
        let top = ["requires", "emoji"]
            .into_iter()
            .filter_map(|key| Some((key, front.values.get(key)?.clone())))
            .collect();
        let mut blocks = known
            .chain(others)
            .chain([&metadata, &top])
            .map(Self::from_block)
            .collect::<Vec<_>>();
        let emoji = blocks.iter().find_map(|block| block.emoji.clone());
        let chosen = blocks
            .iter()
            .position(|block| !block.needs.is_empty())
            .unwrap_or(0);
        let primary_env = blocks.iter().find_map(|block| block.primary_env.clone());
        Self {
            emoji,
            primary_env,
            ..blocks.swap_remove(chosen)
        }
    }

    pub fn from_block(block: &Value) -> Self {
        let text = |key: &str| {
            block[key]
                .as_str()
                .filter(|text| !text.is_empty())
                .map(str::to_owned)
        };
        let required = |key: &str| strings(block["requires"].get(key));
        Self {
            emoji: text("emoji"),
            always: block["always"] == true,
            skill_key: text("skillKey"),
            primary_env: text("primaryEnv"),
            needs: Needs {
                bins: required("bins"),
                any_bins: required("anyBins"),
                env: required("env"),
                config: required("config"),
                os: strings(block.get("os")),
            },
            install: block["install"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(install_hint)
                .collect(),
        }
    }
}

/// `metadata` as a tree, also where it was written as a string of JSON.
pub fn metadata(front: &Frontmatter) -> Value {
    match front.values.get("metadata") {
        Some(Value::String(text)) => json::parse_json5(text).unwrap_or_default(),
        other => other.cloned().unwrap_or_default(),
    }
}

fn install_hint(step: &Value) -> Option<String> {
    let word = |key: &str| {
        step[key]
            .as_str()
            .filter(|word| !word.starts_with('-'))
            .map(escape::shell)
    };
    let command = match step["kind"].as_str().or(step["type"].as_str())? {
        "brew" => word("formula")
            .or_else(|| word("cask"))
            .map(|formula| format!("brew install {formula}")),
        "node" | "npm" => word("package").map(|package| format!("npm install -g {package}")),
        "go" => word("module").map(|module| format!("go install {module}")),
        "uv" => word("package").map(|package| format!("uv tool install {package}")),
        "download" => word("url"),
        _ => None,
    };
    command.or_else(|| step["label"].as_str().map(str::to_owned))
}
