//! YAML as Codex's typed reader sees it: scalars as they are written, and repeated keys kept.

use std::collections::HashMap;

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

/// Codex reads nothing that lies deeper.
const DEPTH: usize = 3;

pub enum Node {
    /// Nothing is written.
    Empty,
    Null,
    Text(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
    /// Too deep to matter, or an alias of something other than text.
    Unread,
}

/// The line of a syntax error, from 1.
pub struct BadLine(pub usize);

impl Node {
    /// Every value of this key.
    pub fn all<'a>(&'a self, wanted: &str) -> Vec<&'a Self> {
        let Self::Map(entries) = self else {
            return Vec::new();
        };
        let entries = entries.iter().filter(|(key, _)| key.text() == Some(wanted));
        entries.map(|(_, value)| value).collect()
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.all(key).pop()
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }
}

pub fn parse(text: &str) -> Result<Node, BadLine> {
    let mut reader = Reader {
        parser: Parser::new_from_str(text),
        anchors: HashMap::new(),
        aliased_bytes: 0,
        line: 1,
    };
    let mut document = None;
    loop {
        match reader.next()? {
            Event::StreamEnd => return Ok(document.unwrap_or(Node::Empty)),
            Event::StreamStart | Event::DocumentStart | Event::DocumentEnd => {}
            _ if document.is_some() => return Err(BadLine(reader.line)),
            event => document = Some(reader.node(event, 0)?),
        }
    }
}

struct Reader<'a> {
    parser: Parser<std::str::Chars<'a>>,
    anchors: HashMap<usize, String>,
    aliased_bytes: usize,
    line: usize,
}

impl Reader<'_> {
    fn next(&mut self) -> Result<Event, BadLine> {
        let (event, mark) = self
            .parser
            .next_token()
            .map_err(|error| BadLine(error.marker().line()))?;
        self.line = mark.line();
        Ok(event)
    }

    fn node(&mut self, first: Event, depth: usize) -> Result<Node, BadLine> {
        Ok(match first {
            Event::Scalar(text, style, anchor, _) => self.scalar(text, style, anchor),
            Event::Alias(anchor) => self.alias(anchor),
            _ if depth == DEPTH => self.skip()?,
            Event::SequenceStart(..) => Node::List(self.children(depth)?),
            _ => {
                let mut children = self.children(depth)?.into_iter();
                Node::Map(std::iter::from_fn(|| children.next().zip(children.next())).collect())
            }
        })
    }

    fn scalar(&mut self, text: String, style: TScalarStyle, anchor: usize) -> Node {
        if anchor != 0 {
            self.anchors.insert(anchor, text.clone());
        }
        match (style, text.as_str()) {
            (TScalarStyle::Plain, "") => Node::Empty,
            (TScalarStyle::Plain, "~" | "null" | "Null" | "NULL") => Node::Null,
            _ => Node::Text(text),
        }
    }

    fn alias(&mut self, anchor: usize) -> Node {
        match self.anchors.get(&anchor) {
            Some(text) if self.aliased_bytes < crate::base::limits::YAML_EXPANDED_BYTES => {
                self.aliased_bytes += text.len();
                Node::Text(text.clone())
            }
            _ => Node::Unread,
        }
    }

    fn children(&mut self, depth: usize) -> Result<Vec<Node>, BadLine> {
        let mut children = Vec::new();
        loop {
            match self.next()? {
                Event::SequenceEnd | Event::MappingEnd | Event::StreamEnd => return Ok(children),
                event => children.push(self.node(event, depth + 1)?),
            }
        }
    }

    fn skip(&mut self) -> Result<Node, BadLine> {
        let mut open = 1;
        while open > 0 {
            match self.next()? {
                Event::SequenceStart(..) | Event::MappingStart(..) => open += 1,
                Event::SequenceEnd | Event::MappingEnd | Event::StreamEnd => open -= 1,
                _ => {}
            }
        }
        Ok(Node::Unread)
    }
}
