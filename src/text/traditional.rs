//! Reads Traditional Chinese as Simplified, so that one word list serves both.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::vocabulary::Vocabulary;
use super::words;

const FIRST_HAN: usize = 0x4E00;
const COMMON_HAN: usize = 0x5200;

/// Each character's simplified form, if it has one, by its distance from [`FIRST_HAN`].
static SIMPLER: LazyLock<Vec<Option<char>>> = LazyLock::new(|| {
    let mut table = vec![None; COMMON_HAN];
    let lines = include_str!("../../rules/traditional.txt")
        .lines()
        .filter(|line| !line.starts_with('#'));
    for mut pair in lines.flat_map(str::split_whitespace).map(str::chars) {
        if let Some(slot) = pair
            .next()
            .and_then(|traditional| table.get_mut(place(traditional)?))
        {
            *slot = pair.next();
        }
    }
    table
});

fn place(c: char) -> Option<usize> {
    (c as usize).checked_sub(FIRST_HAN)
}

fn simpler(c: char) -> Option<char> {
    let at = place(c)?;
    *SIMPLER.get(at)?
}

/// Each traditional character, followed by its simplified form.
pub fn pairs() -> String {
    let all = (FIRST_HAN..FIRST_HAN + COMMON_HAN).filter_map(|code| char::from_u32(code as u32));
    all.filter_map(|c| Some([c, simpler(c)?]))
        .flatten()
        .collect()
}

pub fn simplified(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || text.chars().all(|c| simpler(c).is_none()) {
        return Cow::from(text);
    }
    text.chars().map(|c| simpler(c).unwrap_or(c)).collect()
}

/// [`words::fold`], in simplified characters.
pub fn fold(text: &str) -> String {
    words::fold(&simplified(text))
}

/// A vocabulary for text that went through [`fold`], from words in either script.
pub fn vocabulary<'a, T>(entries: impl IntoIterator<Item = (&'a str, T)>) -> Vocabulary<T> {
    let (words, meanings): (Vec<_>, Vec<_>) = entries
        .into_iter()
        .map(|(word, meaning)| (simplified(word), meaning))
        .unzip();
    Vocabulary::new(words.iter().map(AsRef::as_ref).zip(meanings))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_script_finds_the_other() {
        assert_eq!(fold("查詢天氣 PDFs 𠀀"), words::fold("查询天气 PDFs 𠀀"));
        let listed = vocabulary([("養蜂", 1), ("会议", 2)]);
        let found: Vec<_> = listed
            .find(&fold("养蜂會議"))
            .map(|(_, entry)| entry.meanings[0])
            .collect();
        assert_eq!(found, [1, 2]);
    }
}
