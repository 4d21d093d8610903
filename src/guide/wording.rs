//! Turns an author's words for a job into a request that a person would make.

use super::lexicon::{Form, Lexicon, Verb};
use super::prose::{self, first_word, has_han, is_plural, last_word, length};
use crate::base::Language;
use crate::base::words::capitalise;

const MOST_WORDS: usize = 13;

pub struct Request {
    pub text: String,
    pub source: Source,
    /// The kind of request, where its verb tells.
    pub action: Option<usize>,
    /// The skill's own heading over it.
    pub topic: Option<String>,
}

/// Where a request came from, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    /// A whole user phrase of the skill's own.
    Spoken,
    /// A documented command with its sample value.
    Worked,
    /// A few words that the skill names as its trigger.
    Trigger,
    Described,
    /// The heading, comment or label of a command.
    Documented,
    /// An item in a list of abilities.
    Listed,
    /// True, but too general to show while there is anything better.
    Vague,
    /// A word that the skill names as its trigger, and that is no request.
    Keyword,
}

impl Request {
    pub fn under(self, topic: Option<&String>) -> Self {
        Self { topic: topic.cloned(), ..self }
    }
}

pub struct Writer<'a> {
    pub lexicon: &'a Lexicon,
    /// Also tells which capitalised words are names.
    pub description: &'a str,
}

