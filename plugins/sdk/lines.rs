//! Text, line by line.

/// A line of Markdown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line<'a> {
    /// From 1, in the file.
    pub number: u32,
    /// Without its line ending.
    pub text: &'a str,
    /// Whether it is in a fenced code block.
    pub kind: LineKind<'a>,
}

/// Where a line stands in relation to fenced code blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind<'a> {
    /// Outside any.
    Prose,
    /// It opens or closes one.
    Fence,
    /// Inside one, with the language named on its fence, which may be empty.
    Code(&'a str),
}

impl Line<'_> {
    /// Whether it is outside fenced code blocks.
    pub fn is_prose(&self) -> bool {
        self.kind == LineKind::Prose
    }
}

/// The lines of any Markdown, such as a supporting file's.
pub fn lines(markdown: &str) -> impl Iterator<Item = Line<'_>> {
    lines_from(markdown, 1)
}

pub(crate) fn lines_from(markdown: &str, first: u32) -> impl Iterator<Item = Line<'_>> {
    let mut open: Option<(&str, &str)> = None;
    markdown.lines().zip(first..).map(move |(text, number)| {
        let kind = match (open, fence(text)) {
            (None, None) => LineKind::Prose,
            (None, Some(opening)) => {
                open = Some(opening);
                LineKind::Fence
            }
            (Some((opening, _)), Some((marks, ""))) if marks.starts_with(opening) => {
                open = None;
                LineKind::Fence
            }
            (Some((_, language)), _) => LineKind::Code(language),
        };
        Line { number, text, kind }
    })
}

/// A fence's marks and language. Any indentation counts, since fences nest in lists.
fn fence(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_ascii_start();
    let mark = line
        .bytes()
        .next()
        .filter(|mark| matches!(mark, b'`' | b'~'))?;
    let (marks, info) = line.split_at(line.bytes().take_while(|&byte| byte == mark).count());
    (marks.len() >= 3 && !info.contains('`'))
        .then(|| (marks, info.split_whitespace().next().unwrap_or_default()))
}

/// The entries of a list kept in a text file: commas or line breaks part them, and `#` starts a comment line.
///
/// A plugin cannot open files, so pass it `include_str!("words.txt")`.
pub fn word_list(list: &str) -> impl Iterator<Item = &str> {
    let entries = list
        .lines()
        .filter(|line| !line.starts_with('#'))
        .flat_map(|line| line.split(','));
    entries
        .map(str::trim_ascii)
        .filter(|entry| !entry.is_empty())
}

#[cfg(test)]
mod tests {
    use super::LineKind::{Code, Fence, Prose};
    use super::*;

    #[test]
    fn only_a_matching_fence_closes_a_block() {
        let kinds: Vec<_> = lines("```a```\n  ````md x\n```\n~~~~\n````\nend\n~~~\nopen")
            .map(|line| line.kind)
            .collect();
        assert_eq!(
            kinds,
            [
                Prose,
                Fence,
                Code("md"),
                Code("md"),
                Fence,
                Prose,
                Fence,
                Code("")
            ]
        );
    }

    #[test]
    fn a_word_list_has_comments_and_phrases() {
        assert_eq!(
            word_list("# a, b\none, two words,\n\n三").collect::<Vec<_>>(),
            ["one", "two words", "三"]
        );
    }
}
