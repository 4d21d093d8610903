//! Tells whether any text could match a regex. In doubt, the answer is yes.

use regex_syntax::hir::{Class, Hir, HirKind, Look};

/// What is on one side of a position, as far as `^`, `$` and `\b` can tell.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Edge,
    Newline,
    Word,
    Other,
}

const SIDES: [Side; 4] = [Side::Edge, Side::Newline, Side::Word, Side::Other];

/// The positions that a match may have come to, with a bit for each pair of sides.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Positions(u16);

impl Positions {
    const NONE: Self = Self(0);
    const ALL: Self = Self(u16::MAX);

    fn such_that(holds: impl Fn(Side, Side) -> bool) -> Self {
        let mut bits = 0;
        for before in SIDES {
            for after in SIDES {
                bits = bits << 1 | u16::from(holds(before, after));
            }
        }
        Self(bits)
    }

    fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Past one character, which may be any of these.
    fn past(self, sides: &[Side]) -> Self {
        let fits = |side| self.and(Self::such_that(|_, after| after == side)) != Self::NONE;
        Self::such_that(|before, _| sides.contains(&before) && fits(before))
    }
}

pub fn parse(regex: &str) -> Option<Hir> {
    let mut parser = regex_syntax::ParserBuilder::new().multi_line(true).build();
    parser.parse(regex).ok()
}

/// Whether it can match a text that has none of the `absent` characters.
pub fn can_match(regex: &Hir, absent: &[char]) -> bool {
    advance(regex, Positions::ALL, absent) != Positions::NONE
}

fn advance(regex: &Hir, from: Positions, absent: &[char]) -> Positions {
    match regex.kind() {
        HirKind::Empty => from,
        HirKind::Literal(literal) => {
            let mut reached = from;
            for c in String::from_utf8_lossy(&literal.0).chars() {
                reached = reached.past(if absent.contains(&c) {
                    &[]
                } else {
                    sides_of(c)
                });
            }
            reached
        }
        HirKind::Class(class) => from.past(sides_in(class)),
        HirKind::Look(look) => from.and(Positions::such_that(|a, b| holds(*look, a, b))),
        HirKind::Capture(group) => advance(&group.sub, from, absent),
        HirKind::Concat(parts) => parts
            .iter()
            .fold(from, |at, part| advance(part, at, absent)),
        HirKind::Alternation(choices) => choices
            .iter()
            .map(|choice| advance(choice, from, absent))
            .fold(Positions::NONE, Positions::or),
        HirKind::Repetition(repeated) => {
            let mut starts = from;
            loop {
                let ends = advance(&repeated.sub, starts, absent);
                if starts.or(ends) == starts {
                    return if repeated.min == 0 { starts } else { ends };
                }
                starts = starts.or(ends);
            }
        }
    }
}

fn sides_of(c: char) -> &'static [Side] {
    match c {
        '\n' => &[Side::Newline],
        '_' | '0'..='9' | 'a'..='z' | 'A'..='Z' => &[Side::Word],
        _ if c.is_ascii() => &[Side::Other],
        // It depends on whether `\b` is Unicode's.
        _ => &[Side::Word, Side::Other],
    }
}

fn sides_in(class: &Class) -> &'static [Side] {
    let has_newline = match class {
        _ if class.is_empty() => return &[],
        Class::Unicode(class) => class
            .iter()
            .any(|range| (range.start()..=range.end()).contains(&'\n')),
        Class::Bytes(_) => true,
    };
    if has_newline {
        &[Side::Newline, Side::Word, Side::Other]
    } else {
        &[Side::Word, Side::Other]
    }
}

fn holds(look: Look, before: Side, after: Side) -> bool {
    let is_boundary = (before == Side::Word) != (after == Side::Word);
    match look {
        Look::Start => before == Side::Edge,
        Look::End => after == Side::Edge,
        Look::StartLF => matches!(before, Side::Edge | Side::Newline),
        Look::EndLF => matches!(after, Side::Edge | Side::Newline),
        Look::WordAscii | Look::WordUnicode => is_boundary,
        Look::WordAsciiNegate | Look::WordUnicodeNegate => !is_boundary,
        _ => true,
    }
}
