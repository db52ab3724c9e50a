//! A set of files that is quick to ask.

/// Sorted. A set that holds a fair share of the files in its range has a bit for each as well.
#[derive(Clone, Debug, Default)]
pub struct Files {
    sorted: Vec<usize>,
    /// From the first file on.
    bits: Vec<u64>,
}

impl Files {
    pub fn holds(&self, file: usize) -> bool {
        if self.bits.is_empty() {
            return self.sorted.binary_search(&file).is_ok();
        }
        let at = file.wrapping_sub(self.sorted[0]);
        let word = self.bits.get(at / 64);
        word.is_some_and(|word| word >> (at % 64) & 1 != 0)
    }
}

impl FromIterator<usize> for Files {
    fn from_iter<I: IntoIterator<Item = usize>>(files: I) -> Self {
        let (mut sorted, mut bits) = (Vec::from_iter(files), Vec::new());
        sorted.sort_unstable();
        if let [first, .., last] = sorted[..]
            && (last - first) / 64 < sorted.len()
        {
            bits.resize((last - first) / 64 + 1, 0);
            for at in sorted.iter().map(|file| file - first) {
                bits[at / 64] |= 1 << (at % 64);
            }
        }
        Files { sorted, bits }
    }
}

impl std::ops::Deref for Files {
    type Target = [usize];

    fn deref(&self) -> &[usize] {
        &self.sorted
    }
}

impl<'f> IntoIterator for &'f Files {
    type Item = &'f usize;
    type IntoIter = std::slice::Iter<'f, usize>;

    fn into_iter(self) -> Self::IntoIter {
        self.sorted.iter()
    }
}

#[cfg(test)]
mod tests {
    use super::Files;

    #[test]
    fn dense_and_sparse_sets_hold_just_their_files() {
        for all in [vec![], vec![7], vec![70, 5, 6, 69], vec![900, 3]] {
            let files = Files::from_iter(all.iter().copied());
            assert!(files.is_sorted());
            assert!((0..1000).all(|file| files.holds(file) == all.contains(&file)));
        }
    }
}
