//! Tells the skills that anyone can ask for from internal tools.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::clues::{self, HEADLINE_WORD, Passages, Scales, Strength, Tally};
use super::verdict::Verdict;
use crate::base::{Result, Text};
use crate::settings::Settings;
use crate::settings::classes::Visibility::{self, Internal, User};
use crate::skills::frontmatter::strings;
use crate::skills::{Skill, manifest};
use crate::text::phrases::Phrases;
use crate::text::{escape, words};

/// The lead that internal evidence needs, so that a stray hint takes no guide away.
const MARGIN: u32 = HEADLINE_WORD * 3 / 4;
/// A helper phrase decides anywhere in the description, but not when the body merely mentions one.
const DECLARED: u32 = HEADLINE_WORD / 2;
/// What each dependent skill adds. Only two count, since popular everyday skills are built on too.
const DEPENDENT: u32 = MARGIN;
const DEPENDENTS_COUNTED: usize = 2;

/// The keys of frontmatter or its `metadata` that list needed skills, directly or under `skills`.
const DEPENDENCY_KEYS: [&str; 4] = ["requires", "dependencies", "depends", "depends_on"];

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Everyday,
    Technical,
    /// The author's own word that people are not meant to ask for the skill.
    Helper,
}

/// Each skill's visibility, in order.
pub fn judge(settings: &Settings, skills: &[Skill]) -> Result<Vec<Verdict<Visibility>>> {
    let rule = &settings.visibility;
    let topics = settings.categories.iter().filter(|category| category.broad);
    let lists = topics
        .map(|category| (Side::Everyday, Strength::Word, &category.words))
        .chain([
            (Side::Everyday, Strength::Word, &rule.user.words),
            (Side::Everyday, Strength::Hint, &rule.user.hints),
            (Side::Technical, Strength::Word, &rule.internal.words),
            (Side::Technical, Strength::Hint, &rule.internal.hints),
            (Side::Helper, Strength::Word, &rule.helper_phrases),
        ]);
    let (scales, dependents) = rayon::join(
        || Scales::new(&settings.evidence, lists),
        || dependents(&rule.dependency_phrases, skills),
    );
    let dependents = dependents?;
    let judge_one = |skill: &Skill| {
        let names = [&skill.name, &skill.dirname].into_iter();
        let needed_by: BTreeSet<&str> = names
            .filter_map(|name| dependents.get(name.as_str()))
            .flatten()
            .copied()
            .collect();
        skill.memo.get_or(("visibility", &needed_by), || {
            verdict(&scales.weigh(&Passages::of(skill)), &needed_by)
        })
    };
    Ok(skills.par_iter().map(judge_one).collect())
}

fn verdict(tally: &Tally<Side>, needed_by: &BTreeSet<&str>) -> Verdict<Visibility> {
    if tally.weight(Side::Helper) >= DECLARED {
        let said = tally.words(Side::Helper);
        return Verdict::new(
            Internal,
            text!("it says that it is a helper: {said}", "它自述为辅助 Skill：{said}"; said),
        );
    }
    let dependence: u32 = needed_by
        .iter()
        .take(DEPENDENTS_COUNTED)
        .map(|_| DEPENDENT)
        .sum();
    // Everyday words count half, because tools for developers name everyday things too: "video in React".
    let outweighs = |weight: u32| weight + dependence >= MARGIN + tally.weight(Side::Everyday) / 2;
    // How a skill is built is not who it is for: where it names an everyday job, its body alone can't overrule that.
    let only_plumbing =
        tally.stated(Side::Everyday) > 0 && tally.stated(Side::Technical) + dependence < MARGIN;
    let internal = outweighs(tally.weight(Side::Technical)) && !only_plumbing;
    let technical = tally.words(Side::Technical);
    let everyday = tally.words(Side::Everyday);
    let names: Vec<_> = needed_by
        .iter()
        .map(|name| words::clip(&escape::line(name), 40))
        .collect();
    let names = Text::list(&names, DEPENDENTS_COUNTED);
    let reason = match (internal, technical.is_empty()) {
        (true, true) => text!("other skills need it: {names}", "被其他 Skill 依赖：{names}"; names),
        (true, false) if names.is_empty() => {
            text!("technical words: {technical}", "技术用语：{technical}"; technical)
        }
        (true, false) => text!(
            "technical words: {technical}; other skills need it: {names}",
            "技术用语：{technical}；被其他 Skill 依赖：{names}";
            technical, names
        ),
        (false, true) if everyday.is_empty() => {
            text!("nothing marks it as internal", "没有迹象表明它是内部工具")
        }
        (false, true) => text!("everyday words: {everyday}", "日常用语：{everyday}"; everyday),
        (false, false) if everyday.is_empty() => {
            text!("too little is technical: only {technical}", "技术用语太少，只有：{technical}"; technical)
        }
        (false, false) => text!(
            "everyday words: {everyday}; too little is technical: {technical}",
            "日常用语：{everyday}；技术用语不足：{technical}";
            everyday, technical
        ),
    };
    Verdict::new(if internal { Internal } else { User }, reason)
}

