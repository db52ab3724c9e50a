//! What running each function does, with all that it calls.

use bitflags::bitflags;
use rustc_hash::FxHashMap;

use super::dispatch::{Call, Form};
use super::types::{Kind, Ty};
use super::{FnRef, Model, Ref, language, library};
use crate::ptx;
use crate::rules::Trait;
use crate::syntax::Qualifiers;
use crate::syntax::ast::*;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Effects: u16 {
        /// It waits for the whole block.
        const BARRIER = 1;
        /// It needs lanes that are grouped and numbered as in a warp.
        const WARP = 1 << 1;
        /// It waits for all 32 lanes by name.
        const FULL_WARP = 1 << 2;
        /// It may use a tile of more than 32 threads.
        const WIDE_TILE = 1 << 3;
        /// It changes what other threads or the caller can see.
        const WRITES = 1 << 4;
        /// It may fault, or not end, if its values are nonsense.
        const READS = 1 << 5;
        /// It reads or writes its own object.
        const OBJECT = 1 << 6;
        /// It reads what another thread may be writing, without changing it for good.
        const POLLS = 1 << 7;
        /// It swaps a value in if memory still holds what it read before.
        const RETRIES = 1 << 8;
        /// It makes a value that differs between threads.
        const PER_THREAD = 1 << 9;
        const SHIFTS = 1 << 10;
        /// It calls a device function that the project does not define, or a pointer.
        const UNKNOWN = 1 << 11;

        /// It assigns to memory that is not its own.
        const STORES = 1 << 12;

        const WORK = Self::WRITES.bits() | Self::READS.bits() | Self::UNKNOWN.bits();
    }
}

