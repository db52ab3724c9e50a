//! What functions from outside the project return and write.

use super::{Frame, Location, Value, Varies};
use crate::rules::Trait;
use crate::sema::{Call, Effects, Form, library};
use crate::syntax::ast::ExprId;

impl<'a> Frame<'_, '_, 'a> {
    /// A function from outside the project.
    pub(super) fn outside(
        &mut self,
        call: &Call<'a>,
        operands: &[(Location<'a>, bool)],
        loaded: &[Value<'a>],
    ) -> Value<'a> {
        let (rules, name) = (self.model.inputs.rules, call.name);
        let effects = self.model.outside_effects(self.function.file(), call);
        let all: Varies = loaded.iter().map(Value::whole).collect();
        let lane = 2 + usize::from(name == "__shfl_sync");
        let width = |&it: &ExprId| {
            self.model
                .resolver(self.function.file(), call.scope)
                .value_of(it)
        };
        let is_broadcast = matches!(name, "__shfl_sync" | "__shfl" | "shfl")
            && loaded
                .get(lane)
                .is_some_and(|it| !it.whole().contains(Varies::LANE))
            && call
                .arguments
                .get(lane)
                .is_none_or(|it| width(it) == Some(32));
        let varies = match name {
            "forward" | "move" if loaded.len() == 2 => return loaded[1].clone(),
            _ if rules.has_trait(name, Trait::Barrier) || library::is_group(rules, name) => {
                Varies::empty()
            }
            _ if is_broadcast => all.by_warp(),
            _ if rules.has_trait(name, Trait::Vote)
                || matches!(name, "meta_group_rank" | "any" | "all" | "ballot") =>
            {
                Varies::WARP
            }
            "thread_rank" => Varies::THREAD | Varies::EVENLY,
            "malloc" => Varies::THREAD,
            _ if effects.intersects(Effects::PER_THREAD | Effects::CLOCK)
                || call.callees.is_indirect =>
            {
                Varies::THREAD
            }
            _ => all.uneven(),
        };
        // It may write to what it is given the address of; a method, to any variable.
        let may_write = |(index, (_, is_pointer)): &(usize, &(Location, bool))| {
            effects.contains(Effects::WRITES)
                && if *index == 0 {
                    call.form == Form::Method
                } else {
                    *is_pointer || name == "swap" || (call.form == Form::Method && *index > 1)
                }
        };
        for (_, (location, _)) in operands.iter().enumerate().filter(may_write) {
            self.add_to(location, varies.into());
        }
        varies.into()
    }
}
