//! Typed syntax of a file's preprocessed words.
//!
//! Parsing never fails: what it cannot read becomes [`ExprKind::Unread`], which keeps the names in
//! it. Each node comes after its children in its list, so one pass in order visits children first.

mod declaration;
mod expression;
mod function;
mod parser;
mod statement;
#[cfg(test)]
mod tests;
mod types;
mod words;

use std::ops::{Index, IndexMut};

pub use types::{Base, Layer, Says, Scalar, TypeSyntax};
pub use words::{At, Segment, Span, Word, Words};

use super::Qualifiers;

macro_rules! lists {
    ($($field:ident: $node:ident by $id:ident,)*) => {
        #[derive(Debug, Default)]
        pub struct Tree {
            $(pub $field: Vec<$node>,)*
        }

        impl Tree {
            fn shrink(&mut self) {
                $(self.$field.shrink_to_fit();)*
            }
        }
        $(
            #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct $id(u32);

            impl $id {
                pub fn new(index: usize) -> Self {
                    Self(index as u32)
                }

                pub fn index(self) -> usize {
                    self.0 as usize
                }
            }

            impl Index<$id> for Tree {
                type Output = $node;

                fn index(&self, id: $id) -> &$node {
                    &self.$field[id.index()]
                }
            }

            impl IndexMut<$id> for Tree {
                fn index_mut(&mut self, id: $id) -> &mut $node {
                    &mut self.$field[id.index()]
                }
            }
        )*
    };
}

lists! {
    scopes: Scope by ScopeId,
    classes: Class by ClassId,
    functions: Function by FunctionId,
    variables: Variable by VariableId,
    aliases: Alias by AliasId,
    usings: Using by UsingId,
    statements: Stmt by StmtId,
    expressions: Expr by ExprId,
}

/// Scope 0 is the file. Blocks make no scopes, since the parser settles local names itself.
#[derive(Debug)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    pub kind: ScopeKind,
    /// The function or lambda that it lies in, or is.
    pub function: Option<FunctionId>,
}

#[derive(Debug)]
pub enum ScopeKind {
    /// Without a name if it is the file, unnamed or inline.
    Namespace {
        name: Option<At>,
        is_internal: bool,
    },
    Class(ClassId),
    Function(FunctionId),
    Template(Vec<TemplateParameter>),
}

#[derive(Debug)]
pub struct TemplateParameter {
    pub name: Option<At>,
    pub is_type: bool,
    pub is_pack: bool,
    pub default: Option<Span>,
}

/// A class, a union or an enumeration, with its body.
#[derive(Debug)]
pub struct Class {
    pub span: Span,
    pub name: Option<Span>,
    pub scope: ScopeId,
    pub bases: Vec<Span>,
    pub fields: Vec<VariableId>,
    pub is_enum: bool,
    pub is_union: bool,
    pub is_final: bool,
}

/// A function's declaration or definition, or a lambda.
#[derive(Debug)]
pub struct Function {
    pub span: Span,
    /// A lambda has none.
    pub name: Option<Span>,
    pub scope: ScopeId,
    pub qualifiers: Qualifiers,
    pub says: Says,
    pub bounds: Option<Span>,
    pub result: TypeSyntax,
    /// The parameters with their brackets. A lambda may have an empty span after its captures.
    pub list: Span,
    pub parameters: Vec<VariableId>,
    /// A constructor's members and bases, each with the list that initialises it.
    pub initialisers: Vec<(Span, ExprId)>,
    pub body: Option<StmtId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Global,
    Field,
    Parameter,
    Local,
}

#[derive(Debug)]
pub struct Variable {
    /// From the declaration's first specifier to the end of this declarator.
    pub span: Span,
    pub name: Option<Span>,
    pub role: Role,
    pub scope: ScopeId,
    pub qualifiers: Qualifiers,
    pub says: Says,
    pub ty: TypeSyntax,
    /// An [`ExprKind::List`] if it stands in brackets. For a parameter, its default.
    pub value: Option<ExprId>,
}

