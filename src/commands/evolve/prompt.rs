//! What the model is asked. Evidence goes in as JSON, so no text in it can pose as ours.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::answer::Draft;
use super::edit::MOST_DESCRIPTION_CHARS;
use super::material::{Material, Subject, Unused, replies_to};
use crate::review::model::Prompt;
use crate::review::questions::object;
use crate::settings::evolve::Evolve;
use crate::store::usage::turn::Turn;

const REFINE: &str = include_str!("../../../rules/prompts/refine.md");
const CREATE: &str = include_str!("../../../rules/prompts/create.md");
/// It goes on with the list that each of the others ends in.
const COMMON: &str = include_str!("../../../rules/prompts/common.md");

/// Why the model is asked a second time.
#[derive(Serialize)]
pub struct Retry<'a> {
    /// `None` if it could not be read.
    pub answer: Option<&'a Draft>,
    pub cause: &'a str,
}

#[derive(Default, Serialize)]
struct Question<'a> {
    rejected: &'a [&'a String],
    records: Vec<Record<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scripts: Option<&'a BTreeMap<String, String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skill: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unused_skills: Option<&'a [Unused]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    refusal: Option<Retry<'a>>,
}

#[derive(Serialize)]
struct Record<'a> {
    id: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<&'static str>,
    /// The id of the record whose correction is this one's request.
    #[serde(skip_serializing_if = "Option::is_none")]
    follows: Option<usize>,
    request: &'a str,
    steps: Vec<Value>,
    answer: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    correction: Option<&'a str>,
}

pub fn about(
    material: &Material,
    limits: &Evolve,
    rejected: &[&String],
    refusal: Option<Retry>,
) -> Prompt {
    let mut question = Question {
        rejected,
        records: records(material),
        refusal,
        ..Question::default()
    };
    let text = json!({"type": "string"});
    let evidence =
        json!({"type": "array", "items": {"type": "integer"}, "maxItems": material.turns.len()});
    let reason = json!({"type": "string", "maxLength": 300});
    let (task, fields) = match &material.subject {
        Subject::Skill {
            text: skill,
            scripts,
            ..
        } => {
            question.skill = Some(skill);
            question.scripts = Some(scripts);
            let edit = object(json!({"file": text, "find": text, "replace": text}));
            let fields = json!({
                "action": {"enum": ["refine", "skip"]},
                "edits": {"type": "array", "items": edit},
                "evidence": evidence,
                "reason": reason,
            });
            (REFINE, fields)
        }
        Subject::Task { unused } => {
            question.unused_skills = Some(unused);
            let fields = json!({
                "action": {"enum": ["create", "describe", "skip"]},
                "name": text,
                "description": text,
                "body": text,
                "evidence": evidence,
                "reason": reason,
            });
            (CREATE, fields)
        }
    };
    let instructions = format!("{task}{COMMON}")
        .replace("{max_edit_chars}", &limits.max_edit_chars.to_string())
        .replace(
            "{max_new_skill_chars}",
            &limits.max_new_skill_chars.to_string(),
        )
        .replace(
            "{max_description_chars}",
            &MOST_DESCRIPTION_CHARS.to_string(),
        );
    Prompt {
        instructions,
        example: Some(example(&material.subject)),
        question: json!(question).to_string(),
        schema: object(fields),
    }
}

fn records<'a>(material: &Material<'a>) -> Vec<Record<'a>> {
    let record = |(turn, id): (&'a Turn, usize)| Record {
        id,
        kind: match material.subject {
            Subject::Task { .. } => None,
            Subject::Skill { .. } if id <= material.cases => Some("went wrong"),
            Subject::Skill { .. } => Some("went well"),
        },
        follows: material
            .turns
            .iter()
            .position(|case| replies_to(turn, case))
            .map(|at| at + 1),
        request: &turn.request,
        steps: turn
            .steps
            .iter()
            .map(|it| step(&it.tool, &it.input, it.failed, &it.output))
            .collect(),
        answer: &turn.answer,
        correction: turn.correction.as_deref(),
    };
    material
        .turns
        .iter()
        .copied()
        .zip(1..)
        .map(record)
        .collect()
}

/// Small models follow the key more surely than a flag.
fn step(tool: &str, input: &str, failed: bool, output: &str) -> Value {
    json!({"tool": tool, (if failed { "failed" } else { "succeeded" }): input, "output": output})
}

/// A question and its answer.
fn example(subject: &Subject) -> (String, String) {
    let old = "tar czf /srv/old/a.tgz docs";
    let new = "tar czf /srv/backup/a.tgz docs";
    let steps = [
        step("exec", old, true, "no such directory"),
        step("exec", new, false, ""),
    ];
    let mut records =
        json!([{"id": 1, "request": "Back up the docs", "steps": steps, "answer": "Done."}]);
    let (question, answer) = match subject {
        Subject::Skill { .. } => {
            records[0]["kind"] = json!("went wrong");
            let skill = format!("# Backup\nRun: {old}\nTell the user the size.");
            (
                json!({"rejected": [], "records": records, "scripts": {}, "skill": skill}),
                json!({
                    "action": "refine", "edits": [{"file": "SKILL.md", "find": old, "replace": new}],
                    "evidence": [1], "reason": "The folder has moved.",
                }),
            )
        }
        Subject::Task { .. } => (
            json!({"rejected": [], "records": records, "unused_skills": []}),
            json!({
                "action": "create", "name": "docs-backup", "description": "Back up the docs folder. Use when asked for a backup.",
                "body": format!("# Docs backup\n\nRun `{new}`."), "evidence": [1], "reason": "The right folder is hard to guess.",
            }),
        ),
    };
    (question.to_string(), answer.to_string())
}
