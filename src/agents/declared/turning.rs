//! Turns skills off and on by the switch that `[agent.off_switch]` describes.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use jsonc_parser::cst::CstInputValue;

use super::switches::{self, Switch, Switches};
use super::yaml_list::{self, ListChange};
use crate::agents::editing::{Original, Outcome, Request, misshapen};
use crate::agents::json_file::{JsonFiles, Place};
use crate::agents::view::Loaded;
use crate::base::{Result, Text, files};
use crate::settings::agent_parts::{Format, OffSwitch};

/// A skill whose switch is not yet as asked.
struct Pending<'a> {
    loaded: &'a Loaded,
    on: bool,
    /// The entries that speak of it, the deciding one first.
    entries: Vec<&'a Switch>,
}

pub fn is_possible(declared: &OffSwitch) -> bool {
    match declared.format {
        Format::Json => true,
        Format::Yaml => declared.value.is_none(),
        Format::Toml => false,
    }
}

/// `own_file` is the user's settings file, which takes new entries.
pub fn plan(
    declared: &OffSwitch,
    switches: &Switches,
    own_file: Option<&Path>,
    request: &Request,
    outcome: &mut Outcome,
) -> Result<()> {
    let agent = &request.view.id;
    let Some(own_file) = own_file else {
        outcome.refusals.push(text!(
            "{agent} has no settings file of the user's own. Set `file` in its [agent.off_switch] to one that is outside any project.",
            "{agent} 没有用户级的设置文件。请把它的 [agent.off_switch] 中的 `file` 设为项目之外的文件。"
        ));
        return Ok(());
    };
    let mut pending = Vec::new();
    for turn in &request.turns {
        let loaded = turn.loaded;
        let entries: Vec<&Switch> = switches
            .about(declared, &loaded.name, &folder(loaded))
            .collect();
        let is_off = entries.first().is_some_and(|entry| entry.is_off);
        if is_off == turn.on {
            pending.push(Pending {
                loaded,
                on: turn.on,
                entries,
            });
        }
    }
    let mut json = JsonFiles::default();
    let edited_before = outcome.edits.files.len();
    if let Some(off) = &declared.value {
        for skill in &pending {
            let refusal = set_pattern(&mut json, declared, off, own_file, skill)?;
            outcome.refusals.extend(refusal);
        }
    } else {
        for (file, change) in list_changes(own_file, &pending) {
            match declared.format {
                Format::Yaml => change_yaml_list(file, &declared.key, &change, outcome)?,
                _ => change_json_list(&json.open(file)?, &declared.key, &change)?,
            }
        }
    }
    outcome.edits.files.extend(json.into_edits()?);
    if outcome.edits.files.len() > edited_before {
        outcome
            .edits
            .notes
            .extend(namesakes(declared, request, &pending));
    }
    Ok(())
}

