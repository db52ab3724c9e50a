//! Expands macros, and notes what they do with the names that they are given.

use std::ops::Range;

use super::choice::Chooser;
use super::origin::{Origin, Origins, Paste, Place, Spot, Usage};
use super::{Pasted, Survey, select};
use crate::sema::{Found, View};
use crate::syntax::ast::{Word, deeper};
use crate::syntax::{Define, TokenKind, tokenize};

/// Macros may make this many words for each token of a file, and this many in any file. Past that
/// they are left as they are.
const GROWTH: usize = 100;
const ALLOWANCE: usize = 1 << 20;

#[derive(Clone, Copy)]
struct Piece<'a> {
    word: Word<'a>,
    origin: Origin,
    /// It names a macro that was being expanded when it was met.
    is_spent: bool,
}

enum Item<'a> {
    Piece(Piece<'a>),
    /// The innermost active macro ends here.
    End,
}

/// What is left to scan: `pending` from its end, then `written`.
struct Input<'t, 'a> {
    pending: Vec<Item<'a>>,
    written: &'t [(u32, bool)],
}

pub struct Expander<'v, 'a> {
    view: &'v View<'a>,
    pasted: &'a Pasted,
    survey: &'v mut Survey,
    chooser: Chooser<'v, 'a>,
    origins: Origins,
    active: Vec<&'a str>,
    expansions: u32,
    budget: usize,
}

impl<'v, 'a> Expander<'v, 'a> {
    pub fn new(view: &'v View<'a>, pasted: &'a Pasted, survey: &'v mut Survey) -> Self {
        Expander {
            view,
            pasted,
            survey,
            chooser: Chooser::new(view),
            origins: Origins::new(view.file),
            active: Vec::new(),
            expansions: 0,
            budget: ALLOWANCE + GROWTH * view.syntax.token_count(),
        }
    }

    pub fn take_origins(&mut self) -> Origins {
        std::mem::take(&mut self.origins)
    }

    /// Turns to the definitions that were passed over, if any of them matters.
    pub fn take_other_definitions(&mut self) -> bool {
        self.chooser.takes_least = true;
        self.chooser.had_choice
    }

