//! Tells a slip in a frontmatter key from a key of the author's own.

/// Whether two keys differ at most in letter case and separators.
pub fn is_same_word(written: &str, right: &str) -> bool {
    letters(written) == letters(right)
}

/// Whether `written` is not `right`, and was meant to be. The longer the key, the more slips it can take.
pub fn is_slip(written: &str, right: &str) -> bool {
    let (ours, theirs) = (letters(right), letters(written));
    let most = match ours.len() {
        ..6 => 0,
        6..11 => 1,
        _ => 2,
    };
    let differs_in_number =
        ours.strip_suffix('s') == Some(&theirs) || theirs.strip_suffix('s') == Some(&ours);
    // Counting slips is slow, and each letter that is missing takes one.
    let is_near = theirs.len() <= ours.len() + most
        && ours.chars().filter(|&c| !theirs.contains(c)).count() <= most
        && strsim::damerau_levenshtein(&ours, &theirs) <= most;
    written != right && (differs_in_number || is_near)
}

fn letters(key: &str) -> String {
    let mut letters = key.to_lowercase();
    letters.retain(|c| !matches!(c, '-' | '_' | ' '));
    letters
}
