//! Enough of the shell's grammar to tell which files a command line names.

/// What follows is most likely the content of a file that the command writes.
const COMMAND_BYTES: usize = 4096;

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
