//! Migrated Makefiles run the right commands.

use cuport::source::Target;

use crate::harness::{load, migrate, migrate_clean, migrate_to};

const PLAIN: &str = "\
# Licence

CC = nvcc  # or a path
ARCH = sm_60
source = main.cu util.cpp extra.cc
obj = $(source:.cu=.o)
CFLAGS := $(EXTRA_CFLAGS) -std=c++17 -Xcompiler -Wall -arch=$(ARCH) \\
          --expt-relaxed-constexpr
ifeq ($(FAST),yes)
  CFLAGS += --use_fast_math -G -maxrregcount 32
endif

main: $(obj) Makefile
\t$(CC) $(CFLAGS) $(obj) -o $@ -lcudart -lm

%.o: %.cu kernels.cuh
\t$(CC) $(CFLAGS) -c $< -o $@

clean:
\trm -f main $(obj)
";

fn plain(makefile: &str) -> [(&str, &str); 5] {
    [
        ("Makefile", makefile),
        ("main.cu", "cuda"),
        ("kernels.cuh", ""),
        ("util.cpp", ""),
        ("extra.cc", ""),
    ]
}

#[test]
fn a_plain_makefile_changes_little() {
    let migrated = migrate_clean(&plain(PLAIN));
    let expected = "\
# Licence

include $(dir $(lastword $(MAKEFILE_LIST)))cuport/sycl.mk

CC = $(SYCL_CXX)  # or a path
source = main.cpp util.cpp extra.cc
obj = $(source:.cpp=.o)
CFLAGS := $(EXTRA_CFLAGS) -std=c++20 -Wall
ifeq ($(FAST),yes)
  CFLAGS += $(SYCL_FAST_MATH) -g
endif

main: $(obj) Makefile
\t$(CC) $(CFLAGS) $(obj) -o $@ -lm

%.o: %.cpp kernels.hpp
\t$(CC) $(CFLAGS) -c $< -o $@

clean:
\trm -f main $(filter-out %.cc,$(obj))
";
    assert_eq!(migrated.text("Makefile"), expected);
    let log = migrated.make(&["EXTRA_CFLAGS=-DMINE"]);
    log.check(
        "main.cpp",
        "icpx -fsycl -O2 -DMINE -fsycl-targets=spir64 !-DCUPORT_FAST_MATH",
    );
    migrated.make(&["clean"]);
    assert!(!migrated.root().join("main.o").exists());
}

#[test]
fn variables_choose_targets_compiler_and_flags() {
    let migrated = migrate_clean(&plain(PLAIN));
    let settings = [
        "CUPORT_TARGETS=cpu,nvidia,amd",
        "CUPORT_CXX=env g++",
        "CUPORT_FLAGS=--mine",
        "ARCH=sm_80",
        "FAST=yes",
    ];
    let wanted =
        "g++ --mine -DCUPORT_FAST_MATH -fsycl-targets=nvidia_gpu_sm_80,spir64,amd_gpu_gfx942";
    migrated.make(&settings).check("main.cpp", wanted);
    let log = migrated.make(&["CUPORT_TARGETS=nvidia"]);
    log.check("-o main", "-fsycl-targets=nvidia_gpu_sm_90");
}

#[test]
fn a_changed_setting_makes_again_what_has_prerequisites() {
    let makefile = "NVCC := nvcc\nobj/app: obj/k.o\n\t$(NVCC) $^ -o $@\n\
                    obj/%.o: %.cu | obj\n\t$(NVCC) -c $< -o $@\nobj:\n\tmkdir obj\n";
    let migrated = migrate_clean(&[("Makefile", makefile), ("k.cu", "cuda")]);
    let commands = |settings: &[&str]| migrated.make(settings).0.lines().count();
    assert_eq!([commands(&[]), commands(&[])], [2, 0]);
    for setting in [
        "CUPORT_FLAGS=-DA='\"#\"'",
        "CUPORT_GPUS=sm_75",
        "CUPORT_CXX=g++",
    ] {
        assert_eq!([commands(&[setting]), commands(&[setting])], [2, 0]);
    }
    let wanted = "-fsycl-targets=nvidia_gpu_sm_75,spir64,intel_gpu_pvc,amd_gpu_gfx90a";
    let log = migrated.make(&["CUPORT_GPUS=sm_75 gfx90a", "CUPORT_INTEL_ARCH=pvc"]);
    log.check("k.cpp", wanted);
}

