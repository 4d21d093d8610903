//! `review --with openclaw`, with the real OpenClaw. Only its model is scripted.

use serde_json::json;

use super::openclaw;
use crate::model_servers::{answer, written};
use crate::server::{Reply, Server};
use crate::support::*;

#[test]
#[ignore = "needs the real OpenClaw"]
fn openclaws_model_reviews_skills_and_gets_no_tools() {
    let refused = "Shows the lunch menu of the canteen.";
    let model = Server::start(move |request| {
        if request.body.contains(refused) {
            Reply::new(400, json!({"error": {"message": "Rejected."}}))
        } else {
            openclaw::stream(&json!({"role": "assistant", "content": answer()}))
        }
    });
    let home = openclaw::home();
    openclaw::configure(&home, &openclaw::config(&model));
    home.skill("canteen", skill("canteen", refused));
    home.skill(
        "tides",
        skill("tides", "Looks up tide times for a harbour."),
    );

    // The refusal of the first skill does not end the run.
    let ran = home.run("review canteen tides --with openclaw");
    assert_eq!(written(&home), 1, "{}{}", ran.stdout, ran.stderr);
    let requests = model.requests();
    assert!(
        requests
            .iter()
            .any(|request| request.body.contains("tide times"))
    );
    for request in &requests {
        let body = request.json();
        assert!(body["tools"].as_array().is_none_or(Vec::is_empty), "{body}");
        assert!(body.get("functions").is_none(), "{body}");
    }

    // The answer is stored, so a lost guide comes back with no call.
    home.remove(GUIDES);
    home.ok("scan");
    assert_eq!(
        (written(&home), model.requests().len()),
        (1, requests.len())
    );
}
