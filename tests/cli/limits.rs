//! What `docs/limits.md` promises, in 2 GB of address space. macOS does not enforce that limit.
#![cfg(target_os = "linux")]

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;

use serde_json::{Value, json};

use crate::guest::Guest;
use crate::server::{Reply, Server};
use crate::support::*;
use crate::transcript::{SESSIONS, Transcript};

const MIB: usize = 1 << 20;

/// As on a machine with 64 cores, where the allocator gives each thread an arena of its own.
fn large_machine(skills: &[(&str, &str)]) -> Home {
    let mut home = Home::with(skills);
    home.env.extend([
        ("RAYON_NUM_THREADS".into(), "64".into()),
        ("MALLOC_ARENA_MAX".into(), "512".into()),
    ]);
    home
}

/// Processor time stands for "quick", since the clock also counts other tests' work.
fn run(home: &Home, line: &str) -> Ran {
    home.run_limited("-v 2000000 && ulimit -t 30", line)
}

fn sparse(home: &Home, relative: &str) {
    File::create(home.write(relative, ""))
        .unwrap()
        .set_len(8 << 30)
        .unwrap();
}

fn fifo(home: &Home, relative: &str) {
    home.remove(home.write(relative, ""));
    assert!(
        std::process::Command::new("mkfifo")
            .arg(home.path(relative))
            .status()
            .unwrap()
            .success()
    );
}

fn front(more: &str) -> String {
    format!("---\ndescription: Count jars.\n{more}\n---\n")
}

/// Makes sure that the guides of `s0`, `s1` and so on are composed.
fn want_guides(home: &Home, count: usize) {
    home.write(
        RULES,
        (0..count)
            .map(|number| format!("[[skill]]\nid = 's{number}'\nvisibility = 'user'\n"))
            .collect::<String>(),
    );
}

/// The rule and the message of each finding about the skill in this folder.
fn findings_of(checked: &Value, folder: &str) -> String {
    let own = |finding: &&Value| {
        finding["path"]
            .as_str()
            .unwrap()
            .contains(&format!("/skills/{folder}/"))
    };
    let findings = checked["findings"].as_array().unwrap().iter().filter(own);
    findings
        .map(|finding| format!("{} {}\n", finding["rule"], finding["message"]))
        .collect()
}

#[test]
fn each_refusal_costs_one_skill_in_every_command() {
    let home = large_machine(&[("weather", WEATHER)]);
    let file = |folder: &str| format!("{SKILLS}/{folder}/SKILL.md");
    sparse(&home, &file("sparse"));
    fifo(&home, &file("fifo"));
    home.link(file("loop"), file("loop"));
    home.link(file("device"), "/dev/zero");
    home.skill("large", front("") + &"a".repeat(2 * MIB));
    home.skill("long", front(&format!("x: {}", "a".repeat(128 << 10))));
    home.skill("keys", front(&"a: b: c\n".repeat(1001)));
    home.skill("deep", front(&format!("x:\n  {}a", "- ".repeat(20_000))));
    let aliases = (1..12).map(|level| {
        format!(
            "a{level}: &a{level} [{}]\n",
            format!("*a{}, ", level - 1).repeat(8)
        )
    });
    home.skill(
        "bomb",
        front(&format!("a0: &a0 [x]\n{}", aliases.collect::<String>())),
    );
    home.skill(
        "json5",
        front(&format!("metadata: '{{openclaw: {}'", "[".repeat(50_000))),
    );
    home.skill("crowded", front(""));
    (0..=5000).for_each(|number| drop(home.write(format!("{SKILLS}/crowded/{number}"), "")));
    sparse(&home, &format!("{SKILLS}/weather/data.txt"));
    fifo(&home, &format!("{SKILLS}/weather/run.sh"));
    home.link(
        format!("{SKILLS}/weather/again"),
        format!("{SKILLS}/weather"),
    );
    home.link(format!("{SKILLS}/around"), SKILLS);
    home.write("demo.wasm", Guest::default().module());
    home.write(RULES, "[[plugin]]\npath = '~/demo.wasm'");

    let checked = run(&home, "check --format json").exits(1).json();
    let refusals = [
        (&["sparse", "large"][..], "larger than 2 MiB"),
        (&["fifo", "loop", "device"], "not a regular file"),
        (
            &["long", "keys", "deep", "bomb"],
            "over 128 KiB or 1000 keys, nests more than 64",
        ),
        (&["crowded"], "more than 5000 files"),
        (&["weather"], "demo/seen"),
    ];
    for (folders, cause) in refusals {
        folders
            .iter()
            .for_each(|folder| assert_has(&findings_of(&checked, folder), &[cause]));
    }
    assert_eq!(
        run(&home, "scan --format json").exits(0).json()["total"],
        12
    );
    assert_eq!(run(&home, "scan").exits(0).stdout, "");
    home.remove(format!("{SKILLS}/crowded"));
    home.remove(RULES);
    let readers = [
        "list",
        "list --agent main",
        "why weather",
        "snapshot",
        "guide weather",
        "history weather",
    ];
    assert_has(
        &run(&home, "sync push weather --store team").exits(2).stderr,
        &["again (a link), data.txt (too large), run.sh (unreadable)"],
    );
    run(&home, "sync push json5 --store team").exits(0);
    for line in readers {
        assert_has(
            &run(&home, line).exits(0).stdout.to_lowercase(),
            &["weather"],
        );
    }
    for line in [
        "usage",
        "overlap",
        "diff weather",
        "check --fix --fail-on never",
        "sync pull --store team",
        "evolve list",
    ] {
        run(&home, line).exits(0);
    }
    for (folder, cause) in [
        ("sparse", "2 MiB"),
        ("fifo", "regular file"),
        ("bomb", "aliases"),
    ] {
        let dir = home.path(SKILLS).join(folder);
        home.write(
            "request",
            json!({"protocolVersion": 1, "targetType": "skill", "targetName": "a", "sourcePath": dir}).to_string(),
        );
        assert_has(&run(&home, "gate < request").exits(0).stdout, &[cause]);
    }
}