/// For each name or folder name, the names of the other skills that need it.
fn dependents<'a>(
    phrases: &[String],
    skills: &'a [Skill],
) -> Result<HashMap<&'a str, Vec<&'a str>>> {
    let phrases = Phrases::new(phrases)?;
    let known: HashSet<&str> = skills
        .iter()
        .flat_map(|skill| [skill.name.as_str(), skill.dirname.as_str()])
        .collect();
    let needs = |skill: &'a Skill| {
        let names: Vec<String> = skill.memo.get_or("needed-skills", || {
            let texts = [clues::description(skill), clues::opening(skill)];
            let mentioned = texts
                .into_iter()
                .flat_map(|text| mentioned_needs(text, &phrases));
            declared_needs(skill)
                .into_iter()
                .chain(mentioned.map(str::to_owned))
                .collect()
        });
        let others = names
            .iter()
            .map(String::as_str)
            .filter(|name| *name != skill.name && *name != skill.dirname);
        others
            .filter_map(|name| Some((*known.get(name)?, skill.name.as_str())))
            .collect::<Vec<_>>()
    };
    let mut dependents = HashMap::<_, Vec<_>>::default();
    for (needed, by) in skills.par_iter().flat_map_iter(needs).collect::<Vec<_>>() {
        dependents.entry(needed).or_default().push(by);
    }
    Ok(dependents)
}

fn declared_needs(skill: &Skill) -> Vec<String> {
    let metadata = manifest::metadata(&skill.front);
    let namespaces = metadata
        .as_object()
        .into_iter()
        .flat_map(|namespaces| namespaces.values());
    let blocks = namespaces
        .chain([&metadata])
        .filter_map(|block| block.as_object())
        .chain([&skill.front.values]);
    let lists =
        blocks.flat_map(|block| DEPENDENCY_KEYS.into_iter().filter_map(|key| block.get(key)));
    lists
        .flat_map(|list| strings(Some(list.get("skills").unwrap_or(list))))
        .collect()
}

