//! Projects that have other back ends, or keep CUDA as one.

use crate::sandbox::{KERNEL, Sandbox, UNKNOWN};

const MAKEFILE: &str = "# Licence\n\napp: k.cu\n\tnvcc k.cu -o app\nname:\n\t@echo $(CURDIR)\n";
const LISTS: &str =
    "cmake_minimum_required(VERSION 3.20)\r\nproject(x CUDA)\r\nadd_library(k k.cu)\r\n";

#[test]
fn beside_keeps_cuda_and_brings_later_changes_across() {
    let sandbox = Sandbox::new(&[
        ("in/Makefile", MAKEFILE),
        ("in/CMakeLists.txt", LISTS),
        ("in/k.cu", KERNEL),
    ]);
    sandbox.cuport("migrate in --beside").exits(0);
    assert_eq!(sandbox.text("in/k.cu"), KERNEL);
    let folder = |option: &str| {
        sandbox
            .shell(&format!("make -s -C in name {option}"))
            .exits(0)
            .text()
    };
    assert!(folder("").ends_with("/in\n") && folder("CUPORT_BACKEND=sycl").ends_with("/in/sycl\n"));
    let builds = [
        "in/Makefile",
        "in/CMakeLists.txt",
        "in/sycl/Makefile",
        "in/sycl/CMakeLists.txt",
    ];
    let first = builds.map(|path| sandbox.text(path));
    assert!(first[1].contains("return()\r\n") && !first[3].contains("CUPORT_BACKEND"));

    sandbox.edit("in/sycl/k.cpp", "Last line", "By hand");
    sandbox.edit("in/k.cu", "First line", "Upstream");
    sandbox.write("in/app", "what the CUDA build made");
    sandbox.cuport("migrate in --beside").exits(0);
    assert!(
        sandbox.holds("in/sycl/k.cpp", "By hand") && sandbox.holds("in/sycl/k.cpp", "Upstream")
    );
    assert!(!sandbox.exists("in/sycl/app") && !sandbox.exists("in/sycl/sycl"));
    assert_eq!(builds.map(|path| sandbox.text(path)), first);
}

#[test]
fn beside_stays_out_of_the_projects_folders_and_searches() {
    let sandbox = Sandbox::new(&[
        ("in/Makefile", MAKEFILE),
        ("in/k.cu", KERNEL),
        ("in/sycl/own.cpp", ""),
    ]);
    sandbox.cuport("migrate in --beside").exits(0);
    assert!(sandbox.exists("in/cuport-sycl/k.cpp") && sandbox.names("in/sycl") == ["own.cpp"]);

    let searches = format!("ALL = $(shell find . -name '*.cpp')\n{MAKEFILE}");
    let sandbox = Sandbox::new(&[("in/Makefile", &searches), ("in/k.cu", KERNEL)]);
    sandbox
        .cuport("migrate in --beside")
        .exits(2)
        .says("would build the copy too");
    assert_eq!(sandbox.text("in/Makefile"), searches);
    sandbox.cuport("migrate in --beside=copy").exits(0);
    assert!(sandbox.holds("in/Makefile", "-C ../copy "));
}

#[test]
fn other_back_ends_sources_stay_byte_for_byte() {
    let shared = "#ifdef LIB_FOR_CUDA\n#include <cuda_fp16.h>\n#endif\n";
    let others = [
        (
            "hip/k.cu",
            "#include \"../hip/port.h\"\n__global__ void k() { cudaOnlyInName(threadIdx.x); }\n",
        ),
        (
            "hip/port.h",
            "#ifndef PORT_H\n#define PORT_H\n#include <hip/hip_runtime.h>\n#endif\n",
        ),
        (
            "sycl/k.cpp",
            "#include <sycl/sycl.hpp>\n#include \"../shared.h\"\nauto x = make_half2(1, 2);\n",
        ),
        (
            "cpu/k.c",
            "#include \"../shared.h\"\n#if __CUDACC_VER_MAJOR__\n#endif\n",
        ),
    ];
    let cuda = format!("#define LIB_FOR_CUDA\n#include \"shared.h\"\n{KERNEL}");
    let sandbox = Sandbox::new(&[("in/k.cu", &cuda), ("in/shared.h", shared)]);
    others
        .iter()
        .for_each(|(path, text)| sandbox.write(format!("in/{path}"), text));
    sandbox.migrate().exits(0);
    for (path, text) in others {
        assert_eq!(sandbox.text(&format!("out/{path}")), text);
    }
    assert!(sandbox.exists("out/k.cpp"));
}

