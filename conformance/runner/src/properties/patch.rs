use crate::case::Case;
use crate::generate::{Dice, Generator};
use crate::promises::{Finding, check_alone};

/// Diffs and patches give one answer in every form of input, and a computed patch is right.
///
/// The bytes make the generator's choices.
///
/// # Errors
/// The broken promise, and the case.
pub fn patch(input: &[u8]) -> Finding {
    let case = Case::generate(&mut Generator::new(Dice::scripted(input)));
    check_alone(&case).map_err(|finding| format!("{}: {finding}\n{}", case.label(), case.to_json()))
}
