//! Byte searches, sixteen bytes at a time.

use std::num::NonZeroU32;

use wide::{i8x16, u8x16};

/// A bit for each quote, backslash and control character: what a JSON string cannot hold as it is.
#[inline(always)]
fn special_bytes(chunk: [u8; 16]) -> u32 {
    let chunk: i8x16 = wide::bytemuck::cast(chunk);
    // This turns the control characters and the quote into the 33 largest signed bytes.
    let turned = chunk ^ i8x16::splat(0x7d);
    (turned.simd_gt(i8x16::splat(0x5e)) | chunk.simd_eq(i8x16::splat(b'\\' as i8))).to_bitmask()
}

/// As [`plain_length`], if that is under 32 and four more bytes follow, as holds for most strings.
/// The compiler then knows that those bytes can be read.
#[inline(always)]
pub(super) fn short_length(bytes: &[u8]) -> Option<usize> {
    let [low, high] = *bytes.first_chunk::<36>()?.as_chunks().0 else { return None };
    Some(NonZeroU32::new(special_bytes(low) | special_bytes(high) << 16)?.trailing_zeros() as usize)
}

/// What follows `token`, which is one byte, at the start of `text`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn after<'t>(text: &'t str, token: &str) -> Option<&'t str> {
    debug_assert_eq!(token.len(), 1);
    // A build for size leaves `strip_prefix` a call, which then calls `memcmp`.
    if cfg!(target_arch = "wasm32") {
        return if *text.as_bytes().first()? == token.as_bytes()[0] { text.get(1..) } else { None };
    }
    text.strip_prefix(token)
}

/// How many leading bytes a JSON string can hold as they are.
#[inline(always)]
pub(super) fn plain_length(bytes: &[u8]) -> usize {
    let mut at = 0;
    while let Some(&chunk) = bytes[at..].first_chunk() {
        match special_bytes(chunk) {
            0 => at += 16,
            special => return at + special.trailing_zeros() as usize,
        }
    }
    at + short_plain_length(&bytes[at..])
}

/// Appends the start of `text` that a JSON string can hold as it is, and gives the rest.
///
/// The runs between a file's line breaks are short, so copying whole blocks and taking the excess
/// back beats a call to `memcpy` for each.
#[inline(always)]
pub(super) fn copy_plain<'t>(out: &mut String, mut text: &'t str) -> &'t str {
    const BLOCK: usize = 32;
    while let Some(block) = text.get(..BLOCK) {
        let [low, high] = *block.as_bytes().as_chunks().0 else { break };
        let special = special_bytes(low) | special_bytes(high) << 16;
        let start = out.len();
        out.push_str(block);
        if special != 0 {
            let length = special.trailing_zeros() as usize;
            out.truncate(start + length);
            return &text[length..];
        }
        text = &text[BLOCK..];
    }
    let (run, rest) = text.split_at(plain_length(text.as_bytes()));
    out.push_str(run);
    rest
}

#[inline(never)]
fn short_plain_length(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|&&byte| byte != b'"' && byte != b'\\' && byte >= 0x20).count()
}

/// Whether a JSON string can hold all of `bytes` as they are. Overlapping reads cover the end.
#[inline(always)]
pub(super) fn is_plain(bytes: &[u8]) -> bool {
    let is_plain_chunk = |&chunk: &[u8; 16]| special_bytes(chunk) == 0;
    match (bytes.len(), bytes.last_chunk()) {
        (_, Some(last)) => bytes.as_chunks().0.iter().all(is_plain_chunk) && is_plain_chunk(last),
        (8.., _) => is_plain_chunk(&ends::<8>(bytes)),
        (4.., _) => is_plain_chunk(&ends::<4>(bytes)),
        (length, _) => short_plain_length(bytes) == length,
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
#[inline(never)]
pub(super) fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let equal = |a: &[u8; 16], b: &[u8; 16]| u8x16::from_array(*a).simd_eq(u8x16::from_array(*b));
    let mut at = 0;
    for (a, b) in a.as_chunks::<64>().0.iter().zip(b.as_chunks::<64>().0) {
        let quarter = |at: usize| equal(&a.as_chunks().0[at], &b.as_chunks().0[at]);
        let quarters = [quarter(0), quarter(1), quarter(2), quarter(3)];
        if (quarters[0] & quarters[1] & quarters[2] & quarters[3]).to_bitmask() != 0xffff {
            let bits = |at: usize| u64::from(quarters[at].to_bitmask()) << (16 * at);
            return at + (bits(0) | bits(1) | bits(2) | bits(3)).trailing_ones() as usize;
        }
        at += 64;
    }
    // The last sixteen bytes may overlap those that were read.
    let length = a.len().min(b.len());
    while at < length {
        let start = at.min(length.wrapping_sub(16));
        let chunk = |bytes: &[u8]| bytes.get(start..)?.first_chunk().copied();
        let Some((a, b)) = chunk(&a[..length]).zip(chunk(b)) else {
            return a.iter().zip(b).take_while(|(a, b)| a == b).count();
        };
        match equal(&a, &b).to_bitmask() {
            0xffff => at += 16,
            equal => return start + equal.trailing_ones() as usize,
        }
    }
    length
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
    fn a_common_prefix_ends_at_the_first_difference() {
        let text = [b'a'; 200];
        for at in 0..text.len() {
            let mut other = text;
            other[at] = b'b';
            for length in 0..text.len() {
                assert_eq!(common_prefix(&text, &other[..length]), at.min(length));
            }
        }
    }

    #[test]
    fn a_plain_start_is_copied_whatever_its_length_and_letters() {
        for (letter, count) in ["a", "é", "€"].iter().flat_map(|it| (0..80).map(move |n| (it, n)))
        {
            let plain = letter.repeat(count);
            for rest in [String::new(), "\"".to_owned(), format!("\n{plain}\\")] {
                let mut out = "é".to_owned();
                assert_eq!(copy_plain(&mut out, &format!("{plain}{rest}")), rest);
                assert_eq!(out, format!("é{plain}"));
            }
        }
    }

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
