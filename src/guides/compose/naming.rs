//! The heading over an operation: the skill's own, or one made of what its requests ask for.

use super::lexicon::{Form, Lexicon};
use super::operations::Group;
use super::prose::{
    has_han, last_word, length, {self},
};
use super::wording::{Request, Source, Writer};
use crate::base::Language;
use crate::text::words::{capitalise, fold, is_han, terms};

const MOST_WORDS: usize = 7;

/// A request in two or three words: "add" and "films" for "Add a film to my list".
#[derive(Clone)]
pub struct Gist {
    /// Empty where the thing names the job, as 成本分析 does.
    verb: String,
    thing: String,
}

impl Gist {
    pub fn of(lexicon: &Lexicon, request: &Request) -> Option<Self> {
        if let Some((_, phrase)) = &request.framed {
            let looks_up = request
                .action
                .is_some_and(|action| lexicon.is_lookup(action));
            let verb = if looks_up && !has_han(phrase) {
                "see"
            } else {
                ""
            };
            return Some(Self {
                verb: verb.to_owned(),
                thing: phrase.trim().to_owned(),
            });
        }
        let text = request.text.as_str();
        if let Some(wish) = text.strip_prefix("I need ") {
            return Some(Self {
                verb: String::new(),
                thing: english_thing(lexicon, wish, request)?,
            });
        }
        let text = lexicon
            .words
            .asking
            .prefix_of(text)
            .filter(|_| lexicon.verb(text).is_none())
            .map_or(text, |end| text[end..].trim_start());
        if has_han(text) {
            return Self::of_chinese(lexicon, text);
        }
        let (verb, object) = lexicon
            .verb(text)
            .filter(|(verb, _)| verb.form == Form::Plain)?;
        let thing = english_thing(lexicon, object, request);
        let particle = prose::first_word(object);
        let verb = match particle {
            "up" | "out" | "off" | "on" => format!("{} {particle}", verb.plain),
            _ if verb.plain == "turn" && object.contains(" into ") => "convert".to_owned(),
            _ => verb.plain.clone(),
        };
        Some(Self {
            verb,
            thing: thing?,
        })
    }

    /// The verb may come after an adverb or a source, and in 把草稿改写成邮件 after its object.
    fn of_chinese(lexicon: &Lexicon, text: &str) -> Option<Self> {
        let mut verbs = text
            .char_indices()
            .filter_map(|(at, _)| Some((at, lexicon.verb(&text[at..])?)));
        let (at, (verb, object)) = verbs.find(|(at, (verb, object))| {
            *at == 0
                || verb.plain.chars().count() > 1
                    && !text[..*at].ends_with('的')
                    && !object.starts_with('的')
        })?;
        let fronted = text[..at].strip_prefix(['把', '将']);
        let thing = chinese_thing(lexicon, fronted.unwrap_or(object))?;
        let is_sure = at == 0 || at <= 6 || lexicon.words.prepositions.prefix_of(text).is_some();
        let is_whole = fronted.is_none() || !verb.plain.ends_with(['成', '为']);
        let verb = if verb.plain == "做" {
            String::new()
        } else {
            verb.plain.clone()
        };
        (is_sure && is_whole).then_some(Self { verb, thing })
    }

    /// Whether one's thing is the other's, or a kind of it.
    pub fn has_thing_of(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|gist| gist.thing.trim_end_matches('s'));
        own.ends_with(other) || other.ends_with(own)
    }

    pub fn has_verb_of(&self, other: &Self) -> bool {
        self.verb == other.verb
    }

    /// The noun that it is about.
    pub fn head(&self) -> &str {
        last_word(&self.thing)
    }

    pub fn text(&self) -> String {
        [
            self.verb.as_str(),
            if has_han(&self.verb) { "" } else { " " },
            &self.thing,
        ]
        .concat()
        .trim()
        .to_owned()
    }
}

