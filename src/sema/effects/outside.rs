//! What the functions and types from outside the project do.

use super::*;

impl<'a> Model<'a> {
    pub(super) fn is_group(&self, ty: &Ty) -> bool {
        ty.library()
            .is_some_and(|name| library::is_group(self.inputs.rules, name))
    }

    /// The widths that a tile may have; `None` is one that is not known.
    pub(super) fn tile_widths(&self, file: usize, ty: &Ty<'a>) -> Vec<Option<i64>> {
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

    pub(super) fn type_effects(&self, file: usize, ty: &Ty<'a>) -> Effects {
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
        effects.set(Effects::CLOCK, matches!(name, "clock" | "clock64"));
        effects.set(
            Effects::LAUNCHES,
            matches!(name, "cudaMemcpyAsync" | "cudaMemsetAsync"),
        );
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
}
