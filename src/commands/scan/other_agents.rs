//! Says once that there are agents here which the scan does not cover.

use super::stages::Scan;
use crate::agents::{Library, known};
use crate::base::Text;
use crate::commands::Job;

/// A notice about those that are not in `mentioned`, to which it adds them. It is meant for a report that goes out anyway.
pub fn notice(scan: &Scan, library: &Library, mentioned: &mut Vec<String>) -> Option<Text> {
    let Job { host, settings, .. } = scan.job;
    if !settings.scan.agents.is_empty() || !scan.job.scope.roots.is_empty() {
        return None;
    }
    let mut installed = Vec::new();
    let mut left_out = Vec::new();
    for product in known::products(settings) {
        let id = product.id().to_owned();
        let is_covered = library.agents.iter().any(|agent| agent.product == id);
        // One whose configuration is broken is there all the same.
        if !is_covered && matches!(product.find(host), Ok(None)) {
            continue;
        }
        installed.push(toml::Value::from(id.as_str()));
        if !is_covered && !mentioned.contains(&id) {
            left_out.push(id);
        }
    }
    if left_out.is_empty() {
        return None;
    }
    let names = left_out.join(", ");
    mentioned.extend(left_out);
    let all = toml::Value::from(installed);
    let file = match &settings.origin.path {
        Some(path) => host.shorten(path),
        None => "rules.toml".to_owned(),
    };
    Some(text!(
        "Scans leave out other agents on this machine: {names}. To include them, set `agents = {all}` under `[scan]` in {file}.",
        "扫描未包含本机的其他智能体：{names}。如需包含，请在 {file} 的 `[scan]` 下设置 `agents = {all}`。"
    ))
}