    pub fn run(&mut self, written: &[(u32, bool)]) -> Vec<Word<'a>> {
        let mut words: Vec<Word> = Vec::with_capacity(written.len());
        let pending = Vec::new();
        let mut input = Input { pending, written };
        while let Some(Piece {
            mut word, origin, ..
        }) = self.next_expanded(&mut input)
        {
            if word.origin != 0 {
                word.origin = self.origins.add(origin);
            }
            words.push(word);
        }
        for (at, word) in words.iter().enumerate() {
            if word.origin != 0 && (word.kind == TokenKind::Word || word.text == "<<") {
                let place = self.origins.spelled(word);
                self.note(place, Usage::EVALUATED | applied(&words[at + 1..]));
            }
        }
        words
    }

    fn note(&mut self, place: Place, usage: Usage) {
        *self.survey.usage.entry(place).or_default() |= usage;
    }

    fn written(&self, (token, on_device): (u32, bool)) -> Piece<'a> {
        let (syntax, at) = (self.view.syntax, token as usize);
        let word = Word {
            text: syntax.word(at),
            kind: syntax.kind(at),
            on_device,
            site: token,
            origin: 0,
        };
        piece(word, Place::new(self.view.file, at), 0)
    }

    fn next(&mut self, input: &mut Input<'_, 'a>) -> Option<Piece<'a>> {
        loop {
            match input.pending.pop() {
                Some(Item::Piece(piece)) => return Some(piece),
                Some(Item::End) => _ = self.active.pop(),
                None => {
                    let piece = self.written(*input.written.split_off_first()?);
                    let site = piece.word.site as usize;
                    if self.view.syntax.code.contains(&site) {
                        return Some(piece);
                    }
                    let included = self.included(select::fragment(self.view, site)?, piece.word);
                    input
                        .pending
                        .extend(included.into_iter().rev().map(Item::Piece));
                }
            }
        }
    }

    /// The code of a file, as if the `#include` whose path is `like` were the use of a macro.
    fn included(&mut self, file: usize, like: Word<'a>) -> Vec<Piece<'a>> {
        let view = View::new(self.view.inputs, self.view.index, file);
        let (syntax, selected) = (view.syntax, select::branches(&view));
        let tokens = select::tokens(&view, &|branch| selected[branch] && self.budget > 0);
        self.budget = self.budget.saturating_sub(tokens.len());
        self.expansions += 1;
        let own = |&(token, on_device): &(u32, bool)| {
            let at = token as usize;
            let word = Word {
                text: syntax.word(at),
                kind: syntax.kind(at),
                on_device: on_device && like.on_device,
                origin: 1,
                ..like
            };
            (syntax.code.contains(&at)).then(|| piece(word, Place::new(file, at), self.expansions))
        };
        tokens.iter().filter_map(own).collect()
    }

    fn is_open_next(&self, input: &Input<'_, 'a>) -> bool {
        let pending = input.pending.iter().rev().find_map(|item| match item {
            Item::Piece(piece) => Some(piece.word.text),
            Item::End => None,
        });
        let written = || Some(self.view.syntax.word(input.written.first()?.0 as usize));
        pending.or_else(written) == Some("(")
    }

    fn next_expanded(&mut self, input: &mut Input<'_, 'a>) -> Option<Piece<'a>> {
        loop {
            let mut name = self.next(input)?;
            if name.word.kind != TokenKind::Word || name.is_spent || self.budget == 0 {
                return Some(name);
            }
            let (text, site) = (name.word.text, name.word.site as usize);
            name.is_spent = self.active.contains(&text);
            let found = self.chooser.definition(text, site);
            let (mut body, last) = match found.and_then(|it| Some((it, it.define()?))) {
                _ if name.is_spent => return Some(name),
                Some((found, define)) if define.parameters.is_none() => {
                    (self.substitute(&name, found, define, &[]), name)
                }
                Some((found, define)) if self.is_open_next(input) => {
                    let (arguments, close) = self.arguments(input, define)?;
                    (self.substitute(&name, found, define, &arguments), close)
                }
                None if let Some(value) = self.view.build_define(text) => {
                    (pieces_of(value, &name), name)
                }
                _ => return Some(name),
            };
            if name.word.origin != 0 {
                self.note(name.origin.spelled.place, Usage::EVALUATED);
            }
            self.budget = self.budget.saturating_sub(body.len() + 1);
            self.frame(&mut body, name.origin, last.origin);
            self.active.push(text);
            input.pending.push(Item::End);
            input
                .pending
                .extend(body.into_iter().rev().map(Item::Piece));
        }
    }

    /// Records that `pieces` replace the text from `first` to `last`.
    fn frame(&mut self, pieces: &mut [Piece], first: Origin, last: Origin) {
        if let Some(Piece { origin, .. }) = pieces.first_mut() {
            origin.before = (self.origins).join(first.before, first.spelled, origin.before);
        }
        if let Some(Piece { origin, .. }) = pieces.last_mut() {
            origin.after = self.origins.join(last.after, last.spelled, origin.after);
        }
    }

    /// The arguments, of which the last takes any rest, and the `)` after them.
    fn arguments(
        &mut self,
        input: &mut Input<'_, 'a>,
        define: &Define,
    ) -> Option<(Vec<Vec<Piece<'a>>>, Piece<'a>)> {
        let count = define.parameters.as_ref().map_or(0, Vec::len);
        let (mut arguments, mut argument, mut depth) = (Vec::new(), Vec::new(), 0);
        self.next(input);
        loop {
            let mut piece = self.next(input)?;
            piece.word.origin = 1;
            match piece.word.text {
                ")" if depth == 0 => {
                    arguments.push(argument);
                    return Some((arguments, piece));
                }
                "," if depth == 0 && arguments.len() + 1 < count => {
                    arguments.push(std::mem::take(&mut argument));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            argument.push(piece);
        }
    }

    fn expand_argument(&mut self, argument: &[Piece<'a>]) -> Vec<Piece<'a>> {
        let pending = argument.iter().rev().copied().map(Item::Piece).collect();
        let written = &[];
        let mut input = Input { pending, written };
        self.budget = self.budget.saturating_sub(argument.len());
        deeper(|| std::iter::from_fn(|| self.next_expanded(&mut input)).collect())
    }

    fn substitute(
        &mut self,
        name: &Piece<'a>,
        found: Found<'a>,
        define: &'a Define,
        arguments: &[Vec<Piece<'a>>],
    ) -> Vec<Piece<'a>> {
        self.expansions += 1;
        let (syntax, expansion) = (found.syntax, self.expansions);
        let own = |at: usize| {
            let word = Word {
                text: syntax.word(at),
                kind: syntax.kind(at),
                origin: 1,
                ..name.word
            };
            piece(word, Place::new(found.file, at), expansion)
        };
        let given = |at: usize| {
            let position = syntax
                .is_word(at)
                .then(|| syntax.parameter_of(define, at))??;
            Some(arguments.get(position).map_or(&[][..], Vec::as_slice))
        };
        let mut body: Vec<Piece> = Vec::new();
        let mut optional_end = None;
        let mut at = define.body.start;
        while at < define.body.end {
            let run = syntax.paste_run(at);
            let mut next = run.end;
            if syntax.is(at, "#")
                && let Some(argument) = given(at + 1)
            {
                self.note_all(argument, Usage::QUOTED);
                let mut text = own(at);
                (text.word.text, text.word.kind) = (self.quoted(argument), TokenKind::Text);
                text.origin.after = self.origins.link(own(at + 1).origin.spelled, 0);
                body.push(text);
                next = at + 2;
            } else if syntax.is(at, "__VA_OPT__") {
                optional_end = syntax.closer(at + 1);
                let is_empty = arguments.last().is_none_or(Vec::is_empty);
                next = if is_empty {
                    syntax.skip(at + 1)
                } else {
                    at + 2
                };
            } else if run.len() > 1 && syntax.is(at, ",") {
                // GNU's `, ##__VA_ARGS__`.
                body.extend(
                    given(at + 2)
                        .is_none_or(|it| !it.is_empty())
                        .then(|| own(at)),
                );
                next = at + 2;
            } else if run.len() > 1 {
                body.extend(self.paste(run, &own, &given));
            } else if let Some(argument) = given(at) {
                let mut expanded = self.expand_argument(argument);
                self.frame(&mut expanded, own(at).origin, own(at).origin);
                body.append(&mut expanded);
            } else if optional_end != Some(at) {
                body.push(own(at));
            }
            at = next;
        }
        body
    }

    /// What `#` makes of one word. No analysis reads the text of a longer argument.
    fn quoted(&self, argument: &[Piece]) -> &'a str {
        match argument {
            [Piece { word, .. }] if matches!(word.kind, TokenKind::Word | TokenKind::Number) => {
                self.keep(&format!("\"{}\"", word.text))
            }
            [] => "\"\"",
            _ => "\"?\"",
        }
    }

    fn keep(&self, text: &str) -> &'a str {
        self.pasted.resolve(&self.pasted.get_or_intern(text))
    }

    fn note_all(&mut self, pieces: &[Piece], usage: Usage) {
        for piece in pieces {
            self.note(piece.origin.spelled.place, usage);
        }
    }

    fn paste<'g>(
        &mut self,
        run: Range<usize>,
        own: &dyn Fn(usize) -> Piece<'a>,
        given: &dyn Fn(usize) -> Option<&'g [Piece<'a>]>,
    ) -> Vec<Piece<'a>>
    where
        'a: 'g,
    {
        let spelling = |pieces: &[Piece]| {
            let texts: Vec<&str> = pieces.iter().map(|it| it.word.text).collect();
            texts.join(" ")
        };
        let (mut arguments, mut result) = (Vec::new(), String::new());
        // Of the last operand only the first word is pasted, as in `CHECKED(Malloc(&p, n))`.
        let mut rest: &[Piece<'a>] = &[];
        for at in run.clone().step_by(2) {
            match given(at) {
                Some(mut argument) => {
                    if at + 1 == run.end && argument.len() > 1 {
                        (argument, rest) = argument.split_at(1);
                    }
                    let usage = match argument.len() {
                        1 => Usage::PASTED,
                        _ => Usage::EVALUATED,
                    };
                    self.note_all(argument, usage);
                    arguments.push(spelling(argument));
                    result += &arguments[arguments.len() - 1];
                }
                None => result += own(at).word.text,
            }
        }
        let (first, last) = (own(run.start), own(run.end - 1));
        let text = self.keep(&result);
        let paste = Paste { arguments, result };
        self.survey
            .pastes
            .insert((first.origin.spelled.place, paste));
        let mut pieces = pieces_of(text, &first);
        if let Some(end) = pieces.last_mut() {
            end.origin.after = self.origins.link(last.origin.spelled, 0);
        }
        self.note_all(rest, Usage::EVALUATED);
        pieces.extend_from_slice(rest);
        pieces
    }
}