#[test]
fn a_header_in_another_back_ends_folder_is_migrated_where_cuda_includes_it() {
    let sandbox = Sandbox::new(&[
        ("in/a/util.h", ""),
        ("in/cuda/Makefile", "app: k.cu\n\tnvcc -I../sycl k.cu\n"),
        ("in/cuda/k.cu", &format!("#include \"util.h\"\n{KERNEL}")),
        (
            "in/sycl/k.cpp",
            "#include <sycl/sycl.hpp>\n#include \"util.h\"\n",
        ),
        ("in/sycl/util.h", "#define WAIT() cudaDeviceSynchronize()\n"),
    ]);
    sandbox.migrate().exits(0);
    assert!(sandbox.holds("out/sycl/util.h", "cuport::"));
}

#[test]
fn errors_in_options_are_counted_apart() {
    let makefile =
        "S = k.cu\nifdef MORE\nS += more.cu\nF = -DWITH_MORE\nendif\napp:\n\tnvcc $(F) $(S)\n";
    let kernel = format!("{UNKNOWN}#if defined(WITH_MORE)\nint x = cudaNoSuchName;\n#endif\n");
    let sandbox = Sandbox::new(&[
        ("in/Makefile", makefile),
        ("in/k.cu", &kernel),
        ("in/more.cu", UNKNOWN),
    ]);
    let run = sandbox.cuport("check in").exits(1);
    run.says("In options that are off by default: 2 errors. In the default build: 1 error.");
}

#[test]
fn a_record_of_the_build_settles_an_unknown_compiler() {
    let makefile =
        "GPUCC := $(shell sh site.sh)\napp: k.cu\n\t$(GPUCC) -c k.cu\n\tg++ k.o -o app\n";
    let sandbox = Sandbox::new(&[
        ("in/Makefile", makefile),
        ("in/site.sh", "echo nvcc"),
        ("in/k.cu", KERNEL),
    ]);
    sandbox.cuport("check in").exits(1);
    let record = sandbox
        .cuport("verify in --record --build-dir builds")
        .exits(0);
    assert_eq!(sandbox.names("in"), ["Makefile", "k.cu", "site.sh"]);
    sandbox.write("in/compile_commands.json", &record.stdout);
    sandbox.migrate().exits(0);
    assert!(sandbox.holds("out/Makefile", "\t$(SYCL_NVCC) -c k.cpp\n"));
}

#[test]
fn a_template_keeps_its_placeholders_in_any_style() {
    let code = "__global__ void k_T(T* x) { __shared__ T s[8]; s[0] = threadIdx.x; }\n\
                void run(T* x) { k_T<<<1, 8>>>(x); }\n";
    let migrated = |name: &str, text: &str| {
        let makefile = format!("k.o: k.cu\n\tnvcc -c k.cu\nk.cu: {name}\n\tfill $< > $@\n");
        let sandbox = Sandbox::new(&[("in/Makefile", &makefile), (&format!("in/{name}"), text)]);
        sandbox.migrate().exits(0);
        sandbox.text(&format!("out/{}", name.replace(".cu", ".cpp")))
    };
    let plain = migrated("k.cu.in", &code.replace('T', "Number"));
    assert!(plain.contains("cuport::launch<k_Number>"), "{plain}");
    for style in ["@T@", "${T}", "{{ T }}", "%(T)s"] {
        assert_eq!(
            migrated("k.cu.in", &code.replace('T', style)),
            plain.replace("Number", style)
        );
    }
    let doubled = |text: &str| {
        text.replace('{', "{{")
            .replace('}', "}}")
            .replace("Number", "{T}")
    };
    let script = |code: &str| format!("T = 'int'\nprint(f\"\"\"{}\"\"\")\n", doubled(code));
    assert_eq!(
        migrated("k.py", &script(&code.replace('T', "Number"))),
        script(&plain)
    );
}
