//! `.env` files.

pub fn line(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let (name, value) = line
        .strip_prefix("export ")
        .unwrap_or(line)
        .split_once('=')?;
    let name = name.trim();
    let value = value.trim();
    let quoted = ['"', '\'', '`']
        .iter()
        .find_map(|&quote| Some(value.strip_prefix(quote)?.split_once(quote)?.0));
    (!name.starts_with('#')).then(|| {
        (
            name,
            quoted.unwrap_or_else(|| value.split('#').next().unwrap_or_default().trim()),
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dotenv_lines_lose_their_quotes_and_comments() {
        assert_eq!(line("export A = \"x # y\" # note"), Some(("A", "x # y")));
        assert_eq!(line("B= # nothing"), Some(("B", "")));
        assert_eq!(line("# C=1"), None);
    }
}
