//! Follows a CMake project far enough to fill in its [`Model`].

use std::ops::Range;

use super::Files;
use super::model::{Glob, Model, Site, Target};
use super::syntax::{Command, adds_target, block_end};
use super::values::{Variables, split};
use crate::build::tree::{self, Tree};

/// What a folder hands down to its targets and sub-folders.
#[derive(Clone, Default)]
struct Scope {
    dir: String,
    variables: Variables,
    options: Vec<String>,
    for_parent: Vec<(String, String)>,
}

pub struct Walker<'a> {
    tree: &'a Tree,
    files: &'a Files,
    /// Take every branch, and not only those of the default configuration.
    every_branch: bool,
    /// Tells the projects of one tree apart, which may reuse the names of targets.
    pub project: usize,
    pub model: Model<'a>,
    scope: Scope,
    /// The files being read. One that includes itself is not read again.
    open: Vec<&'a str>,
    depth: usize,
    fuel: usize,
}

const PRESET: [(&str, &str); 9] = [
    ("CMAKE_CUDA_COMPILER_ID", "NVIDIA"),
    ("UNIX", "1"),
    ("CMAKE_SYSTEM_NAME", "Linux"),
    ("CMAKE_SYSTEM_PROCESSOR", "x86_64"),
    ("CMAKE_VERSION", "3.30"),
    ("CMAKE_CUDA_COMPILER", "nvcc"),
    ("CMAKE_CUDA_COMPILER_VERSION", "13.0"),
    ("CUDAToolkit_VERSION", "13.0"),
    ("CUDA_VERSION", "13.0"),
];

pub fn walk<'a>(tree: &'a Tree, files: &'a Files, every_branch: bool) -> Model<'a> {
    let (model, scope) = (Model::default(), Scope::default());
    let mut walker = Walker {
        tree,
        files,
        every_branch,
        project: 0,
        model,
        scope,
        open: Vec::new(),
        depth: 0,
        fuel: 0,
    };
    let mut lists: Vec<&String> = files
        .keys()
        .filter(|path| tree::file_name(path) == "CMakeLists.txt")
        .collect();
    lists.sort_by_key(|path| path.matches('/').count());
    for path in lists {
        if !walker.model.visited.contains(path.as_str()) {
            (walker.scope, walker.fuel) = (Scope::default(), 30_000_000);
            walker.project += 1;
            let here = tree::absolute(tree::parent(path));
            for (name, value) in PRESET
                .into_iter()
                .chain([("CMAKE_SOURCE_DIR", &*here), ("PROJECT_SOURCE_DIR", &*here)])
            {
                walker.scope.variables.set(name, value);
            }
            walker.folder(tree::parent(path));
        }
    }
    walker.model
}

impl<'a> Walker<'a> {
    fn folder(&mut self, dir: &str) {
        let outer = self.scope.clone();
        self.scope.dir = dir.to_owned();
        self.scope
            .variables
            .set("CMAKE_CURRENT_SOURCE_DIR", tree::absolute(dir));
        self.file(&self.tree.resolve(dir, "CMakeLists.txt"));
        let options = |names: &[&str]| {
            let values = names
                .iter()
                .filter_map(|name| self.scope.variables.get(name));
            values
                .flat_map(|value| value.split([' ', ';']))
                .map(str::to_owned)
                .collect()
        };
        let options = [
            options(&["CMAKE_CUDA_FLAGS", "CUDA_NVCC_FLAGS"]),
            options(&["CMAKE_CXX_FLAGS"]),
        ];
        self.model.language_options.insert(dir.to_owned(), options);
        self.leave(outer);
    }

    fn leave(&mut self, outer: Scope) {
        let inner = std::mem::replace(&mut self.scope, outer);
        for (name, value) in inner
            .for_parent
            .into_iter()
            .skip(self.scope.for_parent.len())
        {
            self.scope.variables.set(&name, value);
        }
    }

    fn file(&mut self, path: &str) {
        let found = self.files.get_key_value(path);
        let Some((path, file)) = found.filter(|_| !self.open.contains(&path)) else {
            return;
        };
        self.model.visited.insert(path);
        let name = "CMAKE_CURRENT_LIST_DIR";
        let outer = self
            .scope
            .variables
            .get(name)
            .unwrap_or_default()
            .to_owned();
        self.scope
            .variables
            .set(name, tree::absolute(tree::parent(path)));
        self.open.push(path);
        self.block(path, 0..file.parsed.commands.len());
        self.open.pop();
        self.scope.variables.set(name, outer);
    }

