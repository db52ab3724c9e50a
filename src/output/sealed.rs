//! The form in which cuport stores its own files: compressed, checked, and out of the reach of a
//! search and replace.
//!
//! After a NUL come the data's XXH3 and its deflate stream, six bits to a byte, as bytes from 0x80
//! to 0xBF. No ASCII or UTF-8 pattern matches those, and reading passes over all others, such as a
//! line end that a tool has added.

use miniz_oxide::{deflate, inflate};
use xxhash_rust::xxh3::xxh3_64;

const LEVEL: u8 = 1;

pub fn seal(data: &[u8]) -> Vec<u8> {
    let mut packed = xxh3_64(data).to_le_bytes().to_vec();
    packed.extend(deflate::compress_to_vec(data, LEVEL));
    packed.resize(packed.len().next_multiple_of(3), 0);
    let spread = |&[a, b, c]: &[u8; 3]| {
        [a >> 2, a << 4 | b >> 4, b << 2 | c >> 6, c].map(|six| six & 0x3f | 0x80)
    };
    let digits = packed.as_chunks().0.iter().flat_map(spread);
    [0].into_iter().chain(digits).collect()
}

/// The data, unless it is damaged.
pub fn unseal(stored: &[u8]) -> Option<Vec<u8>> {
    let digits = stored.iter().skip_while(|&&byte| byte != 0);
    let digits = digits.filter(|&byte| byte & 0xc0 == 0x80);
    let digits: Vec<u8> = digits.map(|byte| byte & 0x3f).collect();
    let gather = |&[a, b, c, d]: &[u8; 4]| [a << 2 | b >> 4, b << 4 | c >> 2, c << 6 | d];
    let packed: Vec<u8> = digits.as_chunks().0.iter().flat_map(gather).collect();
    let (digest, stream) = packed.split_first_chunk()?;
    let data = inflate::decompress_to_vec(stream).ok()?;
    (xxh3_64(&data) == u64::from_le_bytes(*digest)).then_some(data)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn data_comes_back_whole_or_not_at_all(data: Vec<u8>, hit: prop::sample::Index) {
            let mut stored = seal(&data);
            let edited = ["// \u{a9} header\n".as_bytes(), &stored, b"\r\n"].concat();
            prop_assert_eq!(unseal(&edited), Some(data.clone()));
            *hit.get_mut(&mut stored) ^= 1;
            prop_assert!(unseal(&stored).is_none_or(|read| read == data));
        }
    }
}
