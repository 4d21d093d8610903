//! What was plainly meant to be a skill, or a part of one, gets a finding with its real cause.
#![cfg(unix)]

use crate::check::findings;
use crate::support::*;

#[test]
fn a_misnamed_or_misplaced_file_is_found_and_a_deliberate_one_is_not() {
    let cases = [
        ("kites/SKILL.md.txt", Some("error")),
        ("kites/SKILLS.md", Some("error")),
        ("kites/SKILL (1).md", Some("error")),
        ("toys/kites/skill.markdown", Some("error")),
        ("kites/README.md", Some("warning")),
        ("kites.md", Some("warning")),
        ("kites/SKILL.md.disabled", None),
        (".old/kites/SKILL.md.txt", None),
        ("tides/references/kites.md", None),
    ];
    for (file, severity) in cases {
        let home = Home::with(&[("tides", &skill("tides", "Reads tide tables."))]);
        home.write(format!("{SKILLS}/README.md"), "# Our skills\n");
        home.write(
            format!("{SKILLS}/{file}"),
            skill("kites", "Reads the wind."),
        );
        let expected = Vec::from_iter(severity.map(|severity| format!("{severity} not-a-skill 1")));
        assert_eq!(findings(&home, "check"), expected, "{file}");
        assert_eq!(
            findings(&home, &format!("check {SKILLS}")),
            expected,
            "{file}"
        );
    }
}

#[test]
fn a_dead_link_is_named_by_check_and_by_why_and_can_be_silenced() {
    let home = Home::with(&[("tides", &skill("tides", "Reads tide tables."))]);
    home.link(format!("{SKILLS}/kites"), home.path("gone/kites"));
    assert_has(
        &home.ok("check"),
        &["kites is a dead link", "gone/kites", "Skills checked: 1."],
    );
    assert_has(&home.run("why kites").exits(2).stderr, &["dead link"]);
    home.write(RULES, "[[rule]]\nid = 'not-a-skill'\nskip = ['kites']");
    assert_eq!(findings(&home, "check"), [""; 0]);
}

#[test]
fn a_slip_in_a_key_is_named_at_its_line() {
    let cases = [
        ("description：Fine.", "error invalid-yaml 3"),
        (
            "description：Use when asked\nlicense: MIT",
            "error invalid-yaml 3",
        ),
        ("descripton: Fine.", "error no-description 3"),
        (
            "description: Fine.\nuser-invokable: false",
            "warning ignored-key 4",
        ),
        (
            "description: Fine.\nmetadata:\n  user-invocable: false",
            "warning ignored-key 5",
        ),
        (
            "description: Fine.\nmetadata:\n  openclaw:\n    requires:\n      bin: [jq]",
            "warning ignored-key 7",
        ),
        (
            "description: Fine.\nprimaryEnv: TOKEN",
            "warning ignored-key 4",
        ),
    ];
    for (lines, expected) in cases {
        let home = Home::new();
        home.write("a/SKILL.md", format!("---\nname: a\n{lines}\n---\n"));
        assert_eq!(findings(&home, "check a"), [expected], "{lines}");
    }
}

#[test]
fn fix_mends_names_colons_and_keys() {
    let home = Home::new();
    home.write("s/a/SKILL.md.txt", skill("a", "Reads the wind."));
    home.write(
        "s/b/SKILL.md",
        "---\r\nname： b\r\ndescription：泡茶：水温\r\nuser_invocable: false\r\n---\r\nkey：kept",
    );
    home.ok("check s --fix --fail-on note");
    assert_eq!(home.read("s/a/SKILL.md"), skill("a", "Reads the wind."));
    assert_eq!(
        home.read("s/b/SKILL.md"),
        "---\r\nname: b\r\ndescription: 泡茶：水温\r\nuser-invocable: false\r\n---\r\nkey：kept"
    );
}

#[test]
fn a_script_is_judged_by_how_the_skill_runs_it() {
    let cases = [
        (
            "```\n{baseDir}/bin/go.sh\n```",
            "#!/bin/sh\n",
            Some("not executable"),
        ),
        ("Run `bin/go.sh`.", "#!/bin/sh\n", Some("not executable")),
        (
            "```\ncat x | ./bin/go.sh -\n```",
            "#!/bin/sh\n",
            Some("not executable"),
        ),
        ("```\nbash bin/go.sh\n```", "#!/bin/sh\r\n", Some("CRLF")),
        ("```\nbash bin/go.sh\n```", "#!/bin/sh\n", None),
        (
            "The code is in `bin/go.sh`.\n```\nbin/go.sh  # the entry\n```",
            "#!/bin/sh\n",
            None,
        ),
    ];
    for (body, script, expected) in cases {
        let home = Home::new();
        home.write("a/SKILL.md", format!("{}\n{body}\n", skill("a", "Fine.")));
        home.write("a/bin/go.sh", script);
        assert_has(&home.ok("check a"), &[expected.unwrap_or("warnings: 0")]);
    }
}

#[test]
fn a_scan_names_a_misnamed_file_once() {
    let home = Home::with(&[("tides", &skill("tides", "Reads tide tables."))]);
    home.ok("scan");
    home.write(
        format!("{SKILLS}/kites/SKILL.md.txt"),
        skill("kites", "Reads the wind."),
    );
    assert_has(
        &home.ok("scan"),
        &["Meant to be a skill", "kites/SKILL.md.txt"],
    );
    assert_eq!(home.ok("scan"), "");
}
