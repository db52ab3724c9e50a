//! The fingerprint by which GitHub's code scanning knows a line: `primaryLocationLineHash`.
//!
//! It must be the one that GitHub's upload action works out, or that warns of each result. That is
//! a polynomial in 37 over the 100 UTF-16 units from the line's start, without spaces and tabs, and
//! then the number of lines so far that have the same.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

const WINDOW: usize = 100;
const END_OF_FILE: u16 = 0xffff;
const LINE_END: u16 = b'\n' as u16;

/// One for each line.
pub fn line_hashes(text: &[u8]) -> Vec<String> {
    let text = text
        .to_str_lossy()
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    let mut units: Vec<u16> = text.replace([' ', '\t'], "").encode_utf16().collect();
    let ends = (0..units.len()).filter(|&at| units[at] == LINE_END);
    let starts: Vec<usize> = [0].into_iter().chain(ends.map(|end| end + 1)).collect();
    units.push(END_OF_FILE);
    units.extend([0; WINDOW]);
    let mut counts: FxHashMap<u64, usize> = FxHashMap::default();
    let of_line = |start: usize| {
        let add = |hash: u64, &unit: &u16| hash.wrapping_mul(37).wrapping_add(unit.into());
        let hash = units[start..start + WINDOW].iter().fold(0, add);
        let count = counts.entry(hash).or_default();
        *count += 1;
        format!("{hash:x}:{count}")
    };
    starts.into_iter().map(of_line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values are those that github/codeql-action publishes for these texts.
    #[test]
    fn the_hashes_are_githubs() {
        assert_eq!(line_hashes(b""), ["c129715d7a2bc9a3:1"]);
        let hashes = line_hashes(b" a\r\nb\n  \t\tc\n d");
        assert_eq!(
            [&hashes[0], &hashes[3]],
            ["271789c17abda88f:1", "a23a3dc5e078b07b:1"]
        );
        let repeated = "Lorem ipsum dolor sit amet.\n".repeat(10);
        assert_eq!(line_hashes(repeated.as_bytes())[5], "a7f2ff13bc495cf2:6");
    }
}
