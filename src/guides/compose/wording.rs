//! Turns an author's words for a job into a request that a person would make.

use super::articles::article;
use super::grammar::Frame;
use super::lexicon::{Form, Lexicon, Verb};
use super::prose::{
    first_word, has_han, is_plural, last_word, length, {self},
};
use crate::text::words::capitalise;

const MOST_WORDS: usize = 13;

pub struct Request {
    pub text: String,
    pub source: Source,
    /// The kind of request, where its verb tells.
    pub action: Option<usize>,
    /// The skill's own heading over it.
    pub topic: Option<String>,
    /// The frame that worded it, and the phrase in that frame.
    pub framed: Option<(usize, String)>,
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
    /// From the body, on a subject that the description does not name.
    Stray,
    /// True, but too general to show while there is anything better.
    Vague,
    /// A word that the skill names as its trigger, and that is no request.
    Keyword,
}

impl Request {
    pub fn new(text: String, source: Source, action: Option<usize>) -> Self {
        Self {
            text,
            source,
            action,
            topic: None,
            framed: None,
        }
    }

    pub fn under(self, topic: Option<&String>) -> Self {
        Self {
            topic: topic.cloned(),
            ..self
        }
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
        let phrase = self.essence(phrase).or_else(|| self.opening(phrase))?;
        // "Leave Tracker" names a tool, whatever its first word may be.
        if phrase.ends_with('r')
            && length(&phrase) <= 3
            && self.lexicon.verb_of_noun(last_word(&phrase)).is_some()
        {
            return self.nominal(&phrase, source);
        }
        self.command(&phrase, source)
            .or_else(|| self.framed(&phrase, source))
            .or_else(|| self.nominal(&phrase, source))
    }

    /// From a phrase that starts with a verb.
    pub fn order(&self, phrase: &str, source: Source) -> Option<Request> {
        self.command(&self.essence(phrase)?, source)
    }

    /// A short noun phrase, with the article that it needs.
    pub fn thing(&self, phrase: &str) -> Option<String> {
        let lexicon = self.lexicon;
        let text = self.essence(phrase)?;
        let text = text
            .strip_prefix("a ")
            .or(text.strip_prefix("an "))
            .unwrap_or(&text);
        let is_plain =
            text.split(' ').all(|word| !lexicon.is_function_word(word)) && !has_han(text);
        let is_order = lexicon.verb(text).is_some_and(|(verb, _)| {
            verb.form != Form::Gerund && !lexicon.words.doubtful_verbs.is_all_of(&verb.plain)
        });
        let is_thing = (2..=4).contains(&length(text))
            && lexicon.is_noun(last_word(text))
            && !is_plural(first_word(text));
        (is_plain
            && is_thing
            && !is_order
            && self
                .lexicon
                .verb(text)
                .is_none_or(|(verb, _)| verb.form != Form::Gerund || length(text) == 2))
        .then(|| self.with_article(text, false))
    }

    /// A trigger word as it is.
    pub fn keyword(&self, phrase: &str) -> Option<Request> {
        let text = self.essence(phrase)?;
        let is_term = if has_han(&text) {
            (3..=8).contains(&text.chars().count())
        } else {
            (2..=4).contains(&length(&text))
        };
        let is_whole = !text.contains(char::is_numeric)
            && !self.lexicon.words.triggers.any_in(&text)
            && self.lexicon.words.asking.prefix_of(&text).is_none();
        let request = || Request::new(capitalise(&text), Source::Keyword, None);
        (is_term && is_whole).then(request)
    }

