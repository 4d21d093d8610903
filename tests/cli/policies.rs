//! Company policies in TOML: scopes, limits, hosts and replacements.

use serde_json::json;

use crate::check::findings;
use crate::support::*;

const TEAM: &str = "{agents: {entries: {main: {default: true}, team: {workspace: '~/team'}}}}";

fn rule(home: &Home, keys: &str) {
    home.write(
        RULES,
        format!("[[rule]]\nid = 'z'\nmessage = '{{match}}'\n{keys}"),
    );
}

fn with_body(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Does {name}.\n---\n{body}")
}

fn reported(home: &Home, line: &str, key: &str) -> Vec<String> {
    let mut values = column(
        &home.json(&format!("{line} --fail-on never"))["findings"],
        key,
    );
    values.sort();
    values
}

fn two_agents() -> Home {
    let home = Home::with(&[("own", &with_body("own", "sudo"))]);
    home.write(".openclaw/openclaw.json", TEAM);
    home.write("team/skills/crew/SKILL.md", with_body("crew", "sudo"));
    home.write(".openclaw/skills/both/SKILL.md", with_body("both", "sudo"));
    home
}

#[test]
fn agents_paths_and_skip_choose_the_skills() {
    let home = two_agents();
    let cases: [(&str, &[&str]); 8] = [
        ("agents = ['Team']", &["both", "crew"]),
        ("agents = ['openclaw']", &["both", "crew", "own"]),
        ("agents = ['codex']", &[]),
        ("paths = ['**/team/**']", &["crew"]),
        (
            "paths = ['~/.openclaw/skills', '../../team']",
            &["both", "crew"],
        ),
        ("agents = ['main']\npaths = ['workspace']", &["own"]),
        ("skip = ['c*', 'own', '[']", &["both"]),
        ("skip = ['**/workspace/**']", &["both", "crew"]),
    ];
    for (keys, skills) in cases {
        rule(&home, &format!("phrases = ['sudo']\n{keys}"));
        assert_eq!(reported(&home, "check --rule z", "skill"), skills, "{keys}");
    }
}

#[test]
fn a_built_in_rule_can_be_scoped() {
    let home = two_agents();
    home.skill("bare", "No frontmatter.");
    home.write("team/skills/plain/SKILL.md", "None here.");
    home.write(RULES, "[[rule]]\nid = 'frontmatter'\nagents = ['team']");
    assert_eq!(
        reported(&home, "check --rule frontmatter", "skill"),
        ["plain"]
    );
    assert_has(
        &home.ok("rules explain frontmatter"),
        &["Only for these agents: team"],
    );
}

#[test]
fn an_agent_that_cannot_be_asked_is_named() {
    let home = two_agents();
    rule(&home, "phrases = ['sudo']\nagents = ['teem']");
    assert_has(
        &home.run("check").stderr,
        &["`teem`", "Did you mean `team`?"],
    );
    assert_eq!(reported(&home, "check team --rule z", "skill"), ["crew"]);
    assert_has(&home.run("check team").stderr, &["applied to every skill"]);
}

#[test]
fn the_gate_asks_about_a_rule_of_another_agent() {
    let home = two_agents();
    home.write("staged/SKILL.md", with_body("kiln", "sudo"));
    let request = json!({"protocolVersion": 1, "targetType": "skill", "targetName": "kiln", "sourcePath": home.path("staged")});
    let request = home.write("request", request.to_string());
    for (keys, decision) in [
        ("agents = ['main']", "block"),
        ("paths = ['**/workspace/**']", "block"),
        ("agents = ['team']", "warn"),
        ("paths = ['~/team']", "warn"),
        ("agents = ['codex']", "allow"),
        ("agents = ['team']\nskip = ['k*']", "allow"),
        ("skip = ['staged/**']", "block"),
    ] {
        rule(
            &home,
            &format!("phrases = ['sudo']\nseverity = 'error'\n{keys}"),
        );
        let input = std::fs::File::open(&request).unwrap();
        let answer = Ran::from(home.command(&["gate"]).stdin(input).output().unwrap()).json();
        assert_eq!(answer["decision"], decision, "{keys}: {answer}");
    }
}

