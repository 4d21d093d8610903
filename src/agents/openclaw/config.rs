//! What we need of OpenClaw's configuration. A key that we do not know, or of another shape, is passed over.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;

use super::Paths;
use crate::base::paths;

pub struct Config {
    /// The default agent comes first.
    pub agents: Vec<AgentConfig>,
    pub extra_dirs: Vec<PathBuf>,
    /// Folders that links in a workspace may lead to, with links resolved.
    pub link_targets: Vec<PathBuf>,
    /// Empty means no limit.
    pub allow_bundled: Vec<String>,
    pub limits: Limits,
    pub plugins: PluginPolicy,
    /// Skills may require any path in it. It holds secrets, so only yes and no come out.
    tree: Value,
}

#[derive(Clone)]
pub struct AgentConfig {
    pub id: String,
    pub workspace: PathBuf,
    /// Its own state folder.
    pub dir: PathBuf,
    /// The one agent that gets the custodian skills.
    pub is_system: bool,
    /// The only skills that it may use.
    pub allowlist: Option<Vec<String>>,
    /// Its own budget, in place of [`Limits::prompt_chars`].
    pub prompt_chars: Option<usize>,
}

pub struct Limits {
    pub candidates_per_root: usize,
    pub skills_per_root: usize,
    pub file_bytes: usize,
    pub prompt_skills: usize,
    pub prompt_chars: usize,
}

pub struct PluginPolicy {
    pub enabled: bool,
    pub allow: Vec<String>,
    pub deny: Vec<String>,
    pub switches: BTreeMap<String, bool>,
    pub paths: Vec<PathBuf>,
}

impl Config {
    pub fn new(tree: Value, paths: &Paths, vars: &BTreeMap<String, String>) -> Self {
        let skills = &tree["skills"];
        let plugins = &tree["plugins"];
        let dirs = |list: &Value| {
            strings(list)
                .iter()
                .map(|dir| paths.resolve(dir))
                .collect::<Vec<_>>()
        };
        let limit = |key: &str, default: usize| number(&skills["limits"][key]).unwrap_or(default);
        let ids = |list: &Value| strings(list).iter().map(|id| id.to_lowercase()).collect();
        let switches = plugins["entries"].as_object().into_iter().flatten();
        Self {
            agents: agents(&tree["agents"], paths, vars),
            extra_dirs: dirs(&skills["load"]["extraDirs"]),
            link_targets: dirs(&skills["load"]["allowSymlinkTargets"])
                .iter()
                .filter_map(|dir| paths::canonical(dir).ok())
                .collect(),
            allow_bundled: strings(&skills["allowBundled"]),
            limits: Limits {
                candidates_per_root: limit("maxCandidatesPerRoot", 300),
                skills_per_root: limit("maxSkillsLoadedPerSource", 200),
                file_bytes: limit("maxSkillFileBytes", 256_000),
                prompt_skills: limit("maxSkillsInPrompt", 150),
                prompt_chars: limit("maxSkillsPromptChars", 18_000),
            },
            plugins: PluginPolicy {
                enabled: plugins["enabled"] != false,
                allow: ids(&plugins["allow"]),
                deny: ids(&plugins["deny"]),
                switches: switches
                    .filter_map(|(id, entry)| {
                        Some((id.to_lowercase(), entry["enabled"].as_bool()?))
                    })
                    .collect(),
                paths: dirs(&plugins["load"]["paths"]),
            },
            tree,
        }
    }

    /// The agent of this id, or else the default one.
    pub fn agent(&self, id: &str) -> &AgentConfig {
        self.agents
            .iter()
            .find(|agent| agent.id == id)
            .unwrap_or(&self.agents[0])
    }

    /// A path, in which `{agentId}` stands for each agent.
    pub fn session_store(&self) -> Option<&str> {
        text(&self.tree["session"]["store"])
    }

    pub fn is_disabled(&self, skill_key: &str) -> bool {
        self.entry(skill_key)["enabled"] == false
    }

    pub fn gives_var(&self, skill_key: &str, name: &str) -> bool {
        text(&self.entry(skill_key)["env"][name]).is_some()
    }

    /// A reference to a secret counts without being resolved.
    pub fn gives_api_key(&self, skill_key: &str) -> bool {
        let key = &self.entry(skill_key)["apiKey"];
        text(key).is_some() || text(&key["id"]).is_some()
    }

