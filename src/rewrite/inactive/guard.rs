//! Keeps inactive threads from the work between barriers.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Call, Obstacle, Planner};
use crate::index::{Qualifiers, SymbolKind};
use crate::rewrite::barrier::hides_return;
use crate::rewrite::waits::is_collective;
use crate::syntax::{Statement, StatementKind, is_type_keyword};

impl Planner<'_, '_> {
    /// Passes the flag on in `f(...);` or `x = f(...);`, where `f` is a function of this file.
    pub(super) fn call(&mut self, tokens: Range<usize>) -> Result<(), Obstacle> {
        let syntax = self.syntax;
        let mut barriers = self
            .exits
            .barriers
            .iter()
            .copied()
            .filter(|at| tokens.contains(at));
        let name = barriers.next().ok_or(tokens.start)?;
        if is_collective(self.cx.view, syntax, name) {
            return barriers
                .next()
                .map_or_else(|| self.collective(tokens.clone(), name), Err);
        }
        let open = syntax.after_name(name);
        let arguments = syntax.arguments(open).ok_or(name)?;
        let bodies = self.cx.view.bodies(syntax.word(name));
        let (found, function) = match (&bodies[..], self.cx.view.symbols(syntax.word(name)).count())
        {
            ([found], 1) if found.file == self.cx.view.file => {
                (found, found.function().ok_or(name)?)
            }
            _ => return Err(name),
        };
        let SymbolKind::Function(index) = found.kind else {
            return Err(name);
        };
        let parameters = syntax.parameters(function);
        let target = tokens.start..syntax.operand_start(name + 1).ok_or(name)?;
        let is_simple = barriers.next().is_none()
            && syntax.skip(open) + 1 == tokens.end
            && parameters.len() == arguments.len()
            && (target.is_empty() || syntax.writes(target.end - 1))
            && !syntax.mentions(target.clone(), &["[", "->", "*", "(", ","])
            && target
                .clone()
                .all(|at| syntax.write_to(at).is_none() || self.is_private(at));
        if !is_simple {
            return Err(name);
        }
        let mut stale = BTreeSet::new();
        for (position, argument) in arguments.into_iter().enumerate() {
            if !self.is_known_to_all(argument.clone()) {
                stale.insert(position);
            }
            if syntax.mentions(parameters[position].clone(), &["&"]) {
                self.stale.insert(syntax.word(argument.start));
                self.subscripts(argument);
            } else {
                self.initialiser(argument, None, false);
            }
        }
        self.note_writes(target);
        self.append(open, self.flag);
        self.plan.calls.push(Call {
            token: name,
            function: index,
            stale,
        });
        Ok(())
    }

    /// Whether no other thread can see the variable at a token.
    pub(super) fn is_private(&self, token: usize) -> bool {
        let syntax = self.syntax;
        self.cx.declaration(token).is_some_and(|it| {
            let specifiers = syntax.statement_start(it.name)..it.name;
            self.cx.is_local(token)
                && !syntax.is(it.name - 1, "&")
                && !self
                    .cx
                    .view
                    .qualifiers(syntax, specifiers)
                    .any(Qualifiers::STORAGE)
        })
    }