/// The possible names after each dependency phrase, to the end of its sentence.
fn mentioned_needs<'a>(text: &'a str, phrases: &Phrases) -> Vec<&'a str> {
    let mut names = Vec::new();
    for phrase in phrases.find(text) {
        let line = text[phrase.end..]
            .split(['\n', '。'])
            .next()
            .unwrap_or_default();
        let sentence = line.split(". ").next().unwrap_or_default();
        let pieces = || {
            sentence
                .split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_')
                .filter(|piece| !piece.is_empty())
        };
        // A plain word such as "weather" is a name only before "skill", as also in `weather/SKILL.md`.
        let is_name = |(piece, next): &(&str, &str)| {
            piece.contains('-') || next.eq_ignore_ascii_case("skill") || next.starts_with("技能")
        };
        names.extend(
            pieces()
                .zip(pieces().skip(1).chain([""]))
                .filter(is_name)
                .map(|(piece, _)| piece),
        );
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::clues::described;

    fn assert_all(rules: &str, expected: Visibility, descriptions: &[&str]) {
        let skills: Vec<Skill> = descriptions
            .iter()
            .map(|description| described("sample", description))
            .collect();
        for (verdict, description) in judge(&Settings::with(rules), &skills)
            .unwrap()
            .iter()
            .zip(descriptions)
        {
            assert_eq!(
                verdict.value, expected,
                "{description} {:?}",
                verdict.reason
            );
        }
    }

    #[test]
    fn everyday_jobs_are_for_users_whatever_runs_underneath() {
        let descriptions = [
            "Manage reminders from the terminal with a CLI. Needs Python and an API key.",
            "Emails you a digest of the news, with a section on GitHub.",
            "Counts jars. Do not use for Docker, Kubernetes or debugging.",
            "通过命令行脚本调用接口，查询快递和天气。",
            "帮客户开发票，核对股票代码。",
            "Counts jars.",
            "Tells the weather through a GraphQL backend.",
            "查询快递，底层使用云函数和 Redis。",
        ];
        assert_all("", User, &descriptions);
    }

    #[test]
    fn plumbing_in_the_body_does_not_hide_an_everyday_job() {
        let body = "Deployed with Docker behind nginx on a VPS. Keeps state in Redis and Postgres; debug over SSH.";
        let skills = ["Shows the lunch recipe.", "Helps."].map(|description| {
            Skill::sample(
                "a",
                &format!("---\ndescription: {description}\n---\n{body}"),
            )
        });
        let verdicts = judge(&Settings::with(""), &skills).unwrap();
        assert_eq!([verdicts[0].value, verdicts[1].value], [User, Internal]);
    }

    #[test]
    fn work_for_developers_and_for_the_agent_is_internal() {
        let descriptions = [
            "Finds slow Postgres queries and proposes indexes.",
            "Render a video from React components.",
            "Keeps long-term memory for the agent between sessions.",
            "排查容器部署失败的原因。",
            "審查程式碼並重構。",
            "Builds a calendar in React and TypeScript, and deploys it with Docker.",
            "用无头浏览器点击页面、填写表单。",
        ];
        assert_all("", Internal, &descriptions);
    }

    #[test]
    fn the_authors_own_word_outweighs_any_topic() {
        let descriptions = [
            "Formats email, calendar and PDF text. Not user-facing.",
            "整理合同、表格和文档，不单独使用。",
        ];
        assert_all("", Internal, &descriptions);
    }

    #[test]
    fn operators_add_and_remove_words() {
        let rules = "[visibility.internal]\nwords = ['jar', '!sql']";
        assert_all(rules, Internal, &["Counts jars."]);
        assert_all(rules, User, &["Answers questions in SQL."]);
    }

    #[test]
    fn a_skill_that_others_need_leans_internal() {
        let needs = [
            "---\nrequires:\n  skills: [jars, weather]\n---\n",
            "---\nmetadata: {\"openclaw\": {\"dependencies\": [\"jars\", \"weather\"]}}\n---\n",
            "Requires the `jars` skill and the weather skill.",
            "使用前必须先读取 ../jars/SKILL.md 和 ../weather/SKILL.md。",
        ];
        for text in needs {
            let skills = [
                described("jars", "Counts jars."),
                described("weather", "Tells the weather."),
                Skill::sample("jam", text),
            ];
            let verdicts = judge(&Settings::with(""), &skills).unwrap();
            assert_eq!(
                [verdicts[0].value, verdicts[1].value],
                [Internal, User],
                "{text}"
            );
            assert_eq!(verdicts[0].reason.en, "other skills need it: jam");
        }
    }

    #[test]
    fn a_plain_word_or_a_skills_own_name_is_no_dependency() {
        let skills = [
            Skill::sample("jars", "Requires the jars skill."),
            Skill::sample("jam", "Requires clean jars."),
        ];
        assert_eq!(judge(&Settings::with(""), &skills).unwrap()[0].value, User);
    }
}
