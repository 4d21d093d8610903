//! What a rule in TOML looks for in a text.

use std::ops::Range;

use super::hosts::Hosts;
use super::scope::Scope;
use super::{futile, replace};
use crate::base::{Result, Text};
use crate::settings::Origin;
use crate::settings::rules::RuleEntry;
use crate::text::matcher::Matcher;

pub struct Search {
    /// `phrases`, `regex` and `unless`.
    pub matcher: Matcher,
    hosts: Option<Hosts>,
}

impl Search {
    pub fn new(entry: &RuleEntry, scopes: &[Scope], origin: &Origin) -> Result<Self> {
        let id = &entry.id;
        let matcher = entry.matcher(origin)?;
        let objection =
            conflict(entry).or_else(|| replace::objection(entry.replace.as_ref()?, &matcher));
        if let Some(why) = objection {
            let problem =
                text!("the rule `{id}` cannot be used: {why}", "规则 `{id}` 无法使用：{why}"; why);
            return Err(origin.error(id, problem));
        }
        if entry.enabled != Some(false)
            && origin.has_string(id)
            && let Some(why) = futile::why(entry, &matcher, scopes)
        {
            let problem = text!("the rule `{id}` can match nothing: {why}", "规则 `{id}` 不可能匹配任何内容：{why}"; why);
            return Err(origin.error(id, problem));
        }
        let hosts = entry
            .allow_hosts
            .as_ref()
            .map(|allowed| Hosts::new(allowed, origin));
        Ok(Self {
            matcher,
            hosts: hosts.transpose()?,
        })
    }

    pub fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let strangers = self.hosts.iter().flat_map(|hosts| hosts.strangers(text));
        let strangers = strangers.filter(|range| !self.matcher.is_excepted(text, range));
        self.matcher.find(text).chain(strangers)
    }
}

/// Two keys of which one would have to be ignored.
fn conflict(entry: &RuleEntry) -> Option<Text> {
    let words = [
        ("phrases", !entry.phrases.is_empty()),
        ("regex", entry.regex.is_some()),
        ("steps", entry.steps.is_some()),
        ("required", entry.required),
        ("secret", entry.secret),
        ("replace", entry.replace.is_some()),
    ];
    let first_set = |keys: &[(&'static str, bool)]| {
        keys.iter().find(|(_, is_set)| *is_set).map(|(key, _)| *key)
    };
    let (one, other) = if entry.max_lines.is_some() {
        let more = [
            ("allow_hosts", entry.allow_hosts.is_some()),
            ("unless", entry.unless.is_some()),
        ];
        ("max_lines", first_set(&words).or(first_set(&more))?)
    } else if entry.allow_hosts.is_some() {
        ("allow_hosts", first_set(&words)?)
    } else if entry.required && entry.replace.is_some() {
        ("required", "replace")
    } else {
        return None;
    };
    Some(text!(
        "`{one}` does not go with `{other}`. Drop one, or write two rules.",
        "`{one}` 不能与 `{other}` 同用。请去掉一个，或拆成两条规则。"
    ))
}
