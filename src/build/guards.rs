//! The `#if` lines that a place in a source stands under. It needs no more than the file's lines.

use std::ops::Range;

use bstr::ByteSlice;

/// A branch of a conditional.
pub struct Guard<'a> {
    pub range: Range<usize>,
    /// The directive that opens it, without its `#`.
    pub test: &'a [u8],
}

/// All branches but that of an include guard.
pub fn guards(text: &[u8]) -> Vec<Guard<'_>> {
    let (mut all, mut open) = (Vec::new(), Vec::<(usize, &[u8], bool)>::new());
    let (mut at, mut directives) = (0, 0);
    for line in text.lines_with_terminator() {
        let start = at;
        at += line.len();
        let Some(test) = crate::source::without_bom(line)
            .trim_ascii()
            .strip_prefix(b"#")
        else {
            continue;
        };
        let test = test.trim_ascii();
        if test.starts_with(b"el") || test.starts_with(b"endif") {
            let closed = open
                .pop()
                .filter(|(_, _, is_include_guard)| !is_include_guard);
            all.extend(closed.map(|(from, test, _)| Guard {
                range: from..start,
                test,
            }));
        }
        if test.starts_with(b"if") || test.starts_with(b"el") {
            open.push((at, test, false));
        } else if let ([(_, first, is_include_guard)], 1) = (&mut open[..], directives) {
            let name = test
                .strip_prefix(b"define")
                .and_then(|it| it.fields().next());
            *is_include_guard = name.is_some_and(|name| first.contains_str(name));
        }
        directives += usize::from(!test.starts_with(b"pragma"));
    }
    all
}

impl Guard<'_> {
    /// Whether the branch is taken only where a macro is defined that `is_meant` holds for.
    pub fn needs(&self, is_meant: &dyn Fn(&str) -> bool) -> bool {
        let test = self.test.to_str_lossy();
        let test = test.split("//").next().unwrap_or_default();
        let starts = ["ifdef", "elifdef", "if ", "elif "];
        let Some(test) = starts.iter().find_map(|start| test.strip_prefix(start)) else {
            return false;
        };
        let is_name = |term: &str| {
            is_meant(
                term.replace("defined", "")
                    .trim_matches([' ', '\t', '(', ')']),
            )
        };
        !test.contains("!(") && test.split("||").all(|way| way.split("&&").any(is_name))
    }
}
