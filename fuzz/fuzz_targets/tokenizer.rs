#![no_main]

use cuport::syntax::{TokenKind, tokenize};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let mut tokens = tokenize(text).all;
    tokens.retain(|token| token.kind != TokenKind::End);
    tokens.sort_by_key(|token| token.start);
    let mut end = 0;
    for token in tokens {
        assert!(end <= token.start && token.start < token.end, "{token:?}");
        end = token.end;
    }
    assert!(end as usize <= text.len());
});
