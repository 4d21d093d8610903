//! What other parties demand: OpenClaw's install policy, chat bots, S3, GitHub and the specification's validator.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::check::findings;
use crate::server::{Reply, Server};
use crate::support::*;

#[test]
fn the_gates_snippet_comes_with_the_chmod_that_it_needs() {
    let home = Home::new();
    let built = env!("CARGO_BIN_EXE_skill-guardian");
    let program = home.path("tools/skill-guardian");
    fs::create_dir(home.path("tools")).unwrap();
    // By another process, so that no thread of ours forks while the copy is open for writing.
    assert!(
        Command::new("cp")
            .arg(built)
            .arg(&program)
            .status()
            .unwrap()
            .success()
    );
    for (mode, is_refused) in [(0o775, true), (0o1777, false), (0o755, false)] {
        fs::set_permissions(home.path("tools"), fs::Permissions::from_mode(mode)).unwrap();
        let mut command = Command::new(&program);
        command
            .args(["gate", "--print-config"])
            .env_clear()
            .envs(&home.env);
        let ran = Ran::from(command.output().unwrap()).exits(0);
        let chmod = format!("chmod go-w {}\n", home.path("tools").display());
        assert_eq!(ran.stderr.contains(&chmod), is_refused, "{}", ran.stderr);
    }
}

#[test]
fn a_bot_gets_its_keyword_in_every_part_and_is_asked_again_when_busy() {
    let was_asked = AtomicBool::new(false);
    let server = Server::start(move |_| {
        let code = if was_asked.swap(true, Ordering::SeqCst) {
            0
        } else {
            11232
        };
        Reply::new(200, format!("{{\"code\": {code}, \"errcode\": 0}}"))
    });
    let home = Home::new();
    for number in 0..40 {
        let name = format!("{}-{number}", "long-name".repeat(6));
        home.skill(&name, skill(&name, "Reads tide tables."));
    }
    home.write("url", &server.url);
    let channel = |kind| {
        format!(
            "[[notify]]\nid = 'bot'\nkind = '{kind}'\nurl = {{file = '~/url'}}\nkeyword = '[Ops]'"
        )
    };
    home.write(RULES, channel("feishu"));
    home.ok("notify test");
    assert_eq!(server.requests().len(), 2);
    home.write(RULES, channel("wecom"));
    home.ok("scan");
    let requests = server.requests();
    assert!(requests.len() > 3);
    assert!(
        requests
            .iter()
            .all(|request| request.body.contains(r#""[Ops]\n"#))
    );
}

/// A bucket that answers the first write of a revision with `status`, having kept it or not.
fn bucket(status: u16, is_kept: bool) -> Server {
    let objects = Mutex::new(BTreeMap::<String, String>::new());
    let has_failed = AtomicBool::new(false);
    Server::start(move |request| {
        let mut objects = objects.lock().unwrap();
        let reply = match objects.get(&request.path) {
            _ if request.path.contains("list-type") => {
                Reply::new(200, "<ListBucketResult></ListBucketResult>")
            }
            Some(object) if request.body.is_empty() => Reply::new(200, object),
            None if request.body.is_empty() => Reply::new(404, ""),
            Some(_) => Reply::new(412, ""),
            None => {
                let fails =
                    request.path.contains("/skills/") && !has_failed.swap(true, Ordering::SeqCst);
                if is_kept || !fails {
                    objects.insert(request.path.clone(), request.body.clone());
                }
                Reply::new(if fails { status } else { 200 }, "")
            }
        };
        reply
            .header("ETag", "\"1\"")
            .header("Last-Modified", "Mon, 05 Jan 2026 10:00:00 GMT")
    })
}

#[test]
fn a_conflict_or_a_lost_answer_is_not_someone_elses_push() {
    for (status, is_kept) in [(409, false), (500, true)] {
        let server = bucket(status, is_kept);
        let mut home = Home::with(&[("tides", &skill("tides", "Reads tide tables."))]);
        for name in ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"] {
            home.env.insert(name.into(), "test".into());
        }
        let pushed = home.json(&format!("sync push tides --store {}/team", server.url));
        assert_eq!(pushed["skills"][0]["outcome"], "pushed", "{status}");
    }
}

#[test]
fn strict_agrees_with_the_reference_validator() {
    let home = Home::new();
    home.write(
        "mare\u{301}es/SKILL.md",
        skill("mar\u{e9}es", "Reads tide tables."),
    );
    assert!(
        findings(&home, "check mare\u{301}es --strict")
            .iter()
            .all(|finding| finding.starts_with("note"))
    );
    for (lines, expected) in [
        ("license: MIT", "error spec 1"),
        ("description: Use when: asked", "error spec 3"),
    ] {
        home.write("a/SKILL.md", format!("---\nname: a\n{lines}\n---\n"));
        assert!(
            findings(&home, "check a --strict").contains(&expected.to_owned()),
            "{lines}"
        );
    }
}