    /// Keeps inactive threads out of a statement that has no barrier.
    pub(super) fn guard(&mut self, statement: &Statement, in_block: bool) -> Result<(), Obstacle> {
        let (syntax, flag, tokens) = (self.syntax, self.flag, statement.tokens.clone());
        let is_simple = statement.kind == StatementKind::Simple;
        let is_macro = is_simple
            && self
                .cx
                .view
                .macros(syntax.word(tokens.start))
                .any(|it| it.syntax.mentions(it.body(), &[";"]));
        let declares = |it: crate::index::Found| {
            it.syntax
                .outermost(it.body())
                .any(|at| it.syntax.follows_type(at))
        };
        if syntax.is(tokens.start, ";")
            || (is_simple && self.has_begun && self.declaration(tokens.start..tokens.end - 1))
        {
            return Ok(());
        } else if (is_macro && self.cx.view.macros(syntax.word(tokens.start)).any(declares))
            || !syntax.branch_covers(tokens.start, tokens.end - 1)
        {
            return Err(tokens.start);
        }
        let is_plain_if = statement.kind == StatementKind::If
            && statement.children.len() == 1
            && syntax.is(tokens.start + 1, "(")
            && !statement
                .condition
                .clone()
                .any(|at| syntax.is(at, ";") || syntax.follows_type(at));
        let needs_label = !self.exits_at_end(statement, true);
        let needs_braces = !in_block
            || is_macro
            || (self.has_begun && statement.kind == StatementKind::If && !is_plain_if);
        match (self.has_begun && !is_plain_if, in_block) {
            (true, true) => self.line_before(
                tokens.start,
                &format!("if ({flag}){}", if needs_braces { " {" } else { "" }),
            ),
            (true, false) => self.line_before(
                tokens.start,
                &format!("{{ if ({flag}){}", if is_macro { " {" } else { "" }),
            ),
            (false, _) if needs_braces => self.line_before(tokens.start, "{"),
            (false, _) => {}
        }
        if self.has_begun && is_plain_if {
            let (open, close) = self.brackets(statement.condition.clone());
            self.wrap(
                statement.condition.clone(),
                format!("{flag} && {open}"),
                close,
            );
        }
        self.labels += usize::from(needs_label);
        let label = format!("inactive{}", self.labels);
        let leaving_breaks = self.jumps_out(statement);
        for exit in statement
            .all()
            .into_iter()
            .filter(|it| it.kind == StatementKind::Simple)
        {
            let at = exit.tokens.start;
            if hides_return(self.cx, at) || (syntax.is(at, "return") && !syntax.is(at + 1, ";")) {
                return Err(at);
            } else if syntax.is(at, "return") || leaving_breaks.contains(&at) {
                let text = if needs_label {
                    format!("{{ {flag} = false; goto {label}; }}")
                } else {
                    format!("{flag} = false;")
                };
                self.plan
                    .edits
                    .push((syntax.span(exit.tokens.clone()), text));
            }
        }
        let closers =
            usize::from(needs_braces) + usize::from(!in_block && is_macro && self.has_begun);
        let label = if needs_label {
            format!(" {label}:;")
        } else {
            String::new()
        };
        let (inner, outer) = if in_block {
            ("", label.as_str())
        } else {
            (label.as_str(), "")
        };
        self.after(
            tokens.end - 1,
            format!("{inner}{}{outer}", " }".repeat(closers)),
        );
        self.note_writes(tokens);
        self.has_begun = true;
        Ok(())
    }

    /// Whether nothing of a statement would run after any of its exits.
    fn exits_at_end(&self, statement: &Statement, is_end: bool) -> bool {
        let first = statement.tokens.start;
        let is_exit = self.syntax.is(first, "return")
            || (self.syntax.is(first, "break") && self.exits.leaves.contains(&first));
        let child_is_end = |child: &Statement| match statement.kind {
            StatementKind::If => is_end,
            StatementKind::Block => is_end && child.tokens.end + 1 == statement.tokens.end,
            _ => false,
        };
        (is_end || !is_exit)
            && statement
                .children
                .iter()
                .all(|child| self.exits_at_end(child, child_is_end(child)))
    }

