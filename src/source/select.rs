//! Which files are migrated, by the patterns of `--exclude` and `--include`.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// A line as in a `.gitignore`.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub text: String,
    matcher: Gitignore,
    /// The real folder that it starts from; the root if there is none.
    folder: Option<PathBuf>,
    /// The real path that it names from the working folder, as a shell completes it.
    typed: Option<PathBuf>,
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Pattern, String> {
        let bare = text.strip_prefix('!').unwrap_or(text);
        if bare.trim().is_empty() || text.starts_with('#') {
            return Err("expected a pattern, such as `vendor/` or `*_test.cu`".to_owned());
        }
        let anchored = bare.strip_prefix("./").map(|rest| format!("/{rest}"));
        let mut builder = GitignoreBuilder::new("");
        let matcher = (builder.allow_unclosed_class(false))
            .add_line(None, anchored.as_deref().unwrap_or(bare))
            .and_then(|builder| builder.build());
        Ok(Pattern {
            text: text.to_owned(),
            matcher: matcher.map_err(|error| error.to_string())?,
            folder: None,
            typed: dunce::canonicalize(bare).ok(),
        })
    }
}

impl Pattern {
    /// The same pattern as it stands in the settings of `folder`.
    pub fn in_folder(self, folder: &Path) -> Pattern {
        Pattern {
            folder: Some(folder.to_owned()),
            typed: None,
            ..self
        }
    }

    /// Whether it names the file `path` under `root`, or a folder above that.
    pub fn names(&self, root: &Path, path: &Path) -> bool {
        let full = root.join(path);
        let is_typed = |typed: &PathBuf| !root.starts_with(typed) && full.starts_with(typed);
        let below = full.strip_prefix(self.folder.as_deref().unwrap_or(root));
        let matches = |below| (self.matcher.matched_path_or_any_parents(below, false)).is_ignore();
        self.typed.iter().any(is_typed) || below.is_ok_and(matches)
    }

    fn is_exception(&self) -> bool {
        self.text.starts_with('!')
    }
}

/// In each list the last pattern that names a file decides.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub exclude: Vec<Pattern>,
    pub include: Vec<Pattern>,
}

impl Selection {
    pub fn excludes(&self, root: &Path, path: &Path) -> bool {
        decide(&self.exclude, root, path).unwrap_or(false)
    }

    /// A list that has only exceptions, or nothing, starts from all files.
    pub fn includes(&self, root: &Path, path: &Path) -> bool {
        decide(&self.include, root, path)
            .unwrap_or_else(|| self.include.iter().all(Pattern::is_exception))
    }
}

fn decide(patterns: &[Pattern], root: &Path, path: &Path) -> Option<bool> {
    let last = patterns.iter().rfind(|one| one.names(root, path))?;
    Some(!last.is_exception())
}
