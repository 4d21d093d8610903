//! How OpenClaw reads a `SKILL.md`, where that differs from how we do.

use crate::agents::not_loaded::NotLoaded;
use crate::agents::reading::{Described, Hiding, Offer, Reading};
use crate::base::decode::Encoding;
use crate::base::{Text, json};
use crate::skills::Skill;
use crate::skills::fault::{Fault, FaultKind};
use crate::skills::frontmatter::Frontmatter;
use crate::skills::manifest::{self, Manifest};
use crate::text::{escape, words};

/// The namespaces of `metadata` that OpenClaw reads; the first one present is the only one used.
pub const NAMESPACES: [&str; 2] = ["openclaw", "clawdbot"];
/// The keys in that namespace which decide whether a skill is offered, and those under its `requires`.
pub const BLOCK_KEYS: [&str; 4] = ["requires", "always", "primaryEnv", "skillKey"];
pub const REQUIREMENT_KEYS: [&str; 4] = ["bins", "anyBins", "env", "config"];

pub(super) fn read_alone(skill: &Skill) -> Reading {
    if let Some(fault) = skill.faults.iter().find(|fault| rejects(fault)) {
        return Reading::Refused(NotLoaded::invalid(fault).why);
    }
    let front = skill.front_for_agents();
    let is_cut = |fault: &Fault| matches!(fault.kind, FaultKind::CutByComment { .. });
    Reading::Offered(Offer {
        name: front.text("name").unwrap_or_else(|| skill.name.clone()),
        description: front.text("description").unwrap_or_default(),
        described: if skill.faults.iter().any(is_cut) {
            Described::Cut
        } else {
            Described::AsWritten
        },
        hiding: if flag(front, "disable-model-invocation") == Some(true) {
            Hiding::Hidden
        } else {
            Hiding::None
        },
    })
}

/// Whether OpenClaw rejects a file with this fault. It repairs less than we do.
pub fn rejects(fault: &Fault) -> bool {
    match &fault.kind {
        FaultKind::Encoding(encoding) => *encoding == Encoding::Utf16,
        FaultKind::Unquoted {
            key,
            value,
            spaced_key,
            is_last_key,
        } => *spaced_key || !repairs(key, value, *is_last_key),
        FaultKind::TooManyFiles | FaultKind::CutByComment { .. } => false,
        // Whether the name matters depends on the file system, which discovery asks.
        FaultKind::FileName => false,
        _ => true,
    }
}

/// OpenClaw quotes the line on which it notices the error, and it notices an unclosed opener only later.
fn repairs(key: &str, value: &str, is_last_key: bool) -> bool {
    let is_unclosed = [('"', '"'), ('\'', '\''), ('[', ']'), ('{', '}')]
        .iter()
        .any(|&(open, close)| {
            value
                .strip_prefix(open)
                .is_some_and(|rest| !rest.contains(close))
        });
    match key {
        "description" => !is_unclosed || is_last_key,
        "summary" | "read_when" => value.contains(": ") && !value.starts_with('['),
        _ => false,
    }
}

/// What OpenClaw understands of `metadata`, which depends on how that is spelt.
pub(super) fn manifest(front: &Frontmatter) -> Manifest {
    let metadata = front
        .text("metadata")
        .and_then(|text| json::parse_json5(&text).ok())
        .unwrap_or_default();
    let block = NAMESPACES
        .iter()
        .map(|name| &metadata[name])
        .find(|block| block.is_object() || block.is_array());
    block.map(Manifest::from_block).unwrap_or_default()
}

/// If OpenClaw loads the skill and misses all that it needs: the frontmatter's key at fault, and the cause.
pub fn lost_requirements(skill: &Skill) -> Option<(&'static str, Text)> {
    let is_lost = !skill.manifest.needs.is_empty()
        && !skill.faults.iter().any(rejects)
        && manifest(skill.front_for_agents()).needs.is_empty();
    if !is_lost {
        return None;
    }
    let metadata = manifest::metadata(&skill.front);
    let mut blocks = metadata.as_object().into_iter().flatten();
    let Some((namespace, _)) =
        blocks.find(|(_, block)| block.get("requires").or(block.get("os")).is_some())
    else {
        let key = if skill.front.field("requires").is_some() {
            "requires"
        } else {
            "metadata"
        };
        return Some((
            key,
            text!(
                "they are not under `metadata.openclaw`",
                "依赖没有写在 `metadata.openclaw` 下"
            ),
        ));
    };
    let is_unparsed = skill
        .front
        .text("metadata")
        .is_some_and(|text| json::parse_json5(&text).is_err());
    let cause = if is_unparsed && NAMESPACES.contains(&namespace.as_str()) {
        text!(
            "it reads only the first line of `metadata`, and that alone is not JSON5",
            "它只读取 `metadata` 的第一行，而这一行本身不是 JSON5"
        )
    } else {
        let namespace = words::clip(&escape::line(namespace), 80);
        text!(
            "they are under `{namespace}`, not `openclaw`",
            "依赖写在 `{namespace}` 下，而不是 `openclaw`"
        )
    };
    Some(("metadata", cause))
}

pub(super) fn flag(front: &Frontmatter, key: &str) -> Option<bool> {
    match front.text(key)?.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::skills::frontmatter::parse;

    #[test]
    fn the_verdict_is_openclaws_even_where_we_recover_more() {
        let cases = [
            ("description: @ a\nx: &x [1]\ny: *x\na b: c", true),
            ("description: {a} b", true),
            ("description: \"open", true),
            ("description: \"open\nk: v", false),
            ("description: d\nsummary: a: b", true),
            ("description: d\nsummary: [a] b: c", false),
            ("description: d\n...\nk: v", false),
            ("description: d\nmetadata: {\n  \"a\": {\n}\n}", false),
        ];
        for (block, loads) in cases {
            let (front, faults) = parse(&format!("---\n{block}\n---\n"));
            assert_eq!(
                (
                    !faults.iter().any(rejects),
                    front.text("description").is_some()
                ),
                (loads, true),
                "{block}"
            );
        }
    }
}
