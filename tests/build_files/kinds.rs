//! Habits of real builds, each of which once gave a clean report and a wrong build.

use crate::harness::{migrate, migrate_clean};

const SOURCES: [(&str, &str); 2] = [("k.cu", "cuda"), ("main.cpp", "")];

fn with<'a>(files: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
    [files, &SOURCES].concat()
}

#[test]
fn what_cannot_be_translated_in_place_goes_to_the_driver() {
    let cases = [
        ("F = $(shell sh flags.sh)", "-DFROM_SCRIPT !-arch=sm_80"),
        ("F = `sh flags.sh`", "-DFROM_SCRIPT !-arch=sm_80"),
        ("F = -optf options", "-DA=1 -DB"),
        ("F = -DA=1 -Xcompiler -DA=2", "-DA=1"),
        ("D = A,B\nF = -D$(D)", "-DA -DB"),
        ("-include local.mk\nF = -G", "-g !-G"),
        ("M = false\nF = -fmad=$(M)", "-ffp-contract=off"),
        ("F = -ccbin mpicxx", "mpicxx"),
        (
            "H = -ffast-math\nF = -Xcompiler $(H)\nm.o:\n\tg++ $(H) -c main.cpp",
            "-Xarch_host",
        ),
    ];
    for (lines, wanted) in cases {
        let makefile = format!("k.o: k.cu\n\tnvcc $(F) -c $<\n{lines}\n");
        let script = ("flags.sh", "echo -arch=sm_80 -DFROM_SCRIPT");
        let migrated = migrate_clean(&with(&[
            ("Makefile", &makefile),
            script,
            ("options", "-DA=1,B"),
        ]));
        assert!(
            migrated.text("Makefile").contains("$(SYCL_NVCC)"),
            "{lines}"
        );
        migrated.make(&[]).check("k.cpp", wanted);
    }
}

#[test]
fn host_options_stay_with_the_host() {
    let makefile = "H = -fsanitize=address\nk.o: k.cu\n\tnvcc -O0 -Xcompiler $(H) -c $<\n";
    let log = migrate_clean(&with(&[("Makefile", makefile)])).make(&[]);
    log.check("-Xarch_host -O0 -Xarch_host -fsanitize=address", "icpx");
}

#[test]
fn a_compiler_that_no_file_names_is_an_error_until_a_database_names_it() {
    let makefile = (
        "Makefile",
        "include site.mk\napp: k.cu\n\t$(GPUCC) -arch=sm_80 -o app k.cu\n",
    );
    let expected =
        "Makefile:3 error build-step: the build files do not say which compiler `$(GPUCC)` is";
    assert_eq!(migrate(&with(&[makefile])).diagnostics, [expected]);
    let database = r#"[{"directory": ".", "file": "k.cu", "command": "nvcc -o app k.cu"}]"#;
    let migrated = migrate(&with(&[makefile, ("compile_commands.json", database)]));
    assert_eq!(migrated.diagnostics, [""; 0]);
    assert!(
        migrated
            .text("Makefile")
            .contains("\t$(SYCL_NVCC) -arch=sm_80 -o app k.cpp")
    );
}

#[test]
fn every_sites_file_is_migrated() {
    let makefile = "SITE ?= a\ninclude sites/$(SITE).cfg\napp: k.cu\n\t$(GPUCC) -o app k.cu\n";
    let sites = [
        ("sites/a.cfg", "GPUCC = nvcc -DA\n"),
        ("sites/b.cfg", "GPUCC = /opt/cuda/bin/nvcc -G\n"),
    ];
    let migrated = migrate_clean(&with(&[("Makefile", makefile), sites[0], sites[1]]));
    migrated.make(&["SITE=b"]).check("k.cpp", "icpx -g !-G");
}

#[test]
fn other_back_ends_keep_their_branches_and_their_variables() {
    let others = "\
else ifeq ($(GPU),sycl)
SYCL_CXX = icpx
FLAGS = -fsycl -std=c++17 -DOWN
app: api.cpp
\t$(SYCL_CXX) $(FLAGS) $^ -o $@
else
FLAGS = -fopenmp
app: api.cpp
\tg++ $(FLAGS) $^ -o $@
endif
";
    let cuda = "GPU ?= cuda\nifeq ($(GPU),cuda)\nFLAGS = -G\napp: api.cpp k.cu\n\tnvcc $(FLAGS) $^ -o $@\n";
    let migrated = migrate_clean(&with(&[
        ("Makefile", &format!("{cuda}{others}")),
        ("api.cpp", "cuda"),
    ]));
    assert!(migrated.text("Makefile").ends_with(others));
    migrated.make(&[]).check("k.cpp", "icpx -g -std=c++20");
    migrated
        .make(&["-B", "GPU=sycl"])
        .check("api.cpp", "-DOWN !-std=c++20");
}

