//! The list of skills in Codex's prompt.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::budget::{self, Line, MOST_CONFIGURED};
use super::loading::Loading;
use super::reading::DESCRIPTION_CHARS;
use super::setup::Setup;
use crate::agents::listing::{Descriptions, Listing, Shown};
use crate::agents::root::Root;
use crate::agents::view::Loaded;
use crate::base::{Text, files, paths};
use crate::settings::Settings;
use crate::skills::walk::SKILL_FILE;

const ELLIPSIS: &str = "...";

/// The listed skills that Codex writes when it starts, with the bytes of their descriptions.
const BUNDLED: [(&str, usize); 4] = [
    ("imagegen", 570),
    ("openai-docs", 624),
    ("skill-creator", 106),
    ("skill-installer", 225),
];

/// Also notes in each skill how it is shown.
pub fn build(
    setup: &Setup,
    roots: &[&Root],
    loading: &mut Loading,
    settings: &Settings,
) -> Listing {
    let mut listed: Vec<&mut Loaded> = loading.loaded.iter_mut().collect();
    listed.retain(|loaded| loaded.status.is_for_the_model());
    let in_roots: Vec<usize> = listed
        .iter()
        .map(|loaded| loading.root_of[&loaded.skill])
        .collect();
    let table = Table::new(setup, roots, &in_roots);

    let mut lines = unwritten_bundled(setup);
    let reserved = lines.len();
    for (loaded, &root) in listed.iter().zip(&in_roots) {
        lines.push(Line {
            name: loaded.name.clone(),
            description: capped(&loaded.description),
            file: table.shorten(root, &loaded.path),
        });
    }
    if setup.config.omits_descriptions() {
        lines.iter_mut().for_each(|line| line.description.clear());
    }

    let budget = budget::of(&setup.config, &settings.codex);
    let mut text = table.lines();
    let table_cost = budget::table_cost(&text);
    let kept = budget::share(&lines, budget.amount.saturating_sub(table_cost));
    text.push("### Available skills".to_owned());
    for ((loaded, line), &kept) in listed
        .iter_mut()
        .zip(&lines[reserved..])
        .zip(&kept[reserved..])
    {
        loaded.cost = line.cost(kept.unwrap_or(0));
        loaded.shown = shown(loaded, line, kept);
        text.extend(kept.map(|kept| line.text(kept)));
    }

    let costs = lines
        .iter()
        .zip(&kept)
        .filter_map(|(line, kept)| Some(line.cost((*kept)?)));
    let whole_costs = lines.iter().map(|line| line.cost(line.description.len()));
    let size_wanted = table_cost + whole_costs.sum::<usize>();
    Listing {
        text: if listed.is_empty() {
            String::new()
        } else {
            text.join("\n")
        },
        descriptions: descriptions(setup, &lines, &kept),
        size: table_cost + costs.sum::<usize>(),
        size_wanted,
        most_skills: None,
        remedy: (size_wanted > budget.amount).then(|| remedy(setup, size_wanted)),
        budget: Some(budget),
        caveats: notes(setup, reserved),
    }
}

fn shown(loaded: &Loaded, line: &Line, kept: Option<usize>) -> Shown {
    match kept.map(|kept| &line.description[..kept]) {
        None => Shown::Dropped,
        Some(_) if line.description.is_empty() => Shown::Bare,
        Some("") => Shown::NameOnly,
        Some(text) if text == loaded.description => Shown::Whole,
        Some(text) if text == line.description => Shown::Capped(text.to_owned()),
        Some(text) => Shown::Shortened(text.to_owned()),
    }
}

fn descriptions(setup: &Setup, lines: &[Line], kept: &[Option<usize>]) -> Descriptions {
    if setup.config.omits_descriptions() {
        return Descriptions::OmittedByDefault;
    }
    let cuts = lines.iter().zip(kept).filter_map(|(line, kept)| {
        let kept = kept.unwrap_or(0);
        (kept < line.description.len()).then(|| line.description[..kept].chars().count())
    });
    match cuts.max() {
        None => Descriptions::Whole,
        Some(0) => Descriptions::Omitted,
        Some(chars) => Descriptions::CutTo(chars),
    }
}

fn capped(description: &str) -> String {
    if description.chars().count() <= DESCRIPTION_CHARS {
        return description.to_owned();
    }
    let start = description.chars().take(DESCRIPTION_CHARS - ELLIPSIS.len());
    start.chain(ELLIPSIS.chars()).collect()
}

