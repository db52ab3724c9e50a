//! `asm` statements whose strings come from macros, or from the parameters of the macro around them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Statement, Strings, translation};
use crate::edit::{Edit, Part};
use crate::lower::context::Context;
use crate::sema::{Node, Ref};
use crate::syntax::ast::{ExprId, Span};
use crate::syntax::{Define, unquote};

/// What a statement comes to wherever it is compiled.
pub enum Uses<'a> {
    Alike(Strings),
    Various(Table<'a>),
}

/// The strings of a statement in a macro, by the arguments that the macro turns into text for it.
pub struct Table<'a> {
    define: &'a Define,
    parameters: Vec<&'a str>,
    rows: BTreeMap<String, Strings>,
}

fn expansions<'a>(
    cx: &Context<'a>,
    statement: &Statement,
) -> impl Iterator<Item = Ref<ExprId>> + use<'a> {
    cx.nodes(statement.tokens.start)
        .iter()
        .filter_map(|node| match node {
            Node::Assembly(expr) => Some(*expr),
            _ => None,
        })
}

/// The template in one of the statement's uses.
pub fn template(cx: &Context, statement: &Statement) -> Option<String> {
    Some(
        cx.model
            .assembly_template(expansions(cx, statement).next()?),
    )
}

pub fn read<'a>(
    cx: &Context<'a>,
    statement: &Statement,
    expressions: &[Range<usize>],
) -> Option<Uses<'a>> {
    let syntax = cx.syntax;
    let read = |expr: Ref<ExprId>| Some((expr, strings(cx, statement, expressions, expr)?));
    let all: Vec<_> = expansions(cx, statement).map(read).collect::<Option<_>>()?;
    let (_, first) = all.first()?;
    let Some(define) = syntax.define_of(statement.tokens.start) else {
        return Some(Uses::Alike(first.clone()));
    };
    let is_given = |at: usize| syntax.parameter_of(define, at).is_some();
    let in_strings = |at: &usize| !expressions.iter().any(|it| it.contains(at));
    let given = statement
        .tokens
        .clone()
        .filter(in_strings)
        .filter(|&at| is_given(at));
    // A later use of the macro, or one that no pass compiles, may give it other text.
    let mut quoted: Vec<usize> = Vec::new();
    for at in given {
        if !syntax.is(at - 1, "#") {
            return None;
        } else if !quoted.iter().any(|&it| syntax.word(it) == syntax.word(at)) {
            quoted.push(at);
        }
    }
    if quoted.is_empty() {
        return all
            .iter()
            .all(|it| it.1 == *first)
            .then(|| Uses::Alike(first.clone()));
    }
    let row = |(expr, strings): (Ref<ExprId>, Strings)| {
        let argument = |&parameter: &usize| {
            let mut words = cx.model[expr].span.range();
            let at = words.find(|&at| cx.model.spelled(expr.file(), at) == cx.place(parameter - 1));
            let text = unquote(cx.model.words(expr.file()).text(at?))?;
            text.bytes()
                .all(|it| it.is_ascii_alphanumeric() || it == b'_')
                .then_some(text)
        };
        let arguments: Vec<String> = quoted.iter().map(argument).collect::<Option<_>>()?;
        Some((arguments.join("_"), strings))
    };
    Some(Uses::Various(Table {
        define,
        rows: all.into_iter().map(row).collect::<Option<_>>()?,
        parameters: quoted.iter().map(|&at| syntax.word(at)).collect(),
    }))
}

/// The strings of one use, unless its operands are not the written ones, or a setting may change its template.
fn strings(
    cx: &Context,
    statement: &Statement,
    expressions: &[Range<usize>],
    expr: Ref<ExprId>,
) -> Option<Strings> {
    let (model, file, span) = (cx.model, expr.file(), cx.model[expr].span);
    let words = model.words(file);
    let open = span.range().find(|&at| words.is(at, "("))?;
    let written = cx.place(statement.tokens.start)..cx.place(statement.tokens.end);
    let (mut constraints, mut text, mut in_template) = (Vec::new(), String::new(), true);
    for at in words.outermost(Span::new(open, span.end).inside()) {
        let place = model.spelled(file, at);
        match words.text(at) {
            ":" | "::" | "," => (text, in_template) = (String::new(), false),
            "(" if place == cx.place(expressions.get(constraints.len())?.start - 1) => {
                constraints.push(std::mem::take(&mut text));
            }
            _ if in_template && !written.contains(&place) && model.is_conditional(file, at) => {
                return None;
            }
            word => text += &unquote(word)?,
        }
    }
    (constraints.len() == expressions.len()).then(|| Strings {
        template: model.assembly_template(expr),
        constraints,
    })
}

impl Table<'_> {
    /// Adds a macro for each row, and has the statement paste the name of one.
    pub fn write(
        &self,
        cx: &mut Context,
        statement: &Statement,
        expressions: &[Range<usize>],
    ) -> Result<(), String> {
        let syntax = cx.syntax;
        let directive = &syntax.directives[self.define.directive];
        let earlier = self.define.body.start..statement.tokens.start;
        let number = earlier
            .filter(|&at| Statement::read(syntax, at).is_some())
            .count()
            + 1;
        let prefix = format!("{}_ASM{number}_", syntax.word(self.define.name));
        let operands = Vec::from_iter((0..expressions.len()).map(|it| format!("operand{it}")));
        let at = syntax.line_start(directive.bytes.start);
        let mut lines = String::new();
        for (arguments, strings) in &self.rows {
            let code = translation(cx, statement, strings, expressions)?
                .statements
                .join("; ");
            lines += &format!(
                "#define {prefix}{arguments}({}) do {{ {}; }} while (0){}",
                operands.join(", "),
                code.replace('$', "operand"),
                syntax.newline(at)
            );
        }
        cx.out.edits.push(Edit::insert(at, lines));
        let head = format!("{prefix}##{}(", self.parameters.join("##_##"));
        let mut parts = vec![Part::from(&head)];
        for (index, tokens) in expressions.iter().enumerate() {
            // The comma of a template's arguments would part the macro's.
            let more = usize::from(syntax.mentions(tokens.clone(), &[","]));
            parts.extend((index > 0).then(|| Part::from(", ")));
            parts.push(cx.keep(tokens.start - more..tokens.end + more));
        }
        parts.push(Part::from(")"));
        cx.rebuild(statement.tokens.clone(), parts);
        Ok(())
    }
}
