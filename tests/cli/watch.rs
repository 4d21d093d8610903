//! `watch`, left running while files change.
#![cfg(unix)]

use std::fs::{self, File};
use std::process::Child;
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{GUIDES, Home, RECIPES, REGISTRY, ROOMS, RULES, SKILLS, WEATHER, skill};

struct Watching<'a> {
    home: &'a Home,
    child: Child,
}

impl<'a> Watching<'a> {
    fn start(home: &'a Home, arguments: &[&str]) -> Self {
        let log = File::create(home.path("output")).unwrap();
        let child = home
            .command(arguments)
            .stdout(log.try_clone().unwrap())
            .stderr(log)
            .spawn()
            .unwrap();
        Self { home, child }
    }

    #[track_caller]
    fn says_while(&self, words: &str, mut meanwhile: impl FnMut()) {
        let started = Instant::now();
        while !self.home.read("output").contains(words) {
            assert!(
                started.elapsed().as_secs() < 60,
                "expected {words:?} in:\n{}",
                self.home.read("output")
            );
            meanwhile();
            sleep(Duration::from_millis(50));
        }
    }

    #[track_caller]
    fn says(&self, words: &str) {
        self.says_while(words, || {});
    }

    fn stop(mut self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        assert_eq!(self.child.wait().unwrap().code(), Some(0));
    }
}

impl Drop for Watching<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn a_burst_is_one_scan_and_noise_is_none() {
    let home = Home::with(&[("weather", WEATHER)]);
    let watching = Watching::start(&home, &["watch"]);
    watching.says("weather");
    home.skill("meeting-rooms", ROOMS);
    home.skill("pantry-chef", RECIPES);
    watching.says("pantry-chef");
    assert_eq!(home.read("output").matches('🔍').count(), 2);

    let scanned = || {
        fs::metadata(home.path(REGISTRY))
            .unwrap()
            .modified()
            .unwrap()
    };
    let before = scanned();
    for noise in [
        "weather/run.log",
        "weather/node_modules/a/b.js",
        "weather/.SKILL.md.swp",
        "notes.txt",
    ] {
        home.write(format!("{SKILLS}/{noise}"), "x");
    }
    home.write(format!("{GUIDES}/mine.md"), "x");
    home.read(format!("{SKILLS}/weather/SKILL.md"));
    sleep(Duration::from_secs(4));
    assert_eq!(scanned(), before);
    watching.stop(Signal::TERM);
}

#[test]
fn it_outlives_broken_files_and_follows_includes_to_a_workspace_made_later() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.write(RULES, "nonsense = 1");
    home.write(
        ".openclaw/openclaw.json",
        "{agents: {$include: 'parts/agents.json5'}}",
    );
    let watching = Watching::start(&home, &["watch"]);
    watching.says("nonsense");
    home.write(RULES, "");
    watching.says("agents.json5");
    home.write(
        ".openclaw/parts/agents.json5",
        "{defaults: {workspace: '~/far/away'}}",
    );
    home.write(".openclaw/skills/meeting-rooms/SKILL.md", ROOMS);
    watching.says("meeting-rooms");
    home.write("far/away/skills/pantry-chef/SKILL.md", RECIPES);
    watching.says("pantry-chef");
    watching.stop(Signal::INT);
}

#[test]
fn constant_writes_behind_a_link_do_not_starve_the_scan() {
    let home = Home::new();
    home.write("elsewhere/weather/SKILL.md", WEATHER);
    home.link("skills/weather", "elsewhere/weather");
    let watching = Watching::start(&home, &["watch", "--root", "skills"]);
    watching.says("weather");
    watching.says_while("📝", || {
        drop(home.write("elsewhere/weather/data.txt", "x"))
    });
    home.remove("skills");
    home.write(
        "skills/cache/SKILL.md",
        skill("tide-tables", "Look up the tides for a harbour."),
    );
    watching.says("tide-tables");
    watching.stop(Signal::TERM);
}

#[test]
fn a_scan_that_could_not_finish_is_tried_again() {
    let home = Home::new();
    home.write("skills/weather/SKILL.md", WEATHER);
    home.write("mount/out", "a file in the way");
    let watching = Watching::start(
        &home,
        &["watch", "--root", "skills", "--out", "mount/out/guides"],
    );
    watching.says("mount/out");
    home.remove("mount/out");
    watching.says("weather");
    watching.stop(Signal::TERM);
}

#[test]
fn it_follows_extends_to_a_file_that_is_missing_and_then_edited() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.write(RULES, "extends = ['~/policy/company.toml']");
    let watching = Watching::start(&home, &["watch"]);
    watching.says("does not exist");
    home.write("policy/company.toml", "");
    watching.says("weather");
    home.write("policy/company.toml", "nonsense = 1");
    watching.says("nonsense");
    watching.stop(Signal::TERM);
}
