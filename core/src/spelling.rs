//! Guessing what a misspelt name was meant to be.

/// Longer names are no slip of the fingers, and comparing them would be slow.
const LONGEST_NAME: usize = 64;

/// The nearest known name, whatever its case and separators, within one slip in four letters.
pub fn nearest<'k>(name: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    let letters = |name: &str| name.replace(['_', '-'], "").to_ascii_lowercase();
    let name = letters(Some(name).filter(|name| name.len() <= LONGEST_NAME)?);
    let candidates = known.into_iter().filter(|known| known.len() <= LONGEST_NAME);
    let distances = candidates.map(|known| (strsim::osa_distance(&name, &letters(known)), known));
    distances.min().filter(|&(distance, _)| distance <= name.len().div_ceil(4)).map(|found| found.1)
}

/// Whether the names differ by no more than their case and one letter.
pub(crate) fn is_one_slip_from(name: &str, known: &str) -> bool {
    name.len() <= LONGEST_NAME
        && name.len().abs_diff(known.len()) <= 1
        && strsim::osa_distance(&name.to_ascii_lowercase(), &known.to_ascii_lowercase()) <= 1
}
