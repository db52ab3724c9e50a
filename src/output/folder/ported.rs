//! Tells which errors the user has dealt with in their copy of a file.
//!
//! An error is ported once its `TODO` is gone and its line is changed, gone or ignored by a
//! comment. Spacing and moves change no line.

use std::collections::BTreeMap;
use std::ops::Range;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag};

use super::merge::without_spaces;
use super::plan::Planner;
use super::stage::Prepared;
use crate::diagnostic::{Code, Diagnostic, ignore};
use crate::output::findings::Finding;
use crate::output::state::{Record, StoredError, original_lines};
use crate::output::tree::Entry;
use crate::source::read;

const TODO: &str = "TODO(cuport";

impl Planner<'_> {
    /// The errors of an entry that are dealt with in the text `yours`.
    pub fn ported(&self, entry: &Entry, new: &Prepared, yours: &[u8]) -> Vec<usize> {
        let original = self.tree.project.text(&new.record.from);
        let text = new.text.as_deref().unwrap_or(original);
        let comparison = Comparison::new(original, entry.origins, text, yours);
        let is_ported = |finding: &Finding| match finding.diagnostic.code {
            Code::Internal => false,
            Code::Encoding | Code::TooLarge | Code::TooDeep => !read::shows_cuda(yours),
            _ => comparison.is_ported(finding),
        };
        let errors = self.errors[&*new.record.from].iter();
        errors
            .filter(|(_, one)| is_ported(one))
            .map(|&(index, _)| index)
            .collect()
    }

    pub fn record_errors(&self, record: &mut Record, ported: &[usize]) {
        let errors = self.errors.get(&*record.from).into_iter().flatten();
        let open = errors.filter(|(index, _)| ported.binary_search(index).is_err());
        record.errors.extend(open.map(|(_, finding)| StoredError {
            line: finding.line,
            code: finding.diagnostic.code.name().to_owned(),
            message: finding.diagnostic.message.clone(),
        }));
    }
}

/// cuport's output beside the user's copy. A row is the index of a line in the output.
struct Comparison<'a> {
    yours: &'a [u8],
    /// The lines of both, without their spaces.
    new_lines: Vec<Vec<u8>>,
    your_lines: Vec<Vec<u8>>,
    your_starts: Vec<usize>,
    /// For each row, the user's line that is the same, or else those that stand in its place.
    fates: Vec<Result<usize, Range<usize>>>,
    /// The rows that stem from each line of the original.
    rows: BTreeMap<usize, Vec<usize>>,
    todo_rows: Vec<usize>,
}

impl<'a> Comparison<'a> {
    fn new(original: &[u8], origins: &[usize], new: &[u8], yours: &'a [u8]) -> Self {
        let [new_lines, your_lines] =
            [new, yours].map(|text| Vec::from_iter(text.lines().map(without_spaces)));
        let changes = similar::capture_diff_slices(Algorithm::Myers, &new_lines, &your_lines);
        let written = changes
            .iter()
            .filter(|change| change.tag() != DiffTag::Equal);
        let written = written.flat_map(|change| change.new_range());
        let written: FxHashMap<&[u8], usize> =
            written.map(|at| (&your_lines[at][..], at)).collect();
        let mut fates = Vec::new();
        for (tag, rows, theirs) in changes.iter().map(|change| change.as_tag_tuple()) {
            match tag {
                DiffTag::Equal => fates.extend(theirs.map(Ok)),
                _ => fates.extend(rows.map(|row| {
                    let moved = written.get(&new_lines[row][..]);
                    moved.copied().ok_or(theirs.clone())
                })),
            }
        }
        let mut sources = original_lines(original, origins);
        let (mut rows, mut todo_rows) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (row, line) in new_lines.iter().enumerate() {
            let source = sources.next().unwrap_or(row + 1);
            match line.contains_str(TODO) {
                true => todo_rows.push(row),
                false => rows.entry(source).or_default().push(row),
            }
        }
        let ends = yours.find_iter("\n").map(|end| end + 1);
        Comparison {
            yours,
            new_lines,
            your_lines,
            your_starts: [0].into_iter().chain(ends).collect(),
            fates,
            rows,
            todo_rows,
        }
    }

    fn is_ported(&self, finding: &Finding) -> bool {
        let Some((_, rows)) = self.rows.range(..=finding.line).next_back() else {
            return false;
        };
        let marked = finding.text.get(finding.diagnostic.range.clone());
        let marked = without_spaces(
            marked
                .and_then(|text| text.lines().next())
                .unwrap_or_default(),
        );
        let has_it = |row: &&usize| self.new_lines[**row].contains_str(&marked);
        let row = *rows.iter().rfind(has_it).unwrap_or(&rows[rows.len() - 1]);

        let label = format!("{TODO}{})", finding.diagnostic.code.name());
        let above = &self.todo_rows[..self.todo_rows.partition_point(|&todo| todo < row)];
        let todo = above
            .iter()
            .rfind(|&&todo| self.new_lines[todo].contains_str(&label));
        match (
            todo.map(|&todo| self.still_holding(todo, label.as_bytes())),
            &self.fates[row],
        ) {
            (Some(Some(_)), _) => false,
            (Some(None), Err(_)) => true,
            // With no `TODO` to take away, only the marked text itself can show the work.
            _ => {
                (self.still_holding(row, &marked)).is_none_or(|line| self.is_ignored(line, finding))
            }
        }
    }

    /// The user's line that `row` has become, if it still has `text`.
    fn still_holding(&self, row: usize, text: &[u8]) -> Option<usize> {
        let holds = |&at: &usize| !text.is_empty() && self.your_lines[at].contains_str(text);
        (self.fates[row].clone()).map_or_else(|mut instead| instead.find(holds), Some)
    }

    fn is_ignored(&self, line: usize, finding: &Finding) -> bool {
        let start = self.your_starts[line];
        let there = Diagnostic::new(finding.diagnostic.code, start..start, "", "");
        ignore::is_ignored(self.yours, &there)
    }
}
