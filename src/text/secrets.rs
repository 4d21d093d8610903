//! Masks whatever a rule with `secret = true` matches, so that showing a line never leaks a key.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::matcher::Matcher;

#[derive(Clone)]
pub struct Secrets {
    matchers: Arc<[Matcher]>,
}

impl fmt::Debug for Secrets {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Secrets").finish_non_exhaustive()
    }
}

impl Secrets {
    pub fn new(matchers: Vec<Matcher>) -> Self {
        Self {
            matchers: matchers.into(),
        }
    }

    pub fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.matchers.iter().flat_map(|matcher| matcher.find(text))
    }

    /// The result has the same length and lines, so positions in the text still hold.
    pub fn mask(&self, text: &str) -> String {
        let mut masked = text.to_owned();
        for range in self.find(text) {
            if let Some(hidden) = masked.get(range.clone()).map(mask) {
                masked.replace_range(range, &hidden);
            }
        }
        masked
    }
}

/// Keeps just enough of the start to tell which key it is.
pub fn mask(secret: &str) -> String {
    let (kept, hidden) = secret.split_at(secret.floor_char_boundary((secret.len() / 4).min(4)));
    kept.chars()
        .chain(
            hidden
                .bytes()
                .map(|byte| if byte == b'\n' { '\n' } else { '*' }),
        )
        .collect()
}
