//! Which files hold secrets, by their name or by their content.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::{Result, decode};
use crate::settings::{Globs, Settings};

/// A file of credentials is short. A longer one is data that happens to have such a key.
const LONGEST_CREDENTIALS: usize = 32 * 1024;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// What people, editors and file managers add to the name of a copy.
static COPY_MARK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^copy of |[ _-]*(?:副本|拷贝)| ?\([0-9]+\)|[ _-]+copy(?: [0-9]+)?|(?:[._ -](?:bak|backup|old|orig|save|[0-9]+)|~)+$",
    )
});
/// The header and some of the key, so that a text which only mentions the header is none.
static PRIVATE_KEY: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
    regex::bytes::Regex::new(
        r"(?-u)-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr]|[A-Za-z-]+: [^\n]*\n)*[A-Za-z0-9+/]{40}|PuTTY-User-Key-File-[0-9]: \S+\s+Encryption|AGE-SECRET-KEY-1[A-Z0-9]{50}",
    )
    .expect("a valid pattern")
});
static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:export +)?([A-Za-z_][A-Za-z0-9_]*)=(.*)$"));
static SECRET_VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i-u)(?:passw(?:or)?d|_pass|_pwd|secret|token|_key|apikey)(?:_?[0-9]+)?$")
});
/// In JSON, YAML, TOML or INI.
static SECRET_SETTING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?i-u:password|secret|(?:api|access|secret|private)[_-]?key|(?:access|refresh|auth|api|bot)[_-]?token)["']?[ \t]*[:=][ \t]*["']?([!#-&(-+\--~]{10,})"#,
    )
});
/// A line of `.git-credentials`, `.netrc` or `.pgpass`, or a variable with a database's address.
static LOGIN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^(?:[A-Z_]+=["']?)?[a-z+]+://[^ /:@]*:([^ /@]+)@[^ ]+$|^machine [^ ]+ login [^ ]+ password ([^ ]+)$|^[^ :]+:(?:[0-9]{4,5}|\*):[^ :]+:[^ :]+:([^ ]+)$"#,
    )
});
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)^[$<{\[%/~]|^https?:|\.\.\.|\*\*\*|xxx|your|example|sample|placeholder|change[_-]?me|replace|dummy|test|fake|_here|-here|^pass(?:word)?$|^secret$|^[a-z_]*_(?:key|token|secret|password)$",
    )
});

pub struct Privacy {
    private: Globs,
    public: Globs,
}

impl Privacy {
    pub fn new(settings: &Settings) -> Result<Self> {
        let globs = |list: &[String]| {
            let lower: Vec<String> = list.iter().map(|glob| glob.to_lowercase()).collect();
            Globs::new(&lower, &settings.origin)
        };
        Ok(Self {
            private: globs(&settings.scan.private)?,
            public: globs(&settings.scan.not_private)?,
        })
    }

    /// Whether a file or folder has a private name, or is named as a copy of one.
    pub fn by_name(&self, relative: &str) -> bool {
        let lower = relative.to_lowercase();
        let path = Path::new(&lower);
        let name = lower.rsplit('/').next().unwrap_or(&lower);
        let original = path.with_file_name(&*COPY_MARK.replace_all(name, ""));
        let names = [path, &original];
        names.iter().any(|name| self.private.matches(name))
            && !names.iter().any(|name| self.public.matches(name))
    }

    /// Whether a file is a `.env`, a list of logins, or settings with a password, under whatever name.
    pub fn by_content(&self, relative: &str, bytes: &[u8]) -> bool {
        if bytes.len() > LONGEST_CREDENTIALS {
            return false;
        }
        let lower = relative.to_lowercase();
        if self.public.matches(Path::new(&lower)) {
            return false;
        }
        let text = decode::decode(bytes).0;
        is_list_of_secrets(&text) || (is_settings_file(&lower) && has_secret_setting(&text))
    }
}

pub fn holds_private_key(bytes: &[u8]) -> bool {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]);
    let starts_as_one = head.trim_start().starts_with(['-', '{'])
        && head.contains("-----BEGIN")
        && head.contains("PRIVATE KEY-----");
    let is_utf16 = matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
    starts_as_one
        || PRIVATE_KEY.is_match(bytes)
        || (is_utf16 && PRIVATE_KEY.is_match(decode::decode(bytes).0.as_bytes()))
}

