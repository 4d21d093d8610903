//! The word lists of `[guides]`, ready for matching.

use foldhash::{HashMap, HashSet};

use crate::base::phrases::Phrases;
use crate::base::words::is_han;
use crate::base::{Result, Text};
use crate::settings::guides::Guides;
use crate::settings::{Settings, Wording};

/// Each list is described in [`crate::settings::guides`].
pub struct Lexicon {
    pub speech_headings: Phrases,
    pub ability_headings: Phrases,
    pub note_headings: Phrases,
    pub skipped_headings: Phrases,
    pub general_headings: Phrases,
    pub title_noise: Phrases,
    pub jargon: Phrases,
    pub programs: Phrases,
    pub means: Phrases,
    pub triggers: Phrases,
    pub exclusions: Phrases,
    pub leads: Phrases,
    pub tails: Phrases,
    pub conjunctions: Phrases,
    pub vague_verbs: Phrases,
    pub speakers: Phrases,
    pub asking: Phrases,
    pub not_speech: Phrases,
    pub placeholders: Phrases,
    pub gaps: Phrases,
    pub prepositions: Phrases,
    pub pronouns: Phrases,
    pub subject_flags: Phrases,
    pub errands: Phrases,
    pub doubtful_verbs: Phrases,
    pub uncountable: Phrases,
    pub determiners: Phrases,
    pub limits: Phrases,
    pub negations: Phrases,
    pub action_titles: Vec<Text>,
    pub frames: Vec<Frame>,
    pub caveats: Vec<Caveat>,
    not_verbs: Phrases,
    function_words: HashSet<String>,
    countable: HashSet<String>,
    /// By each of their spellings.
    verbs: HashMap<String, Verb>,
    nouns: HashMap<String, Verb>,
}

pub struct Verb {
    pub plain: String,
    pub form: Form,
    /// An index into `action_titles`.
    pub action: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Plain,
    ThirdPerson,
    Gerund,
}

