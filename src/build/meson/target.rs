//! Gives each kind of a target's sources its own arguments.

use super::syntax::{Argument, Call, Span};
use super::{File, Project};
use crate::build::options::unquote;
use crate::build::sink::{Notes, line_at, line_end};
use crate::build::tree::{self};
use crate::diagnostic::Code;
use std::collections::BTreeSet;

/// What the sources in an expression are.
#[derive(Clone, Copy, Default)]
struct Holds {
    cuda: bool,
    /// C++ that calls the runtime.
    ported: bool,
    cxx: bool,
}

impl<'a> File<'a> {
    fn holds(self, value: &Span) -> Holds {
        let plan = self.project.plan;
        let (mut holds, mut seen) = (Holds::default(), BTreeSet::new());
        let mut pending = vec![(self.index, value.clone())];
        while let Some((index, value)) = pending.pop() {
            let (script, parsed) = &self.project.files[index];
            for word in parsed
                .tokens_in(&value)
                .iter()
                .map(|it| &script.text[it.clone()])
            {
                let name = unquote(word);
                if name == word && seen.insert(word) {
                    pending.extend(self.project.values.get(word).into_iter().flatten().cloned());
                }
                let is_cxx = matches!(tree::extension(name), "cpp" | "cc" | "cxx");
                holds.cuda |= tree::is_cuda(name);
                holds.cxx |= is_cxx;
                holds.ported |= is_cxx
                    && plan.is_ported(&plan.before.resolve(tree::parent(&script.path), name));
            }
        }
        holds
    }

    pub fn target(self, call: &'a Call, notes: &mut Notes) {
        let Project {
            prefix,
            has_cuda_arguments,
            has_host_arguments,
            ..
        } = *self.project;
        let is_source = |(at, it): &(usize, &Argument)| {
            *at > 0
                && it
                    .key
                    .as_ref()
                    .is_none_or(|key| self.text(key) == "sources")
        };
        let sources = call.arguments.iter().enumerate().filter(is_source);
        let sources = Vec::from_iter(sources.map(|(at, it)| (at, self.holds(&it.value))));
        let any = |test: fn(&Holds) -> bool| sources.iter().any(|(_, it)| test(it));
        let value = |key: &str| {
            self.keyed(call, key)
                .map(|it| self.now(&it.value, notes))
                .filter(|it| it != "[]")
        };
        let list = |items: Vec<String>| match &items[..] {
            [] => None,
            [one] => Some(one.clone()),
            _ => Some(format!("[{}]", items.join(", "))),
        };

        let options = has_cuda_arguments.then(|| format!("{prefix}_options"));
        let options = Vec::from_iter(options.into_iter().chain(value("cuda_args")));
        let for_cuda = if options.is_empty() {
            format!("{prefix}_args")
        } else {
            self.flags(&options)
        };
        let for_host = has_host_arguments.then(|| format!("{prefix}_host_args"));
        let for_host = Vec::from_iter(for_host.into_iter().chain(value("cpp_args")));
        let is_mixed = any(|it| it.cuda && it.cxx);
        let splits = any(|it| it.cuda)
            && any(|it| it.cxx)
            && !is_mixed
            && self.keyed(call, "objects").is_none();

        let mut new: Vec<(&str, Option<String>)> = Vec::new();
        let mut problem = false;
        if any(|it| it.cuda) && !splits {
            problem = any(|it| it.cxx) && !(options.is_empty() && for_host.is_empty());
            new.push(("cpp_args", Some(for_cuda.clone())));
        } else if any(|it| it.ported) {
            let standard = (!for_host.is_empty()).then(|| "'-std=c++20'".to_owned());
            new.push((
                "cpp_args",
                list(
                    [
                        vec![format!("{prefix}_args")],
                        for_host,
                        Vec::from_iter(standard),
                    ]
                    .concat(),
                ),
            ));
        } else if has_host_arguments {
            new.push(("cpp_args", list(for_host)));
        }
        // Meson makes a thin archive of what it does not install, and the compiler finds no kernels there.
        let may_be_archive =
            ["static_library", "library", "both_libraries"].contains(&self.text(&call.name));
        if may_be_archive
            && any(|it| it.cuda || it.ported)
            && value("install").is_none_or(|it| it == "false")
        {
            new.extend(
                [("install", "true"), ("install_dir", "false")]
                    .map(|(key, it)| (key, Some(it.to_owned()))),
            );
        }
        let moved = Vec::from_iter(
            sources
                .iter()
                .filter(|(_, it)| splits && it.cuda)
                .map(|(at, _)| *at),
        );
        let text = &self.script().text;
        let line = &text[line_at(text, call.span.start)];
        let indent = format!(
            "{}{}  ",
            line_end(text),
            &line[..line.len() - line.trim_start().len()]
        );
        if splits {
            let name = format!("{} + '_{prefix}'", self.text(&call.arguments[0].value))
                .replace("' + '_", "_");
            let files = moved
                .iter()
                .map(|&at| self.now(&call.arguments[at].value, notes));
            let keyed = [
                ("cpp_args", Some(for_cuda)),
                ("include_directories", value("include_directories")),
                ("dependencies", value("dependencies")),
            ];
            let keyed = keyed
                .into_iter()
                .filter_map(|(key, it)| Some(format!("{indent}  {key}: {}", it?)));
            let head = Vec::from_iter([name].into_iter().chain(files)).join(", ");
            let all = Vec::from_iter([head].into_iter().chain(keyed)).join(",");
            new.push((
                "objects",
                Some(format!(
                    "static_library({all},{indent}).extract_all_objects(recursive: true)"
                )),
            ));
        }

        let is_gone = |at: usize| {
            moved.contains(&at)
                || call.arguments[at]
                    .key
                    .as_ref()
                    .is_some_and(|it| self.text(it) == "cuda_args")
        };
        self.remove(call, &is_gone, notes);
        for (key, value) in new.into_iter().filter_map(|(key, it)| Some((key, it?))) {
            match (self.keyed(call, key), call.arguments.last()) {
                (Some(old), _) => notes.replace(old.value.clone(), value),
                (None, Some(last)) => {
                    notes.insert(last.value.end, format!(",{indent}{key}: {value}"))
                }
                (None, None) => {}
            }
        }
        if problem {
            let message = "this target's CUDA and C++ sources have their own arguments, but stand in one list";
            let help = "Name the CUDA sources in an argument of their own, and migrate again.";
            notes.error(
                Code::BuildOption,
                call.name.clone(),
                message.to_owned(),
                help,
            );
        }
    }
}
