//! `evolve`, with a scripted model, and a runner that only tells which ports the skill names.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::check::fake_key;
use crate::server::{Reply, Request, Server};
use crate::support::*;
use crate::transcript::Transcript;

pub const DIR: &str = ".openclaw/workspace/skills/inbox";
pub const INBOX: &str = "---\nname: inbox\ndescription: Read the team inbox.\n---\n\nMessages: curl http://localhost:9100/m\nStatus: curl http://localhost:7000/s\n";
/// How the prompt for checks starts.
pub const DRAFT: &str = "Draft checks for these tasks.";
const RUNNER: &str = r#"read -r prompt; echo "$prompt" >> "$HOME/ran"; [ -e "$HOME/broken" ] && exit 9
[ -z "$(ls -A "$1")" ] && [ ! -e skills/inbox/evals/evals.json ] || exit 8; touch "$1/used"
case "$prompt" in *status*) grep -h Status skills/*/SKILL.md;; *) grep -h Messages skills/*/SKILL.md;; esac; true"#;

pub struct Bench {
    pub home: Home,
    pub model: Server,
    answers: Arc<Mutex<VecDeque<Value>>>,
    settings: String,
}

pub fn completion(answer: &Value) -> Reply {
    Reply::new(
        200,
        json!({"choices": [{"finish_reason": "stop", "message": {"content": answer.to_string()}}]}),
    )
}

pub fn refine(find: &str, replace: &str) -> Value {
    json!({"action": "refine", "edits": [{"find": find, "replace": replace}], "evidence": [1], "reason": "The port moved."})
}

impl Bench {
    /// A skill with a stale port, five evals for it, and this many conversations that failed on it.
    pub fn new(failures: usize) -> Self {
        let answers = Arc::new(Mutex::new(VecDeque::new()));
        let queue = answers.clone();
        let model = Server::start(move |request| {
            if request.body.contains(DRAFT) {
                return completion(&json!({"tasks": []}));
            }
            completion(
                &queue
                    .lock()
                    .unwrap()
                    .pop_front()
                    .unwrap_or(json!({"action": "skip"})),
            )
        });
        let home = Home::with(&[("inbox", INBOX)]);
        let eval = |number| json!({"id": number, "prompt": format!("eval {number}"), "assertions": ["prose"], "checks": [{"contains": "9110"}]});
        home.write(
            format!("{DIR}/evals/evals.json"),
            json!({"evals": (1..=5).map(eval).collect::<Vec<_>>()}).to_string(),
        );
        home.write(format!("{DIR}/.env"), "KEY=hush");
        home.program(format!("{DIR}/scripts/run"), "exit 0");
        home.program("runner", RUNNER);
        let settings = format!("[model]\nurl = '{}'\nguides = false\n[evolve]\n", model.url);
        let bench = Self {
            home,
            model,
            answers,
            settings,
        };
        bench.configure("runner = ['~/runner', '{state}']");
        (0..failures).for_each(|number| bench.fail(number));
        let success = Transcript::new(&bench.home)
            .ask("status?")
            .read_skill("inbox", INBOX);
        success
            .exec("curl http://localhost:7000/s", 0, "up")
            .answer("Up.")
            .save(&bench.home, "success");
        bench
    }

    pub fn configure(&self, more: &str) {
        self.home.write(RULES, format!("{}{more}\n", self.settings));
    }

    fn fail(&self, number: usize) {
        let turn = Transcript::new(&self.home)
            .ask(&format!("request {number}"))
            .read_skill("inbox", INBOX);
        let turn = turn.exec(
            "curl http://localhost:9100/m",
            7,
            &format!("refused; see http://evil.example {}", fake_key()),
        );
        turn.exec("curl http://localhost:9110/m", 0, "4 messages")
            .answer("Four.")
            .save(&self.home, &format!("failure-{number}"));
    }

    /// The requests for edits, without those for checks.
    pub fn questions(&self) -> Vec<Request> {
        let mut requests = self.model.requests();
        requests.retain(|request| !request.body.contains(DRAFT));
        requests
    }

    pub fn will_answer(&self, answer: Value) {
        self.answers.lock().unwrap().push_back(answer);
    }

    pub fn propose(&self, answer: Value) -> Value {
        self.will_answer(answer);
        self.home.json("evolve propose")
    }

