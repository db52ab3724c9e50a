//! Compares a program's output with the original's.

use std::collections::HashSet;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;
use serde::Serialize;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"(?-u)[-+]?(?:(?:\d+\.\d*|\.\d+)(?:[eE][-+]?\d+)?|\d+(?:[eE][-+]\d+)?|\bnan\b)";
    Regex::new(number).expect("the pattern is valid")
});

static MEASUREMENT: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"(?i)\b(time|elapsed|took|bandwidth|throughput|speedup|capability)\b";
    let units = r"(\b|\d)([mnuµ]s|[mu]?secs?|(milli|micro)?seconds|[kmgt]i?b(/s|ps)|[mgt]flops?)\b";
    Regex::new(&format!("{words}|{units}")).expect("the pattern is valid")
});

/// Two numbers are equal if they lie within either bound.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance {
    pub relative: f64,
    pub absolute: f64,
}

/// How outputs are compared. Line ends and a byte order mark never count.
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// Without one, lines must have the same bytes.
    pub tolerance: Option<Tolerance>,
    /// Lines that match one of these are left out on both sides.
    pub ignore: Vec<Regex>,
    /// If set, numbers do not count in lines of measurements, nor in lines with these words.
    pub varying: Option<HashSet<Vec<u8>>>,
}

/// The first place where two outputs differ.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Difference {
    /// In the program's output, from 1.
    pub line: usize,
    /// `None` where that output has ended.
    pub expected: Option<String>,
    pub actual: Option<String>,
}

impl Comparison {
    pub fn difference(&self, expected: &[u8], actual: &[u8]) -> Option<Difference> {
        let (mut left, mut right) = (self.lines(expected), self.lines(actual));
        let shown = |line: Option<(usize, &[u8])>| Some(line?.1.to_str_lossy().into_owned());
        loop {
            match (left.next(), right.next()) {
                (None, None) => return None,
                (Some((_, left)), Some((_, right))) if self.agree(left, right) => {}
                (left, right) => {
                    let index = right.map_or_else(|| actual.lines().count(), |(index, _)| index);
                    return Some(Difference {
                        line: index + 1,
                        expected: shown(left),
                        actual: shown(right),
                    });
                }
            }
        }
    }

    /// The comparison for a program whose two runs printed these. `None` if more than numbers differ.
    pub fn allowing_for(&self, first: &[u8], second: &[u8]) -> Option<Comparison> {
        let pairs = self.lines(first).zip(self.lines(second));
        let differing = pairs.filter(|((_, first), (_, second))| first != second);
        let lenient = Comparison {
            varying: Some(differing.map(|((_, line), _)| words(line)).collect()),
            ..self.clone()
        };
        let is_steady = lenient.difference(first, second).is_none();
        is_steady.then_some(lenient)
    }

    /// Whether any line of `output` takes part in a comparison.
    pub fn sees(&self, output: &[u8]) -> bool {
        self.lines(output).next().is_some()
    }

    fn lines<'a>(&self, text: &'a [u8]) -> impl Iterator<Item = (usize, &'a [u8])> {
        let text = crate::source::without_bom(text);
        text.lines().enumerate().filter(|(_, line)| {
            let is_padding = self.tolerance.is_some() && line.trim().is_empty();
            !is_padding && !self.ignore.iter().any(|pattern| pattern.is_match(line))
        })
    }

    fn agree(&self, left: &[u8], right: &[u8]) -> bool {
        let Some(tolerance) = self.tolerance.filter(|_| left != right) else {
            return left == right;
        };
        let text = words(left);
        let varies = |listed: &HashSet<_>| listed.contains(&text) || MEASUREMENT.is_match(left);
        let mut numbers = NUMBER.find_iter(left).zip(NUMBER.find_iter(right));
        text == words(right)
            && (numbers.all(|(left, right)| tolerance.admits(left.as_bytes(), right.as_bytes()))
                || self.varying.as_ref().is_some_and(varies))
    }
}

/// A line without its numbers, and without its padding, which changes with their signs and lengths.
fn words(line: &[u8]) -> Vec<u8> {
    let between = NUMBER
        .split(line)
        .map(|text| bstr::join(" ", text.fields()));
    bstr::join("\n", between)
}

impl Tolerance {
    fn admits(self, left: &[u8], right: &[u8]) -> bool {
        let value = |text: &[u8]| text.to_str_lossy().parse().unwrap_or(f64::NAN);
        let is_integer = |text: &[u8]| text.find_byteset(".eEn").is_none();
        let (a, b): (f64, f64) = (value(left), value(right));
        if is_integer(left) && is_integer(right) {
            // Counts, indices and checksums are either right or wrong.
            return left == right || (a == 0.0 && b == 0.0);
        }
        let bound = self.absolute.max(self.relative * a.abs().min(b.abs()));
        left == right || (a - b).abs() <= bound || (a.is_nan() && b.is_nan())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tolerant() -> Comparison {
        Comparison {
            tolerance: Some(Tolerance {
                relative: 1e-5,
                absolute: 1e-9,
            }),
            ignore: vec![Regex::new("^time").unwrap()],
            varying: None,
        }
    }

    #[test]
    fn rounding_padding_and_line_ends_do_not_count() {
        for (expected, actual) in [
            ("sum=1.000001ms", "sum=1.000002ms"),
            ("1 1e+06", "0.999999 999999"),
            ("x  0.0 -0", "x -0.0 0"),
            ("1e-12 nan", "0.0 -nan"),
            ("\u{feff}a\r\ntime 3\r\nb", "a\nb\ntime 4\n\n"),
        ] {
            let difference = tolerant().difference(expected.as_bytes(), actual.as_bytes());
            assert_eq!(difference, None);
        }
    }

    #[test]
    fn values_words_integers_and_missing_lines_count() {
        for (expected, actual) in [
            ("1.0", "1.001"),
            ("1.0", "-1.0"),
            ("1.0", "nan"),
            ("1.0", "inf"),
            ("1.0", "1.0e999"),
            ("PASS 1.0", "FAIL 1.0"),
            ("123456789", "123456788"),
            ("9007199254740993", "9007199254740992"),
            ("0x1234567e1", "0x1234568e1"),
            ("1 2", "1 2 3"),
            ("a\nb\n", "a\n"),
            ("a\n", "a\nb\n"),
        ] {
            let difference = tolerant().difference(expected.as_bytes(), actual.as_bytes());
            assert!(difference.is_some(), "{expected:?} and {actual:?}");
        }
    }

    #[test]
    fn an_exact_comparison_gives_the_first_line_that_differs() {
        let difference = Comparison::default().difference(b"a\r\n1.0\r\n", b"a\n1.00\n");
        let expected = Difference {
            line: 2,
            expected: Some("1.0".into()),
            actual: Some("1.00".into()),
        };
        assert_eq!(difference, Some(expected));
    }
}
