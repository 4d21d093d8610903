//! Rules out a regex without running it, where the text lacks what every match would have to hold.
//!
//! Texts are compared by their trigrams, which are their runs of three bytes. That is several times as fast as a
//! large regex. It may let through a text that has no match, but never stops one that has.

use regex::Regex;
use regex_syntax::hir::{Class, Hir, HirKind};

const SLOT_BITS: u32 = 15;
/// The bit that makes a letter lower case. That setting it also confuses some other bytes does no harm.
const LOWER_CASE: u8 = 0x20;
/// A part of a regex that can be spelt in more ways than this is not spelt out.
const MOST_SPELLINGS: usize = 64;
/// The same for one character of it.
const MOST_IN_CLASS: usize = 4;

/// Those that a text may have.
pub struct Trigrams(Vec<bool>);

impl Trigrams {
    pub fn of(text: &str) -> Self {
        let mut present = vec![false; 1 << SLOT_BITS];
        slots(text.as_bytes()).for_each(|slot| present[slot] = true);
        Self(present)
    }

    pub fn meet(&self, demand: &Demand) -> bool {
        match demand {
            Demand::Trigram(slot) => self.0[*slot],
            Demand::All(demands) => demands.iter().all(|demand| self.meet(demand)),
            Demand::Any(demands) => demands.iter().any(|demand| self.meet(demand)),
        }
    }
}

/// A hash of each trigram.
fn slots(bytes: &[u8]) -> impl Iterator<Item = usize> {
    // Four bytes are loaded faster than three, and the shift drops the fourth.
    let last = bytes.last_chunk().map(|&[a, b, c]| [a, b, c, 0]);
    bytes.array_windows().copied().chain(last).map(|four| {
        let three = (u32::from_le_bytes(four) | u32::from_le_bytes([LOWER_CASE; 4])) << 8;
        (three.wrapping_mul(0x9E37_79B1) >> (u32::BITS - SLOT_BITS)) as usize
    })
}

/// What a text must have for a regex to match in it.
pub enum Demand {
    Trigram(usize),
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl Demand {
    /// The demand of all these regexes together.
    pub fn of<'a>(regexes: impl IntoIterator<Item = &'a Regex>) -> Self {
        let parsed = regexes
            .into_iter()
            .filter_map(|regex| regex_syntax::parse(regex.as_str()).ok());
        Self::All(parsed.map(|regex| Part::of(&regex).demand()).collect())
    }
}

/// What is known of a part of a regex.
enum Part {
    /// It matches nothing but these, in any letter case.
    Spelt(Vec<Vec<u8>>),
    Demanding(Demand),
}

impl Part {
    const UNKNOWN: Self = Self::Demanding(Demand::All(Vec::new()));

    fn of(regex: &Hir) -> Self {
        match regex.kind() {
            HirKind::Empty | HirKind::Look(_) => Self::Spelt(vec![Vec::new()]),
            HirKind::Literal(literal) => Self::Spelt(vec![literal.0.to_vec()]),
            HirKind::Class(class) => Self::of_class(class),
            HirKind::Capture(group) => Self::of(&group.sub),
            HirKind::Concat(parts) => Self::in_a_row(parts.iter().map(Self::of)),
            HirKind::Alternation(choices) => Self::either(choices.iter().map(Self::of).collect()),
            HirKind::Repetition(repeated) => match (repeated.min, repeated.max) {
                (0, Some(1)) => {
                    Self::either(vec![Self::of(&Hir::empty()), Self::of(&repeated.sub)])
                }
                (0, _) => Self::UNKNOWN,
                _ => Self::Demanding(Self::of(&repeated.sub).demand()),
            },
        }
    }

