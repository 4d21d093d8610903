//! The overlap rule as its callers see it.

use super::*;
use crate::rules::verdict::{Advice, Level};

type Sample = (&'static str, &'static str);

const FORECAST: Sample = (
    "forecast",
    "Tells you the weather for any city, today and for the week ahead.",
);
const UMBRELLA: Sample = (
    "umbrella-check",
    "Will it rain? Gives the weather forecast and temperature where you are.",
);
const TIANQI: Sample = ("tianqi", "查询各地天气预报和气温。");
const TODOIST: Sample = (
    "todoist",
    "Add, list and complete tasks in Todoist. Use when the user says \"add a task\".",
);
const TICKTICK: Sample = (
    "ticktick",
    "Add, list and complete tasks in TickTick. Use when the user says 'Add a task'.",
);
const LARK_CALENDAR: Sample = (
    "feishu-calendar",
    "飞书日历：通过飞书开放平台查看和创建日程。",
);
const LARK_SHEETS: Sample = (
    "feishu-sheets",
    "飞书电子表格：通过飞书开放平台查看和创建工作表。",
);
const ALL: [Sample; 7] = [
    FORECAST,
    TODOIST,
    LARK_CALENDAR,
    UMBRELLA,
    TICKTICK,
    LARK_SHEETS,
    TIANQI,
];

fn skill((name, description): (&str, &str)) -> Skill {
    Skill::sample(
        name,
        &format!("---\nname: {name}\ndescription: |\n  {description}\n---\n\n# {name}\n"),
    )
}

fn all_pairs(rules: &str, skills: &[Skill]) -> Vec<Pair> {
    pairs(&Settings::with(rules), skills, &vec![true; skills.len()])
}

fn level(rules: &str, a: Sample, b: Sample) -> Option<Level> {
    all_pairs(rules, &[skill(a), skill(b)])
        .first()
        .map(|pair| pair.level)
}

#[test]
fn a_paraphrase_and_a_translation_are_only_similar() {
    assert_eq!(level("", FORECAST, UMBRELLA), Some(Level::Partial));
    let pair = &all_pairs("", &[skill(FORECAST), skill(TIANQI)])[0];
    assert_eq!(
        (pair.level, pair.shared.en.as_str(), pair.shared.zh.as_str()),
        (Level::Partial, "weather", "天气")
    );
}

#[test]
fn the_same_job_elsewhere_is_partial() {
    let skills = [skill(TODOIST), skill(TICKTICK)];
    let pair = &all_pairs("", &skills)[0];
    assert_eq!(pair.level, Level::Partial);
    assert_eq!(pair.shared.en, "to-do lists; both answer to “Add a task”");
    for (_, description) in [TODOIST, TICKTICK] {
        assert!(
            pair.differences_in_words(&skills)
                .en
                .contains(description.trim_end_matches('.'))
        );
    }
    assert_eq!(
        pair.advice_in_words(&skills).en,
        "Similar: compare them with `skill-guardian diff ticktick --against todoist`."
    );
}

#[test]
fn one_job_is_high_on_one_service_or_with_one_trigger() {
    let client = (
        "todoist-tasks",
        "Todoist from a terminal: list overdue tasks, add new ones with labels and complete them.",
    );
    let pair = &all_pairs("", &[skill(TODOIST), skill(client)])[0];
    assert_eq!((pair.level, pair.basis), (Level::High, Basis::Rules));
    assert_eq!(pair.advice, Advice::Merge);
    let one = (
        "forecast",
        "Tells you the weather for any city. Use when the user says \"will it rain\".",
    );
    let other = (
        "skies",
        "Weather forecast and temperature. Triggers: \"will it rain\".",
    );
    assert_eq!(level("", one, other), Some(Level::High));
}

#[test]
fn the_parts_of_a_kit_raise_no_alert() {
    let kits = [
        [
            ("notes-save", "Saves the working notes of this project."),
            (
                "notes-restore",
                "Restores the working notes of this project.",
            ),
        ],
        [
            (
                "sky-router",
                "Weather forecast for any city. Hands over to city-forecast.",
            ),
            ("city-forecast", "Gives the weather forecast for a city."),
        ],
        [
            (
                "acme",
                "Weather forecast for any city. For rain, run acme-rain.",
            ),
            (
                "acme-rain",
                "Gives the weather forecast for a city, hour by hour.",
            ),
        ],
    ];
    for [a, b] in kits {
        assert_eq!(level("", a, b), None, "{}", a.0);
        // They do read alike, and a model still gets to judge them.
        assert!(level("[overlap]\nhigh = 0.5", a, b).is_some(), "{}", a.0);
        assert_eq!(shortlist_of_first("", &[a, b]), [b.0]);
    }
}