    /// A command's arguments, and whether every variable in them has a value.
    fn words(&mut self, path: &str, command: &Command) -> (Vec<String>, bool) {
        let text = &self.files[path].script.text;
        let (mut words, mut certain) = (Vec::new(), true);
        for argument in command.arguments.iter().map(|span| &text[span.clone()]) {
            let quoted = argument
                .strip_prefix('"')
                .and_then(|rest| rest.strip_suffix('"'));
            let (value, known) = self.scope.variables.expand(quoted.unwrap_or(argument));
            certain &= known;
            self.fuel = self.fuel.saturating_sub(value.len());
            words.extend(if quoted.is_some() {
                vec![value]
            } else {
                split(&value)
            });
        }
        (words, certain)
    }

    fn block(&mut self, path: &'a str, range: Range<usize>) {
        let commands = &self.files[path].parsed.commands;
        self.depth += 1;
        let (mut index, mut taken) = (range.start, false);
        while index < range.end && self.fuel > 0 && self.depth < 48 {
            self.fuel = self.fuel.saturating_sub(32);
            let command = &commands[index];
            let (words, certain) = self.words(path, command);
            let opens = matches!(
                command.name.as_str(),
                "if" | "elseif" | "else" | "foreach" | "while" | "function" | "macro"
            );
            let body = index + 1..if opens {
                block_end(commands, index)
            } else {
                index + 1
            };
            match command.name.as_str() {
                "if" | "elseif" | "else" => {
                    taken &= command.name != "if";
                    let holds =
                        !taken && (command.name == "else" || self.scope.variables.holds(&words));
                    taken |= holds;
                    if holds || self.every_branch {
                        self.block(path, body.clone());
                    }
                }
                "foreach" => self.repeat(path, &words, body.clone()),
                "function" | "macro" => self.model.functions.extend(
                    words
                        .first()
                        .map(|name| (name.to_lowercase(), (path, index))),
                ),
                _ => self.command((path, index), command, &words, certain),
            }
            index = body.end;
        }
        self.depth -= 1;
    }

    fn repeat(&mut self, path: &'a str, words: &[String], body: Range<usize>) {
        let Some((name, rest)) = words.split_first() else {
            return;
        };
        let named = rest.get(1).is_some_and(|word| word == "LISTS");
        let items = rest
            .iter()
            .filter(|word| !matches!(word.as_str(), "IN" | "ITEMS" | "LISTS" | "RANGE"));
        let items: Vec<String> = items
            .flat_map(|item| {
                if named {
                    self.scope.variables.list(item)
                } else {
                    vec![item.clone()]
                }
            })
            .collect();
        for item in items {
            self.scope.variables.set(name, item);
            self.block(path, body.clone());
        }
    }

    fn call(&mut self, (path, index): Site<'a>, words: &[String]) {
        let commands = &self.files[path].parsed.commands;
        let outer = (commands[index].name == "function").then(|| self.scope.clone());
        self.fuel = self.fuel.saturating_sub(2000);
        let (names, _) = self.words(path, &commands[index]);
        let variables = &mut self.scope.variables;
        names
            .iter()
            .skip(1)
            .zip(words)
            .for_each(|(name, value)| variables.set(name, value));
        words
            .iter()
            .enumerate()
            .for_each(|(at, value)| variables.set(&format!("ARGV{at}"), value));
        variables.set("ARGV", words.join(";"));
        variables.set(
            "ARGN",
            words
                .get(names.len().saturating_sub(1)..)
                .unwrap_or_default()
                .join(";"),
        );
        self.block(path, index + 1..block_end(commands, index));
        if let Some(outer) = outer {
            let options = std::mem::take(&mut self.scope.options);
            self.leave(Scope { options, ..outer });
        }
    }

    pub fn path(&self, word: &str) -> String {
        self.tree.resolve(&self.scope.dir, word)
    }

