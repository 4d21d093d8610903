//! Takes the guides that the first release cached into the store of answers.

use std::path::PathBuf;

use crate::agents::Library;
use crate::base::{Host, Language, Result, Text, files, limits};
use crate::guides::ledger::Ledger;
use crate::store::answers::{AnswerStore, Answers, GuideAnswer};
use crate::store::cache::Cache;
use crate::store::registry::Registry;
use crate::text::escape;
use crate::text::language::language_of;

/// The cached files are named after settings that may have changed since, so each is matched to its skill by the summary
/// that the ledger has. Returns whether any was taken.
pub fn take_in_cached_guides(
    host: &Host,
    library: &Library,
    registry: &Registry,
    ledger: &Ledger,
    answers: &Answers,
) -> Result<bool> {
    let read = |path: &PathBuf| {
        let bytes = files::read(path, limits::CONFIG_BYTES).ok()?;
        serde_json::from_slice::<std::result::Result<GuideAnswer, Text>>(&bytes)
            .ok()?
            .ok()
    };
    let cached: Vec<GuideAnswer> = Cache::first_releases_guides(host)
        .iter()
        .filter_map(read)
        .collect();
    if cached.is_empty() {
        return Ok(false);
    }
    let store = AnswerStore::open(host)?;
    let mut took_any = false;
    for skill in library.primaries().map(|id| &library.skills[id]) {
        let Some(record) = ledger
            .guides
            .get(&skill.name)
            .filter(|_| answers.guides_of(skill).next().is_none())
        else {
            continue;
        };
        let alike = cached
            .iter()
            .filter(|guide| escape::line(&guide.summary) == record.summary);
        let Some(guide) = alike.max_by_key(|guide| escape::line(&guide.title) == record.title)
        else {
            continue;
        };
        // The skill may have changed since the scan that wrote its guide.
        let content = registry
            .skills
            .get(&skill.name)
            .map_or(&skill.hash, |entry| &entry.hash);
        let examples = guide
            .operations
            .iter()
            .flat_map(|operation| &operation.examples);
        let language = language_of(&Language::En.list(examples.chain([&guide.summary])));
        store.put_guide(skill, content, language, "", guide)?;
        took_any = true;
    }
    Ok(took_any)
}
