//! What CMake files become.

use cuport::source::Target;

use crate::harness::{load, migrate, migrate_clean, migrate_to};

const MODERN: &str = r#"cmake_minimum_required(VERSION 3.20)
project(x LANGUAGES CUDA CXX) # both
find_package(CUDAToolkit REQUIRED)
set(CMAKE_CUDA_ARCHITECTURES 80 90)
set(CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS} -lineinfo")
set(CMAKE_CUDA_FLAGS_RELEASE "-O3 --use_fast_math -Xcompiler=-Wall,-fPIC")
add_library(gpu STATIC k.cu k.cuh)
add_executable(tool tool.cpp)
add_executable(app main.cpp)
target_compile_options(gpu PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
target_compile_options(gpu PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-G;-rdc=true;-DX>")
target_include_directories(app PRIVATE ${CUDAToolkit_INCLUDE_DIRS} include)
target_link_libraries(app
  PRIVATE
    CUDA::cublas
    gpu
    cudart)
set_target_properties(gpu PROPERTIES CUDA_SEPARABLE_COMPILATION ON POSITION_INDEPENDENT_CODE ON)
"#;

fn modern(lists: &str) -> [(&str, &str); 5] {
    [
        ("CMakeLists.txt", lists),
        ("k.cu", "cuda blas"),
        ("k.cuh", ""),
        ("main.cpp", "cuda"),
        ("tool.cpp", ""),
    ]
}

#[test]
fn the_cuda_language_gives_way_to_sycl() {
    let expected = r#"cmake_minimum_required(VERSION 3.20)
project(x LANGUAGES CXX) # both
include(${CMAKE_CURRENT_LIST_DIR}/cuport/sycl.cmake)
# What the SYCL compiler builds: sycl.cmake explains these lists.
set_property(DIRECTORY APPEND PROPERTY SYCL_CALLERS main.cpp)
set_property(DIRECTORY APPEND PROPERTY SYCL_SOURCES k.cpp)
set_property(DIRECTORY APPEND PROPERTY SYCL_USES_blas k.cpp)
set(CMAKE_SYCL_FLAGS_RELEASE "-O3 ${SYCL_FAST_MATH} -Wall -fPIC")
add_library(gpu STATIC k.cpp k.hpp)
add_executable(tool tool.cpp)
add_executable(app main.cpp)
target_compile_options(gpu PRIVATE "$<$<COMPILE_LANGUAGE:SYCL>:-g;-DX>")
target_include_directories(app PRIVATE include)
target_link_libraries(app
  PRIVATE
    gpu)
set_target_properties(gpu PROPERTIES POSITION_INDEPENDENT_CODE ON)
"#;
    let migrated = migrate_clean(&modern(MODERN));
    assert_eq!(migrated.text("CMakeLists.txt"), expected);
    assert!(
        migrated
            .text("cuport/sycl.cmake")
            .contains("set(CUPORT_LINK_blas -lnewblas)")
    );
    let windows = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    assert_eq!(
        migrate_clean(&modern(&windows(MODERN))).text("CMakeLists.txt"),
        windows(expected)
    );
}

#[test]
fn hip_keeps_a_language_of_its_own() {
    let text = migrate_to(Target::Hip, &load(&modern(MODERN))).text("CMakeLists.txt");
    let wanted = [
        "cuport/hip.cmake)",
        "STATIC k.hip",
        "LANGUAGE:HIP>:-g;-fgpu-rdc;-DX>",
        "HIP_SEPARABLE_COMPILATION ON",
    ];
    assert!(
        wanted.iter().all(|part| text.contains(part)) && !text.contains("CUDA"),
        "{text}"
    );
}

#[test]
fn find_cuda_and_globs_are_migrated() {
    let top = "project(x C)\nadd_subdirectory(src)\n";
    let lists = r#"FIND_PACKAGE(CUDA)
if(CUDA_FOUND)
  set(CUDA_NVCC_FLAGS ${CUDA_NVCC_FLAGS};-O3;-gencode arch=compute_70,code=sm_70;-std=c++11)
  include_directories(${CUDA_INCLUDE_DIRS})
  file(GLOB GPU *.cu)
  file(GLOB CPU *.cpp)
  CUDA_ADD_LIBRARY(gpu ${GPU} SHARED OPTIONS -DA -arch sm_70)
  cuda_add_cufft_to_target(gpu)
  add_executable(app ${CPU})
  target_link_libraries(app gpu ${CUDA_LIBRARIES} ${CUDA_curand_LIBRARY})
endif()
"#;
    let expected = r#"# What the SYCL compiler builds: sycl.cmake explains these lists.
set_property(DIRECTORY APPEND PROPERTY SYCL_SOURCES k.cpp)

include(${CMAKE_CURRENT_LIST_DIR}/../cuport/sycl.cmake)
if(SYCL_FOUND)
  set(SYCL_FLAGS ${SYCL_FLAGS};-O3;-std=c++20)
  file(GLOB GPU *.cpp)
  list(REMOVE_ITEM GPU "${CMAKE_CURRENT_SOURCE_DIR}/main.cpp")
  file(GLOB CPU *.cpp)
  list(REMOVE_ITEM CPU "${CMAKE_CURRENT_SOURCE_DIR}/k.cpp")
  ADD_LIBRARY(gpu SHARED ${GPU})
  cuport_options(gpu -DA)
  add_executable(app ${CPU})
  target_link_libraries(app gpu)
endif()
"#;
    let migrated = migrate(&[
        ("CMakeLists.txt", top),
        ("src/CMakeLists.txt", lists),
        ("src/k.cu", "cuda"),
        ("src/main.cpp", ""),
    ]);
    assert_eq!(migrated.text("src/CMakeLists.txt"), expected);
    assert_eq!(
        (migrated.errors, migrated.text("CMakeLists.txt")),
        (0, top.to_owned())
    );
}

#[test]
fn a_condition_on_the_compilers_path_still_reads_a_path() {
    let lists = "project(x CUDA)\nadd_executable(k k.cu)\n\
                 if(CMAKE_CUDA_COMPILER AND CMAKE_CUDA_COMPILER MATCHES \"nvcc$\")\nendif()\n";
    let text = migrate_clean(&[("CMakeLists.txt", lists), ("k.cu", "cuda")]).text("CMakeLists.txt");
    assert!(
        text.contains("if(SYCL_FOUND AND CMAKE_SYCL_COMPILER MATCHES \"nvcc$\")"),
        "{text}"
    );
}

#[test]
fn a_target_that_a_function_makes_is_found() {
    let helpers = "function(demo name)\n  add_executable(${name} ${name}.cu)\nendfunction()\n";
    let lists = "project(x CUDA)\ninclude(cmake/helpers.cmake)\ndemo(k)\n";
    let migrated = migrate_clean(&[
        ("CMakeLists.txt", lists),
        ("cmake/helpers.cmake", helpers),
        ("k.cu", "cuda"),
    ]);
    let text = migrated.text("cmake/helpers.cmake");
    assert!(
        text.contains("${name}.cpp)\nend")
            && migrated
                .text("CMakeLists.txt")
                .contains("SYCL_SOURCES k.cpp)"),
        "{text}"
    );
}

#[test]
fn what_cannot_be_migrated_is_an_error() {
    let lists = "\
project(x CUDA)
add_custom_command(OUTPUT k.ptx
  COMMAND ${CMAKE_CUDA_COMPILER} -ptx k.cu)
their_add_program(app k.cu)
set(CMAKE_CUDA_FLAGS \"--brand-new\")
link_libraries(OpenMP::OpenMP_CUDA)
add_library(lib made.cu)
cuda_compute_build_path(k.cu PATH)
";
    let expected = [
        "CMakeLists.txt:2 error build-step: this command calls nvcc",
        "CMakeLists.txt:4 error build-step: `their_add_program` is defined outside the migrated files",
        "CMakeLists.txt:5 error build-option: `--brand-new` reaches the compiler, and could not be migrated",
        "CMakeLists.txt:6 error build-step: `OpenMP::OpenMP_CUDA` needs CMake's support for CUDA",
        "CMakeLists.txt:7 error build-source: `made.cu` is not among the migrated files",
        "CMakeLists.txt:8 error build-step: `cuda_compute_build_path` is FindCUDA's, and has no counterpart",
    ];
    assert_eq!(
        migrate(&[("CMakeLists.txt", lists), ("k.cu", "cuda")]).diagnostics,
        expected
    );
    let broken = migrate(&[
        ("CMakeLists.txt", "project(x CUDA)\nadd_library(lib k.cu\n"),
        ("k.cu", "cuda"),
    ]);
    assert_eq!(broken.errors, 1, "{:?}", broken.diagnostics);
}

#[test]
fn probes_for_the_toolkit_are_answered() {
    let lists = "\
project(x CUDA)
find_library(RUNTIME NAMES cudart)
cuda_find_library_local_first(DEVICE cudadevrt \"\")
find_path(NCCL_FOLDER NAMES nccl.h HINTS /opt/nccl)
find_library(CUDNN cudnn REQUIRED)
check_compiler_flag(CUDA --extended-lambda HAS_LAMBDAS)
add_library(k k.cu)
set_target_properties(k PROPERTIES CUDA_ARCHITECTURES 80 CUDA_STANDARD 17)
get_target_property(CARDS k CUDA_ARCHITECTURES)
set(CMAKE_CUDA_FLAGS ${CMAKE_CUDA_FLAGS} \"-arch=${CARD}\" -DA \"--extended-lambda \")
if(OLD)
  # Before 12.
  target_compile_options(k PRIVATE -lineinfo)
endif()
";
    let expected = "\
set(RUNTIME m)
set(DEVICE m)
set(NCCL_FOLDER \"${CUPORT_ROOT}/cuport/bin\")
find_library(CUDNN m)
set(HAS_LAMBDAS 1)
add_library(k k.cpp)
set_target_properties(k PROPERTIES CUDA_ARCHITECTURES 80)
get_target_property(CARDS k CUDA_ARCHITECTURES)
set(CMAKE_SYCL_FLAGS ${CMAKE_SYCL_FLAGS} -DA)
";
    let text = migrate_clean(&[("CMakeLists.txt", lists), ("k.cu", "cuda")]).text("CMakeLists.txt");
    assert!(text.ends_with(expected), "{text}");
}

#[test]
fn sources_that_findcuda_wrapped_are_listed_with_their_options() {
    let lists = "project(x C CXX)\nfind_package(CUDA)\n\
        cuda_wrap_srcs(x OBJ objects k.cu SHARED OPTIONS -DWIDE)\nadd_library(x ${objects})\n\
        if(WITH_HIP)\n  hip_add_library(y k.cu)\nendif()\n";
    let migrated = migrate(&[("CMakeLists.txt", lists), ("k.cu", "cuda")]);
    assert_eq!(migrated.errors, 0, "{:?}", migrated.diagnostics);
    let listed = "set(objects k.cpp)\n\
        set_property(SOURCE ${objects} APPEND PROPERTY COMPILE_OPTIONS \"-DWIDE\")\n";
    let text = migrated.text("CMakeLists.txt");
    assert!(
        text.contains(listed) && text.contains("SYCL_SOURCES k.cpp"),
        "{text}"
    );
}

#[test]
fn a_source_that_only_asks_the_toolkit_a_question_is_a_warning() {
    let probe = "set(file ${PROJECT_BINARY_DIR}/ask.cu)\nfile(WRITE ${file} \"\")\n\
        try_run(ran built ${PROJECT_BINARY_DIR} ${file})\n";
    let migrated = migrate(&[("probe.cmake", probe), ("k.cu", "cuda")]);
    let warning = "probe.cmake:1 warning build-source: `ask.cu` is not among the migrated files";
    assert_eq!(migrated.diagnostics, [warning]);
}

#[test]
fn an_empty_condition_is_valid() {
    let lists = "project(x CUDA)\nif(A)\nelseif ()\nendif()\nadd_executable(x k.cu)\n";
    let migrated = migrate_clean(&[("CMakeLists.txt", lists), ("k.cu", "cuda")]);
    let text = migrated.text("CMakeLists.txt");
    assert!(
        text.contains("elseif ()") && text.contains("k.cpp"),
        "{text}"
    );
}

#[test]
fn choices_and_the_commands_of_packages_are_followed() {
    let lists = "project(x CUDA)
cuda_detect_installed_gpus(CARDS)
pybind11_add_module(bound k.cu)
set(CUDA_FLAGS $<IF:$<CONFIG:Debug>,-O1 -src-in-ptx,-lineinfo -DX>)
";
    let migrated = migrate_clean(&[("CMakeLists.txt", lists), ("k.cu", "cuda")]);
    for line in [
        "SYCL_SOURCES k.cpp",
        "set(CARDS 8.0)",
        "(bound k.cpp)",
        "-O1,-DX>",
    ] {
        assert!(
            migrated.text("CMakeLists.txt").contains(line),
            "{line}: {}",
            migrated.text("CMakeLists.txt")
        );
    }
}