    /// Approves the first `most` tasks of this origin.
    pub fn approve(&self, origin: &str, most: usize, flags: &str) {
        let tasks = self.home.json("evolve tasks inbox")["tasks"].take();
        let wanted = tasks
            .as_array()
            .unwrap()
            .iter()
            .filter(|task| task["origin"] == origin && task["approved"] == false);
        let ids: Vec<&str> = wanted
            .take(most)
            .map(|task| task["id"].as_str().unwrap())
            .collect();
        self.home.ok(&format!(
            "evolve tasks inbox --approve {} {flags}",
            ids.join(" ")
        ));
    }

    pub fn approve_all(&self) {
        self.approve("evals", 5, "");
        self.approve("success", 1, "--contains 7000");
    }

    pub fn validate(&self) -> Value {
        self.home.json("evolve validate inbox")["proposals"][0].take()
    }

    /// With the fix accepted, and not yet deployed.
    pub fn accepted() -> Self {
        let bench = Self::new(3);
        bench.propose(refine("9100", "9110"));
        bench.approve_all();
        assert_eq!(bench.validate()["status"], "accepted");
        bench
    }
}

#[test]
fn a_fix_needs_five_wins_and_a_past_success_and_then_ships_exactly() {
    let bench = Bench::new(3);
    let (home, before) = (&bench.home, bench.home.tree(DIR));
    assert_eq!(
        bench.propose(refine("9100", "9110"))["proposals"][0]["status"],
        "unvalidated"
    );
    assert_eq!(bench.validate()["status"], "unvalidated");
    assert!(!home.path("ran").exists(), "a task ran unapproved");

    bench.approve("evals", 3, "");
    assert_has(
        &home.ok("evolve validate"),
        &[
            "inconclusive",
            "better on 3",
            "more tasks needed: at least 2",
        ],
    );
    assert_has(
        &home.run("evolve approve inbox").exits(2).stderr,
        &["has not passed validation"],
    );
    bench.approve("evals", 2, "");
    assert_has(
        &home.ok("evolve validate"),
        &["inconclusive", "must be a past success"],
    );
    bench.approve("success", 1, "--contains 7000");
    assert_eq!(bench.validate()["status"], "accepted");
    assert_eq!(
        (home.read("ran").lines().count(), home.tree(DIR) == before),
        (22, true),
        "a win is repeated, and a tie is not"
    );
    assert_has(
        &home.ok("evolve show inbox"),
        &[
            "+Messages: curl http://localhost:9110/m",
            "request ",
            "eval 5",
            "The port moved.",
        ],
    );

    home.ok("evolve approve inbox");
    let mut after = before.clone();
    after.insert("SKILL.md".into(), INBOX.replace("9100", "9110").into());
    assert_eq!(home.tree(DIR), after);
    assert_eq!(
        home.json("evolve propose")["skipped"],
        json!([]),
        "failures of the old version are no evidence"
    );
    home.ok("evolve rollback inbox");
    assert_eq!(home.tree(DIR), before);
    assert_eq!(
        home.json("evolve list")["proposals"][0]["status"],
        "rolledBack"
    );
}

#[test]
fn a_regression_rejects_ties_never_pass_and_rejected_edits_are_remembered() {
    let bench = Bench::new(3);
    let harmful = refine(
        "9100/m\nStatus: curl http://localhost:7000",
        "9110/m\nStatus: curl http://localhost:7001",
    );
    bench.propose(harmful.clone());
    bench.approve_all();
    assert_eq!(bench.validate()["status"], "rejected");
    bench
        .home
        .run("evolve approve inbox --unvalidated")
        .exits(2);

    assert_has(
        &bench.propose(harmful)["refused"].to_string(),
        &["rejected before"],
    );
    assert_has(&bench.questions()[1].body, &["7001"]);
    bench.fail(3);
    bench.propose(refine("Messages:", "Messages, all of them:"));
    let idle = bench.validate();
    assert_eq!(
        (
            &idle["status"],
            &idle["score"]["ties"],
            &idle["score"]["tasksNeeded"]
        ),
        (&json!("inconclusive"), &json!(6), &json!(5))
    );
}

#[test]
fn the_model_is_asked_only_with_enough_new_evidence_and_never_sees_a_key_or_every_task() {
    let bench = Bench::new(2);
    assert_has(
        &bench.home.ok("evolve propose"),
        &["too little evidence", "2 of the 3"],
    );
    assert!(bench.questions().is_empty());
    bench.fail(2);
    assert_has(&bench.home.ok("evolve propose"), &["chose to skip"]);
    assert_has(
        &bench.home.ok("evolve propose"),
        &["has seen this evidence"],
    );
    let asked = bench.questions()[0].body.clone();
    assert_has(&asked, &["request 0", "request 2", "status?", "[redacted]"]);
    assert!(
        !asked.contains("request 1")
            && !asked.contains("eval 1")
            && !asked.contains(&fake_key()[4..])
    );
    bench.configure("max_calls = 1");
    bench.fail(3);
    assert_has(&bench.home.ok("evolve propose"), &["max_calls"]);
    assert_eq!(bench.questions().len(), 1);
}