    pub fn is_truthy(&self, dotted: &str) -> bool {
        let step = |tree: &'_ Value, key: &str| -> Option<usize> {
            key.parse().ok().filter(|_| tree.is_array())
        };
        let mut keys = dotted.split('.').filter(|key| !key.is_empty());
        match keys.try_fold(&self.tree, |tree, key| {
            step(tree, key).map_or_else(|| tree.get(key), |at| tree.get(at))
        }) {
            None => matches!(dotted, "browser.enabled" | "browser.evaluateEnabled"),
            Some(Value::Null | Value::Bool(false)) => false,
            Some(Value::Number(number)) => number.as_f64() != Some(0.0),
            Some(Value::String(text)) => !text.trim().is_empty(),
            Some(_) => true,
        }
    }

    /// Changes with anything in it.
    pub fn fingerprint(&self) -> String {
        crate::base::hash::sha256(self.tree.to_string().as_bytes())
    }

    /// Every string in it, with the key that it is under, for finding secrets.
    pub fn strings_by_key(&self) -> Vec<(&str, &str)> {
        let mut found = Vec::new();
        let mut pending = vec![("", &self.tree)];
        while let Some((key, value)) = pending.pop() {
            match value {
                Value::String(text) => found.push((key, text.as_str())),
                Value::Array(items) => pending.extend(items.iter().map(|item| (key, item))),
                Value::Object(map) => {
                    pending.extend(map.iter().map(|(key, value)| (key.as_str(), value)))
                }
                _ => {}
            }
        }
        found
    }

    fn entry(&self, skill_key: &str) -> &Value {
        &self.tree["skills"]["entries"][skill_key]
    }
}

fn agents(block: &Value, paths: &Paths, vars: &BTreeMap<String, String>) -> Vec<AgentConfig> {
    let defaults = &block["defaults"];
    let mut entries: Vec<(String, &Value)> =
        match (block["entries"].as_object(), block["list"].as_array()) {
            (Some(map), _) if !map.is_empty() => map
                .iter()
                .map(|(id, entry)| (agent_id(id), entry))
                .collect(),
            (_, Some(list)) => list
                .iter()
                .map(|entry| (agent_id(text(&entry["id"]).unwrap_or_default()), entry))
                .collect(),
            _ => Vec::new(),
        };
    let mut seen = std::collections::HashSet::new();
    entries.retain(|(id, _)| seen.insert(id.clone()));
    if entries.is_empty() {
        entries.push(("main".to_owned(), &Value::Null));
    }
    let position = |id: &str| entries.iter().position(|(known, _)| known == id);
    // Older releases took the first agent where none was marked.
    let marked = entries
        .iter()
        .position(|(_, entry)| entry["default"] == true)
        .unwrap_or(0);
    let owner = (block["ownership"] != "explicit" || entries.len() == 1).then_some(marked);
    let system =
        text(&defaults["systemAgent"]["agentId"]).map_or(owner, |id| position(&agent_id(id)));
    let default = owner.or(system).or_else(|| position("main")).unwrap_or(0);

    let path = |value: &Value| text(value).map(|written| paths.resolve(written));
    let named_workspace = vars
        .get("OPENCLAW_WORKSPACE_DIR")
        .filter(|dir| !dir.trim().is_empty());
    let agent = |(at, (id, entry)): (usize, &(String, &Value))| AgentConfig {
        workspace: path(&entry["workspace"]).unwrap_or_else(|| {
            match (path(&defaults["workspace"]), owner == Some(at)) {
                (Some(shared), true) => shared,
                (Some(shared), false) => shared.join(id),
                (None, true) => named_workspace
                    .map_or_else(|| paths.default_workspace.clone(), |dir| paths.resolve(dir)),
                (None, false) => paths.state.join(format!("workspace-{id}")),
            }
        }),
        dir: path(&entry["agentDir"])
            .unwrap_or_else(|| paths.state.join("agents").join(id).join("agent")),
        is_system: system == Some(at),
        prompt_chars: number(&entry["skillsLimits"]["maxSkillsPromptChars"]),
        allowlist: entry
            .get("skills")
            .or(defaults.get("skills"))
            .filter(|list| list.is_array())
            .map(strings),
        id: id.clone(),
    };
    let mut agents: Vec<AgentConfig> = entries.iter().enumerate().map(agent).collect();
    agents[..=default].rotate_right(1);
    agents
}

pub fn agent_id(written: &str) -> String {
    let lower = written.trim().to_lowercase();
    let parts = lower.split(|c: char| !(c.is_ascii_alphanumeric() || c == '_' || c == '-'));
    let id = parts
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("-");
    let id: String = id.trim_start_matches('-').chars().take(64).collect();
    if id.is_empty() { "main".to_owned() } else { id }
}

fn text(value: &Value) -> Option<&str> {
    value
        .as_str()
        .map(str::trim)
        .filter(|text| !text.is_empty())
}

fn number(value: &Value) -> Option<usize> {
    value
        .as_f64()
        .or_else(|| text(value)?.parse().ok())
        .map(|number| number as usize)
}

pub fn strings(list: &Value) -> Vec<String> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(text)
        .map(str::to_owned)
        .collect()
}
