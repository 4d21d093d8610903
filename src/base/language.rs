//! Messages in both of the product's languages.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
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

    pub fn list<S: AsRef<str>>(self, items: impl IntoIterator<Item = S>) -> String {
        let items: Vec<S> = items.into_iter().collect();
        items
            .iter()
            .map(AsRef::as_ref)
            .collect::<Vec<_>>()
            .join(self.pick(", ", "、"))
    }
}

/// One message in both languages; the reader's is chosen only when it is shown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Text {
    pub en: String,
    pub zh: String,
}

impl From<[&str; 2]> for Text {
    fn from([en, zh]: [&str; 2]) -> Self {
        Self {
            en: en.to_owned(),
            zh: zh.to_owned(),
        }
    }
}

impl Text {
    /// For words that are not ours to translate.
    pub fn same(text: impl Into<String>) -> Self {
        let en = text.into();
        Self { zh: en.clone(), en }
    }

    pub fn each(write: impl Fn(Language) -> String) -> Self {
        Self {
            en: write(Language::En),
            zh: write(Language::Zh),
        }
    }

    /// A list that names at most `most` items and counts the rest.
    pub fn list<S: AsRef<str>>(items: &[S], most: usize) -> Self {
        let shown = Self::each(|language| language.list(items.iter().take(most)));
        match items.len().saturating_sub(most) {
            0 => shown,
            more => text!("{shown} and {more} more", "{shown}，另有 {more} 个"; shown),
        }
    }

    /// `parts` in a row, with the English or the Chinese separator between each two.
    pub fn join<'a>(parts: impl IntoIterator<Item = &'a Self>, [en, zh]: [&str; 2]) -> Self {
        let (english, chinese): (Vec<&str>, Vec<&str>) = parts
            .into_iter()
            .map(|part| (part.en.as_str(), part.zh.as_str()))
            .unzip();
        Self {
            en: english.join(en),
            zh: chinese.join(zh),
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
    fn a_long_list_counts_what_it_leaves_out() {
        assert_eq!(
            Text::list(&["a", "b", "c"], 2),
            Text {
                en: "a, b and 1 more".into(),
                zh: "a、b，另有 1 个".into()
            }
        );
    }
}
