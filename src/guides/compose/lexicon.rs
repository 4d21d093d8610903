//! The word lists of `[guides]` and of the built-in grammar, ready for matching.

use foldhash::HashMap;

use super::grammar::{Frame, Grammar, Headings, Words};
use crate::base::{Result, Text};
use crate::settings::{Settings, Wording};
use crate::text::phrases::Phrases;
use crate::text::words::is_han;

pub struct Lexicon {
    pub example_headings: Phrases,
    pub skipped_headings: Phrases,
    pub jargon: Phrases,
    pub headings: Headings,
    pub words: Words,
    pub frames: Vec<Frame>,
    pub actions: Vec<Action>,
    pub caveats: Vec<Caveat>,
    /// The words of all caveats, so that a skill is searched once.
    pub caveat_words: Phrases,
    /// By each of their spellings.
    verbs: HashMap<String, Verb>,
    nouns: HashMap<String, Verb>,
}

pub struct Action {
    pub id: String,
    pub title: Text,
}

pub struct Verb {
    pub plain: String,
    pub form: Form,
    /// An index into `actions`.
    pub action: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Plain,
    ThirdPerson,
    Gerund,
}

pub struct Caveat {
    pub id: String,
    pub signs: Phrases,
    pub mentions: usize,
    pub unless: Phrases,
    pub tip: Text,
}

impl Lexicon {
    pub fn new(settings: &Settings) -> Result<Self> {
        let guides = &settings.guides;
        let Grammar {
            headings,
            words,
            nouns: action_nouns,
            frames,
        } = Grammar::load()?;
        let text = |wording: &Option<Wording>| wording.as_ref().map(Wording::text);
        let (mut verbs, mut nouns) = (HashMap::default(), HashMap::default());
        for (action, entry) in guides.actions.iter().enumerate() {
            for plain in entry.verbs.iter().map(|verb| verb.to_lowercase()) {
                for (spelling, form) in inflections(&plain) {
                    verbs.insert(
                        spelling,
                        Verb {
                            plain: plain.clone(),
                            form,
                            action,
                        },
                    );
                }
            }
        }
        for (noun, plain) in &action_nouns {
            if let Some(action) = verbs.get(plain).map(|verb| verb.action) {
                nouns.insert(
                    noun.to_lowercase(),
                    Verb {
                        plain: plain.clone(),
                        form: Form::Gerund,
                        action,
                    },
                );
            }
        }
        let mut caveats = Vec::new();
        for caveat in &guides.caveats {
            let Some(tip) = text(&caveat.tip) else {
                continue;
            };
            let (signs, unless) = (Phrases::new(&caveat.signs)?, Phrases::new(&caveat.unless)?);
            caveats.push(Caveat {
                id: caveat.id.clone(),
                signs,
                mentions: caveat.mentions.unwrap_or(1),
                unless,
                tip,
            });
        }
        let actions = guides.actions.iter().map(|action| Action {
            id: action.id.clone(),
            title: text(&action.title).unwrap_or_else(|| Text::same(&action.id)),
        });
        let caveat_words = guides
            .caveats
            .iter()
            .flat_map(|caveat| caveat.signs.iter().chain(&caveat.unless));
        Ok(Self {
            example_headings: Phrases::new(&guides.example_headings)?,
            skipped_headings: Phrases::new(&guides.skipped_headings)?,
            jargon: Phrases::new(&guides.jargon)?,
            caveat_words: Phrases::new(caveat_words)?,
            actions: actions.collect(),
            headings,
            words,
            frames,
            caveats,
            verbs,
            nouns,
        })
    }