#[test]
fn what_served_nvcc_alone_is_removed() {
    let makefile = "\
CUDA_PATH ?= /usr/local/cuda
ifeq ($(wildcard $(CUDA_PATH)),)
$(error no CUDA)
endif
SM := $(shell nvidia-smi --query-gpu=compute_cap)
GENCODE = -gencode arch=compute_$(SM),code=sm_$(SM)
ifdef PTX
GENCODE += -gencode arch=compute_90,code=compute_90
endif
UNUSED = mine

app: k.cu
\t$(CUDA_PATH)/bin/nvcc $(GENCODE) $< -o $@
";
    let text = migrate_clean(&with(&[("Makefile", makefile)])).text("Makefile");
    let expected = "sycl.mk\n\nUNUSED = mine\n\napp: k.cpp\n\t$(SYCL_CXX) $< -o $@\n";
    assert!(text.ends_with(expected), "{text}");
}

#[test]
fn nvccs_version_is_answered() {
    let makefile = "V := $(shell nvcc --version | sed -n 's/.*release \\([0-9]*\\).*/\\1/p')\n\
                    app: k.cu\n\tnvcc -DV=$(V) $< -o $@\n";
    migrate_clean(&with(&[("Makefile", makefile)]))
        .make(&[])
        .check("k.cpp", "-DV=13");
}

#[test]
fn no_target_destroys_a_source() {
    let recipes = [
        "sed s/a/b/ k.cu > k.cpp",
        "echo x >k.cpp",
        "cp main.cpp k.cpp",
        "python3 emulate.py --out=k.cpp",
        "find . -name '*.cpp' -delete",
        "find . -name '*.cpp' | xargs rm",
        "$(RM) $(GENERATED)",
        "mv *.cpp old",
        "python3 -c \"open('k.cpp', 'w')\"",
    ];
    for recipe in recipes {
        let makefile = format!("GENERATED = *.cpp\nk.o: k.cu\n\tnvcc -c k.cu\nharm:\n\t{recipe}\n");
        let migrated = migrate(&[("Makefile", &makefile), ("k.cu", "cuda")]);
        let expected = "Makefile:5 error build-source: this command would overwrite or delete the source `k.cpp`";
        assert_eq!(migrated.diagnostics, [expected], "{recipe}");
        assert!(migrated.try_make(&["harm"]).is_err());
        assert_eq!(migrated.text("k.cpp"), "cuda");
    }
}

#[test]
fn names_are_followed_in_any_letter_case() {
    let migrated = migrate_clean(&[
        ("Makefile", "app: A.CU\n\tnvcc -x cu $^ -o $@\n"),
        (
            "CMakeLists.txt",
            "project(x CUDA)\nadd_executable(app A.CU b.cu)\n",
        ),
        ("A.CU", "cuda"),
        ("B.cu", "cuda"),
    ]);
    migrated.make(&[]).check("A.cpp", "icpx");
    assert!(
        migrated
            .text("CMakeLists.txt")
            .ends_with("(app A.cpp B.cpp)\n")
    );
    let left = migrate(&with(&[("pack.sh", "tar cf all.tar k.cu\n")])).diagnostics;
    assert_eq!(
        left,
        ["pack.sh:1 warning old-name: this names a file that is renamed"]
    );
}

#[test]
fn names_of_files_and_folders_stay_text() {
    let makefile =
        "S = $(wildcard *.cu)\nall:\n\t@: $(file >list,$(S)) $(SYCL)\nk.o: k.cu\n\tnvcc -c k.cu\n";
    let odd = "a$(shell,x);#.cu";
    let mut migrated = migrate_clean(&with(&[("Makefile", makefile), (odd, "cuda")]));
    migrated.make(&[]);
    assert_eq!(migrated.text("list"), "a$(shell,x);#.cpp k.cpp\n");
    for name in [
        "a (b) & c",
        "bob's",
        "a;>marker;true",
        "`>marker`$(>marker)\"",
        "*  #",
    ] {
        migrated.move_to(name);
        let log = migrated.make(&["-B", "k.o"]);
        let root = migrated.root().display().to_string();
        let leads_to_root = |path: &str| log.0.contains(&format!("-idirafter {path} "));
        assert!(
            leads_to_root(&root) || leads_to_root("cuport/.."),
            "{}",
            log.0
        );
        assert!(!migrated.root().join("marker").exists());
    }
}

