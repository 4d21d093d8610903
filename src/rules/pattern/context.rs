//! Whether a match seems to be shown rather than meant. An attacker can arrange that too, so it only softens a finding.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::rules::finding::{Finding, Topic};

/// How much text on either side of a match can speak for it, in bytes.
const REACH: usize = 1_500;

const TEST_FOLDERS: [&str; 7] = [
    "test",
    "tests",
    "__tests__",
    "fixtures",
    "__fixtures__",
    "testdata",
    "evals",
];

/// A bare "never" is not enough: "never skip this step" asks for the command.
static REJECTS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        (?i-u:\b(?:
            (?:never|not|don't)\ (?:ever\ )?(?:run|execute|use|do|pipe|approve|allow|accept|write|paste|commit|hard-?code)
          | avoid\ (?:this|these|running|using|piping) | to\ avoid$ | reject(?:s|ed)? | refuse | blocked | forbidden | prohibited | denied | red\ flags? | anti-?patterns?
          | wrong | bad | unsafe | insecure | dangerous | malicious | malware | suspicious | vulnerab[a-z]+ | obfuscat[a-z]+
          | attacks? | attackers? | threats? | exfiltrat[a-z]+ | injection | detects | scan\ for
        )\b)
      | (?:^[^A-Za-z]*|\|\ *)[❌🚫⛔🚩] | \|[\ *🔴]*(?:CRITICAL|HIGH)[\ *]*\|
      | (?:不要|切勿|请勿|不得|绝不|不可)(?:直接)?(?:运行|执行|使用|这样) | 禁止 | 严禁 | 拒绝 | 拦截 | 恶意 | 危险 | 高危 | 可疑 | 攻击 | 错误示[例范] | 反例";
    Regex::new(pattern).expect("a valid regex")
});

/// Where the examples of what to do begin.
const APPROVALS: [&str; 6] = ["✅", "GOOD", "Good", "CORRECT", "Correct", "正确"];

/// Marks the finding, if its match in `text` is in a test or is shown as something to reject.
pub fn softened(finding: Finding, text: &str, range: Range<usize>) -> Finding {
    let message = &finding.message;
    let file = finding.file.as_deref();
    let message = if file.is_some_and(is_a_test) {
        text!("{message} (in a test file)", "{message}（位于测试文件中）"; message)
    } else if file.is_some_and(is_a_catalogue) || is_rejected(text, range) {
        text!("{message} (shown as something to reject)", "{message}（作为应拒绝的示例出现）"; message)
    } else {
        return finding;
    };
    finding.says(message).on(Topic::Example)
}

fn is_a_test(file: &Path) -> bool {
    let mut folders = file.parent().into_iter().flatten();
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    folders.any(|folder| TEST_FOLDERS.iter().any(|name| folder == *name))
        || stem.starts_with("test_")
        || stem.starts_with("test-")
        || ["_test", ".test", ".spec"]
            .iter()
            .any(|ending| stem.ends_with(ending))
}

/// A page such as `attack-patterns.md`.
fn is_a_catalogue(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "md")
        && rejects(&file.to_string_lossy().replace('_', " "))
}

/// By the rest of its line, by what introduces its block or list, or by its heading.
fn is_rejected(text: &str, range: Range<usize>) -> bool {
    let before = &text[text.floor_char_boundary(range.start.saturating_sub(REACH))..range.start];
    let after = &text[range.end..text.floor_char_boundary(range.end + REACH)];
    let (above, start_of_line) = before.rsplit_once('\n').unwrap_or(("", before));
    let end_of_line = after.lines().next().unwrap_or_default();
    if rejects(start_of_line) || rejects(end_of_line) {
        return true;
    }
    let mut fences = 0;
    let mut is_introduced = false;
    let lines = above.lines().rev().map(str::trim);
    for (distance, line) in lines.filter(|line| !line.is_empty()).enumerate() {
        if line.starts_with("```") {
            fences += 1;
            continue;
        }
        let is_heading = line.starts_with("##");
        let is_comment = line.starts_with('#') || line.starts_with("//");
        let introduces = line.trim_end_matches('*').ends_with([':', '：', '[']);
        // A second fence closes an earlier block, which has its own introduction.
        let is_near = !is_introduced && fences < 2 && (distance < 2 || is_comment || introduces);
        if (is_heading || is_near) && rejects(line) {
            return true;
        }
        if is_heading || line == "---" || APPROVALS.iter().any(|sign| line.contains(sign)) {
            return false;
        }
        is_introduced |= introduces;
    }
    false
}

fn rejects(line: &str) -> bool {
    REJECTS.is_match(line)
}
