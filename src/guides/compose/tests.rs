use super::*;

fn compose(name: &str, description: &str, body: &str, language: Language) -> Guide {
    let skill = Skill::sample(
        name,
        &format!("---\nname: {name}\ndescription: >\n  {description}\n---\n{body}"),
    );
    Composer::new(&Settings::with(""))
        .unwrap()
        .compose(&skill, language)
}

fn examples(guide: &Guide) -> Vec<&str> {
    guide
        .operations
        .iter()
        .flat_map(|operation| &operation.examples)
        .map(String::as_str)
        .collect()
}

#[test]
fn own_phrases_stay_verbatim_under_their_headings() {
    let body = "# 潮汐表\n\n## 查潮汐\n- \"明天青岛几点涨潮\"\n- \"今晚适合赶海吗\"\n\n## 海浪\n- \"周末的浪大吗\"\n- \"哪天风浪最小\"\n";
    let guide = compose("tides", "查询沿海城市的潮汐。", body, Language::Zh);
    assert_eq!(
        (guide.title.as_str(), guide.summary.as_str()),
        ("潮汐表", "查询沿海城市的潮汐。")
    );
    assert_eq!(guide.operations[0].name, "查潮汐");
    assert_eq!(
        guide.operations[0].examples,
        ["明天青岛几点涨潮", "今晚适合赶海吗"]
    );
    assert_eq!(
        guide.operations[1].examples,
        ["周末的浪大吗", "哪天风浪最小"]
    );
}

#[test]
fn a_heading_and_a_sample_value_make_a_request() {
    let body = "# Nudge CLI Skill\n\n## Setup\n```\n# Create the folder\nmkdir x\n```\n\n## Create Reminders\n```sh\n\
                nudge add \"Buy stamps\"\nnudge add \"Reminder title\"\nnudge add --json # Print raw JSON\n```\n";
    let guide = compose(
        "nudge",
        "Reminders for forgetful people via the `nudge` CLI.",
        body,
        Language::En,
    );
    assert_eq!(
        (guide.title.as_str(), guide.summary.as_str()),
        ("Nudge", "Reminders for forgetful people.")
    );
    assert_eq!(examples(&guide), ["Create a reminder to buy stamps"]);
}

#[test]
fn verbs_share_their_object_and_lose_their_endings() {
    let description =
        "Label maker. Use when designing or printing jar labels, and tracking your pantry stock.";
    let guide = compose("jars", description, "", Language::En);
    assert_eq!(
        examples(&guide),
        [
            "Track my pantry stock",
            "Design a jar label",
            "Print a jar label"
        ]
    );
    let guide = compose(
        "jars",
        "当用户需要创建、打印货架标签时使用。不用于：设计海报。",
        "",
        Language::Zh,
    );
    assert_eq!(examples(&guide), ["帮我创建货架标签", "帮我打印货架标签"]);
    assert_eq!(guide.tips, ["不适用于：设计海报。"]);
}

#[test]
fn errors_placeholders_and_the_agents_lines_are_not_examples() {
    let body = "## Examples\n- \"Would you like another one?\"\n- \"Find a poem about [topic]\"\n- \"search for\"\n\
                - \"Read me a short poem\" → \"Read it aloud slowly\"\n\n## Troubleshooting\n- \"Check the network cable\"\n";
    assert_eq!(
        examples(&compose("poems", "Poetry.", body, Language::En)),
        ["Read me a short poem"]
    );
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
    assert_eq!(
        composer
            .compose(&Skill::sample("tides", text), Language::En)
            .tips,
        ["Works only on a Mac."]
    );
}

