//! Finds the entries of a word list, in any inflection, in text that went through [`fold`].

use foldhash::HashMap;

use super::words::fold;

/// Where two entries overlap, the longer wins, so "cloud drive" is not also "drive".
pub struct Vocabulary<T> {
    entries: Vec<Entry<T>>,
    /// The first piece of each entry, its first two pieces, and so on. Only a whole entry has its number.
    openings: HashMap<Box<str>, Option<usize>>,
}

pub struct Entry<T> {
    /// As first written in the word list.
    pub word: String,
    pub meanings: Vec<T>,
}

impl<T> Vocabulary<T> {
    pub fn new<'a>(words: impl IntoIterator<Item = (&'a str, T)>) -> Self {
        let mut entries = Vec::new();
        let mut openings = HashMap::default();
        for (word, meaning) in words {
            let folded = fold(word);
            if folded.is_empty() {
                continue;
            }
            for end in ends_of_pieces(&folded).filter(|&end| end < folded.len()) {
                openings.entry(folded[..end].into()).or_insert(None);
            }
            let number = openings.entry(Box::from(folded)).or_insert(None);
            let number = *number.get_or_insert_with(|| {
                entries.push(Entry {
                    word: word.to_owned(),
                    meanings: Vec::new(),
                });
                entries.len() - 1
            });
            entries[number].meanings.push(meaning);
        }
        Self { entries, openings }
    }

    /// Each entry, with the folded text that finds it.
    pub fn entries(&self) -> impl Iterator<Item = (String, &Entry<T>)> {
        self.entries.iter().map(|entry| (fold(&entry.word), entry))
    }

    /// Each entry found, with its offset in `folded`.
    pub fn find<'a>(&'a self, folded: &str) -> impl Iterator<Item = (usize, &'a Entry<T>)> {
        let mut at = 0;
        std::iter::from_fn(move || {
            while at < folded.len() {
                let start = at;
                let (length, number) = self.longest_opening(&folded[start..]);
                at += length;
                if let Some(number) = number {
                    return Some((start, &self.entries[number]));
                }
            }
            None
        })
    }

    /// The length and the number of the longest entry that `folded` begins with, or else its first piece's length.
    fn longest_opening(&self, folded: &str) -> (usize, Option<usize>) {
        let mut longest = None;
        for end in ends_of_pieces(folded) {
            let known = self.openings.get(&folded[..end]);
            let number = known.copied().flatten();
            if number.is_some() || longest.is_none() {
                longest = Some((end, number));
            }
            if known.is_none() {
                break;
            }
        }
        longest.unwrap_or((folded.len(), None))
    }
}

/// A piece of folded text is a word with its brackets, or any other character.
fn ends_of_pieces(folded: &str) -> impl Iterator<Item = usize> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = &folded[end..];
        end += match rest.chars().next()? {
            '<' => rest.bytes().position(|byte| byte == b'>')? + 1,
            other => other.len_utf8(),
        };
        Some(end)
    })
}

#[cfg(test)]
mod tests {
    use aho_corasick::{AhoCorasick, MatchKind};

    use super::*;

    #[test]
    fn it_sees_through_inflection_and_prefers_the_longer_entry() {
        let vocabulary = Vocabulary::new([
            ("drive", 1),
            ("cloud drive", 2),
            ("schedule", 3),
            ("天气", 4),
        ]);
        let found: Vec<i32> = vocabulary
            .find(&fold("Cloud-drives, scheduling, 查天气, overdrive"))
            .map(|(_, entry)| entry.meanings[0])
            .collect();
        assert_eq!(found, [2, 3, 4]);
    }

    #[test]
    fn it_finds_the_leftmost_longest_entries() {
        const PIECES: [&str; 6] = ["a ", "b ", "ab ", "天", "气", ", "];
        let mut random = fastrand::Rng::with_seed(1);
        let mut phrase = |most: usize| -> String {
            let length = random.usize(1..=most);
            (0..length).map(|_| PIECES[random.usize(..6)]).collect()
        };
        for _ in 0..200 {
            let words: Vec<String> = (0..8).map(|_| phrase(4)).collect();
            let vocabulary = Vocabulary::new(words.iter().map(|word| (word.as_str(), ())));
            let text = fold(&phrase(100));
            let reference = AhoCorasick::builder()
                .match_kind(MatchKind::LeftmostLongest)
                .build(vocabulary.entries().map(|(folded, _)| folded))
                .unwrap();
            let expected: Vec<_> = reference.find_iter(&text).map(|it| it.range()).collect();
            let found: Vec<_> = vocabulary
                .find(&text)
                .map(|(at, entry)| at..at + fold(&entry.word).len())
                .collect();
            assert_eq!(found, expected, "{words:?} in {text}");
        }
    }
}
