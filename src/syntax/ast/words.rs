//! The words of a file as the compiler sees them, after conditions and macros.

use std::ops::Range;

use crate::syntax::{TokenKind, is_keyword};

/// The position of a word.
pub type At = u32;

/// How far the search for the `>` of a template argument list goes.
const ANGLE_REACH: At = 2000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: At,
    pub end: At,
}

impl Span {
    pub fn new(start: At, end: At) -> Span {
        Span { start, end }
    }

    pub fn range(self) -> Range<At> {
        self.start..self.end
    }

    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    pub fn holds(self, at: At) -> bool {
        self.range().contains(&at)
    }

    pub fn last(self) -> At {
        self.end.saturating_sub(1)
    }

    /// Without its first and last word.
    pub fn inside(self) -> Span {
        Span::new(self.start + 1, self.last())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    pub kind: TokenKind,
    /// The device pass compiles it.
    pub on_device: bool,
    /// The written token that it is, or else the use of a macro that it stems from.
    pub site: u32,
    /// For the preprocessor to find its way back; 0 outside any macro's use.
    pub origin: u32,
}

/// One part of a qualified name.
#[derive(Clone, Copy, Debug)]
pub struct Segment<'a> {
    /// An operator goes by its symbol, a destructor by `~`, and a conversion by `operator`.
    pub name: &'a str,
    pub at: At,
    /// What stands between its `<` and `>`.
    pub arguments: Option<Span>,
}

#[derive(Debug, Default)]
pub struct Words<'a> {
    list: Vec<Word<'a>>,
    /// For each opening bracket, the position after its partner; 0 for other words.
    ends: Vec<At>,
    names: Vec<bool>,
}

impl<'a> Words<'a> {
    pub fn new(mut list: Vec<Word<'a>>) -> Self {
        list.shrink_to_fit();
        let mut ends = vec![0; list.len()];
        let mut open: Vec<usize> = Vec::new();
        for (at, word) in list.iter().enumerate() {
            let opener = match word.text {
                "(" | "[" | "{" => {
                    open.push(at);
                    continue;
                }
                ")" => "(",
                "]" => "[",
                "}" => "{",
                _ => continue,
            };
            // A brace recovers from brackets that half-typed code left open.
            while opener == "{" && open.pop_if(|top| list[*top].text != "{").is_some() {}
            if let Some(top) = open.pop_if(|top| list[*top].text == opener) {
                ends[top] = at as At + 1;
            }
        }
        let is_name = |word: &Word| word.kind == TokenKind::Word && !is_keyword(word.text);
        let names = list.iter().map(is_name).collect();
        Words { list, ends, names }
    }

    pub fn count(&self) -> At {
        self.list.len() as At
    }