impl Variable {
    /// Whether each thread has its own.
    pub fn is_private(&self) -> bool {
        matches!(self.role, Role::Local | Role::Parameter)
            && self.qualifiers.is_empty()
            && !self.says.intersects(Says::STATIC | Says::EXTERN)
    }
}

/// A `typedef`, or a `using` with `=`.
#[derive(Debug)]
pub struct Alias {
    pub name: At,
    pub scope: ScopeId,
    pub ty: TypeSyntax,
}

/// `using target`, `namespace name = target`, or, without a name, `using namespace target`.
#[derive(Debug)]
pub struct Using {
    pub name: Option<At>,
    pub scope: ScopeId,
    pub target: Span,
}

#[derive(Debug)]
pub struct Stmt {
    pub span: Span,
    pub kind: StmtKind,
}

#[derive(Debug)]
pub enum StmtKind {
    /// With no variables, it is empty or declares something else.
    Declare(Vec<VariableId>),
    Expr(ExprId),
    Block(Vec<StmtId>),
    If {
        init: Option<StmtId>,
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
        is_constexpr: bool,
    },
    Loop(Loop),
    Switch {
        init: Option<StmtId>,
        condition: ExprId,
        body: StmtId,
    },
    /// A label, a `case` or a `default`, without the statement after it.
    Label,
    Return(Option<ExprId>),
    Break,
    Continue,
    Goto,
}

#[derive(Clone, Copy, Debug)]
pub struct Loop {
    pub form: LoopForm,
    pub init: Option<StmtId>,
    pub condition: Option<ExprId>,
    pub step: Option<ExprId>,
    pub body: StmtId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopForm {
    While,
    Do,
    For,
    /// Its `init` declares the element.
    Range,
}

#[derive(Debug)]
pub struct Expr {
    pub span: Span,
    pub scope: ScopeId,
    pub kind: ExprKind,
}

#[derive(Debug)]
pub enum ExprKind {
    Literal,
    This,
    Local(VariableId),
    /// Any other name, which is the whole span.
    Name,
    Member {
        object: ExprId,
        name: Span,
        arrow: bool,
    },
    Index(ExprId, ExprId),
    Call(ExprId, Box<[ExprId]>),
    Launch {
        kernel: ExprId,
        /// The position of `<<<`.
        opening: At,
        arguments: Box<[ExprId]>,
    },
    /// Prefix or postfix. `:` takes an element of a range, and `...` expands a pack.
    Unary(&'static str, ExprId),
    Binary(&'static str, ExprId, ExprId),
    /// `=`, or a compound assignment by its whole symbol.
    Assign(&'static str, ExprId, ExprId),
    Conditional(ExprId, ExprId, ExprId),
    Paren(ExprId),
    Cast(Box<TypeSyntax>, ExprId),
    /// Values in brackets, for an initialiser.
    List(Box<[ExprId]>),
    Lambda(FunctionId),
    /// `sizeof` and its kin.
    Unevaluated,
    New {
        ty: Box<TypeSyntax>,
        value: Option<ExprId>,
        is_placed: bool,
    },
    Delete(ExprId),
    /// GNU's `({ ... })`.
    Block(StmtId),
    /// The operands of an `asm` statement, of which the first are outputs.
    Asm {
        operands: Box<[ExprId]>,
        outputs: u32,
    },
    /// The variables and calls in words that could not be parsed.
    Unread(Box<[ExprId]>),
}

impl Tree {
    pub fn parse(words: &Words) -> Tree {
        let mut parser = parser::Parser::new(words);
        parser.items();
        parser.tree.shrink();
        parser.tree
    }

    /// Some words that their file's own tree leaves unparsed, as it does template arguments.
    pub fn parse_expression(words: &Words, span: Span) -> (Tree, ExprId) {
        let mut parser = parser::Parser::new(words);
        let expr = parser.within(span, parser::Parser::rest);
        (parser.tree, expr)
    }

    /// The operands of an expression. A lambda's body is not among them.
    pub fn operands(&self, expr: ExprId) -> impl Iterator<Item = ExprId> + '_ {
        use ExprKind::*;
        let (fixed, list): ([Option<ExprId>; 3], &[ExprId]) = match &self[expr].kind {
            Literal | This | Local(_) | Name | Lambda(_) | Unevaluated | Block(_) => {
                ([None; 3], &[])
            }
            Member { object: one, .. }
            | Unary(_, one)
            | Paren(one)
            | Cast(_, one)
            | Delete(one) => ([Some(*one), None, None], &[]),
            New { value, .. } => ([*value, None, None], &[]),
            Index(left, right) | Binary(_, left, right) | Assign(_, left, right) => {
                ([Some(*left), Some(*right), None], &[])
            }
            Conditional(test, yes, no) => ([Some(*test), Some(*yes), Some(*no)], &[]),
            Call(kernel, arguments)
            | Launch {
                kernel, arguments, ..
            } => ([Some(*kernel), None, None], arguments),
            List(all) | Unread(all) | Asm { operands: all, .. } => ([None; 3], all),
        };
        fixed.into_iter().flatten().chain(list.iter().copied())
    }

    /// An expression and all those in it, each before its operands.
    pub fn subexpressions(&self, expr: ExprId) -> impl Iterator<Item = ExprId> + '_ {
        let mut pending = vec![expr];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(self.operands(next));
            Some(next)
        })
    }

