//! Byte searches, sixteen bytes at a time.

use wide::u8x16;

/// The position of the first quote, backslash or control character at or after `start`, or the
/// length of `bytes`. These are the bytes that a JSON string cannot hold as they are.
#[inline(always)]
pub(super) fn plain_run_end(bytes: &[u8], start: usize) -> usize {
    let mut at = start;
    while let Some(chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk::<16>) {
        let chunk = u8x16::from_array(*chunk);
        let special = chunk.simd_eq(u8x16::splat(b'"'))
            | chunk.simd_eq(u8x16::splat(b'\\'))
            | chunk.min(u8x16::splat(0x1f)).simd_eq(chunk);
        let mask = special.to_bitmask();
        if mask != 0 {
            return at + mask.trailing_zeros() as usize;
        }
        at += 16;
    }
    while bytes.get(at).is_some_and(|&byte| byte != b'"' && byte != b'\\' && byte >= 0x20) {
        at += 1;
    }
    at
}

/// How many leading bytes `a` and `b` have in common.
#[inline]
pub(super) fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let mut at = 0;
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        let equal = u8x16::from_array(*a).simd_eq(u8x16::from_array(*b)).to_bitmask();
        if equal != 0xffff {
            return at + equal.trailing_ones() as usize;
        }
        at += 16;
    }
    at + a[at..].iter().zip(&b[at..]).take_while(|(a, b)| a == b).count()
}

/// The position of the first byte at or after `start` that is not JSON white space.
pub(super) fn white_space_end(bytes: &[u8], start: usize) -> usize {
    let mut at = start;
    while let Some(b' ' | b'\n' | b'\r' | b'\t') = bytes.get(at) {
        at += 1;
        // Indentation comes in long runs of spaces.
        if let Some(chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk::<16>) {
            at += u8x16::from_array(*chunk).simd_eq(u8x16::splat(b' ')).to_bitmask().trailing_ones()
                as usize;
        }
    }
    at
}
