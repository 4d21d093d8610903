//! Typical slips in a key are `user_invocable` and `requires.bin`.

use serde_json::{Map, Value};

use super::prelude::*;
use crate::agents::openclaw;
use crate::rules::fix::Fix;
use crate::skills::{manifest, spelling};

pub const RULE: Builtin = Builtin {
    id: "ignored-key",
    severity: Severity::Warning,
    gives: FINDINGS,
    summary: [
        "A frontmatter key is misspelt, or is in the wrong place.",
        "frontmatter 中的键拼写有误，或位置不对。",
    ],
    consequence: [
        "Agents ignore the key, so it has no effect.",
        "智能体会忽略这个键，它不起作用。",
    ],
    help: [
        "Spell the key, and place it, as the agent's manual does.",
        "请按智能体文档中的拼写和位置来写。",
    ],
    run,
};

/// The top-level keys that say how a skill is called.
const SWITCHES: [&str; 6] = [
    "user-invocable",
    "disable-model-invocation",
    "argument-hint",
    "command-dispatch",
    "command-tool",
    "command-arg-mode",
];
/// `--fix` leaves these to a person, since they rename a skill or widen what it may do.
const WEIGHTY: [&str; 3] = ["name", "metadata", "allowed-tools"];

fn run(input: &Input) -> Result<Output> {
    Ok(input.each_skill(|id, skill| {
        let is_for_openclaw = input.library.concerns(openclaw::ID, id);
        let key = (RULE.id, is_for_openclaw);
        let findings = skill.memo.get_or(key, || check(id, skill, is_for_openclaw));
        // Its position may have been another when they were found.
        let moved = |finding| Finding {
            skill: id,
            ..finding
        };
        findings.into_iter().map(moved).collect()
    }))
}

fn check(id: SkillId, skill: &Skill, is_for_openclaw: bool) -> Vec<Finding> {
    let metadata = manifest::metadata(&skill.front);
    let mut findings = at_the_top(id, skill);
    findings.extend(below_the_top(id, skill, &metadata));
    if is_for_openclaw {
        findings.extend(for_openclaw(id, skill, &metadata));
    }
    findings
}

fn at_the_top(id: SkillId, skill: &Skill) -> Vec<Finding> {
    let known = [&SWITCHES[..], &WEIGHTY].concat();
    let finding = |(written, right): (&str, &str)| {
        let line = skill.line_of(written);
        let is_safe = SWITCHES.contains(&right) && spelling::is_same_word(written, right);
        let fix = Fix::renaming_key(skill, written, right).filter(|_| is_safe);
        misspelt(id, line, written, right).fixed_by(fix)
    };
    slips(&skill.front.values, &known)
        .into_iter()
        .map(finding)
        .collect()
}

/// Switches that are under `metadata`, or under a namespace of it.
fn below_the_top(id: SkillId, skill: &Skill, metadata: &Value) -> Vec<Finding> {
    let blocks = [metadata]
        .into_iter()
        .chain(openclaw::reading::NAMESPACES.map(|name| &metadata[name]));
    let mut findings = Vec::new();
    for block in blocks {
        for key in SWITCHES {
            if block.get(key).is_some() && !skill.front.values.contains_key(key) {
                let message = text!(
                    "`{key}` is under `metadata`, where it is ignored",
                    "`{key}` 写在 `metadata` 下，会被忽略"
                );
                let help = text!(
                    "Move it to the top level of the frontmatter.",
                    "把它移到 frontmatter 的顶层。"
                );
                findings.push(
                    Finding::new(id, line_in_metadata(skill, key), RULE.severity, message)
                        .help(help),
                );
            }
        }
    }
    findings
}

fn for_openclaw(id: SkillId, skill: &Skill, metadata: &Value) -> Vec<Finding> {
    use openclaw::reading::{BLOCK_KEYS, NAMESPACES, REQUIREMENT_KEYS};
    let block = NAMESPACES
        .iter()
        .find_map(|name| metadata.get(name))
        .unwrap_or(&Value::Null);
    let misplaced = |line: usize, key: &str, place: &str| {
        let message = text!(
            "OpenClaw ignores `{key}` outside `{place}`",
            "`{key}` 不在 `{place}` 下，OpenClaw 会忽略它"
        );
        Finding::new(id, line, RULE.severity, message)
            .help(text!("Move it under `{place}`.", "把它移到 `{place}` 下。"))
    };
    let mut findings = Vec::new();
    for (level, known) in [
        (block, &BLOCK_KEYS[..]),
        (&block["requires"], &REQUIREMENT_KEYS),
    ] {
        for (written, right) in level
            .as_object()
            .map(|keys| slips(keys, known))
            .into_iter()
            .flatten()
        {
            findings.push(misspelt(
                id,
                line_in_metadata(skill, written),
                written,
                right,
            ));
        }
    }
    // Authors also describe their variables under an `env` or a `config` of their own.
    for key in ["bins", "anyBins"] {
        if block.get(key).is_some() && block["requires"].get(key).is_none() {
            findings.push(misplaced(
                line_in_metadata(skill, key),
                key,
                "metadata.openclaw.requires",
            ));
        }
    }
    if block["requires"].get("os").is_some() && block.get("os").is_none() {
        let line = line_in_metadata(skill, "os");
        let message = text!(
            "OpenClaw ignores `os` under `requires`",
            "`os` 写在 `requires` 下，OpenClaw 会忽略它"
        );
        let help = text!(
            "Move it up, to `metadata.openclaw.os`.",
            "把它上移到 `metadata.openclaw.os`。"
        );
        findings.push(Finding::new(id, line, RULE.severity, message).help(help));
    }
    for key in ["os", "always", "primaryEnv"] {
        let is_set = skill
            .front
            .values
            .get(key)
            .is_some_and(|value| *value != false);
        if is_set && block.get(key).is_none() {
            findings.push(misplaced(skill.line_of(key), key, "metadata.openclaw"));
        }
    }
    findings
}

/// Each key that was meant to be a known one that is absent, and that one.
fn slips<'a>(keys: &'a Map<String, Value>, known: &[&'static str]) -> Vec<(&'a str, &'static str)> {
    let absent = known.iter().filter(|right| !keys.contains_key(**right));
    absent
        .filter_map(|&right| {
            Some((
                keys.keys()
                    .find(|key| spelling::is_slip(key, right))?
                    .as_str(),
                right,
            ))
        })
        .collect()
}

fn misspelt(id: SkillId, line: usize, written: &str, right: &str) -> Finding {
    let written = excerpt(written);
    let message = text!(
        "the key `{written}` is ignored: it is spelt `{right}`",
        "键 `{written}` 会被忽略：正确的拼写是 `{right}`"
    );
    Finding::new(id, line, RULE.severity, message)
        .help(text!("Rename it to `{right}`.", "把它改为 `{right}`。"))
}

fn line_in_metadata(skill: &Skill, key: &str) -> usize {
    let Some(field) = skill.front.field("metadata") else {
        return 1;
    };
    let has_key =
        |line: &str| line.contains(&format!("{key}:")) || line.contains(&format!("\"{key}\""));
    field.line
        + skill.text[field.range.clone()]
            .lines()
            .position(has_key)
            .unwrap_or(0)
}
