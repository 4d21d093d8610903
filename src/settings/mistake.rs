//! Puts what the TOML parser and serde object to into an operator's words, with the fix.

use crate::base::Text;
use crate::base::error::suggestion;

/// The `expecting` texts of our own types, and their Chinese.
const OWN: [[&str; 2]; 5] = [
    [
        "expected a guide's file name, true or false",
        "应为指南的文件名、true 或 false",
    ],
    [
        "expected a string, or a table with `en` and `zh`",
        "应为字符串，或含 `en` 和 `zh` 的表",
    ],
    [
        "expected a scope, or a list of scopes",
        "应为一个范围，或范围的列表",
    ],
    [
        "expected \"openclaw\", \"claude-code\", \"codex\", or a list of a program and its arguments",
        "应为 \"openclaw\"、\"claude-code\"、\"codex\"，或程序及其参数的列表",
    ],
    [
        "a secret is named, not written here: use { env = \"NAME\" } or { file = \"PATH\" }",
        "密钥不能直接写在这里：请用 { env = \"变量名\" } 或 { file = \"路径\" }",
    ],
];

/// Neither crate gives more than a message, so this goes by its wording.
pub fn describe(message: &str) -> Text {
    let message = message.trim();
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    if let Some([en, zh]) = OWN.iter().find(|[en, _]| message.starts_with(en)) {
        return text!("{en}.", "{zh}。");
    }
    match (
        message.split([':', '`']).next().unwrap_or_default().trim(),
        quoted.as_slice(),
    ) {
        (kind @ ("unknown field" | "unknown variant"), [wrong, known @ ..]) => {
            let what = if kind == "unknown field" {
                text!("key", "键")
            } else {
                text!("value", "值")
            };
            let hint = suggestion(wrong, known.iter().copied());
            let known = Text::list(known, usize::MAX);
            text!("unknown {what} `{wrong}`; there are {known}.{hint}", "未知的{what} `{wrong}`，可用的有：{known}。{hint}"; what, known, hint)
        }
        ("missing field", [key]) => text!(
            "this entry needs `{key}`. Add it.",
            "这一项缺少 `{key}`。请补上。"
        ),
        ("duplicate key", _) => {
            text!(
                "this key or table is given twice. Keep one.",
                "这个键或表出现了两次。请只保留一个。"
            )
        }
        ("invalid type" | "invalid value", _) => wrong_kind(message),
        _ => text!(
            "this is not valid TOML ({message}). Check its quotes, commas and brackets, which must be plain ASCII.",
            "不是合法的 TOML（{message}）。请检查引号、逗号和括号，它们必须是英文半角符号。"
        ),
    }
}

/// The value is left out, since it may be a secret.
fn wrong_kind(message: &str) -> Text {
    let (found, expected) = message.rsplit_once(", expected ").unwrap_or_default();
    let wanted = match expected {
        "a sequence" if found.ends_with(": map") => {
            text!(
                "a list. Start each entry with double brackets: [[…]]",
                "列表。每一项请以双方括号开头：[[…]]"
            )
        }
        "a sequence" => text!(
            "a list, in brackets: [\"…\"]",
            "列表，写在方括号中：[\"…\"]"
        ),
        "a string" => text!("text, in quotes", "文本，要加引号"),
        "a boolean" => text!("true or false, without quotes", "不加引号的 true 或 false"),
        "u8" | "u16" | "u32" | "u64" | "usize" => {
            text!(
                "a whole number, neither negative nor huge, without quotes",
                "不加引号的非负整数，且不能过大"
            )
        }
        "f32" | "f64" => text!("a number, without quotes", "不加引号的数字"),
        _ if expected.starts_with("struct ") || expected == "a map" => {
            text!(
                "a table, under single brackets: […]",
                "表，以单方括号开头：[…]"
            )
        }
        _ => Text::same(expected),
    };
    text!("this must be {wanted}.", "这里应是{wanted}。"; wanted)
}

#[cfg(test)]
mod tests {
    use crate::settings::Settings;

    #[test]
    fn each_usual_mistake_is_told_in_both_languages() {
        for (written, en, zh) in [
            (
                "[scan]\nrots = []",
                "Did you mean `roots`?",
                "未知的键 `rots`",
            ),
            (
                "language = 'cn'",
                "unknown value `cn`; there are en, zh",
                "未知的值",
            ),
            ("[scan]\nroots = '~/x'", "a list, in brackets", "方括号中"),
            ("[rule]\nid = 'a'", "double brackets", "双方括号"),
            ("scan = 1", "single brackets", "单方括号"),
            ("[history]\nkeep_days = -1", "a whole number", "非负整数"),
            ("[history]\nenabled = 'yes'", "true or false", "不加引号"),
            ("[overlap]\nhigh = '1'", "a number", "数字"),
            ("[[skill]]\nid = 7", "in quotes", "要加引号"),
            ("[[skill]]\ntitle = 'a'", "needs `id`", "缺少 `id`"),
            ("[scan]\n[scan]", "twice", "两次"),
            ("language = “zh”", "not valid TOML", "半角"),
            (
                "[[skill]]\nid = 'a'\nguide = 1",
                "a guide's file name",
                "指南的文件名",
            ),
            (
                "[[rule]]\nid = 'a'\nmessage = 1",
                "`en` and `zh`",
                "应为字符串",
            ),
            (
                "[[rule]]\nid = 'a'\nscope = 1",
                "list of scopes",
                "范围的列表",
            ),
            ("[evolve]\nrunner = 1", "a program", "程序及其参数"),
            (
                "[sync]\nsecret_key = 'a'",
                "a secret is named",
                "不能直接写",
            ),
        ] {
            let message = Settings::try_with(written).unwrap_err().message;
            assert!(
                message.en.contains(en) && message.zh.contains(zh),
                "{message:?}"
            );
        }
    }
}
