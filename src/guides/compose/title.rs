//! The name by which people know a skill.

use super::lexicon::Lexicon;
use super::{cues, prose};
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
        .chain(["display_name", "displayName", "title"])
        .filter_map(|key| skill.front.text(key));
    let others = [
        heading(lexicon, skill),
        Some(skill.name.clone()),
        skill.front.text("name_en"),
    ];
    let mut titles = Vec::new();
    for candidate in declared.chain(others.into_iter().flatten()) {
        let line = escape::line(&candidate.replace(['*', '`'], ""));
        let line = prose::without_asides(&line.replace('）', "） "), |_| true);
        let line = escape::line(&line);
        let line = cues::TITLE_NOISE.replace(prose::bare(&line), "");
        let (label, rest) = prose::split_label(&line);
        titles.extend(tidy(label));
        // A heading often gives the name twice, once in each language.
        if language == Language::Zh && prose::has_han(rest) {
            titles.extend(tidy(prose::split_label(rest).0));
        }
    }
    titles.extend(chinese_label(lexicon, &skill.description).and_then(tidy));
    let readable = titles.iter().find(|title| prose::is_in(language, title));
    readable.or(titles.first()).map_or_else(
        || clip(&escape::line(&skill.name), MOST_COLUMNS),
        |title| respelt(title, &skill.description),
    )
}

fn heading(lexicon: &Lexicon, skill: &Skill) -> Option<String> {
    let heading = skill
        .body()
        .lines()
        .take(OPENING_LINES)
        .take_while(|line| !line.starts_with("```") && !line.starts_with("## "))
        .find_map(|line| line.strip_prefix("# "))?;
    let words = prose::bare(heading);
    let names_a_section = cues::GENERAL.is_match(words)
        || cues::INTRODUCTION.is_match(words)
        || cues::FOR_THE_AGENT.is_match(prose::split_label(words).0)
        || lexicon.skipped_headings.is_all_of(words)
        || lexicon.example_headings.is_all_of(words);
    // "mail (v1)" over `acme-mail` says less than the name.
    let short = prose::without_asides(words, |_| true);
    let is_part_of_name = skill.name.ends_with(&format!("-{short}"));
    (!names_a_section && !is_part_of_name).then(|| heading.to_owned())
}

/// Chinese descriptions often open with the name, as in 群聊助手：…….
fn chinese_label<'d>(lexicon: &Lexicon, description: &'d str) -> Option<&'d str> {
    let (label, _) = description.split_once('：')?;
    let is_name = prose::has_han(label)
        && !label.contains(['、', '的', '\n', '（'])
        && !lexicon.is_order(label)
        && [
            &cues::TRIGGER,
            &cues::ABILITY,
            &cues::FOR_THE_AGENT,
            &cues::GENERAL,
        ]
        .iter()
        .all(|cue| !cue.is_match(label));
    is_name.then_some(label)
}

fn tidy(text: &str) -> Option<String> {
    let text = cues::TITLE_NOISE.replace(prose::bare(text), "");
    let text = prose::bare(&text);
    let is_slug = !text.contains(|c: char| c == ' ' || c.is_uppercase());
    let title = if is_slug || text.contains('_') {
        let words: Vec<String> = text.split(['-', '_', ':']).map(capitalise).collect();
        words.join(" ")
    } else {
        prose::with_capital(text)
    };
    let fits = (1..=MOST_WORDS).contains(&prose::length(&title))
        && clip(&title, MOST_COLUMNS) == title
        && !title.contains(['[', '<', '{', '，', '。', '"', '$']);
    fits.then_some(title)
}

/// "Pdf" and "Youtube" as the description spells them.
fn respelt(title: &str, description: &str) -> String {
    let names: Vec<&str> = description
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| word.chars().skip(1).any(char::is_uppercase))
        // A long word in capitals is only stressed.
        .filter(|word| word.len() <= 4 || word.contains(char::is_lowercase))
        .filter(|word| !["FOR", "AND", "USE", "NOT", "ALL", "THE"].contains(word))
        .collect();
    let words: Vec<&str> = title
        .split(' ')
        .map(|word| {
            let name = names.iter().find(|name| name.eq_ignore_ascii_case(word));
            name.copied().unwrap_or(word)
        })
        .collect();
    words.join(" ")
}
