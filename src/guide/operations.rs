//! Picks the best requests, and groups them under headings.

use foldhash::HashSet;

use super::Operation;
use super::lexicon::{Form, Lexicon, Verb};
use super::prose::{has_han, length};
use super::wording::{Request, Source};
use crate::base::Language;
use crate::base::words::{capitalise, fold, terms};

const MOST_OPERATIONS: usize = 4;
const MOST_EXAMPLES: usize = 3;
/// With this many good requests, a guide has no need of weaker ones.
const ENOUGH: usize = 6;
/// Bounds the comparison of each request with every other.
const MOST_CANDIDATES: usize = 40;

pub fn group(lexicon: &Lexicon, requests: Vec<Request>, language: Language) -> Vec<Operation> {
    let (keywords, mut rest): (Vec<_>, Vec<_>) =
        best(lexicon, requests, language).into_iter().partition(|request| request.source == Source::Keyword);
    let mut operations: Vec<Operation> = Vec::new();
    let mut loose = Vec::new();
    while !rest.is_empty() && operations.len() < MOST_OPERATIONS {
        let first = rest.remove(0);
        let by_topic = first.topic.clone().map(|topic| (capitalise(&topic), Bond::Topic(topic)));
        let by_action =
            first.action.map(|action| (lexicon.action_titles[action].get(language).to_owned(), Bond::Action(action)));
        let heading = by_topic.into_iter().chain(by_action).find(|(name, bond)| {
            let holds = |request: &Request| bond.holds(lexicon, request);
            operations.iter().all(|operation| operation.name != *name) && holds(&first) && rest.iter().any(holds)
        });
        let Some((name, bond)) = heading else {
            // A fourth request of one kind adds less than a first of another.
            let is_surplus = operations.len() > 1
                && first.action.is_some_and(|action| {
                    operations.iter().any(|operation| operation.name == lexicon.action_titles[action].get(language))
                });
            loose.extend((!is_surplus).then_some(first));
            continue;
        };
        let others = rest.extract_if(.., |other| bond.holds(lexicon, other)).take(MOST_EXAMPLES - 1);
        operations.push(Operation {
            name,
            examples: [first].into_iter().chain(others).map(|request| request.text).collect(),
        });
    }
    place_loose(&mut operations, loose, language);
    let mut keywords: Vec<String> = keywords.into_iter().map(|request| request.text).take(MOST_EXAMPLES).collect();
    if let [only] = operations.as_mut_slice()
        && only.examples.len() == 1
    {
        only.examples.extend(keywords.pop());
    }
    if operations.len() < 2 && keywords.len() >= 2 {
        operations
            .push(Operation {
                name: language.pick("Call it by topic", "直接说关键词").to_owned(), examples: keywords
            });
    }
    operations
}

/// What the requests of one operation have in common.
enum Bond {
    Topic(String),
    Action(usize),
}

impl Bond {
    fn holds(&self, lexicon: &Lexicon, request: &Request) -> bool {
        match self {
            Self::Action(action) => request.action == Some(*action),
            // "Delete a note" does not belong under "Create notes", wherever the author put it.
            Self::Topic(topic) => {
                let named = lexicon.verb(topic).filter(|(verb, _)| verb.form != Form::ThirdPerson);
                let clash = named.zip(request.action).is_some_and(|((verb, _), action)| verb.action != action);
                request.topic.as_ref() == Some(topic) && (!clash || request.source == Source::Spoken)
            }
        }
    }
}

