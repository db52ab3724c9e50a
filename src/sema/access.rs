//! What a function does with the memory behind one of its pointers.

use bitflags::bitflags;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Effects, FnRef, Model, Ref};
use crate::syntax::ast::*;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Access: u8 {
        const READS = 1;
        const WRITES = 1 << 1;
        /// The pointer itself may be stored where it cannot be followed.
        const KEEPS = 1 << 2;

        const CHANGES = Self::READS.bits() | Self::WRITES.bits();
    }
}

/// Past this many variables that hold the pointer, it may be used in any way.
const MAX_HOLDERS: usize = 32;

/// What takes the value of an expression.
#[derive(Clone, Copy)]
enum User {
    Expr(ExprId),
    Variable(VariableId),
    Statement,
}

impl Model<'_> {
    /// The word `__restrict__` that qualifies a parameter itself.
    pub fn restrict_of(&self, parameter: Ref<VariableId>) -> Option<At> {
        let (words, own) = (self.words(parameter.file()), &self[parameter]);
        let before = (own.span.start..own.name?.start).rev();
        let mut qualifiers = before.take_while(|&at| !words.is(at, "*"));
        matches!(own.ty.layers.last(), Some(Layer::Pointer { .. })).then(|| {
            qualifiers.find(|&at| matches!(words.text(at), "__restrict__" | "__restrict"))
        })?
    }

    /// Whether threads may hand each other values through a pointer while its function runs.
    pub fn may_exchange_through(&self, function: FnRef, pointer: VariableId) -> bool {
        let waits = Effects::BARRIER | Effects::WARP | Effects::POLLS | Effects::UNKNOWN;
        self.effects(function).intersects(waits)
            && self.access(function, pointer).contains(Access::CHANGES)
    }

    /// Follows a parameter into the variables and the callees that are given it.
    pub fn access(&self, function: FnRef, pointer: VariableId) -> Access {
        let mut trace = Trace {
            model: self,
            pending: vec![(function, pointer)],
        };
        let (mut seen, mut access) = (FxHashSet::default(), Access::empty());
        while let Some((function, holder)) = trace.pending.pop() {
            if seen.len() > MAX_HOLDERS || access.is_all() {
                return Access::all();
            } else if seen.insert((function, holder)) {
                access |= trace.uses(function, holder);
            }
        }
        access
    }
}

struct Trace<'m, 'a> {
    model: &'m Model<'a>,
    pending: Vec<(FnRef, VariableId)>,
}

impl Trace<'_, '_> {
    fn uses(&mut self, function: FnRef, holder: VariableId) -> Access {
        let (model, tree) = (self.model, self.model.tree(function.file()));
        let ty = &tree[holder].ty;
        let body = match (model[function].body, &ty.layers[..]) {
            (_, [Layer::Pointer { .. } | Layer::Array]) if ty.is_const => return Access::READS,
            (Some(body), _) if !ty.is_reference() && tree[holder].is_private() => body,
            _ => return Access::all(),
        };
        let all = || model.expressions_within(function.file(), tree[body].span);
        let mut users = FxHashMap::default();
        for expr in all() {
            users.extend(tree.operands(expr).map(|it| (it, User::Expr(expr))));
        }
        for statement in tree.substatements(body) {
            match &tree[statement].kind {
                StmtKind::Return(_) => {}
                StmtKind::Declare(declared) => {
                    let user = |&it: &VariableId| Some((tree[it].value?, User::Variable(it)));
                    users.extend(declared.iter().filter_map(user));
                }
                _ => {
                    let own = tree.own_expressions(statement);
                    users.extend(own.into_iter().map(|it| (it, User::Statement)));
                }
            }
        }
        all()
            .filter(|&it| matches!(tree[it].kind, ExprKind::Local(it) if it == holder))
            .map(|it| self.climb(function, &users, it))
            .collect()
    }

