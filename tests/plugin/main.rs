//! The run-time plug-ins, between the real SYCL runtime and a stand-in for each vendor's driver.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use cuport::build::compiler_flags;
use cuport::verify::toolchain;

const VENDORS: [&str; 2] = ["NVIDIA", "AMD"];

fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}\n{errors}");
    String::from_utf8(output.stdout).unwrap()
}

fn cuport() -> Command {
    Command::new(env!("CARGO_BIN_EXE_cuport"))
}

/// Holds `program`, and a folder with each vendor's stand-in.
static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    succeeds(cuport().args(["toolchain", "install"]));
    let prefix = toolchain::folder().unwrap();
    let built = Path::new(env!("CARGO_TARGET_TMPDIR")).join("plugin");
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/plugin");
    for (vendor, library) in VENDORS.iter().zip(["libcuda.so.1", "libamdhip64.so.6"]) {
        fs::create_dir_all(built.join(vendor)).unwrap();
        succeeds(
            Command::new("c++")
                .args(["-std=c++17", "-shared", "-fPIC", "-w", "-idirafter"])
                .arg(prefix.join("targets/x86_64-linux/include"))
                .args([
                    format!("-DCUPORT_{vendor}"),
                    format!("-Wl,-soname,{library}"),
                ])
                .arg(sources.join("driver.cpp"))
                .arg("-o")
                .arg(built.join(vendor).join(library)),
        );
    }
    let at = prefix.display();
    succeeds(
        Command::new(prefix.join("bin/icpx"))
            .args(["-fsycl", "-std=c++20", "-O1"])
            .arg("-fno-sycl-dead-args-optimization")
            .arg("-fsycl-targets=nvidia_gpu_sm_86,amd_gpu_gfx90a")
            .arg(format!("--cuda-path={at}"))
            .arg(format!("--rocm-device-lib-path={at}/lib/amdgcn/bitcode"))
            .arg(format!("-Wl,-rpath,{at}/lib"))
            .arg(sources.join("program.cpp"))
            .arg("-o")
            .arg(built.join("program")),
    );
    built
});

/// Leaves a command no GPU but those of one vendor's stand-in. All plug-ins are still loaded, so
/// calls take the loader's way through each handle.
fn with_driver<'a>(command: &'a mut Command, vendor: &str) -> &'a mut Command {
    let hidden = match vendor {
        "NVIDIA" => "HIP_VISIBLE_DEVICES",
        _ => "CUDA_VISIBLE_DEVICES",
    };
    command
        .env("LD_LIBRARY_PATH", BUILT.join(vendor))
        .env(hidden, "-1")
        .env_remove("ONEAPI_DEVICE_SELECTOR")
        .env_remove("CUPORT_GPUS")
}

struct Scene {
    printed: String,
    /// The plug-in's lines on standard error, without their prefix.
    said: Vec<String>,
    calls: String,
}

impl Scene {
    /// The program must end normally, whatever fails.
    fn play(vendor: &str, scene: &str, settings: &[(&str, &str)]) -> Scene {
        let log = tempfile::NamedTempFile::new().unwrap();
        let mut program = Command::new(BUILT.join("program"));
        with_driver(program.arg(scene), vendor).env("STAND_IN_LOG", log.path());
        let output = program.envs(settings.iter().copied()).output().unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{vendor} {scene}: {errors}");
        let prefix = format!("cuport's {vendor} plug-in: ");
        let said = errors.lines().filter_map(|line| line.strip_prefix(&prefix));
        Scene {
            printed: String::from_utf8(output.stdout).unwrap(),
            said: said.map(String::from).collect(),
            calls: fs::read_to_string(log).unwrap() + "\n",
        }
    }

    /// Plays it for each vendor, and checks what it prints and what the plug-in says.
    #[track_caller]
    fn expect(scene: &str, settings: &[(&str, &str)], printed: &str, said: &[&str]) -> [Scene; 2] {
        VENDORS.map(|vendor| {
            let played = Scene::play(vendor, scene, settings);
            assert_eq!(played.printed, printed, "{vendor}: {:?}", played.said);
            assert_eq!(played.said.len(), said.len(), "{:?}", played.said);
            for (line, start) in played.said.iter().zip(said) {
                assert!(line.starts_with(start), "{vendor}: {line}");
            }
            played
        })
    }

