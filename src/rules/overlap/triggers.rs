//! When a skill says that it applies: its trigger phrases, and its description without the "not for" clauses.

use std::sync::LazyLock;

use crate::settings::overlap::TriggerWords;
use crate::skills::Skill;
use crate::text::phrases::Phrases;
use crate::text::words;

/// Anything longer is a quoted passage, not something a person says.
const LONGEST_PHRASE: usize = 80;
const MOST_PHRASES: usize = 40;
const DESCRIPTION_BYTES: usize = 4000;

struct Cues {
    triggers: Phrases,
    exclusions: Phrases,
}

/// `None` only if the embedded file is broken, which the tests below would show.
static CUES: LazyLock<Option<Cues>> = LazyLock::new(|| {
    let words: TriggerWords = toml::from_str(include_str!("../../../rules/triggers.toml")).ok()?;
    Some(Cues {
        triggers: Phrases::new(words.cues).ok()?,
        exclusions: Phrases::new(words.exclusions).ok()?,
    })
});

/// The phrases that the description quotes after a cue such as "says", then those of a `triggers` list; each once.
pub fn triggers(skill: &Skill) -> Vec<String> {
    let listed = skill.front.list("triggers");
    let description =
        &skill.description[..skill.description.floor_char_boundary(DESCRIPTION_BYTES)];
    // A list entry that is a table or a pattern is no phrase.
    let spoken = listed
        .iter()
        .map(String::as_str)
        .filter(|entry| !entry.starts_with(['{', '[', '^']));
    let mut seen = foldhash::HashSet::default();
    let phrases = quoted(description)
        .into_iter()
        .chain(spoken)
        .filter_map(|phrase| {
            let phrase = phrase
                .trim_end_matches([',', '.', '，', '。'])
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ");
            let folded = words::fold(&phrase);
            (!folded.is_empty() && phrase.chars().count() <= LONGEST_PHRASE && seen.insert(folded))
                .then_some(phrase)
        });
    phrases.take(MOST_PHRASES).collect()
}

/// The sentences of a description, each cut off where it turns to what the skill is not for.
pub(super) fn affirmed(description: &str) -> Vec<&str> {
    let mut sentences = words::sentences(description);
    let Some(cues) = &*CUES else { return sentences };
    for sentence in &mut sentences {
        // In "it does not start", said by a user, the cue is part of the request.
        let is_quoted = |at: &usize| {
            let place = sentence[*at..].as_ptr();
            words::quotations(sentence)
                .iter()
                .any(|quotation| quotation.as_bytes().as_ptr_range().contains(&place))
        };
        if let Some(end) = cues
            .exclusions
            .find(sentence)
            .map(|cue| cue.start)
            .find(|at| !is_quoted(at))
        {
            *sentence = &sentence[..end];
        }
    }
    sentences
}

fn quoted(description: &str) -> Vec<&str> {
    let Some(cues) = CUES
        .as_ref()
        .filter(|_| description.contains(['"', '\'', '“', '‘', '「', '『']))
    else {
        return Vec::new();
    };
    let after_cues = affirmed(description).into_iter().filter_map(|sentence| {
        let cue = cues.triggers.find(sentence).next()?;
        let after = sentence[cue.end..].as_ptr();
        Some(
            words::quotations(sentence)
                .into_iter()
                .filter(move |quotation| quotation.as_ptr() > after),
        )
    });
    after_cues.flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(description: &str, more: &str) -> Vec<String> {
        triggers(&Skill::sample(
            "a",
            &format!("---\nname: a\ndescription: |\n  {description}\n{more}---\n"),
        ))
    }

    #[test]
    fn quotations_count_after_a_cue_and_outside_exclusions() {
        let description = r#"Prints "OK" badges. Use when the user says "badge me," or "it does not print", not for "name tags"."#;
        assert_eq!(of(description, ""), ["badge me", "it does not print"]);
        assert_eq!(
            of(
                "生成“周报”。用户说“写周报”、「交周报」时使用。不适用于用户说“写日记”。",
                ""
            ),
            ["写周报", "交周报"]
        );
    }

    #[test]
    fn a_list_adds_the_phrases_that_are_new() {
        assert_eq!(
            of(
                "Say 'water plants'.",
                "triggers: [Water plant, repot, '?', {on: cron}]\n"
            ),
            ["water plants", "repot"]
        );
    }
}