    pub fn without_parentheses(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Paren(inner) = self[expr].kind {
            expr = inner;
        }
        expr
    }

    /// The statements directly in a statement, in the order of the source.
    pub fn children(&self, statement: StmtId) -> impl DoubleEndedIterator<Item = StmtId> + '_ {
        let (fixed, list): ([Option<StmtId>; 3], &[StmtId]) = match &self[statement].kind {
            StmtKind::Block(all) => ([None; 3], all),
            StmtKind::If {
                init,
                then,
                otherwise,
                ..
            } => ([*init, Some(*then), *otherwise], &[]),
            StmtKind::Loop(Loop { init, body, .. }) | StmtKind::Switch { init, body, .. } => {
                ([*init, Some(*body), None], &[])
            }
            _ => ([None; 3], &[]),
        };
        fixed.into_iter().flatten().chain(list.iter().copied())
    }

    /// A statement and all those in it, in the order of the source.
    pub fn substatements(&self, statement: StmtId) -> impl Iterator<Item = StmtId> + '_ {
        let mut pending = vec![statement];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(self.children(next).rev());
            Some(next)
        })
    }

    /// The expressions that a statement holds itself, and not through another statement.
    pub fn own_expressions(&self, statement: StmtId) -> Vec<ExprId> {
        match &self[statement].kind {
            StmtKind::Declare(all) => all.iter().filter_map(|&it| self[it].value).collect(),
            StmtKind::Expr(expr)
            | StmtKind::Return(Some(expr))
            | StmtKind::If {
                condition: expr, ..
            }
            | StmtKind::Switch {
                condition: expr, ..
            } => vec![*expr],
            StmtKind::Loop(it) => it.condition.into_iter().chain(it.step).collect(),
            _ => Vec::new(),
        }
    }

    /// Every expression in a statement, outside lambdas.
    pub fn expressions_in(&self, statement: StmtId) -> impl Iterator<Item = ExprId> + '_ {
        self.substatements(statement)
            .flat_map(|it| self.own_expressions(it))
            .flat_map(|it| self.subexpressions(it))
    }

    /// A scope, and those around it from the inside out.
    pub fn scopes_from(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> + '_ {
        std::iter::successors(Some(scope), |&it| self[it].parent)
    }

    /// The function or lambda that an expression stands in.
    pub fn function_of(&self, expr: ExprId) -> Option<FunctionId> {
        self[self[expr].scope].function
    }

    /// The parameters of the `template <...>` directly around a scope.
    pub fn template_of(&self, scope: ScopeId) -> Option<(ScopeId, &[TemplateParameter])> {
        let parent = self[scope].parent?;
        match &self[parent].kind {
            ScopeKind::Template(parameters) => Some((parent, parameters)),
            _ => None,
        }
    }
}

/// Runs one step of a recursion that is as deep as the source nests.
pub fn deeper<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, step)
}
