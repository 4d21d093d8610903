//! Puts back the English articles that headings and comments leave out.

use super::prose::{
    first_word, is_plural, length, {self},
};
use super::wording::Writer;

impl Writer<'_> {
    /// Comments leave articles out: "a song to playlist" becomes "a song to a playlist".
    pub fn with_later_articles(&self, object: &str) -> String {
        let preposition = prose::matches(&self.lexicon.words.prepositions, object).pop();
        match preposition.map(|at| (&object[at.clone()], object.split_at(at.end))) {
            Some((word, (head, tail)))
                if !matches!(word, "by" | "as" | "per" | "of")
                    && tail.starts_with(' ')
                    && length(tail) <= 2 =>
            {
                format!("{head} {}", self.with_article(tail.trim_start(), false))
                    .trim_end()
                    .to_owned()
            }
            _ => object.to_owned(),
        }
    }

    /// "new task" becomes "a new task", and so does "new tasks" when only `one` is meant.
    pub fn with_article(&self, object: &str, one: bool) -> String {
        let words: Vec<&str> = object.split(' ').collect();
        let is_modifier = |word: &str| matches!(word, "new" | "specific" | "existing" | "single");
        let end = words
            .iter()
            .position(|word| self.lexicon.is_function_word(word) && !is_modifier(word));
        let (phrase, rest) = words.split_at(end.unwrap_or(words.len()));
        let Some((last, modifiers)) = phrase.split_last() else {
            return object.to_owned();
        };
        let is_simple = modifiers.len() <= 2
            && !modifiers.iter().any(|word| {
                is_plural(word)
                    || word.ends_with("'s")
                    || word.ends_with("st")
                    || word.contains(char::is_numeric)
            })
            && !object.contains(',')
            && !object.starts_with(|c: char| c.is_ascii_digit());
        match self.lexicon.countable(last) {
            Some(noun) if is_simple && (one || noun.eq_ignore_ascii_case(last)) => {
                let phrase = [modifiers, &[noun], rest].concat().join(" ");
                format!("{} {phrase}", article(&phrase))
            }
            None if is_simple && modifiers.first() == Some(&"specific") && !is_plural(last) => {
                format!("a {object}")
            }
            _ => object.to_owned(),
        }
    }

    /// "current weather" becomes "the current weather".
    pub fn with_definite_article(&self, object: &str) -> String {
        let first = first_word(object);
        let is_determined = self.lexicon.is_function_word(first)
            && !matches!(first, "current" | "available" | "top" | "next" | "last");
        if is_determined || !first.starts_with(char::is_lowercase) {
            object.to_owned()
        } else {
            format!("the {object}")
        }
    }
}

pub fn article(phrase: &str) -> &'static str {
    let vowel = phrase.starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O'])
        || phrase.starts_with("un")
        || phrase.starts_with("up");
    // An abbreviation is read letter by letter.
    let is_spelt = phrase.starts_with(['F', 'H', 'L', 'M', 'N', 'R', 'S', 'X'])
        && matches!(
            phrase.chars().take_while(char::is_ascii_uppercase).count(),
            2 | 3
        );
    if is_spelt || vowel && !phrase.starts_with("uni") && !phrase.starts_with("one") {
        "an"
    } else {
        "a"
    }
}
