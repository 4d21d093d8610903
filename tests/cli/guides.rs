//! Guides and the README: numbering, adoption, and what people wrote.

use serde_json::json;

use crate::support::*;

fn guide_of(home: &Home, name: &str) -> Option<String> {
    let list = home.json("list");
    let row = list["skills"]
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["name"] == name)
        .unwrap();
    row["guide"]
        .as_str()
        .map(|path| path.rsplit('/').next().unwrap().to_owned())
}

/// A home that the predecessor looked after. It knew each of these skills.
fn adopted(skills: &[(&str, &str)]) -> Home {
    use md5::Digest;
    let home = Home::with(skills);
    let entry = |(name, text): &(&str, &str)| {
        let hash: String = md5::Md5::digest(text)
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect();
        let path = home.path(format!("{SKILLS}/{name}/SKILL.md"));
        (
            name.to_string(),
            json!({"path": path, "dirname": name, "description": null, "hash": hash, "owner": "ops"}),
        )
    };
    let entries: serde_json::Map<_, _> = skills.iter().map(entry).collect();
    home.write(
        REGISTRY,
        json!({"skills": entries, "lastScan": "2026-03-01T06:00:00+08:00", "note": 1, "version": "1.0"}).to_string(),
    );
    home
}

#[test]
fn a_predecessors_guides_are_linked_by_row_or_title_and_never_rewritten() {
    let home = adopted(&[("weather", WEATHER), ("meeting-rooms", ROOMS)]);
    home.write(format!("{GUIDES}/03-看 天气.md"), "# 看天气使用指南\n");
    home.write(format!("{GUIDES}/07-old.md"), "# Meeting rooms 使用指南\n");
    let readme = "Ask at the desk.\n\n| 1 | [看天气](03-看%20天气.md) | weather |\n";
    home.write(format!("{GUIDES}/README.md"), readme);
    assert_eq!(home.ok("scan"), "");
    assert_eq!(
        (
            guide_of(&home, "weather").unwrap(),
            guide_of(&home, "meeting-rooms").unwrap()
        ),
        ("03-看 天气.md".into(), "07-old.md".into())
    );
    assert!(home.read(format!("{GUIDES}/README.md")).starts_with(readme));
    assert_has(
        &home.read(REGISTRY),
        &["\"owner\": \"ops\"", "\"note\": 1", "\"version\": 1"],
    );

    home.skill("weather", WEATHER.replace("Oslo", "Rome"));
    home.skill("pantry-chef", RECIPES);
    assert_has(&home.ok("scan"), &["weather：指南可能已过时"]);
    assert_eq!(
        home.read(format!("{GUIDES}/03-看 天气.md")),
        "# 看天气使用指南\n"
    );
    assert!(guide_of(&home, "pantry-chef").unwrap().starts_with("08-"));
}

#[test]
fn while_a_guide_is_unclaimed_an_adopted_skill_waits_and_is_listed_once() {
    let home = adopted(&[("weather", WEATHER), ("meeting-rooms", ROOMS)]);
    home.write(format!("{GUIDES}/01-Umbrellas.md"), "# Umbrellas\n");
    assert_has(
        &home.ok("scan"),
        &["meeting-rooms, weather", "01-Umbrellas.md", "[[skill]]"],
    );
    assert_eq!((home.ok("scan"), home.guides().len()), (String::new(), 1));
    home.write(
        RULES,
        "[[skill]]\nid = 'weather'\nguide = '01-Umbrellas.md'",
    );
    home.ok("scan");
    assert_eq!(
        (
            guide_of(&home, "weather").unwrap().as_str(),
            home.guides().len()
        ),
        ("01-Umbrellas.md", 2)
    );
}

#[test]
fn an_edited_guide_is_kept_until_forced_and_then_backed_up() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.ok("scan");
    let path = format!("{GUIDES}/01-Weather.md");
    let edited = home.read(&path) + "\nBring a coat.\n";
    home.write(&path, &edited);
    home.skill("weather", WEATHER.replace("Lisbon", "Porto"));
    assert_has(&home.ok("scan"), &["stale", "guide weather --force"]);
    assert_has(&home.ok("guide weather"), &["kept"]);
    assert_eq!(home.read(&path), edited);
    home.ok("guide weather --force");
    assert_has(&home.read(&path), &["Porto"]);
    assert_eq!(home.read(format!("{path}.bak")), edited);
}