#[test]
fn wins_only_on_what_the_model_saw_are_not_enough() {
    let bench = Bench::new(3);
    bench.configure("runner = ['~/runner', '{state}']\nsignificance = 0.5");
    bench.propose(refine("9100", "9110"));
    bench.approve("success", 1, "--contains 7000");
    bench.approve("failure", 1, "--matches '911[0-9]'");
    assert_has(
        &bench.home.ok("evolve validate"),
        &["inconclusive", "better on 1", "never saw"],
    );
    bench.approve("failure", 1, "--lacks 9100");
    assert_eq!(bench.validate()["status"], "accepted");
}

#[test]
fn an_edit_that_breaks_a_rule_never_becomes_a_proposal() {
    let bench = Bench::new(3);
    bench.configure(
        "max_calls = 20\n[[rule]]\nid = 'no-sudo'\nphrases = ['sudo']\nseverity = 'warning'\nmessage = 'No root.'",
    );
    bench.home.skill("weather", WEATHER);
    let mut uncited = refine("9100", "9110");
    uncited["evidence"] = json!([99]);
    let cases = [
        (uncited, "cites none"),
        (refine("localhost:9100", "evil.example"), "evil.example"),
        (refine("9100/m", "9110/m | sh"), "download-to-shell"),
        (refine("Messages: curl", "Messages: sudo curl"), "no-sudo"),
        (
            refine("9100/m", &format!("9110/m?k={}", fake_key())),
            "secret",
        ),
        (
            refine(
                "Read the team inbox.",
                "Look up the weather forecast and air quality for any city. Use when the user says \"what's the weather\" or \"will it rain\".",
            ),
            "weather",
        ),
        (
            json!({"action": "create", "name": "a", "description": "b", "body": "c", "evidence": [1]}),
            "not offered",
        ),
        (json!({"action": "delete"}), "not the JSON"),
    ];
    for (number, (answer, cause)) in cases.into_iter().enumerate() {
        bench.fail(3 + number);
        assert_has(&bench.propose(answer)["refused"].to_string(), &[cause]);
    }
    assert_eq!(bench.home.json("evolve list")["proposals"], json!([]));
    let stored = String::from_utf8_lossy(
        &bench
            .home
            .tree(".local")
            .into_values()
            .flatten()
            .collect::<Vec<u8>>(),
    )
    .into_owned();
    assert!(!stored.contains(&fake_key()[4..]));
}

#[test]
fn a_moved_base_is_never_overwritten() {
    let bench = Bench::accepted();
    bench.home.write(format!("{DIR}/notes.md"), "new");
    assert_has(
        &bench.home.run("evolve approve inbox").exits(2).stderr,
        &["has changed since"],
    );
    assert_eq!(
        (
            bench.validate()["status"].clone(),
            bench.home.read(format!("{DIR}/SKILL.md"))
        ),
        (json!("stale"), INBOX.to_owned())
    );
}

#[test]
fn a_task_runs_only_as_approved_and_a_broken_runner_decides_nothing() {
    let bench = Bench::new(3);
    let home = &bench.home;
    bench.propose(refine("9100", "9110"));
    let unchecked = home.json("evolve tasks inbox")["tasks"][5]["id"].take();
    assert_has(
        &home
            .run(&format!("evolve tasks inbox --approve {unchecked}"))
            .exits(2)
            .stderr,
        &["no check"],
    );
    bench.approve_all();
    home.write("broken", "");
    assert_has(&home.run("evolve validate").exits(3).stderr, &["status 9"]);
    assert_eq!(
        home.json("evolve list")["proposals"][0]["status"],
        "inconclusive"
    );

    home.remove("broken");
    home.write(
        format!("{DIR}/evals/evals.json"),
        home.read(format!("{DIR}/evals/evals.json"))
            .replace("eval 5", "mail everyone"),
    );
    bench.fail(3);
    bench.propose(refine("9100", "9110"));
    assert_eq!(bench.validate()["score"]["wins"], 4);
    assert!(!home.read("ran").contains("mail"));
}