    /// Goes outwards from a pointer, through addresses and the objects at them, to their use.
    fn climb(
        &mut self,
        function: FnRef,
        users: &FxHashMap<ExprId, User>,
        mut expr: ExprId,
    ) -> Access {
        use ExprKind::*;
        let (model, tree) = (self.model, self.model.tree(function.file()));
        let mut is_address = true;
        loop {
            is_address |= model.type_of(function.with(expr)).is_array();
            let outer = match (users.get(&expr), is_address) {
                (Some(&User::Expr(outer)), _) => outer,
                (Some(&User::Variable(holder)), true) => return self.follow(function, holder),
                (Some(&User::Variable(it)), false) => return bound_to(&tree[it].ty),
                (Some(User::Statement), true) => return Access::empty(),
                (None, true) => return Access::all(),
                (Some(User::Statement) | None, false) => return Access::READS,
            };
            is_address = match (&tree[outer].kind, is_address) {
                (Paren(_), _) => is_address,
                (&Conditional(test, ..), _) if test != expr => is_address,
                (Call(..), _) => return self.passed(function.with(outer), expr, is_address),
                (Unread(_) | Asm { .. }, _) => return Access::all(),
                (Cast(..) | Binary("+" | "-", ..) | Unary("++" | "--", _), true) => true,
                (Index(..) | Unary("*", _) | Member { .. }, true) => false,
                (&Assign(_, left, _), true) => match tree[left].kind {
                    _ if left == expr => true,
                    Local(holder) => return self.follow(function, holder),
                    _ => return Access::all(),
                },
                (Binary("==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||", ..), true)
                | (Unary("!", _) | Conditional(..), true) => return Access::empty(),
                (_, true) => return Access::all(),
                (Member { arrow: false, .. }, false) => false,
                (Unary("&", _), false) => true,
                (&Assign("=", left, _), false) if left == expr => return Access::WRITES,
                (&Assign(_, left, _), false) if left == expr => return Access::CHANGES,
                (Unary("++" | "--", _), false) => return Access::CHANGES,
                (Cast(ty, _), false) => return bound_to(ty),
                (_, false) => return Access::READS,
            };
            expr = outer;
        }
    }

    fn follow(&mut self, function: FnRef, holder: VariableId) -> Access {
        self.pending.push((function, holder));
        Access::empty()
    }

    fn passed(&mut self, expr: Ref<ExprId>, argument: ExprId, is_address: bool) -> Access {
        let model = self.model;
        let Some(call) = model.call_of(expr) else {
            return Access::all();
        };
        let Some(position) = call.arguments.iter().position(|&it| it == argument) else {
            return Access::all();
        };
        if call.callees.functions.is_empty() {
            return match call.name {
                "__ldg" => Access::READS,
                name if name.starts_with("atomic") && position == 0 => Access::CHANGES,
                name if is_address || name == "swap" => Access::all(),
                _ => Access::READS,
            };
        }
        let taken = |&callee: &FnRef| match model[callee].parameters.get(position) {
            Some(&holder) if is_address => self.follow(callee, holder),
            Some(&it) => bound_to(&model[callee.with(it)].ty),
            None => Access::all(),
        };
        call.callees.functions.iter().map(taken).collect()
    }
}

/// What becomes of an object that initialises something of this type.
fn bound_to(ty: &TypeSyntax) -> Access {
    match ty.is_reference() && !ty.is_const {
        true => Access::all(),
        false => Access::READS,
    }
}

#[cfg(test)]
mod tests {
    use super::Access;
    use crate::sema::testing::with_model;

    #[test]
    fn a_pointer_is_followed_to_its_uses() {
        let helpers = "struct S { float x, a[2]; __device__ void bump() { x++; } };
            __device__ float get(S* s) { return s->x; }
            __device__ void put(S* s) { s[1].x = 1; }
            __device__ void grow(float& x) { x += 1; }
            __device__ S* same(S* s) { return s; }";
        for (body, expected) in [
            ("if (p && p != q) q[0] = p[1];", Access::READS),
            (
                "p += 2; S* r = p + 1; q->x = get(r) + r->a[1];",
                Access::READS,
            ),
            ("(*p).a[0] = 1; put(&p[2]);", Access::WRITES),
            ("p->x += 1;", Access::CHANGES),
            ("grow(p->x);", Access::all()),
            ("p->bump();", Access::all()),
            ("S& r = *p; r.x = 1;", Access::all()),
            ("same(p)->x = 1;", Access::all()),
            ("atomicAdd(&p->x, 1.f);", Access::CHANGES),
            ("q->x = 1;", Access::empty()),
        ] {
            let source = format!("{helpers} __global__ void k(S* p, S* q) {{ {body} }}");
            let found = with_model(&source, |model| {
                let kernel = model.function_named("k");
                model.access(kernel, model[kernel].parameters[0])
            });
            assert_eq!(found, expected, "{body}");
        }
    }
}
