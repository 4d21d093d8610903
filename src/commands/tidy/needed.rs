//! Which skills name which others, and so may need them.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use aho_corasick::AhoCorasick;

use crate::agents::Library;
use crate::base::{Error, Result};
use crate::skills::{SkillId, with_ids};

/// The words beside which an ordinary word is taken for a skill's name.
const CUES_BEFORE: [&str; 9] = [
    "use", "using", "run", "call", "invoke", "load", "see", "requires", "skill",
];
const CUES_AFTER: [&str; 3] = ["skill", "skills", "技能"];

/// For each name of a skill or of its folder, the skills whose files name it.
pub fn namers(library: &Library) -> Result<HashMap<&str, BTreeSet<SkillId>>> {
    let names: BTreeSet<&str> = library
        .skills
        .iter()
        .flat_map(|skill| [skill.name.as_str(), skill.dirname.as_str()])
        .filter(|name| !name.is_empty())
        .collect();
    let names: Vec<&str> = names.into_iter().collect();
    let finder = AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .build(&names)
        .map_err(|cause| {
            Error::usage(text!(
                "the skills have too many names to search for: {cause}",
                "Skill 名称太多，无法搜索：{cause}"
            ))
        })?;
    let mut namers: HashMap<&str, BTreeSet<SkillId>> = HashMap::new();
    for (id, skill) in with_ids(&library.skills).filter(|(id, _)| !library.is_dormant(*id)) {
        let others = skill.supporting.texts().map(|(_, text)| text);
        for text in others.chain([skill.text.clone()]) {
            for found in finder.find_overlapping_iter(&text) {
                if is_a_name(&text, found.range()) {
                    namers.entry(names[found.pattern()]).or_default().insert(id);
                }
            }
        }
    }
    Ok(namers)
}

/// A name that is also an ordinary word, such as `review`, needs a mark or a cue beside it.
fn is_a_name(text: &str, at: Range<usize>) -> bool {
    let before = &text[..at.start];
    let after = &text[at.end..];
    let is_in_a_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    if before.ends_with(is_in_a_name) || after.starts_with(is_in_a_name) {
        return false;
    }
    let is_a_word = text[at].chars().all(|c| c.is_ascii_alphabetic());
    let previous = before.trim_end_matches(' ').rsplit(|c| !is_in_a_name(c));
    let next = after.trim_start_matches(' ');
    !is_a_word
        || before.ends_with(['`', '/', '$', '*', '[', '"', '\'', '“', ':', '@'])
        || previous
            .take(1)
            .any(|word| CUES_BEFORE.iter().any(|cue| cue.eq_ignore_ascii_case(word)))
        || CUES_AFTER.iter().any(|cue| {
            let start = next.get(..cue.len());
            start.is_some_and(|start| start.eq_ignore_ascii_case(cue))
        })
}
