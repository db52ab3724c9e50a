//! What a launch tells the support library of its kernel: its bounds, and whether it uses warps.

use super::spell::Speller;
use crate::sema::{Call, Effects, FnRef, Model, Ref, View};
use crate::syntax::ast::*;

pub const BOUNDS_LOST: &str =
    "this kernel's `__launch_bounds__` cannot be written where it is launched";
pub const BOUNDS_HELP: &str = "Without it the compiler may use more registers than a large block has. \
    Add `cuport::bounds<THREADS>` to the launch's template arguments.";

/// About one for each multiprocessor of a large GPU.
const FEW_BLOCKS: u32 = 160;

#[derive(Debug, Default)]
pub struct Needs {
    effects: Effects,
    threads: Option<String>,
    /// How many blocks a multiprocessor should have room for.
    blocks: Option<String>,
    /// The kernel has bounds, and `threads` does not give them.
    pub loses_bounds: bool,
}

impl Needs {
    /// Of one launch or mention, which a macro may repeat for several kernels.
    pub fn of<'m, 'a: 'm>(
        model: &Model<'a>,
        calls: impl IntoIterator<Item = (usize, &'m Call<'a>)>,
    ) -> Needs {
        let (mut effects, mut bounds) = (Effects::empty(), Vec::new());
        for (file, call) in calls {
            effects |= model.kernel_effects(call);
            for &kernel in &call.callees.functions {
                let bounded = model
                    .declarations(kernel)
                    .filter(|&it| model[it].bounds.is_some());
                let both = |it| {
                    let bound = |index| bound(model, it, index, file, call);
                    Some((bound(0)?, bound(1)))
                };
                let mut written = bounded.map(both).peekable();
                bounds.push(written.peek().is_some().then(|| written.flatten().next()));
            }
        }
        let is_unseen = bounds.is_empty();
        bounds.dedup();
        let alike = |it: &Option<Option<(String, _)>>| it.clone().flatten().map(|it| it.0);
        let (threads, blocks) = match &bounds[..] {
            [Some(Some((threads, blocks)))] => (Some(threads.clone()), blocks.clone()),
            [first, rest @ ..] if rest.iter().all(|it| alike(it) == alike(first)) => {
                (alike(first), None)
            }
            _ => (None, None),
        };
        Needs {
            effects: if is_unseen { Effects::UNKNOWN } else { effects },
            loses_bounds: threads.is_none() && bounds.iter().any(Option::is_some),
            threads,
            blocks,
        }
    }

    /// A launch of a few blocks leaves registers free, in which loads can run ahead.
    pub fn fit_small_grid(&mut self, model: &Model, launch: Ref<ExprId>) {
        let ExprKind::Launch { opening, .. } = model[launch].kind else {
            return;
        };
        let (file, words) = (launch.file(), model.words(launch.file()));
        let literal = |at: At| {
            let is_alone = words.is(at + 1, ",") || (1..4).all(|it| words.is(at + it, ">"));
            let text = as_written(model, file, Span::new(at, at + 1), file)?;
            text.parse::<u32>().ok().filter(|_| is_alone)
        };
        if let (Some(..=FEW_BLOCKS), Some(threads @ 32..=256), None, false) = (
            literal(opening + 2),
            literal(opening + 4),
            &self.threads,
            self.loses_bounds,
        ) {
            (self.threads, self.blocks) = (Some(threads.to_string()), Some("1".to_owned()));
        }
    }

    /// Adds the wish for room to what the launch says first, of the kernel's arguments.
    pub fn with_room(&self, first: Option<String>) -> Option<String> {
        let Some(blocks) = self.blocks.as_ref().filter(|_| !self.launches()) else {
            return first;
        };
        let rest = first.map(|it| format!(", {it}")).unwrap_or_default();
        Some(format!("cuport::resident<{blocks}{rest}>"))
    }

    /// The template argument, if there is anything to say.
    pub fn argument(&self) -> Option<String> {
        match self.launches() {
            true => Some(format!(
                "cuport::launches<{}>",
                self.own().unwrap_or_default()
            )),
            false => self.own(),
        }
    }

    /// What declares the words of the argument.
    pub fn header(&self) -> &'static str {
        match self.launches() {
            true => super::dynamic::LAUNCH_HEADER,
            false => "cuport/launch_needs.hpp",
        }
    }

    pub fn has_warps(&self) -> bool {
        (self.effects).intersects(Effects::WARP | Effects::WIDE_TILE | Effects::UNKNOWN)
    }

    fn launches(&self) -> bool {
        self.effects.contains(Effects::LAUNCHES)
    }

    fn own(&self) -> Option<String> {
        let lanes = match self.effects {
            it if it.contains(Effects::WIDE_TILE) => Some("cuport::wide_tiles"),
            _ => self.has_warps().then_some("cuport::warps"),
        };
        match (&self.threads, lanes) {
            (Some(threads), Some(lanes)) => Some(format!("cuport::bounds<{threads}, {lanes}>")),
            (Some(threads), None) => Some(format!("cuport::bounds<{threads}>")),
            (None, lanes) => lanes.map(str::to_owned),
        }
    }
}

