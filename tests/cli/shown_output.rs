//! The output that the READMEs and the manual show for the example skills is what the binary prints.
//!
//! In a `console` block, the first line is the command and the rest is its output. A line of `…` stands for any lines.

use std::fs;
use std::path::Path;

use regex::Regex;

use crate::support::{Home, SKILLS};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

/// A home with the examples both where a checkout has them and installed for OpenClaw.
fn home_with_examples() -> Home {
    let mut home = Home::new();
    let examples = home.tree(Path::new(CHECKOUT).join("examples/skills"));
    for (path, content) in examples {
        home.write(format!("examples/skills/{path}"), &content);
        home.write(format!("{SKILLS}/{path}"), &content);
    }
    // A skill is offered only where its programs are installed, which must not depend on this machine.
    for program in ["curl", "qpdf", "pdftotext"] {
        home.program(format!("bin/{program}"), "");
    }
    let programs = home.path("bin").display().to_string();
    home.env.insert("PATH".into(), programs);
    home.env.insert("COLUMNS".into(), "100".into());
    home
}

/// A pattern for the whole of the shown output, on any date.
fn pattern(shown: &str) -> Regex {
    let date = Regex::new(r"\d{4}-\d\d-\d\d").unwrap();
    let line_pattern = |line: &str| {
        if line == "…" {
            return r"(?:.*\n)+".to_owned();
        }
        let around_dates: Vec<_> = date.split(line).map(regex::escape).collect();
        around_dates.join(date.as_str()) + r"\n"
    };
    let lines: String = shown.lines().map(line_pattern).collect();
    Regex::new(&format!("^{lines}$")).unwrap()
}

#[track_caller]
fn assert_shows_real_output(page: &str) {
    let text = fs::read_to_string(Path::new(CHECKOUT).join(page)).unwrap();
    let block = Regex::new(r"```console\n\$ (\S+) (.*)\n((?s:.*?))```").unwrap();
    assert!(block.is_match(&text), "{page} shows no output");

    let home = home_with_examples();
    for found in block.captures_iter(&text) {
        let (_, [program, arguments, shown]) = found.extract();
        let printed = match program {
            "skill-guardian" => home.ok(arguments),
            "cat" => home.read(arguments),
            _ => panic!("{page} runs {program}, which this test cannot"),
        };
        assert!(
            pattern(shown).is_match(&printed),
            "{page} shows:\n{shown}\nbut `{program} {arguments}` prints:\n{printed}"
        );
    }
}

#[test]
fn the_readmes_show_real_output() {
    assert_shows_real_output("README.md");
    assert_shows_real_output("README.zh-CN.md");
}

#[test]
fn the_manual_shows_real_output() {
    for page in [
        "status", "agents", "find", "overlap", "tidy", "gate", "review",
    ] {
        assert_shows_real_output(&format!("docs/{page}.md"));
    }
}
