#![no_main]

use std::cell::RefCell;

use cuport::analysis::Analysis;
use cuport::source::Target;

thread_local! {
    static PROJECTS: RefCell<[Analysis; 2]> = RefCell::new(
        [Target::Sycl, Target::Hip].map(|target| cuport_fuzz::project(target, &[("main.cu", "")])),
    );
}

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    PROJECTS
        .with_borrow_mut(|projects| cuport_fuzz::migrate(&mut projects[text.len() % 2], 0, text));
});
