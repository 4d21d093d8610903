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

fn version_count(home: &Home, name: &str) -> usize {
    column(
        &home.json(&format!("history {name}"))["versions"],
        "version",
    )
    .len()
}

fn noise(seed: u64, bytes: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..bytes).map(|_| random.u8(..)).collect()
}

fn database(home: &Home) -> rusqlite::Connection {
    rusqlite::Connection::open(home.path(HISTORY)).unwrap()
}

#[test]
fn a_scan_of_another_folder_costs_no_version_then_or_later() {
    let (home, ..) = changed_home();
    home.write(RULES, "[history]\nmax_mib = 1");
    home.write("downloads/photos/SKILL.md", skill("photos", "Sort photos."));
    home.write("downloads/photos/a.png", noise(1, 1_200_000));
    home.ok("scan --root downloads");
    home.write(format!("{DIR}/notes.md"), "More.");
    home.ok("scan");
    assert_eq!(version_count(&home, "weather"), 3);
}

#[test]
fn pruning_spares_a_removed_skill_and_what_restore_replaced() {
    let (home, ..) = changed_home();
    home.skill("meeting-rooms", ROOMS);
    home.ok("scan");
    home.remove(format!("{SKILLS}/meeting-rooms"));
    let work = home.write(format!("{DIR}/work.png"), noise(1, 1_000_000));
    home.ok("restore weather");
    assert!(!work.exists());
    home.write(
        RULES,
        "[history]\nmax_mib = 1\nkeep_versions = 1\nkeep_days = 0",
    );
    home.ok("scan");
    home.ok("restore weather");
    assert!(work.exists());
    home.ok("restore meeting-rooms");
}

#[test]
fn damage_is_mended_from_the_disk_or_told_once() {
    let (home, ..) = changed_home();
    database(&home)
        .execute("UPDATE blobs SET zstd = zeroblob(9)", [])
        .unwrap();
    assert_has(
        &home.run("scan").exits(3).stderr,
        &["history.sqlite is damaged", "weather"],
    );
    home.ok("scan");
    assert_eq!(
        column(&home.json("history weather")["versions"], "damaged"),
        ["false", "true"]
    );
    assert_has(
        &home.run("restore weather").exits(3).stderr,
        &["is damaged"],
    );
    home.remove(DIR);
    assert_has(
        &home.run("restore weather").exits(0).stderr,
        &["no copy of .env (private)"],
    );
    assert_eq!(home.read(format!("{DIR}/data/cities.txt")), "Oslo\n");
}

#[test]
fn a_scan_waits_for_another_writer() {
    let (home, ..) = changed_home();
    home.write(format!("{DIR}/notes.md"), "More.");
    let writer = database(&home);
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    let holder = std::thread::spawn(move || {
        std::thread::sleep(std::time::Duration::from_secs(1));
        drop(writer);
    });
    home.ok("scan");
    holder.join().unwrap();
    assert_eq!(version_count(&home, "weather"), 3);
}

#[cfg(target_os = "linux")]
#[test]
fn a_private_file_comes_back_private_to_a_folder_that_is_not_utf8() {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::PermissionsExt;
    let home = Home::with(&[]);
    let dir = home
        .path(SKILLS)
        .join(std::ffi::OsStr::from_bytes(b"\xcc\xec\xc6\xf8"));
    home.write(dir.join("SKILL.md"), WEATHER);
    let file = home.write(dir.join("units.txt"), "metric");
    std::fs::set_permissions(&file, std::fs::Permissions::from_mode(0o600)).unwrap();
    home.ok("scan");
    home.remove(&dir);
    home.ok("restore weather");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);
}

#[test]
fn with_no_name_it_shows_the_last_week() {
    assert_has(&Home::new().ok("history"), &["last 7 days"]);
    let (home, ..) = changed_home();
    assert_has(
        &home.ok("history"),
        &["weather", "description changed", "first seen"],
    );
    assert_eq!(
        column(&home.json("history")["events"], "event"),
        ["changed", "new"]
    );
    home.write("other/rooms/SKILL.md", ROOMS);
    assert!(column(&home.json("history --root other")["events"], "name").is_empty());

    let database = rusqlite::Connection::open(home.path(HISTORY)).unwrap();
    database
        .execute(
            "UPDATE versions SET seen = seen - 8 * 86400 WHERE id = 1",
            [],
        )
        .unwrap();
    home.remove(DIR);
    home.ok("scan");
    let events = &home.json("history")["events"];
    assert_eq!(column(events, "event"), ["changed"]);
    assert_eq!(column(events, "removed"), ["true"]);
}