fn english_thing(lexicon: &Lexicon, object: &str, request: &Request) -> Option<String> {
    // What follows "Search for" is a sample value.
    if request.source <= Source::Worked && object.starts_with("for ") {
        return None;
    }
    let is_filler = |word: &&str| {
        lexicon.is_function_word(word)
            && (*word == "for" || !lexicon.words.prepositions.is_all_of(word))
            || word.starts_with(char::is_numeric)
    };
    // "Transcribe and export subtitles" is about subtitles.
    let second = object
        .strip_prefix("and ")
        .or(object.strip_prefix("or "))
        .and_then(|rest| rest.split_once(' '));
    let object = second.map_or(object, |(_, object)| object);
    let words = object
        .split([',', ':', '?', '.'])
        .next()?
        .split(' ')
        .skip_while(is_filler);
    let mut words: Vec<&str> = words
        .take_while(|word| !lexicon.is_function_word(word) && !lexicon.words.tails.is_all_of(word))
        .collect();
    let end = words
        .iter()
        .position(|word| prose::is_plural(word) && !word.starts_with(char::is_uppercase));
    words.truncate(end.or_else(|| words.iter().rposition(|word| lexicon.is_noun(word)))? + 1);

    let head = words.pop().filter(|head| !head.contains(['/', '-']))?;
    let head = lexicon
        .countable(head)
        .map_or(head.to_owned(), prose::plural);
    let modifier = words.pop().filter(|word| {
        !lexicon.words.adjectives.is_all_of(word)
            && !word.contains(['-', '\''])
            && (!word.ends_with("ed") || word.ends_with("eed"))
    });
    // "Google" in "Google Slides decks" would be lost.
    let modifier = modifier.filter(|word| {
        !word.starts_with(char::is_uppercase)
            || words
                .last()
                .is_none_or(|word| !word.starts_with(char::is_uppercase))
    });
    Some(modifier.map_or(head.clone(), |modifier| format!("{modifier} {head}")))
}

fn chinese_thing(lexicon: &Lexicon, object: &str) -> Option<String> {
    let mut thing = object
        .split(['：', '，', '、'])
        .next()?
        .rsplit('的')
        .next()?;
    for measure in [
        "一下", "下", "一份", "一个", "一篇", "一段", "这份", "这个", "这篇", "这批", "这条",
        "这只", "这段", "个", "份",
    ] {
        thing = thing
            .strip_prefix(measure)
            .filter(|rest| measure != "个" || !rest.starts_with(['股', '人']))
            .unwrap_or(thing);
    }
    let fits = (2..=10).contains(&thing.chars().count())
        && thing.chars().all(|c| c.is_alphanumeric() || c == ' ')
        && lexicon.words.loose_ends.prefix_of(thing).is_none()
        && !thing.contains(['了', '谁', '这', '点'])
        && !thing.contains(char::is_numeric)
        && thing != "地方"
        && !lexicon.words.asking.any_in(thing);
    fits.then(|| thing.trim().to_owned())
}

