//! `schedule`, against stand-ins for `crontab`, `schtasks` and `openclaw`.
#![cfg(unix)]

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Home, RULES, Ran, WEATHER, assert_has, skill};

const CRONTAB: &str = r#"case $1 in
-l) cat "$HOME/table" 2>/dev/null || { echo 'no crontab for you' >&2; exit 1; } ;;
-) cat > "$HOME/table" ;;
esac"#;
const OPENCLAW: &str = r#"case $2 in
list) cat "$HOME/jobs" 2>/dev/null || echo '{"jobs": []}' ;;
*) printf '%s\n' "$@" > "$HOME/called" ;;
esac"#;
const SCHTASKS: &str = r#"case "$1 $2" in
'/Create /TN') echo "$3" > "$HOME/name"; iconv -f UTF-16 -t UTF-8 "$5" > "$HOME/task" ;;
'/Query /FO') printf '"\\%s","N/A","Ready"\r\n' Backup $(cat "$HOME/name" 2>/dev/null) ;;
'/Query /TN') cat "$HOME/task" ;;
'/Delete /TN') [ "$3" = "$(cat "$HOME/name")" ] && rm "$HOME/name" "$HOME/task" ;;
*) exit 1 ;;
esac"#;
const OTHERS: &str = "MAILTO=me\n\n# mine\n5 4 * * * backup 100\\% # skill-guardian\n";

fn home() -> Home {
    let mut home = Home::with(&[("weather", WEATHER)]);
    home.program("bin/crontab", CRONTAB);
    home.program("bin/schtasks", SCHTASKS);
    home.program("bin/openclaw", OPENCLAW);
    home.env.insert(
        "PATH".into(),
        format!("{}:/usr/bin:/bin", home.path("bin").display()),
    );
    home
}

/// Runs the table's last line as cron would: `\%` is `%`, a bare `%` ends it, and the environment is empty.
fn fire(home: &Home) -> Ran {
    let table = home.read("table");
    let command = table
        .lines()
        .last()
        .unwrap()
        .splitn(6, ' ')
        .last()
        .unwrap()
        .replace("\\%", "\0");
    let command = command.split('%').next().unwrap().replace('\0', "%");
    Command::new("/bin/sh")
        .args(["-c", &command])
        .env_clear()
        .current_dir("/")
        .output()
        .unwrap()
        .into()
}

#[test]
fn installing_again_replaces_our_line_and_removing_leaves_the_others() {
    let home = home();
    home.write("table", OTHERS);
    assert_has(&home.ok("schedule install --dry-run"), &["0 6 * * * HOME="]);
    assert_eq!(home.read("table"), OTHERS);
    assert!(!home.path(".local").exists());
    assert_has(
        &home.run("schedule install").exits(0).stderr,
        &["only to cron's mail", "[[notify]]"],
    );
    home.ok("schedule install --cron '*/20 7,19 * jan-jun MON-fri'");
    assert_eq!(
        home.read("table")
            .strip_prefix(OTHERS)
            .unwrap()
            .lines()
            .count(),
        1
    );
    home.ok("schedule remove --dry-run");
    assert_eq!(
        home.json("schedule")["job"]["cron"],
        "*/20 7,19 * jan-jun MON-fri"
    );
    home.ok("schedule remove");
    assert_eq!(home.read("table"), OTHERS);
    assert_has(&home.ok("schedule remove"), &["no job"]);
}

#[test]
fn the_line_runs_whatever_its_paths_hold_and_a_quiet_day_prints_nothing() {
    let mut home = home();
    let odd = r#"我的 技能 100% it's "$x" `y` a\%b\\c #"#;
    home.write(format!("{odd}/weather/SKILL.md"), WEATHER);
    home.env.insert(
        "XDG_DATA_HOME".into(),
        home.path(format!("{odd} data")).to_str().unwrap().into(),
    );
    home.ok(&format!(
        "schedule install --root {}",
        shlex::try_quote(odd).unwrap()
    ));
    assert_has(
        &home.ok("schedule"),
        &["Last scheduled run: never", "Last scan: never"],
    );
    assert_has(&fire(&home).exits(0).stdout, &["weather"]);
    assert!(home.path("user-guides/README.md").exists());
    let quiet = fire(&home).exits(0);
    assert_eq!(quiet.stdout + &quiet.stderr, "");
    assert_has(
        &home.ok("schedule show"),
        &["done, no news", "Last scan: 2"],
    );
}

