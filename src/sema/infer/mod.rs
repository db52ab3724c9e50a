//! Gives each expression of a file its type, and lists the calls that it makes, written or not.

mod call;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::dispatch::{Call, Callees, Form};
use super::items::{CALL, CONSTRUCTOR, CONVERSION, DESTRUCTOR};
use super::resolve::{Meaning, Resolver, plain};
use super::types::{Kind, Ty, Types};
use super::{FnRef, Model, Ref, library};
use crate::syntax::Qualifiers;
use crate::syntax::ast::*;

#[derive(Debug, Default)]
pub struct Typed<'a> {
    /// For each expression, an index into `distinct`.
    types: Vec<u32>,
    distinct: Vec<Ty<'a>>,
    /// The variable or field that a name or a member access means.
    pub variables: FxHashMap<ExprId, Ref<VariableId>>,
    /// Sorted by where they end, but for mentions of kernels.
    pub calls: Vec<Call<'a>>,
    /// The index of the call that an expression is.
    pub written: FxHashMap<ExprId, usize>,
}

impl<'a> Typed<'a> {
    pub fn of(&self, expr: ExprId) -> &Ty<'a> {
        const UNKNOWN: &Ty = &Ty::UNKNOWN;
        self.types
            .get(expr.index())
            .map_or(UNKNOWN, |&it| &self.distinct[it as usize])
    }

    /// A variable's type, with what its initialiser makes of `auto`.
    pub fn of_variable(&self, model: &Model<'a>, id: Ref<VariableId>) -> Ty<'a> {
        let (tree, variable) = (model.tree(id.file()), &model[id]);
        let Some(value) = variable
            .value
            .filter(|_| variable.ty.base == Base::Auto && variable.role != Role::Parameter)
        else {
            return model.declared_type(id);
        };
        let value = match &tree[value].kind {
            ExprKind::List(all) if all.len() == 1 => all[0],
            _ => value,
        };
        match variable.ty.is_reference() {
            true => self.of(value).clone(),
            false => self.of(value).clone().decayed(),
        }
    }
}

/// What stands around an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    Value,
    Callee,
    /// It is used as the object that it is, and not converted.
    Object,
}

struct Inference<'m, 'a> {
    model: &'m Model<'a>,
    file: usize,
    words: &'m Words<'a>,
    tree: &'m Tree,
    positions: Vec<Position>,
    typed: Typed<'a>,
    numbers: FxHashMap<Ty<'a>, u32>,
}

pub fn file<'a>(model: &Model<'a>, file: usize) -> Typed<'a> {
    let tree = model.tree(file);
    let mut positions = vec![Position::Value; tree.expressions.len()];
    for expr in &tree.expressions {
        let (mut inner, position) = match expr.kind {
            ExprKind::Call(callee, _) | ExprKind::Launch { kernel: callee, .. } => {
                (callee, Position::Callee)
            }
            ExprKind::Member { object, .. }
            | ExprKind::Assign(_, object, _)
            | ExprKind::Unary("&", object) => (object, Position::Object),
            _ => continue,
        };
        while let ExprKind::Paren(next) = tree[inner].kind {
            positions[inner.index()] = position;
            inner = next;
        }
        positions[inner.index()] = position;
    }
    for statement in &tree.statements {
        if let StmtKind::Expr(unused) = statement.kind {
            positions[unused.index()] = Position::Object;
        }
    }
    let mut inference = Inference {
        model,
        file,
        words: model.words(file),
        tree,
        positions,
        typed: Typed::default(),
        numbers: FxHashMap::default(),
    };
    (0..tree.expressions.len()).for_each(|index| inference.visit(ExprId::new(index)));
    tree.statements.iter().for_each(|it| inference.returned(it));
    (0..tree.variables.len()).for_each(|index| inference.variable(VariableId::new(index)));
    tree.functions
        .iter()
        .for_each(|function| inference.initialisers(function));

    let mut typed = inference.typed;
    typed.calls.sort_by_key(|call| call.span.end);
    typed.calls.shrink_to_fit();
    let is_written =
        |call: &Call| !matches!(call.form, Form::Destroy | Form::Convert | Form::Mention);
    let calls = typed.calls.iter().enumerate().filter(|it| is_written(it.1));
    typed.written = calls
        .filter_map(|(index, call)| Some((call.expr?, index)))
        .collect();
    typed
}

impl<'m, 'a> Inference<'m, 'a> {
    fn resolver(&self, scope: ScopeId) -> Resolver<'m, 'a> {
        self.model.resolver(self.file, scope)
    }

    /// Whether the calls that the language makes by itself matter here.
    fn is_device(&self, scope: ScopeId) -> bool {
        self.tree[scope].function.is_some_and(|function| {
            let function = Ref::new(self.file, function);
            self.model.qualifiers(function).any(Qualifiers::ON_DEVICE)
                || self.model.says(function, Says::CONSTEXPR)
        })
    }

