//! Turns a file's tokens into the words that a compiler would see, with a way back to the written
//! bytes. A file is expanded once, with the macros that it sees. Only an include among a function's
//! statements is followed.

mod choice;
pub(super) mod condition;
mod expand;
mod origin;
mod select;

pub use origin::{Origins, Paste, Place, Spot, Usage};

use super::View;
use crate::syntax::ast::Words;

/// Keeps the words that `#` and `##` make.
pub type Pasted = lasso::ThreadedRodeo;

/// What the uses of macros in one file show about written tokens, in that file or the macro's.
#[derive(Debug, Default)]
pub struct Survey {
    pub usage: rustc_hash::FxHashMap<Place, Usage>,
    /// By the first token of the run of `##`.
    pub pastes: std::collections::BTreeSet<(Place, Paste)>,
}

pub fn expand<'a>(view: &View<'a>, pasted: &'a Pasted) -> (Words<'a>, Origins, Survey) {
    let selected = select::branches(view);
    let (syntax, mut survey) = (view.syntax, Survey::default());
    let mut expander = expand::Expander::new(view, pasted, &mut survey);
    let words = expander.run(&select::tokens(view, &|branch| selected[branch]));
    let origins = expander.take_origins();

    // Names are migrated in the other branches too, and under a macro's other definitions.
    if expander.take_other_definitions() {
        expander.run(&select::tokens(view, &|branch| selected[branch]));
    }
    let truths = &view.link().truths;
    let is_left = |branch: usize| !selected[branch] && !truths[branch].foreign;
    if (0..syntax.branches.len()).any(is_left) {
        expander.run(&select::tokens(view, &is_left));
    }
    (Words::new(words), origins, survey)
}

#[cfg(test)]
mod tests {
    use crate::sema::testing::with_model;

    fn words(source: &str) -> String {
        with_model(source, |model| {
            let words = model.words(0);
            Vec::from_iter((0..).map_while(|at| words.get(at)).map(|it| it.text)).join(" ")
        })
    }

    #[test]
    fn macros_paste_rescan_and_do_not_recur() {
        assert_eq!(
            words("#define J(a, b) a##b\n#define xy 1 + xy\nJ(x, y)"),
            "1 + xy"
        );
        assert_eq!(
            words("#define A(f, ...) f(0, ##__VA_ARGS__)\nA(g) A(g, 1)"),
            "g ( 0 ) g ( 0 , 1 )"
        );
    }

    #[test]
    fn a_macro_holds_from_its_definition_to_its_undef() {
        assert_eq!(
            words("N\n#define N 1\nN\n#undef N\nN\n#define N 2\nN"),
            "N 1 N 2"
        );
    }

    #[test]
    fn a_dead_branch_gives_neither_words_nor_macros() {
        assert_eq!(
            words("#if 0\n#define N 1\nno;\n#else\nyes;\n#endif\nN"),
            "yes ; N"
        );
    }

    #[test]
    fn a_word_leads_back_to_where_it_is_written() {
        with_model("#define TWICE(x) x + x\nint a = TWICE(b);", |model| {
            let syntax = &model.inputs.facts[0].syntax;
            assert_eq!(syntax.word(model.site(0, 4).token()), "TWICE");
            assert!(syntax.define_of(model.spelled(0, 4).token()).is_some());
            assert_eq!(model.spelled(0, 3), model.spelled(0, 5));
        });
    }
}
