//! Random histories of a port, from a fixed seed. `PROPTEST_CASES` sets how many.
//!
//! Every line that upstream or the user writes holds a number of its own, so each can be followed.

use std::fs;

use bstr::ByteSlice;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use walkdir::WalkDir;

use crate::interruptions::interrupted;
use crate::sandbox::{Run, Sandbox};

/// Few, so that they collide: `a.cpp` takes the name of `a.cu`'s output.
const SOURCES: &[&str] = &[
    "a.cu",
    "b.cu",
    "a.cpp",
    "sub/a.cu",
    "sub/c.cuh",
    "notes.txt",
];
const OUTPUTS: &[&str] = &["a.cpp", "b.cpp", "a.cu.cpp", "sub/c.hpp", "mine.h"];

#[derive(Clone, Debug)]
enum Event {
    UpstreamEdits(Index, Index),
    UpstreamAdds(&'static str),
    /// If the name is taken, the two files swap.
    UpstreamRenames(Index, &'static str),
    UpstreamDeletes(Index),
    UserEdits(Index, Index),
    UserAdds(&'static str),
    /// In every file under the output folder, the state too.
    UserReplaces(Index, Index),
    /// Takes the markers away, and keeps both sides.
    UserResolves,
    Run,
    RunStopped {
        change: usize,
        kills: bool,
    },
}

fn event() -> impl Strategy<Value = Event> {
    let place = any::<(Index, Index)>;
    prop_oneof![
        4 => place().prop_map(|(file, line)| Event::UpstreamEdits(file, line)),
        1 => select(SOURCES).prop_map(Event::UpstreamAdds),
        3 => (any::<Index>(), select(SOURCES)).prop_map(|(file, to)| Event::UpstreamRenames(file, to)),
        1 => any::<Index>().prop_map(Event::UpstreamDeletes),
        5 => place().prop_map(|(file, line)| Event::UserEdits(file, line)),
        1 => select(OUTPUTS).prop_map(Event::UserAdds),
        2 => place().prop_map(|(file, line)| Event::UserReplaces(file, line)),
        1 => Just(Event::UserResolves),
        2 => Just(Event::Run),
        3 => (1..10usize, any::<bool>()).prop_map(|(change, kills)| Event::RunStopped { change, kills }),
    ]
}

struct Port {
    sandbox: Sandbox,
    numbers: std::ops::RangeFrom<usize>,
    /// All that the user has written.
    written: Vec<String>,
    /// The files that the user has made.
    own: Vec<&'static str>,
}

impl Port {
    fn word(&mut self, author: &str) -> String {
        format!("{author}_{}_", self.numbers.next().unwrap())
    }

    fn user_word(&mut self) -> String {
        let word = self.word("user");
        self.written.push(word.clone());
        word
    }

    fn pick(&self, folder: &str, file: Index) -> Option<String> {
        let names = self.sandbox.names(folder);
        (!names.is_empty()).then(|| format!("{folder}/{}", file.get(&names)))
    }

    fn lines(&self, path: &str) -> Vec<String> {
        self.sandbox
            .text(path)
            .lines()
            .map(|line| format!("{line}\n"))
            .collect()
    }

    fn apply(&mut self, event: &Event) -> Option<()> {
        match *event {
            Event::UpstreamEdits(file, line) => {
                let path = self.pick("in", file)?;
                let mut lines = self.lines(&path);
                *line.get_mut(&mut lines) = format!("int {};\n", self.word("upstream"));
                self.sandbox.write(path, lines.concat());
            }
            Event::UpstreamAdds(name) => {
                let text: String = (0..8)
                    .map(|_| format!("int {};\n", self.word("upstream")))
                    .collect();
                self.sandbox.write(format!("in/{name}"), text);
            }
            Event::UpstreamRenames(file, to) => {
                let (from, to) = (self.pick("in", file)?, format!("in/{to}"));
                let displaced = self.sandbox.exists(&to).then(|| self.sandbox.read(&to));
                self.sandbox.rename(&from, &to);
                self.sandbox.write(from, displaced?);
            }
            Event::UpstreamDeletes(file) => self.sandbox.remove(&self.pick("in", file)?),
            Event::UserEdits(file, line) => {
                let path = self.pick("out", file)?;
                let mut lines = self.lines(&path);
                let at = line.index(lines.len() + 1);
                lines.insert(at, format!("int {};\n", self.user_word()));
                self.sandbox.write(path, lines.concat());
            }
            Event::UserAdds(name) if !self.sandbox.exists(&format!("out/{name}")) => {
                let text = format!("int {};\n", self.user_word());
                self.sandbox.write(format!("out/{name}"), text);
                self.own.push(name);
            }
            Event::UserAdds(_) => {}
            Event::UserReplaces(file, line) => {
                let lines = self.lines(&self.pick("out", file)?);
                let old = line.get(&lines).strip_suffix(";\n")?;
                let new = format!("{old}, {}", self.user_word());
                for entry in WalkDir::new(self.sandbox.path("out")) {
                    let path = entry.unwrap().into_path();
                    if let Ok(text) = fs::read(&path) {
                        fs::write(path, text.replace(old, &new)).unwrap();
                    }
                }
            }
            Event::UserResolves => {
                for path in self
                    .sandbox
                    .names("out")
                    .iter()
                    .map(|name| format!("out/{name}"))
                {
                    let mut lines = self.lines(&path);
                    lines.retain(|line| line.starts_with("int "));
                    self.sandbox.write(path, lines.concat());
                }
            }
            Event::Run => self.judge(self.sandbox.migrate()),
            Event::RunStopped { change, kills } => {
                let run = interrupted(&self.sandbox, "migrate in -o out", change, kills);
                if matches!(run.code, Some(0 | 1)) {
                    self.judge(run);
                }
            }
        }
        Some(())
    }

    /// Every file on one line, to follow a history that fails.
    fn sketch(&self) -> String {
        let line = |name: String| {
            let text = self
                .sandbox
                .text(&name)
                .replace("int ", "")
                .replace("upstream_", "");
            format!("  {name}: {}\n", text.replace("_;", "").replace('\n', " "))
        };
        self.sandbox.names("").into_iter().map(line).collect()
    }

    fn judge(&self, run: Run) {
        let sandbox = &self.sandbox;
        assert!(matches!(run.code, Some(0 | 1)), "{}", run.stderr);
        let sources = sandbox.names("in");
        let output_of = |source: &String| match source.as_str() {
            "a.cu" if sandbox.exists("in/a.cpp") => "a.cu.cpp".to_owned(),
            _ => source.replace(".cuh", ".hpp").replace(".cu", ".cpp"),
        };
        let has_conflict = |name: &str| run.stderr.contains(&format!("conflict: out/{name}:"));
        let names = sandbox.names("out");
        let holds = |name: &str, text: &str| sandbox.holds(&format!("out/{name}"), text);
        for word in &self.written {
            let is_in_sight = |name: &String| {
                let is_live = sources.iter().any(|source| output_of(source) == *name);
                holds(name, word) && (is_live || self.own.contains(&&**name) || has_conflict(name))
            };
            assert!(
                names.iter().any(is_in_sight),
                "{word} is lost: {}",
                run.stderr
            );
        }
        for name in &names {
            assert!(
                has_conflict(name) || !holds(name, "======="),
                "{name}: {}",
                run.stderr
            );
            assert!(!has_conflict(name) || run.code == Some(1));
        }
        // Nor is anything of upstream's kept from the output in silence.
        for source in sources
            .iter()
            .filter(|source| !has_conflict(&output_of(source)))
        {
            for line in self.lines(&format!("in/{source}")) {
                let is_there = holds(&output_of(source), line.trim_end_matches(";\n"));
                assert!(is_there, "{source}: {line} did not arrive: {}", run.stderr);
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60,
        rng_seed: RngSeed::Fixed(16),
        failure_persistence: None,
        max_shrink_iters: 150,
        ..ProptestConfig::default()
    })]

    #[test]
    fn nothing_that_a_user_wrote_is_lost(events in prop::collection::vec(event(), 10..40)) {
        let mut port = Port {
            sandbox: Sandbox::new(&[]),
            numbers: 0..,
            written: Vec::new(),
            own: Vec::new(),
        };
        let start = ["a.cu", "b.cu", "sub/c.cuh"].map(Event::UpstreamAdds);
        for event in start.iter().chain(&[Event::Run]).chain(&events).chain(&[Event::Run]) {
            port.apply(event);
            println!("{event:?}\n{}", port.sketch());
        }
    }
}
