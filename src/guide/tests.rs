use super::*;

fn compose(name: &str, description: &str, body: &str, language: Language) -> Guide {
    let skill = Skill::sample(name, &format!("---\nname: {name}\ndescription: >\n  {description}\n---\n{body}"));
    Composer::new(&Settings::with("")).unwrap().compose(&skill, language)
}

fn examples(guide: &Guide) -> Vec<&str> {
    guide.operations.iter().flat_map(|operation| &operation.examples).map(String::as_str).collect()
}

#[test]
fn own_phrases_stay_verbatim_under_their_headings() {
    let body = "# 潮汐表\n\n## 查潮汐\n- \"明天青岛几点涨潮\"\n- \"今晚适合赶海吗\"\n\n## 海浪\n- \"周末的浪大吗\"\n- \"哪天风浪最小\"\n";
    let guide = compose("tides", "查询沿海城市的潮汐。", body, Language::Zh);
    assert_eq!((guide.title.as_str(), guide.summary.as_str()), ("潮汐表", "查询沿海城市的潮汐。"));
    assert_eq!(guide.operations[0].name, "查潮汐");
    assert_eq!(guide.operations[0].examples, ["明天青岛几点涨潮", "今晚适合赶海吗"]);
    assert_eq!(guide.operations[1].examples, ["周末的浪大吗", "哪天风浪最小"]);
}

#[test]
fn a_heading_and_a_sample_value_make_a_request() {
    let body = "# Nudge CLI Skill\n\n## Setup\n```\n# Create the folder\nmkdir x\n```\n\n## Create Reminders\n```sh\n\
                nudge add \"Buy stamps\"\nnudge add \"Reminder title\"\nnudge add --json # Print raw JSON\n```\n";
    let guide = compose("nudge", "Reminders for forgetful people via the `nudge` CLI.", body, Language::En);
    assert_eq!((guide.title.as_str(), guide.summary.as_str()), ("Nudge", "Reminders for forgetful people."));
    assert_eq!(examples(&guide), ["Create a reminder to buy stamps"]);
}

#[test]
fn verbs_share_their_object_and_lose_their_endings() {
    let description = "Label maker. Use when designing or printing jar labels, and tracking your pantry stock.";
    let guide = compose("jars", description, "", Language::En);
    assert_eq!(examples(&guide)[..2], ["Design jar labels", "Print jar labels"]);
    let guide = compose("jars", "当用户需要创建、打印货架标签时使用。不用于：设计海报。", "", Language::Zh);
    assert_eq!(examples(&guide), ["帮我创建货架标签", "帮我打印货架标签"]);
    assert_eq!(guide.tips, ["不适用于：设计海报。"]);
}

#[test]
fn errors_placeholders_and_the_agents_lines_are_not_examples() {
    let body = "## Examples\n- \"Would you like another one?\"\n- \"Find a poem about [topic]\"\n- \"search for\"\n\
                - \"Read me a short poem\" → \"Read it aloud slowly\"\n\n## Troubleshooting\n- \"Check the network cable\"\n";
    assert_eq!(examples(&compose("poems", "Poetry.", body, Language::En)), ["Read me a short poem"]);
}

#[test]
fn a_thin_skill_is_not_padded() {
    let guide = compose("odd-jobs", "Assorted things.", "", Language::En);
    assert_eq!(guide.title, "Odd Jobs");
    assert!(guide.operations.is_empty() && guide.tips.is_empty());
}

#[test]
fn tips_follow_from_needs_and_respect_negation() {
    let text = "---\ndescription: Tides.\nmetadata: {openclaw: {os: [darwin]}}\n---\nWorks without any API key.\n";
    let composer = Composer::new(&Settings::with("")).unwrap();
    assert_eq!(composer.compose(&Skill::sample("tides", text), Language::En).tips, ["Works only on a Mac."]);
}

#[test]
fn the_readers_language_is_preferred() {
    let text = "---\nname: tides\nname_zh: 潮汐表\ndescription: Look up the tides.\ndescription_zh: 查询各地的潮汐时间。\n---\n# Tide Tables\n";
    let (skill, composer) = (Skill::sample("tides", text), Composer::new(&Settings::with("")).unwrap());
    let head = |language| (composer.title(&skill, language), composer.summary(&skill, language));
    assert_eq!(head(Language::En), ("Tide Tables".into(), "Look up the tides.".into()));
    assert_eq!(head(Language::Zh), ("潮汐表".into(), "查询各地的潮汐时间。".into()));
}

#[test]
fn no_jumble_of_markup_and_scripts_panics() {
    let pieces = [
        "Create ",
        "search ",
        " and ",
        ", ",
        "、",
        "查询",
        "和",
        "\"",
        "“",
        "”",
        "(",
        ")",
        "（",
        "`",
        "\n## ",
        "\n- ",
        "\n```\n",
        "# ",
        " via ",
        "with the ",
        "CLI",
        "İ",
        "é",
        "🙂",
        ": ",
        "。",
        "Use when ",
        "不用于",
        "/",
        "$",
        "1. ",
        "User: ",
        " ",
        "notes",
        "—",
    ];
    let composer = Composer::new(&Settings::with("")).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1500 {
        let mut jumble = |count| (0..count).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
        let mut skill = Skill::sample("a", &format!("# {}\n## Examples\n{}", jumble(4), jumble(40)));
        skill.description = jumble(14);
        let guide = composer.compose(&skill, Language::Zh);
        assert!(!guide.title.is_empty() && !guide.summary.contains('\n'), "{guide:?}");
    }
}

#[test]
fn a_phrase_with_an_unknown_verb_keeps_its_heading() {
    let body = "## Water plants\n- \"Mist the ferns every morning\"\n- \"Soak these two pots as one\"\n";
    let guide = compose("plants", "Plant care.", body, Language::En);
    assert_eq!(guide.operations[0].name, "Water plants");
    assert_eq!(examples(&guide), ["Mist the ferns every morning", "Soak these two pots as one"]);
}

#[test]
fn what_a_skill_denies_is_not_a_request() {
    for description in ["Stamp album. Never use it to delete or edit photos.", "邮票图鉴，禁止改写说明或删除图片。"]
    {
        assert_eq!(examples(&compose("stamps", description, "", Language::En)), [""; 0], "{description}");
    }
}

#[test]
fn a_frame_must_name_a_known_action() {
    assert!(Composer::new(&Settings::with("[[guides.frame]]\nid = 'study'\naction = 'ponder'")).is_err());
}

#[test]
fn a_list_is_never_left_hanging() {
    let guide = compose(
        "cards",
        "Write short, friendly, charming holiday cards for neighbours. Print envelopes, labels.",
        "",
        Language::En,
    );
    assert_eq!(examples(&guide), ["Print envelopes", "Print labels"]);
}
