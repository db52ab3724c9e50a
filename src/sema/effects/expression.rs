//! What one expression does by itself, and where its object lies.

use super::*;

impl<'a> Model<'a> {
    pub fn storage(&self, expr: Ref<ExprId>) -> Storage {
        let (tree, mut at) = (self.tree(expr.file()), expr.id);
        loop {
            at = match tree[at].kind {
                ExprKind::Local(id) if tree[id].ty.is_reference() => return Storage::Behind(at),
                ExprKind::Local(id) if tree[id].is_private() => return Storage::Private(id),
                ExprKind::Local(id) => return Storage::Common(expr.with(id)),
                ExprKind::Name => {
                    return match self.variable_of(expr.with(at)) {
                        Some(id)
                            if self[id].role == Role::Field
                                && !self[id].says.contains(Says::STATIC) =>
                        {
                            if self[id].ty.is_reference() {
                                Storage::Behind(at)
                            } else {
                                Storage::Object
                            }
                        }
                        Some(id) => Storage::Common(id),
                        None => Storage::None,
                    };
                }
                ExprKind::Member { .. }
                    if self
                        .variable_of(expr.with(at))
                        .is_some_and(|it| self[it].ty.is_reference()) =>
                {
                    return Storage::Behind(at);
                }
                ExprKind::Member {
                    object,
                    arrow: false,
                    ..
                }
                | ExprKind::Paren(object) => object,
                ExprKind::Cast(ref ty, object) if ty.is_reference() => object,
                ExprKind::Member { object, .. }
                | ExprKind::Index(object, _)
                | ExprKind::Unary("*" | ":", object) => match tree[object].kind {
                    ExprKind::This => return Storage::Object,
                    _ if self.type_of(expr.with(object)).is_array() => object,
                    _ => return Storage::Behind(object),
                },
                ExprKind::Call(..) | ExprKind::Conditional(..) | ExprKind::Unread(_) => {
                    return Storage::Behind(at);
                }
                _ => return Storage::None,
            };
        }
    }

    /// What an expression does, apart from its operands and from any call that it is.
    pub fn own_effects(&self, expr: Ref<ExprId>) -> Effects {
        let (file, tree, Expr { span, scope, kind }) =
            (expr.file(), self.tree(expr.file()), &self[expr]);
        let constant = |it: ExprId| self.resolver(file, *scope).value_of(it);
        let write = |target: ExprId| match self.storage(expr.with(target)) {
            Storage::Private(_) => Effects::empty(),
            Storage::Object => Effects::OBJECT,
            _ => Effects::WRITES | Effects::STORES,
        };
        let divides = |symbol: &str, divisor: ExprId| {
            let is_real = matches!(
                self.type_of(expr).scalar(),
                Some(Scalar::Float | Scalar::Double)
            );
            match symbol.trim_end_matches('=') {
                "/" | "%" if !is_real && !self.is_fixed(expr.with(divisor)) => Effects::READS,
                "<<" => Effects::SHIFTS,
                _ => Effects::empty(),
            }
        };
        let ty = self.type_of(expr);
        let mut effects = match *kind {
            ExprKind::Assign(symbol, target, value) => write(target) | divides(symbol, value),
            ExprKind::Unary("++" | "--", target) => write(target),
            ExprKind::Binary(_, left, _)
                if self.is_type(expr.with(tree.without_parentheses(left))) =>
            {
                Effects::READS
            }
            ExprKind::Binary(symbol, _, right) => divides(symbol, right),
            ExprKind::Index(_, index) if constant(index).is_none() => Effects::READS,
            ExprKind::Name if self.words(file).last_name(*span) == "threadIdx" => {
                Effects::PER_THREAD
            }
            ExprKind::Local(_)
            | ExprKind::Name
            | ExprKind::Member { .. }
            | ExprKind::Index(..)
            | ExprKind::Unary("*" | ":", _) => match self.storage(expr) {
                Storage::Common(id) if !ty.is_array() && !self.is_constant(id) => Effects::READS,
                Storage::Behind(_) if !ty.is_array() && !self.is_group(ty) => Effects::READS,
                Storage::Object if !self.is_group(ty) => Effects::OBJECT,
                _ => Effects::empty(),
            },
            ExprKind::Asm { .. } => self.assembly_effects(expr),
            ExprKind::Launch { .. } => Effects::WRITES | Effects::READS | Effects::LAUNCHES,
            ExprKind::New { .. } => Effects::WRITES | Effects::READS | Effects::PER_THREAD,
            ExprKind::Delete(_) | ExprKind::Block(_) => Effects::WRITES | Effects::READS,
            ExprKind::Unread(_) => Effects::WRITES | Effects::READS | Effects::PER_THREAD,
            _ => Effects::empty(),
        };
        // Threads that talk through volatile memory count on their warp running in step.
        if ty.is_volatile
            && ty.depth == 0
            && !matches!(self.storage(expr), Storage::Private(_) | Storage::None)
        {
            effects |= Effects::POLLS | Effects::WARP;
        }
        effects.set(
            Effects::WARP,
            effects.contains(Effects::WARP) || self.reordered(expr).is_some(),
        );
        effects | self.type_effects(file, ty)
    }

