//! Puts each skill in the category for which its words weigh most.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::clues::{HEADLINE_WORD, Passages, Scales, Strength};
use super::verdict::Verdict;
use crate::base::Text;
use crate::settings::Settings;
use crate::settings::classes::Category;
use crate::skills::Skill;

/// One word in the name or the first sentence, or two further on in the description.
const CLEAR_MATCH: u32 = HEADLINE_WORD;

/// The id of each skill's category, in order.
pub fn judge(settings: &Settings, skills: &[Skill]) -> Vec<Verdict<String>> {
    // Weighed apart, or a long phrase of a broad category would hide an operator's word inside it.
    let narrow = Group::of_categories(settings, false);
    let broad = Group::of_categories(settings, true);
    let mut divisions = HashMap::new();
    for category in &settings.categories {
        if let Some(division) = Division::of(settings, category) {
            divisions.insert(category.id.as_str(), division);
        }
    }
    let fallback = broad
        .ids
        .last()
        .or(narrow.ids.last())
        .copied()
        .unwrap_or_default();
    let verdict = |skill| {
        let passages = Passages::of(skill);
        let best = match narrow.best(&passages) {
            Some(clear) if clear.weight >= CLEAR_MATCH => Some(clear),
            faint => broad
                .best(&passages)
                .into_iter()
                .chain(faint)
                .max_by_key(|found| found.weight),
        };
        let division = divisions.get(best.as_ref().map_or(fallback, |found| found.id));
        let part = division.and_then(|division| division.part(&passages));
        let (id, reason) = match part.or(best) {
            Some(Match { id, words, .. }) => {
                (id, text!("it mentions {words}", "提到了：{words}"; words))
            }
            None => (
                fallback,
                text!("it uses no category's words", "没有提到任何分类的词"),
            ),
        };
        Verdict::new(id.to_owned(), reason)
    };
    skills
        .par_iter()
        .map(|skill| skill.memo.get_or("category", || verdict(skill)))
        .collect()
}

/// Shares out a category's skills among the categories that are `within` it.
struct Division<'a> {
    /// The category's words that no part has, such as an operator's additions.
    rest: Group<'a>,
    parts: Group<'a>,
}

impl<'a> Division<'a> {
    fn of(settings: &'a Settings, whole: &'a Category) -> Option<Self> {
        let mut parts = Vec::new();
        for category in &settings.categories {
            if let Some(within) = category
                .within
                .as_ref()
                .filter(|within| within.category == whole.id)
            {
                parts.push(Member {
                    id: &category.id,
                    words: within.words.clone(),
                    hints: within.hints.clone(),
                });
            }
        }
        if parts.is_empty() {
            return None;
        }
        let taken: HashSet<&String> = parts
            .iter()
            .flat_map(|part| part.words.iter().chain(&part.hints))
            .collect();
        let rest = Member {
            id: &whole.id,
            words: whole
                .words
                .iter()
                .filter(|word| !taken.contains(word))
                .cloned()
                .collect(),
            hints: Vec::new(),
        };
        Some(Self {
            rest: Group::new(settings, &[rest]),
            parts: Group::new(settings, &parts),
        })
    }

    fn part(&self, passages: &Passages) -> Option<Match<'a>> {
        let part = self.parts.best(passages)?;
        let rest = self.rest.best(passages).map_or(0, |found| found.weight);
        (part.weight >= CLEAR_MATCH && rest < CLEAR_MATCH).then_some(part)
    }
}

struct Member<'a> {
    id: &'a str,
    words: Vec<String>,
    hints: Vec<String>,
}

/// Categories that are weighed against each other.
struct Group<'a> {
    ids: Vec<&'a str>,
    scales: Scales<usize>,
}

struct Match<'a> {
    id: &'a str,
    weight: u32,
    words: Text,
}

impl<'a> Group<'a> {
    /// The broad categories, or all the others.
    fn of_categories(settings: &'a Settings, broad: bool) -> Self {
        let members: Vec<Member> = settings
            .categories
            .iter()
            .filter(|category| category.broad == broad)
            .map(|category| Member {
                id: &category.id,
                words: category.words.clone(),
                hints: category.hints.clone(),
            })
            .collect();
        Self::new(settings, &members)
    }