#[test]
fn a_threshold_that_was_set_goes_by_the_score_but_advises_no_merge() {
    let pair = &all_pairs(
        "[overlap]\nhigh = 0.75",
        &[skill(FORECAST), skill(UMBRELLA)],
    )[0];
    assert_eq!(pair.level, Level::High);
    assert_eq!(pair.advice, Advice::Compare);
}

#[test]
fn a_vendor_a_trigger_or_an_excluded_job_is_not_enough() {
    assert_eq!(level("", LARK_CALENDAR, LARK_SHEETS), None);
    let exam = (
        "exam-marks",
        "Marks a finished exam. Use when the user says \"how did I do\".",
    );
    assert_eq!(
        level(
            "",
            exam,
            (
                "run-log",
                "Rates a workout. Use when the user says \"how did I do\"."
            )
        ),
        None
    );
    assert_eq!(
        level(
            "",
            FORECAST,
            (
                "tides",
                "Tide tables. Not for the weather, rain or a weather forecast."
            )
        ),
        None
    );
}

#[test]
fn a_copy_is_high_though_the_lexicon_does_not_know_its_job() {
    let kiln = ("kiln", "Works out firing curves for stoneware glazes.");
    let pair = &all_pairs("", &[skill(kiln), skill(kiln)])[0];
    assert_eq!(pair.level, Level::High);
    assert!(pair.shared.en.contains("firing curves"));
    assert!(matches!(
        pair.differences,
        Differences::Measured(Likeness::Identical)
    ));
}

#[test]
fn copies_rank_above_rewrites_and_say_what_they_are() {
    let edited = Skill::sample(
        "forecast",
        &format!(
            "---\nname: forecast\ndescription: {}\n---\nBe brief.",
            FORECAST.1
        ),
    );
    let others = [
        skill(FORECAST),
        skill(("skies", FORECAST.1)),
        edited,
        skill(UMBRELLA),
    ];
    let found = others.map(|other| {
        let skills = [skill(FORECAST), other];
        let pair = &all_pairs("", &skills)[0];
        (pair.score, pair.differences_in_words(&skills).en)
    });
    assert!(found.is_sorted_by(|a, b| a.0 > b.0) && found[3].0 < 0.9);
    for ((_, differences), said) in found
        .iter()
        .zip(["identical", "renamed copy", "edited copy"])
    {
        assert!(differences.contains(said), "{differences}");
    }
}

#[test]
fn siblings_from_one_template_are_not_high() {
    let sibling = |theme: &str| {
        let description = format!(
            "Create a presentation from the {theme} template, keeping its slide layouts and fonts."
        );
        skill((&format!("{theme}-slides"), &description))
    };
    assert_eq!(
        all_pairs("", &[sibling("wedding"), sibling("funeral")])[0].level,
        Level::Partial
    );
}

#[test]
fn an_alert_names_no_job_that_was_only_hinted_at() {
    let finder = (
        "finder",
        "Fast search over a folder of Markdown, with ranking by BM25.",
    );
    let pair = &all_pairs("", &[skill(finder), skill(finder)])[0];
    assert_eq!(pair.shared.en, "searching your own files");
}

#[test]
fn traditional_chinese_matches_simplified() {
    assert_eq!(
        level("", TIANQI, ("qixiang", "查詢各縣市天氣預報與氣溫。")),
        Some(Level::Partial)
    );
}

#[test]
fn verdicts_depend_on_neither_order_nor_focus() {
    let verdicts = |samples: &[Sample], focus: &dyn Fn(&str) -> bool| {
        let skills: Vec<Skill> = samples.iter().copied().map(skill).collect();
        let focus: Vec<bool> = skills.iter().map(|skill| focus(&skill.name)).collect();
        let found = pairs(&Settings::with(""), &skills, &focus)
            .into_iter()
            .map(|pair| {
                assert!(pair.a < pair.b);
                let a = samples[pair.a].0;
                let b = samples[pair.b].0;
                (
                    a.min(b),
                    a.max(b),
                    pair.score.to_bits(),
                    pair.differences_in_words(&skills).zh,
                    pair.shared.en,
                )
            });
        let mut found: Vec<_> = found.collect();
        found.sort();
        found
    };
    let all = verdicts(&ALL, &|_| true);
    assert_eq!(all.len(), 4);
    let reversed: Vec<Sample> = ALL.into_iter().rev().collect();
    assert_eq!(verdicts(&reversed, &|_| true), all);
    for (name, _) in ALL {
        let own: Vec<_> = all
            .iter()
            .filter(|pair| pair.0 == name || pair.1 == name)
            .cloned()
            .collect();
        assert_eq!(verdicts(&ALL, &|other| other == name), own);
    }
}

