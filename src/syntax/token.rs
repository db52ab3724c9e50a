//! Cuts text into tokens, without preprocessing it.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// An identifier or a keyword.
    Word,
    Number,
    /// A string or character literal, or the `<path>` of an include.
    Text,
    Punct,
    /// Stands before and after the code, and after each directive. It has no text.
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub start: u32,
    pub end: u32,
    pub kind: TokenKind,
}

/// The tokens of a file: first all its code, then each directive. Stepping to a neighbour
/// therefore never leaves the code for a directive, nor one macro body for another.
#[derive(Debug, Default)]
pub struct Tokens {
    pub all: Vec<Token>,
    pub code: Range<usize>,
    /// Each directive's tokens, from its `#`, and its bytes, with its line end.
    pub directives: Vec<(Range<usize>, Range<usize>)>,
}

/// `>>` is absent, since it may close two template argument lists.
const PUNCTUATORS: [&str; 23] = [
    "...", "<<=", "->*", "::", "->", "++", "--", "<<", "<=", ">=", "==", "!=", "&&", "||", "+=",
    "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##",
];

/// Tokenizes any bytes, in any encoding that agrees with ASCII.
pub fn tokenize(text: &[u8]) -> Tokens {
    let end_at = |at: usize| Token {
        start: at as u32,
        end: at as u32,
        kind: TokenKind::End,
    };
    let mut at = crate::source::bom_length(text);
    let mut code = vec![end_at(at)];
    let mut in_directives: Vec<Token> = Vec::new();
    let mut directives = Vec::new();
    let mut open: Option<usize> = None;
    let mut starts_line = true;
    loop {
        if at >= text.len() || text[at] == b'\n' {
            if let Some(first) = open.take() {
                let bytes = in_directives[first].start as usize..text.len().min(at + 1);
                directives.push((first..in_directives.len(), bytes));
                in_directives.push(end_at(in_directives[in_directives.len() - 1].end as usize));
            }
            if at >= text.len() {
                break;
            }
            (at, starts_line) = (at + 1, true);
            continue;
        }
        if let Some(end) = blank_end(text, at) {
            at = end;
            continue;
        }
        if starts_line && text[at] == b'#' {
            open = Some(in_directives.len());
        }
        starts_line = false;
        let names_header = text[at] == b'<'
            && open.is_some_and(|first| {
                let last = in_directives[in_directives.len() - 1];
                in_directives.len() == first + 2
                    && text[last.start as usize..last.end as usize].starts_with(b"include")
            });
        let (end, kind) = if names_header {
            let length = memchr::memchr2(b'>', b'\n', &text[at..]).unwrap_or(0);
            (
                at + length + usize::from(text[at + length] != b'\n'),
                TokenKind::Text,
            )
        } else {
            token_end(text, at)
        };
        let token = Token {
            start: at as u32,
            end: end as u32,
            kind,
        };
        if open.is_some() {
            &mut in_directives
        } else {
            &mut code
        }
        .push(token);
        at = end;
    }
    let code_range = 1..code.len();
    code.push(end_at(text.len()));
    for (tokens, _) in &mut directives {
        *tokens = tokens.start + code.len()..tokens.end + code.len();
    }
    code.append(&mut in_directives);
    code.shrink_to_fit();
    Tokens {
        all: code,
        code: code_range,
        directives,
    }
}

/// The comments in `gap`, which lies between two tokens.
pub(super) fn comments_in(text: &[u8], gap: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let blank = move |at: usize| (at < gap.end).then(|| Some(at..blank_end(text, at)?))?;
    std::iter::successors(blank(gap.start), move |last| blank(last.end))
        .filter(|blank| text[blank.start] == b'/')
        .map(|comment| comment.start..comment.start + text[comment].trim_ascii_end().len())
}

/// The end of the white space, comment or line splice at `at`.
fn blank_end(text: &[u8], at: usize) -> Option<usize> {
    match (text[at], text.get(at + 1)) {
        (0..=b' ', _) => Some(at + 1),
        (b'\\', _) => splice_end(text, at),
        (b'/', Some(b'*')) => {
            Some(memchr::memmem::find(&text[at + 2..], b"*/").map_or(text.len(), |n| at + n + 4))
        }
        (b'/', Some(b'/')) => {
            let mut from = at;
            while let Some(length) = memchr::memchr(b'\n', &text[from..]) {
                let line = text[from..from + length].trim_ascii_end();
                // In Shift-JIS and GBK a character's second byte may be a backslash.
                let is_trail_byte = || {
                    line.len() > 1 && line[line.len() - 2] > 0x80 && str::from_utf8(line).is_err()
                };
                if !line.ends_with(b"\\") || is_trail_byte() {
                    return Some(from + length);
                }
                from += length + 1;
            }
            Some(text.len())
        }
        _ => None,
    }
}

