//! `extends`, `rules show`, and what templates get from both a policy and a skill.

use serde_json::{Value, json};

use crate::support::*;

const COMPANY: &str = "policy/company.toml";
const EXTENDS: &str = "extends = ['../../policy/company.toml']\n";
const NO_SUDO: &str = "[[rule]]\nid = 'no-sudo'\nphrases = ['sudo']\nmessage = 'No root.'\n";

fn layered(company: &str, own: &str) -> Home {
    let cleanup = skill("cleanup", "Frees disk space.") + "Run sudo apt clean.\n";
    let home = Home::with(&[("cleanup", &cleanup), ("weather", WEATHER)]);
    home.write(COMPANY, company);
    home.write(RULES, format!("{EXTENDS}{own}"));
    home
}

fn row<'a>(shown: &'a Value, key: &str) -> &'a Value {
    let rows = shown["settings"].as_array().unwrap();
    let found = rows.iter().find(|row| row["key"] == key);
    found.unwrap_or(&Value::Null)
}

#[test]
fn files_merge_in_order_and_a_diamond_lays_its_base_once() {
    let home = layered(
        "extends = ['teams/a.toml', '~/policy/teams/b.toml']",
        "[[rule]]\nid = 'no-sudo'\nseverity = 'error'",
    );
    home.write(
        "policy/base.toml",
        format!("[history]\nkeep_days = 1\nmax_mib = 1\n{NO_SUDO}"),
    );
    home.write(
        "policy/teams/a.toml",
        "extends = ['../base.toml']\n[history]\nkeep_days = 2\nmax_mib = 2",
    );
    home.write(
        "policy/teams/b.toml",
        "extends = ['./../base.toml', 'pack:authors']\n[history]\nmax_mib = 3",
    );
    let shown = home.json("rules show");
    let path = |file: &str| json!(home.path(file));
    assert_eq!(
        shown["files"],
        json!([
            path("policy/base.toml"),
            path("policy/teams/a.toml"),
            "pack:authors",
            path("policy/teams/b.toml"),
            path(COMPANY),
            path(RULES)
        ])
    );
    for (key, value, file, line) in [
        ("history.keep_days", json!(2), "policy/teams/a.toml", 3),
        ("history.max_mib", json!(3), "policy/teams/b.toml", 3),
        (
            "rule.no-sudo.phrases",
            json!(["sudo"]),
            "policy/base.toml",
            6,
        ),
        ("rule.no-sudo.severity", json!("error"), RULES, 4),
    ] {
        assert_eq!(row(&shown, key)["value"], value);
        assert_eq!(
            row(&shown, key)["sources"],
            json!([{"file": path(file), "line": line}])
        );
    }
    assert_has(&home.run("check").exits(1).stdout, &["error[no-sudo]"]);
}

#[test]
fn a_mistake_is_named_in_the_file_where_it_stands() {
    let home = layered("", "language = 'en'");
    for (company, parts) in [
        ("\n[scan]\nignroe = []", ["company.toml:3", "`ignore`?"]),
        ("\n[scan]\nignore = ['./a[']", ["company.toml:3", "glob"]),
        (
            "[[rule]]\nid = 'a'\nregex = '('\nmessage = 'm'",
            ["company.toml:3", "regex"],
        ),
        (
            "[[skill]]\nid = 'a'\ncategory = 'ofice'",
            ["company.toml:3", "`office`?"],
        ),
        (
            "[[skill]]\nid = 'a'\n[[skill]]\nid = 'a'",
            ["company.toml:4", "two [[skill]]"],
        ),
        ("\n[[notify]]\nid = 'a'", ["company.toml:2", "needs `kind`"]),
        ("extends = 'a.toml'", ["company.toml:1", "a list"]),
        (
            "\nextends = ['gone.toml']",
            ["company.toml:2", "policy/gone.toml"],
        ),
        (
            "extends = ['pack:author']",
            ["company.toml:1", "`pack:authors`?"],
        ),
        (
            "extends = ['https://example.invalid/a']",
            ["company.toml:1", "downloads nothing"],
        ),
        (
            "extends = ['../.config/skill-guardian/rules.toml']",
            ["company.toml:1", "company.toml -> "],
        ),
    ] {
        home.write(COMPANY, company);
        assert_has(&home.run("check").exits(2).stderr, &parts);
    }
}

#[test]
fn paths_are_relative_to_the_file_that_has_them() {
    let home = layered(
        "[scan]\nroots = ['skills']\nignore = ['./skills/drafts']\nout = 'guides'\n\
         [[notify]]\nid = 'log'\nkind = 'command'\ncommand = ['./tell', 'a/b']\n\
         [[notify]]\nid = 'chat'\nkind = 'slack'\nurl = { env = 'UNSET' }",
        "[scan]\nroots = ['mine']\n[[notify]]\nid = 'chat'\nenabled = false",
    );
    home.program(
        "policy/tell",
        "echo \"$1\" > \"$HOME/told\"; cat > /dev/null",
    );
    home.write("policy/skills/rooms/SKILL.md", ROOMS);
    home.write(
        "policy/skills/drafts/SKILL.md",
        skill("draft", "Not ready."),
    );
    home.write(
        ".config/skill-guardian/mine/skills/drafts/SKILL.md",
        RECIPES,
    );
    let mut names = column(&home.json("list")["skills"], "name");
    names.sort();
    assert_eq!(
        names,
        ["cleanup", "meeting-rooms", "pantry-chef", "weather"]
    );
    home.ok("scan");
    assert!(home.path("policy/guides/README.md").exists());
    assert_eq!(home.read("told"), "a/b\n");
}

