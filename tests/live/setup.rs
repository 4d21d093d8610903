//! What `setup --gate` writes, under the real OpenClaw.

use super::openclaw;
use crate::server::{Reply, Server};
use crate::setup::run_copy;
use crate::support::*;

#[test]
#[ignore = "needs the real OpenClaw"]
fn openclaw_obeys_the_gate_that_setup_adds_until_it_is_undone() {
    let model = Server::start(|_| Reply::new(500, ""));
    let mut home = openclaw::home();
    let config = format!("// Ours.\n{:#}\n", openclaw::config(&model));
    home.write(".openclaw/openclaw.json", &config);
    home.skill("weather", WEATHER);
    home.write("forecast/SKILL.md", crate::gate::duplicate());
    home.program("own/crontab", "exit 0");
    let path = format!("{}:{}", home.path("own").display(), home.env["PATH"]);
    home.env.insert("PATH".into(), path);

    run_copy(&home, "setup --yes --gate --no-schedule").exits(0);
    openclaw::run(&home, &["config", "validate"]).exits(0);
    let stopped = openclaw::run(&home, &["skills", "install", "./forecast"]).exits(1);
    assert_has(&(stopped.stdout + &stopped.stderr), &["`weather`"]);

    home.ok("undo");
    assert_eq!(home.read(".openclaw/openclaw.json"), config);
    openclaw::run(&home, &["skills", "install", "./forecast"]).exits(0);
}
