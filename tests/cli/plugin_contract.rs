//! What contract 1.1 adds: spans, edits and agents. Plugins for 1.0 run beside it.

use crate::guest::Guest;
use crate::support::*;

const FILE: &str = ".openclaw/workspace/skills/tea/SKILL.md";
/// Line 5 has 6 bytes of Chinese, a space, and `sudo` at 7..11.
const TEA: &str = "---\nname: tea\ndescription: Times tea.\n---\n运行 sudo make\n";
const CHECK: &str = "check --rule demo/seen --format json";

fn home(guest: &Guest, skill: impl AsRef<[u8]>) -> Home {
    let home = Home::with(&[]);
    home.write(FILE, skill);
    home.write("demo.wasm", guest.module());
    home.write(RULES, "[[plugin]]\npath = '~/demo.wasm'\n");
    home
}

fn editing(line: u32, span: [u32; 2], text: &'static str) -> Guest {
    Guest {
        line,
        edit: Some((span, text)),
        ..Guest::default()
    }
}

#[test]
fn both_versions_run_in_both_scopes_and_a_later_one_is_refused() {
    for contract in ["1.0.0", "1.0.3", "1.1.0"] {
        for library in [false, true] {
            let guest = Guest {
                contract,
                library,
                check: "(call $say)",
                ..Guest::default()
            };
            let found = home(&guest, TEA).run(CHECK).exits(0).json();
            assert_eq!(column(&found["findings"], "message"), ["was seen"]);
        }
    }
    let later = Guest {
        contract: "1.2.0",
        ..Guest::default()
    };
    let ran = home(&later, TEA).run("check").exits(3);
    assert_has(&ran.stderr, &["1.2.0", "1.0 to 1.1", "Upgrade"]);
}

#[test]
fn a_span_is_underlined_in_the_skill_and_in_a_supporting_file() {
    for (file, line) in [(None, 5), (Some("notes.md"), 1)] {
        let guest = Guest {
            file,
            line,
            span: Some([7, 11]),
            reads_files: true,
            ..Guest::default()
        };
        let home = home(&guest, TEA);
        home.write(format!("{SKILLS}/tea/notes.md"), "运行 sudo make\r\n");
        assert_has(&home.ok("check --rule demo/seen"), &["|      ^^^^\n"]);
    }
}

#[test]
fn an_edit_keeps_the_files_mark_and_line_endings() {
    for (mark, ending) in [("", "\n"), ("\u{FEFF}", "\r\n"), ("", "\r")] {
        for library in [false, true] {
            let saved = |text: &str| format!("{mark}{}", text.replace('\n', ending));
            let guest = Guest {
                library,
                ..editing(5, [7, 11], "this:\ndoas")
            };
            let home = home(&guest, saved(TEA));
            home.ok(&format!("{CHECK} --fix"));
            assert_eq!(home.read(FILE), saved(&TEA.replace("sudo", "this:\ndoas")));
        }
    }
}

#[test]
fn an_edit_can_add_a_line_to_the_frontmatter() {
    let home = home(&editing(4, [0, 0], "license: MIT\n"), TEA);
    home.ok(&format!("{CHECK} --fix"));
    assert_eq!(
        home.read(FILE),
        TEA.replace("tea.\n", "tea.\nlicense: MIT\n")
    );
}

#[test]
fn a_span_outside_whole_characters_of_its_line_is_a_failure() {
    let places = [
        (5, [1, 6]),
        (5, [0, 4]),
        (5, [7, 17]),
        (5, [11, 7]),
        (5, [0, u32::MAX]),
        (0, [0, 0]),
        (6, [0, 0]),
    ];
    let mut guests: Vec<Guest> = places.map(|(line, span)| editing(line, span, "x")).into();
    let pointing = Guest {
        line: 1,
        span: Some([0, 9]),
        ..Guest::default()
    };
    // It did not ask for this file's text.
    guests.push(Guest {
        file: Some("notes.md"),
        ..pointing.clone()
    });
    guests.push(pointing);
    for guest in guests {
        let home = home(&guest, TEA);
        home.write(format!("{SKILLS}/tea/notes.md"), "Long enough for it.\n");
        let ran = home.run(&format!("{CHECK} --fix")).exits(3);
        assert_has(
            &ran.stderr,
            &["plugin `demo`", "`tea`", "not whole UTF-8 characters"],
        );
        assert_eq!(home.read(FILE), TEA);
    }
}

