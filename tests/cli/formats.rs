//! Opens what earlier releases stored. The files in `tests/fixtures/formats/N` were written in version N of
//! each format and are never regenerated; `{HOME}` stands for the home, and a database is kept as its SQL.
#![cfg(unix)]

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::evolve::DIR;
use crate::support::*;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/formats/1");
const DATA: &str = ".local/share/skill-guardian";
const LEDGER: &str = ".openclaw/workspace/skills/user-guides/.skill-guardian-guides.json";
const PUSHED: &str = "45c44bb0c569321969bf35d3c104afe8dbf8ef6962de86af48d9daa44095ed57";

fn outbox(home: &Home) -> String {
    let registry = home.path(REGISTRY).display().to_string();
    let hash = Sha256::new()
        .chain_update((registry.len() as u64).to_le_bytes())
        .chain_update(registry)
        .finalize();
    format!(
        "{DATA}/outbox/{}/notices.json",
        hash[..8]
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect::<String>()
    )
}

/// A home as a release left it.
fn old_home() -> Home {
    let mut home = Home::new();
    for (name, bytes) in home.tree(FIXTURES) {
        let text = String::from_utf8(bytes)
            .unwrap()
            .replace("{HOME}", home.dir.to_str().unwrap());
        let place = match name.split_once('/').unwrap_or(("", &name)) {
            ("", "skill-registry.json") => REGISTRY.to_owned(),
            ("", "notices.json") => outbox(&home),
            ("guides", "skill-guardian-guides.json") => LEDGER.to_owned(),
            ("guides", file) => format!("{GUIDES}/{file}"),
            ("inbox", file) => format!("{DIR}/{}", file.replace(".md.txt", ".md")),
            ("data", file) => format!("{DATA}/{file}"),
            _ => name.clone(),
        };
        match place.strip_suffix(".sql") {
            Some(stem) => sql(
                &home,
                &format!("{stem}.sqlite"),
                &format!("PRAGMA foreign_keys = OFF; {text}"),
            ),
            None => drop(home.write(place, text)),
        }
    }
    home.write("npm/openclaw/package.json", r#"{"name": "openclaw"}"#);
    home.program("bin/crontab", "true");
    home.env.insert(
        "PATH".into(),
        format!("{}:/usr/bin:/bin", home.path("bin").display()),
    );
    home.write(
        RULES,
        "[sync]\nstore = '~/store'\n[transcripts]\nkeep_days = 36500",
    );
    home
}

fn sql(home: &Home, file: &str, statements: &str) {
    std::fs::create_dir_all(home.path(DATA)).unwrap();
    rusqlite::Connection::open(home.path(file))
        .unwrap()
        .execute_batch(statements)
        .unwrap();
}

#[test]
fn the_registry_the_ledger_and_the_outbox_open() {
    let home = old_home();
    home.write(
        RULES,
        "[[notify]]\nid = 'team'\nkind = 'command'\ncommand = ['sh', '-c', 'cat >> told']",
    );
    assert_eq!(home.ok("scan"), "");
    assert_has(&home.read("told"), &["inbox: guide still up to date"]);
    home.write(
        format!("{DIR}/SKILL.md"),
        skill("inbox", "Empty the team inbox."),
    );
    assert_has(&home.ok("scan"), &["- inbox: guide updated"]);
    assert_eq!(home.guides(), ["01-Inbox.md"]);
}

#[test]
fn the_predecessors_registry_opens() {
    let home = old_home();
    let text = home.read(format!("{FIXTURES}/../0/skill-registry.json"));
    home.write(REGISTRY, text.replace("{HOME}", home.dir.to_str().unwrap()));
    let scan = home.json("scan");
    assert_eq!(
        [&scan["new"], &scan["changed"], &scan["removed"]],
        [&json!([]), &json!([]), &json!(["gone"])]
    );
}

#[test]
fn the_package_the_schedule_and_the_baseline_open() {
    let home = old_home();
    assert_eq!(home.json("check --baseline baseline.json")["baselined"], 1);
    assert_eq!(
        home.json("schedule")["lastRun"]["ended"]["at"],
        "2026-12-25T17:53:47+00:00"
    );
    home.write("npm/openclaw/skills/weather/SKILL.md", WEATHER);
    assert_has(&home.ok("list"), &["weather"]);
}

#[test]
fn the_history_and_the_evidence_open() {
    let home = old_home();
    let used = &home.json("usage")["skills"][0];
    assert_eq!(
        [
            &used["uses"],
            &used["failures"],
            &used["repeatedErrors"][0]["error"]
        ],
        [&json!(3), &json!(3), &json!("refused")]
    );
    home.ok("restore inbox 96452318");
    assert_has(&home.read(format!("{DIR}/SKILL.md")), &["localhost:9000"]);
    home.write(
        RULES,
        home.read(RULES)
            .replace("[sync]", "[sync]\nshare_evidence = true"),
    );
    assert_eq!(home.json("sync evidence")["uploaded"], 3);
}

#[test]
fn the_first_history_is_upgraded_whole_and_only_by_a_run_that_writes() {
    let home = old_home();
    let file = home.path(format!("{DATA}/history.sqlite"));
    let before = std::fs::read(&file).unwrap();
    let versions = || column(&home.json("history inbox")["versions"], "version");
    home.ok("scan --dry-run");
    assert_eq!(versions(), ["45c44bb0", "96452318"]);
    assert!(std::fs::read(&file).unwrap() == before);
    home.ok("scan");
    assert!(std::fs::read(&file).unwrap() != before);
    assert_eq!(versions(), ["45c44bb0", "96452318"]);

    // That format kept no such folder, so its versions say nothing about one.
    let source = home.write(format!("{DIR}/scripts/cache/keys.py"), "SECONDS = 60\n");
    home.ok("restore inbox 96452318");
    assert!(source.exists());
}

#[test]
fn the_second_history_opens() {
    let home = Home::with(&[]);
    let text = home
        .read(format!("{FIXTURES}/../2/data/history.sql"))
        .replace("{HOME}", home.dir.to_str().unwrap());
    sql(
        &home,
        &format!("{DATA}/history.sqlite"),
        &format!("PRAGMA foreign_keys = OFF; {text}"),
    );
    assert_eq!(
        column(&home.json("history tides")["versions"], "version").len(),
        2
    );
    let restored = home.json("restore tides");
    assert_eq!(column(&restored["missing"], "path"), [".env"]);
    assert_has(
        &home.read(format!("{SKILLS}/moved/SKILL.md")),
        &["The second version."],
    );
}

#[test]
fn the_second_evidence_opens() {
    let home = Home::with(&[]);
    let text = home.read(format!("{FIXTURES}/../2/data/evidence.sql"));
    sql(&home, &format!("{DATA}/evidence.sqlite"), &text);
    assert_eq!(crate::usage::counts(&home.json("usage"), "inbox"), (3, 3));
}

#[test]
fn a_proposal_and_its_bundles_open() {
    let home = old_home();
    assert_has(
        &home.ok("evolve show 431fcdb4"),
        &[
            "inconclusive",
            "The port moved.",
            "read my mail 1",
            "+Messages: curl http://localhost:9110/m",
        ],
    );
    assert_eq!(
        column(&home.json("evolve tasks inbox")["tasks"], "approved")
            .iter()
            .filter(|is| *is == "true")
            .count(),
        1
    );
}

#[test]
fn the_first_proposals_are_upgraded_with_their_results_and_no_task_runs_again() {
    let home = old_home();
    let file = format!("{DATA}/evolve/state.json");
    let before = home.json("evolve show 431fcdb4");
    assert_eq!(before["results"][0]["verdict"], "win");
    home.write(RULES, home.read(RULES) + "\n[evolve]\nrunner = ['false']");
    home.ok("evolve validate");
    assert_has(&home.read(file), &["\"version\": 2"]);
    let after = home.json("evolve show 431fcdb4");
    for part in ["status", "score", "results", "evidence", "diff"] {
        assert!(!before[part].is_null(), "{part}");
        assert_eq!(before[part], after[part]);
    }
}

#[test]
fn the_second_proposals_open() {
    let home = old_home();
    let text = home.read(format!("{FIXTURES}/../2/data/evolve/state.json"));
    home.write(
        format!("{DATA}/evolve/state.json"),
        text.replace("{HOME}", home.dir.to_str().unwrap()),
    );
    let result = home.json("evolve show 431fcdb4")["results"][0].take();
    assert_eq!(result["verdict"], "win");
    assert_eq!(result["repeats"][0]["old"]["failedSteps"], 3);
}

#[test]
fn a_store_and_its_links_open() {
    let (home, mate) = (old_home(), Home::with(&[]));
    mate.write(RULES, format!("[sync]\nstore = {:?}", home.path("store")));
    mate.ok("sync pull");
    assert_eq!(mate.tree(".openclaw/skills/inbox"), home.tree(DIR));
    assert_eq!(mate.json("sync evidence")["downloaded"], 3);
    // Without its link, this machine would not know that the revision in the store is its own.
    home.write(format!("{DIR}/ports.txt"), "9110");
    assert_has(&home.ok("sync push inbox"), &["revision 2"]);
}

#[test]
fn a_higher_version_is_refused_and_left_alone() {
    let cases = [
        (REGISTRY, "scan"),
        (LEDGER, "scan"),
        ("the outbox", "scan"),
        ("baseline.json", "check --write-baseline baseline.json"),
        (&format!("{DATA}/openclaw-package.json"), "scan"),
        (&format!("{DATA}/schedule.json"), "schedule run"),
        (&format!("{DATA}/history.sqlite"), "scan"),
        (&format!("{DATA}/evidence.sqlite"), "usage"),
        (&format!("{DATA}/evolve/state.json"), "evolve reject inbox"),
        (
            &format!("{DATA}/evolve/bundles/{PUSHED}.json"),
            "evolve approve inbox --unvalidated",
        ),
        (&format!("{DATA}/sync/links.json"), "sync pull"),
        ("store/skills/inbox/00000001.json", "sync push inbox"),
        (&format!("store/bundles/{PUSHED}.json"), "sync pull"),
        ("store/evidence/c8a5c8ab2b66bcf5.json", "sync evidence"),
    ];
    for (file, line) in cases {
        let mut home = old_home();
        let file = if file == "the outbox" {
            outbox(&home)
        } else {
            file.to_owned()
        };
        let has_two_versions = file.ends_with(".sqlite") || file.ends_with("evolve/state.json");
        let higher = if has_two_versions { 3 } else { 2 };
        if file.ends_with(".sqlite") {
            sql(&home, &file, &format!("PRAGMA user_version = {higher}"));
        } else {
            home.write(
                &file,
                home.read(&file)
                    .replacen("\"version\": 1", &format!("\"version\": {higher}"), 1),
            );
        }
        // A store is read by a machine that has nothing of it yet.
        if file.starts_with("store/") && !line.contains("push") {
            [DIR, DATA].iter().for_each(|dir| home.remove(dir));
        }
        home.program("npm/openclaw/openclaw", "exit 1");
        home.env
            .get_mut("PATH")
            .unwrap()
            .push_str(&format!(":{}/npm/openclaw", home.dir.display()));
        let before = std::fs::read(home.path(&file)).unwrap();
        let ran = home.run(line);
        assert!([2, 3].contains(&ran.status), "{file}: {}", ran.stdout);
        assert_has(
            &ran.stderr,
            &[
                file.rsplit('/').next().unwrap(),
                &format!("format version {higher}"),
            ],
        );
        assert!(std::fs::read(home.path(&file)).unwrap() == before, "{file}");
    }
}
