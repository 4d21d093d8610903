//! Puts each skill in the category for which its words weigh most.

use rayon::prelude::*;

use super::clues::{HEADLINE_WORD, Passages, Scales, Strength};
use super::verdict::Verdict;
use crate::base::{Result, Text};
use crate::settings::Settings;
use crate::skills::Skill;

/// One word in the name or the first sentence, or two further on in the description.
const CLEAR_MATCH: u32 = HEADLINE_WORD;

/// The id of each skill's category, in order.
pub fn judge(settings: &Settings, skills: &[Skill]) -> Result<Vec<Verdict<String>>> {
    // Weighed apart, or a long phrase of a broad category would hide an operator's word inside it.
    let narrow = Group::new(settings, false)?;
    let broad = Group::new(settings, true)?;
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
        let (id, reason) = match best {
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
    Ok(skills
        .par_iter()
        .map(|skill| skill.memo.get_or("category", || verdict(skill)))
        .collect())
}

/// The broad categories, or all the others.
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
    fn new(settings: &'a Settings, broad: bool) -> Result<Self> {
        let members = || {
            settings
                .categories
                .iter()
                .filter(move |category| category.broad == broad)
        };
        let lists = members().enumerate().flat_map(|(at, category)| {
            [
                (at, Strength::Word, &category.words),
                (at, Strength::Hint, &category.hints),
            ]
        });
        let scales = Scales::new(&settings.evidence, lists)?;
        Ok(Self {
            ids: members().map(|category| category.id.as_str()).collect(),
            scales,
        })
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
        for (verdict, (id, description)) in judge(&Settings::with(rules), &skills)
            .unwrap()
            .iter()
            .zip(cases)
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
            ("special", "Dims the lights and starts a playlist."),
            ("special", "为新品写小红书笔记和推广文案。"),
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
                "special",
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
    fn the_evidence_names_the_heaviest_words_first() {
        let verdicts = judge(
            &Settings::with(""),
            &[described("weather", "Tides and weather.")],
        )
        .unwrap();
        let expected = Text {
            en: "it mentions weather, tide".into(),
            zh: "提到了：weather、tide".into(),
        };
        assert_eq!(verdicts[0].reason, expected);
    }
}
