//! Weighs the words of a skill for the sides of a question, by how telling each is and where it stands.

use crate::base::Text;
use crate::settings::classes::Reading;
use crate::skills::Skill;
use crate::text::traditional::{fold, vocabulary};
use crate::text::vocabulary::Vocabulary;
use crate::text::words::sentences;

/// Past these, a description lists triggers and a body explains setup, which say little about the job.
const DESCRIPTION_BYTES: usize = 900;
const PROSE_BYTES: usize = 800;
/// How much of the body is searched, code included.
const OPENING_BYTES: usize = 4096;
const WORDS_SHOWN: usize = 4;

/// What a word weighs in a skill's name or first sentence: the unit in which the rules state their thresholds.
pub const HEADLINE_WORD: u32 = Strength::Word.weight() * Place::Lead.weight();

#[derive(Clone, Copy)]
pub enum Strength {
    Word,
    Hint,
}

impl Strength {
    const fn weight(self) -> u32 {
        match self {
            Self::Word => 5,
            Self::Hint => 2,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Name,
    /// The description's first sentence.
    Lead,
    Description,
    Heading,
    Body,
}

impl Place {
    const fn weight(self) -> u32 {
        match self {
            Self::Name | Self::Lead => 4,
            Self::Description => 2,
            Self::Heading | Self::Body => 1,
        }
    }

    /// Headings count with the body, so that one repeated below itself adds nothing.
    fn part(self) -> Self {
        if self == Self::Heading {
            Self::Body
        } else {
            self
        }
    }
}

/// The folded sentences and lines of a skill that are worth weighing.
pub struct Passages(Vec<(Place, String)>);

impl Passages {
    pub fn of(skill: &Skill) -> Self {
        let mut passages = vec![(Place::Name, fold(head(&skill.name, DESCRIPTION_BYTES)))];
        if skill.dirname != skill.name {
            passages.push((Place::Name, fold(&skill.dirname)));
        }
        let places = std::iter::once(Place::Lead).chain(std::iter::repeat(Place::Description));
        passages.extend(places.zip(sentences(description(skill)).into_iter().map(fold)));

        let mut left = PROSE_BYTES;
        let mut in_code = false;
        for line in opening(skill)
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
        {
            if line.starts_with("```") || line.starts_with("~~~") {
                in_code = !in_code;
            } else if !in_code {
                passages.push((
                    if line.starts_with('#') {
                        Place::Heading
                    } else {
                        Place::Body
                    },
                    fold(head(line, left)),
                ));
                left = left.saturating_sub(line.len());
                if left == 0 {
                    break;
                }
            }
        }
        Self(passages)
    }
}

/// As much of the description as is read for evidence.
pub fn description(skill: &Skill) -> &str {
    head(&skill.description, DESCRIPTION_BYTES)
}

/// As much of the body as is read for evidence.
pub fn opening(skill: &Skill) -> &str {
    head(skill.body(), OPENING_BYTES)
}

fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

#[derive(Clone, Copy)]
enum Meaning<S> {
    Sign(S, Strength),
    Negation,
    Neutral,
    Means,
}

/// Word lists, each of which speaks for a side `S`.
pub struct Scales<S> {
    vocabulary: Vocabulary<Meaning<S>>,
}

impl<S: Copy + PartialEq> Scales<S> {
    /// A word that is listed twice for one side counts at the strength of its first list.
    pub fn new<'a>(
        reading: &'a Reading,
        lists: impl IntoIterator<Item = (S, Strength, &'a Vec<String>)>,
    ) -> Self {
        let signs = lists
            .into_iter()
            .map(|(side, strength, words)| (words, Meaning::Sign(side, strength)));
        let lists = signs.chain([
            (&reading.negations, Meaning::Negation),
            (&reading.neutral, Meaning::Neutral),
            (&reading.means, Meaning::Means),
        ]);
        let words = lists
            .flat_map(|(words, meaning)| words.iter().map(move |word| (word.as_str(), meaning)));
        Self {
            vocabulary: vocabulary(words),
        }
    }

    pub fn weigh(&self, passages: &Passages) -> Tally<'_, S> {
        let mut tally = Tally { clues: Vec::new() };
        let mut under_negation = false;
        for (place, folded) in &passages.0 {
            match place {
                Place::Body if under_negation => {}
                Place::Heading => under_negation = self.read(Place::Heading, folded, &mut tally),
                _ => drop(self.read(*place, folded, &mut tally)),
            }
        }
        tally
    }

    /// Adds what a passage affirms, and says whether it goes on to deny something.
    fn read<'a>(&'a self, place: Place, folded: &str, tally: &mut Tally<'a, S>) -> bool {
        let mut found: Vec<_> = self.vocabulary.find(folded).collect();
        let negation = found.iter().find(|(_, entry)| {
            entry
                .meanings
                .iter()
                .any(|meaning| matches!(meaning, Meaning::Negation))
        });
        let denied_from = negation.map(|(at, entry)| denial_start(folded, *at, &entry.word));
        found.retain(|(at, _)| denied_from.is_none_or(|from| *at < from));
        let mut means_until = 0;
        for (at, entry) in found {
            let place = if at < means_until { Place::Body } else { place };
            for meaning in &entry.meanings {
                match *meaning {
                    Meaning::Sign(side, strength) => {
                        let weight = strength.weight() * place.weight();
                        tally.add(Clue {
                            side,
                            word: &entry.word,
                            part: place.part(),
                            weight,
                        });
                    }
                    Meaning::Means => {
                        means_until = folded[at..].find('|').map_or(folded.len(), |end| at + end)
                    }
                    Meaning::Negation | Meaning::Neutral => {}
                }
            }
        }
        denied_from.is_some()
    }
}

