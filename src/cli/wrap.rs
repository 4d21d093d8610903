//! Prose that fits the terminal, Chinese included. What a person may copy is never broken.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use textwrap::core::Word;
use textwrap::{Options, WordSeparator, WordSplitter};
use unicode_width::UnicodeWidthChar;

/// A line's indent, with the marker of a list's item.
static MARGIN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^ *(?:(?:[-•]|[0-9]+\.) )?").expect("a valid pattern"));

static UNBREAKABLE: LazyLock<Regex> = LazyLock::new(|| {
    let letter = r"[^\s`()，。；：、！？（）“”]";
    let patterns = [
        "`[^`]*`".to_owned(),
        // A command with no backticks. It ends where its sentence does.
        r"[:：$] ?(skill-guardian(?: [^\s，。；）]*[^\s.,;，。；）])*)".to_owned(),
        // A path, with the spaces in its folders' names.
        format!(r"~?/{letter}*(?:\b \w+/{letter}*)*"),
        format!("{letter}*[-_/]{letter}*"),
    ];
    Regex::new(&patterns.join("|")).expect("a valid pattern")
});

/// Wraps each line, and goes on below its first word. With no `columns`, lines stay whole.
pub fn fill(text: &str, columns: Option<usize>) -> String {
    let lines = text.split('\n').map(|line| {
        let margin = MARGIN.find(line).map_or("", |found| found.as_str());
        hang(line, margin.chars().count(), columns)
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// Wraps one line, and goes on `indent` columns in.
pub fn hang(line: &str, indent: usize, columns: Option<usize>) -> String {
    let Some(columns) = columns else {
        return line.to_owned();
    };
    let (margin, text) = line.split_at(MARGIN.find(line).map_or(0, |found| found.end()));
    let indent = " ".repeat(indent);
    let options = Options::new(columns)
        .initial_indent(margin)
        .subsequent_indent(&indent)
        .break_words(false)
        .word_separator(WordSeparator::Custom(words))
        .word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(text, options)
}

/// Breaks at a space, and where Unicode allows beside a wide character, but not in what must stay whole.
fn words(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let mut allowed = HashSet::new();
    let mut offset = 0;
    for piece in WordSeparator::UnicodeBreakProperties.find_words(line) {
        offset += piece.word.len() + piece.whitespace.len();
        allowed.insert(offset);
    }
    let mut unbreakable = unbreakable(line).peekable();
    let is_wide = |c: char| c.width() == Some(2);
    let mut words = Vec::new();
    let mut start = 0;
    for ((_, before), (at, after)) in line.char_indices().zip(line.char_indices().skip(1)) {
        while unbreakable.next_if(|range| range.end <= at).is_some() {}
        let is_inside = unbreakable.peek().is_some_and(|range| range.start < at);
        let is_gap = match (before, after) {
            (_, ' ') => false,
            // Unicode never breaks before a slash, with which paths and slash commands begin.
            (' ', _) | ('、' | '，' | '：' | '；' | '。', '/') => true,
            _ => (is_wide(before) || is_wide(after)) && allowed.contains(&at),
        };
        if is_gap && !is_inside {
            words.push(Word::from(&line[start..at]));
            start = at;
        }
    }
    words.push(Word::from(&line[start..]));
    Box::new(words.into_iter())
}

fn unbreakable(line: &str) -> impl Iterator<Item = Range<usize>> {
    let found = UNBREAKABLE.captures_iter(line);
    found.filter_map(|found| Some(found.get(1).or(found.get(0))?.range()))
}

#[cfg(test)]
mod tests {
    use unicode_width::UnicodeWidthStr;

    use super::*;

    #[test]
    fn what_may_be_copied_stays_whole_at_any_width() {
        for (before, whole, after) in [
            (
                "It is in ",
                "~/.agents/skills/tide-table/SKILL.md",
                " today.",
            ),
            ("It is in ", "~/My Skills/tides", " today."),
            ("See ", "https://example.com/a-b?c=d", " for more."),
            (
                "Then run ",
                "`skill-guardian why tides --agent main`",
                " again.",
            ),
            (
                "To send it: ",
                "skill-guardian review --with codex",
                ". Or not.",
            ),
            ("它的位置是：", "~/技能库/家常菜谱/SKILL.md", "，请检查。"),
            ("请运行", "`skill-guardian find 我想写日记`", "再试一次。"),
            ("已停用 ", "天气-查询", "、另一个"),
        ] {
            for columns in 1..60 {
                let wrapped = fill(&format!("{before}{whole}{after}"), Some(columns));
                assert!(wrapped.contains(whole), "{wrapped}");
                let fits = |line: &str| line.width() <= columns.max(whole.width() + 4);
                assert!(wrapped.lines().all(fits), "{wrapped}");
            }
        }
    }

    #[test]
    fn chinese_counts_double_and_no_line_starts_with_a_comma() {
        assert_eq!(fill("一二三四，五六。", Some(8)), "一二三\n四，五\n六。");
    }

    #[test]
    fn a_list_of_slash_commands_breaks_between_them() {
        assert_eq!(fill("/one, /two", Some(7)), "/one,\n/two");
        assert_eq!(fill("/one、/two", Some(7)), "/one、\n/two");
    }

    #[test]
    fn lines_keep_their_margin() {
        let text = "1. one two three\n\n  - four five six\n";
        assert_eq!(
            fill(text, Some(13)),
            "1. one two\n   three\n\n  - four five\n    six\n"
        );
        assert_eq!(fill(text, None), text);
    }
}
