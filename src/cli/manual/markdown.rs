//! Turns the code's own words into Markdown.

/// One line that shows `text` as it is written, apart from its `code`.
pub fn prose(text: &str) -> String {
    let mut line = String::new();
    let mut is_code = false;
    let words: Vec<&str> = text.split_whitespace().collect();
    for character in words.join(" ").chars() {
        match character {
            '`' => is_code = !is_code,
            '<' | '*' | '~' | '\\' if !is_code => line.push('\\'),
            _ => {}
        }
        line.push(character);
    }
    line
}

/// Help and messages have no full stop, and a message has no capital.
pub fn sentence(text: &str) -> String {
    let mut sentence = prose(text);
    if let Some(first) = sentence.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    if !sentence.ends_with('.') {
        sentence.push('.');
    }
    sentence
}

pub fn table<const N: usize>(headings: [&str; N], rows: &[[String; N]]) -> String {
    let mut lines = vec![
        format!("| {} |", headings.join(" | ")),
        format!("|{}", "---|".repeat(N)),
    ];
    for row in rows {
        let cells = row.each_ref().map(|cell| cell.replace('|', "\\|"));
        lines.push(format!("| {} |", cells.join(" | ")));
    }
    lines.join("\n")
}
