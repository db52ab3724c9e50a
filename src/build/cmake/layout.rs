//! Adds and removes whole commands, and keeps the text around them as it is.

use super::file::Migration;
use super::syntax::{Command, Span};
use crate::build::sink::{line_at, line_end, whole_lines};

impl Migration<'_> {
    /// Puts the lists of sources after the commands that open the file.
    pub fn add_lists(&mut self, lines: Vec<String>) {
        let commands = &self.file.parsed.commands;
        let opening = ["project", "cmake_minimum_required"]
            .iter()
            .find_map(|name| commands.iter().find(|it| it.name == *name && it.depth == 0));
        let end = line_end(self.text);
        match (opening, commands.first()) {
            (Some(command), _) => self.add_after(command, &lines.join(end)),
            (None, Some(first)) => {
                let start = whole_lines(self.text, &first.span).start;
                self.notes
                    .prepend(start, format!("{}{end}{end}", lines.join(end)));
            }
            (None, None) => {}
        }
    }

    /// Removes each `if` whose commands have all been removed, with the comments in it.
    pub fn remove_empty_blocks(&mut self) {
        let commands = &self.file.parsed.commands;
        for (index, opening) in commands
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, it)| it.name == "if")
        {
            let rest = commands[index + 1..].iter();
            let inside = Vec::from_iter(rest.take_while(|it| it.depth > opening.depth));
            let is_own =
                |it: &&&Command| it.name.starts_with("else") && it.depth == opening.depth + 1;
            let mut others = inside.iter().filter(|it| !is_own(it)).peekable();
            let is_empty =
                others.peek().is_some() && others.all(|it| self.removed.contains(&it.span.start));
            if let (true, Some(last)) = (is_empty, commands.get(index + inside.len() + 1)) {
                let frame = inside.iter().filter(is_own).copied().chain([opening, last]);
                self.removed.extend(frame.map(|command| command.span.start));
                let all = opening.span.start..last.span.end;
                self.remove(&Command {
                    span: all,
                    ..opening.clone()
                });
            }
        }
    }

    /// Replaces the parts of a command that differ, so that the bytes of the others stay.
    pub fn replace(&mut self, span: Span, new: &str) {
        let old = &self.text[span.clone()];
        if old == new {
            return;
        }
        let [old_words, new_words] =
            [old, new].map(|text| Vec::from_iter(text.split_inclusive(char::is_whitespace)));
        // A long list of renamed files has many changes, on which a diff is slow.
        if old_words.len() == new_words.len() {
            let mut start = span.start;
            for (old, new) in old_words.iter().zip(new_words) {
                if *old != new {
                    self.notes.replace(start..start + old.len(), new);
                }
                start += old.len();
            }
            return;
        }
        let length = |words: &[&str]| words.iter().map(|word| word.len()).sum::<usize>();
        for step in similar::capture_diff_slices(similar::Algorithm::Myers, &old_words, &new_words)
        {
            let (tag, from, to) = step.as_tag_tuple();
            if tag != similar::DiffTag::Equal {
                let start = span.start + length(&old_words[..from.start]);
                self.notes.replace(
                    start..start + length(&old_words[from]),
                    new_words[to].concat(),
                );
            }
        }
    }

    pub fn remove(&mut self, command: &Command) {
        self.removed.push(command.span.start);
        let (text, Span { start, end }) = (self.text, command.span.clone());
        let (first, last) = (line_at(text, start), line_at(text, end));
        let rest = text[end..last.end].trim_start();
        let next_line = text[last.end..]
            .find('\n')
            .map_or(text.len(), |at| last.end + at + 1);
        let is_alone = rest.is_empty() && text[first.start..start].trim().is_empty();
        // Of the empty lines on both sides, one is enough.
        let empty = line_end(text);
        let follows_gap = text[..first.start].ends_with(&empty.repeat(2));
        let gap = usize::from(follows_gap && text[next_line..].starts_with(empty)) * empty.len();
        self.notes.replace(
            if is_alone {
                first.start..next_line + gap
            } else {
                start..last.end - rest.len()
            },
            "",
        );
    }

    pub fn indent(&self, command: &Command) -> &str {
        let line = &self.text[line_at(self.text, command.span.start)];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    pub fn add_after(&mut self, command: &Command, line: &str) {
        let new = format!("{}{}{line}", line_end(self.text), self.indent(command));
        self.notes
            .insert(line_at(self.text, command.span.end).end, new);
    }

    /// Includes cuport's file outside all blocks, before a command and after `project`.
    pub fn include_before(&mut self, index: usize) {
        let commands = &self.file.parsed.commands;
        let line = self.include_line();
        let opening = commands[..index].iter().rfind(|c| {
            c.depth == 0 && matches!(c.name.as_str(), "project" | "cmake_minimum_required")
        });
        match opening {
            Some(command) => self.add_after(command, &line),
            None => self.notes.prepend(
                commands[0].span.start,
                format!("{line}{}", line_end(self.text).repeat(2)),
            ),
        }
    }
}
