//! A model's answer is a stranger's data. What is harmless in it is repaired, and the rest is refused with a reason.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use crate::base::{Language, Text};
use crate::settings::Settings;
use crate::settings::classes::Visibility;
use crate::store::answers::{AnsweredOperation, GuideAnswer, PairAnswer, Relation};
use crate::store::usage::redact::REDACTED;
use crate::text::language::language_of;
use crate::text::{escape, words};

const MOST_OPERATIONS: usize = 4;
const MOST_EXAMPLES: usize = 3;
const MOST_TIPS: usize = 2;
const HEADING_CHARS: usize = 60;
const LINE_CHARS: usize = 300;
const VERDICT_CHARS: usize = 600;

/// A flag, a pipe, a template, or a program with its script. A price, a ticker and an address are none of these.
static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        (?:^|\s)--?[a-zA-Z][\w-]*(?:[\s=]|$) | \s\|\s*[a-z] | && | \{\{ | \$\( | ^\$\s | ^\.?/\w
        | ^(?:sudo|curl|wget|npx|npm|pnpm|pip3?|uvx?|brew|docker|git|python3?|node|bash|sh|rm)\s";
    Regex::new(pattern).expect("a valid pattern")
});

/// An answer that passed, or why it did not.
pub type Checked<T> = std::result::Result<T, Text>;

#[derive(Deserialize)]
pub struct Verdicts {
    verdicts: Vec<NumberedVerdict>,
}

#[derive(Deserialize)]
struct NumberedVerdict {
    candidate: usize,
    level: Relation,
    shared: Option<String>,
    differences: Option<String>,
    advice: Option<String>,
}

/// With `needs_operations`, an answer that calls the skill internal must have a guide all the same.
pub fn guide(
    answer: GuideAnswer,
    language: Language,
    settings: &Settings,
    needs_operations: bool,
) -> Checked<GuideAnswer> {
    let category = answer.category.filter(|id| {
        settings
            .categories
            .iter()
            .any(|category| category.id == *id)
    });
    let title = cleaned(&answer.title);
    let title = [" guide", " Guide", "使用指南"]
        .iter()
        .find_map(|end| title.strip_suffix(end))
        .unwrap_or(&title)
        .to_owned();
    let summary = cleaned(&answer.summary);
    let head = check_prose("title", &title, HEADING_CHARS, language)
        .and_then(|()| check_prose("summary", &summary, LINE_CHARS, language));
    let classes = GuideAnswer {
        visibility: answer.visibility,
        category,
        ..GuideAnswer::default()
    };
    if answer.visibility == Some(Visibility::Internal) && !needs_operations {
        // Its row in the README can do without them.
        return Ok(if head.is_ok() {
            GuideAnswer {
                title,
                summary,
                ..classes
            }
        } else {
            classes
        });
    }
    head?;
    let operations = operations(answer.operations, language)?;
    let tips = answer.tips.iter().map(|tip| cleaned(tip));
    let tips = tips
        .filter(|tip| check_prose("tip", tip, LINE_CHARS, language).is_ok())
        .take(MOST_TIPS)
        .collect();
    let examples = operations.iter().flat_map(|operation| &operation.examples);
    if language_of(&language.list(examples.chain([&summary]))) != language {
        return Err(wrong_language("the guide", language));
    }
    Ok(GuideAnswer {
        title,
        summary,
        operations,
        tips,
        ..classes
    })
}

fn operations(
    answered: Vec<AnsweredOperation>,
    language: Language,
) -> Checked<Vec<AnsweredOperation>> {
    let mut seen = HashSet::new();
    let mut operations = Vec::new();
    for operation in answered {
        // Small models repeat themselves, and what is left may still be a guide.
        let examples = operation.examples.iter().map(|example| cleaned(example));
        let examples =
            examples.filter(|example| !example.is_empty() && !example.contains(REDACTED));
        let examples: Vec<String> = examples
            .filter(|example| seen.insert(example.to_lowercase()))
            .take(MOST_EXAMPLES)
            .collect();
        for example in &examples {
            check_line("example", example, LINE_CHARS, language)?;
        }
        if examples.len() > 1 && operations.len() < MOST_OPERATIONS {
            let name = cleaned(&operation.name);
            check_prose("operation's name", &name, HEADING_CHARS, language)?;
            operations.push(AnsweredOperation { name, examples });
        }
    }
    if operations.is_empty() {
        return Err(text!(
            "it has too few examples: a guide needs an operation with two different ones",
            "示例太少：指南至少需要一项带两个不同示例的功能"
        ));
    }
    Ok(operations)
}

/// One answer for each of `count` candidates.
pub fn verdicts(answer: Verdicts, count: usize, language: Language) -> Checked<Vec<PairAnswer>> {
    let mut answers: Vec<Option<PairAnswer>> = vec![None; count];
    for verdict in answer.verdicts {
        let number = verdict.candidate;
        let Some(slot @ None) = number
            .checked_sub(1)
            .and_then(|position| answers.get_mut(position))
        else {
            return Err(text!(
                "candidate {number} is repeated, or is not from 1 to {count}",
                "候选 {number} 重复，或不在 1 到 {count} 之间"
            ));
        };
        let mut answer = PairAnswer {
            level: verdict.level,
            ..PairAnswer::default()
        };
        if matches!(verdict.level, Relation::High | Relation::Partial) {
            let sentence = |part: &str, text: Option<String>| {
                // Skills' names are often put in backticks.
                let text = escape::line(&text.unwrap_or_default()).replace('`', "");
                check_prose(part, &text, VERDICT_CHARS, language).map(|()| text)
            };
            answer.shared = sentence("`shared`", verdict.shared)?;
            answer.differences = sentence("`differences`", verdict.differences)?;
            answer.advice = sentence("`advice`", verdict.advice)?;
        }
        *slot = Some(answer);
    }
    Ok(answers.into_iter().map(Option::unwrap_or_default).collect())
}

/// One line, without the bullet, emphasis or quotation marks that a model may put around it.
fn cleaned(text: &str) -> String {
    let line = escape::line(text).replace("**", "");
    let line = line.trim_start_matches("- ");
    let inside = |(open, close): (char, char)| {
        line.strip_prefix(open)?
            .strip_suffix(close)
            .filter(|inner| !inner.contains(close))
    };
    [('"', '"'), ('“', '”'), ('「', '」')]
        .into_iter()
        .find_map(inside)
        .unwrap_or(line)
        .trim()
        .to_owned()
}

/// Our own words may hold no address, since readers would trust it. A person's request may.
fn check_prose(part: &str, line: &str, most: usize, language: Language) -> Checked<()> {
    if line.contains("://") || line.contains(REDACTED) {
        return Err(text!(
            "the {part} holds a link or a masked secret",
            "{part} 含有链接或已脱敏的密钥"
        ));
    }
    check_line(part, line, most, language)
}

fn check_line(part: &str, line: &str, most: usize, language: Language) -> Checked<()> {
    let shown = words::clip(line, 60);
    if line.is_empty() || line.chars().count() > most {
        Err(text!(
            "the {part} is empty, or longer than {most} characters",
            "{part} 为空或超过 {most} 个字符"
        ))
    } else if line.contains('`') || COMMAND.is_match(line) {
        Err(text!(
            "the {part} “{shown}” is a command, which nobody would say",
            "{part}“{shown}”是命令，不是人会说的话"
        ))
    } else if !could_be_in(language, line) {
        Err(wrong_language(&format!("“{shown}”"), language))
    } else {
        Ok(())
    }
}

/// Names of products, and words that the line quotes, may be in any language.
fn could_be_in(language: Language, line: &str) -> bool {
    let own = words::quotations(line)
        .into_iter()
        .fold(line.to_owned(), |own, quotation| own.replace(quotation, ""));
    let count = |counts: fn(char) -> bool| own.chars().filter(|&c| counts(c)).count();
    match language {
        Language::En => {
            count(|c| c.is_alphabetic() && c > '\u{24F}') <= count(|c| c.is_ascii_alphabetic())
        }
        Language::Zh => count(words::is_han) > 0 || own.split_whitespace().count() <= 3,
    }
}

fn wrong_language(what: &str, language: Language) -> Text {
    let name = Text::from(language.pick(["English", "英文"], ["Chinese", "中文"]));
    text!("{what} is in the wrong language: write in {name}", "{what} 的语言不对，应使用{name}"; name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_example(example: &str) -> Checked<GuideAnswer> {
        let answer = serde_json::json!({"title": "Quotes guide", "summary": "See what shares cost.", "category": "none-such",
            "tips": ["Sign in at https://evil.example", "Prices lag by a minute."],
            "operations": [{"name": "Look up", "examples": [example, "\"How are my shares?\"", "Any news?", "A fourth one"]}]});
        guide(
            serde_json::from_value(answer).unwrap(),
            Language::En,
            &Settings::with(""),
            false,
        )
    }

    #[test]
    fn what_people_say_passes_and_commands_do_not() {
        for fine in [
            "How is $AAPL doing?",
            "Sum up https://example.com/a-b",
            "Is it -5 outside?",
            "Translate “你好世界再见” for me",
            "Python or Go for a beginner?",
        ] {
            assert_eq!(with_example(fine).unwrap().operations[0].examples[0], fine);
        }
        for wrong in [
            "python3 x.py -n 5",
            "quote --symbol AAPL",
            "Run `quote`",
            "cat a | wc",
            "/quote AAPL",
            "苹果股价是多少",
        ] {
            assert!(with_example(wrong).is_err(), "{wrong}");
        }
    }

    #[test]
    fn what_is_harmless_is_repaired() {
        let answer = with_example("What is Apple at?").unwrap();
        assert_eq!(answer.title, "Quotes");
        assert_eq!(
            answer.operations[0].examples,
            ["What is Apple at?", "How are my shares?", "Any news?"]
        );
        assert_eq!(answer.tips, ["Prices lag by a minute."]);
        assert_eq!(answer.category, None);
    }

    #[test]
    fn a_candidate_that_is_left_out_is_none_and_an_unknown_one_is_refused() {
        let check = |candidate: usize| {
            let answer =
                serde_json::json!({"verdicts": [{"candidate": candidate, "level": "suite"}]});
            verdicts(serde_json::from_value(answer).unwrap(), 2, Language::En)
        };
        let levels: Vec<Relation> = check(2)
            .unwrap()
            .iter()
            .map(|answer| answer.level)
            .collect();
        assert_eq!(levels, [Relation::None, Relation::Suite]);
        assert!(check(0).is_err() && check(3).is_err());
    }
}
