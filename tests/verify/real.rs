//! With the real compiler, on sources that leave out `sycl.hpp` and so compile in a second.

use serde_json::json;

use super::{Scene, finish};

#[test]
fn an_error_that_only_amd_sees_fails_amd_alone() {
    let source = "#ifdef __AMDGCN__\nint wrong = missing;\n#endif\nint main() {}\n";
    let scene = Scene::new(&[("app/main.cpp", source)]);
    let all = scene.verify_really("app --format json");
    assert_eq!(all.summary(), (1, "built built built build-failed".into()));
    let expected = json!([{
        "message": "use of undeclared identifier 'missing'",
        "file": scene.path("app/main.cpp"), "line": 2, "column": 13,
        "original": null,
        "targets": ["amd"],
    }]);
    assert_eq!(all.json()[0]["errors"], expected);
    assert_eq!(scene.verify_really("app --target amd").code, 1);
    assert_eq!(scene.verify_really("app --target nvidia").code, 0);
}

#[test]
fn an_error_is_shown_once_and_at_its_line_in_the_original() {
    let source = "// Two lines\n// of comment.\nint main() { return missing; }\n";
    let scene = Scene::new(&[("cuda/main.cpp", source)]);
    assert_eq!(scene.cuport("migrate cuda -o app").code, 0);
    let migrated = std::fs::read_to_string(scene.path("app/main.cpp")).unwrap();
    scene.write("app/main.cpp", &format!("// Added by hand.\n{migrated}"));
    let line = migrated.lines().count() + 1;

    let outcome = scene.verify_really("app");
    assert_eq!(outcome.code, 1);
    let error = format!(
        "error [cpu,intel,nvidia,amd]: use of undeclared identifier 'missing'
    at app/main.cpp:{line}:21
     | int main() {{ return missing; }}
  from cuda/main.cpp:3
"
    );
    assert!(outcome.stdout.contains(&error), "{}", outcome.stdout);
    assert_eq!(outcome.stdout.matches("error [").count(), 1);
    assert!(outcome.stdout.ends_with("failed though reported clean\n"));
}

#[test]
fn migrating_with_verify_fails_at_the_original_s_line() {
    let scene = Scene::new(&[("cuda/main.cpp", "\nint main() { return missing; }\n")]);
    assert_eq!(finish(&mut scene.command("toolchain install")).code, 0);
    let outcome = finish(&mut scene.command("migrate cuda -o app --verify"));
    assert_eq!(outcome.code, 1);
    assert!(
        outcome.stdout.contains("  from cuda/main.cpp:2\n"),
        "{}",
        outcome.stdout
    );
}

#[test]
fn nvidia_s_code_has_fast_roots_where_asked_for_and_unrolls_strided_loops() {
    let source = r#"
#include <cmath>
template <class Name, class F> [[clang::sycl_kernel]] void kernel(const F& f) { f(); }
void launch(float* p, int n, int step) {
  kernel<class name>([=] {
    float sum = 0;
    for (int i = 0; i < n; i += step) sum += p[i];
    *p = sqrtf(sum);
  });
}
int main() {}
"#;
    let scene = Scene::new(&[("app/main.cpp", source)]);
    let ptx = |name: &str, flags: &str| {
        let folder = scene.path(name);
        std::fs::create_dir(&folder).unwrap();
        let flags = format!("{flags} -save-offload-code={}", folder.display());
        let outcome = scene.verify_really(&format!("app --target nvidia --flags '{flags}'"));
        assert_eq!(outcome.code, 0, "{}", outcome.stdout);
        let files = folder.read_dir().unwrap().map(|file| file.unwrap().path());
        String::from_iter(files.flat_map(std::fs::read_to_string))
    };
    let exact = ptx("exact", "");
    assert!(
        exact.contains("sqrt.rn.f32") && exact.matches("ld.global").count() > 4,
        "{exact}"
    );
    let fast = ptx("fast", cuport::build::compiler_flags::FAST_MATH.flags);
    assert!(
        fast.contains("sqrt.approx") && !fast.contains("sqrt.rn"),
        "{fast}"
    );
}

#[test]
fn a_link_error_fails() {
    let scene = Scene::new(&[("app/main.cpp", "int f();\nint main() { return f(); }\n")]);
    let outcome = scene.verify_really("app --target cpu --format json");
    assert_eq!(outcome.summary(), (1, "build-failed".into()));
    let message = &outcome.json()[0]["errors"][0]["message"];
    assert_eq!(message, "undefined reference to `f()'");
}

