//! Identical copies of a skill get only a note.

use std::collections::BTreeMap;

use super::prelude::*;
use crate::agents::Library;
use crate::agents::root::RootKind;

pub const RULE: Builtin = Builtin {
    id: "duplicate-name",
    severity: Severity::Warning,
    gives: FINDINGS,
    summary: [
        "Two skills in one root have the same name.",
        "同一个目录下有两个 Skill 同名。",
    ],
    consequence: [
        "The agent loads only one of them, and says nothing of the other.",
        "智能体只会加载其中一个，对另一个不作任何提示。",
    ],
    help: [
        "Remove the spare copy, or give it a name of its own.",
        "删除多余的副本，或给它另起名字。",
    ],
    run,
};

/// The position of a root, or `None` for the folders on the command line, and a name.
type NameInRoot<'a> = (Option<usize>, &'a str);

fn run(input: &Input) -> Result<Output> {
    let library = input.library;
    let mut findings = Vec::new();
    for ((_, name), mut copies) in namesakes(library) {
        let precedence = |id| library.names[name].iter().position(|&copy| copy == id);
        // The finding goes to the spare copies, unless only the main one is being asked about.
        copies.sort_by_key(|&id| (input.focus[id], precedence(id)));
        if let Some((&kept, spare)) = copies.split_first() {
            findings.extend(spare.iter().map(|&id| finding(library, id, kept)));
        }
    }
    Ok(findings.into())
}

/// Agents' separate roots may hold a name on purpose. Folders that are named together count as one.
fn namesakes(library: &Library) -> BTreeMap<NameInRoot<'_>, Vec<SkillId>> {
    let mut groups: BTreeMap<NameInRoot, Vec<SkillId>> = BTreeMap::new();
    for (position, root) in library.inventory.roots.iter().enumerate() {
        let place = (root.kind != RootKind::FOLDER).then_some(position);
        for entry in &root.entries {
            let name = library.skills[entry.skill].name.as_str();
            if library
                .names
                .get(name)
                .is_none_or(|copies| copies.len() < 2)
            {
                continue;
            }
            let group = groups.entry((place, name)).or_default();
            if !group.contains(&entry.skill) {
                group.push(entry.skill);
            }
        }
    }
    groups
}

fn finding(library: &Library, spare: SkillId, kept: SkillId) -> Finding {
    let own = &library.skills[spare];
    let other = &library.skills[kept];
    let name = excerpt(&own.name);
    let folder = excerpt(&other.dirname);
    let is_identical = own.is_identical_to(other);
    let severity = if is_identical {
        Severity::Note
    } else {
        RULE.severity
    };
    let message = if is_identical {
        text!(
            "duplicate name `{name}`: the folder `{folder}` has an identical copy",
            "名称 `{name}` 重复：文件夹 `{folder}` 中有完全相同的副本"
        )
    } else if own.hash == other.hash {
        text!(
            "duplicate name `{name}`: the folder `{folder}` has the same SKILL.md, but its other files differ",
            "名称 `{name}` 重复：文件夹 `{folder}` 中的 SKILL.md 相同，但其他文件不同"
        )
    } else {
        text!(
            "duplicate name `{name}`: a different skill in the folder `{folder}` has it too",
            "名称 `{name}` 重复：文件夹 `{folder}` 中内容不同的 Skill 也叫这个名字"
        )
    };
    let both = library.common_loaders(spare, kept);
    let consequence = if both.is_empty() {
        Text::default()
    } else {
        let ids = Text::list(&both, 5);
        text!(
            "Both are loaded by {ids}, where the name no longer tells them apart.",
            "{ids} 会同时加载两者，单凭名字已无法区分。";
            ids
        )
    };
    Finding {
        other: Some(kept),
        consequence,
        ..Finding::new(spare, own.line_of("name"), severity, message)
    }
}
