//! A summary in Markdown that fits a pull request comment.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use bstr::ByteSlice;

use super::findings::Finding;
use super::identity::Hosted;
use super::terminal::{counted, printable, tally};

/// GitHub takes 65,536 characters in a comment.
const SIZE_LIMIT: usize = 60_000;
const LISTED: usize = 50;

/// `known` is the number of findings that a baseline or an earlier commit accounts for.
pub fn write(out: &mut dyn Write, findings: &[Hosted], known: usize) -> io::Result<()> {
    let plain: Vec<Finding> = findings.iter().map(|one| one.finding.clone()).collect();
    let mut text = format!("### cuport: {}\n", tally(&plain));
    if known > 0 {
        text += &format!("\nLeft out: {}.\n", counted(known, "known diagnostic"));
    }

    let mut kinds = BTreeMap::new();
    for found in plain.iter().map(|finding| finding.diagnostic) {
        *kinds.entry((found.severity, found.code)).or_insert(0) += 1;
    }
    let mut kinds = Vec::from_iter(kinds);
    kinds.sort_by_key(|&((severity, _), count)| Reverse((severity, count)));
    if !kinds.is_empty() {
        text += "\n| Count | Severity | Code | Meaning |\n|---:|---|---|---|\n";
        for ((severity, code), count) in kinds {
            let (severity, name) = (severity.name(), code.name());
            let summary = code.summary().replace('|', "\\|");
            text += &format!("| {count} | {severity} | `{name}` | {summary} |\n");
        }
        text += "\n";
    }

    let mut by_severity: Vec<&Hosted> = findings.iter().collect();
    by_severity.sort_by_key(|hosted| Reverse(hosted.finding.diagnostic.severity));
    let mut listed = 0;
    for item in by_severity.into_iter().take(LISTED).map(item) {
        if text.len() + item.len() > SIZE_LIMIT {
            break;
        }
        text += &item;
        listed += 1;
    }
    if listed < findings.len() {
        let rest = findings.len() - listed;
        text += &format!("\nAnd {rest} more, which `cuport check` lists.\n");
    }
    out.write_all(text.as_bytes())
}

fn item(hosted: &Hosted) -> String {
    let found = hosted.finding.diagnostic;
    let place = format!("{}:{}", hosted.path.to_str_lossy(), hosted.finding.line);
    let (place, severity) = (code_span(&place), found.severity.name());
    let mut item = format!("- **{severity}** at {place}: {}", prose(&found.message));
    if !found.help.is_empty() {
        item += &format!("\\\n  {}", prose(&found.help));
    }
    item + "\n"
}

/// Text in which only backticks have a meaning.
fn prose(text: &str) -> String {
    let parts: Vec<&str> = text.split('`').collect();
    // Backticks that do not pair up came with a name or with source text.
    if parts.len().is_multiple_of(2) || text.contains("``") {
        return code_span(text);
    }
    let escape = |c: char| match c {
        ',' | ';' => c.to_string(),
        c if c.is_ascii_punctuation() => format!("\\{c}"),
        c => c.to_string(),
    };
    let rendered = parts.iter().enumerate().map(|(at, part)| match at % 2 {
        0 => printable(part)
            .trim_start_matches('\t')
            .chars()
            .map(escape)
            .collect(),
        _ => code_span(part),
    });
    rendered.collect()
}

fn code_span(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max();
    let fence = "`".repeat(longest_run.unwrap_or(0) + 1);
    let space = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{space}{}{space}{fence}", printable(text))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;

    proptest! {
        #[test]
        fn any_text_stays_text(text in "[a`*_<>\\[\\]()!#|&~$\\\\ \n-]{1,30}") {
            let markdown = format!("x {}", prose(&text));
            let mut shown = String::new();
            for event in Parser::new_ext(&markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
                match event {
                    Event::Text(part) | Event::Code(part) => shown += &part,
                    Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => {}
                    other => panic!("{markdown} holds {other:?}"),
                }
            }
            let visible = |text: &str| text.replace(['`', ' ', '\n'], "");
            prop_assert_eq!(visible(&shown[1..]), visible(&text));
        }
    }
}
