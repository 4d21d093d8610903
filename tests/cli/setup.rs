//! `setup` by flags, against stand-ins for `crontab` and `openclaw`.
#![cfg(unix)]

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::*;

const CRONTAB: &str = r#"case $1 in
-l) cat "$HOME/table" 2>/dev/null || { echo 'no crontab for you' >&2; exit 1; } ;;
-) cat > "$HOME/table" ;;
esac"#;
const CONFIG: &str = ".openclaw/openclaw.json";
const CHAT_SKILL: &str = ".openclaw/skills/skill-guardian/SKILL.md";
const ONLY_GATE: &str = "setup --yes --gate --no-schedule --no-chat-skill";

fn with_stand_ins(mut home: Home) -> Home {
    home.program("bin/crontab", CRONTAB);
    let path = format!("{}:/usr/bin:/bin", home.path("bin").display());
    home.env.insert("PATH".into(), path);
    home
}

fn home() -> Home {
    let home = with_stand_ins(Home::with(&[("weather", WEATHER)]));
    home.program("bin/openclaw", "echo 'no gateway' >&2; exit 1");
    home
}

/// Runs a copy of the program, since the gate depends on who may change it and the folders above it.
pub fn run_copy(home: &Home, line: &str) -> Ran {
    let program = home.path("skill-guardian");
    if !program.exists() {
        let mut copy = Command::new("install");
        copy.args(["-m", "755", env!("CARGO_BIN_EXE_skill-guardian")]);
        assert!(copy.arg(&program).status().unwrap().success());
        chmod(home, "", 0o700);
    }
    let mut command = Command::new(program);
    command.args(shlex::split(line).unwrap());
    command.env_clear().envs(&home.env).current_dir(&home.dir);
    command.stdin(Stdio::null()).output().unwrap().into()
}

fn chmod(home: &Home, path: &str, mode: u32) {
    let permissions = std::os::unix::fs::PermissionsExt::from_mode(mode);
    std::fs::set_permissions(home.path(path), permissions).unwrap();
}

fn parsed(home: &Home, file: &str) -> Value {
    json5::from_str(&home.read(file)).unwrap()
}

#[test]
fn without_a_terminal_it_says_how_to_call_it_and_a_dry_run_writes_nothing() {
    let home = home();
    let before = home.tree("");
    for line in ["setup", "setup --at 07:00", "setup --json"] {
        assert_has(&home.run(line).exits(2).stderr, &["--yes", "--dry-run"]);
    }
    assert_has(
        &home.ok("setup --dry-run --review openclaw"),
        &[
            "+with = \"openclaw\"",
            "+name: skill-guardian",
            "+0 6 * * *",
        ],
    );
    assert_eq!(home.tree(""), before);
}

#[test]
fn one_call_sets_everything_up_and_a_second_changes_nothing() {
    let home = home();
    home.write("hook", "https://example.com/hook/very-secret\n");
    let line = "setup --yes --json --language zh --at 7:30 --review openclaw --notify feishu --webhook-file hook --keyword Skills";
    let first = home.run(line).exits(0);
    assert!(!first.stdout.contains("very-secret"));
    let changes = &first.json()["changes"];
    assert_eq!(
        column(changes, "part"),
        ["settings", "chatSkill", "schedule"]
    );
    assert!(
        changes
            .as_array()
            .unwrap()
            .iter()
            .all(|it| it["done"] == true)
    );
    let rules = home.read(RULES);
    assert_has(
        &rules,
        &[
            "\nlanguage = \"zh\"\n\n## 优先运行",
            "\n[model]\nwith = \"openclaw\"\n",
            "\nurl = { file = \"~/hook\" }\nkeyword = \"Skills\"\n",
        ],
    );
    assert!(home.read("table").starts_with("30 7 * * * "));
    assert!(home.path(CHAT_SKILL).exists() && !home.path(CONFIG).exists());

    let before = home.tree("");
    for again in [line, "setup --yes --json"] {
        assert_eq!(home.run(again).exits(0).json()["changes"], json!([]));
    }
    assert_eq!(home.tree(""), before);
    assert_has(
        &home.ok("setup --yes --at 8"),
        &["-30 7 * * * ", "+0 8 * * * ", "定时任务：已完成"],
    );
}

#[test]
fn the_operators_settings_and_comments_stay() {
    let home = home();
    let mine = "# Ours.\r\nlanguage = 'en' # for now\r\n\r\n[model] # local\r\nurl = 'http://127.0.0.1:1/v1'\r\nkey = { env = 'OLD_KEY' }\r\nmax_calls = 3 # thrifty\r\n";
    home.write(RULES, mine);
    let quiet = "setup --yes --no-schedule --no-chat-skill";
    assert_has(
        &home.ok(&format!("{quiet} --language en")),
        &["nothing to change"],
    );
    home.ok(&format!("{quiet} --review none"));
    assert_eq!(home.read(RULES), format!("{mine}enabled = false\r\n"));
    home.ok(&format!("{quiet} --review http://127.0.0.1:2/v1 --model m"));
    let rules = home.read(RULES);
    assert_has(&rules, &["# Ours.", "# for now", "# local", "3 # thrifty"]);
    assert!(!rules.contains("OLD_KEY") && !rules.contains("enabled"));
    for to in ["1", "-2"] {
        home.ok(&format!(
            "{quiet} --notify openclaw --channel telegram --to {to}"
        ));
    }
    assert_eq!(home.read(RULES).matches("[[notify]]").count(), 1);
    assert_has(&home.read(RULES), &["target = \"-2\""]);
}

