//! `index.html` in a real browser.

use serde::Deserialize;
use serde_json::json;

use super::browser;
use crate::support::*;

const DESKTOP: u32 = 1280;
const PHONE: u32 = 360;

/// What the page shows for one request.
#[derive(Debug, Deserialize)]
struct View {
    width: u32,
    /// With every card open.
    overflows: bool,
    headings: Vec<String>,
    buttons: Vec<String>,
    images: usize,
    cards: Vec<Card>,
}

#[derive(Debug, Deserialize)]
struct Card {
    name: String,
    /// What can be read while it is closed.
    face: String,
    weak: bool,
    apart: bool,
}

/// Types one request into the page, and returns a [`View`].
const LOOK: &str = r##"
function look(page, request) {
  const all = (selector) => [...page.querySelectorAll(selector)];
  page.querySelector("#search").value = request ?? page.querySelector("#search").value;
  page.querySelector("#search").dispatchEvent(new Event("input"));
  const cards = all("details").map((card) => ({
    name: card.dataset.name,
    face: card.querySelector("summary").innerText,
    weak: card.querySelector(".weak") !== null,
    apart: card.closest(".unusable") !== null,
  }));
  for (const card of all("details")) card.open = true;
  return {
    width: page.defaultView.innerWidth,
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    headings: all(".group > h2").map((heading) => heading.innerText),
    buttons: all("nav button").map((button) => button.innerText),
    images: page.images.length,
    cards,
  };
}
"##;

/// The page opens on a link to a search for "leeks", which a request of `None` leaves as it is.
fn browse(home: &Home, width: u32, requests: &[Option<&str>]) -> Vec<View> {
    let requests = json!(requests);
    let script = format!("{LOOK} return {requests}.map((request) => look(page, request));");
    let page = format!("{GUIDES}/index.html#q=leeks");
    serde_json::from_value(browser::measure(home, &page, width, &script)).unwrap()
}

fn library() -> Home {
    let home = Home::with(&[
        ("weather", WEATHER),
        ("pantry-chef", RECIPES),
        ("meeting-rooms", ROOMS),
        (
            "tianqi",
            include_str!("../../examples/skills/tianqi/SKILL.md"),
        ),
        (
            "pdf-toolbox",
            include_str!("../../examples/skills/pdf-toolbox/SKILL.md"),
        ),
    ]);
    for (name, description) in [
        (
            "scrum",
            "Runs sprint planning for a team, and keeps its backlog.",
        ),
        (
            "journal",
            "Keeps a daily journal, with a question for each evening.",
        ),
        ("fanyi", "把文章翻译成英文或日文。"),
        (
            "trips",
            "Plans a trip, with flights, hotels and an itinerary.",
        ),
        (
            "jars",
            "Counts the boxes, batteries and labelled jars in a café.",
        ),
    ] {
        home.skill(name, skill(name, description));
    }
    home
}

fn names(view: &View) -> Vec<&str> {
    view.cards.iter().map(|card| card.name.as_str()).collect()
}

fn assert_ranks_as_find_does(home: &Home) {
    let cases = [
        ("I want to plan a sprint", "scrum"),
        ("我想写日记", "journal"),
        ("Please translate this article", "fanyi"),
        ("幫我規劃旅行", "trips"),
        ("merging two PDFs, then booking a room", "pdf-toolbox"),
        ("I need an itinerery", "trips"),
        ("Do I need an umbrella tomorrow?", "weather"),
        ("成都明天会下雨吗", "tianqi"),
        ("CAFÉ: 12 box, battery, labelling", "jars"),
        ("a question about zeppelin insurance premiums", "journal"),
    ];
    let views = browse(home, DESKTOP, &cases.map(|(request, _)| Some(request)));
    for ((request, wanted), view) in cases.iter().zip(&views) {
        let mut find = home.command(&["find", request, "--limit", "6", "--format", "json"]);
        let found = Ran::from(find.output().unwrap()).exits(0).json();
        let found = found["skills"].as_array().unwrap().iter();
        let found: Vec<_> = found
            .map(|row| (row["name"].as_str().unwrap(), row["sure"] == false))
            .collect();
        let shown = view.cards.iter().take(6);
        let shown: Vec<_> = shown.map(|card| (card.name.as_str(), card.weak)).collect();
        assert_eq!(shown, found, "{request}");
        assert!(names(view).contains(wanted), "{request}: {view:?}");
    }
    assert!(!views[0].cards[0].weak);
    assert_has(&views[9].cards[0].face, &["closest, may not fit"]);
}

#[test]
#[ignore = "needs Chromium"]
fn search_ranks_whole_sentences_as_find_does() {
    let home = library();
    home.ok("scan --language en");
    assert_ranks_as_find_does(&home);

    let views = browse(&home, DESKTOP, &[None, Some("pantr"), Some("zeppelin")]);
    assert_eq!(names(&views[0]), ["pantry-chef"]);
    assert_eq!(names(&views[1]), ["pantry-chef"]);
    assert!(views[2].cards.is_empty());
}

#[test]
#[ignore = "needs Chromium"]
fn the_template_of_the_first_release_still_gives_a_working_page() {
    let home = library();
    home.write(RULES, "");
    home.write(
        ".config/skill-guardian/templates/en/index.html.hbs",
        include_str!("../fixtures/templates/index-0.1.0.html.hbs"),
    );
    home.ok("scan --language en");
    assert_has(
        &home.read(format!("{GUIDES}/index.html")),
        &[">Health</button>"],
    );
    assert_ranks_as_find_does(&home);

    let view = &browse(&home, PHONE, &[Some("")])[0];
    assert_eq!((view.cards.len(), view.overflows), (10, false));
    assert_eq!(view.buttons.last().unwrap(), "Internal tools");
    assert!(
        view.cards
            .iter()
            .all(|card| !card.face.contains("duplicate"))
    );
}

#[test]
#[ignore = "needs Chromium"]
fn cards_fit_any_width_and_a_skills_text_stays_text() {
    let hostile = "</script><img src=x onerror=document.title=1><!--";
    let home = library();
    home.skill("x", skill(&format!("'{hostile}'"), &"Party".repeat(40)));
    home.skill(
        "unloaded",
        format!("\n{}", skill("unloaded", "Tunes a harp.")),
    );
    home.write(
        RULES,
        format!("[[skill]]\nid = 'x'\nguide = true\ntitle = '{hostile}'"),
    );
    home.ok("scan --language en");

    for width in [DESKTOP, PHONE] {
        let view = &browse(&home, width, &[Some("")])[0];
        assert_eq!((view.width, view.overflows, view.images), (width, false, 0));
        assert_eq!(view.cards.len(), 12);
        assert!(view.cards.iter().any(|card| card.face.contains(hostile)));
        let weather = view.cards.iter().find(|card| card.name == "weather");
        let face = &weather.unwrap().face;
        assert_eq!(
            (face.matches('“').count(), face.ends_with("main")),
            (1, true),
            "{face}"
        );

        let (last, categories) = view.headings.split_last().unwrap();
        assert_eq!(last, "Not available now");
        assert!(categories.len() > 1);
        for heading in categories {
            assert!(
                view.buttons
                    .iter()
                    .any(|button| button.starts_with(heading))
            );
        }
        let is_apart = |name| {
            view.cards
                .iter()
                .any(|card| card.name == name && card.apart)
        };
        assert!(is_apart("unloaded") && !is_apart("weather"));
    }
}
