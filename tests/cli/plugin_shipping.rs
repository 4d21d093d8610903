//! Plugins that come from an address: adding, upgrading, listing, fetching and removing. And an author's loop.

use std::time::{Duration, SystemTime};

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::guest::Guest;
use crate::server::{Reply, Server};
use crate::support::*;

const STORE: &str = ".local/share/skill-guardian/plugins";

fn release(message: &'static str) -> Vec<u8> {
    Guest {
        message,
        ..Guest::default()
    }
    .module()
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

fn server() -> Server {
    Server::start(|request| match request.path.as_str() {
        "/demo-1.wasm" => Reply::file(release("first")),
        "/demo-2.wasm" => Reply::file(release("second")),
        "/latest" => Reply::new(302, "").header("Location", "/demo-2.wasm"),
        "/circle" => Reply::new(302, "").header("Location", "/circle"),
        "/huge" => Reply::file(vec![0; (64 << 20) + 1]),
        "/page" => Reply::new(200, "a page"),
        _ => Reply::new(404, ""),
    })
}

fn add(server: &Server, path: &str, bytes: &[u8]) -> String {
    format!(
        "plugin add {}/{path} --sha256 {}",
        server.url,
        sha256(bytes)
    )
}

fn entry(server: &Server) -> String {
    format!(
        "[[plugin]]\nurl = '{}/demo-1.wasm'\nsha256 = '{}'\n",
        server.url,
        sha256(&release("first"))
    )
}

fn home() -> Home {
    Home::with(&[("weather", WEATHER)])
}

#[test]
fn a_plugin_is_added_upgraded_and_removed() {
    let (home, server) = (home(), server());
    let before = "language = 'en'\n# A note of ours.\n";
    home.write(RULES, before);
    let first = add(&server, "demo-1.wasm", &release("first"));
    assert_has(
        &home.ok(&format!("{first} --dry-run")),
        &[
            "only the names",
            "Verdicts: none",
            "cannot block",
            "Would pin",
        ],
    );
    assert_eq!(home.read(RULES), before);
    assert!(!home.path(STORE).exists());

    home.ok(&first);
    assert_has(&home.ok("check"), &["demo/seen", "first"]);
    home.write(RULES, home.read(RULES) + "limits = { seconds = 30 }\n");
    assert_has(
        &home.ok(&add(&server, "latest", &release("second"))),
        &["in place of", "demo-1.wasm"],
    );
    assert_has(&home.read(RULES), &["/latest", "seconds = 30"]);
    assert_has(&home.ok("check"), &["second"]);
    let listed = home.json("plugin list");
    assert_eq!(column(&listed["plugins"], "name"), ["demo"]);
    assert_eq!(listed["plugins"][0]["sha256"], sha256(&release("second")));

    home.write("local.wasm", release("local"));
    home.ok("plugin add local.wasm");
    assert!(!home.read(RULES).contains("url"));
    home.ok("plugin remove demo --dry-run");
    assert_has(&home.ok("plugin list"), &["demo", "0.1.0", "~/local.wasm"]);
    home.ok("plugin remove demo");
    assert_eq!(home.read(RULES), before);
    assert_has(
        &home.run("plugin remove demo").exits(2).stderr,
        &["no plugin `demo`"],
    );
}

#[test]
fn a_bad_download_leaves_nothing() {
    let (home, server) = (home(), server());
    for flag in ["", "--sha256 ../x"] {
        let line = format!("plugin add {}/demo-1.wasm {flag}", server.url);
        assert_has(&home.run(&line).exits(2).stderr, &["--sha256"]);
    }
    assert!(server.requests().is_empty());
    for (path, cause) in [
        ("demo-1.wasm", "neither stored nor run"),
        ("gone?token=hush", "HTTP 404"),
        ("circle", "redirects"),
        ("huge", "larger than"),
        ("page", "not a WebAssembly file"),
    ] {
        let ran = home.run(&add(&server, path, b"a page")).exits(3);
        assert_has(&ran.stderr, &[cause]);
        assert!(!ran.stderr.contains("hush"));
    }
    home.write("demo.wasm", release("first"));
    home.run(&format!("plugin add demo.wasm --sha256 {}", sha256(b"")))
        .exits(3);
    for path in [STORE, RULES, ".cache/skill-guardian/plugins"] {
        assert!(!home.path(path).exists(), "{path}");
    }
}

#[test]
fn only_fetch_downloads_what_the_settings_pin() {
    let (home, server) = (home(), server());
    home.write(RULES, entry(&server));
    for line in ["scan", "check", "plugin list"] {
        assert_has(&home.run(line).exits(3).stderr, &["plugin fetch"]);
    }
    home.write("new/SKILL.md", RECIPES);
    let request = json!({
        "protocolVersion": 1, "targetType": "skill", "targetName": "pantry-chef",
        "sourcePath": home.path("new"), "sourcePathKind": "directory",
        "request": { "kind": "skill-install", "mode": "install" },
    });
    let request = std::fs::File::open(home.write("request.json", request.to_string())).unwrap();
    let gate = Ran::from(home.command(&["gate"]).stdin(request).output().unwrap());
    assert_eq!(gate.json()["decision"], "warn");
    assert_has(&gate.stdout, &["plugin fetch"]);
    assert_has(&home.ok("plugin fetch --dry-run"), &["Would fetch"]);
    assert!(server.requests().is_empty());

    assert_has(&home.ok("plugin fetch"), &["Fetched"]);
    assert_has(&home.ok("plugin fetch"), &["Already here"]);
    assert_has(&home.ok("scan --format json"), &["demo/seen"]);
    home.write(
        format!("{STORE}/{}.wasm", sha256(&release("first"))),
        release("other"),
    );
    assert_has(&home.run("check").exits(3).stderr, &["plugin fetch"]);
    assert_eq!(server.requests().len(), 1);
    home.ok("plugin fetch");
    assert_has(&home.ok("check"), &["first"]);
}

#[test]
fn a_shared_plugin_is_fetched_and_can_only_be_turned_off() {
    let (home, server) = (home(), server());
    let extends = "extends = ['~/policy/company.toml']\n";
    home.write("policy/demo.wasm", release("first"));
    for policy in [
        entry(&server),
        "[[plugin]]\npath = 'demo.wasm'\n".to_owned(),
    ] {
        home.write("policy/company.toml", &policy);
        home.write(RULES, extends);
        home.ok("plugin fetch");
        assert_has(&home.ok("check"), &["first"]);
        assert_eq!(home.json("plugin list")["plugins"][0]["shared"], true);
        let upgrade = add(&server, "demo-2.wasm", &release("second"));
        assert_has(&home.run(&upgrade).exits(2).stderr, &["company.toml"]);
        let refusal = home.run("plugin remove demo").exits(2).stderr;
        assert_has(&refusal, &["company.toml"]);
        assert_eq!(home.read(RULES), extends);

        let (_, advice) = refusal.split_once('\n').unwrap();
        home.write(RULES, format!("{extends}{advice}"));
        assert!(!home.ok("check").contains("demo/seen"));
        home.run("plugin remove demo").exits(2);
        home.ok(&upgrade);
        assert_has(&home.ok("check"), &["second"]);
        home.ok("plugin remove demo");
        assert!(!home.ok("check").contains("demo/seen"));
        assert_eq!(home.read("policy/company.toml"), policy);
    }
}

#[test]
fn fetch_goes_on_after_a_failure() {
    let (home, server) = (home(), server());
    let changed = format!(
        "[[plugin]]\nurl = '{}/demo-2.wasm'\nsha256 = '{}'\n",
        server.url,
        sha256(b"")
    );
    home.write(RULES, changed + &entry(&server));
    let ran = home.run("plugin fetch --format json").exits(3);
    assert_eq!(
        column(&ran.json()["plugins"], "state"),
        ["failed", "fetched"]
    );
    assert_eq!(home.tree(STORE).len(), 1);
}

#[test]
fn a_plugin_that_was_never_fetched_can_be_upgraded_or_removed() {
    let (home, server) = (home(), server());
    home.write(RULES, entry(&server) + "\n[scan]\n");
    home.ok(&add(&server, "demo-2.wasm", &release("second")));
    assert_eq!(home.read(RULES).matches("[[plugin]]").count(), 1);
    home.write(RULES, format!("# Ours.\n{}\n[scan]\n", entry(&server)));
    home.ok("plugin remove demo");
    assert_eq!(home.read(RULES), "# Ours.\n\n[scan]\n");
}

#[test]
fn an_entry_needs_one_source_and_a_url_its_hash() {
    let home = home();
    for (keys, problem) in [
        ("enabled = true", "either `path` or `url`"),
        (
            "path = 'a'\nurl = 'https://example.com/a'",
            "either `path` or `url`",
        ),
        ("url = 'a.wasm'", "https or http"),
        ("url = 'https://example.com/a'", "needs `sha256`"),
        (
            "url = 'https://example.com/a'\nsha256 = '../a'",
            "needs `sha256`",
        ),
    ] {
        home.write(RULES, format!("[[plugin]]\n{keys}\n"));
        assert_has(
            &home.run("check").exits(2).stderr,
            &["rules.toml:", problem],
        );
    }
}

#[test]
fn add_says_what_a_plugin_can_do_and_remove_leaves_no_dangling_name() {
    let home = home();
    let guest = Guest {
        library: true,
        reads_files: true,
        category: Some("office"),
        ..Guest::default()
    };
    home.write("demo.wasm", guest.module());
    for naming in [
        "[gate]\nblock = ['demo']\n",
        "[[rule]]\nid = 'demo/seen'\nseverity = 'error'\n",
    ] {
        home.write(RULES, naming);
        assert_has(
            &home.ok("plugin add demo.wasm"),
            &[
                "all skills at once",
                "the text of supporting",
                "visibility and category",
                "can block them, with demo/seen",
            ],
        );
        assert_has(
            &home.run("plugin remove demo").exits(2).stderr,
            &["still name it", "rules.toml:2"],
        );
        assert_has(&home.read(RULES), &["demo.wasm"]);
    }
}

fn set_age(home: &Home, path: &str, hours: u64) {
    let file = std::fs::File::options()
        .write(true)
        .open(home.path(path))
        .unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(hours * 3600))
        .unwrap();
}