/// Where the object that an expression names lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// In a variable that each thread has for itself.
    Private(VariableId),
    /// In a variable that threads share.
    Common(Ref<VariableId>),
    /// In the object of the method.
    Object,
    /// Behind a pointer or a reference, which this expression is.
    Behind(ExprId),
    /// It is a value, and no object.
    None,
}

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
            ExprKind::New { .. }
            | ExprKind::Delete(_)
            | ExprKind::Launch { .. }
            | ExprKind::Block(_) => Effects::WRITES | Effects::READS,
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

    fn is_type(&self, expr: Ref<ExprId>) -> bool {
        let Expr { span, scope, kind } = &self[expr];
        matches!(kind, ExprKind::Name) && self.variable_of(expr).is_none() && {
            matches!(
                self.resolver(expr.file(), *scope).path(*span),
                super::Meaning::Type(_)
            )
        }
    }

    fn is_group(&self, ty: &Ty) -> bool {
        ty.library()
            .is_some_and(|name| library::is_group(self.inputs.rules, name))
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

    /// The widths that a tile may have; `None` is one that is not known.
    fn tile_widths(&self, file: usize, ty: &Ty<'a>) -> Vec<Option<i64>> {
        let is_tile = matches!(ty.library(), Some("tiled_partition" | "thread_block_tile"));
        let widths = ty
            .arguments()
            .first()
            .filter(|_| is_tile)
            .map(|it| self.possible(file, it));
        let number = |ty: Ty| match ty.kind {
            Kind::Number(width) => Some(width),
            _ => None,
        };
        widths.into_iter().flatten().map(number).collect()
    }

    fn type_effects(&self, file: usize, ty: &Ty<'a>) -> Effects {
        let mut effects = Effects::empty();
        if let Kind::Library(name, _) = ty.kind {
            effects.set(Effects::WARP, self.inputs.rules.uses_warps(name));
            let widths = self.tile_widths(file, ty);
            effects.set(
                Effects::WIDE_TILE,
                widths.iter().any(|it| it.is_none_or(|it| it > 32)),
            );
        }
        effects
    }

    fn assembly_effects(&self, expr: Ref<ExprId>) -> Effects {
        let words = self.words(expr.file());
        let pieces = self[expr].span.range().map(|at| words.text(at));
        let template = pieces
            .take_while(|it| !it.starts_with(':'))
            .filter_map(crate::syntax::unquote);
        let does = ptx::behaviour(&template.collect::<String>());
        let mut effects = Effects::WRITES | Effects::READS;
        effects.set(Effects::BARRIER, does.waits);
        effects.set(Effects::WARP, does.uses_lanes);
        effects.set(Effects::PER_THREAD, does.differs);
        effects.set(Effects::POLLS, does.polls);
        effects
    }

    /// What a call does if its callee is from outside the project.
    pub fn outside_effects(&self, file: usize, call: &Call<'a>) -> Effects {
        let (rules, name) = (self.inputs.rules, call.name);
        if !call.callees.is_outside || matches!(call.form, Form::Operator | Form::Destroy) {
            return Effects::empty();
        }
        let types: Vec<&Ty> = call
            .arguments
            .iter()
            .map(|&it| self.type_of(Ref::new(file, it)))
            .collect();
        let constant = |at: usize| {
            self.resolver(file, call.scope)
                .value_of(*call.arguments.get(at)?)
        };
        let is_method = call.form == Form::Method;
        let subject = if is_method {
            Some(&call.receiver)
        } else {
            types.first().copied()
        };
        let subjects = subject
            .map(|it| self.possible(file, it))
            .unwrap_or_default();
        let is =
            |ty: &Ty, wanted: Trait| ty.library().is_some_and(|it| rules.has_trait(it, wanted));
        let is_block = |ty: &Ty<'a>| {
            is(ty, Trait::Block)
                || self
                    .tile_widths(file, ty)
                    .iter()
                    .any(|it| it.is_some_and(|it| it > 64))
                || (name == "sync" && ty.is_unknown() && call.callees.functions.is_empty())
        };
        let waits = match () {
            _ if rules.has_trait(name, Trait::GroupBarrier) => subjects.iter().any(is_block),
            _ if is_method => subjects.iter().any(|it| is(it, Trait::Collective)),
            _ => rules.has_trait(name, Trait::Barrier),
        };
        let is_atomic = match is_method {
            true => subjects.iter().any(|it| is(it, Trait::Atomic)),
            false => rules.has_trait(name, Trait::Atomic),
        };
        let is_warp = !is_method && (rules.uses_warps(name) || name == "__threadfence_block");
        let is_plain = |ty: &&Ty| {
            ty.depth == 0
                && (ty.scalar().is_some()
                    || ty.is_dependent()
                    || self.is_group(ty)
                    || ty.library().and_then(library::vector).is_some())
        };
        let is_idle = match call.form {
            Form::Construct => true,
            _ if rules.has_trait(name, Trait::Collective) || library::is_group(rules, name) => true,
            _ if is_method => {
                let is_group = |it: &Ty| self.is_group(it);
                subjects.iter().all(is_group) && (types.is_empty() || waits)
            }
            _ if rules.has_trait(name, Trait::GroupBarrier) => true,
            _ => {
                types.iter().all(is_plain)
                    && !language::acts(name)
                    && (!is_warp || name == "__syncwarp")
            }
        };
        let mut effects = if is_idle {
            Effects::empty()
        } else {
            Effects::WRITES | Effects::READS
        };
        effects.set(Effects::BARRIER, waits);
        effects.set(Effects::WARP, is_warp);
        let names_all =
            constant(0).is_some_and(|mask| mask as u32 == u32::MAX) && name.ends_with("_sync");
        effects.set(
            Effects::FULL_WARP,
            is_warp && (names_all || (name == "__syncwarp" && types.is_empty())),
        );
        let differs = match is_method {
            true => {
                language::differs_by_thread(name)
                    || (!types.is_empty() && !waits)
                    || is_atomic
                    || subjects.iter().any(|it| is(it, Trait::Collective))
            }
            false => rules.has_trait(name, Trait::PerThread) && !library::is_group(rules, name),
        };
        effects.set(Effects::PER_THREAD, differs && call.form != Form::Construct);
        if is_atomic {
            let operand = usize::from(!is_method);
            let compared = call.arguments.get(operand).map(|&it| Ref::new(file, it));
            effects |= match language::atomic_operation(name) {
                language::Atomic::Swap if !compared.is_some_and(|it| self.is_fixed(it)) => {
                    Effects::RETRIES
                }
                language::Atomic::Update if constant(operand) != Some(0) => Effects::empty(),
                language::Atomic::Store => Effects::empty(),
                _ => Effects::POLLS,
            };
        }
        effects
    }

    /// What a call does, whichever callee it reaches.
    pub fn call_effects(&self, file: usize, call: &Call<'a>) -> Effects {
        let inner = call
            .callees
            .functions
            .iter()
            .map(|&it| self.effects(it))
            .collect();
        self.outside_effects(file, call) | self.seen_from(file, call, inner)
    }

    /// A callee's use of its own object is the caller's use of whatever that object is.
    fn seen_from(&self, file: usize, call: &Call, mut effects: Effects) -> Effects {
        effects.set(
            Effects::UNKNOWN,
            effects.contains(Effects::UNKNOWN) || call.callees.is_indirect,
        );
        if effects.contains(Effects::OBJECT) {
            let object = call.object.map(|it| Ref::new(file, it));
            effects = (effects - Effects::OBJECT)
                | match object.map(|it| (self.storage(it), self.type_of(it).depth)) {
                    None if matches!(call.form, Form::Construct | Form::Destroy) => {
                        Effects::empty()
                    }
                    None | Some((Storage::Object, 0)) => Effects::OBJECT,
                    Some((Storage::Private(_) | Storage::None, 0)) => Effects::empty(),
                    Some(_) => Effects::WRITES | Effects::READS,
                };
        }
        effects
    }

    pub fn effects(&self, function: FnRef) -> Effects {
        self.effects[function.file()][function.id.index()]
    }

    /// What evaluating an expression does.
    pub fn effects_of(&self, expr: Ref<ExprId>) -> Effects {
        self.effects_without(expr, &[])
    }

    /// The same, apart from some of its parts.
    pub fn effects_without(&self, expr: Ref<ExprId>, parts: &[ExprId]) -> Effects {
        let tree = self.tree(expr.file());
        let counts = |span: &Span| {
            !parts
                .iter()
                .any(|&it| tree[it].span.start <= span.start && span.end <= tree[it].span.end)
        };
        let own = tree
            .subexpressions(expr.id)
            .filter(|&it| counts(&tree[it].span))
            .map(|it| self.own_effects(expr.with(it)));
        let calls = tree
            .function_of(expr.id)
            .into_iter()
            .flat_map(|it| self.calls_within(expr.with(it), self[expr].span));
        own.chain(
            calls
                .filter(|it| counts(&it.span))
                .map(|it| self.call_effects(expr.file(), it)),
        )
        .collect()
    }

    /// What running a statement does.
    pub fn effects_in(&self, function: FnRef, statement: StmtId) -> Effects {
        let tree = self.tree(function.file());
        let own: Effects = tree
            .expressions_in(statement)
            .map(|it| self.own_effects(function.with(it)))
            .collect();
        let calls = self.calls_within(function, tree[statement].span);
        own | calls
            .map(|it| self.call_effects(function.file(), it))
            .collect()
    }

    pub fn calls_within(&self, function: FnRef, span: Span) -> impl Iterator<Item = &Call<'a>> {
        let all = self.calls_of(function);
        let first = all.partition_point(|&it| self.call(it).span.end <= span.start);
        let calls = all[first..].iter().map(|&it| self.call(it));
        calls
            .take_while(move |it| it.span.end <= span.end)
            .filter(move |it| it.span.start >= span.start)
    }

    pub(super) fn find_effects(&mut self) {
        self.effects = self.each_file(|file| self.direct_effects(file));
        let mut callers: FxHashMap<FnRef, Vec<_>> = FxHashMap::default();
        let mut pending: Vec<FnRef> = self
            .functions()
            .filter(|&it| self.runs_on_device(it))
            .collect();
        for &call in pending.iter().flat_map(|&it| self.calls_of(it)) {
            for &callee in &self.call(call).callees.functions {
                callers.entry(callee).or_default().push(call);
            }
        }
        while let Some(callee) = pending.pop() {
            for &call in callers.get(&callee).into_iter().flatten() {
                let Some(caller) = self.caller(call) else {
                    continue;
                };
                let more = self.seen_from(call.file(), self.call(call), self.effects(callee));
                if !self.effects(caller).contains(more) {
                    self.effects[caller.file()][caller.id.index()] |= more;
                    pending.push(caller);
                }
            }
        }
    }

    /// Whether a branch that is not compiled today would use warps, as with another capability.
    fn may_use_warps_otherwise(&self, function: FnRef) -> bool {
        let (file, span) = (function.file(), self[function].span);
        let (syntax, truths) = (
            &self.inputs.facts[file].syntax,
            &self.index.links[file].truths,
        );
        let tokens = self.site(file, span.start).token()..self.site(file, span.last()).token();
        let directives = |at: usize| {
            syntax
                .directives
                .partition_point(|it| it.bytes.start < syntax.start(at))
        };
        let is_left = |&at: &usize| {
            !truths[syntax.branch_of(at)].live && !truths[syntax.branch_of(at)].foreign
        };
        directives(tokens.start) != directives(tokens.end)
            && tokens.filter(is_left).any(|at| {
                syntax.is(at, "volatile") || self.inputs.rules.uses_warps(syntax.word(at))
            })
    }

    fn direct_effects(&self, file: usize) -> Vec<Effects> {
        let (words, tree) = (self.words(file), self.tree(file));
        let reached: Vec<bool> = self
            .functions_in(file)
            .map(|it| self.runs_on_device(it))
            .collect();
        let mut all = vec![Effects::empty(); reached.len()];
        for (index, expr) in tree.expressions.iter().enumerate() {
            if let Some(function) = tree[expr.scope]
                .function
                .filter(|it| reached[it.index()] && words.on_device(expr.span.start))
            {
                all[function.index()] |= self.own_effects(Ref::new(file, ExprId::new(index)));
            }
        }
        for function in self.functions_in(file).filter(|it| reached[it.id.index()]) {
            let effects = &mut all[function.id.index()];
            for call in self.calls_of(function).iter().map(|&it| self.call(it)) {
                *effects |= self.seen_from(file, call, self.outside_effects(file, call));
            }
            effects.set(
                Effects::WARP,
                effects.contains(Effects::WARP) || self.may_use_warps_otherwise(function),
            );
            let is_loop = |it: StmtId| matches!(tree[it].kind, StmtKind::Loop(_) | StmtKind::Goto);
            match self[function].body {
                Some(body) if tree.substatements(body).any(is_loop) => *effects |= Effects::READS,
                None if self.qualifiers(function).any(Qualifiers::ON_DEVICE)
                    && !self.says(function, Says::VIRTUAL) =>
                {
                    *effects |= Effects::UNKNOWN;
                }
                _ => {}
            }
        }
        all
    }
}
