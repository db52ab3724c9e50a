//! Rewrites the words of a Makefile, in every branch: nvcc, its options and the sources' names.

use std::cell::RefCell;
use std::sync::LazyLock;

use regex::Regex;

use super::commands::Reached;
use super::reader::Reader;
use super::roles::{Roles, is_message, roles, segments, tool};
use super::shell::without_marks;
use super::syntax::{self, Assignment, Form, Span, Statement};
use super::unit::Unit;
use crate::build::invocation::Tool;
use crate::build::options::{Extent, Reach, Translator, remove_words, unquote};
use crate::build::plan::Plan;
use crate::build::sink::{Notes, Sink};
use crate::build::tree::{self, Script};
use crate::diagnostic::{Code, Diagnostic, Severity};

static ASKS_VERSION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(\S*nvcc|\$[({]\w*(?:NVCC|CUDACXX)\w*[)}])\s+(?:--version|-V)")
        .expect("the pattern is valid")
});

const MAX_NESTING: usize = 32;

pub fn migrate(plan: &Plan, unit: &mut Unit, reached: &Reached, sink: &mut Sink) {
    let parsed: Vec<(&Script, Vec<Statement>)> = unit
        .scripts
        .iter()
        .map(|s| (&**s, syntax::parse(&s.text)))
        .collect();
    unit.reader.locals.clear();
    let ours = plan.toolchain.path("mk");
    let is_done =
        reached.programs.is_empty() && unit.scripts.iter().any(|it| it.text.contains(&ours));
    let (dir, uses_driver) = (unit.reader.dir.clone(), unit.uses_driver);
    let reader = RefCell::new(&mut unit.reader);
    let roles = roles(plan, &parsed, reached, &mut reader.borrow_mut());
    let all_text: Vec<&str> = parsed
        .iter()
        .map(|(script, _)| script.text.as_str())
        .collect();
    for (script, statements) in &parsed {
        let mut rewriter = Rewriter {
            plan,
            dir: &dir,
            file: script.index,
            text: &script.text,
            all_text: &all_text,
            reader: &reader,
            roles: &roles,
            reached,
            uses_driver,
            is_done,
            is_shared: false,
            notes: sink.entry(script.index).or_default(),
        };
        statements
            .iter()
            .for_each(|statement| rewriter.statement(&statement.form));
    }
}

struct Rewriter<'a, 'r, 't> {
    plan: &'a Plan<'a>,
    dir: &'a str,
    file: usize,
    text: &'a str,
    /// The text of every file of the unit.
    all_text: &'a [&'a str],
    reader: &'a RefCell<&'r mut Reader<'t>>,
    roles: &'a Roles,
    reached: &'a Reached,
    uses_driver: bool,
    /// An earlier migration has translated the options.
    is_done: bool,
    /// The statement at hand reaches a host's compiler that stays.
    is_shared: bool,
    notes: &'a mut Notes,
}

