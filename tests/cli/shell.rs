//! What a shell's user meets: completions, man pages and colour.

use crate::support::{Home, Ran, assert_has};

#[test]
fn completions_know_commands_and_flags_and_need_no_home() {
    let mut home = Home::new();
    home.env.remove("HOME");
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        assert_has(
            &home.ok(&format!("completions {shell}")),
            &["skill-guardian", "install-skill", "write-baseline"],
        );
    }
    assert_has(
        &home.run("completions csh").exits(2).stderr,
        &["csh", "bash"],
    );
}

#[cfg(unix)]
#[test]
fn bash_completes_after_a_command() {
    let home = Home::new();
    let script = home.write("completions", home.ok("completions bash"));
    let press_tab = r#". "$0"; COMP_WORDS=(skill-guardian "$@") COMP_CWORD=$#
        _skill__guardian skill-guardian "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"; printf %s "${COMPREPLY[*]}""#;
    for (typed, offered) in [
        ("sc", "scan schedule"),
        ("check --fa", "--fail-on"),
        ("sync pu", "push pull"),
        ("install-skill --d", "--dry-run"),
    ] {
        let mut bash = std::process::Command::new("bash");
        let output = bash
            .args(["-c", press_tab])
            .arg(&script)
            .args(typed.split(' '))
            .output()
            .unwrap();
        assert_eq!(Ran::from(output).exits(0).stdout, offered, "{typed}");
    }
}

#[test]
fn every_man_page_that_is_referred_to_is_written() {
    let home = Home::new();
    let written = home.json("man --out man1")["pages"]
        .as_array()
        .unwrap()
        .len();
    let pages = home.tree("man1");
    assert_eq!(pages.len(), written);
    assert_eq!(home.ok("man"), home.read("man1/skill-guardian.1"));
    let mut referred = 0;
    for page in pages.values() {
        let page = String::from_utf8_lossy(page).replace("\\-", "-");
        assert_has(&page, &[".SH EXAMPLES\n"]);
        for name in page.lines().filter_map(|line| line.strip_suffix("(1)")) {
            assert!(
                pages.contains_key(&format!("{name}.1")),
                "{name} has no page"
            );
            referred += 1;
        }
    }
    assert_eq!(referred, written - 1);
}

#[test]
fn no_color_outranks_a_demand_for_colour() {
    let mut home = Home::with(&[("a", "No frontmatter.")]);
    let coloured = |home: &Home| {
        ["--help", "scan --unknown", "check"]
            .map(|line| home.run(line))
            .map(|ran| (ran.stdout + &ran.stderr).contains('\x1b'))
    };
    assert_eq!(coloured(&home), [false; 3]);
    home.env.insert("CLICOLOR_FORCE".into(), "1".into());
    assert_eq!(coloured(&home), [true; 3]);
    home.env.insert("NO_COLOR".into(), "1".into());
    assert_eq!(coloured(&home), [false; 3]);
}