fn piece(word: Word<'_>, place: Place, expansion: u32) -> Piece<'_> {
    Piece {
        word,
        origin: Origin {
            spelled: Spot { place, expansion },
            before: 0,
            after: 0,
        },
        is_spent: false,
    }
}

/// The words of a text that is written nowhere, and that `like` stands for.
fn pieces_of<'a>(text: &'a str, like: &Piece<'a>) -> Vec<Piece<'a>> {
    let (tokens, spot) = (tokenize(text.as_bytes()), like.origin.spelled);
    let to_piece = |token: &crate::syntax::Token| {
        let word = Word {
            text: text.get(token.start as usize..token.end as usize)?,
            kind: token.kind,
            origin: 1,
            ..like.word
        };
        Some(piece(word, spot.place, spot.expansion))
    };
    tokens.all[tokens.code]
        .iter()
        .filter_map(to_piece)
        .collect()
}

/// What the words after a name do with it.
fn applied(rest: &[Word]) -> Usage {
    let mut depth = 0;
    for (at, word) in rest.iter().enumerate().take(200) {
        match word.text {
            "<<" if depth == 0 && rest.get(at + 1).is_some_and(|it| it.text == "<") => {
                return Usage::LAUNCHED;
            }
            "(" if depth == 0 => return Usage::CALLED,
            "<" => depth += 1,
            ">" if depth > 0 => depth -= 1,
            ")" if at == 0 && rest.get(1).is_some_and(|it| it.text == "<<") => {}
            _ if depth == 0 => break,
            ";" => break,
            _ => {}
        }
    }
    Usage::empty()
}
