//! Files as Windows or a person saves them: the same result as a clean one, or a message that names the cause.

use crate::support::*;

const CONFIG: &str = ".openclaw/openclaw.json";

fn forms(text: &str) -> Vec<Vec<u8>> {
    let windows = text.replace('\n', "\r\n");
    let marked = format!("\u{FEFF}{windows}");
    vec![
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        encoding_rs::GBK.encode(&windows).0.into_owned(),
        marked.into_bytes(),
        format!("\n{}", text.replace('\n', " \t\n").trim_end()).into_bytes(),
    ]
}

#[track_caller]
fn assert_same_in_every_form(home: &Home, file: &str, text: &str, line: &str, expected: &str) {
    home.write(file, text);
    let clean = home.ok(line);
    assert_has(&clean, &[expected]);
    for (number, form) in forms(text).iter().enumerate() {
        home.write(file, form);
        assert_eq!(home.ok(line), clean, "form {number}");
    }
}

#[test]
fn a_skill_gets_the_same_guide() {
    let (home, text) = (
        Home::new(),
        include_str!("../../examples/skills/tianqi/SKILL.md"),
    );
    let text: String = text
        .chars()
        .filter(|&c| {
            c < '\u{2000}'
                || ('\u{3000}'..'\u{FE00}').contains(&c)
                || ('\u{FF01}'..'\u{FF5F}').contains(&c)
        })
        .collect();
    let guide = |number: usize, file: &str, bytes: &[u8]| {
        home.write(format!("{number}/tianqi/{file}"), bytes);
        home.ok(&format!(
            "scan --root {number} --out guides{number} --language zh"
        ));
        home.tree(format!("guides{number}"))
            .into_iter()
            .find(|(name, _)| name.starts_with("01-"))
            .unwrap()
    };
    let clean = guide(0, "SKILL.md", text.as_bytes());
    assert_eq!(guide(1, "Skill.MD", text.as_bytes()), clean);
    for (number, form) in forms(&text).iter().enumerate() {
        assert_eq!(guide(number + 2, "SKILL.md", form), clean, "form {number}");
    }
}

#[test]
fn rules_read_the_same() {
    let text = "[[rule]]\nid = 'a'\nphrases = ['Oslo']\nmessage = '不要写城市的名字'\n";
    assert_same_in_every_form(
        &Home::with(&[("weather", WEATHER)]),
        RULES,
        text,
        "check",
        "不要写城市的名字",
    );
}

#[test]
fn openclaws_configuration_reads_the_same() {
    let home = Home::with(&[]);
    home.write("团队的工作区/skills/weather/SKILL.md", WEATHER);
    let text = "{\n  // Ours.\n  agents: {defaults: {workspace: '~/团队的工作区'}},\n}\n";
    assert_same_in_every_form(&home, CONFIG, text, "list", "weather");
}

#[test]
fn a_number_in_quotes_counts() {
    let home = Home::with(&[("weather", WEATHER), ("pantry-chef", RECIPES)]);
    home.write(CONFIG, "{skills: {limits: {maxSkillsInPrompt: '0'}}}");
    assert_has(
        &home.json("snapshot")["dropped"].to_string(),
        &["pantry-chef"],
    );
}

#[test]
fn other_letter_case_is_named() {
    let home = Home::with(&[("weather", &WEATHER.replace("description:", "Description:"))]);
    assert_has(
        &home.run("check").exits(1).stdout,
        &["only `Description`", "case-sensitive"],
    );
    let mut cases = vec![
        (RULES, "[Scan]", "Did you mean `scan`?"),
        (RULES, "language = 'ZH'", "Did you mean `zh`?"),
        (CONFIG, "{Skills: {}}", r#""Skills" should be "skills""#),
        (
            ".config/skill-guardian/rules.toml.txt",
            "",
            "Rename it to rules.toml",
        ),
    ];
    // Some file systems take one case for the other.
    if !home.path(".OPENCLAW").exists() {
        cases.push((
            ".config/skill-guardian/Rules.toml",
            "",
            "Rename it to rules.toml",
        ));
        cases.push((
            ".openclaw/OpenClaw.json",
            "{}",
            "Rename it to openclaw.json",
        ));
    }
    for (file, text, cause) in cases {
        home.write(file, text);
        assert_has(&home.run("scan").exits(2).stderr, &[file, cause]);
        home.remove(file);
    }
}