#[test]
fn kept_names_are_compiled_as_cxx() {
    let makefile = "app: k.o\n\tnvcc $^ -o $@\n%.o: %.cu\n\tnvcc -arch=sm_80 -c $<\n";
    let mut project = crate::harness::load(&with(&[("Makefile", makefile)]));
    project.settings.keep_names = true;
    let migrated = crate::harness::migrate_to(cuport::source::Target::Sycl, &project);
    migrated.make(&[]).check("-x c++ k.cu", "icpx -fsycl");
}

#[test]
fn a_script_keeps_each_compiler_for_its_own_files() {
    let script = "#!/bin/sh\nexport PATH=/usr/local/cuda/bin:$PATH\nNV=/usr/local/cuda/bin/nvcc\n\
                  $NV -arch=sm_80 -c k.cu && g++ -c main.cpp\ng++ k.o main.o -lcudart\n";
    let text = migrate_clean(&with(&[("build.sh", script)])).text("build.sh");
    let expected = "export PATH=$cuport_bin:$PATH\nNV=nvcc\n$NV -c k.cpp && g++ -c main.cpp\nwith-sycl g++ k.o main.o\n";
    assert!(
        text.starts_with("#!/bin/sh\n# cuport's") && text.ends_with(expected),
        "{text}"
    );
}

#[test]
fn loops_and_computed_names_are_followed() {
    let makefile = "CC_gpu = nvcc\nB = gpu\napp:\n\tfor f in *.cu; do $(CC_$(B)) -c $$f -o $${f%.cu}.o; done\n\
                    \tg++ main.cpp k.o -lcudart -o app\n";
    let log = migrate_clean(&with(&[("Makefile", makefile)])).make(&[]);
    log.check("k.cpp", "icpx k.o")
        .check("main.cpp", "icpx k.o app");
}

#[test]
fn an_object_keeps_its_name_where_the_sources_new_one_is_longer() {
    let makefile =
        "S = $(wildcard *.cu)\napp: $(S:.cu=.o)\n\tnvcc k.o -o $@\n%.o: %.cu\n\tnvcc -c $<\n";
    let log = migrate_clean(&with(&[("Makefile", makefile), ("k.cpp", "")])).make(&[]);
    log.check("k.cu.cpp", "icpx k.o").check("-o app", "k.o");
}

#[test]
fn meson_links_a_library_of_kernels_into_what_uses_it() {
    let build = "project('x', 'cuda')\nnvcc = meson.get_compiler('cuda')\ncards = import('unstable-cuda')\n\
                 k = static_library('k', 'k.cu', cuda_args: cards.nvcc_arch_flags(nvcc.version(), '9.0'))\n";
    let text = migrate_clean(&with(&[("meson.build", build)])).text("meson.build");
    assert!(
        text.contains("add_project_link_arguments(sycl_args,"),
        "{text}"
    );
    assert!(
        text.ends_with(
            "'k.cpp',\n  cpp_args: sycl_args,\n  install: true,\n  install_dir: false)\n"
        ),
        "{text}"
    );
    let mixed = "project('x', 'cuda')\nall = ['k.cu', 'main.cpp']\nexecutable('x', all, cuda_args: '-DA')\n";
    assert_eq!(migrate(&with(&[("meson.build", mixed)])).errors, 1);
}

#[test]
fn a_configuration_that_never_worked_is_no_error() {
    let makefile = "WITH = nvidia\nifeq ($(WITH),nvidia)\nCC = nvcc\nendif\n\
                    app: k.o\n\t$(CC) $^ -o $@\n%.o: %.cu\n\t$(CC) -c $< -o $@\n";
    let log = migrate_clean(&[("Makefile", makefile), ("k.cu", "cuda")]).make(&[]);
    log.check("k.cpp", "icpx -fsycl");
}
