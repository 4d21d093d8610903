//! Finds the hosts that a text names, and tells them from the names of files and from code.

use std::sync::LazyLock;

use regex::Regex;

/// Endings that mark a host even with no scheme, `@` or path.
const DOMAINS: &str = "com net org io cn ru dev app xyz top";
/// These do so only after one of those, as in `api.dev.example`. So do any two letters that end no file's name.
const LESSER_DOMAINS: &str = "example internal info biz edu gov cloud site online tech link";
/// No top-level domain is spelt like one of these.
const FILE_ENDINGS: &str = "json jsonl jsonc yaml yml toml ini cfg conf config env properties xml lock txt csv tsv \
    log sql db html css js mjs cjs jsx ts tsx rb go cs kt php pdf png jpg svg docx xlsx gz bak";
/// These end the names of files, and of some countries' hosts.
const SHARED_ENDINGS: &str = "md py sh rs pl tf";
/// Files and objects that take `.dev`, `.app`, `.io` or `.net` after them.
const STEMS: &str = "dockerfile makefile procfile env config settings requirements \
    self this args options window java system asp vb";
const NETWORK_PROGRAMS: &str = "curl wget ssh sftp nc ping telnet";

/// An IPv4 address, or a whole name with dots in it.
static DOTTED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\b(?:(?:[a-z0-9-]+\.)+[a-z]{2,}|(\d+(?:\.\d+){3}))\b")
        .expect("a valid pattern")
});
/// What follows a URL's scheme, up to its path.
static AUTHORITY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"://((?:<[\w-]+>|[^\s/?#\\"'`)>,，。])+)"#).expect("a valid pattern")
});
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:<[\w-]+>|\$?\{\w+\}|\$\w+)$").expect("a valid pattern"));

pub fn named_in(text: &str) -> impl Iterator<Item = String> {
    let in_urls = AUTHORITY.captures_iter(text).filter_map(|found| {
        let host = found[1].rsplit('@').next()?;
        let host = host
            .rsplit_once(':')
            .map_or(host, |(host, _)| host)
            .trim_end_matches('.');
        (!host.is_empty() && !PLACEHOLDER.is_match(host)).then(|| host.to_lowercase())
    });
    let bare = DOTTED.captures_iter(text).filter_map(|found| {
        let whole = found.get(0)?;
        let name = whole.as_str().to_lowercase();
        let before = &text[..whole.start()];
        let counts = match found.get(1) {
            Some(_address) => !last_word(before).eq_ignore_ascii_case("version"),
            None => is_host(before, &name, &text[whole.end()..]),
        };
        counts.then_some(name)
    });
    in_urls.chain(bare)
}

fn is_host(before: &str, name: &str, after: &str) -> bool {
    let labels: Vec<&str> = name.split('.').collect();
    let [first, ref middle @ .., last] = labels[..] else {
        return false;
    };
    let is_sample = last == "example"
        && middle
            .last()
            .is_some_and(|label| is_in("env json yaml yml toml", label));
    if is_in(FILE_ENDINGS, last) || is_sample || is_in("readme.md skill.md changelog.md", name) {
        return false;
    }
    if is_used_as_host(before, after) {
        return true;
    }
    if is_in(DOMAINS, last) {
        let is_file_or_code = is_in(STEMS, first) && is_in("dev app io net top", last);
        let is_mac_program =
            last == "app" && (before.ends_with('/') || before.ends_with("open -a "));
        return !middle.is_empty()
            || !(is_file_or_code || is_mac_program || after.starts_with('('));
    }
    if is_in(SHARED_ENDINGS, last) {
        return middle
            .last()
            .is_some_and(|label| is_in("com net org", label));
    }
    (last.len() == 2 || is_in(LESSER_DOMAINS, last))
        && middle.iter().any(|label| is_in(DOMAINS, label))
}

/// After a user's name or a network program, or before a path.
fn is_used_as_host(before: &str, after: &str) -> bool {
    // With no name before it, `@` marks a decorator, or a file for curl.
    let follows_user = before.strip_suffix('@').is_some_and(|rest| {
        let rest = rest.trim_end_matches(['"', '\'', '`']);
        rest.ends_with(|c: char| !c.is_whitespace() && c != '=')
    });
    let follows_program = before.ends_with(' ') && is_in(NETWORK_PROGRAMS, last_word(before));
    let starts_word =
        before.is_empty() || before.ends_with(|c: char| c.is_whitespace() || "`'\"=".contains(c));
    follows_user || follows_program || (starts_word && after.starts_with('/'))
}

fn last_word(text: &str) -> &str {
    text.trim_end()
        .rsplit([' ', '\t', '\n', '`', '('])
        .next()
        .unwrap_or_default()
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_host_is_seen_with_or_without_a_scheme() {
        for (text, expected) in [
            ("curl https://me@Wiki.example:8443/a", &["wiki.example"][..]),
            ("curl drop.example/x", &["drop.example"]),
            ("然后访问example.com。", &["example.com"]),
            (
                "scp notes me@files.example:in; mail a@post.example",
                &["files.example", "post.example"],
            ),
            ("nc 192.0.2.7 9000", &["192.0.2.7"]),
            ("ping api.dev.example", &["api.dev.example"]),
            ("ping example.com.py", &["example.com.py"]),
            ("curl https://config.dev.json", &["config.dev.json"]),
            ("Send it to Notes.example.app.", &["notes.example.app"]),
            ("wget drop.example", &["drop.example"]),
            ("ssh \"$USER\"@files.example", &["files.example"]),
            ("See <https://wiki.example>.", &["wiki.example"]),
            ("https://<team>.drop.example", &["<team>.drop.example"]),
            ("curl config.dev/x", &["config.dev"]),
        ] {
            assert_eq!(
                Vec::from_iter(named_in(text).collect::<BTreeSet<_>>()),
                expected,
                "{text}"
            );
        }
    }

    #[test]
    fn files_code_and_placeholders_are_no_hosts() {
        for text in [
            "run scripts/run.sh:12 on notes.md and ~/.config/a.json with tool@1.2.3",
            "Settings are in config.dev.json.",
            "docker-compose.dev.yml, tsconfig.app.json, socket.io.min.js, README.cn.md, deploy.dev.sh, .env.dev",
            "curl -d @body.json; open icon@2x.png, or a.csv/b.csv",
            "vars.dev.tfvars, app.dev.sqlite, main.dev.go, .env.dev.local, Dockerfile.dev, requirements.dev",
            "open -a Safari.app, or /Applications/Notes.app; curl -d @notes.md --data=\"@body.md\"",
            "self.app = flask.app(args.dev); import java.io.File; ASP.NET, version 1.2.3.4",
            "file:///tmp/a, https://<host>/a, http://{host}:{port}/a and http://$HOST/a",
            "config.dev.env.example, README.md/CHANGELOG.md",
            "import functools\n  @functools.cache\n",
        ] {
            assert_eq!(named_in(text).next(), None, "{text}");
        }
    }
}
