//! A scan that uses its caches ends exactly as one that has none.

use std::time::Duration;

use crate::support::*;

const CACHE: &str = ".cache/skill-guardian/scans";

/// Long enough for a file's time to be trusted.
fn settle() {
    std::thread::sleep(Duration::from_millis(60));
}

/// A home whose next scan can skip its work.
fn scanned() -> Home {
    let mut home = Home::with(&[
        ("weather", WEATHER),
        ("rooms", ROOMS),
        ("chef", RECIPES),
        ("doctor", INTERNAL),
    ]);
    home.env
        .insert("PATH".into(), home.path("bin").display().to_string());
    home.skill("weather", WEATHER.replace("\"curl\"", "\"sky-tool\""));
    home.write(format!("{SKILLS}/chef/notes.txt"), "one");
    home.skill("forecast", crate::gate::duplicate());
    home.skill(
        "rooms",
        format!("{ROOMS}\nSee [the floor plan](../plan.md).\n"),
    );
    home.write(format!("{SKILLS}/plan.md"), "");
    home.link(format!("{SKILLS}/chef/scripts"), "v1");
    settle();
    home.ok("scan");
    assert!(
        home.tree(CACHE)
            .keys()
            .any(|name| name.ends_with("last-scan"))
    );
    home
}

fn edit_in_disguise(home: &Home, file: &str, from: &str, to: &str) {
    let path = home.path(SKILLS).join(file);
    let modified = path.metadata().unwrap().modified().unwrap();
    home.write(&path, home.read(&path).replace(from, to));
    std::fs::File::options()
        .write(true)
        .open(path)
        .unwrap()
        .set_modified(modified)
        .unwrap();
}

#[test]
fn every_kind_of_change_gets_past_the_caches() {
    let changes: [fn(&mut Home); 16] = [
        |home| edit_in_disguise(home, "weather/SKILL.md", "any city", "any town"),
        |home| edit_in_disguise(home, "chef/notes.txt", "one", "two"),
        |home| drop(home.write(format!("{SKILLS}/chef/key.txt"), crate::check::fake_key())),
        |home| {
            drop(home.skill(
                "aaa",
                skill("aaa", "Makes jam. Requires the pantry-chef skill."),
            ))
        },
        |home| home.remove(format!("{SKILLS}/forecast")),
        |home| home.remove(format!("{GUIDES}/{}", home.guides()[0])),
        |home| drop(home.program("bin/sky-tool", "")),
        |home| drop(home.env.insert("ROOMS_TOKEN".into(), "1".into())),
        |home| {
            drop(home.write(
                ".openclaw/openclaw.json",
                "{skills: {entries: {'pantry-chef': {enabled: false}}}}",
            ))
        },
        |home| drop(home.write(RULES, "[[skill]]\nid = 'weather'\ntitle = 'Skies'")),
        |home| {
            drop(home.write(
                ".config/skill-guardian/templates/en/guide.md.hbs",
                "# {{title}}",
            ))
        },
        |home| home.remove(REGISTRY),
        |home| home.remove(format!("{SKILLS}/plan.md")),
        |home| {
            home.remove(format!("{SKILLS}/chef/scripts"));
            home.link(format!("{SKILLS}/chef/scripts"), "v2");
        },
        |home| {
            home.write(format!("{GUIDES}/.skill-guardian-tmp-left"), "");
        },
        |home| drop(home.write(format!("{GUIDES}/README.md"), "Mine.\n")),
    ];
    for (number, change) in changes.into_iter().enumerate() {
        let [cached, bare] = [true, false].map(|keep_caches| {
            let mut home = scanned();
            change(&mut home);
            let before = home.tree(GUIDES);
            settle();
            let report = home
                .ok(if keep_caches {
                    "scan"
                } else {
                    "scan --no-cache"
                })
                .replace(home.dir.to_str().unwrap(), "");
            assert!(
                !report.is_empty() || home.tree(GUIDES) != before,
                "change {number} was missed"
            );
            (report, home.tree(GUIDES))
        });
        assert!(cached == bare, "change {number}:\n{}\n{}", cached.0, bare.0);
    }
}

