//! Runs the kernels of `program/` on PoCL and on lavapipe, from the same inputs as its SYCL form.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::Value;

use crate::launch::{self, Launch};
use crate::sandbox::{Run, Sandbox};

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/export");

/// Where `tests/run` installs an API's driver.
fn prefix(api: &str) -> PathBuf {
    dirs::cache_dir()
        .unwrap()
        .join("cuport/test-tools")
        .join(api)
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    for name in ["kernels.cuh", "main.cu"] {
        let text = fs::read(Path::new(HERE).join("program").join(name)).unwrap();
        sandbox.write(format!("in/{name}"), text);
    }
    sandbox
}

static LAUNCHES: LazyLock<Vec<Launch>> = LazyLock::new(|| {
    let sandbox = sandbox();
    sandbox.migrate().exits(0);
    let run = "verify out --target cpu --build-dir build --run --no-compare --format json";
    let report = sandbox.cuport(run).exits(0).json();
    let target = &report[0]["targets"][0];
    assert_eq!(target["run"]["truncated"], false);
    launch::parse(target["run"]["stdout"].as_str().unwrap())
});

fn compare(api: &str, library: &str, environment: &[(&str, PathBuf)]) {
    let (sandbox, prefix) = (sandbox(), prefix(api));
    sandbox
        .cuport(&format!("export in --to {api} -o kernels"))
        .exits(0);
    let list: Value = serde_json::from_slice(&sandbox.read("kernels/kernels.json")).unwrap();
    let kernels = list["kernels"].as_array().unwrap();
    let mut compiler = sandbox.command("c++", "");
    compiler.arg(format!("{HERE}/hosts/{api}.cpp"));
    compiler.args(["-std=c++17", "-o", "host", library]);
    for (flag, folder) in [("-I", "include"), ("-L", "lib"), ("-Wl,-rpath,", "lib")] {
        compiler.arg(format!("{flag}{}", prefix.join(folder).display()));
    }
    Run::of(&mut compiler).exits(0);

    assert!(kernels.len() >= 30);
    assert_eq!(kernels.len(), LAUNCHES.len());
    let kernel_of = |launch: &Launch| {
        kernels
            .iter()
            .find(|it| it["name"] == *launch.name)
            .unwrap()
    };
    let mut jobs = String::new();
    for launch in LAUNCHES.iter() {
        assert_ne!(
            launch.before, launch.after,
            "{} changes nothing",
            launch.name
        );
        let mut file = format!("kernels/{}", kernel_of(launch)["file"].as_str().unwrap());
        if api == "vulkan" {
            let binary = format!("{file}.spv");
            let flags = ["-V", "--target-env", "vulkan1.1", "-o", &binary, &file];
            sandbox.run("glslangValidator", &flags).exits(0);
            file = binary;
        }
        jobs += &launch.job(kernel_of(launch), &file);
    }
    sandbox.write("jobs", jobs);
    let mut host = sandbox.command("./host", "");
    host.stdin(fs::File::open(sandbox.path("jobs")).unwrap());
    host.env("XDG_CACHE_HOME", sandbox.path("cache"))
        .env_remove("OCL_ICD_FILENAMES");
    host.envs(environment.iter().cloned());
    let printed = Run::of(&mut host).exits(0).text();
    assert_eq!(printed.lines().count(), LAUNCHES.len());
    let differences = |(launch, line): (&Launch, &str)| launch.differences(kernel_of(launch), line);
    let found: Vec<String> = LAUNCHES
        .iter()
        .zip(printed.lines())
        .flat_map(differences)
        .collect();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn opencl_c_gives_the_buffers_that_sycl_gives() {
    let vendors = prefix("opencl").join("etc/OpenCL/vendors");
    compare("opencl", "-lOpenCL", &[("OCL_ICD_VENDORS", vendors)]);
}

#[test]
fn glsl_gives_the_buffers_that_sycl_gives() {
    let drivers = prefix("vulkan").join("share/vulkan/icd.d");
    compare("vulkan", "-lvulkan", &[("VK_DRIVER_FILES", drivers)]);
}