#[test]
fn line_endings_alone_do_not_make_a_guide_a_persons() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.ok("scan");
    let path = format!("{GUIDES}/01-Weather.md");
    home.write(&path, home.read(&path).replace('\n', "\r\n"));
    home.skill("weather", WEATHER.replace("Lisbon", "Porto"));
    assert_has(&home.ok("scan"), &["guide updated"]);
}

#[test]
fn a_returning_skill_gets_its_old_guide_and_numbers_never_repeat() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.ok("scan");
    home.remove(format!("{SKILLS}/weather"));
    home.ok("scan");
    assert_has(
        &home.read(format!("{GUIDES}/README.md")),
        &["[Weather](01-Weather.md) | weather | removed"],
    );
    home.remove(format!("{GUIDES}/01-Weather.md"));
    home.skill("meeting-rooms", ROOMS);
    home.ok("scan");
    home.skill("weather", WEATHER);
    home.ok("scan");
    assert_eq!(guide_of(&home, "weather").unwrap(), "01-Weather.md");
    assert!(guide_of(&home, "meeting-rooms").unwrap().starts_with("02-"));
    assert!(!home.read(format!("{GUIDES}/README.md")).contains("removed"));
}

#[test]
fn a_lost_ledger_leads_to_no_second_guide() {
    let home = Home::with(&[("weather", WEATHER), ("meeting-rooms", ROOMS)]);
    home.ok("scan");
    let before = home.tree(GUIDES);
    home.remove(format!("{GUIDES}/.skill-guardian-guides.json"));
    home.ok("scan");
    assert_eq!(home.tree(GUIDES), before);
}

#[test]
fn the_guide_command_declines_requests_and_leaves_the_news() {
    let home = Home::with(&[("weather", WEATHER), ("pipeline-doctor", INTERNAL)]);
    home.ok("guide weather --decline");
    home.ok(&format!("guide {SKILLS}/pipeline-doctor/SKILL.md"));
    assert_has(&home.ok("scan"), &["New skills (2)"]);
    assert_eq!(
        (
            guide_of(&home, "weather"),
            guide_of(&home, "pipeline-doctor").is_some()
        ),
        (None, true)
    );
    assert_has(
        &home.run("guide wether").exits(2).stderr,
        &["Did you mean `weather`?"],
    );
}

#[test]
fn the_first_scan_fixes_the_guides_language() {
    let mut home = Home::with(&[("weather", WEATHER)]);
    home.env.insert("LANG".into(), "zh_CN.UTF-8".into());
    home.ok("scan");
    home.env.remove("LANG");
    home.skill("meeting-rooms", ROOMS);
    assert_has(&home.ok("scan --language en"), &["New skills (1)"]);
    let guide = format!("{GUIDES}/{}", guide_of(&home, "meeting-rooms").unwrap());
    assert_has(&home.read(&guide), &["使用指南", "💡 小提示："]);
    home.write(RULES, "language = 'en'");
    home.ok("scan");
    assert_has(&home.read(&guide), &["💡 Tips:"]);
}

#[test]
fn a_skill_that_no_agent_loads_gets_a_guide_that_says_so() {
    let home = Home::with(&[("weather", &format!("\n{WEATHER}"))]);
    home.ok("scan");
    assert_has(
        &home.read(format!("{GUIDES}/01-Weather.md")),
        &["No agent loads this skill"],
    );
}

#[test]
fn a_users_template_overrides_ours_and_a_broken_one_writes_nothing() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.ok("init --templates");
    let template = ".config/skill-guardian/templates/en/guide.md.hbs";
    home.write(template, "{{titel}}");
    assert_has(
        &home.run("scan").exits(2).stderr,
        &["guide.md.hbs", "titel"],
    );
    assert!(!home.path(REGISTRY).exists());
    home.write(template, "About {{title}}\n");
    home.ok("scan");
    assert_eq!(
        home.read(format!("{GUIDES}/01-Weather.md")),
        "About Weather\n"
    );
}