/// The lists of all files add up, so a skill is on only when none names it.
fn list_changes<'a>(own_file: &'a Path, pending: &[Pending<'a>]) -> BTreeMap<&'a Path, ListChange> {
    let mut changes: BTreeMap<&Path, ListChange> = BTreeMap::new();
    for skill in pending {
        if skill.on {
            for entry in &skill.entries {
                let change = changes.entry(&entry.file).or_default();
                change.remove.insert(entry.written.clone());
            }
        } else {
            let change = changes.entry(own_file).or_default();
            change.add.insert(skill.loaded.name.clone());
        }
    }
    changes
}

fn change_json_list(top: &Place, key: &str, change: &ListChange) -> Result<()> {
    if at(top, key).is_none_or(|place| place.node.as_null_keyword().is_some()) {
        set(top, key, CstInputValue::Array(Vec::new()))?;
    } else if let Some(only) = at(top, key).and_then(|place| place.text()) {
        set(top, key, CstInputValue::Array(vec![only.into()]))?;
    }
    let place = at(top, key).ok_or_else(|| misshapen(&top.file, key))?;
    let list = place
        .node
        .as_array()
        .ok_or_else(|| misshapen(&top.file, key))?;
    for item in place.items() {
        let name = item.text().unwrap_or_else(|| item.node.to_string());
        if change.remove.contains(name.trim()) {
            item.node.remove();
        }
    }
    for name in &change.add {
        list.append(name.as_str().into());
    }
    Ok(())
}

fn change_yaml_list(
    file: &Path,
    key: &str,
    change: &ListChange,
    outcome: &mut Outcome,
) -> Result<()> {
    let original = Original::read(file)?;
    if let Some(text) = yaml_list::edit(original.text(), key, change) {
        outcome.edits.files.push(original.replaced_by(&text));
        return Ok(());
    }
    let file = file.display();
    if !change.add.is_empty() {
        let keys: Vec<&str> = key.split('.').collect();
        let lines = yaml_list::block(&keys, &change.add, 0).join("\n");
        outcome.refusals.push(text!(
            "{file} is written in a way that cannot be edited safely. Merge these lines into it by hand:\n{lines}",
            "{file} 的写法无法安全地自动修改。请手动把下面几行合并进去：\n{lines}"
        ));
    }
    if !change.remove.is_empty() {
        let names = Text::list(&Vec::from_iter(&change.remove), usize::MAX);
        outcome.refusals.push(text!(
            "{file} is written in a way that cannot be edited safely. Remove {names} from {key} by hand.",
            "{file} 的写法无法安全地自动修改。请手动从 {key} 中删除 {names}。";
            names
        ));
    }
    Ok(())
}

/// The last match decides, so the entry goes at the end of the table that decides now. Returns why not, if it cannot.
fn set_pattern(
    json: &mut JsonFiles,
    declared: &OffSwitch,
    off: &str,
    own_file: &Path,
    skill: &Pending,
) -> Result<Option<Text>> {
    let name = &skill.loaded.name;
    let key = &declared.key;
    let file = skill.entries.first().map_or(own_file, |entry| &entry.file);
    let shown = file.display();
    if name.contains(['*', '?']) {
        return Ok(Some(text!(
            "`{name}` would count as a pattern under {key} in {shown}, and match other skills. Rename the skill.",
            "`{name}` 在 {shown} 的 {key} 中会被当作通配模式，从而匹配其他 Skill。请给该 Skill 改名。"
        )));
    }
    let mut others = skill
        .entries
        .iter()
        .filter(|entry| entry.file != file || entry.written != *name);
    let wider = others.next().filter(|entry| entry.is_off);
    let value = match (skill.on, wider, &declared.on_value) {
        (false, ..) => Some(off),
        (true, None, _) => None,
        (true, Some(_), Some(on)) => Some(on.as_str()),
        (true, Some(wider), None) => {
            let pattern = &wider.written;
            let file = wider.file.display();
            return Ok(Some(text!(
                "`{name}` is turned off by `{pattern}` under {key} in {file}. Change that by hand, or set `on_value` in [agent.off_switch].",
                "`{name}` 已被 {file} 中 {key} 下的 `{pattern}` 关闭。请手动修改，或在 [agent.off_switch] 中设置 `on_value`。"
            )));
        }
    };
    let top = json.open(file)?;
    if let Some(all) = at(&top, key).and_then(|place| place.text()) {
        set(
            &top,
            key,
            CstInputValue::Object(vec![("*".to_owned(), all.into())]),
        )?;
    }
    if let Some(table) = at(&top, key) {
        table.remove(name);
    }
    if let Some(value) = value {
        let parents: Vec<&str> = key.split('.').collect();
        top.set(&parents, name, value.into())?;
    }
    Ok(None)
}

/// A note on the skills that nobody asked about, and that share a switch with one that changes.
fn namesakes(declared: &OffSwitch, request: &Request, pending: &[Pending]) -> Option<Text> {
    let mut changed = HashSet::new();
    for skill in pending {
        if skill.on {
            let written = skill.entries.iter().map(|entry| &entry.written);
            changed.extend(written.map(|name| switches::compared(declared, name)));
        } else {
            changed.insert(switches::compared(declared, &skill.loaded.name));
        }
    }
    let asked: HashSet<_> = request.turns.iter().map(|turn| turn.loaded.skill).collect();
    let mut others = BTreeSet::new();
    for loaded in &request.view.loaded {
        let names = switches::names(declared, &loaded.name, &folder(loaded));
        if !asked.contains(&loaded.skill) && names.iter().any(|name| changed.contains(name)) {
            others.insert(files::parent(&loaded.path).display().to_string());
        }
    }
    let agent = &request.view.id;
    let paths = Text::list(&Vec::from_iter(&others), 5);
    (!others.is_empty()).then(|| {
        text!(
            "The switch of {agent} goes by name, so it also applies to {paths}.",
            "{agent} 的开关按名称生效，因此也会作用于 {paths}。";
            paths
        )
    })
}

fn folder(loaded: &Loaded) -> String {
    files::file_name(files::parent(&loaded.path))
}

fn at(top: &Place, key: &str) -> Option<Place> {
    key.split('.')
        .try_fold(top.clone(), |place, part| place.get(part))
}

fn set(top: &Place, key: &str, value: CstInputValue) -> Result<()> {
    let mut parents: Vec<&str> = key.split('.').collect();
    let last = parents.pop().unwrap_or(key);
    top.set(&parents, last, value)
}