#[test]
fn a_task_is_installed_shown_run_with_its_variables_and_removed() {
    let mut home = home();
    home.write("R&D 技能/weather/SKILL.md", WEATHER);
    let data = home.path("my data").display().to_string();
    home.env.insert("XDG_DATA_HOME".into(), data);
    let install = "schedule install --with schtasks --root 'R&D 技能' --cron '30 7 * * 1-5'";
    home.ok(&format!("{install} --dry-run"));
    assert!(!home.path("task").exists());
    assert_has(&home.run(install).exits(0).stderr, &["discards reports"]);
    assert_has(
        &home.read("task"),
        &["T07:30:00", "<Friday/>", "R&amp;D 技能"],
    );

    let job = &home.json("schedule")["job"];
    assert_eq!(job["cron"], "30 7 * * 1-5");
    let words = shlex::split(job["command"].as_str().unwrap()).unwrap();
    let mut task = Command::new(&words[0]);
    task.args(&words[1..]).env_clear().current_dir("/");
    assert_has(
        &Ran::from(task.output().unwrap()).exits(0).stdout,
        &["weather"],
    );
    assert_has(&home.ok("schedule"), &["done, with a report"]);

    home.write(
        "task",
        home.read("task").replace("<Enabled>true", "<Enabled>false"),
    );
    assert_has(&home.ok("schedule"), &["disabled in schtasks"]);
    home.ok("schedule remove");
    assert!(!home.path("task").exists());
    assert_has(&home.ok("schedule remove --with schtasks"), &["no job"]);
}

#[test]
fn what_task_scheduler_cannot_hold_is_refused_and_its_failure_is_told() {
    let home = home();
    home.write("%TEMP%/weather/SKILL.md", WEATHER);
    for (flags, cause) in [
        ("--cron '0 6 1 * mon'", "cannot express '0 6 1 * mon'"),
        ("--root %TEMP%", "as a variable"),
    ] {
        let refused = home.run(&format!("schedule install --with schtasks {flags}"));
        assert_has(&refused.exits(2).stderr, &[cause]);
    }
    assert!(!home.path("task").exists());
    home.program(
        "bin/schtasks",
        "echo 'ERROR: Access is denied.' >&2; exit 1",
    );
    for action in ["install", "show", "remove"] {
        let failed = home.run(&format!("schedule {action} --with schtasks"));
        assert_has(&failed.exits(3).stderr, &["Access is denied"]);
    }
}

#[test]
fn a_failed_run_is_recorded() {
    let home = home();
    home.ok("schedule install");
    home.write(RULES, "nonsense = 1");
    assert_has(&fire(&home).exits(2).stderr, &["nonsense"]);
    assert_has(&home.ok("schedule"), &["ended with status 2", "nonsense"]);
    assert_eq!(home.run("schedule run --with openclaw").exits(2).stdout, "");
}

#[test]
fn a_crontab_that_cannot_be_read_faithfully_is_left_alone() {
    let home = home();
    home.write("table", b"# \xb1\xb8\xb7\xdd\n");
    assert_has(
        &home.run("schedule install").exits(3).stderr,
        &["not UTF-8"],
    );
    home.program(
        "bin/crontab",
        r#"[ $1 = -l ] && { echo 'Permission denied' >&2; exit 1; }; cat > "$HOME/table""#,
    );
    assert_has(
        &home.run("schedule install").exits(3).stderr,
        &["Permission denied"],
    );
    assert_eq!(
        std::fs::read(home.path("table")).unwrap(),
        b"# \xb1\xb8\xb7\xdd\n"
    );
}

#[test]
fn a_job_that_could_not_work_is_refused() {
    let mut home = home();
    for cron in [
        "0 6 * *",
        "60 6 * * *",
        "0 6 0 * *",
        "*/0 * * * *",
        "5-1 * * * *",
        "0 6 * * * id",
        "1, * * * *",
    ] {
        assert_has(
            &home
                .run(&format!("schedule install --cron '{cron}'"))
                .exits(2)
                .stderr,
            &["--cron"],
        );
    }
    home.run("schedule install --root nowhere").exits(2);
    home.run("schedule install --channel a --to b").exits(2);
    assert_has(
        &home.run("schedule install --out 'a\nb'").exits(2).stderr,
        &["line break"],
    );
    home.env
        .get_mut("PATH")
        .unwrap()
        .extend((0..200).map(|number| format!(":/opt/{number}")));
    assert_has(
        &home.run("schedule install").exits(2).stderr,
        &["shorter PATH"],
    );
    assert!(!home.path("table").exists());
}

