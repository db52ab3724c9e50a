//! How a value differs between the threads of a block.

use bitflags::bitflags;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Varies: u8 {
        /// Between the lanes of one warp.
        const LANE = 1;
        /// Between the warps of a block.
        const WARP = 1 << 1;
        /// In even steps with the thread's id.
        const EVENLY = 1 << 2;
        const THREAD = Self::LANE.bits() | Self::WARP.bits();
    }
}

impl Varies {
    pub fn differs(self) -> bool {
        self.intersects(Varies::THREAD)
    }

    /// After an operation that is no sum or product.
    pub(super) fn uneven(self) -> Varies {
        self - Varies::EVENLY
    }

    /// After an operation that gives all the lanes of a warp one result.
    pub(super) fn by_warp(self) -> Varies {
        if self.differs() {
            Varies::WARP
        } else {
            Varies::empty()
        }
    }
}

/// Members that lie deeper than this count as part of the one that holds them.
const DEPTH: usize = 3;

/// A value, with each member that differs more than the whole. An array counts as one element.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Value<'a> {
    own: Varies,
    /// Sorted by name.
    members: Vec<(&'a str, Value<'a>)>,
}

impl From<Varies> for Value<'_> {
    fn from(own: Varies) -> Self {
        let members = Vec::new();
        Value { own, members }
    }
}

impl<'a> Value<'a> {
    pub fn whole(&self) -> Varies {
        (self.members.iter()).fold(self.own, |all, (_, member)| all | member.whole())
    }

    pub fn member(&self, name: &str) -> Value<'a> {
        let found = self.members.iter().find(|it| it.0 == name);
        found
            .map(|it| it.1.clone())
            .unwrap_or_default()
            .with(self.own)
    }

    pub fn with(mut self, more: Varies) -> Self {
        self.raise(more);
        self
    }

    /// Drops the members that then differ no more than the whole.
    fn raise(&mut self, more: Varies) {
        if !self.own.contains(more) {
            self.own |= more;
            let own = self.own;
            self.members.retain(|it| !own.contains(it.1.whole()));
        }
    }

    pub fn join(&mut self, other: &Value<'a>) {
        self.update(&[], other, false);
    }

    /// Puts a value into the member at `path`, beside what was there unless it `replaces` that.
    pub fn update(&mut self, path: &[&'a str], value: &Value<'a>, replaces: bool) {
        self.update_within(path, value, replaces, DEPTH);
    }

    fn update_within(&mut self, path: &[&'a str], value: &Value<'a>, replaces: bool, depth: usize) {
        if depth == 0 {
            self.raise(value.whole());
        } else if let Some((name, rest)) = path.split_first() {
            if !replaces && self.own.contains(value.whole()) {
                return;
            }
            let at = self
                .members
                .binary_search_by_key(name, |it| it.0)
                .unwrap_or_else(|at| {
                    self.members.insert(at, (name, Value::default()));
                    at
                });
            self.members[at]
                .1
                .update_within(rest, value, replaces, depth - 1);
            if self.own.contains(self.members[at].1.whole()) {
                self.members.remove(at);
            }
        } else {
            if replaces {
                *self = Value::default();
            }
            self.raise(value.own);
            for (name, member) in &value.members {
                self.update_within(&[name], member, false, depth);
            }
        }
    }
}
