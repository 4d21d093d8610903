//! The list of skills in an OpenClaw agent's prompt, fitted to its budget as OpenClaw fits it.
//! Lengths are in UTF-16 units, as JavaScript counts them.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::Installation;
use crate::agents::openclaw::config::AgentConfig;
use crate::agents::view::Loaded;
use crate::base::{Text, paths};

const OPEN: &str = "<available_skills>\n";
const CLOSE: &str = "</available_skills>";
/// The bounds of the one length that all shortened descriptions are cut to.
const CAPS: std::ops::RangeInclusive<usize> = 4..=220;

use crate::agents::listing::{Budget, Descriptions, Listing, Shown};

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

/// Returns the listing, and notes in each of `loaded` how much of it is shown.
pub fn fit(loaded: &mut [Loaded], install: &Installation, agent: &AgentConfig) -> Listing {
    let limits = &install.config.limits;
    let budget = agent.prompt_chars.unwrap_or(limits.prompt_chars);
    let offered = loaded
        .iter()
        .filter(|entry| entry.status.is_for_the_model());
    let items = Items::new(offered, &install.paths.user_homes, budget);
    let count = items.items.len();
    let layout = items.fit(limits.prompt_skills.min(count));
    let size = Some(items.length(layout))
        .filter(|&size| size <= budget)
        .unwrap_or(0);
    let size_wanted = items.length(Layout {
        count,
        descriptions: Descriptions::Whole,
        warned: true,
    });
    let elements = items.elements(layout);
    let caveats = caveats(
        items
            .items
            .iter()
            .any(|(entry, _)| !entry.status.nodes.is_empty()),
    );

    let offered = loaded
        .iter_mut()
        .filter(|entry| entry.status.is_for_the_model());
    for (position, entry) in offered.enumerate() {
        match elements.get(position) {
            Some(element) => {
                entry.cost = units(element);
                entry.shown = shown(entry, layout.descriptions);
            }
            None => entry.shown = Shown::Dropped,
        }
    }

    let mut settings = Vec::new();
    if count > limits.prompt_skills {
        settings.push(format!("skills.limits.maxSkillsInPrompt ≥ {count}"));
    }
    if size_wanted > budget {
        settings.push(format!("{} ≥ {size_wanted}", budget_setting(agent)));
    }
    Listing {
        text: if elements.is_empty() {
            String::new()
        } else {
            format!("{OPEN}{}{CLOSE}", elements.concat())
        },
        descriptions: layout.descriptions,
        size,
        size_wanted,
        budget: Some(Budget::characters(budget)),
        most_skills: Some(limits.prompt_skills),
        remedy: (!settings.is_empty()).then(|| remedy(&settings.join(", "))),
        caveats,
    }
}

fn shown(entry: &Loaded, descriptions: Descriptions) -> Shown {
    let is_cut = |cap| units(&collapse(&entry.description)) > cap;
    match (descriptions, description(entry, descriptions)) {
        (_, None) => Shown::NameOnly,
        (Descriptions::CutTo(cap), Some(text)) if is_cut(cap) => Shown::Shortened(text),
        _ => Shown::Whole,
    }
}

fn budget_setting(agent: &AgentConfig) -> String {
    match agent.prompt_chars {
        Some(_) => format!(
            "agents.entries.{}.skillsLimits.maxSkillsPromptChars",
            agent.id
        ),
        None => "skills.limits.maxSkillsPromptChars".to_owned(),
    }
}

fn remedy(settings: &str) -> Text {
    text!(
        "Disable the skills that nobody uses and shorten long descriptions, or set in openclaw.json: {settings}.",
        "停用没人用的 Skill、缩短过长的描述，或在 openclaw.json 中设置：{settings}。"
    )
}

fn caveats(uses_nodes: bool) -> Vec<Text> {
    let mut caveats = Vec::new();
    if uses_nodes {
        caveats.push(text!(
            "This holds while the nodes in rules.toml are connected; OpenClaw then also adds a note about them if there is room.",
            "以上以 rules.toml 中的节点在线为前提；此时若有空间，OpenClaw 还会加一句关于节点的说明。"
        ));
    }
    caveats.push(text!(
        "For a model with a small context, OpenClaw may cut descriptions further.",
        "若模型的上下文较小，OpenClaw 还可能进一步截短描述。"
    ));
    caveats
}

