//! Enough of the shell's grammar to tell which files a command line names.

use std::sync::LazyLock;

use regex::Regex;

/// What follows is most likely the content of a file that the command writes.
pub const COMMAND_BYTES: usize = 4096;

/// The words of each simple command, without its assignments and what its output is sent to.
pub fn commands(script: &str) -> Vec<Vec<String>> {
    let mut lines = script[..script.floor_char_boundary(COMMAND_BYTES)].lines();
    let mut commands = Vec::new();
    while let Some(line) = lines.next() {
        match end_of_written_text(line) {
            Some(end) => _ = lines.find(|line| line.trim() == end),
            None => commands.extend(line.split(['&', '|', ';', '(', ')']).map(words)),
        }
    }
    commands
}

/// All the words of each simple command, without their quotes. Unlike in [`commands`], `>` and `>>` are among them.
pub fn whole_commands(script: &str) -> Vec<Vec<String>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#">>?|[&|;()\n]|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\(?s:.)|[^\s"'<>&|;()])+"#)
            .expect("a valid pattern")
    });
    let mut lines = script[..script.floor_char_boundary(COMMAND_BYTES)].lines();
    let mut run = Vec::new();
    while let Some(line) = lines.next() {
        run.push(line);
        if let Some(end) = end_of_written_text(line) {
            lines.find(|line| line.trim() == end);
        }
    }
    let run = run.join("\n");
    let tokens: Vec<&str> = TOKEN.find_iter(&run).map(|it| it.as_str()).collect();
    let unquoted = |word: &&str| shlex::Shlex::new(word).next();
    tokens
        .split(|token| matches!(*token, "&" | "|" | ";" | "(" | ")" | "\n"))
        .map(|words| words.iter().filter_map(unquoted).collect())
        .collect()
}

/// The `EOF` of `cat > file <<EOF`. What lies between is written, and not run.
fn end_of_written_text(line: &str) -> Option<&str> {
    let (before, after) = line.split_once("<<")?;
    let program = before
        .rsplit(['&', '|', ';'])
        .next()?
        .split_whitespace()
        .next()?;
    let end = after
        .split_whitespace()
        .next()?
        .trim_matches(['-', '"', '\'']);
    (matches!(program, "cat" | "tee") && !after.starts_with('<') && !after.contains('|'))
        .then_some(end)
}

fn words(command: &str) -> Vec<String> {
    let words = shlex::split(command)
        .unwrap_or_else(|| command.split_whitespace().map(str::to_owned).collect());
    let words = words
        .iter()
        .skip_while(|word| word.contains('='))
        .take_while(|word| !word.starts_with('>'));
    words
        .map(|word| word.trim_matches(['"', '\'']).to_owned())
        .collect()
}