#[test]
fn settings_move_thresholds_and_part_skills() {
    assert_eq!(
        level("[overlap]\nhigh = 1.0", FORECAST, UMBRELLA),
        Some(Level::Partial)
    );
    assert_eq!(level("[overlap]\npartial = 0.75", TODOIST, TICKTICK), None);
    let distinct = "[[distinct]]\nskills = ['tianqi', 'forecast']";
    assert_eq!(level(distinct, FORECAST, TIANQI), None);
    assert_eq!(level(distinct, FORECAST, FORECAST), Some(Level::High));
}

#[test]
fn operators_extend_the_lexicon() {
    let english = ("hive", "Beekeeping through the seasons.");
    let chinese = ("yangfeng", "四季养蜂要点。");
    assert_eq!(level("", english, chinese), None);
    assert!(
        level(
            "[[job]]\nid = 'bees'\nwords = ['beekeeping', '养蜂']\nhints = ['hive']",
            english,
            chinese
        )
        .is_some()
    );
}

#[test]
fn the_built_in_lexicon_is_whole() {
    let settings = Settings::with("");
    for job in &settings.jobs {
        let chinese = job
            .words
            .iter()
            .filter(|word| word.chars().any(crate::text::words::is_han))
            .count();
        assert!(
            0 < chinese && chinese < job.words.len(),
            "{} lacks a language",
            job.id
        );
    }
    for id in settings
        .services
        .iter()
        .filter_map(|service| service.job.as_ref())
    {
        assert!(settings.jobs.iter().any(|job| job.id == *id), "no job {id}");
    }
}

#[test]
fn empty_skills_overlap_nothing() {
    assert!(all_pairs("", &[Skill::sample("a", ""), Skill::sample("i", "")]).is_empty());
}

#[test]
fn a_service_must_name_a_job_that_exists() {
    let text = "[[service]]\nid = 'sky'\njob = 'wether'";
    let error = Settings::try_with(text).unwrap_err();
    assert!(
        format!("{error:?}").contains("rules.toml:3: no [[job]] has the id `wether`"),
        "{error:?}"
    );
    assert_eq!(
        level("[[job]]\nid = 'tasks'\nenabled = false", FORECAST, TIANQI),
        Some(Level::Partial)
    );
}

fn shortlist_of_first(rules: &str, samples: &[Sample]) -> Vec<&'static str> {
    let skills: Vec<Skill> = samples.iter().copied().map(skill).collect();
    let mut focus = vec![false; skills.len()];
    focus[0] = true;
    let lists = shortlists(&Settings::with(rules), &skills, &focus);
    assert!(lists[1..].iter().all(Vec::is_empty));
    lists[0].iter().map(|&id| samples[id].0).collect()
}

#[test]
fn a_shortlist_leaves_out_copies_strangers_and_distinct_skills() {
    let samples = [
        FORECAST,
        ("skies", FORECAST.1),
        LARK_SHEETS,
        TIANQI,
        UMBRELLA,
        UMBRELLA,
    ];
    assert_eq!(
        shortlist_of_first("", &samples),
        ["umbrella-check", "tianqi"]
    );
    let distinct = "[[distinct]]\nskills = ['forecast', 'umbrella-check']";
    assert_eq!(shortlist_of_first(distinct, &samples), ["tianqi"]);
}

#[test]
fn a_shortlist_holds_five_and_needs_no_lexicon() {
    let samples = [
        ("kiln", "Works out firing curves for stoneware glazes."),
        ("a", "Stoneware mugs."),
        ("b", "Stoneware bowls."),
        ("c", "Stoneware plates."),
        ("d", "Stoneware jugs."),
        ("e", "Stoneware vases."),
        ("oven", "Firing curves for glazes."),
    ];
    let list = shortlist_of_first("", &samples);
    assert_eq!((list.len(), list[0]), (5, "oven"));
}
