//! What one command of a build reads and writes.

use std::path::Path;

use super::Flags;
use super::tree::{self, Tree};
use crate::source::Kind;

/// The names under which the compilers of a migrated build appear when it is read again.
pub const PORTED_CXX: &str = "cuport-c++";
pub const PORTED_CC: &str = "cuport-cc";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    Nvcc,
    /// The target's compiler.
    Ported,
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
        if name == PORTED_CXX || name == PORTED_CC {
            return Tool::Ported;
        }
        match name.rsplit('-').next().unwrap_or(name) {
            "nvcc" => Tool::Nvcc,
            "cc" | "CC" | "c++" | "gcc" | "g++" | "clang" | "clang++" | "icc" | "icpc" | "icx"
            | "icpx" | "nvc" | "nvc++" | "pgcc" | "pgc++" | "hipcc" | "mpicc" | "mpiCC"
            | "mpicxx" | "mpic++" | "mpiicc" | "mpiicpc" | "mpiicpx" => Tool::Host,
            "ld" | "gfortran" | "ifort" | "ifx" | "nvfortran" | "pgf" | "f" | "ftn" | "mpif"
            | "mpifort" => Tool::Linker,
            "ar" | "cp" | "mv" | "ln" | "install" => Tool::Packer,
            "rm" | "del" => Tool::Remover,
            _ => Tool::Other,
        }
    }

    pub fn compiles(self) -> bool {
        matches!(self, Tool::Nvcc | Tool::Ported | Tool::Host)
    }
}

/// Whether a word before a command's program only says how to run it.
pub fn is_launcher(word: &str) -> bool {
    let assigns = word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    });
    let names = [
        "ccache", "sccache", "distcc", "time", "env", "nice", "exec", "if", "then", "else", "do",
        "{",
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
            _ => call.read_compiler(tree, dir, arguments, &files),
        }
        call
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
                "-c" | "-dc" | "-dw" | "--compile" | "--device-c" | "-E" | "-S" | "-M" | "-MM" => {
                    self.links = false
                }
                "-o" | "--output-file" => self
                    .outputs
                    .extend(words.next().map(|to| tree.resolve(dir, to))),
                "-x" | "--x" => self.language = words.next().cloned(),
                "-L" => folders.extend(words.next().map(String::as_str)),
                "-I" | "-D" | "-include" | "-isystem" | "-MF" | "-MT" | "-ccbin" | "-gencode"
                | "-arch" => drop(words.next()),
                _ if word.starts_with("-L") => folders.push(&word[2..]),
                _ if word.starts_with("-l") => libraries.push(&word[2..]),
                _ if word.starts_with("-o") => self.outputs.push(tree.resolve(dir, &word[2..])),
                _ if word.starts_with('-') => {
                    let language = word.trim_start_matches('-').strip_prefix("x=");
                    self.language = language.map(str::to_owned).or(self.language.take());
                }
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

/// The include folders and macros among a compiler's arguments.
pub fn read_flags(tree: &Tree, dir: &str, words: &[String]) -> Flags {
    const OPTIONS: [(&str, char); 9] = [
        ("-I", 'I'),
        ("-isystem", 'I'),
        ("-iquote", 'I'),
        ("-idirafter", 'I'),
        ("--include-path", 'I'),
        ("-D", 'D'),
        ("--define-macro", 'D'),
        ("-U", 'U'),
        ("--undefine-macro", 'U'),
    ];
    let mut flags = Flags::default();
    let mut words = words.iter().flat_map(|word| {
        let word = word.strip_prefix("-Xcompiler=").unwrap_or(word);
        let is_list = word.contains(",-") || word.contains(" -");
        word.split(move |c| is_list && (c == ',' || c == ' '))
    });
    while let Some(word) = words.next() {
        let found = OPTIONS
            .iter()
            .find_map(|(name, kind)| Some((word.strip_prefix(name)?, kind)));
        let Some((attached, kind)) = found else {
            continue;
        };
        let value = match attached {
            "" => words.next().unwrap_or_default(),
            _ => attached.trim_start_matches('='),
        };
        if *kind == 'I' {
            value
                .split(',')
                .for_each(|folder| flags.include(&tree.resolve(dir, folder)));
        } else {
            let name = |define: &str| define.split('=').next().map(str::to_owned);
            let is_list = !super::options::list_commas(value).is_empty();
            for value in value.split(|c| is_list && c == ',') {
                flags.defines.retain(|old| name(old) != name(value));
                flags
                    .defines
                    .extend((*kind == 'D' && !value.is_empty()).then(|| value.to_owned()));
            }
        }
    }
    flags
}
