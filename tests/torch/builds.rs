//! The files that build extensions.

use crate::sandbox::{KERNEL, Sandbox};
use crate::{SETUP, findings, migrate};

#[test]
fn each_way_to_import_the_module_leads_to_ours() {
    let forms = [
        (
            "from torch.utils.cpp_extension import *",
            "from cuport.cpp_extension import *",
        ),
        (
            "from torch.utils import cpp_extension as e",
            "from cuport import cpp_extension as e",
        ),
        (
            "import torch.utils.cpp_extension as e",
            "import cuport.cpp_extension as e",
        ),
        (
            "from torch.utils import data, cpp_extension",
            "; from cuport import cpp_extension",
        ),
        (
            "import torch\nx = torch.utils.cpp_extension.load",
            "import cuport.cpp_extension\nx = cuport.cpp_extension.load",
        ),
        (
            "def f():\n\tfrom torch.utils.cpp_extension import load",
            "cuport/\ndef f():\n\tfrom cuport.cpp",
        ),
    ];
    for (before, after) in forms {
        let text = format!("\"\"\"About.\"\"\"\nfrom __future__ import annotations\n{before}\n");
        let migrated = migrate(&[("ops/make.py", &text)]);
        migrated.finds(&[]);
        migrated.has("ops/make.py", &["annotations\n", "parents[1]", after]);
    }
}

#[test]
fn a_build_s_questions_about_cuda_are_answered_for_it() {
    let asks = "import shutil, torch\nfrom torch import cuda\n\
        a = cuda.is_available() and torch.version.cuda.split('.') and not torch.version.hip\n\
        b = shutil.which('nvcc'), 'cuda'\n";
    let migrated = migrate(&[("setup.py", &format!("{asks}{SETUP}"))]);
    migrated.finds(&[]);
    let answers =
        "sycl_toolkit.is_available() and sycl_toolkit.cuda.split('.') and not sycl_toolkit.hip";
    migrated.has(
        "setup.py",
        &["sycl_toolkit.export()\n", answers, ", 'cuda'\n"],
    );
    assert!(migrated.sandbox.exists("out/k.cu"));
}

#[test]
fn a_prebuilt_wheel_is_not_downloaded() {
    let class =
        "class Cached(bdist_wheel):\n    def run(self):\n        urllib.request.urlretrieve(url)\n";
    let migrated = migrate(&[("setup.py", &format!("{SETUP}{class}"))]);
    migrated.finds(&["setup.py:6 note[build-step]"]);
    migrated.has("setup.py", &["(self):\n        return super().run()  #"]);
}

#[test]
fn the_build_s_folders_and_macros_guide_the_migration() {
    let setup = "import glob, os\nfrom pathlib import Path\n\
        from torch.utils.cpp_extension import CUDAExtension\n\
        here = os.path.dirname(os.path.abspath(__file__))\n\
        flags = ['-O3', f'-DK={size()}']\n\
        CUDAExtension('k', glob.glob(os.path.join(here, 'src', '*.cu')) + ['made.cu'],\n\
        include_dirs=[Path(__file__).parent / 'far/b'], extra_compile_args={'nvcc': flags})\n";
    let source = format!("#include <wait.h>\n{}", KERNEL.replace("= 1;", "= lane();"));
    let migrated = migrate(&[
        ("setup.py", setup),
        ("src/k.cu", &source),
        ("src/wait.h", "__device__ inline int lane() { return 0; }\n"),
        (
            "far/b/wait.h",
            "__device__ inline int lane() { return __shfl_sync(~0u, 1, 0); }\n",
        ),
    ]);
    migrated.finds(&["setup.py:6 error[build-source]"]);
    migrated.has("src/k.cu", &["#pragma push_macro(\"K\")", "cuport::warps"]);
}

#[test]
fn a_file_keeps_its_line_ends_and_is_migrated_once() {
    let package = "\u{feff}x = y.cuda()\r\n";
    let migrated = migrate(&[
        ("setup.py", &SETUP.replace('\n', "\r\n")),
        ("a.py", package),
    ]);
    migrated.has(
        "a.py",
        &["\u{feff}import torch\r\n", "x = y.to(_device())\r\n"],
    );
    migrated.sandbox.cuport("migrate out -o again").exits(0);
    for name in ["setup.py", "a.py", "k.cu"] {
        let [once, twice] =
            ["out", "again"].map(|it| migrated.sandbox.text(&format!("{it}/{name}")));
        assert_eq!(once, twice);
        assert!(
            name == "k.cu" || !once.replace("\r\n", "").contains('\n'),
            "{once:?}"
        );
    }
}

#[test]
fn pyproject_s_command_class_is_ours() {
    let toml =
        "[tool.setuptools.cmdclass]\nbuild_ext = \"torch.utils.cpp_extension.BuildExtension\"\n";
    let migrated = migrate(&[("pyproject.toml", toml)]);
    migrated.finds(&[]);
    migrated.has(
        "pyproject.toml",
        &["\"cuport.cpp_extension.BuildExtension\""],
    );
}

#[test]
fn a_build_that_cannot_link_the_runtime_is_an_error() {
    let source = format!("#include <ATen/ATen.h>\n{KERNEL}");
    let sandbox = Sandbox::new(&[("in/k.cu", &source), ("in/a.py", "x = y.cuda()\n")]);
    assert_eq!(findings(&sandbox), ["k.cu:1 error[build-step]"]);
}

#[test]
fn python_beside_plain_cuda_is_left_alone() {
    let script = "import torch\nx = torch.zeros(1).cuda()\n";
    let sandbox = Sandbox::new(&[("in/k.cu", KERNEL), ("in/a.py", script)]);
    sandbox.migrate().exits(0);
    assert_eq!(sandbox.text("out/a.py"), script);
    assert!(sandbox.exists("out/k.cpp"));
}

#[test]
fn a_package_that_builds_on_import_takes_the_folder_along() {
    let loads = "from torch.utils.cpp_extension import load\nk = load('k', ['k.cu'])\n";
    let setup = "from setuptools import setup\nsetup(name='p', packages=['p', 'p.ops'])\n";
    let asks = "from torch.utils.cpp_extension import CUDA_HOME\n";
    let files = [
        ("setup.py", setup),
        ("p/__init__.py", asks),
        ("p/ops/__init__.py", loads),
    ];
    let migrated = migrate(&files);
    migrated.finds(&[]);
    migrated.has("p/__init__.py", &[asks]);
    migrated.has("p/ops/__init__.py", &["parents[1] / \"_cuport\""]);
    crate::real::shell(
        &migrated.sandbox,
        "pip install --no-build-isolation --no-index -t site ./out",
    )
    .exits(0);
    assert!(
        migrated
            .sandbox
            .exists("site/p/_cuport/cuport/torch/runtime.cpp")
    );
}