    fn new(settings: &Settings, members: &[Member<'a>]) -> Self {
        let lists = members.iter().enumerate().flat_map(|(at, category)| {
            [
                (at, Strength::Word, &category.words),
                (at, Strength::Hint, &category.hints),
            ]
        });
        let scales = Scales::new(&settings.evidence, lists);
        Self {
            ids: members.iter().map(|member| member.id).collect(),
            scales,
        }
    }

    /// Of two that weigh the same, the earlier wins.
    fn best(&self, passages: &Passages) -> Option<Match<'a>> {
        if self.ids.is_empty() {
            return None;
        }
        let tally = self.scales.weigh(passages);
        let weights = (0..self.ids.len()).rev().map(|at| (at, tally.weight(at)));
        let (at, weight) = weights.max_by_key(|&(_, weight)| weight)?;
        (weight > 0).then(|| Match {
            id: self.ids[at],
            weight,
            words: tally.words(at),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::clues::described;

    fn assert_categories(rules: &str, cases: &[(&str, &str)]) {
        let skills: Vec<Skill> = cases
            .iter()
            .map(|(_, description)| described("sample", description))
            .collect();
        for (verdict, (id, description)) in judge(&Settings::with(rules), &skills).iter().zip(cases)
        {
            assert_eq!(verdict.value, *id, "{description} {:?}", verdict.reason);
        }
    }

    #[test]
    fn the_built_in_categories_work_in_both_languages() {
        let cases = [
            (
                "office",
                "Search your inbox and turn emails into reminders.",
            ),
            ("office", "安排会议、查看日程并发送提醒。"),
            (
                "documents",
                "Merge PDFs and pull their tables into a spreadsheet.",
            ),
            ("documents", "审查租赁合同，逐条给出修改意见。"),
            (
                "information",
                "Shows the next bus and tram departures from a stop.",
            ),
            ("information", "查看个股行情和最新研报。"),
            ("media", "Trims a video and adds subtitles."),
            ("media", "生成海报和插画。"),
            ("marketing", "Plans an SEO campaign."),
            ("marketing", "为新品写小红书笔记和推广文案。"),
            ("life", "Dims the lights and sets the thermostat."),
            ("life", "按现有食材推荐菜谱。"),
            ("money", "Keeps your budget and tracks spending."),
            ("money", "帮你记账并计算个税。"),
            ("learning", "Makes flashcards for an exam."),
            ("learning", "整理错题，制定备考计划。"),
            ("special", "Gives legal advice."),
            ("special", "Checks the health of a launch."),
        ];
        assert_categories("", &cases);
    }

    #[test]
    fn the_weight_decides_and_not_the_first_word() {
        let cases = [
            (
                "information",
                "Email yourself the weather, the air quality and the headlines.",
            ),
            (
                "life",
                "Suggests recipes. Do not use for calendars, meetings, email or reminders.",
            ),
        ];
        assert_categories("", &cases);
    }

    #[test]
    fn an_operators_category_wins_a_clear_match_but_not_a_passing_mention() {
        let cases = [
            (
                "legal",
                "Contract review for PDF and Word documents, with notes and a spreadsheet of risks.",
            ),
            ("legal", "审查合同文档，导出表格和笔记。"),
            (
                "office",
                "Books meetings in your calendar. Handy before signing a contract.",
            ),
        ];
        assert_categories(
            "[[category]]\nid = 'legal'\ntitle = 'Legal'\nwords = ['contract', '合同']",
            &cases,
        );
    }

    #[test]
    fn a_skill_that_matches_nothing_goes_to_the_last_broad_category() {
        assert_categories("[[category]]\nid = 'ours'", &[("special", "Counts jars.")]);
        assert_categories(
            "[[category]]\nid = 'special'\nenabled = false",
            &[("information", "Counts jars.")],
        );
    }

    #[test]
    fn an_operators_changes_to_special_hold_for_its_parts() {
        let special = "[[category]]\nid = 'special'\n";
        assert_categories(
            &format!("{special}words = ['karaoke']"),
            &[("special", "Finds karaoke songs, music and video.")],
        );
        assert_categories("", &[("media", "Trims a video for a report.")]);
        assert_categories(
            &format!("{special}words = ['!video']"),
            &[("documents", "Trims a video for a report.")],
        );
        assert_categories(
            &format!("{special}enabled = false"),
            &[("information", "Trims a video.")],
        );
        assert_categories(
            "[[category]]\nid = 'media'\nenabled = false",
            &[("special", "Trims a video.")],
        );
    }

    #[test]
    fn an_operators_category_with_the_id_of_a_part_still_wins_a_clear_match() {
        assert_categories(
            "[[category]]\nid = 'media'\nwords = ['press release']",
            &[(
                "media",
                "Emails a press release to your contacts before a meeting.",
            )],
        );
    }

    #[test]
    fn the_evidence_names_the_heaviest_words_first() {
        let verdicts = judge(
            &Settings::with(""),
            &[described("weather", "Tides and weather.")],
        );
        let expected = Text {
            en: "it mentions weather, tide".into(),
            zh: "提到了：weather、tide".into(),
        };
        assert_eq!(verdicts[0].reason, expected);
    }
}
