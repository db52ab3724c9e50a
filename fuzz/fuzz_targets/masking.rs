#![no_main]

use cuport::syntax::Syntax;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    if let Ok(syntax) = Syntax::new(text) {
        let masked = syntax.masked();
        assert_eq!(masked.len(), text.len());
        for (&new, &old) in masked.iter().zip(text) {
            assert!(new == old || new == b' ' || !old.is_ascii());
        }
    }
});
