#![no_main]

use cuport::ptx::{self, Asm, Operand};

libfuzzer_sys::fuzz_target!(|input: &str| {
    // The template, then the operands' constraints, with a `#` before each.
    let mut parts = input.split('#');
    let text = parts.next().unwrap_or_default();
    let operands: Vec<_> = parts
        .map(|constraint| Operand {
            constraint,
            expression: "x",
        })
        .collect();
    ptx::dialect(text);
    ptx::has_barrier(text);
    for in_macro in [false, true] {
        let _ = ptx::translate(Asm {
            text,
            operands: &operands,
            in_macro,
        });
    }
});
