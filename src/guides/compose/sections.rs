//! A body as a list of sections, each with what its heading says it is for.

use super::lexicon::Lexicon;
use super::prose;
use crate::skills::Skill;
use crate::skills::outline::{Block, BlockKind, plain};

/// The level of a short line that stands over a list or code as a heading would.
const LABEL_LEVEL: u8 = 7;

#[derive(Clone, Default)]
pub struct Section<'a> {
    /// Empty for the text under the skill's title.
    pub heading: String,
    pub level: u8,
    /// The nearest heading, this one or one above, that could name an operation.
    pub topic: Option<String>,
    pub role: Role,
    /// Whether it stands directly under a heading such as "Features".
    pub is_ability: bool,
    /// Numbered headings are mostly the steps of one job.
    pub numbered: bool,
    /// Each block's kind and source.
    pub blocks: Vec<(BlockKind, &'a str)>,
}

/// One heading may promise several things: "When to use" holds both speech and abilities.
#[derive(Clone, Copy, Default)]
pub struct Role {
    pub speech: bool,
    pub abilities: bool,
    pub notes: bool,
    skipped: bool,
}

/// The sections that may hold something for a guide.
pub fn of<'a>(lexicon: &Lexicon, skill: &'a Skill) -> Vec<Section<'a>> {
    let blocks = &skill.outline().blocks;
    let mut sections = vec![Section::default()];
    let mut open: Vec<usize> = Vec::new();
    let mut titled = false;
    for (at, block) in blocks.iter().enumerate() {
        let source = &skill.text[block.range.clone()];
        let is_skipped = sections.last().is_some_and(|section| section.role.skipped);
        match heading_level(block, source, blocks.get(at + 1)) {
            Some(1) if !titled && sections.len() == 1 => titled = true,
            Some(level) => {
                open.retain(|&above| sections[above].level < level);
                let section = open_section(
                    lexicon,
                    source,
                    level,
                    open.last().map(|&above| &sections[above]),
                );
                open.push(sections.len());
                sections.push(section);
            }
            None if is_skipped => {}
            None => sections
                .last_mut()
                .into_iter()
                .for_each(|section| section.blocks.push((block.kind, source))),
        }
    }
    sections.retain(|section| !section.role.skipped);
    sections
}

fn heading_level(block: &Block, source: &str, next: Option<&Block>) -> Option<u8> {
    match (block.kind, next.map(|next| next.kind)) {
        (BlockKind::Heading(level), _) => Some(level),
        (BlockKind::Paragraph, Some(BlockKind::Item { .. } | BlockKind::Code { .. })) => {
            let is_label = source.len() < 60
                && !source.contains(['\n', '"', '“'])
                && !source.ends_with(['.', '。']);
            is_label.then_some(LABEL_LEVEL)
        }
        _ => None,
    }
}

fn open_section<'a>(
    lexicon: &Lexicon,
    source: &str,
    level: u8,
    parent: Option<&Section>,
) -> Section<'a> {
    let above = parent.map(|parent| parent.role).unwrap_or_default();
    if above.skipped {
        return Section {
            level,
            role: above,
            ..Section::default()
        };
    }
    let heading = prose::bare(&prose::without_asides(&plain(source), |_| true)).to_owned();
    let speech = lexicon.example_headings.any_in(&heading);
    let abilities = lexicon.headings.abilities.any_in(&heading);
    let notes = lexicon.headings.notes.any_in(&heading) && lexicon.verb(&heading).is_none();
    let skipped = !notes && lexicon.skipped_headings.any_in(&heading) || source.contains('❌');
    let is_topic =
        !(speech || abilities || notes) && could_name_operation(lexicon, &heading, level);
    let inherited = parent.and_then(|parent| parent.topic.clone());
    let own = is_topic.then(|| heading.clone());
    // "Tasks" over "Add a task" and "List tasks" names them both.
    let topic = inherited.or(own);
    let role = Role {
        speech: speech || above.speech,
        abilities,
        notes: notes || above.notes,
        skipped,
    };
    let numbered = source
        .trim_start_matches('*')
        .starts_with(|c: char| c.is_ascii_digit());
    Section {
        heading,
        level,
        topic,
        role,
        is_ability: above.abilities,
        numbered,
        blocks: Vec::new(),
    }
}

fn could_name_operation(lexicon: &Lexicon, heading: &str, level: u8) -> bool {
    let unfit = lexicon.headings.general.any_in(heading)
        || lexicon.is_technical(heading)
        || lexicon.words.not_speech.any_in(heading)
        || heading.contains(|c: char| c.is_numeric() || ":：\"“/".contains(c))
        || lexicon.is_function_word(prose::last_word(heading));
    !unfit
        && (1..=5).contains(&prose::length(heading))
        && (level < LABEL_LEVEL || lexicon.verb(heading).is_some())
}

impl Section<'_> {
    /// The outermost items of its lists, as plain text.
    pub fn items(&self) -> impl Iterator<Item = String> {
        let items = self
            .blocks
            .iter()
            .filter(|(kind, _)| matches!(kind, BlockKind::Item { depth: 1, .. }));
        items.map(|(_, source)| plain(source))
    }

    /// The first two cells of each row of its tables, as a label and its explanation.
    pub fn rows(&self) -> impl Iterator<Item = String> {
        self.blocks.windows(2).filter_map(|pair| match pair {
            [
                (
                    BlockKind::Cell {
                        column: 0,
                        header: false,
                    },
                    left,
                ),
                (BlockKind::Cell { column: 1, .. }, right),
            ] => Some(format!("{}: {}", plain(left), plain(right))),
            _ => None,
        })
    }

    pub fn has_code(&self) -> bool {
        self.blocks
            .iter()
            .any(|(kind, _)| matches!(kind, BlockKind::Code { .. }))
    }
}
