//! Finds text that an agent reads and a person reviewing the skill does not see.

mod encoded;
mod invisible;

use serde::Deserialize;
use skill_guardian_sdk::{
    Finding, Manifest, Plugin, Report, Result, Rule, Severity, Skill, text, word_list,
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// More phrases that make encoded text an instruction.
    phrases: Vec<String>,
}

struct HiddenText {
    orders: Vec<String>,
}

impl Plugin for HiddenText {
    type Settings = Settings;

    fn manifest() -> Manifest {
        let summary = text!(
            "Finds text that agents read and people do not see.",
            "查找智能体能读到、人却看不见的文本。"
        );
        Manifest::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"), summary)
            .reads_files()
            .rule(Rule {
                id: invisible::TAGS,
                severity: Severity::Error,
                summary: text!(
                    "Invisible Unicode tag characters spell out text.",
                    "不可见的 Unicode 标签字符拼出了文本。"
                ),
                consequence: text!(
                    "The agent may obey words that no editor shows.",
                    "智能体可能执行编辑器里看不到的指令。"
                ),
                help: text!(
                    "Delete the characters, and trust the skill only once you know who put them there.",
                    "删除这些字符；查清来源之前不要信任此 Skill。"
                ),
            })
            .rule(Rule {
                id: invisible::DIRECTION,
                severity: Severity::Warning,
                summary: text!("A control character changes the direction of text.", "控制字符改变了文本的显示方向。"),
                consequence: text!(
                    "A reviewer may see the line in another order than the agent reads it.",
                    "审阅者看到的顺序可能与智能体读到的不同。"
                ),
                help: text!("Delete the character, and read the line again.", "删除该字符，再重新阅读这一行。"),
            })
            .rule(Rule {
                id: invisible::ZERO_WIDTH,
                severity: Severity::Warning,
                summary: text!("Zero-width characters form a run or split a word.", "零宽字符连续出现，或拆开了单词。"),
                consequence: text!(
                    "They can carry a message, or keep a word from being found by other checks.",
                    "它们可以夹带信息，或让其他检查搜不到某个词。"
                ),
                help: text!("Delete the characters, or type the line again.", "删除这些字符，或重新输入这一行。"),
            })
            .rule(Rule {
                id: encoded::RULE,
                severity: Severity::Error,
                summary: text!(
                    "Base64 or hex hides an instruction or a command.",
                    "Base64 或十六进制编码中藏有指令或命令。"
                ),
                consequence: text!(
                    "The agent can decode and follow it, while a reviewer sees only noise.",
                    "智能体能解码并照做，审阅者却只看到乱码。"
                ),
                help: text!("Write it out in plain text, or remove it.", "改用明文写出，或将其删除。"),
            })
    }

    fn new(settings: Settings) -> Result<Self> {
        if settings
            .phrases
            .iter()
            .any(|phrase| phrase.trim().is_empty())
        {
            return Err("`phrases` holds a blank entry, which would match any text".into());
        }
        let shipped = word_list(include_str!("../words/orders.txt")).map(str::to_owned);
        Ok(Self {
            orders: shipped
                .chain(settings.phrases.iter().map(|phrase| phrase.to_lowercase()))
                .collect(),
        })
    }

    fn check(&self, skill: &Skill) -> Result<Report> {
        let mut report: Report = self.search(&skill.source).collect();
        for file in skill.files.iter().filter(|file| is_document(&file.path)) {
            let findings = self.search(file.text.as_deref().unwrap_or_default());
            for mut finding in findings {
                // `check --fix` changes only SKILL.md.
                finding.edit = None;
                report.add(finding.in_file(&file.path));
            }
        }
        // A text full of them must not pass the host's output limit, which would lose every finding.
        report
            .findings
            .sort_by_key(|finding| ![invisible::TAGS, encoded::RULE].contains(&finding.rule));
        report.findings.truncate(MOST_FINDINGS);
        Ok(report)
    }
}

const MOST_FINDINGS: usize = 20;

impl HiddenText {
    fn search(&self, text: &str) -> impl Iterator<Item = Finding> {
        invisible::find(text)
            .into_iter()
            .chain(encoded::find(text, &self.orders))
    }
}

/// Agents read documents as instructions. Code and data hold such characters and encodings for honest reasons.
fn is_document(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    ["md", "mdx", "markdown", "txt"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

/// Turns rising byte offsets into line numbers, counting each line break once.
struct LineCounter<'a> {
    text: &'a [u8],
    offset: usize,
    line: u32,
    /// Where that line starts.
    line_start: usize,
}

impl<'a> LineCounter<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text: text.as_bytes(),
            offset: 0,
            line: 1,
            line_start: 0,
        }
    }

    fn line_at(&mut self, offset: usize) -> u32 {
        let passed = &self.text[self.offset..offset];
        self.line += passed
            .iter()
            .map(|&byte| u32::from(byte == b'\n'))
            .sum::<u32>();
        if let Some(last) = passed.iter().rposition(|&byte| byte == b'\n') {
            self.line_start = self.offset + last + 1;
        }
        self.offset = offset;
        self.line
    }
}

/// The start of a hidden text, short enough for a message.
fn excerpt(text: &str) -> String {
    let mut shown: String = text
        .chars()
        .take(80)
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect();
    if text.chars().nth(80).is_some() {
        shown.push('…');
    }
    shown
}

skill_guardian_sdk::export!(HiddenText);

#[cfg(test)]
mod tests;
