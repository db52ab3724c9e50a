//! Lets a template of a CUDA source be migrated as a source: its placeholders become names of the
//! same length, and the edits get them back.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::edit::{Edit, Part};
use crate::source::{Kind, SourceFile, TEMPLATES};

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// What `configure_file`, sed, Jinja and Python's `%` and `Template` fill in, and their statements.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?-u)(?<blank>\{%.*?%\}|\{#.*?#\})|@\w+@|\$\{\w+\}|\$\w+|%\(\w+\)[sdf]|%\w+%|\{\{ *[A-Za-z_][\w.|]* *\}\}",
    )
});

/// The same for `str.format`, which has the code's own braces doubled.
static FORMAT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)\{\{|\}\}|\{[\w.\[\]]*(:[^{}]*)?\}"));

static KERNEL: LazyLock<Regex> = LazyLock::new(|| pattern(r"__global__|__device__|<<<.*>>>"));

/// Whether a text holds device code or a launch.
pub fn has_kernel(text: &[u8]) -> bool {
    KERNEL.is_match(text)
}

/// The string in which a Python script holds a whole CUDA source, if it has no CUDA elsewhere.
pub fn embedded_source(script: &[u8]) -> Option<Range<usize>> {
    static STRING: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?s-u)"""\\?(.*?)"""|'''\\?(.*?)'''"#));
    let strings = STRING
        .captures_iter(script)
        .filter_map(|it| it.get(1).or(it.get(2)));
    let code = strings
        .into_iter()
        .find(|it| has_kernel(it.as_bytes()))?
        .range();
    (!has_kernel(&script[..code.start]) && !has_kernel(&script[code.end..])).then_some(code)
}

struct Template<'a> {
    text: &'a [u8],
    code: Range<usize>,
    doubles_braces: bool,
}

impl<'a> Template<'a> {
    fn of(file: &'a SourceFile) -> Option<Self> {
        let (text, extension) = (&file.text[..], file.path.extension()?.to_str()?);
        let code = match extension {
            _ if file.kind == Kind::Build => return None,
            "py" => embedded_source(text)?,
            _ => TEMPLATES.contains(&extension).then_some(0..text.len())?,
        };
        let rest = FORMAT.replace_all(&text[code.clone()], b"");
        let doubles_braces =
            text[code.clone()].contains_str("{{") && rest.find_byteset(b"{}").is_none();
        Some(Template {
            text,
            code,
            doubles_braces,
        })
    }

    /// Each place that is no C++, with what stands for it.
    fn masks(&self) -> impl Iterator<Item = (Range<usize>, Vec<u8>)> {
        let regex = if self.doubles_braces {
            &FORMAT
        } else {
            &PLACEHOLDER
        };
        regex
            .captures_iter(&self.text[self.code.clone()])
            .map(|found| {
                let all = found.get_match();
                let letter = |byte: &u8| {
                    if byte.is_ascii_alphanumeric() {
                        *byte
                    } else {
                        b'Z'
                    }
                };
                let mask = match all.as_bytes() {
                    b"{{" => b" {".to_vec(),
                    b"}}" => b"} ".to_vec(),
                    _ if found.name("blank").is_some() => vec![b' '; all.len()],
                    bytes => bytes.iter().map(letter).collect(),
                };
                (
                    self.code.start + all.start()..self.code.start + all.end(),
                    mask,
                )
            })
    }
}

/// The file's text as a source.
pub fn masked(file: &SourceFile) -> Cow<'_, [u8]> {
    let Some(template) = Template::of(file) else {
        return Cow::Borrowed(&file.text);
    };
    let blank = |byte: &u8| {
        if byte.is_ascii_whitespace() {
            *byte
        } else {
            b' '
        }
    };
    let mut text = Vec::from_iter(file.text.iter().map(blank));
    text[template.code.clone()].copy_from_slice(&file.text[template.code.clone()]);
    for (range, mask) in template.masks() {
        text[range].copy_from_slice(&mask);
    }
    Cow::Owned(text)
}

/// Turns edits of the [`masked`] text into edits of the file.
pub fn unmasked(file: &SourceFile, mut edits: Vec<Edit>) -> Vec<Edit> {
    let Some(template) = Template::of(file) else {
        return edits;
    };
    let (mut names, braces): (Vec<_>, Vec<_>) =
        template.masks().partition(|it| !it.1.contains(&b' '));
    names.sort_by_key(|(range, _)| std::cmp::Reverse(range.len()));
    // No edit may part two braces, or leave the code.
    let moved = |at: usize| match braces.iter().find(|(range, _)| range.start + 1 == at) {
        Some((range, mask)) if mask == b"} " => range.end,
        Some((range, _)) => range.start,
        None => at.clamp(template.code.start, template.code.end),
    };
    for edit in &mut edits {
        edit.range = moved(edit.range.start)..moved(edit.range.end);
        for part in &mut edit.parts {
            match part {
                Part::Keep(range) => *range = moved(range.start)..moved(range.end),
                Part::Text(text) => {
                    if template.doubles_braces {
                        *text = text.replace("{", "{{").replace("}", "}}");
                    }
                    for (range, mask) in &names {
                        *text = text.replace(mask, &file.text[range.clone()]);
                    }
                }
            }
        }
    }
    edits
}
