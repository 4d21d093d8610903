//! Runs that are killed, or meet a full disk, a rival or an edit. Each loses nothing, and the next ends as a clean one would.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::evolve::{self, Bench};
use crate::support::*;
use crate::{history, sync};

const DATA: &str = ".local/share/skill-guardian";
const ROUNDS: usize = 8;

/// Sends SIGKILL at seeded moments. Most of a run only reads, so each is counted from a first write.
struct Killer {
    random: fastrand::Rng,
    round: usize,
    hits: usize,
}

impl Killer {
    /// Plays `ROUNDS` rounds, some of which must have cut their run short.
    fn rounds(mut play: impl FnMut(&mut Self)) {
        let mut killer = Self {
            random: fastrand::Rng::with_seed(7),
            round: 0,
            hits: 0,
        };
        while killer.round < ROUNDS {
            play(&mut killer);
            killer.round += 1;
        }
        assert!(killer.hits > 0, "every run had ended before it was killed");
    }

    /// Kills a run 0.05 to 25 ms after it changes one of the `watched` folders, and returns what it had printed.
    fn kill(&mut self, home: &Home, line: &str, watched: &[&str]) -> String {
        let dir = home.path(watched[self.round % watched.len()]);
        let modified = || dir.metadata().and_then(|dir| dir.modified()).ok();
        let (before, words) = (modified(), shlex::split(line).unwrap());
        let mut command = home.command(&words.iter().map(String::as_str).collect::<Vec<_>>());
        // What a killed run leaves in the temporary folder goes with the home.
        command
            .env("TMPDIR", &home.dir)
            .stdout(fs::File::create(home.path("printed")).unwrap());
        let mut child = command.spawn().unwrap();
        while modified() == before && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_micros(100));
        }
        std::thread::sleep(Duration::from_micros(50).mul_f64(500_f64.powf(self.random.f64())));
        child.kill().unwrap();
        self.hits += usize::from(child.wait().unwrap().code().is_none());
        home.read("printed")
    }
}

fn many_skills() -> Home {
    let home = Home::with(&[]);
    for number in 0..40 {
        home.skill(
            &format!("zu{number}"),
            skill(
                &format!("zu{number}"),
                &format!("Handles zo{number}a ki{number}b."),
            ),
        );
    }
    home
}

/// The guides, and the registry's entries without the home's own path.
fn outcome(home: &Home) -> impl PartialEq + std::fmt::Debug + use<> {
    let registry: Value =
        serde_json::from_str(&home.read(REGISTRY).replace(home.dir.to_str().unwrap(), "~"))
            .unwrap();
    let guides = home
        .tree(GUIDES)
        .into_iter()
        .map(|(name, bytes)| (name, String::from_utf8(bytes).unwrap()));
    (guides.collect::<Vec<_>>(), registry["skills"].clone())
}

#[test]
fn a_killed_scan_ends_as_a_clean_one_and_its_news_is_told() {
    let clean = many_skills();
    clean.ok("scan");
    Killer::rounds(|killer| {
        let home = many_skills();
        let printed = killer.kill(
            &home,
            "scan",
            &[DATA, GUIDES, &format!("{DATA}/outbox"), REGISTRY],
        );
        assert_has(&(printed + &home.ok("scan")), &["New skills (40)"]);
        assert_eq!(outcome(&home), outcome(&clean));
    });
}

#[test]
fn a_killed_fix_leaves_each_file_as_it_was_or_mended() {
    let faulty = || {
        let home = Home::new();
        for (number, file) in ["SKILL.md", "skill.md"].iter().cycle().take(10).enumerate() {
            home.write(
                format!("root/s{number}/{file}"),
                format!("\u{FEFF}---\ndescription: Use when: zo{number}\n---\n"),
            );
        }
        home
    };
    let clean = faulty();
    let before = clean.tree("root");
    clean.ok("check root --fix");
    let after = clean.tree("root");
    assert!(
        after.keys().all(|name| name.ends_with("SKILL.md"))
            && after["s0/SKILL.md"].starts_with(b"---")
    );
    Killer::rounds(|killer| {
        let home = faulty();
        killer.kill(&home, "check root --fix", &["root/s0", "root/s1"]);
        let files = home.tree("root");
        let whole = files.iter().filter(|(name, _)| name.ends_with(".md"));
        assert_eq!(
            whole
                .filter(|(_, bytes)| before
                    .values()
                    .chain(after.values())
                    .any(|known| known == *bytes))
                .count(),
            10
        );
        home.ok("check root --fix");
        assert_eq!(home.tree("root"), after);
    });
}

