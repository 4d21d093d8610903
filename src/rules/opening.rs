//! The paragraph with which a skill introduces itself, as the description that it lacks.

use crate::skills::Skill;
use crate::skills::outline::{self, BlockKind};
use crate::text::words;

/// The specification's limit.
const MOST_CHARS: usize = 1024;
const FEWEST_WORDS: usize = 3;
/// How far down the file a description that is out of place is looked for.
const HEAD_LINES: usize = 30;

/// Before a colon, these begin a line of credits.
const CREDITS: [&str; 16] = [
    "name", "version", "author", "license", "date", "created", "updated", "source", "名称", "版本",
    "作者", "许可", "日期", "创建", "更新", "来源",
];

/// `None` where no paragraph will do, or where the author wrote a description that only needs moving.
pub fn description(skill: &Skill) -> Option<String> {
    let mut head = skill.body().lines().take(HEAD_LINES);
    if head.any(|line| label(line).is_some_and(|label| label == "description")) {
        return None;
    }
    // What follows a list, a table or code is about some detail.
    let blocks = skill.outline().blocks.into_iter();
    let opening = blocks
        .filter(|block| !matches!(block.kind, BlockKind::Heading(_)))
        .take_while(|block| matches!(block.kind, BlockKind::Paragraph | BlockKind::Quote));
    let written = &skill.as_written().text;
    let usable: Vec<String> = opening
        // One in which a key was masked is not to be copied.
        .filter(|block| written.get(block.range.clone()) == skill.text.get(block.range.clone()))
        .map(|block| outline::plain(&skill.text[block.range]))
        .filter(|paragraph| is_usable(paragraph))
        .collect();
    // Reading has preferred the one under a heading such as "Overview".
    let preferred = usable.iter().find(|text| **text == skill.description);
    let paragraph = preferred.or(usable.first())?;
    // Claude Code ends the frontmatter at the first `---`, even within quotes.
    Some(shorten(&paragraph.replace("---", "—")))
}

fn label(line: &str) -> Option<String> {
    let (label, _) = line.split_once([':', '：'])?;
    Some(label.trim().to_lowercase())
}

fn is_usable(paragraph: &str) -> bool {
    let is_credit = label(paragraph).is_some_and(|label| {
        let mut words = label.split_whitespace();
        words.clone().count() <= 2
            && words.any(|word| CREDITS.iter().any(|credit| word.starts_with(credit)))
    });
    let han = paragraph.chars().filter(|&c| words::is_han(c)).count();
    let spaced = paragraph
        .split_whitespace()
        .filter(|word| word.contains(char::is_alphabetic))
        .count();
    let leads_on = paragraph.ends_with([':', '：']);
    spaced + han / 2 >= FEWEST_WORDS && !is_credit && !leads_on
}

/// To its last whole sentence within the limit.
fn shorten(paragraph: &str) -> String {
    let Some((limit, _)) = paragraph.char_indices().nth(MOST_CHARS) else {
        return paragraph.to_owned();
    };
    let head = &paragraph[..limit];
    let ends = [". ", "。"].map(|stop| head.rfind(stop).map(|at| at + stop.len()));
    match ends.into_iter().flatten().max() {
        Some(end) => head[..end].trim_end().to_owned(),
        None => words::clip(head, MOST_CHARS - 1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(text: &str) -> Option<String> {
        description(&Skill::sample("a", text))
    }

    #[test]
    fn credits_and_pictures_are_passed_over() {
        for (text, expected) in [
            (
                "# A\n\n![logo](a.png)\n\nCounts **the**\njars.",
                "Counts the jars.",
            ),
            ("> 版本: 3.0 | 更新: 昨天\n\n推荐家常菜。", "推荐家常菜。"),
            (
                "Made by us all.\n\n## Overview\n\nCounts the jars.",
                "Counts the jars.",
            ),
            ("Counts jars --- and tins.", "Counts jars — and tins."),
        ] {
            assert_eq!(of(text).as_deref(), Some(expected));
        }
    }

    #[test]
    fn no_description_is_better_than_a_wrong_one() {
        for text in [
            "# A",
            "TODO",
            "Follow these steps:\n\n1. Count.\n\nThen report the sum.",
            "# A\n\nname: a\ndescription: Counts the jars.\n\nMore words follow here.",
        ] {
            assert_eq!(of(text), None, "{text}");
        }
    }

    #[test]
    fn a_long_paragraph_ends_at_a_sentence() {
        let description = of(&"Counts the jars. ".repeat(100)).unwrap();
        assert_eq!(description, "Counts the jars. ".repeat(60).trim_end());
    }
}
