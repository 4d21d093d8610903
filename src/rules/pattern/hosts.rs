//! `allow_hosts`: finds the hosts of the URLs in a text, and holds them to a list.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::Result;
use crate::settings::Origin;
use crate::text::words::is_han;

/// A URL up to the end of its host. Schemes such as `file` and `obsidian` name no machine.
static URL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x)
        (?i-u:https?|wss?|ftps?|ssh|git|rsync) : (?:\\?/){2,}
        (?<user> [!-~&&[^/?\#\[\]"`]]* @ )?
        (?<host>
            \[ [0-9A-Fa-f:.]+ \]
          | (?: \*\. | <[\w-]+> )? (?: [\w.%$-] | \{+ [\w.\ -]* \}+ )+
            (?: [。．｡] [a-z0-9-]+ \. [a-z][a-z0-9.-]* )?
          | <[\w-]+>
        )
      | (?-u:\b) git@ (?<remote> [A-Za-z0-9.-]+ ) : [A-Za-z0-9~/_]"#;
    Regex::new(pattern).expect("the pattern is valid")
});

pub struct Hosts {
    exact: Vec<String>,
    /// Each with its leading dot.
    suffixes: Vec<String>,
}

impl Hosts {
    pub fn new(allowed: &[String], origin: &Origin) -> Result<Self> {
        let mut hosts = Self {
            exact: Vec::new(),
            suffixes: Vec::new(),
        };
        for written in allowed {
            let parent = written.strip_prefix("*.");
            let name = parent.unwrap_or(written);
            let Some(host) = canonical(name).filter(|host| is_plain(host)) else {
                let problem = text!(
                    "`allow_hosts` takes a host such as `example.com`, or `*.example.com` for those below it, with no scheme, port or path. Correct this entry.",
                    "`allow_hosts` 的每一项应是主机名（如 `example.com`），或表示其子域名的 `*.example.com`，不带协议、端口和路径。请修正这一项。"
                );
                return Err(origin.error(written, problem));
            };
            match parent {
                Some(_) => hosts.suffixes.push(format!(".{host}")),
                None => hosts.exact.push(host),
            }
        }
        Ok(hosts)
    }

    /// Where the text names a host that is not allowed.
    pub fn strangers<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let named = URL.captures_iter(text).flat_map(|url| {
            // In `https://a\@b` a browser goes to `a`, and curl to `b`.
            let for_browsers = url.name("user").and_then(|user| {
                let (before, _) = user.as_str().split_once('\\')?;
                let start = before.rfind('@').map_or(0, |at| at + 1);
                let name = before[start..].split(':').next()?;
                Some(user.start() + start..user.start() + start + name.len())
            });
            let host = url.name("host").or(url.name("remote"));
            for_browsers
                .into_iter()
                .chain(host.map(|host| host.range()))
        });
        named
            .map(|range| range.start..range.start + without_prose(&text[range]).len())
            .filter(|range| !range.is_empty() && !self.allows(&text[range.clone()]))
    }

    fn allows(&self, written: &str) -> bool {
        let host = canonical(written).unwrap_or_else(|| written.to_lowercase());
        self.exact.contains(&host) || self.suffixes.iter().any(|suffix| host.ends_with(suffix))
    }
}

/// As a client would look it up: in lower case and ASCII, with `%` escapes decoded.
fn canonical(name: &str) -> Option<String> {
    let host = url::Host::parse(name.trim_end_matches('.')).ok()?;
    Some(host.to_string())
}

fn is_plain(host: &str) -> bool {
    !host.starts_with('.') && !host.contains(['*', ',', '{', '$'])
}

/// Leaves out a sentence's full stop, and Chinese that follows the last label without a space.
fn without_prose(host: &str) -> &str {
    let host = host.trim_end_matches(['.', '_', '-']);
    let last_label = host.rfind('.').map_or(0, |dot| dot + 1);
    match host[last_label..].find(is_han) {
        Some(at) if (at > 0 || last_label == 0) && !host.ends_with(['>', '}']) => {
            &host[..last_label + at]
        }
        _ => host,
    }
}