#[test]
fn max_lines_points_at_the_first_line_too_many() {
    let home = Home::new();
    home.write("a/SKILL.md", with_body("a", "1\n2\n3\n"));
    home.write("a/notes.md", "1\n2\n3\n4");
    for (keys, expected) in [
        ("max_lines = 7", vec![]),
        ("max_lines = 6", vec!["warning z 7"]),
        ("max_lines = 1\nscope = 'body'", vec!["warning z 6"]),
        (
            "max_lines = 3\nscope = ['body', 'files']",
            vec!["warning z 4"],
        ),
    ] {
        rule(&home, keys);
        assert_eq!(findings(&home, "check a"), expected, "{keys}");
    }
}

#[test]
fn hosts_are_read_as_a_client_reads_them() {
    let home = Home::new();
    rule(
        &home,
        r#"allow_hosts = ["Example.com", "*.example.org", "例子.example", "[::1]"]
examples.no_match = [
  "HTTPS://EXAMPLE.COM.:8443/a@b.invalid", "See https://example.com.", "https://me:pw@example.com",
  "[a](https://a.b.example.org), **https://example.com**", "访问https://example.com获取。", 'get("https://example.com\n")',
  "https://xn--fsqu00a.example", "http://[::1]:80/", "https://${SITE}.example.org", "file:///tmp, https://...",
  "git@example.com:a/b.git", "<a>https://example.com</a>", "https://ex%61mple.com",
]
examples.match = [
  "https://example.com.a.invalid", "https://notexample.com", "https://example.org", "https://a.example.com",
  "https://example.com@a.invalid", "https://example.com:443@a.invalid", 'https://a.invalid\@example.com',
  'https://example.com\@a.invalid', "https://a.invalid#@example.com", "https://a.invalid?.example.org",
  "https://example.com/?to=http://a.invalid", "https://exаmple.com", "wss://192.0.2.1", "git@a.invalid:b.git",
  'https:\/\/a.invalid', "https://$HOST/a", "https://example.com例.invalid", "https://example.com%2ea.invalid",
]"#,
    );
    assert_has(&home.ok("rules test z"), &["ok    z"]);
    home.write("a/SKILL.md", with_body("a", "https://me:pw@a.invalid:1/b"));
    assert_eq!(reported(&home, "check a", "message"), ["a.invalid"]);
}

#[test]
fn a_phrase_runs_over_a_line_break_but_not_into_the_next_paragraph() {
    let home = Home::new();
    rule(
        &home,
        r#"phrases = ["force push", "强制推送", "使用 sudo"]
examples.match = ["force\npush", "> Force \n> push", "force \\\n  push", "请强制\n  推送", "使用\nsudo"]
examples.no_match = ["force\n\npush", "- force\n- push", "enforce\npush", "强制 推送"]"#,
    );
    assert_has(&home.ok("rules test z"), &["ok    z"]);
}