#[test]
fn a_device_function_that_only_the_host_has_fails_though_it_links() {
    let source = r#"
extern "C" __attribute__((sycl_device)) int getpid();
template <class Name, class F> [[clang::sycl_kernel]] void kernel(const F& f) { f(); }
void launch(int* p) { kernel<class name>([=] { *p = getpid(); }); }
int main() {}
"#;
    let scene = Scene::new(&[("app/main.cpp", source)]);
    let outcome = scene.verify_really("app --target cpu --format json");
    assert_eq!(outcome.summary(), (1, "build-failed".into()));
    assert_eq!(outcome.target()["reason"], "device code is incomplete");
    assert!(outcome.stdout.contains("device code calls `getpid`"));
}

#[test]
fn without_a_build_file_c_stays_c_and_included_sources_are_not_built_twice() {
    let main = r#"
#include <cstdio>
#include "part.cpp"
#include "twice.h"
int main() { std::printf("%d\n", twice(part()) + OFFSET); }
"#;
    let scene = Scene::new(&[
        ("my app/main.cpp", main),
        ("my app/part.cpp", "int part() { return 20; }\n"),
        ("my app/include/twice.h", "extern \"C\" int twice(int);\n"),
        ("my app/twice.c", "int twice(int new) { return 2 * new; }\n"),
    ]);
    let outcome = scene.verify_really("'my app' --target cpu --run -D OFFSET=2 --format json");
    assert_eq!(outcome.summary(), (0, "ran".into()), "{}", outcome.stdout);
    assert_eq!(outcome.target()["run"]["stdout"], "42\n");
}

#[test]
fn one_folder_of_a_cmake_project_is_built_alone_and_finds_its_data() {
    let top = "\
cmake_minimum_required(VERSION 3.20)
project(all CXX)
add_subdirectory(good)
add_subdirectory(broken)
";
    let good = "\
add_executable(good main.cpp)
target_compile_options(good PRIVATE -fsycl)
target_link_options(good PRIVATE -fsycl)
";
    let main = "#include <cstdio>\nint main() { return !std::fopen(\"data.txt\", \"r\"); }\n";
    let scene = Scene::new(&[
        ("all/CMakeLists.txt", top),
        ("all/good/CMakeLists.txt", good),
        ("all/good/main.cpp", main),
        ("all/good/data.txt", ""),
        (
            "all/broken/CMakeLists.txt",
            "add_executable(broken main.cpp)",
        ),
        ("all/broken/main.cpp", "#error"),
    ]);
    let outcome = scene.verify_really("all/good --root all --target cpu --run --format json");
    assert_eq!(outcome.summary(), (0, "ran".into()), "{}", outcome.stdout);
}

#[test]
fn a_migrated_fixture_matches_on_both_cpu_runtimes() {
    let fixture = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/fixtures/core/atomics-shared-and-global"
    );
    let scene = Scene::new(&[]);
    assert_eq!(finish(scene.command("migrate -o app").arg(fixture)).code, 0);
    assert_eq!(
        finish(&mut scene.command("toolchain install --pocl")).code,
        0
    );
    let line = "app --target cpu,pocl --expect app/expected.txt --exact --format json";
    let outcome = scene.verify_really(line);
    assert_eq!(
        outcome.summary(),
        (0, "matched matched".into()),
        "{}",
        outcome.stdout
    );
    let device = outcome.json()[0]["targets"][1]["run"]["device"].to_string();
    assert!(device.contains("Portable Computing Language"));
}

#[test]
fn projects_build_against_a_shared_package() {
    let source = "int main() { return __CUDACC_VER_MAJOR__ - 13; }\n";
    let cmake =
        "cmake_minimum_required(VERSION 3.20)\nproject(p CXX CUDA)\nadd_executable(app a.cu)\n";
    let scene = Scene::new(&[
        ("plain/a.cu", source),
        ("make/a.cu", source),
        ("make/Makefile", "app: a.cu\n\tnvcc a.cu -o app\n"),
        ("cmake/a.cu", source),
        ("cmake/CMakeLists.txt", cmake),
    ]);
    for name in ["plain", "make", "cmake"] {
        let migrate = format!("migrate {name} -o out/{name} --package shared");
        assert_eq!(scene.cuport(&migrate).code, 0);
        assert!(
            !scene
                .path(&format!("out/{name}/cuport/version.hpp"))
                .exists()
        );
        let outcome = scene.verify_really(&format!("out/{name} --target cpu"));
        assert_eq!(outcome.code, 0, "{}", outcome.stdout);
    }
}

#[test]
fn hand_written_sycl_shares_a_stream_with_migrated_code() {
    let scene = Scene::new(&[("cuda/main.cu", include_str!("own_queue.cu"))]);
    assert_eq!(scene.cuport("migrate cuda -o app").code, 0);
    let outcome = scene.verify_really("app --target cpu --run");
    assert_eq!(outcome.code, 0, "{}", outcome.stdout);
}
