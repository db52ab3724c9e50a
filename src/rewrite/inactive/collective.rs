//! Brings inactive threads through a block's reductions and scans. They put in zero, which is what
//! NVIDIA's hardware reads from threads that have left.

use std::ops::Range;

use super::{Obstacle, Planner};

impl Planner<'_, '_> {
    /// Handles `object.Method(...);`, with or without `x =` or `T x =` before it.
    pub(super) fn collective(
        &mut self,
        tokens: Range<usize>,
        object: usize,
    ) -> Result<(), Obstacle> {
        let (syntax, flag) = (self.syntax, self.flag);
        let dot = syntax
            .outermost(syntax.after_name(object)..tokens.end)
            .find(|&at| syntax.is(at, "."));
        let method = dot.ok_or(object)? + 1;
        let open = syntax.after_name(method);
        let arguments = syntax.arguments(open).ok_or(object)?;
        let target = tokens.start..syntax.operand_start(object + 1).ok_or(object)?;
        let is_declared = syntax
            .lookup(target.end.wrapping_sub(2))
            .next()
            .is_some_and(|it| target.contains(&it.name));
        let is_array = |at: usize| {
            syntax
                .lookup(at)
                .next()
                .is_some_and(|it| syntax.is(it.name + 1, "["))
        };
        let is_own = |argument: &Range<usize>| {
            let is_functor = syntax.is(argument.end - 2, "(") && syntax.is(argument.end - 1, ")");
            is_functor
                || (self.is_harmless(argument.clone())
                    && (argument.len() > 1
                        || !syntax.is_name(argument.start)
                        || self.is_private(argument.start)))
        };
        let Some((input, others)) = arguments.split_first() else {
            return Err(object);
        };
        let is_simple = ["Sum", "Scan", "Reduce"]
            .iter()
            .any(|it| syntax.word(method).ends_with(it))
            && syntax.skip(open) + 1 == tokens.end
            && !(input.len() == 1 && is_array(input.start))
            && others.iter().all(is_own)
            && (target.is_empty()
                || (syntax.is(target.end - 1, "=") && (is_declared || target.len() == 2)));
        if !is_simple {
            return Err(object);
        }
        if !target.is_empty() && !is_declared && !self.is_private(target.start) {
            let equals = syntax.span(target.start..target.end).end;
            self.before(target.start, format!("cuport::assign_if({flag}, "));
            self.plan
                .edits
                .push((syntax.end(target.start)..equals, ",".to_owned()));
            self.before(tokens.end - 1, ")".to_owned());
        }
        self.wrap(
            input.clone(),
            format!("cuport::if_active({flag}, [&] {{ return "),
            "; })",
        );
        self.note_writes(tokens);
        Ok(())
    }
}
