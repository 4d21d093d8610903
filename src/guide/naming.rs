//! The heading over an operation: the skill's own, or one made of what its requests ask for.

use super::lexicon::{Form, Lexicon};
use super::operations::Group;
use super::prose::{self, has_han, last_word, length};
use super::wording::{Request, Source};
use crate::base::Language;
use crate::base::words::capitalise;

const MOST_WORDS: usize = 7;

/// A request in two or three words: "add" and "films" for "Add a film to my list".
pub struct Gist {
    /// Empty where the thing names the job, as 成本分析 does.
    verb: String,
    thing: String,
}

impl Gist {
    pub fn of(lexicon: &Lexicon, request: &Request) -> Option<Self> {
        if let Some((_, phrase)) = &request.framed {
            let looks_up = request.action.is_some_and(|action| lexicon.is_lookup(action));
            let verb = match (has_han(phrase), looks_up) {
                (true, _) => "",
                (false, true) => "see",
                (false, false) => "get",
            };
            return Some(Self { verb: verb.to_owned(), thing: phrase.trim().to_owned() });
        }
        let text = request.text.as_str();
        if let Some(wish) = text.strip_prefix("I need ") {
            return Some(Self { verb: "get".to_owned(), thing: english_thing(lexicon, wish, request)? });
        }
        let text = lexicon
            .words
            .asking
            .prefix_of(text)
            .filter(|_| lexicon.verb(text).is_none())
            .map_or(text, |end| text[end..].trim_start());
        let (verb, object) = lexicon.verb(text).filter(|(verb, _)| verb.form == Form::Plain)?;
        let thing =
            if has_han(text) { chinese_thing(lexicon, object) } else { english_thing(lexicon, object, request) };
        let particle = prose::first_word(object);
        let verb = match particle {
            "up" | "out" | "off" => format!("{} {particle}", verb.plain),
            _ => verb.plain.clone(),
        };
        Some(Self { verb, thing: thing? })
    }

    /// The noun that it is about.
    pub fn head(&self) -> &str {
        last_word(&self.thing)
    }

    fn text(&self) -> String {
        [self.verb.as_str(), if has_han(&self.verb) { "" } else { " " }, &self.thing].concat().trim().to_owned()
    }
}

fn english_thing(lexicon: &Lexicon, object: &str, request: &Request) -> Option<String> {
    // What follows "Search for" is a sample value.
    if request.source <= Source::Worked && object.starts_with("for ") {
        return None;
    }
    let is_filler = |word: &&str| {
        lexicon.is_function_word(word) && (*word == "for" || !lexicon.words.prepositions.is_all_of(word))
            || word.starts_with(char::is_numeric)
    };
    // "Transcribe and export subtitles" is about subtitles.
    let second = object.strip_prefix("and ").or(object.strip_prefix("or ")).and_then(|rest| rest.split_once(' '));
    let object = second.map_or(object, |(_, object)| object);
    let words = object.split([',', ':', '?', '.']).next()?.split(' ').skip_while(is_filler);
    let mut words: Vec<&str> =
        words.take_while(|word| !lexicon.is_function_word(word) && !lexicon.words.tails.is_all_of(word)).collect();
    let end = words.iter().position(|word| prose::is_plural(word) && !word.starts_with(char::is_uppercase));
    words.truncate(end.or_else(|| words.iter().rposition(|word| lexicon.is_noun(word)))? + 1);
    let head = words.pop().filter(|head| !head.contains('/'))?;
    let head = lexicon.countable(head).map_or(head.to_owned(), prose::plural);
    let modifier = words.pop().filter(|word| {
        !lexicon.words.adjectives.is_all_of(word) && !word.contains(['-', '\'']) && !word.ends_with("ed")
    });
    // "Google" in "Google Slides decks" would be lost.
    let modifier = modifier.filter(|word| {
        !word.starts_with(char::is_uppercase) || words.last().is_none_or(|word| !word.starts_with(char::is_uppercase))
    });
    Some(modifier.map_or(head.clone(), |modifier| format!("{modifier} {head}")))
}