#[test]
fn what_cannot_be_combined_is_replaced() {
    let home = layered(
        "[model]\nurl = 'http://127.0.0.1:1/v1'\nkey = { env = 'THEIRS' }\n\
         [evolve]\nrunner = ['a', 'b']\n[sync]\nsecret_key = { env = 'A' }\naccess_key = { file = 'id' }\n\
         [[plugin]]\npath = 'style.wasm'\nsettings = { words = ['a'], most = 1 }",
        "[model]\nurl = 'http://127.0.0.1:2/v1'\n[evolve]\nrunner = ['c']\n[sync]\nsecret_key = { file = 'b' }\n\
         [[plugin]]\npath = '../../policy/style.wasm'\nsettings = { words = ['!b'] }",
    );
    let shown = home.json("rules show");
    for (key, value) in [
        ("model.key.env", Value::Null),
        ("evolve.runner", json!(["c"])),
        ("sync.secret_key.env", Value::Null),
        ("sync.secret_key.file", json!("b")),
        ("sync.access_key.file", json!(home.path("policy/id"))),
        ("plugin.style.wasm.settings.words", json!(["!b"])),
        ("plugin.style.wasm.settings.most", json!(1)),
    ] {
        assert_eq!(row(&shown, key)["value"], value, "{key}");
    }
}

#[test]
fn show_masks_secrets_and_leaves_out_the_bulk_until_asked() {
    let key = crate::check::fake_key();
    let home = layered(
        "[scan]\nprivate = ['*.vault']",
        &format!(
            "[model]\ncommand = ['ask', '--api-key', 'hunter2', '--token=swordfish']\n\
             [[skill]]\nid = 'a'\ntitle = '''{key}'''\n\
             [[plugin]]\npath = 'a.wasm'\nsettings = {{ password = 'opensesame', at = 'https://me:letmein@example.invalid' }}"
        ),
    );
    for line in ["rules show", "rules show --all --format json"] {
        let output = home.ok(line);
        for secret in [
            "hunter2",
            "swordfish",
            "opensesame",
            "letmein",
            key.as_str(),
        ] {
            assert!(!output.contains(secret), "{secret} in {output}");
        }
    }
    let brief = home.ok("rules show");
    assert_has(
        &brief,
        &[
            "scan.private = […, \"*.vault\"]",
            "~/policy/company.toml:2",
            "history.keep_days = 365",
        ],
    );
    assert!(!brief.contains(".netrc") && !brief.contains("rule.leaked-key"));
    assert_has(&home.ok("rules show scan.private"), &[".netrc", "*.vault"]);
    assert_has(&home.ok("rules show --all"), &[".netrc", "rule.leaked-key"]);
    assert_has(
        &home.run("rules show scan.privte").exits(2).stderr,
        &["`scan.private`?"],
    );
}

#[test]
fn an_edit_goes_to_the_own_file_alone() {
    let company = "[[distinct]]\nskills = ['a', 'b']\n";
    let home = layered(company, "");
    home.ok("distinct cleanup weather");
    assert_eq!(home.read(COMPANY), company);
    assert_eq!(
        home.read(RULES),
        format!("{EXTENDS}\n[[distinct]]\nskills = [\"cleanup\", \"weather\"]\n")
    );
}

#[test]
fn a_quiet_scan_notices_an_edit_to_an_extended_file() {
    let home = layered("", "");
    home.ok("scan");
    assert_eq!(home.ok("scan"), "");
    home.write(COMPANY, "[[skill]]\nid = 'weather'\ntitle = 'Sky report'");
    home.ok("scan");
    assert_has(&home.read(format!("{GUIDES}/README.md")), &["Sky report"]);
}

#[test]
fn no_settings_come_from_a_folder_that_is_checked() {
    let home = layered(NO_SUDO, "");
    home.write(
        "repo/tool/SKILL.md",
        skill("tool", "Cleans up.") + "Run sudo rm.\n",
    );
    for dir in ["repo", "repo/tool"] {
        for file in [
            "rules.toml",
            "skill-guardian.toml",
            ".skill-guardian.toml",
            RULES,
            COMPANY,
        ] {
            home.write(
                format!("{dir}/{file}"),
                "[[rule]]\nid = 'no-sudo'\nenabled = false",
            );
        }
    }
    for dir in ["repo", "repo/tool"] {
        let mut command = home.command(&["check", ".", "--format", "json"]);
        let ran = Ran::from(command.current_dir(home.path(dir)).output().unwrap());
        assert!(column(&ran.json()["findings"], "rule").contains(&"no-sudo".to_owned()));
    }
}

#[test]
fn templates_come_from_the_strongest_file_and_get_the_frontmatter() {
    let home = layered("", "");
    let key = crate::check::fake_key();
    let key = key.as_str();
    let fields = format!("name: weather\nteam: {{owner: '<b>Ops</b>'}}\nnote: '{key}'");
    home.skill("weather", WEATHER.replacen("name: weather", &fields, 1));
    home.skill("rooms", ROOMS);
    let fields = "({{frontmatter.team.owner}}|{{frontmatter.note}})";
    let rows =
        format!("{{{{#each categories}}}}{{{{#each rows}}}}{fields}{{{{/each}}}}{{{{/each}}}}");
    home.write("policy/templates/en/guide.md.hbs", "overruled");
    home.write(".config/skill-guardian/templates/en/guide.md.hbs", fields);
    home.write("policy/templates/en/readme.md.hbs", &rows);
    home.write("policy/templates/en/index.html.hbs", &rows);
    home.ok("scan");
    let read = |file: &str| home.read(format!("{GUIDES}/{file}"));
    let guides: String = home.guides().iter().map(|file| read(file)).collect();
    for text in [guides, read("README.md"), read("index.html")] {
        assert_has(&text, &["Ops", "(|)"]);
        assert!(!text.contains("<b>") && !text.contains(key), "{text}");
    }
}
