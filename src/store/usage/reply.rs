//! Tells whether a person's words correct the last answer, lean on it, or ask for something new.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use crate::text::{traditional, words};

/// People object at once. What comes later is more likely pasted text.
const OPENING_BYTES: usize = 240;
/// So few words after a question are its answer.
const SHORT_ANSWER_WORDS: usize = 3;
const CLAUSE_START: &str = r"(?:^|[.,!?;:—-] ?|\b(?:but|no|i think|i'm afraid) )";
const CLAUSE_END: &str = r" ?(?:[.,!?;:—，。！？；：]|- |$)";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    Correction,
    FollowUp,
    NewRequest,
}

#[derive(Deserialize)]
struct Lists {
    harmless: Vec<String>,
    own_mistakes: Vec<String>,
    courtesies: Vec<String>,
    corrections: Vec<String>,
    denials: Vec<String>,
    follow_ups: Vec<String>,
}

struct Cues {
    harmless: Regex,
    own_mistake: Regex,
    preamble: Regex,
    correction: Regex,
    denial: Regex,
    follow_up: Regex,
}

static CUES: LazyLock<Cues> = LazyLock::new(|| {
    let lists: Lists =
        toml::from_str(include_str!("../../../rules/replies.toml")).expect("a valid file");
    // Unicode's classes are slow to compile, and the patterns use these for English only.
    let compile = |pattern: String| {
        let pattern = pattern
            .replace("{clause}", CLAUSE_START)
            .replace("{end}", CLAUSE_END)
            .replace(r"\d", "[0-9]")
            .replace(r"\W", "[[:^word:]]")
            .replace(r"\b", r"(?-u:\b)")
            .replace(r"\w", "[[:word:]]");
        Regex::new(&pattern).expect("valid patterns")
    };
    let courtesies = lists.courtesies.join("|");
    Cues {
        harmless: compile(lists.harmless.join("|")),
        own_mistake: compile(lists.own_mistakes.join("|")),
        preamble: compile(format!(r"^(?:{courtesies}|[\s\p{{P}}])*")),
        correction: compile(lists.corrections.join("|")),
        denial: compile(lists.denials.join("|")),
        follow_up: compile(lists.follow_ups.join("|")),
    }
});

impl Reply {
    /// `was_asked` if the agent's answer ended with a question.
    pub fn of(text: &str, was_asked: bool) -> Self {
        let text = text.trim();
        if text.starts_with(['/', '$']) {
            return Self::NewRequest;
        }
        let opening = opening(text);
        if CUES.own_mistake.is_match(&opening) {
            return Self::FollowUp;
        }
        let meant = CUES.harmless.replace_all(&opening, "");
        let meant = CUES.preamble.replace(&meant, "");
        let length = length_in_words(&meant);
        if CUES.correction.is_match(&meant) || (!was_asked && CUES.denial.is_match(&meant)) {
            Self::Correction
        } else if length == 0
            || (was_asked && length <= SHORT_ANSWER_WORDS)
            || CUES.follow_up.is_match(&meant)
        {
            Self::FollowUp
        } else {
            Self::NewRequest
        }
    }
}

pub fn is_question(answer: &str) -> bool {
    answer
        .trim_end_matches(|c: char| !c.is_alphanumeric() && !"?？".contains(c))
        .ends_with(['?', '？'])
}

/// The first of the person's own words, without what they quote.
fn opening(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(OPENING_BYTES)];
    let own = start.split(['"', '“', '”', '`', '「', '」']).step_by(2);
    let own = own.collect::<Vec<_>>().join("x").to_lowercase();
    let own = traditional::simplified(&own);
    let words: Vec<&str> = own.split_whitespace().collect();
    words.join(" ").replace('’', "'")
}

fn length_in_words(text: &str) -> usize {
    let han = text.chars().filter(|&c| words::is_han(c)).count();
    let spaced = text.split_whitespace().filter(|word| {
        word.chars()
            .any(|c| c.is_alphanumeric() && !words::is_han(c))
    });
    spaced.count() + han.div_ceil(2)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Under each `[heading]`, one message a line.
    const EXAMPLES: &str = include_str!("../../../tests/fixtures/transcripts/replies.txt");

    #[test]
    fn each_example_is_of_its_kind() {
        let mut heading = "";
        let mut mistaken = Vec::new();
        for line in EXAMPLES.lines().filter(|line| !line.is_empty()) {
            if let Some(name) = line.strip_prefix('[') {
                heading = name.trim_end_matches(']');
                continue;
            }
            let kind = heading.trim_end_matches(" after a question");
            let found = format!("{:?}", Reply::of(line, kind != heading));
            if found != kind {
                mistaken.push(format!("{line}: {found}, not {heading}"));
            }
        }
        assert!(mistaken.is_empty(), "{mistaken:#?}");
    }

    #[test]
    fn pasted_text_is_not_the_persons_verdict() {
        let pasted = format!("Summarise my mail: {}. That's wrong.", "word ".repeat(60));
        assert_eq!(Reply::of(&pasted, false), Reply::NewRequest);
    }

    #[test]
    fn only_an_answer_that_ends_with_a_question_asks() {
        assert!(is_question("Done. **Shall I send it?** 🙂") && is_question("要发送吗？"));
        assert!(!is_question("Why? Because it rains."));
    }
}
