//! What one command of a build reads and writes.

use std::path::Path;

use super::Flags;
use super::nvcc::{self, Role};
use super::tree::{self, Tree, UNKNOWN};
use crate::source::{Kind, Target};

/// The names under which the compilers of a migrated build appear when it is read again.
pub const PORTED_CXX: &str = "cuport-c++";
pub const PORTED_CC: &str = "cuport-cc";
pub const DRIVER: &str = "cuport-nvcc";
pub const LAUNCHER: &str = "cuport-with";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    Nvcc,
    /// The target's compiler.
    Ported,
    /// cuport's driver, which takes nvcc's options.
    Driver,
    /// A host's compiler or linker behind cuport's launcher.
    Launched,
    /// The compiler of another back end, such as hipcc.
    Foreign,
    /// A compiler that the build files do not name.
    Unknown,
    /// Any other C or C++ compiler, or a wrapper of one.
    Host,
    /// A linker that cannot link device code, such as a Fortran compiler.
    Linker,
    /// It makes one file of others, as `ar` and `cp` do.
    Packer,
    Remover,
    #[default]
    Other,
}

impl Tool {
    pub fn of(program: &str) -> Tool {
        let name = tree::file_name(program).trim_end_matches(".exe");
        let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
        match name {
            PORTED_CXX | PORTED_CC => return Tool::Ported,
            DRIVER => return Tool::Driver,
            LAUNCHER => return Tool::Launched,
            UNKNOWN => return Tool::Unknown,
            _ if program.ends_with(super::driver::NVCC) => return Tool::Driver,
            _ => {}
        }
        match name.rsplit('-').next().unwrap_or(name) {
            "nvcc" => Tool::Nvcc,
            "hipcc" | "amdclang++" | "dpcpp" | "acpp" | "syclcc" | "mcc" => Tool::Foreign,
            "cc" | "CC" | "c++" | "gcc" | "g++" | "clang" | "clang++" | "icc" | "icpc" | "icx"
            | "icpx" | "nvc" | "nvc++" | "pgcc" | "pgc++" | "mpicc" | "mpiCC" | "mpicxx"
            | "mpic++" | "mpiicc" | "mpiicpc" | "mpiicpx" => Tool::Host,
            "ld" | "gfortran" | "ifort" | "ifx" | "nvfortran" | "pgf" | "f" | "ftn" | "mpif"
            | "mpifort" | "mpiifort" | "mpiifx" | "flang" => Tool::Linker,
            "ar" | "cp" | "mv" | "ln" | "install" => Tool::Packer,
            "rm" | "del" => Tool::Remover,
            _ => Tool::Other,
        }
    }

    pub fn compiles(self) -> bool {
        !matches!(
            self,
            Tool::Linker | Tool::Packer | Tool::Remover | Tool::Other
        )
    }

    pub fn takes_nvcc_options(self) -> bool {
        matches!(self, Tool::Nvcc | Tool::Driver | Tool::Unknown)
    }
}

/// Whether a word before a command's program only says how to run it.
pub fn is_launcher(word: &str) -> bool {
    let assigns = word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    });
    let names = [
        "ccache", "sccache", "distcc", "time", "env", "nice", "exec", "if", "then", "else", "do",
        "{", "!",
    ];
    assigns || names.contains(&tree::file_name(word))
}

/// One command. Its paths are relative to the root.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    pub tool: Tool,
    pub sources: Vec<String>,
    /// Objects and libraries, the latter under every name that `-l` may mean.
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub links: bool,
    pub flags: Flags,
    /// The value of `-x`.
    pub language: Option<String>,
}

impl Invocation {
    /// Reads a command that is known to compile, whatever its program is called.
    pub fn of_compiler(tree: &Tree, dir: &str, words: &[String]) -> Invocation {
        let call = Invocation::new(tree, dir, words);
        match words.split_first() {
            Some((_, rest)) if call.tool == Tool::Other => {
                Invocation::new(tree, dir, &[&["c++".to_owned()], rest].concat())
            }
            _ => call,
        }
    }

    /// Reads a command whose first word is its program.
    pub fn new(tree: &Tree, dir: &str, words: &[String]) -> Invocation {
        let Some((program, arguments)) = words.split_first() else {
            return Invocation::default();
        };
        let mut call = Invocation {
            tool: Tool::of(program),
            ..Invocation::default()
        };
        let files = |word: &String| -> Vec<String> {
            let found = if word.contains(['*', '?', '[']) {
                tree.glob(dir, word)
            } else {
                vec![word.clone()]
            };
            found.iter().map(|file| tree.resolve(dir, file)).collect()
        };
        let operands = arguments.iter().filter(|word| !word.starts_with('-'));
        match call.tool {
            Tool::Remover => call.inputs = operands.flat_map(files).collect(),
            Tool::Packer => {
                call.inputs = operands.flat_map(files).collect();
                if program.ends_with("ar") {
                    let archive = call.inputs.iter().position(|file| file.ends_with(".a"));
                    call.outputs
                        .extend(archive.map(|at| call.inputs.remove(at)));
                } else if let Some(to) = call.inputs.pop() {
                    let inside = call
                        .inputs
                        .iter()
                        .map(|file| tree.resolve(&to, tree::file_name(file)));
                    call.outputs = inside.chain([to.clone()]).collect();
                }
            }
            Tool::Other => {}
            tool if tool.takes_nvcc_options() => call.read_nvcc(tree, dir, arguments, &files),
            _ => call.read_compiler(tree, dir, arguments, &files),
        }
        let offloads = |word: &String| {
            let starts = ["-fsycl", "--offload-arch=gfx", "-fopenmp-targets", "-xhip"];
            starts.iter().any(|start| word.starts_with(start)) || word == "hip"
        };
        if call.tool == Tool::Host && arguments.iter().any(offloads) {
            call.tool = Tool::Foreign;
        }
        call
    }

