//! What the targets in `fuzz/` call. Each takes any bytes, and panics only where a promise is broken.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::agents::Library;
use crate::agents::openclaw::install::Installation;
use crate::agents::openclaw::install_policy::Request;
use crate::base::{Host, Language, files, hash, json};
use crate::commands::check;
use crate::commands::scope::Scope;
use crate::guides::compose::Composer;
use crate::rules::{Pipeline, Wanted};
use crate::settings::{Origin, Settings};
use crate::skills::Skill;
use crate::skills::bundle::Bundle;
use crate::store::usage::redact::Redactor;

const SECRET: &str = "correct-horse";
const WEATHER: &[u8] = b"---\nname: weather\ndescription: Look up the weather.\n---\n";

static SETTINGS: LazyLock<Settings> =
    LazyLock::new(|| Settings::from_origin(Origin::default()).unwrap());

thread_local! {
    static PIPELINE: Pipeline<'static> = Pipeline::new(&Home::new().host, &SETTINGS).unwrap().strict();
}

/// A temporary home with OpenClaw in it.
struct Home {
    host: Host,
    dir: tempfile::TempDir,
}

impl Home {
    fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let vars = [
            ("HOME".into(), json::path(dir.path())),
            ("WEATHER_TOKEN".into(), SECRET.into()),
        ]
        .into();
        Self {
            host: Host {
                vars,
                cwd: dir.path().into(),
                ..Host::current()
            },
            dir,
        }
    }

    fn write(&self, relative: &str, bytes: &[u8]) {
        let path = self.dir.path().join(".openclaw").join(relative);
        fs::create_dir_all(files::parent(&path))
            .and_then(|()| fs::write(&path, bytes))
            .unwrap();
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
        let operations = guide
            .operations
            .iter()
            .flat_map(|operation| operation.examples.iter().chain([&operation.name]));
        for line in operations
            .chain(&guide.tips)
            .chain([&guide.title, &guide.summary])
        {
            assert!(!line.contains(char::is_control), "{line:?}");
        }
    }
}

/// The built-in rules: every finding has a line, and can be shown.
pub fn rules(bytes: &[u8]) {
    let library = Home::new().library_with(bytes);
    PIPELINE.with(|pipeline| {
        let findings = pipeline
            .run(
                &library,
                &[true],
                &[Wanted::Visibility, Wanted::Category, Wanted::Findings],
            )
            .findings;
        for check::Located {
            finding,
            source_line: line,
            ..
        } in &check::locate(findings, &library, &pipeline.secrets)
        {
            assert!(finding.line >= 1);
            assert!(
                !crate::cli::check::text::render(
                    finding,
                    "SKILL.md",
                    line,
                    Language::En,
                    false,
                    Some(80)
                )
                .contains('\x1b')
            );
        }
    });
}

/// The fixer: twice equals once, and the body stays.
pub fn fix(bytes: &[u8]) {
    let Some(once) = fixed(bytes) else { return };
    assert_eq!(read(&once).body(), read(bytes).body());
    assert!(fixed(&once).is_none_or(|twice| twice == once));
}

/// The file after every fix that the built-in rules offer.
pub(crate) fn fixed(bytes: &[u8]) -> Option<Vec<u8>> {
    let library = Home::new().library_with(bytes);
    let findings = PIPELINE.with(|pipeline| {
        pipeline
            .run(&library, &[true], &[Wanted::Findings])
            .findings
    });
    let fixes: Vec<_> = findings
        .iter()
        .filter_map(|finding| finding.fix.as_ref())
        .collect();
    crate::rules::fix::apply(bytes, &fixes)
}

/// `openclaw.json`, with its includes and variables: it gives an agent, or an error. No folder that it names is searched.
pub fn openclaw(bytes: &[u8]) {
    let home = Home::new();
    home.write("openclaw.json", bytes);
    home.write("more.json", b"{skills: {allowBundled: ['weather']}}");
    if let Ok(Some(install)) = Installation::find(&home.host) {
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
        let mut events = Vec::new();
        let mut keep = |event| {
            events.push(event);
            Ok(())
        };
        let format = &crate::agents::openclaw::transcripts::events::FORMAT;
        crate::agents::transcript::lines::read("transcript".as_ref(), bytes, format, &mut keep)
            .unwrap();
        let turns = crate::store::usage::turns_in(events, host, &SETTINGS, library, redactor);
        assert!(!json::pretty(&turns).unwrap().contains(SECRET));
        assert!(
            !redactor
                .excerpt(&String::from_utf8_lossy(bytes), bytes.len() / 2)
                .contains(SECRET)
        );
    });
}

