//! Bytes to text, however the file was saved.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

pub const BOM: &[u8] = b"\xEF\xBB\xBF";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8Bom,
    Utf16,
    /// GBK, Big5, Latin-1 or the like, as far as can be guessed.
    Legacy(&'static encoding_rs::Encoding),
    /// UTF-8 with some bad bytes, which became U+FFFD.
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
        return (
            unix_lines(&encoding.decode_with_bom_removal(bytes).0),
            Encoding::Utf16,
        );
    }
    let plain = bytes.strip_prefix(BOM).unwrap_or(bytes);
    if let Some(text) = UTF_8.decode_without_bom_handling_and_without_replacement(plain) {
        return (
            unix_lines(&text),
            if plain.len() < bytes.len() {
                Encoding::Utf8Bom
            } else {
                Encoding::Utf8
            },
        );
    }
    // One stray byte in Chinese UTF-8 must not turn all of it into another encoding's characters.
    let valid: usize = plain
        .utf8_chunks()
        .map(|chunk| chunk.valid().chars().filter(|c| !c.is_ascii()).count())
        .sum();
    let invalid = plain
        .utf8_chunks()
        .filter(|chunk| !chunk.invalid().is_empty())
        .count();
    if valid > invalid || plain.contains(&0) {
        return (lossy(bytes), Encoding::Unknown);
    }
    let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
    detector.feed(plain, true);
    let guess = detector.guess(None, chardetng::Utf8Detection::Deny);
    (
        unix_lines(&guess.decode_without_bom_handling(plain).0),
        Encoding::Legacy(guess),
    )
}

/// The text that a reader who assumes UTF-8 gets.
pub fn lossy(bytes: &[u8]) -> String {
    unix_lines(&String::from_utf8_lossy(
        bytes.strip_prefix(BOM).unwrap_or(bytes),
    ))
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
            (
                encoding_rs::GBK.encode(text).0.into_owned(),
                Encoding::Legacy(encoding_rs::GBK),
            ),
        ];
        for (bytes, encoding) in cases {
            assert_eq!(decode(&bytes), (text.to_owned(), encoding));
        }
    }

    #[test]
    fn other_encodings_are_not_taken_for_gbk() {
        assert_eq!(decode(b"Les caf\xE9s").0, "Les cafés");
        let text = "查詢任何城市的天氣預報。";
        assert_eq!(
            decode(&encoding_rs::BIG5.encode(text).0),
            (text.to_owned(), Encoding::Legacy(encoding_rs::BIG5))
        );
        assert_eq!(
            decode(&[text.as_bytes(), b"\xFF"].concat()),
            (format!("{text}\u{FFFD}"), Encoding::Unknown)
        );
    }
}
