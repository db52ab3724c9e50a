//! Edits that start from the model's words, and land wherever those are written.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::context::Need;
use crate::checks::Finding;
use crate::edit::{Edit, Part};
use crate::sema::{Model, Place, Ref, Tokens};
use crate::syntax::Syntax;
use crate::syntax::ast::{At, Span, VariableId};

#[derive(Clone, Debug, PartialEq, Eq)]
enum Action {
    /// Text before the token at this offset, inside what was opened there earlier.
    Open(usize, String),
    /// Text after the token, inside what was closed there earlier.
    Close(usize, String),
    Replace(Edit),
    /// More indentation, unless the line is rewritten.
    Indent(usize, String),
}

/// The word from which an edit starts: its file and position.
type Source = (usize, At);

/// What the rewrites of the whole project have for one file.
#[derive(Debug, Default)]
pub struct Planned {
    /// These go before the file's other edits, and `closing` after them, so that they lie outside.
    pub opening: Vec<Edit>,
    pub closing: Vec<Edit>,
    pub indents: Vec<Edit>,
    pub needs: Vec<Need>,
    /// Tokens that other rewrites must leave alone.
    pub closed: Vec<usize>,
    /// Names that are only passed on as they are written, and are called in the output.
    pub called: BTreeSet<usize>,
    pub findings: Vec<Finding>,
    /// The built-in variables for which a `sycl::nd_item` gives the same values.
    pub plain_ids: BTreeSet<usize>,
    /// The variables that are the only pointers to their device memory.
    pub sole_pointers: FxHashSet<Ref<VariableId>>,
    /// It is included inside a declaration.
    pub is_fragment: bool,
}

/// A token in a macro is met once for each use, and edited once.
#[derive(Clone)]
pub struct Editor<'m, 'a> {
    pub model: &'m Model<'a>,
    actions: Vec<(Place, Source, Action)>,
    needs: BTreeSet<(Place, &'static str)>,
    closed: BTreeSet<Place>,
    called: BTreeSet<Place>,
    /// Tokens whose uses would need different edits.
    pub refused: &'m BTreeSet<Place>,
}

impl<'m, 'a> Editor<'m, 'a> {
    pub fn new(model: &'m Model<'a>) -> Self {
        const NONE: &BTreeSet<Place> = &BTreeSet::new();
        Editor {
            model,
            actions: Vec::new(),
            needs: BTreeSet::new(),
            closed: BTreeSet::new(),
            called: BTreeSet::new(),
            refused: NONE,
        }
    }

    pub fn syntax(&self, file: usize) -> &'a Syntax {
        &self.model.inputs.facts[file].syntax
    }

    /// Where some words are written, if they can be edited there.
    pub fn tokens(&self, file: usize, span: Span) -> Option<Tokens> {
        let Tokens { file, range } = self.model.tokens(file, span)?;
        let is_refused = |at: usize| self.refused.contains(&Place::new(file, at));
        let syntax = self.syntax(file);
        let is_together = !syntax.code.contains(&range.start)
            || syntax.branch_of(range.start) == syntax.branch_of(range.end - 1);
        (is_together && !is_refused(range.start) && !is_refused(range.end - 1))
            .then_some(Tokens { file, range })
    }

    pub fn bytes(&self, tokens: &Tokens) -> Range<usize> {
        self.syntax(tokens.file).span(tokens.range.clone())
    }

    /// Puts text around some words. Wraps of one span nest in the order in which they are made.
    pub fn wrap(&mut self, file: usize, span: Span, opening: &str, closing: &str) -> Option<()> {
        self.wrap_tokens(file, span, self.tokens(file, span)?, opening, closing);
        Some(())
    }

    /// The same for the argument of a macro, whatever the macro does with it.
    pub fn wrap_argument(&mut self, file: usize, span: Span, opening: &str, closing: &str) {
        let [first, last] = [span.start, span.last()].map(|at| self.model.spelled(file, at));
        let tokens = Tokens {
            file: first.file(),
            range: first.token()..last.token() + 1,
        };
        self.wrap_tokens(file, span, tokens, opening, closing);
    }

    fn wrap_tokens(
        &mut self,
        file: usize,
        span: Span,
        tokens: Tokens,
        opening: &str,
        closing: &str,
    ) {
        let bytes = self.bytes(&tokens);
        let place = |at: usize| Place::new(tokens.file, at);
        if !opening.is_empty() {
            self.actions.push((
                place(tokens.range.start),
                (file, span.start),
                Action::Open(bytes.start, opening.to_owned()),
            ));
        }
        if !closing.is_empty() {
            self.actions.push((
                place(tokens.range.end - 1),
                (file, span.last()),
                Action::Close(bytes.end, closing.to_owned()),
            ));
        }
    }