#[test]
fn a_link_to_a_huge_tree_is_named_and_the_rest_is_scanned() {
    let home = large_machine(&[("weather", WEATHER)]);
    for group in 0..150 {
        fs::create_dir_all(home.path(format!("huge/{group}"))).unwrap();
        (0..200).for_each(|number| {
            fs::create_dir(home.path(format!("huge/{group}/{number}"))).unwrap()
        });
    }
    home.link(format!("{SKILLS}/out"), "huge");
    let ran = run(&home, "scan").exits(3);
    assert_has(
        &(ran.stdout + &ran.stderr),
        &["New skills (1)", "skills/out", "more than 30000 folders"],
    );
}

#[test]
fn odd_names_stay_text_and_stay_in_the_guides_folder() {
    let home = large_machine(&[]);
    let names = [
        "../../../out",
        "a|b",
        "a\x1b[2J\x07\nb",
        &"n".repeat(300),
        &"名".repeat(300),
        &"n".repeat(1025),
    ];
    for (number, name) in names.iter().enumerate() {
        home.skill(
            &format!("s{number}"),
            front(&format!("name: {}", json!(name))),
        );
    }
    for folder in [&b"c|d"[..], b"e\x1b[2J\nf", b"\xFF\xFE", &[b'g'; 255]] {
        home.write(
            home.path(SKILLS)
                .join(OsStr::from_bytes(folder))
                .join("SKILL.md"),
            front(""),
        );
    }
    want_guides(&home, names.len());
    let skills = home.tree(SKILLS).len();
    let printed = [
        "scan",
        "list",
        "overlap",
        "snapshot",
        "check --fail-on never",
    ]
    .map(|line| run(&home, line).exits(0).stdout)
    .concat();
    assert_has(
        &printed,
        &["New skills (10)", "- s5:", "`name` has 1025 characters"],
    );
    assert!(!printed.contains(['\x1b', '\x07']));
    assert_eq!(
        (home.guides().len(), home.tree(".openclaw").len()),
        (10, skills + home.tree(GUIDES).len() + 1)
    );
    assert_eq!(run(&home, "scan").exits(0).stdout, "");
}

/// A test build is slow, so these are a quarter of the largest file. Quadratic work would still take minutes.
#[test]
fn deep_and_repetitive_markdown_is_read_quickly() {
    let home = large_machine(&[]);
    let units = [
        "> ",
        "- ",
        "[",
        "[a](",
        "*a ",
        "`a``",
        "<a ",
        "{baseDir}/",
        "查询",
        "(",
        "a",
    ];
    for (number, unit) in units.iter().enumerate() {
        home.skill(
            &format!("s{number}"),
            format!(
                "{}## Examples\n\n{}",
                front(""),
                unit.repeat(MIB / 2 / unit.len())
            ),
        );
    }
    want_guides(&home, units.len());
    home.skill("densest", front("") + &">".repeat(2 * MIB - 100));
    assert_eq!(
        run(&home, "scan --format json").exits(0).json()["total"],
        units.len() + 1
    );
    assert_eq!(home.guides().len(), units.len() + 1);
}

