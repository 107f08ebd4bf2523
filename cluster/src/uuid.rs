//! The uids of objects, tokens and reviews.

/// A UUID of version 4. A generator with the same seed gives the same one.
pub(crate) fn random(generator: &mut fastrand::Rng) -> String {
    let high = generator.u64(..);
    let low = generator.u64(..);
    let first = high >> 32;
    let second = high >> 16 & 0xffff;
    let version = 0x4000 | high & 0xfff;
    let variant = 0x8000 | low >> 50;
    let last = low & 0xffff_ffff_ffff;
    format!("{first:08x}-{second:04x}-{version:04x}-{variant:04x}-{last:012x}")
}
