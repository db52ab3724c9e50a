//! The printer's state, and the values that it passes around.
//!
//! One printer writes one kernel in one language. It types each expression as it prints it, so a
//! template is simply printed again under other bindings.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::exits::Plan;
use super::function::Instance;
use super::memory::Memory;
use super::types::{Bindings, Record, Region, Ty};
use super::{Language, Refusal, names};
use crate::sema::{FnRef, Model, Ref};
use crate::syntax::ast::{At, ExprId, ScopeId, Tree, VariableId};

pub type Result<T> = std::result::Result<T, Refusal>;

/// How tightly an expression's text binds.
pub const POSTFIX: u8 = 15;
pub const PREFIX: u8 = 14;
pub const ASSIGNMENT: u8 = 2;

/// Types, constants and calls nest no deeper than this.
const MAX_DEPTH: usize = 100;

/// A printed expression. In GLSL the text of a pointer is an index into its root.
#[derive(Clone, Debug)]
pub struct Value {
    pub text: String,
    pub level: u8,
    pub ty: Ty,
    /// Its value, if it is an integer constant.
    pub known: Option<i64>,
    /// Where it lies, if it is an object.
    pub place: Option<Place>,
    /// The object that it is the address of.
    pub pointee: Option<Box<Value>>,
}

#[derive(Clone, Debug)]
pub struct Place {
    pub region: Region,
    /// Its address: in GLSL the index in its root, and in OpenCL C a pointer if `&` will not do.
    pub address: Option<(String, u8)>,
}

impl Value {
    pub fn new(text: impl Into<String>, level: u8, ty: Ty) -> Value {
        Value {
            text: text.into(),
            level,
            ty,
            known: None,
            place: None,
            pointee: None,
        }
    }

    pub fn atom(text: impl Into<String>, ty: Ty) -> Value {
        Value::new(text, POSTFIX, ty)
    }

    pub fn knowing(self, known: Option<i64>) -> Value {
        Value { known, ..self }
    }

    /// Its text, as an operand that must bind at least so tightly.
    pub fn at(&self, level: u8) -> String {
        match self.level < level {
            true => format!("({})", self.text),
            false => self.text.clone(),
        }
    }
}

/// The tree that some expressions are in, which for a template argument is not the file's.
#[derive(Clone, Copy)]
pub struct Source<'t> {
    pub file: usize,
    pub tree: &'t Tree,
    pub scope: Option<ScopeId>,
}

impl Source<'_> {
    pub fn scope_of(&self, expr: ExprId) -> Ref<ScopeId> {
        Ref::new(self.file, self.scope.unwrap_or(self.tree[expr].scope))
    }
}

/// The function that is being printed.
#[derive(Default)]
pub struct Frame {
    pub bindings: Bindings,
    pub locals: FxHashMap<Ref<VariableId>, Value>,
    /// The line that declares each pointer whose region is still open.
    pub open: FxHashMap<Ref<VariableId>, usize>,
    pub this: Option<Value>,
    pub lines: Vec<String>,
    pub indent: usize,
    /// Not known yet, if it is `auto`.
    pub result: Option<Ty>,
    pub returns_reference: bool,
    pub is_constructor: bool,
    /// The flag of the threads that have not returned, if they must still reach barriers.
    pub active: Option<(String, Plan)>,
    /// The memories that OpenCL C must hand it.
    pub memories: BTreeSet<usize>,
}

pub struct Printer<'m, 'a> {
    pub model: &'m Model<'a>,
    pub language: Language,
    pub frame: Frame,
    /// The word that a refusal points at.
    pub here: (usize, At),
    /// Types, constants and functions, each after what it uses.
    pub types: Vec<String>,
    pub constants: Vec<String>,
    pub functions: Vec<String>,
    pub memories: Vec<Memory>,
    pub records: Vec<(Rc<Record>, String)>,
    pub instances: Vec<Instance>,
    pub active: Vec<(FnRef, Bindings)>,
    pub globals: Vec<(Ref<VariableId>, Bindings, Value)>,
    pub features: BTreeSet<&'static str>,
    /// Where an `assert` was left out.
    pub assertions: Vec<(usize, At)>,
    /// Counts what must not be evaluated twice, and is no constant: calls and assignments.
    pub effects: usize,
    /// A file-scope initialiser is being printed, in which C allows no variable's name.
    pub is_static: bool,
    pub has_barrier: bool,
    helpers: FxHashMap<String, String>,
    file_names: FxHashSet<String>,
    local_names: FxHashSet<String>,
    depth: usize,
}

