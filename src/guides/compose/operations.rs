//! Picks the best requests, and sorts them into operations.

use foldhash::HashSet;

use super::clauses;
use super::lexicon::{Form, Lexicon, Verb};
use super::naming::Gist;
use super::prose::{has_han, length};
use super::wording::{Request, Source};
use crate::base::Language;
use crate::text::words::{fold, terms};

const MOST_OPERATIONS: usize = 4;
const MOST_EXAMPLES: usize = 3;
/// With this many good requests, a guide has no need of weaker ones.
const ENOUGH: usize = 6;
/// Requests that we word ourselves grow worse down the list, so no more are taken once there are this many.
const PLENTY: usize = 8;
/// Bounds the comparison of each request with every other.
const MOST_CANDIDATES: usize = 24;

/// The fewest requests that fill a guide: two operations of two.
const FEWEST: usize = 4;

pub struct Group {
    /// The skill's own heading over all of them.
    pub topic: Option<String>,
    pub requests: Vec<Request>,
}

pub fn group(lexicon: &Lexicon, requests: Vec<Request>, language: Language) -> Vec<Group> {
    let (keywords, mut rest): (Vec<_>, Vec<_>) = best(lexicon, requests, language)
        .into_iter()
        .partition(|request| request.source == Source::Keyword);
    let mut groups: Vec<Group> = Vec::new();
    let mut loose = Vec::new();
    while !rest.is_empty() && groups.len() < MOST_OPERATIONS {
        let first = rest.remove(0);
        let is_new = |topic: &String| {
            groups
                .iter()
                .all(|group| group.topic.as_ref() != Some(topic))
        };
        let thing = Gist::of(lexicon, &first).map(|gist| Bond::Thing(gist.head().to_owned()));
        let bonds = [
            first.topic.clone().filter(is_new).map(Bond::Topic),
            thing,
            first.action.map(Bond::Action),
        ];
        let bond = bonds.into_iter().flatten().find(|bond| {
            let holds = |request: &Request| bond.holds(lexicon, request);
            holds(&first) && rest.iter().any(holds)
        });
        // A third operation of one kind adds less than a first of another.
        let alike = groups
            .iter()
            .filter(|group| group.requests[0].action == first.action)
            .count();
        match bond {
            Some(Bond::Action(_)) if alike >= 2 => {}
            Some(bond) => {
                // Of four requests, two and two make a guide, and three and one do not.
                let room = if groups.is_empty() && loose.len() + rest.len() == FEWEST - 1 {
                    1
                } else {
                    MOST_EXAMPLES - 1
                };
                let others = rest
                    .extract_if(.., |other| bond.holds(lexicon, other))
                    .take(room);
                let requests = [first].into_iter().chain(others).collect();
                groups.push(Group {
                    topic: if let Bond::Topic(topic) = bond {
                        Some(topic)
                    } else {
                        None
                    },
                    requests,
                });
            }
            None => loose.push(first),
        }
    }
    place_loose(&mut groups, loose);
    place_keywords(&mut groups, keywords);
    groups
}

/// What the requests of one operation have in common.
enum Bond {
    Topic(String),
    Thing(String),
    Action(usize),
}

impl Bond {
    fn holds(&self, lexicon: &Lexicon, request: &Request) -> bool {
        match self {
            Self::Action(action) => request.action == Some(*action),
            Self::Thing(thing) => {
                Gist::of(lexicon, request).is_some_and(|gist| gist.head() == thing)
            }
            // "Delete a note" does not belong under "Create notes", wherever the author put it.
            Self::Topic(topic) => {
                let named = lexicon
                    .verb(topic)
                    .filter(|(verb, _)| verb.form != Form::ThirdPerson);
                let clash = named
                    .zip(request.action)
                    .is_some_and(|((verb, _), action)| verb.action != action);
                request.topic.as_ref() == Some(topic)
                    && (!clash || request.source == Source::Spoken)
            }
        }
    }
}

