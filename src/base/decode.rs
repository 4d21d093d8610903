//! Bytes to text, however the file was saved.

use encoding_rs::{GB18030, UTF_8, UTF_16BE, UTF_16LE};

pub const BOM: &[u8] = b"\xEF\xBB\xBF";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8Bom,
    Utf16,
    Gbk,
    /// Neither UTF-8 nor GBK; the bad bytes became U+FFFD.
    Unknown,
}

/// Decodes `bytes`, dropping a byte-order mark and turning every line ending into `\n`.
pub fn decode(bytes: &[u8]) -> (String, Encoding) {
    let utf16 = match bytes {
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, 1..=0x7F, 0, ..] => Some(UTF_16LE),
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, 0, 1..=0x7F, ..] => Some(UTF_16BE),
        _ => None,
    };
    if let Some(encoding) = utf16 {
        return (unix_lines(&encoding.decode_with_bom_removal(bytes).0), Encoding::Utf16);
    }
    let plain = bytes.strip_prefix(BOM).unwrap_or(bytes);
    if let Some(text) = UTF_8.decode_without_bom_handling_and_without_replacement(plain) {
        return (unix_lines(&text), if plain.len() < bytes.len() { Encoding::Utf8Bom } else { Encoding::Utf8 });
    }
    match GB18030.decode_without_bom_handling_and_without_replacement(plain).filter(|_| looks_like_gbk(plain)) {
        Some(text) => (unix_lines(&text), Encoding::Gbk),
        None => (lossy(bytes), Encoding::Unknown),
    }
}

/// The text that a reader who assumes UTF-8 gets.
pub fn lossy(bytes: &[u8]) -> String {
    unix_lines(&String::from_utf8_lossy(bytes.strip_prefix(BOM).unwrap_or(bytes)))
}

/// Latin-1 and slightly damaged UTF-8 often decode as GBK too. Real GBK has its high bytes in
/// pairs, and few of them happen to be valid UTF-8.
fn looks_like_gbk(bytes: &[u8]) -> bool {
    let high = bytes.iter().filter(|byte| !byte.is_ascii()).count();
    let paired = bytes.windows(2).filter(|pair| pair[0] >= 0xA1 && pair[1] >= 0xA1).count();
    let invalid: usize = bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
    paired * 3 >= high && invalid * 5 >= high
}

fn unix_lines(text: &str) -> String {
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let text = "name: 天气查询\nend\n";
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let cases = [
            (text.replace('\n', "\r\n").into_bytes(), Encoding::Utf8),
            ([BOM, text.as_bytes()].concat(), Encoding::Utf8Bom),
            ([&[0xFF, 0xFE], &utf16[..]].concat(), Encoding::Utf16),
            (utf16, Encoding::Utf16),
            (GB18030.encode(text).0.into_owned(), Encoding::Gbk),
        ];
        for (bytes, encoding) in cases {
            assert_eq!(decode(&bytes), (text.to_owned(), encoding));
        }
    }

    #[test]
    fn latin_1_is_not_taken_for_chinese() {
        assert_eq!(decode(b"caf\xE9s"), ("caf\u{FFFD}s".to_owned(), Encoding::Unknown));
    }
}
