//! HIP's vector types are classes with constructors, where CUDA's are plain structs.

use crate::rewrite::context::Context;

const ELEMENTS: [&str; 12] = [
    "char",
    "uchar",
    "short",
    "ushort",
    "int",
    "uint",
    "long",
    "ulong",
    "longlong",
    "ulonglong",
    "float",
    "double",
];

/// The number of components, if the word at a token names a vector type, directly or by an alias.
pub fn size(cx: &Context, at: usize) -> Option<usize> {
    let word = cx.syntax.is_name(at).then(|| cx.syntax.word(at))?;
    let aliased = || {
        let files = cx.view.visible_facts().filter(|facts| facts.mentions(word));
        files.map(|facts| &facts.syntax).find_map(|syntax| {
            let mut mentions = (2..syntax.token_count()).filter(|&name| syntax.is(name, word));
            mentions.find_map(
                |name| match (syntax.word(name - 2), syntax.word(name - 1)) {
                    ("#", "define") => size_of(syntax.word(name + 1)),
                    (_, "using") => size_of(syntax.word(name + 2)),
                    ("typedef", target) => size_of(target),
                    _ => None,
                },
            )
        })
    };
    size_of(word).or_else(aliased)
}

fn size_of(word: &str) -> Option<usize> {
    if let "cuComplex" | "cuFloatComplex" | "cuDoubleComplex" | "cufftComplex"
    | "cufftDoubleComplex" = word
    {
        return Some(2);
    }
    let element = word.strip_suffix(['1', '2', '3', '4'])?;
    let size = word[element.len()..].parse().ok();
    size.filter(|_| ELEMENTS.contains(&element))
}

/// `float4 v{1}` leaves three zeros in CUDA. In HIP it is four ones, and `= {1}` does not compile.
pub fn fill_initialisers(cx: &mut Context) {
    let syntax = cx.syntax;
    cx.each_open(|cx, open| {
        if !syntax.is(open, "{") {
            return;
        }
        let before = open - 1 - usize::from(syntax.is(open - 1, "="));
        let declared = || {
            let declaration = cx
                .declaration(before)
                .filter(|_| !syntax.is_member(before))?;
            let is_plain = !matches!(syntax.word(declaration.name - 1), "*" | "&")
                && !matches!(syntax.word(declaration.name + 1), "[" | "(");
            size(cx, declaration.specifier.clone().last()?).filter(|_| is_plain)
        };
        let is_result = || !matches!(syntax.word(before - 1), "->" | "struct" | "class");
        if !syntax.is_name(before) || syntax.closer(open).is_none_or(|close| close == open + 1) {
            return;
        }
        let close = syntax.skip(open) - 1;
        let values = syntax.expressions(open + 1..close);
        // A single value that is no literal may be a vector to copy.
        let is_number = |at: usize| !syntax.is_word(at);
        let is_short = match &values[..] {
            [only] => only.clone().all(is_number),
            _ => !syntax.mentions(open..close, &["...", "__VA_ARGS__", ";"]),
        };
        if !is_short || values.len() > 3 || syntax.is(open + 1, ".") {
            return;
        }
        let size = size_of(syntax.word(before)).filter(|_| is_result());
        let Some(size) = size.or_else(declared) else {
            return;
        };
        if values.len() < size {
            cx.after(
                values[values.len() - 1].end - 1,
                &", 0".repeat(size - values.len()),
            );
        }
    });
}
