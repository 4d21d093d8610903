//! The list of skills in an OpenClaw agent's prompt, fitted to its budget as OpenClaw fits it.
//! Lengths are in UTF-16 units, as JavaScript counts them.

use std::path::{Path, PathBuf};

use super::{AgentConfig, Install};
use crate::agents::view::Loaded;
use crate::base::Text;

const OPEN: &str = "<available_skills>\n";
const CLOSE: &str = "</available_skills>";
/// The bounds of the one length that all shortened descriptions are cut to.
const CAPS: std::ops::RangeInclusive<usize> = 4..=220;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Descriptions {
    Whole,
    CutTo(usize),
    Omitted,
}

pub struct Catalog {
    /// The `<available_skills>` block; empty with no skills.
    pub text: String,
    /// These three are ascending positions among the loaded skills.
    pub included: Vec<usize>,
    pub dropped: Vec<usize>,
    pub shortened: Vec<usize>,
    pub descriptions: Descriptions,
    /// What each included skill takes of the block.
    pub costs: Vec<usize>,
    /// With OpenClaw's own sentences around the block.
    pub chars: usize,
    /// What it would take to hold every skill whole.
    pub chars_wanted: usize,
    pub most_chars: usize,
    pub most_skills: usize,
    /// The setting that `most_chars` comes from.
    chars_setting: String,
}

#[derive(Clone, Copy)]
struct Layout {
    count: usize,
    descriptions: Descriptions,
    /// With the line that warns of a cut.
    warned: bool,
}

struct Items<'a> {
    items: Vec<(&'a Loaded, String)>,
    /// The length of the first `n` entries without descriptions, at `n`.
    bare: Vec<usize>,
    budget: usize,
}

impl Catalog {
    pub fn new(loaded: &[Loaded], install: &Install, agent: &AgentConfig) -> Self {
        let limits = &install.config.limits;
        let shown = |&at: &usize| loaded[at].status.is_offered() && !loaded[at].status.hidden_from_model;
        let mut included: Vec<usize> = (0..loaded.len()).filter(shown).collect();
        let items = Items::new(
            included.iter().map(|&at| &loaded[at]),
            &install.paths.user_homes,
            agent.prompt_chars.unwrap_or(limits.prompt_chars),
        );
        let layout = items.fit(limits.prompt_skills.min(included.len()));
        let chars_wanted =
            items.length(Layout { count: included.len(), descriptions: Descriptions::Whole, warned: true });
        let dropped = included.split_off(layout.count);
        let is_shortened = |&at: &usize| match layout.descriptions {
            Descriptions::Whole => false,
            Descriptions::CutTo(cap) => units(&collapse(&loaded[at].description)) > cap,
            Descriptions::Omitted => true,
        };
        let elements = items.elements(layout);
        Self {
            text: if elements.is_empty() { String::new() } else { format!("{OPEN}{}{CLOSE}", elements.concat()) },
            costs: elements.iter().map(|element| units(element)).collect(),
            shortened: included.iter().copied().filter(is_shortened).collect(),
            included,
            dropped,
            descriptions: layout.descriptions,
            chars: Some(items.length(layout)).filter(|&chars| chars <= items.budget).unwrap_or(0),
            chars_wanted,
            most_chars: items.budget,
            most_skills: limits.prompt_skills,
            chars_setting: match agent.prompt_chars {
                Some(_) => format!("agents.entries.{}.skillsLimits.maxSkillsPromptChars", agent.id),
                None => "skills.limits.maxSkillsPromptChars".to_owned(),
            },
        }
    }

    /// Which settings would let every skill in whole; `None` if they all are.
    pub fn remedy(&self) -> Option<Text> {
        let (setting, count) = (&self.chars_setting, self.included.len() + self.dropped.len());
        let chars = (self.chars_wanted > self.most_chars).then(|| format!("{setting} ≥ {}", self.chars_wanted));
        let skills = (count > self.most_skills).then(|| format!("skills.limits.maxSkillsInPrompt ≥ {count}"));
        let settings =
            Some(skills.into_iter().chain(chars).collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())?;
        Some(text!(
            "Disable the skills that nobody uses and shorten long descriptions, or set in openclaw.json: {settings}.",
            "停用没人用的 Skill、缩短过长的描述，或在 openclaw.json 中设置：{settings}。"
        ))
    }
}

