//! `history`, `diff` and `restore`.

use crate::check::fake_key;
use crate::support::*;

const DIR: &str = ".openclaw/workspace/skills/weather";
const HISTORY: &str = ".local/share/skill-guardian/history.sqlite";

/// A skill that two scans have seen, and its files at the first.
pub fn changed_home() -> (Home, std::collections::BTreeMap<String, Vec<u8>>, String) {
    let home = Home::with(&[("weather", WEATHER)]);
    home.write(format!("{DIR}/scripts/get.sh"), "echo one\n");
    home.write(format!("{DIR}/.env"), "KEY=hush");
    home.write(
        format!("{DIR}/deploy"),
        "-----BEGIN OPENSSH PRIVATE KEY-----\nhush",
    );
    home.ok("scan");
    let first = home.tree(DIR);
    home.skill(
        "weather",
        WEATHER
            .replace("any city", "any town")
            .replace("\"curl\"", "\"wget\""),
    );
    home.write(
        format!("{DIR}/scripts/get.sh"),
        format!("echo two {}\n", fake_key()),
    );
    home.write(format!("{DIR}/data/cities.txt"), "Oslo\n");
    let report = home.ok("scan");
    (home, first, report)
}

#[test]
fn the_report_and_the_diff_say_what_changed() {
    let (home, _, report) = changed_home();
    assert_has(
        &report,
        &[
            "description changed; requirements changed; scripts/get.sh changed; data/cities.txt added",
        ],
    );
    assert_has(
        &home.ok("diff weather"),
        &[
            "--- a/scripts/get.sh",
            "-echo one\n+echo two ghp_***",
            "--- /dev/null\n+++ b/data/cities.txt",
        ],
    );
    let versions = home.json("history weather")["versions"].clone();
    assert_eq!(column(&versions, "current"), ["true", "false"]);
    assert_eq!(
        home.ok(&format!("diff weather {}", column(&versions, "version")[0])),
        ""
    );
    home.run("diff weather 0000zz").exits(2);
}

#[test]
fn restore_keeps_what_it_replaces_and_what_is_not_ours() {
    let (home, first, _) = changed_home();
    home.write(format!("{DIR}/scripts/get.sh"), "echo never scanned\n");
    let edited = home.tree(DIR);
    let oldest = column(&home.json("history weather")["versions"], "version")
        .pop()
        .unwrap();
    assert_has(
        &home.ok(&format!("restore weather {oldest} --dry-run")),
        &["+echo one"],
    );
    assert_eq!(home.tree(DIR), edited);
    home.ok(&format!("restore weather {oldest}"));
    assert_eq!(
        (home.tree(DIR), home.path(format!("{DIR}/data")).exists()),
        (first, false)
    );
    home.ok("restore weather");
    assert_eq!(home.tree(DIR), edited);
}

#[cfg(unix)]
#[test]
fn a_removed_skill_comes_back_with_its_executable_bit_and_without_its_secrets() {
    let (home, ..) = changed_home();
    home.program(format!("{DIR}/run"), "exit 0");
    home.ok("scan");
    home.remove(DIR);
    home.ok("scan");
    home.ok("restore weather");
    assert_eq!(
        Vec::from_iter(home.tree(DIR).into_keys()),
        ["SKILL.md", "data/cities.txt", "run", "scripts/get.sh"]
    );
    assert!(
        std::process::Command::new(home.path(format!("{DIR}/run")))
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn restore_never_overwrites_a_file_of_which_it_has_no_copy() {
    let (home, ..) = changed_home();
    std::fs::File::create(home.path(format!("{DIR}/scripts/get.sh")))
        .unwrap()
        .set_len(9 << 20)
        .unwrap();
    let before = home.tree(SKILLS);
    assert_has(
        &home.run("restore weather").exits(3).stderr,
        &["scripts/get.sh would be overwritten"],
    );
    assert!(home.tree(SKILLS) == before);
}

#[test]
fn old_versions_go_by_count_and_by_size() {
    let home = Home::with(&[("weather", WEATHER)]);
    let mut random = fastrand::Rng::with_seed(1);
    for (rules, bytes, kept) in [("keep_versions = 2", 10, 2), ("max_mib = 1", 600_000, 1)] {
        home.write(RULES, format!("[history]\n{rules}"));
        for _ in 0..3 {
            home.write(
                format!("{DIR}/noise"),
                (0..bytes).map(|_| random.u8(..)).collect::<Vec<u8>>(),
            );
            home.ok("scan");
        }
        assert_eq!(
            column(&home.json("history weather")["versions"], "current").len(),
            kept
        );
    }
    assert!(home.path(HISTORY).metadata().unwrap().len() < 1 << 20);
}

#[test]
fn a_damaged_history_is_named_and_does_not_stop_the_scan() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.write(
        HISTORY,
        "not a database, but long enough to be taken for one",
    );
    let ran = home.run("scan").exits(3);
    assert_has(
        &(ran.stdout + &ran.stderr),
        &["New skills (1)", "history.sqlite", "move it away"],
    );
}

#[test]
fn a_name_in_two_folders_is_restored_only_by_path() {
    let home = Home::new();
    for root in ["a", "b"] {
        for text in [WEATHER.to_owned(), WEATHER.replace("Oslo", "Rome")] {
            home.write(format!("{root}/weather/SKILL.md"), text);
            home.ok(&format!("scan --root {root} --out out-{root}"));
        }
    }
    for line in ["restore weather", "restore weather --root a --root b"] {
        assert_has(
            &home.run(line).exits(2).stderr,
            &["~/a/weather", "~/b/weather"],
        );
    }
    assert_has(
        &home.run("history weather").exits(0).stderr,
        &["and also in ~/a/weather"],
    );
    home.ok("restore a/weather");
    assert!(
        home.read("a/weather/SKILL.md") == WEATHER && home.read("b/weather/SKILL.md") != WEATHER
    );
}