    /// From a job and the sample value that its command is given.
    pub fn worked(&self, label: &str, value: &str) -> Option<Request> {
        let lexicon = self.lexicon;
        let label = self.essence(label)?;
        // "Web search" and "Basic search" name the same job.
        let label = if last_word(&label) == "search" {
            "search".to_owned()
        } else {
            label
        };
        let is_name = length(value) <= 3
            && value
                .split(' ')
                .all(|word| word.starts_with(char::is_uppercase));
        let Some((verb, object)) = lexicon
            .verb(&label)
            .filter(|(verb, _)| verb.form != Form::ThirdPerson)
        else {
            let reading = self
                .framed(&label, Source::Worked)
                .filter(|_| is_name && !has_han(&label))?;
            let action = reading.action.filter(|&action| lexicon.is_lookup(action))?;
            return Some(Request::new(
                format!("{} for {value}", reading.text),
                Source::Worked,
                Some(action),
            ));
        };
        let object = object.strip_prefix("for ").unwrap_or(object);
        let object = object.strip_prefix("specific ").unwrap_or(object);
        let lowered = lexicon
            .words
            .adjectives
            .is_all_of(first_word(value))
            .then(|| prose::uncapitalise(value));
        let value = lowered.as_deref().unwrap_or(value);
        // After "Search by author" or "Add with due date", there is no telling what the value is.
        if length(object) > 4
            || object.starts_with('&')
            || lexicon.words.empty_objects.is_all_of(value)
            || lexicon.words.prepositions.any_in(object)
            || lexicon.words.vague_verbs.is_all_of(&verb.plain)
        {
            return None;
        }
        let is_order = lexicon.verb(value).is_some_and(|(verb, _)| {
            verb.form == Form::Plain && !lexicon.words.doubtful_verbs.is_all_of(&verb.plain)
        });
        let text = match verb.plain.as_str() {
            _ if has_han(&label) => format!("帮我{label}：{value}"),
            "search" if value.ends_with('?') || is_order && length(value) > 3 => capitalise(value),
            "search" if object == "web" => format!("Search the web for {value}"),
            "search"
                if object.is_empty() || object == "the web" || is_plural(last_word(object)) =>
            {
                format!("Search {object} for {value}").replace("  ", " ")
            }
            "search" => format!("Search for {value}"),
            _ if takes_many(verb) || object.contains(char::is_numeric) => return None,
            // "Get the forecast for Oslo", "Play Blue Train".
            plain if is_name && object.is_empty() => format!("{} {value}", capitalise(plain)),
            plain
                if is_name
                    && lexicon.is_lookup(verb.action)
                    && lexicon.countable(last_word(object)).is_none() =>
            {
                format!(
                    "{} {} for {value}",
                    capitalise(plain),
                    self.with_definite_article(object)
                )
            }
            _ if object.is_empty()
                || length(value) < 3 && lexicon.countable(last_word(object)).is_none() =>
            {
                return None;
            }
            _ if !self.is_sample_of(verb, object, value) => return None,
            plain => {
                let one = self.with_article(object, true);
                let is_errand = lexicon.words.errands.is_all_of(last_word(&one))
                    && matches!(plain, "add" | "create");
                if is_errand
                    && lexicon
                        .verb(value)
                        .is_some_and(|(errand, _)| errand.form == Form::Plain)
                {
                    format!(
                        "{} {one} to {}",
                        capitalise(plain),
                        prose::uncapitalise(value)
                    )
                } else if lexicon.words.pictures.is_all_of(last_word(&one))
                    && lexicon.words.determiners.prefix_of(value).is_some()
                {
                    format!(
                        "{} {one} of {}",
                        capitalise(plain),
                        prose::uncapitalise(value)
                    )
                } else {
                    format!(
                        "{} {one}: {value}",
                        capitalise(&plain.replace("lookup", "look up"))
                    )
                }
            }
        };
        Some(Request::new(text, Source::Worked, Some(verb.action)))
    }

    /// Whether "verb object: value" makes sense, which it does where the value is the thing made, sent or looked for.
    fn is_sample_of(&self, verb: &Verb, object: &str, value: &str) -> bool {
        let lexicon = self.lexicon;
        let is = |id: &str| lexicon.action(id) == Some(verb.action);
        let head = last_word(object);
        let takes_it = is("create")
            || is("review")
            || is("send") && verb.plain != "trade"
            || matches!(verb.plain.as_str(), "find" | "look" | "lookup");
        let is_thing = head != "voice"
            && !lexicon.words.shop_talk.any_in(object)
            && (length(object) == 1 || !lexicon.words.uncountable.is_all_of(head));
        let lower = value.to_lowercase();
        let is_order = matches!(
            first_word(&lower),
            "create" | "make" | "add" | "remove" | "change" | "combine"
        );
        let is_errand = lexicon.words.errands.is_all_of(head.trim_end_matches('s'));
        takes_it
            && is_thing
            && (is_errand || !is_order)
            && !lower.contains(head)
            && !object.contains(&lower)
    }

