//! Edits as plain values, and the one place that applies them.
//!
//! An edit may keep parts of the text that it replaces, and other edits may lie inside those parts.
//! Every edit takes effect, or composing fails.

use std::ops::Range;

/// A piece of an edit's replacement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    Text(Vec<u8>),
    /// Bytes of the original, inside the edit's own range, with the edits that they hold applied.
    Keep(Range<usize>),
}

impl<T: AsRef<[u8]> + ?Sized> From<&T> for Part {
    fn from(text: &T) -> Self {
        Part::Text(text.as_ref().to_vec())
    }
}

/// Replaces a byte range of the original.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub parts: Vec<Part>,
}

impl Edit {
    pub fn replace(range: Range<usize>, text: impl AsRef<[u8]>) -> Self {
        Edit {
            range,
            parts: vec![Part::from(&text)],
        }
    }

    /// Insertions at one offset keep their order, and come before an edit that starts there.
    pub fn insert(at: usize, text: impl AsRef<[u8]>) -> Self {
        Edit::replace(at..at, text)
    }

    pub fn delete(range: Range<usize>) -> Self {
        Edit {
            range,
            parts: Vec::new(),
        }
    }

    /// Whether an insertion at an offset would fall into text that this edit replaces.
    pub fn drops(&self, offset: usize) -> bool {
        let point = offset..offset;
        self.holds(&point) && !self.kept().any(|kept| covers(kept, &point))
    }

    fn holds(&self, inner: &Range<usize>) -> bool {
        let outer = &self.range;
        if inner.is_empty() {
            outer.start < inner.start && inner.end < outer.end
        } else {
            outer.start <= inner.start && inner.end <= outer.end
        }
    }

    fn kept(&self) -> impl Iterator<Item = &Range<usize>> {
        self.parts.iter().filter_map(|part| match part {
            Part::Keep(range) => Some(range),
            Part::Text(_) => None,
        })
    }
}

/// Two edits that cannot both take effect.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the edits of bytes {outer:?} and {inner:?} conflict")]
pub struct Conflict {
    pub outer: Range<usize>,
    pub inner: Range<usize>,
}

/// Edited text, and where its bytes came from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Composed {
    pub text: Vec<u8>,
    /// For each line of `text`, an offset on the line of the original that it stems from.
    pub origins: Vec<usize>,
}

impl Composed {
    fn push(&mut self, bytes: &[u8], origin: impl Fn(usize) -> usize) {
        if bytes.is_empty() {
            return;
        }
        if self.text.last().is_none_or(|&last| last == b'\n') {
            self.origins.push(origin(0));
        }
        let inner_ends = memchr::memchr_iter(b'\n', &bytes[..bytes.len() - 1]);
        self.origins.extend(inner_ends.map(|end| origin(end + 1)));
        self.text.extend_from_slice(bytes);
    }
}

enum Step<'a> {
    Copy(Range<usize>),
    Write(&'a [u8], usize),
    Apply(usize),
}

/// Applies `edits` to `original`.
pub fn compose(original: &[u8], edits: &[Edit]) -> Result<Composed, Conflict> {
    let mut edits: Vec<&Edit> = edits.iter().collect();
    edits.sort_by_key(|edit| {
        let Range { start, end } = edit.range;
        (start, start != end, std::cmp::Reverse(end))
    });
    let (top, children) = nest(&edits)?;

    let mut composed = Composed::default();
    // A stack in place of recursion, since edits nest as deeply as the input's calls do.
    let mut stack = steps(0..original.len(), &top, &edits);
    stack.reverse();
    while let Some(step) = stack.pop() {
        match step {
            Step::Copy(range) => composed.push(&original[range.clone()], |at| range.start + at),
            Step::Write(text, origin) => composed.push(text, |_| origin),
            Step::Apply(index) => {
                for part in edits[index].parts.iter().rev() {
                    match part {
                        Part::Text(text) => stack.push(Step::Write(text, edits[index].range.start)),
                        Part::Keep(range) => {
                            let inner = steps(range.clone(), &children[index], &edits);
                            stack.extend(inner.into_iter().rev());
                        }
                    }
                }
            }
        }
    }
    Ok(composed)
}

/// The outermost of the sorted `edits`, and those directly inside each.
fn nest(edits: &[&Edit]) -> Result<(Vec<usize>, Vec<Vec<usize>>), Conflict> {
    let mut top = Vec::new();
    let mut children = vec![Vec::new(); edits.len()];
    let mut open: Vec<usize> = Vec::new();
    for (index, edit) in edits.iter().enumerate() {
        while open
            .pop_if(|outer| edits[*outer].range.end <= edit.range.start)
            .is_some()
        {}
        match open.last() {
            None => top.push(index),
            Some(&parent) => {
                let outer = edits[parent];
                let survives = outer.kept().any(|kept| covers(kept, &edit.range));
                if !outer.holds(&edit.range) || !survives {
                    return Err(Conflict {
                        outer: outer.range.clone(),
                        inner: edit.range.clone(),
                    });
                }
                children[parent].push(index);
            }
        }
        open.push(index);
    }
    Ok((top, children))
}

fn covers(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// The steps that render `range`, given the sibling edits that may lie in it.
fn steps<'a>(range: Range<usize>, siblings: &[usize], edits: &[&'a Edit]) -> Vec<Step<'a>> {
    let mut steps = Vec::new();
    let mut at = range.start;
    for &index in siblings
        .iter()
        .filter(|&&index| covers(&range, &edits[index].range))
    {
        steps.push(Step::Copy(at..edits[index].range.start));
        steps.push(Step::Apply(index));
        at = edits[index].range.end;
    }
    steps.push(Step::Copy(at..range.end));
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    fn swap() -> Edit {
        Edit {
            range: 0..7,
            parts: vec![Part::Keep(5..6), "+".into(), Part::Keep(2..3)],
        }
    }

    #[test]
    fn an_edit_inside_a_kept_part_moves_with_it() {
        let edits = [
            Edit::replace(2..3, "x"),
            swap(),
            Edit::insert(0, "("),
            Edit::insert(7, ")"),
        ];
        assert_eq!(compose(b"f(a, b);", &edits).unwrap().text, b"(b+x);");
    }

    #[test]
    fn an_edit_in_a_dropped_part_is_a_conflict() {
        let error = compose(b"f(a, b);", &[swap(), Edit::replace(0..1, "g")]).unwrap_err();
        assert_eq!(
            error,
            Conflict {
                outer: 0..7,
                inner: 0..1
            }
        );
    }

    #[test]
    fn crossing_edits_are_a_conflict() {
        assert!(compose(b"f(a, b);", &[swap(), Edit::delete(5..8)]).is_err());
    }

    #[test]
    fn new_lines_point_at_the_edit_that_made_them() {
        let composed = compose(b"a\nb\nc", &[Edit::insert(2, "x\ny\n")]).unwrap();
        assert_eq!(composed.origins, [0, 2, 2, 2, 4]);
    }
}
