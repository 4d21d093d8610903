//! What a run of `evolve validate` is given, and how it is judged.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::evolve::{Bench, refine};
use crate::support::*;

/// Logs each run's version to `~/ran`. The script after it has `$version`, `$prompt` and `steps ALL FAILED`.
const PRELUDE: &str = r#"read -r prompt; state=$1
if grep -q 9110 skills/inbox/SKILL.md; then version=new; else version=old; fi
echo $version >> "$HOME/ran"
steps() { echo "{\"steps\": $1, \"failedSteps\": $2}" > "$state/steps.json"; }
right() { echo 9110 7000; }
"#;

/// An open proposal with five evals and a past success approved.
fn bench(script: &str) -> Bench {
    let bench = Bench::new(3);
    bench.home.program("runner", &format!("{PRELUDE}{script}"));
    bench.propose(refine("9100", "9110"));
    bench.approve_all();
    bench
}

/// Both versions answer rightly, in these steps and failed steps.
fn by_steps(old: &str, new: &str) -> Bench {
    bench(&format!(
        "right; if [ $version = old ]; then steps {old}; else steps {new}; fi"
    ))
}

fn ran(bench: &Bench) -> Vec<String> {
    bench.home.read("ran").lines().map(str::to_owned).collect()
}

fn outcome(bench: &Bench, count: &str) -> (Value, Value) {
    let mut proposal = bench.validate();
    (proposal["status"].take(), proposal["score"][count].take())
}

#[test]
fn fewer_failed_steps_or_far_fewer_steps_win() {
    for (old, new, status, count, tasks) in [
        ("4 1", "4 0", "accepted", "wins", 6),
        ("6 0", "4 0", "accepted", "wins", 6),
        ("3 0", "2 0", "inconclusive", "ties", 6),
        ("12 0", "9 0", "inconclusive", "ties", 6),
        ("9 0", "2 1", "rejected", "costlier", 5),
    ] {
        let found = outcome(&by_steps(old, new), count);
        assert_eq!(found, (json!(status), json!(tasks)), "{old} to {new}");
    }
}

#[test]
fn the_order_alternates_and_every_run_is_shown() {
    let bench = by_steps("7 3", "2 0");
    bench.validate();
    assert_eq!(
        ran(&bench)[..8].join(" "),
        "new old old new old new new old"
    );
    assert_has(
        &bench.home.ok("evolve show inbox"),
        &["passed, 3/7 steps failed", "passed, 0/2 steps failed"],
    );
    let result = bench.home.json("evolve show inbox")["results"][0].take();
    assert_eq!(result["old"]["failedSteps"], 3);
    assert_eq!(result["repeats"][0]["new"]["steps"], 2);
}

#[test]
fn a_wrong_answer_loses_however_quick() {
    let bench = bench("if [ $version = old ]; then right; steps 9 5; else steps 1 0; fi");
    assert_eq!(outcome(&bench, "losses"), (json!("rejected"), json!(1)));
}