pub struct Frame {
    pub beginnings: Phrases,
    pub endings: Phrases,
    pub needs: Option<Phrases>,
    pub request: Text,
    pub action: Option<usize>,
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
        let Guides { headings, words, actions, .. } = guides;
        let text = |wording: &Option<Wording>| wording.as_ref().map(Wording::text);
        let set = |words: &[String]| words.iter().map(|word| word.to_lowercase()).collect();
        let (mut verbs, mut nouns) = (HashMap::default(), HashMap::default());
        for (action, entry) in actions.iter().enumerate() {
            for plain in entry.verbs.iter().map(|verb| verb.to_lowercase()) {
                for (spelling, form) in inflections(&plain) {
                    verbs.insert(spelling, Verb { plain: plain.clone(), form, action });
                }
            }
        }
        for (noun, plain) in &guides.nouns {
            if let Some(action) = verbs.get(plain).map(|verb| verb.action) {
                nouns.insert(noun.to_lowercase(), Verb { plain: plain.clone(), form: Form::Gerund, action });
            }
        }
        let mut frames = Vec::new();
        for frame in &guides.frames {
            let Some(request) = text(&frame.request) else { continue };
            let action = actions.iter().position(|action| Some(&action.id) == frame.action.as_ref());
            if let (Some(unknown), None) = (&frame.action, action) {
                let id = &frame.id;
                let problem = text!(
                    "the frame `{id}` names the action `{unknown}`, which does not exist. Use the id of a [[guides.action]].",
                    "句式 `{id}` 引用了不存在的动作 `{unknown}`。请改用某个 [[guides.action]] 的 id。"
                );
                return Err(settings.origin.error(unknown, problem));
            }
            let needs = (!frame.needs.is_empty()).then(|| Phrases::new(&frame.needs)).transpose()?;
            let (beginnings, endings) = (Phrases::new(&frame.beginnings)?, Phrases::new(&frame.endings)?);
            frames.push(Frame { beginnings, endings, needs, request, action });
        }
        let mut caveats = Vec::new();
        for caveat in &guides.caveats {
            let Some(tip) = text(&caveat.tip) else { continue };
            let (signs, unless) = (Phrases::new(&caveat.signs)?, Phrases::new(&caveat.unless)?);
            caveats.push(Caveat { id: caveat.id.clone(), signs, mentions: caveat.mentions.unwrap_or(1), unless, tip });
        }
        Ok(Self {
            speech_headings: Phrases::new(&headings.speech)?,
            ability_headings: Phrases::new(&headings.abilities)?,
            note_headings: Phrases::new(&headings.notes)?,
            skipped_headings: Phrases::new(&headings.skipped)?,
            general_headings: Phrases::new(&headings.general)?,
            title_noise: Phrases::new(&words.title_noise)?,
            jargon: Phrases::new(&words.jargon)?,
            programs: Phrases::new(&words.programs)?,
            means: Phrases::new(&words.means)?,
            triggers: Phrases::new(&words.triggers)?,
            exclusions: Phrases::new(&words.exclusions)?,
            leads: Phrases::new(&words.leads)?,
            tails: Phrases::new(&words.tails)?,
            conjunctions: Phrases::new(&words.conjunctions)?,
            vague_verbs: Phrases::new(&words.vague_verbs)?,
            speakers: Phrases::new(&words.speakers)?,
            asking: Phrases::new(&words.asking)?,
            not_speech: Phrases::new(&words.not_speech)?,
            placeholders: Phrases::new(&words.placeholders)?,
            gaps: Phrases::new(&words.gaps)?,
            prepositions: Phrases::new(&words.prepositions)?,
            pronouns: Phrases::new(&words.pronouns)?,
            subject_flags: Phrases::new(&words.subject_flags)?,
            errands: Phrases::new(&words.errands)?,
            doubtful_verbs: Phrases::new(&words.doubtful_verbs)?,
            uncountable: Phrases::new(&words.uncountable)?,
            determiners: Phrases::new(&words.determiners)?,
            limits: Phrases::new(&words.limits)?,
            negations: Phrases::new(&words.negations)?,
            not_verbs: Phrases::new(&words.not_verbs)?,
            function_words: set(&[words.function_words.as_slice(), &words.prepositions].concat()),
            countable: set(&words.countable),
            action_titles: actions.iter().map(|a| text(&a.title).unwrap_or_else(|| Text::same(&a.id))).collect(),
            frames,
            caveats,
            verbs,
            nouns,
        })
    }

    /// The verb that `text` begins with, and what follows it.
    pub fn verb<'t>(&self, text: &'t str) -> Option<(&Verb, &'t str)> {
        let split = |end: usize| Some((self.verbs.get(&text[..end].to_lowercase())?, text[end..].trim_start()));
        let found = if text.starts_with(is_han) {
            text.char_indices().take(4).filter_map(|(at, c)| split(at + c.len_utf8())).last()
        } else {
            split(text.find(' ').unwrap_or(text.len()))
        };
        found.filter(|_| self.not_verbs.prefix_of(text).is_none())
    }

    /// The verb behind a noun such as "generation" or "tracking".
    pub fn verb_of_noun(&self, noun: &str) -> Option<&Verb> {
        let noun = noun.to_lowercase();
        self.nouns.get(&noun).or_else(|| self.verbs.get(&noun).filter(|verb| verb.form == Form::Gerund))
    }

    /// The verb of a Chinese clause that opens with its object or source, as in 把录音转成文字.
    pub fn late_verb(&self, text: &str) -> Option<&Verb> {
        if let Some((_, job)) = text.strip_prefix('对').and_then(|rest| rest.split_once("进行")) {
            return job.char_indices().find_map(|(at, _)| self.verb(&job[at..])).map(|(verb, _)| verb);
        }
        let rest = &text[self.prepositions.prefix_of(text).filter(|_| text.starts_with(is_han))?..];
        let starts = rest.char_indices().skip(2).filter(|&(at, c)| is_han(c) && !rest[..at].ends_with('的'));
        let verbs = starts.filter_map(|(at, _)| self.verb(&rest[at..]));
        let mut verbs =
            verbs.filter(|(_, object)| !object.is_empty() && !object.starts_with('的')).map(|(verb, _)| verb);
        verbs.find(|verb| verb.plain.chars().count() > 1 && !self.vague_verbs.is_all_of(&verb.plain))
    }

    /// `text` without the words that only lead up to its point.
    pub fn after_leads<'t>(&self, text: &'t str) -> &'t str {
        let mut rest = text.trim();
        while let Some(end) = self.leads.prefix_of(rest) {
            let after = rest[end..].trim_start_matches([' ', ':', '：']);
            // Chinese has no spaces, so one character may as well be the start of a longer word.
            let doubtful =
                rest[..end].chars().count() == 1 && self.verb(after).is_none() && self.late_verb(after).is_none();
            if doubtful && self.leads.prefix_of(after).is_none() {
                break;
            }
            rest = after;
        }
        rest
    }

    pub fn is_function_word(&self, word: &str) -> bool {
        self.function_words.contains(&word.to_lowercase())
    }

    /// The singular of a countable noun in either number.
    pub fn countable(&self, word: &str) -> Option<&str> {
        let word = word.to_lowercase();
        let from_ies = word.strip_suffix("ies").map(|root| format!("{root}y"));
        let guesses = [Some(word.as_str()), word.strip_suffix('s'), word.strip_suffix("es"), from_ies.as_deref()];
        guesses.into_iter().flatten().find_map(|guess| self.countable.get(guess)).map(String::as_str)
    }

    /// Whether this is the action that searching belongs to.
    pub fn is_lookup(&self, action: usize) -> bool {
        self.verbs.get("search").is_some_and(|search| search.action == action)
    }

    /// Whether English text has the shape of an order, whatever its verb.
    pub fn looks_imperative(&self, text: &str) -> bool {
        let Some((first, rest)) = text.split_once(' ') else { return false };
        let is_inflected = ["s", "ed", "ing", "ly"].iter().any(|ending| first.ends_with(ending));
        let is_other = self.is_function_word(first) || self.tails.is_all_of(first) || self.negations.is_all_of(first);
        first.len() > 2
            && first.bytes().all(|byte| byte.is_ascii_alphabetic())
            && !(is_inflected || is_other || self.pronouns.is_all_of(first) || first.eq_ignore_ascii_case("use"))
            && self.determiners.prefix_of(rest).is_some()
    }

    /// Whether this English word is known to be a noun, or looks like a plural.
    pub fn is_noun(&self, word: &str) -> bool {
        super::prose::is_plural(word)
            || self.countable(word).is_some()
            || self.uncountable.is_all_of(word)
            || self.frames.iter().any(|frame| frame.endings.is_all_of(word))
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
        let third = if last == 'y' { format!("{root}ies") } else { format!("{plain}es") };
        let gerund = if last == 'e' { format!("{root}ing") } else { format!("{plain}{last}ing") };
        forms.extend([format!("{plain}s"), third].map(|spelling| (spelling, Form::ThirdPerson)));
        forms.extend([format!("{plain}ing"), gerund].map(|spelling| (spelling, Form::Gerund)));
    }
    forms
}
