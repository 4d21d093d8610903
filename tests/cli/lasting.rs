//! The job, the gate and the chat skill name a program that is still there tomorrow.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::support::*;

const COPY: &str = ".local/share/skill-guardian/bin/skill-guardian";
const VERSION: &str = ".local/share/skill-guardian/bin/version";
const CHAT_SKILL: &str = ".openclaw/skills/skill-guardian/SKILL.md";
const NPX: &str = ".npm/_npx/1f/node_modules/skill-guardian-linux-x64/bin";
const ONLY_COPY: &str = "setup --yes --no-schedule --no-chat-skill";

fn home() -> Home {
    let mut home = Home::with(&[("weather", WEATHER)]);
    fs::set_permissions(&home.dir, fs::Permissions::from_mode(0o700)).unwrap();
    home.program(
        "bin/crontab",
        r#"if [ "$1" = -l ]; then cat "$HOME/table"; else cat > "$HOME/table"; fi"#,
    );
    home.write("table", "");
    let path = format!("{}:/usr/bin:/bin", home.path("bin").display());
    home.env.insert("PATH".into(), path);
    let scratch = home.path("scratch").display().to_string();
    home.env.insert("TMPDIR".into(), scratch);
    fs::create_dir(home.path("scratch")).unwrap();
    home
}

fn install(home: &Home, folder: &str) -> PathBuf {
    fs::create_dir_all(home.path(folder)).unwrap();
    let program = home.path(folder).join("skill-guardian");
    // By another process, so that no thread of ours forks while the file is open for writing.
    let mut copy = Command::new("cp");
    copy.arg(env!("CARGO_BIN_EXE_skill-guardian")).arg(&program);
    assert!(copy.status().unwrap().success());
    program
}

/// Under the umask with which many systems let a group write.
fn run(home: &Home, program: &Path, line: &str) -> Ran {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &format!("umask 002 && exec \"$0\" {line}")]);
    shell.arg(program).env_clear().envs(&home.env);
    shell.current_dir(&home.dir).stdin(Stdio::null());
    Ran::from(shell.output().unwrap()).exits(0)
}

#[test]
fn only_a_program_in_a_place_that_goes_is_replaced_by_a_copy() {
    let home = home();
    for marker in [
        "uv/CACHEDIR.TAG",
        "uv/archive-v0/x/pyvenv.cfg",
        "tools/guardian/CACHEDIR.TAG",
        "tools/guardian/pyvenv.cfg",
        "checkout/target/CACHEDIR.TAG",
    ] {
        home.write(marker, "");
    }
    let mut program = install(&home, "first");
    for (folder, lasts) in [
        (NPX, false),
        (".nvm/v22/lib/node_modules/guardian/bin", false),
        ("uv/archive-v0/x/bin", false),
        (".cache/pre-commit/bin", false),
        ("scratch/unpacked", false),
        ("tools/guardian/bin", true),
        ("checkout/target/release", true),
        (".cargo/bin", true),
    ] {
        let moved = home.path(folder).join("skill-guardian");
        fs::create_dir_all(home.path(folder)).unwrap();
        fs::rename(program, &moved).unwrap();
        program = moved;
        let named = if lasts {
            program.clone()
        } else {
            home.path(COPY)
        };
        let ran = run(&home, &program, "schedule install --dry-run");
        assert_has(&ran.stdout, &[&format!(" {} schedule", named.display())]);
        assert_eq!(ran.stderr.contains("Would copy"), !lasts, "{folder}");
    }
    assert!(!home.path(".local").exists());
}

#[test]
fn each_command_makes_the_copy_that_it_names_and_says_so_once() {
    let home = home();
    let program = install(&home, NPX);
    let copy = home.path(COPY).display().to_string();
    for (line, file) in [
        ("gate --print-config >snippet", "snippet"),
        ("schedule install", "table"),
        ("install-skill", CHAT_SKILL),
    ] {
        let said = run(&home, &program, line).stderr;
        assert_has(&said, &["Copied the program to ~/.local/share"]);
        assert!(!said.contains("chmod"), "{said}");
        assert_has(&home.read(file), &[&copy]);
        assert!(!run(&home, &program, line).stderr.contains("Copied"));
        home.remove(COPY);
    }
}

#[test]
fn what_setup_names_outlives_the_package() {
    let home = home();
    let program = install(&home, NPX);
    let shown = run(&home, &program, "setup --dry-run --gate").stdout;
    assert_has(&shown, &["A copy of this program", COPY]);
    run(&home, &program, ONLY_COPY);
    assert!(!home.path(COPY).exists());

    run(&home, &program, "setup --yes --gate");
    let again = run(&home, &program, "setup --yes --gate --json").json();
    assert_eq!(again["changes"], serde_json::json!([]));
    home.remove(".npm");
    for file in ["table", CHAT_SKILL, ".openclaw/openclaw.json"] {
        assert_has(&home.read(file), &[home.path(COPY).to_str().unwrap()]);
    }
    let report = run(&home, &home.path(COPY), "schedule run").stdout;
    assert_has(&report, &["weather"]);
}

#[test]
fn the_copy_of_an_earlier_release_is_pointed_out_and_setup_renews_it() {
    let home = home();
    for program in [install(&home, NPX), install(&home, ".cargo/bin")] {
        home.program(COPY, "echo old");
        home.write(VERSION, "0.0.1\n");
        let warning = run(&home, &program, "status").stderr;
        assert_has(&warning, &["still version 0.0.1", "skill-guardian setup"]);
        assert_eq!(run(&home, &program, "scan").stderr, "");

        let renewed = run(&home, &program, &format!("{ONLY_COPY} --json")).json();
        assert!(column(&renewed["changes"], "part").contains(&"program".to_owned()));
        let version = run(&home, &home.path(COPY), "--version").stdout;
        assert_has(&version, &[env!("CARGO_PKG_VERSION")]);
        assert_eq!(run(&home, &program, "status").stderr, "");
    }
}

#[test]
fn a_link_on_the_path_is_named_only_if_it_lasts() {
    let mut home = home();
    let program = install(&home, "cellar/1.0");
    for (folder, named) in [("links", "links"), ("scratch/links", "cellar/1.0")] {
        home.link(format!("{folder}/skill-guardian"), &program);
        let path = home.path(folder).display().to_string();
        home.env.insert("PATH".into(), path);
        let job = run(&home, &program, "schedule install --dry-run").stdout;
        assert_has(&job, &[&format!("/{named}/skill-guardian schedule")]);
    }
}
