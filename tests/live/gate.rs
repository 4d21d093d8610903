//! The gate and our own skill, under the real OpenClaw.

use std::fs;
use std::process::Command;

use super::openclaw;
use crate::server::{Reply, Server};
use crate::support::*;

fn gated_home(model: &Server) -> Home {
    let home = openclaw::home();
    // OpenClaw checks who may change the command and the folders above it.
    let program = home.path("skill-guardian");
    fs::copy(env!("CARGO_BIN_EXE_skill-guardian"), &program).unwrap();
    let printed = Command::new(program)
        .args(["gate", "--print-config"])
        .env_clear()
        .envs(&home.env)
        .output();
    let mut config = openclaw::config(model);
    config["security"] = Ran::from(printed.unwrap()).exits(0).json()["security"].take();
    openclaw::configure(&home, &config);
    home
}

#[test]
#[ignore = "needs the real OpenClaw"]
fn openclaw_stops_a_duplicate_installs_a_fresh_skill_and_loads_ours() {
    let home = gated_home(&Server::start(|_| Reply::new(500, "")));
    home.skill("weather", WEATHER);
    home.write("forecast/SKILL.md", crate::gate::duplicate());
    home.write("pantry-chef/SKILL.md", RECIPES);

    let stopped = openclaw::run(&home, &["skills", "install", "./forecast"]).exits(1);
    assert_has(
        &(stopped.stdout + &stopped.stderr),
        &["same job as the installed skill `weather`"],
    );
    assert!(!home.path(SKILLS).join("forecast").exists());
    openclaw::run(&home, &["skills", "install", "./pantry-chef"]).exits(0);
    assert_eq!(home.read(format!("{SKILLS}/pantry-chef/SKILL.md")), RECIPES);

    home.ok("install-skill");
    let ours = openclaw::run(&home, &["skills", "info", "skill-guardian", "--json"])
        .exits(0)
        .json();
    assert!(
        ours["eligible"] == true && ours["modelVisible"] == true,
        "{ours:#}"
    );
}

#[test]
#[ignore = "needs the real OpenClaw"]
fn openclaw_stops_a_skill_that_would_hide_a_shared_one_and_updates_that_one() {
    let home = gated_home(&Server::start(|_| Reply::new(500, "")));
    let shared = ".openclaw/skills/weather/SKILL.md";
    let namesake = skill("weather", "Ages oak furniture by hand.");
    home.write(shared, WEATHER);
    home.write("weather/SKILL.md", &namesake);

    let stopped = openclaw::run(&home, &["skills", "install", "./weather"]).exits(1);
    assert_has(
        &(stopped.stdout + &stopped.stderr),
        &["would hide `weather`"],
    );
    openclaw::run(
        &home,
        &["skills", "install", "./weather", "--global", "--force"],
    )
    .exits(0);
    assert_eq!(home.read(shared), namesake);
}
