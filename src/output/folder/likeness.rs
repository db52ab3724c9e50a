//! How much two texts have in common, by their lines.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::merge::without_spaces;

/// The lines that tell a text from others, each with its length.
#[derive(Default)]
pub struct Lines {
    lengths: FxHashMap<u64, usize>,
    total: usize,
}

impl Lines {
    pub fn of(text: &[u8]) -> Lines {
        let mut lines = Lines::default();
        lines.add(text);
        lines
    }

    pub fn add(&mut self, text: &[u8]) {
        for line in text.lines().map(without_spaces) {
            let is_common = !line.iter().any(u8::is_ascii_alphanumeric)
                || [&b"#include"[..], b"#pragmaonce", b"usingcuport::"]
                    .iter()
                    .any(|start| line.starts_with(start))
                || line.ends_with(b"=cuport::this_item();")
                || line.ends_with(b"=sycl::khr::this_nd_item<3>();");
            if !is_common && self.lengths.insert(xxh3_64(&line), line.len()).is_none() {
                self.total += line.len();
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.total == 0
    }

    pub fn hashes(&self) -> impl Iterator<Item = u64> {
        self.lengths.keys().copied()
    }

    /// The percentage of both texts that is common to them.
    pub fn likeness(&self, other: &Lines) -> usize {
        self.common(other) * 200 / (self.total + other.total).max(1)
    }

    /// The percentage of the shorter text that is in the other.
    pub fn overlap(&self, other: &Lines) -> usize {
        self.common(other) * 100 / self.total.min(other.total).max(1)
    }

    fn common(&self, other: &Lines) -> usize {
        let shared = self.hashes().filter_map(|hash| other.lengths.get(&hash));
        shared.sum()
    }
}
