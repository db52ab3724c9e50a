//! Reads a Makefile and the files that it includes, as make's first phase does.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::expand::Selection;
use super::syntax::{self, Assignment, Form, Span};
use crate::build::options::unquote;
use crate::build::tree::{self, Script, Tree, UNKNOWN};

/// Where a statement stands.
#[derive(Clone, Debug)]
pub struct Place {
    pub script: Arc<Script>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub text: String,
    pub lazy: bool,
}

#[derive(Debug)]
pub struct Recipe {
    pub text: String,
    /// Its own line, or the line that generated it. Make's built-in rules have none.
    pub place: Option<Place>,
    /// Where `text` starts in the file, if it stands there.
    pub offset: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Rule {
    pub targets: Vec<String>,
    /// The target pattern of a static pattern rule.
    pub pattern: Option<String>,
    pub prerequisites: Vec<String>,
    pub order_only: Vec<String>,
    pub recipe: Vec<Arc<Recipe>>,
    /// The list of targets, if it stands in a file.
    pub place: Option<Place>,
}

impl Rule {
    pub fn is_implicit(&self) -> bool {
        self.pattern.is_none() && self.targets.iter().any(|target| target.contains('%'))
    }
}

/// An assignment that holds for some targets.
#[derive(Clone, Debug)]
pub struct Scoped {
    pub targets: Vec<String>,
    pub name: String,
    pub operator: u8,
    pub value: String,
}

/// Conditions, by their text, with the result that they are to have.
pub type Choices = BTreeMap<String, bool>;

/// Bounds the work for one reading, in bytes of text, whatever the file does.
const FUEL: usize = 40_000_000;

const DEFAULTS: [(&str, &str); 9] = [
    ("CC", "cc"),
    ("CXX", "g++"),
    ("LD", "ld"),
    ("FC", "f77"),
    ("AR", "ar"),
    ("RM", "rm -f"),
    ("MAKE", "make"),
    ("COMPILE.cc", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) -c"),
    ("LINK.cc", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(LDFLAGS)"),
];

pub struct Reader<'a> {
    pub tree: &'a Tree,
    pub dir: String,
    pub variables: FxHashMap<String, Variable>,
    /// Automatic variables, and those of `foreach` and `call`.
    pub locals: Vec<(String, String)>,
    pub rules: Vec<Rule>,
    pub scoped: Vec<Scoped>,
    pub search_paths: Vec<String>,
    pub exported: BTreeSet<String>,
    pub scripts: Vec<Arc<Script>>,
    /// Includes that could not be read.
    pub unread: Vec<(Place, String)>,
    /// It includes a file that the project does not hold, such as one that each site writes.
    pub is_partial: bool,
    pub selections: BTreeSet<Selection>,
    /// For each branch that was passed over, the choices that lead into it.
    pub untaken: Vec<Choices>,
    /// The variables being expanded, each with the number of `locals` then in force.
    pub open: Vec<(String, usize)>,
    pub depth: usize,
    pub fuel: usize,
    pub choices: Choices,
    pub place: Option<Place>,
}

struct Branch {
    active: bool,
    done: bool,
}

impl<'a> Reader<'a> {
    pub fn new(tree: &'a Tree, dir: &str, choices: Choices) -> Self {
        let mut reader = Reader {
            tree,
            dir: dir.to_owned(),
            variables: FxHashMap::default(),
            locals: Vec::new(),
            rules: Vec::new(),
            scoped: Vec::new(),
            search_paths: Vec::new(),
            exported: BTreeSet::new(),
            scripts: Vec::new(),
            unread: Vec::new(),
            is_partial: false,
            selections: BTreeSet::new(),
            untaken: Vec::new(),
            open: Vec::new(),
            depth: 0,
            fuel: FUEL,
            choices,
            place: None,
        };
        let here = tree::absolute(dir);
        for (name, value) in DEFAULTS
            .into_iter()
            .chain([("CURDIR", &*here), ("PWD", &*here)])
        {
            reader.assign(name, b'=', value);
        }
        reader
    }

    pub fn spend(&mut self, amount: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(amount.saturating_add(16));
        self.fuel > 0
    }

    pub fn read(&mut self, script: &Arc<Script>, spelled: &str) {
        if self.scripts.iter().all(|known| known.index != script.index) {
            self.scripts.push(script.clone());
        }
        self.assign("MAKEFILE_LIST", b'+', spelled);
        self.statements(&script.text, Some(script));
    }

    pub fn read_generated(&mut self, text: &str) {
        self.statements(text, None);
    }

    fn statements(&mut self, text: &str, script: Option<&Arc<Script>>) {
        if self.depth > 16 || !self.spend(text.len() * 8) {
            return;
        }
        self.depth += 1;
        let mut branches: Vec<Branch> = Vec::new();
        for statement in syntax::parse(text) {
            if let Some(script) = script {
                let (script, span) = (script.clone(), statement.span.clone());
                self.place = Some(Place { script, span });
            }
            let active = branches.iter().all(|branch| branch.active);
            match statement.form {
                Form::If(test) => {
                    let holds = active && self.holds(text, test);
                    branches.push(Branch {
                        active: holds,
                        done: holds || !active,
                    });
                }
                Form::Else(test) => {
                    if let Some(branch) = branches.last_mut() {
                        branch.active =
                            !branch.done && test.is_none_or(|test| self.holds(text, test));
                        branch.done |= branch.active;
                    }
                }
                Form::EndIf => drop(branches.pop()),
                form if active => self.statement(text, form, script.is_some()),
                _ => {}
            }
        }
        self.depth -= 1;
    }

