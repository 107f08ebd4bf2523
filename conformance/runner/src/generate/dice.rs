//! The generator's source of choices.

/// Follows a fuzzer's bytes while they last, then a seeded sequence.
#[derive(Debug)]
pub struct Dice<'a> {
    script: &'a [u8],
    rng: fastrand::Rng,
}

impl<'a> Dice<'a> {
    /// The same seed always gives the same choices.
    #[must_use]
    pub fn seeded(seed: u64) -> Self {
        let rng = fastrand::Rng::with_seed(seed);
        Dice { script: &[], rng }
    }

    /// Each byte decides one choice, so that a small change of them is a small change of the case.
    #[must_use]
    pub fn scripted(script: &'a [u8]) -> Self {
        Dice { script, ..Dice::seeded(0) }
    }

    /// A number in `0..bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        match self.script.split_off_first() {
            Some(&byte) if bound <= 256 => usize::from(byte) % bound,
            Some(&byte) => usize::from(byte) * bound / 256,
            None => self.rng.usize(..bound),
        }
    }

    /// True one time in `times`.
    pub fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == times - 1
    }

    /// One of the choices.
    pub fn pick<'c, T>(&mut self, choices: &'c [T]) -> &'c T {
        &choices[self.below(choices.len())]
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    pub(crate) fn insert<T>(&mut self, items: &mut Vec<T>, item: T) {
        items.insert(self.below(items.len() + 1), item);
    }
}