fn splice_end(text: &[u8], backslash: usize) -> Option<usize> {
    let rest = &text[backslash + 1..];
    let blanks = rest
        .iter()
        .take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r'))
        .count();
    (rest.get(blanks) == Some(&b'\n')).then_some(backslash + blanks + 2)
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn token_end(text: &[u8], at: usize) -> (usize, TokenKind) {
    let rest = &text[at..];
    match rest {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            (at + number_length(rest), TokenKind::Number)
        }
        [b'"' | b'\'', ..] => (at + quoted_length(rest), TokenKind::Text),
        [first, ..] if is_word_byte(*first) => {
            let length = rest.iter().take_while(|&&byte| is_word_byte(byte)).count();
            let literal = match (&rest[..length], rest.get(length)) {
                (b"R" | b"u8R" | b"uR" | b"UR" | b"LR", Some(b'"')) => raw_length(&rest[length..]),
                (b"u8" | b"u" | b"U" | b"L", Some(b'"' | b'\'')) => quoted_length(&rest[length..]),
                _ => return (at + length, TokenKind::Word),
            };
            (at + length + literal, TokenKind::Text)
        }
        [b'(' | b')' | b',' | b';' | b'[' | b']' | b'{' | b'}', ..] => (at + 1, TokenKind::Punct),
        _ => {
            let long = PUNCTUATORS
                .iter()
                .find(|long| rest.starts_with(long.as_bytes()));
            (at + long.map_or(1, |long| long.len()), TokenKind::Punct)
        }
    }
}

fn number_length(text: &[u8]) -> usize {
    let continues = |at: usize| match text[at] {
        b'+' | b'-' => matches!(text[at - 1], b'e' | b'E' | b'p' | b'P'),
        b'\'' => text.get(at + 1).is_some_and(u8::is_ascii_alphanumeric),
        byte => byte == b'.' || is_word_byte(byte),
    };
    (1..text.len())
        .find(|&at| !continues(at))
        .unwrap_or(text.len())
}

/// A quote that nothing closes on its line is a token of its own, as in the prose of an `#error`.
fn quoted_length(text: &[u8]) -> usize {
    let scan = |double_byte: bool| {
        let mut at = 1;
        loop {
            match *text.get(at)? {
                b'\n' => return None,
                b'\\' => at = splice_end(text, at).unwrap_or(at + 2),
                0x81.. if double_byte && text.get(at + 1) >= Some(&0x40) => at += 2,
                byte if byte == text[0] => return Some(at + 1),
                _ => at += 1,
            }
        }
    };
    scan(false).or_else(|| scan(true)).unwrap_or(1)
}

fn raw_length(text: &[u8]) -> usize {
    let Some(open) = text.iter().take(18).position(|&byte| byte == b'(') else {
        return quoted_length(text);
    };
    let closer = [b")", &text[1..open], b"\""].concat();
    memchr::memmem::find(&text[open..], &closer).map_or(text.len(), |n| open + n + closer.len())
}

/// The text of a string literal, with its escapes resolved.
pub fn unquote(word: &str) -> Option<String> {
    if let Some(raw) = word.strip_prefix("R\"") {
        return Some(raw.split_once('(')?.1.rsplit_once(')')?.0.to_owned());
    }
    let mut letters = word.strip_prefix('"')?.strip_suffix('"')?.chars();
    let mut text = String::new();
    while let Some(letter) = letters.next() {
        text.push(match (letter == '\\').then(|| letters.next()).flatten() {
            None => letter,
            Some('n') => '\n',
            Some('t' | 'r') => ' ',
            Some('\n') => continue,
            Some(escaped) => escaped,
        });
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &[u8]) -> Vec<String> {
        let word = |token: &Token| &text[token.start as usize..token.end as usize];
        let tokens = tokenize(text).all;
        tokens
            .iter()
            .map(|token| String::from_utf8_lossy(word(token)).into_owned())
            .collect()
    }

    #[test]
    fn directives_follow_the_code() {
        assert_eq!(
            words(b"a\n#if X \\\r\n>1\nb"),
            ["", "a", "b", "", "#", "if", "X", ">", "1", ""]
        );
    }

    #[test]
    fn literals_hide_what_they_hold() {
        let text = br#"R"x(a")x" '"' 1'0 /* " */ u8"\"""#;
        assert_eq!(
            words(text),
            ["", r#"R"x(a")x""#, "'\"'", "1'0", r#"u8"\"""#, ""]
        );
    }

    #[test]
    fn a_shift_jis_trail_byte_is_no_backslash() {
        assert_eq!(words(b"\"\x95\x5C\"; // \x95\x5C\nx")[2..], [";", "x", ""]);
    }
}
