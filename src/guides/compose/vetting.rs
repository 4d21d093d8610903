//! Throws out the requests that came out broken, and sends the awkward ones to the back.

use foldhash::HashSet;

use super::lexicon::{Form, Lexicon};
use super::prose::{
    first_word, has_han, length, {self},
};
use super::wording::{Request, Source, Writer};
use crate::text::words::{fold, terms};

/// A made-up request longer than this is a line of a manual, and nothing that a person says.
const MOST_WORDS: usize = 10;

pub fn vet(writer: &Writer, title: &str, mut requests: Vec<Request>) -> Vec<Request> {
    let lexicon = writer.lexicon;
    let about = fold(&format!("{title} {}", writer.description));
    let about: HashSet<&str> = terms(&about).collect();
    requests.retain(|request| !is_broken(lexicon, request));
    for request in requests
        .iter_mut()
        .filter(|request| (Source::Described..=Source::Listed).contains(&request.source))
    {
        if let Some(text) = without_modifier(lexicon, &request.text) {
            request.text = text;
        }
        if is_awkward(writer, request) {
            request.source = Source::Vague;
        } else if request.source > Source::Described && strays(lexicon, &about, request) {
            request.source = Source::Stray;
        }
    }
    // A story of several sentences is the author's own, but no model for a request.
    let is_story =
        |request: &&mut Request| request.text.contains(". ") && length(&request.text) > MOST_WORDS;
    requests
        .iter_mut()
        .filter(is_story)
        .for_each(|request| request.source = Source::Vague);
    requests
}

/// 帮我生成符合监管要求的年报 is asked for as 帮我生成年报.
fn without_modifier(lexicon: &Lexicon, text: &str) -> Option<String> {
    let (verb, object) = lexicon.verb(text.strip_prefix("帮我")?)?;
    let (_, thing) = object
        .rsplit_once('的')
        .filter(|_| lexicon.words.praise.any_in(object))?;
    (length(thing) >= 2).then(|| format!("帮我{}{thing}", verb.plain))
}

/// What a request is about: its text without the verb or frame.
fn object<'r>(lexicon: &Lexicon, request: &'r Request) -> &'r str {
    let text = request.text.trim_start_matches("帮我");
    request.framed.as_ref().map_or_else(
        || lexicon.verb(text).map_or(text, |(_, object)| object),
        |(_, phrase)| phrase,
    )
}

fn is_broken(lexicon: &Lexicon, request: &Request) -> bool {
    let text = request.text.as_str();
    let is_own = request.source <= Source::Worked;
    if text.ends_with([';', '；'])
        || text.matches(['(', '（']).count() != text.matches([')', '）']).count()
    {
        return true;
    }
    let object = object(lexicon, request);
    if has_han(text) {
        let is_word_list = text.matches(['、', '-']).count() >= 3;
        let has_gap = text
            .split(|c: char| !c.is_ascii_alphabetic())
            .any(|word| word == "X");
        let is_cut = lexicon.words.fragments.any_in(text)
            || lexicon.words.loose_ends.prefix_of(object).is_some()
            || request.action.is_some()
                && text.starts_with("帮我上传")
                && lexicon.words.asking.any_in(object);
        // 是否保存 is the agent's question.
        return is_word_list
            || has_gap
            || text.starts_with("是否")
            || text.contains(": ")
            || !is_own && is_cut;
    }
    // "Find organize receipts" joins two verbs, and "Read the list. Sort" two sentences.
    let second = first_word(object);
    let is_verb = second.len() > 6 && (second.ends_with("ize") || second.ends_with("ify"));
    let has_stub = text
        .rsplit_once(". ")
        .is_some_and(|(head, last)| (length(last) == 1 || !is_own) && !head.ends_with("vs"));
    // "Combine bond pricing" lacks the second of its two things.
    let is_partial =
        text.starts_with("Combine ") && !prose::is_plural(text) && !text.contains(" with ");
    // "Sort notes and re-filing" and "Review of a lease" were never orders.
    let is_dangling = text.rsplit_once(" and ").is_some_and(|(head, last)| {
        length(last) == 1
            && (last.starts_with("re-") || head.ends_with("ic") && !head.ends_with("music"))
            || length(head) == 1 && first_word(last).ends_with("ing")
    });
    has_stub
        || second == "of"
        || text.contains(": Run ")
        || !is_own && (is_verb || is_partial || is_dangling || lexicon.words.fragments.any_in(text))
}

fn is_awkward(writer: &Writer, request: &Request) -> bool {
    let lexicon = writer.lexicon;
    let (text, object) = (request.text.as_str(), object(lexicon, request));
    if length(text) > MOST_WORDS + usize::from(has_han(text)) * 2
        || text.contains('/')
        || lexicon.words.shop_talk.any_in(text)
    {
        return true;
    }
    if has_han(text) {
        return text.contains('、')
            || !has_han(object)
            || object.chars().count() <= 2 && request.source > Source::Described;
    }
    // A heading's capitals, as in "Add Product Updates", show that it was never a sentence.
    let is_label = |word: &str| {
        word.starts_with(char::is_uppercase)
            && word.contains(char::is_lowercase)
            && !writer.description.contains(word)
    };
    let lacks_object =
        lexicon.words.prepositions.is_all_of(first_word(object)) && !object.starts_with("for ");
    let is_order = |part: &str| {
        lexicon
            .verb(part)
            .is_some_and(|(verb, _)| verb.form == Form::Plain)
    };
    let is_run_on = object.split(", ").skip(1).any(is_order)
        || object.contains(", ") && !lexicon.words.conjunctions.any_in(object);
    // "Optimize ATS" has a name where its object should be.
    let is_name =
        length(object) == 1 && object.starts_with(char::is_uppercase) && !lexicon.is_noun(object);
    lacks_object
        || is_name
        || is_run_on
        || request.action.is_some() && object.split(' ').any(is_label)
        || request.action.is_none() && prose::is_plural(text) && text.starts_with("I need ")
}

/// A line from the body that shares no subject with the description is mostly a step or a detail.
fn strays(lexicon: &Lexicon, about: &HashSet<&str>, request: &Request) -> bool {
    !terms(&fold(object(lexicon, request)))
        .any(|term| about.contains(term) && !lexicon.is_function_word(term))
}