#[test]
fn the_readers_language_is_preferred() {
    let text = "---\nname: tides\nname_zh: 潮汐表\ndescription: Look up the tides.\ndescription_zh: 查询各地的潮汐时间。\n---\n# Tide Tables\n";
    let (skill, composer) = (
        Skill::sample("tides", text),
        Composer::new(&Settings::with("")).unwrap(),
    );
    let head = |language| {
        (
            composer.title(&skill, language),
            composer.summary(&skill, language),
        )
    };
    assert_eq!(
        head(Language::En),
        ("Tide Tables".into(), "Look up the tides.".into())
    );
    assert_eq!(
        head(Language::Zh),
        ("潮汐表".into(), "查询各地的潮汐时间。".into())
    );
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
        let mut jumble = |count| {
            (0..count)
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect::<String>()
        };
        let mut skill = Skill::sample(
            "a",
            &format!("# {}\n## Examples\n{}", jumble(4), jumble(40)),
        );
        skill.description = jumble(14);
        let guide = composer.compose(&skill, Language::Zh);
        assert!(
            !guide.title.is_empty() && !guide.summary.contains('\n'),
            "{guide:?}"
        );
    }
}

#[test]
fn a_phrase_with_an_unknown_verb_keeps_its_heading() {
    let body =
        "## Water plants\n- \"Mist the ferns every morning\"\n- \"Soak these two pots as one\"\n";
    let guide = compose("plants", "Plant care.", body, Language::En);
    assert_eq!(guide.operations[0].name, "Water plants");
    assert_eq!(
        examples(&guide),
        ["Mist the ferns every morning", "Soak these two pots as one"]
    );
}

#[test]
fn what_a_skill_denies_is_not_a_request() {
    for description in [
        "Stamp album. Never use it to delete or edit photos.",
        "邮票图鉴，禁止改写说明或删除图片。",
    ] {
        assert_eq!(
            examples(&compose("stamps", description, "", Language::En)),
            [""; 0],
            "{description}"
        );
    }
}

#[test]
fn a_list_is_never_left_hanging() {
    let guide = compose(
        "cards",
        "Write short, friendly, charming holiday cards for neighbours. Print envelopes, labels.",
        "",
        Language::En,
    );
    assert_eq!(examples(&guide), ["Print envelopes", "Print a label"]);
}

fn said(description: &str, body: &str) -> Vec<String> {
    let guide = compose("sample", description, body, language_of(description));
    guide
        .operations
        .into_iter()
        .flat_map(|operation| operation.examples)
        .collect()
}

#[track_caller]
fn assert_says(description: &str, body: &str, expected: &[&str]) {
    let (mut said, mut expected) = (said(description, body), expected.to_vec());
    said.sort();
    expected.sort_unstable();
    assert_eq!(said, expected);
}

#[test]
fn bare_requests_gain_an_article_and_the_service() {
    let body = "# Glowly\n```sh\n# List lamps\nglow ls\n# Check status\nglow st\n# View recent\nglow r\n```\n";
    assert_says(
        "Lamps in Glowly.",
        body,
        &["List the lamps in Glowly", "Check the status in Glowly"],
    );
}

#[test]
fn the_longer_of_two_like_requests_is_kept() {
    assert_says(
        "Plan picnics. Use when planning picnics for large families.",
        "",
        &["Plan picnics for large families"],
    );
}

#[test]
fn verbs_share_a_whole_object_but_not_its_destination() {
    assert_says(
        "Search and add films to Reelbox.",
        "",
        &["Search films", "Add films to Reelbox"],
    );
    assert_says(
        "Print or edit birthday or holiday cards.",
        "",
        &[
            "Print birthday or holiday cards",
            "Edit birthday or holiday cards",
        ],
    );
}

#[test]
fn them_is_the_object_before_it() {
    assert_says(
        "List alarms, rename or delete them.",
        "",
        &["List the alarms", "Rename an alarm", "Delete an alarm"],
    );
}

#[test]
fn headings_name_what_is_asked_for() {
    let guide = compose(
        "a",
        "Add and remove recipes. List shops, browse coupons.",
        "",
        Language::En,
    );
    let names: Vec<&str> = guide
        .operations
        .iter()
        .map(|operation| operation.name.as_str())
        .collect();
    assert_eq!(
        names,
        ["Add and remove recipes", "Look up shops and coupons"]
    );
}