    /// The verb that `text` begins with, and what follows it.
    pub fn verb<'t>(&self, text: &'t str) -> Option<(&Verb, &'t str)> {
        let split = |end: usize| {
            Some((
                self.verbs.get(&text[..end].to_lowercase())?,
                text[end..].trim_start(),
            ))
        };
        let found = if text.starts_with(is_han) {
            text.char_indices()
                .take(4)
                .filter_map(|(at, c)| split(at + c.len_utf8()))
                .last()
        } else {
            split(text.find(' ').unwrap_or(text.len()))
        };
        found.filter(|_| self.words.not_verbs.prefix_of(text).is_none())
    }

    /// The verb behind a noun such as "generation" or "tracking".
    pub fn verb_of_noun(&self, noun: &str) -> Option<&Verb> {
        let noun = noun.to_lowercase();
        self.nouns.get(&noun).or_else(|| {
            self.verbs
                .get(&noun)
                .filter(|verb| verb.form == Form::Gerund)
        })
    }

    /// The verb of a Chinese clause that opens with its object or source, as in 把录音转成文字.
    pub fn late_verb(&self, text: &str) -> Option<&Verb> {
        if let Some((_, job)) = text
            .strip_prefix('对')
            .and_then(|rest| rest.split_once("进行"))
        {
            return job
                .char_indices()
                .find_map(|(at, _)| self.verb(&job[at..]))
                .map(|(verb, _)| verb);
        }
        let rest = &text[self
            .words
            .prepositions
            .prefix_of(text)
            .filter(|_| text.starts_with(is_han))?..];
        let starts = rest
            .char_indices()
            .skip(2)
            .filter(|&(at, c)| is_han(c) && !rest[..at].ends_with(['的', '待']));
        let verbs = starts.filter_map(|(at, _)| self.verb(&rest[at..]));
        let mut verbs = verbs
            .filter(|(_, object)| !object.is_empty() && !object.starts_with('的'))
            .map(|(verb, _)| verb);
        verbs.find(|verb| {
            verb.plain.chars().count() > 1 && !self.words.vague_verbs.is_all_of(&verb.plain)
        })
    }

    /// `text` without the words that only lead up to its point.
    pub fn after_leads<'t>(&self, text: &'t str) -> &'t str {
        let mut rest = text.trim();
        while let Some(end) = self.words.leads.prefix_of(rest) {
            let after = rest[end..].trim_start_matches([' ', ':', '：']);
            // Chinese has no spaces, so one character may as well be the start of a longer word.
            let doubtful = rest[..end].chars().count() == 1
                && self.verb(after).is_none()
                && self.late_verb(after).is_none();
            if doubtful && self.words.leads.prefix_of(after).is_none() {
                break;
            }
            rest = after;
        }
        rest
    }

    pub fn is_function_word(&self, word: &str) -> bool {
        self.words.function_words.contains(&word.to_lowercase())
            || self.words.prepositions.is_all_of(word)
    }

    /// The singular of a countable noun in either number.
    pub fn countable(&self, word: &str) -> Option<&str> {
        let word = word.to_lowercase();
        let from_ies = word.strip_suffix("ies").map(|root| format!("{root}y"));
        let guesses = [
            Some(word.as_str()),
            word.strip_suffix('s'),
            word.strip_suffix("es"),
            from_ies.as_deref(),
        ];
        guesses
            .into_iter()
            .flatten()
            .find_map(|guess| self.words.countable.get(guess))
            .map(String::as_str)
    }

    pub fn action(&self, id: &str) -> Option<usize> {
        self.actions.iter().position(|action| action.id == id)
    }

    /// Whether this is the action that searching belongs to.
    pub fn is_lookup(&self, action: usize) -> bool {
        self.verbs
            .get("search")
            .is_some_and(|search| search.action == action)
    }

    /// Whether English text has the shape of an order, whatever its verb.
    pub fn looks_imperative(&self, text: &str) -> bool {
        let Some((first, rest)) = text.split_once(' ') else {
            return false;
        };
        let is_inflected = ["s", "ed", "ing", "ly"]
            .iter()
            .any(|ending| first.ends_with(ending));
        let is_other = self.is_function_word(first)
            || self.words.tails.is_all_of(first)
            || self.words.negations.is_all_of(first);
        first.len() > 2
            && first.bytes().all(|byte| byte.is_ascii_alphabetic())
            && !(is_inflected
                || is_other
                || self.words.pronouns.is_all_of(first)
                || first.eq_ignore_ascii_case("use"))
            && self.words.determiners.prefix_of(rest).is_some()
    }

    /// Whether this English word is known to be a noun, or looks like a plural.
    pub fn is_noun(&self, word: &str) -> bool {
        super::prose::is_plural(word)
            || self.countable(word).is_some()
            || self.words.uncountable.is_all_of(word)
            || self
                .words
                .noun_endings
                .iter()
                .any(|ending| word.len() > ending.len() + 2 && word.ends_with(ending))
            || self
                .frames
                .iter()
                .any(|frame| frame.endings.is_all_of(word))
    }

    /// Whether `text` holds code, an address or jargon.
    pub fn is_technical(&self, text: &str) -> bool {
        super::prose::has_code(text) || self.jargon.any_in(text)
    }
}

/// Every spelling that a regular verb might have. The wrong guesses are not words, so they never match.
fn inflections(plain: &str) -> Vec<(String, Form)> {
    let mut forms = vec![(plain.to_owned(), Form::Plain)];
    if let Some(last) = plain.chars().next_back().filter(char::is_ascii) {
        let root = &plain[..plain.len() - 1];
        let third = if last == 'y' {
            format!("{root}ies")
        } else {
            format!("{plain}es")
        };
        let gerund = if last == 'e' {
            format!("{root}ing")
        } else {
            format!("{plain}{last}ing")
        };
        forms.extend([format!("{plain}s"), third].map(|spelling| (spelling, Form::ThirdPerson)));
        forms.extend([format!("{plain}ing"), gerund].map(|spelling| (spelling, Form::Gerund)));
    }
    forms
}