#[test]
fn a_skill_without_phrases_gets_a_card_and_only_the_guide_command_says_so() {
    let description = "Counts the jars in a pantry. Finds the jam that expires first.";
    let home = Home::with(&[("jars", &skill("jars", description))]);
    assert!(!home.ok("scan").contains("No sample requests"));
    assert_has(
        &home.ok("guide jars"),
        &["No sample requests to quote: jars"],
    );
    let card = home.read(format!("{GUIDES}/{}", home.guides()[0]));
    assert_has(
        &card,
        &[
            "**Counts the jars in a pantry.**",
            "## What it can do\n\n- Finds the jam that expires first.\n",
        ],
    );
    assert!(!card.contains("- “"), "{card}");
}

#[test]
fn declared_needs_and_the_operators_own_words_reach_the_guide() {
    let text = "---\nname: jars\ndescription: Labels jars on the intranet. Use for \"laminate my jam labels\".\n\
                metadata: {\"openclaw\": {\"requires\": {\"env\": [\"JARS_KEY\"]}}}\n---\n";
    let mut home = Home::with(&[("jars", text)]);
    home.env.insert("JARS_KEY".into(), "dummy".into());
    home.write(
        RULES,
        "[[guides.action]]\nid = 'change'\ntitle = 'Change'\nverbs = ['laminate']\n\
         [[guides.caveat]]\nid = 'money'\nsigns = ['jam']\n\
         [[guides.caveat]]\nid = 'vpn'\nsigns = ['intranet']\ntip = 'Office network only.'",
    );
    home.ok("guide jars");
    let card = home.read(format!("{GUIDES}/{}", home.guides()[0]));
    assert_has(
        &card,
        &["- “Laminate my jam labels”", "- Office network only."],
    );
    assert_eq!(
        card.matches("needs the setting JARS_KEY").count(),
        1,
        "{card}"
    );
}

#[test]
fn the_page_holds_no_path_and_one_that_a_person_edited_is_kept() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.write(
        ".openclaw/skills/weather/SKILL.md",
        WEATHER.replace("Oslo", "Rome"),
    );
    home.ok("scan");
    let path = format!("{GUIDES}/index.html");
    let page = home.read(&path);
    assert!(
        page.contains("Lisbon") && !page.contains("stronger root") && !page.contains(".openclaw")
    );
    home.skill("pantry-chef", RECIPES);
    home.ok("scan");
    let edited = home.read(&path).replace("Skill guides", "Our guides");
    assert_has(&edited, &["leeks"]);
    home.write(&path, &edited);
    home.skill("meeting-rooms", ROOMS);
    home.ok("scan");
    assert_eq!(home.read(&path), edited);
}

#[test]
fn one_scan_links_guides_whose_skills_share_a_title() {
    let kitchen =
        |name| format!("---\nname: {name}\ndescription: Makes {name} jam.\n---\n# Kitchen\n");
    let home = adopted(&[("fig", &kitchen("fig")), ("plum", &kitchen("plum"))]);
    home.write(
        RULES,
        "skill = [{ id = 'fig', title = 'Kitchen' }, { id = 'plum', title = 'Kitchen' }]",
    );
    home.write(format!("{GUIDES}/01-fig.md"), "Figs.");
    home.write(format!("{GUIDES}/02-Kitchen.md"), "Plums.");
    home.ok("scan");
    assert_eq!(guide_of(&home, "plum").unwrap(), "02-Kitchen.md");
}

#[test]
fn neither_a_renamed_guide_nor_a_mistyped_link_doubles_a_number() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.ok("scan");
    std::fs::rename(
        home.path(GUIDES).join(&home.guides()[0]),
        home.path(GUIDES).join("01-Sky.md"),
    )
    .unwrap();
    assert_eq!(home.ok("scan"), "");
    assert_has(&home.read(format!("{GUIDES}/README.md")), &["(01-Sky.md)"]);
    home.write(RULES, "[[skill]]\nid = 'weather'\nguide = '01-Ski.md'");
    assert_has(
        &home.ok("scan"),
        &["01-Ski.md, which is not there", "Did you mean 01-Sky.md?"],
    );
    home.remove(".cache");
    assert_eq!(
        (home.ok("scan"), home.guides()),
        (String::new(), vec!["01-Sky.md".to_owned()])
    );
}

