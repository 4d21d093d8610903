//! The name by which people know a skill.

use super::lexicon::Lexicon;
use super::prose::{
    has_han, {self},
};
use crate::base::Language;
use crate::skills::Skill;
use crate::text::escape;
use crate::text::words::{capitalise, clip};

const MOST_WORDS: usize = 8;
const MOST_COLUMNS: usize = 60;
/// A heading further down than this names a section, not the skill.
const OPENING_LINES: usize = 12;

pub fn of(lexicon: &Lexicon, skill: &Skill, language: Language) -> String {
    let translated = language.pick(
        ["display_name_en", "title_en"],
        ["display_name_zh", "name_zh"],
    );
    let declared = translated
        .into_iter()
        .chain(["display_name", "displayName", "title"]);
    let declared = declared.filter_map(|key| skill.front.text(key));
    let others = [
        heading(lexicon, skill),
        Some(skill.name.clone()),
        skill.front.text("name_en"),
    ];
    let others = others
        .into_iter()
        .chain([chinese_label(lexicon, &skill.description).filter(|_| language == Language::Zh)]);
    let mut first = None;
    for candidate in declared.chain(others.flatten()) {
        let candidate = escape::line(&candidate.replace(['*', '`'], ""));
        // A heading often gives the name twice, once in each language.
        for part in prose::parts(&candidate).take(language.pick(1, 2)) {
            let Some(title) = tidy(lexicon, part.split(" / ").next().unwrap_or(part)) else {
                continue;
            };
            let title = respelt(&title, &skill.description);
            if has_han(&title) == (language == Language::Zh) {
                return title;
            }
            first = first.or(Some(title));
        }
    }
    first.unwrap_or_else(|| clip(&escape::line(&skill.name), MOST_COLUMNS))
}

/// "Pdf" and "Youtube" as the description spells them.
fn respelt(title: &str, description: &str) -> String {
    let has_inner_capital = |word: &&str| word.chars().skip(1).any(char::is_uppercase);
    let words = prose::opening(description)
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(has_inner_capital);
    // A long word in capitals is only stressed.
    let names: Vec<&str> = words
        .filter(|word| word.len() <= 4 || word.contains(char::is_lowercase))
        .collect();
    let respell = |word| {
        names
            .iter()
            .copied()
            .find(|name| name.eq_ignore_ascii_case(word))
            .unwrap_or(word)
    };
    title.split(' ').map(respell).collect::<Vec<_>>().join(" ")
}

fn heading(lexicon: &Lexicon, skill: &Skill) -> Option<String> {
    let opening = skill
        .body()
        .lines()
        .take(OPENING_LINES)
        .take_while(|line| !line.starts_with("```"));
    let heading = opening.filter_map(|line| line.strip_prefix("# ")).next()?;
    let lists = [
        &lexicon.headings.general,
        &lexicon.skipped_headings,
        &lexicon.example_headings,
    ];
    (!lists
        .iter()
        .any(|list| list.is_all_of(prose::bare(heading))))
    .then(|| heading.to_owned())
}

/// Chinese descriptions often open with the name, as in 群聊助手：…….
fn chinese_label(lexicon: &Lexicon, description: &str) -> Option<String> {
    let (label, _) = description.split_once(['：', '。', '是'])?;
    let is_name =
        has_han(label) && lexicon.verb(label).is_none() && lexicon.after_leads(label) == label;
    (is_name
        && !label.contains(['、', '，', '的'])
        && lexicon.words.prepositions.prefix_of(label).is_none())
    .then(|| label.to_owned())
}

fn tidy(lexicon: &Lexicon, text: &str) -> Option<String> {
    let mut title = prose::bare(&prose::without_asides(text, |_| true)).to_owned();
    let is_slug = !title.contains(' ') && !title.contains(char::is_uppercase)
        || prose::first_word(&title)
            .split_once('-')
            .is_some_and(|(head, _)| {
                head.len() > 2 && head.bytes().all(|byte| byte.is_ascii_lowercase())
            });
    if is_slug || title.contains('_') {
        title = title
            .split(['-', '_'])
            .map(capitalise)
            .collect::<Vec<_>>()
            .join(" ");
    }
    // In the middle of a name, as in "Security Skill Scanner", such a word is part of the meaning.
    while let Some(noise) = prose::matches(&lexicon.words.title_noise, &title)
        .pop()
        .filter(|at| at.end == title.len())
    {
        title = prose::bare(&title[..noise.start]).to_owned();
    }
    let name = title.split_whitespace().enumerate();
    let name = name.take_while(|&(at, word)| {
        at == 0 || word == "with" || !lexicon.words.means.is_all_of(word)
    });
    let is_version = |word: &str| {
        word.strip_prefix(['v', 'V'])
            .is_some_and(|rest| rest.starts_with(char::is_numeric))
    };
    let mut words: Vec<&str> = name
        .map(|(_, word)| word)
        .filter(|word| !word.eq_ignore_ascii_case("cli") && !is_version(word))
        .collect();
    while words.last().is_some_and(|word| {
        lexicon.words.prepositions.is_all_of(word) || lexicon.words.conjunctions.is_all_of(word)
    }) {
        words.pop();
    }
    let title = words.join(" ");
    let title = if title.contains(char::is_uppercase) {
        title
    } else {
        capitalise(&title)
    };
    let fits =
        (1..=MOST_WORDS).contains(&prose::length(&title)) && !title.contains(['[', '<', '{']);
    fits.then(|| clip(&title, MOST_COLUMNS))
}