impl<'m, 'a> Printer<'m, 'a> {
    pub fn new(model: &'m Model<'a>, language: Language, function: FnRef) -> Self {
        let name = model[function].name.unwrap_or(model[function].span);
        Printer {
            model,
            language,
            frame: Frame::default(),
            here: (function.file(), name.start),
            types: Vec::new(),
            constants: Vec::new(),
            functions: Vec::new(),
            memories: Vec::new(),
            records: Vec::new(),
            instances: Vec::new(),
            active: Vec::new(),
            globals: Vec::new(),
            features: BTreeSet::new(),
            assertions: Vec::new(),
            effects: 0,
            is_static: false,
            has_barrier: false,
            helpers: FxHashMap::default(),
            file_names: FxHashSet::default(),
            local_names: FxHashSet::default(),
            depth: 0,
        }
    }

    pub fn is_glsl(&self) -> bool {
        self.language == Language::Vulkan
    }

    /// One of two texts, by the language.
    pub fn pick<T>(&self, opencl: T, glsl: T) -> T {
        if self.is_glsl() { glsl } else { opencl }
    }

    pub fn source(&self, file: usize) -> Source<'m> {
        Source {
            file,
            tree: self.model.tree(file),
            scope: None,
        }
    }

    /// `what` names a construct, as in "a lambda".
    pub fn refusal(&self, what: impl Into<String>) -> Refusal {
        let (file, at) = self.here;
        let what = what.into();
        Refusal { file, at, what }
    }

    pub fn refuse<T>(&self, what: impl Into<String>) -> Result<T> {
        Err(self.refusal(what))
    }

    /// Does some work whose refusals point at a word.
    pub fn at<T>(
        &mut self,
        file: usize,
        at: At,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = std::mem::replace(&mut self.here, (file, at));
        let result = crate::syntax::ast::deeper(|| work(self));
        self.here = outer;
        result
    }

    /// Does some work in a frame of its own, and returns that too.
    pub fn within<T>(
        &mut self,
        bindings: Bindings,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Frame)> {
        if self.depth == MAX_DEPTH {
            return self.refuse(format!("a nest of more than {MAX_DEPTH} definitions"));
        }
        let frame = Frame {
            bindings,
            ..Frame::default()
        };
        let outer = std::mem::replace(&mut self.frame, frame);
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        let frame = std::mem::replace(&mut self.frame, outer);
        Ok((result?, frame))
    }

    /// Whether an expression's text may be written twice: it assigns nothing, and calls only built-ins
    /// that change nothing.
    pub fn is_repeatable(&self, value: &Value) -> bool {
        let mut words = value
            .text
            .split(|it: char| !it.is_alphanumeric() && it != '_');
        let is_call = |word: &str| {
            word.starts_with("atom")
                || word.starts_with("fetch_")
                || self.instances.iter().any(|it| it.name == word)
        };
        let text = ["==", "!=", " <=", " >="]
            .iter()
            .fold(value.text.clone(), |text, it| text.replace(it, ""));
        !["++", "--", "="].iter().any(|it| text.contains(it)) && !words.any(is_call)
    }

    pub fn line(&mut self, text: impl AsRef<str>) {
        let indent = "  ".repeat(self.frame.indent);
        self.frame.lines.push(format!("{indent}{}", text.as_ref()));
    }

    /// A new name at file scope, which no local hides.
    pub fn file_name(&mut self, wanted: &str) -> String {
        let is_taken = |name: &str| {
            names::is_builtin(name)
                || self.file_names.contains(name)
                || self.local_names.contains(name)
        };
        let name = names::free(wanted, self.language, is_taken);
        self.file_names.insert(name.clone());
        name
    }

    /// A local's name, which hides nothing at file scope.
    pub fn local_name(&mut self, wanted: &str) -> String {
        let is_taken = |name: &str| {
            names::is_called(name)
                || self.file_names.contains(name)
                || (name != wanted && self.local_names.contains(name))
// A GLSL pointer may still lead to the variable that it would hide.
|| (self.is_glsl() && self.frame.locals.keys().any(|&it| self.model.name_of(it) == name))
        };
        let is_made = |name: &str| self.helpers.contains_key(&format!("local {name}"));
        let name = names::free(wanted, self.language, |it| is_taken(it) || is_made(it));
        if name != wanted {
            self.helpers.insert(format!("local {name}"), String::new());
        }
        self.local_names.insert(name.clone());
        name
    }

    /// The name of a definition that is written once. `$` in its text stands for that name.
    pub fn helper(&mut self, wanted: &str, text: &str) -> String {
        if let Some(name) = self.helpers.get(text) {
            return name.clone();
        }
        let name = self.file_name(wanted);
        self.types.push(text.replace('$', &name));
        self.helpers.insert(text.to_owned(), name.clone());
        name
    }
}