#[test]
fn an_edited_page_and_a_lost_marker_are_told() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.ok("scan");
    let (page, readme) = (
        format!("{GUIDES}/index.html"),
        format!("{GUIDES}/README.md"),
    );
    home.write(&page, home.read(&page) + "mine");
    home.write(
        &readme,
        home.read(&readme)
            .replace("<!-- skill-guardian:end -->", ""),
    );
    assert_has(&home.ok("scan"), &["README.md lost one of its two"]);
    home.skill("meeting-rooms", ROOMS);
    let report = home.ok("scan");
    assert!(
        report.contains("index.html was edited") && !report.contains("lost one"),
        "{report}"
    );
    assert_eq!(home.ok("scan"), "");
}

#[test]
fn a_skill_that_scans_do_not_cover_is_not_denied() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.write(".claude/skills/pantry-chef/SKILL.md", RECIPES);
    assert_has(
        &home.run("guide pantry-chef").exits(2).stderr,
        &["scans do not cover `pantry-chef`"],
    );
    assert_eq!(home.json("guide weather --dry-run")["dryRun"], true);
    assert_has(
        &home.ok("guide weather --dry-run"),
        &["weather: would write"],
    );
}

#[test]
fn the_readme_sets_apart_what_nobody_can_use_and_an_old_template_still_lists_it() {
    let home = Home::with(&[
        ("weather", &format!("\n{WEATHER}")),
        ("pantry-chef", RECIPES),
    ]);
    home.ok("scan");
    let path = format!("{GUIDES}/README.md");
    let readme = home.read(&path);
    let (usable, apart) = readme.split_once("## Not available now").unwrap();
    assert!(usable.contains("| pantry-chef |") && !usable.contains("| weather |"));
    assert_has(apart, &["[Weather](02-Weather.md) | weather |"]);

    home.write(RULES, "");
    home.write(
        ".config/skill-guardian/templates/en/readme.md.hbs",
        include_str!("../fixtures/templates/readme-0.1.0.md.hbs"),
    );
    home.ok("scan");
    let readme = home.read(&path);
    assert!(readme.contains("| weather |") && !readme.contains("Not available now"));
}

#[test]
fn a_skill_that_turns_out_internal_loses_our_guide_and_keeps_a_persons() {
    let home = Home::with(&[("weather", WEATHER), ("meeting-rooms", ROOMS)]);
    home.ok("scan");
    let before = home.guides();
    home.write(
        format!("{GUIDES}/{}", before[0]),
        "# Rooms\n\nAsk at the desk.\n",
    );
    home.write(
        RULES,
        "skill = [{ id = 'weather', visibility = 'internal' }, { id = 'meeting-rooms', visibility = 'internal' }]",
    );
    home.ok("scan --dry-run");
    assert_eq!(home.guides(), before);
    home.ok("scan");
    assert_eq!(home.guides(), before[..1]);
    home.write(RULES, "");
    home.ok("scan");
    assert_eq!(home.guides(), before);
}

#[test]
fn the_page_tells_of_no_overlap_no_fault_and_no_word_that_a_guide_leaves_out() {
    let home = Home::with(&[(
        "weather",
        &format!("{WEATHER}\n## Setup\n\nAsk quartzhost first.\n"),
    )]);
    home.skill("forecast", crate::gate::duplicate());
    assert_eq!(column(&home.json("scan")["pairs"], "level"), ["high"]);
    let page = home.read(format!("{GUIDES}/index.html"));
    let card = r#""agents":["main"],"overlaps":[],"problems":[]"#;
    assert_eq!(page.matches(card).count(), 2);
    assert!(!page.contains("quartzhost") && !page.contains("SETUP"));
}
