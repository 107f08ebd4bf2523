//! Byte searches, sixteen bytes at a time.

use wide::u8x16;

/// A bit for each quote, backslash and control character: what a JSON string cannot hold as it is.
#[inline(always)]
fn special_bytes(chunk: [u8; 16]) -> u32 {
    let chunk = u8x16::from_array(chunk);
    let special = chunk.simd_eq(u8x16::splat(b'"'))
        | chunk.simd_eq(u8x16::splat(b'\\'))
        | chunk.min(u8x16::splat(0x1f)).simd_eq(chunk);
    special.to_bitmask()
}

/// How many leading bytes a JSON string can hold as they are.
#[inline(always)]
pub(super) fn plain_length(bytes: &[u8]) -> usize {
    match bytes.first_chunk().map_or(0, |&chunk| special_bytes(chunk)) {
        0 => any_plain_length(bytes),
        special => special.trailing_zeros() as usize,
    }
}

#[inline(never)]
fn any_plain_length(bytes: &[u8]) -> usize {
    let (chunks, tail) = bytes.as_chunks();
    for (index, &chunk) in chunks.iter().enumerate() {
        let special = special_bytes(chunk);
        if special != 0 {
            return 16 * index + special.trailing_zeros() as usize;
        }
    }
    let is_plain = |&&byte: &&u8| byte != b'"' && byte != b'\\' && byte >= 0x20;
    16 * chunks.len() + tail.iter().take_while(is_plain).count()
}

/// Whether a JSON string can hold all of `bytes` as they are. Most keys and values are short, and
/// their two overlapping ends cover them.
#[inline(always)]
pub(super) fn is_plain(bytes: &[u8]) -> bool {
    match bytes.len() {
        4..8 => special_bytes(ends::<4>(bytes)) == 0,
        8..16 => special_bytes(ends::<8>(bytes)) == 0,
        length => any_plain_length(bytes) == length,
    }
}

/// The first and the last `N` bytes, padded with spaces.
#[inline(always)]
fn ends<const N: usize>(bytes: &[u8]) -> [u8; 16] {
    let mut chunk = [b' '; 16];
    chunk[..N].copy_from_slice(&bytes[..N]);
    chunk[N..2 * N].copy_from_slice(&bytes[bytes.len() - N..]);
    chunk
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

/// How many leading bytes are JSON white space.
#[inline(always)]
pub(super) fn white_space_length(bytes: &[u8]) -> usize {
    let mut at = 0;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_special_byte_is_found_at_any_place() {
        for length in 0..50 {
            let plain = vec![0xe9; length];
            assert!(is_plain(&plain) && plain_length(&plain) == length);
            for (at, special) in (0..length).flat_map(|at| [(at, b'"'), (at, b'\\'), (at, 0x1f)]) {
                let mut bytes = plain.clone();
                bytes[at] = special;
                assert!(!is_plain(&bytes) && plain_length(&bytes) == at);
            }
        }
    }
}
