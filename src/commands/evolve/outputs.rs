//! Tells the files that a turn made from those that were there before it.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::store::usage::turn::{Step, Turn};

const FILE: &str = r#"(?:"([^"]+)"|'([^']+)'|([^\s;&|<>()"']+))"#;

/// What a command writes to: a redirection, an output flag, or the last word of a copy.
static TARGET: LazyLock<Regex> = LazyLock::new(|| {
    let lead = r"(?:>\s*|\s(?:-o|--out[a-z-]*)[\s=]+|\b(?:tee|touch)\s+(?:-\S+\s+)*|\b(?:cp|mv)\s+(?:-\S+\s+)*\S+\s+)";
    Regex::new(&format!("{lead}{FILE}")).expect("a valid pattern")
});

/// What a tool or a program says that it wrote.
static REPORTED: LazyLock<Regex> = LazyLock::new(|| {
    let lead = r"(?i)(?:\b(?:wrote|written|saved|created)(?: \d+ bytes| file| successfully)*(?: to| as| at)?:? |已(?:写入|保存到?|生成)[：:]?\s*)";
    Regex::new(&format!("{lead}{FILE}")).expect("a valid pattern")
});

/// Whether the turn wrote the file before any step had used it with success.
pub fn is_made_by(turn: &Turn, path: &str) -> bool {
    for step in &turn.steps {
        if writes(step, path) {
            return true;
        }
        if !step.failed && step.input.contains(path) {
            return false;
        }
    }
    false
}

fn writes(step: &Step, path: &str) -> bool {
    let is_it = |named: &str| {
        let named = Path::new(named.trim_end_matches(['.', ',']).trim_start_matches("./"));
        named == Path::new(path)
            || (!named.is_relative() || named.starts_with("~")) && named.ends_with(path)
    };
    let names = |pattern: &Regex, text: &str| {
        pattern
            .captures_iter(text)
            .any(|found| is_it(found.extract::<1>().1[0]))
    };
    let is_write_tool = step.tool.eq_ignore_ascii_case("write");
    (is_write_tool && is_it(&step.input))
        || names(&TARGET, &step.input)
        || names(&REPORTED, &step.output)
}