    /// "Make invoices from JSON data" is fit for a guide up to its preposition.
    fn opening(&self, phrase: &str) -> Option<String> {
        let lexicon = self.lexicon;
        lexicon.verb(phrase).filter(|_| !has_han(phrase))?;
        let cuts = prose::matches(&lexicon.words.prepositions, phrase)
            .into_iter()
            .take(3)
            .rev();
        let heads = cuts
            .filter(|at| &phrase[at.clone()] != "of")
            .map(|at| phrase[..at.start].trim_end());
        heads
            .filter(|head| lexicon.is_noun(last_word(head)))
            .find_map(|head| self.essence(head))
    }

    /// The phrase without its asides, conditions and means, if what is left is fit for a guide.
    fn essence(&self, phrase: &str) -> Option<String> {
        let lexicon = self.lexicon;
        let whole = prose::without_asides(phrase, |_| true);
        let mut text = prose::before(
            &lexicon.words.tails,
            lexicon.after_leads(prose::bare(&whole)),
        );
        for means in prose::matches(&lexicon.words.means, text).into_iter().rev() {
            let is_tool = !text[means.clone()].starts_with("with")
                || lexicon.is_technical(&text[means.start..]);
            if is_tool || length(text) > MOST_WORDS {
                text = &text[..means.start];
            }
        }
        let text = prose::bare(text);
        let text = if text.ends_with("计时") {
            text
        } else {
            text.trim_end_matches(['时', '等'])
        };
        let text = self.in_first_person(&self.sentence_case(text));
        let unfit = lexicon.is_technical(&text)
            || text.matches('/').count() > usize::from(!has_han(&text))
            || lexicon.words.not_speech.any_in(&text)
            || lexicon.words.placeholders.any_in(&text)
            || text.contains([
                ':', '：', '"', '“', '”', '「', '+', ';', '。', '，', ')', '）', '—', '#',
            ])
            || lexicon.words.pronouns.any_in(&text)
            || text.contains(" - ")
            || text
                .rsplit(' ')
                .next()
                .is_some_and(|last| lexicon.is_function_word(last))
            || text.ends_with(['的', '后', '前', '中', '是'])
            || text.contains("帮我");
        let most = if has_han(&text) {
            MOST_WORDS + 3
        } else {
            MOST_WORDS
        };
        (!unfit && length(&text) <= most).then(|| text.replace(" / ", "/").replace("、 ", "、"))
    }

    fn command(&self, phrase: &str, source: Source) -> Option<Request> {
        let lexicon = self.lexicon;
        if let Some(verb) = lexicon.late_verb(phrase) {
            return Some(Request::new(
                format!("帮我{phrase}"),
                source,
                Some(verb.action),
            ));
        }
        let Some((verb, object)) = lexicon.verb(phrase) else {
            let is_order =
                source != Source::Listed && length(phrase) >= 3 && lexicon.looks_imperative(phrase);
            return is_order.then(|| Request::new(capitalise(phrase), Source::Listed, None));
        };
        let text = if has_han(&verb.plain) {
            // Two verbs, as in 分析评估, still lack an object.
            let only_verbs = lexicon
                .verb(object)
                .is_some_and(|(_, rest)| rest.is_empty());
            let is_noun = lexicon.words.doubtful_verbs.is_all_of(&verb.plain)
                && length(object) <= 3
                && !object.starts_with(['一', '这', '个', '我']);
            if object.chars().count() < 2
                || only_verbs
                || is_noun
                || object.starts_with([
                    '的', '与', '和', '及', '、', '并', '或', '后', '前', '无', '为', '至',
                ])
            {
                return None;
            }
            format!(
                "帮我{}",
                phrase
                    .replacen("输出", "生成", 1)
                    .replacen("产出", "生成", 1)
            )
        } else {
            let is_empty = |word: &str| {
                !word.contains(char::is_alphabetic)
                    || word.ends_with("ly")
                    || lexicon.is_function_word(word)
            };
            let lacks_object =
                lexicon.words.conjunctions.is_all_of(first_word(object)) && length(object) <= 2;
            let is_cut = last_word(object).ends_with("ed")
                && !object.contains(" as ")
                && !object.ends_with("eed")
                || lexicon.words.adjectives.is_all_of(last_word(object))
                || object.starts_with("whether ") && length(object) < 5;
            if object.split(' ').all(is_empty)
                || lacks_object
                || is_cut
                || has_han(object)
                || self.ends_in_verb(object)
            {
                return None;
            }
            let is_sure = source < Source::Described
                || source == Source::Described && is_plural(first_word(object))
                || verb.form != Form::Plain
                || !lexicon.words.doubtful_verbs.is_all_of(&verb.plain)
                || lexicon.is_function_word(first_word(object))
                || source < Source::Listed
                    && object.split(' ').take(3).any(|word| {
                        lexicon.countable(word).is_some()
                            || lexicon.words.uncountable.is_all_of(word)
                    });
            if !is_sure {
                return None;
            }
            let object = self.with_plain_verb(object, verb.form);
            let object = match lexicon.countable(&object).filter(|_| takes_many(verb)) {
                Some(noun) => prose::plural(noun),
                None if takes_many(verb) => object,
                None => self.with_article(&object, false),
            };
            format!(
                "{} {}",
                capitalise(&verb.plain),
                self.with_later_articles(&object)
            )
        };
        if lexicon
            .words
            .empty_objects
            .is_all_of(object.rsplit('类').next().unwrap_or(object))
        {
            return None;
        }
        // "Build with all options" is a variant of a job, and does not say which.
        let is_variant =
            lexicon.words.prepositions.is_all_of(first_word(object)) && !object.starts_with("for ");
        let vague = lexicon.words.vague_verbs.is_all_of(&verb.plain)
            || is_variant && source >= Source::Documented;
        Some(Request::new(
            text,
            if vague { Source::Vague } else { source },
            Some(verb.action),
        ))
    }

