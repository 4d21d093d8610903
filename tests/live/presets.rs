//! `evolve validate` with the real Claude Code and Codex as runners, and `presets.js` as their model.

use std::process::Command;

use serde_json::json;

use crate::evolve::refine;
use crate::support::{Home, RULES, Ran, skill};
use crate::transcript::Transcript;

const CODEX_SETTINGS: &str = "model = 'one'\nmodel_provider = 'scripted'
[model_providers.scripted]\nname = 'scripted'\nbase_url = 'http://127.0.0.1:8080/v1'\nwire_api = 'responses'";

/// An open proposal that spares the skill a failed step. The skill needs another skill's file.
fn propose(home: &Home, runner: &str, root: &str) {
    let text = skill("inbox", "Read the team inbox.")
        + &format!("Try: cat nowhere.txt\nTry: cat {root}/post/count.txt | tee saved.txt\n");
    home.write(
        format!("{root}/post/SKILL.md"),
        skill("post", "Count the post."),
    );
    home.write(format!("{root}/post/count.txt"), "3 letters");
    // The runner's own installed copy must not be used in place of the workspace's.
    home.write(format!("{root}/inbox/SKILL.md"), &text);
    let dir = home.path(format!("{root}/inbox"));
    home.link(".openclaw/workspace/skills/inbox", &dir);
    let checks = json!([{"contains": "3 letters"}, {"file_exists": "saved.txt"}]);
    let evals = json!({"evals": [{"prompt": "Any mail?", "checks": checks}]});
    home.write(dir.join("evals/evals.json"), evals.to_string());
    for number in 0..3 {
        Transcript::new(home)
            .ask(&format!("request {number}"))
            .read_skill("inbox", &text)
            .exec("cat nowhere.txt", 1, "No such file")
            .answer("None.")
            .save(home, &number.to_string());
    }
    let answer = refine("Try: cat nowhere.txt\n", "");
    home.program(
        "model",
        &format!("cat > /dev/null; cat <<'END'\n{answer}\nEND"),
    );
    home.write(
        RULES,
        format!("[model]\ncommand = ['~/model']\n[evolve]\nrunner = '{runner}'\nruns = 1\nsignificance = 0.5\ntimeout_seconds = 90"),
    );
    let proposed = home.json("evolve propose");
    assert_eq!(proposed["proposals"][0]["skill"], "inbox", "{proposed:#}");
    let task = home.json("evolve tasks inbox")["tasks"][0]["id"].take();
    home.ok(&format!("evolve tasks inbox --approve {task}"));
}

/// `programs` is the folder of the agent's program, below its packages.
fn assert_judged_by_steps(home: &Home, programs: &str) {
    let tools = super::tools();
    let programs = tools.join("agents/node_modules").join(programs);
    let output = Command::new("unshare")
        .args(["--map-root-user", "--net", "sh", "-c"])
        .args(["ip link set lo up && exec \"$@\"", "sh"])
        .arg(tools.join("node/bin/node"))
        .arg(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/live/presets.js"
        ))
        .args([env!("CARGO_BIN_EXE_skill-guardian"), "evolve", "validate"])
        .env_clear()
        .envs(&home.env)
        .env(
            "PATH",
            format!("{}:/usr/sbin:/usr/bin:/sbin:/bin", programs.display()),
        )
        .env("ANTHROPIC_API_KEY", "dummy")
        .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
        .current_dir(&home.dir)
        .output();
    Ran::from(output.unwrap()).exits(0);
    let shown = home.json("evolve show inbox");
    let passed = |steps: u32, failed: u32| json!({"outcome": "passed", "detail": null, "steps": steps, "failedSteps": failed});
    assert_eq!(shown["results"][0]["old"], passed(3, 1));
    assert_eq!(shown["results"][0]["new"], passed(2, 0));
    assert_eq!(shown["status"], "accepted");
}

#[test]
#[ignore = "needs Claude Code"]
fn claude_code_runs_both_versions() {
    let home =
        crate::claude_code::home(r#"{"env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:8080"}}"#);
    propose(&home, "claude-code", ".claude/skills");
    assert_judged_by_steps(&home, "@anthropic-ai/claude-code-linux-x64");
    assert!(
        home.tree(".claude")
            .keys()
            .all(|file| !file.ends_with(".jsonl"))
    );
}

#[test]
#[ignore = "needs Codex"]
fn codex_runs_both_versions() {
    let home = crate::codex::home(CODEX_SETTINGS);
    propose(&home, "codex", ".agents/skills");
    assert_judged_by_steps(
        &home,
        "@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin",
    );
    assert_eq!(home.tree(".codex").len(), 1);
}
