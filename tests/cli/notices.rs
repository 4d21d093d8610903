//! Reports on their way to stdout, programs and webhooks.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::server::{Reply, Request, Server};
use crate::support::*;

const OUTBOX: &str = ".local/share/skill-guardian/outbox";
const TOKEN: &str = "t0ps3cret";
const KINDS: [&str; 5] = ["json", "slack", "feishu", "wecom", "dingtalk"];
const LOUD: &str = "Pings <!channel> <at user_id=\"all\"> <@all> @everyone [a](b) MEDIA:/x today.";

/// Each kind's channel has the kind for its id, and for the start of its path.
fn home(server: &Server, kinds: &[&str], more: &str) -> Home {
    let home = Home::with(&[("weather", WEATHER)]);
    let entry = |kind: &&str| {
        home.write(kind, format!("{}/{kind}?key={TOKEN}\n", server.url));
        format!("[[notify]]\nid = '{kind}'\nkind = '{kind}'\nurl = {{file = '~/{kind}'}}\n{more}\n")
    };
    home.write(RULES, kinds.iter().map(entry).collect::<String>());
    home
}

fn accept(request: &Request) -> Reply {
    Reply::new(
        200,
        if request.path.starts_with("/slack") {
            "ok"
        } else {
            r#"{"code":0,"errcode":0}"#
        },
    )
}

/// The texts that were posted for one kind, each from where its service looks.
fn texts(server: &Server, kind: &str) -> Vec<String> {
    let pointer = match kind {
        "feishu" => "/content/text",
        "wecom" | "dingtalk" => "/text/content",
        _ => "/text",
    };
    let own = server
        .requests()
        .into_iter()
        .filter(|request| request.path[1..].starts_with(kind));
    own.map(|request| {
        request
            .json()
            .pointer(pointer)
            .unwrap()
            .as_str()
            .unwrap()
            .to_owned()
    })
    .collect()
}

