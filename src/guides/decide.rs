//! Decides, for each name, whether its guide is written, rewritten or left alone.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;

use super::compose::Guide;
use super::head::Head;
use super::ledger::{GuideRecord, Ledger, number_of};
use super::plan::{Materials, Outcome, Plan, Request, reason_for_no_guide};
use super::{adopt, page};
use crate::base::hash::Fingerprint;
use crate::base::progress::Progress;
use crate::base::{Result, files, limits, write};
use crate::settings::GuideChoice;
use crate::skills::SkillId;
use crate::text::escape;

pub fn plan(materials: &Materials, request: &Request) -> Result<Plan> {
    let mut ledger = materials.folder.ledger.clone();
    follow_renames(materials, &mut ledger);
    let broken_links = apply_links(materials, &mut ledger);
    let unclaimed = adopt::link(materials, &mut ledger);
    if let Request::Write { names, .. } | Request::Decline { names } = request {
        for name in names {
            ledger.guides.entry(name.clone()).or_default().wanted =
                Some(matches!(request, Request::Write { .. }));
        }
    }
    let records = materials
        .folder
        .ledger
        .guides
        .values()
        .chain(ledger.guides.values());
    let mut highest = records
        .filter_map(|record| record.file.as_ref())
        .chain(&unclaimed)
        .filter_map(|file| number_of(file))
        .max()
        .unwrap_or(0);
    // A person's own file keeps its number to itself.
    let taken: HashSet<u64> = materials
        .folder
        .files
        .iter()
        .filter_map(|file| number_of(file))
        .collect();

    let mut outcomes = Vec::new();
    let mut wanted = Vec::new();
    let mut withdrawn = Vec::new();
    for (name, skill) in materials.names() {
        let record = ledger.guides.get(name);
        let has_file = record.is_some_and(|record| record.file.is_some());
        let adopted = materials
            .registry
            .skills
            .get(name)
            .is_some_and(|entry| entry.adopted || entry.is_predecessors());
        let chosen = materials.library.skills[skill]
            .overrides(materials.settings)
            .is_some_and(|entry| entry.guide.is_some())
            && !broken_links.contains_key(name);
        let awaits = adopted
            && !has_file
            && !unclaimed.is_empty()
            && !chosen
            && record.is_none_or(|record| record.wanted.is_none());
        let reason = reason_for_no_guide(
            materials.library,
            materials.assessment,
            materials.settings,
            &ledger,
            skill,
        );
        if let Some(reason) = reason.or(awaits.then_some(Outcome::AwaitingLink)) {
            // The record stays, so that the guide gets its number back if it is wanted again.
            if reason == Outcome::Internal && request.covers(name) {
                withdrawn.extend(record.and_then(|record| unedited_file(materials, record)));
            }
            outcomes.push((name.clone(), reason));
        } else if request.covers(name) {
            wanted.push((name, skill, has_file));
        }
    }
    let stem = |&(_, skill, has_file): &(&String, SkillId, bool)| {
        (!has_file).then(|| escape::file_stem(&materials.title(skill)))
    };
    let stems: Vec<Option<String>> = wanted.par_iter().map(stem).collect();
    let mut due = Vec::new();
    for ((name, skill, _), stem) in wanted.into_iter().zip(stems) {
        let file = ledger
            .guides
            .entry(name.clone())
            .or_default()
            .file
            .get_or_insert_with(|| {
                highest += 1;
                while taken.contains(&highest) {
                    highest += 1;
                }
                format!("{highest:02}-{}.md", stem.unwrap_or_default())
            });
        due.push((name, skill, file.clone()));
    }

    let force = matches!(request, Request::Write { force: true, .. });
    let progress = Progress::new("guides", due.len());
    let decide = |(name, skill, file): &(&String, SkillId, String)| {
        progress.step();
        decide(materials, *skill, file, &ledger.guides[*name], force)
    };
    let decisions: Vec<Decision> = due
        .par_iter()
        .with_max_len(32)
        .map(decide)
        .collect::<Result<_>>()?;
    let mut files = Vec::new();
    let mut contents = Vec::new();
    for ((name, ..), decision) in due.into_iter().zip(decisions) {
        ledger.guides.insert(name.clone(), decision.record);
        outcomes.push((name.clone(), decision.outcome));
        files.extend(decision.files);
        contents.extend(decision.guide.map(|guide| (name.clone(), guide)));
    }
    Ok(Plan {
        ledger,
        files,
        withdrawn,
        outcomes: BTreeMap::from_iter(outcomes),
        contents: BTreeMap::from_iter(contents),
        unclaimed,
        broken_links,
        notes: Vec::new(),
    })
}

