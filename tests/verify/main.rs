//! `verify` passes what works and fails what does not.
//!
//! Where the compiler is not the point, a stand-in takes its place, whose "C++" is shell.

mod real;
mod stand_in;
mod untouched;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

const STAND_IN: &str = r##"
[ "$1" = --version ] && echo stand-in && exit
echo "$*" >> "${0%/*}/calls"
for word; do
  [ "$last" = -o ] && out=$word
  case $last:$word in -o:*) ;; *.cpp | *.cu | *.o) inputs="$inputs $word" ;; esac
  last=$word
done
{ echo '#!/bin/sh'; echo "# $*"; cat $inputs; } > "$out" && chmod +x "$out"
case $out in *.o) chmod -x "$out" ;; esac
"##;

const MAKEFILE: &str = "\
CODE = $(subst amd,amdgcn,$(subst nvidia,nvptx64,$(subst cpu,spir64,$(CUPORT_TARGETS))))
app: main.cpp
\t$(CUPORT_LAUNCHER) $(CUPORT_CXX) $(CODE) $(CUPORT_FLAGS) main.cpp -o $@
";

/// A folder of projects, with its own compiler, toolchain folder and builds.
struct Scene(TempDir);

struct Outcome {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Outcome {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{}", self.stderr))
    }

    /// The exit status, and the status of each target of the first project.
    fn summary(&self) -> (i32, String) {
        let targets = self.json()[0]["targets"].as_array().unwrap().clone();
        let statuses: Vec<_> = targets.iter().flat_map(|t| t["status"].as_str()).collect();
        (self.code, statuses.join(" "))
    }

    fn target(&self) -> Value {
        self.json()[0]["targets"][0].clone()
    }
}

impl Scene {
    fn new(files: &[(&str, &str)]) -> Scene {
        let scene = Scene(TempDir::new().unwrap());
        scene.script("tools/bin/icpx", STAND_IN);
        scene.script(
            "tools/bin/sycl-ls",
            "echo '[opencl:cpu][opencl:0] Test CPU'",
        );
        scene.script("tools/bin/ptxas", "");
        scene.write("tools/nvvm/libdevice/libdevice.10.bc", "");
        scene.write("tools/lib/amdgcn/bitcode/ocml.bc", "");
        files
            .iter()
            .for_each(|(name, text)| scene.write(name, text));
        scene
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// A child writes it: a file that this process has open for writing may leak into another
    /// test's fork, and can then not be run.
    fn script(&self, name: &str, text: &str) {
        self.write(&format!("{name}.txt"), &format!("#!/bin/sh\n{text}\n"));
        let (from, to) = (self.path(&format!("{name}.txt")), self.path(name));
        assert!(
            Command::new("cp")
                .args([&from, &to])
                .status()
                .unwrap()
                .success()
        );
        fs::set_permissions(to, fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cuport"));
        command
            .args(shlex::split(line).unwrap())
            .current_dir(self.path(""))
            .env("XDG_CACHE_HOME", self.path("cache"));
        command
    }

    fn with_stand_in(&self, line: &str) -> Command {
        let mut command = self.command(line);
        let path = format!("{}:/usr/bin:/bin", self.path("tools/bin").display());
        command
            .env("PATH", path)
            .env("CUPORT_TOOLCHAIN", self.path("none"));
        command
    }

    fn cuport(&self, line: &str) -> Outcome {
        finish(&mut self.with_stand_in(line))
    }

    fn verify(&self, line: &str) -> Outcome {
        self.cuport(&format!("verify --format json {line}"))
    }

    fn verify_really(&self, line: &str) -> Outcome {
        let installed = finish(&mut self.command("toolchain install"));
        assert_eq!(installed.code, 0, "{}", installed.stderr);
        finish(&mut self.command(&format!("verify {line}")))
    }

    fn calls(&self) -> String {
        fs::read_to_string(self.path("tools/bin/calls")).unwrap_or_default()
    }
}

fn finish(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    Outcome {
        code: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

fn assert_ends(pid_file: &Path) {
    let pid = fs::read_to_string(pid_file).unwrap();
    let is_running = || {
        let stat = fs::read_to_string(format!("/proc/{}/stat", pid.trim()));
        stat.is_ok_and(|stat| !stat.contains(") Z "))
    };
    wait_until(|| !is_running());
}

fn wait_until(holds: impl Fn() -> bool) {
    for _ in 0..1200 {
        if holds() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    panic!("it never happened");
}
