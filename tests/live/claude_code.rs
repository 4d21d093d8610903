//! Our account of Claude Code's listing, against the real program's.

use std::process::Command;

use crate::claude_code::{home, offered};
use crate::codex::add;
use crate::support::Home;

/// Plays the model's server, and prints the listing from the first request that has one.
const OBSERVER: &str = r#"
const heading = "The following skills are available for use with the Skill tool:\n\n";
const strings = (value) => typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(strings);
let agent;
const server = require("http").createServer(async (request, response) => {
    const body = await require("stream/consumers").text(request);
    const text = strings(JSON.parse(body || "{}")).find((text) => text.includes(heading));
    if (!text) return response.writeHead(404).end();
    agent.kill("SIGKILL");
    process.stdout.write(text.split(heading)[1].split("\n\n")[0], () => process.exit(0));
});
server.listen(0, "127.0.0.1", () => {
    const env = {...process.env, ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.address().port}`};
    agent = require("child_process").spawn(process.argv[1], ["-p", "hello"], {env, stdio: ["ignore", 2, 2], timeout: 120000});
    agent.on("exit", () => agent.killed || process.exit(1));
});
"#;

fn real_listing(home: &Home) -> Vec<(String, Option<String>)> {
    let tools = super::tools();
    let output = Command::new("unshare")
        .args(["--map-root-user", "--net", "sh", "-c"])
        .args(["ip link set lo up && exec \"$@\"", "sh"])
        .arg(tools.join("node/bin/node"))
        .args(["-e", OBSERVER])
        .arg(tools.join("agents/node_modules/@anthropic-ai/claude-code-linux-x64/claude"))
        .env_clear()
        .envs(&home.env)
        .env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin")
        .env("ANTHROPIC_API_KEY", "dummy")
        .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
        .current_dir(&home.dir)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let ours = regex::Regex::new(r"(?m)^- ((?:git:)?s\d+x*)(?:: (.*))?$").unwrap();
    let listing = String::from_utf8(output.stdout).unwrap();
    let mut listed = Vec::new();
    for found in ours.captures_iter(&listing) {
        let description = found.get(2).map(|text| text.as_str().to_owned());
        listed.push((found[1].to_owned(), description));
    }
    listed.sort();
    listed
}

#[test]
#[ignore = "needs Claude Code"]
fn the_same_descriptions_are_dropped() {
    for settings in ["{}", r#"{"model": "claude-haiku-4-5"}"#] {
        let home = home(settings);
        let count = if settings == "{}" { 400 } else { 60 };
        for number in 0..count {
            let name = format!("s{number}{}", "x".repeat(number % 13));
            let sentence = ["Counts the <big> jars.", "清点罐子。"][number % 3 / 2];
            let root = if number % 10 == 9 {
                ".claude/commands/git"
            } else {
                ".claude/skills"
            };
            add(&home, root, &name, &sentence.repeat(1 + number % 30));
        }
        let real = real_listing(&home);
        assert_eq!(offered(&home), real);
        assert_eq!(real.len(), count);
        let described = real.iter().filter(|(_, text)| text.is_some()).count();
        assert!((1..count).contains(&described), "{described}");
    }
}

#[test]
#[ignore = "needs Claude Code"]
fn tidy_brings_back_every_description_and_undo_takes_that_back() {
    let home = home("{}");
    for number in 0..80 {
        let words: Vec<String> = (0..60).map(|word| format!("w{number}x{word}q")).collect();
        add(
            &home,
            ".claude/skills",
            &format!("s{number}"),
            &words.join(" "),
        );
    }
    let before = real_listing(&home);
    assert!(before.iter().any(|(_, text)| text.is_none()));
    home.ok("tidy --apply");
    home.ok("disable s7");
    let after = real_listing(&home);
    assert_eq!(offered(&home), after);
    assert_eq!(after.iter().filter(|(_, text)| text.is_some()).count(), 79);
    home.ok("undo");
    home.ok("undo");
    assert_eq!(real_listing(&home), before);
}
