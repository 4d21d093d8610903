//! The last touches on the requests of one guide: bare ones are filled out, and like ones are varied.

use super::articles::article;
use super::lexicon::Lexicon;
use super::prose::{
    first_word, has_han, is_plural, last_word, length, {self},
};
use super::wording::{
    Request, Source, Writer, {self},
};
use crate::text::words::capitalise;

pub struct Polisher<'a> {
    writer: &'a Writer<'a>,
    /// The product that the skill works with, where its title names one.
    service: Option<String>,
    /// How often each frame has been used so far.
    uses: Vec<usize>,
    /// Whether the last request was given the service's name, which tires when every line has it.
    just_named: bool,
    /// The object of the last request that we worded.
    last_object: String,
}

impl<'a> Polisher<'a> {
    pub fn new(writer: &'a Writer<'a>, title: &str) -> Self {
        Self {
            writer,
            service: service(writer, title),
            uses: vec![0; writer.lexicon.frames.len()],
            just_named: false,
            last_object: String::new(),
        }
    }

    pub fn text(&mut self, request: Request) -> String {
        let lexicon = self.writer.lexicon;
        let Some((frame, phrase)) = &request.framed else {
            let text = self.filled_out(&request).unwrap_or(request.text);
            let is_ours = request.source > Source::Worked;
            let text = if is_ours {
                respelt(lexicon, &pointed(lexicon, self.without_refrain(text)))
            } else {
                text
            };
            self.just_named = self
                .service
                .as_ref()
                .is_some_and(|service| text.contains(service));
            return text;
        };
        let wordings = lexicon.frames[*frame].requests_for(phrase);
        let wording = wordings.iter().cycle().nth(self.uses[*frame]);
        self.uses[*frame] += 1;
        wording.map_or(request.text.clone(), |wording| {
            wording::fill(wording, phrase)
        })
    }

    /// A long object that several verbs share is given in full only once.
    fn without_refrain(&mut self, text: String) -> String {
        let Some((verb, object)) = text.split_once(' ').filter(|_| !has_han(&text)) else {
            return text;
        };
        let is_repeat = self.last_object == object && length(object) > 4;
        object.clone_into(&mut self.last_object);
        let cuts = prose::matches(&self.writer.lexicon.words.prepositions, object);
        let heads = cuts
            .into_iter()
            .filter(|at| &object[at.clone()] != "of")
            .map(|at| object[..at.start].trim_end());
        let head = heads.take(1).find(|head| is_repeat && length(head) >= 2);
        head.map_or(text.clone(), |head| format!("{verb} {head}"))
    }

    /// "List devices" becomes "List the devices in Hue", and "Send messages" becomes "Send a message with Slack".
    fn filled_out(&self, request: &Request) -> Option<String> {
        let (writer, lexicon) = (self.writer, self.writer.lexicon);
        let (verb, object) = lexicon.verb(&request.text)?;
        let is_bare = request.source > Source::Worked
            && !has_han(&request.text)
            && length(object) <= 3
            && !object.contains([',', '/'])
            && !lexicon.words.prepositions.any_in(object)
            && !lexicon.words.conjunctions.any_in(object);
        if !is_bare {
            return None;
        }
        let last = last_word(object);
        let makes = lexicon.action("create") == Some(verb.action);
        let is_loose =
            lexicon.is_function_word(first_word(object)) || lexicon.is_function_word(last);
        let object = if lexicon.words.vague_verbs.is_all_of(&verb.plain) || verb.plain == "search" {
            object.to_owned()
        } else if lexicon.is_lookup(verb.action)
            && !matches!(
                verb.plain.as_str(),
                "find" | "recommend" | "suggest" | "explore" | "discover"
            )
        {
            writer.with_definite_article(object)
        } else if lexicon.countable(last).is_some()
            && lexicon.action("track") != Some(verb.action)
            && verb.plain != "compare"
            && !lexicon.is_lookup(verb.action)
        {
            writer.with_article(object, true)
        } else if is_loose
            || is_plural(last)
            || lexicon.words.uncountable.is_all_of(last)
            || object.contains("ing")
            || length(object) > 1 && !lexicon.is_noun(last)
        {
            object.to_owned()
        } else if makes && last.starts_with(char::is_lowercase) {
            format!("{} {object}", article(object))
        } else {
            writer.with_definite_article(object)
        };
        let text = format!("{} {object}", capitalise(&verb.plain));
        let would_repeat = self.just_named && lexicon.countable(last).is_some();
        let service = self.service.as_ref().filter(|_| {
            !object.contains(char::is_uppercase)
                && !would_repeat
                && lexicon.action("review") != Some(verb.action)
                && length(&object) <= 3
                && !lexicon.words.vague_verbs.is_all_of(&verb.plain)
        });
        let is_inside =
            lexicon.is_lookup(verb.action) || lexicon.action("change") == Some(verb.action);
        Some(match service {
            Some(service) => {
                format!(
                    "{text} {} {service}",
                    if is_inside || matches!(verb.plain.as_str(), "add" | "create") {
                        "in"
                    } else {
                        "with"
                    }
                )
            }
            None => text,
        })
    }
}

/// One hands over what is to be worked on: "Summarize an article" becomes "Summarize this article".
fn pointed(lexicon: &Lexicon, text: String) -> String {
    let Some((verb, object)) = text.split_once(' ') else {
        return text;
    };
    match object.strip_prefix("a ").or(object.strip_prefix("an ")) {
        Some(thing) if lexicon.words.handing_verbs.is_all_of(verb) => {
            format!("{verb} this {thing}")
        }
        _ => text,
    }
}

/// With "url" and "pdfs" in their capitals.
pub fn respelt(lexicon: &Lexicon, text: &str) -> String {
    let respell = |word: &str| {
        let (root, ending) = word
            .strip_suffix('s')
            .map_or((word, ""), |root| (root, "s"));
        if lexicon.words.abbreviations.contains(root) {
            root.to_uppercase() + ending
        } else {
            word.to_owned()
        }
    };
    text.split(' ').map(respell).collect::<Vec<_>>().join(" ")
}

/// The words of the title that the description also treats as a name.
fn service(writer: &Writer, title: &str) -> Option<String> {
    // "PDF" and "SEO" are subjects, and no place where things are kept.
    let is_name = |word: &&str| {
        word.contains(char::is_lowercase)
            && word.contains(char::is_uppercase)
            && !prose::has_han(word)
            && writer.description.contains(*word)
    };
    let words: Vec<&str> = title
        .split(' ')
        .skip_while(|word| !is_name(word) || !writer.is_name(word))
        .take_while(is_name)
        .collect();
    let name = words.join(" ");
    let description = writer.description;
    // "Pocket" is only a part of "Pocket TTS".
    let goes_on = |word: &str| {
        word.starts_with(char::is_uppercase)
            && writer.lexicon.verb(word).is_none()
            && !writer.lexicon.jargon.any_in(word)
    };
    let is_whole = |(at, _): (usize, &str)| {
        let (before, after) = (&description[..at], &description[at + name.len()..]);
        !after.starts_with(char::is_alphanumeric)
            && !after.starts_with(" of ")
            && !after.starts_with(" template")
            && !after
                .strip_prefix(' ')
                .is_some_and(|after| goes_on(first_word(after)))
            && before
                .strip_suffix(' ')
                .is_some_and(|before| !goes_on(last_word(before)))
    };
    (!name.is_empty() && description.match_indices(&name).any(is_whole)).then_some(name)
}
