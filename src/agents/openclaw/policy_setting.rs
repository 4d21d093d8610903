//! Writes an install policy into `openclaw.json`, or into the file that it includes for that.

use std::path::Path;

use jsonc_parser::cst::CstInputValue;
use serde_json::Value;

use super::install::Installation;
use super::places::Places;
use crate::agents::editing::Edit;
use crate::agents::json_file::{Place, number};
use crate::base::{Error, Host, Result, json};
use crate::text::escape;

const COMMAND: [&str; 4] = ["security", "installPolicy", "exec", "command"];
/// The operator may have added to these lists, so they only grow.
const SHARED_LISTS: [&str; 2] = ["targets", "passEnv"];

/// The edits that merge in `wanted`, a [`configuration`](super::install_policy::configuration). Nothing is written.
pub fn plan(host: &Host, install: &Installation, wanted: &Value) -> Result<Vec<Edit>> {
    let usual = install.paths.state.join("openclaw.json");
    let mut places = Places::open(install.paths.config_file.as_ref().unwrap_or(&usual))?;
    let ours = COMMAND.iter().fold(wanted, |value, key| &value[key]);
    if let Some(present) = places.find(&places.top.clone(), &COMMAND)?.last() {
        refuse_another_program(host, present, ours.as_str().unwrap_or_default())?;
    }
    merge(&mut places, &[], wanted)?;
    places.into_edits()
}

/// OpenClaw has room for one policy. A copy of ours in another folder may be replaced.
fn refuse_another_program(host: &Host, present: &Place, ours: &str) -> Result<()> {
    let command = present.text().unwrap_or_else(|| present.node.to_string());
    let is_named_as_ours = Path::new(&command)
        .file_name()
        .is_some_and(|name| name == env!("CARGO_PKG_NAME"));
    if command == ours || is_named_as_ours {
        return Ok(());
    }
    let command = escape::line(&command);
    let file = host.shorten(&present.file);
    Err(Error::usage(text!(
        "{file} already has an install policy, {command}, and OpenClaw takes only one. It was left as it is. To use the gate instead, remove `security.installPolicy` and run again.",
        "{file} 已有安装策略 {command}，而 OpenClaw 只接受一个，因此保持原样。若要改用安装把关，请先删除 `security.installPolicy` 再重试。"
    )))
}

/// Goes key by key, so that what is already right keeps its comments and layout.
fn merge(places: &mut Places, path: &[&str], wanted: &Value) -> Result<()> {
    if let Value::Object(entries) = wanted {
        for (key, value) in entries {
            merge(places, &[path, &[key.as_str()]].concat(), value)?;
        }
        return Ok(());
    }
    let Some((key, parents)) = path.split_last() else {
        return Ok(());
    };
    let top = places.top.clone();
    let present = places.find(&top, path)?;
    if let Some(last) = present.last() {
        if json::parse_json5(&last.node.to_string()).is_ok_and(|value| value == *wanted) {
            return Ok(());
        }
        if let Some(list) = last.node.as_array().filter(|_| SHARED_LISTS.contains(key)) {
            let items = present.iter().flat_map(Place::items);
            let listed: Vec<Value> = items.map(|item| item.text().into()).collect();
            for item in wanted.as_array().into_iter().flatten() {
                if !listed.contains(item) {
                    list.append(input(item));
                }
            }
            return Ok(());
        }
    }
    places.set(&top, parents, key, input(wanted))
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(amount) => number(amount),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(entries) => {
            let entries = entries.iter().map(|(key, it)| (key.clone(), input(it)));
            CstInputValue::Object(entries.collect())
        }
    }
}
