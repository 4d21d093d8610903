//! The listing. Every name stays in it, and each description is kept whole or dropped.

use unicode_width::UnicodeWidthStr;

use super::budget::Budget;
use super::bundled;
use super::config::Config;
use super::loading::Offer;
use crate::agents::listing::{self, Descriptions, Listing, Shown, Unit};
use crate::base::Text;

/// Sets what each skill shows and costs.
pub fn fit(offers: &mut [Offer], config: &Config, budget: &Budget) -> Listing {
    let bundled = bundled::widths(config, |name| {
        offers.iter().any(|offer| offer.loaded.name == name)
    });
    let mut listed: Vec<&mut Offer> = offers
        .iter_mut()
        .filter(|offer| offer.loaded.status.is_for_the_model())
        .collect();
    let breaks = (listed.len() + bundled.len()).saturating_sub(1);
    let mut size = bundled.iter().sum::<usize>() + breaks;
    for offer in &mut listed {
        offer.loaded.shown = if offer.is_name_only {
            Shown::Bare
        } else {
            Shown::NameOnly
        };
        offer.loaded.cost = line(offer, false).width();
        size += offer.loaded.cost;
    }

    let mut size_wanted = size;
    let mut is_over = false;
    let score = |offer: &Offer| {
        config
            .scores
            .get(&offer.loaded.name)
            .copied()
            .unwrap_or(0.0)
    };
    let mut by_score: Vec<_> = listed
        .iter_mut()
        .filter(|offer| !offer.is_name_only)
        .collect();
    by_score.sort_by(|a, b| score(b).total_cmp(&score(a)));
    for offer in by_score {
        let more = line(offer, true).width().saturating_sub(offer.loaded.cost);
        size_wanted += more;
        if size + more <= budget.chars {
            size += more;
            offer.loaded.cost += more;
            offer.loaded.shown = Shown::Whole;
        } else {
            is_over = true;
        }
    }

    let lines: Vec<String> = listed
        .iter()
        .map(|offer| line(offer, offer.loaded.shown == Shown::Whole))
        .collect();
    Listing {
        text: lines.join("\n"),
        descriptions: if is_over {
            Descriptions::SomeDropped
        } else {
            Descriptions::Whole
        },
        size,
        size_wanted,
        budget: Some(listing::Budget {
            amount: budget.chars,
            ceiling: None,
            unit: Unit::Characters,
            assumption: Some(budget.assumption.clone()),
        }),
        most_skills: None,
        remedy: is_over.then(|| budget.remedy(size_wanted, config)),
        caveats: caveats(config, &bundled),
    }
}

fn line(offer: &Offer, is_described: bool) -> String {
    let mut line = format!("- {}", offer.loaded.name);
    if let Some(alias) = &offer.alias {
        line += &format!(" ({alias})");
    }
    if is_described {
        line += &format!(": {}", offer.loaded.description);
    }
    line
}

fn caveats(config: &Config, bundled: &[usize]) -> Vec<Text> {
    let mut caveats = Vec::new();
    if !bundled.is_empty() {
        let count = bundled.len();
        let size: usize = bundled.iter().sum();
        caveats.push(text!(
            "The entries that come with Claude Code 2.1.358 ({count}, with {size} characters) are counted, and not shown.",
            "Claude Code 2.1.358 自带的条目（{count} 条，{size} 个字符）已计入，但不显示。"
        ));
    }
    for rule in &config.choices.denied {
        let name = &rule.value;
        let file = rule.file.display();
        caveats.push(text!(
            "`Skill({name})` under `permissions.deny` in {file} refuses the call, and leaves the skill listed.",
            "{file} 中 `permissions.deny` 的 `Skill({name})` 会拒绝调用，但该 Skill 仍会列出。"
        ));
    }
    caveats.extend(config.problems.iter().cloned());
    caveats
}
