//! The author's phrases that are plainly something a user says.

use std::collections::HashSet;

use super::lexicon::Lexicon;
use super::sections::Section;
use super::{Operation, cues, prose};
use crate::base::Language;
use crate::skills::Skill;
use crate::text::escape;
use crate::text::words::{quotations, sentences};

const MOST_OPERATIONS: usize = 4;
const MOST_PER_OPERATION: usize = 3;
const MOST_ON_A_CARD: usize = 5;
const MOST_WORDS: usize = 30;

/// The operations of a full guide, or none if the author named fewer than two.
pub fn by_operation(lexicon: &Lexicon, sections: &[Section]) -> Vec<Operation> {
    let mut operations: Vec<Operation> = Vec::new();
    for section in sections
        .iter()
        .filter(|section| names_operation(lexicon, section))
    {
        let mut examples = sift(lexicon, &section.phrases);
        // Quotations of which many are no requests are there for another reason.
        let is_speech = examples.len() >= 2
            && (section.has_examples || examples.len() * 3 >= section.phrases.len() * 2);
        let name = prose::with_capital(&section.heading);
        if is_speech && operations.iter().all(|known| known.name != name) {
            examples.truncate(MOST_PER_OPERATION);
            operations.push(Operation { name, examples });
        }
        if operations.len() == MOST_OPERATIONS {
            break;
        }
    }
    if operations.len() < 2 {
        operations.clear();
    }
    operations
}

fn names_operation(lexicon: &Lexicon, section: &Section) -> bool {
    let heading = &section.heading;
    (1..=6).contains(&prose::length(heading))
        && !heading.contains(|c: char| c.is_numeric() || ":：\"“".contains(c))
        && !lexicon.example_headings.any_in(heading)
        && !cues::GENERAL.is_match(heading)
        && !cues::CODE.is_match(heading)
        && !cues::FOR_THE_AGENT.is_match(heading)
        && !cues::TRIGGER.is_match(heading)
}

/// The phrases of a card, under one heading.
pub fn together(
    lexicon: &Lexicon,
    skill: &Skill,
    sections: &[Section],
    language: Language,
) -> Option<Operation> {
    let mut phrases = Vec::new();
    for description in prose::descriptions(skill, language) {
        phrases.extend(described(&description));
    }
    let occasions = skill.front.text("when_to_use").unwrap_or_default();
    phrases.extend(described(&occasions));
    for key in ["triggers", "trigger", "trigger_phrases"] {
        phrases.extend(skill.front.list(key));
    }
    for section in sections.iter().filter(|section| section.has_examples) {
        phrases.extend_from_slice(&section.phrases);
    }
    let mut examples = sift(lexicon, &phrases);
    if examples
        .iter()
        .filter(|text| prose::is_in(language, text))
        .count()
        >= 2
    {
        examples.retain(|text| prose::is_in(language, text));
    }
    // Whole sentences show more than two words do.
    examples.sort_by_key(|text| prose::length(text) < 4);
    examples.truncate(MOST_ON_A_CARD);
    let name = language.pick("What you can say", "可以这样说").to_owned();
    (!examples.is_empty()).then_some(Operation { name, examples })
}

/// The quotations and trigger lists of a description, up to where it says what the skill is not for.
fn described(description: &str) -> Vec<String> {
    let mut phrases = Vec::new();
    // Before any word of triggers or samples, quotation marks only set off a term.
    let cues = [&cues::TRIGGER, &cues::SAMPLE];
    let from_first_cue = sentences(description)
        .into_iter()
        .skip_while(|sentence| !cues.iter().any(|cue| cue.is_match(sentence)));
    for sentence in from_first_cue {
        let exclusion = cues::EXCLUSION.find(sentence);
        let wanted = &sentence[..exclusion.map_or(sentence.len(), |found| found.start())];
        let quoted = quotations(wanted);
        if quoted.is_empty()
            && let Some(lead) = cues::TRIGGER_LIST.find(wanted)
        {
            let items = wanted[lead.end()..].split([',', '，', '、', ';', '；']);
            phrases.extend(items.map(|item| prose::bare(item).to_owned()));
        }
        phrases.extend(quoted.into_iter().map(str::to_owned));
        if exclusion.is_some() {
            break;
        }
    }
    phrases
}

/// The requests among these phrases, each once.
fn sift(lexicon: &Lexicon, phrases: &[String]) -> Vec<String> {
    let mut seen = HashSet::new();
    phrases
        .iter()
        .map(|phrase| {
            escape::line(
                phrase
                    .trim_end_matches([',', '.', '。', ' '])
                    .trim_matches('"'),
            )
        })
        .zip(phrases)
        .filter(|(text, source)| !source.contains("..") && is_request(lexicon, text))
        .map(|(text, _)| prose::with_capital(&text))
        .filter(|text| seen.insert(prose::letters(text)))
        .collect()
}

fn is_request(lexicon: &Lexicon, text: &str) -> bool {
    let length = prose::length(text);
    // A verb and one more word may as well be a noun: "design system", "设计规范".
    let is_order = lexicon
        .verb(text)
        .is_some_and(|verb| match verb.chars().count() {
            1 => length >= 2,
            _ => length >= 3 && text.chars().count() >= 6,
        });
    let is_talk = length >= 3 && (cues::SPEECH.is_match(text) || text.ends_with(['?', '？']));
    let has_shape_of_order = cues::ORDER.is_match(text) && !cues::NOUN.is_match(text);
    (is_order || has_shape_of_order || is_talk)
        && length <= MOST_WORDS
        && prose::is_balanced(text)
        && !cues::NOT_SPEECH.is_match(text)
        && !cues::CODE.is_match(text)
        && !lexicon.jargon.any_in(text)
}
