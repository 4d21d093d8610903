//! What a user should know before relying on a skill.

use std::ops::Range;

use super::lexicon::{Caveat, Lexicon};
use super::prose::{
    has_han, length, {self},
};
use super::sections::Section;
use crate::base::Language;
use crate::skills::Skill;
use crate::text::escape;
use crate::text::words::{capitalise, sentences};

const MOST_TIPS: usize = 3;

pub fn of(
    lexicon: &Lexicon,
    skill: &Skill,
    description: &str,
    sections: &[Section],
    language: Language,
) -> Vec<String> {
    let found: Vec<_> = lexicon.caveat_words.find(&skill.text).collect();
    let applies = |caveat: &&Caveat| {
        is_declared(caveat, skill) || is_stated(lexicon, caveat, &skill.text, &found)
    };
    let caveats = lexicon
        .caveats
        .iter()
        .filter(applies)
        .map(|caveat| caveat.tip.get(language).to_owned());
    let exclusions = sentences(description)
        .into_iter()
        .filter_map(|sentence| exclusion(lexicon, sentence))
        .take(1);
    let notes = sections
        .iter()
        .filter(|section| section.role.notes)
        .flat_map(Section::items);
    let limits = notes.filter_map(|note| limit(lexicon, &note)).take(2);
    caveats
        .chain(exclusions)
        .chain(limits)
        .take(MOST_TIPS)
        .collect()
}

fn is_declared(caveat: &Caveat, skill: &Skill) -> bool {
    let manifest = &skill.manifest;
    let is_secret = |name: &String| {
        name.ends_with("KEY") || name.ends_with("TOKEN") || name.ends_with("SECRET")
    };
    match caveat.id.as_str() {
        "macos" => manifest.needs.os == ["darwin"],
        "key" => manifest
            .needs
            .env
            .iter()
            .chain(&manifest.primary_env)
            .any(is_secret),
        _ => false,
    }
}

fn is_stated(lexicon: &Lexicon, caveat: &Caveat, text: &str, found: &[Range<usize>]) -> bool {
    let affirmed = |at: &&Range<usize>| {
        let lead = text[text.ceil_char_boundary(at.start.saturating_sub(40))..at.start]
            .rsplit(['\n', '.', '。', '，'])
            .next();
        // In "CPU-only on macOS", the sign starts inside another word.
        !lead.is_some_and(|lead| lead.ends_with('-') || lexicon.words.negations.any_in(lead))
    };
    let signs = found
        .iter()
        .filter(|at| caveat.signs.is_all_of(&text[at.start..at.end]));
    signs.filter(affirmed).take(caveat.mentions).count() == caveat.mentions
        && !found
            .iter()
            .any(|at| caveat.unless.is_all_of(&text[at.clone()]))
}

/// "Not for novels", without the name of the skill to use instead.
fn exclusion(lexicon: &Lexicon, sentence: &str) -> Option<String> {
    let plain = prose::without_asides(&escape::line(sentence), |_| true);
    let start = lexicon.words.exclusions.prefix_of(&plain)?;
    let scope = prose::bare(plain[start..].split([';', '；', '，', '—']).next()?);
    let scope = ["于", "场景：", "for ", "when ", "WHEN"]
        .iter()
        .fold(scope, |scope, lead| {
            scope.strip_prefix(lead).unwrap_or(scope)
        })
        .trim_start_matches(['：', ' ']);
    let fits = (2..=24).contains(&length(scope))
        && is_for_users(lexicon, scope)
        && !lexicon.words.triggers.any_in(scope);
    let is_scope = has_han(scope)
        || plain[..plain.floor_char_boundary(start + 4)]
            .to_lowercase()
            .contains("for");
    (fits && is_scope && !prose::names_a_skill(scope)).then(|| {
        prose::sentence(&if has_han(scope) {
            format!("不适用于：{scope}")
        } else {
            format!("Not for {scope}")
        })
    })
}

/// A note of the author's, if it states a limit in everyday words.
fn limit(lexicon: &Lexicon, note: &str) -> Option<String> {
    let note = prose::bare(note);
    let is_instruction = lexicon.verb(note).is_some()
        || lexicon.words.negations.prefix_of(note).is_some()
        || note.starts_with("Use ")
        || note.starts_with("Only use ");
    // "Per page: 50 words at most" is a figure for the agent, where "Mac only: no other system has it" is a limit.
    let (label, rest) = prose::split_label(note);
    let is_instruction = is_instruction || !rest.is_empty() && !lexicon.words.limits.any_in(label);
    let is_covered = lexicon
        .caveats
        .iter()
        .any(|caveat| caveat.signs.any_in(note));
    let fits = (5..=20).contains(&length(note))
        && lexicon.words.limits.any_in(note)
        && is_for_users(lexicon, note)
        && !lexicon.words.shop_talk.any_in(note);
    (fits && !is_instruction && !is_covered).then(|| prose::sentence(&capitalise(note)))
}

fn is_for_users(lexicon: &Lexicon, text: &str) -> bool {
    !lexicon.is_technical(text) && !lexicon.words.not_speech.any_in(text)
}
