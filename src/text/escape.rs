//! Keeps a skill's text text, wherever it is put.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, utf8_percent_encode};

/// Control codes, and the invisible characters that reorder or hide text.
fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200B}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FEFF}' | '\u{E0000}'..='\u{E007F}')
}

/// One line, with single spaces and nothing that a terminal would act on.
pub fn line(text: &str) -> String {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    if is_plain && !text.contains("  ") {
        return text.trim().to_owned();
    }
    let mut result = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !result.is_empty() {
            result.push(' ');
        }
        result.extend(word.chars().filter(|&c| !is_unsafe(c)));
    }
    result
}

/// Several lines for a terminal; what was unsafe shows as U+FFFD.
pub fn terminal(text: &str) -> Cow<'_, str> {
    let banned = |c: char| !matches!(c, ' '..='~' | '\n' | '\t') && is_unsafe(c);
    if text.chars().any(banned) {
        text.replace(banned, "\u{FFFD}").into()
    } else {
        text.into()
    }
}

/// The same JSON, with what is unsafe written as escapes.
pub fn json(json: &str) -> String {
    let mut result = String::with_capacity(json.len());
    for c in json.chars() {
        if is_unsafe(c) && c != '\n' {
            for unit in c.encode_utf16(&mut [0; 2]) {
                result += &format!("\\u{unit:04x}");
            }
        } else {
            result.push(c);
        }
    }
    result
}

/// Text for a web page.
pub fn html(text: &str) -> String {
    handlebars::html_escape(&terminal(text))
}

/// One line of Markdown that shows as it reads, in a table cell too.
pub fn markdown(text: &str) -> String {
    let line = line(text);
    let is_markup = |byte: u8| b"<>&\\*_[]|`~".contains(&byte);
    if !line.starts_with(['#', '-', '+']) && !line.bytes().any(is_markup) {
        return line;
    }
    let chars: Vec<char> = line.chars().collect();
    let mut result = String::with_capacity(text.len());
    for (at, &c) in chars.iter().enumerate() {
        let word_at = |at: Option<usize>| {
            at.and_then(|at| chars.get(at))
                .is_some_and(|c| c.is_alphanumeric())
        };
        let next = chars.get(at + 1).copied();
        match c {
            '<' => result.push_str("&lt;"),
            '>' => result.push_str("&gt;"),
            '&' if next == Some('#') || is_entity(&chars[at + 1..]) => result.push_str("&amp;"),
            '_' if word_at(at.checked_sub(1)) && word_at(Some(at + 1)) => result.push(c),
            '\\' | '*' | '_' | '[' | ']' | '|' | '`' | '~' => result.extend(['\\', c]),
            '#' | '-' | '+' if at == 0 => result.extend(['\\', c]),
            _ => result.push(c),
        }
    }
    result
}

/// Whether these characters, after a `&`, would make it a named entity. Those in "Q&A" do not.
fn is_entity(rest: &[char]) -> bool {
    rest.iter().find(|c| !c.is_ascii_alphanumeric()) == Some(&';')
}

/// A file name as the target of a Markdown link. Chinese stays readable.
pub fn link_target(name: &str) -> String {
    const SAFE: &AsciiSet = &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'.');
    let mut target = String::with_capacity(name.len());
    for c in name.chars() {
        if c.is_alphanumeric() {
            target.push(c);
        } else {
            target.extend(utf8_percent_encode(c.encode_utf8(&mut [0; 4]), SAFE));
        }
    }
    target
}

/// A part of a file name: letters and digits, with one `-` for each run of anything else.
pub fn file_stem(text: &str) -> String {
    const MOST_CHARS: usize = 48; // at four bytes each, still within a 255-byte name
    let words: Vec<&str> = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let stem: String = words.join("-").chars().take(MOST_CHARS).collect();
    if stem.is_empty() {
        "skill".to_owned()
    } else {
        stem.trim_end_matches('-').to_owned()
    }
}

/// One word of a shell command that is shown to be copied.
pub fn shell(word: &str) -> String {
    let word = word.replace('\0', "");
    if cfg!(windows) {
        return powershell(&word);
    }
    shlex::try_quote(&word).map_or_else(|_| String::new(), Cow::into_owned)
}

/// Double quotes where they are enough, since `cmd.exe` and Git's shell read those too.
fn powershell(word: &str) -> String {
    const SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    if !word.contains(['"', '“', '”', '„', '$', '`']) && !word.ends_with('\\') {
        return format!("\"{word}\"");
    }
    let doubled = SINGLE_QUOTES.iter().fold(word.to_owned(), |word, &quote| {
        word.replace(quote, &format!("{quote}{quote}"))
    });
    format!("'{doubled}'")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_and_control_codes_become_text() {
        assert_eq!(
            markdown("a|b\n<img src=x> [c](d)\x1b[2J"),
            r"a\|b &lt;img src=x&gt; \[c\](d)\[2J"
        );
        assert_eq!(markdown("API_KEY & more"), "API_KEY & more");
        assert_eq!(markdown("Q&A &lt; &#60;"), "Q&A &amp;lt; &amp;#60;");
        assert_eq!(terminal("a\x1b]0;x\x07\n"), "a\u{FFFD}]0;x\u{FFFD}\n");
    }

    #[test]
    fn json_keeps_its_value_and_shows_what_is_invisible() {
        let name = "天\u{202E}a\u{E0041}\u{9B}";
        let escaped = json(&serde_json::to_string(name).unwrap());
        assert_eq!(escaped, r#""天\u202ea\udb40\udc41\u009b""#);
        assert_eq!(serde_json::from_str::<String>(&escaped).unwrap(), name);
    }

    #[test]
    fn a_word_stays_one_word_in_powershell() {
        assert_eq!(powershell("天气-2"), "天气-2");
        assert_eq!(powershell(r"C:\My Skills\a"), r#""C:\My Skills\a""#);
        assert_eq!(powershell("it's $(x)’"), "'it''s $(x)’’'");
        assert_eq!(powershell("a”; b"), "'a”; b'");
    }

    #[test]
    fn a_name_cannot_leave_its_file_name() {
        assert_eq!(file_stem("../../etc/pass wd"), "etc-pass-wd");
        assert_eq!(file_stem("|||"), "skill");
        assert!(file_stem(&"𠀀".repeat(300)).len() < 200);
        assert_eq!(link_target("07-报销 (旧).md"), "07-报销%20%28旧%29.md");
    }
}