#[test]
fn a_wrong_answer_stops_it_before_anything_is_written() {
    let home = home();
    let before = home.tree("");
    for (flags, status, cause) in [
        ("--at 25:00", 2, "not a time of day"),
        ("--review gpt", 2, "--review takes"),
        (
            "--review http://h --model m --model-key-file no",
            2,
            "missing",
        ),
        ("--notify slack", 2, "--webhook-file"),
        ("--notify slack --webhook-file no", 2, "--webhook-file"),
        ("--notify openclaw", 2, "--channel"),
        ("--with openclaw", 3, "no gateway"),
    ] {
        let ran = home.run(&format!("setup --yes {flags}")).exits(status);
        assert_has(&ran.stderr, &[cause]);
    }
    assert_eq!(home.tree(""), before);
}

#[test]
fn it_does_what_applies_on_this_machine() {
    let home = with_stand_ins(Home::new());
    assert_has(&home.run("setup --yes").exits(2).stderr, &["no agent"]);
    home.write("mine/weather/SKILL.md", WEATHER);
    for flags in ["--gate", "--review openclaw"] {
        let ran = home.run(&format!("setup --yes --root mine {flags}"));
        assert_has(&ran.exits(2).stderr, &["OpenClaw", "not found"]);
    }
    let done = home.json("setup --yes --root mine --rules team.toml");
    assert_eq!(column(&done["changes"], "part"), ["settings", "schedule"]);
    assert_has(&home.read("table"), &["--root", "team.toml"]);
}

#[test]
fn an_edited_chat_skill_is_kept_and_a_part_that_fails_is_named() {
    let home = home();
    home.write(CHAT_SKILL, WEATHER);
    home.program("bin/crontab", "[ $1 = -l ] || { echo denied >&2; exit 1; }");
    let ran = home.run("setup --yes").exits(3);
    assert_has(
        &ran.stdout,
        &["is left out", "Settings: done", "The daily job: not done"],
    );
    assert_has(&ran.stderr, &["denied"]);
    assert_eq!(home.read(CHAT_SKILL), WEATHER);
}

#[test]
fn the_gate_is_merged_in_without_showing_keys_and_undo_takes_it_back() {
    let home = home();
    let config = "// Mine.\n{\n  gateway: {auth: {token: 'hunter-two-hunter'}} // kept\n}\n";
    home.write(CONFIG, config);
    let shown = run_copy(&home, ONLY_GATE).exits(0).stdout;
    assert_has(&shown, &["\"installPolicy\"", "undo"]);
    assert!(!shown.contains("hunter"), "{shown}");
    assert_has(&home.read(CONFIG), &["// Mine.", "// kept", "hunter-two"]);
    assert_eq!(
        parsed(&home, CONFIG)["security"],
        run_copy(&home, "gate --print-config").json()["security"]
    );
    assert_has(&run_copy(&home, ONLY_GATE).stdout, &["nothing to change"]);
    home.ok("undo");
    assert_eq!(home.read(CONFIG), config);

    chmod(&home, "skill-guardian", 0o777);
    assert_has(&run_copy(&home, ONLY_GATE).exits(2).stderr, &["chmod go-w"]);
    assert_eq!(home.read(CONFIG), config);
}

#[test]
fn our_own_policy_is_renewed_where_it_is_written_and_another_programs_is_refused() {
    let home = home();
    let included = ".openclaw/security.json5";
    home.write(CONFIG, "{security: {$include: './security.json5'}}");
    let policy = "{installPolicy: {exec: {command: '/old/skill-guardian', timeoutMs: 9000, passEnv: ['MINE']}}}";
    let theirs = policy.replace("skill-guardian", "vetter");
    home.write(included, &theirs);
    assert_has(
        &run_copy(&home, ONLY_GATE).exits(2).stderr,
        &["security.json5", "/old/vetter"],
    );
    assert_eq!(home.read(included), theirs);
    assert!(!home.path(RULES).exists());

    home.write(included, policy);
    run_copy(&home, ONLY_GATE).exits(0);
    let exec = &parsed(&home, included)["installPolicy"]["exec"];
    assert_eq!(exec["command"], json!(home.path("skill-guardian")));
    assert_eq!(exec["timeoutMs"], 9000);
    assert_has(&exec["passEnv"].to_string(), &["\"MINE\"", "\"HOME\""]);
    assert_has(&run_copy(&home, ONLY_GATE).stdout, &["nothing to change"]);
}
