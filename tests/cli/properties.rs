//! What must hold for any library, tried on seeded random ones. `--fix` and overlap scores also have such tests beside their code.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::Value;

use crate::support::*;

const VERBS: [&str; 6] = ["Look up", "Create", "Book", "Translate", "查询", "生成"];
const THINGS: [&str; 8] = [
    "the weather forecast",
    "meeting rooms",
    "PDF files",
    "recipes",
    "a CI/CD pipeline",
    "天气预报",
    "会议室",
    "周报",
];
/// How a file may begin, and how its description may end.
const STARTS: [&str; 5] = ["", "", "", "\u{FEFF}", "\n"];
const ENDS: [&str; 7] = [
    ".",
    ".",
    ": now",
    " #daily",
    " | <b>",
    "\nhint: [a] b",
    "\nmetadata: {",
];

fn random_skill(random: &mut Rng, name: &str) -> String {
    let mut job = || {
        format!(
            "{} {}",
            random.choice(VERBS).unwrap(),
            random.choice(THINGS).unwrap()
        )
    };
    let (job, example) = (job(), job());
    let (start, end) = (random.choice(STARTS).unwrap(), random.choice(ENDS).unwrap());
    let text = format!(
        "{start}---\nname: {name}\ndescription: {job}{end}\n---\n\n# {job}\n\n## Examples\n\n- \"{example}\"\n"
    );
    text.replace('\n', random.choice(["\n", "\r\n"]).unwrap())
}

/// Adds, edits, renames and removes skills. There are few names, so that they return and clash.
fn churn(home: &Home, random: &mut Rng) {
    for _ in 0..8 {
        let (folder, name) = (
            format!("f{}", random.usize(..12)),
            format!("n{}", random.usize(..12)),
        );
        let dir = format!("{SKILLS}/{folder}");
        match random.usize(..5) {
            0 | 1 if home.path(&dir).exists() => home.remove(dir),
            2 => drop(home.write(format!("{dir}/notes.md"), name)),
            _ => drop(home.skill(&folder, random_skill(random, &name))),
        }
    }
}

fn read_json(home: &Home, file: &str) -> Value {
    serde_json::from_str(&home.read(file)).unwrap()
}

#[test]
fn a_second_scan_changes_nothing_and_guide_numbers_never_repeat_or_move() {
    for (seed, language) in [(1, "en"), (2, "zh")] {
        let (home, mut random) = (Home::with(&[]), Rng::with_seed(seed));
        let mut owners: BTreeMap<u32, (String, String)> = BTreeMap::new();
        for step in 0..6 {
            churn(&home, &mut random);
            if let Some(lost) = random.choice(home.guides()) {
                home.remove(format!("{GUIDES}/{lost}"));
            }
            home.ok(&format!("scan --language {language}"));
            let state = || {
                (
                    home.tree(SKILLS),
                    read_json(&home, REGISTRY)["skills"].take(),
                )
            };
            let before = state();
            assert_eq!(home.ok("scan"), "", "seed {seed}, step {step}");
            assert!(state() == before, "seed {seed}, step {step}");

            let ledger = read_json(&home, &format!("{GUIDES}/.skill-guardian-guides.json"));
            for (name, record) in ledger["guides"].as_object().unwrap() {
                let Some(file) = record["file"].as_str() else {
                    continue;
                };
                let (number, owner) = (
                    file.split_once('-').unwrap().0.parse().unwrap(),
                    (name.clone(), file.to_owned()),
                );
                assert_eq!(
                    *owners.entry(number).or_insert(owner.clone()),
                    owner,
                    "seed {seed}, step {step}"
                );
            }
            assert!(
                home.guides()
                    .iter()
                    .all(|guide| owners.values().any(|(_, file)| file == guide))
            );
        }
        let names: BTreeSet<&String> = owners.values().map(|(name, _)| name).collect();
        assert!(names.len() == owners.len() && names.len() > 5, "{owners:?}");
    }
}

#[test]
fn overlap_is_symmetric() {
    let (home, mut random) = (Home::new(), Rng::with_seed(3));
    for number in 0..40 {
        let text = random_skill(&mut random, &format!("n{number}"));
        home.write(format!("a/{number}/SKILL.md"), &text);
        home.write(format!("b/{}/{number}/SKILL.md", 99 - number), &text);
    }
    let pairs = |arguments: &str| -> BTreeSet<([String; 2], String)> {
        let folder = |path: &Value| {
            path.as_str()
                .unwrap()
                .rsplit('/')
                .nth(1)
                .unwrap()
                .to_owned()
        };
        let pair = |pair: &Value| {
            let mut both = [folder(&pair["a"]), folder(&pair["b"])];
            both.sort();
            (both, format!("{} {}", pair["level"], pair["score"]))
        };
        home.json(&format!("overlap {arguments}"))["pairs"]
            .as_array()
            .unwrap()
            .iter()
            .map(pair)
            .collect()
    };
    let all = pairs("--root a");
    assert!(all.len() > 5, "{all:?}");
    assert_eq!(pairs("--root b"), all, "the order of the skills matters");
    for side in &all.first().unwrap().0 {
        let own = all
            .iter()
            .filter(|(both, _)| both.contains(side))
            .cloned()
            .collect();
        assert_eq!(pairs(&format!("--root a {side}")), own);
    }
}

#[test]
fn fixing_twice_equals_fixing_once() {
    let (home, mut random) = (Home::new(), Rng::with_seed(4));
    for number in 0..60 {
        let file = random.choice(["SKILL.md", "SKILL.md", "Skill.md"]).unwrap();
        home.write(
            format!("root/{number}/{file}"),
            random_skill(&mut random, &format!("n{number}")),
        );
    }
    let fixes = || {
        home.json("check root --fix --fail-on never")["fixes"]
            .as_array()
            .unwrap()
            .len()
    };
    assert!(fixes() > 20);
    let once = home.tree("root");
    assert_eq!((fixes(), home.tree("root")), (0, once));
}