    /// Puts text before a word, or before the use of the outermost macro that starts with it.
    pub fn open(&mut self, file: usize, at: At, text: &str) {
        if let Some(place) = self.model.before(file, at).next().map(|it| it.place) {
            let start = self.syntax(place.file()).start(place.token());
            self.actions
                .push((place, (file, at), Action::Open(start, text.to_owned())));
        }
    }

    /// Puts text before a statement, and before the `#pragma` lines that belong to it.
    pub fn before_statement(
        &mut self,
        file: usize,
        span: Span,
        text: &str,
        is_line: bool,
    ) -> Option<()> {
        let Tokens { file: home, range } = self.tokens(file, span)?;
        let (syntax, first) = (self.syntax(home), range.start);
        let directives = syntax.directives_before(first).iter().rev();
        let pragma = directives
            .take_while(|it| syntax.is(it.tokens.start + 1, "pragma"))
            .last();
        let (indent, newline) = (
            syntax.indent(syntax.start(first)),
            syntax.newline(syntax.start(first)),
        );
        let starts_line = syntax.code.contains(&first) && !syntax.same_line(first - 1, first);
        let action = match pragma.map(|it| syntax.line_start(it.bytes.start)) {
            Some(at) => Action::Open(at, format!("{indent}{text}{newline}")),
            None if is_line && starts_line => {
                Action::Open(syntax.start(first), format!("{text}{newline}{indent}"))
            }
            None => Action::Open(syntax.start(first), format!("{text} ")),
        };
        self.actions
            .push((Place::new(home, first), (file, span.start), action));
        Some(())
    }

    /// What starts a new line under some words, or a space if they start none.
    pub fn line_break(&self, file: usize, span: Span) -> String {
        match self
            .tokens(file, span)
            .map(|it| (self.syntax(it.file), it.range.start))
        {
            Some((syntax, first))
                if syntax.code.contains(&first) && !syntax.same_line(first - 1, first) =>
            {
                format!(
                    "{}{}",
                    syntax.newline(syntax.start(first)),
                    syntax.indent(syntax.start(first))
                )
            }
            _ => " ".to_owned(),
        }
    }

    /// Indents each line that starts among some words, with the comments between them.
    pub fn indent(&mut self, file: usize, span: Span, by: &str) -> Option<()> {
        let Tokens { file: home, range } = self.tokens(file, span)?;
        let (syntax, first) = (self.syntax(home), Place::new(home, range.start));
        for at in range.clone().skip(1).filter(|at| syntax.code.contains(at)) {
            let from = syntax.end(at - 1);
            for (offset, _) in syntax.text[from..syntax.start(at)].match_indices('\n') {
                let line = syntax.text[from + offset + 1..].trim_start_matches([' ', '\t']);
                if !line.starts_with(['#', '\r', '\n']) {
                    self.actions.push((
                        first,
                        (file, span.start),
                        Action::Indent(syntax.text.len() - line.len(), by.to_owned()),
                    ));
                }
            }
        }
        Some(())
    }

    pub fn replace(&mut self, file: usize, span: Span, text: &str) -> Option<()> {
        self.rebuild(file, span, vec![Part::from(text)])
    }

    /// Replaces some words, and the blanks after them.
    pub fn replace_with_blanks(&mut self, file: usize, span: Span, text: &str) -> Option<()> {
        let tokens = self.tokens(file, span)?;
        let blanks = self.syntax(tokens.file).blanks_before(tokens.range.end);
        self.replace(file, span, text)?;
        if let Some((_, _, Action::Replace(edit))) = self.actions.last_mut() {
            edit.range.end += blanks.unwrap_or(0);
        }
        Some(())
    }

    /// Adds lines to the end of a file, after an empty one.
    pub fn add_lines(&mut self, file: usize, lines: &[String]) {
        let syntax = self.syntax(file);
        let (end, newline) = (syntax.text.len(), syntax.newline(0));
        let open = if syntax.text.ends_with('\n') {
            ""
        } else {
            newline
        };
        let text = format!("{open}{newline}{}{newline}", lines.join(newline));
        let place = Place::new(file, syntax.token_count());
        self.actions
            .push((place, (file, At::MAX), Action::Close(end, text)));
    }

