//! Splits lines of shell into words and separators: enough to find commands, and never an error.

#[derive(Debug, PartialEq)]
pub enum Token<'a> {
    /// As written, quotes included. Of a word that spans lines, only the start.
    Word(&'a str),
    /// A command may follow.
    Separator,
    /// The `)` that ends a substitution or a pattern of `case`.
    Close,
}

/// What is still open at the end of a line.
#[derive(Default)]
pub struct Lexer<'a> {
    quote: Option<u8>,
    heredoc: Option<&'a str>,
}

impl<'a> Lexer<'a> {
    pub fn tokens(&mut self, line: &'a str, mut emit: impl FnMut(Token<'a>)) {
        if let Some(end) = self.heredoc {
            self.heredoc = (line.trim() != end).then_some(end);
            return;
        }
        let bytes = line.trim_ascii_end().as_bytes();
        let mut at = if self.quote.is_some() {
            self.word_end(bytes, 0)
        } else {
            0
        };
        loop {
            match &bytes[at..] {
                [] | [b'#', ..] | [b'/', b'/', ..] => break,
                [b'\\'] => return,
                [b' ' | b'\t', ..] => at += 1,
                [b')', ..] => {
                    emit(Token::Close);
                    at += 1;
                }
                [b'<', b'<', b'<', ..] => at += 3,
                [b'<', b'<', ..] => {
                    self.heredoc = delimiter(&line[at + 2..]);
                    at += 2;
                }
                // `json|csv` lists a sample's choices; a pipe is written with a space.
                [b'|', next, ..]
                    if at > 0 && bytes[at - 1] != b' ' && !matches!(next, b' ' | b'|') =>
                {
                    at += 1
                }
                [b'|' | b';', ..] | [b'&', b'&' | b' ', ..] => {
                    emit(Token::Separator);
                    at += 1;
                }
                [b'&', ..] => at += 1,
                [b'$', b'(', next, ..] if *next != b'(' => {
                    emit(Token::Separator);
                    at += 2;
                }
                _ => {
                    let end = self.word_end(bytes, at);
                    emit(Token::Word(&line[at..end]));
                    at = end;
                }
            }
        }
        if self.quote.is_none() {
            emit(Token::Separator);
        } else if let Some((_, rest)) = line.split_once("$(cat <<") {
            // Quotes in such a text, often a commit message, do not end the quoted word.
            self.heredoc = delimiter(rest);
        }
    }

    /// Stops only at an ASCII byte or the end, so the result is a character boundary.
    fn word_end(&mut self, bytes: &[u8], start: usize) -> usize {
        let mut at = start;
        while let Some(&byte) = bytes.get(at) {
            match (self.quote, byte) {
                (None | Some(b'"'), b'\\') if at + 1 < bytes.len() => at += 1,
                (Some(quote), _) if byte == quote => self.quote = None,
                (Some(_), _) => {}
                (None, b'"' | b'\'') => self.quote = Some(byte),
                (None, b' ' | b'\t' | b'|' | b';' | b'&' | b')' | b'\\') => break,
                (None, b'$') if at > start && bytes.get(at + 1) == Some(&b'(') => break,
                (None, b'<') if at > start && bytes.get(at + 1) == Some(&b'<') => break,
                (None, _) => {}
            }
            at += 1;
        }
        at
    }
}

/// The word that ends a here-document, from the text after `<<`.
fn delimiter(text: &str) -> Option<&str> {
    text.trim_start_matches(['-', ' ', '\'', '"', '\\'])
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .next()
}
