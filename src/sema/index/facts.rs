//! What one file says by itself. It is computed once, and holds until the file changes.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::rules::{Rules, Trait};
use crate::sema::language;
use crate::source::includes::is_torch_header;
use crate::syntax::{DeclarationKind, Qualifiers, ScopeKind, Syntax, TooDeep};

/// A name's stand-in in tables that span files.
pub type Key = u64;

pub fn key(name: &str) -> Key {
    FxBuildHasher.hash_one(name)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// By its index in `defines`.
    Macro(usize),
    /// By its index in `functions`.
    Function(usize),
    /// A variable that may be the device's, with the specifier that may say so.
    Variable(usize),
    /// A name that could be taken for CUDA's or the standard library's, by its index in
    /// [`Syntax::declarations_around`].
    Declaration(usize),
    /// Such a name, declared where the tree does not reach: a label, or in a macro's body.
    Loose,
    /// A namespace of such a name.
    Namespace,
}

/// A name that other files may need to know about.
#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    pub key: Key,
    pub token: usize,
    pub kind: SymbolKind,
}

#[derive(Debug, Default)]
pub struct Facts {
    pub syntax: Syntax,
    pub too_deep: Option<TooDeep>,
    pub symbols: Vec<Symbol>,
    /// How often each word occurs.
    words: FxHashMap<Key, u32>,
    /// It holds a name that can only be CUDA's.
    pub names_cuda: bool,
    /// It holds code, outside any `#if`, that only nvcc compiles.
    pub needs_nvcc: bool,
    pub reads_last_error: bool,
    pub includes_torch: bool,
    /// The namespaces that it opens outside any function, and their aliases.
    pub usings: Vec<Using>,
    /// The keywords of C++20 that it uses as names.
    pub keywords_as_names: Vec<&'static str>,
}

/// `using namespace target`, `namespace name = target` or `using target`, whose last part is `name`.
#[derive(Clone, Debug)]
pub struct Using {
    pub name: Option<String>,
    pub target: String,
    /// The first token of `target`.
    pub token: usize,
    pub scope: usize,
}

impl Facts {
    pub fn new(text: &[u8], rules: &Rules) -> Facts {
        let mut facts = match Syntax::new(text) {
            Ok(syntax) => Facts {
                includes_torch: syntax.includes.iter().any(|it| is_torch_header(&it.path)),
                syntax,
                ..Facts::default()
            },
            Err(too_deep) => {
                return Facts {
                    too_deep: Some(too_deep),
                    ..Facts::default()
                };
            }
        };
        let matters = facts.read_words(rules);
        facts.read_symbols(rules, &matters);
        facts
    }

    pub fn count(&self, name: Key) -> u32 {
        self.words.get(&name).copied().unwrap_or(0)
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.count(key(name)) > 0
    }

    /// Whether it has a word that tells a CUDA header from others.
    pub fn has_device_words(&self) -> bool {
        let words = [
            "__device__",
            "__global__",
            "threadIdx",
            "__CUDACC__",
            "__CUDA_ARCH__",
        ];
        words.iter().any(|word| self.mentions(word))
    }

    /// Whether two texts of a file agree in all that units and branches depend on.
    pub fn links_like(&self, other: &Facts) -> bool {
        fn directives(syntax: &Syntax) -> impl Iterator<Item = &str> {
            syntax
                .directives
                .iter()
                .map(|it| &syntax.text[it.bytes.clone()])
        }
        let signs = |it: &Facts| {
            let guards = Vec::from_iter(it.syntax.branches.iter().map(|it| it.is_guard));
            (
                it.names_cuda,
                it.needs_nvcc,
                it.reads_last_error,
                it.has_device_words(),
                guards,
            )
        };
        signs(self) == signs(other) && directives(&self.syntax).eq(directives(&other.syntax))
    }

    /// Returns, for each token, whether its meaning depends on what is declared around it.
    fn read_words(&mut self, rules: &Rules) -> Vec<bool> {
        let syntax = &self.syntax;
        let mut matters = vec![false; syntax.token_count()];
        let mut known: FxHashMap<Key, bool> = FxHashMap::default();
        for (at, matters) in matters.iter_mut().enumerate() {
            let word = syntax.word(at);
            let is_launch = word == "<<" && language::opens_launch(syntax, at);
            if is_launch || matches!(word, "__global__" | "__shared__") {
                let branch = syntax.branch_of(at);
                self.needs_nvcc |= syntax.code.contains(&at)
                    && (branch == 0 || syntax.branches[branch].is_guard)
                    && (is_launch
                        || syntax.body_around(at).is_some()
                        || defines_function(syntax, at));
                *matters = true;
            }
            if !syntax.is_word(at) {
                continue;
            }
            *self.words.entry(key(word)).or_default() += 1;
            *matters |= *known.entry(key(word)).or_insert_with(|| {
                let rule = rules.active(word);
                let has_prefix = rules.prefix(word).is_some();
                self.names_cuda |= rule.is_some() && has_prefix;
                self.reads_last_error |=
                    rule.is_some_and(|it| it.rule.traits.contains(&Trait::LastError));
                rule.is_some() || has_prefix || rules.is_scoped(word) || language::is_builtin(word)
            });
            *matters |= language::is_std_name(word) && syntax.follows_type(at);
            *matters |= language::is_image_reference(syntax, at);
            match word {
                "using" | "namespace" if syntax.code.contains(&at) => {
                    self.usings.extend(using(syntax, at))
                }
                _ => self
                    .keywords_as_names
                    .extend(language::keyword_as_name(syntax, at)),
            }
        }
        matters
    }

