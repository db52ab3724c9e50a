//! What running each function does, with all that it calls.

mod outside;

mod expression;

use bitflags::bitflags;
use rayon::prelude::*;

use super::dispatch::{Call, Callees, Crowd, Form};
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

        /// It reads the time.
        const CLOCK = 1 << 13;
        /// It launches a kernel, or puts a copy into a stream.
        const LAUNCHES = 1 << 15;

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
    /// What a call does, whichever callee it reaches.
    pub fn call_effects(&self, file: usize, call: &Call<'a>) -> Effects {
        let Callees {
            functions, crowds, ..
        } = &call.callees;
        let of_crowds = crowds
            .iter()
            .filter_map(|it| self.crowd_effects.get(it).copied());
        let inner = functions
            .iter()
            .map(|&it| self.effects(it))
            .chain(of_crowds)
            .collect();
        self.outside_effects(file, call) | self.seen_from(file, call, inner)
    }

    /// A callee's use of its own object is the caller's use of whatever that object is.
    fn seen_from(&self, file: usize, call: &Call, mut effects: Effects) -> Effects {
        effects.set(
            Effects::UNKNOWN,
            effects.contains(Effects::UNKNOWN)
                || (call.callees.is_indirect
                    && (call.callees.is_guess || call.callees.functions.is_empty())),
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
        let graph = &self.graph;
        let mut pending: Vec<FnRef> = graph.callers.keys().copied().collect();
        let mut crowds: Vec<(Crowd, Effects)> = Vec::new();
        loop {
            let (calls, effects) = if let Some(callee) = pending.pop() {
                (graph.callers.get(&callee), self.effects(callee))
            } else if let Some((crowd, effects)) = crowds.pop() {
                self.crowd_effects.insert(crowd, effects);
                (graph.crowds.get(&crowd), effects)
            } else {
                let grown = |(&crowd, _): (&Crowd<'a>, _)| {
                    let effects = self.members(crowd).map(|it| self.effects(it)).collect();
                    (self.crowd_effects.get(&crowd) != Some(&effects)).then_some((crowd, effects))
                };
                crowds = graph.crowds.par_iter().filter_map(grown).collect();
                if crowds.is_empty() {
                    return;
                }
                continue;
            };
            for &call in calls.into_iter().flatten() {
                let more = self.seen_from(call.file(), self.call(call), effects);
                if let Some(caller) = self.caller(call)
                    && !self.effects(caller).contains(more)
                {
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

#[cfg(test)]
mod tests {
    use super::Effects;
    use crate::sema::testing::with_model;

    fn effects(helpers: &str, body: &str) -> Effects {
        with_model(
            &format!("{helpers}\n__global__ void k(int *p, int n) {{ {body} }}"),
            |model| model.effects(model.function_named("k")),
        )
    }

    #[test]
    fn a_barrier_is_found_behind_whatever_calls_it() {
        for (helpers, body) in [
            ("struct S { __device__ ~S() { __syncthreads(); } };", "S s;"),
            (
                "struct S { __device__ int operator+(int) { __syncthreads(); return 0; } };",
                "S() + 1;",
            ),
            ("#define W(a) __sync##a()", "W(threads);"),
            ("", "auto wait = [] { __syncthreads(); }; wait();"),
            (
                "namespace cg = cooperative_groups;",
                "cg::this_thread_block().sync();",
            ),
            ("", "asm volatile(\"bar.sync 0;\");"),
            (
                "struct S { __device__ S(int) { __syncthreads(); } }; __device__ void f(S) {}",
                "f(1);",
            ),
            (
                "struct S { __device__ ~S() { __syncthreads(); } }; __device__ S make() { return {}; }",
                "make();",
            ),
            (
                "struct S { __device__ S() { __syncthreads(); } }; __device__ S make() { return {}; }",
                "make();",
            ),
            (
                "struct I { int v; }; struct H { I i; __device__ I *operator->() { __syncthreads(); return &i; } };",
                "H h; p[1] = h->v;",
            ),
            (
                "struct C { int i; __device__ int operator*() { return i; } __device__ void operator++() { __syncthreads(); i++; } __device__ bool operator!=(C o) { return i != o.i; } }; struct R { __device__ C begin() { return {0}; } __device__ C end() { return {2}; } };",
                "for (int i : R()) p[i] = 1;",
            ),
            (
                "struct A { __device__ static void w() { __syncthreads(); } }; struct N { __device__ static void w() {} };",
                "std::conditional_t<true,A,N>::w();",
            ),
            (
                "struct A { __device__ static void w() { __syncthreads(); } };",
                "A a; decltype(a)::w();",
            ),
            (
                "struct A { __device__ static void w() { __syncthreads(); } }; __device__ A mk();",
                "decltype(mk())::w();",
            ),
            (
                "namespace a { struct T {}; template <class U> __device__ void w(U) { __syncthreads(); } } template <class U> struct Box {};",
                "w(Box<a::T>{});",
            ),
            (
                "namespace a { struct T {}; __device__ void w(T) { __syncthreads(); } } struct D : a::T {}; __device__ void w(int) {}",
                "w(D{});",
            ),
        ] {
            assert!(
                effects(helpers, body).contains(Effects::BARRIER),
                "{helpers} {body}"
            );
        }
    }

    #[test]
    fn a_namesake_lends_no_effect() {
        let helpers = "struct A { __device__ void sync() {} }; struct B { __device__ void sync() { __syncthreads(); } };";
        assert!(!effects(helpers, "A().sync();").contains(Effects::BARRIER));
    }

    #[test]
    fn only_memory_of_others_counts_as_written() {
        assert!(!effects("", "int own[2]; own[0] = n; n++;").contains(Effects::WRITES));
        assert!(effects("", "*p = n;").contains(Effects::WRITES));
    }

    #[test]
    fn a_device_function_without_a_body_is_not_known() {
        assert!(effects("__device__ void elsewhere();", "elsewhere();").contains(Effects::UNKNOWN));
    }
}
