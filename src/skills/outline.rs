//! The Markdown structure of a body, kept as ranges so that it costs little memory.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::text::escape;

#[derive(Default)]
pub struct Outline {
    pub blocks: Vec<Block>,
    pub links: Vec<Link>,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: BlockKind,
    /// The block's content in the file's text, without its own markers (`##`, `- `, fences).
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Heading(u8),
    Paragraph,
    Quote,
    /// A list item's own text; the outermost list has depth 1.
    Item {
        depth: u8,
        numbered: bool,
    },
    /// A table cell; columns count from 0.
    Cell {
        column: u8,
        header: bool,
    },
    /// `shell` is true where the language is a shell's or is not given.
    Code {
        shell: bool,
    },
}

pub struct Link {
    pub target: String,
    pub offset: usize,
}

impl Outline {
    pub fn parse(text: &str, body_start: usize) -> Self {
        let mut outline = Self::default();
        let mut position = Position::default();
        // Whether the last block may still grow.
        let mut growing = false;
        for (event, range) in
            Parser::new_ext(&text[body_start..], Options::ENABLE_TABLES).into_offset_iter()
        {
            let range = body_start + range.start..body_start + range.end;
            if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = &event {
                outline.links.push(Link {
                    target: dest_url.to_string(),
                    offset: range.start,
                });
            }
            if position.advance(&event) {
                growing = false;
                continue;
            }
            match outline.blocks.last_mut().filter(|_| growing) {
                Some(block) => block.range.end = block.range.end.max(range.end),
                None => outline.blocks.push(Block {
                    kind: position.kind(),
                    range,
                }),
            }
            growing = true;
        }
        outline.blocks.shrink_to_fit();
        outline
    }

    pub fn code(&self) -> impl Iterator<Item = Range<usize>> {
        self.blocks
            .iter()
            .filter(|block| matches!(block.kind, BlockKind::Code { .. }))
            .map(|block| block.range.clone())
    }
}

/// Which containers the parser is inside.
#[derive(Default)]
struct Position {
    leaf: Option<BlockKind>,
    lists: Vec<bool>,
    quotes: usize,
    column: u8,
    header: bool,
}

impl Position {
    /// Takes in an event, and says whether it is a boundary between blocks.
    fn advance(&mut self, event: &Event) -> bool {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                self.leaf = Some(BlockKind::Heading(*level as u8))
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                let language = match kind {
                    CodeBlockKind::Fenced(info) => {
                        info.split_whitespace().next().unwrap_or_default()
                    }
                    CodeBlockKind::Indented => "",
                };
                let shell = matches!(language, "" | "sh" | "bash" | "zsh" | "shell" | "console");
                self.leaf = Some(BlockKind::Code { shell });
            }
            Event::Start(Tag::TableCell) => {
                self.leaf = Some(BlockKind::Cell {
                    column: self.column,
                    header: self.header,
                })
            }
            Event::End(TagEnd::TableCell) => {
                (self.leaf, self.column) = (None, self.column.saturating_add(1))
            }
            Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock) => self.leaf = None,
            Event::Start(Tag::TableHead) => (self.column, self.header) = (0, true),
            Event::Start(Tag::TableRow) => (self.column, self.header) = (0, false),
            Event::Start(Tag::List(first)) => self.lists.push(first.is_some()),
            Event::End(TagEnd::List(_)) => drop(self.lists.pop()),
            Event::Start(Tag::BlockQuote(_)) => self.quotes += 1,
            Event::End(TagEnd::BlockQuote(_)) => self.quotes = self.quotes.saturating_sub(1),
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. })
            | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image) => {
                return false;
            }
            Event::Start(_) | Event::End(_) | Event::Html(_) | Event::Rule => {}
            _ => return false,
        }
        true
    }

    fn kind(&self) -> BlockKind {
        let depth = u8::try_from(self.lists.len()).unwrap_or(u8::MAX);
        self.leaf.unwrap_or(match self.lists.last() {
            Some(&numbered) => BlockKind::Item { depth, numbered },
            None if self.quotes > 0 => BlockKind::Quote,
            None => BlockKind::Paragraph,
        })
    }
}

/// A block's source as one line of plain text. Inline code keeps its backticks, since it is not speech.
pub fn plain(source: &str) -> String {
    if !source.contains(['*', '_', '[', '<', '\\', '&', '\n']) {
        return escape::line(source);
    }
    // The lead-in keeps a block that starts with "1." or "#" from being taken for a list or heading.
    let source = format!("x {}", source.replace("\n>", "\n"));
    let mut text = String::new();
    let mut images = 0;
    for event in Parser::new(&source) {
        match event {
            Event::Start(Tag::Image { .. }) => images += 1,
            Event::End(TagEnd::Image) => images -= 1,
            // CommonMark leaves `**` in place when it touches Chinese punctuation.
            Event::Text(part) if images == 0 => text.push_str(&part),
            Event::Code(code) => text.extend(["`", &code, "`"]),
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::Paragraph | TagEnd::Item)
                if text.ends_with(|c: char| c < '\u{2E80}') =>
            {
                text.push(' ');
            }
            _ => {}
        }
    }
    escape::line(&text.strip_prefix('x').unwrap_or(&text).replace("**", ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_point_at_their_content() {
        let text =
            "## A *b*\n\n- one\n  1. two\n\n```py\nx = 1\n```\n\n| h |\n|---|\n| [c](d.md) |\n";
        let outline = Outline::parse(text, 0);
        let blocks: Vec<_> = outline
            .blocks
            .iter()
            .map(|block| (block.kind, plain(&text[block.range.clone()])))
            .collect();
        let expected = [
            (BlockKind::Heading(2), "A b"),
            (
                BlockKind::Item {
                    depth: 1,
                    numbered: false,
                },
                "one",
            ),
            (
                BlockKind::Item {
                    depth: 2,
                    numbered: true,
                },
                "two",
            ),
            (BlockKind::Code { shell: false }, "x = 1"),
            (
                BlockKind::Cell {
                    column: 0,
                    header: true,
                },
                "h",
            ),
            (
                BlockKind::Cell {
                    column: 0,
                    header: false,
                },
                "c",
            ),
        ];
        assert_eq!(blocks, expected.map(|(kind, text)| (kind, text.to_owned())));
        assert_eq!(outline.links[0].target, "d.md");
    }
}