    fn visit(&mut self, expr: ExprId) {
        let ty = self.type_of(expr);
        let may_convert = self.positions[expr.index()] == Position::Value
            && ty.depth == 0
            && (ty.class().is_some() || ty.is_dependent())
            && self.model.items.has_name(CONVERSION);
        let distinct = &mut self.typed.distinct;
        let number = self.numbers.entry(ty).or_insert_with_key(|ty| {
            distinct.push(ty.clone());
            distinct.len() as u32 - 1
        });
        self.typed.types.push(*number);
        if may_convert && self.is_device(self.tree[expr].scope) {
            let call = self.call_on(expr, Form::Convert, CONVERSION, expr);
            self.add(call);
        }
    }

    fn type_of(&mut self, expr: ExprId) -> Ty<'a> {
        let Expr { span, scope, kind } = &self.tree[expr];
        let resolver = self.resolver(*scope);
        let of = |operand: &ExprId| self.typed.of(*operand).clone();
        match kind {
            ExprKind::Literal => library::literal(self.words.text(span.start)),
            ExprKind::This => self.own_class(*scope).pointer(),
            ExprKind::Local(local) => self
                .typed
                .of_variable(self.model, Ref::new(self.file, *local)),
            ExprKind::Name => match resolver.path(*span) {
                Meaning::Unknown => library::variable_type(self.words.last_name(*span)),
                meaning => self.named(expr, meaning),
            },
            ExprKind::Member {
                object,
                name,
                arrow,
            } => {
                let owner = match *arrow && self.typed.of(*object).class().is_some() {
                    true => {
                        let call = self.call_on(expr, Form::Method, "->", *object);
                        self.add(call).unwrap_or_default().element()
                    }
                    false => self.owner(*object, *arrow),
                };
                let mut member = match self.words.last_segment(*name) {
                    Some(last) if let Some(library) = owner.library() => {
                        library::member_type(library, last.name)
                    }
                    Some(last) => self.named(expr, resolver.member(&owner, last)),
                    None => Ty::default(),
                };
                member.is_volatile |= owner.is_volatile && !member.is_pointer();
                member
            }
            ExprKind::Index(array, index) => {
                let builtin = of(array).element();
                self.operator(expr, "[]", *array, Some(*index))
                    .unwrap_or(builtin)
            }
            ExprKind::Call(callee, arguments) => self.call(expr, *callee, arguments),
            ExprKind::Launch {
                kernel, arguments, ..
            } => self.call(expr, *kernel, arguments),
            ExprKind::Unary("&", operand) => match of(operand) {
                function @ Ty {
                    kind: Kind::Functions(_),
                    ..
                } => function,
                ty => ty.pointer(),
            },
            ExprKind::Unary("...", operand) | ExprKind::Paren(operand) => of(operand),
            ExprKind::Unary(":", range) if of(range).depth > 0 => of(range).element(),
            ExprKind::Unary(":", range) => self.iteration(expr, *range),
            ExprKind::Unary(symbol, operand) => {
                let ty = of(operand);
                let builtin = match *symbol {
                    "*" => ty.element(),
                    "!" => Scalar::Bool.into(),
                    "++" | "--" => ty,
                    _ => ty.common(&ty).map_or(ty, Ty::from),
                };
                self.operator(expr, symbol, *operand, None)
                    .unwrap_or(builtin)
            }
            ExprKind::Binary(symbol, left, right) => {
                let builtin = binary(symbol, of(left), of(right));
                self.operator(expr, symbol, *left, Some(*right))
                    .unwrap_or(builtin)
            }
            ExprKind::Assign(symbol, target, value) => {
                let ty = of(target);
                self.operator(expr, symbol, *target, Some(*value));
                ty
            }
            ExprKind::Conditional(_, yes, no) => match (of(yes), of(no)) {
                (yes, no) if yes == no => yes,
                (yes, no) if let Some(scalar) = yes.common(&no) => scalar.into(),
                (yes, no) if yes.depth > 0 && (no.depth == 0 || no.is_unknown()) => yes.decayed(),
                (yes, no) if yes.depth == no.depth && yes.kind == no.kind => yes.decayed(),
                _ => Ty::default(),
            },
            ExprKind::Cast(syntax, value) => {
                let ty = resolver.ty(syntax);
                if !syntax.is_reference() && of(value) != ty {
                    self.temporary(expr, &ty, self.values(Some(*value)));
                }
                ty
            }
            ExprKind::New { ty, value, .. } => {
                let ty = resolver.ty(ty);
                self.special(
                    self.call_at(expr, Form::Construct, CONSTRUCTOR),
                    &ty,
                    self.values(*value),
                );
                if ty.is_array() {
                    ty.decayed()
                } else {
                    ty.pointer()
                }
            }
            ExprKind::Lambda(function) => {
                Kind::Functions([Ref::new(self.file, *function)].into()).into()
            }
            ExprKind::Unevaluated => Scalar::SIZE.into(),
            ExprKind::Delete(pointer) => {
                let object = of(pointer).element();
                self.special(
                    self.call_at(expr, Form::Destroy, DESTRUCTOR),
                    &object,
                    [].into(),
                );
                Scalar::Void.into()
            }
            ExprKind::List(_) | ExprKind::Block(_) | ExprKind::Asm { .. } | ExprKind::Unread(_) => {
                Ty::default()
            }
        }
    }

    fn own_class(&self, scope: ScopeId) -> Ty<'a> {
        let functions = self
            .tree
            .scopes_from(scope)
            .filter_map(|it| self.tree[it].function);
        let method = functions
            .map(|it| self.model.identity(Ref::new(self.file, it)))
            .find(|it| it.is_member);
        method
            .and_then(|it| it.home)
            .map(|key| self.resolver(scope).own_type(key))
            .unwrap_or_default()
    }

    /// The class whose member `.` or `->` takes.
    fn owner(&self, object: ExprId, arrow: bool) -> Ty<'a> {
        let ty = self.typed.of(object);
        match arrow {
            true => ty.element(),
            false if ty.depth > 0 => Ty::default(),
            false => ty.clone(),
        }
    }

    fn named(&mut self, expr: ExprId, meaning: Meaning<'a>) -> Ty<'a> {
        let (Expr { span, scope, .. }, model) = (&self.tree[expr], self.model);
        let resolver = self.resolver(*scope);
        match &meaning {
            Meaning::Variable(variable, _) => {
                self.typed.variables.insert(expr, *variable);
                if variable.file() == self.file && model[*variable].ty.base == Base::Auto {
                    return self.typed.of_variable(model, *variable);
                }
            }
            Meaning::Functions(all, _) if self.positions[expr.index()] != Position::Callee => {
                let mut call = self.call_at(expr, Form::Mention, self.words.last_name(*span));
                call.explicit = self
                    .words
                    .last_segment(*span)
                    .map(|it| resolver.arguments(it))
                    .unwrap_or_default();
                call.found.clone_from(all);
                self.add(call);
            }
            _ => {}
        }
        resolver.type_of(&meaning)
    }
}

