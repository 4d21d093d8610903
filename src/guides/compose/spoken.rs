//! The skill's own user phrases, told apart from everything else that it puts in quotation marks.

use super::lexicon::{Form, Lexicon};
use super::prose::{
    has_han, length, {self},
};
use super::sections::Section;
use super::wording::{Request, Source, Writer};
use crate::skills::Skill;
use crate::skills::outline::{BlockKind, plain};
use crate::text::escape;
use crate::text::words::{capitalise, is_han, quotations};

const MOST_WORDS: usize = 24;
const QUOTES: [char; 3] = ['"', '“', '「'];

pub fn requests(writer: &Writer, skill: &Skill, sections: &[Section]) -> Vec<Request> {
    let mut requests = Vec::new();
    for section in sections.iter().filter(|section| !section.role.notes) {
        for &(kind, source) in &section.blocks {
            if kind == (BlockKind::Code { shell: false }) {
                continue;
            }
            for line in source.lines() {
                let found = in_line(writer, section, kind, line);
                requests.extend(
                    found
                        .into_iter()
                        .map(|request| request.under(section.topic.as_ref())),
                );
            }
        }
    }
    let declared = ["examples", "triggers"]
        .into_iter()
        .flat_map(|key| skill.front.list(key));
    requests.extend(declared.filter_map(|phrase| trigger(writer, &escape::line(&phrase))));
    requests
}

fn in_line(writer: &Writer, section: &Section, kind: BlockKind, source: &str) -> Vec<Request> {
    let lexicon = writer.lexicon;
    let source = source.trim_start_matches([' ', '>', '-', '*', '_']);
    let (label, said) = source.split_once([':', '：']).unwrap_or_default();
    if label.len() < 20
        && lexicon.words.speakers.is_all_of(prose::bare(label))
        && (section.role.speech || !said.contains(QUOTES) || label.len() > 3)
    {
        let said = plain(said.trim_start_matches(['*', ' ']));
        let phrase = if said.starts_with(QUOTES) {
            quotations(&said).first().copied().unwrap_or_default()
        } else {
            &said
        };
        return whole(lexicon, phrase).into_iter().collect();
    }
    if !source.contains(QUOTES) || source.contains('❌') || lexicon.words.exclusions.any_in(source)
    {
        return Vec::new();
    }
    let opens_line = prose::bare(source).starts_with(QUOTES);
    let is_code = matches!(kind, BlockKind::Code { .. });
    let announced = !is_code
        && source
            .split(QUOTES)
            .next()
            .is_some_and(|lead| lexicon.words.triggers.any_in(lead));
    let is_listed = matches!(
        kind,
        BlockKind::Item {
            depth: 1,
            numbered: false
        }
    ) && (section.level <= 2 || lexicon.verb(&section.heading).is_some());
    if !(announced || opens_line && (section.role.speech || is_listed)) {
        return Vec::new();
    }
    let line = plain(source);
    // What follows an arrow or a dash is the agent's answer.
    let said = line
        .split(['→', '`'])
        .next()
        .unwrap_or_default()
        .split("->")
        .next()
        .unwrap_or_default();
    let phrases = quotations(said)
        .into_iter()
        .take(if is_code { 1 } else { usize::MAX });
    phrases
        .filter_map(|phrase| {
            if section.role.speech {
                trigger(writer, phrase)
            } else {
                whole(lexicon, phrase)
            }
        })
        .collect()
}

/// A phrase that the skill is said to answer to: a whole request, or only a few words of one.
pub fn trigger(writer: &Writer, phrase: &str) -> Option<Request> {
    whole(writer.lexicon, phrase).or_else(|| {
        let is_gerund = writer
            .lexicon
            .verb(phrase)
            .is_some_and(|(verb, _)| verb.form != Form::Plain);
        writer
            .request(phrase, Source::Trigger)
            .or_else(|| writer.keyword(phrase))
            .filter(|_| !is_gerund)
    })
}

/// A question that the author reports without quotation marks.
pub fn question(lexicon: &Lexicon, phrase: &str) -> Option<Request> {
    let phrase = prose::before(&lexicon.words.tails, phrase);
    let is_bare = lexicon.words.asking.any_in(phrase)
        && lexicon.verb(phrase).is_none()
        && !lexicon.words.pronouns.any_in(phrase);
    whole(lexicon, phrase)
        .filter(|_| is_bare)
        .map(|request| Request {
            source: Source::Described,
            ..request
        })
}

/// The phrase as it is, if a person could say it and be understood.
pub fn whole(lexicon: &Lexicon, phrase: &str) -> Option<Request> {
    // Chinese authors list alternatives inside one pair of quotation marks.
    let phrase = phrase
        .split_once('/')
        .filter(|(first, _)| {
            has_han(first) && (first.ends_with(' ') || lexicon.words.asking.any_in(first))
        })
        .map_or(phrase, |(first, _)| first);
    let phrase = phrase.trim().trim_end_matches(['.', '。', ',', '，']);
    let words = length(phrase);
    let is_question = phrase.ends_with(['?', '？']) && !phrase.contains(". ");
    let after_asking = lexicon
        .words
        .asking
        .prefix_of(phrase)
        .map_or(phrase, |end| phrase[end..].trim_start());
    let verb = lexicon
        .verb(after_asking)
        .filter(|(verb, _)| verb.form == Form::Plain);
    let is_order = verb.is_some() && after_asking.len() == phrase.len()
        || words >= 4 && lexicon.looks_imperative(phrase);
    let complete = if has_han(phrase) {
        let asks = lexicon
            .words
            .asking
            .find(phrase)
            .any(|at| phrase[at].starts_with(is_han));
        let characters = phrase.chars().count();
        (asks || is_question) && characters >= 5
            || lexicon.late_verb(phrase).is_some()
            || is_order && characters >= 7
    } else {
        let last = phrase.rsplit(' ').next().unwrap_or_default();
        let dangles = (words < 6 || lexicon.words.prepositions.is_all_of(last))
            && lexicon.is_function_word(last)
            && !matches!(last, "this" | "it" | "me" | "up" | "off" | "out");
        let asks = after_asking.len() < phrase.len();
        is_question && words >= 2 && asks
            || !dangles && (is_order && words >= 3 || (asks || is_question) && words >= 4)
    };
    let unfit = prose::has_code(phrase)
        || lexicon.words.not_speech.any_in(phrase)
        || lexicon.words.placeholders.any_in(phrase)
        || phrase.contains("XX")
        || has_han(phrase)
            && phrase
                .split(|c: char| !c.is_ascii_alphabetic())
                .any(|word| word == "X")
        || phrase.ends_with([':', '：'])
        || phrase.contains(QUOTES);
    if !complete || unfit || words > MOST_WORDS {
        return None;
    }
    let is_short = words < 4 && !is_question;
    let source = if lexicon.jargon.any_in(phrase) {
        Source::Listed
    } else if is_short {
        Source::Trigger
    } else {
        Source::Spoken
    };
    let text = if has_han(phrase) {
        phrase.to_owned()
    } else {
        capitalise(phrase)
    };
    Some(Request::new(
        text,
        source,
        verb.map(|(verb, _)| verb.action),
    ))
}