    fn of_class(class: &Class) -> Self {
        let ascii = match class {
            Class::Unicode(class) => class.to_byte_class(),
            Class::Bytes(class) => Some(class.clone()),
        };
        let Some(ascii) = ascii else {
            return Self::UNKNOWN;
        };
        let bytes = ascii.iter().flat_map(|range| range.start()..=range.end());
        let mut bytes: Vec<u8> = bytes.map(|byte| byte | LOWER_CASE).collect();
        bytes.sort_unstable();
        bytes.dedup();
        if bytes.len() > MOST_IN_CLASS {
            return Self::UNKNOWN;
        }
        Self::Spelt(bytes.into_iter().map(|byte| vec![byte]).collect())
    }

    fn in_a_row(parts: impl Iterator<Item = Self>) -> Self {
        let mut earlier = Vec::new();
        let mut last = Self::of(&Hir::empty());
        for part in parts {
            last = match (last, part) {
                (Self::Spelt(starts), Self::Spelt(ends))
                    if starts.len() * ends.len() <= MOST_SPELLINGS =>
                {
                    let joined =
                        |start: Vec<u8>| ends.iter().map(move |end| [&start[..], end].concat());
                    Self::Spelt(starts.into_iter().flat_map(joined).collect())
                }
                (last, part) => {
                    earlier.push(last.demand());
                    part
                }
            };
        }
        if earlier.is_empty() {
            return last;
        }
        earlier.push(last.demand());
        Self::Demanding(Demand::All(earlier))
    }

    fn either(choices: Vec<Self>) -> Self {
        let mut all = Vec::new();
        for choice in &choices {
            match choice {
                Self::Spelt(spellings) => all.extend(spellings.iter().cloned()),
                Self::Demanding(_) => {
                    let demands = choices.into_iter().map(Self::demand);
                    return Self::Demanding(Demand::Any(demands.collect()));
                }
            }
        }
        Self::Spelt(all)
    }

    fn demand(self) -> Demand {
        let whole =
            |spelling: &Vec<u8>| Demand::All(slots(spelling).map(Demand::Trigram).collect());
        match self {
            Self::Spelt(spellings) => Demand::Any(spellings.iter().map(whole).collect()),
            Self::Demanding(demand) => demand,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(regex: &Regex, text: &str) -> bool {
        Trigrams::of(text).meet(&Demand::of([regex]))
    }

    #[test]
    fn a_text_must_have_every_part_of_some_choice() {
        let regex = Regex::new(r"(?i-u:curl|wget)[ \t].*\| *bash|解压密码").unwrap();
        for text in ["CURL x | bash", "bash, then wget\t", "有解压密码"] {
            assert!(passes(&regex, text), "{text}");
        }
        for text in ["curl x | jq", "curly | bash", "解压"] {
            assert!(!passes(&regex, text), "{text}");
        }
    }

    fn random_regex(random: &mut fastrand::Rng, depth: usize) -> String {
        const ATOMS: [&str; 9] = [
            "ab", "k", "Bka", "天", "[ab]", "[a天]", ".", r"\b", "(?i:kb)",
        ];
        if depth == 0 {
            return ATOMS[random.usize(..ATOMS.len())].to_owned();
        }
        let one = random_regex(random, depth - 1);
        let other = random_regex(random, depth - 1);
        match random.usize(..8) {
            0 => format!("({one}|{other})"),
            1 => format!("(?:{one})?{other}"),
            2 => format!("{one}(?:{other})+"),
            3 => format!("(?:{one})*{other}"),
            4 => format!("(?:{one}){{0,2}}{other}"),
            _ => one + &other,
        }
    }

    #[test]
    fn no_match_is_ever_stopped() {
        // The Kelvin sign is a capital k.
        const PIECES: [&str; 8] = ["ab", "k", "Bka", "天", "a", "B", " ", "\u{212A}b"];
        let mut random = fastrand::Rng::with_seed(1);
        let mut matches = 0;
        for _ in 0..300 {
            let regex = Regex::new(&random_regex(&mut random, 3)).unwrap();
            let text: String = (0..3000).map(|_| PIECES[random.usize(..8)]).collect();
            for found in regex.find_iter(&text).take(10) {
                assert!(passes(&regex, found.as_str()), "{regex}: {found:?}");
                matches += 1;
            }
        }
        assert!(matches > 1000, "{matches}");
    }
}
