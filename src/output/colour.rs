//! A patch for the terminal: coloured, with the changed words marked.

use std::io::{self, Write};
use std::ops::Range;

use anstyle::{AnsiColor, Style};
use bstr::ByteSlice;

use super::terminal::printable;
use super::words;

pub fn write(out: &mut dyn Write, patch: &[u8]) -> io::Result<()> {
    let mut lines = patch
        .lines()
        .map(|line| printable(&line.to_str_lossy()))
        .peekable();
    let mut in_header = true;
    while let Some(line) = lines.next() {
        in_header = line.starts_with("diff ") || (in_header && !line.starts_with("@@"));
        let style = match line.as_bytes().first() {
            _ if in_header => Style::new().bold(),
            Some(b'@') => AnsiColor::Cyan.on_default(),
            Some(b'-' | b'+') => {
                let (mut old, mut new) = (String::new(), String::new());
                let rest = std::iter::from_fn(|| lines.next_if(|l| l.starts_with(['-', '+'])));
                for line in std::iter::once(line).chain(rest) {
                    let side = if line.starts_with('-') {
                        &mut old
                    } else {
                        &mut new
                    };
                    side.extend([&line[1..], "\n"]);
                }
                let [old_marks, new_marks] = words::changed(&old, &new);
                side(out, '-', AnsiColor::Red.on_default(), &old, &old_marks)?;
                side(out, '+', AnsiColor::Green.on_default(), &new, &new_marks)?;
                continue;
            }
            _ => Style::new(),
        };
        writeln!(out, "{style}{line}{style:#}")?;
    }
    Ok(())
}

fn side(
    out: &mut dyn Write,
    sign: char,
    style: Style,
    text: &str,
    marks: &[Range<usize>],
) -> io::Result<()> {
    let marked = style.invert();
    let mut at = 0;
    for line in text.split_terminator('\n') {
        let end = at + line.len();
        write!(out, "{style}{sign}")?;
        for mark in marks {
            let mark = mark.start.max(at)..mark.end.min(end);
            if !mark.is_empty() {
                let (plain, word) = (&text[at..mark.start], &text[mark.clone()]);
                write!(out, "{plain}{marked}{word}{marked:#}{style}")?;
                at = mark.end;
            }
        }
        writeln!(out, "{}{style:#}", &text[at..end])?;
        at = end + 1;
    }
    Ok(())
}
