//! Spells the names of files so that Make and CMake take them for text.

use super::driver::wrapped;

/// A list of files for a rule or for `filter`, in lines that end in `line_end`.
///
/// Make cannot quote the characters that end a function's argument, so it makes them.
pub fn make_list(names: impl IntoIterator<Item = String>, line_end: &str) -> String {
    let spell = |name: String| {
        let parts = name.chars().map(|c| match c {
            '$' => "$$".to_owned(),
            '#' => "$(cuport_hash)".to_owned(),
            ',' => "$(cuport_comma)".to_owned(),
            '(' => "$(cuport_open)".to_owned(),
            ')' => "$(cuport_close)".to_owned(),
            ';' => "$(cuport_semicolon)".to_owned(),
            _ => c.to_string(),
        });
        String::from_iter(parts)
    };
    wrapped(
        names.into_iter().map(spell),
        " ",
        &format!(" \\{line_end}  "),
    )
}

/// What `make_list` refers to, and cuport's Makefile defines.
pub const MAKE_CHARACTERS: [(&str, &str); 5] = [
    ("cuport_hash", "#"),
    ("cuport_comma", ","),
    ("cuport_open", "("),
    ("cuport_close", ")"),
    ("cuport_semicolon", ";"),
];

/// A name for use between double quotes in CMake.
pub fn cmake_escaped(name: &str) -> String {
    let mut text = String::new();
    for c in name.chars() {
        text.extend("\\\"$;".contains(c).then_some('\\'));
        text.push(c);
    }
    text
}

/// A name as one argument of a CMake command.
pub fn cmake_argument(name: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-+./".contains(c);
    match name.chars().all(is_plain) {
        true => name.to_owned(),
        false => format!("\"{}\"", cmake_escaped(name)),
    }
}