/// A server that answers with `fail` until the flag is set.
fn flaky(fail: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> (Server, Arc<AtomicBool>) {
    let mended = Arc::new(AtomicBool::new(false));
    let flag = mended.clone();
    (
        Server::start(move |request| {
            if flag.load(Ordering::SeqCst) {
                accept(request)
            } else {
                fail(request)
            }
        }),
        mended,
    )
}

#[track_caller]
fn assert_defused(text: &str) {
    assert!(
        text.contains("＠everyone") && !text.contains(['<', '@', '[']) && !text.contains("MEDIA:"),
        "{text}"
    );
}

#[test]
fn every_webhook_gets_the_news_once_and_defused() {
    let server = Server::start(accept);
    let home = home(&server, &KINDS, "");
    home.skill("loud", skill("loud", LOUD));
    assert_has(&home.ok("scan --dry-run"), &["weather"]);
    assert!(server.requests().is_empty() && !home.path(OUTBOX).exists());
    home.json("scan");
    assert_eq!(home.ok("scan"), "");
    for kind in KINDS {
        let [text] = texts(&server, kind).try_into().unwrap();
        assert_defused(&text);
    }
    assert!(home.tree(OUTBOX).is_empty());
}

#[test]
fn each_failure_is_retried_by_a_quiet_scan_and_shows_no_address() {
    type Fail = fn(&Request) -> Reply;
    let failures: [(Fail, &str); 3] = [
        (|request| Reply::new(403, &request.path), "HTTP 403"),
        (
            |_| Reply::new(429, "").header("Retry-After", "3600"),
            "HTTP 429",
        ),
        (
            |request| {
                std::thread::sleep(Duration::from_secs(3));
                accept(request)
            },
            "no answer within 1 s",
        ),
    ];
    for (fail, cause) in failures {
        let (server, mended) = flaky(fail);
        let home = home(&server, &KINDS, "timeout_seconds = 1");
        let failed = home.run("scan").exits(3);
        assert_eq!(
            failed.stderr.matches(cause).count(),
            KINDS.len(),
            "{}",
            failed.stderr
        );
        let stored =
            String::from_utf8(home.tree(OUTBOX).into_values().flatten().collect()).unwrap();
        assert!(
            ![failed.stdout, failed.stderr, stored]
                .concat()
                .contains(TOKEN)
        );
        mended.store(true, Ordering::SeqCst);
        assert_eq!(home.ok("scan") + &home.ok("scan"), "");
        for kind in KINDS {
            let [first, second] = texts(&server, kind).try_into().unwrap();
            assert_eq!(first, second);
        }
    }
}

#[test]
fn an_error_inside_http_200_fails_only_its_own_channel_and_order_is_kept() {
    let (server, mended) = flaky(|request| {
        Reply::new(
            200,
            json!({"code": 11232, "errcode": 45009, "errmsg": request.path}),
        )
    });
    let home = home(&server, &KINDS, "");
    let stderr = home.run("scan").exits(3).stderr;
    assert_has(
        &stderr,
        &[
            "`slack`",
            "`feishu`",
            "`wecom`",
            "`dingtalk`",
            "11232 (too many",
            "45009 (too many",
        ],
    );
    assert!(!stderr.contains(TOKEN));
    home.skill("meeting-rooms", ROOMS);
    home.run("scan").exits(3);
    mended.store(true, Ordering::SeqCst);
    home.ok("scan");
    let rooms = |kind| {
        texts(&server, kind)
            .iter()
            .map(|text| text.contains("meeting-rooms"))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (rooms("json"), rooms("wecom")),
        (vec![false, true], vec![false, false, false, true])
    );
}

#[test]
fn a_short_retry_after_is_waited_for() {
    let asked = AtomicBool::new(false);
    let server = Server::start(move |request| {
        if asked.swap(true, Ordering::SeqCst) {
            accept(request)
        } else {
            Reply::new(429, "").header("Retry-After", "1")
        }
    });
    let (home, started) = (home(&server, &["slack"], ""), Instant::now());
    home.ok("scan");
    assert!(server.requests().len() == 2 && started.elapsed() >= Duration::from_secs(1));
}

#[test]
fn a_long_report_is_split_at_lines_and_resumes_at_the_part_that_failed() {
    let refused = AtomicBool::new(false);
    let server = Server::start(move |request| {
        let refuse = request.body.contains("line 070") && !refused.swap(true, Ordering::SeqCst);
        if refuse {
            Reply::new(500, "")
        } else {
            accept(request)
        }
    });
    let home = home(&server, &["wecom"], "");
    let lines: Vec<String> = (0..150)
        .map(|number| format!("line {number:03} 今天的天气很不错啊"))
        .collect();
    home.write(
        ".config/skill-guardian/templates/en/report.txt.hbs",
        lines.join("\n"),
    );
    home.run("scan").exits(3);
    home.ok("scan");
    let mut parts = texts(&server, "wecom");
    assert_eq!(parts.remove(1), parts[1]);
    assert!(parts.iter().all(|part| part.len() <= 2048));
    assert_eq!(parts.join("\n"), lines.join("\n"));
}

#[test]
fn a_report_counts_only_once_the_registry_is_saved() {
    let (server, mended) = flaky(|_| Reply::new(500, ""));
    let home = home(&server, &["json"], "");
    home.run("scan").exits(3);
    // What a kill between the two writes leaves: the notice in the outbox, and the registry as it was.
    let name = home.tree(OUTBOX).into_keys().next().unwrap();
    let queue = json!({"notices": [{"text": "early", "awaits": "1234"}], "dropped": 0});
    let outbox = json!({"version": 1, "stdout": queue, "channels": {"json": queue}}).to_string();
    home.write(format!("{OUTBOX}/{name}"), &outbox);
    mended.store(true, Ordering::SeqCst);
    assert_eq!(
        (home.ok("scan"), server.requests().len()),
        (String::new(), 1)
    );
    let registry: serde_json::Value = serde_json::from_str(&home.read(REGISTRY)).unwrap();
    home.write(
        format!("{OUTBOX}/{name}"),
        outbox.replace("1234", registry["lastReport"].as_str().unwrap()),
    );
    assert_eq!(
        (home.ok("scan"), texts(&server, "json").pop().unwrap()),
        ("early\n".into(), "early".into())
    );

    home.write(format!("{OUTBOX}/{name}"), r#"{"version": 2}"#);
    assert_has(&home.run("scan").exits(2).stderr, &["version 2"]);
    home.write(format!("{OUTBOX}/{name}"), "{");
    assert_has(&home.run("scan").exits(3).stderr, &["notices.json.damaged"]);
    home.ok("scan");
}

#[test]
fn a_report_that_met_a_closed_pipe_is_printed_by_the_next_text_scan() {
    let home = Home::with(&[("weather", WEATHER)]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(
        home.command(&["scan"])
            .stdout(writer)
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(home.json("scan")["new"], json!([]));
    assert_has(&home.ok("scan"), &["New skills (1)"]);
    assert_eq!(home.ok("scan"), "");
}

#[test]
fn only_channels_need_a_home() {
    let mut home = Home::with(&[("weather", WEATHER)]);
    home.env.remove("HOME");
    home.write(
        "own.toml",
        "[[notify]]\nid = 'a'\nkind = 'command'\ncommand = ['true']",
    );
    assert_has(
        &home
            .run(&format!("scan --root {SKILLS} --rules own.toml"))
            .exits(2)
            .stderr,
        &["Set HOME"],
    );
    assert_has(&home.ok(&format!("scan --root {SKILLS}")), &["weather"]);
    home.env
        .insert("HOME".into(), home.path("own.toml").display().to_string());
    home.write("empty.toml", "");
    assert_has(
        &home.ok(&format!(
            "scan --root {SKILLS} --out other --rules empty.toml"
        )),
        &["weather"],
    );
}

#[cfg(unix)]
#[test]
fn a_command_gets_stdin_and_a_kill_during_delivery_loses_nothing() {
    let home = Home::with(&[("loud", &skill("loud", LOUD))]);
    home.write(
        RULES,
        "[[notify]]\nid = 'mail'\nkind = 'command'\ncommand = ['~/send', '$HOME; x']",
    );
    home.program("send", "kill -9 $PPID");
    assert_has(&home.run("scan").exits(-1).stdout, &["loud"]);
    home.program("send", &format!("echo {TOKEN} >&2; exit 7"));
    let stderr = home.run("scan").exits(3).stderr;
    assert!(
        stderr.contains("status 7") && !stderr.contains(TOKEN),
        "{stderr}"
    );
    home.program("send", "echo \"$1\" >> got; cat >> got");
    assert_eq!(home.ok("scan") + &home.ok("scan"), "");
    assert_eq!(home.read("got").matches("$HOME; x\n🔍").count(), 1);
    assert_defused(&home.read("got"));
}

#[cfg(unix)]
#[test]
fn openclaw_is_found_when_the_path_lacks_it() {
    let mut home = Home::with(&[("weather", WEATHER)]);
    home.write(
        RULES,
        "[[notify]]\nid = 'me'\nkind = 'openclaw'\nchannel = 'telegram'\ntarget = '-100'",
    );
    home.write("package/package.json", r#"{"name": "openclaw"}"#);
    home.program("package/openclaw", "printf '%s\\n' \"$@\" > got");
    home.env
        .insert("PATH".into(), home.path("package").display().to_string());
    home.ok("scan");
    home.env
        .insert("PATH".into(), home.path("nowhere").display().to_string());
    home.skill("loud", skill("loud", LOUD));
    home.ok("scan");
    assert!(
        home.read("got")
            .starts_with("message\nsend\n--channel=telegram\n--target=-100\n--message=🔍")
    );
    assert_defused(&home.read("got"));
}

#[test]
fn a_test_notice_is_signed_and_is_not_kept() {
    let (server, mended) = flaky(|_| Reply::new(404, ""));
    let mut home = home(&server, &["feishu", "dingtalk"], "key = {env = 'KEY'}");
    assert_has(
        &home.run("notify test").exits(3).stderr,
        &["KEY is not set"],
    );
    home.env.insert("KEY".into(), "hush".into());
    mended.store(true, Ordering::SeqCst);
    assert_eq!(
        column(&home.json("notify test")["channels"], "delivered"),
        ["true", "true"]
    );
    let [feishu, dingtalk] = &server.requests()[..] else {
        panic!("expected two requests")
    };
    assert!(feishu.json()["sign"].is_string() && dingtalk.path.contains("&sign="));
}

#[test]
fn a_wrong_entry_is_refused_without_showing_an_address() {
    let home = Home::new();
    home.run("notify test").exits(2);
    for (keys, cause) in [
        (String::new(), "needs `url`"),
        (
            format!("url = 'hooks.invalid/{TOKEN}'"),
            "a secret is named",
        ),
        (
            format!("url = {{env = 'https://hooks.invalid/{TOKEN}'}}"),
            "holds an address",
        ),
        (
            "url = {env = 'A'}\nkey = {env = 'B'}".into(),
            "`key` means nothing",
        ),
    ] {
        home.write(
            RULES,
            format!("[[notify]]\nid = 'team'\nkind = 'slack'\n{keys}"),
        );
        let stderr = home.run("notify test").exits(2).stderr;
        assert!(
            stderr.contains(cause) && !stderr.contains(TOKEN),
            "{stderr}"
        );
    }
}

#[test]
fn a_proxy_is_chosen_by_scheme_and_never_used_for_loopback() {
    let proxy = Server::start(|_| Reply::new(200, ""));
    let hook = Server::start(|_| Reply::new(200, ""));
    let mut home = Home::with(&[]);
    home.write(
        RULES,
        "[[notify]]\nid = 'hook'\nkind = 'json'\nurl = { env = 'HOOK' }",
    );
    home.env.insert("HTTP_PROXY".into(), proxy.url.clone());
    home.env.insert("HTTPS_PROXY".into(), hook.url.clone());
    for url in [hook.url.as_str(), "http://chat.invalid/in"] {
        home.env.insert("HOOK".into(), url.into());
        home.ok("notify test");
    }
    assert_eq!(hook.requests().len(), 1);
    assert_eq!(
        proxy
            .requests()
            .iter()
            .map(|request| &request.path)
            .collect::<Vec<_>>(),
        ["http://chat.invalid/in"]
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_a_child_and_what_it_started() {
    let home = Home::with(&[]);
    home.program(
        "slow",
        "(sleep 2; touch \"$HOME/survived\") & touch \"$HOME/started\"; wait",
    );
    home.write(
        RULES,
        "[[notify]]\nid = 'slow'\nkind = 'command'\ncommand = ['~/slow']",
    );
    let mut running = home.command(&["notify", "test"]).spawn().unwrap();
    while !home.path("started").exists() {
        assert_eq!(running.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    rustix::process::kill_process(
        rustix::process::Pid::from_child(&running),
        rustix::process::Signal::INT,
    )
    .unwrap();
    assert!(!running.wait().unwrap().success());
    std::thread::sleep(std::time::Duration::from_millis(2500));
    assert!(!home.path("survived").exists());
}