/// `rules.toml`: a mistake is an error that names the file. No plugin is loaded.
pub fn settings(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes).into_owned();
    // That would read whichever file the input names.
    if text
        .parse::<toml::Table>()
        .is_ok_and(|table| table.contains_key("extends"))
    {
        return;
    }
    let origin = Origin::read(None, Some(PathBuf::from("rules.toml")), text);
    let pipeline = |settings: Settings| {
        if settings.plugins.is_empty() {
            Pipeline::new(&Home::new().host, &settings).map(drop)
        } else {
            Ok(())
        }
    };
    if let Err(error) = origin.and_then(Settings::from_origin).and_then(pipeline) {
        assert!(
            error.message.get(Language::En).contains("rules.toml"),
            "{error:?}"
        );
    }
}

/// A store's bundle and the gate's request: neither is believed beyond what it proves.
pub fn exchange(bytes: &[u8]) {
    if let Ok(request) = Request::read(bytes) {
        assert!(
            request
                .skill()
                .map_or(true, |(_, name)| !name.trim().is_empty())
        );
    }
    assert!(Bundle::from_json(bytes, &hash::sha256(b"another")).is_err());
    // No fuzzer finds a hash, so lines of `path content` make a bundle that has the right one.
    let text = String::from_utf8_lossy(bytes);
    let files = text.lines().filter_map(|line| line.split_once(' '));
    let file = |content: &str| crate::skills::bundle::File {
        bytes: content.into(),
        ..Default::default()
    };
    let bundle = Bundle {
        files: files
            .map(|(path, content)| (path.to_owned(), file(content)))
            .collect(),
    };
    if let Ok(opened) = Bundle::from_json(bundle.to_json().as_bytes(), &bundle.hash()) {
        let mut parts = opened
            .files
            .keys()
            .flat_map(|path| Path::new(path).components());
        assert!(
            opened == bundle && parts.all(|part| matches!(part, std::path::Component::Normal(_)))
        );
    }
}

#[cfg(test)]
mod tests {
    fn fixed(text: &str) -> String {
        String::from_utf8(super::fixed(text.as_bytes()).unwrap()).unwrap()
    }

    #[test]
    fn only_the_faulty_bytes_change() {
        assert_eq!(
            fixed(
                "\u{FEFF}\r\n---\r\nname: a \ndescription:  Use when: \"x\" \\ y  \r\n---\r\n\r\nb: c: d"
            ),
            "---\r\nname: a \ndescription:  \"Use when: \\\"x\\\" \\\\ y\"  \r\n---\r\n\r\nb: c: d"
        );
    }

    #[test]
    fn a_hashtag_is_quoted_and_a_real_comment_is_left() {
        assert_eq!(
            fixed("---\ndescription: Post to #food\n---\n"),
            "---\ndescription: \"Post to #food\"\n---\n"
        );
        let commented = "---\ndescription: Post a poll # shorten this\n---\n";
        assert_eq!(fixed(commented), commented);
    }

    #[test]
    fn a_list_of_aliases_is_not_free_text() {
        let text = "---\ndescription: a: b\nx: &x 1\ny: [*x]\n---\n";
        assert_eq!(fixed(text), text.replace("a: b", "\"a: b\""));
    }

    #[test]
    fn fixing_twice_equals_fixing_once() {
        let pieces = [
            "a", ": ", " #b", "\"", "'", "[", "]", "天", "\\", " ", "@", "*", "\t", "\r\n", "\n",
            "\nhint: ", "\r", "\n  ",
        ];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..1_000 {
            let value: String = (0..random.usize(1..7))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            let start = ["", "\u{FEFF}", "\n", "\u{FEFF} \r\n"][random.usize(..4)];
            let text = format!("{start}---\nname: a\ndescription: {value}\n---\nbody\n");
            let once = fixed(&text);
            assert_eq!(fixed(&once), once, "{text:?}");
        }
    }
}
