//! How often simulated agents get an edit accepted. `docs/evolve.md` has the table that this prints.

use fastrand::Rng;

use super::score::Score;
use super::state::Status;
use super::task::{Origin, Task};
use super::trial::{Run, Side, Trial};
use crate::agents::transcript::effort::Effort;

const SIGNIFICANCE: f64 = 0.05;
const PROPOSALS: u32 = 4000;

#[derive(Clone, Copy)]
struct Agent {
    /// The chance of a wrong answer.
    errs: f64,
    /// The chance of a failed step, at each of three places.
    slips: f64,
    /// A task's first run has two more failed steps.
    has_cold_cache: bool,
}

const fn agent(errs: f64, slips: f64, has_cold_cache: bool) -> Agent {
    Agent {
        errs,
        slips,
        has_cold_cache,
    }
}

const AGENTS: [(&str, Agent); 6] = [
    ("Steady", agent(0.02, 0.05, false)),
    ("Noisy", agent(0.1, 0.2, false)),
    ("Erratic steps", agent(0.0, 0.5, false)),
    ("Erratic answers", agent(0.5, 0.2, false)),
    ("Steady, cold cache", agent(0.02, 0.05, true)),
    ("Erratic steps, cold cache", agent(0.0, 0.5, true)),
];

impl Agent {
    fn run(self, random: &mut Rng, meets_fault: bool, is_first: bool) -> Run {
        if random.f64() < self.errs {
            return Run::Failed {
                answer: String::new(),
            };
        }
        let slips = (0..3).filter(|_| random.f64() < self.slips).count() as u32;
        let setbacks = u32::from(meets_fault) + u32::from(self.has_cold_cache && is_first);
        let failed_steps = slips + 2 * setbacks;
        let steps = random.u32(3..=5) + 2 * failed_steps;
        Run::Passed {
            effort: Some(Effort {
                steps,
                failed_steps,
            }),
        }
    }

    /// Two past successes, then tasks that meet the skill's fault. It looks after every task, as nightly runs may.
    fn accepts(self, random: &mut Rng, is_fix: bool, tasks: usize, runs: usize) -> bool {
        let requests = [Origin::Success, Origin::Failure].map(task);
        let mut trials = Vec::new();
        for position in 0..tasks {
            let task = requests[usize::from(position >= 2)].clone();
            let mut is_first = true;
            let run = |task: &Task, side| {
                let meets_fault = task.origin == Origin::Failure && !(is_fix && side == Side::New);
                Ok(self.run(random, meets_fault, std::mem::take(&mut is_first)))
            };
            trials.push(Trial::start(task, runs, position, run).unwrap());
            match Score::count(&trials, &requests, &[], SIGNIFICANCE).status() {
                Status::Accepted => return true,
                Status::Rejected => return false,
                _ => {}
            }
        }
        false
    }

    fn rate(self, is_fix: bool, tasks: usize, runs: usize) -> f64 {
        let mut random = Rng::with_seed(1);
        let accepted = (0..PROPOSALS).filter(|_| self.accepts(&mut random, is_fix, tasks, runs));
        accepted.count() as f64 / f64::from(PROPOSALS)
    }
}

fn task(origin: Origin) -> Task {
    let task = serde_json::json!({"prompt": format!("{origin:?}"), "files": [], "inputs": "", "checks": [], "origin": origin});
    serde_json::from_value(task).unwrap()
}

#[test]
fn an_idle_edit_is_seldom_accepted_and_a_fix_often() {
    println!(
        "| Agent | Wrong answers | Slips | Idle, 8 tasks | Idle, 30 | Idle, 30, `runs = 1` | Fix, 8 | Fix, 12 | Fix, 30 |"
    );
    for (name, agent) in AGENTS {
        let idle = [(8, 2), (30, 2), (30, 1)].map(|(tasks, runs)| agent.rate(false, tasks, runs));
        let fix = [8, 12, 30].map(|tasks| agent.rate(true, tasks, 2));
        let cells: Vec<String> = idle
            .iter()
            .chain(&fix)
            .map(|rate| format!("{:.1}%", rate * 100.0))
            .collect();
        let [errs, slips] = [agent.errs, agent.slips].map(|chance| chance * 100.0);
        println!(
            "| {name} | {errs:.0}% | {slips:.0}% | {} |",
            cells.join(" | ")
        );
        assert!(idle.iter().all(|rate| *rate <= SIGNIFICANCE), "{name}");
        if agent.errs <= 0.1 {
            assert!(fix[2] > 0.7, "{name}");
        }
    }
    assert!(AGENTS[0].1.rate(true, 8, 2) > 0.85);
}

#[test]
fn a_costlier_task_takes_three_more_wins_and_many_reject() {
    let status = |wins: usize, costlier: usize, significance| {
        let trial = |worse: Side| {
            let run = |_: &Task, side| {
                let effort = Effort {
                    steps: if side == worse { 6 } else { 4 },
                    failed_steps: 0,
                };
                Ok(Run::Passed {
                    effort: Some(effort),
                })
            };
            Trial::start(task(Origin::Failure), 2, 0, run).unwrap()
        };
        let trials = [
            vec![trial(Side::Old); wins],
            vec![trial(Side::New); costlier],
        ]
        .concat();
        Score::count(&trials, &[], &[], significance).status()
    };
    assert_eq!(status(5, 0, 0.05), Status::Accepted);
    assert_eq!(status(7, 1, 0.05), Status::Inconclusive);
    assert_eq!(status(8, 1, 0.05), Status::Accepted);
    assert_eq!(status(0, 4, 0.05), Status::Inconclusive);
    assert_eq!(status(0, 5, 0.05), Status::Rejected);
    assert_eq!(status(9, 1, 0.25), Status::Rejected);
}