/// A renamed skill takes its record along, unless its new name already has a guide.
fn follow_renames(materials: &Materials, ledger: &mut Ledger) {
    for (name, entry) in &materials.registry.skills {
        for old in entry.former_names.iter().rev() {
            let has_guide = ledger
                .guides
                .get(name)
                .is_some_and(|record| record.file.is_some());
            if !has_guide && let Some(record) = ledger.guides.remove(old) {
                ledger.guides.insert(name.clone(), record);
            }
        }
    }
}

/// The record's guide, if it is there and as we wrote it. What cannot be read is not known to be ours.
fn unedited_file(materials: &Materials, record: &GuideRecord) -> Option<String> {
    let file = record.file.as_ref()?;
    let text = materials.folder.read(file).ok()??;
    record.ours.contains(&digest(&text)).then(|| file.clone())
}

fn digest(text: &str) -> String {
    Fingerprint::of([text]).short()
}

/// `[[skill]] guide = "07-x.md"` outranks whatever the ledger says. Returns [`Plan::broken_links`].
fn apply_links(materials: &Materials, ledger: &mut Ledger) -> BTreeMap<String, [String; 2]> {
    let files = &materials.folder.files;
    let mut broken = BTreeMap::new();
    for (name, skill) in materials.names() {
        let entry = materials.library.skills[skill].overrides(materials.settings);
        let Some(GuideChoice::File(file)) = entry.and_then(|entry| entry.guide.as_ref()) else {
            continue;
        };
        let number = number_of(file).filter(|_| !files.contains(file));
        if let Some(rival) =
            number.and_then(|number| files.iter().find(|other| number_of(other) == Some(number)))
        {
            broken.insert(name.clone(), [file.clone(), rival.clone()]);
            continue;
        }
        if ledger
            .guides
            .get(name)
            .is_none_or(|record| record.file.as_ref() != Some(file))
        {
            // A renamed skill takes over its old record, and with it our right to rewrite the guide.
            let holder = ledger
                .guides
                .iter()
                .find(|(_, record)| record.file.as_ref() == Some(file));
            let record = holder
                .map(|(holder, _)| holder.clone())
                .and_then(|holder| ledger.guides.remove(&holder));
            ledger.guides.insert(
                name.clone(),
                GuideRecord {
                    file: Some(file.clone()),
                    ..record.unwrap_or_default()
                },
            );
        }
    }
    broken
}

struct Decision {
    record: GuideRecord,
    guide: Option<Guide>,
    outcome: Outcome,
    files: Vec<(String, Vec<u8>)>,
}

fn decide(
    materials: &Materials,
    skill: SkillId,
    file: &str,
    record: &GuideRecord,
    force: bool,
) -> Result<Decision> {
    let page = page::render(materials, skill)?;
    let category = materials.assessment.category[skill].value.clone();
    let mut record = GuideRecord {
        title: page.guide.title.clone(),
        summary: page.guide.summary.clone(),
        category,
        ..record.clone()
    };

    let new = digest(&page.text);
    // What cannot be read is not known to be ours.
    let old_text = materials.folder.read(file).unwrap_or(Some(String::new()));
    let old = old_text.as_deref().map(digest);
    let outcome = match &old {
        None => Outcome::Created,
        Some(old) if *old == new => Outcome::Current,
        Some(old) if record.ours.contains(old) => Outcome::Updated,
        Some(_) if force => Outcome::Replaced,
        Some(_) => Outcome::Kept,
    };
    let mut files = Vec::new();
    if outcome == Outcome::Replaced {
        let path = materials.folder.dir.join(file);
        let original = files::read_optional(&path, limits::RECORD_BYTES)?.unwrap_or_default();
        files.push((
            files::file_name(&write::unused_name(&path, ".bak")),
            original,
        ));
    }
    match outcome {
        Outcome::Kept => {
            // The README follows the person's text, unless the settings say otherwise.
            let head = Head::of(old_text.as_deref().unwrap_or_default());
            if !head.title.is_empty() && materials.chosen(skill, |entry| &entry.title).is_none() {
                record.title = head.title;
            }
            if !head.summary.is_empty() && materials.chosen(skill, |entry| &entry.summary).is_none()
            {
                record.summary = head.summary;
            }
        }
        Outcome::Current if record.ours.first() == Some(&new) => {}
        Outcome::Current => record.ours = vec![new],
        _ => {
            record.ours = [Some(new), old.filter(|_| outcome == Outcome::Updated)]
                .into_iter()
                .flatten()
                .collect();
            files.push((file.to_owned(), page.text.into_bytes()));
        }
    }
    Ok(Decision {
        record,
        guide: (outcome != Outcome::Kept).then_some(page.guide),
        outcome,
        files,
    })
}