impl<'a> Items<'a> {
    fn new(loaded: impl Iterator<Item = &'a Loaded>, homes: &[PathBuf], budget: usize) -> Self {
        let measured = Vec::from_iter(loaded).into_par_iter().map(|entry| {
            let location = location(&entry.path, homes);
            let length = units(&element(&entry.name, None, &location));
            ((entry, location), length)
        });
        let (items, lengths): (Vec<_>, Vec<usize>) = measured.unzip();
        let mut bare = vec![0];
        for length in lengths {
            bare.push(bare[bare.len() - 1] + length);
        }
        Self {
            items,
            bare,
            budget,
        }
    }

    /// Gives up the ends of descriptions first, then descriptions, then skills, and last the warning.
    fn fit(&self, count: usize) -> Layout {
        let fits = |layout: Layout| self.length(layout) <= self.budget;
        let whole = Layout {
            count,
            descriptions: Descriptions::Whole,
            warned: true,
        };
        let most_bare = |warned| {
            let bare = |count| Layout {
                count,
                descriptions: Descriptions::Omitted,
                warned,
            };
            bare(
                (1..=count)
                    .rev()
                    .find(|&count| fits(bare(count)))
                    .unwrap_or(0),
            )
        };
        if fits(whole) {
            return whole;
        }
        let mut layout = most_bare(true);
        if layout.count == 0 {
            if fits(Layout {
                warned: false,
                ..whole
            }) {
                return Layout {
                    warned: false,
                    ..whole
                };
            }
            layout = Some(most_bare(false))
                .filter(|unwarned| unwarned.count > 0)
                .unwrap_or(layout);
        }
        let caps: Vec<Layout> = CAPS
            .map(|cap| Layout {
                descriptions: Descriptions::CutTo(cap),
                ..layout
            })
            .collect();
        caps[..caps.partition_point(|&layout| fits(layout))]
            .last()
            .copied()
            .unwrap_or(layout)
    }

    fn length(
        &self,
        Layout {
            count,
            descriptions,
            warned,
        }: Layout,
    ) -> usize {
        let described = |(entry, _): &(&Loaded, String)| {
            description(entry, descriptions).map_or(0, |text| units(&description_line(&text)))
        };
        let described: usize = if descriptions == Descriptions::Omitted {
            0
        } else {
            self.items[..count].par_iter().map(described).sum()
        };
        let block = if count == 0 {
            0
        } else {
            fixed::introduction(descriptions)
                + OPEN.len()
                + self.bare[count]
                + described
                + CLOSE.len()
        };
        let warning = if warned {
            fixed::warning(count, self.items.len(), descriptions)
        } else {
            0
        };
        warning + usize::from(warning > 0 && block > 0) + block
    }

    fn elements(&self, layout: Layout) -> Vec<String> {
        let item = |(entry, location): &(&Loaded, String)| {
            element(
                &entry.name,
                description(entry, layout.descriptions).as_deref(),
                location,
            )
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
            _ => 325,
        }
    }

    pub fn warning(included: usize, total: usize, descriptions: Descriptions) -> usize {
        let (alone, after_a_cut) = match descriptions {
            Descriptions::Whole => (0, 73),
            Descriptions::CutTo(_) => (102, 114),
            _ => (100, 112),
        };
        if included < total {
            after_a_cut + format!("{included}{total}").len()
        } else {
            alone
        }
    }
}

fn element(name: &str, description: Option<&str>, location: &str) -> String {
    let name = xml(name);
    let description = description.map(description_line).unwrap_or_default();
    let location = xml(location);
    format!(
        "  <skill>\n    <name>{name}</name>\n{description}    <location>{location}</location>\n  </skill>\n"
    )
}

fn description_line(description: &str) -> String {
    format!("    <description>{}</description>\n", xml(description))
}

fn description(entry: &Loaded, descriptions: Descriptions) -> Option<String> {
    let cap = match descriptions {
        Descriptions::Whole => return Some(entry.description.clone()),
        Descriptions::CutTo(cap) => cap,
        _ => return None,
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
    Some(format!(
        "{}...",
        text.chars().take_while(fits).collect::<String>().trim_end()
    ))
}

fn collapse(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn location(path: &Path, homes: &[PathBuf]) -> String {
    let below_home = homes
        .iter()
        .filter_map(|home| path.strip_prefix(home).ok())
        .min_by_key(|rest| rest.as_os_str().len());
    below_home.map_or_else(
        || path.display().to_string(),
        |rest| format!("~/{}", paths::slashed(rest)),
    )
}

fn xml(text: &str) -> String {
    if !text
        .bytes()
        .any(|byte| matches!(byte, b'&' | b'<' | b'>' | b'"' | b'\''))
    {
        return text.to_owned();
    }
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&apos;")
}

fn units(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else {
        text.encode_utf16().count()
    }
}
