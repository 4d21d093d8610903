//! UTF-16 is an error. A BOM, an older encoding such as GBK or Big5, and invalid UTF-8 are warnings.

use super::prelude::*;
use crate::base::decode::Encoding;
use crate::rules::fix::Fix;

pub const RULE: Builtin = Builtin {
    id: "encoding",
    severity: Severity::Error,
    gives: FINDINGS,
    summary: [
        "SKILL.md is not plain UTF-8.",
        "SKILL.md 不是纯 UTF-8 编码。",
    ],
    consequence: [
        "The agent reads the other characters as garbage.",
        "智能体读到的相应字符是乱码。",
    ],
    help: [
        "Save the file as UTF-8 without a byte-order mark.",
        "请另存为不带 BOM 的 UTF-8。",
    ],
    run,
};

fn run(input: &Input) -> Result<Output> {
    Ok(input.each_fault(|finding, skill, fault| {
        let FaultKind::Encoding(encoding) = fault.kind else {
            return None;
        };
        let first = |is_bad: fn(char) -> bool| skill.line_at(skill.text.find(is_bad).unwrap_or(0));
        Some(match encoding {
            Encoding::Utf8 => return None,
            Encoding::Utf8Bom => finding
                .fixed_by(Fix::DropByteOrderMark)
                .says(text!(
                    "the file starts with a byte-order mark (BOM)",
                    "文件以字节顺序标记（BOM）开头"
                ))
                .so(text!(
                    "Older OpenClaw releases and other tools then miss the frontmatter.",
                    "旧版 OpenClaw 和其他工具会因此找不到 frontmatter。"
                ))
                .help(text!(
                    "Save it without the mark; `check --fix` does that.",
                    "去掉 BOM 后保存；`check --fix` 可以代劳。"
                )),
            Encoding::Utf16 => finding
                .says(text!(
                    "the file is UTF-16, not UTF-8",
                    "文件是 UTF-16 编码，而不是 UTF-8"
                ))
                .so(NOT_LOADED.into()),
            Encoding::Legacy(encoding) => {
                let name = encoding.name();
                let finding = Finding {
                    line: first(|c| !c.is_ascii()),
                    ..finding
                };
                finding.says(text!(
                    "the file is {name}, not UTF-8",
                    "文件是 {name} 编码，而不是 UTF-8"
                ))
            }
            Encoding::Unknown => Finding {
                line: first(|c| c == '\u{FFFD}'),
                ..finding
            }
            .says(text!(
                "the file has bytes that are not valid UTF-8",
                "文件中有不是合法 UTF-8 的字节"
            )),
        })
    }))
}