#[test]
fn an_unsafe_edit_is_left_out_and_its_finding_says_why() {
    let key = "ghp_Zk3vQ8mLw2Rt7YbN5cHd9XaF4sJe6UgP1oVi";
    let with_key = TEA.replace("sudo", key);
    let utf16: Vec<u8> = TEA.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let in_notes = Guest {
        file: Some("notes.md"),
        reads_files: true,
        ..editing(1, [0, 1], "x")
    };
    let cases = [
        (in_notes, TEA.as_bytes(), "only SKILL.md"),
        (
            editing(5, [7, 11], "x".repeat(4097).leak()),
            TEA.as_bytes(),
            "over 4 KiB",
        ),
        (
            editing(5, [7, 11], "a\u{E0041}"),
            TEA.as_bytes(),
            "invisible",
        ),
        (
            editing(5, [7, 11], "a\x1b[2J"),
            TEA.as_bytes(),
            "control codes",
        ),
        (editing(5, [7, 11], "doas"), &utf16, "not plain UTF-8"),
        (editing(5, [7, 8], ""), with_key.as_bytes(), "holds a key"),
        (
            editing(4, [0, 3], ""),
            TEA.as_bytes(),
            "break the frontmatter",
        ),
    ];
    for (guest, skill, reason) in cases {
        let home = home(&guest, skill);
        home.write(format!("{SKILLS}/tea/notes.md"), "Notes.\n");
        let before = home.tree(SKILLS);
        let output = home.ok(&format!("{CHECK} --fix"));
        assert_has(&output, &["was seen", reason]);
        assert!(!output.contains(&key[4..]));
        assert_eq!(home.tree(SKILLS), before);
    }
}

#[test]
fn a_masked_key_on_another_line_survives_an_edit() {
    let text = TEA.replace("Times", "ghp_Zk3vQ8mLw2Rt7YbN5cHd9XaF4sJe6UgP1oVi times");
    let home = home(&editing(5, [7, 11], "doas"), &text);
    home.ok(&format!("{CHECK} --fix"));
    assert_eq!(home.read(FILE), text.replace("sudo", "doas"));
}

#[test]
fn a_plugin_is_told_the_agents_of_this_very_scan() {
    // It logs each agent's id and product, and crashes, if the skill has exactly two agents and the last can use it.
    let guest = Guest::doing(
        "(if (i32.eq (local.get $agent_count) (i32.const 2)) (then
           (call $log (i32.load (local.get $agents)) (i32.load offset=4 (local.get $agents)))
           (call $log (i32.load offset=20 (local.get $agents)) (i32.load offset=24 (local.get $agents)))
           (call $log (i32.load offset=28 (local.get $agents)) (i32.load offset=32 (local.get $agents)))
           (if (i32.load8_u offset=36 (local.get $agents)) (then unreachable))))",
    );
    let home = home(&guest, TEA);
    home.remove(FILE);
    home.write(".openclaw/skills/tea/SKILL.md", TEA);
    let set_agents = |list: &str| {
        home.write(
            ".openclaw/openclaw.json",
            format!("{{agents: {{list: [{list}]}}}}"),
        )
    };
    for list in ["{id: 'main'}", "{id: 'main'}, {id: 'team', skills: []}"] {
        set_agents(list);
        home.ok("scan");
        home.ok("scan");
    }
    set_agents("{id: 'main'}, {id: 'team'}");
    assert_has(
        &home.run("scan").exits(3).stderr,
        &["log: main", "log: team", "log: openclaw"],
    );
    home.ok("check .openclaw/skills");
}
