//! A call, and what it may reach.

use super::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// By a name that is no member.
    Free,
    Method,
    /// Of a function object, a lambda or a pointer.
    Object,
    Operator,
    Construct,
    Destroy,
    /// An object may convert to another type.
    Convert,
    /// A function is named and not called.
    Mention,
}

#[derive(Clone, Debug)]
pub struct Call<'a> {
    pub span: Span,
    pub scope: ScopeId,
    pub form: Form,
    pub is_launch: bool,
    /// Its callee depends on a template's parameters.
    pub is_open: bool,
    /// The name has a qualifier, which turns off virtual dispatch and lookup by argument.
    pub is_qualified: bool,
    pub name: &'a str,
    /// The expression that makes the call; none if the language makes it for a variable.
    pub expr: Option<ExprId>,
    pub variable: Option<VariableId>,
    /// What stands before the `.`, or on an operator's left. None for an implicit `this`.
    pub object: Option<ExprId>,
    pub receiver: Ty<'a>,
    pub arguments: Box<[ExprId]>,
    pub explicit: Vec<Ty<'a>>,
    /// What ordinary lookup found.
    pub found: Vec<FnRef>,
    pub callees: Callees<'a>,
}

impl<'a> Call<'a> {
    pub fn new(span: Span, scope: ScopeId, form: Form, name: &'a str) -> Self {
        Call {
            span,
            scope,
            form,
            is_launch: false,
            is_open: false,
            is_qualified: false,
            name,
            expr: None,
            variable: None,
            object: None,
            receiver: Ty::default(),
            arguments: [].into(),
            explicit: Vec::new(),
            found: Vec::new(),
            callees: Callees::default(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Callees<'a> {
    /// Definitions, where the project has them.
    pub functions: SmallVec<[FnRef; 1]>,
    /// The rest of the guesses, of which `functions` then has a sample.
    pub crowds: Vec<Crowd<'a>>,
    /// Once templates are bound, these are sure to be kept only for a single callee.
    pub bindings: Bindings<'a>,
    /// They are too many to bind one by one, so their template parameters may be anything.
    pub is_unbound: bool,
    /// It may be a function from outside the project.
    pub is_outside: bool,
    /// A type was not known, so these are all the functions of the name.
    pub is_guess: bool,
    /// It goes through a table, or through a pointer.
    pub is_virtual: bool,
    pub is_indirect: bool,
}

impl<'a> Callees<'a> {
    pub(in crate::sema) fn drop_repeated_bindings(&mut self) {
        if self.bindings.len() > 8 {
            let mut seen = FxHashSet::default();
            self.bindings.retain(|it| seen.insert(it.clone()));
        }
        self.bindings.shrink_to_fit();
    }

    pub(in crate::sema) fn add(&mut self, functions: impl IntoIterator<Item = FnRef>) {
        self.functions.extend(functions);
        self.functions.sort_unstable();
        self.functions.dedup();
    }

    /// Without what only the binding of templates needs.
    pub(in crate::sema) fn settled(mut self) -> Self {
        if self.functions.len() != 1 {
            self.bindings = Bindings::new();
        }
        self.functions.shrink_to_fit();
        self
    }

    /// The function, if it is known to be that one.
    pub fn one(&self) -> Option<FnRef> {
        match self.functions[..] {
            [only] if !self.is_guess && !self.is_outside => Some(only),
            _ => None,
        }
    }
}

/// The callees for any of several objects.
impl<'a> FromIterator<Callees<'a>> for Callees<'a> {
    fn from_iter<I: IntoIterator<Item = Self>>(each: I) -> Self {
        let (mut all, mut functions) = (Callees::default(), Vec::new());
        for one in each {
            functions.extend(one.functions);
            all.crowds.extend(one.crowds);
            all.bindings.extend(one.bindings);
            all.is_outside |= one.is_outside;
            all.is_guess |= one.is_guess;
            all.is_unbound |= one.is_unbound;
            all.is_virtual |= one.is_virtual;
            all.is_indirect |= one.is_indirect;
        }
        all.add(functions);
        all.crowds.dedup();
        all.drop_repeated_bindings();
        all
    }
}
