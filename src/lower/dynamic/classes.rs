//! Prepares a class for virtual calls in kernels, and names it for a source's list.

use rustc_hash::FxHashSet;

use super::super::editor::Editor;
use super::super::spell::scalar_name;
use super::lists::Entry;
use crate::sema::{CONSTRUCTOR, ClassRef, DESTRUCTOR, FnRef, Kind, Model, Ref, Ty};
use crate::syntax::ast::*;

fn opening(model: &Model, class: ClassRef) -> Option<At> {
    let words = model.words(class.file());
    words
        .outermost(model[class].span)
        .find(|&at| words.is(at, "{"))
}

/// The access that a class's body gives at a position.
fn access(model: &Model, class: ClassRef, at: At) -> &'static str {
    let (words, span) = (model.words(class.file()), model[class].span);
    let start = opening(model, class).map_or(at, |it| it + 1);
    let labels = words.outermost(Span::new(start, at)).filter_map(|at| {
        ["public", "protected", "private"]
            .into_iter()
            .find(|it| words.is(at, it))
    });
    let default = if words.is(span.start, "class") {
        "private"
    } else {
        "public"
    };
    labels.last().unwrap_or(default)
}

/// Lets any caller name a method with its class.
pub fn publish(editor: &mut Editor, class: ClassRef, method: FnRef) -> Option<()> {
    let (model, file) = (editor.model, class.file());
    let mut span = model[method].span;
    span.end += At::from(model.words(file).is(span.end, ";"));
    match access(model, class, span.start) {
        "public" => Some(()),
        other => editor.wrap(file, span, "public: ", &format!(" {other}:")),
    }
}

/// The polymorphic ancestors that have no polymorphic base, once for each way to them.
fn roots(model: &Model, class: ClassRef, depth: usize) -> Vec<ClassRef> {
    let bases = model
        .bases_of(class)
        .iter()
        .filter(|&&it| depth < 32 && model.is_polymorphic(it));
    let above: Vec<_> = bases.flat_map(|&it| roots(model, it, depth + 1)).collect();
    if above.is_empty() { vec![class] } else { above }
}

/// Gives a class the member that notes it in each object. Returns what stands in the way.
pub fn mark(editor: &mut Editor, class: ClassRef) -> Result<(), &'static str> {
    const UNREAD: &str = "is not written in a way that cuport can add to";
    let (model, file) = (editor.model, class.file());
    let name = |it: ClassRef| {
        model
            .words(it.file())
            .last_name(model[it].name.unwrap_or_default())
    };
    let has_virtual_base = |it: ClassRef| {
        let mut head = model[it].span.start..opening(model, it).unwrap_or(0);
        head.any(|at| model.words(it.file()).is(at, "virtual"))
    };
    if model.ancestors(class).into_iter().any(has_virtual_base) {
        return Err("has a virtual base");
    }
    if model
        .methods(class, CONSTRUCTOR)
        .iter()
        .any(|&it| model.says(it, Says::CONSTEXPR))
    {
        return Err("has a `constexpr` constructor");
    }
    let mut roots = roots(model, class, 0);
    if (1..roots.len()).any(|index| roots[..index].contains(&roots[index])) {
        return Err("has one base twice");
    }
    roots.drain(..usize::from(roots.len() == 1));
    let open = opening(model, class).ok_or(UNREAD)?;
    let own = model[class]
        .name
        .and_then(|it| model.words(file).last_segment(it))
        .ok_or(UNREAD)?;
    // A macro that defines classes has a parameter for the name.
    let (place, brace) = (model.spelled(file, open), Span::new(open, open + 1));
    let is_beside = |it: &crate::sema::Place| {
        it.file() == place.file()
            && model.site(file, open) != place
            && *it != model.site(file, own.at)
    };
    let written = model
        .before(file, own.at)
        .map(|it| it.place)
        .filter(is_beside)
        .find(|it| {
            let syntax = editor.syntax(it.file());
            syntax
                .define_of(place.token())
                .is_some_and(|define| define.body.contains(&it.token()))
        });
    if written.is_some_and(|it| editor.syntax(it.file()).is(it.token() + 1, "##")) {
        return Err(UNREAD);
    }
    let own = written.map_or(own.name, |it| editor.syntax(it.file()).word(it.token()));
    let names = Vec::from_iter([own].into_iter().chain(roots.into_iter().map(name)));
    let words = model.words(file);
    let is_label = words.is(open + 2, ":") && !words.is(open + 3, "}");
    let first = open + if is_label { 3 } else { 1 };
    let gap = editor.line_break(file, Span::new(first, first + 1));
    editor.need(file, open, "cuport/virtual_call.hpp");
    let text = format!("{gap}CUPORT_POLYMORPHIC({});", names.join(", "));
    editor.wrap(file, brace, "", &text).ok_or(UNREAD)?;
    renew_at_end(editor, class, &gap).ok_or(UNREAD)
}

/// Has the mark written again before any code runs that destroys an object.
fn renew_at_end(editor: &mut Editor, class: ClassRef, gap: &str) -> Option<()> {
    let (model, file) = (editor.model, class.file());
    let declared = model.methods(class, DESTRUCTOR).into_iter();
    let works = |it: &FnRef| {
        let body = model[*it].body;
        body.is_some_and(|body| model.tree(it.file()).children(body).next().is_some())
    };
    let working = Vec::from_iter(declared.flat_map(|it| model.definitions(it)).filter(works));
    if working.is_empty() && has_ending_fields(model, class, &mut FxHashSet::default()) {
        let close = model.words(file).bracket_end(opening(model, class)?)? - 1;
        let text = format!("{gap}CUPORT_LAST_MEMBER;");
        editor.wrap(file, Span::new(close - 1, close), "", &text)?;
    }
    (working.into_iter()).try_for_each(|it| super::start_with(editor, it, "cuport_mark.renew();"))
}