/// Requests with nothing in common go together: first if they are the skill's own phrases.
fn place_loose(groups: &mut Vec<Group>, mut loose: Vec<Request>) {
    let leads = loose
        .first()
        .is_some_and(|request| request.source == Source::Spoken);
    // One request alone makes no operation, so it takes company from another.
    if loose.len() == 1 && (leads || groups.len() == 1) {
        match groups
            .iter_mut()
            .rev()
            .find(|group| group.requests.len() == MOST_EXAMPLES)
        {
            Some(full) => loose.extend(full.requests.pop()),
            None => loose.extend(groups.pop().into_iter().flat_map(|pair| pair.requests)),
        }
    }
    if leads && loose.len() >= 2 || groups.is_empty() && !loose.is_empty() {
        let count = if loose.len() == FEWEST {
            2
        } else {
            loose.len().min(MOST_EXAMPLES)
        };
        groups.insert(
            0,
            Group {
                topic: None,
                requests: loose.drain(..count).collect(),
            },
        );
    }
    // Odds and ends only weaken a guide that is full without them.
    let are_own = loose
        .iter()
        .take(2)
        .all(|request| request.source <= Source::Worked);
    if loose.len() >= 2 && groups.len() < if are_own { 3 } else { 2 } {
        loose.truncate(MOST_EXAMPLES);
        groups.push(Group {
            topic: None,
            requests: loose,
        });
    }
    groups.truncate(MOST_OPERATIONS);
}

/// The skill's trigger words stand in where it has too few requests.
fn place_keywords(groups: &mut Vec<Group>, mut keywords: Vec<Request>) {
    if let [only] = groups.as_mut_slice() {
        match (only.requests.len(), keywords.len()) {
            (1, _) => only.requests.extend(keywords.pop()),
            (MOST_EXAMPLES, 1) => keywords.splice(..0, only.requests.pop()).for_each(drop),
            _ => {}
        }
    }
    if groups.is_empty() && keywords.len() >= FEWEST {
        groups.push(Group {
            topic: None,
            requests: keywords.drain(..2).collect(),
        });
    }
    if groups.len() < 2 && keywords.len() >= 2 {
        keywords.truncate(MOST_EXAMPLES);
        groups.push(Group {
            topic: None,
            requests: keywords,
        });
    }
}

/// The requests worth showing, in the reader's language if there are enough.
fn best(lexicon: &Lexicon, requests: Vec<Request>, language: Language) -> Vec<Request> {
    let is_foreign = |request: &Request| has_han(&request.text) != (language == Language::Zh);
    let (own, foreign): (Vec<_>, Vec<_>) = requests
        .into_iter()
        .partition(|request| !is_foreign(request));
    let own = distinct(lexicon, own);
    if own.len() >= FEWEST {
        return own;
    }
    // A guide keeps to one language, unless neither has even a pair.
    let foreign = distinct(lexicon, foreign);
    match (own.len(), foreign.len()) {
        (_, FEWEST..) | (..2, 2..) => foreign,
        (2.., _) => own,
        _ => own.into_iter().chain(foreign).collect(),
    }
}

/// Best first, down to the first source that makes them enough.
fn distinct(lexicon: &Lexicon, mut requests: Vec<Request>) -> Vec<Request> {
    // Two words seldom make a request that stands alone.
    let rank = |request: &Request| match length(&request.text) {
        ..=2 if request.source > Source::Spoken => request.source.max(Source::Listed),
        _ => request.source,
    };
    requests.sort_by_key(rank);
    let mut kept: Vec<(Request, HashSet<String>)> = Vec::new();
    // Those that say nearly what a kept one says, which a full guide does without.
    let mut spare: Vec<(Request, HashSet<String>)> = Vec::new();
    for request in requests {
        let weaker = kept
            .last()
            .is_some_and(|(last, _)| rank(last) < rank(&request));
        let is_enough = match request.source {
            Source::Spoken | Source::Worked => {
                kept.len() >= MOST_CANDIDATES || weaker && kept.len() >= ENOUGH
            }
            Source::Stray | Source::Vague | Source::Keyword => kept.len() >= FEWEST,
            _ => kept.len() >= if weaker { ENOUGH } else { PLENTY },
        };
        if is_enough {
            break;
        }
        let subject = subject(lexicon, &request);
        // "Plan a trip for two" says all that "Plan a trip" does.
        let is_shorter = |(other, known): &(Request, HashSet<String>)| {
            other.source > Source::Worked
                && known.len() < subject.len()
                && known.is_subset(&subject)
                && known.len() <= 2
        };
        let is_longer = request.source < Source::Stray && !has_han(&request.text);
        if let Some(shorter) = kept.iter().position(is_shorter).filter(|_| is_longer) {
            if kept.iter().all(|(_, known)| !subject.is_subset(known)) {
                kept[shorter] = (
                    Request {
                        source: kept[shorter].0.source,
                        ..request
                    },
                    subject,
                );
            }
            continue;
        }
        // "Write posts" and "Draft posts" are one request, and "Edit posts" is another.
        let is_same_verb = |other: &Request| {
            let verb = |request: &Request| {
                lexicon
                    .verb(request.text.trim_start_matches("帮我"))
                    .map(|(verb, _)| &verb.plain)
            };
            other.action == request.action
                && (verb(other) == verb(&request) || request.action == lexicon.action("create"))
        };
        let variants = kept
            .iter()
            .filter(|(other, _)| is_variant(other, &request))
            .count();
        let is_new = |(other, known): &(Request, _)| {
            other.text != request.text
                && !repeats(&subject, known, request.source, is_same_verb(other))
        };
        if kept.iter().chain(&spare).all(is_new) {
            let is_echo = variants >= MOST_EXAMPLES
                || kept
                    .iter()
                    .any(|(other, _)| echoes(lexicon, &request, other));
            if !is_echo {
                kept.push((request, subject));
            } else if spare.len() < FEWEST {
                spare.push((request, subject));
            }
        }
    }
    // They are shown only where they complete a second operation.
    if kept.len() + spare.len() >= FEWEST {
        kept.extend(spare.into_iter().take(FEWEST.saturating_sub(kept.len())));
    }
    let mut kept: Vec<Request> = kept.into_iter().map(|(request, _)| request).collect();
    separate(lexicon, &mut kept);
    kept
}