    fn count(&self, text: &str) -> usize {
        self.calls.matches(text).count()
    }

    #[track_caller]
    fn has(&self, texts: &[&str]) {
        for text in texts {
            assert!(self.calls.contains(text), "`{text}` in {}", self.calls);
        }
    }
}

#[test]
fn a_device_reports_what_the_driver_knows_and_listing_it_makes_no_context() {
    let [nvidia, amd] = VENDORS.map(|vendor| Scene::play(vendor, "device", &[]).printed);
    let line = |version: &str, local: u32, warp: u32| {
        format!(
            "Stand-in 0 {version} units=10 megahertz=1500 local={local} cache=4194304 warp={warp} \
             free=536870912 bus=384\n11111100"
        )
    };
    assert_eq!(nvidia, line("8.6", 227 << 10, 32));
    assert_eq!(amd, line("gfx90a:sramecc+:xnack-", 64 << 10, 64));
    for listed in Scene::expect("count", &[("STAND_IN_GPUS", "3")], "3", &[]) {
        assert_eq!(listed.count("PrimaryCtxRetain"), 0);
    }
}

#[test]
fn memory_is_allocated_filled_copied_and_freed() {
    let printed = "0123 0 .abcabcabcabcabc1234567812345678.xy.zw..";
    for played in Scene::expect("memory", &[], printed, &[]) {
        played.has(&["MemPrefetchAsync 64 to 0", "MemAdvise read-mostly"]);
        assert_eq!(
            ["MemFree\n", "MemFreeHost"].map(|it| played.count(it)),
            [2, 1]
        );
    }
    Scene::expect("buffers", &[], "99 1 2 3 4 -1 -2 7 8 -3 -4 11 ", &[]);
}

#[test]
fn launches_reach_the_driver_with_their_shape_and_up_to_32_kb_of_arguments() {
    for played in Scene::expect("launches", &[], "5 6 77 7", &[]) {
        played.has(&[
            "store_kernel grid=2,1,1 block=32,1,1 shared=0",
            "tall_kernel grid=16,32768,1 block=64,4,1",
            "LaunchCooperativeKernel _ZTSZ8launchesvE12whole_kernel grid=10,1,1 block=64,1,1",
            "ModuleGetGlobal _ZL7counter",
        ]);
    }
    let said =
        ["a launch has 1024 threads in a block, and its kernel's registers or bounds allow 512"];
    Scene::expect("too-wide", &[], "threw", &said);
}

#[test]
fn local_accessors_are_aligned_and_may_pass_the_default_limit() {
    let said = ["a launch needs 241152 bytes of shared memory"];
    for played in Scene::expect("local", &[], "0+8 0+16 threw", &said) {
        played.has(&["shared=48\n", "shared=56024\n"]);
    }
}

#[test]
fn queues_follow_each_other_and_events_tell_the_time() {
    for played in Scene::expect("order", &[], "1000000 3000000000", &[]) {
        played.has(&["flags=1 priority=0", "flags=1 priority=-5"]);
        assert_eq!(played.count("StreamWaitEvent"), 1);
        // Of its 3,000 ordinary launches, none makes an event or asks the driver about its kernel.
        assert!(played.count("EventCreate") + played.count("FuncGetAttribute") < 20);
    }
}

#[test]
fn a_graph_keeps_each_launch_s_arguments_and_runs_when_launched() {
    Scene::expect("graph", &[], "1 2 0 8", &[]);
}

#[test]
fn native_handles_are_given_and_taken() {
    Scene::expect("native", &[], "native handles", &[]);
    let asked = Scene::play("NVIDIA", "native-device", &[]);
    assert_eq!((&*asked.printed, asked.count("PrimaryCtxRetain")), ("0", 1));
}

#[test]
fn each_device_gets_its_own_code_and_memory() {
    let printed = "10 Stand-in 0 Stand-in 1 ";
    for played in Scene::expect("peers", &[("STAND_IN_GPUS", "2")], printed, &[]) {
        played.has(&["CtxEnablePeerAccess 1 to 0"]);
        assert_eq!(played.count("ModuleLoadData"), 2);
    }
}

#[test]
fn a_gpu_that_gets_no_work_is_left_alone() {
    for played in Scene::expect("last-of-all", &[("STAND_IN_GPUS", "3")], "111", &[]) {
        assert_eq!(played.count("PrimaryCtxRetain"), 1);
    }
}

