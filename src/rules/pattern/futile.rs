//! Says why a rule could never report anything, which would otherwise look like a clean library.

use super::possible::{self, can_match};
use super::scope::Scope;
use crate::base::Text;
use crate::settings::rules::RuleEntry;
use crate::text::matcher::Matcher;
use crate::text::words;

/// What `\b` is in TOML's double quotes.
const BACKSPACE: char = '\u{8}';

/// The cause and the fix. A rule of which any part can match has none.
pub fn why(entry: &RuleEntry, matcher: &Matcher, scopes: &[Scope]) -> Option<Text> {
    of_pattern(entry, scopes)
        .or_else(|| of_exception(entry, matcher))
        .or_else(|| of_files(entry, scopes))
}

/// What is probably a mistake in a rule that does report something.
pub fn doubt(entry: &RuleEntry) -> Option<Text> {
    let id = &entry.id;
    let scopes = entry.scope_names();
    if !entry.files.is_empty() && !scopes.contains(&"files") {
        return Some(text!(
            "in the rule `{id}`, `files` matches nothing, since `scope` leaves supporting files out. Add \"files\" to `scope`.",
            "规则 `{id}` 的 `scope` 不含附属文件，因此 `files` 不起作用。请在 `scope` 中加入 \"files\"。"
        ));
    }
    let regex = possible::parse(entry.regex.as_ref()?)?;
    let properties = regex.properties();
    let always_matches = properties.minimum_len() == Some(0) && properties.look_set().is_empty();
    let asks_for_presence = entry.required
        && scopes
            .iter()
            .all(|scope| scope.starts_with("frontmatter.") || ["files", "code"].contains(scope));
    (always_matches && !asks_for_presence).then(|| {
        text!(
            "the regex of the rule `{id}` matches the empty text, and so every skill. Look for a stray `|`, or a `*` that should be `+`.",
            "规则 `{id}` 的正则表达式能匹配空文本，因此会匹配所有 Skill。请检查是否多了 `|`，或把 `+` 写成了 `*`。"
        )
    })
}

fn phrases(entry: &RuleEntry) -> impl Iterator<Item = &str> {
    let trimmed = entry.phrases.iter().map(|phrase| phrase.trim());
    trimmed.filter(|phrase| !phrase.is_empty())
}

fn of_pattern(entry: &RuleEntry, scopes: &[Scope]) -> Option<Text> {
    if phrases(entry).next().is_some() || entry.steps.is_some() {
        return None;
    }
    let Some(written) = &entry.regex else {
        return (!entry.phrases.is_empty()).then(|| {
            text!(
                "its phrases are blank. Write the words to look for.",
                "它的 phrases 都是空白。请写上要查找的词。"
            )
        });
    };
    let regex = possible::parse(written)?;
    if !can_match(&regex, &[]) {
        return Some(text!(
            r"no text fits its regex. Look for a `^`, `$` or `\b` that cannot hold where it stands; a literal dollar sign is `\$`.",
            r"没有文本符合它的正则表达式。请检查 `^`、`$` 或 `\b` 的位置；字面的美元符号要写成 `\$`。"
        ));
    }
    let was_meant_as_boundary =
        written.contains(BACKSPACE) && written.contains(char::is_alphanumeric);
    if was_meant_as_boundary && !can_match(&regex, &[BACKSPACE]) {
        return Some(text!(
            r"in double quotes, `\b` is a backspace. Write the regex in 'single quotes'.",
            r"双引号中的 `\b` 是退格符。请用单引号书写正则表达式。"
        ));
    }
    let reads_only_lines = scopes
        .iter()
        .all(|scope| matches!(scope, Scope::All | Scope::Body | Scope::Prose | Scope::Code));
    (reads_only_lines && !can_match(&regex, &['\r'])).then(|| {
        text!(
            r"every line ending is read as `\n`. Leave `\r` out of the regex.",
            r"所有换行都按 `\n` 读取。请去掉正则表达式中的 `\r`。"
        )
    })
}

fn of_exception(entry: &RuleEntry, matcher: &Matcher) -> Option<Text> {
    let unless = entry.unless.as_deref()?;
    // With `^` or `\b` in it, what it excuses depends on the text around a match.
    let ignores_context = possible::parse(unless)?.properties().look_set().is_empty();
    let is_excused = |phrase: &str| {
        let spellings = [
            phrase.to_lowercase(),
            phrase.to_uppercase(),
            words::capitalise(phrase),
        ];
        ignores_context
            && spellings
                .iter()
                .all(|text| matcher.find(text).next().is_none())
    };
    let excuses_regex = entry.regex.as_deref().is_none_or(|regex| {
        let is_never_empty =
            possible::parse(regex).is_some_and(|regex| regex.properties().minimum_len() > Some(0));
        is_never_empty && (regex == unless || [".", ".*", ".+"].contains(&unless))
    });
    let has_words = entry.regex.is_some() || !entry.phrases.is_empty();
    (has_words && excuses_regex && phrases(entry).all(is_excused)).then(|| {
        text!(
            "`unless` excuses every match. Make it name the words around an allowed use.",
            "`unless` 排除了所有匹配。请让它写明允许的用法前后的文字。"
        )
    })
}

fn of_files(entry: &RuleEntry, scopes: &[Scope]) -> Option<Text> {
    let is_outside =
        |glob: &String| glob.is_empty() || glob.starts_with('/') || glob.starts_with("../");
    let reads_only_files = scopes.iter().all(|scope| matches!(scope, Scope::Files));
    (reads_only_files && !entry.files.is_empty() && entry.files.iter().all(is_outside)).then(|| {
        text!(
            "`files` names nothing inside a skill's folder. Write globs such as `scripts/*.sh`; `paths` chooses skills by their place.",
            "`files` 没有指向 Skill 文件夹内的文件。请写成 `scripts/*.sh` 这样的通配模式；按位置选择 Skill 请用 `paths`。"
        )
    })
}