    /// "Read my notes and to add" lost the object of its last verb.
    fn ends_in_verb(&self, text: &str) -> bool {
        text.rsplit_once(" to ").is_some_and(|(_, last)| {
            self.lexicon
                .verb(last)
                .is_some_and(|(_, rest)| rest.is_empty())
                && !self.lexicon.is_noun(last)
        })
    }

    /// "AI image generation" becomes "Generate an image", and 合同起草 becomes 起草合同.
    fn nominal(&self, phrase: &str, source: Source) -> Option<Request> {
        let lexicon = self.lexicon;
        if has_han(phrase) {
            let (subject, noun) = phrase.split_at(phrase.char_indices().nth_back(1)?.0);
            // 纳税调整 and 医学翻译 name a field, and not what the verb acts on.
            let acts_on = |verb: &Verb| {
                lexicon.is_lookup(verb.action)
                    || [lexicon.action("create"), lexicon.action("send")]
                        .contains(&Some(verb.action))
            };
            let is_verb = lexicon
                .verb(noun)
                .is_some_and(|(verb, rest)| rest.is_empty() && acts_on(verb));
            let is_thing = matches!(subject.chars().count(), 2..=6) && !subject.starts_with('在');
            let is_simple = lexicon.verb(subject).is_none()
                && !lexicon.words.conjunctions.any_in(subject)
                && !subject.contains(['的', '、']);
            let order = self.command(&format!("{noun}{subject}"), source.max(Source::Listed));
            return order.filter(|_| is_verb && is_thing && is_simple);
        }
        let (subject, noun) = phrase.rsplit_once(' ').filter(|_| length(phrase) <= 4)?;
        let verb = lexicon
            .verb_of_noun(noun)
            .filter(|_| length(subject) == 1 || !is_plural(first_word(subject)))?;
        let thing = last_word(subject).to_lowercase();
        let is_simple = !subject
            .split(' ')
            .any(|word| lexicon.is_function_word(word) || lexicon.words.adjectives.is_all_of(word));
        let object = match lexicon.countable(&thing) {
            _ if thing == "web" && noun.starts_with("search") => {
                return self.command("search the web", Source::Listed);
            }
            Some(noun) if matches!(verb.plain.as_str(), "manage" | "track") => prose::plural(noun),
            Some(_) => thing,
            None if lexicon.words.uncountable.is_all_of(&thing)
                && !lexicon.words.empty_objects.is_all_of(&thing) =>
            {
                thing
            }
            None if is_simple && lexicon.is_noun(&thing) => subject.to_owned(),
            None => return None,
        };
        self.command(
            &format!("{} {object}", verb.plain),
            source.max(Source::Listed),
        )
    }

