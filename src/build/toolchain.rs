//! What differs between the targets: names, and the files that a migrated build includes.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;

use super::tree::{self, Tree};
use super::{compiler_flags, nvcc};
use crate::rules::Rules;
use crate::source::NewFile;
use crate::source::{Kind, Target};

/// The variables of the included files that start with the target's name.
static OUR_NAMES: LazyLock<Regex> = LazyLock::new(|| {
    let names = "CXX|CC|NVCC|WITH|FLAGS|INCLUDE|INSTEAD_OF|LIBRARIES|FAST_MATH|FOUND|RELOCATABLE|SOURCES|CALLERS";
    super::pattern(&format!(
        r"(?-u:\b)(SYCL|HIP)_(?:(?:{names})(?-u:\b)|FLAGS_|USES_<)"
    ))
});

#[derive(Clone, Copy)]
pub struct Toolchain<'a> {
    pub rules: &'a Rules,
    /// The project has variables of its own that start as ours would.
    long_names: bool,
    /// A program loads what `-ptx` and its kin make.
    pub loads_modules: bool,
}

impl<'a> Toolchain<'a> {
    pub fn new(rules: &'a Rules, tree: &Tree) -> Self {
        let mut toolchain = Toolchain {
            rules,
            long_names: false,
            loads_modules: false,
        };
        let (ours, long) = (
            toolchain.path(""),
            format!("CUPORT_{}_", toolchain.prefix()),
        );
        let texts = || tree.scripts.values().map(|script| &script.text);
        let is_taken = |text: &String| {
            let mut names = OUR_NAMES.captures_iter(text);
            names.any(|it| &it[1] == toolchain.prefix()) || text.contains("CMAKE_SYCL_")
        };
        toolchain.long_names = match texts().any(|text| text.contains(&ours)) {
            true => texts().any(|text| text.contains(&long)),
            false => texts().any(is_taken),
        };
        toolchain
    }

    fn pick<T>(self, sycl: T, hip: T) -> T {
        match self.rules.target {
            Target::Sycl => sycl,
            Target::Hip => hip,
        }
    }