fn is_real(value: &str) -> bool {
    value.len() >= 6 && value.is_ascii() && !PLACEHOLDER.is_match(value)
}

/// Nothing but variables and logins, of which one has a secret's value.
fn is_list_of_secrets(text: &str) -> bool {
    let mut has_secret = false;
    for line in text.lines().map(str::trim) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        if let Some(login) = LOGIN.captures(line) {
            let mut passwords = login.iter().skip(1).flatten();
            has_secret |= passwords.any(|password| is_real(password.as_str()));
        } else if let Some(variable) = VARIABLE.captures(line) {
            let value = variable[2].split(" #").next().unwrap_or(&variable[2]);
            has_secret |= SECRET_VARIABLE.is_match(&variable[1])
                && is_real(value.trim().trim_matches(['"', '\'']));
        } else {
            return false;
        }
    }
    has_secret
}

fn is_settings_file(lower: &str) -> bool {
    let extension = Path::new(lower).extension().and_then(|it| it.to_str());
    matches!(
        extension,
        None | Some("json" | "yaml" | "yml" | "toml" | "ini" | "cfg" | "conf" | "properties")
    )
}

fn has_secret_setting(text: &str) -> bool {
    let looks_random = |value: &str| {
        let inner_capitals = value.chars().skip(1).filter(char::is_ascii_uppercase);
        let is_mixed = inner_capitals.count() >= 4 && value.contains(char::is_lowercase);
        let has_digit = value.contains(|c: char| c.is_ascii_digit());
        is_mixed || (has_digit && value.contains(char::is_alphabetic))
    };
    // A script may have no extension.
    !text.starts_with("#!")
        && SECRET_SETTING
            .captures_iter(text)
            .any(|setting| is_real(&setting[1]) && looks_random(&setting[1]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn privacy() -> Privacy {
        Privacy::new(&Settings::with("")).unwrap()
    }

    #[test]
    fn secrets_and_their_copies_are_known_by_name_and_templates_are_not_secrets() {
        let privacy = privacy();
        for path in [
            ".env",
            "conf/.ENV.local",
            "prod.env",
            "certs/Server.KEY",
            ".ssh",
            "id_ed25519",
            "credentials.json",
            ".env copy 2",
            ".env - 副本",
            ".env-prod",
            "prod.env.bak",
            "server.key.old",
            "token (1).json",
            ".netrc.2024-01-02",
        ] {
            assert!(privacy.by_name(path), "{path}");
        }
        for path in [
            ".env.example",
            ".env-sample",
            "scripts/keys.py",
            "docs/environment.md",
            "vite.env.ts",
            "ad-copy.md",
        ] {
            assert!(!privacy.by_name(path), "{path}");
        }
    }

    #[test]
    fn credentials_are_known_under_any_name_and_placeholders_are_none() {
        let privacy = privacy();
        for (path, text) in [
            (
                "notes.txt",
                "# prod\nHOST=db\nexport DB_PASSWORD='hushhush'\n",
            ),
            ("logins", "https://me:hushhush@git.invalid\n"),
            ("db.txt", "db:5432:app:me:hushhush\n"),
            ("app.json", r#"{"client_secret": "h7ush9hush2"}"#),
            ("app.yml", "db:\n  password: h7ush9hush2\n"),
        ] {
            assert!(privacy.by_content(path, text.as_bytes()), "{path}");
        }
        for (path, text) in [
            ("vars.txt", "API_KEY=your-key-here\nMAX_TOKENS=100000\n"),
            ("run.sh", "TOKEN=$OTHER_TOKEN\n"),
            ("a.example", "DB_PASSWORD=hushhush\n"),
            (
                "app.json",
                r#"{"api_key": "${WEATHER_KEY_2}", "password": "required"}"#,
            ),
        ] {
            assert!(!privacy.by_content(path, text.as_bytes()), "{path}");
        }
    }

    #[test]
    fn a_private_key_is_found_anywhere_but_a_mention_is_none() {
        let header = ["-----BEGIN RSA PRIVATE", "KEY-----"].join(" ");
        let late = format!(
            "{}{header}\nProc-Type: 4,ENCRYPTED\n\n{}",
            "x\n".repeat(9000),
            "Ab1".repeat(20)
        );
        assert!(holds_private_key(late.as_bytes()));
        assert!(!holds_private_key(
            format!("Look for `{header}` in files.").as_bytes()
        ));
    }
}