#[test]
fn samples_come_from_addresses_and_named_scripts() {
    let body = "```sh\ncurl \"tides.test/Oslo?days=2\"\n```\n";
    assert!(said("Get tide levels.", body).contains(&"Get the tide levels for Oslo".to_owned()));
    assert_says(
        "Films.",
        "```sh\nnode bin/search.js \"silent comedies\"\n```\n",
        &["Search for silent comedies"],
    );
}

#[test]
fn nouns_for_jobs_and_wishes_become_requests() {
    assert_says("A diary with mood tracking.", "", &["Track mood"]);
    assert_says(
        "Cook. Use when someone asks for a weekly meal or wine advice.",
        "",
        &["I need a weekly meal", "I need wine advice"],
    );
}

#[test]
fn a_chinese_frame_is_varied_and_fragments_are_dropped() {
    assert_says(
        "触发词：客流分析、租金测算",
        "",
        &["帮我做一下客流分析", "请做一次租金测算"],
    );
    assert_says(
        "上传门店照片，生成无水印、可打印的海报。撰写报告。",
        "",
        &[],
    );
}

#[test]
fn summaries_and_titles_lose_their_machinery() {
    let head = |description, body| {
        let guide = compose("a", description, body, Language::En);
        (guide.title, guide.summary)
    };
    assert_eq!(
        head(
            "Read tide levels from the Tidal API.",
            "# Tidy / tide reader\n"
        ),
        ("Tidy".into(), "Read tide levels from Tidal.".into())
    );
    assert_eq!(
        head(
            "This skill should be used when merging PDF files.",
            "# Pdf Glue v2.1\n"
        ),
        ("PDF Glue".into(), "For merging PDF files.".into())
    );
}

#[test]
fn a_request_ends_before_its_jargon() {
    assert_says(
        "Draft rental invoices from JSON data.",
        "",
        &["Draft a rental invoice"],
    );
}

#[test]
fn two_things_are_asked_for_apart_and_an_ampersand_stays_in_its_word() {
    assert_says(
        "Trim clips or stills from films.",
        "",
        &["Trim clips from films", "Trim stills from films"],
    );
    assert_says(
        "生成婚礼日程和宾客座次。",
        "",
        &["帮我生成婚礼日程", "帮我生成宾客座次"],
    );
    assert_says(
        "Draft letters for R&D teams.",
        "",
        &["Draft letters for R&D teams"],
    );
}

#[test]
fn a_short_skill_is_read_more_closely() {
    let body = "## Features\n- Print envelopes, rename folders\n\n## Examples\n- Which stamp fits a heavy letter?\n- Open it first\n";
    assert_says(
        "Stationery.",
        body,
        &[
            "Print envelopes",
            "Rename a folder",
            "Which stamp fits a heavy letter?",
        ],
    );
}

#[test]
fn lists_of_names_and_of_readings_are_kept() {
    assert_says(
        "Share photos across Alpha, Beta, Gamma.",
        "",
        &["Share photos across Alpha, Beta and Gamma"],
    );
    assert!(
        said("Control kettles (temperature, timers, alarms).", "")
            .contains(&"Check the temperature".to_owned())
    );
}

fn headings(description: &str, body: &str, language: Language) -> Vec<String> {
    compose("sample", description, body, language)
        .operations
        .into_iter()
        .map(|operation| operation.name)
        .collect()
}

#[test]
fn a_heading_is_whole_and_in_the_language_of_its_requests() {
    let description = "Analyze soil samples, compare seed catalogues, estimate harvest dates.";
    assert_eq!(
        headings(description, "", Language::En),
        ["Analyze soil samples and compare seed catalogues"]
    );
    let body = "## Examples\n- \"Is it a good day to sow?\"\n- \"When will the frost end?\"\n";
    assert_eq!(
        headings("Gardening.", body, Language::Zh),
        ["Ask a question"]
    );
    let body = "## 示例\n- \"这份菜谱难不难做吗\"\n- \"哪个菜谱最省时间\"\n";
    assert_eq!(headings("家常菜谱大全。", body, Language::Zh), ["询问菜谱"]);
}

