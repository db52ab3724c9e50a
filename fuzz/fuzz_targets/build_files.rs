#![no_main]

use std::cell::RefCell;

use cuport::analysis::Analysis;
use cuport::source::Target;

thread_local! {
    static PROJECTS: RefCell<[Analysis; 3]> = RefCell::new(
        ["CMakeLists.txt", "Makefile", "compile_commands.json"].map(|name| {
            let files = [(name, ""), ("main.cu", "__global__ void k() {}"), ("src/main.cpp", "")];
            cuport_fuzz::project(Target::Sycl, &files)
        }),
    );
}

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    PROJECTS.with_borrow_mut(|projects| {
        for project in projects {
            cuport_fuzz::migrate(project, 0, text);
        }
    });
});
