//! Which files a migration takes.

use crate::sandbox::{HEADER, KERNEL, Sandbox, UNKNOWN};

#[test]
fn one_program_brings_what_it_includes_and_no_neighbour() {
    let sandbox = Sandbox::new(&[
        (
            "in/app/a.cu",
            "#include \"../common/a.cuh\"\n#include <far.h>\n#include <math.h>\n",
        ),
        ("in/common/a.cuh", "#include \"table.def\"\n"),
        ("in/common/table.def", HEADER),
        ("in/common/unused.cuh", HEADER),
        ("in/include/far.h", ""),
        ("in/other/b.cu", UNKNOWN),
        ("in/other/math.h", ""),
    ]);
    sandbox.cuport("migrate in/app --root in -o out").exits(0);
    assert_eq!(
        sandbox.names("out"),
        [
            "app/a.cpp",
            "common/a.hpp",
            "common/table.def",
            "include/far.h"
        ]
    );
}

#[test]
fn include_paths_choose_between_headers_of_one_name() {
    let makefile = "a: a.cu\n\tnvcc -I../two a.cu -o a\n";
    for (extra, flags) in [
        (("in/notes", ""), "-I in/two"),
        (("in/cuport.toml", "include-dirs = ['two']"), ""),
        (("in/app/Makefile", makefile), ""),
    ] {
        let main = ("in/app/a.cu", "#include \"util.h\"\n");
        let sandbox = Sandbox::new(&[main, ("in/one/util.h", ""), ("in/two/util.h", ""), extra]);
        sandbox
            .cuport(&format!("migrate in/app --root in -o out {flags}"))
            .exits(0);
        assert!(
            sandbox.exists("out/two/util.h") && !sandbox.exists("out/one"),
            "{extra:?}"
        );
    }
}

#[test]
fn build_files_bring_what_they_name() {
    let makefile = "include ../rules.mk\nVPATH = ../shared\n# ../other/b.cu\n\
        a: a.o util.o $(wildcard ../lib/*.cpp)\n\tnvcc $^ -o $@\n%.o: %.cu\n\tnvcc -c $<\nrun: a\n\t./a ../data/in.txt\n";
    let sandbox = Sandbox::new(&[("in/app/Makefile", makefile), ("in/app/a.cu", KERNEL)]);
    for name in [
        "rules.mk",
        "shared/util.cu",
        "shared/x.cu",
        "lib/l.cpp",
        "data/in.txt",
        "other/b.cu",
    ] {
        sandbox.write(format!("in/{name}"), "");
    }
    sandbox.cuport("migrate in/app --root in -o out").exits(0);
    let expected = "app/Makefile app/a.cpp data/in.txt lib/l.cpp rules.mk shared/util.cpp";
    assert_eq!(sandbox.names("out").join(" "), expected);
}

#[test]
fn cmake_files_bring_their_modules_and_the_folders_that_they_add() {
    let lists = "project(a CXX)\nlist(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR}/../cmake)\n\
        include(Flags)\nadd_subdirectory(../lib lib)\n";
    let sandbox = Sandbox::new(&[("in/app/CMakeLists.txt", lists)]);
    for name in [
        "cmake/Flags.cmake",
        "cmake/Unused.cmake",
        "lib/CMakeLists.txt",
        "lib/src/l.cpp",
    ] {
        sandbox.write(format!("in/{name}"), "");
    }
    sandbox.cuport("migrate in/app --root in -o out").exits(0);
    let expected = "app/CMakeLists.txt cmake/Flags.cmake lib/CMakeLists.txt lib/src/l.cpp";
    assert_eq!(sandbox.names("out").join(" "), expected);
}

#[test]
fn the_root_is_the_common_parent_of_several_paths() {
    let sandbox = Sandbox::new(&[
        ("in/x/a.cu", KERNEL),
        ("in/y/b.cu", KERNEL),
        ("in/y/c.cu", ""),
    ]);
    sandbox
        .cuport("migrate in/x in/y/b.cu in/x/a.cu -o out")
        .exits(0);
    assert_eq!(sandbox.names("out"), ["x/a.cpp", "y/b.cpp"]);
}

#[test]
fn a_cuda_header_outside_the_root_names_the_root_to_pass() {
    let sandbox = Sandbox::new(&[
        ("all/app/in/a.cu", "\n#include \"../plain.h\"\n"),
        ("all/app/plain.h", "#include \"../gpu/lane.h\"\n"),
        ("all/gpu/lane.h", HEADER),
    ]);
    let before = sandbox.tree("all");
    let root = format!(
        "--root {}`",
        shlex::try_quote(sandbox.path("all").to_str().unwrap()).unwrap()
    );
    sandbox
        .cuport("migrate all/app/in -o out")
        .exits(1)
        .says("a.cu:2:11")
        .says(&root);
    assert_eq!(sandbox.tree("all"), before);
    sandbox
        .cuport("migrate all/app/in --root all -o wide")
        .exits(0);
    assert!(sandbox.holds("wide/gpu/lane.h", "item"));
}

#[test]
fn a_plain_header_outside_the_root_is_an_error_only_where_the_output_loses_it() {
    let sandbox = Sandbox::new(&[
        ("in/a.cu", "#include \"../timer.h\"\n"),
        ("timer.h", "// Not cudaEventRecord.\ndouble now();\n"),
    ]);
    sandbox.migrate().exits(0);
    sandbox
        .cuport("migrate in -o deep/out")
        .exits(1)
        .says("outside-root");
    assert!(!sandbox.exists("deep/timer.h"));
}

