//! Takes a declaration of variables apart, for rewrites that move its type into a template.

use std::ops::Range;

use super::context::Context;
use crate::diagnostic::Code;
use crate::edit::Part;
use crate::syntax::{Declarator, TokenKind, VariableDeclaration};

pub const NAME_HELP: &str = "Write the name out, or paste it with `##`.";

/// The type that a declaration's variables share.
pub struct Base {
    /// The `typedef` for a type that the declaration defines.
    pub lines: Vec<Vec<Part>>,
    /// The name of that type, which then stands for the specifiers.
    defined: Option<String>,
    specifiers: Range<usize>,
}

impl Base {
    pub fn of(cx: &Context, declaration: &VariableDeclaration) -> Base {
        let (syntax, specifiers) = (cx.syntax, declaration.specifiers.clone());
        let key = specifiers
            .clone()
            .find(|&at| matches!(syntax.word(at), "struct" | "union" | "class" | "enum"));
        let open = syntax
            .outermost(specifiers.clone())
            .find(|&at| syntax.is(at, "{"));
        let Some((key, open)) = key.zip(open) else {
            return Base {
                lines: Vec::new(),
                defined: None,
                specifiers,
            };
        };
        let name = derived_name(cx, &declaration.declarators[0], "_type");
        let line = vec![
            Part::from("typedef "),
            cx.keep(key..syntax.skip(open)),
            Part::from(&format!(" {name}")),
        ];
        Base {
            lines: vec![line],
            defined: Some(name),
            specifiers: 0..0,
        }
    }

    /// A declarator's type without an outer `const`, and the alignment that it asks for.
    pub fn type_of(
        &self,
        cx: &Context,
        declarator: &Declarator,
    ) -> (Vec<Part>, Option<Range<usize>>) {
        let syntax = cx.syntax;
        let operators = declarator.tokens.start..declarator.name.start;
        let last_star = operators.clone().rfind(|&at| syntax.is(at, "*"));
        let mut runs: Vec<Range<usize>> = Vec::new();
        let mut alignment = None;
        for tokens in [
            self.specifiers.clone(),
            operators,
            declarator.name.end..declarator.tokens.end,
        ] {
            let mut at = tokens.start;
            while at < tokens.end {
                let is_attribute = is_attribute(cx, at);
                let next = match syntax.word(at) {
                    _ if is_attribute => syntax.skip(at + 1),
                    "<" => syntax.angle_closer(at).map_or(at + 1, |close| close + 1),
                    "[" => syntax.skip(at),
                    _ => at + 1,
                };
                let is_outer_const = matches!(syntax.word(at), "const" | "__const__")
                    && last_star.is_none_or(|star| star < at)
                    && at < declarator.name.start;
                if is_attribute {
                    let name = if syntax.is(at, "__attribute__") {
                        (at..next).find(|&at| syntax.word(at).contains("aligned"))
                    } else {
                        Some(at)
                    };
                    alignment = name
                        .filter(|&name| syntax.is(name + 1, "("))
                        .map(|name| name + 2..syntax.skip(name + 1) - 1)
                        .or(alignment);
                } else if !is_storage(cx, at) && !is_outer_const {
                    match runs.last_mut() {
                        Some(run) if run.end == at => run.end = next,
                        _ => runs.push(at..next),
                    }
                }
                at = next;
            }
        }
        let mut parts: Vec<Part> = self.defined.iter().map(Part::from).collect();
        for run in runs {
            if !parts.is_empty() && syntax.kind(run.start) != TokenKind::Punct {
                parts.push(" ".into());
            }
            parts.push(cx.keep(run));
        }
        (parts, alignment)
    }
}

/// A variable's name with an ending, which is pasted on if a macro is given the name.
pub fn derived_name(cx: &Context, declarator: &Declarator, ending: &str) -> String {
    let (syntax, last) = (cx.syntax, declarator.name.end - 1);
    let define = syntax.define_of(last);
    match define.filter(|it| {
        declarator
            .name
            .clone()
            .any(|at| syntax.parameter_of(it, at).is_some())
    }) {
        Some(_) => format!("{}##{ending}", syntax.spelling(declarator.name.clone())),
        None => format!("{}{ending}", syntax.word(last)),
    }
}

fn is_attribute(cx: &Context, at: usize) -> bool {
    let aligns = |word: &str| {
        cx.view.macros(word).any(|it| {
            it.syntax
                .mentions(it.body(), &["__align__", "alignas", "aligned"])
        })
    };
    let word = cx.syntax.word(at);
    cx.syntax.is(at + 1, "(")
        && (matches!(word, "__align__" | "alignas" | "__attribute__") || aligns(word))
}

/// Whether a token of a declaration says where the variable lives, and not what it is.
pub fn is_storage(cx: &Context, at: usize) -> bool {
    let word = cx.syntax.word(at);
    matches!(
        word,
        "static" | "extern" | "inline" | "__restrict__" | "__restrict"
    ) || !cx.view.qualifiers_of(word).is_empty()
}

/// Puts `lines`, which are declarations without their `;`, in the place of the original.
pub fn replace(cx: &mut Context, declaration: &VariableDeclaration, lines: Vec<Vec<Part>>) {
    let (syntax, mut tokens) = (cx.syntax, declaration.tokens.clone());
    // Qualifiers may stand in an `#if` of their own, before the declaration.
    let mut starts = tokens
        .clone()
        .skip(1)
        .take_while(|&at| is_storage(cx, at - 1));
    let first = starts.find(|&at| !syntax.directives_before(at).is_empty());
    if let Some(first) = first.filter(|_| cx.view.truth(tokens.start).certain) {
        cx.remove(tokens.start..first);
        tokens.start = first;
    }
    let shares_line =
        syntax.same_line(tokens.start - 1, tokens.start) && !syntax.is(tokens.start - 1, "");
    let separator = format!(
        ";{}",
        if shares_line {
            " ".to_owned()
        } else {
            cx.line_break(tokens.start)
        }
    );
    let mut parts = lines.join(&Part::from(&separator));
    let comments = cx.lost_gaps(tokens.clone(), &parts);
    if comments.iter().any(|gap| {
        syntax
            .directives
            .iter()
            .any(|it| gap.contains(&it.bytes.start))
    }) {
        return unread(
            cx,
            tokens,
            "Write the whole declaration in each branch of the `#if`.",
        );
    }
    let trimmed = |gap: Range<usize>| {
        Part::Keep(gap.end - syntax.text[gap.clone()].trim_start().len()..gap.end)
    };
    parts.splice(0..0, comments.into_iter().map(trimmed));
    cx.rebuild(tokens, parts);
    declaration
        .declarators
        .iter()
        .for_each(|it| cx.close(it.name.clone()));
}

pub fn unread(cx: &mut Context, tokens: Range<usize>, help: &str) {
    cx.report(
        Code::UnreadConstruct,
        tokens.clone(),
        "this declaration could not be migrated",
        help,
    );
    cx.close(tokens);
}
