//! What cannot be migrated is an error on its line, and nothing makes the migration fail.

use proptest::prelude::*;

use crate::harness::migrate;

#[track_caller]
fn reports(makefile: &str, expected: &str) {
    let files = [("Makefile", makefile), ("k.cu", "cuda"), ("main.cpp", "")];
    assert_eq!(migrate(&files).diagnostics, [expected]);
}

#[test]
fn a_generated_source_is_an_error() {
    let makefile = "SRC = k.cu \\\n  made.cu\napp: $(SRC)\n\tnvcc $^\n";
    reports(
        makefile,
        "Makefile:1 error build-source: `made.cu` is not among the migrated files",
    );
}

#[test]
fn a_stale_dependency_is_only_a_note() {
    let makefile = "app: k.cu\n\tnvcc $^\nold.o: old.cu\n";
    reports(
        makefile,
        "Makefile:3 note build-source: `old.cu` is not among the migrated files",
    );
}

#[test]
fn an_extension_that_is_put_together_is_an_error() {
    let makefile = "E = c\napp:\n\tnvcc k.$(E)u -o app\n";
    reports(
        makefile,
        "Makefile:3 error build-source: no rule compiles `k.cpp` after the migration",
    );
}

#[test]
fn a_clean_that_would_delete_a_source_is_an_error() {
    let makefile = "app: k.cu\n\tnvcc k.cu\nclean:\n\trm -f k.cpp\n";
    reports(
        makefile,
        "Makefile:4 error build-source: this command would overwrite or delete the source `k.cpp`",
    );
}

#[test]
fn options_without_a_counterpart_are_errors() {
    reports(
        "k.ptx: k.cu\n\tnvcc -ptx k.cu\n",
        "Makefile:2 error build-option: nvcc's `-ptx` has no counterpart",
    );
    let unknown = "Makefile:3 error build-option: `--brand-new` reaches the compiler, and could not be migrated";
    reports("F = --brand-new\napp:\n\tnvcc $(F) k.cu\n", unknown);
}

#[test]
fn an_include_outside_the_root_is_an_error() {
    let makefile = "include ../elsewhere/make.config\napp: k.cu\n\t$(NVCC) k.cu\n";
    let expected = "Makefile:1 error build-step: `../elsewhere/make.config` lies outside the root, so it is not migrated";
    reports(makefile, expected);
}

#[test]
fn a_makefile_that_never_ends_is_an_error() {
    let makefile = "A = $(A)$(A) x\ninclude Makefile Makefile\napp:\n\tnvcc $(A) k.cu\n";
    reports(
        makefile,
        "Makefile:1 error build-step: this Makefile expands without end",
    );
}

#[test]
fn line_ends_that_make_cannot_read_are_named() {
    let expected =
        "Makefile:1 error build-system: the file's lines end in CR alone, so it is not migrated";
    reports("app: k.cu\r\tnvcc k.cu\r", expected);
}

#[test]
fn another_build_system_is_told_of_the_driver_and_its_sources_keep_their_names() {
    let scons = "env.Command('k.o', 'k.cu', '$NVCC -c $SOURCE')\n";
    let migrated = migrate(&[("SConstruct", scons), ("setup.py", ""), ("k.cu", "")]);
    let expected = ["SConstruct:1 error build-system: SCons files are not migrated"];
    assert_eq!(migrated.diagnostics, expected);
    assert_eq!(migrated.text("SConstruct"), scons);
    let exists = |path| migrated.root().join(path).exists();
    assert!(exists("k.cu") && exists("cuport/bin/nvcc"));
}