/// A different heading for each group, in the language of its requests.
pub fn names(writer: &Writer, groups: &[Group]) -> Vec<String> {
    let lexicon = writer.lexicon;
    let mut names: Vec<String> = Vec::new();
    for group in groups {
        let requests = &group.requests;
        let language = if requests.iter().any(|request| has_han(&request.text)) {
            Language::Zh
        } else {
            Language::En
        };
        let all = |test: &dyn Fn(&Request) -> bool| requests.iter().all(test);
        let action = requests
            .first()
            .and_then(|first| first.action)
            .filter(|&action| all(&|other| other.action == Some(action)));
        let is_question = |request: &Request| {
            request.text.ends_with(['?', '？'])
                || request.action.is_none()
                    && !request.text.starts_with(['I', '我', '帮'])
                    && (has_han(&request.text)
                        || ["Wh", "How", "Is ", "Are "]
                            .iter()
                            .any(|word| request.text.starts_with(word)))
                    && lexicon.words.asking.any_in(&request.text)
        };
        let general =
            |holds: bool, en: &str, zh: &str| holds.then(|| language.pick(en, zh).to_owned());
        let asks = all(&|request| {
            is_question(request)
                || request
                    .action
                    .is_some_and(|action| lexicon.is_lookup(action))
        });
        let about = || {
            let subject = shared_subject(writer, requests)?;
            Some(match (has_han(&subject), asks) {
                (true, true) => format!("询问{subject}"),
                (true, false) => format!("{subject}相关"),
                (false, true) => format!("Ask about {subject}"),
                (false, false) => format!("Work with {subject}"),
            })
        };
        let gists = gists(lexicon, requests, language);
        let named = from_gists(lexicon, &gists, requests);
        let covering = |least: usize| {
            named
                .clone()
                .filter(|(_, count)| *count >= least)
                .map(|(name, _)| name)
        };
        let topic = || {
            group
                .topic
                .as_deref()
                .filter(|topic| suits(lexicon, topic, requests))
        };
        let searches = all(&|request| request.text.starts_with("Search "));
        let is_pair_of_a_kind = action.is_some() && requests.len() < 3;
        let mostly_asks = requests
            .iter()
            .filter(|request| is_question(request))
            .count()
            * 2
            > requests.len();
        let candidates: [&dyn Fn() -> Option<String>; 11] = [
            &|| topic().map(|topic| writer.sentence_case(topic)),
            &|| covering(requests.len() / 2 + 1),
            &|| general(searches, "Search by name or topic", "按名称或主题搜索"),
            &|| {
                general(
                    all(&|request| request.source == Source::Keyword),
                    "Just name the topic",
                    "直接说关键词",
                )
            },
            &|| {
                covering(1).filter(|_| {
                    if language == Language::Zh {
                        !all(&is_question)
                    } else {
                        is_pair_of_a_kind
                    }
                })
            },
            &about,
            &|| general(mostly_asks, "Ask a question", "直接提问"),
            &|| general(mostly_asks, "More questions", "更多问题"),
            &|| action.map(|action| lexicon.actions[action].title.get(language).to_owned()),
            &|| covering(1).filter(|_| requests.len() < 3),
            &|| general(true, "Common requests", "常见用法"),
        ];
        let mut candidates = candidates
            .into_iter()
            .filter_map(|candidate| candidate())
            .map(|name| capitalise(&name));
        let name = candidates.find(|name| !names.contains(name));
        names.push(name.unwrap_or_else(|| language.pick("More requests", "更多用法").to_owned()));
    }
    names
}

/// Those in the heading's language. Among Chinese jobs, a noun such as 成本分析 is given a verb too.
fn gists(lexicon: &Lexicon, requests: &[Request], language: Language) -> Vec<Gist> {
    let mut gists: Vec<Gist> = requests
        .iter()
        .filter_map(|request| Gist::of(lexicon, request))
        .collect();
    gists.retain(|gist| has_han(&gist.text()) == (language == Language::Zh));
    if language == Language::Zh && gists.iter().any(|gist| !gist.verb.is_empty()) {
        gists
            .iter_mut()
            .filter(|gist| gist.verb.is_empty())
            .for_each(|gist| gist.verb = "做".to_owned());
    }
    gists
}

/// "Disk Space Critical" stands over commands without naming what they do.
fn suits(lexicon: &Lexicon, topic: &str, requests: &[Request]) -> bool {
    let folded = fold(last_word(topic));
    let is_shared = |request: &Request| {
        terms(&fold(&request.text)).any(|term| terms(&folded).any(|own| own == term))
    };
    let is_job = lexicon
        .verb(topic)
        .is_some_and(|(verb, _)| !lexicon.words.vague_verbs.is_all_of(&verb.plain));
    let is_over_phrases = requests
        .iter()
        .all(|request| request.source == Source::Spoken)
        && !topic.starts_with("The ");
    is_job
        || is_over_phrases
        || length(topic) == 1 && lexicon.countable(topic).is_none()
        || requests.iter().any(is_shared)
}

