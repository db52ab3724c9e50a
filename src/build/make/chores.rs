//! Mends the commands that compile nothing: calls of make and of `rm`.

use super::commands::Line;
use super::syntax::Span;
use crate::build::invocation::Tool;
use crate::build::sink::line_end;
use crate::build::text::make_list;
use crate::build::tree;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

impl Line<'_> {
    /// A compiler that is handed to a sub-make is several words now.
    pub fn quote_compilers(&mut self) -> bool {
        let step = self.steps[0];
        let mut words = step.command.words.iter().skip_while(|word| *word != "-C");
        let dir = self
            .plan
            .before
            .resolve(&step.dir, words.nth(1).map_or("", String::as_str));
        for (index, word) in step.command.words.iter().enumerate().skip(1) {
            let (span, spelled) = Self::word(step, index);
            let Some((name, _)) = word
                .split_once('=')
                .filter(|(_, value)| Tool::of(value) == Tool::Nvcc)
            else {
                continue;
            };
            let Some(value) = spelled
                .strip_prefix(name)
                .and_then(|rest| rest.strip_prefix('='))
            else {
                continue;
            };
            let span = span.end - value.len()..span.end;
            let is_cxx =
                |path: &String| matches!(tree::extension(path), "cu" | "cpp" | "cc" | "cxx");
            let compiler = if self.unit.uses_driver { "NVCC" } else { "CXX" };
            if name == "CC" && !self.unit.uses_driver && !self.plan.ported_below(&dir).any(is_cxx) {
                self.notes
                    .replace(span, format!("\"{}\"", self.plan.toolchain.make("CC")));
            } else if value.ends_with("nvcc") {
                self.notes
                    .replace(span, format!("\"{}\"", self.plan.toolchain.make(compiler)));
            } else if !value.starts_with(['"', '\'']) {
                self.notes.wrap(span, "\"", "\"");
            }
        }
        false
    }

    /// Keeps `rm` from sources that a list of objects holds, as after `$(sources:.cu=.o)`.
    pub fn spare_sources(&mut self) -> bool {
        let plan = self.plan;
        let substitutes = |text: &str| text.contains(".cu=") || text.contains("%.cu,");
        let substitutes = self
            .unit
            .scripts
            .iter()
            .any(|script| substitutes(&script.text));
        let new_extension = plan.toolchain.extension();
        let mut lists: FxHashMap<Span, BTreeSet<String>> = FxHashMap::default();
        for step in self.steps {
            for (index, word) in step.command.words.iter().enumerate().skip(1) {
                let (span, spelled) = Self::word(step, index);
                let extension = tree::extension(word);
                let is_mended = substitutes && extension == new_extension;
                if spelled.starts_with('$')
                    && !is_mended
                    && plan.is_source(&plan.before.resolve(&step.dir, word))
                {
                    lists
                        .entry(span)
                        .or_default()
                        .insert(plan.new_pattern(&format!("%.{extension}")));
                }
                let is_ours = |file: &String| {
                    !plan
                        .before
                        .paths
                        .contains(&plan.before.resolve(&step.dir, file))
                };
                let hit: Vec<String> = plan
                    .after
                    .glob(&step.dir, word)
                    .into_iter()
                    .filter(is_ours)
                    .collect();
                if word.contains('*') && spelled == word && !hit.is_empty() {
                    let (span, _) = Self::word(step, index);
                    self.notes.wrap(
                        span,
                        &format!(
                            "$(filter-out {},$(wildcard ",
                            make_list(hit, line_end(&self.unit.root.text))
                        ),
                        "))",
                    );
                }
            }
        }
        for (span, patterns) in lists {
            self.notes.wrap(
                span,
                &format!("$(filter-out {},", Vec::from_iter(patterns).join(" ")),
                ")",
            );
        }
        false
    }
}
