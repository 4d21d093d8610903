//! `check --changed-since`, and the formats that place a finding.

use std::process::Command;

use serde_json::json;

use crate::support::*;

const TIDES: &str = "Reads tide tables and tells the next high water.";

fn git(home: &Home, line: &str) {
    let output = Command::new("git")
        .args(["-c", "user.name=t", "-c", "user.email=t@example.invalid"])
        .args(line.split(' '))
        .env_clear()
        .envs(&home.env)
        .current_dir(&home.dir)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}

fn commit(home: &Home) {
    git(home, "add skills");
    git(home, "commit -m next");
}

#[test]
fn only_what_the_branch_changed_is_reported_and_it_is_judged_against_everything() {
    let home = Home::new();
    home.write("skills/tides/SKILL.md", skill("tides", TIDES));
    for name in ["old", "moved-on", "脚本"] {
        home.write(format!("skills/{name}/SKILL.md"), name);
    }
    home.write("skills/stray/SKILL.md.txt", skill("stray", "Times bread."));
    git(&home, "init -b main");
    commit(&home);
    git(&home, "branch pr");
    home.write("skills/moved-on/SKILL.md", "Edited on main.");
    commit(&home);
    git(&home, "switch pr");
    let check = "check skills --changed-since main --fail-on never";
    assert_eq!(home.json(check)["findings"], json!([]));

    home.write("skills/a-copy/SKILL.md", skill("a-copy", TIDES));
    commit(&home);
    home.write("skills/脚本/run.py", "print(1)");
    let result = home.json(check);
    assert_eq!(result["checked"], 2);
    assert_eq!(column(&result["findings"], "skill"), ["a-copy", "脚本"]);
    assert_eq!(result["findings"][0]["related"]["skill"], "tides");

    let unknown = home.run("check skills --changed-since nowhere").exits(2);
    assert_has(&unknown.stderr, &["`nowhere`", "fetch-depth"]);
}

#[test]
fn columns_count_characters_and_a_skills_text_cannot_start_an_annotation() {
    let home = Home::new();
    let text = skill("tides", TIDES) + "请用 sudo 运行\n";
    home.write("skills/a,b\n::error::/SKILL.md", text);
    home.write(
        RULES,
        "[[rule]]\nid = 'root'\nphrases = ['sudo']\nmessage = '100% no'",
    );
    let finding = &home.json("check skills --rule root")["findings"][0];
    assert_eq!([&finding["column"], &finding["endColumn"]], [4, 8]);

    let sarif = home.run("check skills --rule root --format sarif").json();
    assert_eq!(
        sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"],
        json!({"startLine": 7, "startColumn": 4, "endColumn": 8})
    );
    let lines = home.ok("check skills --rule root --format github");
    let start = "::warning file=skills/a%2Cb%0A%3A%3Aerror%3A%3A/SKILL.md,line=7,col=4,endColumn=7,title=root::100%25 no%0A";
    assert!(lines.starts_with(start), "{lines}");
    assert_eq!(lines.matches("::").count(), 2);
}