#[test]
fn a_killed_restore_leaves_one_whole_version() {
    let (home, first, _) = history::changed_home();
    let (states, versions) = (
        [first, home.tree(sync::OWN)],
        column(&home.json("history weather")["versions"], "version"),
    );
    let others = || {
        home.tree(SKILLS)
            .into_keys()
            .filter(|name| !name.starts_with("weather/"))
            .collect::<Vec<_>>()
    };
    let before = others();
    Killer::rounds(|killer| {
        let (line, wanted) = (
            format!("restore weather {}", versions[1 - killer.round % 2]),
            &states[killer.round % 2],
        );
        killer.kill(&home, &line, &[SKILLS, sync::OWN, SKILLS]);
        assert!(states.contains(&home.tree(sync::OWN)));
        home.ok(&line);
        assert_eq!((&home.tree(sync::OWN), &others()), (wanted, &before));
    });
}

#[test]
fn a_killed_deployment_is_finished_by_the_next() {
    let bench = Bench::accepted();
    let (home, state) = (&bench.home, format!("{DATA}/evolve/state.json"));
    let (accepted, old) = (home.read(&state), home.tree(evolve::DIR));
    home.ok("evolve approve inbox");
    let (deployed, new, all) = (home.read(&state), home.tree(evolve::DIR), home.tree(SKILLS));
    Killer::rounds(|killer| {
        home.write(&state, &accepted);
        home.skill("inbox", evolve::INBOX);
        killer.kill(home, "evolve approve inbox", &[SKILLS, evolve::DIR]);
        assert!([&old, &new].contains(&&home.tree(evolve::DIR)));
        home.ok("evolve approve inbox");
        assert_eq!((&home.read(&state), &home.tree(SKILLS)), (&deployed, &all));
    });
}

#[test]
fn a_killed_pull_is_finished_by_the_next() {
    let (author, mate, store) = sync::team();
    let (pull, root) = (format!("sync pull {store}"), ".openclaw/skills");
    Killer::rounds(|killer| {
        let old = mate.tree(sync::PULLED);
        author.write(format!("{}/round", sync::OWN), killer.round.to_string());
        author.ok(&format!("sync push weather {store}"));
        let mut new = author.tree(sync::OWN);
        new.remove(".env");
        killer.kill(&mate, &pull, &[root, sync::PULLED, &format!("{DATA}/sync")]);
        assert!([&old, &new].contains(&&mate.tree(sync::PULLED)));
        mate.ok(&pull);
        assert_eq!(
            (mate.tree(root).len(), mate.tree(sync::PULLED)),
            (new.len(), new)
        );
    });
}

#[test]
fn a_scan_on_a_full_disk_keeps_its_news() {
    let fresh = || Home::with(&[("weather", WEATHER), ("meeting-rooms", ROOMS)]);
    let clean = fresh();
    clean.ok("scan");
    // In blocks: nothing fits, then the guides but not their page, then all but the history.
    for blocks in [0, 4, 24] {
        let home = fresh();
        let ran = home.run_limited(&format!("-f {blocks}"), "scan").exits(3);
        assert_has(&ran.stderr, &["free space"]);
        assert_eq!(
            (ran.stdout + &home.ok("scan"))
                .matches("New skills (2)")
                .count(),
            1
        );
        assert_eq!(outcome(&home), outcome(&clean));
        assert_eq!(
            column(&home.json("history weather")["versions"], "current"),
            ["true"]
        );
    }
}

