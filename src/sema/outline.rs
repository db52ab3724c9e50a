//! The call graph of device code as plain data, for comparing it with a compiler's.

use std::collections::BTreeSet;

use super::{Effects, FnRef, Model};

/// A function's definition: its file, and the byte offset of its name or of the macro that makes it.
pub type Position = (usize, usize);

#[derive(Debug)]
pub struct DeviceFunction {
    pub position: Position,
    pub callees: BTreeSet<Position>,
    /// How many of its calls go through a pointer, or to whichever function has the name.
    pub unknown_calls: usize,
    /// It may reach a barrier or a warp operation.
    pub synchronises: bool,
}

impl Model<'_> {
    pub fn outline(&self) -> Vec<DeviceFunction> {
        let position = |function: FnRef| {
            let name = self[function]
                .name
                .and_then(|it| self.words(function.file()).last_segment(it));
            let place = self.site(
                function.file(),
                name.map_or(self[function].span.start, |it| it.at),
            );
            (
                place.file(),
                self.inputs.facts[place.file()].syntax.start(place.token()),
            )
        };
        let is_defined = |it: &FnRef| self[*it].body.is_some() && self.runs_on_device(*it);
        let describe = |function: FnRef| {
            let callees = self
                .calls_of(function)
                .iter()
                .map(|&it| &self.call(it).callees);
            DeviceFunction {
                position: position(function),
                callees: self
                    .callees(function)
                    .filter(is_defined)
                    .map(position)
                    .collect(),
                unknown_calls: callees
                    .filter(|it| it.is_indirect || it.is_guess && !it.functions.is_empty())
                    .count(),
                synchronises: self
                    .effects(function)
                    .intersects(Effects::BARRIER | Effects::WARP | Effects::UNKNOWN),
            }
        };
        self.functions().filter(is_defined).map(describe).collect()
    }
}
