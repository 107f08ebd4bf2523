//! Guessing what a misspelt name was meant to be.

/// Longer names are no slip of the fingers, and comparing them would be slow.
const LONGEST_NAME: usize = 64;

/// The nearest known name, whatever its case and separators, within one slip in four letters.
pub fn nearest<'k>(name: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    let name = String::from_iter(letters(Some(name).filter(|name| name.len() <= LONGEST_NAME)?));
    let most_slips = name.len().div_ceil(4);
    let candidates = known
        .into_iter()
        .filter(|known| known.len() <= LONGEST_NAME && least_slips(&name, known) <= most_slips);
    let distance = |known| strsim::osa_distance(&name, &String::from_iter(letters(known)));
    let nearest = candidates.map(|known| (distance(known), known)).min();
    nearest.filter(|&(distance, _)| distance <= most_slips).map(|(_, known)| known)
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| !matches!(c, '_' | '-')).map(|c| c.to_ascii_lowercase())
}

/// Each letter that only one of the names has takes a slip. That is far quicker to count than the distance.
fn least_slips(name: &str, known: &str) -> usize {
    let mut surplus = [0_i16; 64];
    letters(name).for_each(|letter| surplus[letter as usize % 64] += 1);
    letters(known).for_each(|letter| surplus[letter as usize % 64] -= 1);
    let only_in_name: i16 = surplus.iter().map(|count| count.max(&0)).sum();
    let only_in_known = only_in_name - surplus.iter().sum::<i16>();
    only_in_name.max(only_in_known) as usize
}

/// Whether the names differ by no more than their case and one letter.
pub(crate) fn is_one_slip_from(name: &str, known: &str) -> bool {
    name.len() <= LONGEST_NAME
        && name.len().abs_diff(known.len()) <= 1
        && strsim::osa_distance(&name.to_ascii_lowercase(), &known.to_ascii_lowercase()) <= 1
}
