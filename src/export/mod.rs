//! Writes a project's kernels as OpenCL C or as GLSL, for hosts that have no SYCL.
//!
//! It asks the semantic model, and changes none of the project's files.

mod atomic;
mod builtin;
mod call;
mod control;
mod convert;
mod definition;
mod exits;
mod expression;
pub mod folder;
mod function;
mod initial;
mod kernel;
mod launched;
mod literal;
pub mod manifest;
mod math;
mod memory;
mod names;
mod narrow;
mod operator;
mod overload;
mod pointer;
mod printer;
mod read;
mod record;
mod spell;
mod statement;
mod types;
mod variable;
mod vulkan;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use self::manifest::{Manifest, Origin};
use self::printer::Printer;
use crate::diagnostic::{Code, Diagnostic};
use crate::output::findings::Cursor;
use crate::sema::{FnRef, Model};
use crate::syntax::ast::{At, Says};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Opencl,
    Vulkan,
}

impl Language {
    pub fn name(self) -> &'static str {
        match self {
            Language::Opencl => "OpenCL C",
            Language::Vulkan => "GLSL",
        }
    }

    fn extension(self) -> &'static str {
        match self {
            Language::Opencl => "cl",
            Language::Vulkan => "comp",
        }
    }
}

/// A construct that keeps a kernel from being exported.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    file: usize,
    at: At,
    what: String,
}

pub struct Export {
    pub manifest: Manifest,
    /// One for each of the manifest's kernels.
    pub texts: Vec<String>,
    /// Each with the index of its file.
    pub diagnostics: Vec<(usize, Diagnostic)>,
}

/// What became of one instance of a kernel.
struct Outcome {
    name: String,
    origin: Origin,
    result: Result<kernel::Printed, Refusal>,
    assertions: Vec<(usize, At)>,
}

pub fn export(model: &Model, language: Language) -> Export {
    let is_definition = |it: &FnRef| {
        model.is_kernel(*it)
            && model[*it].body.is_some()
            && !model[*it].says.contains(Says::INSTANTIATION)
    };
    let kernels: Vec<FnRef> = model.functions().filter(is_definition).collect();
    let callers = launched::callers(model);
    let outcomes = kernels
        .par_iter()
        .flat_map_iter(|&it| instances(model, language, it, &kernels, &callers));
    let mut export = Export {
        manifest: Manifest {
            version: manifest::VERSION,
            target: language,
            kernels: Vec::new(),
            refused: Vec::new(),
        },
        texts: Vec::new(),
        diagnostics: Vec::new(),
    };
    let mut taken = FxHashSet::default();
    for outcome in outcomes.collect::<Vec<_>>() {
        export.add(model, outcome, &mut taken);
    }
    export
}

fn instances(
    model: &Model,
    language: Language,
    kernel: FnRef,
    kernels: &[FnRef],
    callers: &launched::Callers,
) -> Vec<Outcome> {
    let mut finder = Printer::new(model, language, kernel);
    if finder.is_special(kernel) {
        return Vec::new();
    }
    let (own, file) = (
        model.identity(kernel).name,
        &model.inputs.project.files[kernel.file()],
    );
    let place = model.site(kernel.file(), finder.here.1);
    let line = Cursor::new(&file.text)
        .advance(
            model.inputs.facts[kernel.file()]
                .syntax
                .start(place.token()),
        )
        .0;
    let mut uses = finder.uses(kernel, callers, &mut Vec::new());
    if uses.is_empty() {
        uses.push(finder.refuse("a template that the program never launches"));
    }
    let is_kin = |it: &FnRef| finder.is_special(*it) && model.primary(*it) == kernel;
    let special: Vec<FnRef> = kernels.iter().copied().filter(is_kin).collect();
    let outcome = |bindings: Result<types::Bindings, Refusal>| {
        let known = bindings.clone().unwrap_or_default();
        let labels: Vec<String> = known.iter().map(|it| it.1.label()).collect();
        let name = types::instance_name(own, &known);
        let mut printer = Printer::new(model, language, kernel);
        let result = bindings.and_then(|bindings| {
            let choice = overload::Choice {
                function: kernel,
                bindings,
                ranks: Vec::new(),
            };
            let choice = printer.specialised(choice, &special)?;
            printer.kernel(choice.function, &choice.bindings, &name)
        });
        let origin = Origin {
            kernel: if labels.is_empty() {
                own.to_owned()
            } else {
                format!("{own}<{}>", labels.join(", "))
            },
            path: file.path.to_string_lossy().replace('\\', "/"),
            line,
        };
        Outcome {
            name,
            origin,
            result,
            assertions: printer.assertions,
        }
    };
    uses.into_iter().map(outcome).collect()
}

impl Export {
    fn report(
        &mut self,
        model: &Model,
        (file, at): (usize, At),
        code: Code,
        message: String,
        help: &str,
    ) {
        let (token, syntax) = (
            model.site(file, at).token(),
            &model.inputs.facts[file].syntax,
        );
        let range = syntax.start(token)..syntax.end(token);
        self.diagnostics
            .push((file, Diagnostic::new(code, range, message, help)));
    }

    /// `taken` holds the names of files so far, in lower case since some systems ignore case.
    fn add(&mut self, model: &Model, outcome: Outcome, taken: &mut FxHashSet<String>) {
        let Outcome {
            name,
            origin,
            result,
            assertions,
        } = outcome;
        let language = self.manifest.target;
        let printed = match result {
            Ok(printed) => printed,
            Err(Refusal { file, at, what }) => {
                let message = format!("{what} cannot be exported to {}", language.name());
                let help = format!(
                    "The kernel `{}` is not written. Rewrite this in the CUDA source, or port that kernel by hand.",
                    origin.kernel
                );
                self.report(model, (file, at), Code::NotExportable, message, &help);
                return self.manifest.refused.push(origin);
            }
        };
        for at in assertions {
            let message = format!(
                "{} has no `assert`, so this one is left out",
                language.name()
            );
            self.report(
                model,
                at,
                Code::Differs,
                message,
                "Check the condition on the host.",
            );
        }
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        let mut names = std::iter::once(name.clone()).chain(numbered);
        let name = names
            .find(|it| taken.insert(it.to_lowercase()))
            .unwrap_or_default();
        let path = origin.path.replace(|it: char| it.is_control(), "?");
        self.texts.push(format!(
            "// {}, from {path}:{}\n\n{}",
            origin.kernel, origin.line, printed.text
        ));
        self.manifest.kernels.push(manifest::Kernel {
            file: format!("{name}.{}", language.extension()),
            name,
            entry: printed.entry,
            source: origin,
            arguments: printed.arguments,
            structures: printed.structures,
            shared_bytes: printed.shared_bytes,
            values: printed.values,
            features: printed.features,
        });
    }
}