#[test]
fn ignored_and_generated_folders_are_left_out_and_named() {
    let sandbox = Sandbox::new(&[
        ("in/.gitignore", "scratch/\ngen/\n*.dat\n"),
        ("in/.git/x.cu", UNKNOWN),
        ("in/a.cu", "#include \"gen/config.h\"\n"),
        ("in/gen/config.h", ""),
        ("in/input.dat", ""),
        ("in/release/CMakeCache.txt", ""),
        ("in/release/probe.cu", UNKNOWN),
        ("in/scratch/old.cu", UNKNOWN),
    ]);
    sandbox.migrate().exits(0).says("gen, release, scratch");
    assert_eq!(
        sandbox.names("out"),
        [".gitignore", "a.cpp", "gen/config.h", "input.dat"]
    );
    sandbox.cuport("check in/scratch --root in").exits(1);
}

#[test]
fn settings_are_found_above_the_path_and_the_command_line_wins() {
    let sandbox = Sandbox::new(&[
        ("in/cuport.toml", "root = '.'\nto = 'hip'\n"),
        ("in/x/a.cu", KERNEL),
    ]);
    sandbox.cuport("migrate in/x -o out --to sycl").exits(0);
    assert!(sandbox.holds("out/x/a.cpp", "cuport::launch"));
}

#[test]
fn a_folder_called_cuport_is_migrated_like_any_other() {
    let sandbox = Sandbox::new(&[("in/cuport/k.cu", KERNEL)]);
    sandbox.cuport("migrate in -o out").exits(0);
    assert!(!sandbox.holds("out/cuport/k.cpp", "__global__"));
}

#[test]
fn a_status_is_kept_for_a_reader_in_another_folder() {
    let caller =
        "int ok();\nint f(int n) { float* p; cudaMalloc(&p, n * sizeof(float)); return ok(); }\n";
    let rule = "[names.cudaMalloc]\nto = 'checked'\n\
        forms = [{ args = 2, to = '$pointer = bare<$element>($count)', unchecked = true }]\n";
    for (body, form) in [
        ("cudaGetLastError()", "checked(&p"),
        ("1", "p = bare<float>(n)"),
    ] {
        let reader = format!("int ok() {{ return {body}; }}\n");
        let files = [
            ("in/a.cu", caller),
            ("in/lib/b.cu", &reader),
            ("own.toml", rule),
        ];
        let sandbox = Sandbox::new(&files);
        sandbox
            .cuport("migrate in -o out --rules own.toml")
            .exits(0);
        assert!(sandbox.holds("out/a.cpp", form), "{body}");
    }
}

#[test]
fn a_section_that_only_cuda_sources_switch_on_is_not_taken_for_c() {
    let header = "#ifdef ON_GPU\n#include <cuda_fp16.h>\ntypedef half real;\n#else\ntypedef short real;\n#endif\n";
    let sandbox = Sandbox::new(&[
        ("in/real.h", header),
        ("in/a.cu", "#define ON_GPU\n#include \"real.h\"\n"),
        ("in/b.c", "#include \"real.h\"\n"),
    ]);
    sandbox.migrate().exits(0);
    assert!(sandbox.holds("out/real.h", "typedef cuport::half real;"));
    assert!(!sandbox.holds("out/b.c", "cuport"));
}

#[test]
fn copies_of_the_toolkits_headers_stand_for_those() {
    let copy = format!("// Copyright NVIDIA. NOTICE TO LICENSEE\n{UNKNOWN}");
    let sandbox = Sandbox::new(&[
        (
            "in/a.cu",
            "#include \"cuda_fp16.h\"\n#include \"cub/cub.cuh\"\n#include \"cuda.h\"\n__half h;\n",
        ),
        ("in/cuda.h", HEADER),
        ("in/cuda_fp16.h", &copy),
        ("in/cuda_fp16.hpp", &copy),
        ("in/third/cub/cub.cuh", &copy),
        ("in/third/cub/util_arch.cuh", &copy),
        ("in/third/cub/block/scan.cuh", &copy),
    ]);
    sandbox.cuport("migrate in -o out").exits(0);
    let source = sandbox.text("out/a.cpp");
    assert!(
        source.contains("\"cuda.h\"") && !source.contains("fp16.h") && !source.contains("cub.cuh")
    );
    assert_eq!(sandbox.read("out/third/cub/block/scan.cuh"), copy);
    assert_ne!(sandbox.read("out/cuda.h"), HEADER);
}

#[test]
fn a_headers_template_is_migrated_if_it_uses_cuda() {
    let plain = "#undef HAVE_GPU\n";
    let sandbox = Sandbox::new(&[
        ("in/a.c", "#include \"types.h\"\n#include \"config.h\"\n"),
        ("in/config.h.in", plain),
        (
            "in/types.h.cmake",
            "#include <cuda_runtime.h>\n#cmakedefine WIDE\nstruct __align__(@N@) S { cudaStream_t s; };\n",
        ),
    ]);
    sandbox.cuport("migrate in -o out").exits(0);
    let made = "#cmakedefine WIDE\nstruct __attribute__((aligned(@N@))) S { cuport_stream s; };\n";
    assert!(sandbox.text("out/types.h.cmake").ends_with(made));
    assert_eq!(sandbox.text("out/config.h.in"), plain);
}