/// Stand-ins that take the room of the bundled skills, where Codex has yet to write them.
fn unwritten_bundled(setup: &Setup) -> Vec<Line> {
    let skills = &setup.config.skills;
    let are_listed = skills.bundled.is_on() && skills.include_instructions != Some(false);
    if !are_listed || setup.bundled_dir().exists() {
        return Vec::new();
    }
    let mut lines = Vec::new();
    for (name, bytes) in BUNDLED {
        let path = setup.bundled_dir().join(name).join(SKILL_FILE);
        if setup
            .config
            .switch_for(name, &path)
            .is_none_or(|switch| switch.enabled)
        {
            lines.push(Line {
                name: name.to_owned(),
                description: " ".repeat(bytes),
                file: format!("r0/{name}/{SKILL_FILE}"),
            });
        }
    }
    lines
}

fn notes(setup: &Setup, reserved: usize) -> Vec<Text> {
    let file = setup.config_file.display();
    let mut notes = Vec::new();
    if setup.config.omits_descriptions() {
        notes.push(text!(
            "By default Codex gives its model names and paths, and no descriptions. `omit_skill_descriptions = false` under [features] in {file} brings them back.",
            "Codex 默认只把名称和路径告诉模型，不含描述。在 {file} 的 [features] 下设置 `omit_skill_descriptions = false` 可恢复描述。"
        ));
    }
    if reserved > 0 {
        notes.push(text!(
            "Codex writes {reserved} bundled skills when it starts. They count towards the budget, and are not shown here.",
            "Codex 启动时会写入 {reserved} 个自带 Skill。它们已计入预算，但未在此显示。"
        ));
    }
    notes
}

fn remedy(setup: &Setup, wanted: usize) -> Text {
    let file = setup.config_file.display();
    if wanted <= MOST_CONFIGURED {
        text!(
            "Set `max_context_tokens = {wanted}` under [skills] in {file}.",
            "请在 {file} 的 [skills] 下设置 `max_context_tokens = {wanted}`。"
        )
    } else {
        text!(
            "All of them need {wanted} tokens, and `max_context_tokens` under [skills] in {file} gives at most {MOST_CONFIGURED}. Turn some off there with [[skills.config]].",
            "全部列出需要 {wanted} 个 token，而 {file} 中 [skills] 的 `max_context_tokens` 最多为 {MOST_CONFIGURED}。请在该文件中用 [[skills.config]] 关闭一部分。"
        )
    }
}

/// The folders that the listing calls `r0`, `r1` and so on.
#[derive(Default)]
struct Table {
    dirs: Vec<PathBuf>,
    row_of_root: HashMap<usize, usize>,
}

impl Table {
    /// `in_roots` has the position of each listed skill's root.
    fn new(setup: &Setup, roots: &[&Root], in_roots: &[usize]) -> Self {
        let mut counts = vec![0; roots.len()];
        for &root in in_roots {
            counts[root] += 1;
        }
        let mut table = Self::default();
        for (position, root) in roots.iter().enumerate().filter(|&(at, _)| counts[at] > 0) {
            let mut dir = root.dir.as_path();
            // Plugins with a single skill share their marketplace's row.
            if let Some(plugin) = setup.plugin_with(dir) {
                let own = roots
                    .iter()
                    .zip(&counts)
                    .filter(|(root, _)| plugin.roots.contains(&root.dir));
                if own.map(|(_, count)| count).sum::<usize>() == 1 {
                    dir = files::parent(files::parent(&plugin.dir));
                }
            }
            let known = table.dirs.iter().position(|known| known == dir);
            table
                .row_of_root
                .insert(position, known.unwrap_or(table.dirs.len()));
            if known.is_none() {
                table.dirs.push(dir.to_owned());
            }
        }
        table
    }

    fn shorten(&self, root: usize, file: &Path) -> String {
        let row = self.row_of_root[&root];
        let below = file.strip_prefix(&self.dirs[row]).unwrap_or(file);
        format!("r{row}/{}", paths::slashed(below))
    }

    fn lines(&self) -> Vec<String> {
        let mut lines = vec!["### Skill roots".to_owned()];
        for (row, dir) in self.dirs.iter().enumerate() {
            lines.push(format!("- `r{row}` = `{}`", dir.display()));
        }

        lines
    }
}