#[test]
fn on_a_full_disk_no_skill_is_touched() {
    let (home, ..) = history::changed_home();
    home.skill("faulty", "---\ndescription: Use when: sowing\n---\n");
    let (_author, mate, store) = sync::team();
    let pull = format!("sync pull {store}");
    for (home, line) in [
        (&home, "restore weather"),
        (&home, "check --fix --fail-on never"),
        (&mate, &pull),
    ] {
        let before = home.tree(".openclaw");
        assert_has(
            &home.run_limited("-f 0", line).exits(3).stderr,
            &["free space"],
        );
        assert_eq!(home.tree(".openclaw"), before);
        home.ok(line);
        assert_ne!(home.tree(".openclaw"), before);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_that_could_not_be_printed_comes_with_the_next_scan() {
    let home = Home::with(&[("weather", WEATHER)]);
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    assert_has(
        &Ran::from(home.command(&["scan"]).stdout(full).output().unwrap())
            .exits(3)
            .stderr,
        &["stdout"],
    );
    assert_has(&home.ok("scan"), &["New skills (1)"]);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let home = Home::with(&[("weather", WEATHER)]);
    for line in [
        &["list"][..],
        &["check", "--format", "sarif"],
        &["snapshot"],
        &["rules", "schema"],
        &["scan"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(
            Ran::from(home.command(line).stdout(writer).output().unwrap())
                .exits(0)
                .stderr,
            ""
        );
    }
}

/// Root may write anywhere, so it hands the home and the run to another user.
fn run_unprivileged(home: &Home, argument: &str) -> Ran {
    const NOBODY: u32 = 65534;
    if ![0, NOBODY].contains(&home.dir.metadata().unwrap().uid()) {
        return home.run(argument);
    }
    let program = home.path("program");
    if !program.exists() {
        // By another process, since a file that this one holds open for writing cannot be run.
        assert!(
            Command::new("cp")
                .arg(env!("CARGO_BIN_EXE_skill-guardian"))
                .arg(&program)
                .status()
                .unwrap()
                .success()
        );
    }
    for entry in walkdir::WalkDir::new(&home.dir) {
        std::os::unix::fs::chown(entry.unwrap().path(), Some(NOBODY), Some(NOBODY)).unwrap();
    }
    let mut command = Command::new(program);
    command
        .arg(argument)
        .env_clear()
        .envs(&home.env)
        .current_dir(&home.dir);
    command.uid(NOBODY).gid(NOBODY).output().unwrap().into()
}

#[test]
fn a_read_only_guides_folder_is_named_and_the_news_waits() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.ok("scan");
    home.skill("meeting-rooms", ROOMS);
    let before = outcome(&home);
    let set_mode =
        |mode| fs::set_permissions(home.path(GUIDES), fs::Permissions::from_mode(mode)).unwrap();
    set_mode(0o555);
    let ran = run_unprivileged(&home, "scan");
    set_mode(0o755);
    assert_has(&ran.exits(3).stderr, &["user-guides", "permissions"]);
    assert_eq!(outcome(&home), before);
    assert_has(
        &run_unprivileged(&home, "scan").exits(0).stdout,
        &["New skills (1)"],
    );
    assert_eq!(home.guides().len(), 2);
}

#[test]
fn two_scans_at_once_end_as_one() {
    let (home, clean) = (many_skills(), many_skills());
    let children = [&home, &home, &clean].map(|home| {
        home.command(&["scan"])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap()
    });
    let [one, other, _] =
        children.map(|child| Ran::from(child.wait_with_output().unwrap()).exits(0).stdout);
    assert_eq!((one + &other).matches("New skills (40)").count(), 1);
    assert_eq!(outcome(&home), outcome(&clean));
}

/// A model is called after everything is read and before anything is saved, so its command can stand in for an editor.
fn edit_in_mid_scan(home: &Home, script: &str) {
    home.program(
        "editor",
        &format!("[ -e edited ] || {{ touch edited; {script}; }}; exit 1"),
    );
    home.write(RULES, "[model]\ncommand = ['~/editor']");
}

#[test]
fn a_skill_edited_in_mid_scan_is_the_next_scans_news() {
    let (home, edited) = (
        Home::with(&[("weather", WEATHER)]),
        WEATHER.replace("Oslo", "Rome"),
    );
    home.write("edit", &edited);
    edit_in_mid_scan(&home, &format!("cat edit > {}/SKILL.md", sync::OWN));
    assert_eq!(home.json("scan")["new"], json!(["weather"]));
    assert_eq!(home.json("scan")["changed"], json!(["weather"]));
    assert_has(&home.read(format!("{GUIDES}/01-Weather.md")), &["Rome"]);
    assert_eq!(
        column(&home.json("history weather")["versions"], "current"),
        ["true"]
    );
}

#[test]
fn a_readme_edited_in_mid_scan_keeps_the_edit() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.ok("scan");
    home.skill("meeting-rooms", ROOMS);
    edit_in_mid_scan(&home, &format!("echo 'Ask Support.' >> {GUIDES}/README.md"));
    assert_has(&home.run("scan").exits(3).stderr, &["README.md was edited"]);
    assert_has(&home.ok("scan"), &["New skills (1)"]);
    assert_has(
        &home.read(format!("{GUIDES}/README.md")),
        &["Ask Support.", "02-"],
    );
}