/// A noun of the description that two of the requests name.
fn shared_subject(writer: &Writer, requests: &[Request]) -> Option<String> {
    let lexicon = writer.lexicon;
    let is_shared = |word: &&str| {
        writer.description.contains(*word)
            && requests
                .iter()
                .filter(|request| request.text.contains(*word))
                .count()
                > 1
    };
    requests.iter().find_map(|request| {
        let text = request.text.as_str();
        if !has_han(text) {
            let mut words = text
                .split(|c: char| !c.is_alphanumeric())
                .skip(1)
                .filter(|word| word.len() > 2 && !matches!(*word, "analysis" | "time"))
                .filter(is_shared);
            let word = words.find(|word| {
                !lexicon.is_function_word(word) && (lexicon.is_noun(word) || writer.is_name(word))
            })?;
            return Some(
                lexicon
                    .countable(word)
                    .map_or(word.to_owned(), prose::plural),
            );
        }
        let bounds: Vec<usize> = text
            .char_indices()
            .map(|(at, _)| at)
            .chain([text.len()])
            .collect();
        let runs = (2..=5).rev().flat_map(|size| {
            bounds
                .windows(size + 1)
                .map(move |run| &text[run[0]..run[size]])
        });
        let is_word = |run: &&str| {
            run.chars()
                .all(|c| is_han(c) && !"的这我帮一个么有没是能了".contains(c))
                && !lexicon.words.asking.any_in(run)
                && lexicon.verb(run).is_none()
        };
        runs.filter(is_shared).find(is_word).map(str::to_owned)
    })
}

/// "Add and remove films", "List films and actors", or "Add films and rate actors", and how many requests that covers.
fn from_gists(lexicon: &Lexicon, gists: &[Gist], requests: &[Request]) -> Option<(String, usize)> {
    let first = gists.first()?;
    let chinese = has_han(&first.text());
    // A list of jobs and a list of nouns do not join.
    let gists: Vec<&Gist> = gists
        .iter()
        .filter(|gist| gist.verb.is_empty() == first.verb.is_empty())
        .collect();
    let is_framed = requests.iter().all(|request| request.framed.is_some());
    let looks_up = requests.iter().all(|request| {
        request
            .action
            .is_some_and(|action| lexicon.is_lookup(action))
    });
    let name = |gists: &[&Gist]| {
        // Of "reports" and "sales reports", the first is enough.
        let is_new = |at: &usize| {
            !gists[..*at]
                .iter()
                .any(|earlier| earlier.has_thing_of(gists[*at]))
        };
        let things = || {
            list(
                (0..gists.len())
                    .filter(is_new)
                    .map(|at| gists[at].thing.clone()),
                chinese,
            )
        };
        if !first.verb.is_empty()
            && !is_framed
            && gists.iter().all(|gist| gist.head() == first.head())
        {
            let is_same = gists.iter().all(|gist| gist.thing == first.thing);
            let verb = list(gists.iter().map(|gist| gist.verb.clone()), chinese);
            Some(
                Gist {
                    verb,
                    thing: if is_same { &first.thing } else { first.head() }.to_owned(),
                }
                .text(),
            )
        } else if gists.iter().all(|gist| gist.verb == first.verb) {
            Some(
                Gist {
                    verb: first.verb.clone(),
                    thing: things(),
                }
                .text(),
            )
        } else if looks_up && !chinese {
            Some(format!("look up {}", things()))
        } else {
            (gists.len() <= 2).then(|| list(gists.iter().map(|gist| gist.text()), chinese))
        }
    };
    let mut names = (1..=gists.len())
        .rev()
        .filter_map(|count| Some((name(&gists[..count])?, count)));
    let (name, count) =
        names.find(|(name, _)| length(name) <= MOST_WORDS + usize::from(chinese))?;
    Some((
        if chinese && count < requests.len() {
            format!("{name}等")
        } else {
            name
        },
        count,
    ))
}

/// "a, b and c", each once.
fn list(items: impl Iterator<Item = String>, chinese: bool) -> String {
    let mut distinct: Vec<String> = Vec::new();
    for item in items {
        if !distinct.contains(&item) {
            distinct.push(item);
        }
    }
    match distinct.split_last() {
        Some((last, others)) if !chinese && !others.is_empty() => {
            format!("{} and {last}", others.join(", "))
        }
        _ => distinct.join("、"),
    }
}
