use proptest::prelude::*;

use super::*;

/// Operands are written as `=r:name`.
fn run(text: &str, operands: &[&str]) -> Result<Vec<String>, Untranslated> {
    let operands: Vec<Operand> = operands
        .iter()
        .filter_map(|operand| operand.split_once(':'))
        .map(|(constraint, expression)| Operand {
            constraint,
            expression,
        })
        .collect();
    let asm = Asm {
        text,
        operands: &operands,
        in_macro: false,
    };
    translate(asm).map(|translation| translation.statements)
}

#[test]
fn one_instruction_is_one_assignment() {
    assert_eq!(
        run("bfe.u32 %0, %1, %2, 8;", &["=r:d", "r:x", "r:at()"]).unwrap(),
        ["$0 = cuport::ptx::bit_field<uint32_t>($1, $2, 8)"]
    );
}

#[test]
fn an_input_that_is_read_after_a_write_is_saved_first() {
    assert_eq!(
        run("mov.b32 %0, 1; mov.b32 %1, %2;", &["=r:a", "=r:b", "r:*p"]).unwrap(),
        ["const uint32_t ptx_in2 = $2", "$0 = 1", "$1 = ptx_in2"]
    );
}

#[test]
fn side_effects_happen_once() {
    assert_eq!(
        run("add.u32 %0, %0, 1;", &["+r:*p++", "r:n++"]).unwrap(),
        [
            "auto& ptx_out0 = $0",
            "(void)($1)",
            "ptx_out0 = uint32_t(ptx_out0) + 1u"
        ]
    );
}

#[test]
fn a_register_does_not_hide_a_name_of_the_program() {
    assert_eq!(
        run(
            ".reg .b32 t; mov.b32 t, %1; mov.b32 %0, t;",
            &["=r:d", "r:ptx_t"]
        )
        .unwrap(),
        ["uint32_t ptx_t_2{}", "ptx_t_2 = $1", "$0 = ptx_t_2"]
    );
}

#[test]
fn what_has_no_translation_is_named() {
    let message = |text| run(text, &["=r:d"]).unwrap_err().to_string();
    assert!(
        message("mov.b32 %0, 1; setmaxnreg.inc.sync.aligned.u32 40;").contains("`setmaxnreg.inc")
    );
    assert!(message("mov.u32 %0, %%smid;").contains("`%%smid`"));
    assert!(message("mov.u32 %0, %7;").contains("`%7`"));
    assert!(message("again: mov.u32 %0, 1; bra again;").contains("`again:`"));
    assert!(message("prmt.b32.f4e %0, 1, 2, 3;").contains("`prmt.b32.f4e`"));
    assert!(message("bar.sync 1, 64;").contains("`bar.sync`"));
    assert!(message(".reg .pred p; setp.eq.u32 p, %0, 0;").contains("register `p`"));
    assert!(message("{ mov.u32 %0, 1;").contains("scope"));
}

#[test]
fn other_processors_are_told_apart() {
    for text in [
        "rdtsc",
        "movl %1, %0",
        "vadd.f32 q0, q1, q2",
        "fence.i",
        "membar #StoreLoad",
    ] {
        assert_eq!(dialect(text), Dialect::Other, "{text}");
    }
    for text in [
        "trap;",
        "@p ld.u32 %0, [%1];",
        "cp.async.wait_all;",
        "{ .reg .pred p;",
    ] {
        assert_eq!(dialect(text), Dialect::Ptx, "{text}");
    }
    assert_eq!(dialect(" // remark"), Dialect::Empty);
    assert_eq!(dialect("prefetch.global.L2 [%0];"), Dialect::Hint);
}

#[test]
fn only_a_barrier_of_the_whole_block_counts_as_one() {
    assert!(behaviour("barrier.sync.aligned 0;").waits);
    assert!(!behaviour("bar.warp.sync -1;").waits);
}

/// An expression that stood twice would have its side effects twice.
#[test]
fn each_entry_uses_each_argument_once() {
    for entry in table::entries() {
        let parameters = entry[1].rsplit('=').next().unwrap().split_whitespace();
        for (number, parameter) in (1..).zip(parameters) {
            let count = |hole: String| entry[2].matches(&hole).count();
            let uses = count(format!("${number}")) + count(format!("${{{number}}}"));
            assert_eq!(uses, usize::from(parameter != "0"), "{entry:?}");
        }
    }
}

proptest! {
    #[test]
    fn no_text_causes_a_panic(text in "\\PC*") {
        let _ = (dialect(&text), run(&text, &["=r:a"]));
    }

    #[test]
    fn a_translation_mentions_every_operand(
        text in r"((@!?p )?(mov\.b64|mov\.pred|ld\.v2\.u32|st\.u8|setp\.lt\.s32|add\.f32|\.reg \.pred) ((%[0-3]|p|t<9>|_|-1|0f3F800000|é|[{}\[\]|+!]|\.b1){1,3},? ?){0,4};){1,3}"
    ) {
        if let Ok(statements) = run(&text, &["=l:a", "+r:b", "f:c"]) {
            let all = statements.concat();
            prop_assert!(["$0", "$1", "$2"].iter().all(|hole| all.contains(hole)), "{all}");
        }
    }
}
