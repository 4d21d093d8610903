//! What the top of a file in the guides folder says that it is.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::text::{escape, words};

const GUIDE_WORDS: [&str; 4] = ["使用指南", "指南", " user guide", " guide"];

#[derive(Debug, Default, PartialEq)]
pub struct Head {
    /// The first heading, less the word "guide".
    pub title: String,
    /// The heading calls it a guide.
    pub is_guide: bool,
    /// The paragraph below that heading, less any emoji before it.
    pub summary: String,
}

impl Head {
    pub fn of(text: &str) -> Self {
        let mut events = Parser::new(text);
        events.find(|event| matches!(event, Event::Start(Tag::Heading { .. })));
        let heading = plain_text(&mut events);
        let summary = match events.next() {
            Some(Event::Start(Tag::Paragraph)) => plain_text(&mut events),
            _ => String::new(),
        };
        let lower = heading.to_ascii_lowercase();
        let title = GUIDE_WORDS.iter().find_map(|word| lower.strip_suffix(word));
        Self {
            title: words::clip(heading[..title.unwrap_or(&lower).len()].trim(), 80),
            is_guide: title.is_some(),
            summary: words::clip(summary.trim_start_matches(is_ornament), 200),
        }
    }
}

fn is_ornament(c: char) -> bool {
    c == ' ' || !(c.is_ascii() || c.is_alphanumeric() || "“‘「《（【".contains(c))
}

/// The words up to the end of this heading or paragraph.
fn plain_text(events: &mut Parser) -> String {
    let mut text = String::new();
    for event in events {
        match event {
            Event::Text(part) | Event::Code(part) => text += &part,
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            Event::End(TagEnd::Heading(_) | TagEnd::Paragraph) => break,
            _ => {}
        }
    }
    escape::line(&text)
}