#[test]
fn one_skill_cannot_flood_the_findings() {
    let home = large_machine(&[(
        "faulty",
        &front(
            &(0..500)
                .map(|key| format!("k{key}: a: b\n"))
                .collect::<String>(),
        ),
    )]);
    let checked = run(&home, "check --format json").exits(1).json();
    assert_eq!(
        findings_of(&checked, "faulty")
            .matches("invalid-yaml")
            .count(),
        10
    );
    run(&home, "check --fix").exits(0);
}

#[test]
fn settings_past_a_limit_are_refused_by_name() {
    let home = large_machine(&[("weather", WEATHER)]);
    for (file, deep, cause) in [
        (RULES, "a = ", "recursion"),
        (".openclaw/openclaw.json", "{a: ", "more than 64 levels"),
    ] {
        let refused = |cause: &str| {
            assert_has(&run(&home, "scan").exits(2).stderr, &[file, cause]);
            home.remove(file);
        };
        sparse(&home, file);
        refused("larger than");
        fifo(&home, file);
        refused("not a regular file");
        home.write(file, deep.to_owned() + &"[".repeat(100_000));
        refused(cause);
    }
    sparse(&home, "huge.wasm");
    home.write(RULES, "[[plugin]]\npath = '~/huge.wasm'");
    assert_has(&run(&home, "check").stderr, &["huge.wasm", "larger than"]);
}

#[test]
fn an_endless_reply_costs_only_the_models_guide() {
    let server = Server::start(|_| Reply::new(200, "a".repeat(5 * MIB)));
    let models = [
        (format!("url = '{}'", server.url), "larger than"),
        (
            "command = ['yes']\ntimeout_seconds = 1".into(),
            "within 1 s",
        ),
    ];
    for (model, cause) in models {
        let home = large_machine(&[("weather", WEATHER)]);
        home.write(RULES, format!("[model]\nmax_calls = 1\n{model}"));
        assert_has(&run(&home, "scan").exits(0).stdout, &[cause]);
        assert_eq!(home.guides().len(), 1);
    }
}

#[test]
fn an_overlong_or_deep_transcript_line_costs_only_itself() {
    let home = large_machine(&[("weather", WEATHER)]);
    let used = Transcript::new(&home)
        .ask("rain?")
        .read_skill("weather", WEATHER)
        .jsonl();
    home.write(
        format!("{SESSIONS}/a.jsonl"),
        format!(
            "{}\n{{\"message\": {}\n{used}",
            "x".repeat(17 * MIB),
            "[".repeat(MIB)
        ),
    );
    fifo(&home, &format!("{SESSIONS}/b.jsonl"));
    let usage = run(&home, "usage --format json").exits(0).json();
    assert_eq!(
        (&usage["linesSkipped"], &usage["skills"][0]["uses"]),
        (&json!(2), &json!(1))
    );
}

#[test]
fn a_huge_object_in_a_store_is_not_pulled() {
    let (author, mate, store) = crate::sync::team();
    let bundle = author.tree("团队 store/bundles").pop_first().unwrap().0;
    sparse(&author, &format!("团队 store/bundles/{bundle}"));
    assert_has(
        &run(&mate, &format!("sync pull {store}")).exits(3).stderr,
        &[&bundle, "larger than"],
    );
}

#[test]
fn a_small_scan_reserves_little_address_space() {
    let mut home = Home::with(&[("weather", WEATHER)]);
    home.env.insert("RAYON_NUM_THREADS".into(), "1".into());
    home.program(
        "look",
        "read -r report; grep VmSize /proc/$PPID/status > \"$HOME/size\"",
    );
    home.write(
        RULES,
        "[[notify]]\nid = 'look'\nkind = 'command'\ncommand = ['~/look']",
    );
    home.ok("scan");
    let kib: usize = home
        .read("size")
        .split_whitespace()
        .nth(1)
        .unwrap()
        .parse()
        .unwrap();
    assert!((64 << 10..1 << 20).contains(&kib), "{kib} KiB");
}

#[test]
fn pairs_grow_with_the_number_of_forks_and_not_with_its_square() {
    let pairs_among = |body: fn(usize) -> String| {
        let home = large_machine(&[]);
        for number in 0..200 {
            let name = format!("fork-{number}");
            let text = skill(&name, "Look up the weather forecast for any city.");
            home.skill(&name, text + &body(number));
        }
        let found = run(&home, "overlap --format json").json();
        found["pairs"].as_array().unwrap().len()
    };
    assert_eq!(pairs_among(|_| String::new()), 199);
    let among_edited = pairs_among(|number| format!("Edition {number}.\n"));
    assert!((199..=200 * 40).contains(&among_edited), "{among_edited}");
}