fn has_ending_fields(model: &Model, class: ClassRef, seen: &mut FxHashSet<ClassRef>) -> bool {
    let fields = model[class].fields.iter().map(|&it| class.with(it));
    let types = fields
        .filter(|&it| !model[it].ty.is_reference() && !model[it].says.contains(Says::STATIC))
        .map(|it| model.type_of_variable(it).without_arrays());
    let mut classes = types
        .filter(|it| !it.is_pointer())
        .flat_map(|it| model.classes_of(class.file(), &it))
        .flat_map(|it| model.ancestors(it));
    classes.any(|it| {
        !model.methods(it, DESTRUCTOR).is_empty()
            || (seen.insert(it) && has_ending_fields(model, it, seen))
    })
}

/// Each way to write a type at the end of a source, with the files that the text needs.
pub fn spell<'a>(model: &Model<'a>, file: usize, ty: &Ty<'a>, depth: usize) -> Option<Vec<Entry>> {
    let plain = |names: &[&str]| {
        let entry = |name: &&str| Entry {
            name: name.to_string(),
            homes: Vec::new(),
        };
        Some(Vec::from_iter(names.iter().map(entry)))
    };
    let one = |ty: &Ty<'a>| match ty.kind {
        _ if ty.depth > 0 || ty.is_conditional || depth > 4 => None,
        // The model has one type for `long` and `long long`, and one for `char` and `signed char`.
        Kind::Scalar(scalar) => match scalar_name(scalar) {
            "long long" => plain(&["long", "long long"]),
            "unsigned long long" => plain(&["unsigned long", "unsigned long long"]),
            "char" => plain(&["char", "signed char"]),
            name => plain(&[name]),
        },
        Kind::Number(number) => plain(&[&number.to_string()]),
        Kind::Class(..) => {
            let whole = named(model, model.definition_of(file, ty)?)?;
            with_arguments(model, file, whole, ty.arguments(), depth + 1)
        }
        _ => None,
    };
    let all: Option<Vec<_>> = model.possible(file, ty).iter().map(one).collect();
    Some(all?.concat())
}

pub fn with_arguments<'a>(
    model: &Model<'a>,
    file: usize,
    template: Entry,
    arguments: &[Ty<'a>],
    depth: usize,
) -> Option<Vec<Entry>> {
    const MAX_INSTANCES: usize = 64;
    let mut all = vec![template];
    for (index, argument) in arguments.iter().enumerate() {
        let before = if index == 0 { "<" } else { ", " };
        let after = if index + 1 == arguments.len() {
            ">"
        } else {
            ""
        };
        let choices = spell(model, file, argument, depth)?;
        let extend = |(start, next): (&Entry, &Entry)| Entry {
            name: format!("{}{before}{}{after}", start.name, next.name),
            homes: [&start.homes[..], &next.homes].concat(),
        };
        let pairs = all
            .iter()
            .flat_map(|start| choices.iter().map(move |next| (start, next)));
        all = Some(Vec::from_iter(pairs.map(extend))).filter(|it| it.len() <= MAX_INSTANCES)?;
    }
    Some(all)
}

fn named(model: &Model, class: ClassRef) -> Option<Entry> {
    let tree = model.tree(class.file());
    let is_hidden = |scope: ScopeId| match tree[scope].kind {
        ScopeKind::Class(outer) => {
            tree.template_of(scope).is_some()
                || access(model, class.with(outer), model[class].span.start) != "public"
        }
        _ => false,
    };
    let is_nameable = !tree.scopes_from(model[class].scope).skip(1).any(is_hidden);
    let name = model
        .qualified_name(model.class_key(class))
        .filter(|_| is_nameable)?;
    Some(Entry {
        name,
        homes: vec![vec![class.file()]],
    })
}

/// A class, or the instances of a template that the program makes objects of.
pub fn entries(model: &Model, class: ClassRef) -> Option<Vec<Entry>> {
    if model
        .tree(class.file())
        .template_of(model[class].scope)
        .is_none()
    {
        return named(model, class).map(|it| vec![it]);
    }
    let (key, mut all) = (model.class_key(class), Vec::new());
    for &file in model.index.related(class.file()) {
        let tree = model.tree(file);
        let variables = (0..tree.variables.len()).map(|it| Ref::new(file, VariableId::new(it)));
        let variables = variables.filter(|&it| !model[it].ty.is_reference());
        let made = model
            .expressions_in(file)
            .filter_map(|it| match model[it].kind {
                ExprKind::New { .. } => Some(model.type_of(it).element()),
                ExprKind::Call(..) | ExprKind::Cast(..) => Some(model.type_of(it).clone()),
                _ => None,
            });
        let types = variables.map(|it| model.type_of_variable(it)).chain(made);
        let mut seen = FxHashSet::default();
        let types = types.filter(|it| {
            (it.is_dependent() || it.without_arrays().class() == Some(key))
                && seen.insert(it.clone())
        });
        let types = types.flat_map(|it| model.possible(file, &it.without_arrays()));
        let is_own = |ty: &Ty| matches!(ty.kind, Kind::Parameter(it) if it.owner == key);
        for ty in types.filter(|it| it.class() == Some(key) && !it.arguments().iter().any(is_own)) {
            all.extend(spell(model, file, &ty, 0).filter(|_| !ty.arguments().is_empty())?);
        }
    }
    Some(all)
}
