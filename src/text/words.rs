//! Words and sentences in English and Chinese.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{2FA1F}')
}

/// A letter or digit of a script that puts spaces between its words.
pub fn is_spaced_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || (c < '\u{2E80}' && c.is_alphanumeric())
}

/// Text in the form that is compared: each spaced word lower-cased, stemmed and put in `<>`,
/// other scripts as they are, and `|` where punctuation ends a phrase.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len() + text.len() / 4);
    let mut start = None;
    for c in text.chars().chain([' ']) {
        if is_spaced_word(c) {
            start.get_or_insert_with(|| {
                folded.push('<');
                folded.len()
            });
            if c.is_ascii() {
                folded.push(c.to_ascii_lowercase());
            } else {
                folded.extend(c.to_lowercase());
            }
            continue;
        }
        if let Some(start) = start.take() {
            stem(&mut folded, start);
            folded.push('>');
        }
        match c {
            ' ' | '-' | '_' | '.' | '/' | '\'' | '’' | '*' | '`' | '&' | '+' => {}
            _ if !c.is_ascii() && (is_han(c) || c.is_alphanumeric()) => folded.push(c),
            _ if !folded.is_empty() && !folded.ends_with('|') => folded.push('|'),
            _ => {}
        }
    }
    folded.truncate(folded.trim_end_matches('|').len());
    folded
}

/// Strips inflection only. A full stemmer also joins words such as "community" and "communication".
fn stem(text: &mut String, start: usize) {
    let word = &text[start..];
    if word.len() < 4 || !word.is_ascii() || matches!(word, "news" | "marketing") {
        return;
    }
    if word.len() > 4 && (word.ends_with("ies") || word.ends_with("ied")) {
        text.replace_range(text.len() - 3.., "y");
        return;
    }
    if word.ends_with('s')
        && !word.ends_with("ss")
        && !word.ends_with("us")
        && !word.ends_with("sis")
    {
        text.pop();
    }
    let word = &text[start..];
    // Short roots keep their endings, or "booking" would be "book" and "coding" "cod".
    match word
        .strip_suffix("ing")
        .or_else(|| word.strip_suffix("ed"))
        .map(str::as_bytes)
    {
        Some(root @ [.., a, b]) if root.len() >= 5 => {
            let doubled = a == b && !matches!(b, b'l' | b's' | b'f');
            text.truncate(start + root.len() - usize::from(doubled));
        }
        _ if word.len() >= 6 && word.ends_with('e') => drop(text.pop()),
        _ if word.ends_with("xe") => drop(text.pop()),
        _ => {}
    }
}

/// The terms of folded text: its words, and each two neighbouring characters of unspaced scripts.
pub fn terms(folded: &str) -> impl Iterator<Item = &str> {
    let mut rest = folded;
    std::iter::from_fn(move || {
        loop {
            if let Some((word, after)) = rest
                .strip_prefix('<')
                .and_then(|inside| inside.split_once('>'))
            {
                rest = after;
                return Some(word);
            }
            let mut chars = rest.chars();
            let first = chars.next()?;
            let here = rest;
            rest = chars.as_str();
            if let Some(second) = chars
                .next()
                .filter(|second| !first.is_ascii() && !second.is_ascii())
            {
                return Some(&here[..first.len_utf8() + second.len_utf8()]);
            }
        }
    })
}

/// Splits after sentence ends and at line breaks, but not inside quotation marks or brackets.
pub fn sentences(text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    let mut quoted = false;
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        match c {
            '(' | '（' | '“' | '「' => depth += 1,
            ')' | '）' | '”' | '」' => depth = depth.saturating_sub(1),
            '"' => quoted = !quoted,
            _ => {}
        }
        let outside = depth == 0 && !quoted;
        let next = text[end..].chars().next();
        let ends = match c {
            '。' | '！' | '？' => outside,
            '.' | '!' | '?' => {
                let abbreviated = ["e.g", "i.e", " vs", " Dr", " Mr", " St", "U.S"]
                    .iter()
                    .any(|a| text[..at].ends_with(a));
                outside
                    && !abbreviated
                    && next.is_none_or(|next| next.is_whitespace() || is_han(next))
            }
            // A wrapped line goes on; a blank line or a list item does not.
            '\n' => matches!(next, Some('\n' | '-' | '*')),
            _ => false,
        };
        if ends {
            parts.push(text[start..end].trim());
            (start, depth, quoted) = (end, 0, false);
        }
    }
    parts.push(text[start..].trim());
    parts.retain(|part| !part.is_empty());
    parts
}

/// The stretches of `text` between quotation marks of any style.
pub fn quotations(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut open: Option<(usize, char)> = None;
    let mut previous = ' ';
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        // A single quote beside a letter is an apostrophe.
        let apostrophe = matches!(c, '\'' | '’')
            && text[end..].starts_with(|next: char| next.is_ascii_alphabetic());
        open = match (open, c) {
            (Some((start, close)), _)
                if (c == close || (close == '”' && c == '"')) && !apostrophe =>
            {
                found.push(text[start..at].trim());
                None
            }
            (None, '"') => Some((end, '"')),
            (None, '\'') if !is_spaced_word(previous) => Some((end, '\'')),
            (None, '“') => Some((end, '”')),
            (None, '‘') => Some((end, '’')),
            (None, '「') => Some((end, '」')),
            (None, '『') => Some((end, '』')),
            _ => open,
        };
        previous = c;
    }
    found.retain(|quotation| !quotation.is_empty());
    found
}

pub fn capitalise(text: &str) -> String {
    let mut chars = text.chars();
    chars
        .next()
        .map(|first| first.to_uppercase().chain(chars).collect())
        .unwrap_or_default()
}

/// At most `columns` wide, cut between words and ending in `…` if it was longer.
pub fn clip(text: &str, columns: usize) -> String {
    if text.width() <= columns {
        return text.to_owned();
    }
    let mut used = 0;
    let too_wide = |(_, c): &(usize, char)| {
        used += c.width().unwrap_or(0);
        used >= columns
    };
    let head = &text[..text
        .char_indices()
        .find(too_wide)
        .map_or(text.len(), |(at, _)| at)];
    let whole_words = head.trim_end_matches(is_spaced_word);
    let head = if whole_words.len() * 2 > head.len() {
        whole_words
    } else {
        head
    };
    format!(
        "{}…",
        head.trim_end_matches([' ', ',', '，', '、', ';', ':', '(', '（'])
    )
}

/// The line, from 1, that holds this byte.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text.as_bytes()[..offset.min(text.len())]
        .iter()
        .filter(|&&byte| byte == b'\n')
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inflections_fold_together() {
        assert_eq!(
            fold("Schedules searches planning summaries"),
            fold("scheduling search plans summary")
        );
        assert_ne!(fold("booking"), fold("book"));
        assert_eq!(
            terms(&fold("PDF files：查天气")).collect::<Vec<_>>(),
            ["pdf", "file", "查天", "天气"]
        );
    }

    #[test]
    fn sentences_end_outside_quotes_only() {
        let text = "Uses Node.js, e.g. v20. Say \"Done. Next?\" to go on. 查天气。很快";
        assert_eq!(
            sentences(text),
            [
                "Uses Node.js, e.g. v20.",
                "Say \"Done. Next?\" to go on.",
                "查天气。",
                "很快"
            ]
        );
    }

    #[test]
    fn apostrophes_are_not_quotation_marks() {
        assert_eq!(
            quotations("the user's words 'what's up' or “查天气”"),
            ["what's up", "查天气"]
        );
    }
}
