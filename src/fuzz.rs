//! What the targets in `fuzz/` call. Each takes any bytes, and panics only where a promise is broken.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::agents::Library;
use crate::agents::openclaw::Install;
use crate::agents::openclaw::install_policy::Request;
use crate::base::{Host, Language, files, hash, json};
use crate::commands::check::{
    fix, {self},
};
use crate::commands::scope::Scope;
use crate::guides::compose::Composer;
use crate::rules::{Pipeline, Wanted};
use crate::settings::{Origin, Settings};
use crate::skills::Skill;
use crate::skills::bundle::Bundle;
use crate::store::usage::redact::Redactor;

const SECRET: &str = "correct-horse";
const WEATHER: &[u8] = b"---\nname: weather\ndescription: Look up the weather.\n---\n";

static SETTINGS: LazyLock<Settings> = LazyLock::new(|| Settings::from_origin(Origin::default()).unwrap());

/// A temporary home with OpenClaw in it.
struct Home {
    host: Host,
    dir: tempfile::TempDir,
}

impl Home {
    fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let vars = [("HOME".into(), json::path(dir.path())), ("WEATHER_TOKEN".into(), SECRET.into())].into();
        Self { host: Host { vars, cwd: dir.path().into(), ..Host::current() }, dir }
    }

    fn write(&self, relative: &str, bytes: &[u8]) {
        let path = self.dir.path().join(".openclaw").join(relative);
        fs::create_dir_all(files::parent(&path)).and_then(|()| fs::write(&path, bytes)).unwrap();
    }

    fn library_with(&self, skill: &[u8]) -> Library {
        self.write("workspace/skills/weather/SKILL.md", skill);
        Scope::default().library(&self.host, &SETTINGS).unwrap()
    }
}

fn read(bytes: &[u8]) -> Skill {
    Skill::from_bytes(Path::new("/skills/sample/SKILL.md"), bytes)
}

/// Frontmatter, YAML, outline and guide: every string of a guide is one line.
pub fn guide(bytes: &[u8]) {
    static COMPOSER: LazyLock<Composer> = LazyLock::new(|| Composer::new(&SETTINGS).unwrap());
    let skill = read(bytes);
    for language in [Language::En, Language::Zh] {
        let guide = COMPOSER.compose(&skill, language);
        let operations =
            guide.operations.iter().flat_map(|operation| operation.examples.iter().chain([&operation.name]));
        for line in operations.chain(&guide.tips).chain([&guide.title, &guide.summary]) {
            assert!(!line.contains(char::is_control), "{line:?}");
        }
    }
}

/// The built-in rules: every finding has a line, and can be shown.
pub fn rules(bytes: &[u8]) {
    thread_local! {
        static PIPELINE: Pipeline<'static> = Pipeline::new(&Home::new().host, &SETTINGS).unwrap().strict();
    }
    let library = Home::new().library_with(bytes);
    PIPELINE.with(|pipeline| {
        let findings = pipeline.run(&library, &[true], &[Wanted::Classes, Wanted::Findings]).findings;
        for (finding, line) in findings.iter().zip(check::source_lines(&findings, &library, &pipeline.secrets)) {
            assert!(finding.line >= 1);
            assert!(!crate::cli::check::text::render(finding, "SKILL.md", &line, Language::En, false).contains('\x1b'));
        }
    });
}

/// The fixer: twice equals once, and the body stays.
pub fn fix(bytes: &[u8]) {
    let skill = read(bytes);
    let Some(once) = fix::repair(&skill, bytes, |_| true) else { return };
    let fixed = read(&once);
    assert_eq!(fixed.body(), skill.body());
    assert!(fix::repair(&fixed, &once, |_| true).is_none_or(|twice| twice == once));
}

/// `openclaw.json`, with its includes and variables: it gives an agent, or an error. No folder that it names is searched.
pub fn openclaw(bytes: &[u8]) {
    let home = Home::new();
    home.write("openclaw.json", bytes);
    home.write("more.json", b"{skills: {allowBundled: ['weather']}}");
    if let Ok(Some(install)) = Install::find(&home.host) {
        assert!(!install.config.agents.is_empty());
    }
}

/// A transcript: a secret of this machine is in no turn.
pub fn transcript(bytes: &[u8]) {
    thread_local! {
        static BENCH: (Host, Library, Redactor) = {
            let home = Home::new();
            let library = home.library_with(WEATHER);
            let redactor = Redactor::new(&home.host, &SETTINGS, &library).unwrap();
            (home.host, library, redactor)
        };
    }
    BENCH.with(|(host, library, redactor)| {
        let turns = crate::store::usage::turns_in(bytes, host, &SETTINGS, library, redactor).unwrap();
        assert!(!json::pretty(&turns).contains(SECRET));
        assert!(!redactor.excerpt(&String::from_utf8_lossy(bytes), bytes.len() / 2).contains(SECRET));
    });
}

/// `rules.toml`: a mistake is an error that names the file. No plugin is loaded.
pub fn settings(bytes: &[u8]) {
    let origin = Origin { path: Some(PathBuf::from("rules.toml")), text: String::from_utf8_lossy(bytes).into_owned() };
    let pipeline = |settings: Settings| match settings.plugins.is_empty() {
        true => Pipeline::new(&Home::new().host, &settings).map(drop),
        false => Ok(()),
    };
    if let Err(error) = Settings::from_origin(origin).and_then(pipeline) {
        assert!(error.message.get(Language::En).contains("rules.toml"), "{error:?}");
    }
}

/// A store's bundle and the gate's request: neither is believed beyond what it proves.
pub fn exchange(bytes: &[u8]) {
    if let Ok(request) = Request::read(bytes) {
        assert!(request.skill().map_or(true, |(_, name)| !name.trim().is_empty()));
    }
    assert!(Bundle::from_json(bytes, &hash::sha256(b"another")).is_err());
    // No fuzzer finds a hash, so lines of `path content` make a bundle that has the right one.
    let text = String::from_utf8_lossy(bytes);
    let files = text.lines().filter_map(|line| line.split_once(' '));
    let file = |content: &str| crate::skills::bundle::File { bytes: content.into(), executable: false };
    let bundle = Bundle { files: files.map(|(path, content)| (path.to_owned(), file(content))).collect() };
    if let Ok(opened) = Bundle::from_json(bundle.to_json().as_bytes(), &bundle.hash()) {
        let mut parts = opened.files.keys().flat_map(|path| Path::new(path).components());
        assert!(opened == bundle && parts.all(|part| matches!(part, std::path::Component::Normal(_))));
    }
}