    /// Replaces some words. `parts` may keep bytes of the file in which they are written.
    pub fn rebuild(&mut self, file: usize, span: Span, parts: Vec<Part>) -> Option<()> {
        let tokens = self.tokens(file, span)?;
        let edit = Edit {
            range: self.bytes(&tokens),
            parts,
        };
        let syntax = self.syntax(tokens.file);
        let is_dropped = |&at: &usize| {
            !edit
                .parts
                .iter()
                .any(|it| matches!(it, Part::Keep(kept) if kept.contains(&syntax.start(at))))
        };
        self.closed.extend(
            tokens
                .range
                .clone()
                .filter(is_dropped)
                .map(|at| Place::new(tokens.file, at)),
        );
        self.actions.push((
            Place::new(tokens.file, tokens.range.start),
            (file, span.start),
            Action::Replace(edit),
        ));
        Some(())
    }

    /// The bytes of `span`, as a part for replacing `whole`.
    pub fn keep(&self, file: usize, span: Span, whole: Span) -> Option<Part> {
        let (outer, inner) = (self.tokens(file, whole)?, self.tokens(file, span)?);
        let is_inside = outer.file == inner.file
            && outer.range.start <= inner.range.start
            && inner.range.end <= outer.range.end;
        is_inside.then(|| Part::Keep(self.bytes(&inner)))
    }

    /// Keeps other rewrites away from the token in which a word is written.
    pub fn close(&mut self, file: usize, at: At) {
        self.closed.insert(self.model.spelled(file, at));
    }

    /// Has the rules take a name for that of a function, though no call follows it.
    pub fn call(&mut self, file: usize, at: At) {
        self.called.insert(self.model.spelled(file, at));
    }

    pub fn need(&mut self, file: usize, at: At, header: &'static str) {
        self.needs.insert((self.model.site(file, at), header));
    }

    pub fn append(&mut self, mut other: Editor) {
        self.actions.append(&mut other.actions);
        self.needs.append(&mut other.needs);
        self.closed.append(&mut other.closed);
        self.called.append(&mut other.called);
    }

    /// The tokens in macros that are edited for some of their uses, and not alike for all.
    pub fn disputed(&self) -> BTreeSet<Place> {
        let mut by_place: BTreeMap<(Place, bool), BTreeMap<Source, Vec<&Action>>> = BTreeMap::new();
        for (place, (file, at), action) in &self.actions {
            let is_plain = self
                .model
                .words(*file)
                .get(*at)
                .is_some_and(|word| word.origin == 0);
            if !is_plain && !matches!(action, Action::Indent(..)) {
                let uses = by_place
                    .entry((*place, matches!(action, Action::Close(..))))
                    .or_default();
                uses.entry((*file, *at)).or_default().push(action);
            }
        }
        let is_disputed =
            |((place, _), uses): &(&(Place, bool), &BTreeMap<Source, Vec<&Action>>)| {
                uses.values().any(|it| Some(it) != uses.values().next())
                    || uses.len() < self.model.copies(*place)
            };
        by_place
            .iter()
            .filter(is_disputed)
            .map(|((place, _), _)| *place)
            .collect()
    }

    /// Of the edits that a token gets for several uses, those of the first count.
    pub fn finish(self, files: &mut [Planned]) {
        let mut firsts: BTreeMap<(Place, bool), Source> = BTreeMap::new();
        let mut closers = Vec::new();
        for (place, source, action) in self.actions {
            let planned = &mut files[place.file()];
            if *firsts
                .entry((place, matches!(action, Action::Close(..))))
                .or_insert(source)
                != source
            {
                continue;
            }
            match action {
                Action::Open(at, text) => planned.opening.push(Edit::insert(at, text)),
                Action::Replace(edit) => planned.opening.push(edit),
                Action::Indent(at, text) => planned.indents.push(Edit::insert(at, text)),
                Action::Close(at, text) => closers.push((place.file(), Edit::insert(at, text))),
            }
        }
        for (file, edit) in closers {
            files[file].closing.insert(0, edit);
        }
        for (place, header) in self.needs {
            let (header, token) = (header.to_owned(), place.token());
            files[place.file()].needs.push(Need { header, token });
        }
        for place in self.called {
            files[place.file()].called.insert(place.token());
        }
        self.closed
            .into_iter()
            .for_each(|place| files[place.file()].closed.push(place.token()));
    }
}
