//! The flags that build files give each source.

use std::path::{Path, PathBuf};

use cuport::build::{Build, build_command};
use cuport::rules::Rules;

use crate::harness::{Files, load};

/// As a command line.
fn flags(files: Files, source: &str) -> String {
    let flags = Build::read(&load(files)).flags(Path::new(source));
    let folders = flags
        .include_dirs
        .iter()
        .map(|dir| format!("-I{}", dir.display()));
    let defines = flags.defines.iter().map(|define| format!("-D{define}"));
    Vec::from_iter(
        folders
            .chain(defines)
            .chain(flags.as_cuda.then(|| "-x cu".into())),
    )
    .join(" ")
}

#[test]
fn a_default_without_cuda_sets_no_macro_of_the_cuda_build() {
    let makefile = "ifdef GPU\nO = k.o\nelse\nF = -DCPU_ONLY\nendif\napp: $(O)\n\tg++ $(F) main.cpp $(O)\nk.o:\n\tnvcc -c k.cu\n";
    let lists = "project(x CXX)\noption(GPU \"\" OFF)\nif(GPU)\nset(S k.cu)\nelse()\nadd_definitions(-DCPU_ONLY)\nendif()\nadd_executable(app main.cpp ${S})\n";
    for build in [("Makefile", makefile), ("CMakeLists.txt", lists)] {
        let files = [build, ("main.cpp", ""), ("k.cu", "")];
        assert_eq!(flags(&files, "main.cpp"), "", "{}", build.0);
    }
}

#[test]
fn each_source_gets_the_flags_of_its_own_rule() {
    let makefile = "\
F = -I../common -I $(CURDIR)/inc -I/usr/local/cuda/include -I../../out -DN=$(N) -DGONE -UGONE
N = 4
ifeq ($(DEBUG),yes)
F += -DDEBUG
endif
VPATH = src
all: k.o main.o twice
k.o: F += -DONLY
%.o: %.cu
\tnvcc $(F) -c $<
main.o: main.cpp
\tnvcc -x cu -DMAIN -c $<
twice:
\tnvcc -DBOTH -DA t.cu && nvcc -DBOTH -DB t.cu
";
    let files = [
        ("a/Makefile", makefile),
        ("a/src/k.cu", ""),
        ("a/main.cpp", ""),
        ("a/t.cu", ""),
        ("b/k.cu", ""),
    ];
    assert_eq!(
        flags(&files, "a/src/k.cu"),
        "-Icommon -Ia/inc -I../out -DN=4 -DONLY"
    );
    assert_eq!(flags(&files, "a/main.cpp"), "-DMAIN -x cu");
    assert_eq!(flags(&files, "a/t.cu"), "-DBOTH");
    assert_eq!(flags(&files, "b/k.cu"), "");
}

#[test]
fn cmake_flags_follow_options_functions_and_links() {
    let top = "\
project(x CUDA)
option(FAST \"\" ON)
option(SLOW \"\" OFF)
if(FAST)
  add_compile_definitions(FAST)
endif()
if(SLOW)
  add_definitions(-DSLOW)
endif()
function(program)
  cmake_parse_arguments(P \"\" NAME SOURCES ${ARGN})
  add_executable(${P_NAME} ${P_SOURCES})
  target_link_libraries(${P_NAME} PRIVATE lib)
endfunction()
add_subdirectory(lib)
program(NAME app SOURCES main.cpp)
set_source_files_properties(main.cpp PROPERTIES LANGUAGE CUDA)
";
    let lib = "file(GLOB S *.cu)\nadd_library(lib ${S})\nset(CMAKE_CUDA_FLAGS \"-DLATE\")\n\
               target_include_directories(lib PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/api> PRIVATE own)\n";
    let files = [
        ("CMakeLists.txt", top),
        ("lib/CMakeLists.txt", lib),
        ("lib/k.cu", ""),
        ("main.cpp", ""),
    ];
    assert_eq!(
        flags(&files, "lib/k.cu"),
        "-Ilib/api -Ilib/own -DLATE -DFAST"
    );
    assert_eq!(flags(&files, "main.cpp"), "-Ilib/api -DFAST -x cu");
}

#[test]
fn a_compile_database_wins_even_if_the_project_has_moved() {
    let database = r#"[{"directory": "/old/place/out", "file": "/old/place/src/k.cu",
                        "command": "ccache nvcc -I/old/place/inc -I../more \"-DNAME=a b\" -c /old/place/src/k.cu"}]"#;
    let files = [
        ("compile_commands.json", database),
        ("Makefile", "a:\n\tnvcc -DOTHER src/k.cu"),
        ("src/k.cu", ""),
    ];
    assert_eq!(flags(&files, "src/k.cu"), "-Iinc -Imore -DNAME=a b");
}

#[test]
fn a_project_without_a_build_file_gets_a_command() {
    let sources = ["my main.cpp", "k.hpp", "util.c"].map(PathBuf::from);
    let command = build_command(&Rules::default(), &sources, &Default::default());
    assert!(
        command.starts_with("cc -O2 -I. -c util.c -o util.c.o && icpx -fsycl -std=c++20 "),
        "{command}"
    );
    assert!(
        command.ends_with(" -I. util.c.o 'my main.cpp' -o app"),
        "{command}"
    );
}