/// An argument of one declaration's `__launch_bounds__`, as the place of a call can write it.
fn bound(model: &Model, kernel: FnRef, index: usize, file: usize, call: &Call) -> Option<String> {
    let (home, words) = (kernel.file(), model.words(kernel.file()));
    let (list, scope) = (model[kernel].bounds?, kernel.with(model[kernel].scope));
    let span = *words.split(list).get(index)?;
    let branch = |at: At| {
        model.inputs.facts[home]
            .syntax
            .branch_of(model.site(home, at).token())
    };
    if branch(list.start) != branch(model[kernel].list.start) {
        return None;
    }
    let has_names = span.range().any(|at| words.is_name(at));
    let text = as_written(model, home, span, file)
        .filter(|_| !has_names)
        .or_else(|| {
            let given = given(model, kernel, file, call)?;
            let elsewhere = Some((Ref::new(file, call.scope), &given[..]));
            let number = || {
                model
                    .resolver(home, scope.id)
                    .constant(span)
                    .map(|it| it.to_string())
            };
            is_settled(model, scope, span, 0).then(|| {
                Speller {
                    model,
                    scope,
                    elsewhere,
                }
                .words(span)
                .or_else(number)
            })?
        })?;
    Some(if text.contains('>') {
        format!("({text})")
    } else {
        text
    })
}

/// Some words with their macros, if `user` sees the same ones.
fn as_written(model: &Model, file: usize, span: Span, user: usize) -> Option<String> {
    let tokens = model.tokens(file, span)?;
    let syntax = &model.inputs.facts[tokens.file].syntax;
    let (own, other) = (
        View::new(model.inputs, model.index, file),
        View::new(model.inputs, model.index, user),
    );
    let is_shared = |at: usize| {
        let name = syntax.word(at);
        let places = |view: &View| Vec::from_iter(view.macros(name).map(|it| (it.file, it.token)));
        let is_per_pass = own
            .macros(name)
            .any(|it| own.truth_of(&it).on_device != own.truth_of(&it).on_host);
        let is_undefined = own
            .macros(name)
            .any(|it| it.syntax.undefs.iter().any(|&at| it.syntax.is(at, name)));
        !syntax.is_name(at)
            || (places(&own) == places(&other)
                && !is_per_pass
                && !is_undefined
                && model.inputs.rules.active(name).is_none())
    };
    let is_code = syntax.code.contains(&tokens.range.start);
    (is_code && tokens.range.clone().all(is_shared)).then(|| syntax.spelling(tokens.range))
}

/// The text of the template arguments that a call writes, by the names of their parameters.
pub fn given<'a>(
    model: &Model<'a>,
    kernel: FnRef,
    file: usize,
    call: &Call,
) -> Option<Vec<(&'a str, String)>> {
    let (words, parameters) = (
        model.words(file),
        model.template(kernel).map_or(&[][..], |it| it.1),
    );
    let name = call
        .span
        .range()
        .find(|&at| words.is(at, call.name) && words.is(at + 1, "<"));
    let list = name.and_then(|at| Some(Span::new(at + 1, words.angle_end(at + 1)?).inside()));
    let scope = Ref::new(file, call.scope);
    let text = |(parameter, span): (&TemplateParameter, Span)| {
        let spelled = || {
            is_plain(model, file, span).then(|| {
                Speller {
                    model,
                    scope,
                    elsewhere: None,
                }
                .words(span)
            })?
        };
        let text = as_written(model, file, span, file).or_else(spelled)?;
        let is_operand = parameter.is_type || span.end == span.start + 1;
        Some((
            model.words(kernel.file()).text(parameter.name?),
            if is_operand {
                text
            } else {
                format!("({text})")
            },
        ))
    };
    Some(
        parameters
            .iter()
            .zip(words.split(list.unwrap_or_default()))
            .filter_map(text)
            .collect(),
    )
}

/// Whether no word comes from a macro that a setting or a pass may define otherwise.
fn is_plain(model: &Model, file: usize, span: Span) -> bool {
    span.range().all(|at| {
        let place = model.spelled(file, at);
        let syntax = &model.inputs.facts[place.file()].syntax;
        let is_certain =
            model.index.links[place.file()].truths[syntax.branch_of(place.token())].certain;
        syntax.word(place.token()) == model.words(file).text(at)
            && (is_certain || syntax.code.contains(&place.token()))
    })
}

/// Whether some words have one value in the host's pass and the device's, under any settings.
fn is_settled(model: &Model, scope: Ref<ScopeId>, span: Span, depth: usize) -> bool {
    let (file, words) = (scope.file(), model.words(scope.file()));
    let is_known = |at: At| {
        let path = words
            .path(at, true)
            .filter(|_| !words.is(at.wrapping_sub(1), "::"));
        match path.map(|it| model.resolver(file, scope.id).path(it)) {
            Some(crate::sema::Meaning::Functions(..)) => false,
            Some(crate::sema::Meaning::Variable(id, _)) => model[id].value.is_some_and(|value| {
                let place = model.site(id.file(), model[id].span.start);
                let truth = model.index.links[id.file()].truths[model.inputs.facts[id.file()]
                    .syntax
                    .branch_of(place.token())];
                truth.on_device == truth.on_host
                    && is_settled(
                        model,
                        id.with(model[id].scope),
                        model[id.with(value)].span,
                        depth + 1,
                    )
            }),
            _ => !words.text(at).starts_with("__CUDA"),
        }
    };
    depth < 8 && is_plain(model, file, span) && span.range().all(is_known)
}
