//! Expands a recipe's line into commands, and keeps track of where each word came from.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::reader::Reader;
use super::syntax::{self, Span};
use crate::build::invocation::is_launcher;
use crate::build::tree::{self, UNKNOWN};

/// One simple command, from its program on.
#[derive(Clone, Debug, Default)]
pub struct Command {
    pub words: Vec<String>,
    /// For each word, the word of the recipe that it came from.
    pub spans: Vec<Span>,
    /// Nothing but launchers comes before the program in what its span expands to.
    pub leads: bool,
    /// The files that its output is redirected to.
    pub writes: Vec<String>,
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
    let mut spans = syntax::words(text, 0..text.len());
    if let Some(first) = spans.first_mut() {
        *first = without_marks(reader, text, first.clone());
    }
    let comment = spans
        .iter()
        .position(|it| text[it.clone()].starts_with('#'));
    let is_quoted = |at: &usize| text[..spans[*at].start].matches(['"', '\'']).count() % 2 == 1;
    spans.truncate(comment.filter(|at| !is_quoted(at)).unwrap_or(spans.len()));
    let mut words = Vec::from_iter(spans.iter().map(|at| reader.expand(&text[at.clone()])));
    // A variable without a value stands where the compiler should.
    let mut rest = words
        .iter()
        .flat_map(|word| word.split_whitespace())
        .peekable();
    let is_headless = (rest.peek()).is_some_and(|it| it.starts_with('-') || tree::is_cuda(it));
    if is_headless && rest.any(|it| it == "-o" || it == "-c") && words[0].trim().is_empty() {
        words[0] = UNKNOWN.to_owned();
    }
    let mut splitter = Splitter::default();
    for (word, span) in words.iter().zip(spans) {
        splitter.feed(word, &span);
    }
    splitter.end_command();
    splitter.commands
}

/// The commands with each one that uses a `for` loop's variable repeated for its values.
pub fn unrolled(commands: Vec<Command>, glob: &dyn Fn(&str) -> Vec<String>) -> Vec<Command> {
    static USE: LazyLock<Regex> =
        LazyLock::new(|| crate::build::pattern(r"\$(\w+)|\$\{(\w+)(?:%%?([^}]*))?\}"));
    const MOST: usize = 256;
    let (mut all, mut name, mut values) = (Vec::new(), String::new(), Vec::new());
    for command in commands {
        if let [first, variable, _, items @ ..] = &command.words[..]
            && first == "for"
        {
            let found = |it: &String| {
                if it.contains('*') {
                    glob(it)
                } else {
                    vec![it.clone()]
                }
            };
            (name, values) = (
                variable.clone(),
                items.iter().flat_map(found).take(MOST).collect(),
            );
        }
        let is_variable = |it: &Captures| {
            it.get(1)
                .or(it.get(2))
                .is_some_and(|it| it.as_str() == name)
        };
        if !command
            .words
            .iter()
            .any(|word| USE.captures_iter(word).any(|it| is_variable(&it)))
        {
            all.push(command);
            continue;
        }
        for value in &values {
            let new = |found: &Captures| match found.get(3).map(|it| it.as_str()) {
                _ if !is_variable(found) => found[0].to_owned(),
                Some(".*") => value
                    .rsplit_once('.')
                    .map_or(&**value, |it| it.0)
                    .to_owned(),
                end => value
                    .strip_suffix(end.unwrap_or_default())
                    .unwrap_or(value)
                    .to_owned(),
            };
            let words = command
                .words
                .iter()
                .map(|it| USE.replace_all(it, new).into_owned());
            all.push(Command {
                words: words.collect(),
                ..command.clone()
            });
        }
    }
    all
}

#[derive(Default)]
struct Splitter {
    commands: Vec<Command>,
    current: Command,
    word: String,
    quote: Option<char>,
    /// The next word is where a stream is redirected, and this is the `<` or `>` before it.
    redirected: Option<char>,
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
                (Some('`' | ')'), _) => {}
                (Some('"'), '\\') if !chars.as_str().starts_with(['"', '\\', '$', '`']) => {
                    self.word.push(c)
                }
                (None | Some('"'), '\\') => self.word.extend(chars.next()),
                (Some(_), _) => self.word.push(c),
                (None, '"' | '\'') => self.quote = Some(c),
                (None, '`') => self.start_substitution(c),
                (None, '(') if self.word.ends_with('$') => {
                    self.word.pop();
                    self.start_substitution(')');
                }
                (None, ';' | '&' | '|' | '(' | ')' | '\n') => {
                    self.end_word(span);
                    self.end_command();
                }
                (None, '<' | '>') => {
                    if self.word.chars().all(|c| c.is_ascii_digit()) {
                        self.word.clear();
                    }
                    self.end_word(span);
                    self.redirected = Some(c);
                }
                (None, ' ' | '\t') => self.end_word(span),
                (None, '@' | '-' | '+')
                    if self.word.is_empty() && self.current.words.is_empty() => {}
                (None, _) => self.word.push(c),
            }
        }
        match self.quote {
            Some('`' | ')') => {}
            Some(_) => self.word.push(' '),
            None => self.end_word(span),
        }
    }

    fn start_substitution(&mut self, end: char) {
        self.word += UNKNOWN;
        self.quote = Some(end);
    }

    fn end_word(&mut self, span: &Span) {
        let word = std::mem::take(&mut self.word);
        let first = self.current.words.is_empty();
        if word.is_empty() {
            return;
        }
        match self.redirected.take() {
            Some('>') => return self.current.writes.push(word),
            Some(_) => return,
            None if first && is_launcher(&word) => return,
            None => {}
        }
        self.current.leads |= first && !self.used;
        self.used = true;
        self.current.words.push(word);
        self.current.spans.push(span.clone());
    }

    fn end_command(&mut self) {
        self.redirected = None;
        if !self.current.words.is_empty() {
            self.commands.push(std::mem::take(&mut self.current));
        }
    }
}