    /// If `tokens` are a declaration, which must stay in its scope, guards its initialisers.
    pub(super) fn declaration(&mut self, tokens: Range<usize>) -> bool {
        let syntax = self.syntax;
        let stop = |piece: Range<usize>| {
            syntax
                .head_words(piece.clone())
                .find(|&at| {
                    !syntax.is_word(at) && !matches!(syntax.word(at), "::" | "<" | "*" | "&")
                })
                .unwrap_or(piece.end)
        };
        let name = stop(tokens.clone()).saturating_sub(1);
        let is_static = matches!(
            syntax.word(tokens.start),
            "typedef" | "using" | "static" | "constexpr" | "extern" | "static_assert" | "enum"
        ) || self
            .cx
            .view
            .qualifiers(syntax, tokens.clone())
            .any(Qualifiers::STORAGE);
        let starts_with_type = syntax.is_name(tokens.start)
            || is_type_keyword(syntax.word(tokens.start))
            || matches!(
                syntax.word(tokens.start),
                "register" | "struct" | "typename" | "union"
            );
        // `float (&row)[4] = ...`
        let is_bracketed = starts_with_type
            && syntax.is(name + 1, "(")
            && matches!(syntax.word(name + 2), "*" | "&")
            && syntax.closer(name + 1) == Some(name + 4)
            && syntax.is(name + 5, "[");
        if is_bracketed
            && let Some(equals) = syntax
                .outermost(tokens.clone())
                .find(|&at| syntax.is(at, "="))
        {
            self.stale.insert(syntax.word(name + 3));
            match syntax.word(name + 2) {
                "&" => self.subscripts(equals + 1..tokens.end),
                _ => self.initialiser(equals + 1..tokens.end, Some("nullptr"), false),
            }
        }
        if is_static
            || is_bracketed
            || !starts_with_type
            || name <= tokens.start
            || !syntax.is_name(name)
            || syntax.is(name - 1, "::")
        {
            return is_static || is_bracketed;
        }
        let is_arithmetic = (tokens.start..name)
            .filter(|&at| syntax.is_word(at))
            .all(|at| is_number_type(syntax.word(at)));
        for piece in syntax.declarations_in(tokens) {
            let name = stop(piece.clone()) - 1;
            let Some(start) = syntax
                .outermost(name + 1..piece.end)
                .find(|&at| !syntax.is(at, "["))
            else {
                continue;
            };
            let value = start + usize::from(syntax.is(start, "="))..piece.end;
            if !self.is_known_to_all(value.clone()) {
                self.stale.insert(syntax.word(name));
            }
            let zero = match syntax.word(name - 1) {
                "&" => {
                    self.subscripts(value);
                    continue;
                }
                _ if syntax.mentions(piece.start..name, &["*"])
                    && !syntax.mentions(piece.start..name, &["auto", "<"]) =>
                {
                    Some("nullptr")
                }
                _ => is_arithmetic.then_some("0"),
            };
            self.initialiser(value, zero, !syntax.is(start, "="));
        }
        true
    }

    /// Binding a reference reads nothing but its subscripts.
    fn subscripts(&mut self, value: Range<usize>) {
        let syntax = self.syntax;
        for open in syntax.outermost(value).filter(|&at| syntax.is(at, "[")) {
            self.initialiser(open + 1..syntax.skip(open) - 1, Some("0"), false);
        }
    }

    fn initialiser(&mut self, value: Range<usize>, zero: Option<&str>, is_list: bool) {
        let (syntax, flag) = (self.syntax, self.flag);
        let has_effects = value.clone().any(|at| syntax.writes(at));
        if value.is_empty()
            || (self.is_harmless(value.clone()) && !has_effects)
            || syntax.is(value.start, "[")
        {
        } else if is_list || syntax.is(value.start, "{") {
            for element in syntax.expressions(value.start + 1..value.end - 1) {
                self.initialiser(element, None, false);
            }
        } else {
            self.note_writes(value.clone());
            match zero {
                Some(zero) if syntax.outermost(value.clone()).any(|at| syntax.is(at, "?")) => {
                    self.wrap(value, format!("{flag} ? ("), &format!(") : {zero}"));
                }
                Some(zero) => self.wrap(value, format!("{flag} ? "), &format!(" : {zero}")),
                None => self.wrap(
                    value,
                    format!("cuport::if_active({flag}, [&] {{ return "),
                    "; })",
                ),
            }
        }
    }
}

fn is_number_type(word: &str) -> bool {
    let sized = word
        .trim_start_matches('u')
        .strip_prefix("int")
        .and_then(|it| it.strip_suffix("_t"));
    (is_type_keyword(word) && word != "auto")
        || word == "size_t"
        || matches!(sized, Some("8" | "16" | "32" | "64"))
}
