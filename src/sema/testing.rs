//! Models of small programs, for the tests of each analysis.

use super::{FnRef, Model, Ref};
use crate::syntax::ast::ExprId;

impl Model<'_> {
    /// The last function of a name that has a body.
    pub fn function_named(&self, name: &str) -> FnRef {
        let is_it = |it: &FnRef| self.identity(*it).name == name && self[*it].body.is_some();
        self.functions().filter(is_it).max().expect(name)
    }

    /// The last expression whose words, without spaces, are `text`.
    pub fn expression(&self, text: &str) -> Ref<ExprId> {
        let all = (0..self.files.len()).flat_map(|file| self.expressions_in(file));
        let is_it = |it: &Ref<ExprId>| {
            self.words(it.file())
                .spelling(self[*it].span)
                .replace(' ', "")
                == text.replace(' ', "")
        };
        all.filter(is_it).max().expect(text)
    }

    /// The lines on which the callees of a call are defined.
    pub fn callee_lines(&self, text: &str) -> Vec<usize> {
        let line = |it: &FnRef| {
            let syntax = &self.inputs.facts[it.file()].syntax;
            let start = syntax.start(self.site(it.file(), self[*it].list.start).token());
            syntax.text[..start].matches('\n').count() + 1
        };
        self.call_of(self.expression(text))
            .expect(text)
            .callees
            .functions
            .iter()
            .map(line)
            .collect()
    }
}

/// Runs `test` on the model of one CUDA source.
pub fn with_model<T>(source: &str, test: impl FnOnce(&Model) -> T) -> T {
    use super::{Facts, Index, Inputs, Pasted};
    use crate::rules::Rules;
    use crate::source::{Kind, Project, SourceFile, Target};

    static RULES: std::sync::LazyLock<Rules> =
        std::sync::LazyLock::new(|| Rules::builtin(Target::Sycl));
    let file = SourceFile {
        path: "main.cu".into(),
        text: source.into(),
        kind: Kind::Cuda,
    };
    let facts = [Facts::new(&file.text, &RULES)];
    let inputs = Inputs {
        project: &Project {
            files: vec![file],
            ..Project::default()
        },
        rules: &RULES,
        targets: &[vec![None; facts[0].syntax.includes.len()]],
        facts: &facts,
        flags: &[Default::default()],
    };
    let (index, pasted) = (Index::link(inputs), Pasted::default());
    test(&Model::new(inputs, &index, &pasted, &|_| true))
}