impl Writer<'_> {
    /// From a phrase that starts with a verb, or that a frame fits.
    pub fn request(&self, phrase: &str, source: Source) -> Option<Request> {
        let phrase = self.essence(phrase)?;
        self.command(&phrase, source).or_else(|| self.framed(&phrase, source)).or_else(|| self.nominal(&phrase, source))
    }

    /// From a phrase that starts with a verb.
    pub fn order(&self, phrase: &str, source: Source) -> Option<Request> {
        self.command(&self.essence(phrase)?, source)
    }

    /// A trigger word as it is.
    pub fn keyword(&self, phrase: &str) -> Option<Request> {
        let text = self.essence(phrase)?;
        let is_term =
            if has_han(&text) { (3..=8).contains(&text.chars().count()) } else { (2..=4).contains(&length(&text)) };
        let is_whole = !text.contains(char::is_numeric)
            && !self.lexicon.triggers.any_in(&text)
            && self.lexicon.asking.prefix_of(&text).is_none();
        let request = || Request { text: capitalise(&text), source: Source::Keyword, action: None, topic: None };
        (is_term && is_whole).then(request)
    }

    /// From a job and the sample value that its command is given.
    pub fn worked(&self, label: &str, value: &str) -> Option<Request> {
        let lexicon = self.lexicon;
        let label = self.essence(label)?;
        let (verb, object) = lexicon.verb(&label).filter(|(verb, _)| verb.form != Form::ThirdPerson)?;
        let object = object.strip_prefix("for ").unwrap_or(object);
        // After "Search by author" or "Add with due date", there is no telling what the value is.
        if length(object) > 4 || lexicon.prepositions.any_in(object) || lexicon.vague_verbs.is_all_of(&verb.plain) {
            return None;
        }
        let text = match verb.plain.as_str() {
            _ if has_han(&label) => format!("帮我{label}：{value}"),
            "search" if object.is_empty() || object == "the web" || is_plural(last_word(object)) => {
                format!("Search {object} for {value}").replace("  ", " ")
            }
            "search" => format!("Search for {value}"),
            _ if takes_many(verb) || object.contains(char::is_numeric) => return None,
            _ if object.is_empty() || length(value) < 3 && lexicon.countable(last_word(object)).is_none() => {
                return None;
            }
            plain => {
                let one = self.with_article(object, true);
                let is_errand = lexicon.errands.is_all_of(last_word(&one)) && matches!(plain, "add" | "create");
                if is_errand && lexicon.verb(value).is_some_and(|(errand, _)| errand.form == Form::Plain) {
                    format!("{} {one} to {}", capitalise(plain), prose::uncapitalise(value))
                } else {
                    format!("{} {one}: {value}", capitalise(plain))
                }
            }
        };
        Some(Request { text, source: Source::Worked, action: Some(verb.action), topic: None })
    }

    /// The phrase without its asides, conditions and means, if what is left is fit for a guide.
    fn essence(&self, phrase: &str) -> Option<String> {
        let lexicon = self.lexicon;
        let whole = prose::without_asides(phrase, |_| true);
        let mut text = prose::before(&lexicon.tails, lexicon.after_leads(prose::bare(&whole)));
        for means in prose::matches(&lexicon.means, text).into_iter().rev() {
            let is_tool = !text[means.clone()].starts_with("with") || lexicon.is_technical(&text[means.start..]);
            if is_tool || length(text) > MOST_WORDS {
                text = &text[..means.start];
            }
        }
        let text = prose::bare(text).trim_end_matches(['时', '等']);
        let text = self.in_first_person(&self.sentence_case(text));
        let unfit = lexicon.is_technical(&text)
            || text.matches('/').count() > usize::from(!has_han(&text))
            || lexicon.not_speech.any_in(&text)
            || lexicon.placeholders.any_in(&text)
            || text.contains([':', '：', '"', '“', '”', '「', '+', ';', '。', '，', ')', '）', '—', '#'])
            || lexicon.pronouns.any_in(&text)
            || text.contains(" - ")
            || text.rsplit(' ').next().is_some_and(|last| lexicon.is_function_word(last))
            || text.ends_with(['的', '后', '前', '中', '是'])
            || text.contains("帮我");
        let most = if has_han(&text) { MOST_WORDS + 3 } else { MOST_WORDS };
        (!unfit && length(&text) <= most).then(|| text.replace(" / ", "/").replace("、 ", "、"))
    }

    fn command(&self, phrase: &str, source: Source) -> Option<Request> {
        let lexicon = self.lexicon;
        if let Some(verb) = lexicon.late_verb(phrase) {
            return Some(Request { text: format!("帮我{phrase}"), source, action: Some(verb.action), topic: None });
        }
        let Some((verb, object)) = lexicon.verb(phrase) else {
            let is_order = source != Source::Listed && length(phrase) >= 3 && lexicon.looks_imperative(phrase);
            return is_order.then(|| Request {
                text: capitalise(phrase),
                source: Source::Listed,
                action: None,
                topic: None,
            });
        };
        let text = if has_han(&verb.plain) {
            // Two verbs, as in 分析评估, still lack an object.
            let only_verbs = lexicon.verb(object).is_some_and(|(_, rest)| rest.is_empty());
            let is_noun = lexicon.doubtful_verbs.is_all_of(&verb.plain)
                && length(object) <= 3
                && !object.starts_with(['一', '这', '个', '我']);
            if object.chars().count() < 2
                || only_verbs
                || is_noun
                || object.starts_with(['的', '与', '和', '及', '、', '并', '或', '后', '前'])
            {
                return None;
            }
            format!("帮我{}", phrase.replacen("输出", "生成", 1).replacen("产出", "生成", 1))
        } else {
            let is_empty = |word: &str| {
                !word.contains(char::is_alphabetic) || word.ends_with("ly") || lexicon.is_function_word(word)
            };
            let lacks_object = lexicon.conjunctions.is_all_of(first_word(object)) && length(object) <= 2;
            if object.split(' ').all(is_empty) || lacks_object || has_han(object) {
                return None;
            }
            let is_sure = source < Source::Described
                || source == Source::Described && is_plural(first_word(object))
                || verb.form != Form::Plain
                || !lexicon.doubtful_verbs.is_all_of(&verb.plain)
                || lexicon.is_function_word(first_word(object))
                || object
                    .split(' ')
                    .take(3)
                    .any(|word| lexicon.countable(word).is_some() || lexicon.uncountable.is_all_of(word));
            if !is_sure {
                return None;
            }
            let object = self.with_plain_verb(object, verb.form);
            let object = match lexicon.countable(&object).filter(|_| takes_many(verb)) {
                Some(noun) => prose::plural(noun),
                None if takes_many(verb) => object,
                None => self.with_article(&object, false),
            };
            format!("{} {}", capitalise(&verb.plain), self.with_later_articles(&object))
        };
        // "Build with all options" is a variant of a job, and does not say which.
        let is_variant = lexicon.prepositions.is_all_of(first_word(object)) && !object.starts_with("for ");
        let vague = lexicon.vague_verbs.is_all_of(&verb.plain) || is_variant && source >= Source::Documented;
        Some(Request {
            text,
            source: if vague { Source::Vague } else { source },
            action: Some(verb.action),
            topic: None,
        })
    }

    /// Comments leave articles out: "a song to playlist" becomes "a song to a playlist".
    fn with_later_articles(&self, object: &str) -> String {
        let preposition = prose::matches(&self.lexicon.prepositions, object).pop();
        match preposition.map(|at| (&object[at.clone()], object.split_at(at.end))) {
            Some((word, (head, tail)))
                if !matches!(word, "by" | "as" | "per" | "of") && tail.starts_with(' ') && length(tail) <= 2 =>
            {
                format!("{head} {}", self.with_article(tail.trim_start(), false)).trim_end().to_owned()
            }
            _ => object.to_owned(),
        }
    }

    /// "AI image generation" becomes "Generate an image", and 合同起草 becomes 起草合同.
    fn nominal(&self, phrase: &str, source: Source) -> Option<Request> {
        let lexicon = self.lexicon;
        if has_han(phrase) {
            let (subject, noun) = phrase.split_at(phrase.char_indices().nth_back(1)?.0);
            let is_verb = lexicon.verb(noun).is_some_and(|(_, rest)| rest.is_empty());
            let is_thing = matches!(subject.chars().count(), 2 | 4) && !subject.starts_with('在');
            let is_simple = lexicon.verb(subject).is_none()
                && !lexicon.conjunctions.any_in(subject)
                && !subject.contains(['的', '、']);
            let order = self.command(&format!("{noun}{subject}"), source.max(Source::Listed));
            return order.filter(|_| is_verb && is_thing && is_simple);
        }
        let (subject, noun) = phrase.rsplit_once(' ').filter(|_| length(phrase) <= 4)?;
        let verb = lexicon.verb_of_noun(noun)?;
        let thing = last_word(subject).to_lowercase();
        let is_thing = lexicon.countable(&thing).is_some() || lexicon.uncountable.is_all_of(&thing);
        self.command(&format!("{} {thing}", verb.plain), source.max(Source::Listed)).filter(|_| is_thing)
    }

    fn framed(&self, phrase: &str, source: Source) -> Option<Request> {
        let ends = |at: std::ops::Range<usize>| at.end == phrase.len() && at.start > 0;
        let frame = self.lexicon.frames.iter().find(|frame| {
            frame.endings.find(phrase).any(ends) || frame.beginnings.prefix_of(phrase).is_some() && is_plural(phrase)
        })?;
        if frame.needs.as_ref().is_some_and(|needs| !needs.any_in(self.description)) {
            return None;
        }
        let language = if has_han(phrase) { Language::Zh } else { Language::En };
        let is_simple = phrase.split(' ').skip(1).all(|word| !self.lexicon.is_function_word(word))
            && (!self.lexicon.is_function_word(first_word(phrase)) || frame.beginnings.prefix_of(phrase).is_some())
            && !self.lexicon.asking.any_in(phrase)
            && !phrase.contains([',', '、', '&', '的', '含', '转', '想', '个'])
            && !phrase.contains("ly ")
            && self.lexicon.verb(phrase).is_none_or(|(verb, _)| has_han(&verb.plain))
            && !self.lexicon.conjunctions.any_in(phrase)
            && self.lexicon.prepositions.prefix_of(phrase).is_none();
        if !is_simple || !(2..=4).contains(&length(phrase)) {
            return None;
        }
        let first = first_word(phrase);
        let phrase =
            if self.is_name(first) || has_han(phrase) { phrase.to_owned() } else { prose::uncapitalise(phrase) };
        let phrase =
            if has_han(&phrase) && phrase.starts_with(|c: char| c.is_ascii()) { format!(" {phrase}") } else { phrase };
        let text =
            frame.request.get(language).replace(" a {}", &format!(" {} {{}}", article(&phrase))).replace("{}", &phrase);
        Some(Request { text, source, action: frame.action, topic: None })
    }

    /// "and editing notes", after "Creating", becomes "and edit notes".
    fn with_plain_verb(&self, object: &str, form: Form) -> String {
        let mut words: Vec<&str> = object.split(' ').collect();
        for at in 1..words.len() {
            if self.lexicon.conjunctions.is_all_of(words[at - 1])
                && let Some((verb, _)) = self
                    .lexicon
                    .verb(words[at])
                    .filter(|(verb, _)| verb.form == form && (at == 1 || form == Form::Gerund))
            {
                words[at] = &verb.plain;
            }
        }
        words.join(" ")
    }

    /// "new task" becomes "a new task", and so does "new tasks" when only `one` is meant.
    fn with_article(&self, object: &str, one: bool) -> String {
        let words: Vec<&str> = object.split(' ').collect();
        let is_modifier = |word: &str| matches!(word, "new" | "specific" | "existing" | "single");
        let end = words.iter().position(|word| self.lexicon.is_function_word(word) && !is_modifier(word));
        let (phrase, rest) = words.split_at(end.unwrap_or(words.len()));
        let Some((last, modifiers)) = phrase.split_last() else { return object.to_owned() };
        let is_simple = modifiers.len() <= 2
            && !modifiers.iter().any(|word| {
                is_plural(word) || word.ends_with("'s") || word.ends_with("st") || word.contains(char::is_numeric)
            })
            && !object.contains(',')
            && !object.starts_with(|c: char| c.is_ascii_digit());
        match self.lexicon.countable(last) {
            Some(noun) if is_simple && (one || noun.eq_ignore_ascii_case(last)) => {
                let phrase = [modifiers, &[noun], rest].concat().join(" ");
                format!("{} {phrase}", article(&phrase))
            }
            None if is_simple && modifiers.first() == Some(&"specific") && !is_plural(last) => format!("a {object}"),
            _ => object.to_owned(),
        }
    }

    /// Authors write "your notes" and "people you know", where their users say "my" and "I".
    fn in_first_person(&self, text: &str) -> String {
        let text = text.replace(" your ", " my ").replace(" the user's ", " my ").replace("你的", "我的");
        let text = text.replace("某个", "这个").replace("某只", "这只");
        match text.split_once(" you ") {
            Some((head, tail)) if self.lexicon.is_noun(last_word(head)) && length(head) > 1 => {
                format!("{head} I {tail}")
            }
            _ => text,
        }
    }

    /// Undoes Title Case, except in names.
    fn sentence_case(&self, text: &str) -> String {
        if text.split(' ').any(|word| word.starts_with(char::is_lowercase) && !self.lexicon.is_function_word(word)) {
            return text.to_owned();
        }
        let lower =
            |word: &str| if self.is_name(word) || has_han(text) { word.to_owned() } else { prose::uncapitalise(word) };
        text.split(' ').map(lower).collect::<Vec<_>>().join(" ")
    }

    fn is_name(&self, word: &str) -> bool {
        self.lexicon.countable(word).is_none()
            && self.lexicon.verb(word).is_none()
            && !self.lexicon.is_function_word(word)
            && self.description.match_indices(word).any(|(at, _)| at > 0 && !self.description[..at].ends_with(". "))
    }
}

/// One lists or searches notes, and not "a note".
pub fn takes_many(verb: &Verb) -> bool {
    matches!(verb.plain.as_str(), "list" | "search" | "browse")
}

fn article(phrase: &str) -> &'static str {
    let vowel = phrase.starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O'])
        || phrase.starts_with("un")
        || phrase.starts_with("up");
    if vowel && !phrase.starts_with("uni") && !phrase.starts_with("one") { "an" } else { "a" }
}