#[test]
fn a_heading_that_names_none_of_its_requests_is_replaced() {
    let body = "## Red Alert Drill\n```sh\n# List lamps\nglow ls\n# List switches\nglow sw\n```\n";
    assert_eq!(
        headings("Lamps and switches.", body, Language::En),
        ["List lamps and switches"]
    );
}

#[test]
fn a_full_guide_does_without_echoes_strays_and_shop_talk() {
    let description = "Add and remove recipes. List shops, browse coupons. Draft recipes. Rename a specific field.";
    let body = "```sh\n# Check disk space\ncook df\n```\n";
    assert_says(
        description,
        body,
        &[
            "Add a recipe",
            "Remove a recipe",
            "List the shops",
            "Browse the coupons",
        ],
    );
    assert_says("触发词：菜价对比、对比菜价", "", &["帮我做一下菜价对比"]);
}

#[test]
fn broken_requests_are_dropped_even_from_a_thin_guide() {
    assert_says(
        "Review of a garden lease. Find alphabetize seed packets.",
        "",
        &[],
    );
    let body =
        "## 示例\n- \"是否保存到相册\"\n- \"春游、秋游、露营、去哪玩；\"\n- \"周末去哪里露营\"\n";
    assert_says("郊游。", body, &["周末去哪里露营"]);
}

#[test]
fn a_sample_value_is_joined_only_to_what_it_is_a_sample_of() {
    let body = "```sh\n# Generate image\npaint \"A fox in the snow\"\n# Adjust brightness\npaint \"Fog over the hills\"\n```\n";
    let said = said("Paintings.", body);
    assert!(
        said.contains(&"Generate an image of a fox in the snow".to_owned()),
        "{said:?}"
    );
    assert!(
        !said.iter().any(|request| request.contains("Fog")),
        "{said:?}"
    );
}

#[test]
fn what_is_handed_over_is_pointed_at() {
    assert_says(
        "Summarize articles. Shorten urls.",
        "",
        &["Summarize this article", "Shorten this URL"],
    );
    assert_says("Offline text-to-speech.", "", &["Turn text into speech"]);
}

#[test]
fn a_long_shared_object_is_given_once() {
    assert_says(
        "Print or edit shipping labels for heavy parcels.",
        "",
        &[
            "Print shipping labels for heavy parcels",
            "Edit shipping labels",
        ],
    );
}

#[test]
fn chinese_jobs_keep_their_word_order_and_lose_their_praise() {
    assert_says("触发词：库存调整", "", &["帮我做库存调整"]);
    assert_says(
        "生成符合行业惯例的装修预算表。",
        "",
        &["帮我生成装修预算表"],
    );
}

#[test]
fn a_summary_is_a_sentence_and_not_a_note() {
    let summary = |description| compose("a", description, "", language_of(description)).summary;
    assert_eq!(
        summary("购物小票+家庭人数 → 每周菜单/采购清单。"),
        "根据购物小票和家庭人数，给出每周菜单、采购清单。"
    );
    assert_eq!(
        summary("This skill should be used for tide tables."),
        "For tide tables."
    );
    assert_eq!(summary("Manage Yum! orders."), "Manage Yum! orders.");
    assert_eq!(
        summary("This skill should be used when the user asks about tides and currents."),
        "Answers questions about tides and currents."
    );
}

#[test]
fn a_disclaimer_gives_its_tip_and_a_mere_mention_does_not() {
    let tips = |body| compose("a", "Diets.", body, Language::En).tips;
    assert_eq!(
        tips("This is not medical advice.\n"),
        ["It is no substitute for a doctor."]
    );
    assert!(tips("It is text-only on macOS.\n").is_empty());
    assert!(tips("Forums are full of medical advice.\n").is_empty());
}