#[test]
fn replace_mends_every_match_and_no_other_byte() {
    let home = Home::new();
    let file = |description: &str, body: &str| {
        format!("---\nname: a\ndescription: {description}\n---\n{body}")
    };
    for (keys, before, after) in [
        (
            "phrases = ['rm', 'rm it']\nreplace = '$bin'",
            file("Can rm.", "rm, 先rm it; rm\n  it now\nrm"),
            file("Can $bin.", "$bin, 先$bin; $bin now\n$bin"),
        ),
        (
            "regex = 'http://(?<host>\\w+)'\nunless = 'http://old'\nreplace = 'https://${host}'\nscope = 'body'",
            file("See http://a.", "http://b http://old\n"),
            file("See http://a.", "https://b http://old\n"),
        ),
        (
            "phrases = ['old name']\nreplace = 'Acme'\nscope = 'description'",
            file(">\n  For old\n  name.", "old name\n"),
            file(">\n  For Acme.", "old name\n"),
        ),
        (
            "phrases = ['x']\nreplace = 'a: b'",
            file("An x here.", "x\n"),
            file("An x here.", "a: b\n"),
        ),
    ] {
        for ending in ["\n", "\r\n"] {
            rule(&home, keys);
            home.write("a/SKILL.md", before.replace('\n', ending));
            home.ok("check a --fix --fail-on never");
            assert_eq!(home.read("a/SKILL.md"), after.replace('\n', ending));
        }
    }
}

#[test]
fn a_rule_that_cannot_work_says_why() {
    let home = Home::with(&[]);
    for (keys, cause) in [
        ("phrases = [' ']", "blank"),
        ("regex = 'echo $HOME'", "dollar sign"),
        ("regex = 'a\\bb|c^d'", "no text fits"),
        ("regex = \"\\bsudo\\b\"", "backspace"),
        ("regex = 'a\\r\\n'", "line ending"),
        (
            "phrases = ['sudo']\nunless = '(?i)sudo'",
            "excuses every match",
        ),
        ("regex = 'a'\nfiles = ['/tmp/*']", "`files` names nothing"),
        ("regex = 'a'\nmax_lines = 1", "does not go with"),
        ("allow_hosts = ['https://example.com']", "no scheme"),
        ("allow_hosts = ['*']", "no scheme"),
        ("regex = '(a)'\nreplace = '$1x'", "no group `1x`"),
        (
            "phrases = ['sudo']\nreplace = 'sudo -n'",
            "its own replacement",
        ),
    ] {
        rule(&home, keys);
        assert_has(&home.run("check").exits(2).stderr, &["rules.toml:", cause]);
    }
    for keys in [
        "regex = '^$'",
        "regex = 'a$\\s+^b|c^'",
        "phrases = ['', 'a']",
        "phrases = ['sudo']\nunless = '(?i)^sudo'",
        "phrases = [' ']\nenabled = false",
    ] {
        rule(&home, keys);
        home.ok("rules list");
    }
}

#[test]
fn a_doubtful_rule_runs_with_a_note() {
    let home = Home::with(&[]);
    for (keys, cause) in [
        ("regex = 'a|'\nrequired = true", "matches the empty text"),
        (
            "regex = 'a'\nscope = 'body'\nfiles = ['*.sh']",
            "`files` matches nothing",
        ),
    ] {
        rule(&home, keys);
        assert_has(&home.run("check").exits(0).stderr, &[cause]);
    }
}

#[test]
fn explain_shows_every_key() {
    let home = Home::new();
    rule(
        &home,
        "phrases = ['a']\nunless = 'a b'\nfiles = ['*.sh']\nreplace = 'c'\npaths = ['team']\nskip = ['v-*']",
    );
    let parts = [
        "Scope: files",
        "*.sh",
        "Unless: a b",
        "with: \"c\"",
        "paths: team",
        "Skips: v-*",
    ];
    assert_has(&home.ok("rules explain z"), &parts);
    assert_eq!(
        home.json("rules explain z")["rules"][0]["definition"]["replace"],
        "c"
    );
}

#[test]
fn the_authors_pack_passes_its_examples_and_finds_its_three_faults() {
    let home = Home::new();
    home.write(RULES, "extends = ['pack:authors']");
    home.ok("rules test");
    home.write(
        "a/SKILL.md",
        with_body("a", &format!("/Users/mlin/x\n{}", "A line.\n".repeat(500))),
    );
    let expected = [
        "note says-when 3",
        "warning personal-path 5",
        "warning long-body 505",
    ];
    assert_eq!(findings(&home, "check a"), expected);
}