    fn holds(&mut self, text: &str, test: Span) -> bool {
        let key = &text[test.clone()];
        if let Some(&chosen) = self.choices.get(key) {
            return chosen;
        }
        let (keyword, sides) = syntax::condition(text, test);
        let sides: Vec<String> = sides
            .into_iter()
            .map(|side| self.known(unquote(&text[side])))
            .collect();
        let holds = match &sides[..] {
            [name] => self
                .variables
                .get(name)
                .is_some_and(|v| !matches!(&*v.text, "" | UNKNOWN)),
            [left, right] => left == right,
            _ => false,
        } != keyword.starts_with("ifn");
        let mut other = self.choices.clone();
        other.insert(key.to_owned(), !holds);
        self.untaken.push(other);
        holds
    }

    fn statement(&mut self, text: &str, form: Form, literal: bool) {
        match form {
            Form::Assign(assignment) => self.assignment(text, assignment),
            Form::Rule {
                targets,
                pattern,
                prerequisites,
            } => {
                let all = self.expand(&text[prerequisites]);
                let (normal, order_only) = all.split_once('|').unwrap_or((&all, ""));
                let place = self.place.clone().filter(|_| literal);
                let mut rule = Rule {
                    targets: names(&self.expand(&text[targets.clone()])),
                    pattern: pattern.and_then(|at| names(&self.expand(&text[at])).pop()),
                    prerequisites: names(normal),
                    order_only: names(order_only),
                    recipe: Vec::new(),
                    place: place.map(|place| Place {
                        span: targets,
                        ..place
                    }),
                };
                if let Some((from, to)) = suffix_rule(&rule) {
                    (rule.targets, rule.prerequisites) = (vec![to], vec![from]);
                }
                self.rules.push(rule);
            }
            Form::Recipe(span) => {
                let (offset, place) = (literal.then_some(span.start), self.place.clone());
                let recipe = Arc::new(Recipe {
                    text: text[span].to_owned(),
                    place,
                    offset,
                });
                self.rules
                    .last_mut()
                    .into_iter()
                    .for_each(|rule| rule.recipe.push(recipe.clone()));
            }
            Form::Include { files, optional } => self.include(&text[files], optional),
            Form::Export(span) if span.is_empty() => drop(self.exported.insert("*".to_owned())),
            Form::Export(span) => {
                let names = self.expand_words(&text[span]);
                self.exported.extend(names);
            }
            Form::SearchPath(span) => {
                let words = self.expand_words(&text[span]);
                let folders = words.iter().skip(1).flat_map(|word| word.split(':'));
                self.search_paths.extend(folders.map(str::to_owned));
            }
            Form::Other(span) => drop(self.expand(&text[span])),
            Form::If(_) | Form::Else(_) | Form::EndIf => {}
        }
    }

    fn assignment(&mut self, text: &str, assignment: Assignment) {
        let Assignment {
            targets,
            name,
            operator,
            value,
            exported,
            block,
        } = assignment;
        let name = self.expand(&text[name]).trim().to_owned();
        let value = if block {
            text[value].trim_start_matches(['\r', '\n'])
        } else {
            &text[value]
        };
        if exported {
            self.exported.insert(name.clone());
        }
        match targets {
            Some(targets) => {
                let (targets, value) = (names(&self.expand(&text[targets])), value.to_owned());
                self.scoped.push(Scoped {
                    targets,
                    name,
                    operator,
                    value,
                });
            }
            None => self.assign(&name, operator, value),
        }
    }

    pub fn assign(&mut self, name: &str, operator: u8, value: &str) {
        let (text, lazy) = match (operator, self.variables.get(name).cloned()) {
            (b'?', Some(_)) => return,
            (b'+', Some(old)) if !self.spend(old.text.len() / 8) => return,
            (b'+', Some(old)) if old.lazy => (format!("{} {value}", old.text), true),
            (b'+', Some(old)) => (format!("{} {}", old.text, self.expand(value)), false),
            (b':', _) => (self.expand(value), false),
            (b'!', _) => {
                let command = self.expand(value);
                (self.shell(&command, ""), false)
            }
            _ => (value.to_owned(), true),
        };
        self.variables
            .insert(name.to_owned(), Variable { text, lazy });
    }
}

fn names(text: &str) -> Vec<String> {
    let words = text.split_whitespace();
    words
        .map(|word| word.trim_start_matches("./").to_owned())
        .collect()
}

/// The two patterns that a rule such as `.cu.o:` stands for.
fn suffix_rule(rule: &Rule) -> Option<(String, String)> {
    let [target] = &rule.targets[..] else {
        return None;
    };
    let suffixes = target
        .strip_prefix('.')
        .filter(|_| rule.prerequisites.is_empty())?;
    let (from, to) = suffixes.split_at(suffixes.find('.').unwrap_or(suffixes.len()));
    let known = matches!(from, "cu" | "hip" | "c" | "cc" | "cpp" | "cxx" | "C");
    known.then(|| (format!("%.{from}"), format!("%{to}")))
}