/// The type of the language's own operator.
fn binary<'a>(symbol: &str, left: Ty<'a>, right: Ty<'a>) -> Ty<'a> {
    match symbol {
        "," => right,
        "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" => Scalar::Bool.into(),
        "<<" | ">>" => left.common(&left).map(Ty::from).unwrap_or_default(),
        "-" if left.depth > 0 && right.depth > 0 => Scalar::integer(64, false).into(),
        _ if left.depth > 0 => left.decayed(),
        _ if right.depth > 0 => right.decayed(),
        _ if let Some(scalar) = left.common(&right) => scalar.into(),
        _ if left.is_dependent() && left == right => left,
        _ => Ty::default(),
    }
}

#[cfg(test)]
mod tests {
    use crate::sema::testing::with_model;
    use crate::syntax::ast::Scalar;

    #[test]
    fn aliases_that_branch_without_end_are_given_up() {
        let aliases: String = (1..30)
            .map(|it| {
                format!(
                    "using T{it} = Many<{}int>;",
                    format!("T{}, ", it - 1).repeat(9)
                )
            })
            .collect();
        let source = format!(
            "template <class...> struct Many {{}}; using T0 = int; {aliases} void f(T29 x) {{ x; }}"
        );
        with_model(&source, |model| {
            assert!(!model.type_of(model.expression("x")).is_builtin())
        });
    }

    #[test]
    fn what_specialisations_disagree_on_is_not_known() {
        let source = "struct Pair {}; template <int N> struct Traits;\n\
   template <> struct Traits<1> { using Type = Pair; static const int width = 8, same = 3; float part; void f() { part + width; } };\n\
   template <> struct Traits<2> { using Type = float; static const int width = 64, same = 3; double part; };\n\
   void g(Traits<2>::Type x, Traits<1> one) { x; one.part; Traits<1>::width; Traits<1>::same; }";
        with_model(source, |model| {
            let ty = |text: &str| model.type_of(model.expression(text));
            assert!(ty("x").is_unknown() && ty("one.part").is_unknown());
            assert_eq!(ty("part + width").scalar(), Some(Scalar::Float));
            let value = |text: &str| {
                let expr = model.expression(text);
                let resolver = model.resolver(expr.file(), model[expr].scope);
                resolver.value_of(expr.id)
            };
            assert_eq!(value("Traits<1>::width"), None);
            assert_eq!(value("Traits<1>::same"), Some(3));
        });
    }

    #[test]
    fn types_follow_aliases_members_and_templates() {
        let source = "typedef double real; template <class T> struct Box { T *items; T &at(int i) { return items[i]; } };\n\
   __global__ void k(Box<real> box, short s) { auto x = box.at(0); x * 2; s + s; threadIdx.x - 1; missing(s); }";
        with_model(source, |model| {
            let scalar = |text: &str| model.type_of(model.expression(text)).scalar();
            assert_eq!(scalar("x * 2"), Some(Scalar::Double));
            assert_eq!(scalar("s + s"), Some(Scalar::INT));
            assert_ne!(scalar("threadIdx.x - 1"), Some(Scalar::INT));
            assert!(model.type_of(model.expression("missing(s)")).is_unknown());
        });
    }
}