fn chinese_thing(lexicon: &Lexicon, object: &str) -> Option<String> {
    let mut thing = object.split(['：', '，', '、']).next()?.rsplit('的').next()?;
    for measure in ["一下", "一份", "一个", "一篇", "这份", "这个", "这篇", "个", "下"] {
        thing = thing.strip_prefix(measure).unwrap_or(thing);
    }
    let fits = (2..=8).contains(&thing.chars().count()) && !lexicon.words.asking.any_in(thing);
    fits.then(|| thing.trim().to_owned())
}

/// A different heading for each group.
pub fn names(lexicon: &Lexicon, groups: &[Group], language: Language) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for group in groups {
        let requests = &group.requests;
        let all = |test: &dyn Fn(&Request) -> bool| requests.iter().all(test);
        let action = requests
            .first()
            .and_then(|first| first.action)
            .filter(|&action| all(&|other| other.action == Some(action)));
        let is_question = |request: &Request| {
            request.text.ends_with(['?', '？'])
                || request.action.is_none()
                    && !request.text.starts_with(['I', '我', '帮'])
                    && lexicon.words.asking.any_in(&request.text)
        };
        let general = |holds: bool, en: &str, zh: &str| holds.then(|| language.pick(en, zh).to_owned());
        let candidates = [
            group.topic.as_deref().map(capitalise),
            from_gists(lexicon, requests),
            general(all(&|request| request.text.starts_with("Search ")), "Search by name or topic", "按名称或主题搜索"),
            general(
                requests.iter().any(|request| request.source == Source::Keyword),
                "Call it by topic",
                "直接说关键词",
            ),
            action.map(|action| lexicon.actions[action].title.get(language).to_owned()),
            general(all(&is_question), "Ask a question", "直接提问"),
            general(true, "Say what you need", "说出你的需求"),
        ];
        let name = candidates.into_iter().flatten().find(|name| !names.contains(name));
        names.push(name.unwrap_or_else(|| language.pick("More to try", "还可以这样说").to_owned()));
    }
    names
}

/// "Add and remove films", "List films and actors", or "Add films and rate actors".
fn from_gists(lexicon: &Lexicon, requests: &[Request]) -> Option<String> {
    let gists: Vec<Gist> = requests.iter().filter_map(|request| Gist::of(lexicon, request)).collect();
    let first = gists.first().filter(|_| gists.len() * 2 >= requests.len())?;
    let is_mixed = requests.iter().any(|request| has_han(&request.text) != has_han(&first.text()));
    let chinese = has_han(&first.thing) || has_han(&first.verb);
    if is_mixed {
        return None;
    }
    let has_verbs = gists.iter().all(|gist| !gist.verb.is_empty());
    let is_framed = requests.iter().all(|request| request.framed.is_some());
    let looks_up = requests.iter().all(|request| request.action.is_some_and(|action| lexicon.is_lookup(action)));
    let name = |gists: &[Gist]| {
        let things = || list(gists.iter().map(|gist| gist.thing.clone()), chinese);
        if has_verbs && !is_framed && gists.iter().all(|gist| gist.head() == first.head()) {
            let is_same = gists.iter().all(|gist| gist.thing == first.thing);
            let verb = list(gists.iter().map(|gist| gist.verb.clone()), chinese);
            Gist { verb, thing: if is_same { &first.thing } else { first.head() }.to_owned() }.text()
        } else if gists.iter().all(|gist| gist.verb == first.verb) {
            Gist { verb: first.verb.clone(), thing: things() }.text()
        } else if looks_up && !chinese {
            format!("look up {}", things())
        } else {
            list(gists.iter().map(Gist::text), chinese)
        }
    };
    let (count, name) = (1..=gists.len())
        .rev()
        .map(|count| (count, name(&gists[..count])))
        .find(|(_, name)| length(name) <= MOST_WORDS)?;
    let is_partial = count < gists.len() || gists.len() < requests.len() && !(looks_up && gists.len() > 1);
    Some(capitalise(&match (is_partial, chinese) {
        (false, _) => name,
        (true, false) => format!("{} and more", name.replace(" and ", ", ")),
        (true, true) => format!("{name}等"),
    }))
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
        Some((last, others)) if !chinese && !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => distinct.join("、"),
    }
}