    fn command(&mut self, site: Site<'a>, command: &Command, words: &[String], certain: bool) {
        let Some((first, rest)) = words.split_first() else {
            return self
                .model
                .functions
                .get(&command.name)
                .copied()
                .into_iter()
                .for_each(|at| self.call(at, words));
        };
        match command.name.strip_prefix("cuda_").unwrap_or(&command.name) {
            _ if self.model.functions.contains_key(&command.name) => {
                self.call(self.model.functions[&command.name], words)
            }
            "project" => {
                let here = tree::absolute(&self.scope.dir);
                self.scope.variables.set("PROJECT_NAME", first);
                self.scope
                    .variables
                    .set(&format!("{first}_SOURCE_DIR"), &here);
                self.scope.variables.set("PROJECT_SOURCE_DIR", here);
            }
            "set" | "compile" => self.set(first, rest, command.depth > 0),
            "wrap_srcs" if rest.len() > 2 => self.set(&rest[1], &rest[2..], command.depth > 0),
            "add_subdirectory" => self.folder(&self.path(first)),
            "include" if first.contains('.') => self.file(&self.path(first)),
            "include" => {
                for dir in self.scope.variables.list("CMAKE_MODULE_PATH") {
                    self.file(&self.path(&format!("{dir}/{first}.cmake")));
                }
            }
            "file" if first.starts_with("GLOB") && !rest.is_empty() => {
                self.glob(site, &rest[0], &rest[1..], first != "GLOB")
            }
            "aux_source_directory" if !rest.is_empty() => {
                let patterns =
                    ["c", "cc", "cpp", "cxx", "cu"].map(|end| format!("{first}/*.{end}"));
                self.glob(site, &rest[0], &patterns, false);
            }
            name if adds_target(name) => {
                let (dir, own) = (self.scope.dir.clone(), self.scope.options.clone());
                let mut target = Target {
                    site,
                    dir,
                    own,
                    uncertain: !certain,
                    ..Target::default()
                };
                target.sources = self.sources(rest);
                target.links.extend(
                    rest.iter()
                        .skip_while(|word| *word != "ALIAS")
                        .skip(1)
                        .cloned(),
                );
                // Branches may each define a target of one name.
                let key = (self.project, first.clone());
                if let Some(old) = self.model.targets.insert(key, target) {
                    self.model
                        .targets
                        .insert((self.project, format!("{first} {:?}", old.site)), old);
                }
            }
            "set_source_files_properties" | "set_property"
                if words.ends_with(&["LANGUAGE".into(), "CUDA".into()]) =>
            {
                let sources = self.sources(words);
                self.model.as_cuda.extend(sources);
            }
            "set_source_files_properties"
                if words.ends_with(&["LANGUAGE".into(), "HIP".into()]) =>
            {
                let sources = self.sources(words);
                self.model.as_hip.extend(sources);
            }
            "set_property"
                if first == "DIRECTORY" && rest.iter().any(|it| it.contains("SYCL_")) =>
            {
                let paths = Vec::from_iter(rest.iter().skip(3).map(|it| self.path(it)));
                self.model.listed.extend(paths);
            }
            "configure_file" | "add_custom_command" | "file" => {
                let paths = Vec::from_iter(
                    words
                        .iter()
                        .filter(|it| it.contains('.'))
                        .map(|it| self.path(it)),
                );
                let (old, new): (Vec<_>, Vec<_>) = paths
                    .into_iter()
                    .partition(|it| self.tree.paths.contains(it));
                for made in new
                    .iter()
                    .filter(|it| matches!(tree::extension(it), "cu" | "cuh"))
                {
                    self.model
                        .generated
                        .extend(old.iter().map(|it| (made.clone(), it.clone())));
                }
                if let ([list, name], "STRINGS") = (rest, first.as_str()) {
                    let script = self.tree.scripts.get(&self.path(list));
                    let lines = Vec::from_iter(script.into_iter().flat_map(|it| it.text.lines()));
                    self.scope.variables.set(name, lines.join(";"));
                }
            }
            name @ ("include_directories"
            | "add_definitions"
            | "add_compile_definitions"
            | "add_compile_options") => {
                let options = self.options(name, words);
                let here = self
                    .model
                    .targets
                    .values_mut()
                    .filter(|target| target.dir == self.scope.dir);
                here.for_each(|target| target.own.extend(options.clone()));
                self.scope.options.extend(options);
            }
            name if name.starts_with("target_") => self.describe(name, first, rest, certain),
            name => self.scope.variables.compute(name, words),
        }
    }

    fn set(&mut self, name: &str, words: &[String], conditional: bool) {
        let count = words
            .iter()
            .take_while(|word| !matches!(word.as_str(), "CACHE" | "PARENT_SCOPE"))
            .count();
        let mut value = words[..count].join(";");
        let old = self.scope.variables.get(name);
        let is_sources =
            |old: &&str| old.contains(".c") && !old.contains(".cmake") && !value.contains(*old);
        if let Some(old) = old
            .filter(is_sources)
            .filter(|_| self.every_branch && conditional)
        {
            value = format!("{old};{value}");
        }
        match words.get(count).map(String::as_str) {
            Some("PARENT_SCOPE") => self.scope.for_parent.push((name.to_owned(), value)),
            Some(_) if old.is_some() => {}
            _ => self.scope.variables.set(name, value),
        }
    }

    fn glob(&mut self, site: Site<'a>, name: &str, words: &[String], recursive: bool) {
        let patterns = words
            .iter()
            .filter(|word| word.contains(['.', '*']))
            .cloned()
            .collect();
        let glob = Glob {
            site,
            dir: self.scope.dir.clone(),
            patterns,
            recursive,
        };
        let found = glob.matches(self.tree, &glob.patterns);
        self.scope.variables.set(
            name,
            Vec::from_iter(found.iter().map(|file| tree::absolute(file))).join(";"),
        );
        self.model.globs.push(glob);
    }
}
