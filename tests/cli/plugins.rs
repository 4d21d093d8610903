//! Plugins in the pipeline: what they may do, their settings and their cache.

use crate::guest::Guest;
use crate::support::*;

const PLUGIN: &str = ".config/skill-guardian/demo.wasm";
pub const ENTRY: &str = "[[plugin]]\npath = 'demo.wasm'\n";
const CACHE: &str = ".cache/skill-guardian/plugins";
pub const FINDINGS: &str = "check --format json";

/// Two skills, and a plugin with `more` in its entry.
pub fn home(plugin: &[u8], more: &str) -> Home {
    let home = Home::with(&[("weather", WEATHER), ("pantry-chef", RECIPES)]);
    home.write(PLUGIN, plugin);
    home.write(RULES, format!("{ENTRY}{more}"));
    home
}

pub fn found(ran: &Ran, rule: &str) -> Vec<serde_json::Value> {
    ran.json()["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["rule"] == rule)
        .cloned()
        .collect()
}

#[test]
fn modules_and_components_both_report() {
    for plugin in [Guest::default().module(), Guest::default().component()] {
        let findings = found(&home(&plugin, "").run(FINDINGS).exits(0), "demo/seen");
        assert_eq!(findings.len(), 2);
        assert_eq!(findings[0]["line"], 2);
        assert_eq!(
            [&findings[0]["message"], &findings[0]["severity"]],
            ["was seen", "warning"]
        );
    }
}

#[test]
fn the_ids_of_a_missing_or_disabled_plugin_are_no_mistake() {
    let uses = "[[rule]]\nid = 'demo/seen'\nseverity = 'error'\n[[skill]]\nid = 'weather'\nsuppress = ['demo']\n";
    let home = home(b"", uses);
    home.remove(PLUGIN);
    assert_has(
        &home.run(FINDINGS).exits(3).stderr,
        &["demo.wasm did not load", "cannot be read"],
    );
    home.write(RULES, format!("{ENTRY}enabled = false\n{uses}"));
    home.ok(FINDINGS);
    home.write(
        RULES,
        format!("{ENTRY}enabled = false\n{}", uses.replace("demo/", "dmeo/")),
    );
    assert_has(&home.run(FINDINGS).exits(2).stderr, &["dmeo/seen"]);
}

#[test]
fn a_finding_stays_plain_text_inside_its_file() {
    let guest = Guest {
        message: "a\x1b[2J\nerror: b\u{202E}",
        line: u32::MAX,
        ..Guest::default()
    };
    let finding = &found(
        &home(&guest.module(), "").run(FINDINGS).exits(0),
        "demo/seen",
    )[0];
    assert_eq!(finding["message"], "a[2J error: b");
    assert_eq!(finding["line"], RECIPES.lines().count());
}

#[test]
fn mistakes_in_the_settings_name_their_line() {
    let home = home(&Guest::default().module(), "settings = { colour = 1 }");
    assert_has(
        &home.run(FINDINGS).exits(2).stderr,
        &["rules.toml:2", "`demo` rejects", "no setting is known"],
    );
    home.write("copy.wasm", Guest::default().component());
    home.write(RULES, format!("{ENTRY}[[plugin]]\npath = '~/copy.wasm'"));
    assert_has(
        &home.run(FINDINGS).exits(2).stderr,
        &["rules.toml:4", "two plugins are named `demo`"],
    );
    home.write(
        PLUGIN,
        Guest {
            name: "overlap",
            ..Guest::default()
        }
        .module(),
    );
    assert_has(
        &home.run(FINDINGS).exits(2).stderr,
        &["rules.toml:2", "as a rule already is"],
    );
    home.write(RULES, format!("{ENTRY}limits.fuel = 0"));
    assert_has(&home.run(FINDINGS).exits(2).stderr, &["rules.toml:3"]);
}

#[test]
fn supporting_files_have_text_only_on_request() {
    let unless_text = "(if (local.get $file_count) (then (if (i32.eqz (i32.load8_u offset=12 (local.get $files))) (then unreachable))))";
    let guest = Guest {
        file: Some("bin/run.sh"),
        ..Guest::doing(unless_text)
    };
    let home = home(&guest.module(), "");
    home.remove(format!("{SKILLS}/pantry-chef"));
    home.write(format!("{SKILLS}/weather/bin/run.sh"), "echo\nhello\n");
    home.run(FINDINGS).exits(3);
    home.write(
        PLUGIN,
        Guest {
            reads_files: true,
            ..guest
        }
        .module(),
    );
    assert_has(
        found(&home.run(FINDINGS).exits(0), "demo/seen")[0]["path"]
            .as_str()
            .unwrap(),
        &["weather/bin/run.sh"],
    );
}

#[test]
fn verdicts_come_before_the_built_in_ones_unless_the_pipeline_says_otherwise() {
    let home = home(
        &Guest {
            category: Some("documents"),
            ..Guest::default()
        }
        .module(),
        "",
    );
    let rows = &home.json("list")["skills"];
    assert_eq!(
        [column(rows, "visibility"), column(rows, "category")],
        [["internal"; 2], ["documents"; 2]]
    );
    home.write(RULES, format!("pipeline = ['visibility', 'demo']\n{ENTRY}"));
    let rows = &home.json("list")["skills"];
    assert_eq!(
        [column(rows, "visibility"), column(rows, "category")],
        [["user"; 2], ["documents"; 2]]
    );
}

#[test]
fn a_library_gets_budgets_for_its_size() {
    let guest = Guest {
        library: true,
        reads_files: true,
        position: 1,
        ..Guest::default()
    };
    let home = home(&guest.module(), "limits.memory_mib = 1");
    for number in 0..3 {
        home.write(
            format!("{SKILLS}/weather/{number}.txt"),
            "x".repeat(900_000),
        );
    }
    let findings = found(&home.run(FINDINGS).exits(0), "demo/seen");
    assert_eq!(
        column(&findings.into(), "path"),
        [home.path(SKILLS).join("weather/SKILL.md").to_str().unwrap()]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn plugins_run_in_two_gigabytes_of_address_space() {
    let home = home(&Guest::default().module(), "");
    assert_eq!(
        found(
            &home.run_limited("-v 2000000", FINDINGS).exits(0),
            "demo/seen"
        )
        .len(),
        2
    );
}

#[test]
fn the_cache_is_reused_mended_and_optional() {
    let mut home = home(&Guest::default().module(), "");
    home.ok(FINDINGS);
    let (name, whole) = home.tree(CACHE).pop_first().unwrap();
    let entry = home.path(CACHE).join(name);
    let written = || entry.metadata().unwrap().modified().unwrap();
    let first = written();
    home.ok(FINDINGS);
    assert_eq!(written(), first);
    let mut damaged = whole.clone();
    damaged[whole.len() / 2] ^= 0xFF;
    for bytes in [&damaged[..], &whole[..10]] {
        home.write(&entry, bytes);
        assert_eq!(found(&home.run(FINDINGS).exits(0), "demo/seen").len(), 2);
        assert!(std::fs::read(&entry).unwrap() == whole);
    }
    home.remove(".cache");
    home.write(".cache", "not a folder");
    home.ok(FINDINGS);
    home.env.remove("HOME");
    let ran = home
        .run(&format!("{FINDINGS} --rules {RULES} {SKILLS}"))
        .exits(0);
    assert_eq!(found(&ran, "demo/seen").len(), 2);
}

#[test]
fn the_next_scan_reports_what_a_failed_or_changed_plugin_finds() {
    let home = home(&Guest::doing("unreachable").module(), "");
    let scan = |status| found(&home.run("scan --format json").exits(status), "demo/seen").len();
    assert_eq!(scan(3), 0);
    home.write(PLUGIN, Guest::default().module());
    assert_eq!([scan(0), scan(0)], [2, 0]);
    home.remove(PLUGIN);
    assert_eq!(scan(3), 0);
    home.write(PLUGIN, Guest::default().module());
    assert_eq!(scan(0), 0);
    let reworded = Guest {
        message: "has other words",
        ..Guest::default()
    };
    home.write(PLUGIN, reworded.module());
    assert_eq!(scan(0), 0);
    let elsewhere = Guest {
        line: 3,
        ..reworded
    };
    home.write(PLUGIN, elsewhere.module());
    assert_eq!(scan(0), 2);
    assert_eq!(home.tree(CACHE).len(), 1);
}

#[test]
fn add_pins_a_plugin_below_the_comments_and_can_be_repeated() {
    let home = home(&Guest::default().module(), "");
    let add = format!("plugin add {PLUGIN}");
    for before in [
        "",
        "# Only a comment.\n",
        "language = 'en' # why\r\n[scan]\r\n# Last.\r\n",
    ] {
        home.write(RULES, before);
        assert_has(
            &home.ok(&format!("{add} --dry-run")),
            &["Would pin demo 0.1.0"],
        );
        assert_eq!(home.read(RULES), before);
        let sha256 = home.json(&add)["sha256"].to_string();
        let after = home.read(RULES);
        let added = after.strip_prefix(before).unwrap().replace('\r', "");
        assert_eq!(
            added.trim_start(),
            format!("[[plugin]]\npath = \"demo.wasm\"\nsha256 = {sha256}\n")
        );
        assert_has(&home.ok(&add), &["already pinned", "demo/seen"]);
        assert_eq!(home.read(RULES), after);
    }
    assert_eq!(home.tree(CACHE).len(), 1);
    for before in [
        format!("{ENTRY}sha256 = 'old' # Mine.\n"),
        "plugin = [{ path = 'demo.wasm' }] # Mine.\n".into(),
    ] {
        home.write(RULES, before);
        home.ok(&add);
        assert_has(&home.read(RULES), &["sha256 = \"", "# Mine."]);
        assert_eq!(found(&home.run(FINDINGS).exits(0), "demo/seen").len(), 2);
    }
}

#[test]
fn add_writes_nothing_that_would_not_run() {
    let home = home(&Guest::default().module(), "");
    let namesake = Guest {
        name: "overlap",
        ..Guest::default()
    };
    home.write("namesake.wasm", namesake.module());
    home.write("text.wasm", "text");
    assert_has(
        &home.run("plugin add namesake.wasm").exits(2).stderr,
        &["`overlap`"],
    );
    assert_has(
        &home.run("plugin add text.wasm").exits(3).stderr,
        &["not a WebAssembly file"],
    );
    assert_eq!(home.read(RULES), ENTRY);
}

#[test]
fn test_names_misses_and_false_alarms() {
    let mut home = Home::new();
    home.write("Cargo.toml", "[package]\nname = 'my-demo'");
    assert_has(
        &home.run("plugin test").exits(2).stderr,
        &["cargo build --release --target wasm32-unknown-unknown"],
    );
    let guest = Guest::doing("(call $say) (if (local.get $file_count) (then unreachable))");
    home.write(
        "elsewhere/wasm32-unknown-unknown/release/my_demo.wasm",
        guest.module(),
    );
    home.env
        .insert("CARGO_TARGET_DIR".into(), "elsewhere".into());
    assert_has(&home.run("plugin test").exits(2).stderr, &["no cases"]);
    home.write("fixtures/one/SKILL.md", WEATHER);
    home.write("fixtures/one/expected.txt", "# Why.\nseen:2\n");
    home.write("fixtures/two/a/SKILL.md", WEATHER);
    home.write("fixtures/two/b/SKILL.md", RECIPES);
    home.write("fixtures/two/expected.txt", "demo/seen\n");
    assert_has(
        &home.ok("plugin test"),
        &["2 passed, 0 failed", "log: last words"],
    );
    home.write("fixtures/one/expected.txt", "seen:3\n");
    home.remove("fixtures/two/expected.txt");
    assert_has(
        &home.run("plugin test").exits(1).stdout,
        &["missed: seen:3", "false alarm: seen:2", "2 failed"],
    );
    assert_has(
        &home.run("plugin test --settings 'a = 1'").exits(2).stderr,
        &["no setting is known"],
    );
    home.write("crash.wasm", Guest::doing("unreachable").module());
    assert_has(
        &home
            .run("plugin test crash.wasm --fixtures fixtures")
            .exits(3)
            .stderr,
        &["crashed"],
    );
}