    fn framed(&self, phrase: &str, source: Source) -> Option<Request> {
        let ends = |at: std::ops::Range<usize>| at.end == phrase.len() && at.start > 0;
        let fits = |frame: &Frame| {
            frame.endings.find(phrase).any(ends) || frame.begins(phrase) && is_plural(phrase)
        };
        let (number, frame) = self
            .lexicon
            .frames
            .iter()
            .enumerate()
            .find(|(_, frame)| fits(frame))?;
        if frame
            .needs
            .as_ref()
            .is_some_and(|needs| !needs.any_in(self.description))
        {
            return None;
        }
        // "Performs gap analysis" and "processing online transactions" open with a verb that is not in the lists.
        let first = first_word(phrase);
        let is_clause =
            is_plural(first) && !self.is_name(first) || first.ends_with("ing") && is_plural(phrase);
        if is_clause && !frame.begins(phrase)
            || self.lexicon.words.adjectives.is_all_of(first)
                && length(phrase) == 2
                && phrase.ends_with("analysis")
        {
            return None;
        }
        let is_simple = phrase
            .split(' ')
            .skip(1)
            .all(|word| !self.lexicon.is_function_word(word))
            && (!self.lexicon.is_function_word(first_word(phrase)) || frame.begins(phrase))
            && !self.lexicon.words.asking.any_in(phrase)
            && !phrase
                .replace("个股", "")
                .replace("转换", "")
                .contains([',', '、', '&', '的', '含', '转', '想', '个', '等', '种'])
            && !phrase.contains("ly ")
            && self.lexicon.verb(phrase).is_none_or(|(verb, rest)| {
                has_han(&verb.plain) && !frame.endings.is_all_of(rest) && frame.needs.is_none()
                    || self.lexicon.words.doubtful_verbs.is_all_of(&verb.plain) && has_han(rest)
            })
            && !self
                .lexicon
                .words
                .conjunctions
                .any_in(&phrase.replace("并购", "").replace("合并", ""))
            && self.lexicon.words.prepositions.prefix_of(phrase).is_none();
        if !is_simple || !(2..=5).contains(&length(phrase)) {
            return None;
        }
        let phrase = if self.is_name(first) || has_han(phrase) {
            phrase.to_owned()
        } else {
            prose::uncapitalise(phrase)
        };
        let phrase = if has_han(&phrase) && phrase.contains(' ') && first_word(&phrase).is_ascii() {
            format!(" {phrase}")
        } else {
            phrase
        };
        let text = fill(frame.requests_for(&phrase).first()?, &phrase);
        Some(Request {
            framed: Some((number, phrase)),
            ..Request::new(text, source, self.lexicon.action(&frame.action))
        })
    }

    /// "and editing notes", after "Creating", becomes "and edit notes".
    fn with_plain_verb(&self, object: &str, form: Form) -> String {
        let mut words: Vec<&str> = object.split(' ').collect();
        for at in 1..words.len() {
            if self.lexicon.words.conjunctions.is_all_of(words[at - 1])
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

    /// Authors write "your notes" and "people you know", where their users say "my" and "I".
    fn in_first_person(&self, text: &str) -> String {
        let text = text
            .replace(" your ", " my ")
            .replace(" the user's ", " my ")
            .replace("你的", "我的");
        let text = text.replace("某个", "这个").replace("某只", "这只");
        match text.split_once(" you ") {
            Some((head, tail)) if self.lexicon.is_noun(last_word(head)) && length(head) > 1 => {
                format!("{head} I {tail}")
            }
            _ => text,
        }
    }

    /// Undoes Title Case, except in names.
    pub fn sentence_case(&self, text: &str) -> String {
        if text.split(' ').any(|word| {
            word.starts_with(char::is_lowercase) && !self.lexicon.is_function_word(word)
        }) {
            return text.to_owned();
        }
        let lower = |word: &str| {
            if self.is_name(word) || has_han(text) {
                word.to_owned()
            } else {
                prose::uncapitalise(word)
            }
        };
        text.split(' ').map(lower).collect::<Vec<_>>().join(" ")
    }

    pub fn is_name(&self, word: &str) -> bool {
        word.contains(char::is_uppercase)
            && self.lexicon.countable(word).is_none()
            && self.lexicon.verb(word).is_none()
            && !self.lexicon.is_function_word(word)
            && self
                .description
                .match_indices(word)
                .any(|(at, _)| at > 0 && !self.description[..at].ends_with(". "))
    }
}

/// One lists or searches notes, and not "a note".
pub fn takes_many(verb: &Verb) -> bool {
    matches!(verb.plain.as_str(), "list" | "search" | "browse")
}

/// A frame's request, with the phrase in its place.
pub fn fill(request: &str, phrase: &str) -> String {
    request
        .replace(" a {}", &format!(" {} {{}}", article(phrase)))
        .replace("{}", phrase)
}
