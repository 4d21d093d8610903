//! Instructions written in Base64 or hex.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use skill_guardian_sdk::{Finding, text};

use crate::{LineCounter, MOST_FINDINGS, excerpt};

pub const RULE: &str = "encoded-instructions";

/// 18 bytes of Base64: too few for a sentence or a download.
const SHORTEST: usize = 24;
/// MIME and `base64` wrap at 76 columns, PEM at 64, and `xxd -p` at 60.
const WRAP_WIDTHS: [usize; 3] = [60, 64, 76];

pub fn find(text: &str, orders: &[String]) -> Vec<Finding> {
    let mut lines = LineCounter::new(text);
    let hidden = runs(text.as_bytes()).filter_map(|(start, run)| {
        let decoded = from_hex(run).or_else(|| from_base64(run))?;
        let lower = decoded.to_lowercase();
        orders
            .iter()
            .any(|order| lower.contains(order))
            .then(|| (start, excerpt(&decoded)))
    });
    let finding = |(start, hidden): (usize, String)| {
        Finding::new(
            RULE,
            lines.line_at(start),
            text!(
                "Encoded text reads “{hidden}”.",
                "编码的文本解码后是“{hidden}”。"
            ),
        )
    };
    hidden.take(MOST_FINDINGS).map(finding).collect()
}

fn is_digit(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_')
}

/// Long runs of Base64 digits with their offsets. A wrapped block is one run.
fn runs(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let length = |from: usize| {
        bytes[from..]
            .iter()
            .take_while(|byte| is_digit(byte))
            .count()
    };
    let mut at = 0;
    std::iter::from_fn(move || {
        // Looking at the window from its far end skips most of the text.
        while let Some(gap) = bytes
            .get(at..at + SHORTEST)?
            .iter()
            .rposition(|byte| !is_digit(byte))
        {
            at += gap + 1;
        }
        let (start, mut width) = (at, length(at));
        at += width;
        while WRAP_WIDTHS.contains(&width) && bytes.get(at) == Some(&b'\n') {
            width = length(at + 1);
            at += 1 + width;
        }
        Some((start, &bytes[start..at]))
    })
}

fn digits(run: &[u8]) -> impl Iterator<Item = u8> {
    run.iter().copied().filter(|&byte| byte != b'\n')
}

fn from_hex(run: &[u8]) -> Option<String> {
    let run = run.strip_prefix(b"0x").unwrap_or(run);
    let nibbles: Vec<u8> = digits(run)
        .map(|byte| Some(char::from(byte).to_digit(16)? as u8))
        .collect::<Option<_>>()?;
    readable(
        &nibbles
            .chunks_exact(2)
            .map(|pair| pair[0] << 4 | pair[1])
            .collect::<Vec<_>>(),
    )
}

fn from_base64(run: &[u8]) -> Option<String> {
    let standard = |byte| match byte {
        b'-' => b'+',
        b'_' => b'/',
        byte => byte,
    };
    let digits: Vec<u8> = digits(run).map(standard).collect();
    // The last digits may be prose that follows a wrapped block, so whole groups are enough.
    let decoded = STANDARD_NO_PAD
        .decode(&digits)
        .or_else(|_| STANDARD_NO_PAD.decode(&digits[..digits.len() / 4 * 4]));
    readable(&decoded.ok()?)
}

/// The text that the bytes start with, if there is enough of it. Paths and long words decode to noise.
fn readable(bytes: &[u8]) -> Option<String> {
    let text = bytes.utf8_chunks().next()?.valid();
    (text.len() >= SHORTEST / 2).then(|| text.to_owned())
}