    fn read_nvcc(
        &mut self,
        tree: &Tree,
        dir: &str,
        words: &[String],
        files: &dyn Fn(&String) -> Vec<String>,
    ) {
        let command = nvcc::Command::new(words, Target::Sycl);
        let named = [("-o", Role::Output), ("-x", Role::Language)];
        let named = named
            .into_iter()
            .filter_map(|(option, role)| Some([option, command.value(role)?].map(str::to_owned)));
        let mut plain = command.options(false);
        plain.extend(named.flatten());
        let rest = [&command.phase[..], &command.inputs, &command.link];
        self.read_compiler(tree, dir, &[plain, rest.concat()].concat(), files);
        if command.value(Role::Output).is_none() && !self.links {
            let folder = tree.resolve(dir, command.value(Role::OutputFolder).unwrap_or("."));
            for object in &mut self.outputs {
                *object = tree.resolve(&folder, &tree::file_name(object).replace(".cu.o", ".o"));
                if !command.module.is_empty() {
                    object.replace_range(object.len() - 1.., &command.module);
                }
            }
        }
    }

    fn read_compiler(
        &mut self,
        tree: &Tree,
        dir: &str,
        words: &[String],
        files: &dyn Fn(&String) -> Vec<String>,
    ) {
        self.flags = read_flags(tree, dir, words);
        self.links = true;
        let (mut folders, mut libraries) = (Vec::new(), Vec::new());
        let mut words = words.iter();
        while let Some(word) = words.next() {
            match word.as_str() {
                "-c" | "-E" | "-S" | "-M" | "-MM" | "-fsyntax-only" => self.links = false,
                "-o" => self
                    .outputs
                    .extend(words.next().map(|to| tree.resolve(dir, to))),
                "-x" => self.language = words.next().cloned(),
                "-L" => folders.extend(words.next().map(String::as_str)),
                "-I" | "-D" | "-include" | "-isystem" | "-MF" | "-MT" | "-Xarch_host" => {
                    _ = words.next()
                }
                _ if word.starts_with("-L") => folders.push(&word[2..]),
                _ if word.starts_with("-l") => libraries.push(&word[2..]),
                _ if word.starts_with("-o") => self.outputs.push(tree.resolve(dir, &word[2..])),
                _ if word.starts_with('-') => {}
                _ if is_compiled(word) => self.sources.extend(files(word)),
                _ => self.inputs.extend(files(word)),
            }
        }
        for (folder, library) in folders
            .iter()
            .flat_map(|f| libraries.iter().map(move |l| (f, l)))
        {
            let named = |end| tree.resolve(dir, &format!("{folder}/lib{library}.{end}"));
            self.inputs.extend(["a", "so"].map(named));
        }
        if self.outputs.is_empty() && !self.links {
            let object = |source: &String| {
                let name = tree::file_name(source);
                let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
                tree.resolve(dir, &format!("{stem}.o"))
            };
            self.outputs = self.sources.iter().map(object).collect();
        }
        self.flags.as_cuda = matches!(self.language.as_deref(), Some("cu" | "cuda"));
    }

    /// Whether the command compiles a source as C.
    pub fn is_c(&self, source: &str) -> bool {
        self.language
            .as_ref()
            .map_or(source.ends_with(".c"), |language| language == "c")
    }
}

fn is_compiled(word: &str) -> bool {
    word.ends_with(".hip")
        || Kind::of_source(Path::new(word)).is_some_and(|kind| kind != Kind::Header)
}

/// The include folders and macros among the arguments of a C++ compiler.
pub fn read_flags(tree: &Tree, dir: &str, words: &[String]) -> Flags {
    const OPTIONS: [&str; 6] = ["-I", "-isystem", "-iquote", "-idirafter", "-D", "-U"];
    let mut flags = Flags::default();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let Some(option) = OPTIONS.into_iter().find(|name| word.starts_with(name)) else {
            continue;
        };
        let value = match &word[option.len()..] {
            "" => words.next().map_or("", String::as_str),
            attached => attached,
        };
        if matches!(option, "-D" | "-U") {
            let name = |define: &str| define.split('=').next().map(str::to_owned);
            flags.defines.retain(|old| name(old) != name(value));
            let is_set = option == "-D" && !value.is_empty();
            flags.defines.extend(is_set.then(|| value.to_owned()));
        } else {
            flags.include(&tree.resolve(dir, value));
        }
    }
    flags
}