#[test]
fn test_notices_a_stale_build_in_either_language() {
    let home = Home::new();
    home.ok("plugin new rs");
    home.ok("plugin new js --javascript");
    assert!(!home.path("js/Cargo.toml").exists());
    assert_eq!(home.tree("js/wit"), home.tree("rs/wit"));
    assert_has(
        &home.run("plugin test js").exits(2).stderr,
        &["npm run build"],
    );
    home.write("cases/one/SKILL.md", WEATHER);
    home.write("cases/one/expected.txt", "seen");
    for (project, built, command) in [
        (
            "rs",
            "rs/target/wasm32-unknown-unknown/release/rs.wasm",
            "cargo build",
        ),
        ("js", "js/js.wasm", "npm run build"),
    ] {
        let line = format!("plugin test {project} --fixtures cases");
        home.write(built, release("first"));
        assert_eq!(home.json(&line)["stale"], false);
        set_age(&home, built, 1);
        assert_has(&home.run(&line).exits(0).stderr, &["stale", command]);
    }
}

#[test]
fn a_case_carries_settings_that_the_plugin_does_not_see_as_a_file() {
    let home = Home::new();
    home.write(
        "demo.wasm",
        Guest::doing("(if (local.get $file_count) (then unreachable))").module(),
    );
    home.write("fixtures/one/SKILL.md", WEATHER);
    home.write("fixtures/one/expected.txt", "seen");
    home.write("fixtures/one/settings.toml", "");
    home.ok("plugin test demo.wasm");
    for (settings, problem) in [
        ("limit = 3", "no setting is known"),
        ("limit =", "not TOML"),
    ] {
        home.write("fixtures/one/settings.toml", settings);
        assert_has(
            &home.run("plugin test demo.wasm").exits(2).stderr,
            &["one/settings.toml", problem],
        );
    }
}
