//! Turns a report into messages that fit, and that no chat service reads as a mention, markup or a directive.

use crate::text::escape;

/// Swaps each character that could be syntax for its full-width twin, which reads the same. Escapes would not do:
/// every service has its own, and behind a command or OpenClaw the service is unknown.
pub fn defuse(text: &str) -> String {
    let chars: Vec<char> = escape::terminal(text).chars().collect();
    let is_syntax = |at: usize, c: char| {
        let before = &chars[..at];
        let next = chars.get(at + 1).copied().unwrap_or(' ');
        let previous = before.last().copied().unwrap_or(' ');
        match c {
            '@' | '<' | '>' | '[' | ']' | '*' | '`' | '|' | '\\' => true,
            '_' => !(previous.is_alphanumeric() && next.is_alphanumeric()),
            '~' => !(previous.is_whitespace() && next == '/'),
            '&' => next == '#' || next.is_ascii_alphabetic(),
            '#' => next == '#' || next.is_whitespace(),
            // OpenClaw attaches the file that follows `MEDIA:`.
            ':' => before
                .iter()
                .rev()
                .take(5)
                .map(char::to_ascii_lowercase)
                .eq("media".chars().rev()),
            _ => false,
        }
    };
    let wide = |c: char| char::from_u32(u32::from(c) + 0xFEE0).unwrap_or(' ');
    chars
        .iter()
        .enumerate()
        .map(|(at, &c)| if is_syntax(at, c) { wide(c) } else { c })
        .collect()
}

/// The longest start of `text` whose `size` is within `most` bytes, and the rest. It ends at a line's end, unless
/// one line is too long by itself.
pub fn split(text: &str, most: usize, size: impl Fn(&str) -> usize) -> (&str, &str) {
    let text = text.trim_start_matches('\n');
    if size(text) <= most {
        return (text, "");
    }
    let ends: Vec<usize> = text
        .char_indices()
        .map(|(at, c)| at + c.len_utf8())
        .take(most)
        .collect();
    let fitting = ends.partition_point(|&end| size(&text[..end]) <= most);
    let end = ends
        .get(fitting.saturating_sub(1))
        .copied()
        .unwrap_or(text.len());
    let (part, rest) = text.split_at(text[..end].rfind('\n').unwrap_or(end));
    (part.trim_end_matches('\n'), rest.trim_start_matches('\n'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn syntax_is_defused_and_ordinary_text_is_not() {
        assert_eq!(
            defuse("<!here> @all [[a]] _b_ &#64; x\\nMedia:/y"),
            "＜!here＞ ＠all ［［a］］ ＿b＿ ＆#64; x＼nMedia：/y"
        );
        let ordinary = "- my_skill: 天气 & more (2)\n- Guides: ~/guides --root x";
        assert_eq!(defuse(ordinary), ordinary);
    }

    #[test]
    fn a_split_is_at_a_line_end_or_else_between_characters() {
        assert_eq!(split("ab\ncd\n\nefgh", 9, str::len), ("ab\ncd", "efgh"));
        assert_eq!(split("天气预报\nx", 7, str::len), ("天气", "预报\nx"));
        assert_eq!(split("abc", 3, str::len), ("abc", ""));
    }
}
