//! Reads the errors out of a build's log.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// A message of a compiler, make or CMake that names a line.
static PLACED: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        r"^(?<file>[^:]+):(?<line>\d+):(?:(?<column>\d+):)? (?:fatal )?error: (?<text>.*)",
        r"^error: (?<file>[^:]+):(?<line>\d+):(?<column>\d+): (?<text>.*)",
        r"^(?<file>[^:]+):(?<line>\d+): \*\*\* (?<text>.*)",
        r"^CMake Error at (?<file>[^:]+):(?<line>\d+)[^:]*:(?<text>)",
    ]
    .map(pattern)
});
static NOTE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?<file>[^:]+):(?<line>\d+):(?<column>\d+): note: "));
static INCLUDED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^In file included from (?<file>[^:]+):(?<line>\d+)"));
/// The compiler only warns, and the program then fails to load or computes nothing.
static UNDEFINED_FUNCTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"warning: Undefined function (\S+) found in"));
/// Messages of linkers and other tools, without the names of their temporary files.
static UNPLACED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)(undefined\ reference\ to\ .*)
        | (multiple\ definition\ of\ [^;]*)
        | \bld[.\w]*:\ (cannot\ find\ .*)
        | ^ptxas\ .*?(?:error|fatal)\ *:\ (.*)
        | ^make\S*:\ \*\*\*\ (No\ .*)
        | ^(\S.*:\ (?:not\ found|No\ such\ file\ or\ directory))$
        | ^(?:\S+:\ )?(?:fatal\ )?(?:error|LLVM\ ERROR|CMake\ Error):\ (.*)",
    )
});
/// Says only that a tool failed, whose own message comes first.
static CONSEQUENCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"command failed|too many errors emitted|returned \d+ exit status|aborted due to errors",
    )
});

/// A line of one of the project's files.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Place {
    pub file: PathBuf,
    pub line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Error {
    pub message: String,
    pub place: Option<Place>,
}

/// The errors in `log`, each once. `locate` gives the user's file for a path in a message. An error
/// in any other file is placed on the user's line that led to it.
pub fn errors(log: &str, locate: &dyn Fn(&Path) -> Option<PathBuf>) -> Vec<Error> {
    let place = |found: &regex::Captures| {
        Some(Place {
            file: locate(Path::new(&found["file"]))?,
            line: found["line"].parse().ok()?,
            column: found.name("column").and_then(|n| n.as_str().parse().ok()),
        })
    };
    let lines: Vec<&str> = log.lines().collect();
    let mut errors: Vec<Error> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let after = &lines[index + 1..];
        let error = if let Some(found) = PLACED.iter().find_map(|form| form.captures(line)) {
            let is_next = |line: &str| line.contains("error: ") || line.contains("warning: ");
            let notes = after.iter().take_while(|line| !is_next(line));
            let includes = lines[..index].iter().rev();
            let mut causes = (notes.filter_map(|line| NOTE.captures(line)))
                .chain(includes.map_while(|line| INCLUDED.captures(line)));
            let text = match &found["text"] {
                "" => paragraph(after),
                text => text.to_owned(),
            };
            match place(&found) {
                None => Error {
                    message: format!("{text} (in {}:{})", short(&found["file"]), &found["line"]),
                    place: causes.find_map(|cause| place(&cause)),
                },
                place => Error {
                    message: text,
                    place,
                },
            }
        } else if let Some(message) = unplaced(line) {
            let place = None;
            Error { message, place }
        } else {
            continue;
        };
        if !errors.contains(&error) {
            errors.push(error);
        }
    }
    let is_cause = |error: &Error| !CONSEQUENCE.is_match(&error.message);
    if errors.iter().any(is_cause) {
        errors.retain(is_cause);
    }
    errors
}

/// Whether a build that succeeded has made a broken program.
pub fn has_fatal_warning(log: &str) -> bool {
    log.lines().any(|line| undefined_function(line).is_some())
}

fn undefined_function(line: &str) -> Option<&str> {
    let name = UNDEFINED_FUNCTION.captures(line)?.get(1)?.as_str();
    // NVIDIA's driver provides it.
    (name != "vprintf").then_some(name)
}

fn unplaced(line: &str) -> Option<String> {
    if let Some(name) = undefined_function(line) {
        return Some(format!(
            "device code calls `{name}`, which has no device definition"
        ));
    }
    let found = UNPLACED.captures(line)?;
    Some(found.iter().skip(1).flatten().next()?.as_str().to_owned())
}

fn paragraph(lines: &[&str]) -> String {
    let indented = lines.iter().take_while(|line| line.starts_with(' '));
    indented
        .map(|line| line.trim())
        .collect::<Vec<_>>()
        .join(" ")
}

fn short(path: &str) -> &str {
    let start = path.rmatch_indices('/').nth(1).map_or(0, |(at, _)| at + 1);
    &path[start..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(log: &str) -> Vec<(String, Option<usize>)> {
        let locate = |path: &Path| path.is_relative().then(|| path.to_owned());
        let brief = |error: Error| (error.message, error.place.map(|place| place.line));
        errors(log, &locate).into_iter().map(brief).collect()
    }

    #[test]
    fn an_error_in_a_library_is_placed_on_the_line_that_led_to_it() {
        let log = "\
In file included from main.cpp:1:
/x/sycl/vec.hpp:9:3: error: too wide
/x/sycl/vec.hpp:2:1: note: in instantiation requested here
main.cpp:7:5: note: in instantiation requested here
In file included from main.cpp:2:
/x/sycl/a.hpp:4:1: fatal error: 'b.h' file not found
icpx: error: clang frontend command failed with exit code 1
";
        let expected = [
            ("too wide (in sycl/vec.hpp:9)".into(), Some(7)),
            ("'b.h' file not found (in sycl/a.hpp:4)".into(), Some(2)),
        ];
        assert_eq!(read(log), expected);
    }

    #[test]
    fn messages_of_linkers_and_cmake_are_read() {
        let log = "\
a.cpp:(.text+0xa): undefined reference to `f()'
b.cpp:(.text+0x1c): undefined reference to `f()'
ptxas fatal   : Unresolved extern function 'g'
lld: error: undefined symbol: g
CMake Error at CMakeLists.txt:3 (find_package):
  Could not find
  Foo.
";
        let expected = [
            ("undefined reference to `f()'".into(), None),
            ("Unresolved extern function 'g'".into(), None),
            ("undefined symbol: g".into(), None),
            ("Could not find Foo.".into(), Some(3)),
        ];
        assert_eq!(read(log), expected);
    }

    #[test]
    fn an_undefined_vprintf_breaks_nothing() {
        let warning = |name| format!("warning: Undefined function {name} found in /tmp/a.bc.");
        assert!(!has_fatal_warning(&warning("vprintf")));
        assert!(has_fatal_warning(&warning("malloc")));
    }
}
