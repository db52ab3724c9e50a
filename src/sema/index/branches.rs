//! Which branches of a file's `#if` lines its units take.

use super::*;
use crate::sema::language;
use crate::sema::preprocess::condition::{self, Known, Pass};
use crate::syntax::Syntax;

/// The compute capability that `CUPORT_CAPABILITY` has unless the user sets it.
const DEFAULT_CAPABILITY: i64 = 800;

/// What is known of the macro that a condition names at `token`.
fn known(view: &View, token: usize, pass: Pass, earlier: &[Vec<Truth>]) -> Known {
    let name = view.syntax.word(token);
    let by_nvcc = matches!(pass, Pass::Device | Pass::Host);
    if let Some(entry) = view.inputs.rules.macros.get(name) {
        let rule = &entry.rule;
        let is_defined = match rule.value {
            None => false,
            Some(_) if rule.device => pass == Pass::Device,
            Some(_) if rule.nvcc && by_nvcc => true,
            Some(_) if rule.guard.is_empty() => !rule.nvcc,
            // A library without a counterpart is an error where it is included, and need not be
            // one in every shared header that has a section for it.
            Some(_) if rule.to.is_none() && view.units().count() > 1 => false,
            Some(_) => view.includes_any(&rule.guard),
        };
        return match rule.value.filter(|_| is_defined) {
            Some(_) if rule.version => Known::Version,
            Some(_) if rule.device => {
                let set = view
                    .build_define("CUPORT_CAPABILITY")
                    .and_then(condition::number);
                Known::Defined(Some(set.unwrap_or(DEFAULT_CAPABILITY)))
            }
            // A header's guard, whose value is 1, may be tested before the header is included.
            Some(value) if rule.nvcc || rule.guard.is_empty() || value != 1 => {
                Known::Defined(Some(value))
            }
            Some(_) => Known::Unknown,
            None => Known::Undefined,
        };
    }
    if name == "__cplusplus" {
        return if pass == Pass::C {
            Known::Undefined
        } else {
            Known::Defined(None)
        };
    }
    if let Some(value) = view.build_define(name) {
        return Known::Defined(condition::number(value));
    }
    if view.inputs.project.settings.one_configuration {
        return configured::known(view, name, token, earlier);
    }
    // A header that C shares with CUDA often has a section that its CUDA includers switch on.
    if pass == Pass::C && view.is_defined_in(Kind::Cuda, name) && !view.is_defined_in(Kind::C, name)
    {
        return Known::Undefined;
    }
    let truth = |found: &Found| {
        earlier
            .get(found.file)
            .map(|it| it[found.syntax.branch_of(found.token)])
    };
    let all: Vec<Found> = view.all_macros(name).collect();
    let live: Vec<&Found> = all
        .iter()
        .filter(|it| truth(it).is_none_or(|it| it.live))
        .collect();
    let is_foreign = |found: &Found| truth(found).is_some_and(|it| it.foreign);
    match live[..] {
        [] if language::selects_other_vendor(name)
            || all.iter().any(is_foreign) && all.iter().all(is_foreign) =>
        {
            Known::Foreign
        }
        [] if !all.is_empty() => Known::Undefined,
        [only] => {
            let undefines = |syntax: &Syntax| syntax.undefs.iter().any(|&at| syntax.is(at, name));
            let is_sure = truth(only).is_some_and(|it| it.certain)
                && (only.file != view.file || only.token < token)
                && !view.syntaxes_with(name).any(undefines)
                && !only.syntax.guards_with(name);
            let is_number = only.syntax.is(only.token + 2, "");
            let value = condition::number(only.syntax.word(only.token + 1)).filter(|_| is_number);
            if is_sure {
                Known::Defined(value)
            } else {
                Known::Unknown
            }
        }
        _ => Known::Unknown,
    }
}

impl Index {
    /// `earlier` has the truths of the round before, if there was one.
    pub(super) fn judge(&self, inputs: Inputs, file: usize, earlier: &[Vec<Truth>]) -> Vec<Truth> {
        let syntax = &inputs.facts[file].syntax;
        let mut passes = Vec::new();
        for (language, own) in [
            (Kind::Cuda, &[Pass::Device, Pass::Host][..]),
            (Kind::Cpp, &[Pass::Cpp]),
            (Kind::C, &[Pass::C]),
        ] {
            if self.units_of(file).any(|unit| unit.language == language) {
                passes.extend(own);
            }
        }
        if inputs.project.settings.one_configuration && passes.contains(&Pass::Device) {
            passes = vec![Pass::Device];
        }
        let view = OnceLock::new();
        let view = || view.get_or_init(|| View::new(inputs, self, file));
        condition::judge(syntax, &passes, &|token, pass| {
            known(view(), token, pass, earlier)
        })
    }
}
