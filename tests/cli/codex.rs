//! What Codex loads, and tells its model.

use crate::support::{Home, assert_has, skill};

pub fn home(config: &str) -> Home {
    let mut home = Home::new();
    let etc = home.path("etc").display().to_string();
    home.env.insert("SKILL_GUARDIAN_ETC".into(), etc);
    home.write(".codex/config.toml", config);
    home
}

pub fn add(home: &Home, root: &str, name: &str, description: &str) {
    home.write(format!("{root}/{name}/SKILL.md"), skill(name, description));
}

/// Each name that the model gets, with its description.
pub fn offered(home: &Home) -> Vec<(String, Option<String>)> {
    let list = home.json("list --agent codex");
    let mut offered = Vec::new();
    for row in list["skills"].as_array().unwrap() {
        if row["loaded"] == true && row["modelVisible"] == true {
            let description = row["shownDescription"].as_str().map(str::to_owned);
            offered.push((row["name"].as_str().unwrap().to_owned(), description));
        }
    }
    offered.sort();
    offered
}

fn names(home: &Home) -> Vec<String> {
    offered(home).into_iter().map(|(name, _)| name).collect()
}

#[test]
fn only_what_it_finds_reads_and_has_on_is_offered() {
    let home = home(
        "[[skills.config]]\nname = 'off'\nenabled = false\n[plugins.'kit@shop']\nenabled = true\n",
    );
    for name in ["plain", "off", "explicit"] {
        add(&home, ".agents/skills", name, "Use when: asked.");
    }
    add(&home, ".agents/skills/plain", "inner", "Counts jars.");
    add(&home, ".agents/skills", "twice", "One.\ndescription: Two.");
    add(&home, "store", "linked", "Counts jars.");
    home.link(".agents/skills/linked/SKILL.md", "store/linked/SKILL.md");
    home.write(
        ".agents/skills/explicit/agents/openai.yaml",
        "policy:\n  allow_implicit_invocation: false\n",
    );
    for (version, name) in [("1.9.0", "old"), ("1.10.0", "new")] {
        let dir = format!(".codex/plugins/cache/shop/kit/{version}");
        home.write(
            format!("{dir}/.codex-plugin/plugin.json"),
            r#"{"name": "kit"}"#,
        );
        add(&home, &format!("{dir}/skills"), name, "Counts jars.");
    }
    assert_eq!(names(&home), ["inner", "kit:new", "plain"]);
    assert_has(
        &home.run("why off --agent codex").stdout,
        &["[[skills.config]]", ".codex/config.toml"],
    );
}

#[test]
fn the_budget_cuts_descriptions_evenly() {
    let home = home(
        "[features]\nomit_skill_descriptions = false\n[skills]\nmax_context_tokens = 20\nbundled.enabled = false\n",
    );
    for name in ["a", "b"] {
        add(
            &home,
            ".agents/skills",
            name,
            "Counts the jars on every shelf.",
        );
    }
    let cut = Some("Counts the j".to_owned());
    assert_eq!(
        offered(&home),
        [("a".into(), cut.clone()), ("b".into(), cut)]
    );
}