    /// What the variables of the included files start with.
    pub fn prefix(self) -> &'static str {
        match self.long_names {
            true => self.pick("CUPORT_SYCL", "CUPORT_HIP"),
            false => self.pick("SYCL", "HIP"),
        }
    }

    /// The CMake language that `.cu` files are now written in.
    pub fn language(self) -> &'static str {
        self.pick(self.prefix(), "HIP")
    }

    /// That language, as the compiler's `-x` names it.
    pub fn source_language(self) -> &'static str {
        self.pick("c++", "hip")
    }

    /// The flags in place of `--use_fast_math`.
    pub fn fast_math(self) -> &'static str {
        let hip = "-DCUPORT_FAST_MATH -fno-hip-fp32-correctly-rounded-divide-sqrt -fgpu-flush-denormals-to-zero";
        self.pick(compiler_flags::FAST_MATH.flags, hip)
    }

    pub fn extension(self) -> &'static str {
        self.pick("cpp", "hip")
    }

    pub fn header_extension(self) -> &'static str {
        ".hpp"
    }

    /// The oldest C++ that migrated code compiles as.
    pub fn standard(self) -> u32 {
        nvcc::standard(self.rules.target)
    }

    /// A reference to one of the included Make file's variables.
    pub fn make(self, name: &str) -> String {
        format!("$({}_{name})", self.prefix())
    }

    /// The path of the included file with the extension `mk` or `cmake`.
    pub fn path(self, extension: &str) -> String {
        format!("cuport/{}.{extension}", self.rules.target.name())
    }

    pub fn make_file(self, libraries: &BTreeSet<String>) -> NewFile {
        let text = self.pick(
            include_str!("../../rules/sycl/sycl.mk"),
            include_str!("../../rules/hip/hip.mk"),
        );
        let line = |name: &str, flags: &str| format!("{name} = {flags}");
        let text = text.replace(
            "# @rebuild@\n",
            include_str!("../../rules/build/rebuild.mk"),
        );
        let text = with_flags(&text, line);
        self.file("mk", &text, libraries, "$(CUPORT_PREFIX)", line)
    }

    pub fn cmake_file(self, libraries: &BTreeSet<String>) -> NewFile {
        let text = self.pick(
            include_str!("../../rules/sycl/sycl.cmake"),
            include_str!("../../rules/hip/hip.cmake"),
        );
        let text = with_flags(text, |name, flags| {
            format!("set({name} \"{flags}\" CACHE INTERNAL \"\")")
        });
        let line = |name: &str, flags: &str| format!("set({name} {flags})");
        self.file("cmake", &text, libraries, "${CUPORT_PREFIX}", line)
    }

    /// The script with which the included files among `added` find the machine's GPUs.
    pub fn gpu_script(self, added: &[NewFile]) -> Option<NewFile> {
        let path = "cuport/gpus.sh";
        let is_needed = added.iter().any(|file| file.text.contains_str(path));
        is_needed.then(|| NewFile {
            path: path.into(),
            text: compiler_flags::GPU_SCRIPT.into(),
        })
    }

    fn file(
        self,
        extension: &str,
        template: &str,
        keys: &BTreeSet<String>,
        prefix: &str,
        line: impl Fn(&str, &str) -> String,
    ) -> NewFile {
        let mut table = String::new();
        for (key, library) in self
            .rules
            .libraries
            .iter()
            .filter(|(key, _)| keys.contains(*key))
        {
            table += &format!("# {}\n", library.title);
            for (step, flags) in [("COMPILE", &library.compile), ("LINK", &library.link)] {
                if !flags.is_empty() {
                    let flags = flags.join(" ").replace("$PREFIX", prefix);
                    table += &(line(&format!("CUPORT_{step}_{key}"), &flags) + "\n");
                }
            }
        }
        let used = Vec::from_iter(keys.iter().map(|key| format!("USES_{key}"))).join(" ");
        let parts = [
            ("# @libraries@\n", &*table),
            ("# @root@\n", include_str!("../../rules/build/root.mk")),
            ("# @driver@\n", include_str!("../../rules/build/driver.mk")),
            (
                "# @language@\n",
                include_str!("../../rules/build/language.cmake"),
            ),
            ("@PREFIX@", self.prefix()),
            ("@target@", self.rules.target.name()),
            ("@used@", &used),
            ("@fast-math@", self.fast_math()),
        ];
        let named =
            OUR_NAMES.replace_all(template, if self.long_names { "CUPORT_$0" } else { "$0" });
        let text = (parts.iter()).fold(named.into_owned(), |text, (mark, part)| {
            text.replace(mark, part)
        });
        NewFile {
            path: self.path(extension).into(),
            text: text.into_bytes(),
        }
    }

    fn library_flags(self, keys: &BTreeSet<String>, link: bool) -> Vec<&'a str> {
        let mut flags = Vec::new();
        for library in keys.iter().filter_map(|key| self.rules.libraries.get(key)) {
            let own = if link {
                &library.link
            } else {
                &library.compile
            };
            flags.retain(|flag| !own.iter().any(|again| again == flag));
            flags.extend(own.iter().map(String::as_str));
        }
        flags
    }

    /// The compiler, with the flags that every migrated source needs when built in the root.
    pub fn compiler(self, libraries: &BTreeSet<String>) -> String {
        let (common, link) = (compiler_flags::common(), compiler_flags::LINK.flags);
        let sycl = format!("icpx {common} {link} -I.");
        let mut words = vec![self.pick(&*sycl, "hipcc -std=c++17 -O2 -I.")];
        words.extend(self.library_flags(libraries, false));
        words.join(" ")
    }

    pub fn link_flags(self, libraries: &BTreeSet<String>) -> String {
        let flags = self.library_flags(libraries, true);
        flags.iter().map(|flag| format!(" {flag}")).collect()
    }
}

/// Fills in the compiler's flags and default architectures. `line` sets a variable.
fn with_flags(template: &str, line: impl Fn(&str, &str) -> String) -> String {
    let define = |group: compiler_flags::Group| {
        let name = format!("cuport_{}", group.name);
        format!("# {}\n{}\n", group.reason, line(&name, group.flags))
    };
    template
        .replace("# @flags@\n", &compiler_flags::GROUPS.map(define).concat())
        .replace("@nvidia_arch@", compiler_flags::NVIDIA_ARCH)
        .replace("@amd_arch@", compiler_flags::AMD_ARCH)
}

/// The shell command that builds a migrated project which has no build file, run in its root.
///
/// `sources` are new paths, of which headers are passed over, and `libraries` keys in the rules.
pub fn build_command(rules: &Rules, sources: &[PathBuf], libraries: &BTreeSet<String>) -> String {
    let toolchain = Toolchain::new(rules, &Tree::default());
    let quoted = |path: String| {
        let path = if path.starts_with('-') {
            format!("./{path}")
        } else {
            path
        };
        shlex::try_quote(&path).map_or_else(|_| path.clone(), Into::into)
    };
    let mut steps = Vec::new();
    let mut inputs = Vec::new();
    for source in sources {
        let path = tree::slashed(source);
        match Kind::of_source(source) {
            Some(Kind::C) => {
                let object = quoted(format!("{path}.o"));
                steps.push(format!("cc -O2 -I. -c {} -o {object}", quoted(path)));
                inputs.insert(0, object);
            }
            Some(Kind::Header) => {}
            Some(Kind::Cuda) => inputs.push(format!(
                "-x {} {} -x none",
                toolchain.source_language(),
                quoted(path)
            )),
            _ => inputs.push(quoted(path)),
        }
    }
    let (compiler, link) = (
        toolchain.compiler(libraries),
        toolchain.link_flags(libraries),
    );
    steps.push(format!("{compiler} {} -o app{link}", inputs.join(" ")));
    steps.join(" && ")
}
