//! Secrets stay in their skill, and whatever else stays behind is named.

use std::os::unix::fs::PermissionsExt;

use crate::check::fake_key;
use crate::support::*;
use crate::sync::{OWN, PULLED, team};

#[test]
fn a_key_in_a_name_description_or_heading_is_found_and_shown_nowhere() {
    let key = fake_key();
    let text = format!(
        "---\nname: {key}\ndescription: Looks up tides with {key}.\n---\n\n# Tides {key}\n"
    );
    let home = Home::with(&[("tides", &text)]);
    let telltale = key[8..20].to_lowercase();
    let mut shown = String::new();
    for line in [
        "scan",
        "list --format json",
        "snapshot --format json",
        "check",
        "scan --root .openclaw/workspace/skills --out public",
    ] {
        shown += &home.run(line).stdout;
    }
    assert_has(&shown, &["leaked-key", "Looks up tides"]);
    for folder in [".openclaw/workspace/skills/user-guides", "public"] {
        for (path, bytes) in home.tree(folder) {
            shown += &path;
            shown += &String::from_utf8_lossy(&bytes);
        }
    }
    assert!(!shown.to_lowercase().contains(&telltale), "{shown}");
}

#[test]
fn a_push_sends_sources_and_private_modes_and_names_the_rest() {
    let (author, mate, store) = team();
    for path in [
        "scripts/cache/store.py",
        "references/logs/howto.txt",
        "cache/a.json",
        "logs/1.log",
        "logs/2026-01-02.md",
    ] {
        author.write(format!("{OWN}/{path}"), "x");
    }
    author.write(format!("{OWN}/prod.txt"), "DB_PASSWORD=hushhush\n");
    let config = author.write(format!("{OWN}/config.json"), "{}");
    std::fs::set_permissions(config, PermissionsExt::from_mode(0o600)).unwrap();
    assert_has(
        &author.ok(&format!("sync push weather {store}")),
        &[".env (private), cache/ (volatile), logs/ (volatile), prod.txt (private)."],
    );
    mate.ok(&format!("sync pull {store}"));
    assert_eq!(
        mate.tree(PULLED).keys().collect::<Vec<_>>(),
        [
            "SKILL.md",
            "config.json",
            "references/logs/howto.txt",
            "scripts/cache/store.py",
            "scripts/get"
        ]
    );
    let mode = mate
        .path(PULLED)
        .join("config.json")
        .metadata()
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(mode & 0o077, 0);
}

#[test]
fn sources_that_the_store_never_had_are_no_edit_and_outlast_pulls() {
    let (author, mate, store) = team();
    let pull = format!("sync pull {store}");
    mate.ok(&pull);
    mate.write(format!("{PULLED}/cache/own.py"), "mine");
    for version in ["two", "three"] {
        author.write(format!("{OWN}/scripts/get"), version);
        author.ok(&format!("sync push weather {store}"));
        mate.ok(&pull);
        assert_eq!(mate.read(format!("{PULLED}/scripts/get")), version);
        assert_eq!(mate.read(format!("{PULLED}/cache/own.py")), "mine");
    }
}

#[test]
fn a_store_that_lost_data_is_mended_and_a_number_used_again_is_not_taken_as_seen() {
    let (author, mate, store) = team();
    let push = format!("sync push weather {store}");
    let pull = format!("sync pull {store}");
    for name in author.tree("团队 store/bundles").keys() {
        author.write(format!("团队 store/bundles/{name}"), "{");
    }
    author.ok(&push);
    mate.ok(&pull);

    author.remove("团队 store/skills/weather/00000001.json");
    author.write(format!("{OWN}/scripts/get"), "other");
    author.ok(&push);
    mate.run(&push).exits(3);
    mate.ok(&pull);
    assert_eq!(mate.read(format!("{PULLED}/scripts/get")), "other");
}