const PIECES: &[&str] = &[
    "\n",
    "\n",
    "\n\t",
    "\r\n",
    "\\\n",
    " ",
    " ",
    " ",
    "$",
    "$(",
    "${",
    ")",
    "(",
    "}",
    "\"",
    "'",
    "\\",
    "#",
    ":",
    "=",
    ";",
    ",",
    "%",
    "*",
    "é",
    "A",
    "$(A)",
    "A = ",
    "a: ",
    "%.o: %.cu",
    ".cu.o:",
    "k.cu",
    "*.cu",
    "k.o",
    "main.cpp",
    "nvcc ",
    "g++ ",
    "rm ",
    "-o ",
    "-c ",
    "-dlink ",
    "-Xcompiler",
    "-std",
    "-arch",
    "-I",
    "ifeq ",
    "else",
    "endif",
    "define A",
    "endef",
    "$(eval ",
    "$(call A,",
    "$(wildcard ",
    "$(shell find ",
    "$<",
    ">",
    "$<$<COMPILE_LANGUAGE:CUDA>:",
    "\nset(",
    ")\n",
    "\nadd_library(",
    "\nproject(",
    "CUDA",
    "CUDA_NVCC_FLAGS ",
    "\nif(",
    "\nelse()",
    "\nfunction(",
    "PROPERTIES ",
    "\nexecutable(",
    "'cuda'",
    "'k.cu'",
    "[",
    "]",
    "cuda_args:",
];

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_edits_that_compose(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..40)) {
        let text = pieces.concat();
        let migrated = migrate(&[("Makefile", &text), ("CMakeLists.txt", &text), ("meson.build", &text), ("build.sh", &text), ("x.am", &text), ("k.cu", "cuda"), ("main.cpp", "")]);
        let includes = migrated.text("Makefile").contains("cuport/sycl.mk");
        prop_assert!(!includes || migrated.root().join("cuport/sycl.mk").exists());
    }
}

#[test]
fn a_clean_that_deletes_by_exception_is_stopped() {
    for (recipe, victim) in [
        ("ls | grep -v .cu | grep -v Makefile | xargs rm -f", "k.cpp"),
        ("rm -f `ls | grep -Ev '[.](cu|cpp)$$|Makefile'`", "k.cpp"),
        ("rm -f $(shell ls | grep -v -e cu -e Makefile)", "k.cpp"),
        (
            "find . -type f ! -name '*.cu' ! -name Makefile -delete",
            "k.cpp",
        ),
        (
            "for f in *; do case $$f in *.cu|Makefile) ;; *) rm $$f;; esac; done",
            "k.cpp",
        ),
        ("ls *.cu | sed 's/.cu$$//' | xargs rm -f", "k.cpp"),
        ("ls | grep -v -e '^k' -e Makefile | xargs rm -rf", "cuport"),
    ] {
        let makefile = format!("app: k.cu\n\tnvcc k.cu\nclean:\n\t{recipe}\n");
        let migrated = migrate(&[("Makefile", &makefile), ("k.cu", "cuda")]);
        let message = format!(
            "Makefile:4 error build-source: this command would overwrite or delete the source `{victim}`"
        );
        assert_eq!(migrated.diagnostics, [message], "{recipe}");
        assert!(migrated.try_make(&["clean"]).is_err(), "{recipe}");
        assert!(migrated.root().join("k.cpp").exists(), "{recipe}");
    }
}

#[test]
fn a_clean_that_filters_only_products_is_left_alone() {
    for recipe in [
        "ls *.o | grep -v keep | xargs rm -rf",
        "find . -name '*.o' ! -path './keep/*' -delete",
    ] {
        let makefile = format!("app: k.cu\n\tnvcc k.cu\nclean:\n\t{recipe}\n");
        let migrated = migrate(&[("Makefile", &makefile), ("k.cu", "cuda")]);
        assert_eq!(migrated.diagnostics, [""; 0], "{recipe}");
    }
}

#[test]
fn a_side_target_that_lacks_its_source_is_only_a_warning() {
    reports(
        "app: k.cu\n\tnvcc $^\nold:\n\tnvcc old.cu\n",
        "Makefile:4 warning build-source: `old.cu` is not among the migrated files",
    );
}

#[test]
fn a_comment_in_a_recipe_calls_nothing() {
    let makefile =
        "CC = nvcc\napp: k.cu\n\t$(CC) k.cu -DMARK='a #b' # or nvcc -G k.cu\n\t#$(CC) old.cu\n";
    let migrated = migrate(&[("Makefile", makefile), ("k.cu", "cuda")]);
    assert_eq!(migrated.diagnostics, [""; 0]);
    assert!(migrated.text("Makefile").contains("k.cpp -DMARK='a #b'"));
}