#[test]
fn a_difference_that_does_not_repeat_is_a_tie() {
    let cold_cache = bench(r#"[ -e "$HOME/$prompt" ] && right; touch "$HOME/$prompt""#);
    assert_eq!(
        outcome(&cold_cache, "ties"),
        (json!("inconclusive"), json!(6))
    );
}

#[test]
fn the_number_of_runs_is_fixed_before_a_task_starts() {
    let bench = by_steps("7 3", "2 0");
    bench.configure("runner = ['~/runner', '{state}']\nruns = 3");
    bench.validate();
    assert_eq!(ran(&bench).len(), 6 * 2 * 3);
    bench.configure("runner = ['~/runner', '{state}']\nruns = 5");
    assert_eq!(bench.validate()["status"], "accepted");
    assert_eq!(ran(&bench).len(), 6 * 2 * 3);
    bench.configure("runs = 0");
    let refused = bench.home.run("evolve validate").exits(2);
    assert_has(&refused.stderr, &["`runs` must be from 1 to 10"]);
}

#[test]
fn a_past_success_that_neither_version_passes_covers_nothing() {
    let bench = bench("[ $version = new ] && echo 9110; true");
    assert_has(
        &bench.home.ok("evolve validate"),
        &["inconclusive", "better on 5", "must be a past success"],
    );
}

#[test]
fn a_runner_that_breaks_in_a_repeat_does_not_erase_the_first_result() {
    let bench = bench(
        r#"[ "$(wc -l < "$HOME/ran")" -eq 3 ] && exit 9; [ $version = new ] && [ "$prompt" = 'status?' ] || right"#,
    );
    bench.home.run("evolve validate").exits(3);
    let before = ran(&bench).len();
    assert_eq!(outcome(&bench, "losses"), (json!("rejected"), json!(1)));
    assert_eq!(ran(&bench).len(), before + 2);
}

#[test]
fn a_misshapen_steps_file_is_the_runners_failure() {
    let bench = by_steps("7 3", "many 0");
    let failed = bench.home.run("evolve validate").exits(3);
    assert_has(&failed.stderr, &["steps.json is not of the form"]);
}

#[test]
fn a_run_gets_fresh_copies_of_the_other_skills_that_are_on() {
    let bench = bench(
        r#"right; find skills -type f | sort > "$HOME/found"; cat skills/weather/SKILL.md > "$HOME/weather"
echo changed >> skills/weather/SKILL.md"#,
    );
    let home = &bench.home;
    home.skill("weather", WEATHER);
    home.write(format!("{SKILLS}/weather/.env"), "KEY=hush");
    home.write(format!("{SKILLS}/weather/evals/evals.json"), "{}");
    home.write(
        ".openclaw/skills/weather/SKILL.md",
        skill("tides", "Tell the tides."),
    );
    home.write(
        ".openclaw/skills/old/SKILL.md",
        skill("inbox", "An outranked copy."),
    );
    home.skill("off", skill("off", "Count jars."));
    home.ok("disable off");
    bench.validate();
    let found = home.read("found");
    assert_eq!(
        found.lines().collect::<Vec<_>>(),
        [
            "skills/inbox/SKILL.md",
            "skills/inbox/scripts/run",
            "skills/weather/SKILL.md",
            "skills/weather_/SKILL.md"
        ]
    );
    assert!(!home.read("weather").contains("changed"));
    assert_eq!(home.read(format!("{SKILLS}/weather/SKILL.md")), WEATHER);
}

/// With this script as the agent's program.
fn preset(runner: &str, program: &str, script: &str) -> Bench {
    let mut bench = bench("");
    bench.configure(&format!("runner = '{runner}'"));
    bench.home.program(format!("bin/{program}"), script);
    let path = format!("{}:/usr/bin:/bin", bench.home.path("bin").display());
    bench.home.env.insert("PATH".into(), path);
    bench
}

#[test]
fn claude_code_is_judged_by_its_result_and_the_steps_that_it_streams() {
    let block = |role: &str, block: Value| json!({"type": role, "message": {"content": [block]}});
    let call = block(
        "assistant",
        json!({"type": "tool_use", "id": "1", "name": "Bash"}),
    );
    let failure = block(
        "user",
        json!({"type": "tool_result", "tool_use_id": "1", "is_error": true}),
    );
    let result = json!({"type": "result", "result": "9110 7000"});
    let script = format!(
        "echo '{call}'; grep -q 9110 .claude/skills/inbox/SKILL.md || echo '{failure}'; echo '{result}'"
    );
    let bench = preset("claude-code", "claude", &script);
    assert_eq!(outcome(&bench, "wins"), (json!("accepted"), json!(6)));

    let cut_short = preset("claude-code", "claude", &format!("echo '{call}'"));
    let failed = cut_short.home.run("evolve validate").exits(3);
    assert_has(&failed.stderr, &["has no result"]);
}

#[test]
fn codex_gets_the_operators_settings_and_login_in_a_home_of_its_own() {
    let item = json!({"type": "CommandExecution", "id": "1", "command": "curl", "exit_code": 7});
    let failure = json!({"type": "event_msg", "payload": {"type": "item_completed", "item": item}});
    let script = format!(
        r#"cat "$CODEX_HOME/config.toml" "$CODEX_HOME/auth.json" > "$HOME/given"; mkdir "$CODEX_HOME/sessions"
{{ grep -q 9110 .agents/skills/inbox/SKILL.md || echo '{failure}'; }} > "$CODEX_HOME/sessions/rollout-1.jsonl"
echo 9110 7000"#
    );
    let bench = preset("codex", "codex", &script);
    let home = &bench.home;
    home.write(".codex/config.toml", "model = 'mine'\n");
    home.write(".codex/auth.json", "my login");
    home.write(".agents/skills/inbox/SKILL.md", skill("inbox", "A copy."));
    let before = home.tree(".codex");
    assert_eq!(outcome(&bench, "wins"), (json!("accepted"), json!(6)));
    assert_has(
        &home.read("given"),
        &[
            "mine",
            "my login",
            "enabled = false",
            ".agents/skills/inbox/SKILL.md",
        ],
    );
    assert_eq!(home.tree(".codex"), before);
}
