use std::collections::BTreeMap;

use super::prelude::*;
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

fn run(input: &Input) -> Result<Output> {
    let library = input.library;
    // Agents' separate roots may hold a name on purpose. Folders that are named together count as one.
    let mut groups: BTreeMap<(Option<usize>, &str), Vec<SkillId>> = BTreeMap::new();
    for (position, root) in library.inventory.roots.iter().enumerate() {
        for entry in root.entries.iter().filter(|entry| {
            library
                .names
                .get(&library.skills[entry.skill].name)
                .is_some_and(|copies| copies.len() > 1)
        }) {
            let group = groups
                .entry((
                    (root.kind != RootKind::FOLDER).then_some(position),
                    &library.skills[entry.skill].name,
                ))
                .or_default();
            if !group.contains(&entry.skill) {
                group.push(entry.skill);
            }
        }
    }
    let mut findings = Vec::new();
    for ((_, name), mut copies) in groups {
        // The finding goes to the spare copies, unless only the main one is being asked about.
        copies.sort_by_key(|&id| {
            (
                input.focus[id],
                library.names[name].iter().position(|&copy| copy == id),
            )
        });
        let Some((&kept, spare)) = copies.split_first() else {
            continue;
        };
        for &id in spare {
            let name = excerpt(name);
            let folder = excerpt(&library.skills[kept].dirname);
            let own = &library.skills[id];
            let other = &library.skills[kept];
            let (severity, message) = if own.hash == other.hash
                && own.supporting.hash() != other.supporting.hash()
            {
                (
                    RULE.severity,
                    text!(
                        "duplicate name `{name}`: the folder `{folder}` has the same SKILL.md, but its other files differ",
                        "名称 `{name}` 重复：文件夹 `{folder}` 中的 SKILL.md 相同，但其他文件不同"
                    ),
                )
            } else if own.hash == other.hash {
                (
                    Severity::Note,
                    text!(
                        "duplicate name `{name}`: the folder `{folder}` has an identical copy",
                        "名称 `{name}` 重复：文件夹 `{folder}` 中有完全相同的副本"
                    ),
                )
            } else {
                (
                    RULE.severity,
                    text!(
                        "duplicate name `{name}`: a different skill in the folder `{folder}` has it too",
                        "名称 `{name}` 重复：文件夹 `{folder}` 中内容不同的 Skill 也叫这个名字"
                    ),
                )
            };
            let both = library.common_loaders(id, kept);
            let consequence = if both.is_empty() {
                Text::default()
            } else {
                let ids = Text::list(&both, 5);
                text!("Both are loaded by {ids}, where the name no longer tells them apart.", "{ids} 会同时加载两者，单凭名字已无法区分。"; ids)
            };
            findings.push(Finding {
                other: Some(kept),
                consequence,
                ..Finding::new(id, library.skills[id].line_of("name"), severity, message)
            });
        }
    }
    Ok(findings.into())
}