/// A negation that ends its clause, as in "查天气时不要使用", denies what came before it too.
fn denial_start(folded: &str, at: usize, negation: &str) -> usize {
    let (before, rest) = folded.split_at(at);
    if rest.split('|').next() == Some(&fold(negation)) {
        before.rfind('|').unwrap_or(0)
    } else {
        at
    }
}

struct Clue<'a, S> {
    side: S,
    word: &'a str,
    part: Place,
    weight: u32,
}

/// The listed words that one skill uses.
pub struct Tally<'a, S> {
    clues: Vec<Clue<'a, S>>,
}

impl<'a, S: Copy + PartialEq> Tally<'a, S> {
    /// A word counts once in each part of a skill, so that repeating it gains nothing.
    fn add(&mut self, clue: Clue<'a, S>) {
        let mut same_part = self.clues.iter().filter(|known| known.part == clue.part);
        if !same_part.any(|known| known.side == clue.side && known.word == clue.word) {
            self.clues.push(clue);
        }
    }

    fn of(&self, side: S) -> impl Iterator<Item = &Clue<'a, S>> {
        self.clues.iter().filter(move |clue| clue.side == side)
    }

    pub fn weight(&self, side: S) -> u32 {
        self.of(side).map(|clue| clue.weight).sum()
    }

    /// The weight in the name and the description alone.
    pub fn stated(&self, side: S) -> u32 {
        self.of(side)
            .filter(|clue| clue.part != Place::Body)
            .map(|clue| clue.weight)
            .sum()
    }

    /// The words that weigh most for a side, as a list to show.
    pub fn words(&self, side: S) -> Text {
        let mut totals: Vec<(&str, u32)> = Vec::new();
        for clue in self.of(side) {
            match totals.iter_mut().find(|(word, _)| *word == clue.word) {
                Some((_, total)) => *total += clue.weight,
                None => totals.push((clue.word, clue.weight)),
            }
        }
        totals.sort_by_key(|&(_, total)| std::cmp::Reverse(total));
        Text::each(|language| language.list(totals.iter().take(WORDS_SHOWN).map(|(word, _)| word)))
    }
}

#[cfg(test)]
pub fn described(name: &str, description: &str) -> Skill {
    Skill::sample(
        name,
        &format!("---\nname: {name}\ndescription: |\n  {description}\n---\n"),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::Settings;

    fn weight(skill: &Skill) -> u32 {
        let settings = Settings::with("");
        let words = vec!["kite".to_owned(), "风筝".to_owned(), "zip".to_owned()];
        let scales = Scales::new(&settings.evidence, [((), Strength::Word, &words)]);
        scales.weigh(&Passages::of(skill)).weight(())
    }

    fn with_body(body: &str) -> Skill {
        Skill::sample("a", &format!("---\ndescription: Helps.\n---\n{body}"))
    }

    #[test]
    fn a_word_weighs_by_its_place_and_once_in_each() {
        assert_eq!(weight(&described("kites", "Helps.")), HEADLINE_WORD);
        assert_eq!(
            weight(&described("a", "Kites, kites and a kite.")),
            HEADLINE_WORD
        );
        assert_eq!(
            weight(&described("a", "Helps. Knows kites. Flies kites.")),
            HEADLINE_WORD / 2
        );
        assert_eq!(
            weight(&with_body("# Kites\n\nAll about kites.")),
            HEADLINE_WORD / 4
        );
    }

    #[test]
    fn what_a_skill_is_not_for_does_not_count() {
        for text in [
            "Helps. Do NOT use for boats, kites or cars.",
            "不适用于：帆船、风筝。",
            "帮忙，放风筝时不要使用。",
        ] {
            assert_eq!(weight(&described("a", text)), 0, "{text}");
        }
        assert_eq!(
            weight(&described("a", "Flies kites but is not for boats.")),
            HEADLINE_WORD
        );
        assert_eq!(
            weight(&described("a", "不负责帆船。会放风筝。")),
            HEADLINE_WORD / 2
        );
        assert_eq!(
            weight(&with_body("## When not to use\n- kites\n## Uses\n- 风筝")),
            HEADLINE_WORD / 4
        );
    }

    #[test]
    fn code_neutral_phrases_and_the_far_body_do_not_count() {
        assert_eq!(
            weight(&with_body("```sh\nkite --fly\n```\nEnter a zip code.")),
            0
        );
        assert_eq!(
            weight(&with_body(&format!("a{}风筝", "长".repeat(PROSE_BYTES)))),
            0
        );
    }
}