#[test]
fn each_failure_is_named_once_and_crashes_nothing() {
    let fault = "a kernel has failed: the stand-in's text (error 700)";
    let no_code = "this program has no code for the Stand-in 0; build it with CUPORT_";
    for (failure, printed, said) in [
        ("StreamSynchronize=700", "failed, threw", fault),
        ("LaunchKernel=700", "threw", fault),
        ("ModuleLoadData=209", "threw", no_code),
        ("ModuleLoadData=222", "threw", "the driver ("),
        ("Init=803", "threw", "starting the driver failed"),
    ] {
        let [nvidia, amd] = Scene::expect(
            "one-launch",
            &[("STAND_IN_FAIL", failure)],
            printed,
            &[said],
        );
        if failure.starts_with("ModuleLoadData") {
            assert!(nvidia.said[0].ends_with(" CUPORT_NVIDIA_ARCH=sm_86"));
            assert!(amd.said[0].ends_with(" CUPORT_AMD_ARCH=gfx90a"));
        }
    }
    let full =
        "the GPU is out of memory: 1099511627776 bytes were asked for, and 536870912 are free";
    Scene::expect("too-much", &[], "1", &[full]);
    let unsupported =
        "unsupported: pitched, stream-ordered and exportable allocations (urEnqueueUSM";
    Scene::expect("unsupported", &[], "threw", &[unsupported]);
}

#[test]
fn without_a_usable_driver_there_is_no_device() {
    let too_old = [("STAND_IN_VERSION", "5")];
    Scene::expect("count", &too_old, "0", &["the driver is too old ("]);
    // Machines without such a GPU hear nothing of it, unless they ask.
    let asked = ("ONEAPI_DEVICE_SELECTOR", "cuda:*;hip:*");
    for (failure, said) in [
        ("Init=34", "no driver was found; install "),
        ("Init=100", "the driver finds no GPU"),
    ] {
        Scene::expect("count", &[("STAND_IN_FAIL", failure)], "0", &[]);
        Scene::expect("count", &[("STAND_IN_FAIL", failure), asked], "0", &[said]);
    }
}

#[test]
fn the_toolchain_says_which_gpu_runs_or_what_it_lacks() {
    let show = |version: &str| {
        let mut show = cuport();
        show.args(["toolchain", "show", "--compiler"]);
        show.arg(toolchain::folder().unwrap().join("bin/icpx"));
        succeeds(with_driver(&mut show, "NVIDIA").env("STAND_IN_VERSION", version))
    };
    let current = "nvidia     yes     yes   cuport's NVIDIA plug-in, Stand-in 0 8.6 [CUDA 13.0]\n";
    assert!(show("13").contains(current), "{}", show("13"));
    let old = "nvidia     yes     no    the driver is too old (CUDA 11.0); install NVIDIA's driver";
    assert!(show("11").contains(old), "{}", show("11"));
}

#[test]
fn plain_make_and_cmake_build_for_the_gpu_that_is_there() {
    let folder = tempfile::tempdir().unwrap();
    let lists =
        "cmake_minimum_required(VERSION 3.20)\nproject(app CUDA)\nadd_executable(app k.cu)\n";
    let source = "__global__ void k() {}\nint main() { k<<<3, 5>>>(); }\n";
    fs::create_dir(folder.path().join("cuda")).unwrap();
    for (name, text) in [
        ("Makefile", "app: k.cu\n\tnvcc k.cu -o app\n"),
        ("CMakeLists.txt", lists),
        ("k.cu", source),
    ] {
        fs::write(folder.path().join("cuda").join(name), text).unwrap();
    }
    succeeds(
        cuport()
            .args(["migrate", "cuda", "-o", "out"])
            .current_dir(&folder),
    );
    let shell = |vendor: &str, script: &str| {
        let mut shell = Command::new("sh");
        let script = format!("eval \"$(\"$0\" toolchain env)\" && {script}");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_cuport")]);
        succeeds(with_driver(&mut shell, vendor).current_dir(folder.path().join("out")))
    };

    let run = "STAND_IN_LOG=/dev/stdout ./app 2>&1";
    let built = shell("NVIDIA", &format!("make && {run}"));
    assert!(
        built.contains(" -fsycl-targets=nvidia_gpu_sm_86,spir64 "),
        "{built}"
    );
    assert!(
        built.contains("grid=3,1,1 block=5,1,1") && !built.contains("no code"),
        "{built}"
    );
    let elsewhere = shell("AMD", "./app 2>&1");
    assert_eq!(
        elsewhere,
        "This program has no code for Stand-in 0. Build it with its vendor in CUPORT_TARGETS.\n"
    );

    let configure = "CXX=icpx cmake -B build -G 'Unix Makefiles' >&2 && cat build/CMakeFiles/app.dir/flags.make";
    assert!(shell("AMD", configure).contains("-fsycl-targets=spir64,amd_gpu_gfx90a "));
    let again = shell("AMD", &format!("CUPORT_TARGETS=nvidia {configure}"));
    assert!(
        again.contains("-fsycl-targets=nvidia_gpu_sm_90 "),
        "{again}"
    );
}

