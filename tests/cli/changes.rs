//! `disable`, `enable`, `retire` and `undo`.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::*;

const SETTINGS: &str = ".openclaw/openclaw.json";
const CHANGES: &str = ".local/share/skill-guardian/changes";

#[test]
fn switches_are_undone_in_turn_unless_the_file_was_edited() {
    let home = Home::with(&[("tides", &skill("tides", "Reads tide tables."))]);
    let original = "// Ours.\n{}\n";
    let path = home.write(SETTINGS, original);
    fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
    home.ok("disable tides --dry-run");
    assert_eq!(home.read(SETTINGS), original);

    home.ok("disable tides");
    let off = home.read(SETTINGS);
    assert_has(&off, &["// Ours.", "tides", "false"]);
    assert_eq!(home.json("disable tides")["changed"], false);
    home.ok("enable tides");
    assert_ne!(home.read(SETTINGS), off);
    home.ok("undo");
    assert_eq!(home.read(SETTINGS), off);

    home.write(SETTINGS, format!("// Mine.\n{off}"));
    assert_has(&home.run("undo").exits(2).stderr, &["was edited"]);
    home.write(SETTINGS, off);
    home.ok("undo");
    assert_eq!(home.read(SETTINGS), original);
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    home.run("undo").exits(2);
}

#[test]
fn a_retired_folder_comes_back_whole_unless_its_place_is_taken() {
    let home = Home::with(&[("tides", &skill("tides", "Reads tide tables."))]);
    let dir = format!("{SKILLS}/tides");
    home.write(format!("{dir}/.env"), "KEY=hush");
    let before = home.tree(&dir);
    home.ok("retire tides");
    assert!(!home.path(&dir).exists());
    home.ok("history tides");

    home.skill("tides", skill("tides", "Another."));
    assert_has(&home.run("undo").exits(2).stderr, &["something else"]);
    home.remove(&dir);
    home.ok("undo");
    assert_eq!(home.tree(&dir), before);
}

#[test]
fn retiring_a_link_leaves_its_target() {
    let home = Home::with(&[]);
    let target = home.write("repo/tides/SKILL.md", skill("tides", "Reads tide tables."));
    let link = format!("{SKILLS}/tides");
    home.link(&link, "repo/tides");
    home.ok("retire tides");
    assert!(target.exists() && !home.path(&link).is_symlink());
    home.ok("undo");
    assert!(home.path(&link).is_symlink());
}

#[test]
fn a_name_with_two_copies_needs_a_path() {
    let tides = skill("tides", "Reads tide tables.");
    let home = Home::with(&[("tides", &tides), ("old", &tides)]);
    assert_has(
        &home.run("retire tides").exits(2).stderr,
        &["several folders"],
    );
}

#[test]
fn a_change_stored_in_version_1_is_undone() {
    let home = Home::with(&[]);
    let record = include_str!("../fixtures/formats/changes-1/change.json");
    let record = record.replace("{HOME}", home.dir.to_str().unwrap());
    home.write(format!("{CHANGES}/1/change.json"), record);
    home.write(format!("{CHANGES}/1/1/tides/SKILL.md"), "Tides.");
    home.write(SETTINGS, "{a: 1}");
    home.ok("undo");
    assert_eq!(home.read(SETTINGS), "{}");
    assert_eq!(home.read(format!("{SKILLS}/tides/SKILL.md")), "Tides.");
}

#[test]
fn a_change_that_was_killed_halfway_is_undone() {
    let home = Home::with(&[]);
    let record = include_str!("../fixtures/formats/changes-1/change.json");
    let record = record.replace("{HOME}", home.dir.to_str().unwrap());
    home.write(format!("{CHANGES}/1/change.json"), record);
    // The folder has moved, and the settings are not written yet.
    home.write(format!("{CHANGES}/1/1/tides/SKILL.md"), "Tides.");
    home.write(SETTINGS, "{}");
    assert_eq!(home.json("undo")["files"], serde_json::json!([]));
    assert_eq!(home.read(format!("{SKILLS}/tides/SKILL.md")), "Tides.");
}
