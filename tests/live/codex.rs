//! Our account of Codex's listing, against the real program's.

use std::process::Command;

use crate::codex::{add, home, offered};
use crate::support::Home;

/// `debug prompt-input` needs no model, so it runs with no network at all.
fn real_listing(home: &Home) -> Vec<(String, Option<String>)> {
    let tools = super::tools();
    let output = Command::new("unshare")
        .args(["--map-root-user", "--net"])
        .arg(tools.join("agents/node_modules/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex"))
        .args(["debug", "prompt-input"])
        .env_clear()
        .envs(&home.env)
        .current_dir(&home.dir)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let prompt = String::from_utf8(output.stdout)
        .unwrap()
        .replace("\\n", "\n");
    let line = regex::Regex::new(r"(?m)^- (.+?): (?:(.*) )?\(file: .*\)$").unwrap();
    let mut listed = Vec::new();
    for found in line.captures_iter(&prompt) {
        listed.push((
            found[1].to_owned(),
            found.get(2).map(|text| text.as_str().to_owned()),
        ));
    }
    listed.sort();
    listed
}

fn compare(config: &str, count: usize) -> Vec<(String, Option<String>)> {
    let home = home(&format!("{config}\n[plugins.'kit@shop']\nenabled = true\n"));
    let plugin = ".codex/plugins/cache/shop/kit/1.0.0";
    home.write(
        format!("{plugin}/.codex-plugin/plugin.json"),
        r#"{"name": "kit"}"#,
    );
    let roots = [
        ".agents/skills",
        ".agents/skills/group",
        ".codex/skills",
        &format!("{plugin}/skills"),
    ];
    for number in 0..count {
        let name = format!("s{number}{}", "x".repeat(number % 13));
        let description =
            ["Counts the jars.", "清点罐子。"][number % 3 / 2].repeat(1 + number % 30);
        add(&home, roots[number % roots.len()], &name, &description);
    }
    let real = real_listing(&home);
    assert_eq!(offered(&home), real);
    real
}

#[test]
#[ignore = "needs Codex"]
fn the_same_names_are_dropped() {
    assert!((300..800).contains(&compare("", 800).len()));
}

#[test]
#[ignore = "needs Codex"]
fn descriptions_are_cut_at_the_same_character() {
    let real = compare("[features]\nomit_skill_descriptions = false", 150);
    assert!(real.len() > 150);
    let mut descriptions = real.iter().map(|(_, text)| text.as_deref().unwrap());
    assert!(descriptions.any(|text| !text.ends_with(['.', '。'])));
}

#[test]
#[ignore = "needs Codex"]
fn tidy_brings_back_every_name_and_undo_takes_that_back() {
    let home = home("[skills]\nmax_context_tokens = 300 # Too few.\n");
    for number in 0..60 {
        let name = format!("s{number}");
        add(
            &home,
            ".agents/skills",
            &name,
            &format!("Q{number}a z{number}b."),
        );
    }
    let before = real_listing(&home);
    assert!(before.len() < 60);
    home.ok("tidy --apply");
    home.ok("disable s7");
    let after = real_listing(&home);
    assert_eq!(offered(&home), after);
    assert_eq!(
        after.iter().filter(|(_, text)| text.is_none()).count(),
        59 + 4
    );
    home.ok("undo");
    home.ok("undo");
    assert_eq!(real_listing(&home), before);
}
