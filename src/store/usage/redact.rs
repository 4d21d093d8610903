//! Takes secrets out of a transcript's text. Everything that is stored, sent or uploaded passes through here.

use std::io::ErrorKind;
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, Input};
use regex::{Captures, Regex};

use super::harmless::is_harmless;
use crate::agents::Library;
use crate::base::{Error, Host, Result, Text, decode, dotenv, files, limits};
use crate::settings::Settings;
use crate::text::patterns::Patterns;
use crate::text::secrets::Secrets;

pub const REDACTED: &str = "[redacted]";
pub const CUT: &str = " […] ";
/// Shorter values, such as `none` and `true`, are ordinary words too.
const SHORTEST_SECRET: usize = 8;
/// Longer than any key, so that one which lies across a cut is still seen whole.
const MARGIN: usize = 4096;
/// Letters and digits mixed for this long are no word. A UUID's parts are shorter.
const RANDOM_RUN: usize = 20;

/// A terminal's colours would part a secret from its label.
static COLOUR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("\x1b\\[[0-9;]*[mK]").expect("a valid pattern"));

#[derive(Clone, Copy, PartialEq)]
enum Source {
    /// Hiding a harmless word in it costs little.
    Transcript,
    /// A hidden word cannot be edited, and a refused one loses the edit. So what only follows a label is passed
    /// over: "Sort key: team name", `token = input()`.
    Skill,
}

pub struct Redactor {
    rules: Secrets,
    patterns: Patterns,
    /// The secrets that this machine is known to have.
    known: AhoCorasick,
}

impl Redactor {
    pub fn new(host: &Host, settings: &Settings, library: &Library) -> Result<Self> {
        let mut env_files = Vec::new();
        for skill in &library.skills {
            let path = skill.dir().join(".env");
            match files::read(&path, limits::CONFIG_BYTES) {
                Ok(bytes) => env_files.push(decode::decode(&bytes).0),
                // No file, a virtual environment of that name, or one that this user's agent cannot read either.
                Err(error)
                    if matches!(
                        error.kind(),
                        ErrorKind::NotFound | ErrorKind::InvalidInput | ErrorKind::PermissionDenied
                    ) => {}
                Err(error) => return Err(Error::reading(&path, error)),
            }
        }
        let of_skills = env_files
            .iter()
            .flat_map(|text| text.lines())
            .filter_map(dotenv::line);
        let of_agents = library
            .installs
            .iter()
            .flat_map(|install| install.named_values());
        Self::knowing(host, settings, of_skills.chain(of_agents).collect())
    }

    /// `named` are names and values, of which some are secrets, beside those in the environment and the settings.
    pub fn knowing(host: &Host, settings: &Settings, named: Vec<(&str, &str)>) -> Result<Self> {
        let compile = |pattern: &String| {
            Regex::new(pattern).map_err(|error| {
                let cause = error
                    .to_string()
                    .lines()
                    .last()
                    .unwrap_or_default()
                    .to_owned();
                let problem = text!(
                    "a `redact` pattern is wrong ({cause}). Correct it.",
                    "`redact` 中有错误的正则（{cause}）。请修正。"
                );
                settings.origin.error(pattern, problem)
            })
        };
        let is_secret = |(name, value): &(&str, &str)| {
            let name = name.to_lowercase();
            let is_path =
                || value.starts_with("~/") || (value.starts_with('/') && Path::new(value).exists());
            settings
                .transcripts
                .secret_names
                .iter()
                .any(|part| name.contains(&part.to_lowercase()))
                && !is_path()
        };
        let variables = host
            .vars
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()));
        let named = variables.chain(named).filter(is_secret);
        let own = settings
            .secrets()
            .filter_map(|secret| secret.reveal(host, &settings.origin).ok());
        let known = named
            .map(|(_, value)| value.trim().to_owned())
            .chain(own)
            .filter(|value| value.len() >= SHORTEST_SECRET);
        let patterns = settings.transcripts.redact.iter().map(compile);
        Ok(Self {
            rules: settings.masker()?,
            patterns: Patterns::new(patterns.collect::<Result<_>>()?),
            known: AhoCorasick::new(known.flat_map(spellings))
                .map_err(|error| Error::usage(Text::same(error.to_string())))?,
        })
    }

    pub fn redact(&self, text: &str) -> String {
        let text = COLOUR.replace_all(text, "");
        self.part(&text, 0..text.len(), Source::Transcript)
    }

    /// At most about `bytes` of the text: its start, and its end, where errors are.
    pub fn excerpt(&self, text: &str, bytes: usize) -> String {
        self.cut(text, bytes, Source::Transcript)
    }

    /// The same for a skill's instructions or scripts.
    pub fn excerpt_of_skill(&self, text: &str, bytes: usize) -> String {
        self.cut(text, bytes, Source::Skill)
    }

    /// The secrets in a skill's instructions or scripts.
    pub fn secrets_in(&self, text: &str) -> Vec<String> {
        let text = COLOUR.replace_all(text, "");
        let found = self.find(&text, 0..text.len(), Source::Skill);
        found
            .into_iter()
            .map(|range| text[range].to_owned())
            .collect()
    }

    fn cut(&self, text: &str, bytes: usize, source: Source) -> String {
        let text = COLOUR.replace_all(text, "");
        let text = text.trim();
        if text.len() <= bytes {
            return self.part(text, 0..text.len(), source);
        }
        let head = text.floor_char_boundary(bytes / 2);
        let tail = text.ceil_char_boundary(text.len() - bytes / 2);
        format!(
            "{}{CUT}{}",
            self.part(text, 0..head, source),
            self.part(text, tail..text.len(), source)
        )
    }

    fn part(&self, text: &str, wanted: Range<usize>, source: Source) -> String {
        let start = text.floor_char_boundary(wanted.start.saturating_sub(MARGIN));
        let around = &text[start..text.ceil_char_boundary(wanted.end + MARGIN)];
        let mut at = wanted.start - start;
        let end = wanted.end - start;
        let mut clean = String::with_capacity(wanted.len());
        for secret in self
            .find(around, at..end, source)
            .into_iter()
            .filter(|secret| secret.start < end)
        {
            if secret.end > at {
                clean += &around[at..secret.start.max(at)];
                if !clean.ends_with(REDACTED) {
                    clean += REDACTED;
                }
                at = secret.end.min(end);
            }
        }
        clean + &around[at..end]
    }

    /// All that reach into `wanted`, and perhaps others, by their starts. They may overlap.
    fn find(&self, text: &str, wanted: Range<usize>, source: Source) -> Vec<Range<usize>> {
        let mut found: Vec<Range<usize>> = self.rules.find(text).collect();
        found.extend(random_words(text, wanted.clone()));
        let reach = self.known.max_pattern_len();
        let near = wanted.start.saturating_sub(reach)..text.len().min(wanted.end + reach);
        let known = self
            .known
            .find_overlapping_iter(Input::new(text).span(near));
        found.extend(known.map(|secret| secret.range()));
        for captures in self
            .patterns
            .candidates(text)
            .flat_map(|pattern| captures_within(pattern, text, wanted.clone()))
        {
            let groups = captures.iter().skip(usize::from(captures.len() > 1));
            let secrets = groups.flatten().filter(|group| {
                source == Source::Transcript || !is_harmless(&text[..group.start()], group.as_str())
            });
            found.extend(secrets.map(|group| group.range()));
        }
        found.retain(|range| !range.is_empty());
        found.sort_by_key(|range| range.start);
        found
    }
}