impl Rewriter<'_, '_, '_> {
    fn statement(&mut self, form: &Form) {
        self.is_shared = match form {
            Form::Assign(it) => self.roles.host.contains(&self.text[it.name.clone()]),
            Form::Recipe(span) => self.reached.unchanged.contains(&self.text[span.clone()]),
            _ => false,
        };
        match form {
            Form::Assign(assignment) => self.assignment(assignment),
            Form::Rule {
                targets,
                prerequisites,
                ..
            } => self.rename(targets.start..prerequisites.end.max(targets.end)),
            Form::Recipe(span) => self.recipe(span.clone()),
            Form::If(test) | Form::Else(Some(test)) => self.condition(test.clone()),
            Form::SearchPath(span) | Form::Include { files: span, .. } => self.rename(span.clone()),
            Form::Other(span) if !is_report(&self.text[span.clone()]) => {
                self.rename(span.clone());
                self.list(
                    &syntax::words(self.text, span.clone()),
                    Some(Reach::Unknown),
                    true,
                    0,
                );
            }
            _ => {}
        }
    }

    fn rename(&mut self, span: Span) {
        self.plan.rename(self.dir, self.text, span, self.notes);
    }

    fn assignment(&mut self, assignment: &Assignment) {
        let (name, value) = (
            &self.text[assignment.name.clone()],
            assignment.value.clone(),
        );
        assignment
            .targets
            .iter()
            .for_each(|targets| self.rename(targets.clone()));
        self.rename(value.clone());
        let is_extension = |text: &&str| {
            text.contains(&format!(".$({name})")) || text.contains(&format!(".${{{name}}}"))
        };
        if matches!(&self.text[value.clone()], "cu" | "cuh")
            && self.all_text.iter().any(is_extension)
        {
            let new = self
                .plan
                .new_pattern(&format!(".{}", &self.text[value.clone()]));
            self.notes.replace(value.clone(), &new[1..]);
        }
        let reach = if self.roles.nvcc.contains(name) {
            Reach::Nvcc
        } else if self.roles.ported.contains(name) {
            Reach::Ported
        } else {
            Reach::Unknown
        };
        let is_program = self.roles.programs.contains(name)
            || assignment.block
            || matches!(name, "CC" | "CXX" | "LD");
        self.list(&syntax::words(self.text, value), Some(reach), is_program, 0);
    }

    fn recipe(&mut self, span: Span) {
        let known = self.reached.recipes.get(&self.text[span.clone()]).copied();
        let is_outdated = self.roles.outdated.contains(&self.text[span.clone()])
            && !self.reached.unchanged_at.contains(&(self.file, span.start));
        for mut words in segments(self.text, span) {
            let is_redirected = words
                .iter()
                .any(|it| self.text[it.clone()].starts_with('>'));
            if is_message(self.text, &words) && !is_redirected {
                continue;
            }
            self.rename(words[0].start..words[words.len() - 1].end);
            let mut reader = self.reader.borrow_mut();
            words[0] = without_marks(&mut reader, self.text, words[0].clone());
            let tool = tool(&mut reader, self.text, &words);
            drop(reader);
            let reach = match tool {
                Tool::Nvcc => Reach::Nvcc,
                Tool::Other => continue,
                _ => known.unwrap_or(Reach::Unknown),
            };
            self.list(&words, Some(reach), true, 0);
            let is_driven = self.uses_driver && tool == Tool::Nvcc;
            if is_outdated && !is_driven && !self.is_done && tool != Tool::Linker {
                let standard = format!(" -std=c++{}", self.plan.toolchain.standard());
                self.notes.insert(words[words.len() - 1].end, standard);
            }
        }
    }

    fn condition(&mut self, test: Span) {
        self.rename(test.clone());
        let line = &self.text[test.clone()];
        let names_program =
            syntax::mentioned_variables(line).any(|name| self.roles.programs.contains(name));
        let looks = ["which nvcc", "-v nvcc", "/nvcc"]
            .iter()
            .any(|sign| line.contains(sign));
        if line.contains("$(wildcard $(NVCC))") || line.contains("$(wildcard ${NVCC})") {
            let start = test.start + line.find("$(wildcard $").unwrap_or(0);
            self.notes
                .replace(start..start + "$(wildcard $(NVCC))".len(), "$(NVCC)");
        }
        for side in syntax::condition(self.text, test).1 {
            self.list(
                &syntax::words(self.text, side),
                None,
                names_program || looks,
                0,
            );
        }
    }

    /// Rewrites a list of words and the lists in its function calls: options if it has a `reach`.
    fn list(&mut self, words: &[Span], reach: Option<Reach>, programs: bool, depth: usize) {
        if let Some(reach) = reach {
            let translator = Translator {
                text: self.text,
                toolchain: self.plan.toolchain,
                extent: match self.uses_driver
                    || self.is_done
                    || (self.is_shared && reach == Reach::Nvcc)
                {
                    true => Extent::Dead,
                    false => Extent::All,
                },
                keeps_standard: self.is_shared,
                brackets: ['(', ')'],
                separator: &|_| " ",
                expand: &|text| self.reader.borrow_mut().expand(text),
                is_own: &|path| {
                    !path.starts_with('/')
                        || !tree::is_outside(&self.plan.before.resolve(self.dir, path))
                },
            };
            let removed = translator.translate(words, reach, self.notes);
            remove_words(self.text, words, &removed, self.notes);
        }
        for (index, word) in words.iter().enumerate() {
            if programs && self.is_nvcc(word.clone()) {
                let rest: Vec<&str> = words[index + 1..]
                    .iter()
                    .take(2)
                    .map(|at| &self.text[at.clone()])
                    .collect();
                let role = match rest[..] {
                    _ if self.uses_driver => "NVCC",
                    ["-x", "c"] => "CC",
                    _ => "CXX",
                };
                self.notes
                    .replace(word.clone(), self.plan.toolchain.make(role));
                continue;
            }
            for reference in
                syntax::references(self.text, word.clone()).filter(|_| depth < MAX_NESTING)
            {
                match syntax::call(self.text, reference.clone()) {
                    Some(("shell", _)) => self.probe(reference),
                    Some(("info" | "warning" | "error", _)) | None => {}
                    Some((name, arguments)) => {
                        let programs = programs && !matches!(name, "dir" | "notdir");
                        for argument in arguments {
                            self.list(
                                &syntax::words(self.text, argument),
                                reach,
                                programs,
                                depth + 1,
                            );
                        }
                    }
                }
            }
        }
    }

    /// Whether a word is nvcc's name or path, or a search for it.
    fn is_nvcc(&self, word: Span) -> bool {
        let text = unquote(&self.text[word]);
        if !text.contains("nvcc") || text.starts_with('-') {
            return false;
        }
        let named = text.trim_end_matches(".exe").strip_suffix("nvcc");
        let named = named.is_some_and(|start| {
            !start.contains('=') && (start.is_empty() || start.ends_with(['/', '\\', ')', '}']))
        });
        let searches = text.starts_with("$(shell ") || text.starts_with("$(wildcard ");
        named || (searches && self.reader.borrow_mut().expand(text).ends_with("/nvcc"))
    }

    /// Has the driver say nvcc's version, and reports any other `$(shell ...)` that asks nvcc.
    fn probe(&mut self, call: Span) {
        let text = &self.text[call.clone()];
        if text.contains(&self.plan.toolchain.make("NVCC")) {
            return;
        }
        if let Some(program) = ASKS_VERSION.captures(text).and_then(|found| found.get(1)) {
            let program = call.start + program.start()..call.start + program.end();
            return self
                .notes
                .replace(program, self.plan.toolchain.make("NVCC"));
        }
        let only_locates = ["dirname", "sed", "readlink"]
            .iter()
            .any(|tool| text.contains(tool))
            && !text.contains("version");
        if (text.contains("nvcc") || text.contains("NVCC)") || text.contains("NVCC}"))
            && !only_locates
        {
            let message = "this asks nvcc, which the build no longer uses";
            let help =
                "Check what depends on the answer, which will be empty or the new compiler's.";
            self.notes.report(
                Severity::Warning,
                Diagnostic::new(Code::BuildStep, call, message, help),
            );
        }
    }
}

fn is_report(line: &str) -> bool {
    ["$(info ", "$(warning ", "$(error "]
        .iter()
        .any(|start| line.starts_with(start))
}
