//! Tells which language a text is in.

use super::words::is_han;
use crate::base::Language;

/// Chinese prose is full of Latin product names, so Han characters are weighed against Latin words.
pub fn language_of(text: &str) -> Language {
    let han = text.chars().filter(|&c| is_han(c)).count();
    let latin = text
        .split(|c: char| !c.is_ascii_alphabetic())
        .filter(|word| !word.is_empty())
        .count();
    if han > 0 && han >= latin {
        Language::Zh
    } else {
        Language::En
    }
}

/// The language of most of these texts, if there are any.
pub fn language_of_most<'a>(texts: impl IntoIterator<Item = &'a str>) -> Option<Language> {
    let languages: Vec<Language> = texts.into_iter().map(language_of).collect();
    let chinese = languages
        .iter()
        .filter(|&&language| language == Language::Zh)
        .count();
    let most = if chinese * 2 > languages.len() {
        Language::Zh
    } else {
        Language::En
    };
    (!languages.is_empty()).then_some(most)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn product_names_and_glosses_do_not_decide() {
        assert_eq!(language_of("用 Google Calendar 安排会议"), Language::Zh);
        assert_eq!(
            language_of("Look up the weather (天气) for any city"),
            Language::En
        );
    }
}