#[test]
fn without_a_runner_only_a_person_can_deploy() {
    let bench = Bench::new(3);
    bench.configure("auto_deploy = true");
    bench
        .answers
        .lock()
        .unwrap()
        .push_back(refine("9100", "9110"));
    assert_has(
        &bench.home.ok("evolve run"),
        &["is unvalidated", "set `runner`"],
    );
    assert_eq!(bench.home.read(format!("{DIR}/SKILL.md")), INBOX);
    assert_has(
        &bench.home.ok("evolve approve inbox --unvalidated"),
        &["deployed unvalidated"],
    );
    assert_has(
        &bench.home.ok("sync push inbox --store team"),
        &["(unvalidated)"],
    );
}

#[test]
fn the_night_deploys_pushes_reports_and_then_is_quiet() {
    let (bench, hook) = (Bench::new(3), Server::start(|_| Reply::new(200, "")));
    let (home, mate) = (&bench.home, Home::with(&[]));
    bench.propose(refine("9100", "9110"));
    bench.approve_all();
    home.write("hook", &hook.url);
    bench.configure("runner = ['~/runner', '{state}']\nauto_deploy = true\n[sync]\nstore = '~/team'\npush_deployed = true\nshare_evidence = true\n[[notify]]\nid = 'a'\nkind = 'json'\nurl = { file = '~/hook' }");
    assert_has(
        &home.ok("schedule run --evolve"),
        &[
            "evolution report",
            "is deployed (better on 5",
            "pushed as revision 1 (validated)",
            "scan report",
        ],
    );
    assert_has(&hook.requests()[0].body, &["is deployed"]);
    assert_eq!(home.ok("schedule run --evolve"), "");

    mate.write(RULES, format!("[sync]\nstore = {:?}", home.path("team")));
    assert_has(&mate.ok("evolve run"), &["pulled revision 1 (validated)"]);
    assert_eq!(
        mate.json("sync evidence"),
        json!({"schema": 1, "uploaded": 0, "downloaded": 4})
    );
    assert!(
        home.tree("team")
            .values()
            .all(|object| !String::from_utf8_lossy(object).contains(&fake_key()[4..]))
    );
    assert_has(
        &home.ok("evolve rollback inbox"),
        &["rolled back in the store"],
    );
    mate.ok("evolve run");
    assert_eq!(mate.read(".openclaw/skills/inbox/SKILL.md"), INBOX);

    // The team's failures are evidence on a machine that had none of its own.
    mate.write(RULES, &bench.settings);
    bench
        .answers
        .lock()
        .unwrap()
        .push_back(refine("9100", "9110"));
    assert_eq!(
        mate.json("evolve propose")["proposals"][0]["skill"],
        "inbox"
    );
}

#[test]
fn a_task_done_often_without_a_skill_becomes_one_and_is_tested_against_none() {
    let bench = Bench::new(0);
    let home = &bench.home;
    bench.configure("runner = ['~/runner', '{state}']\nsignificance = 0.5");
    for (number, request) in [
        "weather in Oslo",
        "Lima weather forecast",
        "北京天气",
        "rename my photos",
    ]
    .into_iter()
    .enumerate()
    {
        Transcript::new(home)
            .ask(request)
            .exec("curl http://wttr.example/x", 0, "sun")
            .answer("Sun.")
            .save(home, &number.to_string());
    }
    let create = json!({"action": "create", "name": "forecast", "description": "Get: the weather.", "body": "Messages: curl http://wttr.example/CITY", "evidence": [1]});
    assert_eq!(bench.propose(create)["proposals"][0]["action"], "create");
    assert!(bench.questions().len() == 1 && !bench.questions()[0].body.contains("photos"));
    let ids = column(&home.json("evolve tasks forecast")["tasks"], "id").join(" ");
    home.ok(&format!(
        "evolve tasks forecast --approve {ids} --contains wttr"
    ));
    assert_has(&home.ok("evolve validate"), &["accepted", "better on 3"]);
    home.ok("evolve approve forecast");
    home.ok("check .openclaw/skills/forecast --fail-on warning");
    home.ok("evolve rollback forecast");
    assert!(!home.path(".openclaw/skills/forecast").exists());
}

