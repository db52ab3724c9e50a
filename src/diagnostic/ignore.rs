//! Comments that switch a diagnostic off: `// cuport: ignore CODE`.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::{Code, Diagnostic};

/// Whether a comment in `text` ignores the diagnostic. The migrated text does not depend on this,
/// so an ignored error keeps its TODO.
///
/// A comment holds for its own line. Alone on a line, it holds for the next line of code, with the
/// lines that a backslash joins to it.
pub fn is_ignored(text: &[u8], diagnostic: &Diagnostic) -> bool {
    let at = diagnostic.range.start.min(text.len());
    let own = text[line_start(text, at)..].lines().take(1);
    let above = text[..joined_line_start(text, at)].lines().rev();
    let mut lines = own.chain(above.take_while(|line| is_comment(line)));
    diagnostic.code != Code::Internal
        && lines.any(|line| line.contains_str("cuport:") && ignores(line, diagnostic.code))
}

/// The offset at which a new line may be put to ignore a diagnostic at `at`.
pub fn joined_line_start(text: &[u8], at: usize) -> usize {
    let mut start = line_start(text, at);
    while text[..start].ends_with(b"\\\n") || text[..start].ends_with(b"\\\r\n") {
        start = line_start(text, start - 1);
    }
    start
}

fn line_start(text: &[u8], at: usize) -> usize {
    text[..at].rfind_byte(b'\n').map_or(0, |end| end + 1)
}

fn is_comment(line: &[u8]) -> bool {
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
        let comment = r"//.*|/\*([^*]|\*+[^*/])*\*+/\s*|#\s*(cuport:|TODO\(cuport).*";
        Regex::new(&format!(r"(?-u)^(\xEF\xBB\xBF)?\s*({comment})$")).unwrap()
    });
    COMMENT.is_match(line)
}

fn ignores(line: &[u8], code: Code) -> bool {
    // Literals come first, so that a marker inside one is passed over.
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        let literal = r#""(?:[^"\\]|\\.)*"|'\\?.'"#;
        let marker = r"(?://|/\*|#)\s*cuport:\s*ignore\s+([\w-]+(?:[\s,]+[\w-]+)*)";
        Regex::new(&format!("(?-u){literal}|{marker}")).unwrap()
    });
    let lists = MARKER.captures_iter(line).filter_map(|found| found.get(1));
    lists.into_iter().any(|list| {
        let words = list
            .as_bytes()
            .fields_with(|c| c == ',' || c.is_whitespace());
        let mut codes = words.map_while(|word| Code::from_name(word.to_str().ok()?));
        codes.any(|listed| listed == code)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_ignored(text: &str) -> bool {
        let at = text.find("HERE").unwrap();
        let found = Diagnostic::new(Code::NoEquivalent, at..at + 4, "", "");
        super::is_ignored(text.as_bytes(), &found)
    }

    #[test]
    fn a_comment_holds_for_its_line_or_the_next() {
        for text in [
            "HERE(); // cuport: ignore no-equivalent",
            "HERE('\"'); /* cuport: ignore differs, no-equivalent */ f(\"\");",
            "\u{feff}// cuport: ignore no-equivalent (ported by hand)\r\nHERE();",
            "  // cuport: ignore no-equivalent\n  // TODO(cuport x): y\n  HERE();",
            "// cuport: ignore no-equivalent\r\n#define F \\\r\n  a; \\\r\n  HERE();",
            "# cuport: ignore no-equivalent\nLIBS = HERE",
        ] {
            assert!(is_ignored(text), "{text}");
        }
    }

    #[test]
    fn it_holds_for_nothing_else() {
        for text in [
            "HERE(); // cuport: ignore differs",
            "HERE(); // cuport: ignore",
            "HERE(); // cuport: ignore differs but not no-equivalent",
            "HERE(\"// cuport: ignore no-equivalent\");",
            "f(); // cuport: ignore no-equivalent\nHERE();",
            "/* cuport: ignore no-equivalent */ f(); /* x */\nHERE();",
            "// cuport: ignore no-equivalent\n#include <a.h>\nHERE();",
            "HERE();\n// cuport: ignore no-equivalent",
        ] {
            assert!(!is_ignored(text), "{text}");
        }
    }
}
