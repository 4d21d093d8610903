//! Reads `openclaw.json` into one tree, with its includes and variables resolved.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Paths;
use crate::base::{Error, Host, Result, Text, dotenv, files, host, json, limits, paths};

/// The top-level keys that we read.
const SECTIONS: [&str; 4] = ["agents", "env", "plugins", "skills"];
const INCLUDE_DEPTH: usize = 10;
/// Ten levels of ten includes each would otherwise be read ten billion times.
const INCLUDE_COUNT: usize = 1_000;

type Vars = BTreeMap<String, String>;

/// The process's variables, then those of `.env` files; the first to set one wins.
pub fn environment(host: &Host, paths: &Paths) -> Vars {
    let mut vars = host.vars.clone();
    for (dir, trusted) in [(&host.cwd, host.cwd == paths.state), (&paths.state, true)] {
        let text = files::read_text(&dir.join(".env"), limits::CONFIG_BYTES)
            .ok()
            .flatten()
            .unwrap_or_default();
        for (name, value) in text.lines().filter_map(dotenv::line) {
            if trusted || !name.starts_with("OPENCLAW_") {
                vars.entry(host::variable_key(name))
                    .or_insert_with(|| value.to_owned());
            }
        }
    }
    vars
}

/// Loads the configuration, and adds the variables that it sets to `vars`.
pub fn load(paths: &Paths, vars: &mut Vars) -> Result<Value> {
    let Some(file) = paths.config_file.as_deref().filter(|file| file.exists()) else {
        let expected = paths
            .config_file
            .clone()
            .unwrap_or_else(|| paths.state.join("openclaw.json"));
        return files::refuse_misnamed(&expected).map(|()| Value::Null);
    };
    let more_roots = std::env::split_paths(
        vars.get("OPENCLAW_INCLUDE_ROOTS")
            .map_or("", String::as_str),
    );
    let roots = more_roots
        .filter(|root| !root.as_os_str().is_empty())
        .map(|root| paths.resolve(&root.to_string_lossy()));
    let roots = roots
        .chain([files::parent(file).to_owned()])
        .filter_map(|root| paths::canonical(root).ok())
        .collect();
    let mut tree = Includes {
        roots,
        left: INCLUDE_COUNT,
    }
    .read(file, 0)?;
    if !tree.is_object() {
        return Err(invalid(
            file,
            text!("it is not a JSON object", "内容不是 JSON 对象"),
        ));
    }
    // Unknown keys are passed over, so these would be lost without a word.
    let mut keys = tree
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, _)| (key, key.trim().to_lowercase()));
    if let Some((wrong, right)) =
        keys.find(|(key, plain)| *key != plain && SECTIONS.contains(&plain.as_str()))
    {
        return Err(invalid(
            file,
            text!(
                "the key {wrong:?} should be {right:?}",
                "键 {wrong:?} 应写作 {right:?}"
            ),
        ));
    }
    for block in [&tree["env"]["vars"], &tree["env"]] {
        for (name, value) in block.as_object().into_iter().flatten() {
            let unset = vars.get(name).is_none_or(|old| old.trim().is_empty());
            if let Some(value) = value
                .as_str()
                .filter(|value| unset && !value.contains("${"))
            {
                vars.insert(name.clone(), value.to_owned());
            }
        }
    }
    substitute(&mut tree, vars);
    Ok(tree)
}

/// A small JSON file that OpenClaw would ignore if it were broken.
pub fn read_json(path: &Path) -> Option<Value> {
    json::parse_json5(&files::read_text(path, limits::CONFIG_BYTES).ok()??).ok()
}

struct Includes {
    roots: Vec<PathBuf>,
    left: usize,
}

impl Includes {
    fn read(&mut self, file: &Path, depth: usize) -> Result<Value> {
        let text = files::read_text(file, limits::CONFIG_BYTES)
            .map_err(Error::into_usage)?
            .unwrap_or_default();
        if text.trim().is_empty() {
            return Err(invalid(file, text!("it is empty", "文件是空的")));
        }
        let tree = json::parse_json5(&text).map_err(|cause| invalid(file, Text::same(cause)))?;
        self.resolve(tree, file, depth)
    }

    fn resolve(&mut self, tree: Value, file: &Path, depth: usize) -> Result<Value> {
        let mut object = match tree {
            Value::Object(object) => object,
            Value::Array(items) => {
                return items
                    .into_iter()
                    .map(|item| self.resolve(item, file, depth))
                    .collect();
            }
            scalar => return Ok(scalar),
        };
        let include = object.shift_remove("$include");
        for value in object.values_mut() {
            *value = self.resolve(value.take(), file, depth)?;
        }
        let names = match include {
            None => return Ok(object.into()),
            Some(Value::Array(names)) => names,
            Some(name) => vec![name],
        };
        let mut merged = Value::Null;
        for name in names {
            let target = self.target(&name, file, depth)?;
            merge(&mut merged, self.read(&target, depth + 1)?);
        }
        if !object.is_empty() {
            merge(&mut merged, object.into());
        }
        Ok(merged)
    }

