//! The way back from a word to the tokens that were written.

use bitflags::bitflags;

use crate::syntax::ast::Word;

/// A written token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    file: u32,
    token: u32,
}

impl Place {
    pub fn new(file: usize, token: usize) -> Place {
        Place {
            file: file as u32,
            token: token as u32,
        }
    }

    pub fn file(self) -> usize {
        self.file as usize
    }

    pub fn token(self) -> usize {
        self.token as usize
    }
}

/// A written token, in one use of the macro whose body holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot {
    pub place: Place,
    /// Numbers that use; 0 is the file's own code.
    pub expansion: u32,
}

bitflags! {
    /// What macros do with a written name.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Usage: u8 {
        /// It is compiled as the name that it is.
        const EVALUATED = 1;
        const PASTED = 1 << 1;
        const QUOTED = 1 << 2;
        const CALLED = 1 << 3;
        const LAUNCHED = 1 << 4;
    }
}

/// One evaluation of a run of `##`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Paste {
    /// What each of its operands that is a parameter stood for.
    pub arguments: Vec<String>,
    pub result: String,
}

/// The index of the first of a list of [`Link`]s; 0 is the empty list.
pub(super) type Chain = u32;

#[derive(Clone, Copy, Debug)]
struct Link {
    spot: Spot,
    next: Chain,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    /// Where its text is written, or the run of `##` that makes it starts.
    pub spelled: Spot,
    /// The uses of macros and parameters whose replacement starts with it, outermost first.
    pub before: Chain,
    /// Those whose replacement ends with it.
    pub after: Chain,
}

#[derive(Debug, Default)]
pub struct Origins {
    file: usize,
    origins: Vec<Origin>,
    links: Vec<Link>,
}

impl Origins {
    pub(super) fn new(file: usize) -> Origins {
        Origins {
            file,
            ..Origins::default()
        }
    }

    pub(super) fn add(&mut self, origin: Origin) -> u32 {
        self.origins.push(origin);
        self.origins.len() as u32
    }

    pub(super) fn link(&mut self, spot: Spot, next: Chain) -> Chain {
        self.links.push(Link { spot, next });
        self.links.len() as Chain
    }

    /// The spots of `outer`, then `spot`, then `inner`.
    pub(super) fn join(&mut self, outer: Chain, spot: Spot, inner: Chain) -> Chain {
        let spots: smallvec::SmallVec<[Spot; 4]> = self.chain(outer).chain([spot]).collect();
        (spots.into_iter().rev()).fold(inner, |next, spot| self.link(spot, next))
    }

    fn chain(&self, first: Chain) -> impl Iterator<Item = Spot> + '_ {
        let link = |chain: Chain| self.links.get((chain as usize).checked_sub(1)?);
        std::iter::successors(link(first), move |it| link(it.next)).map(|it| it.spot)
    }

    fn of(&self, word: &Word) -> Origin {
        let written = || Origin {
            spelled: Spot {
                place: Place::new(self.file, word.site as usize),
                expansion: 0,
            },
            before: 0,
            after: 0,
        };
        (word.origin.checked_sub(1)).map_or_else(written, |at| self.origins[at as usize])
    }

    /// Where a word's text is written.
    pub fn spelled(&self, word: &Word) -> Place {
        self.of(word).spelled.place
    }

    /// The tokens before which new text lands just before a word, outermost first.
    pub fn before(&self, word: &Word) -> impl Iterator<Item = Spot> + '_ {
        let origin = self.of(word);
        self.chain(origin.before).chain([origin.spelled])
    }

    /// The tokens after which new text lands just after a word, outermost first.
    pub fn after(&self, word: &Word) -> impl Iterator<Item = Spot> + '_ {
        let origin = self.of(word);
        self.chain(origin.after).chain([origin.spelled])
    }
}
