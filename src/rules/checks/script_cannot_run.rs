//! A script cannot start if it is not executable, has CRLF line endings, or has no usable `#!` line.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::Read;

use serde::{Deserialize, Serialize};

use super::prelude::*;
use crate::base::decode::BOM;
use crate::skills::walk::SupportingFile;
use crate::text::escape;

pub const RULE: Builtin = Builtin {
    id: "script-cannot-run",
    severity: Severity::Warning,
    gives: FINDINGS,
    summary: [
        "A script cannot start in the way that the skill runs it.",
        "脚本无法按 Skill 所写的方式启动。",
    ],
    consequence: [
        "The command fails when the agent follows the instruction.",
        "智能体照做时，命令会失败。",
    ],
    help: [
        "Make the script executable, with a `#!` line and LF line endings.",
        "让脚本可执行，带有 `#!` 行，并使用 LF 换行。",
    ],
    run,
};

const SCRIPT_ENDINGS: [&str; 9] = ["sh", "bash", "zsh", "py", "js", "mjs", "ts", "rb", "pl"];
const SHELLS: [&str; 4] = ["sh", "bash", "zsh", "source"];
/// Words that come before a command and are not it.
const LEADS: [&str; 6] = ["$", "sudo", "exec", "env", "nohup", "time"];
/// In prose, these make a path a command.
const VERBS: [&str; 6] = ["run", "execute", "call", "运行", "执行", "调用"];
const HEAD_BYTES: u64 = 256;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Call {
    Direct,
    ByShell,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Defect {
    NotExecutable,
    WindowsLines,
    ByteOrderMark,
    NoInterpreter,
}

fn run(input: &Input) -> Result<Output> {
    Ok(input.each_skill(|id, skill| {
        if skill.supporting.files.is_empty() {
            return Vec::new();
        }
        let broken: Vec<(usize, String, Defect)> =
            skill.memo.get_or(RULE.id, || broken_scripts(skill));
        let finding = |(line, script, defect): (usize, String, Defect)| {
            let (message, help) = explain(&script, defect);
            Finding::new(id, line, RULE.severity, message).help(help)
        };
        broken.into_iter().map(finding).collect()
    }))
}

fn explain(script: &str, defect: Defect) -> (Text, Text) {
    let word = escape::shell(&format!("./{script}"));
    let script = excerpt(script);
    match defect {
        Defect::NotExecutable => (
            text!(
                "`{script}` is run directly, and is not executable",
                "`{script}` 被直接运行，却没有执行权限"
            ),
            text!(
                "In the skill's folder, run `chmod +x {word}`, or put its interpreter before it in the command.",
                "在 Skill 的文件夹中运行 `chmod +x {word}`，或在命令中写明解释器。"
            ),
        ),
        Defect::WindowsLines => (
            text!(
                "`{script}` has Windows (CRLF) line endings, so it cannot run",
                "`{script}` 使用 Windows（CRLF）换行，无法运行"
            ),
            text!(
                "Convert it to LF line endings, as `dos2unix {word}` does.",
                "把它转换为 LF 换行，例如 `dos2unix {word}`。"
            ),
        ),
        Defect::ByteOrderMark => (
            text!(
                "a byte order mark (BOM) hides the `#!` line of `{script}`",
                "`{script}` 的 `#!` 行前有字节顺序标记（BOM）"
            ),
            text!(
                "Save it as UTF-8 without a BOM.",
                "请另存为不带 BOM 的 UTF-8。"
            ),
        ),
        Defect::NoInterpreter => (
            text!(
                "`{script}` is run directly, and has no `#!` (shebang) line",
                "`{script}` 被直接运行，却没有 `#!` 行"
            ),
            text!(
                "Add that line, or put its interpreter before it in the command.",
                "请加上这一行，或在命令中写明解释器。"
            ),
        ),
    }
}

/// Each defect, with the line that first runs its script.
fn broken_scripts(skill: &Skill) -> Vec<(usize, String, Defect)> {
    let may_be_script = |file: &&SupportingFile| {
        let ending = file.path.extension();
        file.regular
            && ending.is_none_or(|ending| SCRIPT_ENDINGS.iter().any(|known| ending == *known))
    };
    let candidates = skill.supporting.files.iter().filter(may_be_script);
    let scripts: HashMap<&str, &SupportingFile> = candidates
        .filter_map(|file| Some((file.path.to_str()?, file)))
        .collect();
    if scripts.is_empty() || !cfg!(unix) {
        return Vec::new();
    }
    let mut calls: BTreeMap<&str, (Call, usize)> = BTreeMap::new();
    for (line, call, word) in commands(skill) {
        let mut tails = [word]
            .into_iter()
            .chain(word.match_indices('/').map(|(at, _)| &word[at + 1..]));
        if let Some(script) = tails.find(|tail| scripts.contains_key(tail)) {
            let first = calls.entry(script).or_insert((call, line));
            *first = (call, line).min(*first);
        }
    }
    let mut broken = Vec::new();
    for (script, (call, line)) in calls {
        for defect in defects(skill, scripts[script], call) {
            broken.push((line, script.to_owned(), defect));
        }
    }
    broken
}

fn defects(skill: &Skill, file: &SupportingFile, call: Call) -> Vec<Defect> {
    let mut head = Vec::new();
    let read = File::open(skill.dir().join(&file.path))
        .and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    // A file that cannot be read is another rule's finding.
    if read.is_err() {
        return Vec::new();
    }
    let plain = head.strip_prefix(BOM).unwrap_or(&head);
    let has_interpreter = plain.starts_with(b"#!");
    let ending = file.path.extension();
    let is_for_a_shell = ending.is_some_and(|ending| SHELLS.iter().any(|shell| ending == *shell));
    let has_windows_lines = plain
        .split(|&byte| byte == b'\n')
        .next()
        .is_some_and(|line| line.ends_with(b"\r"));
    let is_direct =
        call == Call::Direct && (has_interpreter || ending.is_some() || head.contains(&0));
    let sets_mode = skill.text.contains("chmod +x") || skill.text.contains("chmod 755");
    let tests = [
        (
            is_direct && !file.stamp.executable && !sets_mode,
            Defect::NotExecutable,
        ),
        (
            has_windows_lines && (has_interpreter || is_for_a_shell),
            Defect::WindowsLines,
        ),
        (
            is_direct && has_interpreter && head.starts_with(BOM),
            Defect::ByteOrderMark,
        ),
        (
            is_direct && !has_interpreter && ending.is_some() && !is_for_a_shell,
            Defect::NoInterpreter,
        ),
    ];
    tests
        .into_iter()
        .filter_map(|(holds, defect)| holds.then_some(defect))
        .collect()
}

/// The paths that the body runs, each with its line.
fn commands(skill: &Skill) -> Vec<(usize, Call, &str)> {
    let code = skill.code();
    let mut found = Vec::new();
    let mut offset = skill.front.body_start;
    let first_line = skill.line_at(offset);
    let mut is_continued = false;
    for (at, line) in skill.body().split_inclusive('\n').enumerate() {
        let last = offset + line.trim_end().len().saturating_sub(1);
        offset += line.len();
        let block = code.get(code.partition_point(|block| block.end <= last));
        let mut pieces = Vec::new();
        if !block.is_some_and(|block| block.contains(&last)) {
            let parts: Vec<&str> = line.split('`').collect();
            pieces.extend(
                parts
                    .chunks_exact(2)
                    .map(|pair| (pair[1], ends_in_a_verb(pair[0]))),
            );
        } else if !is_continued && !line.trim_start().starts_with('#') {
            pieces.push((line, line.contains("./") || line.contains(['{', '$', '~'])));
        }
        is_continued = line.trim_end().ends_with('\\');
        for (piece, is_command) in pieces {
            let called = piece
                .split(['|', ';', '&'])
                .filter_map(|command| called(command, is_command));
            found.extend(called.map(|(call, word)| (first_line + at, call, word)));
        }
    }
    found
}

fn ends_in_a_verb(prose: &str) -> bool {
    let prose = prose.trim_end_matches([' ', ':', '：', '*']).to_lowercase();
    VERBS.iter().any(|verb| prose.ends_with(verb))
}

/// A path alone may be only a mention, so it needs an argument unless the text around it `is_command`.
fn called(command: &str, is_command: bool) -> Option<(Call, &str)> {
    let words = command
        .split_whitespace()
        .map(|word| word.trim_matches(['"', '\'']));
    let mut words = words.skip_while(|word| LEADS.contains(word) || word.contains('='));
    let first = words.next()?;
    let second = words.next();
    if SHELLS.contains(&first) {
        return Some((Call::ByShell, second?));
    }
    let has_argument = second
        .is_some_and(|word| !word.starts_with(['#', '(']) && word.contains(char::is_alphanumeric));
    (first.contains('/') && (is_command || has_argument)).then_some((Call::Direct, first))
}
