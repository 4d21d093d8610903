//! `rules.toml` and `init`.

use crate::support::*;

#[test]
fn a_mistake_is_named_with_its_line_and_a_suggestion() {
    let home = Home::with(&[("weather", WEATHER)]);
    let cases = [
        ("\n[scan]\nignroe = []", ["rules.toml:3", "Did you mean `ignore`?"]),
        ("language = 'cn'", ["rules.toml:1", "`zh`"]),
        ("[[skill]]\nid = 'weather'\ncategory = 'ofice'", ["rules.toml:3", "Did you mean `office`?"]),
        ("pipeline = ['overlpa']", ["rules.toml:1", "Did you mean `overlap`?"]),
        ("[[skill]]\nid = 'a'\nguide = '../x.md'", ["rules.toml:3", "without a path"]),
        ("[[skill]]\nid = 'a'\n[[skill]]\nid = 'a'", ["rules.toml:4", "two [[skill]]"]),
        ("[overlap]\nhigh = 70", ["rules.toml:1", "<= 1"]),
        ("[scan]\nignore = ['a[']", ["rules.toml:2", "glob"]),
    ];
    for (text, parts) in cases {
        home.write(RULES, text);
        assert_has(&home.run("scan").exits(2).stderr, &parts);
    }
    assert_has(&home.run("scan --rules none.toml").exits(2).stderr, &["none.toml", "init"]);
    assert!(!home.path(REGISTRY).exists());
}

#[test]
fn overrides_win_and_move_a_row_without_renumbering_its_file() {
    let home = Home::with(&[("weather", WEATHER), ("pipeline-doctor", INTERNAL)]);
    home.ok("scan");
    let rules = "[[category]]\nid = 'outdoors'\ntitle = 'Outdoors'\n[[skill]]\nid = 'weather'\ncategory = 'outdoors'\n\
                 [[skill]]\nid = 'pipeline-doctor'\nvisibility = 'user'";
    home.write(RULES, format!("\u{FEFF}{}", rules.replace('\n', "\r\n")));
    assert_eq!((home.ok("scan"), home.guides().len()), (String::new(), 2));
    assert_has(
        home.read(format!("{GUIDES}/README.md")).split_once("## Outdoors").unwrap().1,
        &["| 2 | [Weather](01-Weather.md)"],
    );
}

#[test]
fn a_rule_can_be_turned_off() {
    let home = Home::with(&[("pipeline-doctor", INTERNAL)]);
    assert_eq!(column(&home.json("list")["skills"], "visibility"), ["internal"]);
    home.write(RULES, "[[rule]]\nid = 'visibility'\nenabled = false");
    assert_eq!(column(&home.json("list")["skills"], "visibility"), ["user"]);
}

#[test]
fn init_writes_only_comments_and_every_setting_in_them_is_valid() {
    for language in ["en", "zh"] {
        let home = Home::with(&[]);
        home.ok(&format!("init --language {language}"));
        let written = home.read(RULES);
        assert!(written.lines().all(|line| line.is_empty() || line.starts_with('#')));
        let enabled: String =
            written.lines().map(|line| format!("{}\n", line.strip_prefix("# ").unwrap_or(line))).collect();
        home.write(RULES, &enabled);
        std::fs::create_dir(home.path("team-skills")).unwrap();
        home.ok("scan");
        home.ok("init");
        assert_eq!(home.read(RULES), enabled);
    }
}

#[test]
fn distinct_records_a_pair_once_and_keeps_the_comments() {
    let home = Home::with(&[("weather", WEATHER), ("fc", &WEATHER.replace("name: weather", "name: forecast"))]);
    home.write(RULES, "# ours\n");
    assert_eq!(column(&home.json("overlap")["pairs"], "level"), ["high"]);
    home.ok("distinct weather fc --reason 'two providers'");
    assert_has(&home.ok("distinct forecast weather"), &["already"]);
    assert_eq!(
        home.read(RULES),
        "# ours\n\n[[distinct]]\nskills = [\"forecast\", \"weather\"]\nreason = \"two providers\"\n"
    );
    assert_eq!(home.ok("overlap"), "No overlap found.\n");
}