/// Groups are slow to find, so they are sought only in the matches that reach into `wanted`.
fn captures_within<'a>(
    pattern: &'a Regex,
    text: &'a str,
    wanted: Range<usize>,
) -> impl Iterator<Item = Captures<'a>> {
    pattern
        .find_iter(text)
        .take_while(move |found| found.start() < wanted.end)
        .filter(move |found| found.end() > wanted.start)
        .filter_map(move |found| pattern.captures_at(text, found.start()))
}

/// A secret as it is, in a JSON string, and in a URL.
fn spellings(secret: String) -> [String; 3] {
    const IN_URL: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'_')
        .remove(b'.')
        .remove(b'~');
    let quoted = serde_json::Value::from(secret.as_str()).to_string();
    [
        quoted[1..quoted.len() - 1].to_owned(),
        percent_encoding::utf8_percent_encode(&secret, IN_URL).to_string(),
        secret,
    ]
}

/// Words that hold a long run of mixed letters and digits, and reach into `wanted`.
fn random_words(text: &str, wanted: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let is_random = |run: &[u8]| {
        run.len() >= RANDOM_RUN
            && run.iter().filter(|byte| byte.is_ascii_digit()).count() >= 2
            && run.iter().any(u8::is_ascii_alphabetic)
    };
    let is_gap = |byte: &u8| !byte.is_ascii_alphanumeric() && !matches!(byte, b'_' | b'-' | b'+');
    let bytes = text.as_bytes();
    let mut start = bytes[..wanted.start].iter().rposition(is_gap).unwrap_or(0);
    let rest_of_word = bytes[wanted.end..].iter().take_while(|byte| !is_gap(byte));
    bytes[start..wanted.end + rest_of_word.count()]
        .split(is_gap)
        .filter_map(move |word| {
            let range = start..start + word.len();
            start = range.end + 1;
            (word.len() >= RANDOM_RUN
                && word
                    .split(|byte| !byte.is_ascii_alphanumeric())
                    .any(is_random))
            .then_some(range)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redactor() -> Redactor {
        let host = Host {
            vars: [("MY_TOKEN".into(), "correct horse".into())].into(),
            ..Host::current()
        };
        Redactor::knowing(&host, &Settings::with(""), vec![("secret", "/hush\"word")]).unwrap()
    }

    #[test]
    fn secrets_go_in_every_usual_spelling() {
        let redactor = redactor();
        for text in [
            "curl -H 'Authorization: Basic hush1234' x",
            "curl -H \"X-Api-Key: hush\" x",
            "export DB_PASSWORD='one hush two'",
            r#"{\"access_token\":\"hush1234\"}"#,
            "https://x.example/?a=1&api_key=hush&b=2",
            "postgres://me:hush@db/x",
            "curl -u me:hush x",
            "tool --api-key hush",
            "my key is hush-1234-abcd, thanks",
            "密码是hush1234，谢谢",
            "密钥：hush",
            "a /hush\"word, \"/hush\\\"word\", %2Fhush%22word",
            "mysql -uroot -phush db",
            "password=$hush2024",
            r#"{"password": "$2y$10$hush"}"#,
            "mysql -p'$ecret!hush' db",
            "curl -u me:$3hush x",
            "sshpass -p hush ssh x",
            "redis-cli -h db -a hush",
            "aws configure set aws_secret_access_key wJalrXUtnF/hush/bPxRfiCYEXAMPLEKEY",
            "machine x login me password hush",
            "<password>hush</password>",
            r#"{"password": ["hush"]}"#,
            r#"{"password": "abc\"hush"}"#,
            r#"{"auth": "aHVzaDphush=="}"#,
            r#"{"text": "a\nsk-hush-abcdefghijklmnop"}"#,
            "Cookie: a=\"x\"; sid=hush",
            "SECRET_KEY_BASE=hush",
            "API_KEY_2=hush",
            "user=me pass=hush",
            "password => \"hush\"",
            "password:\n  hush",
            "**Password:** hush",
            "| password | hush |",
            "https://hushtoken@git.example/x",
            "\x1b[1mpassword\x1b[0m: hush",
            "MIIEvQIBADAN/gkqhkiG9w0BAQEFAAS/hush/wggSjAgEAAoIBAQC/VJTUt9Us8c",
            "sk-test-hush-abcdefghijkl",
            "abc_9fK2hush8Lq0Zx7Vb3Nm5Tt1",
            "-----BEGIN RSA PRIVATE KEY-----\nhush",
        ] {
            assert!(
                !redactor.redact(text).contains("hush"),
                "{}",
                redactor.redact(text)
            );
            assert!(!redactor.secrets_in(text).is_empty(), "{text}");
        }
        assert_eq!(redactor.redact("a correct horse b"), "a [redacted] b");
    }

    #[test]
    fn a_word_or_code_after_a_label_is_no_secret_of_a_skill() {
        let redactor = redactor();
        for text in [
            "Sort key: team name.",
            "**Primary key:** `customer_id`",
            "Second pass: check the totals. Hotkey: Enter",
            r#"{"sortKey": "createdAt"}"#,
            "sorted(rows, key=lambda row: row.team)",
            "token = os.environ[\"TOKEN\"]\npassword = getpass()",
            "Issue key: PROJ-123. Cache key: user/date. The sort key is address2",
            "report --sort-key name; Grouping key: customerId; Hotkey: Ctrl+Shift+P",
            "Password: never write it down. API key: stored in the vault. Token: none",
            "api_key: YOUR_API_KEY\ntoken = args.token\n密码：从保险库读取",
            "Use Bearer authentication.\nAuthorization: required for all calls",
        ] {
            assert_eq!(redactor.secrets_in(text), [""; 0], "{text}");
            assert_eq!(redactor.excerpt_of_skill(text, 200), text);
        }
        for text in [
            "API key: swordfish",
            "MAPS_KEY=swordfish",
            "Sort key: hunter22",
            "key: xKqZpLmWvB",
            "Sort key: correct horse",
            "db pass: swordfish",
            "curl localhost/a?key=swordfish",
            "key: deadbeefcafebabe",
            "Deploy key: swordfish",
            "tool --api-key swordfish",
            "Password: readme2027",
            "Stripe key: live_4242",
        ] {
            assert!(!redactor.secrets_in(text).is_empty(), "{text}");
        }
    }

    #[test]
    fn what_explains_a_failure_stays() {
        let redactor = redactor();
        for text in [
            "curl: (7) Failed to connect to 127.0.0.1 port 9100",
            "the token is expired; KeyError: 'city'",
            "mkdir -p out && mysql -P 3307 -p db; ssh -p 2222 x; git clone ssh://git@git.example/x",
            "bypass=true; 3 passed; max_tokens=4096; Password:\nSorry, try again.",
            "API_KEY=$WEATHER_KEY ./run.sh -H \"Authorization: Bearer $T\"",
            "token=$apiToken; key=$KEY_2; mkdir -p $OUT/v2; password=$(cat x)",
            "/tmp/b090592d-6e25-4c61-9bd0-14b36b82701d/天气.csv",
        ] {
            assert_eq!(redactor.redact(text), text);
        }
    }

    #[test]
    fn no_cut_leaves_a_piece_of_a_key() {
        let redactor = redactor();
        let key = format!("ghp_{}", "Q7".repeat(20));
        for before in 0..150 {
            let excerpt = redactor.excerpt(
                &format!(
                    "{} {key} {}",
                    "天".repeat(before / 3),
                    "x ".repeat(75 - before / 2)
                ),
                100,
            );
            assert!(!excerpt.contains(['Q', '7']), "{excerpt}");
        }
    }
}
