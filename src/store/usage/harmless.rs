//! Tells a word or a piece of code from a secret, where only the label before it made it look like one.

use std::sync::LazyLock;

use regex::Regex;

/// Enough for a label and the word before it.
const LABEL_BYTES: usize = 60;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// Labels with an everyday meaning: a sort key, a function's signature, a second pass.
static EVERYDAY_LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?ix-u)
        ( [?&]?[a-z]*[\x20_-]?(?:key|signature)
        | (?:first|second|third|last|final|next|each|one|single|quick)[\x20-]pass )
        (?:["'*`]*[\x20\t]*[:=]|\x20is\x20|\x20)[\s*"'`\[]*$"#,
    )
});
/// What makes one of those a credential again.
static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix-u)^[?&]|(?:api|app)[\x20_-]?key|access|secret|priv|auth|licen[cs]e|crypt|signing|master|admin|account|client
        |service|session|deploy|wifi|wpa|ssh|(?-i:KEY)",
    )
});
/// The key of a record, which may have a number in it.
static RECORD_KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)^(?:sort|primary|foreign|partition|group|join|lookup|unique|row|record|dedup|cache|issue|project|hot|shortcut)",
    )
});
/// Words and names, with no digit and no jumble of capitals.
static WORDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^[(`]?(?:(?:[A-Za-z][a-z]{0,13}(?:[A-Z][a-z]{1,12}){0,3}|[A-Z]{2,12}|[^\x00-\x7f]+)(?:[ _.,:;/+)\]}*`-]+|$)){1,4}$",
    )
});
/// `PROJ-123`, `address2`, `2027-01`.
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^`?(?:[A-Za-z_]{1,16}(?:[_-][0-9]{1,5}|[0-9])|[0-9]{4}(?:-[0-9]{2}){1,2})[.,;)`]*$")
});
/// A call or a look-up, which fetches a value and does not hold it.
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)^(?: [a-z_][A-Za-z_.]*[(\[](?:[A-Za-z_.]*|[0-9])[()\[\],;]*(?:\.[a-z]+\(\))*
        | (?:self|this|args|options|config|settings|process\.env)\.[A-Za-z_.]+[),;]* )$",
    )
});
/// How a sentence about a secret begins, or a name that stands in for one.
static ABOUT_A_SECRET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)^[(`]?(?:
        (?i-u:none|null|true|false|required|optional|never|only|your|their|this|that|from|read|stored|kept|taken|found
            |provided|given|needed|same|leave|check|enter|look|there|every|each|when|what|must|used
            |returned|generated|issued|created|obtained|string|authentication|authorization)
        | (?:[A-Z]+_)+(?:KEY|TOKEN|SECRET|PASSWORD) | (?i-u:your(?:[_-][a-z]+)+) | (?:从|见|请|由|在|无需|不要)\D*
        )(?:[.,:;)`]*|(?:\x20[A-Za-z.,;]+)+)$",
    )
});

/// `before` is all the text that comes before `value`.
pub fn is_harmless(before: &str, value: &str) -> bool {
    let before = &before[before.floor_char_boundary(before.len().saturating_sub(LABEL_BYTES))..];
    let is_code = before.trim_end().ends_with(['=', ':']) && CODE.is_match(value);
    let is_everyday = EVERYDAY_LABEL.captures(before).is_some_and(|found| {
        let label = &found[1];
        let is_plain =
            WORDS.is_match(value) || (RECORD_KEY.is_match(label) && NUMBERED.is_match(value));
        is_plain && !CREDENTIAL.is_match(label)
    });
    is_code || is_everyday || ABOUT_A_SECRET.is_match(value)
}