    fn read_symbols(&mut self, rules: &Rules, matters: &[bool]) {
        let syntax = &self.syntax;
        let mut add = |token: usize, kind| {
            self.symbols.push(Symbol {
                key: key(syntax.word(token)),
                token,
                kind,
            });
        };
        for (index, define) in syntax.defines.iter().enumerate() {
            add(define.name, SymbolKind::Macro(index));
        }
        for (index, function) in syntax.functions.iter().enumerate() {
            function
                .name
                .into_iter()
                .for_each(|name| add(name, SymbolKind::Function(index)));
        }
        for name in syntax.scopes.iter().filter_map(|scope| scope.name) {
            if matters[name] && syntax.is(name - 1, "namespace") {
                add(name, SymbolKind::Namespace);
            }
        }
        // Only at namespace scope can a name clash with the standard library's.
        let is_notable = |at: usize| {
            matters[at]
                && (!language::is_std_name(syntax.word(at))
                    || rules.active(syntax.word(at)).is_some())
                || (language::is_std_name(syntax.word(at))
                    && syntax.scopes[syntax.scope_of(at)].kind != ScopeKind::Class
                    && syntax.functions_around(at).next().is_none())
        };
        // Functions are listed already, and what one or a class declares is the model's to know.
        let is_inner = |at: usize| {
            let mut classes = syntax
                .scopes_from(syntax.scope_of(at))
                .map(|it| &syntax.scopes[it]);
            let mut functions = syntax.functions_around(at).map(|it| &syntax.functions[it]);
            classes.any(|it| {
                it.kind == ScopeKind::Class && it.name < Some(at) && syntax.follows_type(at)
            }) || functions
                .any(|it| it.name < Some(at) || (it.name == Some(at) && it.body.is_some()))
        };
        let has_any = matters[syntax.code.clone()].contains(&true);
        let notable = (syntax.code.clone().take_while(|_| has_any)).filter(|&at| {
            syntax.is_word(at) && is_notable(at) && !is_inner(at) && syntax.is_declarable(at)
        });
        for at in syntax.one_of_each_piece(notable) {
            for (index, declaration) in syntax.declarations_around(at).iter().enumerate() {
                let name = declaration.name;
                let is_notable = matters[name] || language::is_std_name(syntax.word(name));
                if is_notable && declaration.kind != DeclarationKind::Function {
                    add(name, SymbolKind::Declaration(index));
                }
            }
        }
        let mut read_until = 0;
        for (at, &matters) in matters
            .iter()
            .enumerate()
            .filter(|&(at, _)| syntax.is_word(at))
        {
            let is_label = syntax.is(at - 1, "goto");
            if (matters && (is_label || syntax.follows_type(at)))
                || language::hides_image_reference(syntax, at)
            {
                add(at, SymbolKind::Loose);
            }
            let is_specifier = Qualifiers::of(syntax.word(at)).any(Qualifiers::STORAGE)
                || language::is_image_reference(syntax, at)
                || (syntax.is_macro_name(at)
                    && syntax.is_word(at + 1)
                    && syntax.code.contains(&at));
            let is_global = || match syntax.define_of(at) {
                Some(define) => syntax.mentions(define.body.clone(), &[";", "[", "="]),
                None => syntax.scopes[syntax.scope_of(at)].kind == ScopeKind::Namespace,
            };
            if at >= read_until
                && is_specifier
                && is_global()
                && let Some(declaration) = syntax.variable_declaration(at)
            {
                read_until = declaration.tokens.end;
                for declarator in declaration.declarators {
                    add(declarator.name.end - 1, SymbolKind::Variable(at));
                }
            }
        }
    }
}

fn defines_function(syntax: &Syntax, token: usize) -> bool {
    syntax.functions_around(token).next().is_some()
}

fn using(syntax: &Syntax, keyword: usize) -> Option<Using> {
    let (alias, token) = match (
        syntax.word(keyword),
        syntax.word(keyword + 1),
        syntax.word(keyword + 2),
    ) {
        ("using", "namespace", _) => (None, keyword + 2),
        ("namespace", name, "=") => (Some(name), keyword + 3),
        ("using", _, _) => (Some(""), keyword + 1),
        _ => return None,
    };
    let token = token + usize::from(syntax.is(token, "::"));
    let end = (token..).find(|&at| !syntax.is_word(at) && !syntax.is(at, "::"))?;
    let name = alias.map(|alias| {
        if alias.is_empty() {
            syntax.word(end - 1)
        } else {
            alias
        }
    });
    syntax.is(end, ";").then(|| Using {
        name: name.map(str::to_owned),
        target: (token..end).map(|at| syntax.word(at)).collect(),
        token,
        scope: syntax.scope_of(keyword),
    })
}