impl<'a> Items<'a> {
    fn new(loaded: impl Iterator<Item = &'a Loaded>, homes: &[PathBuf], budget: usize) -> Self {
        let items: Vec<_> = loaded.map(|entry| (entry, location(&entry.path, homes))).collect();
        let mut bare = vec![0];
        for (entry, location) in &items {
            bare.push(bare[bare.len() - 1] + units(&element(&entry.name, None, location)));
        }
        Self { items, bare, budget }
    }

    /// Gives up the ends of descriptions first, then descriptions, then skills, and last the warning.
    fn fit(&self, count: usize) -> Layout {
        let fits = |layout: Layout| self.length(layout) <= self.budget;
        let whole = Layout { count, descriptions: Descriptions::Whole, warned: true };
        let most_bare = |warned| {
            let bare = |count| Layout { count, descriptions: Descriptions::Omitted, warned };
            bare((1..=count).rev().find(|&count| fits(bare(count))).unwrap_or(0))
        };
        if fits(whole) {
            return whole;
        }
        let mut layout = most_bare(true);
        if layout.count == 0 {
            if fits(Layout { warned: false, ..whole }) {
                return Layout { warned: false, ..whole };
            }
            layout = Some(most_bare(false)).filter(|unwarned| unwarned.count > 0).unwrap_or(layout);
        }
        let caps: Vec<Layout> = CAPS.map(|cap| Layout { descriptions: Descriptions::CutTo(cap), ..layout }).collect();
        caps[..caps.partition_point(|&layout| fits(layout))].last().copied().unwrap_or(layout)
    }

    fn length(&self, Layout { count, descriptions, warned }: Layout) -> usize {
        let described = |(entry, _): &(&Loaded, String)| {
            description(entry, descriptions).map_or(0, |text| units(&description_line(&text)))
        };
        let described: usize =
            if descriptions == Descriptions::Omitted { 0 } else { self.items[..count].iter().map(described).sum() };
        let block = if count == 0 {
            0
        } else {
            fixed::introduction(descriptions) + OPEN.len() + self.bare[count] + described + CLOSE.len()
        };
        let warning = if warned { fixed::warning(count, self.items.len(), descriptions) } else { 0 };
        warning + usize::from(warning > 0 && block > 0) + block
    }

    fn elements(&self, layout: Layout) -> Vec<String> {
        let item = |(entry, location): &(&Loaded, String)| {
            element(&entry.name, description(entry, layout.descriptions).as_deref(), location)
        };
        self.items[..layout.count].iter().map(item).collect()
    }
}

/// The lengths of OpenClaw's own sentences.
mod fixed {
    use super::Descriptions;

    /// With the line breaks around them.
    pub fn introduction(descriptions: Descriptions) -> usize {
        match descriptions {
            Descriptions::Whole => 332,
            Descriptions::CutTo(_) => 340,
            Descriptions::Omitted => 325,
        }
    }

    pub fn warning(included: usize, total: usize, descriptions: Descriptions) -> usize {
        let (alone, after_a_cut) = match descriptions {
            Descriptions::Whole => (0, 73),
            Descriptions::CutTo(_) => (102, 114),
            Descriptions::Omitted => (100, 112),
        };
        if included < total { after_a_cut + format!("{included}{total}").len() } else { alone }
    }
}

fn element(name: &str, description: Option<&str>, location: &str) -> String {
    let (name, description, location) =
        (xml(name), description.map(description_line).unwrap_or_default(), xml(location));
    format!("  <skill>\n    <name>{name}</name>\n{description}    <location>{location}</location>\n  </skill>\n")
}

fn description_line(description: &str) -> String {
    format!("    <description>{}</description>\n", xml(description))
}

fn description(entry: &Loaded, descriptions: Descriptions) -> Option<String> {
    let cap = match descriptions {
        Descriptions::Whole => return Some(entry.description.clone()),
        Descriptions::CutTo(cap) => cap,
        Descriptions::Omitted => return None,
    };
    let text = collapse(&entry.description);
    if units(&text) <= cap {
        return Some(text);
    }
    let mut used = "...".len();
    let fits = |c: &char| {
        used += c.len_utf16();
        used <= cap
    };
    Some(format!("{}...", text.chars().take_while(fits).collect::<String>().trim_end()))
}

fn collapse(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn location(path: &Path, homes: &[PathBuf]) -> String {
    let below_home =
        homes.iter().filter_map(|home| path.strip_prefix(home).ok()).min_by_key(|rest| rest.as_os_str().len());
    below_home.map_or_else(|| path.display().to_string(), |rest| format!("~/{}", rest.display()))
}

fn xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&apos;")
}

pub fn units(text: &str) -> usize {
    text.encode_utf16().count()
}