    pub(super) fn is_type(&self, expr: Ref<ExprId>) -> bool {
        let Expr { span, scope, kind } = &self[expr];
        matches!(kind, ExprKind::Name) && self.variable_of(expr).is_none() && {
            matches!(
                self.resolver(expr.file(), *scope).path(*span),
                crate::sema::Meaning::Type(_)
            )
        }
    }

    /// Whether a variable never changes, and the compiler knows its value.
    pub fn is_constant(&self, id: Ref<VariableId>) -> bool {
        let variable = &self[id];
        variable.says.contains(Says::CONSTEXPR)
            || (variable.ty.is_constant() && variable.value.is_some())
    }

    /// Whether an expression is made of constants, template parameters and the launch's sizes.
    pub fn is_fixed(&self, expr: Ref<ExprId>) -> bool {
        let tree = self.tree(expr.file());
        tree.subexpressions(expr.id).all(|it| match tree[it].kind {
            ExprKind::Local(id) => {
                tree[id].role == Role::Local
                    && self.is_constant(expr.with(id))
                    && tree[id].value.is_some_and(|value| {
                        value < it && deeper(|| self.is_fixed(expr.with(value)))
                    })
            }
            ExprKind::Name => match self.variable_of(expr.with(it)) {
                Some(id) => self.is_constant(id),
                None => !matches!(
                    self.words(expr.file()).last_name(tree[it].span),
                    "threadIdx" | "blockIdx"
                ),
            },
            ExprKind::Call(..) => self.call_of(expr.with(it)).is_none_or(|call| {
                match call.callees.functions.is_empty() {
                    true => matches!(call.name, "min" | "max" | "lowest" | "infinity" | "epsilon"),
                    false => call
                        .callees
                        .functions
                        .iter()
                        .all(|&it| self.says(it, Says::CONSTEXPR)),
                }
            }),
            ExprKind::Index(..) | ExprKind::Unary("*" | "++" | "--", _) | ExprKind::Assign(..) => {
                false
            }
            ExprKind::This
            | ExprKind::Unread(_)
            | ExprKind::Lambda(_)
            | ExprKind::Block(_)
            | ExprKind::New { .. } => false,
            _ => true,
        })
    }

    /// The template of an `asm` statement, with its strings joined.
    pub fn assembly_template(&self, expr: Ref<ExprId>) -> String {
        let words = self.words(expr.file());
        let pieces = self[expr].span.range().map(|at| words.text(at));
        pieces
            .take_while(|it| !it.starts_with(':'))
            .filter_map(crate::syntax::unquote)
            .collect()
    }

    pub(super) fn assembly_effects(&self, expr: Ref<ExprId>) -> Effects {
        let does = ptx::behaviour(&self.assembly_template(expr));
        let mut effects = Effects::WRITES | Effects::READS;
        effects.set(Effects::BARRIER, does.waits);
        effects.set(Effects::WARP, does.uses_lanes);
        effects.set(Effects::PER_THREAD, does.differs);
        effects.set(Effects::POLLS, does.polls);
        effects.set(Effects::CLOCK, does.reads_time);
        effects
    }
}
