use super::{Composer, Guide};
use crate::base::Language;
use crate::settings::Settings;
use crate::skills::Skill;

fn guide(front: &str, body: &str, language: Language) -> Guide {
    let skill = Skill::sample("tides", &format!("---\nname: tides\n{front}\n---\n{body}"));
    Composer::new(&Settings::with(""))
        .unwrap()
        .compose(&skill, language)
}

fn described(description: &str) -> Guide {
    let language = crate::text::language::language_of(description);
    guide(&format!("description: |\n  {description}"), "", language)
}

fn requests(guide: &Guide) -> Vec<&str> {
    let operations = guide.operations.iter();
    operations
        .flat_map(|operation| &operation.examples)
        .map(String::as_str)
        .collect()
}

#[test]
fn phrases_under_operations_make_a_full_guide() {
    let body = "# Tides\n## Check the tides\n- \"When is high tide?\"\n- \"Is the tide going out?\"\n\
                ## Plan a swim\n- \"Find the calmest hour\"\n- \"Which beach is calm?\"\n";
    let guide = guide(
        "description: Tells the tides. Finds calm hours for a swim.",
        body,
        Language::En,
    );
    let names: Vec<&str> = guide
        .operations
        .iter()
        .map(|operation| operation.name.as_str())
        .collect();
    assert_eq!(names, ["Check the tides", "Plan a swim"]);
    assert_eq!(requests(&guide).len(), 4);
    assert!(guide.abilities.is_empty());
}

#[test]
fn a_card_has_the_descriptions_own_words_and_no_invented_request() {
    let body =
        "## Commands\n```sh\ntides search \"Brest\"\n```\nIt can place an order with real money.";
    let guide = guide(
        "description: Tells the tides. Finds calm hours for a swim.",
        body,
        Language::En,
    );
    assert_eq!(guide.summary, "Tells the tides.");
    assert_eq!(guide.abilities, ["Finds calm hours for a swim."]);
    assert!(guide.operations.is_empty() && guide.tips.is_empty());
}

#[test]
fn only_what_a_user_plainly_says_is_a_request() {
    let english = described(
        r#"Tells the tides. Use when the user says "tide table", "find a calm beach", "moor the boat", "about the tide", "show tides for", "check tides in X", "run tides --all" or "what is your boat?". Not for "book a ferry ticket"."#,
    );
    assert_eq!(requests(&english), ["Find a calm beach", "Moor the boat"]);
    let chinese =
        described("查询各地潮汐。触发词：潮汐表、分析报告、帮我看看明天的潮水、查询XX潮汐。");
    assert_eq!(requests(&chinese), ["帮我看看明天的潮水"]);
}

#[test]
fn the_body_is_quoted_only_where_it_gives_examples() {
    let body = "## Sayings\n- \"Keep off the rocks\"\n## Examples\n- \"Is it low tide?\" → \"Check back at noon\"\n\
                ### When not to use\n- \"Book a ferry ticket\"\n";
    let guide = guide("triggers: [tide, show the next tide]", body, Language::En);
    assert_eq!(requests(&guide), ["Show the next tide", "Is it low tide?"]);
}

#[test]
fn a_summary_is_a_whole_sentence_for_a_person() {
    let long = format!(
        "Tells the tides of every harbour: {}and more.",
        "neap tides, ".repeat(30)
    );
    for (description, summary) in [
        (
            "This skill tells the **tides** (see `tides.py`).",
            "Tells the tides.",
        ),
        ("Use when the user wants to plan a swim.", "Plan a swim."),
        (
            "You MUST use this before any swim. Finds calm hours.",
            "Finds calm hours.",
        ),
        (
            "Tides - tells when the sea is high",
            "Tells when the sea is high.",
        ),
        (
            "上传航线 → 输出潮汐表，当用户提到潮水时使用。",
            "上传航线，输出潮汐表。",
        ),
        ("You are a harbour master. Supports all harbours.", "Tides"),
        (
            "Stage 2 of the voyage flow. Finds calm hours.",
            "Finds calm hours.",
        ),
        (
            "When the user wants to plan a swim, or mentions tides. For ferries, see ferry-times.",
            "Plan a swim.",
        ),
        ("核对港内—港外的潮位。", "核对港内—港外的潮位。"),
        (
            "航线 --> 潮汐表，含每日潮位。",
            "航线 → 潮汐表，含每日潮位。",
        ),
        ("Tide tool. Finds calm hours.", "Finds calm hours."),
        (
            "潮汐工具。支持全国各地港口。",
            "潮汐工具，支持全国各地港口。",
        ),
        (&long, "Tells the tides of every harbour."),
    ] {
        assert_eq!(described(description).summary, summary);
    }
}

#[test]
fn the_readers_language_is_preferred_wherever_the_skill_has_it() {
    let front = "description: Tells the tides.";
    let body = "# Tides - 潮汐助手\n\n查询各港口的潮汐时间。\n";
    let chinese = guide(front, body, Language::Zh);
    assert_eq!(chinese.title, "潮汐助手");
    assert_eq!(chinese.summary, "查询各港口的潮汐时间。");
    assert_eq!(guide(front, body, Language::En).summary, "Tells the tides.");
    let translated = format!("{front}\ndescription_zh: 查询潮汐和海浪");
    assert_eq!(
        guide(&translated, body, Language::Zh).summary,
        "查询潮汐和海浪。"
    );
}

#[test]
fn a_title_names_the_skill_and_nothing_else() {
    for (heading, title) in [
        ("# 🌊 Tide Tables Skill v2.1", "Tide Tables"),
        ("# /tide-tables -- for sailors", "Tide Tables"),
        ("# Skill: Tide Tables", "Tide Tables"),
        ("# Overview", "Tides"),
        ("# {{name}}", "Tides"),
    ] {
        assert_eq!(guide("", heading, Language::En).title, title);
    }
}