    pub fn get(&self, at: At) -> Option<&Word<'a>> {
        self.list.get(at as usize)
    }

    /// The text at a position; empty past either end.
    pub fn text(&self, at: At) -> &'a str {
        self.get(at).map_or("", |word| word.text)
    }

    pub fn is(&self, at: At, text: &str) -> bool {
        self.text(at) == text
    }

    pub fn kind(&self, at: At) -> TokenKind {
        self.get(at).map_or(TokenKind::End, |word| word.kind)
    }

    /// Whether a word is an identifier, and no keyword.
    pub fn is_name(&self, at: At) -> bool {
        self.names.get(at as usize) == Some(&true)
    }

    pub fn on_device(&self, at: At) -> bool {
        self.get(at).is_some_and(|word| word.on_device)
    }

    /// The position after the bracket that opens at `at`, if it is closed.
    pub fn bracket_end(&self, at: At) -> Option<At> {
        self.ends.get(at as usize).copied().filter(|&end| end != 0)
    }

    /// The position after a word, or after the whole bracket that opens there.
    pub fn skip(&self, at: At) -> At {
        self.bracket_end(at).unwrap_or(at + 1)
    }

    /// The words that no bracket in `span` holds; a bracket stands for its contents.
    pub fn outermost(&self, span: Span) -> impl Iterator<Item = At> + '_ {
        let end = span.end.min(self.count());
        std::iter::successors(Some(span.start), |&at| Some(self.skip(at)))
            .take_while(move |&at| at < end)
    }

    /// The words as C++, with a space only where two would run together.
    pub fn spelling(&self, span: Span) -> String {
        let mut text = String::new();
        for at in span.range() {
            let is_punct = |at: At| self.kind(at) == TokenKind::Punct;
            let is_tight = |at: At| {
                matches!(
                    self.text(at),
                    "(" | ")" | "[" | "]" | "::" | "<" | ">" | ","
                )
            };
            let merge = || is_punct(at) == is_punct(at - 1) && !is_tight(at) && !is_tight(at - 1);
            if at > span.start && (self.is(at - 1, ",") || merge()) {
                text.push(' ');
            }
            text.push_str(self.text(at));
        }
        text
    }

    /// The position after the `>` that would close a template argument list opening at `open`.
    pub fn angle_end(&self, open: At) -> Option<At> {
        if !self.is(open, "<") {
            return None;
        }
        let mut depth = 0;
        for at in self.outermost(Span::new(open, open + ANGLE_REACH)) {
            match self.text(at) {
                "<" if at == open || self.kind(at - 1) == TokenKind::Word => depth += 1,
                ">" if depth == 1 => return Some(at + 1),
                ">" => depth -= 1,
                ";" | ")" | "]" | "}" => return None,
                _ => {}
            }
        }
        None
    }

    /// The same in an expression, where `<` may compare.
    pub(super) fn template_end(&self, open: At) -> Option<At> {
        let end = self.angle_end(open)?;
        let is_logical = |at: At| matches!(self.text(at), "&&" | "||" | "?");
        let is_list = match self.text(end) {
            "::" => true,
            "(" | "{" | "<<" | ")" | "," | ";" | "]" | "}" | ":" | "?" | "&&" | "||" | "=="
            | "!=" | "=" | "." | "[" | "/" | "%" | "|" | "..." | "" => {
                !self.outermost(Span::new(open, end)).any(is_logical)
                    // Nothing is compared with a negation.
                    || self.is(open + 1, "!")
                    || self.is(open - 2, "template")
                    || self.opens_launch(end)
            }
            _ => false,
        };
        is_list.then_some(end)
    }

    pub fn opens_launch(&self, at: At) -> bool {
        self.is(at, "<<") && self.is(at + 1, "<")
    }

    /// Cuts a list of types or template arguments at its commas.
    pub fn split(&self, list: Span) -> Vec<Span> {
        let mut pieces = Vec::new();
        let (mut start, mut at) = (list.start, list.start);
        while at < list.end {
            if self.is(at, ",") {
                pieces.push(Span::new(start, at));
                start = at + 1;
            }
            let angle = self.angle_end(at).filter(|&end| end <= list.end);
            at = angle.unwrap_or(self.skip(at));
        }
        if start < list.end {
            pieces.push(Span::new(start, list.end));
        }
        pieces
    }

    /// The symbol of the operator whose keyword is at `at`, and the position after it.
    fn operator(&self, at: At) -> (&'a str, At) {
        match (self.text(at + 1), self.text(at + 2)) {
            ("(", ")") => ("()", at + 3),
            ("[", "]") => ("[]", at + 3),
            (">", ">") => (">>", at + 3),
            (">", ">=") => (">>=", at + 3),
            ("<=", ">") => ("<=>", at + 3),
            (word @ ("new" | "delete"), "[") => (word, at + 4),
            (word @ ("new" | "delete"), _) => (word, at + 2),
            (symbol, _) if self.kind(at + 1) == TokenKind::Punct && symbol != "::" => {
                (symbol, at + 2)
            }
            _ => {
                let ends = |&at: &At| matches!(self.text(at), "(" | ";" | "{" | "");
                ("operator", (at + 1..).find(ends).unwrap_or(at + 1))
            }
        }
    }

    /// The part of a name at `at`, and the position after it.
    fn segment(&self, at: At, angle: impl Fn(At) -> Option<At>) -> Option<(Segment<'a>, At)> {
        let at = at + At::from(self.is(at, "template"));
        let (name, end) = match self.text(at) {
            name if self.is_name(at) => (name, at + 1),
            "operator" => self.operator(at),
            "~" if self.is_name(at + 1) => ("~", at + 2),
            _ => return None,
        };
        let close = angle(end);
        let segment = Segment {
            name,
            at,
            arguments: close.map(|close| Span::new(end, close).inside()),
        };
        Some((segment, close.unwrap_or(end)))
    }

    /// The possibly qualified name that starts at `start`.
    pub fn path(&self, start: At, in_expression: bool) -> Option<Span> {
        let angle = |open: At| match in_expression {
            true => self.template_end(open),
            false => self.angle_end(open),
        };
        let mut end = self
            .segment(start + At::from(self.is(start, "::")), angle)?
            .1;
        while self.is(end, "::")
            && let Some((_, next)) = self.segment(end + 1, angle)
        {
            end = next;
        }
        Some(Span::new(start, end))
    }

    /// The parts of a name that [`Words::path`] has found.
    pub fn segments(&self, path: Span) -> impl Iterator<Item = Segment<'a>> + '_ {
        let mut at = path.start;
        std::iter::from_fn(move || {
            let start = Some(at + At::from(self.is(at, "::"))).filter(|&it| it < path.end)?;
            let angle = |open: At| (open < path.end).then(|| self.angle_end(open))?;
            let (segment, end) = self.segment(start, angle)?;
            at = end;
            Some(segment)
        })
    }

    /// The last part of a name.
    pub fn last_segment(&self, path: Span) -> Option<Segment<'a>> {
        self.segments(path).last()
    }

    pub fn last_name(&self, path: Span) -> &'a str {
        self.last_segment(path).map_or("", |segment| segment.name)
    }
}