/// Builds a program beside this file with the support headers, for NVIDIA. Gives its folder.
fn build_migrated(name: &str) -> PathBuf {
    let (prefix, folder) = (toolchain::folder().unwrap(), BUILT.join(name));
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    succeeds(
        Command::new(prefix.join("bin/icpx"))
            .args(compiler_flags::common().split_whitespace())
            .args(compiler_flags::NVIDIA.flags.split_whitespace())
            .args([
                "-fsycl-targets=nvidia_gpu_sm_86",
                "-fsycl-dump-device-code=.",
            ])
            .arg(format!("--cuda-path={}", prefix.display()))
            .arg(format!("-Wl,-rpath,{}/lib", prefix.display()))
            .args(["sycl", "common"].map(|it| format!("-I{}/rules/{it}/include", root.display())))
            .arg(root.join(format!("tests/plugin/{name}.cpp")))
            .current_dir(&folder),
    );
    folder
}

#[test]
fn a_library_s_work_keeps_its_stream_busy_and_is_waited_for() {
    let folder = build_migrated("native_work");
    for vendor in VENDORS {
        let (mut program, log) = (Command::new(folder.join("a.out")), folder.join(vendor));
        with_driver(&mut program, vendor).env("STAND_IN_LOG", &log);
        assert_eq!(succeeds(&mut program), "600 ".repeat(8), "{vendor}");
        let calls = fs::read_to_string(log).unwrap();
        let steps = Vec::from_iter(calls.split("GetErrorString").skip(1).step_by(2));
        let needed = [
            "StreamWaitEvent",
            "EventRecord",
            "EventRecord",
            "StreamSynchronize",
        ];
        assert_eq!(steps.len(), 2 * needed.len());
        for (at, step) in steps.iter().enumerate() {
            assert!(step.contains(needed[at / 2]), "{vendor}, step {at}:{step}");
        }
    }
}

#[test]
fn migrated_launches_keep_their_arguments_and_order_and_read_in_place() {
    let folder = build_migrated("launches");
    let files = fs::read_dir(&folder).unwrap().map(|it| it.unwrap().path());
    let listings = files.filter(|it| it.extension().is_some_and(|it| it == "s"));
    let ptx: String = listings.map(|it| fs::read_to_string(it).unwrap()).collect();
    assert!(ptx.contains("ld.global.nc") && !ptx.contains("st.local"));

    let mut program = Command::new(folder.join("a.out"));
    let log = folder.join("calls");
    let printed = succeeds(with_driver(&mut program, "NVIDIA").env("STAND_IN_LOG", &log));
    let expected =
        "1,0xa4,0xb0 2,0xa8,0xb0 3,0xac,0xb0 4,0xa0,0xb0 5 6 7 task 8 9 0 0 0 0 0 0 0 0 ";
    assert_eq!(printed, format!("{expected}status=701"));
    let calls = fs::read_to_string(log).unwrap();
    assert!(calls.contains("grid=3,1,1 block=32,1,1 shared=0") && calls.contains("shared=112"));
    let is_news = |line: &&str| !line.contains("Current") && !line.starts_with("EventCreate");
    let calls = Vec::from_iter(calls.lines().filter(is_news));
    let pairs = calls.windows(2).filter(|it| it[0].contains("grid=2,1,1"));
    let next = Vec::from_iter(pairs.skip(1).map(|it| it[1].trim_end()));
    // Only the short cut hands the driver a launch that cannot run.
    assert_eq!(
        next,
        ["StreamQuery", "StreamQuery", "EventRecord", "LaunchKernel"]
    );
}
