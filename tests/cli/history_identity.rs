//! A skill keeps its own versions through renames, moves, swaps and twins.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::support::*;

fn move_folder(home: &Home, from: &str, to: &str) {
    let place = |folder| home.path(SKILLS).join(folder);
    std::fs::rename(place(from), place(to)).unwrap();
}

fn swap_folders(home: &Home, one: &str, other: &str) {
    move_folder(home, one, "aside");
    move_folder(home, other, one);
    move_folder(home, "aside", other);
}

#[test]
fn a_swap_that_no_scan_has_seen_does_not_mislead_restore() {
    let home = Home::with(&[("a", WEATHER), ("b", ROOMS)]);
    home.ok("scan");
    home.skill("a", WEATHER.replace("Oslo", "Rome"));
    swap_folders(&home, "a", "b");
    assert_has(
        &home.run("history weather").stderr,
        &["At the last scan", "skills/a."],
    );
    home.ok("restore weather");
    assert_eq!(home.read(format!("{SKILLS}/a/SKILL.md")), ROOMS);
    assert_eq!(home.read(format!("{SKILLS}/b/SKILL.md")), WEATHER);
}

#[test]
fn a_removed_twin_is_restored_by_path_and_leaves_the_other_alone() {
    let kept = WEATHER.replace("Oslo", "Rome");
    let home = Home::with(&[("a", WEATHER), ("b", &kept)]);
    home.ok("scan");
    home.remove(format!("{SKILLS}/a"));
    home.ok("scan");
    assert_has(
        &home.run("restore weather").exits(2).stderr,
        &["skills/a", "skills/b"],
    );
    home.ok(&format!("restore {SKILLS}/a"));
    assert_eq!(home.read(format!("{SKILLS}/a/SKILL.md")), WEATHER);
    assert_eq!(home.read(format!("{SKILLS}/b/SKILL.md")), kept);
}

#[test]
fn a_removed_skill_is_not_put_over_the_one_that_took_its_folder() {
    let home = Home::with(&[("a", WEATHER)]);
    home.ok("scan");
    home.skill("a", ROOMS);
    home.ok("scan");
    assert_has(
        &home.run("restore weather").exits(2).stderr,
        &["holds another skill"],
    );
    move_folder(&home, "a", "b");
    home.ok("restore weather");
    assert_eq!(home.read(format!("{SKILLS}/a/SKILL.md")), WEATHER);
}

/// A skill as the test knows it. Each of its versions has a line that says whose it is.
struct Model {
    id: usize,
    name: String,
    folder: String,
    is_removed: bool,
    /// The edits that a scan saw.
    seen: BTreeSet<usize>,
}

struct World {
    home: Home,
    random: Rng,
    skills: Vec<Model>,
    /// Gives each name, folder and edit a number of its own.
    clock: usize,
}

impl Model {
    fn path(&self) -> String {
        format!("{SKILLS}/{}", self.folder)
    }

    fn write(&self, home: &Home, edit: usize) {
        let Self { id, name, .. } = self;
        let text = skill(name, &format!("Does job {id}."));
        home.skill(&self.folder, format!("{text}\nowner {id} edit {edit}\n"));
    }

    /// The edit that a text or a diff ends with, which must be this skill's.
    #[track_caller]
    fn edit_in(&self, text: &str) -> usize {
        let (_, mark) = text.rsplit_once("owner ").unwrap();
        let words: Vec<&str> = mark.split_whitespace().collect();
        assert_eq!(
            words[0],
            self.id.to_string(),
            "another skill's version:\n{text}"
        );
        words[2].parse().unwrap()
    }
}

impl World {
    fn step(&mut self) {
        self.clock += 1;
        let fresh = format!("s{}", self.clock);
        let present: Vec<usize> = (0..self.skills.len())
            .filter(|&id| !self.skills[id].is_removed)
            .collect();
        if present.len() < 2 {
            return self.install(fresh);
        }
        let one = present[self.random.usize(..present.len())];
        let other = present[self.random.usize(..present.len())];
        match self.random.u8(..9) {
            0 => self.install(fresh),
            1 => self.install(self.skills[one].name.clone()),
            2 | 3 => self.skills[one].write(&self.home, self.clock),
            4 => {
                self.skills[one].name = fresh;
                self.skills[one].write(&self.home, self.clock);
            }
            5 => {
                move_folder(&self.home, &self.skills[one].folder, &fresh);
                self.skills[one].folder = fresh;
            }
            6 if one != other => {
                let [one, other] = self.skills.get_disjoint_mut([one, other]).unwrap();
                swap_folders(&self.home, &one.folder, &other.folder);
                std::mem::swap(&mut one.folder, &mut other.folder);
            }
            7 => {
                self.scan();
                self.home.remove(self.skills[one].path());
                self.skills[one].is_removed = true;
                self.scan();
            }
            _ => self.restore(),
        }
    }

    fn install(&mut self, name: String) {
        let model = Model {
            id: self.skills.len(),
            name,
            folder: format!("s{}", self.clock),
            is_removed: false,
            seen: BTreeSet::new(),
        };
        model.write(&self.home, self.clock);
        self.skills.push(model);
        self.scan();
    }

    fn restore(&mut self) {
        let chosen = self.random.usize(..self.skills.len());
        let model = &mut self.skills[chosen];
        let history = self.home.json(&format!("history {}", model.path()));
        let version = self
            .random
            .choice(column(&history["versions"], "version"))
            .unwrap();
        let file = format!("{}/SKILL.md", model.path());
        if !model.is_removed {
            model.seen.insert(model.edit_in(&self.home.read(&file)));
        }
        self.home.ok(&format!("restore {} {version}", model.path()));
        let text = self.home.read(&file);
        assert!(model.seen.contains(&model.edit_in(&text)));
        model.name = text.split_whitespace().nth(2).unwrap().to_owned();
        model.is_removed = false;
    }

    fn scan(&mut self) {
        self.home.ok("scan");
        for model in self.skills.iter_mut().filter(|model| !model.is_removed) {
            let text = self.home.read(format!("{}/SKILL.md", model.path()));
            model.seen.insert(model.edit_in(&text));
        }
    }

    /// With every skill removed, a version's diff shows the whole of it.
    fn assert_each_has_its_versions(&self) {
        for model in self.skills.iter().filter(|model| !model.is_removed) {
            self.home.remove(model.path());
        }
        for model in &self.skills {
            let path = model.path();
            let history = self.home.json(&format!("history {path}"));
            let kept: BTreeSet<usize> =
                BTreeSet::from_iter(column(&history["versions"], "version"))
                    .iter()
                    .map(|version| model.edit_in(&self.home.ok(&format!("diff {path} {version}"))))
                    .collect();
            assert_eq!(kept, model.seen, "{path}");
        }
    }
}

#[test]
fn no_version_that_a_scan_saw_is_lost_or_given_to_another_skill() {
    let run = |seed: u64| {
        let mut world = World {
            home: Home::with(&[]),
            random: Rng::with_seed(seed),
            skills: Vec::new(),
            clock: 0,
        };
        for _ in 0..12 {
            world.step();
            // Two changes may well fall between scans.
            world.step();
            world.scan();
        }
        world.assert_each_has_its_versions();
    };
    for seed in 0..2 {
        println!("seed {seed}");
        run(seed);
    }
}