#[test]
fn a_quiet_scan_moves_only_its_time_and_damaged_caches_cost_nothing() {
    let home = scanned();
    let (guides, registry) = (home.tree(GUIDES), home.read(REGISTRY));
    std::thread::sleep(Duration::from_secs(1));
    let quiet = home.json("scan");
    let differing: Vec<String> = home
        .read(REGISTRY)
        .lines()
        .filter(|line| !registry.contains(line))
        .map(str::to_owned)
        .collect();
    assert!(
        differing.len() == 1 && differing[0].contains("lastScan"),
        "{differing:?}"
    );
    for (name, mut bytes) in home.tree(CACHE) {
        let middle = bytes.len() / 2;
        bytes[middle..middle + 20].fill(b'x');
        home.write(format!("{CACHE}/{name}"), bytes);
    }
    assert_eq!((home.json("scan"), home.tree(GUIDES)), (quiet, guides));
}

#[test]
fn in_a_large_library_a_newcomer_meets_the_remembered_skills() {
    let home = Home::with(&[("weather", WEATHER)]);
    (0..120).for_each(|number| {
        drop(home.skill(
            &format!("s{number}"),
            skill(&format!("s{number}"), &format!("Polishes q{number}x.")),
        ))
    });
    home.ok("scan");
    let (page, memos) = (
        || home.read(format!("{GUIDES}/index.html")),
        home.tree(CACHE)
            .into_iter()
            .find(|(name, _)| name.ends_with("memos"))
            .unwrap(),
    );
    let before = page();
    home.skill("forecast", crate::gate::duplicate());
    let news = home.json("scan --dry-run");
    assert_eq!(column(&news["pairs"], "level"), ["high"]);
    std::fs::rename(home.path(CACHE), home.path("aside")).unwrap();
    assert_eq!(home.json("scan --dry-run"), news);
    std::fs::rename(home.path("aside"), home.path(CACHE)).unwrap();
    home.ok("scan");
    assert_eq!(
        home.tree(CACHE)[&memos.0],
        memos.1,
        "one newcomer does not rewrite the cache"
    );
    let remembered = page();
    home.remove(format!("{SKILLS}/forecast"));
    home.ok("scan");
    assert!(page() == before && remembered.contains(r#""name":"forecast""#));
}

#[test]
fn an_emptied_history_is_filled_again() {
    let home = scanned();
    home.write(".local/share/skill-guardian/history.sqlite", "");
    assert_eq!(home.ok("scan"), "");
    assert_eq!(
        home.json("history weather")["versions"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn a_template_edited_in_mid_scan_reaches_the_next_one() {
    let home = scanned();
    let lock = std::fs::File::open(home.path(".openclaw/workspace/memory")).unwrap();
    lock.lock().unwrap();
    let mut waiting = home.command(&["scan"]).spawn().unwrap();
    std::thread::sleep(Duration::from_secs(2));
    home.write(
        ".config/skill-guardian/templates/en/guide.md.hbs",
        "Mine: {{title}}",
    );
    drop(lock);
    assert!(waiting.wait().unwrap().success());
    home.ok("scan");
    assert!(
        home.read(format!("{GUIDES}/{}", home.guides()[0]))
            .starts_with("Mine: ")
    );
}

#[test]
fn the_caches_are_hit_unless_they_are_bypassed() {
    let home = scanned();
    let said = |line: &str| home.run(&format!("{line} --verbose")).exits(0).stderr;
    let quiet = said("scan");
    assert!(
        quiet.contains("cache hit: nothing has changed") && !quiet.contains("verbose: read "),
        "{quiet}"
    );
    home.skill("tides", skill("tides", "Reads tide tables."));
    home.write(format!("{SKILLS}/node_modules/x"), "");
    assert_has(
        &said("scan"),
        &[
            "earlier work on 5 of 6 skills",
            "tides/SKILL.md",
            "skipped ",
            "node_modules",
        ],
    );
    let before = home.tree(".cache");
    assert!(!said("scan --no-cache").contains("verbose: cache"));
    assert_eq!(home.tree(".cache"), before);
}

#[test]
fn caches_that_nothing_has_used_for_a_month_are_removed() {
    let home = Home::with(&[("weather", WEATHER)]);
    for (name, days) in [("old", 31), ("recent", 29)] {
        home.write(format!("{CACHE}/{name}/memos"), "x");
        let used = std::time::SystemTime::now() - Duration::from_secs(days * 86_400);
        std::fs::File::open(home.path(CACHE).join(name))
            .unwrap()
            .set_modified(used)
            .unwrap();
    }
    home.ok("scan");
    assert!(!home.path(CACHE).join("old").exists() && home.path(CACHE).join("recent").exists());
}