    fn target(&mut self, name: &Value, file: &Path, depth: usize) -> Result<PathBuf> {
        let target = name.as_str().map(|name| files::parent(file).join(name));
        let problem = match target.map(|target| (paths::canonical(&target), target)) {
            None => text!(
                "`$include` takes a path or a list of paths",
                "`$include` 应是一个路径或路径列表"
            ),
            Some(_) if depth >= INCLUDE_DEPTH || self.left == 0 => {
                text!(
                    "its includes go in a circle, or more than {INCLUDE_DEPTH} deep",
                    "`$include` 出现循环，或超过 {INCLUDE_DEPTH} 层"
                )
            }
            Some((Err(error), _)) => {
                text!(
                    "it includes {name}, which cannot be read ({error})",
                    "引入的 {name} 无法读取（{error}）"
                )
            }
            Some((Ok(real), target)) if self.roots.iter().any(|root| real.starts_with(root)) => {
                self.left -= 1;
                return Ok(target);
            }
            Some(_) => text!(
                "it includes {name}, which is outside the configuration's folder and OPENCLAW_INCLUDE_ROOTS",
                "引入的 {name} 不在配置文件夹或 OPENCLAW_INCLUDE_ROOTS 之内"
            ),
        };
        Err(invalid(file, problem))
    }
}

fn invalid(file: &Path, cause: Text) -> Error {
    let file = file.display();
    Error::usage(text!(
        "cannot use OpenClaw's configuration {file}: {cause}. Correct it (`openclaw doctor` may help), or name the skill folders with --root.",
        "无法使用 OpenClaw 配置 {file}：{cause}。请修正（可试试 `openclaw doctor`），或用 --root 指定 Skill 文件夹。";
        cause
    ))
}

/// Objects merge deeply, arrays are joined, and anything else is replaced.
fn merge(base: &mut Value, over: Value) {
    match (base, over) {
        (Value::Object(old), Value::Object(new)) => {
            new.into_iter()
                .for_each(|(key, value)| merge(old.entry(key).or_insert(Value::Null), value));
        }
        (Value::Array(old), Value::Array(new)) => old.extend(new),
        (base, over) => *base = over,
    }
}

fn substitute(tree: &mut Value, vars: &Vars) {
    match tree {
        Value::String(text) if text.contains("${") => *text = expand(text, vars),
        Value::Array(items) => items.iter_mut().for_each(|item| substitute(item, vars)),
        Value::Object(object) => object
            .values_mut()
            .for_each(|value| substitute(value, vars)),
        _ => {}
    }
}

/// Replaces `${NAME}`. An unset or empty variable stays as written, and `$${NAME}` escapes.
fn expand(text: &str, vars: &Vars) -> String {
    let is_name = |name: &str| {
        name.starts_with(|c: char| !c.is_ascii_digit())
            && name
                .chars()
                .all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_'))
    };
    let mut pieces = text.split("${");
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let reference = piece.split_once('}').filter(|(name, _)| is_name(name));
        let escaped = reference.is_some() && result.ends_with('$');
        match reference.and_then(|(name, rest)| {
            Some((vars.get(name).filter(|value| !value.is_empty())?, rest))
        }) {
            _ if escaped => result.extend(["{", piece]),
            Some((value, rest)) => result.extend([value, rest]),
            None => result.extend(["${", piece]),
        }
    }
    result
}

/// The files that the configuration is read from. Unlike loading, this goes on past a broken or missing one.
pub fn files(paths: &Paths) -> Vec<PathBuf> {
    let mut found = vec![paths.state.join(".env")];
    let mut pending = vec![
        paths
            .config_file
            .clone()
            .unwrap_or_else(|| paths.state.join("openclaw.json")),
    ];
    let mut seen = HashSet::new();
    while let Some(file) = pending.pop() {
        let is_new = paths::canonical(&file).is_ok_and(|real| seen.insert(real));
        if let Some(tree) = read_json(&file).filter(|_| is_new) {
            pending.extend(
                included_names(&tree)
                    .into_iter()
                    .map(|name| files::parent(&file).join(name)),
            );
        }
        found.push(file);
    }
    found
}

fn included_names(tree: &Value) -> Vec<&str> {
    match tree {
        Value::Array(items) => items.iter().flat_map(included_names).collect(),
        Value::Object(object) => {
            let own = object.get("$include").map(|own| {
                own.as_array()
                    .map_or(std::slice::from_ref(own), Vec::as_slice)
            });
            let own = own.into_iter().flatten().filter_map(Value::as_str);
            own.chain(object.values().flat_map(included_names))
                .collect()
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_are_replaced_unless_unset_lower_case_or_escaped() {
        let vars = Vars::from([
            ("A".into(), "1".into()),
            ("a".into(), "2".into()),
            ("E".into(), String::new()),
        ]);
        assert_eq!(
            expand("${A}/${a}/${E}/${NO}/$${A}/${", &vars),
            "1/${a}/${E}/${NO}/${A}/${"
        );
    }
}