#[test]
fn secrets_stay_out_of_the_job() {
    let mut home = home();
    home.write(
        RULES,
        "[[notify]]\nid = 'a'\nkind = 'json'\nurl = { env = 'MY_KEY' }\n",
    );
    home.env
        .extend(["MY_KEY", "OPENCLAW_GATEWAY_TOKEN"].map(|name| (name.into(), "hunter2".into())));
    home.env.insert("CODEX_HOME".into(), "/opt/codex".into());
    home.env.insert(
        "HTTPS_PROXY".into(),
        "http://me:hunter2@proxy.invalid".into(),
    );
    home.env
        .insert("HTTP_PROXY".into(), "http://proxy.invalid".into());
    assert_has(
        &home.run("schedule install").exits(0).stderr,
        &["MY_KEY", "{ file = ", "HTTPS_PROXY"],
    );
    assert_has(
        &home.read("table"),
        &["CODEX_HOME=/opt/codex", "HTTP_PROXY=http://proxy.invalid"],
    );
    assert!(!home.read("table").contains("hunter2"));
}

#[test]
fn openclaw_takes_the_job_over_and_hears_no_reply_on_a_quiet_day() {
    let home = home();
    home.ok("schedule install");
    home.ok("schedule install --with openclaw --channel telegram --to -100");
    assert_eq!(home.read("table"), "");
    let called = home.read("called");
    assert_has(
        &called,
        &[
            "--declaration-key\nskill-guardian\n",
            "--announce\n--channel\ntelegram\n--to\n-100\n",
        ],
    );
    let argv: Vec<String> =
        serde_json::from_str(called.lines().find(|line| line.starts_with('[')).unwrap()).unwrap();
    assert_has(&home.ok(&argv[1..].join(" ")), &["weather"]);
    assert_eq!(home.ok(&argv[1..].join(" ")), "NO_REPLY\n");

    let ours = json!({"id": "b", "declarationKey": "skill-guardian", "enabled": true, "schedule": {"expr": "0 6 * * *"}});
    home.write(
        "jobs",
        format!(
            "[plugins] {{ready}}\n{}",
            json!({"jobs": [{"id": "a", "name": "skill-guardian"}, ours]})
        ),
    );
    assert_eq!(home.json("schedule")["job"]["cron"], "0 6 * * *");
    home.ok("schedule remove");
    assert_eq!(home.read("called"), "cron\nrm\nb\n");

    home.program(
        "bin/openclaw",
        "printf 'Gateway not reachable.\\nBind: loopback\\n' >&2; exit 1",
    );
    let down = home.run("schedule --with openclaw --format json").exits(3);
    assert_has(&down.stderr, &["Gateway not reachable. It needs"]);
    assert_ne!(down.json()["lastRun"], Value::Null);
}

#[test]
fn installing_turns_a_disabled_job_on() {
    let home = home();
    home.write(
        "jobs",
        json!({"jobs": [{"id": "b", "declarationKey": "skill-guardian", "enabled": false}]})
            .to_string(),
    );
    assert_has(
        &home.ok("schedule --with openclaw"),
        &["disabled in openclaw"],
    );
    home.ok("schedule install --with openclaw");
    assert_eq!(home.read("called"), "cron\nenable\nb\n");
}

#[test]
fn what_openclaw_posts_holds_no_mention_or_directive() {
    let home = home();
    home.skill(
        "loud",
        skill("loud", "Tell @everyone about MEDIA:/tmp/a.png today."),
    );
    assert_has(
        &home.ok("schedule run --with openclaw"),
        &["＠everyone", "MEDIA：/tmp"],
    );
}

#[test]
fn an_incomplete_scan_is_told_and_recorded_but_is_no_failure_to_openclaw() {
    let home = home();
    home.write(
        RULES,
        "[[notify]]\nid = 'dead'\nkind = 'command'\ncommand = ['false']\n",
    );
    assert_has(
        &home.run("schedule run --with crontab").exits(3).stderr,
        &["dead"],
    );
    let ran = home.run("schedule run --with openclaw").exits(0);
    assert_has(&ran.stderr, &["dead"]);
    assert_eq!(ran.stdout, "");
    assert_eq!(home.json("schedule")["lastRun"]["ended"]["status"], 3);
}
