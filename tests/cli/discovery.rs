//! Finding and reading skills.

use serde_json::json;

use crate::support::*;

fn names(home: &Home, line: &str) -> Vec<String> {
    column(&home.json(line)["skills"], "name")
}

#[test]
fn workspaces_come_from_the_config_with_its_includes_and_variables() {
    let mut home = Home::with(&[("a", &skill("a", "First."))]);
    home.env.insert("TEAM".into(), "blue".into());
    home.write(
        ".openclaw/openclaw.json",
        "\u{FEFF}// ours\r\n{agents: {$include: 'agents.json5'}, notYetInvented: [1],}",
    );
    home.write(
        ".openclaw/agents.json5",
        "{entries: {main: {default: true, future: {}}, Team: {workspace: '~/${TEAM} 空间'}}}",
    );
    home.write("blue 空间/skills/b/SKILL.md", skill("b", "Second."));
    home.write(".agents/skills/group/c/SKILL.md", skill("c", "Third."));
    let list = home.json("list");
    assert_eq!(
        column(&list["skills"], "agents"),
        [r#"["main"]"#, r#"["team"]"#, r#"["main","team"]"#]
    );
}

#[test]
fn a_broken_config_is_named_and_nothing_is_written() {
    let home = Home::with(&[("weather", WEATHER)]);
    for (config, cause) in [
        ("{agents: ", "line 1"),
        ("{$include: 'openclaw.json'}", "circle"),
        ("{$include: '../x'}", "outside"),
    ] {
        home.write("x", "{}");
        home.write(".openclaw/openclaw.json", config);
        assert_has(&home.run("scan").exits(2).stderr, &["openclaw.json", cause]);
    }
    assert!(!home.path(REGISTRY).exists());
}

#[cfg(unix)]
#[test]
fn the_package_is_remembered_for_a_bare_path_and_unusable_bundled_skills_get_no_guide() {
    let mut home = Home::with(&[]);
    home.write(
        "npm/lib/node_modules/openclaw/package.json",
        r#"{"name": "openclaw"}"#,
    );
    home.write(
        "npm/lib/node_modules/openclaw/skills/pantry-chef/SKILL.md",
        RECIPES,
    );
    home.write(
        "npm/lib/node_modules/openclaw/skills/meeting-rooms/SKILL.md",
        ROOMS,
    );
    home.link(
        "npm/bin/openclaw",
        home.program("npm/lib/node_modules/openclaw/openclaw.mjs", "exit 1"),
    );
    let bare = home
        .env
        .insert("PATH".into(), home.path("npm/bin").display().to_string())
        .unwrap();
    assert_eq!(
        home.json("scan")["new"],
        json!(["meeting-rooms", "pantry-chef"])
    );
    assert_eq!(home.guides().len(), 1);
    home.env.insert("PATH".into(), bare);
    assert_eq!(home.json("scan")["total"], 2);
}

#[cfg(unix)]
#[test]
fn links_are_followed_without_looping_or_counting_twice() {
    let home = Home::new();
    let real = home.write("root/z/SKILL.md", skill("z", "Real."));
    home.write("root/z/inner/SKILL.md", skill("inner", "Part of z."));
    home.write("outside/far/SKILL.md", skill("far", "Linked."));
    for (link, target) in [
        ("alias", "root/z"),
        ("far", "outside/far"),
        ("loop", "root"),
        ("up", ""),
        ("self", "root/self"),
    ] {
        home.link(format!("root/{link}"), target);
    }
    let list = home.json("list --root root");
    assert_eq!(
        (column(&list["skills"], "name"), &list["skills"][1]["path"]),
        (vec!["far".into(), "z".into()], &json!(real))
    );
}

#[test]
fn however_a_skill_is_saved_it_reads_the_same() {
    let text = "---\nname: 天气\ndescription: 查询天气预报\n---\n\n正文\n";
    let utf16: Vec<u8> = [0xFF, 0xFE]
        .into_iter()
        .chain(text.encode_utf16().flat_map(u16::to_le_bytes))
        .collect();
    let forms = [
        format!("\u{FEFF}{text}").into_bytes(),
        text.replace('\n', "  \r\n").into_bytes(),
        format!("\n\n{text}").into_bytes(),
        text.replace("name:", "hint: [a] [b]\nname:").into_bytes(),
        encoding_rs::GBK.encode(text).0.into_owned(),
        utf16,
    ];
    let home = Home::new();
    for (number, bytes) in forms.iter().enumerate() {
        home.write(format!("root/{number}/SKILL.md"), bytes);
    }
    home.write("root/lower/skill.md", text);
    let list = home.json("list --root root");
    assert_eq!(column(&list["skills"], "name"), vec!["天气"; 7]);
    assert_eq!(
        column(&list["skills"], "description"),
        vec!["查询天气预报"; 7]
    );
}

#[cfg(unix)]
#[test]
fn no_single_file_stops_a_scan() {
    let home = Home::with(&[("weather", WEATHER), ("empty", "")]);
    home.skill(
        "deep",
        format!(
            "---\nname: deep\ndescription: Deep.\nx:\n  {}a\n---\n",
            "- ".repeat(20_000)
        ),
    );
    home.skill("binary", [0xFF_u8, 0, 0xC3, 0x28].repeat(500));
    std::fs::File::create(home.skill("huge", ""))
        .unwrap()
        .set_len(8 << 30)
        .unwrap();
    let fifo = home.skill("fifo", "");
    home.remove(&fifo);
    assert!(
        std::process::Command::new("mkfifo")
            .arg(fifo)
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(
        names(&home, "list"),
        ["binary", "deep", "empty", "fifo", "huge", "weather"]
    );
    assert_eq!(home.json("scan")["total"], 6);
    assert_eq!(home.ok("scan"), "");
}

#[test]
fn overlap_takes_a_name_or_a_path_that_is_not_installed() {
    let home = Home::with(&[("weather", WEATHER), ("meeting-rooms", ROOMS)]);
    home.write(
        "downloads/forecast/SKILL.md",
        WEATHER.replace("name: weather", "name: forecast"),
    );
    assert_eq!(
        column(&home.json("overlap downloads/forecast")["pairs"], "level"),
        ["high"]
    );
    assert_eq!(home.json("overlap meeting-rooms")["pairs"], json!([]));
    home.write(RULES, "[[distinct]]\nskills = ['forecast', 'weather']");
    assert_eq!(home.json("overlap downloads/forecast")["pairs"], json!([]));
}

#[test]
fn copies_with_other_supporting_files_are_not_called_identical() {
    let home = Home::with(&[("weather", WEATHER), ("spare", WEATHER)]);
    let differences = || home.json("overlap")["pairs"][0]["differences"].to_string();
    assert_has(&differences(), &["identical"]);
    home.write(format!("{SKILLS}/spare/run.sh"), "echo rain\n");
    assert_has(&differences(), &["other files differ"]);
    assert!(!differences().contains("identical"));
    assert_eq!(column(&home.json("overlap")["pairs"], "basis"), ["copy"]);
}