#[test]
fn files_as_windows_saves_them_migrate_alike() {
    let clean = migrate_clean(&plain(PLAIN)).text("Makefile");
    let windows = format!("\u{feff}{}", PLAIN.trim_end().replace('\n', "\r\n"));
    let expected = format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n"));
    assert_eq!(migrate_clean(&plain(&windows)).text("Makefile"), expected);
}

#[test]
fn colliding_rules_keep_their_own_files_and_the_default_goal() {
    let makefile = "\
NVCC ?= $(CUDA_HOME)/bin/nvcc
CXXFLAGS = -std=c++11 -DHOST -I$(CUDA_HOME)/include
GPU := $(wildcard src/*.cu)
CPU := $(wildcard src/*.cpp)
OUT = obj
$(OUT)/%.o: src/%.cu
\t@mkdir -p $(OUT); $(NVCC) -DGPU -dc $< -o $@
$(OUT)/%.o: src/%.cpp
\t@$(CXX) $(CXXFLAGS) -c $< -o $@
app: $(GPU:src/%.cu=$(OUT)/%.o) $(CPU:src/%.cpp=$(OUT)/%.o) link.o
\t$(CXX) $+ -o $@ -L$(CUDA_HOME)/lib64 -lcudart
link.o: $(GPU:src/%.cu=$(OUT)/%.o)
\t$(NVCC) -dlink $^ -o $@
clean:
\trm -rf $(OUT) app src/*.cpp~
";
    let migrated = migrate_clean(&[
        ("Makefile", makefile),
        ("src/k.cu", "cuda"),
        ("src/main.cpp", ""),
    ]);
    migrated
        .make(&[])
        .check("src/k.cpp", "icpx -DGPU -c !-DHOST")
        .check("src/main.cpp", "g++ -DHOST !-DGPU !-I/include")
        .check("-o link.o", "/dev/null !-fsycl")
        .check("obj/k.o obj/main.o link.o -o app", "icpx -fsycl !-lcudart");
    migrated.make(&["clean"]);
}

#[test]
fn an_old_standard_is_raised_only_in_the_rule_that_needs_it() {
    let makefile = "\
FLAGS = -std=c++11
app: api.o plain.o
\tnvcc $^ -o $@
api.o: api.cpp
\tg++ $(FLAGS) -c $< -o $@
plain.o: plain.cpp
\tg++ $(FLAGS) -c $< -o $@
";
    let files = [
        ("Makefile", makefile),
        ("api.cpp", "cuda"),
        ("plain.cpp", ""),
    ];
    let text = migrate_clean(&files).text("Makefile");
    assert!(
        text.contains("\t$(SYCL_CXX) $(FLAGS) -c $< -o $@ -std=c++20\n"),
        "{text}"
    );
    assert!(text.contains("\tg++ $(FLAGS) -c $< -o $@\n"), "{text}");
}

#[test]
fn suffix_rules_filters_and_built_in_rules_keep_their_files() {
    let makefile = "\
ALL = k.cu host.cpp api.cpp
OBJ = $(patsubst %.cu,%.o,$(filter %.cu,$(ALL))) $(patsubst %.cpp,%.o,$(filter %.cpp,$(ALL)))
CXXFLAGS = -DHOST
app: $(OBJ) plain.o
.SUFFIXES: .cu
.cu.o:
\tnvcc -DGPU -c $<
app: app.o
";
    let files = [
        ("Makefile", makefile),
        ("k.cu", "cuda"),
        ("host.cpp", ""),
        ("api.cpp", "cuda"),
        ("plain.c", ""),
        ("app.c", ""),
    ];
    migrate_clean(&files)
        .make(&[])
        .check("k.cpp", "icpx -DGPU !-DHOST")
        .check("host.cpp", "g++ -DHOST")
        .check("api.cpp", "icpx -fsycl -DHOST")
        .check("plain.c", "cc")
        .check("-o app", "icpx -fsycl k.o");
}

#[test]
fn a_source_whose_new_name_is_taken_is_followed() {
    let derived = "OBJ = $(patsubst %,%.o,x.cu x.cpp)\napp: $(OBJ)\n\tnvcc $^ -o $@\n\
                   %.cu.o: %.cu\n\tnvcc -DGPU -c $< -o $@\n%.cpp.o: %.cpp\n\tg++ -c $< -o $@\n";
    let spelled = "app: x.o x_gpu.o\n\tnvcc $^ -o $@\n%_gpu.o: %.cu\n\tnvcc -DGPU -c $< -o $@\n";
    for makefile in [derived, spelled] {
        let log =
            migrate_clean(&[("Makefile", makefile), ("x.cu", "cuda"), ("x.cpp", "")]).make(&[]);
        log.check("x.cu.cpp", "icpx -DGPU")
            .check("x.cpp", "g++ !-DGPU");
    }
}

#[test]
fn c_stays_c() {
    let makefile = "\
CC = nvcc
CFLAGS = -std=c++14 -DX -I inc
app: a.o
\t$(CC) $(CFLAGS) k.cu b.c a.o -o app
a.o: a.c
\t$(CC) $(CFLAGS) -c a.c; true
";
    let log = migrate_clean(&[
        ("Makefile", makefile),
        ("k.cu", "cuda"),
        ("a.c", ""),
        ("b.c", ""),
    ])
    .make(&[]);
    log.check("a.c", "--driver-mode=gcc -DX -std=gnu17 !-fsycl")
        .check("b.c", "--driver-mode=gcc -DX -Iinc -c !-fsycl !-std=c++20")
        .check("k.cpp", "-fsycl -c !b.c")
        .check("-o app", "-fsycl a.o !b.c");
}

#[test]
fn libraries_sub_makes_and_shared_settings_work_from_any_folder() {
    let config = "CUDA_DIR = /usr/local/cuda\nNVCC = $(CUDA_DIR)/bin/nvcc\nCUDA_LIB_DIR := $(CUDA_DIR)/lib64\n";
    let top = "include common/settings\napp: main.o\n\t$(MAKE) -C lib GPUCC=$(NVCC)\n\
               \tmpicxx -O1 main.o -Llib -lgpu -L$(CUDA_LIB_DIR) -lcublas -o app\n";
    let lib = "include ../common/settings\nGPUCC ?= $(NVCC)\nHERE := $(lastword $(MAKEFILE_LIST))\n\
               libgpu.a: k.o\n\t$(GPUCC) -lib k.o -o $@\nk.o: k.cu\n\t$(GPUCC) -DHERE=$(HERE) -c k.cu\n";
    let other = "x: x.cu\n\tnvcc x.cu -o x\n";
    let migrated = migrate_clean(&[
        ("common/settings", config),
        ("Makefile", top),
        ("main.cpp", ""),
        ("lib/Makefile", lib),
        ("lib/k.cu", "cuda blas"),
        ("other/Makefile", other),
        ("other/x.cu", "cuda"),
    ]);
    migrated
        .make(&["-C", "lib"])
        .check("k.cpp", "icpx -DWITH_BLAS -DHERE=../common/settings");
    migrated
        .make(&["-B"])
        .check("k.cpp", "icpx -fsycl")
        .check("-o app", "mpicxx -fsycl -O1 -lnewblas !-lcublas");
    migrated
        .make(&["-C", "other"])
        .check("x.cpp", "icpx !-lnewblas !-DWITH_BLAS");
}

#[test]
fn generated_options_and_rules_are_migrated() {
    let makefile = "\
CUDA_PATH ?= /usr/local/cuda
HOST_COMPILER ?= g++
TARGET_SIZE := 64
NVCC := $(CUDA_PATH)/bin/nvcc -ccbin $(HOST_COMPILER)
CCFLAGS := -Wall -fPIC
ALL_CCFLAGS := -m${TARGET_SIZE} --threads 0 --std c++11 -Xptxas -v
ALL_CCFLAGS += $(addprefix -Xcompiler ,$(CCFLAGS)) -Xcompiler \"-fopenmp -ffast-math\" -Xcompiler=-Wa,-Wb
ALL_LDFLAGS := -Xlinker -rpath,/opt/x --compiler-options '-pthread'
SMS ?= 70 80
ifeq ($(shell which nvcc),)
$(error no nvcc)
endif
$(foreach sm,$(SMS),$(eval GENCODE_FLAGS += -gencode arch=compute_$(sm),code=sm_$(sm)))
all: one two
define PROGRAM
$(1): $(1).cu
\t$$(EXEC) $$(NVCC) $$(ALL_CCFLAGS) $$(GENCODE_FLAGS) $$(ALL_LDFLAGS) -lineinfo -o $$@ $$<
endef
$(foreach name,one two,$(eval $(call PROGRAM,$(name))))
run: all
\t./one -G -arch=3
";
    let migrated = migrate_clean(&[
        ("Makefile", makefile),
        ("one.cu", "cuda"),
        ("two.cu", "cuda"),
    ]);
    let log = migrated.make(&[]);
    let tail = "-m64 -std=c++20 -Wall -fPIC -fopenmp -Xarch_host -ffast-math -Wa -Wb -Wl,-rpath,/opt/x -pthread -o two two.cpp";
    log.check(tail, "icpx !-ccbin !g++");
    assert!(migrated.text("Makefile").ends_with("./one -G -arch=3\n"));
}

#[test]
fn an_optional_gpu_part_is_migrated_too() {
    let makefile = "\
OBJ = main.o
LINK = $(CXX) -pthread
ifdef GPU
OBJ += k.o
endif
app: $(OBJ)
\t$(Q)$(LINK) $^ -o $@
k.o: k.cu
\t$(NVCC) -arch sm_70 -c $<
";
    let migrated = migrate_clean(&[("Makefile", makefile), ("k.cu", "cuda"), ("main.cpp", "")]);
    migrated
        .make(&["GPU=1", "Q=@"])
        .check("k.cpp", "icpx !sm_70")
        .check("-o app", "g++ -pthread -lsycl");
    migrated.make(&["-B", "app"]).check("-o app", "g++ !-lsycl");
}

#[test]
fn patterns_in_commands_keep_their_files() {
    let makefile = "app:\n\tnvcc -DGPU -c *.cu\n\tg++ -c *.cpp\n\tg++ k.o main.o -o app\nclean:\n\trm -f *.o *.hpp\n";
    let migrated = migrate_clean(&[
        ("Makefile", makefile),
        ("k.cu", "cuda"),
        ("k.cuh", ""),
        ("main.cpp", ""),
    ]);
    migrated
        .make(&[])
        .check("k.cpp", "icpx !main.cpp")
        .check("main.cpp", "g++")
        .check("-o app", "icpx");
    migrated.make(&["clean"]);
}

#[test]
fn hip_gets_hipcc_and_links_relocatable_code() {
    let makefile = "app: k.o main.o\n\tg++ $^ -o $@ -lcudart\n%.o: %.cu\n\tnvcc -arch=sm_80 -std=c++11 -rdc=true -c $<\n";
    let migrated = migrate_to(
        Target::Hip,
        &load(&[("Makefile", makefile), ("k.cu", "cuda"), ("main.cpp", "")]),
    );
    assert_eq!(migrated.diagnostics, [""; 0]);
    migrated
        .make(&["CUPORT_AMD_ARCH=gfx90a"])
        .check(
            "k.hip",
            "hipcc --offload-arch=gfx90a -std=c++17 !-std=c++11",
        )
        .check("main.cpp", "g++")
        .check("-o app", "hipcc -fgpu-rdc");
}

#[test]
fn lists_are_cut_at_commas_and_only_the_toolkits_folders_go() {
    let makefile = "app: k.cu\n\tnvcc -DA=1,B=2 -I x,y -I/opt/mycudalib/include -L/home/cuda-work/lib \
        -I/opt/hpc_sdk/Linux/24.5/comm_libs/mpi/include -I/opt/hpc_sdk/Linux/24.5/math_libs/12.4/include \
                    -I/usr/local/cuda-12.4/include -lcublas,cufft k.cu -o app\n";
    migrate_clean(&[("Makefile", makefile), ("k.cu", "cuda")])
        .make(&[])
        .check("-DA=1 -DB=2 -Ix -Iy", "-I/opt/mycudalib/include -L/home/cuda-work/lib !-I/usr/local/cuda-12.4/include !-lcublas,cufft \
        -I/opt/hpc_sdk/Linux/24.5/comm_libs/mpi/include !-I/opt/hpc_sdk/Linux/24.5/math_libs/12.4/include");
}

#[test]
fn objects_that_a_sub_make_builds_are_linked_from_above() {
    let migrated = migrate(&[
        (
            "Makefile",
            "all: parts app\nparts:\n\t$(MAKE) -C lib\napp: lib/k.o\n\tnvcc lib/k.o -o app\n",
        ),
        ("lib/Makefile", "k.o: k.cu\n\tnvcc -c k.cu\n"),
        ("lib/k.cu", "cuda"),
    ]);
    assert_eq!(migrated.diagnostics, [""; 0]);
    migrated.make(&[]).check("k.cpp", "icpx -fsycl");
}

#[test]
fn a_linker_that_is_nvcc_on_one_platform_alone_links_device_code_on_both() {
    let makefile = "LINK = g++\nifdef MSYS\nLINK = nvcc\nendif\napp: k.o\n\t$(LINK) k.o -o app\nk.o: k.cu\n\tnvcc -c k.cu\n";
    let migrated = migrate(&[("Makefile", makefile), ("k.cu", "cuda")]);
    assert_eq!(migrated.diagnostics, [""; 0]);
    migrated.make(&[]).check("-o app", "g++ -lsycl");
    migrated
        .make(&["-B", "MSYS=1"])
        .check("-o app", "icpx -fsycl");
}

#[test]
fn a_c_compiler_that_is_nvcc_on_one_platform_alone_finds_the_support_headers() {
    let makefile = "CC = gcc\nifdef MSYS\nCC = nvcc\nendif\napp: k.o m.o\n\tnvcc $^ -o app\n\
        m.o: m.c\n\t$(CC) -c m.c\nk.o: k.cu\n\tnvcc -c k.cu\n";
    let migrated = migrate(&[("Makefile", makefile), ("k.cu", "cuda"), ("m.c", "cuda")]);
    assert_eq!(migrated.diagnostics, [""; 0]);
    migrated.make(&[]).check("m.c", "gcc -idirafter");
    migrated
        .make(&["-B", "MSYS=1"])
        .check("m.c", "icpx !-fsycl");
}

#[test]
fn a_source_that_the_build_links_into_place_is_migrated() {
    let project = load(&[
        ("k.cu", "cuda"),
        ("run.cpp.Cuda", "cuda"),
        ("run.cpp.OpenCL", ""),
    ]);
    let read = Vec::from_iter(project.files.iter().map(|it| it.path.to_str().unwrap()));
    assert_eq!(read, ["k.cu", "run.cpp.Cuda"]);
}

#[test]
fn a_link_without_openmp_gets_the_runtime_that_its_objects_need() {
    let makefile =
        "k.so: k.o\n\tnvcc -shared k.o -o k.so\nk.o: k.cu\n\tnvcc -Xcompiler -fopenmp -c k.cu\n";
    let migrated = migrate_clean(&[("Makefile", makefile), ("k.cu", "cuda")]);
    migrated.make(&[]).check("-o k.so", "-liomp5 !-fopenmp");
}