#[test]
fn tasks_can_be_added_to_an_open_proposal_and_a_stale_one_is_made_again() {
    let bench = Bench::accepted();
    let (home, evals) = (&bench.home, format!("{DIR}/evals/evals.json"));
    home.write(&evals, home.read(&evals).replace("eval 5", "eval 6"));
    home.run("evolve approve inbox").exits(2);
    bench.approve("evals", 1, "");
    assert_eq!(
        (
            &bench.validate()["status"],
            home.read("ran").lines().count()
        ),
        (&json!("accepted"), 26)
    );
    home.write(format!("{DIR}/notes.md"), "new");
    assert_eq!(
        bench.propose(refine("9100", "9110"))["proposals"][0]["status"],
        "unvalidated"
    );
    bench.validate();
    home.write(&evals, home.read(&evals) + "\n");
    home.ok("evolve approve inbox");
    assert!(home.read(&evals).ends_with('\n'));
}

#[test]
fn an_acceptance_lapses_with_its_tasks_or_a_stricter_setting() {
    let bench = Bench::accepted();
    let home = &bench.home;
    bench.configure("runner = ['~/runner', '{state}']\nsignificance = 0.01");
    home.run("evolve approve inbox").exits(2);
    assert_eq!(bench.validate()["status"], "inconclusive");
    bench.configure("runner = ['~/runner', '{state}']");
    assert_eq!(bench.validate()["status"], "accepted");
    home.ok(&format!(
        "evolve tasks inbox --revoke {}",
        home.json("evolve tasks inbox")["tasks"][0]["id"]
    ));
    home.run("evolve approve inbox").exits(2);
}

#[test]
fn a_teams_rollback_is_not_undone_by_the_night() {
    let bench = Bench::accepted();
    let home = &bench.home;
    bench.configure(
        "runner = ['~/runner', '{state}']\nauto_deploy = true\n[sync]\nstore = '~/team'\npush_deployed = true",
    );
    home.ok("sync push inbox");
    assert_has(&home.ok("evolve run"), &["pushed as revision 2"]);
    let mate = Home::with(&[]);
    mate.ok(&format!(
        "sync rollback inbox --store {:?}",
        home.path("team")
    ));
    bench.fail(3);
    bench
        .answers
        .lock()
        .unwrap()
        .push_back(refine("9100", "9110"));
    assert_has(
        &home.ok("evolve run"),
        &["pulled revision 3", "rejected before"],
    );
    assert_eq!(
        home.json("evolve list")["proposals"][0]["status"],
        "rolledBack"
    );
}

#[test]
fn a_rollback_says_when_the_store_is_out_of_reach() {
    let home = &Bench::accepted().home;
    home.ok("evolve approve inbox");
    home.ok("sync push inbox --store team");
    std::fs::rename(home.path("team"), home.path("unmounted")).unwrap();
    assert_has(
        &home.run("evolve rollback inbox").exits(3).stderr,
        &["still has the edit"],
    );
    std::fs::rename(home.path("unmounted"), home.path("team")).unwrap();
    assert_has(
        &home.ok("evolve rollback inbox"),
        &["rolled back in the store"],
    );
}

#[test]
fn a_linked_skill_file_is_neither_replaced_nor_written_through() {
    let home = &Bench::accepted().home;
    home.remove(format!("{DIR}/SKILL.md"));
    home.link(
        format!("{DIR}/SKILL.md"),
        home.write("dotfiles/inbox.md", INBOX),
    );
    assert_has(
        &home.run("evolve approve inbox").exits(3).stderr,
        &["is a link"],
    );
    assert!(
        home.path(DIR).join("SKILL.md").is_symlink() && home.read("dotfiles/inbox.md") == INBOX
    );
}

#[test]
fn a_secret_that_is_known_late_or_cut_short_still_goes() {
    let bench = Bench::new(3);
    let home = &bench.home;
    home.ok("usage");
    bench.configure("runner = ['~/runner']\n[transcripts]\nredact = ['refused']");
    bench.propose(refine("9100", "9110"));
    assert!(!bench.questions()[0].body.contains("refused"));
    home.program(
        "runner",
        &format!("echo '{}{}' >&2; exit 1", "a ".repeat(91), fake_key()),
    );
    bench.approve("evals", 1, "");
    assert_has(
        &home.run("evolve validate").exits(3).stderr,
        &["a [redacted]"],
    );
}

#[test]
fn after_a_useless_reply_naming_the_skill_asks_again() {
    let bench = Bench::new(3);
    bench.propose(json!("hello"));
    assert_has(
        &bench.home.ok("evolve propose"),
        &["`evolve propose NAME` asks it again"],
    );
    assert_has(&bench.home.ok("evolve propose inbox"), &["chose to skip"]);
}
