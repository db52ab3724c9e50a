use super::*;

fn parsed<T>(source: &str, test: impl FnOnce(&Words, &Tree) -> T) -> T {
    let tokens = crate::syntax::tokenize(source.as_bytes());
    let word = |it: &crate::syntax::Token| Word {
        text: &source[it.start as usize..it.end as usize],
        kind: it.kind,
        on_device: true,
        site: 0,
        origin: 0,
    };
    let words = Words::new(tokens.all[tokens.code].iter().map(word).collect());
    test(&words, &Tree::parse(&words))
}

/// The last expression of a function's body, with brackets around each operation.
fn grouped(body: &str) -> String {
    fn show(words: &Words, tree: &Tree, id: ExprId) -> String {
        let show = |it: ExprId| show(words, tree, it);
        match tree[id].kind {
            ExprKind::Binary(sign, left, right) | ExprKind::Assign(sign, left, right) => {
                format!("({} {sign} {})", show(left), show(right))
            }
            ExprKind::Unary(sign, operand) => format!("({sign}{})", show(operand)),
            ExprKind::Cast(_, operand) => format!("(cast {})", show(operand)),
            ExprKind::Conditional(test, yes, no) => {
                format!("({} ? {} : {})", show(test), show(yes), show(no))
            }
            _ => words.spelling(tree[id].span).replace(' ', ""),
        }
    }
    parsed(
        &format!("void f(int a, int b, int c) {{ {body}; }}"),
        |words, tree| show(words, tree, ExprId::new(tree.expressions.len() - 1)),
    )
}

#[test]
fn operators_group_as_in_cpp() {
    assert_eq!(grouped("a = b + c * 2 << 1"), "(a = ((b + (c * 2)) << 1))");
    assert_eq!(grouped("a ? b : c = 1"), "(a ? b : (c = 1))");
    assert_eq!(grouped("a = (float)-b * c"), "(a = ((cast (-b)) * c))");
}

#[test]
fn a_local_name_settles_what_angles_and_stars_mean() {
    assert_eq!(grouped("a < b > (c)"), "((a < b) > (c))");
    assert_eq!(grouped("a = g<b>(c)"), "(a = g<b>(c))");
    assert_eq!(grouped("a * b"), "(a * b)");
    parsed("void f() { T * b; }", |_, tree| {
        assert_eq!(tree.variables.len(), 1)
    });
}

#[test]
fn a_mistake_loses_no_function_around_it() {
    parsed(
        "void f() { @ g(1) @; } struct S { ? ; void h() {} }; void i() {}",
        |_, tree| {
            assert_eq!(
                tree.functions.iter().filter(|it| it.body.is_some()).count(),
                3
            );
        },
    );
}

#[test]
fn deep_nesting_does_not_exhaust_the_stack() {
    let source = format!("int f(int a) {{ return {}a; }}", "- ".repeat(100_000));
    parsed(&source, |_, tree| {
        assert_eq!(tree.expressions.len(), 100_001)
    });
}
