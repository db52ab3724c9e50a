//! Expands a recipe's line into commands, and keeps track of where each word came from.

use super::reader::Reader;
use super::syntax::{self, Span};
use crate::build::invocation::is_launcher;

/// One simple command, from its program on.
#[derive(Clone, Debug, Default)]
pub struct Command {
    pub words: Vec<String>,
    /// For each word, the word of the recipe that it came from.
    pub spans: Vec<Span>,
    /// Nothing but launchers comes before the program in what its span expands to.
    pub leads: bool,
}

/// A word of a recipe, without the `@`, `-` and `+` before it, however those are spelled.
pub fn without_marks(reader: &mut Reader, text: &str, mut word: Span) -> Span {
    loop {
        let rest = &text[word.clone()];
        let end = if rest.starts_with('$') {
            syntax::reference_end(text, word.start, word.end)
        } else {
            word.start + 1
        };
        let is_mark = |mark: &str| mark.chars().all(|c| "@-+ ".contains(c));
        let goes_on = end < word.end && text.is_char_boundary(end) && !text[end..].starts_with('/');
        if !goes_on || !is_mark(&reader.expand(&text[word.start..end])) {
            return word;
        }
        word.start = end;
    }
}

pub fn commands(reader: &mut Reader, text: &str) -> Vec<Command> {
    let mut splitter = Splitter::default();
    for (index, word) in syntax::words(text, 0..text.len()).into_iter().enumerate() {
        let span = if index == 0 {
            without_marks(reader, text, word)
        } else {
            word
        };
        splitter.feed(&reader.expand(&text[span.clone()]), &span);
    }
    splitter.end_command();
    splitter.commands
}

#[derive(Default)]
struct Splitter {
    commands: Vec<Command>,
    current: Command,
    word: String,
    quote: Option<char>,
    /// The next word is where a stream is redirected to.
    redirected: bool,
    /// The word of the recipe has given other words already.
    used: bool,
}

impl Splitter {
    fn feed(&mut self, text: &str, span: &Span) {
        self.used = false;
        let mut chars = text.chars();
        while let Some(c) = chars.next() {
            match (self.quote, c) {
                (Some(open), _) if open == c => self.quote = None,
                (None | Some('"'), '\\') => self.word.extend(chars.next()),
                (Some(_), _) => self.word.push(c),
                (None, '"' | '\'' | '`') => self.quote = Some(c),
                (None, ';' | '&' | '|' | '(' | ')' | '\n') => {
                    self.end_word(span);
                    self.end_command();
                }
                (None, '<' | '>') => {
                    self.word.retain(|c| !c.is_ascii_digit());
                    self.end_word(span);
                    self.redirected = true;
                }
                (None, ' ' | '\t') => self.end_word(span),
                (None, '@' | '-' | '+')
                    if self.word.is_empty() && self.current.words.is_empty() => {}
                (None, _) => self.word.push(c),
            }
        }
        match self.quote {
            Some(_) => self.word.push(' '),
            None => self.end_word(span),
        }
    }

    fn end_word(&mut self, span: &Span) {
        let word = std::mem::take(&mut self.word);
        let first = self.current.words.is_empty();
        if word.is_empty() || std::mem::take(&mut self.redirected) || (first && is_launcher(&word))
        {
            return;
        }
        self.current.leads |= first && !self.used;
        self.used = true;
        self.current.words.push(word);
        self.current.spans.push(span.clone());
    }

    fn end_command(&mut self) {
        self.redirected = false;
        if !self.current.words.is_empty() {
            self.commands.push(std::mem::take(&mut self.current));
        }
    }
}