/// Requests that share no heading go under a general one: first if they are the skill's own phrases.
fn place_loose(operations: &mut Vec<Operation>, loose: Vec<Request>, language: Language) {
    let leads = loose.first().is_some_and(|request| request.source == Source::Spoken);
    let mut texts: Vec<String> = loose.into_iter().map(|request| request.text).collect();
    // One request alone makes no operation, so it takes company from another.
    if texts.len() == 1 && (leads || operations.len() == 1) {
        match operations.iter_mut().rev().find(|operation| operation.examples.len() == MOST_EXAMPLES) {
            Some(full) => texts.extend(full.examples.pop()),
            None => texts.extend(operations.pop().into_iter().flat_map(|pair| pair.examples)),
        }
    }
    let opening = language.pick("Things to ask", "可以这样说");
    let closing = language.pick("More to try", "还可以这样说");
    if leads && texts.len() >= 2 || operations.is_empty() && !texts.is_empty() {
        let count = if texts.len() == 4 { 2 } else { texts.len().min(MOST_EXAMPLES) };
        operations.insert(0, Operation { name: opening.to_owned(), examples: texts.drain(..count).collect() });
    }
    if texts.len() >= 2 {
        texts.truncate(MOST_EXAMPLES);
        operations.push(Operation { name: closing.to_owned(), examples: texts });
    }
    operations.truncate(MOST_OPERATIONS);
}

/// The distinct requests, best first, down to the first source that makes them enough.
fn best(lexicon: &Lexicon, mut requests: Vec<Request>, language: Language) -> Vec<Request> {
    let is_foreign = |request: &Request| has_han(&request.text) != (language == Language::Zh);
    if requests.iter().filter(|request| !is_foreign(request)).count() >= MOST_EXAMPLES {
        requests.retain(|request| !is_foreign(request));
    }
    // Two words seldom make a request that stands alone.
    let rank = |request: &Request| match length(&request.text) {
        ..=2 if request.source > Source::Spoken => request.source.max(Source::Listed),
        _ => request.source,
    };
    requests.sort_by_key(rank);
    let mut kept: Vec<(Request, HashSet<String>)> = Vec::new();
    for request in requests {
        let weaker = kept.last().is_some_and(|(last, _)| rank(last) < rank(&request));
        let enough = if request.source == Source::Vague { 4 } else { ENOUGH };
        if kept.len() >= MOST_CANDIDATES
            || kept.len() >= enough && (weaker && request.source != Source::Keyword || request.source == Source::Vague)
        {
            break;
        }
        let subject = subject(lexicon, &request.text);
        let variants = kept.iter().filter(|(other, _)| is_variant(other, &request)).count();
        let is_new =
            |(other, known): &(Request, _)| other.text != request.text && !repeats(&subject, known, request.source);
        if variants < MOST_EXAMPLES + 1 && kept.iter().all(is_new) {
            kept.push((request, subject));
        }
    }
    kept.into_iter().map(|(request, _)| request).collect()
}

/// Whether two requests differ only in their sample values.
fn is_variant(a: &Request, b: &Request) -> bool {
    a.source == Source::Worked && b.source == Source::Worked && a.text.split(' ').take(2).eq(b.text.split(' ').take(2))
}

/// The words that a request is about.
fn subject(lexicon: &Lexicon, text: &str) -> HashSet<String> {
    let mut leads = lexicon.frames.iter().filter_map(|frame| frame.request.zh.strip_suffix("{}")).chain(["帮我"]);
    let text = leads.find_map(|lead| text.strip_prefix(lead)).unwrap_or(text);
    // "Find places" and "Search for places" are one request.
    let looks_up = |verb: &Verb| lexicon.is_lookup(verb.action) && verb.plain != "list";
    let text = lexicon
        .verb(text)
        .filter(|(verb, rest)| looks_up(verb) && length(rest) > 0)
        .map_or(text.to_owned(), |(_, rest)| format!("find {rest}"));
    terms(&fold(&text)).filter(|term| !lexicon.is_function_word(term)).map(str::to_owned).collect()
}

fn repeats(new: &HashSet<String>, known: &HashSet<String>, source: Source) -> bool {
    let shared = new.intersection(known).count();
    shared == new.len()
        || source > Source::Worked && (shared == known.len() && new.len() == shared + 1 || shared * 4 >= new.len() * 3)
}
