//! `index.html` in a real browser.

use std::process::Command;

use crate::support::*;

/// The cards, once the page's script has run.
fn cards(home: &Home, fragment: &str) -> String {
    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
    ]);
    chromium.args(["--disable-component-update", "--disable-sync", "--dump-dom"]);
    // Chromium refuses to start as root with its sandbox.
    #[cfg(unix)]
    chromium.args(
        rustix::process::geteuid()
            .is_root()
            .then_some("--no-sandbox"),
    );
    chromium.arg(format!(
        "--user-data-dir={}",
        home.path("chromium").display()
    ));
    let page = Ran::from(
        chromium
            .arg(format!(
                "file://{}/index.html{fragment}",
                home.path(GUIDES).display()
            ))
            .output()
            .unwrap(),
    )
    .exits(0)
    .stdout;
    assert_has(&page, &["<title>Skill guides</title>"]);
    page.split_once("<main>")
        .unwrap()
        .1
        .split_once("</main>")
        .unwrap()
        .0
        .to_owned()
}

#[test]
#[ignore = "needs Chromium"]
fn search_narrows_the_cards_and_a_skills_text_stays_text() {
    let hostile = "</script><img src=x onerror=document.title=1><!--";
    let home = Home::with(&[
        ("weather", WEATHER),
        ("pantry-chef", RECIPES),
        (
            "tianqi",
            include_str!("../../examples/skills/tianqi/SKILL.md"),
        ),
    ]);
    home.skill("x", skill(&format!("'{hostile}'"), "Plan a party."));
    home.write(
        RULES,
        format!("[[skill]]\nid = 'x'\nguide = true\ntitle = '{hostile}'"),
    );
    home.ok("scan --language en");

    let all = cards(&home, "");
    assert_eq!(all.matches("<details").count(), 4);
    assert!(
        all.contains("&lt;/script&gt;&lt;img") && !all.contains("<img"),
        "{all}"
    );
    for (query, count, shown) in [
        ("LEEKS+rice", 1, "pantry-chef"),
        ("%E4%B8%8B%E9%9B%A8", 1, "成都"),
        ("zeppelin", 0, ""),
    ] {
        let found = cards(&home, &format!("#q={query}"));
        assert_eq!(
            (found.matches("<details").count(), found.contains(shown)),
            (count, true),
            "{query}"
        );
    }
}
