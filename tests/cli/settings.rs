//! `rules.toml` and `init`.

use crate::support::*;

#[test]
fn a_mistake_is_named_with_its_line_and_a_suggestion() {
    let home = Home::with(&[("weather", WEATHER)]);
    let cases = [
        (
            "\n[scan]\nignroe = []",
            ["rules.toml:3", "Did you mean `ignore`?"],
        ),
        ("language = 'cn'", ["rules.toml:1", "there are en, zh"]),
        (
            "[[skill]]\nid = 'weather'\ncategory = 'ofice'",
            ["rules.toml:3", "Did you mean `office`?"],
        ),
        (
            "[gate]\nblock = ['leaked-ky']",
            ["rules.toml:2", "Did you mean `leaked-key`?"],
        ),
        (
            "pipeline = ['overlpa']",
            ["rules.toml:1", "Did you mean `overlap`?"],
        ),
        (
            "[[skill]]\nid = 'a'\nguide = '../x.md'",
            ["rules.toml:3", "without a path"],
        ),
        (
            "[[skill]]\nid = 'a'\n[[skill]]\nid = 'a'",
            ["rules.toml:4", "two [[skill]]"],
        ),
        ("[overlap]\nhigh = 70", ["rules.toml:1", "<= 1"]),
        ("[scan]\nignore = ['a[']", ["rules.toml:2", "glob"]),
    ];
    for (text, parts) in cases {
        home.write(RULES, text);
        assert_has(&home.run("scan").exits(2).stderr, &parts);
    }
    assert_has(
        &home.run("scan --rules none.toml").exits(2).stderr,
        &["none.toml", "init"],
    );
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
        home.read(format!("{GUIDES}/README.md"))
            .split_once("## Outdoors")
            .unwrap()
            .1,
        &["| 2 | [Weather](01-Weather.md)"],
    );
}

#[test]
fn a_rule_can_be_turned_off() {
    let home = Home::with(&[("pipeline-doctor", INTERNAL)]);
    assert_eq!(
        column(&home.json("list")["skills"], "visibility"),
        ["internal"]
    );
    home.write(RULES, "[[rule]]\nid = 'visibility'\nenabled = false");
    assert_eq!(column(&home.json("list")["skills"], "visibility"), ["user"]);
}

#[test]
fn init_writes_only_comments_and_every_setting_in_them_is_valid() {
    for language in ["en", "zh"] {
        let home = Home::with(&[]);
        home.ok(&format!("init --language {language}"));
        let written = home.read(RULES);
        assert!(
            written
                .lines()
                .all(|line| line.is_empty() || line.starts_with('#'))
        );
        let enabled: String = written
            .lines()
            .map(|line| format!("{}\n", line.strip_prefix("# ").unwrap_or(line)))
            .collect();
        home.write(RULES, &enabled);
        std::fs::create_dir(home.path("team-skills")).unwrap();
        home.ok("scan");
        home.ok("init");
        assert_eq!(home.read(RULES), enabled);
    }
}

#[test]
fn distinct_records_a_pair_once_and_keeps_the_comments() {
    let home = Home::with(&[
        ("weather", WEATHER),
        ("fc", &WEATHER.replace("name: weather", "name: forecast")),
    ]);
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

#[test]
fn check_points_out_a_misspelt_skill_and_not_an_absent_one() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.write(RULES, "[[distinct]]\nskills = ['wether', 'invoices']");
    let notes = home.run("check").exits(0).stderr;
    assert!(
        notes.contains("rules.toml:2: there is no skill `wether` here. Did you mean `weather`?"),
        "{notes}"
    );
    assert!(!notes.contains("`invoices`"));
}

#[test]
#[cfg(unix)]
fn a_programs_path_is_relative_to_the_file() {
    let home = Home::new();
    home.program("team/send", "echo sent > sent");
    home.write(
        "team/rules.toml",
        "[[notify]]\nid = 'a'\nkind = 'command'\ncommand = ['./send']",
    );
    home.ok("notify test --rules team/rules.toml");
    assert_eq!(home.read("sent"), "sent\n");
}

#[test]
fn a_wrong_place_or_an_idle_job_is_named_at_once() {
    let mut home = Home::with(&[("weather", WEATHER)]);
    home.write("notes", "");
    assert_has(
        &home.run("scan --out notes").exits(2).stderr,
        &["notes is a file"],
    );
    assert_has(
        &home
            .run("schedule install --evolve --dry-run")
            .exits(2)
            .stderr,
        &["nothing to do"],
    );
    home.env
        .insert("OPENCLAW_STATE_DIR".into(), "~/typo".into());
    assert_has(
        &home.run("scan").exits(2).stderr,
        &["OPENCLAW_STATE_DIR is ~/typo"],
    );
}