/// Where requests are few, one that asks for two things is shown as two.
fn separate(lexicon: &Lexicon, requests: &mut Vec<Request>) {
    let mut at = 0;
    while at < requests.len() && requests.len() < FEWEST {
        let request = &requests[at];
        let is_new = |halves: &[String; 2]| {
            halves[0] != halves[1] && requests.iter().all(|other| !halves.contains(&other.text))
        };
        match clauses::halves(lexicon, &request.text)
            .filter(|halves| request.source > Source::Worked && is_new(halves))
        {
            Some(halves) => {
                let halves = halves.map(|text| {
                    Request::new(text, request.source, request.action).under(request.topic.as_ref())
                });
                requests.splice(at..=at, halves);
            }
            None => at += 1,
        }
    }
}

/// Whether a request that we worded asks for the same thing as another: "Draft a lease" after "Write short leases".
fn echoes(lexicon: &Lexicon, request: &Request, other: &Request) -> bool {
    // 对比条款 and 条款对比, or 发消息 and 发送消息.
    if has_han(&request.text) && request.source > Source::Worked {
        let [new, known] = [request, other].map(|request| {
            request
                .framed
                .as_ref()
                .map_or(request.text.trim_start_matches("帮我"), |(_, phrase)| {
                    phrase
                })
        });
        if new.chars().all(|c| known.contains(c)) {
            return true;
        }
    }
    if request.source <= Source::Worked
        || request.action.is_none()
        || request.action != other.action
    {
        return false;
    }
    let gists = Gist::of(lexicon, request).zip(Gist::of(lexicon, other));
    let has_synonyms =
        |action| lexicon.is_lookup(action) || lexicon.action("create") == Some(action);
    gists.is_some_and(|(a, b)| {
        a.has_thing_of(&b) && (a.has_verb_of(&b) || request.action.is_some_and(has_synonyms))
    })
}

/// Whether two requests differ only in their sample values.
fn is_variant(a: &Request, b: &Request) -> bool {
    a.source == Source::Worked
        && b.source == Source::Worked
        && a.text.split(' ').take(2).eq(b.text.split(' ').take(2))
}

/// The words that a request is about.
fn subject(lexicon: &Lexicon, request: &Request) -> HashSet<String> {
    let text = request
        .framed
        .as_ref()
        .map_or(request.text.trim_start_matches("帮我"), |(_, phrase)| {
            phrase
        });
    // "Find places" and "Search for places" are one request.
    let looks_up = |verb: &Verb| lexicon.is_lookup(verb.action) && verb.plain != "list";
    let text = lexicon
        .verb(text)
        .filter(|(verb, rest)| looks_up(verb) && length(rest) > 0)
        .map_or(text.to_owned(), |(_, rest)| format!("find {rest}"));
    terms(&fold(&text.replace("statistics", "stats")))
        .filter(|term| !lexicon.is_function_word(term))
        .map(str::to_owned)
        .collect()
}

fn repeats(
    new: &HashSet<String>,
    known: &HashSet<String>,
    source: Source,
    is_same_verb: bool,
) -> bool {
    let shared = new.intersection(known).count();
    let adds_little = shared == known.len() && new.len() == shared + 1
        || is_same_verb && shared * 4 >= new.len() * 3;
    shared == new.len() || source > Source::Worked && adds_little
}
