//! Messages in both of the product's languages.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::words::is_han;

/// Builds a [`Text`] from an English and a Chinese format string.
/// Variables listed after `;` are themselves [`Text`], and each side gets its own half.
macro_rules! text {
    ($en:literal, $zh:literal $(; $($nested:ident),+)? $(,)?) => {
        $crate::base::Text {
            en: format!($en $($(, $nested = $nested.en)+)?),
            zh: format!($zh $($(, $nested = $nested.zh)+)?),
        }
    };
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    Zh,
}

impl Language {
    pub fn pick<T>(self, en: T, zh: T) -> T {
        match self {
            Self::En => en,
            Self::Zh => zh,
        }
    }

    pub fn code(self) -> &'static str {
        self.pick("en", "zh")
    }

    /// Chinese prose is full of Latin product names, so Han characters are weighed against Latin words.
    pub fn of(text: &str) -> Self {
        let han = text.chars().filter(|&c| is_han(c)).count();
        let latin = text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()).count();
        if han > 0 && han >= latin { Self::Zh } else { Self::En }
    }

    /// The language of most of these texts, if there are any.
    pub fn of_most<'a>(texts: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let (all, chinese) =
            texts.into_iter().fold((0, 0), |(all, zh), text| (all + 1, zh + usize::from(Self::of(text) == Self::Zh)));
        (all > 0).then_some(if chinese * 2 > all { Self::Zh } else { Self::En })
    }

    pub fn list<S: AsRef<str>>(self, items: impl IntoIterator<Item = S>) -> String {
        let items: Vec<S> = items.into_iter().collect();
        items.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(self.pick(", ", "、"))
    }
}

/// One message in both languages; the reader's is chosen only when it is shown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Text {
    pub en: String,
    pub zh: String,
}

impl From<[&str; 2]> for Text {
    fn from([en, zh]: [&str; 2]) -> Self {
        Self { en: en.to_owned(), zh: zh.to_owned() }
    }
}

impl Text {
    /// For words that are not ours to translate.
    pub fn same(text: impl Into<String>) -> Self {
        let en = text.into();
        Self { zh: en.clone(), en }
    }

    pub fn each(write: impl Fn(Language) -> String) -> Self {
        Self { en: write(Language::En), zh: write(Language::Zh) }
    }

    /// A list that names at most `most` items and counts the rest.
    pub fn list<S: AsRef<str>>(items: &[S], most: usize) -> Self {
        let shown = Self::each(|language| language.list(items.iter().take(most)));
        match items.len().saturating_sub(most) {
            0 => shown,
            more => text!("{shown} and {more} more", "{shown}，另有 {more} 个"; shown),
        }
    }

    pub fn get(&self, language: Language) -> &str {
        language.pick(&self.en, &self.zh)
    }

    pub fn is_empty(&self) -> bool {
        self.en.is_empty() && self.zh.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn product_names_do_not_make_chinese_english() {
        assert_eq!(Language::of("用 Google Calendar 安排会议"), Language::Zh);
        assert_eq!(Language::of("Look up the weather (天气) for any city"), Language::En);
    }

    #[test]
    fn a_long_list_counts_what_it_leaves_out() {
        assert_eq!(
            Text::list(&["a", "b", "c"], 2),
            Text { en: "a, b and 1 more".into(), zh: "a、b，另有 1 个".into() }
        );
    }
}
